"""Read normalised mathematics: the value that it states, and others that its spelling could mean."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import combinations

import sympy

from blattwerk.maths.safe_simplify import evaluated
from blattwerk.reader import display
from blattwerk.reader.chain import chain_members, is_label, is_rule, is_working, without_caption
from blattwerk.reader.combinatorics import is_lone_p
from blattwerk.reader.dimensional_analysis import measured
from blattwerk.reader.errors import MAX_CHARACTERS, BaseReading, Reason, Unreadable, within
from blattwerk.reader.lexer import masked
from blattwerk.reader.meaning import Meaning, Measure, Scale
from blattwerk.reader.parser import parse_term
from blattwerk.reader.tree import Ambiguities, Name, operation
from blattwerk.reader.units.conversion import SAME
from blattwerk.reader.units.tokens import WantedUnit, units_in, wanted_by
from blattwerk.reader.vocabulary import Word, vocabulary

_PREFERRED = ("unit", None, "unit below")  # the forks that a dimension settles, and the usual reading


@dataclass(frozen=True)
class ScalarReading(BaseReading):
    """An answer's usual meaning, and its rivals: what else the same spelling could mean."""

    meaning: Meaning
    rivals: tuple[tuple[Reason, Meaning], ...] = ()
    open: bool = False  # A rival is as likely as the meaning.
    chain: tuple[Meaning, ...] = field(default=(), kw_only=True, compare=False)  # all members, if several

    @cached_property
    def value(self) -> sympy.Expr:
        """In the part's unit, if it has one."""
        number, scale = evaluated(self.meaning.expression), self.meaning.conversion
        return number if scale == SAME else number * scale.factor + scale.offset

    def text(self, language: str) -> str:
        return display.text(self.meaning.written, language)

    def latex(self, language: str) -> str:
        return display.latex(self.meaning.written, language)


def read_expression(text: str, symbols: Collection[sympy.Symbol] = ()) -> ScalarReading:
    """Read one normalised term, with no label, chain or words around it. Raises Unreadable."""
    within(len(text), MAX_CHARACTERS)
    return read_member(text, vocabulary(frozenset(symbols)), wanted_by(symbols))


def read_chain(text: str, symbols: frozenset[sympy.Symbol]) -> ScalarReading:
    """Read `a = b ≈ c`: all members must agree, and the last exact one is judged."""
    readings, whole = _read_members(text, symbols)
    readings = _without_label(readings)
    if wanted_by(symbols):
        readings, whole = _ending_in_a_quantity(readings, whole)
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
    """Read a chain's members without its labels. Those like the 3 of 8/3 ≈ 3 are returned separately."""
    words, chain = vocabulary(symbols), chain_members(text)
    wanted = wanted_by(symbols)
    if len(chain) > 1 and re.fullmatch("[ij][0-9]", chain[0][0]):  # In i1 = 5, it names a current.
        del chain[0]
    readings: list[ScalarReading] = []
    whole: list[ScalarReading] = []
    for position, (member, approximate) in enumerate(chain, start=1):
        if position == 1 < len(chain) and is_lone_p(member):
            continue
        try:
            member = member if readings else without_caption(member, partial(_parses, words))
            reading = read_member(member, words, wanted)
        except Unreadable as error:
            if wanted and position < len(chain) and error.reason != "over_limit" and is_working(member):
                continue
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


def _ending_in_a_quantity(
    readings: list[ScalarReading], whole: list[ScalarReading]
) -> tuple[list[ScalarReading], list[ScalarReading]]:
    """Settle the units of a chain. If several members have one, the last counts.

    If only one has, as in 100/8 = 12,5 m/s, its unit applies to all.
    """
    quantities = [each for each in (*readings, *whole) if _has_unit(each)]
    if not quantities:
        return readings, whole
    *working, last = quantities
    if not working:
        readings = [each for each in readings if each is last or not _agrees_unitless(each, last)]
        if not readings:
            return [last], []
        return [_in_unit_of(last, each) for each in readings], [_in_unit_of(last, each) for each in whole]
    if clashing := [each for each in working if not _leads_to(each, last)]:
        raise Unreadable("chain", [*clashing, last], last)
    return [last], []


