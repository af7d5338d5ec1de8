"""Units of measurement. Our own grammar reads them; pint only names and converts them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, lru_cache
from itertools import islice, product
from typing import Any

from blattwerk.reader.language import any_of, pattern, table
from blattwerk.reader.normalise import normalised

Powers = tuple[tuple[str, int], ...]  # pint's name for each unit, and its exponent

_MAX_FACTORS, _MAX_NAME = 8, 30
_NAME = r"(?:°\s?[CF]\b|°|€|[^\W\d_]+)"
_FACTOR = pattern(
    rf"\s*(?P<joint>[*/]|<per>\s)?\s*(?P<open>\()?\s*(?P<name>{_NAME})"
    r"(?:\s*\^\s*(?P<power>[-+]?[0-9]|[({]\s*[-+]?[0-9]\s*[)}])|(?P<glued>-?[1-3])\b)?(?:\s*(?P<close>\)))?"
)
_SPELLINGS = {"°c": "degree_Celsius", "°f": "degree_Fahrenheit", "°": "degree", "€": "euro", "eur": "euro"}
_SPELLINGS |= table("units")
_PREFIXES = {"": "", **table("unit_prefixes")}
_COMPOUNDS: dict[str, Powers] = {
    word: tuple(powers.items()) for word, powers in table("compound_units").items()
}


@dataclass(frozen=True)
class Unit:
    """A unit as it was written. `meanings` are its readings, usual first: ms is also metre times second."""

    text: str
    meanings: tuple[Powers, ...]


@dataclass(frozen=True)
class Conversion:
    """A number in one unit is `factor * number + offset` in the other."""

    factor: Fraction = Fraction(1)
    offset: Fraction = Fraction(0)


def unit_at(text: str, start: int) -> tuple[Unit, int] | None:
    """The longest unit that begins at `start` in normalised text, and where it ends."""
    factors: list[list[Powers]] = []
    at, sign, depth, found = start, 1, 0, None
    while len(factors) < _MAX_FACTORS and (match := _FACTOR.match(text, at)):
        if not _may_follow(match, is_first=not factors, depth=depth) or not _meanings(match["name"]):
            break
        # As in J/kg K, all that follows a slash is below it.
        sign = -1 if match["joint"] not in (None, "*") else 1 if match["joint"] and not depth else sign
        power = sign * int(re.sub(r"[^-0-9]", "", match["power"] or match["glued"] or "1"))
        factors.append(list(_raised(match["name"], power, sign)))
        depth += bool(match["open"])
        closes = bool(match["close"] and depth)
        depth -= closes
        at = match.end() if closes or not match["close"] else match.start("close")
        if not depth:
            meanings = tuple(sum(choice, ()) for choice in islice(product(*factors), 32))
            found = Unit(text[start:at].strip(), meanings), at
    return found


def _may_follow(match: re.Match[str], is_first: bool, depth: int) -> bool:
    if is_first:
        return match["joint"] in (None, "*", "/")
    if match["joint"] or depth:
        return True
    # After a mere space, two symbols that run together spell a word, as "alt" does attolitre and tonne.
    name = match["name"]
    is_word = (
        name.islower() and not (match["power"] or match["glued"]) and list(_meanings(name)) == _pairs(name)
    )
    return not (match["open"] or _is_word(name) or is_word)


def _raised(name: str, power: int, sign: int) -> Iterator[Powers]:
    """In ms^-1 the exponent belongs to the last unit alone."""
    for *front, (last, own) in _meanings(name):
        yield (*((unit, sign * exponent) for unit, exponent in front), (last, own * power))


@lru_cache(maxsize=256)
def parse_unit(text: str) -> Unit:
    """An author's unit, such as "m/s**2". Raises ValueError."""
    plain = re.sub(r"^1\s*(?=/)", "", normalised(text))
    found = unit_at(plain, 0)
    if found is None or plain[found[1] :].strip():
        raise ValueError(f'\'{text}\' is no unit that is known here. Write it as in "m/s^2" or "kWh"')
    return Unit(normalised(text), found[0].meanings[:1])


