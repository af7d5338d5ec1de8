"""Decide which student a file belongs to, from a TA's decision, its uploader, stamps and owner tag."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal

from msgspec.structs import replace

from blattwerk.errors import naming
from blattwerk.files.dates import stored_time
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.intake.arrival_times import check_year
from blattwerk.grader.intake.owners_table import DISCARD, OwnerDecision, last
from blattwerk.grader.intake.submission_index import Submission
from blattwerk.grader.platforms.roster_lookup import People

FileState = Literal["graded", "superseded", "problem", "ignored"]
Ids = tuple[str, ...]

_NO_WORK = (".csv", ".xlsx", ".xls", ".txt", ".md", ".toml", ".log")
_ASK = "Give it to the student to mark it, or discard it."


class Evidence(IntEnum):
    """Why a file is thought to be a student's, weakest first."""

    NAME = 0
    STAMP = 1
    LIKELY_UPLOADER = 2
    UPLOADER = 3
    DECISION = 4


@dataclass(eq=False)
class Claim:
    """A file with the student it belongs to and what became of it.

    Its state starts as `graded`. A rule that sets the file aside calls `end` with the new state and a reason.
    """

    file: Submission
    students: Ids  # its owners; with a `fault`, those who may have handed it in
    evidence: Evidence
    fault: str = ""  # why it cannot be marked
    others: Ids = ()  # other students whom a TA might assign it to
    row: int = 0  # the last row of the owners table that assigns or discards it; 0 if none
    time_row: int = 0  # the last row that gives its time
    is_discarded: bool = False
    place: int = -1  # its index among the sheet's files; -1 until it is taken in
    notebook: str | None = ""  # which of the sheet's notebooks it is, as `SheetNotebooks` says
    is_blank: bool = False  # an untouched copy of the sheet; checked only if a team has several files
    outputs: str = ""  # a digest of its saved values and pictures; set only if two files have equal cells
    state: FileState = "graded"
    reason: str = ""

    def end(self, state: FileState, reason: str) -> None:
        self.state, self.reason = state, reason

    @property
    def version(self) -> tuple[str, str]:
        """Equal for two notebooks that hold the same work."""
        return self.file.content.cells, self.outputs

    @property
    def is_notebook(self) -> bool:
        return not self.fault and self.state != "ignored"

    @property
    def is_sure(self) -> bool:
        """Whether the file was handed in by the one student or team that `students` names."""
        return self.evidence in (Evidence.STAMP, Evidence.UPLOADER, Evidence.DECISION)


def examine(
    file: Submission,
    rows: list[OwnerDecision],
    settings: Sheet,
    zone: str,
    people: People,
    stamps: Mapping[str, Ids],
) -> Claim:
    """Build a file's claim.

    `rows` are the owners table's rows about it, which override all other evidence.
    """
    sheet, owner, dated = settings.name, last(rows, "student"), last(rows, "time")
    if dated:
        with naming(dated.where):
            time = stored_time(dated.time, zone)
            check_year(settings, time)
        file = replace(file, time=time, time_doubt="", time_guessed=False, punctual="")
    if file.content.kind == "scan":
        claim = _of_scan(file, people)
    else:
        given = last([row for row in rows if row.student != DISCARD], "student")
        claim = _decided(file, given, people) if given else _Signs(file, people, stamps).claim(sheet)
        if not claim.fault and file.is_lost:
            fault = f"Its copy in submissions/{sheet} is gone. Give grade the file again."
            claim = Claim(file, claim.students, Evidence.UPLOADER, fault)
        claim.row, claim.time_row = owner.row if owner else 0, dated.row if dated else 0
    if owner and owner.student == DISCARD:
        claim.end("ignored", f"Discarded in {owner.where}.")
        claim.is_discarded = True
    elif not owner and _is_removed(file, people):
        claim.end("ignored", "The submission was removed in Moodle.")
    elif claim.fault:
        claim.end("ignored" if _is_stray(claim) else "problem", claim.fault)
    return claim


def _of_scan(file: Submission, people: People) -> Claim:
    """Build the claim of a scanned file. It has no owner, since `ClassPapers` assigns each page separately.

    `others` holds the students who uploaded it.
    """
    uploaders = people.of_uploader(file.uploader) if file.uploader and file.uploader.certain else ()
    return Claim(file, (), Evidence.UPLOADER, others=uploaders)


def _is_removed(file: Submission, people: People) -> bool:
    """Whether the student removed the file in Moodle: a later worksheet lists no submission for them."""
    rows, time = people.listing.rows(file.uploader), file.time
    return bool(rows and time and all(r.status == "none" and r.as_of and r.as_of > time for r in rows))


