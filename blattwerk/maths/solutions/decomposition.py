"""Points at which polynomial equations and inequalities hold, by cylindrical algebraic decomposition.

A linear equation is solved and put into the others. Else one symbol is projected away: over a cell on which
the projection keeps its signs, the polynomials' roots in that symbol neither meet nor vanish. So one point of
each cell is enough, and if none is found there is no solution. Call this inside `with precision(bits)`.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, count, pairwise, product

import sympy

from blattwerk.maths import balls
from blattwerk.maths.balls import ZERO, Ball, Evaluator, Place, TooLarge
from blattwerk.maths.polynomials import MAX_DEGREE, Polynomial, Ring, bounded, coefficients, value_of
from blattwerk.maths.roots import between, in_order, polynomial_roots
from blattwerk.maths.sample_points import admits, symbols_of
from blattwerk.maths.solutions.statements import Comparison, Statement, comparisons

Signs = frozenset[int]
Condition = tuple[Polynomial, Signs]  # the signs that a polynomial may have

MAX_STEPS = 4000
_MAX_CASES = 4  # into which "and" is multiplied out over "or"
_MAX_RESULTANT = 20_000  # terms
_MAX_GAP = 24  # whole numbers between two roots that are all tried
_ANY, _ZERO, _NOT_ZERO = frozenset([-1, 0, 1]), frozenset([0]), frozenset([-1, 1])


def denominators(expression: sympy.Expr) -> list[sympy.Expr]:
    powers = (node for node in sympy.preorder_traversal(expression) if node.is_Pow)
    return [each.base for each in powers if each.exp.is_Rational and each.exp < 0 and symbols_of(each.base)]


def is_rational(expression: sympy.Expr) -> bool:
    """Whether it is a quotient of polynomials in its symbols. Its coefficients may be any numbers."""
    return all(each.is_Symbol or not symbols_of(each) for each in Ring.of([expression]).variables)


def places_along(symbol: sympy.Symbol, cuts: Sequence[Ball]) -> list[Ball]:
    """The cuts and a value in each gap, as far as the symbol's domain has them."""
    places = [*between(cuts), *in_order(cuts)]
    if symbol.is_integer:
        wholes = sorted({int(balls.middle(x).floor()) + step for x in places for step in range(-2, 4)})
        gaps = (range(a, b) for a, b in pairwise(wholes) if b - a <= _MAX_GAP)
        places = list(map(balls.exact, sorted({*wholes, *(n for gap in gaps for n in gap)})))
    return [x for x in places if is_admitted(symbol, x)]


def is_admitted(symbol: sympy.Symbol, value: Ball) -> bool:
    if not symbol.is_integer:
        return admits(symbol, balls.sign(value) / 2)
    whole = balls.middle(value).round()
    return balls.may_be_zero(value - whole) and admits(symbol, int(whole))


