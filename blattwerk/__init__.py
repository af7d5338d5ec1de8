"""Personal exercise sheets with exact answers. This is the one public import name.

The names load on first use, so that the command line starts without SymPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sympy import Rational, Symbol

    from generator.definition import require
    from generator.errors import BlattwerkError
    from generator.exercise import Exercise
    from generator.rng import Rng
    from generator.values import Number, Numbers, mean
    from grader.typed import check

_HOMES = {
    "BlattwerkError": "generator.errors",
    "Exercise": "generator.exercise",
    "Number": "generator.values",
    "Numbers": "generator.values",
    "Rational": "sympy",
    "Rng": "generator.rng",
    "Symbol": "sympy",
    "check": "grader.typed",
    "mean": "generator.values",
    "require": "generator.definition",
}
__all__ = [
    "BlattwerkError",
    "Exercise",
    "Number",
    "Numbers",
    "Rational",
    "Rng",
    "Symbol",
    "check",
    "mean",
    "require",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'blattwerk' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
