"""Which issued variants a team's work is marked against. `grade` and the review page both ask here."""

from dataclasses import dataclass
from functools import cached_property

from blattwerk.generator.course.events import LeftTeam
from blattwerk.generator.issue.record import Record
from blattwerk.grader.intake import Submission
from blattwerk.grader.intake.file_owners import Ids
from blattwerk.grader.intake.papers import ScannedPaper
from blattwerk.grader.status import SheetRecords


@dataclass(frozen=True)
class TeamVariants:
    records: SheetRecords

    def of(self, team: Ids, file: Submission | None, paper: ScannedPaper | None) -> dict[str, Record]:
        """By member, with those first who were issued a sheet. Usually each has their own variants."""
        issued = self.records.issued.students
        holder = paper.printed.holder if paper else self._former_holder(team, file) if file else ""
        found = {id: issued.get(holder or id, {}) for id in team}
        return dict(sorted(found.items(), key=lambda pair: not pair[1]))

    def _former_holder(self, team: Ids, file: Submission) -> str:
        """Whose variants the file carries, if that student has since left the roster or the team.

        An id leaves the roster when a typo in it is mended. A team mate's numbers count only for work that
        the team itself handed in on the site.
        """
        holders = {id for stamp in file.content.stamps for id in self.records.stamps.get(stamp, ())}
        is_own = file.uploader and (file.uploader.login in team or file.name in self._left_behind)
        has_moved = file.is_from_site and is_own and holders.isdisjoint(team)
        return min(holders, default="") if has_moved or self._enrolled.isdisjoint(holders) else ""

    @cached_property
    def _enrolled(self) -> set[str]:
        return {student.id for student in self.records.course.roster}

    @cached_property
    def _left_behind(self) -> set[str]:
        """The names of the hand-ins of those who have changed teams."""
        return {name for move in self.records.events.of_kind(LeftTeam) for name in move.hand_ins}
