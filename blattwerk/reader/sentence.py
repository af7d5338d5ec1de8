"""Read the one value that a sentence commits to, once `surrounding_words` has taken off reasons and doubt.

The text is cut into clauses, and each stretch of mathematics gets a role from the words before it.
The value with the strongest role is the answer. The others become its rivals, so that a person decides
where one of them would have been right.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from fractions import Fraction
from itertools import pairwise

from blattwerk.reader.errors import MAX_MEMBERS, Reason, Unreadable, within
from blattwerk.reader.expression import ScalarReading, agree, read_chain
from blattwerk.reader.language import LETTER, pattern, table
from blattwerk.reader.maths_in_text import (
    INEQUALITY,
    MathsInText,
    Symbols,
    in_symbols,
    read_maths,
    readable,
    spans,
    with_neighbours,
)
from blattwerk.reader.meaning import Meaning
from blattwerk.reader.shapes.complex_parts import as_complex_number
from blattwerk.reader.surrounding_words import unsure
from blattwerk.reader.units.spellings import is_exact
from blattwerk.verdicts import Note

_ASIDE = re.compile(r"(?<!\S)\(((?:[^()]|\([^()]*\))*)\)(?=[\s.,;!]|$)")
_BREAK = (
    r"[,;](?:\s+|(?=[^\W\d]{3}))|(?<![\s.]\w\.\w)(?:\.|(?<!\d)!)\s+(?=[A-ZÀ-Þ])|\n(?!\s*[=≈])"
    r"|\s(?=<but>|<and> [^\W\d]{2})"
)
_CONCLUSION = "<conclusion>|→"
_STATES = "(?:<states>|[:=≈])$"
_CONTINUES = "(?:<and>|<to>|<too>)$"
_NO_OPERATOR = "<and>|<or>|<to>|<states>|<condition>|<instead_of>|<negation>"
_HIDDEN, _SHOWN = str.maketrans(",;", "\0\1"), str.maketrans("\0\1", ",;")
_ENUMERATION = r"[0-9](?:, -?[0-9.]+){2,}|[0-9], -?[0-9.]+(?= <and>)"
_BARE = re.compile(r"-?[0-9][0-9.,/]*")
_WORD = re.compile(f"{LETTER}{{3,}}")
_NAMED = r"(?:[A-ZÀ-Þ][^\W\d]*|[α-ω])(?:\^\(?2\)?)?"
_RULE = re.compile(rf"{_NAMED}(?: [-+*/] {_NAMED})+")  # "Bias² + Varianz" gives a rule, and no number
_CODE = re.compile(r"[^\W\d][\w.]*[(\[]|[^\W\d](?:_\w|[0-9])|[^\W\d]{2}\.[^\W\d]")


class Role(IntEnum):
    """Why a value is mentioned, strongest first."""

    CONCLUDED = 0  # also 113
    STATED = 1  # ist 26/9
    NAMED = 2  # Grad 7
    ATTACHED = 3  # mit 6
    CONDITION = 4  # für k = 3
    ASIDE = 5  # (statt 4)
    DENIED = 6  # nicht 4


@dataclass(frozen=True)
class _Mention:
    span: MathsInText
    role: Role


def read_sentence(text: str, symbols: Symbols, why: Note) -> ScalarReading:
    """Find the value in a sentence. `why` is the error from reading it as mathematics. Raises Unreadable."""
    text = in_symbols(re.sub(rf"\[{LETTER}{{3,}}\]", "", text) or text)  # 52/3 [Punkte]
    if not (mentions := _weighed(text, symbols)):
        raise _without_value(text, symbols, why)
    if all(map(_is_reference, mentions)):
        raise Unreadable("prose")
    is_complete = not any(_may_be_more(mention, symbols) for mention in mentions)
    is_complete &= not (pattern("<otherwise>").search(text) or _may_be_operands(mentions))
    is_complete &= text.partition(" ")[0].lower().rstrip(":,") not in table("numbers")  # drei (0, 1, -1)
    try:
        reading = _committed(mentions, symbols, text)
    except Unreadable as error:
        raise error if is_complete else Unreadable(error.note) from None
    if len(mentions) == 1 and pattern("<or>|∨").search(text):
        raise Unreadable("hedge")  # The other is in words or in code.
    if pattern("<turns_sign>").search(text) and (reading.meaning.number or 0) > 0:
        reading = _with_either_sign(reading)
    elif pattern("<decrease>").search(text) and (reading.meaning.number or 0) > 0:
        reading = replace(_with_either_sign(reading), open=reading.open)
    return reading if is_complete else unsure(reading)


def _is_reference(mention: _Mention) -> bool:
    """Whether a number says where the answer is, as in "siehe Seite 63", and is not stated as the answer."""
    is_named = mention.role in (Role.NAMED, Role.ATTACHED, Role.ASIDE)
    return is_named and bool(pattern("<points_to>").search(mention.span.before))


def _may_be_more(mention: _Mention, symbols: Symbols) -> bool:
    """Whether words may build something else from a value: "Summe von 2 und 3", or "x für x ≥ 0, …"."""
    if pattern("<of>$").search(mention.span.before):
        return mention.role is Role.NAMED
    return bool(symbols) and Role.NAMED <= mention.role <= Role.CONDITION


def _may_be_operands(mentions: list[_Mention]) -> bool:
    """Whether one unknown word stands between two values, as in "7 modulo 5" or "pi over 4"."""
    between = (a.span.after for a, b in pairwise(mentions) if a.span.after == b.span.before)
    return any(word.isalpha() and not pattern(_NO_OPERATOR).fullmatch(word) for word in between)


def _weighed(text: str, symbols: Symbols) -> list[_Mention]:
    """Collect the values that may be the answer. If they are alternatives, all get the same role."""
    mentions = [each for clause, role in _clauses(text, symbols) for each in _mentions(clause, role, symbols)]
    within(len(mentions), MAX_MEMBERS)
    strongest = min((mention.role for mention in mentions), default=Role.ASIDE)
    mentions = [mention for mention in mentions if mention.role <= max(strongest, Role.ASIDE)]
    if pattern("<alternative>|∨").search(text) or _concludes_from_nothing(mentions, symbols):
        return [replace(mention, role=strongest) for mention in mentions]
    return mentions


def _concludes_from_nothing(mentions: list[_Mention], symbols: Symbols) -> bool:
    """Whether two bare numbers stand around "also", and the second is not the first rounded.

    "17,33, also 18" concludes. "18, also 17,33" only names two values, as it does in English.
    """
    if [mention.role for mention in mentions] != [Role.STATED, Role.CONCLUDED]:
        return False
    first, second = (mention.span for mention in mentions)
    has_words = first.before or second.after or not pattern(_CONCLUSION).fullmatch(second.before)
    texts = [span.text for span in (first, second) if _BARE.fullmatch(span.text)]
    if has_words or len(found := readable(texts, symbols)) < 2:
        return False
    start, end = (reading.meaning.number or Fraction(0) for reading in found)
    return not (end.denominator == 1 and abs(end - start) < 1)


def _clauses(text: str, symbols: Symbols) -> Iterator[tuple[str, Role | None]]:
    """Yield each clause, with a role if the clause gives one to all its values, as a negation does."""
    asides = [match for match in _ASIDE.finditer(text) if _is_aside(match, symbols)]
    for aside in reversed(asides):
        text = text[: aside.start()] + text[aside.end() :]
    text = pattern(_CONCLUSION).sub(r"\n\g<0>", _marked_commas(text))
    for clause in filter(None, map(str.strip, pattern(_BREAK).split(text))):
        role = Role.CONCLUDED if pattern(_CONCLUSION).match(clause) else None
        yield (
            clause.lstrip("→").translate(_SHOWN),
            Role.DENIED if pattern("<negation>").search(clause) else role,
        )
    yield from ((aside[1], Role.ASIDE) for aside in asides)


def _marked_commas(text: str) -> str:
    """Hide the commas that end no clause: in max(1, 2), in 15, 18, 19, and in "nicht, dass"."""
    text = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", lambda match: match[0].translate(_HIDDEN), text)
    text = pattern(_ENUMERATION).sub(lambda match: match[0].translate(_HIDDEN), text)
    return pattern(",(?= <that>)").sub("", text)


def _is_aside(match: re.Match[str], symbols: Symbols) -> bool:
    """Whether the brackets hold words or an equation, and so are no factor."""
    if not match.start() and match.end() == len(match.string):
        return bool(_WORD.search(match[1]))
    found = list(spans(match[1], symbols))
    return not found or bool(found[0].before or found[0].after) or "=" in match[1]


def _mentions(clause: str, role: Role | None, symbols: Symbols) -> Iterator[_Mention]:
    last = None
    for span in spans(clause, symbols):
        own = last if last is not None and pattern(_CONTINUES).search(span.before) else _role_of_span(span)
        last = own
        is_overruled = role is not None and (role is not Role.CONCLUDED or own <= Role.NAMED)
        yield _Mention(span, role if role is not None and is_overruled else own)


def _role_of_span(span: MathsInText) -> Role:
    words = span.before.split()
    if INEQUALITY.search(span.text):
        return Role.CONDITION
    if words and span.after and re.fullmatch(r"[^\W\d]\w*", span.text):
        return Role.ASIDE  # the c of "in Abhängigkeit von c ist …"
    if (
        pattern(_STATES).search(span.before)
        or not (words or span.after)
        or pattern(_CONTINUES).match(span.before)
    ):
        return Role.STATED
    if "=" in span.text:
        return Role.CONDITION if words and pattern("<condition>").fullmatch(words[-1]) else Role.STATED
    if span.text.startswith("≈"):
        return Role.STATED
    return Role.ATTACHED if pattern("<condition>").search(span.before) else Role.NAMED


def _committed(mentions: list[_Mention], symbols: Symbols, text: str) -> ScalarReading:
    """Choose the answer as `_chosen` does, but raise Unreadable if it is denied or has a question mark."""
    strongest = min(mention.role for mention in mentions)
    if strongest is not Role.DENIED and "?" not in text:
        return _chosen(mentions, strongest, symbols, text)
    try:
        reading = _chosen(mentions, strongest, symbols, text)
    except Unreadable as error:
        raise Unreadable(error.note, error.readings) from None
    raise Unreadable("hedge" if "?" in text else "prose", [reading])


def _chosen(mentions: list[_Mention], strongest: Role, symbols: Symbols, text: str) -> ScalarReading:
    """The one value of the strongest mentions, with the weaker ones as rivals."""
    main = [_read(mention.span, symbols) for mention in mentions if mention.role is strongest]
    others = [_read(mention.span, symbols) for mention in mentions if mention.role is not strongest]
    if len(mentions) == 2 and not pattern("<alternative>|∨").search(text):
        others += as_complex_number(mentions[0].span.text, mentions[1].span.text, symbols)
    if len(main) == 1 and isinstance(error := main[0], Unreadable):
        raise Unreadable(error.note, _candidates([error, *others]), error.likely, error.is_minimum)
    readings = [result for result in main if isinstance(result, ScalarReading)]
    if len(readings) < len(main) or not all(agree(readings[0], other) for other in readings[1:]):
        candidates = _candidates(main + others)
        raise Unreadable("hedge", candidates and candidates + _joined(text, symbols))
    return _finest(readings, others)


def _finest(readings: list[ScalarReading], others: list[ScalarReading | Unreadable]) -> ScalarReading:
    """The most exact spelling of the value, wherever it stands. All other values are its rivals."""
    same = [other for other in others if isinstance(other, ScalarReading) and agree(readings[0], other)]
    judged = max([*reversed(readings), *same], key=_places)
    rivals = [rival for other in (*readings, *others) for rival in _candidates([other]) or ()]
    more: list[tuple[Reason, Meaning]] = [("hedge", each.meaning) for each in rivals if each is not judged]
    judged = replace(judged, rivals=(*judged.rivals, *more))
    return unsure(judged) if _candidates(others) is None else judged


def _places(reading: ScalarReading) -> float:
    return float("inf") if reading.meaning.places is None else reading.meaning.places


def _read(span: MathsInText, symbols: Symbols) -> ScalarReading | Unreadable:
    """Read one stretch, and apply what the words next to it do to its value."""
    try:
        reading = read_maths(span, symbols)
    except Unreadable as error:
        return error
    if pattern("<changes_next>(?: <of>)?$").search(span.before) or pattern("<changes_last>").match(
        span.after
    ):
        return Unreadable("prose")
    if symbols and pattern("<of>$").search(span.before) and not reading.value.is_number:
        return Unreadable("prose")  # "Ableitung von x²"
    if pattern("<at_least>$").search(span.before) or pattern("(?:<or>|<and>) <more>").match(span.after):
        return Unreadable("prose", with_neighbours([reading]), reading, is_minimum=True)
    if pattern("(?:<compares>|<without>)$").search(span.before) or pattern("(?:<or>|<and>) <less>").match(
        span.after
    ):
        return Unreadable("prose", with_neighbours([reading]))
    following = span.after.partition(" ")[0]
    if _CODE.match(following) or re.match(r"[-+*/^]", following):
        return Unreadable("unknown_symbol")
    measure = reading.meaning.measure
    if measure and following and not measure.fits and not _is_plain_word(span.after):
        return Unreadable("unknown_unit")
    return _with_doubts(reading, span, symbols)


def _is_plain_word(words: str) -> bool:
    """Whether what follows a number is known to be no unit, unlike the words of "72 km in der Stunde"."""
    has_unit = any(len(word) > 3 and is_exact(word) for word in words.split())
    return bool(pattern("<short>|<states>").match(words)) and not has_unit


def _with_doubts(reading: ScalarReading, span: MathsInText, symbols: Symbols) -> ScalarReading:
    """Add what else a sign or a word at the edge of the stretch could mean."""
    if span.before[-1:].isalpha() and span.text.startswith("- "):
        reading = _with_either_sign(reading)
    if span.after and span.text.endswith(" %"):  # As in TeX, the sign may begin a remark.
        for plain in _candidates([_read(replace(span, text=span.text[:-2]), symbols)]) or ():
            reading = replace(reading, rivals=(*reading.rivals, ("prose", plain.meaning)))
    # In a formula, a word that touches it may be a misspelt symbol.
    following = span.after.partition(" ")[0]
    may_be_factor = symbols and following and not pattern("<short>").fullmatch(following)
    return replace(reading, unsure="unknown_symbol") if may_be_factor else reading


def _candidates(results: list[ScalarReading | Unreadable]) -> list[ScalarReading] | None:
    found: list[ScalarReading] = []
    for result in results:
        if isinstance(result, Unreadable) and result.readings is None:
            return None
        found += [result] if isinstance(result, ScalarReading) else result.readings or ()
    return found


def _joined(text: str, symbols: Symbols) -> list[ScalarReading]:
    """Read two values as one: "2, 67" as a decimal, "3 von 4" as a fraction, "2 und 2/3" as 2⅔."""
    one = pattern(r"(?<=[0-9]) <out_of> (?=[0-9])").sub("/", text)
    one = pattern(r"(?<=[0-9]) <and> (?=[0-9]+/)").sub(" ", one)
    one = re.sub(r"(?<=[0-9]), (?=[0-9])", ",", one).replace("\n", " ")
    results = [_read(span, symbols) for span in spans(one, symbols)] if one != text else []
    return [result for result in results if isinstance(result, ScalarReading)]


def _with_either_sign(reading: ScalarReading) -> ScalarReading:
    """The words "2, unterschätzt" may mean -2, and in "Varianz - 2" the dash may be no minus."""
    opposite = reading.meaning.negated()
    return replace(reading, rivals=(*reading.rivals, ("prose", opposite)), open=True)


def _without_value(text: str, symbols: Symbols, why: Note) -> Unreadable:
    """Build the error for text without a value. Only known vague words can be marked wrong."""
    if pattern("<means_zero>").search(text) and not _CODE.search(text):
        return Unreadable("prose", [read_chain("0", frozenset())] if len(text.split()) < 3 else None)
    if not symbols and _RULE.fullmatch(text):
        return Unreadable("prose", ())
    if pattern(r"(?:(?:<vague>|<article>|<states>)\W*)+").fullmatch(text):
        return Unreadable("prose", readable(["0", "∞"], frozenset()))  # "sehr groß" may describe a limit.
    return Unreadable(why)
