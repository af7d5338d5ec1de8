"""The staff's work behind the site: each sheet's review page, and `grade` in a process of its own."""

import subprocess
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE, STDOUT
from threading import Lock, Thread

from flask import Flask

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.grader.review.app import review_app
from blattwerk.portal.site import log

OPEN_REVIEWS = 2  # Each holds a class's results, and a process that grades.


@dataclass
class GradingRun:
    """One run of `blattwerk grade`, and what it printed."""

    is_running: bool = True
    output: str = ""


class Reviews:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.gradings: dict[str, GradingRun] = {}
        self._open: dict[str, tuple[Flask, ExitStack]] = {}
        self._lock = Lock()

    def is_graded(self, sheet: str) -> bool:
        return paths.results_file(self.root, sheet).exists()

    def app(self, sheet: str) -> Flask:
        """The sheet's review page, which all staff share. Raises BlattwerkError if it is not graded."""
        with self._lock:
            stack = ExitStack()
            opened = self._open.pop(sheet, None) or (stack.enter_context(review_app(self.root, sheet)), stack)
            self._open[sheet] = opened
            if len(self._open) > OPEN_REVIEWS:
                _, oldest = self._open.pop(next(iter(self._open)))
                Thread(target=_close, args=[oldest]).start()
            return opened[0]

    def grade(self, sheet: str, *, solutions: bool) -> None:
        """Start grading, unless that is under way. Students' code is never run without isolation."""
        with self._lock:
            if not (sheet in self.gradings and self.gradings[sheet].is_running):
                self.gradings[sheet] = grading = GradingRun()
                arguments = ["grade", sheet, "--workers", "1", *["--solutions"] * solutions]
                Thread(target=self._run, args=(grading, arguments), daemon=True).start()

    def _run(self, grading: GradingRun, arguments: list[str]) -> None:
        command = [sys.executable, "-X", "utf8", "-P", "-m", "blattwerk", *arguments]
        try:
            run = subprocess.run(command, cwd=self.root, stdout=PIPE, stderr=STDOUT, encoding="utf-8")
            grading.output = run.stdout
        except OSError as error:
            grading.output = f"Error: {error}"
        finally:
            grading.is_running = False

    def close(self) -> None:
        for _, stack in self._open.values():
            _close(stack)


def _close(stack: ExitStack) -> None:
    try:
        stack.close()
    except BlattwerkError as error:
        log.error("%s", error)
