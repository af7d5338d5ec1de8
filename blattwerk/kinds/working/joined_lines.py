"""Join the lines of a derivation of equations that together make one step: its cases, or its unknowns."""

from collections.abc import Sequence
from itertools import groupby
from typing import Literal

from blattwerk.kinds.working.steps import Step
from blattwerk.maths.solutions.statements import Comparison, joined
from blattwerk.maths.values import Value
from blattwerk.reader.shapes.relations import TypedRelation
from blattwerk.verdicts import Note


def with_one_ending(steps: Sequence[Step], start: Value) -> Sequence[Step]:
    """Drop a closing check such as 13 = 13. Join the lines that each give one unknown, if that is right."""
    solved = [step for step in steps if _is_solved(step)]
    while solved and _is_numeric(steps[-1]):
        steps = steps[:-1]
    if len(solved) < 2 or steps[-1] is not solved[-1] or steps[-1].follows(start).verdict != "wrong":
        return steps
    latest = list({step.claim.left: step for step in solved}.values())
    gathered = [*steps[:-1], _joined("and", latest)]
    return gathered if len(latest) > 1 and gathered[-1].follows(start).verdict != "wrong" else steps


def with_cases_joined(steps: Sequence[Step], start: Value) -> list[Step]:
    """Join the lines that each have some of the solutions, as x - 2 = 0, x = 2, x + 2 = 0 and x = -2 do.

    They become one step only if together they have them all.
    """
    found: list[Step] = []
    for are_cases, group in groupby(steps, lambda step: _is_a_case(step, start)):
        run = list(group)
        ways = (list(filter(_is_solved, run)), run) if are_cases else ()
        wholes = (_joined("or", cases) for cases in ways if len(cases) > 1)
        whole = next((each for each in wholes if each.follows(start).verdict != "wrong"), None)
        found += [whole] if whole else run
    return found


def _is_a_case(step: Step, start: Value) -> bool:
    match = step.follows(start)
    return match.verdict == "wrong" and (_is_solved(step) or match.note == Note("relations", "missing"))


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
