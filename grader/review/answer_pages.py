"""The page on which one answer, or one group of answers, gets its points."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from blattwerk.errors import BlattwerkError
from blattwerk.grader.review.answer_decisions import MAX_COMMENT, Outdated, decide, take_back
from blattwerk.grader.review.answer_groups import Group, place
from blattwerk.grader.review.cards import card
from blattwerk.grader.review.pages import ReviewSite, refusal_status
from blattwerk.grader.review.records import file_id
from blattwerk.grader.review.rubric import MAX_OFFERED, offers, other_comments
from blattwerk.grader.status.answers import AnswerSlot
from blattwerk.maths import printing
from blattwerk.verdicts import NEEDS_A_PERSON

NEIGHBOURS = 12

Scope = Literal["queue", "all", "student"]


@dataclass(frozen=True)
class Walk:
    """The groups that the TA steps through: a part's queue, all answers to a part, or one student's."""

    site: ReviewSite
    scope: Scope

    def groups(self, variable: str, student: str) -> list[Group]:
        records = self.site.records
        if self.scope != "student":
            return records.groups(variable, everyone=self.scope == "all")
        is_known = student in records.state.results.students
        return [Group((slot,)) for slot in records.state.of_student(student)] if is_known else []

    def link(self, slot: AnswerSlot) -> str:
        return url_for("answers.answer", scope=self.scope, variable=slot.variable, at=slot.student)

    def waiting(self, slots: Sequence[AnswerSlot]) -> list[AnswerSlot]:
        """The open ones, with those last that another TA is looking at."""
        site = self.site
        return sorted((s for s in slots if s.is_open), key=lambda s: bool(site.presence.others(site.user, s)))

    def _next_part(self, done: AnswerSlot, slots: Sequence[AnswerSlot]) -> str:
        """A file that is marked by hand needs every part, and then has yet to be set aside."""
        unread = {} if done.result.file else self.site.records.unread_files(done.team)
        if slot := next((slot for slot in slots if slot.is_open or (unread and not slot.override)), None):
            return self.link(slot)
        waiting = (file_id(file.file, file.hash) for file in self.site.open_files())
        id = next((id for id in waiting if id in unread), None)
        return url_for("files.file", id=id) if id else url_for("class.student", id=done.student)

    def after(self, done: AnswerSlot) -> str:
        """Choose the page that follows a saved decision."""
        groups = [group.first for group in self.groups(done.variable, done.student)]
        if self.scope == "student":
            return self._next_part(done, groups)
        here = place(done)
        later = [slot for slot in groups if place(slot) > here]
        ahead = later if self.scope == "all" else self.waiting([*later, *groups])
        if ahead:
            return self.link(ahead[0])
        return url_for("class.overview" if self.scope == "all" else "answers.first_open")


def answer_pages(site: ReviewSite) -> Blueprint:
    pages = Blueprint("answers", __name__)

    @pages.get("/next")
    def first_open() -> ResponseReturnValue:
        for variable, (count, _) in site.records.state.progress.items():
            if count:
                return redirect(url_for(".answer", scope="queue", variable=variable))
        return redirect(url_for("class.overview"))

    @pages.route("/answers/<any(queue, all, student):scope>/<variable>", methods=["GET", "POST"])
    def answer(scope: Scope, variable: str) -> ResponseReturnValue:
        walk = Walk(site, scope)
        if request.method != "POST":
            return _show(walk, variable)
        try:
            return redirect(_save(walk, variable), 303)
        except (BlattwerkError, OSError) as error:
            return _show(walk, variable, error)

    return pages


def _save(walk: Walk, variable: str) -> str:
    form, records = request.form, walk.site.records
    seen = dict(zip(form.getlist("student"), form.getlist("seen"), strict=False))
    if "take_back" in form:
        slots = take_back(records, variable, seen)
        walk.site.grader.wake(walk.site.records.sheet)
        flash(f"Taken back for {_who(slots)}.", "")
        return (walk if slots[0].part.verdict in NEEDS_A_PERSON else _beyond(walk)).link(slots[0])
    points, comment, meant = (form.get(name, "") for name in ("points", "comment", "meant"))
    slots = decide(records, variable, seen, points, comment, meant, walk.site.user)
    walk.site.grader.wake(walk.site.records.sheet)
    most = printing.points(slots[0].part.max_points, "en")
    flash(f"Saved {form['points'].strip()} of {most} for {_who(slots)}, {variable}.", walk.link(slots[0]))
    return walk.after(slots[0])


def _beyond(walk: Walk) -> Walk:
    """Choose a walk that still shows an answer which has left the queue."""
    return Walk(walk.site, "student") if walk.scope == "queue" else walk


def _who(slots: Sequence[AnswerSlot]) -> str:
    count = sum(len(slot.team) for slot in slots)
    return f"{count} students" if count > 1 else slots[0].result.name or slots[0].student


def _position(walk: Walk, groups: Sequence[Group], variable: str, student: str) -> int | None:
    """Find the student's group. Without a student, find the group to start with."""
    if student:
        found = (
            at
            for at, group in enumerate(groups)
            if group.first.variable == variable and any(student in slot.team for slot in group.slots)
        )
        return next(found, None)
    firsts = [group.first for group in groups]
    waiting = walk.waiting(firsts) if walk.scope == "queue" else []
    return firsts.index(waiting[0]) if waiting else 0 if groups else None


def _show(walk: Walk, variable: str, error: BlattwerkError | OSError | None = None) -> ResponseReturnValue:
    records, student = walk.site.records, request.args.get("at", "")
    groups = walk.groups(variable, student)
    if (at := _position(walk, groups, variable, student)) is not None:
        return _page(walk, groups, at, error)
    if student and walk.scope != "student":
        return _show(Walk(walk.site, "student"), variable, error)
    if error:
        raise error
    return redirect(url_for("class.overview")) if variable in records.state.progress else abort(404)


def _page(
    walk: Walk, groups: Sequence[Group], at: int, error: BlattwerkError | OSError | None
) -> ResponseReturnValue:
    records, group = walk.site.records, groups[at]
    walk.site.presence.enter(walk.site.user, group.first)
    return walk.site.render(
        "answer",
        refusal_status(error),
        walk=walk,
        group=group,
        slot=group.first,
        card=card(records, group.slots),
        position=at + 1,
        count=len(groups),
        remaining=sum(each.first.is_open for each in groups),
        nearby=groups[max(0, at - NEIGHBOURS // 2) : at + NEIGHBOURS + 1] if len(groups) > 20 else groups,
        previous=walk.link(groups[at - 1].first) if at else "",
        following=walk.link(groups[at + 1].first) if at + 1 < len(groups) else "",
        offers=offers(records, group.first.variable)[:MAX_OFFERED],
        other_comments=other_comments(records, group.first.variable),
        others=walk.site.presence.others(walk.site.user, group.first),
        max_comment=MAX_COMMENT,
        error=error,
        is_outdated=isinstance(error, Outdated),
        typed=request.form,
    )
