"""Running an author's function with a limit on its time."""

import ctypes
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from types import FrameType
from typing import TypeVar

T = TypeVar("T")


class Overdue(BaseException):
    """The time is up. It is no Exception, so that the function's own handlers let it pass."""


def within(seconds: float, function: Callable[[], T]) -> T:
    """Return the function's result, or stop it and raise Overdue."""
    if hasattr(signal, "setitimer") and threading.current_thread() is threading.main_thread():
        return _by_alarm(seconds, function)
    return _in_thread(seconds, function)


def _by_alarm(seconds: float, function: Callable[[], T]) -> T:
    """Stop the function by SIGALRM, which also interrupts a sleep. It needs Unix and the main thread."""

    def ring(number: int, frame: FrameType | None) -> None:
        raise Overdue

    handler = signal.signal(signal.SIGALRM, ring)
    timer = signal.setitimer(signal.ITIMER_REAL, seconds, 0.5)
    try:
        return function()
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)


def _in_thread(seconds: float, function: Callable[[], T]) -> T:
    result: Future[T] = Future()

    def run() -> None:
        try:
            result.set_result(function())
        except BaseException as error:
            result.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    if not wait([result], seconds).done:
        ctypes.pythonapi.PyThreadState_SetAsyncExc(
            ctypes.c_ulong(thread.ident or 0), ctypes.py_object(Overdue)
        )
        raise Overdue
    return result.result()
