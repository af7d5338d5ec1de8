"""Sort a sheet's files by the team that they belong to, and account for every one."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.intake.arrival_times import settled
from blattwerk.grader.intake.file_owners import Claim, Ids, examine
from blattwerk.grader.intake.owners_table import OwnerDecision, decided
from blattwerk.grader.intake.sheet_notebooks import NOTHING_TO_MARK, SheetNotebooks
from blattwerk.grader.intake.submission_index import Holdings, Submission
from blattwerk.grader.platforms.roster_lookup import People
from blattwerk.grader.results import FileResult


@dataclass(frozen=True)
class TeamClaims:
    """The files of one student or team."""

    claims: Sequence[Claim] = ()
    namesake: str = ""  # why a namesake's file may be theirs
    mistaken: Collection[int] = ()  # the rows of the owners table that discard another sheet's files


@dataclass(frozen=True)
class Inspection:
    """Two checks that have to open a notebook.

    They are slow, so they run only if a team has several files.
    """

    is_blank: Callable[[Submission], bool]
    outputs: Callable[[Submission], str]


class ClassClaims:
    """Assigns each stored file to its team. `stamps` gives the ids that each stamp was issued to."""

    def __init__(
        self,
        holdings: Holdings,
        decisions: Sequence[OwnerDecision],
        sheet: Sheet,
        students: Sequence[Student],
        stamps: Mapping[str, Ids],
        inspection: Inspection,
        notebooks: SheetNotebooks,
        heirs: Mapping[str, str] = {},
    ) -> None:
        """`heirs` maps each hand-in of a student who has since changed teams to a member of the old team."""
        self._notebooks, self._heirs = notebooks, heirs
        self._sheet, self._zone, self._stamps, self._inspection = (
            sheet,
            holdings.zone,
            stamps,
            inspection,
        )
        self._people = People(students, holdings.participants, teams=sheet.teams)
        files = settled(holdings.submissions)
        about = decided(decisions, files)
        self._rows = {(files[at].account, files[at].hash): rows for at, rows in about.items()}
        self._claims = [self._examine(file, about[at], at) for at, file in enumerate(files)]
        self._mistaken = {
            c.row for c in self._claims if c.is_discarded and c.file.content.is_foreign(sheet.name)
        }
        self._ignore_spare_sheets()
        self._teams = self._by_team(self._claims)
        self._namesakes = self._find_namesakes()
        self.stacks = [c for c in self._claims if c.file.content.kind == "scan" and c.state != "ignored"]
        self.names = {file.name for file in files if file.is_from_site}
        self.run = max((file.run for file in files), default=0)

    def of_team(self, team: Ids, fresh: Iterable[Submission] = ()) -> TeamClaims:
        """Return a team's claims, with `fresh` hand-ins on the site that `grade` has not taken in yet."""
        new = [self._examine(file, self._rows.get((file.account, file.hash), [])) for file in fresh]
        claims = [*self._teams.get(team, ()), *self._by_team(new).get(team, ())]
        inspected = self._inspected(claims) if len(claims) > 1 else claims
        return TeamClaims(
            self._notebooks.with_places(team, inspected), self._namesakes.get(team, ""), self._mistaken
        )

    @cached_property
    def versions(self) -> dict[str, object]:
        """By a team's first member, a value that changes with its held files and whose they are."""
        own = {team: [vars(claim) for claim in claims] for team, claims in self._teams.items()}
        teams = own.keys() | self._namesakes.keys()
        return {team[0]: (own.get(team), self._namesakes.get(team), self._mistaken) for team in teams}

    def unweighed(self, team: Ids) -> Sequence[Claim]:
        return self._teams.get(team, ())

    def accounts(self, weighed: Iterable[Claim]) -> list[FileResult]:
        """Report what became of every file.

        `weighed` are the claims with the states that the statuses gave them.
        """
        claims = list(self._claims)
        for claim in weighed:
            claims[claim.place] = claim
        return [self._account(claim) for claim in claims if claim.reason != NOTHING_TO_MARK]

    def _examine(self, file: Submission, rows: list[OwnerDecision], place: int = -1) -> Claim:
        claim = examine(file, rows, self._sheet, self._zone, self._people, self._stamps)
        claim.place = place
        if file.is_from_site and not claim.row and file.name in self._heirs:
            claim.students = (self._heirs[file.name],)
        self._notebooks.identify(claim)
        return claim

    def _ignore_spare_sheets(self) -> None:
        """Ignore blank sheets from release/, unless there are no other files, as in an author's trial."""
        if not all(claim.file.from_release for claim in self._claims):
            for claim in (c for c in self._claims if c.file.from_release and c.is_notebook and not c.row):
                if self._inspection.is_blank(claim.file):
                    claim.is_blank = True
                    claim.end("ignored", "It is a blank sheet from release/.")

    def _by_team(self, claims: list[Claim]) -> dict[Ids, list[Claim]]:
        """Group the claims by team. Ignored ones are left out, unless a TA has decided about them."""
        teams = defaultdict[Ids, list[Claim]](list)
        for claim in (claim for claim in claims if claim.state != "ignored" or claim.row):
            for team in set(map(self._people.team, claim.students)):
                teams[team].append(claim)
        return teams

    def _inspected(self, claims: list[Claim]) -> list[Claim]:
        hashes = defaultdict[str, set[str]](set)
        for claim in (claim for claim in claims if claim.is_notebook):
            hashes[claim.file.content.cells].add(claim.file.hash)

        def inspect(claim: Claim) -> Claim:
            file = claim.file
            is_blank = not file.is_from_site and self._inspection.is_blank(file)  # The site refuses those.
            outputs = self._inspection.outputs(file) if len(hashes[file.content.cells]) > 1 else ""
            return replace(claim, is_blank=is_blank, outputs=outputs)

        return [inspect(claim) if claim.is_notebook else claim for claim in claims]

    def _find_namesakes(self) -> dict[Ids, str]:
        """Find students whose upload may have been credited to someone of the same name, and say why.

        If two accounts named Ada Lang upload the first Ada's notebook, the second Ada goes to review and is
        not counted as missing.
        """
        found: dict[Ids, str] = {}
        for own in self._teams.values():
            claims = [claim for claim in own if claim.is_notebook]
            keys = {key for claim in claims if (key := claim.file.account)}
            for claim in claims if len(keys) > len({system for system, _ in keys}) else ():
                reason = f"{claim.file.file} is a namesake's notebook, but may be their upload."
                for other in claim.others:
                    found.setdefault(self._people.team(other), reason)
        return found

    def _account(self, claim: Claim) -> FileResult:
        """Build the file's entry in the results. Its candidates are the students a TA might assign it to."""
        ids, file = () if claim.is_discarded else claim.students, claim.file
        student = ids[0] if len(set(map(self._people.team, ids))) == 1 else None
        candidates = tuple(dict.fromkeys(ids + claim.others)) if ids else ()
        return FileResult(
            file.file, file.hash, claim.state, claim.reason, student, candidates, claim.is_blank
        )
