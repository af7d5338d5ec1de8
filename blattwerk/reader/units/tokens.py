"""A unit of measurement as one token, such as kg m/s², and what a part says about units."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice, product
from typing import Self

import sympy

from blattwerk.reader.language import pattern
from blattwerk.reader.normalise import normalised
from blattwerk.reader.tree import Name, Node, leaves
from blattwerk.reader.units.conversion import Powers, is_temperature, merged, raised
from blattwerk.reader.units.spellings import UnitMeaning, is_exact, is_word, senses

ANY_UNIT = "*"  # in place of the unit, which a notebook must not give away
_MAX_FACTORS, _MAX_SENSES = 8, 64
_NAME = r"(?:°\s?[CFKc]\b|[°€%]|[^\W\d_]+)"
_FACTOR = pattern(
    rf"(?:(?P<tie>[-.])|\s*(?P<joint>[*/]|<per>\s)?\s*(?P<open>\()?\s*)(?P<name>{_NAME})"
    r"(?:\s*\^\s*(?P<power>[-+]?[0-9](?![0-9]|[.,][0-9])|\(\s*[-+]?[0-9]\s*\)|\{\s*[-+]?[0-9]\s*\})"
    r"|(?P<glued>-?[1-4])\b(?![.,][0-9]|\s*(?P=name)\b))?(?:\s*(?P<close>\)))?"
)
_RECIPROCAL = re.compile(r"1\s*(?=/)")
_DIFFERENCE = re.compile(r"(?:delta|Δ)[_ ]?")
_PRINTED = {"degC": "°C", "degree_Celsius": "°C", "celsius": "°C", "degF": "°F", "degree_Fahrenheit": "°F"}
_PRINTED |= {"degree": "°", "deg": "°", "percent": "%", "ohm": "Ω", "kohm": "kΩ", "Mohm": "MΩ"}


@dataclass(frozen=True)
class Unit(Name):
    """A leaf of the tree. `senses` are what it may mean, usual first: ms is also metre times second."""

    senses: tuple[UnitMeaning, ...]


@dataclass(frozen=True)
class WantedUnit:
    """The unit that a part asks for. `powers` is None where any will do."""

    text: str
    powers: Powers | None
    is_difference: bool = False  # of two temperatures
    of_symbols: tuple[tuple[sympy.Symbol, Powers], ...] = ()


class SymbolsWithUnit(frozenset[sympy.Symbol]):
    """The symbols of a part that asks for a unit. Wherever the reader is given these, it reads units too."""

    wanted: WantedUnit

    @classmethod
    def of(cls, symbols: Iterable[sympy.Symbol], wanted: WantedUnit) -> Self:
        made = cls(symbols)
        made.wanted = wanted
        return made

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SymbolsWithUnit) and self.wanted == other.wanted and super().__eq__(other)

    def __hash__(self) -> int:
        return hash((self.wanted, super().__hash__()))


def wanted_by(symbols: Collection[sympy.Symbol]) -> WantedUnit | None:
    return symbols.wanted if isinstance(symbols, SymbolsWithUnit) else None


def units_in(node: Node) -> Iterator[Unit]:
    return (leaf for leaf in leaves(node) if isinstance(leaf, Unit))


def unit_at(
    text: str, start: int, is_taken: Callable[[str], bool] = lambda word: False
) -> tuple[Unit, int] | None:
    """The longest unit that begins at `start` in normalised text, and where it ends.

    It stops before a word that `is_taken`, such as one of the part's symbols.
    """
    factors: list[re.Match[str]] = []
    at = found.end() if (found := _RECIPROCAL.match(text, start)) else start
    depth = end = complete = 0
    while len(factors) < _MAX_FACTORS and (match := _FACTOR.match(text, at)):
        if is_taken(match["name"]) or not _may_follow(match, factors, depth) or not _senses_of(match):
            break
        factors.append(match)
        depth += bool(match["open"])
        closes = bool(match["close"] and depth)
        depth -= closes
        at = match.end() if closes or not match["close"] else match.start("close")
        if not depth:
            end, complete = at, len(factors)
    if not complete:
        return None
    spelling = text[start:end].strip()
    return Unit(sympy.S.One, spelling, _unit_senses(spelling, factors[:complete])), end


def _senses_of(factor: re.Match[str]) -> tuple[UnitMeaning, ...]:
    return senses(factor["name"].replace(" ", ""))


def _may_follow(match: re.Match[str], earlier: list[re.Match[str]], depth: int) -> bool:
    if not earlier:
        return not match["tie"]
    if match["joint"] or depth:
        return True
    if match["tie"]:  # N-m and N.m, but not 5 V-A/2
        return is_exact(match["name"]) and not earlier[-1]["close"]
    # After a mere space, a word is likelier than a rare unit.
    is_raised = bool(match["power"] or match["glued"])
    return not (match["open"] or is_word(match["name"])) and (is_raised or is_exact(match["name"]))


def _unit_senses(spelling: str, factors: list[re.Match[str]]) -> tuple[UnitMeaning, ...]:
    choices, sign, depth = [], 1, 0
    for factor in factors:
        # As in J/kg K, all that follows a slash is below it. So may be the K of J/kg*K.
        is_times = factor["joint"] == "*" and not depth
        signs = [1, -1] if is_times and sign < 0 else [-1 if factor["joint"] not in (None, "*") else sign]
        sign, depth = signs[0], depth + bool(factor["open"]) - bool(factor["close"])
        choices.append([each for one in signs for each in _raised(factor, one)])
    found = [_product(choice) for choice in islice(product(*choices), _MAX_SENSES)]
    if spelling.isupper() and len(factors) > 1 and not all(is_exact(each["name"]) for each in factors):
        lower = unit_at(spelling.lower(), 0)  # KM/H
        found += lower[0].senses if lower else ()
    return tuple(dict.fromkeys(replace(each, powers=merged(each.powers)) for each in found))


def _raised(factor: re.Match[str], sign: int) -> Iterator[UnitMeaning]:
    """In ms^-1 the exponent belongs to the last unit alone."""
    power = sign * int(re.sub(r"[^-0-9]", "", factor["power"] or factor["glued"] or "1"))
    for sense in _senses_of(factor):
        yield replace(sense, powers=(*raised(sense.powers[:-1], sign), *raised(sense.powers[-1:], power)))


def _product(factors: tuple[UnitMeaning, ...]) -> UnitMeaning:
    powers = tuple(power for each in factors for power in each.powers)
    return UnitMeaning(
        powers, all(each.is_common for each in factors), any(each.is_doubtful for each in factors)
    )


@lru_cache(maxsize=256)
def parse_unit(text: str) -> WantedUnit:
    """An author's unit, such as "m/s**2", or "ΔK" for a difference of temperatures. Raises ValueError."""
    if text == ANY_UNIT:
        return WantedUnit("", None)
    spelling = normalised(text)
    is_difference = bool(_DIFFERENCE.match(spelling))
    spelling = re.sub(r"\w+", lambda word: _PRINTED.get(word[0], word[0]), _DIFFERENCE.sub("", spelling))
    found = unit_at(spelling, 0)
    if found is None or spelling[found[1] :].strip():
        raise ValueError(f'\'{text}\' is no unit that is known here. Write it as in "m/s^2" or "kWh"')
    powers = found[0].senses[0].powers
    return WantedUnit(spelling, powers, is_difference and is_temperature(powers))


@lru_cache(maxsize=256)
def wanted_unit(unit: str, of_symbols: tuple[tuple[sympy.Symbol, str], ...]) -> WantedUnit:
    """A part's `unit` and `symbol_units`. Raises ValueError."""
    declared = tuple((symbol, parse_unit(each).powers or ()) for symbol, each in of_symbols)
    return replace(parse_unit(unit), of_symbols=declared)
