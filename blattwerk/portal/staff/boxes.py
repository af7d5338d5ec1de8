"""Going through one part's cut-out boxes, many on a screen. The script saves each key at once."""

import base64
from collections.abc import Sequence
from typing import Any

from flask import Blueprint, abort, redirect, request
from flask.typing import ResponseReturnValue
from PIL import Image

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.generator.issue.printed import COVER
from blattwerk.generator.render.build_document import Heading, compose
from blattwerk.grader.exam.pictures import jpeg
from blattwerk.grader.overrides.rubric import RubricEntry
from blattwerk.grader.review import boxes as decisions
from blattwerk.grader.review.answer_decisions import (
    MAX_COMMENT,
    deciding,
    exact_points,
    read_comment,
    read_points,
)
from blattwerk.grader.review.boxes import PaperBox, boxes_of
from blattwerk.grader.review.page_decisions import give_paper
from blattwerk.grader.review.records import MATHEMATICS
from blattwerk.grader.review.refusals import Outdated
from blattwerk.grader.review.rubric_decisions import offers
from blattwerk.portal.site import language
from blattwerk.portal.staff import scans
from blattwerk.portal.staff.frame import (
    explain,
    fragment,
    is_refresh,
    link,
    one_student,
    paged,
    render,
    selection,
    sheet,
    site,
    status_of,
    user,
)

PER_SCREEN = 24

pages = Blueprint("boxes", __name__, url_prefix="/sheets/<sheet>/boxes")


def open_by_part() -> dict[str, int]:
    """How many boxes wait in each part, with the covers first."""

    def count() -> dict[str, int]:
        counts = {variable: _boxes(variable) for variable in (COVER, *review.labels)}
        return {variable: sum(map(_is_open, boxes)) for variable, boxes in counts.items() if boxes}

    if not scans.is_printed():
        return {}
    review = sheet().review
    key = sheet().records.papers, review.state
    return site().records.kept(("open boxes", sheet().name, selection()), key, count)


def count_open() -> int:
    return sum(open_by_part().values())


@pages.get("")
def first_open() -> ResponseReturnValue:
    """The first part that has open boxes, since later ones follow through from it."""
    counts = open_by_part()
    variable = next((name for name, count in counts.items() if count), None)
    return redirect(link("boxes.part", variable=variable)) if variable else _screen("", [])


@pages.get("/<variable>")
def part(variable: str) -> ResponseReturnValue:
    if variable not in open_by_part():
        abort(404)
    boxes, show = _boxes(variable), request.args.get("show", "")
    if paper := request.args.get("paper"):
        boxes = [box for box in boxes_of(sheet().review, variable) if box.paper.id == paper]
    elif show == "lost":
        boxes = [box for box in boxes if _has_lost_points(box)]
    elif show != "all":
        boxes = _unclaimed_first(variable, [box for box in boxes if _is_open(box)])
    return _screen(variable, boxes)


@pages.route("/<variable>/<id>", methods=["GET", "POST"])
def box(variable: str, id: str) -> ResponseReturnValue:
    """For the script: what stands beside a box, or, after a key, the box as it is now."""
    if request.method != "POST":
        with MATHEMATICS:
            return {"html": fragment("box_pieces", "beside", **_beside(_box(variable, id)))}
    error = None
    try:
        with deciding(sheet().review), MATHEMATICS:
            _save(_box(variable, id))
    except (BlattwerkError, OSError) as failure:
        error = failure
    site().grader.wake(sheet().name)
    now = _box(variable, id, or_as_it_is=True)
    with MATHEMATICS:
        entry = fragment("box_pieces", "entry", **_card(now), error=error and explain(error))
    rubric = fragment(
        "box_pieces", "rubric", entries=offers(sheet().review, variable), exact_points=exact_points
    )
    return {"entry": entry, "rubric": rubric}, status_of(error)


def _boxes(variable: str) -> list[PaperBox]:
    teams = sheet().records.teams
    return [box for box in boxes_of(sheet().review, variable) if selection().has(teams[box.paper.owner])]


def _box(variable: str, id: str, *, or_as_it_is: bool = False) -> PaperBox:
    paper = sheet().records.papers.scanned.get(id)
    if paper is None or variable not in paper.printed.variables:
        abort(404)
    if not (or_as_it_is or variable == COVER or paper in decisions.owned_papers(sheet().review)):
        raise Outdated("box_outdated")
    return PaperBox(sheet().review, paper, variable)


