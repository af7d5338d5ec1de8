"""Saving a decision about a file: whose it is, that it does not count, or when it came."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from blattwerk.files import dates
from blattwerk.files.storage import digest
from blattwerk.generator.course.events import TakenBack
from blattwerk.grader.grading.marked_files import move_marks_with_files
from blattwerk.grader.intake import Submission
from blattwerk.grader.intake.arrival_times import has_wrong_year
from blattwerk.grader.intake.owners_table import DISCARD, OwnerDecision, add_decision, last, remove_decisions
from blattwerk.grader.review.answer_decisions import deciding, now
from blattwerk.grader.review.records import ReviewRecords, file_id
from blattwerk.grader.review.refusals import Outdated, Refused
from blattwerk.grader.status import SheetRecords


class Taken(Refused):
    """The student has another notebook, which this one would replace."""


@dataclass(frozen=True)
class Ruling:
    """What people have decided about one file."""

    file: Submission
    rows: Sequence[OwnerDecision]

    @property
    def student(self) -> str:
        return row.student if (row := last(self.rows, "student")) else ""

    @property
    def time(self) -> str:
        return row.time if (row := last(self.rows, "time")) else ""

    @property
    def by(self) -> str:
        return ", ".join(dict.fromkeys(row.by for row in self.rows if row.by))

    @property
    def when(self) -> str:
        return self.rows[-1].when if self.rows else ""

    @property
    def own_rows(self) -> list[OwnerDecision]:
        """The rows about this file alone, without those about a whole folder or zip."""
        name = f"/{self.file.file.casefold()}"
        return [row for row in self.rows if row.hash or name.endswith(f"/{row.file.casefold()}")]

    @property
    def seen(self) -> str:
        return digest(self.student, self.time)


def ruling(records: ReviewRecords, id: str) -> Ruling:
    return Ruling(records.files[id], records.owners.get(id, ()))


def owner_of(records: ReviewRecords, id: str) -> str:
    """The student whom a person or the last grading gave the file to, if any."""
    results = records.state.results
    graded = next(
        (each.student for each in records.graded_files if file_id(each.file, each.hash) == id), None
    )
    return next(
        (each for each in (ruling(records, id).student, graded) if each and each in results.students), ""
    )


def marked_by_hand(records: ReviewRecords, student: str) -> tuple[list[str], list[str]]:
    """The decided and the undecided parts of a student who has no notebook that was marked."""
    slots = [slot for slot in records.state.of_student(student) if not slot.result.file]
    return [s.variable for s in slots if s.override], [s.variable for s in slots if not s.override]


def give(records: ReviewRecords, id: str, seen: str, student: str, by: str, *, replacing: bool) -> None:
    with _unchanged(records, id, seen) as ruled:
        if not replacing and (rival := _rival(records, ruled.file, student)):
            name = records.state.results.students[student].name
            raise Taken("has_notebook", name=name, id=student, file=rival.file)
        add_decision(records.root, records.sheet, ruled.file, student, by=by, when=now(records))


def _rival(records: ReviewRecords, file: Submission, student: str) -> Submission | None:
    """A notebook of the student's that this file would replace."""
    if file.content.kind != "notebook":
        return None
    graded, which = records.state.graded, records.sheet_records.notebooks.of_file
    result, team = graded.results.students[student], graded.teams[student]
    ids = [other for other in records.owners if ruling(records, other).student in team]
    ids += [
        file_id(name, graded.hashes.get((team[0], name), ""))
        for name in (result.file, *result.files.values())
    ]
    others = (each for each in map(records.files.get, ids) if each and each.hash != file.hash)
    return next((o for o in others if o.content.kind == "notebook" and which(file) in (None, which(o))), None)


def discard(records: ReviewRecords, id: str, seen: str, by: str) -> bool:
    """Set a file aside, and say whether it was marked by hand. Then its points and its time still count."""
    with _unchanged(records, id, seen) as ruled:
        owner = owner_of(records, id)
        decided, waiting = marked_by_hand(records, owner) if owner else ([], [])
        if decided and waiting:
            labels = records.labels_of(owner)
            raise Refused("marked_in_part", parts=", ".join(labels[variable] for variable in waiting))
        add_decision(records.root, records.sheet, ruled.file, DISCARD, by=by, when=now(records))
    return bool(decided)


def hand_in_time(records: SheetRecords, time: str) -> datetime:
    """Read when work came, as a person typed it."""
    sheet, zone = records.sheet, records.course.settings.timezone
    moment = dates.parse_time(time, zone)
    if moment != dates.parse_time(time, zone, end_of_day=True):
        raise Refused("needs_time_of_day")
    if moment > dates.now():
        raise Refused("time_in_future", time=time.strip())
    if has_wrong_year(sheet, moment):
        raise Refused("time_too_early", time=time.strip())
    return datetime.fromisoformat(moment.isoformat())  # with a fixed offset, as it is stored


def date(records: ReviewRecords, id: str, seen: str, time: str, by: str) -> None:
    moment = hand_in_time(records.sheet_records, time)
    with _unchanged(records, id, seen) as ruled:
        written = moment.isoformat(" ", "minutes")
        add_decision(records.root, records.sheet, ruled.file, "", written, by, now(records))


def take_back(records: ReviewRecords, id: str, seen: str, by: str) -> None:
    with _unchanged(records, id, seen) as ruled:
        students = tuple(filter(None, [owner_of(records, id)]))
        remove_decisions(records.root, records.sheet, ruled.own_rows)
        event = TakenBack(time=dates.now(), by=by, students=students, about=ruled.file.file)
        records.sheet_records.record(event)


@contextmanager
def _unchanged(records: ReviewRecords, id: str, seen: str) -> Iterator[Ruling]:
    with deciding(records):
        ruled = ruling(records, id)
        if ruled.seen != seen:
            raise Outdated("file_outdated")
        sheet = SheetRecords(records.sheet_records.course, records.sheet_records.sheet, records.issued)
        move_marks_with_files(sheet)  # First record which file the present points were given for.
        yield ruled
        move_marks_with_files(SheetRecords(sheet.course, sheet.sheet, sheet.issued))
