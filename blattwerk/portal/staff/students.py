"""A sheet's students, and one student's work, draft and feedback."""

from flask import Blueprint, Response, abort, g, redirect, request
from flask.typing import ResponseReturnValue

from blattwerk.files import paths
from blattwerk.generator.course.events import DraftCounted, Event, Excused, Extension
from blattwerk.grader.review.refusals import Outdated
from blattwerk.portal import sheets
from blattwerk.portal.deadline_drafts import hand_in_draft
from blattwerk.portal.drafts import version_of
from blattwerk.portal.own_sheet import written_copy
from blattwerk.portal.site import attachment
from blattwerk.portal.staff.files import file_row
from blattwerk.portal.staff.frame import (
    SaveError,
    find_students,
    link,
    paged,
    render,
    saved,
    say,
    selection,
    sheet,
    site,
    status_of,
    texts,
    user,
)
from blattwerk.portal.student_sheet import StudentSheet

pages = Blueprint("students", __name__, url_prefix="/sheets/<sheet>/students")

# The stored page has its styles, its font and its pictures within it.
_FEEDBACK_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; font-src data:; img-src data:; frame-ancestors 'self'"
)


@pages.get("")
def students() -> ResponseReturnValue:
    query, wanted = request.args.get("q", "").strip(), request.args.get("show", "")
    statuses = sheet().statuses(g.now) if query else sheet().statuses(g.now, selection())
    found = [id for id in find_students(query) if id in statuses] if query else list(statuses)
    if query and len(found) == 1:
        return redirect(link("students.student", id=found[0]))
    if wanted == "unsent":
        found = [id for id in found if statuses[id].unsent]
    elif wanted:
        found = [id for id in found if sheet().stage(id, statuses[id]) == wanted]
    return render(
        "students",
        page=paged(found),
        statuses=statuses,
        summary=sheet().summary(g.now, selection()),
        unsent=sum(bool(status.unsent) for status in statuses.values()),
        query=query,
        shown=wanted,
    )


@pages.get("/<id>")
def student(id: str, error: SaveError | None = None) -> ResponseReturnValue:
    view, state = view_of(id), sheet().review.state
    team = set(view.team)
    files = [
        file for file in sheet().review.graded_files if file.student in team or team & set(file.candidates)
    ]
    return render(
        "student",
        status_of(error),
        link("students.student", id=id),
        id=id,
        view=view,
        status=view.status,
        stage=sheet().stage(id, view.status),
        history=_history(view),
        slots=state.of_student(id) if id in state.results.students else [],
        labels=sheet().review.labels_of(id),
        files=[file_row(file) for file in files],
        draft_version=version_of(view.draft),
        error=error,
        typed=request.form,
    )


@pages.post("/<id>/draft")
def count_draft(id: str) -> ResponseReturnValue:
    """Hand in the draft for a team that changed its answers and forgot to."""
    with site().changing(view_of(id)) as view:
        if not view.status.may_count_draft or request.form.get("version") != str(version_of(view.draft)):
            return student(id, Outdated("draft_changed"))
        hand_in_draft(view, "page", site().notebook)
        sheet().records.record(DraftCounted(time=g.now, by=user(), students=view.team))
    return saved(say("draft_counted"), link("students.student", id=id))


@pages.get("/<id>/hand-ins/<code>")
def hand_in(id: str, code: str) -> ResponseReturnValue:
    found = next((each for each in view_of(id).hand_ins if each.code == code), None) or abort(404)
    return attachment(f"{sheet().name}-{id}.ipynb", found.path)


@pages.get("/<id>/sheet.pdf")
def own_sheet(id: str) -> ResponseReturnValue:
    view = view_of(id)
    content = site().composer.call(sheets.download, written_copy(view), f"{view.sheet.name}.pdf")
    return attachment(f"{view.sheet.name}-{id}.pdf", content)


@pages.get("/<id>/feedback")
def feedback(id: str) -> ResponseReturnValue:
    """Staff may read it before the student, and their reading ends nobody's handing in."""
    return render("feedback", id=id, status=view_of(id).status)


@pages.get("/<id>/feedback.html")
def feedback_page(id: str) -> ResponseReturnValue:
    view = view_of(id)
    path = view.feedback_page or paths.feedback_file(view.root, view.sheet.name, id)
    if view.status.result is None or not path.exists():
        abort(404)
    headers = {"Content-Security-Policy": _FEEDBACK_POLICY}
    return Response(path.read_bytes(), mimetype="text/html", headers=headers)


def _history(view: StudentSheet) -> list[tuple[str, Event]]:
    """The events that texts/staff.toml has words for, each with its key. An excuse is one student's own."""
    found = []
    for event in view.status.events:
        is_undone = (isinstance(event, Extension) and not event.until) or (
            isinstance(event, Excused) and not event.is_excused
        )
        key = f"event_{event.__struct_config__.tag}{'_undone' * is_undone}"
        if key in texts() and (view.student in event.students or not isinstance(event, Excused)):
            found.append((key, event))
    return found


def view_of(id: str) -> StudentSheet:
    if id not in sheet().issued.students:
        abort(404)
    return StudentSheet(sheet().issued, id, g.now)
