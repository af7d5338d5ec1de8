"""Decide whether a failure costs points: only if the student would have met it too."""

import re
from collections.abc import Collection
from functools import cached_property

from blattwerk.grader.notebooks.answer_finder import Finder, WrittenAnswer
from blattwerk.grader.notebooks.needed_cells import AnswerCopies
from blattwerk.grader.notebooks.outputs import saved_error
from blattwerk.grader.notebooks.run_steps import doubtful
from blattwerk.grader.notebooks.scope import assigned
from blattwerk.grader.sandbox import Failure
from blattwerk.kinds import Note
from blattwerk.variables import prefix_of

MAX_FIRST_LINE = 50
# A quoted answer was a string for the student, and is a number here.
_WAS_TEXT = re.compile(r"AttributeError: '(float|int)' object has no attribute '(replace|split|strip)'")
# On the student's side these say nothing of the code, and a run from the top may well succeed.
_PASSING = re.compile(
    r"KeyboardInterrupt|MemoryError|ModuleNotFound|ImportError|\w*SyntaxError|Indentation"
    r"|\w+: \[(Errno|WinError)|.*\b[Ee]llipsis"
)


class Blame:
    def __init__(self, finder: Finder, copies: AnswerCopies) -> None:
        self.finder, self.copies = finder, copies

    def is_final(self, variable: str, saved: Failure) -> bool:
        """Whether an error that the student saw and handed in settles the answer without a run."""
        missing = _missing_name(saved)
        if missing:
            return missing not in self._set_anywhere and not self._is_part(variable, missing)
        return not _PASSING.match(saved.detail)

    def is_students(
        self, variable: str, written: WrittenAnswer, failure: Failure, is_call: bool = False
    ) -> bool:
        """Whether the code failed on the student's machine too. A time or memory limit is only ours."""
        if failure.kind not in ("error", "undefined") or _WAS_TEXT.match(failure.detail):
            return False
        if failure.detail.startswith(("ModuleNotFoundError", "ImportError")):
            return False  # The code may be right even if the student's machine lacked the library too.
        missing = _missing_name(failure)
        if missing and (
            self._is_part(variable, missing) or missing in doubtful(self.finder, self.copies, written.cell)
        ):
            return False
        cell = self.finder.cells[failure.cell - 1] if failure.cell else written.cell
        if cell.count is None or (is_call and cell is written.cell):
            return not failure.is_local
        # The student ran this cell, so its output tells whether it failed for them.
        return saved_error(cell) == failure.detail.partition(":")[0]

    def note(self, failure: Failure) -> Note:
        return Note(
            "running", failure.kind, failure.cell, failure.detail, {"place": self._place(failure.cell)}
        )

    def _place(self, number: int | None) -> str:
        """A cell as a student would find it: by the answer in it, or else by its first line."""
        if number is None:
            return "?"
        for variable, found in self.copies.items():
            if any(written.cell.number == number for written in found):
                return variable
        line = self.finder.cells[number - 1].source.strip().partition("\n")[0]
        return line if len(line) <= MAX_FIRST_LINE else f"{line[:MAX_FIRST_LINE]}…"

    def _is_part(self, variable: str, name: str) -> bool:
        """Whether a missing name, such as `mse`, may stand for another answer, such as `q3_mse`."""
        other = f"{prefix_of(variable)}_{name}"
        return other != variable and other in self.finder.parts

    @cached_property
    def _set_anywhere(self) -> Collection[str]:
        code = (cell for cell in self.finder.cells if cell.kind == "code")
        return {
            name for cell in code for name in assigned(cell.source, imports=True)
        } | self.finder.parts.keys()


def _missing_name(failure: Failure) -> str | None:
    missing = re.match(r"NameError: name '(\w+)'", failure.detail)
    return missing[1] if missing else None
