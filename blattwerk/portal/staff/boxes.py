"""Going through one part's cut-out boxes, many on a screen. The script saves each key at once."""

import base64
from collections.abc import Sequence
from typing import Any

from flask import Blueprint, abort, redirect, request
from flask.typing import ResponseReturnValue

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.generator.issue.printed import COVER
from blattwerk.generator.render.build_document import Heading, compose
from blattwerk.grader.exam.pictures import BoxPicture
from blattwerk.grader.intake.papers import ScannedPaper
from blattwerk.grader.overrides.rubric import RubricEntry
from blattwerk.grader.review import boxes as decisions
from blattwerk.grader.review.answer_decisions import (
    MAX_COMMENT,
    deciding,
    exact_points,
    read_comment,
    read_points,
)
from blattwerk.grader.review.boxes import PaperBox, is_open, owned_papers
from blattwerk.grader.review.page_decisions import give_paper
from blattwerk.grader.review.queues import ReviewState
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
        papers, counts = _selected_papers(), {}
        for variable in (COVER, *review.labels):
            if shown := [paper for paper in papers if paper.has_pictures(variable)]:
                counts[variable] = sum(is_open(paper, variable, state) for paper in shown)
        return counts

    if not scans.is_printed():
        return {}
    review = sheet().review
    state = review.state
    key = sheet().records.papers, state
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
    review, show, id = sheet().review, request.args.get("show", ""), request.args.get("paper")
    papers = [paper for paper in owned_papers(review) if paper.id == id] if id else _selected_papers()
    papers, state = [paper for paper in papers if paper.has_pictures(variable)], review.state
    if show == "lost":
        papers = [paper for paper in papers if _has_lost_points(paper, variable, state)]
    elif show != "all" and not id:
        papers = _to_mark(variable)
        if not is_refresh():
            sheet().presence.enter(user(), variable, {paper.owner for paper in papers[:PER_SCREEN]})
    return _screen(variable, papers)


@pages.get("/<variable>/ahead")
def ahead(variable: str) -> ResponseReturnValue:
    """For the script: fill the caches for the next screen, while the TA works on this one."""
    papers = _to_mark(variable)[PER_SCREEN:]
    if not papers:
        variable = next((name for name, count in open_by_part().items() if count and name != variable), "")
        papers = _to_mark(variable)
    for paper in papers[:PER_SCREEN]:
        each = PaperBox(sheet().review, paper, variable)
        each.picture()
        with MATHEMATICS:
            _card(each)
    return "", 204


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


def _selected_papers() -> list[ScannedPaper]:
    teams, selected = sheet().records.teams, selection()
    return [paper for paper in owned_papers(sheet().review) if selected.has(teams[paper.owner])]


def _box(variable: str, id: str, *, or_as_it_is: bool = False) -> PaperBox:
    paper = sheet().records.papers.scanned.get(id)
    if paper is None or variable not in paper.printed.variables:
        abort(404)
    if not (or_as_it_is or variable == COVER or paper in owned_papers(sheet().review)):
        raise Outdated("box_outdated")
    return PaperBox(sheet().review, paper, variable)


def _has_lost_points(paper: ScannedPaper, variable: str, state: ReviewState) -> bool:
    """Whether the box lost points, which its working may earn back, or a person has given points."""
    slot = state.slot(paper.owner, variable)
    if slot is None or is_open(paper, variable, state):
        return False
    return bool(slot.override or slot.part.points < slot.part.max_points)


def _to_mark(variable: str) -> list[ScannedPaper]:
    """The papers on which this box is open. Those on another TA's screen are left for last."""
    state, presence, me = sheet().review.state, sheet().presence, user()
    papers = [p for p in _selected_papers() if p.has_pictures(variable) and is_open(p, variable, state)]
    return [paper for paper in papers if not presence.others(me, variable, paper.owner)] or papers


def _screen(variable: str, papers: Sequence[ScannedPaper]) -> ResponseReturnValue:
    page, with_work = paged(papers, PER_SCREEN), request.args.get("show") == "lost"
    cards = []
    for paper in () if is_refresh() else page.rows:  # The cards do not follow by themselves.
        each = PaperBox(sheet().review, paper, variable)
        picture = each.picture(with_work=with_work)
        with MATHEMATICS:
            cards.append(_card(each) | {"picture": _data_uri(picture), "is_cut_out": picture.is_cut_out})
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
    waits = work.needs_a_person(box.variable)
    mark = {
        "verdict": work.marks[box.variable].verdict,
        "points": None if waits else work.points(item, part),
        "most": item.points[part.name],
        "offers": box.offers(language()),
    }
    return {"box": box, "is_open": waits, "mark": mark}


def _beside(box: PaperBox) -> dict[str, Any]:
    """The working, and the question with its solution in this paper's numbers."""
    if box.variable == COVER:
        return {"box": box, "working": "", "document": None, "question": None}
    (item, part), course = box.asked, sheet().records.course
    heading = Heading(
        course.settings.language, "", figure_cache=paths.figure_cache(course.root), on_paper=True
    )
    document = compose(heading, [item], solved=True)
    picture = box.picture(with_work=True)
    has_work = picture.is_cut_out and box.paper.printed.boxes_of(box.variable, "work")
    return {
        "box": box,
        "working": _data_uri(picture) if has_work else "",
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


def _data_uri(picture: BoxPicture) -> str:
    """A picture to embed in the page, so that no box can be confirmed before its picture has loaded."""
    return f"data:image/jpeg;base64,{base64.b64encode(picture.jpeg).decode()}" if picture.jpeg else ""
