"""Reading a set: `{-7; 6}`, `x = 6 oder x = -7`, `±√2`, `]0; 1/4[`, `0 < x < 0,25`, `ℝ \\ {2}`, `∅`."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from blattwerk.reader.errors import MAX_LISTED, Unreadable, within
from blattwerk.reader.expression import ScalarReading
from blattwerk.reader.language import LETTER, pattern
from blattwerk.reader.lexer import decimal_commas, with_each_sign
from blattwerk.reader.normalise import rewritten
from blattwerk.reader.parser import parse_layout
from blattwerk.reader.shapes import set_pieces
from blattwerk.reader.shapes.grids import range_ends
from blattwerk.reader.shapes.set_pieces import EVERYTHING, Pieces, TypedInterval, TypedPoint
from blattwerk.reader.surrounding_words import unsure
from blattwerk.reader.tree import Bracketed, Joined, Layout, Negated, enclosed, joined_by, members, signs_in
from blattwerk.reader.vocabulary import FUNCTIONS, INFINITY
from blattwerk.verdicts import Note

ReadValue = Callable[[str], ScalarReading]
_LISTS = ("SEMICOLON", "COMMA", "AND")
_OPERATIONS = {
    "UNION": set_pieces.union,
    "WITHOUT": set_pieces.without,
    "INTERSECTION": set_pieces.intersection,
}
_NAME = r"[^\W\d_]+(?:_?\d+(?:[,/]_?\d+)?|_\{?[\w,/]+\}?|\^?\*)?"
_NUMERAL = r"-?\d+(?:[./,]\d+)?"
_DECIMAL = r"-?\d+(?:[.,]\d+)?"
_NOTHING = r"∅|\{\s*∅?\s*\}|\[\s*\]|<nothing>"
_EVERYTHING = r"R|<all>(?: R| <reals>| x(?:\s*∈\s*R)?)?"
_HALF_LINE = re.compile(r"R(_?0)? ?[\^_]?[({]?([-+<>≤≥])(?:(?<![-+])\s*0)?[)}]?(_?0)?")
_BUILDER = re.compile(rf"{_NAME}\s*(?:∈\s*R\s*)?[|:](.*)", re.DOTALL)
_RANGE = (
    rf"(?:(?P<name>{_NAME}) )?(?:<states> )?(?:(?P<between><between>)|<from>) (?P<low>.+?)"
    r"(?(between) <and> | <to> (?:<inclusive> )?)"
    r"(?P<high>(?:(?!<and>|<or>).)+?)(?P<closed>,? \(?<inclusive>\)?)?"
)
_SPACED_ROW = re.compile(rf"{_DECIMAL}(?:(?: /)? +{_DECIMAL})+")  # 6 -7, or 6 / -7
_A_SET = r"(?=[{∅]|R\b|R_|[(\[]+(?:[^()\[\]]|\([^()]*\))*[,;])"
_SET_END = (
    r"(?<![^\W\d])I?(R(?:_0)?(?:\^?[({]?\+[)}]?|\^[({]?-[)}]?)?(?:_0)?)"
    r"|((?:^|(?<=[=∈∪∩∖] )|(?<=[=∈∪∩∖]))\{[^{}]*\}"
    r"|[(\[](?:[^()\[\]]|\([^()]*\))*(?:[,;][^()\[\]]*\]|;[^()]*\)))"
)
_SPELLINGS = (
    (rf"(?:{_SET_END}) ?(?:[-/]|<minus>) ?{_A_SET}", r"\1\2 ∖ "),
    (r"(?<=\S) \(<multiplicity>\)", ""),
    (r"^<all> (?=\S+\s*[<≤>≥≠])", ""),
    (r"(?<=[^\W\d])_?\{?[12][,/]_?[2-4]\}?(?=\s*=)", ""),  # x₁,₂ = …
    (rf"([(\[{{]\s*{_NUMERAL})\s*\|\s*(?={_NUMERAL}\s*[)\]}}|])", r"\1; "),  # (1|2)
    (r"(?<![)\]])\b(?:[A-Z](?:_?\d)?(?=\([^()]*;)|P(?=\([^()]*,))", ""),  # the name of the point P(1|2)
    (rf"([=≈]\s*{_NUMERAL})(?: /)? +(?=[^\W\d]\w{{0,2}}\s*[=≈])", r"\1; "),  # x1 = 6 x2 = -7
    (r"\(\s*[a-z]\s*[,;|]\s*[a-z](?:\s*[,;|]\s*[a-z])?\s*\)\s*[=∈]\s*", ""),  # (x, y) = (1, 2)
    (
        r"\bx\s*=\s*([^=,;∧∨]+?)\s*(?:[,;]|∧|<and>)"
        r"\s*y\s*=\s*([^=,;∧∨]+?)(?=\s*(?:$|[∨;\n]|<or>))",
        r"(\1; \2)",
    ),
    (r"^(?=[<≤>≥])", "x "),
)
_TURNED = str.maketrans("<≤>≥", ">≥<≤")


@dataclass(frozen=True)
class SetMeaning:
    """One way to read a set. If only a `doubtful` one is right, a person decides."""

    pieces: Pieces
    doubtful: bool = False


def read_set(text: str, read: ReadValue) -> list[SetMeaning]:
    """The ways to read a set, likeliest first. `read` reads one value. Raises Unreadable."""
    if pattern("<integers>").search(text):
        raise Unreadable("prose")
    text = _range_as_inequality(rewritten(text, _SPELLINGS))
    found: dict[Pieces, SetMeaning] = {}
    errors = []
    usual = _SetReader((lambda each: unsure(read(each))) if _may_be_more(text) else read)
    for node, reader in _ways(text, usual):
        try:
            meant = reader.set(node)
        except Unreadable as error:
            errors.append(error)
        else:
            within(len(meant), MAX_LISTED)
            found.setdefault(meant, SetMeaning(meant, reader.and_is_or))
    if not found:
        is_no_set = errors[0].reason in ("unsolved", "malformed") and errors[0].readings == ()
        raise Unreadable(errors[0].note, () if is_no_set else None)
    return [*found.values(), *_as_zeros(next(iter(found))), *_as_slashed(text, read), *_as_range(text, usual)]


def _may_be_more(text: str) -> bool:
    """Whether single values may be coordinates, as in `x1 = 0, y1 = 2`, or add to a set, as in `R+ mit 0`."""
    letters = set(re.findall(r"(?<!\w)([a-z])_?\d? ?=", text))
    return len(letters) > 1 or bool(
        pattern(r"^R\S* (?!<without>|<union>)\w{3}|^\[ ?\[|\n<nothing>$").search(text)
    )


def _as_slashed(text: str, read: ReadValue) -> list[SetMeaning]:
    """The slashes of 6/-7 may separate the members."""
    is_slashed = re.fullmatch(rf"{_DECIMAL}(?:/{_DECIMAL})+", text)
    points = tuple(TypedPoint((read(each),)) for each in text.split("/")) if is_slashed else ()
    return [SetMeaning(points, doubtful=True)] if points else []


def _as_range(text: str, reader: "_SetReader") -> list[SetMeaning]:
    """`5 ± 0,5`, `4,5 - 5,5` and `[4,5 5,5]` may be closed intervals."""
    bare = re.sub(r"^\[([^\[\]]*)\]$", r"\1", text)
    pair = re.fullmatch(rf"({_DECIMAL})(?: ?[-;:/] ?| )({_DECIMAL})", bare)
    if ends := pair.groups() if pair else range_ends(bare) if "±" in bare else None:
        with suppress(Unreadable):
            return [SetMeaning(reader.interval(ends[0], ends[1], False, False), doubtful=True)]
    return []


def _as_zeros(pieces: Pieces) -> list[SetMeaning]:
    """At school, the zeros of a function are written as points: N₁(2|0), N₂(3|0)."""
    pairs = [each.values for each in pieces if isinstance(each, TypedPoint) and len(each.values) == 2]
    if not pairs or len(pairs) < len(pieces) or any(y.meaning.number != 0 for _, y in pairs):
        return []
    return [SetMeaning(tuple(TypedPoint((x,)) for x, _ in pairs), doubtful=True)]


def _range_as_inequality(text: str) -> str:
    """The range "von 0 bis 1" has its ends, and "zwischen 0 und 1" only if it says so."""
    if not (words := pattern(_RANGE).fullmatch(text)):
        return text
    low, high = words["low"], words["high"]
    is_changed = pattern("<negation>|<without>|<changes_next>").search(words["name"] or "")
    if is_changed or pattern("<about_ends>").search(f"{low} {high}"):
        raise Unreadable("prose")
    sign = "<" if words["between"] and not words["closed"] else "≤"
    return f"{low} {sign} x {sign} {high}"


def _ways(text: str, usual: "_SetReader") -> Iterator[tuple[Layout, "_SetReader"]]:
    """`[1, 2]` is an interval, but in Python a list. `x < 1 und x > 2` is often meant as "or"."""
    layouts = [parse_layout(text, decimal_commas=commas) for commas in decimal_commas(text)]
    if _SPACED_ROW.fullmatch(text) or re.fullmatch(r"\[[-\d. ]+\]", text):  # The second is NumPy's print.
        row = parse_layout("; ".join(text.strip("[]").replace(",", ".").replace(" / ", " ").split()))
        layouts.insert(0 if text.startswith("[") else len(layouts), row)
    readers = [usual]
    if text.endswith((")", "]")) and not pattern("[∪∩∖∈]|<without>").search(text):
        readers += [replace(usual, brackets="list"), replace(usual, brackets="tuple")]
    if pattern("[∧&]|<and>").search(text):
        readers.append(replace(usual, and_is_or=True))
    for layout in layouts:
        within(len(members(layout, "OR", "LINE", *_LISTS)), MAX_LISTED)
        yield from ((layout, reader) for reader in readers)


@dataclass(frozen=True)
class _SetReader:
    read: ReadValue
    brackets: Literal["interval", "list", "tuple"] = "interval"  # what (1, 2) is taken for
    and_is_or: bool = False

    def set(self, node: Layout) -> Pieces:
        if pattern(_NOTHING).fullmatch(node.text):
            return ()
        if pattern(_EVERYTHING).fullmatch(node.text):
            return EVERYTHING
        if not isinstance(node, Joined):
            return self.term(node)
        if node.joint == "ARROW":
            return self.set(node.members[-1])
        if node.joint in _OPERATIONS:
            return _OPERATIONS[node.joint]([self.set(member) for member in node.members])
        if node.joint in ("LINE", "OR"):
            return set_pieces.union([self.set(member) for member in members(node, "LINE", "OR")])
        return self.listed(node) if node.joint in _LISTS else self.relation(node)

    def listed(self, node: Layout) -> Pieces:
        found, signs = members(node, *_LISTS), signs_in(node, *_LISTS)
        within(len(found), MAX_LISTED)
        if {",", ";"} <= signs:
            raise Unreadable("ambiguous")
        are_points = all(each.text.startswith("(") for each in found) and "∧" not in signs
        reader = replace(self, brackets="tuple") if are_points and len(found) > 1 else self
        sets = [reader.set(member) for member in found]
        if not self.and_is_or and any(map(_is_exception, found)):
            return _with_exceptions(found, sets)
        if self.and_is_or or not all(signs_in(member, "RELATION") - set("=≈") for member in found):
            return set_pieces.union(sets)
        common = set_pieces.intersection(sets)
        return common if common or "∧" in signs else set_pieces.union(sets)

    def term(self, node: Layout) -> Pieces:
        if half := _HALF_LINE.fullmatch(node.text):
            is_closed = half[1] or half[3] or half[2] in "≤≥"
            return self.bounded(("<≤" if half[2] in "-<≤" else ">≥")[bool(is_closed)], "0")
        if isinstance(node, Negated):
            raise Unreadable("prose")
        return self.bracketed(pair) if (pair := enclosed(node)) else self.points(node.text)

    def bracketed(self, pair: Bracketed) -> Pieces:
        inner, found = pair.content, members(pair.content, "SEMICOLON", "COMMA")
        if pair.brackets == "{}":
            return self.braced(inner, found)
        if len(found) < 2 or any(joined_by(each, "OR", "AND", *_OPERATIONS) for each in found):
            return self.set(inner)
        if len(found) == 2 and self.brackets == "interval":
            return self.interval(
                found[0].text, found[1].text, pair.brackets[0] == "(", pair.brackets[1] == ")"
            )
        if pair.brackets not in ("()", "[]") or re.search(rf"\b(?:{INFINITY})\b|∞", inner.text):
            raise Unreadable("malformed")
        if self.brackets == "tuple" and pair.brackets == "()":
            return (TypedPoint(tuple(self.read(each.text) for each in found)),)
        return replace(self, brackets="tuple").listed(inner)

    def braced(self, inner: Layout, found: list[Layout]) -> Pieces:
        if builder := _BUILDER.fullmatch(inner.text):
            return read_set(builder[1].strip(), self.read)[0].pieces
        nested = (pair for each in found if (pair := enclosed(each)) and pair.brackets == "{}")
        if len(found) > 1 and any(joined_by(pair.content, *_LISTS) for pair in nested):
            raise Unreadable("malformed", ())  # A set of sets is no set of numbers.
        return replace(self, brackets="tuple").set(inner)

    def relation(self, node: Joined) -> Pieces:
        """`L = {1}`, `x ∉ [0; 1]`, `x = 6`, or comparisons in which the unknown stands alone."""
        sides, signs = [each.text for each in node.members], list(node.signs)
        is_named = re.fullmatch(_NAME, sides[0]) and sides[0] not in ("pi", "π")
        if is_named and len(sides) == 2 and (signs[0] in "∈∉" or (signs[0] == "=" and _is_set(sides[1]))):
            found = self.set(node.members[1])
            return set_pieces.without([EVERYTHING, found]) if signs[0] == "∉" else found
        if set(signs) <= set("=≈"):
            if sides[-1] == "0" and re.search(r"[-+^*]|^\d", sides[0]) and re.search(r"[a-zα-ω]\b", sides[0]):
                raise _unsolved(node)
            return self.points(node.text[len(sides[0]) :].lstrip("=≈ ") if is_named else node.text)
        if len(signs) > 1 and signs[0] in "<≤>≥" and signs[-1] in "=≈":  # x < 2/8 = 0,25
            sides[-2:] = [f"{sides[-2]} {signs.pop()} {sides[-1]}"]
        return self.compared(node, sides, signs)

    def points(self, text: str) -> Pieces:
        return tuple(TypedPoint((self.read(each),)) for each in with_each_sign(text))

    def compared(self, node: Joined, sides: list[str], signs: list[str]) -> Pieces:
        unknown = next((at for at, side in enumerate(sides) if self.is_unknown(side)), None)
        if len(sides) > 3 or not all(sides) or not set(signs).isdisjoint("∈∉"):
            raise Unreadable("malformed")
        if unknown is None or (len(sides) == 3 and unknown != 1):
            raise _unsolved(node) if unknown is None else Unreadable("malformed")  # x < -2 / x > 3
        bounds = [(sign.translate(_TURNED), side) for sign, side in zip(signs[:unknown], sides, strict=False)]
        bounds += zip(signs[unknown:], sides[unknown + 1 :], strict=True)
        bound = self.mirrored if sides[unknown].startswith(("|", "abs")) else self.bounded
        sets = [bound(sign, side) for sign, side in bounds]
        return sets[0] if len(sets) == 1 else self.between(sets)

    def interval(self, low: str, high: str, left_open: bool, right_open: bool) -> Pieces:
        start = None if re.fullmatch(rf"-\s*(?:{INFINITY})", low) else self.read(low)
        end = None if re.fullmatch(rf"\+?\s*(?:{INFINITY})", high) else self.read(high)
        span = TypedInterval(start, end, left_open or start is None, right_open or end is None)
        numbers = [each.meaning.number for each in (start, end) if each and each.meaning.number is not None]
        if any(each and each.meaning.number is None and each.value.is_number for each in (start, end)):
            raise Unreadable("undefined")
        if len(numbers) == 2 and numbers[0] > numbers[1]:
            raise Unreadable("ambiguous")
        return set_pieces.union([(span,)])

    def is_unknown(self, side: str) -> bool:
        name = re.sub(r"^\|\s*(.*?)\s*\|$|^abs\((.*)\)$|^([fgh])\(\w\)$", r"\1\2\3", side)
        return bool(re.fullmatch(_NAME, name)) and name not in ("e", "pi", "π")

    def bounded(self, sign: str, side: str) -> Pieces:
        if sign in "=≈≠":
            points = self.points(side)
            return set_pieces.without([EVERYTHING, points]) if sign == "≠" else points
        if sign in "<≤":
            return self.interval("-∞", side, True, sign == "<")
        return self.interval(side, "∞", sign == ">", True)

    def mirrored(self, sign: str, side: str) -> Pieces:
        """For |x|."""
        halves = [self.bounded(sign, side), self.bounded(sign.translate(_TURNED), f"-({side})")]
        return set_pieces.intersection(halves) if sign in "<≤≠" else set_pieces.union(halves)

    def between(self, sets: list[Pieces]) -> Pieces:
        """A lower and an upper bound make an interval, also where they are formulas."""
        spans = [piece for each in sets for piece in each if isinstance(piece, TypedInterval)]
        lower, upper = [s for s in spans if s.low and not s.high], [s for s in spans if s.high and not s.low]
        if len(spans) == 2 and lower and upper:
            return set_pieces.union(
                [(TypedInterval(lower[0].low, upper[0].high, lower[0].left_open, upper[0].right_open),)]
            )
        return set_pieces.intersection(sets)


def _is_exception(node: Layout) -> bool:
    """Whether it ends in a value that is left out, as `x ≠ 1` and `R ohne 1` do."""
    is_without = joined_by(node, "WITHOUT") and not node.text.endswith(("}", "]", ")"))
    return bool(is_without) or signs_in(node, "RELATION") == {"≠"}


def _with_exceptions(found: list[Layout], sets: list[Pieces]) -> Pieces:
    """Read a list such as `[0; 3], x ≠ 1`. In `x ≠ 1, 2` and `R ohne 1 und 2`, the 2 is left out as well."""
    allowed: list[Pieces] = []
    conditions, is_excepted = [], False
    for member, pieces in zip(found, sets, strict=True):
        is_value = not isinstance(member, Joined) and all(isinstance(each, TypedPoint) for each in pieces)
        is_excepted = _is_exception(member) or (is_excepted and is_value)
        if is_excepted or signs_in(member, "RELATION") - set("=≈∈"):
            conditions.append(set_pieces.without([EVERYTHING, pieces]) if is_value else pieces)
        else:
            allowed.append(pieces)
    return set_pieces.intersection([set_pieces.union(allowed) if allowed else EVERYTHING, *conditions])


def _is_set(text: str) -> bool:
    """`x = (1 + 2)/3` names a value, and `L = (1; 2)` a set."""
    return bool(re.match(r"[{∅]|R\b|R_|[(\[].*[,;∪∖]", text))


def _unsolved(node: Joined) -> Unreadable:
    """An equation or inequality stands where its solutions should. With words in it, that is not sure."""
    has_words = any(word not in FUNCTIONS for word in re.findall(f"{LETTER}{{3,}}", node.text))
    return Unreadable(Note("sets", "unsolved"), None if has_words else ())
