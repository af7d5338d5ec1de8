"""What all pages share: the course's records, the worker processes, and the frame around a page."""

import logging
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache, partial
from io import BytesIO
from pathlib import Path
from threading import BoundedSemaphore, Lock
from typing import Any
from zoneinfo import ZoneInfo

from flask import Response, g, has_request_context, request, send_file, url_for
from werkzeug.exceptions import HTTPException
from werkzeug.local import LocalProxy

from blattwerk.background import Busy, Worker
from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.course import Course
from blattwerk.generator.issue.layout import entry_points
from blattwerk.generator.render.markup import to_html
from blattwerk.grader.grading.live import LiveGrader
from blattwerk.grader.reports.term import TermScores
from blattwerk.kinds import Upload
from blattwerk.languages import LANGUAGES, Language
from blattwerk.maths import printing
from blattwerk.portal import limits, sheets
from blattwerk.portal.deadline_drafts import hand_in_draft, with_drafts
from blattwerk.portal.links import LocalUser, Person
from blattwerk.portal.records import Enrolment, IssuedSheet, Records
from blattwerk.portal.student_sheet import StudentSheet

log = logging.getLogger("blattwerk")

THREADS = 64
UPLOADS_AT_ONCE = 4
LANGUAGE_COOKIE = "blattwerk-language"
STAFF_LANGUAGE_COOKIE = "blattwerk-staff-language"
_TOPICS = ("sheet", "site", "site_paper", "site_homework")  # of templates/texts/
_SENTENCES = {404: "not_found", 405: "not_found", 413: "too_large"}


class Refusal(Exception):
    """A request that is not carried out. `key` is the sentence in texts/site.toml that says why."""

    def __init__(self, status: int, key: str) -> None:
        super().__init__(key)
        self.status, self.key = status, key


def as_refusal(error: Exception) -> Refusal:
    """Turn any error into what the visitor is told. Its own words may quote a truth, so are only logged."""
    if isinstance(error, Refusal):
        return error
    if isinstance(error, HTTPException):
        return Refusal(error.code or 400, _SENTENCES.get(error.code or 400, "bad_request"))
    if isinstance(error, Busy):
        return Refusal(503, "busy")
    is_expected = isinstance(error, BlattwerkError | OSError)
    log.error(
        "%s: %s", request.endpoint, error if is_expected else "".join(traceback.format_exception(error))
    )
    return Refusal(507, "not_stored") if isinstance(error, OSError) else Refusal(500, "fault")


class Site:
    """The server's shared state: records, rate limits, six worker processes and the grader.

    `reader` makes previews and `composer` sheets and notebooks. `tutor` does practice, and `runner` practice
    with code. These two may hold only a few threads, so they never stand in the way of a hand-in.
    `checker` marks typed answers for checks. `clerk` takes in what staff upload, and writes their exports.
    """

    def __init__(self, root: Path, local: LocalUser | None = None, grader: LiveGrader | None = None) -> None:
        self.root, self.local, self.records = root, local, Records(root, local)
        self.reader = Worker(10, THREADS, self._charge)  # It is given no truth, so no preview depends on one.
        self.composer = Worker(120, THREADS, self._charge)
        self.checker = Worker(20, THREADS, self._charge)
        self.tutor = Worker(60, 8)
        self.runner = Worker(120, 4)
        self.clerk = Worker(None, THREADS)
        self.grader = grader or LiveGrader(root)
        self.uploads = BoundedSemaphore(UPLOADS_AT_ONCE)
        self.hand_in_rate, self.practice_rate = (
            limits.Rate(limits.HAND_IN_ATTEMPTS),
            limits.Rate(limits.PRACTICE),
        )
        self.processor = limits.Rate(limits.PROCESSOR_SECONDS)
        self._teams: dict[object, Lock] = {}

    def _charge(self, seconds: float) -> None:
        if has_request_context() and person().role == "student":
            self.processor.charge(person(), seconds)

    def close(self) -> None:
        for worker in (self.reader, self.composer, self.checker, self.tutor, self.runner, self.clerk):
            worker.close()

    @contextmanager
    def changing(self, view: StudentSheet) -> Iterator[StudentSheet]:
        """Hold the team's lock, and give the sheet as it is under the lock."""
        with self._teams.setdefault((view.sheet.name, view.team), Lock()):
            yield view.again()

    @property
    def term(self) -> TermScores:
        return self.records.term(self.records.course, lambda *sheet: self.composer.call(entry_points, *sheet))

    def notebook(self, copy: sheets.Copy, answers: sheets.DraftAnswers) -> bytes:
        return self.composer.call(sheets.notebook, copy, answers)

    def settled(self, view: StudentSheet) -> StudentSheet:
        """The sheet after the deadline has collected the draft, if that is due."""
        if not (view.window.late.days and view.unsent and view.status.is_draft_due):
            return view
        with self.changing(view) as current:
            if current.status.is_draft_due:
                hand_in_draft(current, "draft", self.notebook)
        return view.again()

    def collect(self, assignment: IssuedSheet, now: datetime) -> bool:
        """Collect a sheet's due drafts, and say whether all went well."""
        is_done = True
        for view in with_drafts(assignment, now):
            try:
                self.settled(view)
            except (BlattwerkError, Busy, OSError, RuntimeError) as error:
                log.error("The draft of %s could not be collected: %s", view.student, error)
                is_done = False
        return is_done


