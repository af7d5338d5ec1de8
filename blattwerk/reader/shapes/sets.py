"""Reading a set: `{-7; 6}`, `x = 6 oder x = -7`, `±√2`, `]0; 1/4[`, `0 < x < 0,25`, `ℝ \\ {2}`, `∅`."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from blattwerk.reader import phrases
from blattwerk.reader.errors import Unreadable, within
from blattwerk.reader.expression import ScalarReading
from blattwerk.reader.shapes import pieces
from blattwerk.reader.shapes.pieces import EVERYTHING, Pieces, SetPoint, Span
from blattwerk.reader.shapes.signs import MAX_MEMBERS, comma_spellings, cut, inside, unified, with_each_sign

Read = Callable[[str], ScalarReading]

_SIGNS = "=≈≠<≤>≥"
_NAME = r"\\?[^\W\d_]+(?:_?[\d₀-₉]+|_\{?[\w,/]+\}?|[₀-₉,/]+|\*)?"
_WORDS = r"(?:[^\W\d_]{2,}[\s,]+|[^\W\d_]\s+(?=[^\W\d_]{2}))*"
_LEAD = re.compile(
    rf"(?i){_WORDS}(?:sind|ist|lauten?|liegen bei|liegt bei|bei|für|are|is|at|for|also|so)\b\s*:?\s*"
    r"(?:(?:alle|all) (?=\S+\s*[<≤>≥≠]))?|(?:alle|all) (?=\S+\s*[<≤>≥≠])"
    rf"|{_WORDS}[^\W\d_]+\s*:\s*"
)
_NEGATION = re.compile(r"(?i)\b(?:nicht|not|keine?|no|vielleicht|maybe|perhaps)\b")
_NOTHING = re.compile(
    r"(?i)∅|\{\s*∅?\s*\}|\[\s*\]|(?:es gibt |there (?:is|are) )?(?:keine|no)(?: reellen?| real)?"
    r"(?: (?:lösung|nullstelle|solution|root|zero)(?:en|n|s)?)?"
    r"|(?:die |the )?(?:leere menge|empty set|leer|empty)|unlösbar|none"
    r"|(?:es )?gibt (?:es )?(?:keine|nicht)"
)
_ALL = re.compile(r"R|(?i:(?:ganz|alle|all)(?: R| reellen? zahlen| real numbers| reals| x(?:\s*∈\s*R)?)?)")
_HALF_LINE = re.compile(r"R(?=.)(?:_?\{?(0|₀)\}?)?(?:[\^_]?\{?([-+⁺⁻<>≤≥])\s*0?\}?)(?:_?\{?(0|₀)\}?)?")
_BUILDER = re.compile(rf"{_NAME}\s*(?:∈\s*R\s*)?[|:](.*)", re.DOTALL)
_NUMERAL = r"-?\d+(?:[./,]\d+)?"
_RANGE = re.compile(
    rf"(?i)(?P<name>{_NAME} )?(?:liegt |lies )?(?:(?P<between>zwischen|between)|von|from) "
    r"(?P<low>[^∧∨]+)(?(between)∧| (?:bis|to) (?:einschließlich |inklusive )?)(?P<high>[^∧∨]+?)"
    r"(?P<closed>,? \(?(?:jeweils |beide |both )?(?:einschließlich|inklusive?|inclusive)\)?)?"
)
_OUTSIDE = re.compile(r"(?i)außer|outside|except")
_ABOUT_ENDS = re.compile(r"(?i)schließlich|schlossen|[ck]lu[sd]|ohne|without|offen|open|closed")
_SPACED_ROW = re.compile(r"-?\d+(?:[.,]\d+)?(?:(?: /)? +-?\d+(?:[.,]\d+)?)+")  # 6 -7, or 6 / -7
_RESPELLINGS: list[tuple[re.Pattern[str], Any]] = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (rf"([(\[{{]\s*{_NUMERAL})\s*\|\s*(?={_NUMERAL}\s*[)\]}}|])", r"\1; "),  # (1|2)
        (r"\b[A-Z](?:_?\d|[₀-₉])?(?=\([^()]*;)", ""),  # the name of the point P(1|2)
        (rf"(=\s*{_NUMERAL})(?: /)? +(?=[^\W\d][\w₀-₉]?\w?\s*=)", r"\1; "),  # x1 = 6 x2 = -7
        (r"^\[[-\d. ]+\]$", lambda row: f"{{{'; '.join(row[0][1:-1].split())}}}"),  # as NumPy prints
        (r"\(\s*[a-z]\s*[,;|]\s*[a-z](?:\s*[,;|]\s*[a-z])?\s*\)\s*[=∈]\s*", ""),  # (x, y) = (1, 2)
        (r"\bx\s*=\s*([^=,;∧∨]+?)\s*(?:[,;] |∧)\s*y\s*=\s*([^=,;∧∨]+?)(?=\s*(?:$|[∨;\n]))", r"(\1; \2)"),
        (r"^(?=[<≤>≥])", "x "),
        (r"[,;]\s*(?=\}$)", ""),
    )
]
_TURNED = str.maketrans("<≤>≥", ">≥<≤")


@dataclass(frozen=True)
class SetMeaning:
    """One way to read a set. If only a `doubtful` one is right, a person decides."""

    pieces: Pieces
    doubtful: bool = False


class Unsolved(Unreadable):
    """An equation or inequality stands where its solutions should."""

    def __init__(self) -> None:
        super().__init__("malformed")


def read_set(text: str, read: Read, variable: str = _NAME) -> list[SetMeaning]:
    """Return the ways to read a set, likeliest first. Raises Unreadable.

    `read` reads one value, and `variable` is the pattern of the names that may stand for the unknown.
    """
    text, read = unified(text).rpartition("⇔")[2].strip(), cache(read)
    if (lead := _LEAD.match(text)) and not _NEGATION.search(lead[0]):
        text = text[lead.end() :]
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    if in_words := _RANGE.fullmatch(text):
        text = _as_inequality(in_words)
    found: dict[Pieces, SetMeaning] = {}
    errors = []
    for spelling in _spellings(text):
        for reader in _readers(spelling, _Reader(read, variable)):
            try:
                meant = reader.set(spelling)
            except Unreadable as error:
                errors.append(error)
            else:
                within(len(meant), MAX_MEMBERS)
                found.setdefault(meant, SetMeaning(meant, reader.and_is_or))
    if not found:
        raise errors[0]
    return list(found.values())


def _as_inequality(words: re.Match[str]) -> str:
    """The range "von 0 bis 1" has its ends, and "zwischen 0 und 1" only if it says so."""
    name, low, high = words["name"] or "", words["low"], words["high"]
    if phrases.NEGATION.search(name) or _OUTSIDE.match(name) or _ABOUT_ENDS.search(low + high):
        raise Unreadable("prose")
    sign = "<" if words["between"] and not words["closed"] else "≤"
    return f"{low} {sign} x {sign} {high}"


def _spellings(text: str) -> list[str]:
    """The ways to take the commas, and the spaces in a row of numerals."""
    listed = [re.sub(r"(?: /)? +", "; ", text).replace(",", ".")] if _SPACED_ROW.fullmatch(text) else []
    return [*comma_spellings(text), *listed]


def _is_braced_list(text: str) -> bool:
    return text.startswith("{") and bool(cut(inside(text) or "", ",;")[1])


def _readers(text: str, usual: "_Reader") -> list["_Reader"]:
    """`[1, 2]` is an interval, but in Python a list. `x < 1 und x > 2` is often meant as "or"."""
    readers = [usual]
    if text.endswith((")", "]")) and not re.search("[∪∩∖∈]", text):
        readers += [replace(usual, brackets="list"), replace(usual, brackets="tuple")]
    return readers + ([replace(usual, and_is_or=True)] if "∧" in text else [])


@dataclass(frozen=True)
class _Reader:
    read: Read
    variable: str
    brackets: str = "interval"
    and_is_or: bool = False

    def set(self, text: str) -> Pieces:
        if _NOTHING.fullmatch(text):
            return ()
        if len(members := cut(text, "∨\n")[0]) > 1:
            return pieces.union([self.set(member.rstrip(",;")) for member in members if member])
        if label := re.match(rf"(?:{self.variable}|{_NAME}(?=\s*=))\s*([=∈∉])\s*(?=[{{(\[∅R])", text):
            rest = text[label.end() :]
            if not cut(rest, ",;∧")[1] and (label[1] != "=" or self.is_set(rest)):
                return pieces.without([EVERYTHING, self.set(rest)]) if label[1] == "∉" else self.set(rest)
        return self.listed(text) if cut(text, ",;∧")[1] else self.operated(text)

    def is_set(self, text: str) -> bool:
        """`x = (1 + 2)/3` names a value, and `L = (1; 2)` a set."""
        return bool(re.search("[{∅R∪∖,;]", text)) and not text.startswith("Rational")

    def listed(self, text: str) -> Pieces:
        members, signs = cut(re.sub(r"[,;]\s*∧", "∧", text), ",;∧")
        if {",", ";"} <= set(signs):
            raise Unreadable("ambiguous")
        plain = replace(self, brackets="tuple") if all(m.startswith("(") for m in members) else self
        reader = plain if "∧" not in signs or self.brackets == "tuple" else self
        sets = [reader.set(member) for member in members if member or len(members) > 2]
        is_conditions = all(re.search("[≠<≤>≥∈∉]", member) for member in members)
        if not is_conditions or self.and_is_or:
            return pieces.union(sets)
        common = pieces.intersection(sets)
        return common if common or "∧" in signs else pieces.union(sets)

    def operated(self, text: str) -> Pieces:
        for sign, combine in (("∪", pieces.union), ("∖", pieces.without), ("∩", pieces.intersection)):
            if len(members := cut(text, sign)[0]) > 1:
                return combine([self.set(member) for member in members])
        if _ALL.fullmatch(text):
            return EVERYTHING
        if half := _HALF_LINE.fullmatch(text):
            is_closed = half[1] or half[3] or half[2] in "≤≥"
            return self.bounded(("<≤" if half[2] in "-⁻<≤" else ">≥")[bool(is_closed)], "0")
        inner = inside(text)
        return self.condition(text) if inner is None else self.bracketed(text[0] + text[-1], inner)

    def bracketed(self, brackets: str, inner: str) -> Pieces:
        if brackets == "{}":
            builder = _BUILDER.fullmatch(inner)
            if len(members := cut(inner, ",;")[0]) > 1 and any(map(_is_braced_list, members)):
                raise Unreadable("malformed", ())  # A set of sets is no set of numbers.
            return self.set(builder[1].strip()) if builder else replace(self, brackets="tuple").set(inner)
        members, signs = cut(inner, ",;")
        if not signs or re.search("[∨∧∪∩∖]", inner):
            return self.set(inner)
        if len(members) == 2 and self.brackets == "interval" and not cut(members[0], ",;")[0][0].count(","):
            return self.interval(members[0], members[1], brackets[0] == "(", brackets[1] == ")")
        if brackets not in ("()", "[]") or "∞" in inner:
            raise Unreadable("malformed")
        if self.brackets == "tuple" and brackets == "()":
            return (SetPoint(tuple(map(self.read, members))),)
        return replace(self, brackets="tuple").listed(inner)

    def interval(self, low: str, high: str, left_open: bool, right_open: bool) -> Pieces:
        start = None if re.fullmatch(r"-\s*∞", low) else self.read(low)
        end = None if re.fullmatch(r"\+?\s*∞", high) else self.read(high)
        span = Span(start, end, left_open or start is None, right_open or end is None)
        numbers = [each.meaning.number for each in (start, end) if each and each.meaning.number is not None]
        if any(each and each.meaning.number is None and each.value.is_number for each in (start, end)):
            raise Unreadable("undefined")
        if len(numbers) == 2 and numbers[0] > numbers[1]:
            raise Unreadable("ambiguous")
        return pieces.union([(span,)])

    def condition(self, text: str) -> Pieces:
        """A value, `x = 6`, or comparisons in which the unknown stands alone."""
        sides, signs = cut(text, _SIGNS)
        if len(signs) > 1 and signs[0] in "<≤>≥" and signs[-1] in "=≈":  # x < 2/8 = 0,25
            sides[-2:] = [f"{sides[-2]} {signs.pop()} {sides[-1]}"]
        return self.points(sides, signs) if set(signs) <= set("=≈") else self.compared(sides, signs)

    def points(self, sides: list[str], signs: list[str]) -> Pieces:
        is_equation = signs and re.search(r"[-+^²*]|^\d", sides[0]) and re.search(r"[a-zα-ω]\b", sides[0])
        if is_equation and sides[-1] == "0":
            raise Unsolved
        return tuple(SetPoint((self.read(each),)) for each in with_each_sign(self.unlabelled(sides, signs)))

    def compared(self, sides: list[str], signs: list[str]) -> Pieces:
        unknown = next((at for at, side in enumerate(sides) if self.is_unknown(side)), None)
        if unknown is None or len(sides) > 3 or (len(sides) == 3 and unknown != 1):
            raise Unsolved if len(sides) <= 3 and all(sides) else Unreadable("malformed")
        bounds = [(sign.translate(_TURNED), side) for sign, side in zip(signs[:unknown], sides, strict=False)]
        bounds += zip(signs[unknown:], sides[unknown + 1 :], strict=True)
        bound = self.mirrored if sides[unknown].startswith(("|", "abs")) else self.bounded
        sets = [bound(sign, side) for sign, side in bounds]
        return sets[0] if len(sets) == 1 else self.between(sets)

    def unlabelled(self, sides: list[str], signs: list[str]) -> str:
        is_named = signs and re.fullmatch(self.variable, sides[0]) and sides[0] not in ("pi", "π")
        start = 1 if is_named else 0
        return " ".join(
            f"{sign} {side}" for sign, side in zip(["", *signs[start:]], sides[start:], strict=True)
        )

    def is_unknown(self, side: str) -> bool:
        name = re.sub(r"^\|\s*(.*?)\s*\|$|^abs\((.*)\)$", r"\1\2", side)
        return bool(re.fullmatch(self.variable, name)) and name not in ("e", "pi", "π", r"\pi")

    def bounded(self, sign: str, side: str) -> Pieces:
        if sign in "=≈≠":
            points = self.condition(side)
            return pieces.without([EVERYTHING, points]) if sign == "≠" else points
        if sign in "<≤":
            return self.interval("-∞", side, True, sign == "<")
        return self.interval(side, "∞", sign == ">", True)

    def mirrored(self, sign: str, side: str) -> Pieces:
        """For |x|."""
        halves = [self.bounded(sign, side), self.bounded(sign.translate(_TURNED), f"-({side})")]
        return pieces.intersection(halves) if sign in "<≤≠" else pieces.union(halves)

    def between(self, sets: list[Pieces]) -> Pieces:
        """A lower and an upper bound make an interval, also where they are formulas."""
        spans = [piece for each in sets for piece in each if isinstance(piece, Span)]
        lower, upper = [s for s in spans if s.low and not s.high], [s for s in spans if s.high and not s.low]
        if len(spans) == 2 and lower and upper:
            return pieces.union(
                [(Span(lower[0].low, upper[0].high, lower[0].left_open, upper[0].right_open),)]
            )
        return pieces.intersection(sets)
