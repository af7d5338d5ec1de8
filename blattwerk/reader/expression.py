"""Read normalised mathematics: the value that it states, and others that its spelling could mean."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import combinations

import sympy

from blattwerk.maths.evaluation import evaluated
from blattwerk.reader import display
from blattwerk.reader.chain import chain_members, is_label, is_rule, without_caption
from blattwerk.reader.counting import is_lone_p
from blattwerk.reader.errors import MAX_CHARACTERS, Reason, Understood, Unreadable, within
from blattwerk.reader.lexer import masked
from blattwerk.reader.meaning import Meaning
from blattwerk.reader.names import Word, vocabulary
from blattwerk.reader.parser import parse_term
from blattwerk.reader.tree import Forks, Name


@dataclass(frozen=True)
class ScalarReading(Understood):
    """An answer's usual meaning, and its rivals: what else the same spelling could mean."""

    meaning: Meaning
    rivals: tuple[tuple[Reason, Meaning], ...] = ()
    open: bool = False  # A rival is as likely as the meaning.
    chain: tuple[Meaning, ...] = field(default=(), kw_only=True, compare=False)  # all members, if several

    @cached_property
    def value(self) -> sympy.Expr:
        return evaluated(self.meaning.expression)

    def text(self, language: str) -> str:
        return display.text(self.meaning.tree, language)

    def latex(self, language: str) -> str:
        return display.latex(self.meaning.tree, language)


def read_expression(text: str, symbols: Collection[sympy.Symbol] = ()) -> ScalarReading:
    """Read one normalised term, with no label, chain or words around it. Raises Unreadable."""
    within(len(text), MAX_CHARACTERS)
    return read_member(text, vocabulary(frozenset(symbols)))


def read_chain(text: str, symbols: frozenset[sympy.Symbol]) -> ScalarReading:
    """Read `a = b ≈ c`: all members must agree, and the last exact one is judged."""
    readings, whole = _read_members(text, symbols)
    readings = _without_label(readings)
    if not all(agree(a, b) for a, b in combinations(readings + whole, 2)):
        raise Unreadable(
            "chain", readings + [ScalarReading(replace(r.meaning, places=None)) for r in whole], readings[-1]
        )
    judged = ([r for r in readings if r.meaning.places is None] or readings)[-1]
    if len(readings) > 1:
        judged = replace(judged, chain=tuple(each.meaning for each in readings))
    # Where a count is asked for, the 3 in 8/3 ≈ 3 may be the answer.
    counts: list[tuple[Reason, Meaning]] = [("chain", replace(r.meaning, places=None)) for r in whole]
    return replace(judged, rivals=(*judged.rivals, *counts)) if counts else judged


def _read_members(
    text: str, symbols: frozenset[sympy.Symbol]
) -> tuple[list[ScalarReading], list[ScalarReading]]:
    """The members after any labels, and apart from them those rounded to an integer, as in 8/3 ≈ 3."""
    words, chain = vocabulary(symbols), chain_members(text)
    readings: list[ScalarReading] = []
    whole: list[ScalarReading] = []
    for position, (member, approximate) in enumerate(chain, start=1):
        if position == 1 < len(chain) and is_lone_p(member):
            continue
        try:
            member = member if readings else without_caption(member, partial(_parses, words))
            reading = read_member(member, words)
        except Unreadable as error:
            is_name = _is_name(member, error.reason, bool(symbols), is_first=position == 1)
            if readings or position == len(chain) or not is_name:
                raise
            continue
        if approximate and readings and reading.meaning.is_integer and not _is_name_only(readings[-1]):
            whole.append(ScalarReading(replace(reading.meaning, places=0)))
        else:
            readings.append(reading)
    return readings, whole


def _without_label(readings: list[ScalarReading]) -> list[ScalarReading]:
    """Drop the k of k = 3, unless the formula after it holds k as well."""
    first, *others = readings
    if others and _is_name_only(first) and not others[-1].meaning.expression.has(first.meaning.expression):
        return others
    return readings


def read_member(text: str, words: Mapping[str, Word]) -> ScalarReading:
    meaning = Meaning.of(parse_term(text, words, forks := Forks()))
    rivals = []
    for fork, reason in forks.met.items():
        with suppress(Unreadable):
            rivals.append((reason, Meaning.of(parse_term(text, words, Forks(taken=fork)))))
    return ScalarReading(meaning, tuple(rivals), forks.open)


def _parses(words: Mapping[str, Word], text: str) -> bool:
    try:
        parse_term(text, words, Forks())
    except Unreadable:
        return False
    return True


def _is_name(member: str, reason: str, is_formula: bool, is_first: bool) -> bool:
    """Whether an unreadable member only names the value after it, or gives the rule that leads to it."""
    # In σ²/n = σ²/k the first member is a formula with a wrong symbol, and no label.
    if is_formula and re.match(r"[d∂]\s*/\s*[d∂]\w\b", member):
        return True
    if is_formula and reason == "unknown_symbol" and re.search("[-+/]", masked(member)):
        return False
    if reason in ("over_limit", "undefined"):
        return False
    return is_label(member) or (not is_first and not is_formula and is_rule(member))


def _is_name_only(reading: ScalarReading) -> bool:
    return isinstance(reading.meaning.tree, Name)


def agree(a: ScalarReading, b: ScalarReading) -> bool:
    ours, theirs = ([r.meaning, *(rival for _, rival in r.rivals)] for r in (a, b))
    return any(x.agrees_with(y) for x in ours for y in theirs)
