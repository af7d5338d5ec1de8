"""Read the one value that a sentence commits to.

The text is cut into clauses, and each stretch of mathematics gets a role from the words before it.
The value with the strongest role is the answer. The others become its rivals, so that a person decides
where one of them would have been right. A negation, a comparison or an alternative commits to nothing.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from fractions import Fraction

from blattwerk.reader import phrases
from blattwerk.reader.errors import MAX_MEMBERS, Reason, Unreadable, within
from blattwerk.reader.expression import ScalarReading, agree, read_chain
from blattwerk.reader.meaning import Meaning
from blattwerk.reader.names import FUNCTIONS
from blattwerk.reader.normalise import GREEK
from blattwerk.reader.spans import INEQUALITY, Stretch, Symbols, read_span, readable, spans, with_neighbours
from blattwerk.reader.tree import operation
from blattwerk.verdicts import Note

_ASIDE = re.compile(r"(?<!\S)\(((?:[^()]|\([^()]*\))*)\)(?=[\s.,;!]|$)")
_BREAK = re.compile(
    r"[,;](?:\s+|(?=[^\W\d]{3}))|(?<![\s.]\w\.\w)(?<!mind)[.!]\s+(?=[A-ZÄÖÜ])|\n(?!\s*[=≈])"
    r"|\s(?=(?:aber|sondern|but|(?:und|and) [^\W\d]{2,})\b)"
)
_HIDDEN, _SHOWN = str.maketrans(",;", "\0\1"), str.maketrans("\0\1", ",;")
_ENUMERATION = re.compile(r"[0-9](?:, -?[0-9.]+){2,}|[0-9], -?[0-9.]+(?= (?:und|and) )")
_BARE = re.compile(r"-?[0-9][0-9.,/]*")
_WORD = re.compile(r"[A-Za-zÄÖÜäöüß]{3}")
_CODE = re.compile(r"[^\W\d][\w.]*[(\[]|[^\W\d](?:_\w|[0-9])|[^\W\d]{2}\.[^\W\d]")


class Role(IntEnum):
    """Why a value is mentioned, strongest first."""

    CONCLUDED = 0  # also 113
    STATED = 1  # ist 26/9
    NAMED = 2  # Grad 7
    ATTACHED = 3  # mit 6
    CONDITION = 4  # für k = 3
    ASIDE = 5  # (statt 4)
    REASON = 6  # weil der Fehler 6 ist
    DENIED = 7  # nicht 4


@dataclass(frozen=True)
class _Mention:
    span: Stretch
    role: Role


def read_prose(text: str, symbols: Symbols, reason: Note) -> ScalarReading:
    """`reason` is why the text is no plain mathematics. Raises Unreadable."""
    text = phrases.in_symbols(phrases.SMALL_TALK.sub("", text) or text)
    clauses = list(_clauses(text, symbols))
    claim = " ".join(clause for clause, role in clauses if role is not Role.REASON)
    if not (mentions := _weighed(clauses, claim, symbols)):
        raise _without_value(text, reason)
    strongest = min(mention.role for mention in mentions)
    reading = _committed(mentions, strongest, symbols, text, claim)
    if len(mentions) == 1 and phrases.OFFERS_ANOTHER.search(claim):
        raise Unreadable("hedge")  # The other is in words or in code.
    if phrases.TURNS_SIGN.search(claim) and (reading.meaning.number or 0) > 0:
        reading = _with_either_sign(reading)
    return replace(reading, unsure="prose") if strongest is Role.REASON else reading


def _weighed(clauses: list[tuple[str, Role | None]], claim: str, symbols: Symbols) -> list[_Mention]:
    """The values that may be the answer. Among alternatives, none is stronger than another."""
    mentions = [mention for clause, role in clauses for mention in _mentions(clause, role, symbols)]
    within(len(mentions), MAX_MEMBERS)
    strongest = min((mention.role for mention in mentions), default=Role.ASIDE)
    mentions = [mention for mention in mentions if mention.role <= max(strongest, Role.ASIDE)]
    is_open = phrases.ALTERNATIVE.search(claim) or phrases.DOUBT.search(claim)
    if is_open or _concludes_from_nothing(mentions, symbols):
        return [replace(mention, role=strongest) for mention in mentions]
    return mentions


def _concludes_from_nothing(mentions: list[_Mention], symbols: Symbols) -> bool:
    """Whether two bare numbers stand around "also", and the second is not the first rounded.

    "17,33, also 18" concludes. "18, also 17,33" only names two values, as it does in English.
    """
    if [mention.role for mention in mentions] != [Role.STATED, Role.CONCLUDED]:
        return False
    first, second = (mention.span for mention in mentions)
    has_words = first.before or second.after or not phrases.CONCLUSION.fullmatch(second.before)
    texts = [span.text for span in (first, second) if _BARE.fullmatch(span.text)]
    if has_words or len(found := readable(texts, symbols)) < 2:
        return False
    start, end = (reading.meaning.number or Fraction(0) for reading in found)
    return not (end.denominator == 1 and abs(end - start) < 1)


def _clauses(text: str, symbols: Symbols) -> Iterator[tuple[str, Role | None]]:
    """Each clause, with the role of all its values if it decides that."""
    asides = [match for match in _ASIDE.finditer(text) if _is_aside(match, symbols)]
    for aside in reversed(asides):
        text = text[: aside.start()] + text[aside.end() :]
    text = phrases.CONCLUSION.sub(r"\n\g<0>", phrases.REASON.sub(r"\n\g<0>", _marked_commas(text)))
    role, has_value = None, False
    for clause in filter(None, (piece.strip() for piece in _BREAK.split(text))):
        role = _role_of_clause(clause, role if has_value else None)
        has_value = has_value or (role is not Role.REASON and any(spans(clause, symbols)))
        is_denied = role is not Role.REASON and phrases.NEGATION.search(clause)
        yield clause.lstrip("→").translate(_SHOWN), Role.DENIED if is_denied else role
    for aside in asides:
        yield aside[1], Role.REASON if phrases.REASON.match(aside[1]) else Role.ASIDE


def _marked_commas(text: str) -> str:
    """Hide the commas that end no clause: in max(1, 2), in 15, 18, 19, and in "nicht, dass"."""
    text = re.sub(r"\([^()]*\)|\[[^\[\]]*\]", lambda match: match[0].translate(_HIDDEN), text)
    text = _ENUMERATION.sub(lambda match: match[0].translate(_HIDDEN), text)
    return re.sub(r",(?= (?:dass|daß|ob)\b)", "", text)


def _is_aside(match: re.Match[str], symbols: Symbols) -> bool:
    """Whether the brackets hold words or an equation, and so are no factor."""
    if not match.start() and match.end() == len(match.string):
        return bool(_WORD.search(match[1]))
    found = list(spans(match[1], symbols))
    return not found or bool(found[0].before or found[0].after) or "=" in match[1]


def _role_of_clause(clause: str, previous: Role | None) -> Role | None:
    """A reason that follows the value goes on to the end, unless an alternative or a conclusion comes."""
    if phrases.REASON.match(clause):
        return Role.REASON
    if phrases.CONCLUSION.match(clause):
        return Role.ASIDE if previous is Role.REASON else Role.CONCLUDED
    is_resumed = phrases.ALTERNATIVE.match(clause) or phrases.DOUBT.search(clause)
    return Role.REASON if previous is Role.REASON and not is_resumed else None


def _mentions(clause: str, role: Role | None, symbols: Symbols) -> Iterator[_Mention]:
    last = None
    for span in spans(clause, symbols):
        own = last if last is not None and phrases.CONTINUES.search(span.before) else _role_of_span(span)
        last = own
        is_overruled = role is not None and (role is not Role.CONCLUDED or own <= Role.NAMED)
        yield _Mention(span, role if role is not None and is_overruled else own)


def _role_of_span(span: Stretch) -> Role:
    words = span.before.split()
    if INEQUALITY.search(span.text):
        return Role.CONDITION
    if words and span.after and re.fullmatch(r"[^\W\d]\w*", span.text):
        return Role.ASIDE  # the c of "in Abhängigkeit von c ist …"
    if (
        phrases.STATES.search(span.before)
        or not (words or span.after)
        or phrases.CONTINUES.match(span.before)
    ):
        return Role.STATED
    if "=" in span.text:
        return Role.CONDITION if words and phrases.CONDITION.fullmatch(words[-1]) else Role.STATED
    if span.text.startswith("≈"):
        return Role.STATED
    return Role.ATTACHED if phrases.CONDITION.search(span.before) else Role.NAMED


def _committed(
    mentions: list[_Mention], strongest: Role, symbols: Symbols, text: str, claim: str
) -> ScalarReading:
    """As `_chosen`, unless the value is denied or doubted."""
    is_doubted = "?" in claim or phrases.DOUBT.search(claim)
    if strongest is not Role.DENIED and not is_doubted:
        return _chosen(mentions, strongest, symbols, text)
    try:
        reading = _chosen(mentions, strongest, symbols, text)
    except Unreadable as error:
        raise Unreadable(error.note, error.readings) from None
    if is_doubted:
        raise Unreadable("hedge", [reading], reading)
    raise Unreadable("prose", [reading])


def _chosen(mentions: list[_Mention], strongest: Role, symbols: Symbols, text: str) -> ScalarReading:
    """The one value of the strongest mentions, with the weaker ones as rivals."""
    main = [_read(mention.span, symbols) for mention in mentions if mention.role is strongest]
    others = [_read(mention.span, symbols) for mention in mentions if mention.role is not strongest]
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
    judged = max(readings + same, key=_places)
    rivals = [rival for other in (*readings, *others) for rival in _candidates([other]) or ()]
    more: list[tuple[Reason, Meaning]] = [("hedge", each.meaning) for each in rivals if each is not judged]
    return replace(judged, rivals=(*judged.rivals, *more))


def _places(reading: ScalarReading) -> float:
    return float("inf") if reading.meaning.places is None else reading.meaning.places


def _read(span: Stretch, symbols: Symbols) -> ScalarReading | Unreadable:
    """Read one stretch, and apply what the words next to it do to its value."""
    try:
        reading = read_span(span, symbols)
    except Unreadable as error:
        return error
    if phrases.CHANGES_NEXT.search(span.before) or phrases.CHANGES_LAST.match(span.after):
        return Unreadable("prose")
    if phrases.AT_LEAST.search(span.before) or phrases.OR_MORE.match(span.after):
        return Unreadable("prose", with_neighbours([reading]), reading, is_minimum=True)
    if phrases.COMPARES.search(span.before) or phrases.OR_LESS.match(span.after):
        return Unreadable("prose", with_neighbours([reading]))
    following = span.after.partition(" ")[0]
    if _CODE.match(following) or re.match(r"[-+*/^]", following):
        return Unreadable("unknown_symbol")
    return _with_doubts(reading, span, symbols)


def _with_doubts(reading: ScalarReading, span: Stretch, symbols: Symbols) -> ScalarReading:
    """Add what else a sign or a word at the edge of the stretch could mean."""
    if span.before[-1:].isalpha() and span.text.startswith("- "):
        reading = _with_either_sign(reading)
    if span.after and span.text.endswith(" %"):  # As in TeX, the sign may begin a remark.
        for plain in _candidates([_read(replace(span, text=span.text[:-2]), symbols)]) or ():
            reading = replace(reading, rivals=(*reading.rivals, ("prose", plain.meaning)))
    # In a formula, a word that touches it may be a misspelt symbol.
    following = span.after.partition(" ")[0]
    may_be_factor = symbols and following and following.lower() not in phrases.SHORT_WORDS
    return replace(reading, unsure="unknown_symbol") if may_be_factor else reading


def _candidates(results: list[ScalarReading | Unreadable]) -> list[ScalarReading] | None:
    found: list[ScalarReading] = []
    for result in results:
        if isinstance(result, Unreadable) and result.readings is None:
            return None
        found += [result] if isinstance(result, ScalarReading) else result.readings or ()
    return found


def _joined(text: str, symbols: Symbols) -> list[ScalarReading]:
    """What two values may be as one: 2, 67 a decimal, "3 von 4" a fraction, "2 und 2/3" a mixed number."""
    one = re.sub(r"(?<=[0-9]) (?:von|aus|zu|of|out of|in|over|to) (?=[0-9])", "/", text)
    one = re.sub(r"(?<=[0-9]) (?:und|and) (?=[0-9]+/)", " ", one)
    one = re.sub(r"(?<=[0-9]), (?=[0-9])", ",", one).replace("\n", " ")
    results = [_read(span, symbols) for span in spans(one, symbols)] if one != text else []
    return [result for result in results if isinstance(result, ScalarReading)]


def _with_either_sign(reading: ScalarReading) -> ScalarReading:
    """The words "2, unterschätzt" may mean -2, and in "Varianz - 2" the dash may be no minus."""
    opposite = Meaning.of(operation("neg", reading.meaning.tree))
    return replace(reading, rivals=(*reading.rivals, ("prose", opposite)), open=True)


def _without_value(text: str, reason: Note) -> Unreadable:
    """Words alone earn nothing, unless they point elsewhere or say that something vanishes."""
    words = re.findall(r"[A-Za-zÄÖÜäöüß]{3,}", text)
    is_symbolic = all(word.lower() in GREEK or word in FUNCTIONS for word in words)
    if is_symbolic or _CODE.search(text) or phrases.REFERS.search(text):
        return Unreadable(reason)
    return Unreadable("prose", [read_chain("0", frozenset())] if phrases.MEANS_ZERO.search(text) else [])
