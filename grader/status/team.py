"""The status of one student or team on one sheet."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from blattwerk.files.storage import digest
from blattwerk.generator.course.events import Event
from blattwerk.grader.intake import Submission
from blattwerk.grader.intake.file_owners import Claim, Ids
from blattwerk.grader.intake.hand_ins import MOMENT, HandIn, after, of_the_page
from blattwerk.grader.intake.papers import ScannedPaper, TeamPapers
from blattwerk.grader.intake.team_claims import TeamClaims
from blattwerk.grader.overrides.override import Override
from blattwerk.grader.results import StudentResult
from blattwerk.grader.status.assistance import Assistance, assistance
from blattwerk.grader.status.deadlines import Lateness
from blattwerk.grader.status.objections import Dispute, disputes
from blattwerk.grader.status.rules import Rules, Window
from blattwerk.grader.status.work import Work, choose_work, with_paper

OpenQuestion = Literal["work", "after_feedback", "time", "answers", "paper"]
"""What a person has to settle: which file counts, whether work that came after the feedback does, when the
work came, the points of some answers, or the pages and the writer of a paper."""

NoFeedback = Literal["", "missing", "open", "marking", "review", "exam", "test"]
"""Why there is no feedback: nothing was handed in, points can still be earned, the result is being made, it
waits for a person, staff have not opened the exam for inspection, or others can still take the timed test."""


@dataclass(frozen=True)
class History:
    """What a team has handed in, and what was made of it. Its events are in the sheet's `Rules`."""

    team: Ids
    files: TeamClaims = field(default_factory=TeamClaims)  # however they came
    hand_ins: Sequence[HandIn] = ()  # the files that came through the site, oldest first
    overrides: Sequence[Override] = ()
    unsent: datetime | None = None  # the draft's last change, if it holds answers that are not handed in
    result: StudentResult | None = None  # the last one, if it was made from today's sheet and exercises
    has_solutions: bool = False  # whether the feedback pages of that grading hold worked solutions
    papers: TeamPapers | None = None  # what was scanned of their work on paper


@dataclass(frozen=True)
class TeamStatus:
    """What `team_status` returns. Pages and exports show it, and have no rules of their own about it."""

    history: History
    now: datetime
    window: Window  # whether they can hand in, and what that would cost now
    events: Sequence[Event]

    work: Submission | None  # the file that counts, with the time that counts
    counted: HandIn | None  # the same, if it came through the site
    notebooks: Mapping[str, Submission]  # all files that count, since a sheet may have several notebooks
    counting: Mapping[str, HandIn]  # those of them that came through the site
    beside: Sequence[Submission]  # the student's own files for those notebooks, oldest first
    late: Lateness  # of that work, or of work that is marked by hand
    held: str  # for staff: why no file counts until a person decides
    files: Sequence[Claim]  # what became of each file, in `state` and `reason`
    is_resaved: bool  # the same work came again at a time that would cost more

    is_draft_due: bool  # the draft must be handed in for them now
    basis: str  # a digest of all above that a mark rests on
    result: StudentResult | None  # None unless it is current
    questions: tuple[OpenQuestion, ...]  # what waits for a person

    no_feedback: NoFeedback  # empty if the feedback may be shown
    sees_solutions: bool  # also without feedback, as for someone who missed the sheet

    @property
    def team(self) -> Ids:
        return self.history.team

    @property
    def hand_ins(self) -> Sequence[HandIn]:
        return self.history.hand_ins

    @property
    def unsent(self) -> datetime | None:
        return self.history.unsent

    def in_order(self, time: datetime) -> datetime:
        """The time to give a new hand-in or event, so that a clock set back cannot change their order."""
        if self.window.ended and self.window.is_open:
            time = max(time, self.window.ended.time + MOMENT)
        return after(time, self.hand_ins)

    @property
    def paper(self) -> ScannedPaper | None:
        """The scanned paper, if that is the work that counts."""
        is_scanned = self.work is not None and self.work.content.kind == "scan"
        return self.history.papers.paper if is_scanned and self.history.papers else None

    @property
    def disputes(self) -> list[Dispute]:
        """The team's objections to their marks, each with its reply."""
        return disputes(self.team, self.events, self.result)

    @property
    def assistance(self) -> dict[str, Assistance]:
        """The hints and checks that the team has had, by variable."""
        return assistance(self.window.deadline.sheet, self.events)

    @property
    def has_work(self) -> bool:
        """Whether anything was handed in, by whatever way."""
        return bool(self.work or self.held or self.history.overrides)

    @property
    def is_final(self) -> bool:
        """Whether the points can no longer change by a hand-in or by a decision that is still to come."""
        return self.result is not None and not self.questions and not self.window.is_open

    @property
    def gets_only_solutions(self) -> bool:
        """Whether the team has missed the sheet for good, and so gets the solutions without any marks."""
        return self.no_feedback == "missing" and self.sees_solutions and not self.window.is_open

    @property
    def may_give_up(self) -> bool:
        """Whether the feedback is ready, and waits only for the team to give up further hand-ins."""
        is_ready = self.result is not None and self.result.status == "graded"
        return is_ready and self.window.is_open and not self.window.is_before_deadline

    @property
    def may_count_draft(self) -> bool:
        """Whether staff may hand in the draft for a team that changed it and forgot to."""
        return bool(self.history.unsent) and not self.window.is_before_deadline


