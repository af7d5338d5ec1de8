"""The page on which a part's rubric is changed."""

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from blattwerk.errors import BlattwerkError
from blattwerk.grader.review.answer_decisions import MAX_COMMENT
from blattwerk.grader.review.pages import ReviewSite, refusal_status
from blattwerk.grader.review.rubric import change_entry, offers


def rubric_pages(site: ReviewSite) -> Blueprint:
    pages, records = Blueprint("rubric", __name__), site.records

    def show(variable: str, error: BlattwerkError | OSError | None = None) -> ResponseReturnValue:
        return site.render(
            "rubric",
            refusal_status(error),
            variable=variable,
            offers=offers(records, variable),
            max_comment=MAX_COMMENT,
            error=error,
            typed=request.form,
        )

    @pages.route("/rubric/<variable>", methods=["GET", "POST"])
    def rubric(variable: str) -> ResponseReturnValue:
        if variable not in records.state.progress:
            abort(404)
        if request.method != "POST":
            return show(variable)
        seen, points, comment = (request.form.get(name, "") for name in ("seen", "points", "comment"))
        try:
            count = change_entry(records, variable, seen, points, comment, site.user)
        except (BlattwerkError, OSError) as error:
            return show(variable, error)
        site.grader.wake(site.records.sheet)
        flash(f"Changed the entry, and {count} {'answer' if count == 1 else 'answers'} with it.", "")
        return redirect(url_for(".rubric", variable=variable), 303)

    return pages
