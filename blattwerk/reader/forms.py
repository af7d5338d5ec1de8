"""Required forms: whether an answer, as it was written, is factored, expanded, one fraction or reduced."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce
from math import gcd
from operator import add, mul
from typing import Any, Literal

import sympy
from sympy.polys.rings import ring

from blattwerk.reader.tree import Name, Node, Numeral, Operation, leaves, numbers, operands, ungrouped
from blattwerk.reader.values import expression

Form = Literal["factored", "expanded", "single_fraction", "lowest_terms", "exact", "cartesian"]

# Factoring has no bound of its own, so a piece past these is not examined.
MAX_DEGREE = 16
MAX_TERMS = 60
MAX_GENERATORS = 6
MAX_COEFFICIENT = 10**18


class _TooLargeToFactor(Exception):
    pass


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
    except _TooLargeToFactor:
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
    if not _generators(tree):
        return all(map(_is_prime, _factors(tree)))
    for factor in _factors(tree):
        if operands(factor, "add"):
            polynomial = _polynomials([factor])[0]
            if any(isinstance(each, tuple) and each[0] == "inverse" for each in _generators(factor)):
                return False
            content, found = polynomial.factor_list()
            is_whole = all(each.denominator == 1 for each in polynomial.coeffs())
            if sum(power for _, power in found) != 1 or (is_whole and abs(content) != 1):
                return False
    return True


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
        numbers = [term for term in _terms(node) if not _generators(term)] if node.name == "add" else []
        return len(numbers) < 2 and bool(_generators(node)) and all(map(_is_reduced, node.operands))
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
    polynomials = _polynomials([*above, *below])
    top, bottom = (reduce(_times, side) for side in (polynomials[: len(above)], polynomials[len(above) :]))
    if bottom in (1, -1) or any(each.denominator != 1 for each in (*top.coeffs(), *bottom.coeffs())):
        return True
    whole = top.ring.clone(domain=sympy.ZZ)
    return bool(top.set_ring(whole).gcd(bottom.set_ring(whole)) != 1)


_ARITHMETIC = ("add", "mul", "div", "neg", "pow")


def _generators(node: Node) -> set[Any]:
    """Return what counts as a variable of the polynomial: symbols, functions, and their inverses."""
    if isinstance(node, Numeral):
        return set()
    if isinstance(node, Name) or node.name not in (*_ARITHMETIC, "group"):
        return {outline(node)}
    first, last = node.operands[0], node.operands[-1]
    if node.name == "pow":
        if (exponent := _exponent(node)) is None:
            return {outline(node)}
        return {("inverse", outline(first))} if exponent < 0 and _generators(first) else _generators(first)
    if node.name == "div" and _generators(last):
        return _generators(first) | {("inverse", outline(last))}
    return set().union(*map(_generators, node.operands))


def _polynomials(nodes: list[Node]) -> list[Any]:
    names = sorted(set().union(*map(_generators, nodes)), key=str)
    if len(names) > MAX_GENERATORS:
        raise _TooLargeToFactor
    domain, *unknowns = ring([f"g{index}" for index in range(len(names) or 1)], sympy.QQ)
    return [_Polynomials(domain, dict(zip(names, unknowns, strict=False))).of(node) for node in nodes]


class _Polynomials:
    def __init__(self, domain: Any, unknowns: dict[Any, Any]) -> None:
        self.domain, self.unknowns = domain, unknowns

    def of(self, node: Node) -> Any:
        node = ungrouped(node)
        if isinstance(node, Numeral):
            return self.domain(sympy.QQ(*Fraction(node.value).as_integer_ratio()))
        if isinstance(node, Name) or outline(node) in self.unknowns:
            return self.unknowns[outline(node)]
        first, last = node.operands[0], node.operands[-1]
        if node.name == "pow":
            exponent = _exponent(node) or 0
            if abs(exponent) > MAX_DEGREE:
                raise _TooLargeToFactor
            base = self.inverse(first) if exponent < 0 else self.of(first)
            return reduce(_times, [base] * abs(exponent), self.domain.one)
        if node.name == "div":
            return _times(self.of(first), self.inverse(last))
        if node.name == "neg":
            return -self.of(first)
        return reduce(add if node.name == "add" else _times, map(self.of, node.operands))

    def inverse(self, node: Node) -> Any:
        if _generators(node):
            return self.unknowns["inverse", outline(node)]
        return self.domain(1 / self.of(node).LC)


def _times(a: Any, b: Any) -> Any:
    product = mul(a, b)
    is_large = any(max(abs(each.numerator), each.denominator) > MAX_COEFFICIENT for each in product.coeffs())
    if is_large or len(product) > MAX_TERMS or any(sum(powers) > MAX_DEGREE for powers in product):
        raise _TooLargeToFactor
    return product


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
