"""Points belong to the work that was marked: when a file goes to another student, they go with it.

The overrides table names students, not files. So two events remember the rest: `FileMarked`, which file a
team's points are about, and `MarksDetached`, the points that a file has while it changes hands.
"""

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction

from blattwerk.files import dates
from blattwerk.generator.course.events import DetachedMark, FileMarked, MarksDetached
from blattwerk.grader.intake.file_owners import Claim, Evidence, Ids
from blattwerk.grader.overrides.judged_answers import read_judged
from blattwerk.grader.overrides.override import Override
from blattwerk.grader.overrides.table import remove_overrides, set_overrides
from blattwerk.grader.status import SheetRecords

_BY = "grade"


def move_marks_with_files(records: SheetRecords) -> list[str]:
    """Bring the overrides in line with whose each file is now, and say what moved.

    The caller holds the decisions' lock.
    """
    overrides = records.read_overrides()
    if not (overrides or records.events.of_kind(MarksDetached)):
        return []
    claims = _with_papers(records, records.claims_by_team())
    notices = list(_detach(records, overrides, claims))
    notices += _attach(records, claims)
    _note_marked_files(records, records.read_overrides() if notices else overrides, claims)
    return notices


def _with_papers(records: SheetRecords, claims: Mapping[Ids, Sequence[Claim]]) -> dict[Ids, Sequence[Claim]]:
    """Count each scanned paper as a file. While a team has several, its points stay with the marked one."""
    marked, found = _marked_files(records), dict(claims)
    for team in claims:
        papers = own.papers if (own := records.papers.of_team(team)) else ()
        files = [paper.as_file(paper.pages[0].file) for paper in papers]
        files = [file for file in files if len(files) == 1 or file.hash == marked.get(team)]
        found[team] = [*claims[team], *(Claim(file, team, Evidence.DECISION) for file in files)]
    return found


def _marked_files(records: SheetRecords) -> dict[Ids, str]:
    """By team, the hash of the file that its points are about."""
    events = records.events.of_kind(FileMarked)
    return {records.teams[id]: event.file for event in events for id in event.students if id in records.teams}


def _note_marked_files(
    records: SheetRecords, overrides: Mapping[Ids, Sequence[Override]], claims: Mapping[Ids, Sequence[Claim]]
) -> None:
    """Record which file each team's points are for, if it has one file and that might be someone else's."""
    known, new = _marked_files(records), []
    for team in sorted(claims.keys() & {*overrides, *known}):
        own = [claim for claim in claims[team] if not claim.is_discarded] or claims[team]
        is_one = team in overrides and len({claim.file.hash for claim in own}) == 1
        file = (
            own[0].file.hash
            if is_one and (own[0].row or own[0].fault or own[0].file.content.kind == "scan")
            else ""
        )
        if file != known.get(team, ""):
            new.append(FileMarked(time=dates.now(), by=_BY, students=team, file=file))
    if new:
        records.record(*new)


def _detach(
    records: SheetRecords, overrides: Mapping[Ids, Sequence[Override]], claims: Mapping[Ids, Sequence[Claim]]
) -> Iterator[str]:
    root, sheet = records.root, records.sheet.name
    for team, file in _marked_files(records).items():
        if file and team in overrides and all(claim.file.hash != file for claim in claims[team]):
            judged = read_judged(root, sheet)
            rows = [judged.complete(row.variable, row) for row in overrides[team]]
            marks = tuple(
                DetachedMark(r.variable, str(r.points), r.comment, r.answer, r.meant, r.by, r.when)
                for r in rows
            )
            # The event first: a crash in between must not lose the points.
            records.record(MarksDetached(time=dates.now(), by=_BY, students=team, file=file, marks=marks))
            remove_overrides(root, sheet, [(row.student, row.variable) for row in rows], records.teams)
            yield f"The points given to {team[0]} were for a file that is no longer theirs, and go with it."


def _attach(records: SheetRecords, claims: Mapping[Ids, Sequence[Claim]]) -> Iterator[str]:
    """Give a file's detached points to its new owner, except for parts where they already have points."""
    events = (event for event in records.events.all if isinstance(event, FileMarked | MarksDetached))
    last = {event.file: event for event in events}
    waiting = {file: event for file, event in last.items() if isinstance(event, MarksDetached)}
    for team, own in sorted(claims.items()) if waiting else ():
        for claim in (claim for claim in own if claim.is_sure and claim.file.hash in waiting):
            event = waiting.pop(claim.file.hash)
            taken = {row.variable.lower() for row in records.read_overrides().get(team, ())}
            rows = [_override(team[0], mark) for mark in event.marks if mark.variable.lower() not in taken]
            set_overrides(records.root, records.sheet.name, rows, records.teams)
            records.record(FileMarked(time=dates.now(), by=_BY, students=team, file=event.file))
            kept = ", except where they have points already" if len(rows) < len(event.marks) else ""
            yield f"The points given for {claim.file.file} now count for {team[0]}{kept}."


def _override(student: str, mark: DetachedMark) -> Override:
    return Override(
        student,
        mark.variable,
        Fraction(mark.points),
        mark.comment,
        mark.answer,
        mark.meant,
        mark.by,
        mark.when,
    )
