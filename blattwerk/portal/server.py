"""Running the site under waitress, with current results and a clock that collects drafts at each deadline."""

import errno
import logging
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event, Thread
from typing import Any

from filelock import FileLock, Timeout
from waitress import create_server
from waitress.channel import HTTPChannel

from blattwerk.background import Busy
from blattwerk.errors import BlattwerkError, naming
from blattwerk.files import dates, paths
from blattwerk.generator.course.course import Course
from blattwerk.grader.grading.live import LiveGrader
from blattwerk.portal import answer_preview, hints_and_checks, limits, sheets
from blattwerk.portal.app import application
from blattwerk.portal.links import LocalUser, update_links
from blattwerk.portal.records import Records
from blattwerk.portal.site import THREADS, Site, log
from blattwerk.portal.staff.app import keep_reading_ahead

HOST = "127.0.0.1"
CLOCK_SECONDS = 5
IDLE_SECONDS = 600
CONNECTIONS = 900 if sys.platform != "win32" else 400  # below the usual limit on open files


@dataclass(frozen=True)
class Served:
    server: Any
    address: str


def check_settings(course: Course) -> list[str]:
    """Refuse what would otherwise fail before a student, and say which sheets they will not see."""
    with naming("course.toml, `practice`"):
        for name in course.settings.practice:
            course.library.load(name)
    if course.settings.lti:
        from blattwerk.portal.lti.tool import registered  # It needs the extra [serve].

        registered(course)
    opening = [each.sheet.name for each in Records(course.root).assignments(course) if each.sheet.opens]
    return [] if opening else ["Students see no sheet yet. Give one `opens = DATE`, and generate it."]


@contextmanager
def serving(
    root: Path, port: int, local: LocalUser | None = None, grader: LiveGrader | None = None
) -> Iterator[Served]:
    """Set the site up on a port, and close it when the block ends. Call `server.run()` in the block.

    For a `local` user it has only the staff's pages, and can run beside the course's site.
    """
    with ExitStack() as stack:
        if local is None:
            update_links(root)
            stack.enter_context(_only_server(root))
        listener = stack.enter_context(_listen(port))
        site = stack.enter_context(closing(Site(root, local, grader)))
        site.records.enrolment  # noqa: B018 (a faulty course is refused now)
        stack.enter_context(site.grader)
        server = _server(app := application(site), listener)
        stack.callback(server.close)
        stack.callback((stopping := Event()).set)
        Thread(target=_keep_time, args=(site, stopping), daemon=True).start()
        Thread(target=keep_reading_ahead, args=(app, stopping), daemon=True).start()
        yield Served(server, f"http://{HOST}:{listener.getsockname()[1]}")


@contextmanager
def _only_server(root: Path) -> Iterator[None]:
    """Refuse a second server for this course, since the drafts' locks hold only within one process."""
    try:
        held = FileLock(paths.site_root(root) / ".serving").acquire(timeout=0)
    except Timeout as error:
        raise BlattwerkError(
            "This course is already being served. Stop the other `blattwerk serve`."
        ) from error
    with held:
        yield


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port), backlog=1024)
    except OSError as error:
        cause = "is not free" if error.errno == errno.EADDRINUSE else f"cannot be used ({error.strerror})"
        raise BlattwerkError(f"Port {port} {cause}. Name another with --port.") from error


class _Channel(HTTPChannel):  # type: ignore[misc]
    """While a thread sends its response, waitress's loop would spin and keep the interpreter from it."""

    def writable(self) -> bool:
        is_sending_itself = self.requests and self.total_outbufs_len <= self.adj.outbuf_high_watermark
        return not is_sending_itself and bool(super().writable())


def _server(app: Any, listener: socket.socket) -> Any:
    logging.getLogger("waitress").disabled = True  # Its messages quote addresses, which may hold a token.
    logging.getLogger("waitress.queue").disabled = True
    sys.setswitchinterval(0.001)  # A short request waits this long for a busy thread, at each system call.
    server = create_server(
        app,
        sockets=[listener],
        threads=THREADS,
        connection_limit=CONNECTIONS,
        asyncore_use_poll=True,
        channel_timeout=60,
        recv_bytes=2**16,
        max_request_header_size=2**15,
        # Somewhat past the limit a student is still told so in a page. Far past it, nothing is received.
        max_request_body_size=3 * limits.UPLOAD_MB * 2**20,
        clear_untrusted_proxy_headers=False,
        ident="",
    )
    server.channel_class = _Channel
    return server


def _keep_time(site: Site, stopping: Event) -> None:
    if site.local is None:
        with suppress(Busy, BlattwerkError, OSError):
            site.reader.call(answer_preview.warm_up)
            site.composer.call(sheets.warm_up)
            if any(each.sheet.checks for each in site.records.assignments(site.records.course)):
                site.checker.call(hints_and_checks.warm_up)
    collected: dict[str, object] = {}
    while not stopping.is_set():
        try:
            for assignment in site.records.assignments(site.records.course):
                rules = assignment.records.rules
                phase = assignment, rules.sheet.extensions, rules.phase(dates.now())
                if collected.get(name := assignment.sheet.name) != phase:
                    collected[name] = site.collect(assignment, dates.now()) and phase
        except (BlattwerkError, OSError) as error:
            log.error("Drafts could not be collected: %s", error)
        for worker in (site.tutor, site.runner, site.clerk):
            worker.close_if_idle(IDLE_SECONDS)
        stopping.wait(CLOCK_SECONDS)
