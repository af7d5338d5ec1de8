"""Exact values: what a given may be, and how one is stored."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from numbers import Integral
from types import GeneratorType
from typing import Any, TypeAlias

import sympy
from sympy.core.relational import Relational
from sympy.core.singleton import Singleton
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.logic.boolalg import Boolean, BooleanAtom, BooleanFunction

from blattwerk.maths.datasets import DataSet

Number: TypeAlias = sympy.Expr
Numbers: TypeAlias = tuple[Number, ...]
Value: TypeAlias = Any  # a SymPy expression or structure, a string, a truth value, None, or a tuple of these

# SymPy's containers of numbers and formulas. `exact` keeps their type.
STRUCTURES = (sympy.MatrixBase, sympy.Tuple, sympy.Set, Relational, BooleanFunction)


def exact(value: Any) -> Value:
    """The value with every number as SymPy's and every list as a tuple, so that `a / b` stays exact."""
    if isinstance(value, sympy.Rational):
        return value
    if type(value) in (tuple, list, GeneratorType):
        return tuple(map(exact, value))
    if value is None or isinstance(value, (str, bool, DataSet)):
        return value
    if type(value) is int:
        return sympy.Integer(value)
    if isinstance(value, (sympy.Expr, *STRUCTURES)):
        return _exact_sympy(value)
    if value is sympy.true or value is sympy.false:
        return bool(value)
    if isinstance(value, Integral):
        return sympy.Integer(int(value))
    if isinstance(value, Fraction):
        return sympy.Rational(value.numerator, value.denominator)
    return _exact_collection(value)


def _exact_sympy(value: Any) -> Value:
    """Freeze a matrix, and refuse floats and SymPy's units."""
    if value.has(sympy.Float):
        raise TypeError(f"{value} holds a float. Use Rational(1, 2), not 0.5 or 1 / 2")
    units = sys.modules.get("sympy.physics.units")  # slow to import, and no value holds a unit without it
    if units and value.has(units.Quantity):
        raise TypeError(f'{value} holds a SymPy unit. Return the bare number, and give the part unit="m/s"')
    if getattr(value, "is_Matrix", False) and not isinstance(value, sympy.ImmutableMatrix):
        return value.as_immutable() if isinstance(value, sympy.MatrixBase) else value.as_explicit()
    return value


def _exact_collection(value: Any) -> Value:
    """Convert an array, set or list. Raises TypeError for anything else."""
    if hasattr(value, "columns"):
        raise TypeError('a DataFrame is no exact value. As a given, write Data(frame, file="data.csv")')
    if hasattr(value, "tolist"):
        return exact(value.tolist())
    if isinstance(value, set | frozenset):
        return tuple(sorted(map(exact, value), key=str))
    if isinstance(value, Iterable) and not isinstance(value, Mapping):
        return tuple(map(exact, value))
    if isinstance(value, float):
        raise TypeError(f"{value} is a float. Use Rational(1, 2), not 0.5 or 1 / 2")
    raise TypeError(f"a {type(value).__name__} is no exact value. Use numbers, formulas, strings and lists")


def from_setting(value: Any, like: Value) -> Value:
    """A pinned given as a sheet's file spells it: 0.25, "0,25" and "1/4" are the same number."""
    if isinstance(like, DataSet):
        raise TypeError("is a data set, which cannot be pinned")
    if isinstance(like, STRUCTURES):
        return _structure_from_setting(value, like)
    if like is not None and isinstance(value, list) != isinstance(like, tuple):
        raise TypeError("must be a list" if isinstance(like, tuple) else "must not be a list")
    if isinstance(value, list):
        return tuple(from_setting(item, like[0] if like else None) for item in value)
    if isinstance(like, str | bool):
        if type(value) is not type(like):
            raise TypeError(f"must be like {like!r}")
        return value
    if not re.fullmatch(r"-?\d{1,30}([.,]\d{1,30})?(e-?\d\d?)?|-?\d{1,30}/[1-9]\d{0,30}", str(value)):
        raise TypeError(f'must be a number such as 3, 0.25 or "8/3", not {value!r}')
    return exact(Fraction(str(value).replace(",", ".")))


