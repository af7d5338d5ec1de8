"""Comparing the solutions of two statements. A difference needs a witness: a point where only one holds.

On a line, a comparison changes its truth only at a root or at the edge of its domain, so with one symbol it
is enough to try these points and one between each two. With more, `Cells` searches the whole space if the
statements are rational, and lines through seeded points stand in for that if they are not.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, islice

import sympy

from blattwerk.maths import balls
from blattwerk.maths.balls import PRECISIONS, ZERO, Ball, Evaluator, Place, Pole, Undefined, Unknown, minus
from blattwerk.maths.equality import equal
from blattwerk.maths.roots import FINE, Roots, between, complex_roots, in_order, numerator, roots
from blattwerk.maths.safe_simplify import substitute
from blattwerk.maths.sample_points import place_of, random_point, symbols_of
from blattwerk.maths.solutions.decomposition import (
    CellSearch,
    denominators,
    is_admitted,
    is_rational,
    places_along,
)
from blattwerk.maths.solutions.statements import (
    Comparison,
    Junction,
    Statement,
    comparisons,
    holds,
    negated,
    symbols_in,
    systems,
)

MAX_SCANS = 24  # on one line: sums and functions that are no quotient of polynomials
MAX_WORK = 20_000  # evaluations of a comparison, of which a scan counts as `_SCAN`

_SCAN, _MAX_ANCHORS = 200, 24
_ORDINARY = 1000  # Further out, a point at which a value cannot be worked out is passed over.
_SATURATED = 100  # From this argument on, 1 + exp(-x) or tanh(x) may not be told from 1.
_EXPONENTIALS = (sympy.exp, sympy.sinh, sympy.cosh, sympy.tanh, sympy.coth, sympy.sech, sympy.csch)


class Undecided(Exception):
    """The solutions cannot be compared reliably."""


@dataclass(frozen=True)
class Difference:
    """Whether the first statement has solutions that the second lacks, and the reverse."""

    extra: bool = False
    missing: bool = False

    def __bool__(self) -> bool:
        return self.extra or self.missing


@lru_cache(maxsize=4096)
def difference(ours: Statement, theirs: Statement) -> Difference:
    """Compare the solution sets over the symbols' domains. Raises Undecided.

    A comparison counts as false where it is undefined. The result is falsy if the sets are equal.
    """
    if ours == theirs or _is_multiple(ours, theirs):
        return Difference()
    search = _Search(ours, theirs)
    with balls.precision(PRECISIONS[-1]):
        try:
            search.run()
        except (Unknown, Undefined):
            search.is_complete = False
    if not (search.extra or search.missing or search.is_complete):
        raise Undecided
    return Difference(search.extra, search.missing)


def equates_coefficients(system: Statement, equation: Statement) -> bool:
    """Whether the system says that the equation holds for every value of a symbol. Raises Undecided.

    So a = 1 and b = 2 does for ax + b = x + 2. One equation never does: y = 0 has lost a solution of xy = 0.
    """
    if not (isinstance(equation, Comparison) and equation.sign == "=" and any(systems(system))):
        return False
    for symbol in sorted(symbols_in(equation) - symbols_in(system), key=str):
        if found := numerator(equation.difference, symbol):
            # A polynomial is zero if it has more roots than its degree.
            values = (sympy.Rational(7 * n + 3, 7) for n in range(found[1].degrees()[0] + 1))
            zeros = (
                Comparison(substitute(equation.difference, {symbol: x}), "=", sympy.S.Zero) for x in values
            )
            if not difference(system, Junction("and", tuple(zeros))):
                return True
    return False


def _is_multiple(ours: Statement, theirs: Statement) -> bool:
    """Whether two equations with complex coefficients differ by a factor. Only polynomial ones are solved."""
    if not (
        isinstance(ours, Comparison) and isinstance(theirs, Comparison) and ours.sign == theirs.sign == "="
    ):
        return False
    ratio = sympy.Mul(ours.difference, sympy.Pow(theirs.difference, -1, evaluate=False), evaluate=False)
    if not ratio.has(sympy.I):
        return False
    moved = substitute(ratio, {s: sympy.Symbol(f"{s.name}'", **s.assumptions0) for s in ratio.free_symbols})
    return equal(ratio, moved) and not equal(ratio, sympy.S.Zero)


class _Search:
    def __init__(self, ours: Statement, theirs: Statement) -> None:
        self.ours, self.theirs = ours, theirs
        self.symbols = sorted(symbols_in(ours) | symbols_in(theirs), key=str)
        self.atoms = {each: each.difference for each in (*comparisons(ours), *comparisons(theirs))}
        self.is_complex = any(each.has(sympy.I) for each in self.atoms.values())
        self.systems = [*systems(ours), *systems(theirs)]
        self.extra = self.missing = self.has_solution = False
        self.is_complete, self.work = True, 0
        self.leads = deque[Place]()  # points from which further lines may lead to a solution

    def run(self) -> None:
        if any(each.has(sympy.floor, sympy.ceiling) for each in self.atoms.values()):
            raise Unknown
        if len(self.symbols) < 2:
            return self.through({}) if self.symbols else self.visit({})
        is_exact = not self.is_complex and all(map(is_rational, self.atoms.values()))
        if not self.is_complex:
            self.search_cells(is_exact)
        has_poles = any(map(denominators, self.atoms.values()))
        if not (is_exact and self.is_complete) or has_poles or any(s.is_integer for s in self.symbols):
            for anchor in _anchors(self.symbols, 3):
                self.through(anchor)
        if not is_exact:
            self.follow_leads()
        return None

    def search_cells(self, is_exact: bool) -> None:
        for first, second in ((self.ours, self.theirs), (self.theirs, self.ours)):
            try:
                points = CellSearch(Junction("and", (first, negated(second))), self.symbols).points()
                for point in points if is_exact else islice(points, 4):
                    self.visit(point, at_poles=False)
                    self.leads.append(point)
                    if self.extra if first is self.ours else self.missing:
                        break
            except Unknown:
                self.is_complete &= not is_exact

    def follow_leads(self) -> None:
        """Search on from near-solutions, since random lines miss a point, a curve or a small circle."""
        for _ in range(_MAX_ANCHORS):
            if self.leads and (self.systems or not self.has_solution) and not (self.extra or self.missing):
                self.through(self.leads.popleft(), at_poles=False)
        # Lines cannot find where two curves cross.
        has_crossing = any(
            sum(len(symbols_of(each.difference)) > 1 for each in system) > 1
            and (self.is_complex or not all(is_rational(each.difference) for each in system))
            for system in self.systems
        )
        self.is_complete &= self.has_solution and not has_crossing

    def through(self, anchor: Place, at_poles: bool = True) -> None:
        """Test the lines through `anchor` along each symbol.

        With `at_poles`, a relation counts as false at its poles. Without, they are skipped, so x = b/a equals
        ax = b.
        """
        for symbol in self.symbols:
            for place in self.places(symbol, anchor):
                if self.extra and self.missing:
                    return
                if self.work > MAX_WORK:
                    raise Unknown
                try:
                    self.visit({**anchor, symbol: place}, at_poles)
                except Unknown:
                    self.is_complete &= bool(abs(place) > _ORDINARY)

    def places(self, symbol: sympy.Symbol, anchor: Place) -> list[Ball]:
        differences = list(self.atoms.values())
        if self.is_complex:
            found = [root for each in differences for root in complex_roots(each, symbol, anchor)]
            return [*found, *between([ZERO])]
        self.work += _SCAN * sum(not numerator(each, symbol) for each in _all_pieces(differences, symbol))
        cuts = critical_points(differences, symbol, anchor)
        self.leads += ({**anchor, symbol: x} for x in cuts.turns[:2] if is_admitted(symbol, x))
        return places_along(symbol, cuts.real)

    def visit(self, point: Place, at_poles: bool = True) -> None:
        """Evaluate both statements at one point, and record any difference. Raises Unknown."""
        if not self.is_complex and not all(is_admitted(*each) for each in point.items()):
            return
        self.work += len(self.atoms)
        evaluator, signs = Evaluator(point, self.is_complex, clears=True), dict[Comparison, int]()
        for atom, expression in self.atoms.items():
            try:
                signs[atom] = _sign(evaluator.value(expression), atom, self.is_complex)
            except Undefined as error:
                if isinstance(error, Pole) and not at_poles:
                    return
        ours, theirs = (
            holds(s, lambda a: a in signs and a.holds_for(signs[a])) for s in (self.ours, self.theirs)
        )
        if ours != theirs and any(_saturates(self.atoms[a], evaluator) for a in signs if not signs[a]):
            return
        if ours and not theirs and not self.counts_as_extra(point):
            self.is_complete = False
            return
        self.extra |= ours and not theirs
        self.missing |= theirs and not ours
        self.has_solution |= ours or theirs
        if not (ours or theirs) and any(signs.get(each) == 0 for system in self.systems for each in system):
            self.leads.append(point)

    def counts_as_extra(self, point: Place) -> bool:
        """Whether an extra solution counts. A complex one does not, unless the truth has complex numbers."""
        is_real = not self.is_complex or all(balls.may_be_zero(balls.inexact(x).imag) for x in point.values())
        return is_real or any(each.difference.has(sympy.I) for each in comparisons(self.theirs))


def _sign(value: Ball, comparison: Comparison, is_complex: bool) -> int:
    if is_complex and comparison.sign not in "=≠":
        raise Unknown
    return balls.sign(abs(value) if is_complex else value)


def _saturates(expression: sympy.Expr, evaluator: Evaluator) -> bool:
    """Whether a zero may be due to underflow, as in tanh(1000) - 1."""
    exponents = [each.args[0] for each in expression.atoms(*_EXPONENTIALS)]
    exponents += [each.exp for each in expression.atoms(sympy.Pow)]
    return any(symbols_of(each) and abs(evaluator.value(each)) > _SATURATED for each in exponents)


def _anchors(symbols: Sequence[sympy.Symbol], count: int) -> list[Place]:
    whole = [symbol for symbol in symbols if symbol.is_integer]
    return [place_of(random_point(symbols, whole, index)) for index in (0, 1, 2, 3, 6, 10, 14, 15)[:count]]


def critical_points(expressions: Sequence[sympy.Expr], symbol: sympy.Symbol, anchor: Place) -> Roots:
    """Find the values of `symbol` between which every expression keeps its sign. Raises Unknown."""
    pieces = _all_pieces(expressions, symbol)
    if sum(not numerator(each, symbol) for each in pieces) > MAX_SCANS:
        raise Unknown
    found = Roots([ZERO])
    for piece in sorted(pieces, key=lambda each: not numerator(each, symbol)):
        own = roots(piece, symbol, anchor, found.real, FINE)
        found.real += own.real
        found.turns += [] if own.real else map(balls.middle, own.turns)
    return found


def _all_pieces(expressions: Sequence[sympy.Expr], symbol: sympy.Symbol) -> list[sympy.Expr]:
    return list(dict.fromkeys(piece for each in expressions for piece in _pieces(each, symbol)))


def _pieces(node: sympy.Expr, symbol: sympy.Symbol) -> Iterator[sympy.Expr]:
    """Yield the subexpressions at whose roots the node may change sign or domain, innermost first."""
    if symbol not in symbols_of(node):
        return
    if numerator(node, symbol):
        yield from (node, *denominators(node))
        return
    for argument in node.args:
        yield from _pieces(argument, symbol)
    if isinstance(node, sympy.asin | sympy.acos | sympy.acosh | sympy.atanh):
        yield from (sympy.Add(node.args[0], edge, evaluate=False) for edge in (-1, 1))
    if isinstance(node, sympy.Max | sympy.Min):
        yield from (minus(a, b) for a, b in combinations(node.args, 2))
    if node.is_Add or (node.is_Function and not isinstance(node, sympy.Abs | sympy.exp)):
        yield node


Landmarks = list[dict[sympy.Expr, sympy.Expr]]


@lru_cache(maxsize=1024)
def boundaries(statement: Statement) -> list[Landmarks]:
    """Some points on the edge of each comparison, and some solutions of each system of equations."""
    symbols, found = sorted(symbols_in(statement), key=str), list[list[Place]]()
    with balls.precision(PRECISIONS[-1]):
        for system in systems(statement):
            with suppress(Unknown, Undefined):
                cuts = [balls.exact(n) / 7 for n in (-9, 4, 15)]
                points = list(islice(CellSearch(Junction("and", tuple(system)), symbols).points(cuts), 64))
                found.append(points[:: len(points) // 12 + 1])
        for comparison in comparisons(statement):
            with suppress(Unknown):
                found.append(list(islice(_zeros(comparison.difference, symbols), 12)))
        return [
            [{s: balls.to_sympy(x) for s, x in each.items()} for each in group] for group in found if group
        ]


def _zeros(expression: sympy.Expr, symbols: Sequence[sympy.Symbol]) -> Iterator[Place]:
    for anchor in _anchors(symbols, 8 if len(symbols) > 1 else 1):
        for symbol in symbols:
            places = in_order(critical_points([expression], symbol, anchor).real)
            for point in ({**anchor, symbol: x} for x in sorted(places, key=lambda x: abs(balls.middle(x)))):
                with suppress(Undefined, Unknown):
                    if Evaluator(point, clears=True).value(expression) == 0:
                        yield point
