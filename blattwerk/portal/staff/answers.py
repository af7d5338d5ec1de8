"""The page on which one answer, or one group of answers, gets its points."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from flask import Blueprint, abort, g, redirect, request
from flask.typing import ResponseReturnValue

from blattwerk.grader.review.answer_decisions import (
    MAX_COMMENT,
    Entered,
    decide,
    exact_points,
    take_back,
)
from blattwerk.grader.review.answer_groups import AnswerGroup, place
from blattwerk.grader.review.cards import card
from blattwerk.grader.review.records import file_id
from blattwerk.grader.review.refusals import Outdated
from blattwerk.grader.review.rubric_decisions import MAX_OFFERED, offers, other_comments
from blattwerk.grader.status.answers import AnswerSlot
from blattwerk.maths import printing
from blattwerk.portal.site import language
from blattwerk.portal.staff.frame import (
    SaveError,
    form_page,
    is_refresh,
    link,
    render,
    saved,
    say,
    selection,
    sheet,
    status_of,
    user,
)
from blattwerk.verdicts import NEEDS_A_PERSON

NEIGHBOURS = 12

WalkScope = Literal["queue", "all", "student"]

pages = Blueprint("answers", __name__, url_prefix="/sheets/<sheet>")


@dataclass(frozen=True)
class Walk:
    """The groups that the TA steps through: a part's queue, all answers to a part, or one student's."""

    scope: WalkScope

    def groups(self, variable: str, student: str) -> list[AnswerGroup]:
        records = sheet().review
        if self.scope != "student":
            return records.groups(variable, everyone=self.scope == "all", among=selection().students)
        is_known = student in records.state.results.students
        return [AnswerGroup((slot,)) for slot in records.state.of_student(student)] if is_known else []

    def link(self, slot: AnswerSlot) -> str:
        return link("answers.answer", scope=self.scope, variable=slot.variable, at=slot.student)

    def after(self, done: AnswerSlot) -> str:
        """Choose the page that follows a saved decision."""
        groups = [group.first for group in self.groups(done.variable, done.student)]
        if self.scope == "student":
            return self._next_part(done, groups)
        here = place(done)
        later = [slot for slot in groups if place(slot) > here]
        ahead = later if self.scope == "all" else _waiting([*later, *groups])
        if ahead:
            return self.link(ahead[0])
        return link("sheets.overview" if self.scope == "all" else "answers.first_open")

    def _next_part(self, done: AnswerSlot, slots: Sequence[AnswerSlot]) -> str:
        """A student's next open part. For a file marked by hand: each part, then the page to set it aside."""
        unread = {} if done.result.file else sheet().review.unread_files(done.team)
        if slot := next((slot for slot in slots if slot.is_open or (unread and not slot.override)), None):
            return self.link(slot)
        waiting = (file_id(file.file, file.hash) for file in sheet().open_files(g.now, selection()))
        id = next((id for id in waiting if id in unread), None)
        return link("files.file", id=id) if id else link("students.student", id=done.student)


def count_open() -> int:
    return sheet().open_answers(selection())


@pages.get("/next")
def first_open() -> ResponseReturnValue:
    for variable, (count, _) in sheet().review.state.progress(selection().students).items():
        if count:
            return redirect(link("answers.answer", scope="queue", variable=variable))
    return redirect(link("sheets.overview"))


@pages.route("/answers/<any(queue, all, student):scope>/<variable>", methods=["GET", "POST"])
def answer(scope: WalkScope, variable: str) -> ResponseReturnValue:
    walk = Walk(scope)
    return form_page(partial(_show, walk, variable), partial(_save, walk, variable))


def _waiting(slots: Sequence[AnswerSlot]) -> list[AnswerSlot]:
    """The open ones, with those last that another TA is looking at."""
    presence, name = sheet().presence, user()
    return sorted(
        (slot for slot in slots if slot.is_open),
        key=lambda s: bool(presence.others(name, s.variable, s.student)),
    )


