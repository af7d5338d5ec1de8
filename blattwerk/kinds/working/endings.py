"""The end of a derivation of equations, where the result may be spread over several lines."""

from collections.abc import Sequence
from itertools import takewhile
from typing import Literal

from blattwerk.kinds.working.steps import Step
from blattwerk.maths.solutions.statements import Comparison, joined
from blattwerk.maths.values import Value
from blattwerk.reader.shapes.relations import TypedRelation


def with_one_ending(steps: Sequence[Step], start: Value) -> Sequence[Step]:
    """Drop a closing check such as 13 = 13. Join the lines that each give one value, if that is right."""
    solved = [step for step in steps if _is_solved(step)]
    while solved and _is_numeric(steps[-1]):
        steps = steps[:-1]
    if len(solved) < 2 or steps[-1] is not solved[-1] or steps[-1].follows(start).verdict != "wrong":
        return steps
    latest = list({step.claim.left: step for step in solved}.values())
    if len(latest) > 1:
        gathered = [*steps[:-1], _joined("and", latest)]
    else:
        count = len(list(takewhile(_is_solved, reversed(steps))))
        gathered = [*steps[:-count], _joined("or", steps[-count:])]
    return steps if gathered[-1].follows(start).verdict == "wrong" else gathered


def _is_solved(step: Step) -> bool:
    claim = step.claim
    is_equation = isinstance(claim, Comparison) and claim.sign == "="
    return is_equation and bool(claim.left.is_Symbol) and not claim.right.free_symbols


def _is_numeric(step: Step) -> bool:
    return isinstance(step.claim, Comparison) and not step.symbols


def _joined(word: Literal["and", "or"], steps: Sequence[Step]) -> Step:
    contents = [step.content for step in steps if isinstance(step.content, TypedRelation)]
    sides = {side: reading for each in contents for side, reading in each.sides.items()}
    line = max(step.line for step in steps)
    return Step(line, TypedRelation(joined(word, [each.statement for each in contents]), sides))
