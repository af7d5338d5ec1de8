"""What an answer could mean if it holds letters that its part does not know, as σ²/n for σ²/k."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import islice, permutations

import sympy

from blattwerk.kinds import Unreadable
from blattwerk.kinds.base.kind import Kind
from blattwerk.kinds.base.marks import Answer
from blattwerk.kinds.base.protocols import HasEntries
from blattwerk.kinds.base.widgets import Line
from blattwerk.maths.values import Value
from blattwerk.reader.normalise import GREEK, normalised
from blattwerk.reader.scalar import SCALAR
from blattwerk.reader.surrounding_words import bare_answer
from blattwerk.reader.vocabulary import vocabulary

MAX_READINGS = 200
MAX_CHARACTERS = 120  # Each reading is parsed and judged.

_NAME = re.compile(
    rf"(?<![^\W\d])(?<!\\)(?:{'|'.join(GREEK)}|[^\W\d_])(?:_\w|[0-9])?(?![^\W\d]|[\u0300-\u036f])"
)
_LABEL = re.compile(r"[^\W\d][\w'*]*(?:\([\w, ]*\))?\s*=")
_CONSTANT = "C"  # Only an antiderivative can be read with it.
_CONSTANTS_OF_NATURE = frozenset("cgGhkR")
_LOOKS_LIKE = {"O": "0", "o": "0", "Π": "π", "î": "i"}
_UNREMARKABLE = ("7/13", "11/17", "19/23", "29/31", "37/41", "43/47")


def with_symbols_named(kind: Kind, text: str, error: Unreadable, known: Iterable[Value] = ()) -> Unreadable:
    """Try each unknown letter as one of the part's symbols or `known` values, and attach those readings.

    For the truth σ²/k, the answer σ²/n has a right reading and goes to a person, while σ/n has none and is
    wrong. If the readings cannot be listed, `error` is returned unchanged.
    """
    if isinstance(kind, HasEntries) and error.readings is None and re.fullmatch(r"[^\W\d]", text.strip()):
        return _as_known_grid(kind, error, known)
    if len(text) > MAX_CHARACTERS or not _is_open(kind, error):
        return error
    text, words = bare_answer(normalised(text), SCALAR).text, vocabulary(frozenset(kind.symbols))
    label = found[0] if (found := _LABEL.match(text)) else ""
    text = text.removeprefix(label)
    names = list(dict.fromkeys(name for name in _NAME.findall(text) if name not in words))
    meanings = list(islice(_meanings(names, kind.symbols, known), MAX_READINGS + 1))
    if not names or "=" in text or len(names) > len(_UNREMARKABLE) or len(meanings) > MAX_READINGS:
        return error
    if kind.unit and not _CONSTANTS_OF_NATURE.isdisjoint(names):
        return error
    if any(_may_mean_more(found, words) for found in _NAME.finditer(text) if found[0] in names):
        return error
    return _read_each(
        kind, [label + _renamed(text, dict(zip(names, m, strict=True))) for m in meanings], error
    )


def _as_known_grid(kind: Kind, error: Unreadable, known: Iterable[Value]) -> Unreadable:
    """Read a lone letter, typed for a vector or matrix, as each of the sheet's known vectors or matrices."""
    grids = []
    for value in known:
        with suppress(TypeError, Unreadable):
            grids += [] if value is None else [kind.read(Answer(kind.to_text(kind.to_value(value))))]
    return Unreadable(error.note, [grid for grid in grids if grid])


def _is_open(kind: Kind, error: Unreadable) -> bool:
    """Whether the error is an unknown letter in a one-line answer.

    In a grid, a letter may also be a unit vector or a whole matrix, so its meanings cannot be listed.
    """
    is_about_a_letter = error.note.key == "unknown_symbol" and error.readings is None
    return is_about_a_letter and isinstance(kind.widget(), Line)


def _read_each(kind: Kind, texts: list[str], error: Unreadable) -> Unreadable:
    readings = []
    for text in texts:
        with suppress(Unreadable):
            readings.append(kind.read(Answer(text)))
        if not readings:
            return error  # Something else is amiss too.
    return Unreadable(error.note, [reading for reading in readings if reading is not None])


def _may_mean_more(name: re.Match[str], words: Collection[str]) -> bool:
    """Whether it may be a function, a power that was typed flat as σ2, or the vector w of w₁ and w₂.

    Between digits it may be a sign, as in 2V3 or 0b10, and above brackets a transpose or complement.
    """
    before = name.string[: name.start()]
    is_called = name.string.startswith(("(", "["), name.end())
    is_above_a_list = before.endswith(("}^", "]^")) or (before.endswith(")^") and name[0] == "T")
    is_sign = (before[-1:].isdigit() and name[0][-1].isdigit()) or is_above_a_list
    return is_called or is_sign or name[0].rstrip("0123456789") in words or f"{name[0]}1" in words


def _meanings(
    names: list[str], symbols: Collection[sympy.Symbol], known: Iterable[Value]
) -> Iterator[tuple[str, ...]]:
    yield _UNREMARKABLE[: len(names)]  # The letters may cancel,
    yield from ((factor,) * len(names) for factor in ("1", "1000"))  # or be a unit, or the k of 23k.
    yield tuple(_LOOKS_LIKE.get(name, "1") for name in names)
    numbers = dict.fromkeys(number for value in known for number in _numbers(value))
    roots = [f"sqrt({number})" for number in numbers if number > 0 and {"σ", "sigma"} & set(names)]
    spare = _UNREMARKABLE[: len(names) - 1] if len(names) < 3 else ()  # for a letter that cancels out
    squares = [f"{symbol.name}^2" for symbol in symbols if len(names) == 1]  # v for σ²
    candidates = [
        *(symbol.name for symbol in symbols),
        *map(str, numbers),
        *roots,
        *squares,
        *spare,
        _CONSTANT,
    ]
    yield from permutations(candidates, len(names))


def _numbers(value: Value) -> Iterator[sympy.Expr]:
    """Yield the numbers that a letter might stand for: a value, a list's entries, and its length."""
    if isinstance(value, tuple | sympy.Tuple | sympy.MatrixBase):
        yield sympy.Integer(len(value))
        yield from (number for entry in value for number in _numbers(entry))
    elif isinstance(value, sympy.Expr) and value.is_number and value.is_extended_real:
        yield value


def _renamed(text: str, meanings: dict[str, str]) -> str:
    return _NAME.sub(lambda found: f"({meanings[found[0]]})" if found[0] in meanings else found[0], text)
