"""The cases on which a function or class is tried, and the note that shows a failed one."""

import json
import textwrap
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol

from blattwerk.kinds.base.kind import Function
from blattwerk.kinds.base.marks import Failed, Probe
from blattwerk.kinds.code.compare_results import Mismatch, shape, shown
from blattwerk.maths.computed import Data, decode
from blattwerk.recorder import encoder
from blattwerk.verdicts import Note

MAX_SHOWN = 700  # characters of one input or result


class AuthorTrial(Protocol):
    """An author's function that uses the student's function or class."""

    name: str
    points: Fraction

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the values in each of `calls`."""

    @property
    def listing(self) -> str:
        """Its source as feedback shows it."""

    @property
    def probe(self) -> str:
        """The source that runs it beside the student's code. See `Probe`."""

    def calls(self, values: Mapping[str, Any]) -> list[tuple[Any, ...]]: ...

    def run(self, subject: Function, arguments: Sequence[Any]) -> Any:
        """Run it on one of the author's own versions of the function or class."""


@dataclass(frozen=True)
class Case:
    """One call of the function, or one run of a trial."""

    names: tuple[str, ...]
    arguments: tuple[Any, ...]
    trial: AuthorTrial | None = None

    @property
    def inputs(self) -> dict[str, Any]:
        """A copy of the arguments by name, which a function is free to change."""
        return dict(zip(self.names, deepcopy(self.arguments), strict=False))

    def probe(self) -> Probe:
        return Probe(deepcopy(self.arguments), self.trial.probe if self.trial else "")

    def result(self, function: Function) -> Data:
        """Run an author's function on this case, and return the result as plain data like a student's."""
        value = (
            self.trial.run(function, deepcopy(self.arguments)) if self.trial else function.apply(self.inputs)
        )
        try:
            return as_data(value)
        except encoder.Unsupported as error:
            source = f"the trial '{self.trial.name}'" if self.trial else f"'{function.name}'"
            raise function.error(
                f"{source} returns a {error} that is too large or no plain data. "
                "Compare numbers, text, arrays, lists, sets and dicts, with @part.trial if need be."
            ) from error

    def describe(self, function: str) -> str:
        values = [f"{name}={_cut(_input(value))}" for name, value in self.inputs.items()]
        if self.trial is None:
            return f"{function}({', '.join(values)})"
        return f"{self.trial.name}({', '.join(values)})\n{textwrap.indent(self.trial.listing, '    ')}"


def as_data(value: object) -> Data:
    return decode(json.loads(encoder.encode(value)))


def explain(call: str, got: "Data | Failed", want: Data, found: Mismatch) -> Note:
    """Say which input failed, what came back, and what should have."""
    fields = {"call": call, "want": _result(want, found.want, found.path)}
    if isinstance(got, Failed):
        is_error = got.note.key == "error"
        return Note("marking", "raises", got.note.cell, got.note.detail, fields) if is_error else got.note
    fields |= {"got": _result(got, found.got, found.path)}
    fields |= {"got_shape": str(shape(found.got)), "want_shape": str(shape(found.want))}
    if found.cause == "shape" and isinstance(got, list) and shape(got) != shape(want):
        fields |= {"got_shape": str(shape(got)), "want_shape": str(shape(want))}
    return Note("marking", f"returns_{found.cause}", fields=fields)


def _input(value: Any) -> str:
    try:
        return shown(as_data(value), digits=6)
    except encoder.Unsupported:
        return f"<{type(value).__name__}>"


def _result(whole: Data, entry: Data, path: tuple[object, ...]) -> str:
    """The whole result or, if that is long, the entry that differs."""
    if len(text := shown(whole)) <= MAX_SHOWN or not path:
        return _cut(text)
    return f"{''.join(f'[{step}]' for step in path)} = {_cut(shown(entry))}"


def _cut(text: str) -> str:
    return text if len(text) <= MAX_SHOWN else f"{text[:MAX_SHOWN]} …"
