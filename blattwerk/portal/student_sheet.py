"""One student's sheet during one request: its status and its draft, read when they are first asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from blattwerk.generator.course.events import Checked
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.intake.hand_ins import HandIn, of_the_page
from blattwerk.grader.status import TeamStatus, Window
from blattwerk.grader.status.assistance import Assistance, assistance
from blattwerk.portal.drafts import Draft, DraftEntry, last_unsent, read_draft
from blattwerk.portal.forms import Field
from blattwerk.portal.records import IssuedSheet
from blattwerk.portal.sheets import DraftAnswers


@dataclass(frozen=True)
class NotebookFile:
    entry: str
    name: str
    is_graded: bool


@dataclass(frozen=True)
class StudentSheet:
    assignment: IssuedSheet
    student: str
    now: datetime

    def again(self) -> "StudentSheet":
        """The same moment, with the files read anew."""
        return replace(self)

    def with_draft(self, draft: Draft) -> "StudentSheet":
        """The same moment, after a save that gave this draft."""
        view = self.again()
        vars(view).update(draft=draft, hand_ins=self.hand_ins)
        return view

    @property
    def root(self) -> Path:
        return self.assignment.course.root

    @property
    def sheet(self) -> Sheet:
        return self.assignment.sheet

    @property
    def team(self) -> tuple[str, ...]:
        return self.assignment.records.teams[self.student]

    @property
    def members(self) -> tuple[Student, ...]:
        return self.assignment.teams[self.student]

    @property
    def names(self) -> dict[str, str]:
        return {member.id: member.name or member.id for member in self.members}

    @cached_property
    def window(self) -> Window:
        """The part of the status that a save needs. It reads no hand-in."""
        return self.assignment.records.window(self.student, self.now)

    @cached_property
    def status(self) -> TeamStatus:
        return self.assignment.records.status(
            self.student, self.now, lambda _, sent: unsent(self.draft, of_the_page(sent))
        )

    @cached_property
    def assistance(self) -> dict[str, Assistance]:
        """As in the status, but like `window` it reads no hand-in."""
        return assistance(self.sheet, self.assignment.records.events.about(self.team))

    def help_with(self, field: Field) -> Assistance:
        had = self.assistance.get(field.variable)
        return had.with_numbers(field.stamp) if had else Assistance(self.sheet)

    def check_of(self, field: Field) -> Checked | None:
        """The check of the answer that the draft now holds for a part."""
        entry = self.draft.get(field.variable)
        return self.help_with(field).check_of(entry.text, self.basis_of(field)) if entry else None

    def has_outdated_check(self, field: Field) -> bool:
        """Whether the part's answer was checked, but what that check rests on has changed since."""
        entry, had = self.draft.get(field.variable), self.help_with(field)
        return bool(entry and had.checks_of(entry.text) and not self.check_of(field))

    def basis_of(self, field: Field) -> dict[str, str]:
        """All that a check can rest on: the draft's answers, the `upload`'s receipt and the `truth`."""
        texts = {variable: entry.text for variable, entry in self.draft.items()}
        return texts | {"upload": self.upload.code if self.upload else "", "truth": field.truth_hash}

    @property
    def has_help(self) -> bool:
        """Whether anything about hints or checks stands below the parts."""
        return self.sheet.hint_cost is not None or bool(self.sheet.checks or self.assistance)

    @property
    def feedback_page(self) -> Path | None:
        return self.assignment.records.feedback_page(self.status, self.student)

    @property
    def is_printed(self) -> bool:
        """Whether the sheet was printed with codes, so that it has a page for work on paper."""
        return self.assignment.records.rules.is_printed

    @property
    def is_paper_exam(self) -> bool:
        return self.assignment.records.rules.is_paper_exam

    @property
    def is_sealed(self) -> bool:
        return self.assignment.records.rules.is_sealed(self.team, self.now)

    @property
    def minutes(self) -> int:
        """How long the team has for a timed test."""
        return self.assignment.records.rules.minutes(self.team)

    @property
    def seconds_left(self) -> float | None:
        """Until the window closes, if a time is set for that."""
        return (self.window.closes - self.now).total_seconds() if self.window.closes else None

    @property
    def awaits_solutions(self) -> bool:
        """Whether there are solutions, and only others' handing in keeps them from this team."""
        is_waiting = not self.window.is_open and self.assignment.records.rules.solutions_wait(self.now)
        return bool(is_waiting) and self.assignment.records.rules.wants_solutions

    @cached_property
    def hand_ins(self) -> list[HandIn]:
        """The team's on the site, oldest first. Like `window`, this is quicker than the whole status."""
        return of_the_page(self.assignment.records.hand_ins(self.team))

    @cached_property
    def notebooks(self) -> list[NotebookFile]:
        """The student's source notebooks."""
        sources, own = (
            self.assignment.records.notebooks.sources,
            self.assignment.issued.students.get(self.student, {}),
        )
        return [
            NotebookFile(id, each.path.name, bool(each.graded)) for id, each in sources.items() if id in own
        ]

    @cached_property
    def draft(self) -> Draft:
        return read_draft(self.root, self.sheet.name, self.members)

    @property
    def unsent(self) -> datetime | None:
        return unsent(self.draft, self.hand_ins)

    @property
    def unsent_parts(self) -> list[str]:
        times = [each.time for each in self.hand_ins]
        return [variable for variable, entry in self.draft.items() if entry.is_unsent(times)]

    @property
    def contested_parts(self) -> list[str]:
        return [variable for variable, entry in self.draft.items() if entry.rivals]

    @property
    def upload(self) -> HandIn | None:
        """The notebook that the draft builds on: the last upload, unless 0.2.0 has replaced it whole."""
        last = next((each for each in reversed(self.hand_ins) if each.how == "upload"), None)
        return last if last and (last == self.hand_ins[-1] or self._holds(last)) else None

    @property
    def is_upload_new(self) -> bool:
        """Whether the draft does not hold the upload's answers yet."""
        return self.upload is not None and not self._holds(self.upload)

    def _holds(self, upload: HandIn) -> bool:
        return any(entry.uploaded and entry.uploaded.code == upload.code for entry in self.draft.values())

    @property
    def answers(self) -> DraftAnswers:
        """What handing in the draft would hand in."""
        if self.is_upload_new:
            changed = self.unsent_parts
        else:
            changed = [key for key, entry in self.draft.items() if not (self.upload and entry.is_as_uploaded)]
        texts = {variable: self.draft[variable].text for variable in changed}
        return DraftAnswers(texts, self.upload.path if self.upload else None)

    @cached_property
    def stamps(self) -> str:
        """The numbers that the page shows: the upload's, or else the current ones that the draft is on."""
        uploaded = next((entry.uploaded for entry in self.draft.values() if entry.uploaded), None)
        if uploaded and self.upload:
            return self.assignment.stamps(self.student, uploaded.stamps.split())
        # Someone who changed teams brings other numbers along, and the team's draft must stay on one set.
        typed = (entry.stamps for entry in reversed(self.draft.values()) if entry.text)
        current = {self.assignment.stamps(id) for id in self.team if id in self.assignment.students}
        return next((each for each in typed if each in current), self.assignment.stamps(self.student))

    @cached_property
    def standing(self) -> str:
        """Changes when an open page must show the status anew."""
        window, helped = self.window, sum(len(each.hints + each.checks) for each in self.assistance.values())
        times = f"{window.is_open} {window.late.days} {window.late.covered} {window.due}"
        return f"{len(self.hand_ins)} {bool(self.unsent)} {times} {helped}"

    @property
    def last_entry(self) -> DraftEntry | None:
        return max(self.draft.values(), key=lambda entry: entry.time, default=None)

    @property
    def state(self) -> str:
        """One word, which is a key in texts/site.toml."""
        status = self.status
        if not status.no_feedback:
            return "feedback"
        if status.no_feedback == "review":
            return "in_review"
        if status.has_work:
            return "changed" if status.unsent else "handed_in"
        if self.is_paper_exam:
            return "no_paper"
        if self.window.is_open and self.is_sealed:
            return "not_started"
        return "draft" if status.unsent else "open" if self.window.is_open else "missed"


def unsent(draft: Draft, hand_ins: Sequence[HandIn]) -> datetime | None:
    """When the draft was last changed, if it holds work that no hand-in has."""
    last = last_unsent(draft, [each.time for each in hand_ins])
    return last.time if last else None
