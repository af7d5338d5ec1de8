"""Serving the review page on loopback, for one TA."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from blattwerk.errors import BlattwerkError
from blattwerk.grader.review.access import HOST, TokenGuard
from blattwerk.grader.review.app import review_app


@dataclass(frozen=True)
class ReviewServer:
    server: BaseWSGIServer
    address: str
    first_visit: str


class _Quiet(WSGIRequestHandler):
    def log_request(self, *_: object, **__: object) -> None:
        """Log nothing, since addresses hold the token and students' ids."""


@contextmanager
def serving(root: Path, sheet: str, port: int, *, unisolated: bool, name: str) -> Iterator[ReviewServer]:
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise BlattwerkError(f"Port {port} is not free. Leave --port out, or name another.") from error
    with listener, review_app(root, sheet, unisolated=unisolated, name=name) as app:
        guard = TokenGuard(port := listener.getsockname()[1])
        guard.protect(app)
        with make_server(
            HOST, port, app, threaded=True, request_handler=_Quiet, fd=listener.fileno()
        ) as server:
            start = f"http://{HOST}:{port}/?token="
            yield ReviewServer(server, start + guard.token, start + guard.ticket)
