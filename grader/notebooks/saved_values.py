"""The values that a student's own kernel saved in a notebook's outputs.

A record is as untrusted as the rest of the file. It is bounded JSON, and claims no more than typing could.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import msgspec

from blattwerk.grader.notebooks.answer_finder import Finder, WrittenAnswer, is_test
from blattwerk.grader.notebooks.notebook_file import Cell
from blattwerk.grader.notebooks.outputs import stored_outputs
from blattwerk.grader.sandbox import Failure, StepOutcome, StepValue
from blattwerk.grader.sandbox.replies import MAX_DETAIL, printable
from blattwerk.kinds import Answer, Kind, Unreadable
from blattwerk.maths.computed import decode
from blattwerk.recorder.encoder import MAX_BYTES
from blattwerk.recorder.session import MIME
from blattwerk.recorder.statements import digest
from blattwerk.variables import prefix_of

MAX_RECORDS_MB = 16  # of one notebook
_PLAIN_NUMBER = re.compile(r"-?\d+([.,/]\d+)?")
_ABSENT = msgspec.UNSET


class SavedValue(msgspec.Struct):
    value: Any = _ABSENT
    error: str = ""
    is_typed: bool = False
    # Only from notebooks of 0.2.0: the digest of each cell that it builds on, with its execution count.
    needs: dict[str, int | None] = {}


class CellRecord(msgspec.Struct):
    code: str = ""  # the digest of the cell that was run
    answers: dict[str, SavedValue] = {}  # by variable; a result that was only shown is under ""


class _Wrapper(msgspec.Struct):
    record: str


class SavedValues:
    def __init__(self, finder: Finder, copies: Mapping[str, Sequence[WrittenAnswer]]) -> None:
        self.finder, self.copies = finder, copies
        self._records: dict[int, CellRecord] = {}
        self._room = MAX_RECORDS_MB * 2**20

    def entry(self, variable: str, written: WrittenAnswer) -> SavedValue | None:
        """What this very code saved for the answer, whether or not the cells above have changed since."""
        record = self._record(written.cell)
        other_name = "" if written.habit == "shown" else written.name  # as the student spelt it
        entry = record.answers.get(variable) or record.answers.get(other_name)
        return entry if entry and record.code == digest(written.cell.source) else None

    def current(self, variable: str, written: WrittenAnswer) -> StepOutcome | None:
        """The saved value or error, unless its cell was edited since or the recorder is at fault."""
        entry = self.entry(variable, written)
        if entry is None or not self._needs_are_met(entry, written.cell):
            return None
        if self._follows_a_misreading(variable, written.cell):
            return None
        if entry.error:
            return Failure("error", written.cell.number, printable(entry.error[:MAX_DETAIL]))
        if entry.is_typed and isinstance(entry.value, str):  # The kernel took code for text.
            return None
        try:
            return StepValue(decode(entry.value))
        except ValueError:
            return None

    def ran_out_of_order(self, variable: str, cell: Cell) -> bool:
        """Whether a cell above ran after this one, or a cell below before it, so its value may be stale.

        Test cells, data cells above and other exercises' answers are passed over.
        """
        scope, own = self.finder.scope, prefix_of(variable)
        for other in self.finder.cells:
            is_above = other.number < cell.number
            if not (cell.count and other.count) or is_above == (other.count < cell.count):
                continue
            is_other_answer = prefix_of(other.grade_id or own) != own
            if not (is_test(other) or is_other_answer or (is_above and scope.is_given(other))):
                return True
        return False

    def _follows_a_misreading(self, variable: str, cell: Cell) -> bool:
        """Whether the exercise computes with a typed answer that the kernel took for another value."""
        return any(
            not _agrees(self.finder.parts[name], typed.text, self.entry(name, typed))
            for name, copies in self.copies.items()
            if name != variable and prefix_of(name) == prefix_of(variable)
            for typed in copies
            if typed.kind == "typed" and self._is_used(name, typed.cell, cell)
        )

    def _is_used(self, variable: str, first: Cell, last: Cell) -> bool:
        users = self.finder.mentions.get(variable.lower(), ())
        return any(each is last or first.number < each.number < last.number for each in users)

    def _needs_are_met(self, entry: SavedValue, cell: Cell) -> bool:
        """Whether no cell that the value lists has been edited, deleted or run again."""
        # Colab drops the counts of earlier sessions, and a missing count is no sign of another run.
        return all(
            any(None in (count, each.count) or count == each.count for each in self._cells.get(code, ()))
            for code, count in entry.needs.items()
            if code != digest(cell.source)
        )

    @cached_property
    def _cells(self) -> dict[str, list[Cell]]:
        cells: dict[str, list[Cell]] = {}
        for cell in self.finder.cells:
            if cell.kind == "code":
                cells.setdefault(digest(cell.source), []).append(cell)
        return cells

    def _record(self, cell: Cell) -> CellRecord:
        if cell.number not in self._records:
            self._records[cell.number] = CellRecord()
            found = [each.data.get(MIME) or each.metadata.get(MIME) for each in stored_outputs(cell)]
            raw = next(filter(None, reversed(found)), None)
            if raw and len(raw) <= min(MAX_BYTES, self._room):
                self._room -= len(raw)
                with suppress(ValueError, RecursionError, msgspec.MsgspecError):
                    sent = json.loads(msgspec.json.decode(raw, type=_Wrapper).record)
                    self._records[cell.number] = msgspec.convert(sent, CellRecord)
        return self._records[cell.number]


def _agrees(kind: Kind, text: str, entry: SavedValue | None) -> bool:
    """Whether the kernel gave a typed answer the value that we read it as."""
    if not kind.is_mathematical or _PLAIN_NUMBER.fullmatch(text):
        return True
    try:
        reading = kind.read(Answer(text))
    except Unreadable:
        return True  # A run could not do better.
    if reading is None or reading.value is None:
        return True
    if entry is None:
        return False
    try:
        guess = (
            None
            if isinstance(entry.value, str)
            else kind.read(Answer(kind.data_to_text(decode(entry.value))))
        )
    except (ValueError, Unreadable):
        return False
    return guess is not None and kind.compare(guess, reading.value).verdict == "correct"
