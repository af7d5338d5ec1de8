"""Files in and out: uploading a platform's download, the grades, and the exports."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from threading import Thread

from flask import Blueprint, abort, g, redirect, request
from flask.typing import ResponseReturnValue

from blattwerk.background import Busy
from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.generator.course.events import ShowSolutions, Uploaded
from blattwerk.grader.platforms.student_zips import Exported
from blattwerk.grader.review.file_decisions import hand_in_time
from blattwerk.grader.review.refusals import Outdated, Refused
from blattwerk.portal.exports import has_nbgrader
from blattwerk.portal.site import Site, attachment, enrolment, log
from blattwerk.portal.staff import jobs
from blattwerk.portal.staff.frame import (
    SaveError,
    link,
    render,
    saved,
    say,
    sheet,
    site,
    status_of,
    user,
    workplace,
)
from blattwerk.portal.staff.jobs import JobRequest, StaffJob
from blattwerk.portal.staff.uploads import received

MAX_QUESTIONS = 1000
_WITH_TABLE = ("moodle_sheets", "ilias", "ilias_sheets", "canvas")
_EXPORTS = (*_WITH_TABLE, "moodle", "moodle_questions", "handout", "lti", "office", "archive")
_STORED = ("grades.csv", "report.html")

JobFunction = Callable[[JobRequest], tuple[Exported, int]]

pages = Blueprint("exchange", __name__, url_prefix="/sheets/<sheet>")


@pages.get("/exchange")
def overview(error: SaveError | None = None) -> ResponseReturnValue:
    records = sheet().records
    return render(
        "exchange",
        status_of(error),
        link("exchange.overview"),
        is_current=_is_current(),
        rules=records.rules,
        results=records.results,
        uploads=records.events.of_kind(Uploaded)[-10:],
        jobs={id: job for id, job in list(workplace().jobs.items()) if job.order.sheet == sheet().name},
        has_lti=enrolment().course.settings.lti is not None,
        has_nbgrader=has_nbgrader(),
        error=error,
    )


@pages.post("/upload")
def upload() -> ResponseReturnValue:
    return _start("upload", jobs.take_upload)


@pages.post("/export")
def export() -> ResponseReturnValue:
    kind = request.form.get("kind", "")
    return _start(kind, jobs.export) if kind in _EXPORTS else abort(400)


@pages.post("/nbgrader")
def nbgrader() -> ResponseReturnValue:
    """It writes to any folder of this computer, so it is only for whoever started `review`."""
    return _start("nbgrader", jobs.export) if site().local else abort(403)


@pages.post("/solutions")
def solutions() -> ResponseReturnValue:
    wanted = request.form.get("wanted") == "yes"
    sheet().records.record(ShowSolutions(time=g.now, by=user(), wanted=wanted))
    return saved(say("solutions_asked" if wanted else "solutions_withdrawn"), link("exchange.overview"))


@pages.get("/results/<file>")
def stored(file: str) -> ResponseReturnValue:
    if file not in _STORED or sheet().records.results is None:
        abort(404)
    if not _is_current():
        return overview(Outdated("results_not_current"))
    return attachment(f"{sheet().name}-{file}", paths.results_folder(site().root, sheet().name) / file)


@pages.get("/jobs/<id>")
def job(id: str) -> ResponseReturnValue:
    return render("job", id=id, job=replace(_job(id)))  # a copy, since it may end meanwhile


@pages.get("/jobs/<id>/<file>")
def download(id: str, file: str) -> ResponseReturnValue:
    report = _job(id).report or abort(404)
    return attachment(
        file, next((path for path in report.written if path.name == file and path.exists()), None)
    )


def _job(id: str) -> StaffJob:
    found = workplace().jobs.get(id)
    return found if found and found.order.sheet == sheet().name else abort(404)


def _is_current() -> bool:
    """Whether the stored results hold for everyone in them."""
    results, statuses = sheet().records.results, sheet().statuses(g.now)
    is_whole = all(status.result or not status.has_work for status in statuses.values())
    return (
        results is not None
        and is_whole
        and all(statuses[id].result for id in results.students.keys() & statuses)
    )


def _start(kind: str, work: JobFunction) -> ResponseReturnValue:
    folder, files = received()
    if folder.name not in workplace().jobs:  # Else the form was sent twice.
        try:
            typed = request.form.get("time", "").strip()
            time = hand_in_time(sheet().records, typed) if typed else None
            order = JobRequest(
                site().root, sheet().name, kind, user(), folder, request.form.to_dict(), files, time
            )
            _check(order)
        except BlattwerkError as error:
            shutil.rmtree(folder)
            return overview(error)
        workplace().jobs[folder.name] = started = StaffJob(order, g.now)
        Thread(target=_run, args=(site(), started, work), daemon=True).start()
    return redirect(link("exchange.job", id=folder.name), 303)


def _check(order: JobRequest) -> None:
    if order.kind == "upload" and not (order.files or order.time):
        raise Refused("choose_a_file")
    if order.kind in _WITH_TABLE and not order.file("table"):
        raise Refused("choose_a_file")
    if order.kind == "moodle_questions" and not 1 <= request.form.get("count", 0, type=int) <= MAX_QUESTIONS:
        raise Refused("bad_question_count", most=MAX_QUESTIONS)
    if order.kind == "nbgrader" and not order.fields.get("folder", "").strip():
        raise Refused("name_a_folder")


def _run(site: Site, job: StaffJob, work: JobFunction) -> None:
    """In a thread of its own. The job ends only after the grader knows of it, so no page calls it settled."""
    report, error = None, ""
    try:
        report, job.new_files = site.clerk.call(work, job.order)
    except BlattwerkError as failure:
        error = str(failure)
    except (Busy, RuntimeError) as failure:
        log.error("The job '%s' of %s failed: %r", job.order.kind, job.order.sheet, failure)
        error = "The server could not finish this. Try again; its log has the cause."
    shutil.rmtree(job.order.folder / "given", ignore_errors=True)
    site.grader.wake(job.order.sheet)
    job.report, job.error = report, error
