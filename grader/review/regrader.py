"""Bringing the results up to date with overrides/, while the TA goes on.

It happens in a process of its own: pages stay quick, and marking shares no SymPy or mpmath state with them.
"""

import multiprocessing
import signal
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread
from time import monotonic
from typing import Any, Self

from blattwerk.errors import BlattwerkError
from blattwerk.files.storage import versions
from blattwerk.generator.course.course import Course
from blattwerk.grader.changes import HEADING
from blattwerk.grader.grading.options import GradeOptions
from blattwerk.grader.grading.pipeline import grade
from blattwerk.grader.review.records import decision_files

POLL_SECONDS = 0.1
RETRY_SECONDS = 10
MAX_PAUSE_SECONDS = 30


def catch_up(root: Path, sheet: str, unisolated: bool) -> list[str]:
    """Mark again the students whose results no longer hold.

    Returns a line for each student whose marks changed.
    """
    course = Course(root)
    graded = grade(course, course.sheet(sheet), options=GradeOptions(unisolated=unisolated), catching_up=True)
    return [str(change) for change in graded.changes or ()]


class Regrader:
    """Watches the files, so a row typed by hand counts like a decision made on the page."""

    def __init__(self, root: Path, sheet: str, unisolated: bool) -> None:
        self.error = ""
        self._job = (root, sheet, unisolated)
        self._files = decision_files(root, sheet)
        self._saves = 0
        self._done: object = None
        self._pause = 0.0
        self._pipe: Any = None
        self._closing = Event()
        self._thread = Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        try:
            self._thread.join()
            if self.is_behind or self.error:
                self._run()
        finally:
            if self._pipe:
                self._pipe.close()
        if self.error:
            raise BlattwerkError(f"The decisions are saved, but the results lack some. {self.error}")

    def note_save(self) -> None:
        self._saves += 1

    @property
    def is_behind(self) -> bool:
        return self._state() != self._done

    def _state(self) -> object:
        return self._saves, versions(*self._files)

    def _watch(self) -> None:
        last, since = self._state(), monotonic()
        while not self._closing.wait(POLL_SECONDS):
            if (state := self._state()) != last:
                last, since = state, monotonic()
            quiet = monotonic() - since
            if (state != self._done and quiet >= self._pause) or (self.error and quiet >= RETRY_SECONDS):
                self._run()
                since = monotonic()

    def _run(self) -> None:
        state = self._state()
        try:
            self._pipe = self._pipe or _start()
            self._pipe.send(self._job)
            self.error, seconds, changed = self._pipe.recv()
            if changed:
                print(f"{HEADING} of {self._job[1]}:", *changed, sep="\n  ", flush=True)
            # Grading holds the lock that a save needs, so in a large class it waits for the TA to pause.
            self._pause = min(MAX_PAUSE_SECONDS, 4 * seconds) if seconds > 2 else 0
        except (EOFError, OSError):
            self._pipe, self.error = None, "The process that grades has stopped."
        self._done = state


def _start() -> Any:
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    with theirs:
        context.Process(target=_work, args=[theirs]).start()
    return ours


def _work(pipe: Any) -> None:
    """Grade on request, until the server closes the pipe or dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, OSError):
        while job := pipe.recv():
            start, problem, changed = monotonic(), "", []
            try:
                changed = catch_up(*job)
            except (BlattwerkError, OSError) as error:
                problem = str(error)
            pipe.send((problem, monotonic() - start, changed))
