"""The values that a student's own kernel saved in a notebook's outputs, and whether they are still current.

A record is as untrusted as the rest of the file. It is bounded JSON, and claims no more than typing could.
"""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import msgspec

from blattwerk.grader.notebooks.answer_finder import Finder, WrittenAnswer
from blattwerk.grader.notebooks.notebook_file import Cell
from blattwerk.grader.notebooks.outputs import stored_outputs
from blattwerk.grader.notebooks.scope import assigned
from blattwerk.grader.sandbox import Failure, Outcome, Value
from blattwerk.grader.sandbox.replies import MAX_DETAIL, printable
from blattwerk.kinds import Answer, Kind, Unreadable
from blattwerk.maths.computed import decode
from blattwerk.recorder.names import parse, read_names
from blattwerk.recorder.plain import MAX_BYTES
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
    needs: dict[str, int | None] = {}  # the digest of each cell that it builds on, with its execution count
    givens: list[tuple[str, str]] = []  # the exercise and the name of each given that a bare result used


class Record(msgspec.Struct):
    code: str = ""  # the digest of the cell that was run
    answers: dict[str, SavedValue] = {}  # by variable; a result that was only shown is under ""


class _Wrapper(msgspec.Struct):
    record: str


class SavedValues:
    def __init__(self, finder: Finder, copies: Mapping[str, Sequence[WrittenAnswer]]) -> None:
        self.finder, self.copies = finder, copies
        self._records: dict[int, Record] = {}
        self._room = MAX_RECORDS_MB * 2**20
        self._soundness: dict[str, bool] = {}

    def entry(self, variable: str, written: WrittenAnswer) -> SavedValue | None:
        """What this very code saved for the answer, whether or not the cells above have changed since."""
        record = self._record(written.cell)
        entry = record.answers.get(variable) or (record.answers.get("") if written.habit == "shown" else None)
        return entry if entry and record.code == digest(written.cell.source) else None

    def current(self, variable: str, written: WrittenAnswer) -> Outcome | None:
        """The saved value or error, unless its cell or one that it builds on was edited or run again."""
        entry = self.entry(variable, written)
        if entry is None or not self._is_current(entry, written.cell) or self._is_mixed(variable, entry):
            return None
        if entry.error:
            return Failure("error", written.cell.number, printable(entry.error[:MAX_DETAIL]))
        if entry.is_typed and isinstance(entry.value, str):  # The kernel took code for text.
            return None
        try:
            return Value(decode(entry.value))
        except ValueError:
            return None

    def _is_current(self, entry: SavedValue, cell: Cell) -> bool:
        own = digest(cell.source)
        for code, count in entry.needs.items():
            # Colab drops the counts of earlier sessions, and a missing count is no sign of another run.
            counts = [each.count for each in self._cells.get(code, ())]
            if code != own and not any(None in (count, each) or count == each for each in counts):
                return False
        if self._is_overtaken(entry, cell):
            return False
        return self._guesses.keys().isdisjoint(entry.needs) or all(map(self._is_sound, entry.needs))

    def _is_overtaken(self, entry: SavedValue, cell: Cell) -> bool:
        """Whether a cell above, which was run afterwards, now sets a name that the answer reads."""
        above = self.finder.cells[: cell.number - 1]
        later = {each.number for each in above if cell.count and (each.count or 0) > cell.count}
        if not later or not (tree := parse(cell.source)):
            return False
        names = read_names(tree)
        for each in (each for each in reversed(above) if each.kind == "code"):
            if digest(each.source) in entry.needs:
                names -= assigned(each.source)
            elif (
                each.number in later and names & assigned(each.source) and not self.finder.scope.origin(each)
            ):
                return True
        return False

    def _is_mixed(self, variable: str, entry: SavedValue) -> bool:
        own = prefix_of(variable)
        return any(
            exercise != own and name in self.finder.scope.givens(own) for exercise, name in entry.givens
        )

    def _is_sound(self, code: str) -> bool:
        """Whether the kernel gave each typed answer in a cell the value that we read it as."""
        if code not in self._soundness:
            self._soundness[code] = all(
                _agrees(self.finder.parts[variable], written.text, self.entry(variable, written))
                for variable, written in self._guesses.get(code, ())
            )
        return self._soundness[code]

    @cached_property
    def _guesses(self) -> dict[str, list[tuple[str, WrittenAnswer]]]:
        """The typed mathematics that the kernel could have got wrong, by its cell's digest."""
        found: dict[str, list[tuple[str, WrittenAnswer]]] = {}
        for variable, copies in self.copies.items():
            for written in copies if self.finder.parts[variable].is_mathematical else ():
                if written.kind == "typed" and not _PLAIN_NUMBER.fullmatch(written.text):
                    found.setdefault(digest(written.cell.source), []).append((variable, written))
        return found

    @cached_property
    def _cells(self) -> dict[str, list[Cell]]:
        cells: dict[str, list[Cell]] = {}
        for cell in self.finder.cells:
            if cell.kind == "code":
                cells.setdefault(digest(cell.source), []).append(cell)
        return cells

    def _record(self, cell: Cell) -> Record:
        if cell.number not in self._records:
            self._records[cell.number] = Record()
            found = [each.data.get(MIME) or each.metadata.get(MIME) for each in stored_outputs(cell)]
            raw = next(filter(None, reversed(found)), None)
            if raw and len(raw) <= min(MAX_BYTES, self._room):
                self._room -= len(raw)
                with suppress(ValueError, RecursionError, msgspec.MsgspecError):
                    sent = json.loads(msgspec.json.decode(raw, type=_Wrapper).record)
                    self._records[cell.number] = msgspec.convert(sent, Record)
        return self._records[cell.number]


def _agrees(kind: Kind, text: str, entry: SavedValue | None) -> bool:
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
