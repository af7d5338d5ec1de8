"""One sheet at a glance, and the answers that fit a classmate's numbers."""

from typing import Any

from flask import Blueprint, g, jsonify
from flask.typing import ResponseReturnValue

from blattwerk.portal.site import language
from blattwerk.portal.staff import boxes, scans
from blattwerk.portal.staff.frame import paged, render, selection, sheet
from blattwerk.portal.staff.selection import EVERYONE

pages = Blueprint("sheets", __name__, url_prefix="/sheets/<sheet>")


@pages.get("")
def overview() -> ResponseReturnValue:
    current = sheet()
    return render(
        "sheet",
        summary=current.summary(g.now, selection()),
        open_scans=scans.count_open(),
        open_boxes=boxes.count_open(),
        whole=current.summary(g.now, EVERYONE),
        statuses=current.statuses(g.now),
        parts=current.review.state.progress(selection().students),
        titles=current.review.titles(language()),
    )


@pages.get("/progress")
def progress() -> ResponseReturnValue:
    sheet()
    return jsonify(g.progress)


@pages.get("/similar")
def similar() -> ResponseReturnValue:
    return render("similar", page=paged(_similar()))


def count_similar() -> int:
    return len(_similar())


def _similar() -> list[dict[str, Any]]:
    found = sheet().review.state.results.similar
    return [each for each in found if selection().has([each["student"], each["source"]])]
