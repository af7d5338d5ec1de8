"""One notebook per student, and an account of every file."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.intake.choice import Answered, Team
from blattwerk.grader.intake.claims import Claim, Ids, examine
from blattwerk.grader.intake.dating import settled, with_entered_time
from blattwerk.grader.intake.holdings import Holdings, Submission
from blattwerk.grader.intake.owners import decided, read_owners
from blattwerk.grader.intake.settling import chosen_earlier, settle, timed_by_hand
from blattwerk.grader.platforms.people import People
from blattwerk.grader.platforms.release import feedback_times
from blattwerk.grader.results import FileResult


@dataclass
class Assignment:
    """A student is in `chosen`, or in `held` with the reason why a person is needed, or handed in nothing."""

    chosen: dict[str, Submission] = field(default_factory=dict)
    held: dict[str, str] = field(default_factory=dict)
    files: tuple[FileResult, ...] = ()
    resaved: tuple[str, ...] = ()  # who handed in the chosen work again, at a time that would cost more
    by_hand: dict[str, Submission] = field(default_factory=dict)  # whose time counts for a person's points
    replaced: dict[str, Submission] = field(default_factory=dict, compare=False)  # chosen before this run


def assign(
    holdings: Holdings,
    root: Path,
    sheet: Sheet,
    students: Sequence[Student],
    stamps: Mapping[str, Ids],
    answered: Answered = lambda _: None,
) -> Assignment:
    """Choose each student's file. `stamps` gives the ids that each stamp was issued to."""
    people = People(students, holdings.participants, teams=sheet.teams)
    files = settled(holdings.submissions)
    about = decided(read_owners(root, sheet.name), files)
    for at, rows in about.items():
        files[at] = with_entered_time(files[at], rows, holdings.zone)
    claims = [examine(file, about.get(at, ()), sheet.name, people, stamps) for at, file in enumerate(files)]
    teams, has_real_work = defaultdict[Ids, list[Claim]](list), not all(file.from_release for file in files)
    for claim in claims:
        is_spare = claim.file.from_release and has_real_work and not (claim.row or claim.fault)
        if is_spare and answered(claim.file) == set():
            claim.end("ignored", "It is a blank sheet from release/.")
        for ids in set(map(people.team, claim.students)) if claim.state != "ignored" or claim.row else ():
            teams[ids].append(claim)
    mistaken = {c.row for c in claims if c.is_discarded and c.file.content.is_foreign(sheet.name)}
    result, returned = Assignment(), feedback_times(root, sheet.name)
    for ids, own in sorted(teams.items()):
        team = Team(sheet, ids, answered)
        choice = settle(team, own, min((returned[id] for id in ids if id in returned), default=None))
        result.chosen |= dict.fromkeys(ids, choice.winner.file) if choice.winner else {}
        result.held |= dict.fromkeys(ids, choice.held) if choice.held else {}
        result.resaved += ids[:1] if choice.is_resaved else ()
        result.by_hand |= dict.fromkeys(ids, timed_by_hand(team, own, choice.winner, mistaken))
        old = [claim for claim in own if not (claim.is_notebook and claim.file.run == holdings.run)]
        if len(old) < len(own) and (earlier := chosen_earlier(team, old)):
            result.replaced[ids[0]] = earlier
    for own in teams.values():
        _hold_namesakes([claim for claim in own if claim.is_notebook], people, result)
    result.files = tuple(_account(claim, people) for claim in claims)
    return result


def _hold_namesakes(claims: list[Claim], people: People, result: Assignment) -> None:
    """If two uploaders of one name handed in the same student's notebook, the other is not missing."""
    keys = {key for claim in claims if (key := claim.file.account)}
    for claim in claims if len(keys) > len({system for system, _ in keys}) else ():
        for id in (id for other in claim.others for id in people.team(other) if id not in result.chosen):
            result.held.setdefault(
                id, f"{claim.file.file} is a namesake's notebook, but may be their upload."
            )


def _account(claim: Claim, people: People) -> FileResult:
    """What became of one file. Its candidates are the students whom a person might give it to."""
    ids = () if claim.is_discarded else claim.students
    student = ids[0] if len(set(map(people.team, ids))) == 1 else None
    candidates = tuple(dict.fromkeys(ids + claim.others)) if ids else ()
    return FileResult(claim.file.file, claim.file.hash, claim.state, claim.reason, student, candidates)