def team_status(rules: Rules, history: History, now: datetime) -> TeamStatus:
    """Say which work counts, what handing in would cost, what waits for a person and what may be shown."""
    team = history.team
    window, events = rules.window(team, now), rules.events.about(team)
    work = choose_work(window.deadline, team, history.files, window.ended.time if window.ended else None)
    work = with_paper(work, window.deadline, history.papers) if history.papers else work
    timed = work.by_hand if history.overrides or work.held else work.file
    late = window.deadline.cost_of(timed) if timed else Lateness()
    basis = _basis(history, work, late, events)
    is_draft_due = _is_draft_due(history, window)
    is_current = history.result and history.result.status_basis == basis and not is_draft_due
    result = history.result if is_current else None
    questions = _questions(history, work, late, result)
    # Whoever may be asked for their file again must not see the solutions.
    is_asked_again = not {"work", "after_feedback"}.isdisjoint(questions)
    has_solutions = result is not None and history.has_solutions and not is_asked_again
    return TeamStatus(
        history=history,
        now=now,
        window=window,
        events=events,
        work=work.file,
        counted=_counted(history, work, work.file) if work.file else None,
        notebooks=work.notebooks,
        counting={
            key: each for key, file in work.notebooks.items() if (each := _counted(history, work, file))
        },
        beside=work.beside,
        late=late,
        held=work.held,
        files=work.claims,
        is_resaved=work.is_resaved,
        is_draft_due=is_draft_due,
        basis=basis,
        result=result,
        questions=questions,
        no_feedback=_no_feedback(rules, history, window, work, result, is_draft_due, now),
        sees_solutions=has_solutions and not rules.solutions_wait(now),
    )


def _basis(history: History, work: Work, late: Lateness, events: Sequence[Event]) -> str:
    files = [(file.file, file.hash) for file in (*work.notebooks.values(), *work.beside)]
    overrides = sorted(map(repr, history.overrides))
    papers = history.papers and history.papers.basis
    marking = [event for event in events if event.affects_marks]
    return digest(history.team, files, work.held, late, overrides, marking, papers)[:16]


def _counted(history: History, work: Work, marked: Submission) -> HandIn | None:
    """The hand-in behind a marked file, which may be a copy of it, as from nbgrader's submitted/."""
    copies = (claim.file for claim in work.claims if claim.file.hash == marked.hash)
    names = {file.name for file in copies if file.name == marked.name or file.time == marked.time}
    return next((each for each in reversed(history.hand_ins) if each.path.name in names), None)


def _is_draft_due(history: History, window: Window) -> bool:
    """After the deadline, the draft is handed in for a team that has handed in nothing on the site itself.

    When a test's time runs out, it is handed in even after an earlier hand-in.
    """
    hand_ins = [] if window.deadline.sheet.duration else of_the_page(history.hand_ins)
    if history.papers and history.papers.papers:  # Photos of a paper are a hand-in too.
        return False
    if not (history.unsent and window.late.days) or any(each.how != "draft" for each in hand_ins):
        return False
    is_on_time = not window.deadline.cost(history.unsent).days
    # What was typed late must not replace a draft that was collected on time, nor go in half-written.
    return is_on_time or not (of_the_page(history.hand_ins) or window.is_open)


def _questions(
    history: History, work: Work, late: Lateness, result: StudentResult | None
) -> tuple[OpenQuestion, ...]:
    """What a person has to settle. Open answers are known only from a current result."""
    if result and result.status != "review":
        return ()
    has_open_parts = result is not None and any(part.needs_a_person for part in result.parts.values())
    found: list[OpenQuestion] = []
    if history.papers and history.papers.waits and (history.papers.papers or not work.file):
        found.append("paper")
    elif work.held and (result is None or has_open_parts):
        found.append("after_feedback" if work.is_after_feedback else "work")
    elif has_open_parts:
        found.append("answers")
    if late.undecided:
        found.append("time")
    return tuple(found or (["work"] if result else []))


def _no_feedback(
    rules: Rules,
    history: History,
    window: Window,
    work: Work,
    result: StudentResult | None,
    is_draft_due: bool,
    now: datetime,
) -> NoFeedback:
    has_work = result.status != "missing" if result else work.file or work.held or history.overrides
    if not (has_work or is_draft_due):
        return "missing"
    if rules.hides_exam:
        return "exam"
    if window.is_open and not rules.early:
        return "open"
    # An extension for someone who missed the test takes back no feedback that has gone out.
    if rules.is_test_running(now) and not (rules.early or window.ended):
        return "test"
    if result is None:
        return "marking"
    return "review" if result.status == "review" else ""
