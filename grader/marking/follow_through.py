"""Follow-through: recompute a part from the student's own earlier answers in place of the true ones."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice, product
from typing import NamedTuple

import sympy

from blattwerk.errors import BlattwerkError
from blattwerk.generator.model.definition import Definition
from blattwerk.generator.model.exercise import Mistake, Part
from blattwerk.generator.model.variant import Variant
from blattwerk.grader.marking.invented_answers import is_guesswork, is_trivial
from blattwerk.kinds import Carried
from blattwerk.maths.rounding import roundings
from blattwerk.maths.values import Value

MAX_COMBINATIONS = 243


class Worked(NamedTuple):
    value: Value
    is_sound: bool  # every earlier answer used was correct, and at most rounded
    is_trivial: bool  # the earlier answers left no work to do, so this result earns nothing


def worked(
    variant: Variant, part: Part, definition: Definition, earlier: Mapping[str, Carried], written: str | None
) -> Iterator[Worked]:
    """Yield each value that `definition` can give from the student's earlier answers.

    `written` is the answer to this part. It may show which rounding of an earlier value the student used.
    """
    needs = variant.needs(part, definition)
    for own in mixtures(needs, earlier, written):
        is_sound = all(earlier[name].verdict == "correct" for name in own)
        if not (is_sound or part.follow_through):
            continue
        try:
            result = variant.work(part, definition, own)
        except BlattwerkError:
            continue  # The student's values cause an error, such as a division by zero.
        if result is None:
            continue
        if isinstance(definition, Mistake) or variant.kind(part).is_plausible(result, variant.truth(part)):
            is_guessed = not is_sound and is_guesswork(part, needs, earlier)
            trivial = is_guessed or is_trivial(variant, part, definition, earlier, own, result)
            yield Worked(result, is_sound, trivial)


def mixtures(
    needs: tuple[str, ...], earlier: Mapping[str, Carried], written: str | None
) -> Iterator[dict[str, Value]]:
    """Yield each way to replace some of the true earlier values with the student's own.

    For needs (a, b), that is {a, b}, {a} and {b}, each with every candidate value.
    """
    candidates = {
        name: found for name in needs if name in earlier and (found := _candidates(earlier[name], written))
    }
    # The student's own values come first, so that a cap cuts the least likely mixtures.
    for values in islice(product(*((*found, None) for found in candidates.values())), MAX_COMBINATIONS):
        if own := {name: value for name, value in zip(candidates, values, strict=True) if value is not None}:
            yield own


def _candidates(carried: Carried, written: str | None) -> tuple[Value, ...]:
    """Return the values that a student may have continued with, such as 8/3, 2.67 and 2.667.

    A rounding is included if either answer contains it, or if the later answer has four or more decimals and
    so cannot fit by chance. If `written` is None, every rounding is included.
    """
    if carried.exact is None:
        return carried.values
    shown = f"{carried.text} {written}".replace("{,}", ".").replace(",", ".")
    is_long = written is None or re.search(r"\d[.,}]\d{4}", written)
    more = (each for each in roundings(carried.exact) if is_long or f"{abs(each):f}" in shown)
    return tuple(
        dict.fromkeys((*carried.values, *(sympy.Rational(*each.as_integer_ratio()) for each in more)))
    )
