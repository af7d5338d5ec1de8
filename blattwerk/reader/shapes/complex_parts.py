"""A complex number that is given by its two parts: "r = 2, φ = 60°" or "Re = 1, Im = 2"."""

import re
from contextlib import suppress
from dataclasses import replace

import sympy

from blattwerk.reader.errors import Reason, Unreadable
from blattwerk.reader.expression import ScalarReading, read_chain
from blattwerk.reader.language import pattern
from blattwerk.reader.maths_in_text import readable
from blattwerk.reader.meaning import Meaning
from blattwerk.reader.normalise import normalised

_IS = r"(?: ?\(\w\)| \w(?= ?=))? ?(?:[=≈:]|<states>)? ?"
_THEN = r"(?:[,;]? <and> |[,;\n] ?)"
_MAGNITUDE = rf"(?:<article> )?(?:<magnitude>|\|\w\|){_IS}(?P<first>.+?)"
_ANGLE = rf"(?:<article> )?<angle>{_IS}(?P<second>.+?)"
_POLAR = (
    f"{_MAGNITUDE}{_THEN}{_ANGLE}",
    f"{_ANGLE}{_THEN}{_MAGNITUDE}",
    r"(?P<first>[\d.,]+) <at_angle> (?P<second>-?[\d.,]+ ?°)",
)
_CARTESIAN = rf"<real_part>{_IS}(?P<first>.+?){_THEN}<imaginary_part>{_IS}(?P<second>.+)"


def read_complex_parts(text: str, symbols: frozenset[sympy.Symbol]) -> ScalarReading | None:
    """None if the text names no such parts. Each is a rival, since the question may ask for one of them."""
    found = next(filter(None, (pattern(each).fullmatch(text) for each in (*_POLAR, _CARTESIAN))), None)
    if not found:
        return None
    first, second = found["first"], found["second"]
    whole = (_cartesian if found.re is pattern(_CARTESIAN) else _polar)(first, second)
    with suppress(Unreadable):
        if not re.search("[=≈]", whole):
            reading = read_chain(whole, symbols)
            parts = readable([first, second], symbols)
            rivals: list[tuple[Reason, Meaning]] = [("hedge", each.meaning) for each in parts]
            return replace(reading, rivals=(*reading.rivals, *rivals))
    raise Unreadable("prose")


def as_complex_number(first: str, second: str, symbols: frozenset[sympy.Symbol]) -> list[ScalarReading]:
    """What two values may mean together, whatever their names: "a = 1, b = 2" may be 1 + 2i."""
    a, b = (re.split("[=≈]", each)[-1].strip() for each in (first, second))
    found = readable([_cartesian(a, b), _polar(a, b), _polar(b, a)], symbols)
    return [each for each in found if each.meaning.parts and each.meaning.parts[1]]


def _cartesian(real: str, imaginary: str) -> str:
    return f"({real}) + ({imaginary})*i"


def _polar(magnitude: str, angle: str) -> str:
    is_numeral = pattern(r"-?[\d.,]+ ?(?:°|rad|<degree>)?").fullmatch(angle)
    magnitude = f"({magnitude})" if re.search("[-+]", magnitude) else magnitude
    return normalised(f"{magnitude}∠{angle if is_numeral else f'({angle})'}")
