"""A choice whose options are values: the truth, the values of its mistakes, and further distractors.

The kind `choice` knows its options only as strings, their keys. The option 3/2 gets a key that starts with
"value:" and holds the number as JSON. So issued/ holds the options as each student saw them, whatever is
changed in the exercise later.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any
from urllib.parse import quote, unquote

import sympy

from blattwerk.generator.model.definition import Definition, OptionKey, Unsuitable
from blattwerk.generator.model.distractors import invented
from blattwerk.generator.model.rng import Rng, in_fixed_order
from blattwerk.maths import printing
from blattwerk.maths.equality import components, decide
from blattwerk.maths.rounding import Precision
from blattwerk.maths.values import Value, exact, from_json, is_scalar, leaves, to_json

USUAL_COUNT = 5
_PREFIX = "value:"

OptionSource = tuple[Value, ...] | Definition | None


def value_of(key: str) -> Value:
    """The value that an option shows."""
    return from_json(json.loads(unquote(key[len(_PREFIX) :]))) if key.startswith(_PREFIX) else key


def _key(shown: Value, value: Value) -> str:
    if isinstance(shown, str):
        return shown
    # Without commas, which separate the ticked keys in results.json.
    stored = quote(json.dumps(to_json(shown), separators=(",", ":")), safe='"/:[]{}')
    return OptionKey.of(_PREFIX + stored, value)


@dataclass(frozen=True)
class ComputedOptions:
    """The arguments of `Exercise.choice` that say where the options come from. `listed` names them all."""

    listed: OptionSource = None
    distractors: OptionSource = None
    count: int | None = None
    places: int | None = None
    several: bool = False

    def options(
        self,
        part: Definition,
        mistakes: Iterable[Definition],
        values: Mapping[str, Value],
        issued: Sequence[str] | None,
        seed: object,
    ) -> "OfferedOptions":
        """One variant's options. Raises Unsuitable if it has too few."""
        if self.listed is not None:
            listed = issued or self._from(self.listed, values)
            if all(isinstance(each, str) and not each.startswith(_PREFIX) for each in listed):
                return OfferedOptions(None, tuple(listed))
        right = part.apply(values, self.as_values)
        truths = [_key(self.shown(each), each) for each in right]
        if issued is not None:
            shown = list(map(value_of, issued))
        elif self.listed is not None:
            shown = _without_repeats(map(self.shown, listed))
        else:
            own = {**values, part.name: frozenset(truths) if self.several else next(iter(truths), None)}
            wrong = [each for mistake in mistakes for each in mistake.apply(own, self.as_values)]
            shown = self._filled_up(part.name, right, wrong, own, Rng("options", part.name, seed))
        # Later parts go on with the exact truth, also where the option shows it rounded.
        exact_values = [next((r for r in right if _same(self.shown(r), each)), each) for each in shown]
        offered = OfferedOptions(self, tuple(map(_key, shown, exact_values)))
        if None in map(offered.key, right):
            advice = " that were issued. Restore the part, or run `generate --reissue`" if issued else ""
            raise part.error(f"the truth of '{part.name}' is none of the options{advice}.")
        return offered

    def _filled_up(
        self, name: str, right: Sequence[Value], wrong: Sequence[Value], values: Mapping[str, Value], rng: Rng
    ) -> list[Value]:
        options = _without_repeats(map(self.shown, right))
        count = self.count or max(USUAL_COUNT, len(options) + 1)
        if self.distractors is not None:
            more: Iterable[Value] = map(self.shown, rng.shuffled(self._from(self.distractors, values)))
        else:
            more = invented(options, count, self.places, rng) if options else ()
        for each in chain(map(self.shown, rng.shuffled(wrong)), more):
            if len(options) >= count:
                break
            if _is_defined(each) and not any(_same(each, other) for other in options):
                options.append(each)
        if len(options) < (self.count or 2):
            raise Unsuitable(f"'{name}' has only {len(options)} of its options. Give it more `distractors`")
        is_numeric = all(isinstance(each, sympy.Rational) for each in options)
        return sorted(options) if is_numeric else list(rng.shuffled(options))

    def _from(self, source: OptionSource, values: Mapping[str, Value]) -> tuple[Value, ...]:
        if isinstance(source, Definition):
            return tuple(source.apply(values, self._all_exact))
        return self._all_exact(source or ())

    def _all_exact(self, values: Any) -> tuple[Value, ...]:
        return tuple(map(self._exact, [values] if isinstance(values, str) else in_fixed_order(values)))

    def as_values(self, result: Any) -> tuple[Value, ...]:
        """Turn what a part or a mistake returned into the values that it ticks."""
        if result is None:
            return ()
        return self._all_exact(result if self.several else [result])

    def _exact(self, value: Any) -> Value:
        return exact(value) if self.places is None else printing.printable(value)

    def shown(self, value: Value) -> Value:
        """Round a number to `places`."""
        parts = components(value) if self.places is not None and is_scalar(value) else None
        if parts is None:
            return value
        real, imaginary = (Precision(places=self.places).round(each).as_integer_ratio() for each in parts)
        return sympy.Rational(*real) + sympy.Rational(*imaginary) * sympy.I

    def latex(self, value: Value, language: str) -> str | None:
        """A number with exactly `places` decimals, or None if the value prints as usual."""
        if self.places is None or not is_scalar(value) or components(value) is None:
            return None
        return printing.decimal(value, language, Precision(places=self.places))


@dataclass(frozen=True)
class OfferedOptions:
    """The options of one variant. `source` is None where the author's functions return keys."""

    source: ComputedOptions | None
    keys: tuple[str, ...]

    def key(self, value: Value) -> str | None:
        """The key of the option that shows this value, if there is one."""
        shown = self.source.shown(value) if self.source else value
        return next((key for key in self.keys if _same(shown, value_of(key))), None)

    def ticked(self, result: Any) -> Any:
        """Turn what a part or a mistake returned into keys. None if no option shows it."""
        if self.source is None:
            return result
        keys = [self.key(value) for value in self.source.as_values(result)]
        if not keys or None in keys:
            return None
        return keys if self.source.several else keys[0]


def _without_repeats(values: Iterable[Value]) -> list[Value]:
    kept: list[Value] = []
    for value in values:
        if not any(_same(value, other) for other in kept):
            kept.append(value)
    return kept


def _same(a: Value, b: Value) -> bool:
    """Whether two values are equal, or cannot be told apart."""
    if a == b or isinstance(a, str) or isinstance(b, str):
        return bool(a == b)
    if is_scalar(a) and is_scalar(b):
        return _is_defined(a) and _is_defined(b) and decide(a, b) is not False
    if isinstance(a, tuple | sympy.MatrixBase) and isinstance(b, tuple | sympy.MatrixBase):
        is_alike = getattr(a, "shape", len(a)) == getattr(b, "shape", len(b))
        return is_alike and all(map(_same, a, b))
    return False


def _is_defined(value: Value) -> bool:
    return not any(is_scalar(leaf) and leaf.has(sympy.nan, sympy.zoo) for leaf in leaves(value))
