"""Read a whole typed answer: as mathematics if it is that, and else through the words around it."""

import re
from collections.abc import Collection
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

import sympy

from blattwerk.reader.errors import MAX_CHARACTERS, MAX_MEMBERS, Reason, Unreadable, within
from blattwerk.reader.expression import ScalarReading, agree, read_chain
from blattwerk.reader.giving_up import gives_up, is_blank
from blattwerk.reader.meaning import Meaning
from blattwerk.reader.normalise import normalised
from blattwerk.reader.phrases import LIMIT
from blattwerk.reader.sentence import read_prose
from blattwerk.reader.spans import listed_values, readable
from blattwerk.reader.tree import Node, Numeral, integer, operation

# With three places it may be thousands, and with twelve a float. The grammar notes both.
PLAIN_NUMBER = re.compile(r"(-?)([0-9]{1,20})(?:[.,]([0-9]{1,2}|[0-9]{4,11})|/([1-9][0-9]{0,20}))?")
# The brackets of P(X ≤ 3) or L(w = 1) only name what is asked for, whatever signs and words they hold.
_EVENT = re.compile(
    r"(?<=[^\W\d])[(\[](?=[^()\[\]]*(?:[<>≤≥≠=]|\b(?:nicht|not|keine?|no|oder|or)\b))[^()\[\]]*[)\]]"
    r"(?=.*(?:[=≈:]|\b(?:ist|beträgt|is)\b))"
)
_LIST = re.compile(r"\s*(?:\[[^\[\]]*,[^\[\]]*\]|\\\{.*,.*\\\})\s*")
_NO_NUMBER = ("nan", "NaN", "zoo")


def read_scalar(text: str, symbols: Collection[sympy.Symbol] = ()) -> ScalarReading | None:
    """None for a blank answer, or one that gives up. Raises Unreadable."""
    within(len(text.strip()), MAX_CHARACTERS)
    # The front is not stripped: a form feed there is the \f of \frac.
    result = _cached(text.rstrip()[-MAX_CHARACTERS - 1 :], frozenset(symbols))
    if isinstance(result, Unreadable):
        raise Unreadable(*result.args)
    return result


@lru_cache(maxsize=4096)
def _cached(text: str, symbols: frozenset[sympy.Symbol]) -> ScalarReading | Unreadable | None:
    try:
        return _read(text, symbols)
    except Unreadable as error:
        return Unreadable(*error.args)  # without its traceback


def _read(text: str, symbols: frozenset[sympy.Symbol]) -> ScalarReading | None:
    if numeral := PLAIN_NUMBER.fullmatch(text):
        return _plain_number(*numeral.groups())
    if _LIST.fullmatch(text):
        raise Unreadable("hedge", listed_values(normalised(text), symbols))
    text = normalised(text)
    within(len(text), 2 * MAX_CHARACTERS)
    # Words that give up are looked for only after parsing, since N/A may be a formula.
    if text in ("None", "Ellipsis") or (not re.search(r"[^\W_]", text) and is_blank(text)):
        return None
    if text in _NO_NUMBER:
        raise Unreadable("undefined", ())
    text = _EVENT.sub("(_)", LIMIT.sub(" ", text).strip() or text)
    try:
        return _read_conclusion(text, symbols)
    except Unreadable as error:
        if gives_up(text):
            return None
        if error.reason in ("over_limit", "undefined", "chain"):
            raise
        return read_prose(text, symbols, error.note)


def _plain_number(sign: str, whole: str, digits: str | None, below: str | None) -> ScalarReading:
    """What the grammar makes of -2,67 or 8/3, without its cost: a matrix has a hundred of them."""
    places = len(digits) if digits else None
    value = Fraction(int(whole + (digits or "")), 10 ** (places or 0))
    spelling = f"{whole}.{digits}" if digits else whole
    tree: Node = Numeral(value, spelling, spelling, places)
    if sign:
        tree, value = operation("neg", tree), -value
    if below:
        tree, value = operation("div", tree, integer(int(below))), value / int(below)
    number = sympy.Rational(value.numerator, value.denominator)
    return ScalarReading(Meaning(tree, number, (value, Fraction(0)), places, cut_off=False))


def _read_conclusion(text: str, symbols: frozenset[sympy.Symbol]) -> ScalarReading:
    """In 24c − 18 = 0 → c = 3/4 the conclusion is the answer. In k → 0: 5 the arrow is a limit's.

    An arrow may also lead from the answer to a remark, as in k = 5 → MSE = 6. So each value before it is a
    rival, and a person decides where one of those is right. One that only rounds, as in 8/3 → 2,7, is an =.
    """
    *working, conclusion = (step.strip() for step in text.split("→"))
    if not (any(working) and conclusion) or ":" in conclusion:
        return read_chain(text, symbols)
    reading = read_chain(conclusion, symbols)
    earlier = readable(working[-MAX_MEMBERS:], symbols)
    if earlier and reading.meaning.places and agree(earlier[-1], reading):
        unrounded = earlier.pop()
        reading = unrounded if unrounded.meaning.places is None else reading
    rivals: list[tuple[Reason, Meaning]] = [("hedge", each.meaning) for each in earlier]
    return replace(reading, rivals=(*reading.rivals, *rivals))
