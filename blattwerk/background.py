"""Long-lived background processes, for the site's pages and for keeping results current.

Threads share the precision of flint and mpmath, so a server's threads compute nothing themselves.
A worker that hangs or dies is replaced, and takes no other with it.
"""

import gc
import multiprocessing
import os
import random
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import BoundedSemaphore, Lock
from time import monotonic, process_time
from typing import Any, ParamSpec, TypeVar, cast

from blattwerk.errors import BlattwerkError
from blattwerk.workers import become_worker

P = ParamSpec("P")
T = TypeVar("T")
_CORES = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set()


class Busy(Exception):
    """A worker has too many callers, took too long, or died. Trying again may help."""


@contextmanager
def admitted(places: BoundedSemaphore) -> Iterator[None]:
    """Hold one of the places. Raises Busy, and does not wait, if none is free."""
    if not places.acquire(blocking=False):
        raise Busy
    try:
        yield
    finally:
        places.release()


class Worker:
    """One process, started on first use, that takes one call at a time, for at most `seconds`.

    `charge` is told each call's processor time, in the caller's thread. A worker without it serves
    nothing urgent, and gives way to those that do.
    """

    def __init__(
        self, seconds: float | None, callers: int, charge: Callable[[float], None] | None = None
    ) -> None:
        self._seconds, self._charge, self._used = seconds, charge, monotonic()
        self._places, self._turn = BoundedSemaphore(callers), Lock()
        self._process: Any = None
        self._pipe: Any = None

    def call(self, function: Callable[P, T], *arguments: P.args, **keywords: P.kwargs) -> T:
        """Call a module's function in the process. Raises Busy, or the function's BlattwerkError."""
        with admitted(self._places), self._turn:
            result, error, spent = self._ask((function, arguments, keywords))
            self._used = monotonic()
        if self._charge:
            self._charge(spent)
        if error:
            raise error
        return cast(T, result)

    def _ask(self, job: object) -> Any:
        if self._process is None or not self._process.is_alive():
            self._start()
        with suppress(EOFError, OSError):
            self._pipe.send(job)
            if self._pipe.poll(self._seconds):
                return self._pipe.recv()
        self.close()
        raise Busy

    def _start(self) -> None:
        self.close()
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        with theirs:
            process = context.Process(target=_work, args=(theirs, bool(self._charge), _CORES), daemon=True)
            process.start()
        self._process, self._pipe = process, ours

    def close_if_idle(self, seconds: float) -> None:
        """Give the memory back. The next call starts the process again."""
        if monotonic() - self._used > seconds and self._turn.acquire(blocking=False):
            try:
                self.close()
            finally:
                self._turn.release()

    def kill(self) -> None:
        """From another thread: end the call that is under way, which then raises Busy."""
        if process := self._process:
            process.kill()

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            process.join()
            self._pipe.close()


def lower_priority() -> None:
    """Let previews and hand-ins go before this process and its children. An idle machine is no slower."""
    if hasattr(os, "nice"):
        os.nice(5)  # At 10, results would lag by many seconds on a machine that does other work.


def keep_threads_on_one_core() -> None:
    """For a server, before it starts its threads. Its workers still use all cores. Linux only.

    Python runs one thread at a time, and passing that turn between cores doubles the cost of a short request.
    """
    if _CORES:
        os.sched_setaffinity(0, [random.choice([*_CORES])])  # Several sites may share a machine.


def keep_pauses_short() -> None:
    """For a process that people wait for. A command's rare garbage collections take up to half a second."""
    gc.set_threshold(20_000, 100)


def _work(pipe: Any, is_urgent: bool, cores: set[int]) -> None:
    """The worker's loop: answer calls until the server's end of the pipe closes."""
    if cores:
        os.sched_setaffinity(0, cores)
    become_worker()
    if is_urgent:
        keep_pauses_short()
    else:
        lower_priority()
    with suppress(EOFError, OSError):
        while True:
            job, start = pipe.recv(), process_time()
            pipe.send((*_outcome(*job), process_time() - start))


def _outcome(function: Callable[..., Any], arguments: Any, keywords: Any) -> tuple[Any, Exception | None]:
    try:
        return function(*arguments, **keywords), None
    except (BlattwerkError, OSError) as error:
        return None, BlattwerkError(str(error))
    except Exception:
        return None, RuntimeError(traceback.format_exc())
