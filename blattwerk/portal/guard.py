"""Who may do what: every request passes here before it reaches a page."""

import secrets
from urllib.parse import urlsplit

from flask import Flask, Response, abort, g, request

from blattwerk.files import dates
from blattwerk.portal import limits
from blattwerk.portal.links import LOOPBACK, Person, Role
from blattwerk.portal.sessions import signed_in
from blattwerk.portal.site import Refusal, Site, enrolment

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self' data:; "
    "style-src-attr 'unsafe-inline'; "  # MathML sets its tables with style attributes.
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# Any other page is for students, so that a new one is never public by mistake.
_ROLES: dict[str, Role | None] = {"public": None, "lti": None, "staff": "staff"}
_UPLOAD_MB = {"student": limits.UPLOAD_MB, "staff": limits.STAFF_REQUEST_MB}


class Guard:
    def __init__(self, site: Site) -> None:
        self._site = site
        self._known, self._anonymous = limits.Rate(limits.REQUESTS), limits.Rate(limits.ANONYMOUS)

    def protect(self, app: Flask) -> None:
        app.before_request(self._check)
        app.after_request(_add_headers)

    def _check(self) -> None:
        g.now, g.enrolment = dates.now(), self._site.records.enrolment
        if self._site.local and urlsplit(f"//{request.host}").hostname not in LOOPBACK:
            abort(403)  # Another site's name can be made to lead to this computer.
        area = (request.blueprint or "").partition(".")[0]
        role = None if request.routing_exception else _ROLES.get(area, "student")
        if role is None:
            if request.blueprint == "lti" and not self._anonymous.allows(request.remote_addr):
                raise Refusal(429, "too_fast")
            return
        if (who := signed_in(self._site, role)) is None:
            raise Refusal(403, "signed_out_locally" if self._site.local else "signed_out")
        g.person = who
        if not (self._known.allows(who) and self._site.processor.allows(who, 0)):
            raise Refusal(429, "too_fast")
        if area in _UPLOAD_MB and request.mimetype == "multipart/form-data":
            request.max_content_length = _UPLOAD_MB[area] * 2**20 + 2**16
        if request.method not in ("GET", "HEAD") and not _is_own_form(who):
            raise Refusal(403, "foreign")


def _is_own_form(who: Person) -> bool:
    """Whether a POST comes from our own page. SameSite alone would let in a neighbouring host or port."""
    source = request.headers.get("Sec-Fetch-Site")
    own = f"{request.scheme}://{request.host}"
    if source not in (None, "same-origin") or (source is None and request.origin not in (None, own)):
        return False
    token = request.form.get("csrf", "").encode(errors="replace")
    return secrets.compare_digest(token, enrolment().links.signature("form", who).encode())


def _add_headers(response: Response) -> Response:
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    return response
