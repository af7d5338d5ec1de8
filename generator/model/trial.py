"""A trial: an author's function that runs beside the student's code and uses their function or class."""

from collections.abc import Collection, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import sympy

from blattwerk.generator.model.definition import Definition, blame
from blattwerk.generator.model.source import NOTEBOOK_IMPORTS
from blattwerk.maths.datasets import DataSet

_PROBE = """\
def probe(subject, names, *arguments):
    scope = {{name: names[name] for name in {others!r} if name in names}}
    scope.update({{{subject!r}: subject, "_arguments": arguments}})
    exec({source!r}, scope)
    return scope["_result"]
"""


class Trial:
    """A test of a code part. It uses the student's code by the part's name, or as its first argument.

    Its other arguments name further code parts, and then either what `inputs` yields or visible givens.
    """

    def __init__(
        self, definition: Definition, subject: str, points: Fraction, inputs: Definition | None
    ) -> None:
        self.definition, self.subject, self.points, self.inputs = definition, subject, points, inputs
        self.name = definition.name

    @cached_property
    def _code_parts(self) -> dict[str, str]:
        """The code part that each argument stands for, where it stands for one."""
        definition = self.definition
        code_parts = {name: name for name in definition.arguments if name in definition.code_parts}
        if self.subject in (*code_parts, *definition.listing.used):
            return code_parts
        if not definition.arguments or definition.arguments[0] in code_parts:
            raise definition.error(f"the trial '{self.name}' never uses '{self.subject}'.")
        return code_parts | {definition.arguments[0]: self.subject}

    @cached_property
    def parameters(self) -> tuple[str, ...]:
        others = (name for name in self.definition.arguments if name not in self._code_parts)
        return tuple(name for name in others if name not in self.definition.defaults)

    @cached_property
    def uses(self) -> tuple[str, ...]:
        """The other code parts that it calls."""
        names = dict.fromkeys([*self._code_parts.values(), *self.definition.listing.used])
        return tuple(name for name in names if name != self.subject)

    @cached_property
    def listing(self) -> str:
        return self.definition.listing.text(without=NOTEBOOK_IMPORTS)

    @cached_property
    def probe(self) -> str:
        listing = self.definition.listing
        named = [f"{name}={code_part}" for name, code_part in self._code_parts.items()]
        named += [f"{name}=_arguments[{index}]" for index, name in enumerate(self.parameters)]
        source = f"{listing.text()}\n_result = {self.name}({', '.join(named)})"
        return _PROBE.format(others=self.uses, subject=self.subject, source=source)

    def check(self, known: Collection[str], visible: Collection[str]) -> None:
        """Refuse a trial that would carry something secret into the student's process."""
        unsent = [] if self.inputs else [name for name in self.parameters if name not in visible]
        taken = [name for name, code_part in self._code_parts.items() if name != code_part and name in known]
        if secret := [*self.definition.listing.declared, *(name for name in unsent if name in known)]:
            raise self.definition.error(
                f"a trial runs beside the student's code, where '{secret[0]}' would give answers away. "
                "Return what the student's code gives: the same trial on the reference is the truth."
            )
        if taken:
            raise self.definition.error(f"the trial '{self.name}' never uses '{self.subject}'.")
        if unsent:
            raise self.definition.error(
                f"'{unsent[0]}' is no visible given. For drawn values, give the trial `inputs`."
            )

    def calls(self, values: Mapping[str, Any]) -> list[tuple[Any, ...]]:
        if self.inputs is None:
            return [tuple(_as_in_notebook(values[name]) for name in self.parameters)]
        calls = self.inputs.calls(values)
        if any(len(call) != len(self.parameters) for call in calls):
            raise self.inputs.error(f"each input must be a tuple of: {', '.join(self.parameters)}.")
        return calls

    def run(self, subject: Any, arguments: Sequence[Any]) -> Any:
        """Run the trial on the author's reference or mistake, from the same source as for a student."""
        scope: dict[str, Any] = {}
        exec(self.probe, scope)
        with blame(self.definition.file, self.definition.line):
            return scope["probe"](subject.function, subject.scope, *arguments)


def _as_in_notebook(given: Any) -> Any:
    """A given with the types that the data cell gives it."""
    if isinstance(given, tuple):
        return [_as_in_notebook(item) for item in given]
    if isinstance(given, sympy.Rational):
        return given.p if given.q == 1 else Fraction(given.p, given.q)
    if isinstance(given, sympy.MatrixBase):
        return sympy.Matrix(given)
    return given.load() if isinstance(given, DataSet) else given
