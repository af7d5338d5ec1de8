"""Numbers as people write them: 2,67, 1.250,5, 1 000, 3.3e-2, 67 %, 4 1/3, 2.666... and periods."""

import re
from fractions import Fraction

from blattwerk.reader.errors import MAX_WORKING_BITS, within
from blattwerk.reader.tree import Ambiguities, Numeral

MIN_SCIENTIFIC_EXPONENT = 3  # 6e23 may be rounded, but 2e2 is exactly 200
_MIXED = re.compile(
    r"([0-9]+)(?: +([0-9]+) */ *([0-9]+)| *\\frac *\{ *([0-9]+) *\} *\{ *([0-9]+) *\})"
    r"(?![0-9]|[.,][0-9]| *[!^])"
)
_PERIOD = r"\\(?:overline|bar|dot)\s*(?:\{\s*[0-9]+\s*\}|[0-9])|(?:[0-9]\u0304)+|[0-9]\u0307|\([0-9]+\)"
# Separators group thousands only where they cannot be the decimal mark.
_GROUPED = r"""[1-9][0-9]{0,2}(?:
      (?:[ '][0-9]{3})+(?![0-9])
    | (?:\.[0-9]{3}){2,}(?![0-9.]) | (?:\.[0-9]{3})+(?=,[0-9])
    | (?:,[0-9]{3}){2,}(?![0-9,]) | (?:,[0-9]{3})+(?=\.[0-9]))"""


def _numeral(whole: str, marks: str) -> re.Pattern[str]:
    return re.compile(
        rf"""(?P<whole>{whole}|(?=\.[0-9]))
        (?:(?P<mark>[{marks}])(?=[0-9]|{_PERIOD})
           (?P<digits>(?:[0-9](?![\u0304\u0307]))*)(?P<period>{_PERIOD})?(?P<dots>\ ?\.{{2,}})?
         | \.(?![.\w])|\.(?=[eE][-+]?[0-9]))?
        (?P<power>\ ?[eE]\ ?(?P<exponent>(?:[-+]\ ?)?[0-9]+)(?![0-9]|[.,][0-9]))?
        (?P<percent>\ *%)?""",
        re.VERBOSE,
    )


_ANYWHERE = _numeral(rf"{_GROUPED}|[0-9]+(?:_[0-9]{{3}})*", ".,")
_AMONG_ARGUMENTS = _numeral("[0-9]+", ".")


def mixed_number(text: str, start: int, forks: Ambiguities) -> tuple[Numeral, int] | None:
    if not (match := _MIXED.match(text, start)):
        return None
    whole, above, below = (int(digits) for digits in match.groups() if digits)
    if not 0 < above < below or (match[4] and forks.other("mixed")):
        return None
    latex = rf"{whole}\frac{{{above}}}{{{below}}}"
    return Numeral(whole + Fraction(above, below), f"{whole} {above}/{below}", latex), match.end()


def numeral(
    text: str, start: int, forks: Ambiguities, *, comma_separates: bool, has_e: bool = False
) -> tuple[Numeral, int] | None:
    """The number at `start`, and where it ends. `has_e` says that e is one of the part's symbols."""
    pattern = _AMONG_ARGUMENTS if comma_separates else _ANYWHERE
    if not (match := pattern.match(text, start)):
        return None
    if (match["period"] or "").startswith("(") and match["digits"] and forks.other("period"):
        match = pattern.match(text, start, match.start("period")) or match  # 0.1(6) as a product
    elif match["exponent"] and _is_factor_e(match, forks, has_e):
        match = pattern.match(text, start, match.start("power")) or match
    return _number(match, forks), match.end()


def _is_factor_e(match: re.Match[str], forks: Ambiguities, has_e: bool) -> bool:
    """Whether the e is Euler's number or a symbol, as in 2e - 1, and not the e of 2.5e -3."""
    power = match["power"].lstrip()
    if " " not in power:
        return bool(re.fullmatch("e[-+][0-9]", power)) and forks.other("euler")
    is_usual = has_e or (not match["digits"] and bool(re.search("[-+] ", power)))
    return is_usual != forks.other("euler")


def _number(match: re.Match[str], forks: Ambiguities) -> Numeral:
    whole, digits = re.sub("[^0-9]", "", match["whole"]) or "0", match["digits"] or ""
    if re.fullmatch("[1-9][0-9]{0,2}[.,][0-9]{3}", match[0]) and forks.other("thousands", "thousands"):
        whole, digits = whole + digits, ""
    period = re.sub("[^0-9]", "", match["period"] or "")
    exponent = _exponent(match)
    within(abs(exponent), MAX_WORKING_BITS // 4)
    exponent -= 2 if match["percent"] else 0
    value = _decimal(whole, digits, period)
    value = value * Fraction(10) ** exponent if exponent else value
    may_be_rounded = not period and (digits or not 0 <= exponent < MIN_SCIENTIFIC_EXPONENT)
    places = len(digits) - exponent if may_be_rounded else None
    text, latex = _spellings(match, f"{whole}.{digits}" if match["mark"] else whole, period)
    cut_off = bool(match["dots"] and not period)
    return Numeral(value, text, latex, places, cut_off, is_scientific=bool(match["exponent"]))


def _exponent(match: re.Match[str]) -> int:
    return int((match["exponent"] or "0").replace(" ", ""))


def _decimal(whole: str, digits: str, period: str) -> Fraction:
    value = Fraction(int(whole + digits), 10 ** len(digits))
    return value + Fraction(int(period), 10 ** len(digits) * (10 ** len(period) - 1)) if period else value


def _spellings(match: re.Match[str], mantissa: str, period: str) -> tuple[str, str]:
    """The numeral as plain text and as LaTeX."""
    text = latex = mantissa
    if period:
        text, latex = f"{text}({period})", rf"{latex}\overline{{{period}}}"
    elif match["dots"]:
        text, latex = f"{text}…", rf"{latex}\ldots"
    if match["exponent"]:
        exponent = _exponent(match)
        text, latex = f"{text}e{exponent}", rf"{latex} \cdot 10^{{{exponent}}}"
    if match["percent"]:
        text, latex = f"{text} %", rf"{latex}\,\%"
    return text, latex
