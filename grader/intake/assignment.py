"""One notebook per student, and an account of every file."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.intake.arrival_times import settled
from blattwerk.grader.intake.choice import Answered, ChosenWork, Team
from blattwerk.grader.intake.claims import Claim, Ids, examine
from blattwerk.grader.intake.owners import decided, read_owners
from blattwerk.grader.intake.settle_claims import chosen_earlier, settle, timed_by_hand
from blattwerk.grader.intake.submission_index import Holdings, Submission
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

    def enter(self, team: Ids, choice: ChosenWork, by_hand: Submission) -> None:
        if choice.winner:
            self.chosen |= dict.fromkeys(team, choice.winner.file)
        elif choice.held:
            self.held |= dict.fromkeys(team, choice.held)
        self.resaved += team[:1] if choice.is_resaved else ()
        self.by_hand |= dict.fromkeys(team, by_hand)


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
    claims = [examine(f, about[at], sheet.name, holdings.zone, people, stamps) for at, f in enumerate(files)]
    mistaken = {c.row for c in claims if c.is_discarded and c.file.content.is_foreign(sheet.name)}
    teams, returned = _by_team(claims, people, answered), feedback_times(root, sheet.name)
    result = Assignment()
    for ids, own in teams.items():
        team = Team(sheet, ids, answered)
        choice = settle(team, own, min((returned[id] for id in ids if id in returned), default=None))
        result.enter(ids, choice, timed_by_hand(team, own, choice.winner, mistaken))
        old = [claim for claim in own if not claim.is_notebook or claim.file.run != holdings.run]
        if old != own and (earlier := chosen_earlier(team, old)):
            result.replaced[ids[0]] = earlier
    for own in teams.values():
        _hold_namesakes(own, people, result)
    result.files = tuple(_account(claim, people) for claim in claims)
    return result


def _by_team(claims: list[Claim], people: People, answered: Answered) -> dict[Ids, list[Claim]]:
    """Each team's claims. Of those that are ignored, only the discarded ones can still matter."""
    teams, has_work = defaultdict[Ids, list[Claim]](list), not all(c.file.from_release for c in claims)
    for claim in claims:
        is_spare = claim.file.from_release and has_work and claim.is_notebook and not claim.row
        if is_spare and answered(claim.file) == set():
            claim.end("ignored", "It is a blank sheet from release/.")
        for ids in set(map(people.team, claim.students)) if claim.state != "ignored" or claim.row else ():
            teams[ids].append(claim)
    return dict(sorted(teams.items()))


def _hold_namesakes(claims: list[Claim], people: People, result: Assignment) -> None:
    """If two uploaders of one name handed in the same student's notebook, the other is not missing."""
    claims = [claim for claim in claims if claim.is_notebook]
    keys = {key for claim in claims if (key := claim.file.account)}
    for claim in claims if len(keys) > len({system for system, _ in keys}) else ():
        reason = f"{claim.file.file} is a namesake's notebook, but may be their upload."
        for id in (id for other in claim.others for id in people.team(other) if id not in result.chosen):
            result.held.setdefault(id, reason)


def _account(claim: Claim, people: People) -> FileResult:
    """What became of one file. Its candidates are the students whom a person might give it to."""
    ids = () if claim.is_discarded else claim.students
    student = ids[0] if len(set(map(people.team, ids))) == 1 else None
    candidates = tuple(dict.fromkeys(ids + claim.others)) if ids else ()
    return FileResult(claim.file.file, claim.file.hash, claim.state, claim.reason, student, candidates)
