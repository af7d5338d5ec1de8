"""What the start of a derivation asks for: perhaps a derivative, an integral, a limit or a sum."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import sympy

from blattwerk.kinds.working.steps import have_same_value
from blattwerk.maths.calculus import Antiderivative, Remainder, with_remainder
from blattwerk.maths.solutions.statements import from_sympy
from blattwerk.maths.values import Value, is_relation

_OPERATORS = (sympy.Derivative, sympy.Integral, sympy.Limit, sympy.Sum, sympy.Product)


@lru_cache(maxsize=2048, typed=True)
def done(line: Value) -> Value:
    """An author's line with its derivatives, integrals, limits and sums worked out."""
    return line.doit() if isinstance(line, sympy.Basic) and line.has(*_OPERATORS) else line


def claim_of(line: Value) -> Value:
    """An author's line as a step is held against it."""
    return from_sympy(done(line)) if is_relation(line) else with_remainder(done(line))


@dataclass(frozen=True)
class DerivationTask:
    start: Value
    goal: Value

    @cached_property
    def operator(self) -> sympy.Expr | None:
        """The outermost one in a start that is a term."""
        nodes = sympy.preorder_traversal(self.start) if isinstance(self.start, sympy.Expr) else ()
        return next((node for node in nodes if isinstance(node, _OPERATORS)), None)

    @property
    def variable(self) -> sympy.Symbol | None:
        if self.operator is None:
            return None
        return self.operator.args[1] if isinstance(self.operator, sympy.Limit) else self.operator.args[-1][0]

    @property
    def antiderivative(self) -> sympy.Symbol | None:
        """The variable of an indefinite integral."""
        is_indefinite = isinstance(self.operator, sympy.Integral) and len(self.operator.limits[-1]) == 1
        return self.variable if is_indefinite else None

    @property
    def order(self) -> sympy.Expr | None:
        """The O(…) of a goal that is a series."""
        return self.goal.getO() if isinstance(self.goal, sympy.Expr) else None

    @property
    def claim(self) -> Value:
        """What every right line says. SymPy's own antiderivative may have too small a domain."""
        if self.order is not None:
            return sympy.Add(done(self.start).removeO(), Remainder(self.order.expr), evaluate=False)
        return claim_of(self.goal if self.antiderivative else self.start)

    @cached_property
    def preparations(self) -> list[sympy.Expr]:
        """What people write down before they apply the operator: its operand, and lower derivatives."""
        if self.operator is None:
            return []
        found = [done(self.operator.args[0])]
        if isinstance(self.operator, sympy.Derivative):
            for variable in self.operator.variables[:-1]:
                found.append(found[-1].diff(variable))
        return found

    def is_preparation(self, value: sympy.Expr) -> bool:
        """For a definite integral, an antiderivative is one too."""
        if isinstance(self.operator, sympy.Integral) and not self.antiderivative:
            primitive = Antiderivative(self.preparations[0], self.variable)
            if have_same_value(value, primitive):
                return True
        return not value.has(Antiderivative) and any(have_same_value(value, e) for e in self.preparations)

    def differ(self, a: Value, b: Value) -> bool | None:
        """Whether two terms of the author's differ. None unless they are antiderivatives or series."""
        if variable := self.antiderivative:
            a, b = (
                Antiderivative(e.diff(variable).doit(), variable) if e.has(sympy.Integral) else done(e)
                for e in (a, b)
            )
            return not have_same_value(a, b, variable)
        if a.has(sympy.Order) or b.has(sympy.Order):
            return not any(have_same_value(claim_of(x), claim_of(y)) for x, y in ((a, b), (b, a)))
        return None
