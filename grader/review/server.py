"""Serving the review page on loopback, for one TA."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from blattwerk.errors import BlattwerkError
from blattwerk.grader.grading.live import LiveGrader
from blattwerk.grader.results import read_making, require_results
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
    if (made := read_making(root, sheet)) and made.unisolated and not unisolated:
        raise BlattwerkError(
            f"'{sheet}' was graded with --unisolated, and each decision marks a notebook again. "
            f"Run blattwerk review {sheet} --unisolated, or grade it again without that option."
        )
    if made is None:
        require_results(root, sheet)
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise BlattwerkError(f"Port {port} is not free. Leave --port out, or name another.") from error
    grader = LiveGrader(root, [sheet], unisolated=unisolated, report=partial(print, flush=True))
    with listener, grader:
        app = review_app(root, sheet, grader, name)
        guard = TokenGuard(port := listener.getsockname()[1])
        guard.protect(app)
        with make_server(
            HOST, port, app, threaded=True, request_handler=_Quiet, fd=listener.fileno()
        ) as server:
            start = f"http://{HOST}:{port}/?token="
            yield ReviewServer(server, start + guard.token, start + guard.ticket)
        grader.finish()