def _structure_from_setting(value: Any, like: Value) -> Value:
    if not isinstance(value, list):
        raise TypeError("must be a list")
    members = from_setting(value, None)
    is_flat = not any(isinstance(member, tuple) for member in members)
    if isinstance(like, sympy.MatrixBase):
        if is_flat and 1 in like.shape:
            column = sympy.ImmutableMatrix(members)
            return column if like.cols == 1 else column.T
        widths = {len(row) if isinstance(row, tuple) else 0 for row in members}
        if len(widths) != 1 or 0 in widths:
            raise TypeError("must be a list of rows of the same length, such as [[1, 0], [0, 1]]")
        return sympy.ImmutableMatrix(members)
    if isinstance(like, sympy.Tuple | sympy.FiniteSet):
        return like.func(*members)
    if isinstance(like, sympy.Interval) and is_flat and len(members) == 2:
        return sympy.Interval(*members, like.left_open, like.right_open)
    raise TypeError(f"cannot be pinned to this list, since it is like {like}")


def is_scalar(value: Value) -> bool:
    """Whether a value is one number or formula."""
    return isinstance(value, sympy.Expr) and not value.is_Matrix


def leaves(value: Value) -> Iterator[Value]:
    """The numbers, formulas and strings in a value."""
    if isinstance(value, (tuple, *STRUCTURES)):
        for item in value if isinstance(value, tuple | sympy.MatrixBase) else value.args:
            yield from leaves(item)
    else:
        yield value


def to_json(value: Value) -> Any:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, str | DataSet):
        return {"text": value} if isinstance(value, str) else value.to_json()
    if isinstance(value, tuple):
        return [to_json(item) for item in value]
    return _sympy_to_json(value)


def _sympy_to_json(value: Value) -> Any:
    if isinstance(value, sympy.MatrixBase):
        return {"matrix": [[to_json(entry) for entry in row] for row in value.tolist()]}
    if isinstance(value, BooleanAtom):
        return bool(value)
    if value.is_Rational:
        return str(value.p) if value.q == 1 else f"{value.p}/{value.q}"
    if value.is_Symbol:
        return {"symbol": value.name, "is": domain(value)}
    if value.is_Atom or isinstance(type(value), Singleton):
        return {"constant": type(value).__name__}
    return {"apply": type(value).__name__, "to": [to_json(argument) for argument in value.args]}


def from_json(data: Any) -> Value:
    match data:
        case str():
            return _rational(data)
        case list():
            return tuple(from_json(item) for item in data)
        case None | bool():
            return data
        case {"text": text}:
            return text
        case {"symbol": name, "is": assumptions}:
            return sympy.Symbol(name, **dict.fromkeys(assumptions, True))
        case {"constant": name}:
            return getattr(sympy.S, name)
        case {"csv": _}:
            return DataSet.from_json(data)
        case {"matrix": rows}:
            return sympy.ImmutableMatrix(from_json(rows))
        case {"apply": name, "to": arguments}:
            return _applied(name, from_json(arguments))
    raise ValueError(f"{data!r} is no stored value")


def _applied(name: str, arguments: tuple[Value, ...]) -> Value:
    made: Any = ExprCondPair if name == "ExprCondPair" else getattr(sympy, name, None)
    is_known = isinstance(made, type) and issubclass(made, (sympy.Expr, *STRUCTURES))
    # SymPy would run a string among the arguments as code.
    if not is_known or any(isinstance(leaf, str) for leaf in leaves(arguments)):
        raise ValueError(f"{name} makes no stored value")
    return made(*arguments, evaluate=False) if issubclass(made, Relational) else made(*arguments)


@lru_cache(maxsize=4096)
def _rational(text: str) -> Number:
    return exact(Fraction(text))


@lru_cache(maxsize=256)
def domain(symbol: sympy.Symbol) -> list[str]:
    """The few assumptions from which SymPy derives all the others of this symbol."""
    facts = sorted(name for name, holds in symbol.assumptions0.items() if holds)
    for fact in sorted(facts, key=lambda name: not name.startswith("extended")):
        fewer = [name for name in facts if name != fact]
        if sympy.Symbol(symbol.name, **dict.fromkeys(fewer, True)) == symbol:
            facts = fewer
    return facts


def mean(values: Iterable[Number], weights: Iterable[Number] | None = None) -> Number:
    """The exact mean, weighted if there are weights."""
    values = exact(values)
    if weights is None:
        return sum(values) / sympy.Integer(len(values))
    weights = exact(weights)
    return sum([w * value for w, value in zip(weights, values, strict=True)]) / sum(weights)


def is_relation(value: Value) -> bool:
    """Whether a value is an equation or an inequality, or several joined."""
    return isinstance(value, Boolean) and not isinstance(value, sympy.Expr)
