"""The review page as a WSGI application. It checks no access: whoever serves it does that in front."""

import secrets
from pathlib import Path
from threading import Lock

from flask import Flask, Response, abort, g, request, send_file
from werkzeug.exceptions import NotFound

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.templates import BUILT_IN
from blattwerk.grader.grading.live import LiveGrader
from blattwerk.grader.review.answer_pages import answer_pages
from blattwerk.grader.review.class_pages import class_pages
from blattwerk.grader.review.file_pages import file_pages
from blattwerk.grader.review.pages import ReviewSite, plain_page
from blattwerk.grader.review.records import ReviewRecords
from blattwerk.grader.review.rubric_pages import rubric_pages

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self' data:; "
        "style-src-attr 'unsafe-inline'; "  # MathML sets its tables with style attributes.
        "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_ASSETS = {
    "page.css": ("page.css", "text/css"),
    "review.css": ("review/review.css", "text/css"),
    "review.js": ("review/review.js", "text/javascript"),
    "maths.woff2": ("fonts/maths-full.woff2", "font/woff2"),
}
_TURN = Lock()  # One page at a time in the whole process, since its threads share mpmath's precision.


def review_app(root: Path, sheet: str, grader: LiveGrader, name: str = "") -> Flask:
    """The review page of a graded sheet, whose results `grader` keeps up to date.

    It can be mounted under any SCRIPT_NAME. Decisions are recorded under REMOTE_USER, or else under `name`.
    """
    records = ReviewRecords(root, sheet)
    records.state  # noqa: B018 (a sheet without results is refused now)
    return application(ReviewSite(records, grader, name))


def application(site: ReviewSite) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(
        SECRET_KEY=secrets.token_bytes(32),
        SESSION_COOKIE_NAME=f"blattwerk-notice-{secrets.token_hex(4)}",  # Browsers share them between ports.
        SESSION_COOKIE_SAMESITE="Strict",
        MAX_CONTENT_LENGTH=2**20,
    )
    _take_turns(app)
    for pages in (class_pages, answer_pages, rubric_pages, file_pages):
        app.register_blueprint(pages(site))

    @app.get("/assets/<name>")
    def asset(name: str) -> Response:
        path, kind = _ASSETS.get(name) or abort(404)
        return send_file(BUILT_IN / path, kind)

    @app.get("/status")
    def status() -> dict[str, object]:
        grader, sheet = site.grader, site.records.sheet
        return {
            "behind": grader.is_behind(sheet),
            "error": grader.error(sheet),
            "version": site.records.version,
        }

    @app.after_request
    def add_headers(response: Response) -> Response:
        for header, value in HEADERS.items():
            response.headers.setdefault(header, value)
        return response

    @app.errorhandler(BlattwerkError)
    @app.errorhandler(OSError)
    def failed(error: Exception) -> Response:
        return plain_page("error", 500, message=str(error), typed=request.form)

    @app.errorhandler(NotFound)
    def missing(_: Exception) -> Response:
        return plain_page("error", 404, message="There is no such page.", typed=request.form)

    return app


def _take_turns(app: Flask) -> None:
    @app.before_request
    def wait() -> None:
        if request.blueprint:
            g.has_turn = _TURN.acquire()

    @app.teardown_request
    def release(_: BaseException | None) -> None:
        if g.pop("has_turn", False):
            _TURN.release()
