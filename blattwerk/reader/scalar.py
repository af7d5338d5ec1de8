"""Reading one number or formula: as mathematics if it is that, and else as a sentence."""

import re
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, partial

import sympy

from blattwerk.reader.errors import MAX_CHARACTERS, MAX_MEMBERS, Reason, Unreadable, within
from blattwerk.reader.expression import ScalarReading, agree, read_chain, read_expression
from blattwerk.reader.language import pattern
from blattwerk.reader.maths_in_text import listed_values, readable
from blattwerk.reader.meaning import Meaning
from blattwerk.reader.sentence import read_sentence
from blattwerk.reader.shapes.complex_parts import read_complex_parts
from blattwerk.reader.shapes.piecewise import read_cases
from blattwerk.reader.surrounding_words import Expected, gives_up, understand
from blattwerk.reader.tree import Node, Numeral, integer, operation
from blattwerk.reader.units.tokens import wanted_by
from blattwerk.reader.vocabulary import INFINITY

# With three places it may be thousands, and with twelve a float. The grammar notes both.
PLAIN_NUMBER = re.compile(r"(-?)([0-9]{1,20})(?:[.,]([0-9]{1,2}|[0-9]{4,11})|/([1-9][0-9]{0,20}))?")
# The brackets of P(X ≤ 3) or L(w = 1) only name what is asked for, whatever signs and words they hold.
_EVENT = r"(?<=[^\W\d])[(\[](?=[^()\[\]]*(?:[<>≤≥≠=]|<negation>|<or>))[^()\[\]]*[)\]](?=.*(?:[=≈:]|<states>))"
_LIMIT = rf"(?:<as>|[,(])\s*\w\s*(?:→|<tends_to>)\s*(?:{INFINITY})\s*\)?"
_LIST = re.compile(r"\[[^\[\]]*,[^\[\]]*\]|\{[^{}]*,[^{}]*\}")
# Of "f(x) = … + O(x³)", only the polynomial is read.
_SERIES = re.compile(r"(?:[^=≈]*[=≈])?([^=≈]+?)\s*\+\s*[Oo] ?\((?:[^()]|\([^()]*\))*\)")
_LIM = re.compile(r"Lim_\{(?:[^{}]|\{[^{}]*\})*\} ?")  # Before one value, it is only a label.
SCALAR = Expected(MAX_CHARACTERS, reads_sentences=True)
_NO_NUMBER = ("nan", "NaN", "zoo")


def read_scalar(
    typed: str,
    symbols: Collection[sympy.Symbol] = (),
    read: Callable[[str], ScalarReading] | None = None,
    has_units: bool = False,
) -> ScalarReading | None:
    """Read a whole answer. None if it is blank. Raises Unreadable. `read` may replace `read_value`."""
    read = read or partial(read_value, symbols=frozenset(symbols))
    if PLAIN_NUMBER.fullmatch(typed):
        return read(typed)
    expected = replace(SCALAR, has_units=has_units)
    return understand(typed, read, expected, partial(_formula_that_gives_up, symbols=symbols))


def _formula_that_gives_up(text: str, symbols: Collection[sympy.Symbol]) -> ScalarReading | None:
    """Read N/A as a quotient, and not as giving up, if the part has these symbols."""
    with suppress(Unreadable):
        return read_expression(text, symbols) if symbols and gives_up(text) else None
    return None


def read_value(text: str, symbols: frozenset[sympy.Symbol] = frozenset()) -> ScalarReading:
    """Read normalised text that states one value: an answer, or one of its members. Raises Unreadable."""
    within(len(text), 2 * MAX_CHARACTERS)
    result = _cached(text, symbols)
    if isinstance(result, Unreadable):
        raise Unreadable(*result.args)
    return result


@lru_cache(maxsize=4096)
def _cached(text: str, symbols: frozenset[sympy.Symbol]) -> ScalarReading | Unreadable:
    try:
        return _read(text, symbols)
    except Unreadable as error:
        return Unreadable(*error.args)  # without its traceback


def _read(text: str, symbols: frozenset[sympy.Symbol]) -> ScalarReading:
    if not wanted_by(symbols) and (numeral := PLAIN_NUMBER.fullmatch(text)):
        return _plain_number(*numeral.groups())
    text = _LIM.sub("Lim ", text)
    if cases := read_cases(text, symbols):
        return cases
    if symbols and all(symbol.name not in "Oo" for symbol in symbols) and (series := _SERIES.fullmatch(text)):
        return _read(series[1], symbols)
    if _LIST.fullmatch(text):
        raise Unreadable("hedge", listed_values(text, symbols))
    if text in _NO_NUMBER:
        raise Unreadable("undefined", ())
    text = pattern(_EVENT).sub("(_)", pattern(_LIMIT).sub(" ", text).strip() or text).replace("⇔", "→")
    try:
        return _read_conclusion(text, symbols)
    except Unreadable as error:
        if error.reason in ("over_limit", "undefined", "chain"):
            raise
        return read_complex_parts(text, symbols) or read_sentence(text, symbols, error.note)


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
    """Read text with arrows. In 24c − 18 = 0 → c = 3/4 the last step is the answer.

    An arrow may also lead from the answer to a remark, as in k = 5 → MSE = 6. So each earlier value is a
    rival, and a person decides if one of those is right. An arrow that only rounds, as in 8/3 → 2,7, counts
    as =. In k → 0: 5 it belongs to a limit.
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