def enrolment() -> Enrolment:
    found: Enrolment = g.enrolment
    return found


def person() -> Person:
    """Whom the guard has let in."""
    found: Person = g.person
    return found


def language() -> Language:
    """That of whoever is signed in, or was last in this browser. Else the browser's, or the course's."""
    if who := g.get("person"):
        return language_of(who)
    wanted = request.cookies.get(LANGUAGE_COOKIE), *(name[:2] for name in request.accept_languages.values())
    known = (each for name in wanted for each in LANGUAGES if each == name)
    return next(known, enrolment().course.settings.language)


def language_of(who: Person) -> Language:
    """A student's is in the roster. Staff start with the course's, and can choose another on any page."""
    course = enrolment().course
    if who.role == "student":
        return course.language(enrolment().students[who.id])
    wanted = request.args.get("language"), request.cookies.get(STAFF_LANGUAGE_COOKIE)
    return next((each for name in wanted for each in LANGUAGES if each == name), course.settings.language)


def texts() -> dict[str, Any]:
    found: dict[str, Any] = _course_context(enrolment().course, language())["texts"]
    return found


def sentence(key: str) -> str:
    """A text with the limits filled in."""
    return str(texts()[key].format(limits=limits, upload=Upload))


def page(name: str, status: int = 200, /, **context: Any) -> Response:
    html = enrolment().course.templates.render(f"portal/{name}.html.j2", **page_context(), **context)
    return Response(html.encode("utf-8", "replace"), status, mimetype="text/html")


def macros(name: str) -> Any:
    """The macros of a template, for a reply that holds only pieces of a page."""
    return _macros(enrolment().course, language(), name)


@lru_cache(maxsize=16)
def _macros(course: Course, language: Language, name: str) -> Any:
    """All visitors share them, so what differs by visitor is looked up on use, as with Flask's `request`."""
    visitor = {key: LocalProxy(partial(_of_visitor, key)) for key in _visitor_context()}
    return course.templates.macros(f"portal/{name}.html.j2", **_course_context(course, language) | visitor)


def _of_visitor(key: str) -> Any:
    return _visitor_context()[key]


def page_context() -> dict[str, Any]:
    """What every template is given."""
    return _course_context(enrolment().course, language()) | _visitor_context()


@lru_cache(maxsize=len(LANGUAGES))
def _course_context(course: Course, language: Language) -> dict[str, Any]:
    tables = (course.templates.texts(topic, language) for topic in _TOPICS)
    return {
        "course": course.settings.title,
        "language": language,
        "texts": {key: text for table in tables for key, text in table.items()},
        "words": course.templates.texts("term", language),
        "url": url_for,
        "limits": limits,
        "title_of": lambda sheet: sheet.titles.get(language, sheet.title),
        "explain": partial(course.templates.explain, language=language),
        "when": partial(_when, ZoneInfo(course.settings.timezone), language),
        "number": partial(printing.points, language=language),
        "markdown": to_html,
    }


def _visitor_context() -> dict[str, Any]:
    links, who = enrolment().links, g.get("person")
    is_student = who is not None and who.role == "student"
    return {
        "user": who and ((is_student and enrolment().students[who.id].name) or who.id),
        "role": who and who.role,
        "csrf": who and links.signature("form", who),
        "owner": is_student and links.derive(f"browser\0{who}"),  # names what a browser keeps for them
        "base": request.script_root,
        "sheet_name": (request.view_args or {}).get("name"),
    }


def attachment(name: str, content: bytes | Path | None) -> Response:
    """A file to save. Only a PDF says what it is, so that a browser never takes one for a page."""
    if content is None:
        raise Refusal(404, "not_found")
    kind = "application/pdf" if name.endswith(".pdf") else "application/octet-stream"
    file = BytesIO(content) if isinstance(content, bytes) else content
    return send_file(file, kind, as_attachment=True, download_name=name, conditional=False)


def _when(zone: ZoneInfo, language: Language, time: datetime, seconds: bool = False) -> str:
    local = time.astimezone(zone)
    shown = printing.moment(local, language)
    return shown.replace(f"{local:%H:%M}", f"{local:%H:%M:%S}") if seconds else shown
