"""Detect earlier answers that make a later part trivial, so that they earn no follow-through credit.

For example, a student who answers 0 for the mean must not earn points for answering 0 for its square.
"""

from collections.abc import Collection, Mapping

import sympy
from sympy.core.relational import Relational

from blattwerk.generator.model import graph
from blattwerk.generator.model.definition import Definition
from blattwerk.generator.model.exercise import Part
from blattwerk.generator.model.variant import Variant
from blattwerk.grader.marking.simplicity import height, is_number, is_zero, nodes, numbers
from blattwerk.kinds import Answer, Carried
from blattwerk.maths.values import Value, is_relation

_SMALL = 3  # 1, 2, 3
_NUDGE = sympy.Rational(1, 1000)


def is_guesswork(part: Part, needs: tuple[str, ...], earlier: Mapping[str, Carried]) -> bool:
    """Whether a choice or a count may match by luck, and so earns no follow-through.

    That is so if a needed answer is missing, or if there are several, all wrong, and all whole numbers or all
    equal.
    """
    if not part.kind.is_guessable:
        return False
    if not all(name in earlier for name in needs):
        return True
    unexplained = [earlier[name].values for name in needs if earlier[name].verdict == "wrong"]
    if not len(needs) == len(unexplained) > 1:
        return False
    are_whole = all(isinstance(value, sympy.Integer) for values in unexplained for value in values)
    return are_whole or len(set(unexplained)) == 1


def is_trivial(
    variant: Variant,
    part: Part,
    definition: Definition,
    earlier: Mapping[str, Carried],
    own: Mapping[str, Value],
    result: Value,
) -> bool:
    """Whether `result` takes no work to get from the student's `own` values for the earlier parts."""
    needs = variant.needs(part, definition)
    if _rests_on_zeros([own.get(name, variant.values[name]) for name in needs], own, result):
        return True
    if any(earlier[name].lacks_symbols for name in own) and not _has_symbols(variant, part, result):
        return True  # A formula without its variable can be a term of a sum, but leaves nothing to solve.
    if not all(name in own and earlier[name].verdict == "wrong" for name in needs):
        return False
    if all(earlier[name].is_worked for name in needs):
        return False
    if len(needs) > 1:
        return all(_looks_invented(own[n], variant.values[n], variant.visible.values()) for n in needs)
    # A single small number may be a real miscalculation, so the result must also be obvious.
    (name,), givens = needs, _givens_used(variant, part, definition)
    return _looks_invented(own[name], variant.values[name], givens) and (
        _is_evident(result, own[name], givens) or _is_bound(variant, name, own[name])
    )


def takes_work(variant: Variant, mistake: Definition, value: Value) -> bool:
    """Whether a named mistake's value takes a calculation. A constant or a copied given does not."""
    givens = [variant.visible[name] for name in mistake.arguments if name in variant.visible]
    return bool(mistake.arguments) and not (len(mistake.arguments) == 1 and value in givens)


def is_constant(function: Answer) -> bool:
    """Whether a student's function returns one value for every input. None does not count: it may print."""
    outputs = function.outputs
    return len(outputs) > 1 and outputs[0] is not None and all(each == outputs[0] for each in outputs)


def _rests_on_zeros(used: list[Value], own: Mapping[str, Value], result: Value) -> bool:
    return any(map(is_zero, own.values())) and (is_zero(result) or result in used or all(map(is_zero, used)))


def _givens_used(variant: Variant, part: Part, definition: Definition) -> list[Value]:
    names = graph.sources(variant.exercise.model, part, definition)
    return [variant.visible[name] for name in names if name in variant.visible]


def _has_symbols(variant: Variant, part: Part, result: Value) -> bool:
    return bool(part.kind.symbols) and variant.values[part.name].free_symbols <= result.free_symbols


def _looks_invented(value: Value, truth: Value, givens: Collection[Value]) -> bool:
    """Whether a value looks made up: a copied given, a small whole number, or too simple a formula."""
    if any(type(given) is type(value) and given == value for given in givens):
        return True
    if is_number(value):
        return bool(value.is_Integer and abs(value) <= _SMALL)
    if is_relation(value) and not value.has(Relational):  # a logical formula
        return len(value.free_symbols) < len(truth.free_symbols)
    if isinstance(value, sympy.Basic) and value.free_symbols:
        return nodes(value) < nodes(truth) or all(abs(n.p) <= _SMALL >= n.q for n in numbers(value))
    return bool(found := numbers(value)) and found <= {0, 1}


def _is_evident(result: Value, invented: Value, givens: Collection[Value]) -> bool:
    """Whether a result needs no calculation: an option, a very simple number, or a copy of an input."""
    if isinstance(result, str | frozenset) or result in (invented, *givens):
        return True
    if isinstance(result, tuple | sympy.Tuple | sympy.MatrixBase):
        return all(isinstance(each, sympy.Integer) and abs(each) <= _SMALL for each in sympy.flatten(result))
    if not isinstance(result, sympy.Rational):
        return False
    return height(abs(result)) <= _SMALL or abs(result) in map(abs, numbers(invented))


def _is_bound(variant: Variant, name: str, value: Value) -> bool:
    """Whether a value is the least or the most that its part allows, where terms tend to vanish."""
    kind = variant.kind(variant.exercise.model.parts[name])
    if not isinstance(value, sympy.Rational):
        return False
    return (kind.validate(value - _NUDGE) is None) != (kind.validate(value + _NUDGE) is None)
