"""Personal exercise sheets with exact answers. This is the one public import name.

The names load on first use, so that the command line starts without SymPy.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sympy import Rational, Symbol

    from blattwerk.errors import BlattwerkError
    from blattwerk.generator.model.definition import require
    from blattwerk.generator.model.exercise import Exercise
    from blattwerk.generator.model.rng import Rng
    from blattwerk.grader.marking.check import check
    from blattwerk.maths.datasets import Data
    from blattwerk.maths.values import Number, Numbers, mean

_HOMES = {
    "BlattwerkError": "blattwerk.errors",
    "Data": "blattwerk.maths.datasets",
    "Exercise": "blattwerk.generator.model.exercise",
    "Number": "blattwerk.maths.values",
    "Numbers": "blattwerk.maths.values",
    "Rational": "sympy",
    "Rng": "blattwerk.generator.model.rng",
    "Symbol": "sympy",
    "check": "blattwerk.grader.marking.check",
    "mean": "blattwerk.maths.values",
    "require": "blattwerk.generator.model.definition",
}
__all__ = [
    "BlattwerkError",
    "Data",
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
