"""An author's function, called by the names of its arguments."""

import inspect
import io
import pickle
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from functools import cached_property
from itertools import takewhile
from traceback import extract_tb, walk_tb
from typing import Any

from blattwerk.errors import BlattwerkError
from blattwerk.generator.model import source
from blattwerk.generator.model.shared_code import is_shared
from blattwerk.generator.model.source import Defining, SourceListing
from blattwerk.maths.datasets import DataSet

AnyFunction = Callable[..., Any]

_HINTS = {
    "^No module named": "A library belongs in Blattwerk's own Python, as with: pipx inject blattwerk NAME",
    r"operand type\(s\) for \^": "A power is written **",
    "ufunc": "Givens are exact, so use SymPy's functions, not NumPy's",
    r"Exercise\.\w+\(\) takes 1 positional": "It needs brackets, as in @exercise.number(points=1)",
}


class Unsuitable(BlattwerkError):
    """The givens fail a requirement. Drawn givens are drawn again; pinned ones are an error."""


def require(condition: object, reason: str = "") -> None:
    """Reject the givens unless the condition holds. `reason` is shown if they are pinned."""
    if not condition:
        caller = inspect.currentframe().f_back  # type: ignore[union-attr]
        assert caller is not None
        place = f"{caller.f_code.co_filename}, line {caller.f_lineno}"
        raise Unsuitable(f"{reason or 'a requirement is not met'} ({place})")


@contextmanager
def blame(file: str, line: int = 1) -> Iterator[None]:
    """Turn whatever goes wrong in an author's file into a message that names its line."""
    try:
        yield
    except BlattwerkError:
        raise
    except Exception as error:
        lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == file]
        own = getattr(error, "lineno", None) if getattr(error, "filename", None) == file else None
        cause = getattr(error, "msg", None) or getattr(error, "message", None) or error
        place = own or (lines[-1] if lines else line)
        hints = "".join(f". {hint}" for sign, hint in _HINTS.items() if re.search(sign, str(cause)))
        raise BlattwerkError(
            f"{file}, line {place}: {type(error).__name__}: {cause}{hints}{_in_lib(error)}"
        ) from error


def _in_lib(error: Exception) -> str:
    """Name the innermost place in the course's lib/ that the error passed through, if there is one."""
    places = [
        f" (in {frame.f_code.co_filename}, line {line})"
        for frame, line in walk_tb(error.__traceback__)
        if is_shared(frame.f_globals.get("__name__", ""))
    ]
    return places[-1] if places else ""


