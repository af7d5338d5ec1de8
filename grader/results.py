"""results/SHEET/results.json and grades.csv."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, astuple

from blattwerk.files import paths
from blattwerk.files.storage import write_file
from blattwerk.files.tables import csv_bytes
from blattwerk.variables import prefix_of
from blattwerk.verdicts import NEEDS_A_PERSON, Verdict

T = TypeVar("T")
ResultStatus = Literal["graded", "review", "missing"]
StoredPoints = int | float  # A whole number is read as one, so that it is written again as it was.


class Decision(Struct, frozen=True, gc=False):
    """An override. It is `stale` once the answer is no longer the one that it was about."""

    comment: str
    answer: str
    stale: bool


class SlipResult(Struct, omit_defaults=True, frozen=True, gc=False):
    """An error that no author named. For a squared σ², `kind` is "squared" and `given` is "sigma2"."""

    kind: str
    given: str = ""


class PartResult(Struct, omit_defaults=True, frozen=True, gc=False):
    verdict: Verdict
    mistake: str | None
    points: StoredPoints
    max_points: StoredPoints
    answer: str
    truth: str = ""  # of a number, formula or choice
    reason: str = ""
    note: str = ""  # which sentence `reason` is, as TOPIC.KEY of templates/texts
    override: Decision | None = None
    needs_isolation: bool = False  # its code was not run, and would be with --unisolated
    value: str = ""  # the answer as it was read, in one plain spelling
    slip: SlipResult | None = None
    repeats: str = ""  # the variable in which the same mistake or slip first cost points
    bonus: bool = False  # its points count on top of the maximum
    void: bool = False  # it was faulty, and so became a bonus part
    hidden: str = ""  # `reason` with what it keeps back about a hidden test; for staff only
    cost: StoredPoints = 0  # of hints and failed checks
    deduction: StoredPoints = 0  # the cost, but at most what the part earned; already taken off `points`

    @property
    def needs_a_person(self) -> bool:
        return self.override.stale if self.override else self.verdict in NEEDS_A_PERSON


class StudentResult(Struct, omit_defaults=True):
    status: ResultStatus
    points: StoredPoints  # after any deduction for lateness
    max_points: StoredPoints  # without bonus exercises, so `points` may exceed it
    parts: dict[str, PartResult]
    name: str = ""
    team: str = ""
    file: str = ""
    holder: str = ""  # for work on paper: whom its numbers were issued to, such as a neighbour or "spare 3"
    files: dict[str, str] = {}  # by exercise, as in "q2", where the sheet has source notebooks
    reason: str = ""  # what a person has to settle about the submission as a whole
    days_late: int = 0
    late_days_used: int = 0  # so many of those were free, from the budget for the term
    late_deduction: StoredPoints = 0
    basis: str = ""  # a hash of all that this result rests on, and of its feedback page
    status_basis: str = ""  # a hash of the work, its lateness and the decisions that were marked
    retry: bool = False  # it depends on the machine, as after a timeout, so `grade` marks it again

    @property
    def reachable(self) -> float:
        """The most that can be earned, with the bonus exercises."""
        return round(self.max_points + sum(p.max_points for p in self.parts.values() if p.bonus), 6)

    @property
    def settled(self) -> dict[str, PartResult]:
        """The parts that need no person's decision."""
        if self.status == "graded":
            return self.parts
        return {name: part for name, part in self.parts.items() if not part.needs_a_person}

    def file_of(self, variable: str) -> str:
        """The file that an answer was marked from. Empty if there is none."""
        return self.files.get(prefix_of(variable), self.file)

    def for_member(self, name: str, team: str) -> "StudentResult":
        return msgspec.structs.replace(self, name=name, team=team)


class SharedParts:
    """Lets equal part results share one object, since a large class would otherwise fill the memory."""

    def __init__(self) -> None:
        self._pool: dict[PartResult, PartResult] = {}

    def __call__(self, student: StudentResult) -> StudentResult:
        parts = student.parts.values()
        shared = map(self._pool.setdefault, parts, parts)
        student.parts = dict(zip(map(sys.intern, student.parts), shared, strict=True))
        return student


class Problem(Struct):
    file: str
    reason: str


class FileResult(Struct, omit_defaults=True):
    file: str
    hash: str
    state: str
    reason: str = ""
    student: str | None = None
    candidates: tuple[str, ...] = ()
    blank: bool = False  # an untouched copy of the sheet; checked only if a team has several files


