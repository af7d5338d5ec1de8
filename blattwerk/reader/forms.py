"""Required forms: whether an answer, as it was written, is factored, expanded, one fraction or reduced."""

from collections.abc import Callable, Iterator
from math import gcd
from typing import Any, Literal

import sympy

from blattwerk.maths.balls import TooLarge
from blattwerk.maths.polynomials import Polynomial, Quotient, Ring
from blattwerk.reader.evaluate import expression, unchecked_expression
from blattwerk.reader.tree import Node, Numeral, Operation, leaves, numbers, operands, operation, ungrouped

Form = Literal["factored", "expanded", "single_fraction", "lowest_terms", "exact", "cartesian"]

# Factoring has no bound of its own, so a piece past these is not examined.
MAX_DEGREE = 16
MAX_TERMS = 60
MAX_VARIABLES = 6
MAX_COEFFICIENT = 10**18
_ARITHMETIC = ("add", "mul", "div", "neg", "pow")


def has_form(tree: Node, form: Form, truth: sympy.Expr | None = None) -> bool | None:
    """Whether `tree` is written in `form`. It must already equal `truth`. None if it is too large to tell."""
    try:
        if (
            form == "factored"
            and truth is not None
            and not (_splits_as_far(tree, truth) and _is_plain(tree, truth))
        ):
            return False
        return _CHECKS[form](tree)
    except TooLarge:
        return None


def outline(node: Node) -> Any:
    """Return a key that is equal for spellings which differ only in brackets and the order of operands."""
    node = ungrouped(node)
    if not isinstance(node, Operation):
        return str(node.value)
    if node.name == "add":
        return ("add", *sorted(map(outline, _terms(node)), key=str))
    if node.name in ("mul", "div", "neg"):
        above, below, signs = _fraction(node)
        return ("mul", signs % 2, *(tuple(sorted(map(outline, side), key=str)) for side in (above, below)))
    return (node.name, *map(outline, node.operands))


def size(node: Node) -> int:
    """How many numbers, symbols and functions are written."""
    if not isinstance(node, Operation):
        return 1
    return (node.name not in (*_ARITHMETIC, "group")) + sum(map(size, node.operands))


def _terms(node: Node) -> Iterator[Node]:
    if inner := operands(ungrouped(node), "add"):
        for term in inner:
            yield from _terms(term)
    else:
        yield ungrouped(node)


def _fraction(node: Node) -> tuple[list[Node], list[Node], int]:
    """The factors above and below the line, and the number of minus signs in front of them."""
    node = ungrouped(node)
    if not isinstance(node, Operation) or node.name not in ("mul", "div", "neg"):
        return [node], [], 0
    parts = [_fraction(operand) for operand in node.operands]
    if node.name == "div":
        parts[1] = (parts[1][1], parts[1][0], parts[1][2])
    above = [factor for part in parts for factor in part[0]]
    below = [factor for part in parts for factor in part[1]]
    return above, below, (node.name == "neg") + sum(part[2] for part in parts)


def _exponent(node: Node) -> int | None:
    """The whole number that a power is raised to."""
    if not (inner := operands(node, "pow")):
        return None
    above, below, signs = _fraction(inner[1])
    if below or len(above) > 1 or not isinstance(above[0], Numeral) or above[0].value.denominator != 1:
        return None
    return int(above[0].value) * (-1 if signs % 2 else 1)


def _factors(node: Node) -> Iterator[Node]:
    """What is multiplied or divided, with whole powers taken off."""
    above, below, _ = _fraction(node)
    for factor in (*above, *below):
        yield from _factors(operands(factor, "pow")[0]) if _exponent(factor) is not None else [factor]


def _divides(node: Node) -> bool:
    """Whether there is a fraction in it, other than in an exponent or a function's argument."""
    if not isinstance(node, Operation):
        return isinstance(node, Numeral) and "/" in node.text
    if node.name == "pow":
        return (_exponent(node) or 0) < 0 or _divides(node.operands[0])
    return node.name == "div" or (node.name in (*_ARITHMETIC, "group") and any(map(_divides, node.operands)))


def _is_factored(tree: Node) -> bool:
    if _is_numeric(tree):
        return all(map(_is_prime, _factors(tree)))
    return all(_is_irreducible(factor) for factor in _factors(tree) if operands(factor, "add"))


def _is_irreducible(factor: Node) -> bool:
    """Whether a sum is a polynomial that does not split, and has no whole number to take out."""
    ((above, below),) = _quotients([factor])
    if not below.is_constant():
        return False
    polynomial = above / below
    return sum(power for _, power in polynomial.factor()[1]) == 1 and _content(polynomial) in (None, 1)


def _is_prime(node: Node) -> bool:
    """0 and 1 pass, since they do not split either."""
    if not isinstance(node, Numeral) or node.value.denominator != 1 or node.value > MAX_COEFFICIENT:
        return False
    return node.value < 2 or bool(sympy.isprime(int(node.value)))


def _splits_as_far(tree: Node, truth: sympy.Expr) -> bool:
    """If the truth is written like (x - √2)(x + √2), whether the answer has as many factors."""
    bases = (factor.as_base_exp()[0] for factor in sympy.Mul.make_args(truth))
    sums = {base for base in bases if base.is_Add and base.free_symbols}
    is_irrational = any(
        not each.free_symbols for base in sums for each in base.atoms(sympy.Pow, type(sympy.I))
    )
    return not is_irrational or sum(bool(operands(factor, "add")) for factor in _factors(tree)) >= len(sums)


