"""The plain data types in which a student's computed value arrives from their notebook."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any, TypeAlias

from blattwerk.recorder.encoder import MAX_BITS, MAX_DEPTH, MAX_ITEMS, MAX_TEXT

Data: TypeAlias = "bool | int | float | complex | str | Exact | list[Data] | dict[Any, Data] | None"


@dataclass(frozen=True)
class Exact:
    """A Fraction, Decimal or SymPy value as it is typed. A student's code wrote it: never evaluate it.

    Sets and relations come as `{-7; 6}`, `]0; 1/4] ∪ [2; oo[`, `ℝ \\ {2}`, `∅`, `y = 3 - 2*x`, `x ≠ 2`
    and `x > 0 and x < 1`.
    """

    text: str


class Array(list[Data]):
    """A NumPy array, SymPy matrix, Series or DataFrame, as nested lists.

    `shape` is what the student's process reported, so check the lists before you rely on it. `rows` holds the
    labels of a Series or DataFrame, and `columns` those of a DataFrame.
    """

    def __init__(
        self,
        items: Iterable[Data],
        shape: tuple[int, ...],
        rows: list[Data] | None = None,
        columns: list[Data] | None = None,
    ) -> None:
        super().__init__(items)
        self.shape, self.rows, self.columns = shape, rows, columns


class Tupled(list[Data]):
    """A tuple."""


class Unordered(list[Data]):
    """A Python set, with its members sorted."""


def decode(sent: object) -> Data:
    """Read what `recorder.encoder.encode` wrote, after `json.loads`. Raises ValueError for anything else."""
    return _data(sent, iter(range(MAX_ITEMS)), 0)


def _data(sent: object, budget: Iterator[int], depth: int) -> Data:
    if depth > MAX_DEPTH or next(budget, None) is None:
        raise ValueError("too large")
    match sent:
        case None | float():
            return sent
        case int() if sent.bit_length() <= MAX_BITS:
            return sent
        case str():
            return _text(sent)
        case {"exact": str(text)}:
            return Exact(_text(text))
        case {"complex": [float(real), float(imaginary)]}:
            return complex(real, imaginary)
    return _collection(sent, budget, depth)


def _collection(sent: object, budget: Iterator[int], depth: int) -> Data:
    def each(items: object) -> list[Data]:
        if not isinstance(items, list):
            raise ValueError("not plain data")
        return [_data(item, budget, depth + 1) for item in items]

    match sent:
        case {"tuple": items}:
            return Tupled(each(items))
        case {"set": items}:
            return Unordered(each(items))
        case {"dict": list(pairs)}:
            return {_key(key): value for key, value in map(each, pairs)}
        case {"array": items, "shape": list(shape), **labels} if _is_shape(shape):
            rows, columns = (each(labels[axis]) if axis in labels else None for axis in ("rows", "columns"))
            return Array(each(items), tuple(shape), rows, columns)
    return each(sent)


def _is_shape(sizes: list[object]) -> bool:
    return len(sizes) <= MAX_DEPTH and all(type(size) is int and 0 <= size <= MAX_ITEMS for size in sizes)


def _key(data: Data) -> object:
    if isinstance(data, dict):
        raise ValueError("not a key")
    return tuple(map(_key, data)) if isinstance(data, list) else data


def _text(text: str) -> str:
    if len(text) > MAX_TEXT:
        raise ValueError("too long")
    # A lone surrogate could not be written to any file.
    return text.encode(errors="replace").decode()


def unwrapped(data: Data) -> Data:
    """Remove the lists and dicts of one entry around a value, as in `[[2.5]]` or `{"n_neighbors": 2}`."""
    while isinstance(data, list | dict) and len(data) == 1:
        (data,) = data.values() if isinstance(data, dict) else data
    return data


def spelt(data: Data) -> str:
    """Spell a computed value as it would be typed, so that both earn the same mark."""
    if isinstance(data, list):
        return f"[{', '.join(map(spelt, data[:30]))}]"
    if isinstance(data, dict):
        pairs = (f"{spelt(key)}: {spelt(value)}" for key, value in list(data.items())[:30])
        return f"{{{', '.join(pairs)}}}"
    if isinstance(data, complex):
        return (
            f"{data.real} {'-' if data.imag < 0 else '+'} {abs(data.imag)}*I" if data.imag else str(data.real)
        )
    if not isinstance(data, Exact):
        return str(data)
    if re.fullmatch(r"-?\d{1,15}/[1-9]\d{0,8}", data.text):
        # round(Fraction(8, 3), 2) is Fraction(267, 100), and the student means 2.67.
        value = Fraction(data.text)
        if 10**8 % value.denominator == 0:
            return f"{Decimal(value.numerator) / value.denominator:f}"
    return data.text
