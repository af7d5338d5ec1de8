"""Encode a student's value as bounded JSON, in the student's process. `maths.computed.decode` reads it."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, KeysView, Mapping, ValuesView
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

MAX_BYTES = 4_000_000
MAX_ITEMS = 100_000
MAX_DEPTH = 20
MAX_TEXT = 100_000
MAX_BITS = 4_000
# A longer denominator comes from a float, as in Fraction(8/3), and is judged as one.
MAX_DENOMINATOR = 10**9


class Unsupported(Exception):
    pass  # The value is too large or is no plain data. The message is its type's name.


class _TooLarge(Exception):
    pass


def encode(value: object, most_items: int = MAX_ITEMS) -> str:
    """Raises Unsupported."""
    with suppress(_TooLarge):
        text = json.dumps(_Encoder(most_items).plain(value, 0))
        if len(text) < MAX_BYTES - 100:
            return text
    raise Unsupported(type(value).__name__)


def is_a(value: object, library: str, *classes: str) -> bool:
    """`isinstance` for a library's classes, without importing the library."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, name) for name in classes))


class _Encoder:
    def __init__(self, most_items: int) -> None:
        self.most_items = most_items
        self.budget: Iterator[int] = iter(range(most_items))

    def plain(self, value: Any, depth: int) -> object:
        if depth > MAX_DEPTH or next(self.budget, None) is None:
            raise _TooLarge
        value = _as_printed(value)
        if value is None or isinstance(value, (bool, float)):
            return value
        if isinstance(value, int):
            if value.bit_length() > MAX_BITS:
                raise _TooLarge
            return value
        if isinstance(value, str):
            return _bounded(value)
        if isinstance(value, complex):
            return {"complex": [value.real, value.imag]}
        return self._array(value, depth) or self._collection(value, depth)

    def _each(self, values: Any, depth: int) -> list[object]:
        return [self.plain(value, depth + 1) for value in values]

    def _array(self, value: Any, depth: int) -> object:
        """None for what is no array."""
        labels = {}
        if is_a(value, "pandas", "Series", "DataFrame"):
            labels["rows"] = self._each(value.index, depth)
            if value.ndim == 2:
                labels["columns"] = self._each(value.columns, depth)
                value = value.astype(object) if len(set(value.dtypes)) > 1 else value
            value = value.to_numpy()
        elif is_a(value, "pandas", "Index") or is_a(value, "pandas.api.extensions", "ExtensionArray"):
            value = value.to_numpy()
        if is_a(value, "sympy", "MatrixBase", "NDimArray"):
            rows = value.tolist()
        elif is_a(value, "numpy", "ndarray"):
            rows = sys.modules["numpy"].asarray(value)
            if max(rows.size, len(rows)) > self.most_items:
                raise _TooLarge
        else:
            return None
        return {"array": self._each(rows, depth), "shape": [int(size) for size in value.shape], **labels}

    def _collection(self, value: Any, depth: int) -> object:
        if isinstance(value, tuple) or is_a(value, "sympy", "Tuple"):
            return {"tuple": self._each(value, depth)}
        if isinstance(value, (list, range, KeysView, ValuesView)):
            return self._each(value, depth)
        if isinstance(value, (set, frozenset)):
            return {"set": self._each(_sorted(value), depth)}
        if isinstance(value, Mapping):
            return {"dict": [self._each(pair, depth) for pair in value.items()]}
        if isinstance(value, (Fraction, Decimal)):
            return {"exact": _bounded(str(value))}
        if is_a(value, "sympy", "Basic"):
            return {"exact": _bounded(_mathematics(value))}
        raise Unsupported(type(value).__name__)


def _as_printed(value: Any) -> Any:
    """The built-in value that a student sees when a library's scalar is printed."""
    if value is Ellipsis or type(value).__name__ in ("MaskedConstant", "NAType"):
        return None
    if is_a(value, "torch", "Tensor"):
        value = value.detach().cpu().numpy()
    if is_a(value, "numpy", "ndarray") and not value.ndim:
        value = value[()]
    if is_a(value, "numpy", "floating"):
        return float(sys.modules["numpy"].format_float_scientific(value))
    if is_a(value, "numpy", "integer", "bool_", "complexfloating"):
        return value.item()
    if is_a(value, "sympy", "Basic", "MatrixBase"):
        return _evaluated(value)
    return float(value) if isinstance(value, Fraction) and _is_from_float(value) else value


def _evaluated(value: Any) -> Any:
    """A SymPy value with its sums, integrals and derivatives worked out, and its floats as floats."""
    sympy = sys.modules["sympy"]
    if value.has(sympy.Sum, sympy.Product, sympy.Integral, sympy.Derivative, sympy.Limit, sympy.Subs):
        value = value.doit()
    if isinstance(value, sympy.MatrixExpr) and not isinstance(value, sympy.MatrixBase):
        return value.doit().as_explicit()
    if isinstance(value, sympy.Float):
        # round(Rational(8, 3), 2) prints as 2.67 but holds 2.669921875.
        return float(value if _is_double(value) else str(value))
    if isinstance(value, sympy.Rational):
        return float(value) if _is_from_float(value) else value
    if isinstance(value, sympy.logic.boolalg.BooleanAtom):
        return bool(value)
    if isinstance(value, sympy.Expr):
        return value.xreplace({r: r.n() for r in value.atoms(sympy.Rational) if _is_from_float(r)})
    return value


def _is_double(number: Any) -> bool:
    """Whether a SymPy Float has at least the 15 digits of a Python float."""
    return len(Decimal(str(number)).as_tuple().digits) >= sys.float_info.dig


def _mathematics(value: Any) -> str:
    """A SymPy value as a student would type it. Only sets and relations differ from how SymPy prints."""
    kind = type(value).__name__
    joints = {"Union": " ∪ ", "Intersection": " ∩ ", "Complement": " \\ ", "And": " and ", "Or": " or "}
    joints.update({"Equality": " = ", "Unequality": " ≠ "})
    if kind in joints:
        nested = ("Union", "Intersection", "Complement", "And", "Or", "Xor")
        texts = ((_mathematics(each), type(each).__name__ in nested) for each in value.args)
        return joints[kind].join(f"({text})" if is_nested else text for text, is_nested in texts)
    if kind == "FiniteSet":
        return "{" + "; ".join(map(_mathematics, value.args)) + "}"
    if kind == "Interval":
        left, right = "]" if value.left_open else "[", "[" if value.right_open else "]"
        return f"{left}{value.start}; {value.end}{right}"
    return {"EmptySet": "∅", "Reals": "ℝ"}.get(kind) or str(value)


def _is_from_float(value: Any) -> bool:
    denominator = value.denominator if isinstance(value, Fraction) else value.q
    return bool(denominator > MAX_DENOMINATOR and 1e-300 < abs(value) < 1e300)


def _sorted(values: Any) -> list[Any]:
    with suppress(TypeError):
        if not any(isinstance(value, frozenset) for value in values):
            return sorted(values)
    return sorted(values, key=lambda value: str(_sorted(value) if isinstance(value, frozenset) else value))


def _bounded(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise _TooLarge
    return text
