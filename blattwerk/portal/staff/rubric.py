"""The page on which the entries of a part's rubric are changed, merged and deleted."""

from functools import partial

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from blattwerk.grader.review.answer_decisions import MAX_COMMENT, exact_points
from blattwerk.grader.review.rubric_decisions import change_entry, delete_entry, merge_entries, offers
from blattwerk.portal.staff.frame import (
    SaveError,
    form_page,
    render,
    saved,
    say,
    sheet,
    status_of,
    this_page,
    user,
)

pages = Blueprint("rubric", __name__, url_prefix="/sheets/<sheet>")


@pages.route("/rubric/<variable>", methods=["GET", "POST"])
def rubric(variable: str) -> ResponseReturnValue:
    if variable not in sheet().review.state.graded.variables:
        abort(404)
    return form_page(partial(_show, variable), lambda: saved(_save(variable), this_page()))


def _save(variable: str) -> str:
    records, form = sheet().review, request.form
    seen = form.get("seen", "")
    match form.get("action"):
        case "merge":
            count = merge_entries(records, variable, seen, form.get("into", ""), user())
            return say("entry_merged", count=count)
        case "delete":
            count = delete_entry(records, variable, seen, form.get("count", 0, type=int), user())
            return say("entry_deleted_with", count=count) if count else say("entry_deleted")
    count = change_entry(records, variable, seen, form.get("points", ""), form.get("comment", ""), user())
    return say("entry_changed", count=count)


def _show(variable: str, error: SaveError | None = None) -> ResponseReturnValue:
    return render(
        "rubric",
        status_of(error),
        variable=variable,
        offers=offers(sheet().review, variable),
        exact_points=exact_points,
        max_comment=MAX_COMMENT,
        error=error,
        typed=request.form,
    )
