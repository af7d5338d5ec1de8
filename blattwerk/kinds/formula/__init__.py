"""A formula in declared symbols, whose SymPy assumptions are their domains."""

from blattwerk.kinds.formula.kind import Formula, GeneralSolution

__all__ = ["Formula", "GeneralSolution"]
