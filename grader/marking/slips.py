"""List the slips to try on a wrong answer, such as a wrong sign, and recompute a part under each."""

import math
from collections.abc import Callable, Iterator, Mapping, Sized
from contextlib import nullcontext, suppress
from functools import cached_property, lru_cache

import sympy

from blattwerk.errors import BlattwerkError
from blattwerk.generator.model.definition import Definition
from blattwerk.generator.model.exercise import Exercise, Part
from blattwerk.generator.model.variant import Variant
from blattwerk.grader.marking.call_limit import TooMuchWork, limited_effort
from blattwerk.grader.marking.simplicity import is_number
from blattwerk.kinds import Carried, Reading, Slip
from blattwerk.maths.equality import as_fraction
from blattwerk.maths.values import Value, leaves

# How common each kind of slip is taken to be. Where several fit, the commonest is named.
WEIGHTS = {
    "squared": 4,
    "sign": 4,
    "rooted": 3,
    "sum": 3,
    "symbol": 2,
    "negated": 2,
    "digits": 2,
    "left_out": 2,
    "term_left_out": 2,
    "reciprocal": 2,
    "power_of_ten": 2,
    "confused": 1,
}
MAX_SLIPS = 60  # of givens, for one part
MAX_ENTRIES = 12  # Of a longer list, only the ends are tried.
MAX_TOUCHED = 30_000  # limits the number of slips times the number of entries in the givens
_MAX_SQUARED = 10_000


