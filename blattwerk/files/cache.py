"""What a long-running process has read from files, kept until they change."""

import logging
from collections.abc import Callable
from threading import Lock
from typing import Any, TypeVar, cast

from blattwerk.errors import BlattwerkError

T = TypeVar("T")
log = logging.getLogger("blattwerk")


class Cache:
    """A thread-safe cache.

    If a changed file cannot be read, the old value stays, so that a typo does not stop the server.
    """

    def __init__(self) -> None:
        self._values: dict[object, tuple[object, Any]] = {}
        self._locks: dict[object, Lock] = {}

    def get(self, name: object, key: object, read: Callable[[], T]) -> T:
        """Call `read`, and keep its result under `name` for as long as `key` stays the same."""
        if (known := self._values.get(name)) and known[0] == key:
            return cast(T, known[1])
        with self._locks.setdefault(name, Lock()):
            if not (known := self._values.get(name)) or known[0] != key:
                known = self._values[name] = key, _read_or_keep(read, known)
            return cast(T, known[1])


def _read_or_keep(read: Callable[[], T], known: tuple[object, T] | None) -> T:
    try:
        return read()
    except BlattwerkError as error:
        if known is None:
            raise
        log.warning("%s The site goes on with what it read before.", error)
        return known[1]
