"""What needs no session: a personal link, and the files that pages load."""

import hashlib
import re

from flask import Blueprint, Response, abort, make_response, redirect, request, url_for
from flask.typing import ResponseReturnValue

from blattwerk.errors import BlattwerkError
from blattwerk.files.storage import read_text
from blattwerk.generator.course.templates import BUILT_IN, Templates
from blattwerk.portal import limits
from blattwerk.portal.sessions import sign_in, signed_in
from blattwerk.portal.site import Site, enrolment, page, sentence

# A course can replace the styles.
_STYLES = {"site.css": "portal/site.css", "staff.css": "staff/staff.css", "report.css": "report.css"}
_FILES = {"maths.woff2": BUILT_IN / "fonts/maths-full.woff2"} | {
    script.name: script for folder in ("portal", "staff") for script in (BUILT_IN / folder).glob("*.js")
}
_TYPES = {"css": "text/css", "js": "text/javascript", "woff2": "font/woff2"}


def public_pages(site: Site) -> Blueprint:
    pages, wrong_links = Blueprint("public", __name__), limits.Rate(limits.WRONG_LINKS)

    @pages.get("/")
    def home() -> ResponseReturnValue:
        is_staff = site.local or (signed_in(site, "staff") and not signed_in(site, "student"))
        return redirect(url_for("staff.overview" if is_staff else "student.overview"))

    @pages.get("/enter/<token>")
    def enter(token: str) -> ResponseReturnValue:
        """Sign in and redirect at once, so that the token stays out of the address bar and of referrers."""
        if who := enrolment().by_token.get(token) or (site.local and site.local.redeem(token)):
            sheet = request.args.get("sheet") if who.role == "staff" else None
            start = (
                url_for("staff.sheets.overview", sheet=sheet) if sheet else url_for(f"{who.role}.overview")
            )
            response = make_response(redirect(start, 303))
            sign_in(response, who)
        elif wrong_links.allows(request.remote_addr):
            response = page(
                "message", 403, message=sentence("signed_out_locally" if site.local else "wrong_link")
            )
        else:
            response = page("message", 429, message=sentence("too_fast"))
        response.headers["Referrer-Policy"] = "no-referrer"
        return response

    @pages.get("/assets/<name>")
    def asset(name: str) -> ResponseReturnValue:
        kind = _TYPES[name.rpartition(".")[2]] if name in _STYLES or name in _FILES else abort(404)
        data, tag = site.records.kept(("asset", name), enrolment().course, lambda: _asset(name))
        response = Response(data, mimetype=kind, headers={"Cache-Control": "no-cache"})
        response.set_etag(tag)
        return response.make_conditional(request)

    return pages


def _asset(name: str) -> tuple[bytes, str]:
    data = (
        enrolment().course.templates.render(_STYLES[name]).encode()
        if name in _STYLES
        else _FILES[name].read_bytes()
    )
    return data, hashlib.sha256(data).hexdigest()[:16]


def check_own_frame(templates: Templates) -> None:
    """A frame of 0.2.0 shows no error, but starts no script, so nothing that students type is saved."""
    for path in templates.own_files("portal/frame.html.j2"):
        if not re.search(r"type\s*=\s*[\"']?module", read_text(path)):
            raise BlattwerkError(
                f'{path}: it must load site.js with type="module", or no draft is saved. '
                f"{templates.upgrade_step(path)}"
            )
