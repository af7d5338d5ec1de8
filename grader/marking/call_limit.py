"""Stop an author's function that runs too long on unexpected values, such as a squared loop bound."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

MAX_CALLS = 200_000  # Counted, not timed, so that a busy machine gives the same marks.


class TooMuchWork(BaseException):
    """Not an Exception, which the function that is being stopped might catch."""


@contextmanager
def limited_effort() -> Iterator[None]:
    """Raise TooMuchWork inside the block once this thread has made too many Python calls in it."""
    left, tracer = MAX_CALLS, sys.gettrace()

    def count(frame: object, event: str, argument: object) -> None:
        nonlocal left
        left -= 1
        if left < 0:
            raise TooMuchWork

    sys.settrace(count)
    try:
        yield
    finally:
        sys.settrace(tracer)
