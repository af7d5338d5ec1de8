"""The queue of students' objections, and the page on which each gets its reply."""

from functools import partial
from threading import Lock

from flask import Blueprint, abort, g, request
from flask.typing import ResponseReturnValue

from blattwerk.generator.course.events import Objection, Reply
from blattwerk.grader.review.answer_decisions import (
    MAX_COMMENT,
    Entered,
    decide,
    exact_points,
    read_comment,
    read_points,
)
from blattwerk.grader.review.answer_groups import AnswerGroup
from blattwerk.grader.review.cards import card
from blattwerk.grader.review.records import file_id
from blattwerk.grader.review.refusals import Outdated, Refused
from blattwerk.grader.status.answers import AnswerSlot
from blattwerk.grader.status.objections import Dispute, is_same_mark
from blattwerk.portal.staff.frame import (
    SaveError,
    form_page,
    link,
    paged,
    render,
    saved,
    say,
    selection,
    sheet,
    status_of,
    user,
)

pages = Blueprint("objections", __name__, url_prefix="/sheets/<sheet>/objections")
_replying = Lock()  # so that two TAs cannot both answer one objection


def is_used() -> bool:
    records = sheet().records
    return bool(records.course.settings.objection_days or records.events.of_kind(Objection))


def count_open() -> int:
    return len(_waiting())


def _waiting() -> list[Dispute]:
    return [each for each in sheet().disputes(g.now, selection()) if each.is_open]


def _link(dispute: Dispute) -> str:
    return link("objections.reply", id=dispute.team[0], variable=dispute.objection.variable)


@pages.get("")
def objections() -> ResponseReturnValue:
    found = sorted(sheet().disputes(g.now, selection()), key=lambda each: not each.is_open)
    return render("objections", page=paged(found), link_to=_link)


@pages.route("/<id>/<variable>", methods=["GET", "POST"])
def reply(id: str, variable: str) -> ResponseReturnValue:
    return form_page(partial(_show, id, variable), partial(_save_and_go_on, id, variable))


def _save_and_go_on(id: str, variable: str) -> ResponseReturnValue:
    with _replying:
        slot = _save(*_find(id, variable))
    following = next(map(_link, _waiting()), link("objections.objections"))
    text = say("reply_saved", who=slot.result.name or id)
    return saved(text, following, again=link("objections.reply", id=id, variable=variable))


def _find(id: str, variable: str) -> tuple[list[Dispute], AnswerSlot]:
    """The part's objections, oldest first, and its answer."""
    records = sheet().records
    disputes = records.status(id, g.now).disputes if id in records.teams else []
    own = [each for each in disputes if each.objection.variable == variable]
    slot = sheet().review.state.slot(id, variable) if own else None
    return own, slot or abort(404)


def _version(disputes: list[Dispute]) -> str:
    """Changes with each objection and reply."""
    return f"{len(disputes)} {disputes[-1].reply and disputes[-1].reply.time.isoformat()}"


def _save(disputes: list[Dispute], slot: AnswerSlot) -> AnswerSlot:
    """Save the points, then the reply, so that no reply promises points that were not saved."""
    form = request.form
    if form.get("version") != _version(disputes):
        raise Outdated("objection_outdated")
    if form.get("seen") != slot.seen:
        raise Outdated("answer_outdated")
    points = read_points(form.get("points", ""), slot.part.max_points)
    if not (text := read_comment(form.get("reply", ""))):
        raise Refused("reply_missing")
    comment, known = read_comment(form.get("comment", "")), slot.override
    is_same = slot.awarded is not None and is_same_mark(slot.awarded, float(points))
    if not is_same or comment != (known.comment if known else ""):
        entered = Entered(form["points"], comment, known.meant if known and not slot.is_stale else "")
        decide(sheet().review, slot.variable, {slot.student: slot.seen}, entered, user())
    sheet().records.record(
        Reply(
            time=g.now,
            by=user(),
            students=slot.team,
            variable=slot.variable,
            points=slot.after_cost(float(points)),
            text=text,
        )
    )
    return slot


def _show(id: str, variable: str, error: SaveError | None = None) -> ResponseReturnValue:
    (disputes, slot), records = _find(id, variable), sheet().review
    return render(
        "objection",
        status_of(error),
        disputes=disputes,
        version=_version(disputes),
        waiting=_waiting(),
        link_to=_link,
        slot=slot,
        group=AnswerGroup((slot,)),
        card=card(records, (slot,)),
        labels=records.labels_of(slot.student),
        file=slot.file_hash and file_id(slot.file, slot.file_hash),
        is_replaced=False,
        exact_points=exact_points,
        max_comment=MAX_COMMENT,
        error=error,
        is_outdated=isinstance(error, Outdated),
        typed=request.form,
    )