class Making(Struct, kw_only=True):
    """How a sheet's results were made."""

    solutions: bool = False  # whether `grade` was asked for worked solutions
    early: bool = False  # whether it was told not to wait for the deadlines with them
    shows_solutions: bool = False  # whether the feedback pages hold them
    unisolated: bool = False
    engine: str = ""  # a hash of the code that marked them
    sources: str = ""  # a hash of that, and of the sheet, its exercises and the templates
    inputs: str = ""  # a hash of all that they were made from
    late_days_used: dict[str, int] = {}  # by student; later sheets read it


class Results(Making):
    sheet: str
    students: dict[str, StudentResult]
    problems: list[Problem] = []
    similar: list[dict[str, Any]] = []
    files: list[FileResult] = []
    excused: list[str] = []

    def status_of(self, student: str) -> str:
        """As tables show it."""
        return "excused" if student in self.excused else self.students[student].status

    def teams(self) -> dict[str, tuple[str, ...]]:
        """For each student, all who share their mark."""
        members: dict[str, list[str]] = {}
        for id, student in self.students.items():
            members.setdefault(student.team, []).append(id)
        return {id: tuple(members[each.team]) if each.team else (id,) for id, each in self.students.items()}

    def variables(self) -> list[str]:
        return list(dict.fromkeys(chain.from_iterable(student.parts for student in self.students.values())))


class _UnreadStudent(StudentResult):
    parts: dict[str, msgspec.Raw]  # type: ignore[assignment]


class _Unread(Results):
    students: dict[str, msgspec.Raw]  # type: ignore[assignment]


def read_results(root: Path, sheet: str) -> Results | None:
    """None if there are none that can be read: results can always be made again."""
    if (unread := _read(root, sheet, _Unread)) is None:
        return None
    decoder, part = msgspec.json.Decoder(_UnreadStudent), cache(msgspec.json.Decoder(PartResult).decode)

    def student(raw: msgspec.Raw) -> StudentResult:
        """Equal parts are decoded once, and shared."""
        found: Any = decoder.decode(raw)
        parts = zip(map(sys.intern, found.parts), map(part, map(bytes, found.parts.values())), strict=True)
        found.parts = dict(parts)
        return StudentResult(*astuple(found))

    try:
        students = {id: student(raw) for id, raw in unread.students.items()}
    except msgspec.DecodeError:
        return None
    fields: dict[str, Any] = asdict(unread) | {"students": students}
    return Results(**fields)


def read_making(root: Path, sheet: str) -> Making | None:
    """Read only how the results were made, which is much quicker than reading all of them."""
    return _read(root, sheet, Making)


def _read(root: Path, sheet: str, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode(paths.results_file(root, sheet).read_bytes(), type=kind)
    except (FileNotFoundError, msgspec.DecodeError):
        return None


def write_results(root: Path, results: Results, last_cells: Mapping[str, Sequence[str]] = {}) -> None:
    """Write grades.csv, then results.json. That comes last, since it says that the folder is up to date.

    `last_cells` end each student's row of grades.csv, and under "" its header.
    """
    folder = paths.results_folder(root, results.sheet)
    write_file(folder / "grades.csv", csv_bytes(_rows(results, last_cells)))
    write_file(paths.results_file(root, results.sheet), _json(results))


def _json(results: Results) -> Iterator[bytes]:
    """JSON with a line for each part, one student at a time, so that a class is never held as text."""
    rest = msgspec.json.format(msgspec.json.encode(msgspec.structs.replace(results, students={})), indent=1)
    head, tail = rest.split(b'\n "students": {', 1)
    yield head + b'\n "students": {'
    for place, (id, student) in enumerate(results.students.items()):
        # No string holds this: a quotation mark in it is escaped, and no letter follows the closing one.
        lines = b'},\n   "q'.join(msgspec.json.encode({id: student})[1:-1].split(b'},"q'))
        yield b"," * bool(place) + b"\n  " + lines.replace(b'"parts":{"', b'"parts":{\n   "', 1)
    yield b"\n " + tail + b"\n"


def _rows(results: Results, last_cells: Mapping[str, Sequence[str]]) -> Iterator[list[Any]]:
    """Points that are not settled stay empty, so that no failure looks like a zero."""
    variables = results.variables()
    yield ["id", "name", "status", "points", "max_points", "days_late", *variables, *last_cells.get("", ())]
    for id, student in results.students.items():
        parts = {} if student.status == "missing" else student.settled
        total = student.points if student.status == "graded" else None
        yield [
            *(id, student.name, results.status_of(id), total, student.max_points, student.days_late or None),
            *[part and part.points for part in map(parts.get, variables)],
            *last_cells.get(id, ()),
        ]
