"""Decide whether a derivation has reached its goal. All right lines have equal values, so shape decides."""

import sympy

from blattwerk.kinds.working.steps import Step
from blattwerk.maths.calculus import Remainder
from blattwerk.maths.numerical_calculus import is_as_precise
from blattwerk.maths.solutions.statements import comparisons
from blattwerk.reader import forms
from blattwerk.reader.shapes.relations import TypedRelation
from blattwerk.reader.tree import Operation, operands, ungrouped

_OF_POLYNOMIALS = ("add", "neg", "mul", "div", "pow", "group", "factorial")
_SHAPES: tuple[forms.Form, ...] = ("factored", "expanded", "single_fraction")


def is_in_form(last: Step, form: forms.Form) -> bool:
    return all(forms.has_form(tree, form) is not False for tree in last.trees)


def has_arrived(last: Step, start: Step | None, goal: Step) -> bool:
    """Whether `last` has the goal's shape. `start` is None if students cannot type it, as a derivative."""
    if not goal.trees:  # No solution, or all values. 0 = 1 and 0 = 0 say that too.
        return not last.symbols
    if last.outline == goal.outline:
        return True
    if start and last.outline == start.outline:
        return False
    if last.content.value == goal.content.value and not (start and start.content.value == goal.content.value):
        return _is_as_short(last, goal, 1)
    if unknowns := _solved_for(goal):
        return _solved_for(last) == unknowns and _is_as_short(last, goal, len(last.trees))
    if start is None:  # The work was to get rid of the derivative, sum or integral.
        size = last.size - (last.antiderivative is not None)  # + C
        return size <= goal.size + goal.size // 2 + 1 or (_is_product(goal) and size <= 2 * goal.size)
    return _has_the_shape(last, start, goal)


def is_finished_series(last: Step, goal: Step) -> bool:
    """Whether the goal is a series, and the line a polynomial as short and as precise."""
    functions = [{node.name for node in step.nodes if isinstance(node, Operation)} for step in (last, goal)]
    has_only_the_goals = functions[0] <= functions[1] | {*_OF_POLYNOMIALS}
    is_one_sum = (
        sum(bool(operands(node, "O")) for node in last.nodes) < 2 and last.size <= 1.5 * goal.size + 1
    )
    is_series = goal.claim.has(Remainder) and has_only_the_goals and is_one_sum
    return bool(is_series) and is_as_precise(last.claim, goal.claim)


def _has_the_shape(last: Step, start: Step, goal: Step) -> bool:
    if _is_product(goal) and not _is_product(last):
        # If the task was to simplify a long start, the goal is a product only by coincidence.
        return 2 * max(last.size, goal.size) <= start.size and _is_as_short(last, goal, 1)
    # Where the goal is no shorter or is a product, the shapes that it has gained are what the work is for.
    gained = _gained(start, goal)
    if goal.mentions == len(goal.symbols) < start.mentions and last.mentions > goal.mentions:
        return False  # As in completing the square, the work was to have each symbol only once.
    if start.size <= goal.size and not gained:
        return _top(last) == _top(goal) and _is_as_short(last, goal, 1)
    if gained and (start.size <= goal.size or _is_product(goal)):
        return all(is_in_form(last, shape) for shape in gained) and _is_as_short(last, goal, 1)
    return _is_as_short(last, goal, 1) and last.size < start.size


def _gained(start: Step, goal: Step) -> list[forms.Form]:
    return [shape for shape in _SHAPES if is_in_form(goal, shape) and not is_in_form(start, shape)]


def _is_product(step: Step) -> bool:
    """Whether two or more factors hold symbols, and one of them is a sum."""
    if isinstance(step.content, TypedRelation):
        return False
    powers = [each.as_base_exp() for each in sympy.Mul.make_args(step.content.value) if each.free_symbols]
    count = sum(max(exponent, 0) if exponent.is_Integer else 1 for _, exponent in powers)
    return bool(count > 1) and any(base.is_Add for base, _ in powers)


def _is_as_short(last: Step, goal: Step, slack: int) -> bool:
    return last.size <= goal.size + goal.size // 4 + slack


def _solved_for(step: Step) -> set[object]:
    """The symbols that stand alone on one side, and not on the other, if that holds for every comparison."""
    if not isinstance(step.content, TypedRelation):
        return set()
    found: set[object] = set()
    for each in comparisons(step.content.statement):
        sides = ((each.left, each.right), (each.right, each.left))
        alone = [one for one, other in sides if one.is_Symbol and not other.has(one)]
        if not alone:
            return set()
        found.add(alone[0])
    return found


def _top(step: Step) -> list[tuple[str, int]]:
    trees = map(ungrouped, step.trees)
    return sorted((t.name, len(t.operands)) if isinstance(t, Operation) else ("", 0) for t in trees)