def slips(variant: Variant, part: Part, answer: Value) -> list[Slip]:
    """The slips that could change this part, the commonest first. They use no hidden given."""
    inputs = _inputs(variant.exercise.model, part.name)
    shown = {name: value for name, value in variant.givens.items() if name in variant.visible}
    used = {name: value for name, value in shown.items() if name in inputs}
    of_givens = [slip for name in used for slip in _of_given(name, used, shown)]
    size = sum(_size(value) for name, value in variant.givens.items() if name in inputs)
    affordable = _ranked(of_givens)[: min(MAX_SLIPS, MAX_TOUCHED // max(1, size))]
    return _ranked([*affordable, *_of_result(variant, part, answer, used)])


def _ranked(found: list[Slip]) -> list[Slip]:
    return sorted(found, key=lambda slip: _ORDER[slip.kind])


_ORDER = {kind: place for place, kind in enumerate(WEIGHTS)}


@lru_cache(maxsize=4096)
def _inputs(model: Exercise, name: str) -> frozenset[str]:
    """Return every name that a step or part depends on, directly or not, by any of its solution ways."""
    part = model.parts.get(name)
    if name not in model.definitions or (part and not part.kind.has_value):
        return frozenset()
    ways = part.ways if part else (model.definitions[name],)
    arguments = {argument for way in ways for argument in way.arguments} - {name}
    return frozenset(arguments.union(*(_inputs(model, argument) for argument in arguments)))


def _size(value: Value) -> int:
    return sum(len(leaf) if isinstance(leaf, Sized) else 1 for leaf in leaves(value))


def _of_result(variant: Variant, part: Part, answer: Value, used: Mapping[str, Value]) -> Iterator[Slip]:
    truth = variant.truth(part)
    yield Slip("sign")
    if isinstance(truth, sympy.Expr) and not truth.is_Matrix:
        yield Slip("reciprocal")
    for length in sorted({len(value) for value in used.values() if _is_list(value)} - {0, 1}):
        yield Slip("sum", used=sympy.Integer(length))
    for exponent in _exponents(answer, truth):
        yield Slip("power_of_ten", used=sympy.Integer(10) ** exponent)
    for symbol in part.kind.symbols:
        if symbol.is_positive:
            yield Slip("symbol", stated=symbol, used=sympy.sqrt(symbol))
        yield Slip("symbol", stated=symbol, used=symbol**2)


def _is_list(value: Value) -> bool:
    return isinstance(value, Sized) and not isinstance(value, str | sympy.Set)


def _exponents(answer: Value, truth: Value) -> tuple[int, ...]:
    """The powers of ten to try. Between two real numbers there is only one that could fit."""
    if not (is_number(answer) and is_number(truth)):
        return (1, -1, 2, -2)
    try:
        exponent = round(math.log10(float(answer) / float(truth)))
    except (ArithmeticError, TypeError, ValueError):
        return ()
    return (exponent,) if exponent else ()


def _of_given(name: str, used: Mapping[str, Value], shown: Mapping[str, Value]) -> Iterator[Slip]:
    value = used[name]
    if is_number(value):
        changed = {"negated": -value, "digits": _digits_swapped(value)}
        if value.is_Rational and abs(value) <= _MAX_SQUARED:
            changed |= {"squared": value**2, "rooted": sympy.sqrt(value) if value > 0 else value}
        yield from (Slip(kind, name, None, value, new) for kind, new in changed.items() if new != value)
    elif entries := _entries(value):
        yield from _of_entries(name, entries, used)
    if _shape(value) is not None:
        others = (other for other in shown.values() if _shape(other) == _shape(value) and other != value)
        yield from (Slip("confused", name, None, value, other) for other in dict.fromkeys(others))


def _of_entries(name: str, entries: list[Value], used: Mapping[str, Value]) -> Iterator[Slip]:
    places = range(len(entries)) if len(entries) <= MAX_ENTRIES else (0, len(entries) - 1)
    columns = _columns(used, name)
    is_weighted = any(sum(used[other]) == 1 for other in columns if other != name)
    for place in places:
        entry = entries[place]
        if entry.is_negative:  # People drop a minus sign, but hardly add one.
            yield Slip("negated", name, place, entry, -entry)
        if (swapped := _digits_swapped(entry)) != entry:
            yield Slip("digits", name, place, entry, swapped)
        if is_weighted and entry:
            yield Slip("term_left_out", name, place, entry, sympy.S.Zero)
        if columns[:1] == [name] and len(entries) > 1:
            yield Slip("left_out", name, place, entry)


def _columns(givens: Mapping[str, Value], name: str) -> list[str]:
    """The flat lists that are as long as this one, and so are taken to be columns of one table."""
    if not isinstance(own := givens[name], tuple) or not all(map(is_number, own)):
        return []
    alike = (other for other, value in givens.items() if isinstance(value, tuple) and len(value) == len(own))
    return sorted(other for other in alike if all(map(is_number, givens[other])))


def _entries(value: Value) -> list[Value]:
    """The numbers of a list, a list of lists or a matrix, row by row. Empty for anything else."""
    found = list(value) if isinstance(value, sympy.MatrixBase) else list(leaves(value))
    return found if all(map(is_number, found)) else []


def _shape(value: Value) -> object:
    """Return a given's shape. Two givens of equal shape can be confused. None if it cannot be confused."""
    if is_number(value):
        return ()
    if isinstance(value, sympy.MatrixBase):
        return value.shape if len(value) <= MAX_ENTRIES else None
    is_short = isinstance(value, tuple) and len(value) <= MAX_ENTRIES
    return len(value) if is_short and all(map(is_number, value)) else None


def _digits_swapped(value: Value) -> Value:
    """The number with its last two digits exchanged: 71 for 17, 0.52 for 0.25. One digit stays as it is."""
    if not value.is_Rational or 10**6 % value.q:
        return value
    scale = next(10**places for places in range(7) if 10**places % value.q == 0)
    rest, tail = divmod(abs(value.p) * scale // value.q, 100)
    if not rest and tail < 10:
        return value
    return sympy.sign(value) * sympy.Rational(100 * rest + 10 * (tail % 10) + tail // 10, scale)


class Reworking:
    """Recomputes one part of one student's work under one slip after another."""

    def __init__(self, variant: Variant, part: Part, earlier: Mapping[str, Carried]) -> None:
        self.variant, self.part, self.kind = variant, part, variant.kind(part)
        self.truth = variant.truth(part)
        self.starts: list[tuple[Definition, dict[str, Value]]] = []
        for start in _starts(variant, part, earlier):
            if start not in self.starts:
                self.starts.append(start)
        self.unslipped = [self._try(way, own, {}) if own else self.truth for way, own in self.starts]

    def fit(self, slip: Slip, reading: Reading) -> Value:
        """The part's value under a slip if the answer is that value, and None otherwise."""
        seen = [None, *self.unslipped]
        for value in self._with_given(slip) if slip.given else self._with_result(slip):
            if value not in seen and self._is_comparable(value):
                seen.append(value)
                # A slip of the result may leave the part's bounds, as a variance with the wrong sign does.
                is_hit = self.kind.compare(reading, value).verdict == "correct"
                if is_hit and (not slip.given or self.kind.is_plausible(value, self.truth)):
                    return value
        return None

    def _is_comparable(self, value: Value) -> bool:
        """Whether the value is safe to compare. Real numbers skip the plausibility test, which is slow."""
        is_real = is_number(value) and as_fraction(value) is not None
        return (is_real and is_number(self.truth)) or self.kind.is_plausible(value, self.truth)

    @cached_property
    def _possible(self) -> list[Value]:
        """The results without a slip, apart from impossible ones."""
        found = (value for value in dict.fromkeys(self.unslipped) if value is not None)
        return [value for value in found if value is self.truth or self.kind.is_plausible(value, self.truth)]

    def _with_result(self, slip: Slip) -> Iterator[Value]:
        for value in self._possible:
            with suppress(ArithmeticError, TypeError, ValueError):
                yield self.kind.to_value(_each(value, lambda term: _changed_result(slip, term)))

    def _with_given(self, slip: Slip) -> Iterator[Value]:
        inputs = _inputs(self.variant.exercise.model, self.part.name)
        if slip.given not in inputs:
            return
        changes = changed_givens(slip, {n: v for n, v in self.variant.visible.items() if n in inputs})
        # A larger whole number may be an exponent or a loop's length, so limit the work that it can cause.
        is_risky = isinstance(slip.used, sympy.Integer) and abs(slip.used) > abs(slip.stated)
        for way, own in self.starts:
            try:
                with limited_effort() if is_risky else nullcontext():
                    value = self._try(way, own, changes)
            except TooMuchWork:
                return
            yield value

    def _try(self, way: Definition, own: Mapping[str, Value], changes: Mapping[str, Value]) -> Value:
        """Compute the part's value. None if that fails, as in a division by zero."""
        try:
            return self._work(self.part, way, {**own, **changes}, frozenset(changes))
        except BlattwerkError:
            return None

    def _work(self, part: Part, way: Definition, known: dict[str, Value], changed: frozenset[str]) -> Value:
        """Compute the part. Earlier parts that `known` lacks are first recomputed from the changed givens."""
        model = self.variant.exercise.model
        for name in self.variant.needs(part, way):
            if name not in known and changed & _inputs(model, name):
                known[name] = self._work(model.parts[name], model.definitions[name], known, changed)
        return self.variant.work(part, way, known)


def _starts(
    variant: Variant, part: Part, earlier: Mapping[str, Carried]
) -> Iterator[tuple[Definition, dict[str, Value]]]:
    """Yield each solution way with the earlier values that the student may have started from.

    These are the answers as written, then their exact values. Last come no earlier values at all, for a
    student who recomputed them with the slip.
    """
    for way in part.ways:
        known = {name: earlier[name] for name in variant.needs(part, way) if name in earlier}
        written = {name: (each.values or [variant.values[name]])[0] for name, each in known.items()}
        missed = {
            n: each.values[-1] for n, each in known.items() if each.values and each.verdict != "correct"
        }
        yield way, written
        yield way, {name: missed.get(name, variant.values[name]) for name in known}
    yield part.definition, {}


def changed_givens(slip: Slip, givens: Mapping[str, Value]) -> dict[str, Value]:
    """The givens that a slip changes, as the student took them."""
    place, value = slip.entry, givens[slip.given]
    if place is None:
        return {slip.given: slip.used}
    if slip.kind == "left_out":
        return {n: givens[n][:place] + givens[n][place + 1 :] for n in _columns(givens, slip.given)}
    entries = iter([slip.used if at == place else entry for at, entry in enumerate(_entries(value))])
    if isinstance(value, sympy.MatrixBase):
        return {slip.given: sympy.ImmutableMatrix(*value.shape, list(entries))}
    return {slip.given: _each(value, lambda _: next(entries))}


def _changed_result(slip: Slip, term: sympy.Expr) -> sympy.Expr:
    if slip.kind == "symbol":
        return term.xreplace({slip.stated: slip.used})
    if slip.kind == "reciprocal":
        return 1 / term if term != 0 else term
    return -term if slip.kind == "sign" else term * slip.used


def _each(value: Value, change: Callable[[sympy.Expr], sympy.Expr]) -> Value:
    """Change every term of a value. Raises TypeError for one that is not made of terms."""
    if isinstance(value, sympy.MatrixBase):
        return value.applyfunc(change)
    if isinstance(value, sympy.Expr):
        return change(value)
    if isinstance(value, tuple):
        return tuple(_each(entry, change) for entry in value)
    if isinstance(value, sympy.Tuple | sympy.FiniteSet):
        return value.func(*(_each(entry, change) for entry in value.args))
    raise TypeError(f"{value!r} has no terms")
