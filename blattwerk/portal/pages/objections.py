"""A student's objection to one part's mark: the forms in their feedback, and taking one in."""

from datetime import datetime, timedelta

from flask import Blueprint, redirect, request, url_for
from flask.typing import ResponseReturnValue

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.events import Objection
from blattwerk.grader.reports.part_labels import own_labels
from blattwerk.grader.review.answer_decisions import MAX_COMMENT, read_comment
from blattwerk.grader.status.objections import objection_periods
from blattwerk.portal.own_sheet import own_sheet
from blattwerk.portal.site import Site, macros, page
from blattwerk.portal.student_sheet import StudentSheet


def add_objection_page(site: Site, pages: Blueprint) -> None:
    @pages.post("/sheets/<name>/objections")
    def make_objection(name: str) -> ResponseReturnValue:
        variable, typed = request.form.get("variable", ""), request.form.get("text", "")
        with site.changing(own_sheet(site, name)) as view:
            if refusal := _take(view, variable, typed):
                status = 400 if refusal in ("empty", "long") else 409
                return page(
                    "objection_refused", status, view=view, refusal=refusal, typed=typed, most=MAX_COMMENT
                )
        return redirect(url_for(".feedback", name=name, _anchor=f"objection-{variable}"), 303)


def _take(view: StudentSheet, variable: str, typed: str) -> str:
    """Record the objection, or say why not, as a key of texts/term.toml."""
    try:
        text = read_comment(typed)
    except BlattwerkError:
        return "long"
    waiting = [d.objection for d in view.status.disputes if d.is_open and d.objection.variable == variable]
    if waiting:
        return "" if waiting[-1].text == text else "twice"  # A double click is no second objection.
    if view.status.no_feedback or not (result := view.status.result):
        return "unmarked"
    if variable in result.parts and request.form.get("points") != str(result.parts[variable].points):
        return "changed"
    if variable not in _open_periods(view):
        return "closed"
    if not text:
        return "empty"
    points = result.parts[variable].points
    holder = result.holder or view.student
    label = own_labels(view.sheet, view.assignment.issued, holder, result.parts)[variable]
    view.assignment.records.record(
        Objection(
            time=view.now,
            by=view.student,
            students=view.team,
            variable=variable,
            label=label,
            points=points,
            text=text,
        )
    )
    return ""


def _periods(view: StudentSheet) -> dict[str, datetime]:
    records, result = view.assignment.records, view.status.result
    if view.status.no_feedback or not result:
        return {}
    return objection_periods(records.course.settings, records.rules, view.team, result)


def _open_periods(view: StudentSheet) -> dict[str, datetime]:
    """Like a deadline, a period lasts to the end of its minute."""
    return {v: end for v, end in _periods(view).items() if view.now < end + timedelta(minutes=1)}


def with_objections(view: StudentSheet, html: str) -> str:
    """The feedback page with each part's objections and form, at the place that its template leaves."""
    periods, disputes, result = _open_periods(view), view.status.disputes, view.status.result
    if not result or not (periods or disputes or _periods(view)):
        return html
    pieces = macros("objections")
    for variable, part in result.parts.items():
        own = [each for each in disputes if each.objection.variable == variable]
        if own or variable in periods:
            piece = str(pieces.below_part(view, variable, part, own, periods.get(variable), MAX_COMMENT))
            # A course's own template may be older than the place.
            place = f"<!--below {variable}-->" if f"<!--below {variable}-->" in html else "</body>"
            html = html.replace(place, piece + place, 1)
    ended = max(_periods(view).values(), default=None) if not periods else None
    notice = pieces.above_feedback(view, min(periods.values(), default=None), ended)
    return html.replace("<main>", f"<main>{notice}", 1)
