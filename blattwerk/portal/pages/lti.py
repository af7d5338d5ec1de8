"""The three addresses that a learning platform is given."""

from urllib.parse import urlencode

from flask import Blueprint, abort, make_response, redirect, request, url_for
from flask.typing import ResponseReturnValue

from blattwerk.generator.course.course import Course
from blattwerk.portal.guard import POLICY
from blattwerk.portal.links import Person
from blattwerk.portal.lti.accounts import CLAIM, Claims, Unmatched, admit, is_staff
from blattwerk.portal.lti.launch import LaunchRefused, Nonces, launched, log_in
from blattwerk.portal.lti.tool import key_set
from blattwerk.portal.sessions import sign_in
from blattwerk.portal.site import Refusal, Site, enrolment, log, page


def lti_pages(site: Site) -> Blueprint:
    pages, nonces = Blueprint("lti", __name__, url_prefix="/lti"), Nonces()

    @pages.get("/keys")
    def keys() -> ResponseReturnValue:
        return key_set(site.root)

    @pages.route("/login", methods=["GET", "POST"])
    def login() -> ResponseReturnValue:
        course = _registered_course()
        if request.headers.get("Sec-Fetch-Dest") == "iframe":
            # In a frame, browsers withhold cookies, and another site could cover the buttons.
            response = page("new_window", link=f"{url_for('.login')}?{urlencode(request.values)}")
            response.headers["Content-Security-Policy"] = POLICY.replace("; frame-ancestors 'none'", "")
            response.headers["Cross-Origin-Resource-Policy"] = "cross-origin"
            return response
        try:
            return log_in(course, nonces, url_for(".launch", _external=True))
        except LaunchRefused as error:
            log.warning("%s", error)
            raise Refusal(400, "lti_refused") from error

    @pages.post("/launch")
    def launch() -> ResponseReturnValue:
        course = _registered_course()
        try:
            claims = launched(course, nonces)
            sheet = _sheet(site, course, claims)
            student = admit(course, claims, sheet)
        except LaunchRefused as error:
            log.warning("%s", error)
            raise Refusal(403, "lti_refused") from error
        except Unmatched as error:
            log.warning("%s", error)
            raise Refusal(403, "lti_staff" if is_staff(claims) else "lti_unmatched") from error
        target = url_for("student.sheet", name=sheet) if sheet else url_for("student.overview")
        response = make_response(redirect(target, 303))
        sign_in(response, Person("student", student))
        return response

    return pages


def _registered_course() -> Course:
    course = enrolment().course
    return course if course.settings.lti else abort(404)


def _sheet(site: Site, course: Course, claims: Claims) -> str:
    """The sheet that the activity names by its custom parameter, or else is called after. Empty if none."""
    if named := str((claims.get(f"{CLAIM}custom") or {}).get("sheet", "")).strip():
        return named
    title = claims[f"{CLAIM}resource_link"].get("title")
    return title if title in site.records.sheet_names(course) else ""
