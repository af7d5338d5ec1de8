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
    if mark.reading is None:
        return None
    if isinstance(mark.reading, frozenset):
        typed = mark.reading if part.several or len(mark.reading) > 1 else next(iter(mark.reading))
    else:
        typed = mark.reading.value
    if mark.verdict == "correct" and part.kind != "number":
        return None
    # Someone who wrote 2,92 may have gone on with that, or with the 35/12 in their calculator.
    others = [v for v in dict.fromkeys((typed, mark.matched)) if v not in (None, variant.values[part.name])]
    values = tuple(value for value in others if _is_possible(variant, part, value))
    return Carried(values, mark.verdict == "correct") if values else None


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
        return objection(part, value, keys) is None and (bool(keys) or _degree(value) <= MAX_DEGREE)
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
    if value.is_Pow and value.exp.is_Rational:
        return degrees[0] * max(1.0, abs(float(value.exp)))
    return MAX_DEGREE / 4 * max(degrees) ** 3