def _agrees_unitless(step: ScalarReading, last: ScalarReading) -> bool:
    """Whether a bare number is the same quantity on its own scale, as in 0,5 = 50 % and arctan(1) = 45°."""
    scales = step.meaning.measure.scales if step.meaning.measure else ()
    own = (
        Measure(step.meaning.tree, (Scale(each.conversion),)) for each in scales if each.conversion != SAME
    )
    return any(replace(step.meaning, measure=each).agrees_converted(last.meaning) for each in own)


def _has_unit(reading: ScalarReading) -> bool:
    return any(units_in(reading.meaning.written))


def _in_unit_of(model: ScalarReading, reading: ScalarReading) -> ScalarReading:
    measure, (unit, *others) = model.meaning.measure, units_in(model.meaning.written)
    if reading is model or measure is None:
        return reading

    def lent(meaning: Meaning) -> Meaning:
        written = meaning.tree if others else operation("mul", meaning.tree, unit)
        return replace(meaning, measure=Measure(written, measure.scales))

    rivals = tuple((reason, lent(rival)) for reason, rival in reading.rivals)
    return replace(reading, meaning=lent(reading.meaning), rivals=rivals)


def _leads_to(step: ScalarReading, last: ScalarReading) -> bool:
    """Whether a step agrees with the result. A calculation may misuse units, as in 36 km/h / 3,6 = 10 m/s."""
    ours, theirs = step.meaning, last.meaning
    if ours.is_calculation and not (ours.measure and ours.measure.fits):
        return True
    as_written = ours.is_calculation and replace(ours, measure=None).agrees_with(theirs)
    return as_written or agree(step, last) or ours.agrees_converted(theirs)


def _read_with_units(text: str, words: Mapping[str, Word], wanted: WantedUnit) -> ScalarReading:
    """Where a unit could stand in two places, as in 1/0,02 s, the part's dimension settles it."""
    tree = parse_term(text, words, forks := Ambiguities(), has_units=True)
    found: dict[str | None, list[Meaning]] = {}
    errors = []
    for fork in (None, *forks.met):
        try:
            found[fork] = measured(parse_term(text, words, Ambiguities(fork), True) if fork else tree, wanted)
        except Unreadable as error:
            errors.append(error)
    fitting = (
        e
        for e in _PREFERRED
        if wanted.powers is not None and e in found and (m := found[e][0].measure) and m.fits
    )
    if (chosen := next(fitting, None)) not in found:
        raise errors[0]
    meaning = found[chosen].pop(0)
    rivals = [(forks.met.get(fork or "", "ambiguous"), each) for fork in found for each in found[fork]]
    return ScalarReading(meaning, tuple(rivals), forks.open)


def read_member(text: str, words: Mapping[str, Word], wanted: WantedUnit | None = None) -> ScalarReading:
    if wanted:
        return _read_with_units(text, words, wanted)
    meaning = Meaning.of(parse_term(text, words, forks := Ambiguities()))
    rivals = []
    for fork, reason in forks.met.items():
        with suppress(Unreadable):
            rivals.append((reason, Meaning.of(parse_term(text, words, Ambiguities(taken=fork)))))
    return ScalarReading(meaning, tuple(rivals), forks.open)


def _parses(words: Mapping[str, Word], text: str) -> bool:
    try:
        parse_term(text, words, Ambiguities())
    except Unreadable:
        return False
    return True


def _is_name(member: str, reason: str, is_formula: bool, is_first: bool) -> bool:
    """Whether an unreadable member only names the value after it, or gives the rule that leads to it."""
    # In σ²/n = σ²/k the first member is a formula with a wrong symbol, and no label.
    if is_formula and re.match(r"[d∂]\w?\s*/\s*[d∂]\w\b", member):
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