@lru_cache(maxsize=1024)
def conversion(source: Unit, target: Unit) -> Conversion | None:
    """None if no reading of `source` measures the same thing as `target`."""
    wanted = target.meanings[0]
    if wanted in source.meanings:
        return Conversion()
    return next(filter(None, (_conversion(meaning, wanted) for meaning in source.meanings)), None)


def _conversion(source: Powers, target: Powers) -> Conversion | None:
    import pint

    try:
        ours, theirs = _pint_unit(source), _pint_unit(target)
        roots = [_registry().get_root_units(unit)[1] for unit in (ours, theirs)]
        if ours.dimensionless and roots[0] != roots[1]:
            return None  # To pint, a bit is as good as a radian.
        zero, one, two = (_registry().Quantity(Fraction(x), ours).to(theirs).magnitude for x in range(3))
    except (pint.PintError, TypeError, ValueError, ArithmeticError):
        return None
    is_linear = abs(two - 2 * one + zero) <= abs(one - zero) / 10**9
    return Conversion(Fraction(one - zero), Fraction(zero)) if is_linear else None


def _pint_unit(powers: Powers) -> Any:
    unit = _registry().Unit("")
    for name, exponent in powers:
        # In J/°C a degree is a difference of temperatures.
        is_difference = name in ("degree_Celsius", "degree_Fahrenheit") and powers != ((name, 1),)
        unit *= _registry().Unit(f"delta_{name}" if is_difference else name) ** exponent
    return unit


@lru_cache(maxsize=4096)
def _meanings(word: str) -> tuple[Powers, ...]:
    """What one word may stand for: a unit, its name in a language, or two symbols run together, as in Nm."""
    word = word.replace(" ", "")
    if len(word) > _MAX_NAME:
        return ()
    if (lower := word.lower()) in _COMPOUNDS:
        return (_COMPOUNDS[lower],)
    for prefix, power in table("unit_powers").items():
        if lower.startswith(prefix) and (name := _spelt_out(lower.removeprefix(prefix))):
            return (((name, power),),)
    word = "kB" if word == "KB" else word
    whole = [name for name in (_SPELLINGS.get(lower), _known(word), _spelt_out(lower)) if name]
    single: list[Powers] = [((name, 1),) for name in dict.fromkeys(whole)]
    return (*_pairs(word), *single) if word == "Nm" else (*single, *_pairs(word))


def _pairs(word: str) -> list[Powers]:
    if len(word) > 4 or _is_word(word):
        return []
    pairs = ((_known(word[:cut]), _known(word[cut:])) for cut in range(1, len(word)))
    return [((a, 1), (b, 1)) for a, b in pairs if a and b]


def _spelt_out(word: str) -> str | None:
    """A name in any letter case, with a prefix or plural. Case matters in symbols such as mW."""
    for prefix, english in _PREFIXES.items():
        rest = word.removeprefix(prefix)
        singular = (rest[:-n] for n in (1, 2) if re.fullmatch(any_of("plural"), rest[-n:]))
        for stem in (rest, *singular):
            is_name = word.startswith(prefix) and (len(stem) > 2 or word in ("kg", "km", "cm", "hz"))
            if is_name and (name := _known(english + _SPELLINGS.get(stem, "Hz" if stem == "hz" else stem))):
                return name
    return None


def _known(word: str) -> str | None:
    found = _registry().parse_unit_name(word.replace("μ", "µ"))
    # An unprefixed name comes first, so that min is a minute and no milli-inch.
    prefix, name, _ = min(found, key=lambda each: bool(each[0]), default=("", "", ""))
    return None if name in ("", "pi") else str(prefix + name)


@cache
def _registry() -> Any:
    import pint  # It takes most of a second, which only exercises with units should pay.

    registry: Any = pint.UnitRegistry(non_int_type=Fraction)
    registry.define("euro = [currency]")
    registry.define("eurocent = euro / 100 = ct = Cent")
    return registry


def _is_word(name: str) -> bool:
    """pint knows "am" and "at" as units, but after a unit they are words."""
    return name.islower() and bool(pattern("<no_unit>").fullmatch(name))
