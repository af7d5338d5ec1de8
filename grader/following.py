"""Follow-through: what a part comes to when it is worked from the student's own earlier answers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, product

import sympy

from generator.definition import Definition
from generator.errors import BlattwerkError
from generator.exercise import Part
from generator.values import Value
from generator.variant import Variant, objection
from grader.marks import Mark

MAX_COMBINATIONS = 243
MAX_DEGREE = 200


@dataclass(frozen=True)
class Carried:
    """The values, other than the truth, in which a student may have carried an answer on."""

    values: tuple[Value, ...]
    is_sound: bool  # They are right roundings of the truth.


def carried(variant: Variant, part: Part, mark: Mark) -> Carried | None:
    if part.kind == "code" and mark.mistake:
        return Carried((mark.mistake,), is_sound=False)
    if mark.reading is None:
        return None
    if isinstance(mark.reading, frozenset):
        typed: Value = mark.reading if part.several or len(mark.reading) > 1 else next(iter(mark.reading))
    else:
        typed = mark.reading.value
        typed = _simplest(typed, 10**6, abs(typed) / 10**12) if typed.is_Rational else typed
    if mark.verdict == "correct" and part.kind != "number":
        return None
    # Someone who wrote 2,92 may have gone on with that, or with the 35/12 in their calculator.
    meant = mark.matched
    if meant is None and part.kind == "number" and typed.is_Rational and 10**12 % typed.q == 0:
        meant = _simplest(typed, 12, sympy.Rational(1, 200 if 100 % typed.q == 0 else 2000))
    others = [v for v in dict.fromkeys((typed, meant)) if v not in (None, variant.values[part.name])]
    values = tuple(value for value in others if _is_possible(variant, part, value))
    return Carried(values, mark.verdict == "correct") if values else None


def _simplest(value: sympy.Expr, denominator: int, within: sympy.Expr) -> sympy.Expr:
    """The plain fraction that a decimal is a rounding of, as 4.333333333333333 is of 13/3."""
    if value.q <= denominator:
        return value
    near = value.limit_denominator(denominator)
    return near if abs(near - value) <= within else value


def worked(
    variant: Variant, part: Part, definition: Definition, earlier: Mapping[str, Carried]
) -> Iterator[tuple[Value, bool]]:
    """Each result of a definition on the student's answers, and whether all of those were sound."""
    needs = variant.needs(part, definition)
    names = [name for name in needs if name in earlier]
    # The student's own values come first, so that a cap cuts the least likely mixtures.
    for values in islice(product(*((*earlier[name].values, None) for name in names)), MAX_COMBINATIONS):
        own = {name: value for name, value in zip(names, values, strict=True) if value is not None}
        is_sound = all(earlier[name].is_sound for name in own)
        if not own or not (is_sound or part.follow_through):
            continue
        try:
            result = variant.work(part, definition, own)
        except BlattwerkError:
            continue  # The student's values lead nowhere, as in a division by zero.
        if result is not None and not _is_trivial(variant, needs, own, result):
            yield result, is_sound


def _is_trivial(variant: Variant, needs: tuple[str, ...], own: Mapping[str, Value], result: Value) -> bool:
    if not any(value == 0 for value in own.values()):
        return False
    return bool(result == 0) or all(own.get(name, variant.values[name]) == 0 for name in needs)


def _is_possible(variant: Variant, part: Part, value: Value) -> bool:
    keys = variant.keys(part) if part.kind == "choice" else ()
    try:
        if objection(part, value, keys):
            return False
        if part.kind != "number":
            return part.kind == "choice" or _degree(value) <= MAX_DEGREE
        # An exercise may count up to an earlier answer, or raise something to it.
        return bool(abs(value) <= (1000 if part.count else 10**6) * max(1, abs(variant.values[part.name])))
    except TypeError:  # SymPy cannot tell whether it is within the bounds.
        return False


def _degree(value: sympy.Expr) -> float:
    """How fast a formula can grow. Exercises put numbers into it, and k^k^k would never come back."""
    if value.is_Atom:
        return float(value.is_Symbol)
    degrees = [_degree(argument) for argument in value.args]
    if value.is_Add or isinstance(value, sympy.Abs):
        return max(degrees)
    if value.is_Mul:
        return sum(degrees)
    if value.is_Pow and value.exp.is_Rational and value.exp.q <= 12:
        return degrees[0] * max(1.0, abs(float(value.exp)))
    return MAX_DEGREE / 4 * max(degrees) ** 3
