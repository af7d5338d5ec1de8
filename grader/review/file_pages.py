"""The pages about files: which need a person, what one holds, and whose it is."""

from pathlib import PurePosixPath

from flask import Blueprint, Response, abort, flash, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue
from werkzeug.utils import secure_filename

from blattwerk.errors import BlattwerkError
from blattwerk.files.dates import time_zone
from blattwerk.grader.notebooks.embedded_files import embedded_files
from blattwerk.grader.review import file_decisions
from blattwerk.grader.review.pages import ReviewSite, paged, refusal_status
from blattwerk.grader.review.records import file_id
from blattwerk.grader.review.work import cells_of, viewable_type


def file_pages(site: ReviewSite) -> Blueprint:
    pages, records = Blueprint("files", __name__), site.records

    @pages.get("/files")
    def files() -> ResponseReturnValue:
        shown, results, owners = request.args.get("show", "open"), records.state.results, records.owners
        found = site.open_files() if shown == "open" else results.files
        if shown == "decided":
            found = [file for file in found if file_id(file.file, file.hash) in owners]
        return site.render("files", page=paged(found), shown=shown)

    @pages.route("/files/<id>", methods=["GET", "POST"])
    def file(id: str) -> ResponseReturnValue:
        if id not in records.files:
            abort(404)
        if request.method != "POST":
            return _show(site, id)
        try:
            flash(_save(site, id), url_for(".file", id=id))
        except (BlattwerkError, OSError) as error:
            return _show(site, id, error)
        site.grader.wake(site.records.sheet)
        # A file that the grader cannot read has yet to be dated and marked.
        stays = records.files[id].content.kind != "notebook" and request.form["action"] != "discard"
        return redirect(url_for(".file", id=id) if stays else url_for(".files"), 303)

    @pages.get("/files/<id>/download")
    def download(id: str) -> ResponseReturnValue:
        file = records.files.get(id) or abort(404)
        name = secure_filename(PurePosixPath(file.file).name) or "submission"
        return send_file(file.path.resolve(), "application/octet-stream", True, name)

    @pages.get("/files/<id>/view")
    def view(id: str) -> ResponseReturnValue:
        id, _, digest = id.partition(".")
        file = records.files.get(id) or abort(404)
        if digest:
            inside = (
                each for cell in cells_of(file) for each in embedded_files(cell) if each.digest == digest
            )
            found = next(inside, None) or abort(404)
            response = Response(found.content, mimetype=found.mime)
        else:
            response = send_file(file.path.resolve(), viewable_type(file) or abort(404))
        response.headers["Content-Security-Policy"] = "default-src 'none'; frame-ancestors 'self'"
        response.headers["Cache-Control"] = "no-store"
        return response

    return pages


def _save(site: ReviewSite, id: str) -> str:
    records, form = site.records, request.form
    seen, name = form.get("seen", ""), records.files[id].file[-200:]
    match form.get("action"):
        case "give":
            student = file_decisions.give(
                records, id, seen, form.get("student", ""), site.user, replacing="replace" in form
            )
            return f"{name} now belongs to {records.state.results.students[student].name} ({student})."
        case "discard":
            file_decisions.discard(records, id, seen, site.user)
            return f"{name} is discarded."
        case "date":
            file_decisions.date(records, id, seen, form.get("time", ""), site.user)
            return f"{name} has its time."
        case "take_back":
            file_decisions.take_back(records, id, seen)
            return f"The decision about {name} is taken back."
    raise BlattwerkError("The form names no action.")


def _show(site: ReviewSite, id: str, error: BlattwerkError | OSError | None = None) -> ResponseReturnValue:
    records = site.records
    file, zone = records.files[id], records.course.settings.timezone
    accounts = (
        each for each in records.state.results.files if (each.file, each.hash) == (file.file, file.hash)
    )
    owner = file_decisions.owner_of(records, id)
    decided, waiting = file_decisions.marked_by_hand(records, owner) if owner else ([], [])
    return site.render(
        "file",
        refusal_status(error),
        id=id,
        file=file,
        account=next(accounts, None),
        ruling=file_decisions.ruling(records, id),
        marked_for=owner,
        decided=decided,
        waiting=waiting,
        cells=cells_of(file),
        viewable=viewable_type(file),
        time=f"{file.time.astimezone(time_zone(zone)):%Y-%m-%d %H:%M}" if file.time else "",
        zone=zone,
        due=records.layout.sheet.due,
        error=error,
        is_taken=isinstance(error, file_decisions.Taken),
        typed=request.form,
    )
