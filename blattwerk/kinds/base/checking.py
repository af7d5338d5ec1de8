"""`blattwerk.check`: judging one answer against a truth, outside any exercise."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import Any

import sympy

from blattwerk.errors import BlattwerkError
from blattwerk.kinds.base.kind import Kind, Setting, Unclear
from blattwerk.kinds.base.marks import Answer, Note, Reading, Target
from blattwerk.kinds.base.registry import kind_named, kind_names
from blattwerk.kinds.base.strangers import with_strangers_named
from blattwerk.maths.computed import Data, decode
from blattwerk.maths.values import Value
from blattwerk.recorder.plain import Unsupported, encode
from blattwerk.verdicts import Verdict

_IMPRECISE = Fraction(1, 2)
_OF_THE_PART = ("points", "when", "follow_through")  # the decorators take these, and no verdict needs them


@dataclass(frozen=True)
class Check:
    """The verdict on one answer. `share` is its part of the points, with a half for `imprecise`."""

    verdict: Verdict
    reading: Reading | None = None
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
    judge, value = prepared(truth, kind, options)
    targets, reading = [Target(value, "correct", Fraction(1))], None
    text = ""
    try:
        text = answer if isinstance(answer, str) else judge.computed(_as_data(answer))
        if (reading := judge.read(Answer(text))) is None:
            return Check("blank")
        mark = judge.judge(reading, value, targets, _IMPRECISE)
    except Unclear as unclear:
        mark = judge.judge_unclear(with_strangers_named(judge, text, unclear), value, targets, _IMPRECISE)
    reason = mark.note.key if mark.note and mark.verdict == "unreadable" else None
    return Check(mark.verdict, mark.reading or reading, reason, mark.share, mark.note)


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
        chosen = kind_named(name) if name else _best_kind(truth, options)
        kind = chosen.for_truth(truth, _with_symbols(chosen, truth, options))
        kind = kind.bind(Setting(dict, lambda: Random(0)))
        value = kind.accept(truth)
        problem = kind.objection(value)
    except (TypeError, ValueError, LookupError) as error:
        raise BlattwerkError(f"check cannot judge against {truth!s:.80}: {error}.") from error
    if problem:
        raise BlattwerkError(f"check cannot judge this: the truth {problem}")
    return kind.shaped(value), value


def _best_kind(truth: Any, options: Mapping[str, Any]) -> type[Kind]:
    best = max(map(kind_named, kind_names()), key=lambda kind: kind.suits(truth, options))
    if not best.suits(truth, options):
        raise TypeError(f"no kind of answer has such a {type(truth).__name__} as its truth")
    return best


def _with_symbols(kind: type[Kind], truth: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """Supply `symbols` from the truth and the other options, if the kind takes them."""
    if "symbols" in options or "symbols" not in kind.option_names():
        return dict(options)
    return {**options, "symbols": tuple(sorted(_symbols([truth, *options.values()]), key=str))}


def _symbols(value: Any) -> set[sympy.Symbol]:
    if isinstance(value, sympy.Basic | sympy.MatrixBase):
        return set(value.free_symbols)
    return set().union(*map(_symbols, value)) if isinstance(value, list | tuple | set | frozenset) else set()
