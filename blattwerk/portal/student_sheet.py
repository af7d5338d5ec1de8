"""One student's sheet during one request: its status and its draft, read when they are first asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.intake.hand_ins import HandIn
from blattwerk.grader.status import TeamStatus, Window
from blattwerk.portal.drafts import Draft, DraftEntry, last_unsent, read_draft
from blattwerk.portal.records import IssuedSheet


@dataclass(frozen=True)
class StudentSheet:
    assignment: IssuedSheet
    student: str
    now: datetime

    def again(self) -> "StudentSheet":
        """The same moment, with the files read anew."""
        return replace(self)

    @property
    def root(self) -> Path:
        return self.assignment.course.root

    @property
    def sheet(self) -> Sheet:
        return self.assignment.sheet

    @property
    def team(self) -> tuple[str, ...]:
        return self.assignment.records.teams[self.student]

    def name_of(self, member: str) -> str:
        return next(each.name or each.id for each in self.assignment.teams[self.student] if each.id == member)

    @cached_property
    def window(self) -> Window:
        """The part of the status that a save needs. It reads no hand-in."""
        return self.assignment.records.window(self.student, self.now)

    @cached_property
    def status(self) -> TeamStatus:
        return self.assignment.records.status(
            self.student, self.now, lambda _, sent: unsent(self.draft, sent)
        )

    @property
    def feedback_page(self) -> Path | None:
        return self.assignment.records.feedback_page(self.status, self.student)

    @cached_property
    def draft(self) -> Draft:
        return read_draft(self.root, self.sheet.name, self.assignment.teams[self.student])

    @property
    def last_entry(self) -> DraftEntry | None:
        return max(self.draft.values(), key=lambda entry: entry.time, default=None)

    @property
    def state(self) -> str:
        """One word, which is a key in texts/site.toml."""
        status = self.status
        if not status.no_feedback:
            return "feedback"
        if status.has_work:
            return "changed" if status.unsent else "handed_in"
        return "draft" if status.unsent else "open" if self.window.is_open else "missed"


def unsent(draft: Draft, hand_ins: Sequence[HandIn]) -> datetime | None:
    """When the draft was last changed, if it holds work that no hand-in has."""
    last = last_unsent(draft, [each.time for each in hand_ins])
    return last.time if last else None
