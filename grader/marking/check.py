"""`blattwerk.check`: judging one answer against a truth, outside any exercise."""

import json
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from numbers import Complex
from random import Random
from string import ascii_uppercase
from typing import Any

import sympy
from sympy.core.relational import Relational
from sympy.logic.boolalg import BooleanAtom, BooleanFunction

from blattwerk.errors import BlattwerkError
from blattwerk.grader.marking.judge import judge_by_truth
from blattwerk.kinds import Unreadable, make_kind, option_names
from blattwerk.kinds.base.kind import Kind, VariantSetting
from blattwerk.kinds.base.marks import Answer, Reading
from blattwerk.maths.computed import Data, decode
from blattwerk.maths.values import Value, domain, is_relation, is_scalar
from blattwerk.recorder.encoder import Unsupported, encode
from blattwerk.verdicts import Note, Verdict

_COLLECTIONS = (list, tuple, set, frozenset)
_OF_FORMULAS = {"symbols", "antiderivative", "free"}
_TOO_LARGE = ("over_limit", "too_many_entries")
# Options of the decorators that `check` accepts and ignores.
_OF_THE_PART = ("points", "when", "follow_through")


@dataclass(frozen=True)
class Check:
    """The verdict on one answer. `share` is its part of the points, with a half for `imprecise`."""

    verdict: Verdict
    reading: Reading | None = field(default=None, repr=False)
    reason: str | None = None  # why it is unreadable
    share: Fraction = Fraction(0)
    note: Note | None = None


def check(answer: Any, truth: Any, *, kind: str | None = None, **options: Any) -> Check:
    """Judge a typed or computed answer. The truth's type decides the kind, whose options are taken.

    The answer may use the truth's symbols. Raises BlattwerkError for a truth or an option that cannot
    be judged.

    >>> check("(1|2)", sympy.Matrix([2, 4]), up_to="scale").verdict
    'correct'
    """
    chosen, value = prepared(truth, kind, options)
    try:
        text = answer if isinstance(answer, str) else chosen.data_to_text(_as_data(answer))
    except Unreadable as error:
        return Check("unreadable", None, error.reason, note=error.note)
    mark = judge_by_truth(chosen, Answer(text), value)
    reason = mark.note.key if mark.note and mark.verdict == "unreadable" else None
    reading = None if reason in _TOO_LARGE else mark.reading or _reading(chosen, text)
    return Check(mark.verdict, reading, reason, mark.share, mark.note)


def _reading(kind: Kind, text: str) -> Reading | None:
    try:
        return kind.read(Answer(text))
    except Unreadable:
        return None


def _as_data(answer: Any) -> Data:
    """A computed answer as it would arrive from a notebook."""
    try:
        return decode(json.loads(encode(answer)))
    except (Unsupported, ValueError):
        name = type(answer).__name__
        raise BlattwerkError(f"check takes a text or plain data as the answer, not this {name}.") from None


def prepared(truth: Any, name: str | None, options: Mapping[str, Any]) -> tuple[Kind, Value]:
    """Make the kind that judges a truth, and convert the truth for it."""
    options = {option: value for option, value in options.items() if option not in _OF_THE_PART}
    try:
        name = name or _kind_for(truth, options)
        kind, setting = (
            make_kind(name, **_completed(name, truth, options)),
            VariantSetting(dict, lambda: Random(0)),
        )
        value = kind.for_variant(setting).to_value(truth)
        problem = kind.for_variant(setting).validate(value)
    except (TypeError, ValueError, LookupError) as error:
        raise BlattwerkError(f"check cannot judge against {truth!s:.80}: {error}.") from error
    if problem:
        raise BlattwerkError(f"check cannot judge this: the truth {problem}")
    return kind.for_variant(replace(setting, truth=value)), value


def _is_list(truth: Any, of: Any = object) -> bool:
    return isinstance(truth, list | tuple) and all(isinstance(each, of) for each in truth)


def _is_derivation(truth: Any, options: Mapping[str, Any]) -> bool:
    return _is_list(truth) and len(truth) > 1 and (is_relation(truth[0]) or "leap" in options)


def _is_proposition(truth: Any, options: Mapping[str, Any]) -> bool:
    if isinstance(truth, BooleanFunction):
        return not truth.atoms(Relational)
    is_bare = isinstance(truth, sympy.Symbol) and str(options.get("form")).endswith(("dnf", "cnf", "minimal"))
    # SymPy makes True of p > 0 for a positive p. That is a relation's error, and no tautology.
    has_numbers = any(
        set(domain(each)) - {"real", "commutative"} for each in _symbols(options.get("symbols"))
    )
    return is_bare or (isinstance(truth, bool | BooleanAtom) and not has_numbers)


