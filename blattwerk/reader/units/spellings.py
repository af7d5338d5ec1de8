"""What one word may stand for as a unit. The part's dimension later picks among these senses."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

from blattwerk.reader.language import any_of, pattern, table
from blattwerk.reader.units.conversion import Powers, dimension, merged, split_name

_MAX_WORD = 30


def _by_symbol(listing: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in listing.split())


_PREFIXES = _by_symbol(
    "f=femto p=pico n=nano μ=micro u=micro m=milli c=centi d=deci da=deca h=hecto k=kilo M=mega G=giga T=tera"
)
# m and M, and p and P, are different prefixes. The others mean the same in either case.
_OTHER_CASE = {each.swapcase(): name for each, name in _PREFIXES.items() if each not in "mMp"}
_WITH_PREFIX = _by_symbol(
    "m=meter g=gram s=second A=ampere K=kelvin mol=mole cd=candela N=newton Pa=pascal J=joule W=watt V=volt "
    "Ω=ohm C=coulomb F=farad H=henry S=siemens T=tesla Wb=weber Hz=hertz Bq=becquerel Gy=gray Sv=sievert "
    "l=liter L=liter bar=bar eV=electron_volt Wh=watt_hour Ah=ampere_hour VA=volt_ampere var=var "
    "cal=calorie rad=radian lm=lumen lx=lux G=si_gauss B=byte b=bit"
)
_WITHOUT_PREFIX = _by_symbol(
    "min=minute h=hour d=day t=metric_ton ha=hectare atm=standard_atmosphere ft=foot mi=mile yd=yard "
    "lb=pound oz=ounce deg=degree rpm=revolutions_per_minute mph=mile_per_hour %=percent €=euro "
    "°C=degree_Celsius °F=degree_Fahrenheit °K=kelvin"
)
_EVERYDAY = {*_WITH_PREFIX.values(), *_WITHOUT_PREFIX.values(), *table("units").values(), "inch"}
_WITHOUT_SIGN = {"C": "degree_Celsius", "F": "degree_Fahrenheit"}
# As in "ein Widerstand von 4,7 K", "2 g" for an acceleration, and "90 m" for a time.
_JARGON = {
    **dict.fromkeys("kK", ("kiloohm",)),
    **dict.fromkeys("gG", ("gravity_981", "gravity_980", "gravity_1000", "standard_gravity")),
    "M": ("megaohm",),
    "R": ("ohm",),
    "m": ("minute",),
}
_BINARY = _by_symbol("kilobyte=kibibyte megabyte=mebibyte gigabyte=gibibyte terabyte=tebibyte")
_INFORMATION = ("bit", "byte")
_RUN_TOGETHER = ("Nm", "Ns", "Ws", "As", "Vs", "Js", "Pas", "Ωm")
_CASE_TELLS = ("nm", "Nm")


@dataclass(frozen=True)
class UnitMeaning:
    """One thing that a unit's spelling may mean."""

    powers: Powers
    is_common: bool = True  # Only a common sense can prove that an answer has the wrong dimension.
    is_doubtful: bool = False  # If only this sense makes an answer right, a person decides.


@lru_cache(maxsize=4096)
def senses(word: str) -> tuple[UnitMeaning, ...]:
    """The likeliest first, and one for each dimension but for doubtful ones.

    So "PS" is a horsepower or a picosecond, "KW" a kilowatt, and "mhz" a millihertz or, doubtfully, a MHz.
    """
    if len(word) > _MAX_WORD:
        return ()
    listed, exact = list(_listed(word)), list(_prefixed(word))
    loose = [UnitMeaning(each, is_common=False) for each in _in_any_case(word)]
    found = [
        *map(UnitMeaning, listed + exact),
        *(UnitMeaning(each) for each in _joined("", [_WITHOUT_SIGN.get(word)])),
        *(each for each in _pairs(word) if each.is_common),
        *_known_to_pint(word),
        *(() if exact or word in _CASE_TELLS else loose),
        *_pairs(word),
    ]
    by_dimension = {dimension(each.powers): each for each in reversed(found)}
    kept = [each for each in dict.fromkeys(found) if by_dimension[dimension(each.powers)] == each]
    doubtful = [] if word in _CASE_TELLS or listed else _doubtful(word, exact)
    doubtful += _joined("", _JARGON.get(word, ()))
    doubtful += _joined("", (_BINARY.get(name) for each in kept for name, _ in each.powers))
    taken = {each.powers for each in kept}
    return (*kept, *(UnitMeaning(each, False, True) for each in dict.fromkeys(doubtful) if each not in taken))


def is_exact(word: str) -> bool:
    """Whether the word is an everyday unit as it is spelt. To pint, "point" and "stone" are units too."""
    names = (split_name(name)[1] for each in senses(word) if each.is_common for name, _ in each.powers)
    return any(name in _EVERYDAY for name in names)