def _is_open(box: PaperBox) -> bool:
    return not box.paper.is_confirmed if box.variable == COVER else box.is_open


def _has_lost_points(box: PaperBox) -> bool:
    """Whether the box lost points, which its working may earn back, or a person has given points."""
    slot = box.slot
    return bool(slot and not box.is_open and (slot.override or slot.part.points < slot.part.max_points))


def _unclaimed_first(variable: str, boxes: list[PaperBox]) -> list[PaperBox]:
    """Leave the boxes on another TA's screen for last."""
    presence = sheet().presence
    boxes = [box for box in boxes if not presence.others(user(), variable, box.paper.owner)] or boxes
    if not is_refresh():
        presence.enter(user(), variable, {box.paper.owner for box in boxes[:PER_SCREEN]})
    return boxes


def _screen(variable: str, boxes: Sequence[PaperBox]) -> ResponseReturnValue:
    page, with_work = paged(boxes, PER_SCREEN), request.args.get("show") == "lost"
    cards = []
    for each in () if is_refresh() else page.rows:  # The cards do not follow by themselves.
        with MATHEMATICS:
            cards.append(_card(each) | {"picture": _data_uri(each.picture(with_work=with_work))})
    return render(
        "boxes",
        variable=variable,
        is_cover=variable == COVER,
        counts=open_by_part(),
        titles=sheet().review.titles(language()),
        page=page,
        cards=cards,
        entries=offers(sheet().review, variable),
        exact_points=exact_points,
        max_comment=MAX_COMMENT,
        problems=scans.count_open(),
    )


def _card(box: PaperBox) -> dict[str, Any]:
    if box.variable == COVER or not box.paper.owner:
        is_decided = sheet().records.papers.given.get(box.paper.id) is not None
        return {"box": box, "is_open": not is_decided, "mark": None}
    (item, part), work = box.asked, box.work
    is_open = work.needs_a_person(box.variable)
    mark = {
        "verdict": work.marks[box.variable].verdict,
        "points": None if is_open else work.points(item, part),
        "most": item.points[part.name],
        "offers": box.offers(language()),
    }
    return {"box": box, "is_open": is_open, "mark": mark}


def _beside(box: PaperBox) -> dict[str, Any]:
    """The working, and the question with its solution in this paper's numbers."""
    if box.variable == COVER:
        return {"box": box, "working": "", "document": None, "question": None}
    (item, part), course = box.asked, sheet().records.course
    heading = Heading(course.settings.language, "", figure_cache=paths.figure_cache(course.root))
    document = compose(heading, [item], solved=True)
    has_work = box.is_cut_out and box.paper.printed.boxes_of(box.variable, "work")
    return {
        "box": box,
        "working": _data_uri(box.picture(with_work=True)) if has_work else "",
        "document": document,
        "question": document.tasks[0].questions[item.parts.index(part)],
    }


def _save(box: PaperBox) -> None:
    form = request.form
    if form.get("seen") != box.seen:
        raise Outdated("box_outdated")
    action, text = form.get("action"), form.get("text", "")
    if box.variable == COVER:
        who = None if action == "clear" else "" if action == "unused" else one_student(text)
        give_paper(sheet().records, box.paper.id, who, user())
    elif action == "clear":
        decisions.take_back_last(box, user())
    elif action == "points":
        item, part = box.asked
        points = read_points(text, float(item.points[part.name]))
        decisions.give_points(box, RubricEntry(str(points), read_comment(form.get("comment", ""))), user())
    elif action == "rubric":
        entries = (entry for entry in sheet().review.rubric.entries(box.variable) if entry.seen == text)
        if (entry := next(entries, None)) is None:
            raise Outdated("entry_outdated")
        decisions.give_points(box, entry, user())
    else:
        earlier = box.paper.readings.get(box.variable)
        is_picked = action == "pick" or bool(earlier and earlier.is_picked and action == "confirm")
        decisions.enter_reading(box, text, user(), is_picked=is_picked)


def _data_uri(picture: Image.Image | None) -> str:
    """A picture to embed in the page, so that no box can be confirmed before its picture has loaded."""
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg(picture)).decode()}" if picture else ""