def _is_partition(truth: Any) -> bool:
    if not isinstance(truth, _COLLECTIONS) or not truth:
        return False
    are_sets = all(isinstance(group, set | frozenset) for group in truth)
    return are_sets or all(_is_list(group, str) for group in truth)


def _are_letters(keys: Any) -> bool:
    return _is_list(keys, str) and bool(keys) and all(len(key) == 1 and "A" <= key <= "Z" for key in keys)


def _are_words(truth: Any) -> bool:
    is_several = isinstance(truth, _COLLECTIONS) and bool(truth) and _is_list(list(truth), str)
    return isinstance(truth, str) or is_several


def _is_grid(truth: Any) -> bool:
    """Whether it is a list, array or matrix with no text in it."""
    if isinstance(truth, sympy.MatrixBase) or getattr(truth, "ndim", 0) > 0:
        return True
    is_list = isinstance(truth, list | tuple | sympy.Tuple)
    return is_list and all(_is_grid(each) or not isinstance(each, Collection) for each in truth)


def _is_column(grid: Any) -> bool:
    return (
        len(grid.shape) == 1 or grid.shape[1] == 1 if hasattr(grid, "shape") else not any(map(_is_grid, grid))
    )


def _is_set(truth: Any) -> bool:
    is_plain = isinstance(truth, set | frozenset) and not any(isinstance(e, str | frozenset) for e in truth)
    return is_plain or isinstance(truth, sympy.Set)


def _is_number(truth: Any) -> bool:
    return is_scalar(truth) or (isinstance(truth, Complex | Decimal) and not isinstance(truth, bool))


# The kind that `check` takes: the first whose test accepts the truth `t` and the options `o`.
KIND_FOR_TRUTH: tuple[tuple[str, Callable[[Any, Mapping[str, Any]], Any]], ...] = (
    ("working", _is_derivation),
    ("groups", lambda t, o: "items" in o or _is_partition(t)),
    ("order", lambda t, o: _are_letters(t) or (_is_list(t, str) and o.keys() & {"options", "after"})),
    ("matrix", lambda t, o: _is_grid(t) and o.get("up_to") == "row_order" and not _is_column(t)),
    ("matrix", lambda t, o: _is_grid(t) and o.get("up_to") == "span"),
    ("table", lambda t, o: _is_grid(t) and (o.keys() & {"rows", "columns"} or hasattr(t, "columns"))),
    ("vector", lambda t, o: _is_grid(t) and ("up_to" in o or _is_column(t))),
    ("matrix", lambda t, o: _is_grid(t)),
    ("logic", _is_proposition),
    ("relation", lambda t, o: is_relation(t)),
    ("set", lambda t, o: _is_set(t)),
    ("word", lambda t, o: _are_words(t)),
    ("formula", lambda t, o: _is_number(t) and (_symbols(t) or o.keys() & _OF_FORMULAS)),
    ("number", lambda t, o: _is_number(t)),
)


def _kind_for(truth: Any, options: Mapping[str, Any]) -> str:
    for name, fits in KIND_FOR_TRUTH:
        if fits(truth, options):
            return name
    raise TypeError(f"no kind of answer has such a {type(truth).__name__} as its truth")


def _completed(name: str, truth: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """Derive from the truth those options that an exercise would have to state, such as `symbols`."""
    found, lacking = dict(options), option_names(name) - options.keys()
    if "symbols" in lacking:
        found["symbols"] = tuple(sorted(_symbols([truth, *options.values()]), key=str))
    if "items" in lacking:
        items = (item for group in truth for item in group)
        found["items"] = sorted(items, key=lambda item: (len(str(item)), str(item)))
    if name == "order":
        keys = options.get("options", truth)
        keys = tuple(keys) if isinstance(keys, str) else keys
        # Keys that are letters stand for themselves, so none may be skipped.
        found["options"] = (
            tuple(ascii_uppercase[: ord(max(keys)) - ord("A") + 1]) if _are_letters(keys) else keys
        )
    return found


def _symbols(value: Any) -> set[sympy.Symbol]:
    if isinstance(value, sympy.Basic | sympy.MatrixBase):
        return set(value.free_symbols)
    return set().union(*map(_symbols, value)) if isinstance(value, list | tuple | set | frozenset) else set()