def _is_plain(tree: Node, truth: sympy.Expr) -> bool:
    """Whether no factor hides in a function: |p|·sign(p) is not a factored polynomial."""
    wrapped = (each for each in _factors(tree) if isinstance(each, Operation) and each.name != "add")
    return not truth.is_rational_function() or not any(expression(each).free_symbols for each in wrapped)


def _is_expanded(tree: Node) -> bool:
    above, below, signs = _fraction(tree)
    if len(above) == 1 and not signs and all(isinstance(each, Numeral) for each in below):
        tree = above[0]  # (x² + 2x + 1)/2 has nothing left to multiply out.
    for term in _terms(tree):
        for factor in _fraction(term)[0]:
            base = operands(factor, "pow")[0] if (_exponent(factor) or 0) > 0 else factor
            if any(operands(each, "add") for each in _fraction(base)[0]):
                return False
    return True


def _is_single_fraction(tree: Node) -> bool:
    while inner := operands(tree, "group", "neg"):
        tree = inner[0]
    # In a·c/d the line takes in all that stands before it; in a·(c/d) it does not.
    *before, last = operands(tree, "mul") or [tree]
    return not any(map(_divides, (*before, *(operands(last, "div") or [last]))))


def _is_reduced(node: Node) -> bool:
    node = ungrouped(node)
    if not isinstance(node, Operation):
        return not isinstance(node, Numeral) or _is_reduced_numeral(node)
    if node.name not in ("mul", "div", "neg"):
        numbers = [term for term in _terms(node) if _is_numeric(term)] if node.name == "add" else []
        return len(numbers) < 2 and not _is_numeric(node) and all(map(_is_reduced, node.operands))
    above, below, signs = _fraction(node)
    is_tidy = signs < 2 and all(
        sum(isinstance(each, Numeral) for each in side) < 2 for side in (above, below)
    )
    return is_tidy and all(map(_is_reduced, (*above, *below))) and not (below and _cancels(above, below))


def _is_reduced_numeral(number: Numeral) -> bool:
    """A decimal is no fraction in lowest terms, but the mixed number 2 2/3 is."""
    if "/" not in number.text:
        return number.text.isdigit()
    above, below = number.text.split()[-1].split("/")
    return gcd(int(above), int(below)) == 1


def _cancels(above: list[Node], below: list[Node]) -> bool:
    """Whether the two products have a common factor, or a fraction in them."""
    (top, under_top), (bottom, under_bottom) = _quotients([operation("mul", *e) for e in (above, below)])
    if not (under_top.is_constant() and under_bottom.is_constant()):
        return True
    top, bottom = top / under_top, bottom / under_bottom
    ours, theirs = _content(top), _content(bottom)
    if ours is None or theirs is None or bottom in (1, -1):
        return True
    return gcd(ours, theirs) != 1 or not top.gcd(bottom).is_constant()


def _is_numeric(node: Node) -> bool:
    """Whether it holds only numerals, arithmetic and whole powers."""
    if not isinstance(node, Operation):
        return isinstance(node, Numeral)
    is_whole_power = node.name != "pow" or _exponent(node) is not None
    return node.name in (*_ARITHMETIC, "group") and is_whole_power and all(map(_is_numeric, node.operands))


def _quotients(nodes: list[Node]) -> list[Quotient]:
    """Each node's numerator and denominator, as polynomials in the same variables. Raises TooLarge."""
    values = list(map(unchecked_expression, nodes))
    ring = Ring.of(values)
    if len(ring.variables) > MAX_VARIABLES:
        raise TooLarge
    return [(_small(above), _small(below)) for above, below in map(ring.quotient, values)]


def _small(polynomial: Polynomial) -> Polynomial:
    is_large = len(polynomial) > MAX_TERMS or polynomial.total_degree() > MAX_DEGREE
    if is_large or any(max(abs(each.p), each.q) > MAX_COEFFICIENT for each in polynomial.coeffs()):
        raise TooLarge
    return polynomial


def _content(polynomial: Polynomial) -> int | None:
    """The greatest common divisor of the coefficients. None unless they are whole numbers."""
    coefficients = polynomial.coeffs()
    return None if any(each.q != 1 for each in coefficients) else gcd(*(int(each.p) for each in coefficients))


def _is_cartesian(node: Node) -> bool:
    """Whether i stands at most once, and only as a factor above the line."""
    if not isinstance(node, Operation):
        return True
    holders = [each for each in node.operands if any(leaf.value is sympy.I for leaf in leaves(each))]
    if not holders:
        return True
    allowed = node.operands[:1] if node.name == "div" else operands(node, "add", "neg", "mul", "group")
    return len(holders) == 1 and holders[0] in allowed and _is_cartesian(holders[0])


_CHECKS: dict[Form, Callable[[Node], bool]] = {
    "factored": _is_factored,
    "expanded": _is_expanded,
    "single_fraction": _is_single_fraction,
    "lowest_terms": _is_reduced,
    "cartesian": _is_cartesian,
    "exact": lambda tree: all(each.places is None for each in numbers(tree)),
}