class Definition:
    """A function, or for a code part also a class. `scope` holds the global names of its file."""

    def __init__(self, function: AnyFunction, name: str | None = None) -> None:
        self.function = function
        self.name = name or function.__name__
        self.is_class = inspect.isclass(function)
        parameters = [] if self.is_class else list(inspect.signature(function).parameters.values())
        self.arguments = tuple(parameter.name for parameter in parameters)
        self.defaults = {p.name: p.default for p in parameters if p.default is not p.empty}
        if self.is_class:
            self.scope = vars(sys.modules[function.__module__])
            self.file = self.scope["__file__"]
            methods = (each.__code__ for each in vars(function).values() if inspect.isfunction(each))
            near = next((code.co_firstlineno for code in methods), 0)
            self.line = source.find(self.file, function.__name__, near, is_class=True).lineno
        else:
            plain = inspect.unwrap(function)
            self.scope = plain.__globals__
            self.file, self.line = plain.__code__.co_filename, plain.__code__.co_firstlineno
        self._shown: dict[object, Definition] = {}

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.function(*arguments, **named)

    def apply(self, values: Mapping[str, Any], convert: AnyFunction = lambda result: result) -> Any:
        """Call the function with the values that its arguments name, and convert the result."""
        try:
            named = {name: _loaded(values[name]) for name in self.arguments if name in values}
            return convert(self.function(**named))
        except Exception:
            with blame(self.file, self.line):
                raise

    def error(self, message: str) -> BlattwerkError:
        return BlattwerkError(f"{self.file}, line {self.line}: {message}")

    def calls(self, values: Mapping[str, Any]) -> list[tuple[Any, ...]]:
        """Call an `inputs` function, and list the tuples of arguments that it yields."""
        calls: list[tuple[Any, ...]] = self.apply(values, _sendable)
        return calls

    @property
    def code_parts(self) -> dict[str, "Definition"]:
        """The references of the exercise's code parts, in order."""
        parts = getattr(self.scope.get("exercise"), "parts", {})
        return {name: part.definition for name, part in parts.items() if part.kind.is_function}

    @cached_property
    def tree(self) -> Defining:
        with self._showing():
            own = self.function.__name__
            return source.find(self.file, self.name if own == "<lambda>" else own, self.line, self.is_class)

    @contextmanager
    def _showing(self) -> Iterator[None]:
        try:
            yield
        except source.Unshowable as error:
            raise self.error(str(error)) from error

    @cached_property
    def listing(self) -> SourceListing:
        """The source with its imports and helpers. Other code parts have cells of their own."""
        listing = SourceListing(self.code_parts)
        with self._showing():
            listing.add(self.tree, self.scope)
        return listing

    def source(self, name: str) -> str:
        """The function or class as a student would write it under this name: without annotations."""
        listing = self.listing
        if name != self.tree.name:
            # A mistake may build on the reference, whose name it now takes.
            listing, renamed = SourceListing(self.code_parts), {name: f"_{name}"}
            with self._showing():
                if name in self.listing.used:
                    listing.add(self.code_parts[name].tree, self.scope, renamed)
                listing.add(self.tree, self.scope, renamed | {self.tree.name: name})
        return listing.text(without=source.NOTEBOOK_IMPORTS)

    def as_shown(self, name: str, replaced: Mapping[str, "Definition"] = {}) -> "Definition":
        """Compile `source` as a notebook would: after the usual imports and the earlier code parts.

        `replaced` holds mistakes that stand in for some of those parts.
        """
        if (key := (name, *replaced.items())) not in self._shown:
            shown = copy(self)
            earlier = takewhile(lambda code_part: code_part[0] != name, self.code_parts.items())
            shown.scope = {n: replaced.get(n, each).as_shown(n, replaced).function for n, each in earlier}
            with blame(self.file, self.line):
                exec("\n".join([*source.NOTEBOOK_IMPORTS, self.source(name)]), shown.scope)
            shown.function = shown.scope[name]
            self._shown[key] = shown
        return self._shown[key]


class OptionKey(str):
    """The key of an option that shows a value. An author's function gets the value in its place."""

    value: Any

    @staticmethod
    def of(key: str, value: Any) -> "OptionKey":
        made = OptionKey(key)
        made.value = value
        return made


def unkeyed(value: Any) -> Any:
    """Replace the keys of computed options by their values."""
    if isinstance(value, frozenset) and any(isinstance(each, OptionKey) for each in value):
        return tuple(map(unkeyed, sorted(value, key=lambda key: (len(key), key))))
    return value.value if isinstance(value, OptionKey) else value


def _loaded(value: Any) -> Any:
    return value.load() if isinstance(value, DataSet) else unkeyed(value)


class _Sender(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        module = str(getattr(value, "__module__", ""))
        if module.startswith(("exercise_", "blattwerk")) or is_shared(module):
            raise TypeError("an input cannot be the exercise's own function or object. Make it in a trial")
        return NotImplemented


def _sendable(calls: Any) -> list[tuple[Any, ...]]:
    """Check that inputs are tuples which can be sent to a process that has none of the author's code."""
    listed = list(calls)
    if not listed or not all(isinstance(call, tuple | list) for call in listed):
        raise TypeError("`inputs` must give one or more tuples of arguments, as in [(x,), (y,)]")
    _Sender(io.BytesIO()).dump(listed)
    return [tuple(call) for call in listed]