def is_word(word: str) -> bool:
    """pint knows "am" and "at" as units, but after a unit they are words."""
    return word.islower() and bool(pattern("<no_unit>").fullmatch(word))


def _listed(word: str) -> Iterator[Powers]:
    """From the languages' tables. Letter case counts only where it makes another unit, as in pS and MBps."""
    lower = "" if "Bps" in word or any(_prefixed(word)) else word.lower()
    for powers in table("unit_spellings").get(word) or table("unit_spellings").get(lower, ()):
        yield merged(powers.items())
    for prefix, power in table("unit_powers").items():
        if lower.startswith(prefix):
            yield from (((name, power),) for ((name, _),) in _prefixed(lower.removeprefix(prefix)))


def _prefixed(word: str) -> Iterator[Powers]:
    """A symbol as it is spelt, or a name in any letter case. A prefix of one letter keeps its case."""
    if name := _WITHOUT_PREFIX.get(word):
        yield ((name, 1),)
    for find in (_WITH_PREFIX.get, _name):
        for prefix, rest in _cuts(word, _PREFIXES):
            yield from _joined(prefix, [find(rest)])


def _in_any_case(word: str) -> Iterator[Powers]:
    yield from _joined("", (name for each, name in _WITHOUT_PREFIX.items() if each.lower() == word.lower()))
    for prefix, rest in _cuts(word, _PREFIXES | _OTHER_CASE):
        others = (name for symbol, name in _WITH_PREFIX.items() if symbol.lower() == rest.lower())
        names = [_WITH_PREFIX.get(rest), *others, _name(rest)]
        yield from _joined(prefix, names)
        if prefix == "milli":  # There is no millibit.
            yield from _joined("mega", (name for name in names if name in _INFORMATION))


def _doubtful(word: str, exact: list[Powers]) -> list[Powers]:
    """What someone may mean who takes no care of letter case: 10 S for seconds, or 5 MM for millimetres."""
    if exact:
        return [each for each in _in_any_case(word) if dimension(each) != dimension(exact[0])]
    return list(_in_any_case(word.swapcase())) if word.islower() or word.isupper() else []


def _cuts(word: str, symbols: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Each way to take a prefix off the word, as pint's name for it and the rest."""
    yield "", word
    for cut in range(1, len(word)):
        if prefix := symbols.get(word[:cut]) or table("unit_prefixes").get(word[:cut].lower()):
            yield prefix, word[cut:]


def _joined(prefix: str, names: Iterable[str | None]) -> Iterator[Powers]:
    for name in filter(None, names):
        if not prefix or (name in _WITH_PREFIX.values() and not _is_part_of_a_bit(prefix, name)):
            yield ((prefix + name, 1),)


def _is_part_of_a_bit(prefix: str, name: str) -> bool:
    return name in _INFORMATION and prefix in ("femto", "pico", "nano", "micro", "milli", "centi", "deci")


def _name(word: str) -> str | None:
    """The unit of this name, which may be in the plural."""
    lower = word.lower()
    singulars = (lower[:-n] for n in (1, 2) if re.fullmatch(f"s|{any_of('plural')}", lower[-n:]))
    for stem in (lower, *singulars):
        if name := table("units").get(stem):
            return str(name)
        prefix, name = split_name(stem)
        if name and not prefix and (len(stem) > 3 or stem in ("ohm", "bit", "day", "lux", "amp", "sec")):
            return name
    return None


def _known_to_pint(word: str) -> list[UnitMeaning]:
    prefix, name = split_name(word)
    is_plural = word.endswith("s") and not word.islower() and split_name(word[:-1]) == (prefix, name)
    is_odd = prefix and len(word) > 4 and not word.startswith(prefix)  # such as mpoint
    if name in ("", "number_meter") or is_plural or is_odd or _is_part_of_a_bit(prefix, name):
        return []
    return [UnitMeaning(((prefix + name, 1),), is_common=len(word) > 4)]


def _pairs(word: str) -> Iterator[UnitMeaning]:
    """Two symbols that run together, as in kNm. The last is the one that an exponent belongs to."""
    if len(word) > 5 or is_word(word) or word == "nm":
        return
    for cut in range(1, len(word)):
        front, back = word[:cut], word[cut:]
        firsts, lasts = list(_prefixed(front)), list(_prefixed(back))
        if not (firsts and lasts) and any(_prefixed(word)):
            continue  # krad is no kelvin radian.
        is_common = word.endswith(_RUN_TOGETHER) and len(back) == 1 and bool(firsts)
        for first, last in product(firsts or _in_any_case(front), lasts or _in_any_case(back)):
            yield UnitMeaning((*first, *last), is_common)