def _save(walk: Walk, variable: str) -> ResponseReturnValue:
    form, records = request.form, sheet().review
    seen = dict(zip(form.getlist("student"), form.getlist("seen"), strict=False))
    if "take_back" in form:
        slots = take_back(records, variable, seen, user())
        has_left_queue = walk.scope == "queue" and slots[0].part.verdict not in NEEDS_A_PERSON
        address = (Walk("student") if has_left_queue else walk).link(slots[0])
        return saved(say("taken_back", who=_who(slots)), address)
    points, comment, meant, offered = (
        form.get(name, "") for name in ("points", "comment", "meant", "offered")
    )
    slots, is_new = decide(records, variable, seen, Entered(points, comment, meant, offered.split()), user())
    first = slots[0]
    text = say(
        "decision_saved" if is_new else "decision_kept",
        points=points.strip(),
        most=printing.points(first.part.max_points, language()),
        who=_who(slots),
        part=records.labels_of(first.student).get(variable, variable),
    )
    return saved(text, walk.after(first), again=walk.link(first))


def _who(slots: Sequence[AnswerSlot]) -> str:
    count = sum(len(slot.team) for slot in slots)
    return say("count_students", count=count) if count > 1 else slots[0].result.name or slots[0].student


def _position(walk: Walk, groups: Sequence[AnswerGroup], variable: str, student: str) -> int | None:
    """Find the student's group. Without a student, find the group to start with."""
    if student:
        found = (
            at
            for at, group in enumerate(groups)
            if group.first.variable == variable and any(student in slot.team for slot in group.slots)
        )
        return next(found, None)
    firsts = [group.first for group in groups]
    waiting = _waiting(firsts) if walk.scope == "queue" else []
    return firsts.index(waiting[0]) if waiting else 0 if groups else None


def _show(walk: Walk, variable: str, error: SaveError | None = None) -> ResponseReturnValue:
    student = request.args.get("at", "")
    groups = walk.groups(variable, student)
    if (at := _position(walk, groups, variable, student)) is not None:
        return _page(walk, groups, at, error)
    if student and walk.scope != "student":
        return _show(Walk("student"), variable, error)
    if error:
        raise error
    is_known = variable in sheet().review.state.graded.variables
    return redirect(link("sheets.overview")) if is_known else abort(404)


def _page(walk: Walk, groups: Sequence[AnswerGroup], at: int, error: SaveError | None) -> ResponseReturnValue:
    records, presence, group = sheet().review, sheet().presence, groups[at]
    slot = group.first
    if not is_refresh():
        presence.enter(user(), slot.variable, [slot.student])
    return render(
        "answer",
        status_of(error),
        walk=walk,
        group=group,
        slot=slot,
        card=card(records, group.slots),
        labels=records.labels_of(slot.student),
        file=slot.file_hash and file_id(slot.file, slot.file_hash),
        is_replaced=any(map(_is_replaced, group.slots)),
        position=at + 1,
        count=len(groups),
        remaining=sum(each.first.is_open for each in groups),
        nearby=groups[max(0, at - NEIGHBOURS // 2) : at + NEIGHBOURS + 1] if len(groups) > 20 else groups,
        previous=walk.link(groups[at - 1].first) if at else "",
        following=walk.link(groups[at + 1].first) if at + 1 < len(groups) else "",
        offers=offers(records, slot.variable)[:MAX_OFFERED],
        other_comments=other_comments(records, slot.variable),
        others=presence.others(user(), slot.variable, slot.student),
        exact_points=exact_points,
        max_comment=MAX_COMMENT,
        error=error,
        is_outdated=isinstance(error, Outdated),
        typed=request.form,
    )


def _is_replaced(slot: AnswerSlot) -> bool:
    """Whether other work counts by now than the answer is from."""
    if slot.student not in sheet().records.teams:
        return False
    status = sheet().records.status(slot.student, g.now)
    counting = {file.hash for file in status.notebooks.values()}
    return status.result is None and bool(counting) and slot.file_hash not in counting
