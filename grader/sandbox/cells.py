"""Running whole cells as a Jupyter kernel does under nbgrader: any error ends its cell."""

import ast
import importlib
import io
import os
import sys
import threading
import traceback
import warnings
from collections.abc import Callable, Mapping
from multiprocessing.context import BaseContext
from pathlib import Path
from typing import Any, TextIO

from blattwerk.grader.sandbox.machine_errors import is_of_the_machine
from blattwerk.grader.sandbox.namespace import describe
from blattwerk.grader.sandbox.readable_paths import PACKAGE_FOLDERS
from blattwerk.grader.sandbox.replies import MAX_STDERR
from blattwerk.grader.sandbox.shell import Shell, close_figures
from blattwerk.grader.sandbox.steps import CellOutcome, Failure


class _Stderr(io.TextIOBase):
    """Keeps the start of what a cell writes. All of it counts as the cell's output."""

    encoding = "utf-8"

    def __init__(self, output: TextIO) -> None:
        self.output, self.text = output, ""

    def write(self, text: str) -> int:
        self.text += text[: MAX_STDERR - len(self.text)]
        return self.output.write(text)


class CellRunner:
    """Made in the student's process, before its first cell."""

    def __init__(self, shell: Shell, announce: Callable[[int], None]) -> None:
        """`announce` tells the grader which line comes next, in case it ends the process."""
        self.shell, self.announce = shell, announce
        self.stderr = sys.stderr = _Stderr(sys.stdout)
        os.environ["NBGRADER_EXECUTION"] = "autograde"
        vars(os)["system"] = self._system
        # As in Jupyter, a module beside the notebook wins over an installed one.
        installed = (at for at, entry in enumerate(sys.path) if Path(entry).name in PACKAGE_FOLDERS)
        sys.path.insert(next(installed, 0), "")
        importlib.invalidate_caches()
        # A pool of threads asks for a lock between processes, which the guards refuse.
        setattr(BaseContext, "Lock", lambda _: threading.Lock())  # noqa: B010
        warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")

    def _system(self, command: str) -> int:
        """os.system would fail without an error, so it is noted like `!command`."""
        self.shell.system(command)
        return -1

    def run(self, source: str, is_test: bool, givens: Mapping[str, str]) -> CellOutcome:
        self.stderr.text, self.shell.skipped_command, self.shell.display_error = "", False, None
        failure, line, shown, filename = None, 0, "", "<cell>"
        try:
            statements, filename = self.shell.parse(source)
            self._protect(statements, givens)
            for statement in statements:
                line = line if self.stderr.text else statement.lineno
                if statement is not statements[0]:
                    self.announce(statement.lineno)
                value = self.shell.execute(statement, filename, last=statement is statements[-1])
                shown = self._shown(value, source) if is_test and value is not None else ""
            if self.shell.display_error:  # such as a __repr__ that fails
                raise self.shell.display_error
        except MemoryError:
            raise
        except BaseException as error:
            failure = Failure("error", None, describe(error), is_of_the_machine(error))
            frames = traceback.walk_tb(error.__traceback__)
            line = next((number for frame, number in frames if frame.f_code.co_filename == filename), 0)
        close_figures()
        return CellOutcome(failure, line, self.stderr.text, shown, self.shell.skipped_command)

    def _shown(self, value: object, source: str) -> str:
        """The text under the cell, which nbgrader reads as partial credit if it is a number."""
        shell: Any = self.shell
        if shell.displayhook.semicolon_at_end_of_expression(source):
            return ""
        return str(shell.display_formatter.format(value)[0].get("text/plain", ""))[:100]

    def _protect(self, statements: list[ast.stmt], givens: Mapping[str, str]) -> None:
        """Let a test read the givens as they were issued, whatever the student has assigned since.

        The test gets them under other names, so the student's functions still see the student's values.
        """
        nodes = [node for statement in statements for node in ast.walk(statement)] if givens else []
        names = [node for node in nodes if isinstance(node, ast.Name)]
        own = {node.id for node in names if not isinstance(node.ctx, ast.Load)}
        own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        used = [node for node in names if node.id in givens and node.id not in own]
        scope = {"np": sys.modules["numpy"], "Fraction": importlib.import_module("fractions").Fraction}
        for name in {node.id for node in used}:
            self.shell.user_ns[f"_given_{name}"] = eval(givens[name], scope)
        for node in used:
            node.id = f"_given_{node.id}"
