"""Saving a decision about a file: whose it is, that it does not count, or when it came."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from blattwerk.errors import BlattwerkError
from blattwerk.files.dates import parse_time
from blattwerk.files.storage import digest
from blattwerk.grader.grading.marked_files import move_marks_with_files
from blattwerk.grader.intake import Submission
from blattwerk.grader.intake.owners import DISCARD, OwnerDecision, add_decision, last, remove_decisions
from blattwerk.grader.intake.sheet_notebooks import SheetNotebooks
from blattwerk.grader.review.answer_decisions import Outdated, deciding
from blattwerk.grader.review.records import ReviewRecords, file_id
from blattwerk.grader.status import SheetRecords


class Taken(BlattwerkError):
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
    """The student whom a person or the last grading has put a file down to, if any."""
    results = records.state.results
    graded = next((each.student for each in results.files if file_id(each.file, each.hash) == id), None)
    return next(
        (each for each in (ruling(records, id).student, graded) if each and each in results.students), ""
    )


def marked_by_hand(records: ReviewRecords, student: str) -> tuple[list[str], list[str]]:
    """The decided and the undecided parts of a student who has no notebook that was marked."""
    slots = [slot for slot in records.state.of_student(student) if not slot.result.file]
    return [s.variable for s in slots if s.override], [s.variable for s in slots if not s.override]


def give(records: ReviewRecords, id: str, seen: str, whom: str, by: str, *, replacing: bool) -> str:
    """Give a file to the student whose id or name fits `whom`, and return their id."""
    with _unchanged(records, id, seen) as ruled:
        graded = records.state.graded
        found = records.search(whom) if whom.strip() else []
        if len(found) != 1:
            some = ", ".join(f"{graded.results.students[each].name} ({each})" for each in found[:5])
            fits = f"fits {len(found)} students, such as {some}" if found else "fits no student"
            raise BlattwerkError(f"'{whom[:80]}' {fits}. Give the id.")
        student, result = found[0], graded.results.students[found[0]]
        team = graded.teams[student]
        rivals = [other for other in records.owners if ruling(records, other).student in team]
        marked = dict.fromkeys([result.file, *result.files.values()])
        rivals += [file_id(file, graded.hashes.get((team[0], file), "")) for file in marked]
        which = SheetNotebooks(records.course.notebooks, records.layout.sheet, records.issued).of_file
        is_notebook = ruled.file.content.kind == "notebook"
        for rival in () if replacing or not is_notebook else filter(None, map(records.files.get, rivals)):
            if (
                rival.hash != ruled.file.hash
                and rival.content.kind == "notebook"
                and which(ruled.file) in (None, which(rival))
            ):
                raise Taken(f"{result.name} ({student}) already has a notebook: {rival.file}.")
        add_decision(records.root, records.sheet, ruled.file, student, by=by)
    return student


def discard(records: ReviewRecords, id: str, seen: str, by: str) -> None:
    with _unchanged(records, id, seen) as ruled:
        if owner := owner_of(records, id):
            decided, waiting = marked_by_hand(records, owner)
            if decided and waiting:
                raise BlattwerkError(
                    f"This work is marked only in part. Give points for {', '.join(waiting)} first, or take "
                    "the other decisions back."
                )
        add_decision(records.root, records.sheet, ruled.file, DISCARD, by=by)


def date(records: ReviewRecords, id: str, seen: str, time: str, by: str) -> None:
    zone = records.course.settings.timezone
    moment = parse_time(time, zone)
    if moment != parse_time(time, zone, end_of_day=True):
        raise BlattwerkError("Give the time of day too, as in 2027-01-15 23:59.")
    with _unchanged(records, id, seen) as ruled:
        add_decision(records.root, records.sheet, ruled.file, "", moment.isoformat(" ", "minutes"), by)


def take_back(records: ReviewRecords, id: str, seen: str) -> None:
    with _unchanged(records, id, seen) as ruled:
        remove_decisions(records.root, records.sheet, ruled.own_rows)


@contextmanager
def _unchanged(records: ReviewRecords, id: str, seen: str) -> Iterator[Ruling]:
    with deciding(records):
        ruled = ruling(records, id)
        if ruled.seen != seen:
            raise Outdated("Since this page was opened, someone has decided about this file. Look again.")
        sheet = SheetRecords(records.course, records.course.sheet(records.sheet), records.issued)
        move_marks_with_files(sheet)  # It notes which file the points so far are about.
        yield ruled
        move_marks_with_files(SheetRecords(sheet.course, sheet.sheet, sheet.issued))
