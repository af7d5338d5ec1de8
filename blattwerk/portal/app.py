"""The site as a Flask application, and what it says when a request fails."""

from flask import Flask, Response, g, jsonify, request
from werkzeug.middleware.proxy_fix import ProxyFix

from blattwerk.portal import limits
from blattwerk.portal.guard import Guard
from blattwerk.portal.pages.practice import practice_pages
from blattwerk.portal.pages.public import public_pages
from blattwerk.portal.pages.student import student_pages
from blattwerk.portal.site import Site, as_refusal, page, sentence
from blattwerk.portal.staff import app as staff


def application(site: Site) -> Flask:
    """With a local user, as under `review`, it has only the staff's pages."""
    app = Flask(__name__, static_folder=None)
    size = limits.FORM_MB * 2**20
    app.config.update(MAX_CONTENT_LENGTH=size, MAX_FORM_MEMORY_SIZE=size)
    Guard(site).protect(app)
    app.register_blueprint(public_pages(site))
    staff.add_staff_pages(app, site)
    if site.local is None:
        from blattwerk.portal.pages.lti import lti_pages  # It needs the extra [serve].

        for pages in (lti_pages, student_pages, practice_pages):
            app.register_blueprint(pages(site))
    app.register_error_handler(Exception, _failed)
    # The site listens on loopback, so only the reverse proxy can set these headers.
    app.wsgi_app = ProxyFix(app.wsgi_app, x_host=1, x_prefix=1)  # type: ignore[method-assign]
    return app


def _failed(error: Exception) -> Response:
    if "person" in g and g.person.role == "staff":
        return staff.failed(error)
    refusal = as_refusal(error)
    if "enrolment" not in g:
        return Response("The course cannot be read.", 503, mimetype="text/plain")
    if request.accept_mimetypes.best == "application/json":
        response = jsonify(error=sentence(refusal.key))
    else:
        response = page("message", message=sentence(refusal.key))
    response.status_code = refusal.status
    if refusal.status in (429, 503):
        response.headers["Retry-After"] = "5"
    return response
