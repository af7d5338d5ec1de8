"""The term at a glance: how each sheet stands, each student over all sheets, and the term's table."""

from collections import Counter

from flask import Blueprint, abort, g, redirect, request
from flask.typing import ResponseReturnValue

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.tables import csv_bytes, xlsx_bytes
from blattwerk.grader.reports.admission import Standing
from blattwerk.grader.reports.term import TermTable
from blattwerk.grader.reports.term_rows import idle_rules, reasons, term_rows
from blattwerk.portal.link_delivery import export_links
from blattwerk.portal.site import attachment, enrolment, language
from blattwerk.portal.staff.frame import (
    SaveError,
    all_sheets,
    find_students,
    link,
    paged,
    render,
    selection,
    site,
    status_of,
)
from blattwerk.portal.staff.staff_sheet import StaffSheet, Summary

pages = Blueprint("term", __name__)


def overview(error: SaveError | None = None) -> ResponseReturnValue:
    sheets, course = all_sheets(), enrolment().course
    issued = {each.name for each in sheets}
    try:
        table, fault = _table(), None
    except BlattwerkError as failure:
        table, fault = None, failure
    standings = _shown(table) if table else {}
    return render(
        "term",
        status_of(error),
        link("overview"),
        summaries=[(each, _summary(each), site().grader.error(each.name)) for each in sheets],
        not_issued=[name for name in site().records.sheet_names(course) if name not in issued],
        term=table,
        fault=fault,
        counts=Counter(kind for each in standings.values() for kind in _kinds(each)),
        idle=_idle_rules(table) if table else [],
        error=error,
    )


@pages.get("/students")
def students() -> ResponseReturnValue:
    query, wanted, table = request.args.get("q", "").strip(), request.args.get("show", ""), _table()
    standings = _shown(table)
    if query:
        found = [id for id in find_students(query) if id in table.standings]
    else:
        found = [id for id, each in standings.items() if not wanted or wanted in _kinds(each)]
    if query and len(found) == 1:
        return redirect(link("term.student", id=found[0]))
    page = paged(found)
    return render(
        "term_students",
        page=page,
        term=table,
        reasons={id: _reasons(table, id) for id in page.rows},
        counts=Counter(kind for each in standings.values() for kind in _kinds(each)),
        everyone=len(standings),
        query=query,
        shown=wanted,
    )


@pages.get("/students/<id>")
def student(id: str) -> ResponseReturnValue:
    found, table = enrolment().students.get(id) or abort(404), _table()
    return render(
        "term_student",
        student=found,
        sheets=[(each, each.statuses(g.now)[id]) for each in all_sheets() if id in each.issued.students],
        own=table.standings.get(id),
        reasons=_reasons(table, id) if id in table.standings else [],
    )


@pages.get("/grades.<any(csv, xlsx):suffix>")
def grades(suffix: str) -> ResponseReturnValue:
    """The table of `blattwerk grades`. A result that is being made again is left open in it."""
    rows = list(term_rows(enrolment().course, _table()))
    return attachment(f"grades.{suffix}", csv_bytes(rows) if suffix == "csv" else xlsx_bytes(rows))


@pages.post("/links")
def links() -> ResponseReturnValue:
    """Download the sign-in links. Only under `review`, whose user can read the course's folder anyway."""
    if site().local is None:
        abort(403)
    try:
        export_links(enrolment().course, request.form.get("url", ""))
    except BlattwerkError as error:
        return overview(error)
    path = paths.links_table(site().root, staff=request.form.get("of") == "staff")
    return attachment(path.name, path)


def _table() -> TermTable:
    return site().term.table(g.now)


def _idle_rules(table: TermTable) -> list[str]:
    course = enrolment().course
    return site().records.kept("idle rules", (course, table.sheets), lambda: list(idle_rules(course, table)))


def _shown(table: TermTable) -> dict[str, Standing]:
    chosen = selection()
    return {id: each for id, each in table.standings.items() if chosen.has([id])}


def _kinds(own: Standing) -> list[str]:
    """The outcome, and "behind" if it is open and the sheets so far would not do."""
    is_behind = own.outcome == "open" and own.so_far_at_most.shortfalls
    return [own.outcome, "behind"] if is_behind else [own.outcome]


def _reasons(table: TermTable, id: str) -> list[str]:
    return reasons(enrolment().course, table.rules, table.standings[id], language())


def _summary(sheet: StaffSheet) -> Summary | BlattwerkError:
    """The sheet's summary or its error, so that one damaged file does not hide the other sheets."""
    try:
        return sheet.summary(g.now, selection())
    except BlattwerkError as error:
        return error