def _is_stray(claim: Claim) -> bool:
    """Whether it is a list or note, such as a CSV file, with no uploader and no student."""
    is_note = claim.file.file.lower().endswith(_NO_WORK) and claim.file.content.kind == "other"
    return is_note and not (claim.students or claim.file.uploader)


def _decided(file: Submission, decision: OwnerDecision, people: People) -> Claim:
    if students := people.with_id(decision.student):
        return Claim(file, students, Evidence.DECISION, file.content.fault)
    fault = f"{decision.where} gives it to {decision.student}, who is not in the roster."
    return Claim(file, people.with_id(file.content.student or ""), Evidence.NAME, fault)


class _Signs:
    """The evidence on whose a file is: its uploader, its owner tag and its stamps."""

    def __init__(self, file: Submission, people: People, stamps: Mapping[str, Ids]) -> None:
        self.file, self.people = file, people
        self.uploaders = people.of_uploader(file.uploader) if file.uploader else ()
        self.uploader = file.uploader if file.uploader and (self.uploaders or file.uploader.certain) else None
        self.owners = people.with_id(file.content.student or "")
        self.team = people.team(self.owners[0]) if self.owners else ()
        self.issued = {student for stamp in file.content.stamps for student in stamps.get(stamp, ())}
        self.stamped = not self.issued.isdisjoint(self.team)
        self.evidence = Evidence.STAMP if self.stamped else Evidence.NAME
        if self.uploader:
            is_one = len(set(map(people.team, self.uploaders))) == 1
            self.evidence = Evidence.UPLOADER if is_one else Evidence.LIKELY_UPLOADER

    def claim(self, sheet: str) -> Claim:
        """Assign a valid notebook to its owner, and any other file to its uploader or to whom it names."""
        # The site checked the owner against the team at the time of the upload. The team may have changed
        # since, so do not check again.
        is_checked = self.file.is_from_site and self.uploaders and self.issued
        if is_checked and not (self.file.content.fault or self.file.content.is_foreign(sheet)):
            return Claim(self.file, self.uploaders[:1], self.evidence)
        fault = self.file.content.fault or self._unfit(sheet) or self._unsubmitted() or self._mismatch()
        if not fault:
            namesakes = tuple(student for student in self.uploaders if self.team and student not in self.team)
            return Claim(self.file, self.owners or self.uploaders[:1], self.evidence, others=namesakes)
        holders = sorted(id for student in self.issued for id in self.people.with_id(student))
        named = self.owners if self.stamped else (*self.owners, *holders)
        students = self.uploaders or named or self.people.mentioned(self.file.file)
        return Claim(self.file, students, self.evidence, fault, named)

    def _unfit(self, sheet: str) -> str:
        """Why a notebook cannot be marked, whoever uploaded it."""
        content = self.file.content
        if content.is_foreign(sheet):
            return f"The notebook belongs to another sheet: {content.sheet}, not {sheet}."
        if not content.student:
            return "" if content.has_answers else "The notebook names no owner and holds no answer cells."
        if not self.owners:
            return f"The notebook's owner, {content.student}, is not in the roster."
        if self.issued and not self.stamped:
            return (
                f"The notebook names {self.owners[0]} as its owner, but its numbers were issued to "
                f"{', '.join(sorted(self.issued))}: the owner was edited."
            )
        if content.stamps and not self.issued:
            return f"The notebook's numbers are not among those in issued/{sheet}.json."
        return ""

    def _unsubmitted(self) -> str:
        """Why a file from Moodle may never have been handed in."""
        file = self.file
        if file.draft and file.is_from_moodle:
            return f"It is a draft that was not submitted. {_ASK}"
        rows = [] if file.time else self.people.listing.rows(file.uploader)
        if rows and all(r.status in ("none", "draft") and r.as_of and r.run >= file.run for r in rows):
            return f"The worksheet does not list it as submitted. {_ASK}"
        return ""

    def _mismatch(self) -> str:
        """Explain why a valid notebook's uploader and owner do not agree. Empty if they do."""
        uploader, uploaders = self.uploader, self.uploaders
        if not self.owners:
            is_own = not self.file.content.stamps or not self.issued.isdisjoint(uploaders)
            is_known = is_own and self.evidence == Evidence.UPLOADER
            return "" if is_known else "The notebook names no owner, and nothing else says whose it is."
        if not uploader or any(
            member in uploaders if uploaders else self.people.could_be(uploader, member)
            for member in self.team
        ):
            return ""
        who = " or ".join(uploaders) or f"{uploader}, who is not in the roster"
        owner = self.owners[0]
        return f"The uploader is not the notebook's owner: it belongs to {owner} but was uploaded by {who}."
