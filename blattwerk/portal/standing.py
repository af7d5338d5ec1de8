"""Where a student stands with a sheet: whether it is open, which hand-in counts, and what is only a draft."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path, PurePosixPath

from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.marking.lateness import Lateness, Punctual, lateness
from blattwerk.grader.platforms.release import Release
from blattwerk.portal.drafts import Draft, DraftEntry, last_unsent, read_draft
from blattwerk.portal.hand_ins import HandIn, read_hand_ins
from blattwerk.portal.records import Grading, IssuedSheet, Records


@dataclass(frozen=True)
class _Dated:
    """A hand-in as lateness sees it. The server's time is never in doubt."""

    time: datetime
    file: str = ""
    time_doubt: str = ""
    time_guessed: bool = False
    taken: None = None
    punctual: Punctual = ""
    is_flagged_late: bool = False


@dataclass(frozen=True)
class Standing:
    """One student's state on one sheet, as of `now`. Files are read when they are first asked for."""

    records: Records
    assignment: IssuedSheet
    student: str
    now: datetime

    def again(self) -> "Standing":
        """The same moment, with the files read anew."""
        return replace(self)

    @property
    def root(self) -> Path:
        return self.records.root

    @property
    def sheet(self) -> Sheet:
        return self.assignment.sheet

    @cached_property
    def team(self) -> tuple[str, ...]:
        return tuple(member.id for member in self.assignment.teams[self.student])

    @property
    def deadline(self) -> datetime | None:
        return self.sheet.deadline(*self.team)

    def name_of(self, member: str) -> str:
        return next(each.name or each.id for each in self.assignment.teams[self.student] if each.id == member)

    def lateness(self, time: datetime) -> Lateness:
        return lateness(self.sheet, self.team, _Dated(time))

    @cached_property
    def late(self) -> Lateness:
        """What a hand-in would cost now."""
        return self.lateness(self.now)

    @cached_property
    def has_had_feedback(self) -> bool:
        return self.student in self.records.feedback_times(self.sheet.name)

    @property
    def is_open(self) -> bool:
        """Whether the site takes a hand-in.

        It does until the deadline. Past that or without one, it does while work still earns points and no
        feedback has gone out.
        """
        if self.deadline and not self.late.days:
            return True
        earns = not self.late.days or bool(self.sheet.late and self.late.kept)
        return earns and not self.has_had_feedback

    @cached_property
    def hand_ins(self) -> list[HandIn]:
        """The team's, oldest first."""
        return read_hand_ins(self.root, self.sheet.name, self.team)

    @property
    def latest(self) -> HandIn | None:
        """The last hand-in. A draft that the deadline collected is that only if there is no other."""
        return max(self.hand_ins, key=lambda each: (each.how != "draft", each.time), default=None)

    @cached_property
    def _grading(self) -> Grading | None:
        """None if the sheet is not graded, or was graded before the latest hand-in."""
        grading = self.records.grading(self.assignment)
        return grading if grading and (not self.latest or self.latest.path.name in grading.files) else None

    @property
    def _graded_file(self) -> str:
        result = self._grading and self._grading.release.results.students.get(self.student)
        return PurePosixPath(result.file).name if result else ""

    @property
    def counted(self) -> HandIn | None:
        """The latest hand-in, unless grading has since taken another, as when a TA decides so."""
        return next((each for each in self.hand_ins if each.path.name == self._graded_file), self.latest)

    @property
    def is_graded_elsewhere(self) -> bool:
        """Whether the file that was marked came in by another way than the site."""
        return self._graded_file not in ("", *(each.path.name for each in self.hand_ins))

    @cached_property
    def draft(self) -> Draft:
        return read_draft(self.root, self.sheet.name, self.assignment.teams[self.student])

    @property
    def last_entry(self) -> DraftEntry | None:
        return max(self.draft.values(), key=lambda entry: entry.time, default=None)

    @property
    def unsent(self) -> datetime | None:
        """When the draft was last changed, if it holds work that came after every hand-in."""
        last = last_unsent(self.draft, [each.time for each in self.hand_ins])
        return last.time if last else None

    @property
    def is_draft_due(self) -> bool:
        """Whether the draft must now be handed in for a team that has handed in nothing itself."""
        if not (self.late.days and self.unsent) or (self.latest and self.latest.how != "draft"):
            return False
        # What was typed late must not replace a draft that was collected on time, nor go in half-written.
        return not self.lateness(self.unsent).days or not (self.latest or self.is_open)

    @cached_property
    def release(self) -> Release | None:
        """The grading whose feedback this student may see now."""
        release = self._grading and self._grading.release
        return release if release and not release.withheld(self.student) else None

    @property
    def state(self) -> str:
        """One word, which is a key in texts/site.toml."""
        if self.release:
            return "feedback"
        if self.counted or self.is_graded_elsewhere:
            return "changed" if self.unsent else "handed_in"
        return "draft" if self.unsent else "open" if self.is_open else "missed"
