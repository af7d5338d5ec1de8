"""The pages about files: which need a person, what one holds, and whose it is."""

from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from flask import Blueprint, Response, abort, g, request, send_file
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import BadRequest
from werkzeug.utils import secure_filename

from blattwerk.grader.intake import Submission
from blattwerk.grader.intake.owners_table import DISCARD
from blattwerk.grader.notebooks.embedded_files import embedded_files
from blattwerk.grader.notebooks.outputs import saved_outputs
from blattwerk.grader.results import FileResult
from blattwerk.grader.review import file_decisions
from blattwerk.grader.review.records import file_id
from blattwerk.grader.review.shown_cells import cells_of, is_quoted, viewable_type
from blattwerk.portal.staff.frame import (
    SaveError,
    form_page,
    link,
    named,
    one_student,
    paged,
    render,
    saved,
    say,
    selection,
    sheet,
    status_of,
    user,
)

pages = Blueprint("files", __name__, url_prefix="/sheets/<sheet>/files")


@dataclass(frozen=True)
class FileRow:
    """What became of a file. `state` is that of results.json, or "by_hand" or "discarded"."""

    id: str
    name: str
    file: Submission | None
    state: str
    student: str
    reason: str  # in English


def file_row(graded: FileResult) -> FileRow:
    records, id = sheet().review, file_id(graded.file, graded.hash)
    file, students = records.files.get(id), records.state.results.students
    if file is None or id not in records.owners or file_decisions.ruling(records, id).student != DISCARD:
        state, owner, reason = graded.state, graded.student or "", graded.reason
    else:
        owner, reason = file_decisions.owner_of(records, id), ""
        is_marked = owner and file.content.fault and file_decisions.marked_by_hand(records, owner)[0]
        state = "by_hand" if is_marked else "discarded"
    if state in ("graded", "by_hand") and owner in students:
        reason = students[owner].reason
    return FileRow(id, graded.file, file, state, owner, reason)


def count_open() -> int:
    return len(sheet().open_files(g.now, selection()))


@pages.get("")
def files() -> ResponseReturnValue:
    shown, owners = request.args.get("show", "open"), sheet().review.owners
    found = sheet().open_files(g.now, selection()) if shown == "open" else sheet().files(selection())
    if shown == "decided":
        found = [file for file in found if file_id(file.file, file.hash) in owners]
    page = paged(found)
    return render("files", page=page, rows=[file_row(file) for file in page.rows], shown=shown)


@pages.route("/<id>", methods=["GET", "POST"])
def file(id: str) -> ResponseReturnValue:
    return form_page(partial(_show, id), partial(_save_and_go_on, id))


def _save_and_go_on(id: str) -> ResponseReturnValue:
    text = _save(id)
    # A file that the grader cannot read has yet to be dated and marked.
    if _file(id).content.kind != "notebook" and request.form["action"] != "discard":
        return saved(text, link("files.file", id=id))
    return saved(text, link("files.files"), again=link("files.file", id=id))


@pages.get("/<id>/download")
def download(id: str) -> ResponseReturnValue:
    name = secure_filename(PurePosixPath(_file(id).file).name) or "submission"
    return send_file(_file(id).path.resolve(), "application/octet-stream", True, name, conditional=False)


@pages.get("/<id>/view")
def view(id: str) -> ResponseReturnValue:
    """A PDF or photo. After a dot, `id` has the digest of one that a notebook holds as an answer."""
    id, _, digest = id.partition(".")
    if digest:
        inside = (each for cell in cells_of(_file(id)) for each in embedded_files(cell))
        found = next((each for each in inside if each.digest == digest), None) or abort(404)
        response = Response(found.content, mimetype=found.mime)
    else:
        response = send_file(_file(id).path.resolve(), viewable_type(_file(id)) or abort(404))
    response.headers["Content-Security-Policy"] = "default-src 'none'; frame-ancestors 'self'"
    response.headers["Cache-Control"] = "no-store"
    return response


def _file(id: str) -> Submission:
    return sheet().review.files.get(id) or abort(404)


def _save(id: str) -> str:
    records, form = sheet().review, request.form
    seen, name = form.get("seen", ""), _file(id).name[-200:]
    match form.get("action"):
        case "give":
            student = one_student(form.get("student", ""), records.state.results.students)
            file_decisions.give(records, id, seen, student, user(), replacing="replace" in form)
            return say("file_given", file=name, student=named(student))
        case "discard":
            is_marked = file_decisions.discard(records, id, seen, user())
            return say("file_set_aside" if is_marked else "file_discarded", file=name)
        case "date":
            file_decisions.date(records, id, seen, form.get("time", ""), user())
            return say("file_dated", file=name)
        case "take_back":
            file_decisions.take_back(records, id, seen, user())
            return say("file_taken_back", file=name)
    raise BadRequest


def _show(id: str, error: SaveError | None = None) -> ResponseReturnValue:
    records, file = sheet().review, _file(id)
    results = records.state.results
    graded = next(
        (each for each in records.graded_files if (each.file, each.hash) == (file.file, file.hash)), None
    )
    owner = file_decisions.owner_of(records, id)
    decided, waiting = file_decisions.marked_by_hand(records, owner) if owner else ([], [])
    cells, parts = cells_of(file), results.students[owner].parts if owner else {}
    is_marked = graded is not None and graded.state == "graded" and file.is_from_site
    return render(
        "file",
        status_of(error),
        id=id,
        file=file,
        row=graded and file_row(graded),
        candidates=graded.candidates if graded else (),
        ruling=file_decisions.ruling(records, id),
        owner=owner,
        answer_cells=parts,
        decided=decided,
        waiting=waiting,
        cells=cells,
        typed_texts={
            c.number: parts[c.grade_id].answer
            for c in cells
            if c.grade_id in parts and is_quoted(c.source, c.grade_id)
        }
        if is_marked
        else {},
        saved_outputs=saved_outputs,
        viewable=viewable_type(file),
        error=error,
        is_taken=isinstance(error, file_decisions.Taken),
        typed=request.form,
    )