class CellSearch:
    """Searches for solutions of one statement. Comparisons that are not `is_rational` are ignored."""

    def __init__(self, statement: Statement, symbols: Sequence[sympy.Symbol]) -> None:
        self.statement, self.symbols, self.steps = statement, symbols, count()
        self.rational = [each.difference for each in comparisons(statement) if is_rational(each.difference)]
        self.ring = Ring.of([*symbols, *self.rational])

    def points(self, cuts: Sequence[Ball] = ()) -> Iterator[Place]:
        """Yield candidate points. If there is a solution away from the poles, one is among them.

        Without "or" in the statement, all are solutions. Cutting each axis at `cuts` yields more points.
        Raises Unknown.
        """
        variables, size = self.ring.context.gens(), len(self.symbols)
        constants = [Evaluator({}, clears=True).value(each) for each in self.ring.variables[size:]]
        always = [(self.ring.quotient(x)[0], _NOT_ZERO) for each in self.rational for x in denominators(each)]
        for symbol, variable in zip(self.symbols, variables, strict=False):
            signs = frozenset(sign for sign in _ANY if symbol.is_integer or admits(symbol, sign / 2))
            always += [(variable, signs)] * (signs != _ANY) + [(variable - cut, _ANY) for cut in cuts]
        for case in self._cases(self.statement):
            for values in self._points([*case, *always], list(range(size)), [ZERO] * size + constants):
                yield dict(zip(self.symbols, values, strict=False))

    def _cases(self, statement: Statement) -> list[list[Condition]]:
        if isinstance(statement, Comparison):
            if not is_rational(statement.difference):
                return [[]]
            above, below = self.ring.quotient(statement.difference)
            signs = frozenset(filter(statement.holds_for, _ANY))
            return [[(above if signs in (_ZERO, _NOT_ZERO) else bounded(above * below), signs)]]
        members = list(map(self._cases, statement.members))
        if statement.word == "or":
            return [case for each in members for case in each]
        if math.prod(map(len, members)) > _MAX_CASES:
            # Only one member is split into its cases. Of the others, every sign is tried.
            split = next(each for each in members if len(each) > 1)
            members = [
                m if m is split or len(m) == 1 else [[(p, _ANY) for c in m for p, _ in c]] for m in members
            ]
        return [[condition for case in each for condition in case] for each in product(*members)]

    def _points(self, given: list[Condition], left: list[int], values: list[Ball]) -> Iterator[list[Ball]]:
        """Extend `values` to points that meet the conditions. `left` indexes the symbols without a value."""
        self._step(len(given))
        conditions = _merged(given)
        is_open = [any(polynomial.degrees()[at] > 0 for at in left) for polynomial, _ in conditions]
        settled = [each for each, has_symbol in zip(conditions, is_open, strict=True) if not has_symbol]
        conditions = [each for each, has_symbol in zip(conditions, is_open, strict=True) if has_symbol]
        if not all(signs for _, signs in conditions) or not _hold(settled, values):
            return
        if not left:
            yield values
            return
        for (equation, signs), at in product(conditions, left):
            if signs == _ZERO and equation.degrees()[at] == 1:
                rest, factor = coefficients(equation, at)
                if not any(factor.degrees()[i] > 0 for i in left) and balls.sign(value_of(factor, values)):
                    yield from self._solved(conditions, left, values, at, (-rest, factor))
                    return
        yield from self._lifted(conditions, left, values)

    def _solved(
        self, conditions: list[Condition], left: list[int], values: list[Ball], at: int, solution: Polynomial
    ) -> Iterator[list[Ball]]:
        above, below = solution
        simpler = [(_substituted(each, at, above, below), signs) for each, signs in conditions]
        for found in self._points(simpler, [i for i in left if i != at], values):
            yield _with(found, at, balls.cleared(value_of(above, found) / value_of(below, found)))

    def _lifted(
        self, conditions: list[Condition], left: list[int], values: list[Ball]
    ) -> Iterator[list[Ball]]:
        at = min(left, key=lambda i: max((each.degrees()[i] for each, _ in conditions), default=0))
        own = [each for each in conditions if each[0].degrees()[at] > 0]
        factors = _factors((each for each, _ in own), at)
        below = [*(each for each in conditions if each[0].degrees()[at] < 1), *self._projection(own, at)]
        for found in self._points(below, [i for i in left if i != at], values):
            lines = ([value_of(each, found) for each in coefficients(factor, at)] for factor in factors)
            cuts = [root for line in lines for root in polynomial_roots(line).real]
            for place in places_along(self.symbols[at], cuts):
                self._step(len(own) or 1)
                if _hold(own, _with(found, at, place)):
                    yield _with(found, at, place)

    def _projection(self, conditions: list[Condition], at: int) -> Iterator[Condition]:
        """McCallum's projection, reduced where an equation must hold: then only its roots matter."""
        equations = [each for each, signs in conditions if signs == _ZERO]
        leader = [each for each in equations if coefficients(each, at)[-1].is_constant()][:1]
        factors = _factors((each for each, _ in conditions), at)
        followed = _factors(leader, at) or factors
        for polynomial, _ in conditions:  # A factor without this symbol may change the sign.
            yield from ((each, _ANY) for each, _ in polynomial.factor()[1] if each.degrees()[at] < 1)
        for factor in followed:
            for coefficient in reversed(coefficients(factor, at)):
                yield coefficient, _ANY
                if coefficient.is_constant() and coefficient:
                    break
            if factor.degrees()[at] > 1:
                yield self._resultant(factor, factor.derivative(at), at), _ANY
        pairs = (pair for pair in combinations(factors, 2) if pair[0] in followed or pair[1] in followed)
        yield from ((self._resultant(a, b, at), _ANY) for a, b in pairs)
        yield from ((self._resultant(a, b, at), _ZERO) for a, b in combinations(equations, 2))

    def _resultant(self, a: Polynomial, b: Polynomial, at: int) -> Polynomial:
        """Compute the resultant. Its size is checked first, since flint cannot be interrupted."""
        self._step(10)
        degree, others = int(a.total_degree() * b.total_degree()), sum(n > 0 for n in (a * b).degrees()) - 1
        sparse = len(a) ** int(b.degrees()[at]) * len(b) ** int(a.degrees()[at])
        if degree > 4 * MAX_DEGREE or min(sparse, math.comb(degree + others, others)) > _MAX_RESULTANT:
            raise TooLarge
        return bounded(a.resultant(b, at))

    def _step(self, amount: int) -> None:
        if any(next(self.steps) > MAX_STEPS for _ in range(amount)):
            raise TooLarge


def _merged(conditions: Iterable[Condition]) -> list[Condition]:
    """Each polynomial once, whatever multiples of it there were, with the signs that all conditions allow."""
    found: dict[str, Condition] = {}
    for polynomial, signs in conditions:
        if not polynomial.is_constant():
            if (1 in signs) == (-1 in signs):
                polynomial = math.prod(each for each, _ in polynomial.factor_squarefree()[1])
            lead = polynomial.leading_coefficient()
            polynomial, signs = polynomial / lead, frozenset(sign * balls.sign(lead) for sign in signs)
        key = str(polynomial)
        found[key] = (polynomial, signs & found[key][1] if key in found else signs)
    return list(found.values())


def _factors(polynomials: Iterable[Polynomial], at: int) -> list[Polynomial]:
    """The irreducible factors that hold this symbol, each once."""
    factors = (factor for each in polynomials for factor, _ in each.factor()[1])
    return list({str(each): each for each in factors if each.degrees()[at] > 0}.values())


def _hold(conditions: Iterable[Condition], values: list[Ball]) -> bool:
    return all(signs == _ANY or balls.sign(value_of(each, values)) in signs for each, signs in conditions)


def _substituted(polynomial: Polynomial, at: int, above: Polynomial, below: Polynomial) -> Polynomial:
    """Substitute above/below for the symbol, and multiply by an even power of `below` to keep the sign."""
    first, *others = reversed(coefficients(polynomial, at))
    for power, coefficient in enumerate(others, start=1):
        first = bounded(first * above + coefficient * below**power)
    return first * below if len(others) % 2 else first


def _with(values: list[Ball], at: int, value: Ball) -> list[Ball]:
    return [*values[:at], value, *values[at + 1 :]]
