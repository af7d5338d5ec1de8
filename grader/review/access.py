"""Who may use the page: a browser on this computer that was given the token, and no other site."""

import secrets
from dataclasses import dataclass, field

from flask import Flask, Response, request

HOST = "127.0.0.1"


@dataclass
class TokenGuard:
    """Checks each request for the token.

    The browser is opened with the `ticket`, which works once, since other users can read its command line.
    """

    port: int
    token: str = field(default_factory=lambda: secrets.token_hex(24))
    ticket: str = field(default_factory=lambda: secrets.token_hex(24))

    def protect(self, app: Flask) -> None:
        app.before_request_funcs.setdefault(None, []).insert(0, self._check)  # A stranger waits for no turn.
        app.after_request(self._finish)

    @property
    def _cookie(self) -> str:
        return f"blattwerk-{self.port}"  # Browsers keep one jar for all ports.

    def _check(self) -> Response | None:
        port = "" if self.port == 80 else f":{self.port}"
        if request.host not in (f"{HOST}{port}", f"localhost{port}"):
            return _refusal("This page answers only at the address that blattwerk review printed.")
        given = request.args.get("token", "")
        if _same(given, self.ticket):
            self.ticket, given = secrets.token_hex(24), self.token
        has_token = request.environ["blattwerk.token"] = _same(given, self.token)
        if not has_token and not _same(request.cookies.get(self._cookie, ""), self.token):
            return _refusal("Open the address that blattwerk review printed, with its token.")
        # To SameSite, a page on another port of this computer is the same site.
        own = f"http://{request.host}"
        is_foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
        is_unsigned = request.method not in ("GET", "HEAD") and request.origin is None
        if request.origin not in (None, own) or ((is_foreign or is_unsigned) and not has_token):
            return _refusal("Requests from other sites are refused.")
        return None

    def _finish(self, response: Response) -> Response:
        if request.environ.get("blattwerk.token"):
            response.set_cookie(self._cookie, self.token, httponly=True, samesite="Strict")
        return response


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _refusal(reason: str) -> Response:
    return Response(reason, 403, mimetype="text/plain")
