"""Strip the words around an answer: labels, openings, reasons, remarks, doubt and giving up.

This runs before any kind reads the answer, so the same words have the same effect around every kind. A word
that denies or changes the answer, such as "nicht", is never dropped, and makes it unreadable.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, TypeVar, cast

from blattwerk.reader.errors import Unreadable, within
from blattwerk.reader.language import LETTER, pattern
from blattwerk.reader.lexer import masked, split_outside
from blattwerk.reader.list_marks import is_discarded, may_be_signs, without_bullets, without_discarded
from blattwerk.reader.normalise import normalised
from blattwerk.reader.unlisted_words import Effect, Shortened, has_unlisted_word, shortened
from blattwerk.verdicts import Note

T = TypeVar("T")
MAX_ALTERNATIVES = 8
_PLACEHOLDERS = ".…?_/-()[]{},;|"
_MAX_BLANK = 2000  # characters; an untouched grid has a placeholder for each entry
_MAX_GIVING_UP = 16  # words
_MAX_PEELS = 8
# Most numbers, vectors and matrices look like this. They have no markup and no words, so none are looked for.
ONLY_NUMBERS = re.compile(
    r"-?[0-9]{1,20}(?:[.,/][0-9]{1,20})?"
    r"|(?:\(|\[{1,2})(?:-?[0-9]{1,20}(?:[.,;/]|[,;] |\][,;] \[))+-?[0-9]{1,20}(?:\)|\]{1,2})"
)

_LABEL = (
    r"(?:<caption> )?(?:<task> )*"
    r"(?:[AQ]?\d\d?(?:\.\d)?[a-h]?\)|(?:[a-h]|i{1,3}|iv)\)"
    r"|\((?:[a-h]|i{1,3}|iv)\)(?= [^-+*/^(]| -\d| \([^()]*[,;|])"
    r"|\d\d? ?\(?[a-h][:)])[:.]?\s*"
    r"|(?:<caption> )?(?:<task> )+(?:\d\d?(?:\.\d)? ?)?[a-h]?[:)]\s*"
    rf"|[a-h][.:] (?!\w\.)|1\. (?!{LETTER}{{2}})|[AQ]\d\d?: |\d\.\d: |\d[a-f] (?=\d)|\* "
)
_SECOND_LABEL = r"^[,;]|(?:^|\s)(?:(?:[a-h]|\d\d?)\)|(?:[a-h]|[A-Z]\d\d?):|[b2]\. )"
_OPENING = (
    r"(?:(?:<opening>|<conclusion>)(?! ?[-+*/^] |[-+*/^(=])[,:]?"
    r"|<caption>(?: <states>:?| ?[:=→])|[:=≈→⇔∴])\s*(?=\S)"
)
_CLOSING = (
    r"(?:(?:[,;.]| [-#]| //| <-| ←)?\s+(?:<remark>|(?<=[-←] )<caption>|\(<remark>\.?\)|[:;]-?[()DP])"
    r"|\s*[🙂😊😅😀😁😉👍🎉]| !+"
    r"|(?<!\.)\.|[;,]|(?<![\w)!])!|(?<=[^\W\d]{3})!|(?<=[A-Z])!)$"
)
_APPROVAL = (
    r"(?:(?<![-+*/=])\s+(?:<states> (?:<affirmation>|<caption>)|<affirmation> <states>|<states>|<verb_end>)"
    r"|\s*✓)$"
)
# In "Die Aussage ist wahr", "wahr" is the answer, and must not be stripped.
_ONLY_APPROVAL = r"(?:<article> \w+|<article>|<option>|<filler>)(?<!\b[AaIi]) <states> <affirmation>$"
# In "A falsch, B richtig" and "A ✗ B ✓", the final word or sign belongs to the last option.
_VERDICTS = r"<negation>|<no>|[✗✘☐❌]|✓.*✓"
_REASON = r"(?:^|(?<=[^\s=<>≤≥+*/^-])[,;.]?(?: -)?\s+)(?:<reason>:?|(?<=\s)#)\s*(?=[^\s=<>≤≥+*/^])"
# Where a reason may end. "Teiler von 12 und 18" goes on, but "positiv und -7" may not.
_BREAK = r"[,;.]\s+|(?:(?<=[^\W\d]{2})|(?<== \d)|(?<==\d)) (?=<and>|<or>)"
_NEUTRAL = r"<and>|<or>|<too>|<doubt>|<states>|<affirmation>"
_RULED_OUT = (
    r"(?:[,;.]\s*(?:(?:<but>|<and>) )?|\s(?:<but>|<and>) )(?!<nothing>$|<discarded>$)<not> "
    r"(?!<affirmation>|<both>)(?:(?!<rather>)[^,;\n])+$"
    r"|^<not> (?!<only>)[^,;\n]*?,? <rather> |\s<instead_of> [^\s,;()]+$"
)
_DENIED = r"<rejection>|^<instead_of>|^(?:<negation>|<no>)(?<!\b\w):|(?:, |\()<negation>\)?$|\(<discarded>\)$"
# A derivation may end like this, but no other answer.
_REFUTED = r"(?:[\d)\]}]|\b\w\b)(?: <states>)?(?: <article>)? <contradiction>$|\b\d+,? <discarded>$"
# Words that change a value. Numbers handle these themselves, since "mindestens 40" may be right.
_CHANGED = (
    r"(?:<article> )?(?=\w{3})(?!<minus>|<plus>|<root_of>)"
    r"(?:<changes_next>|<compares>|<at_least>|<without>) [^=:]"
)


@dataclass(frozen=True)
class Expected:
    """How a kind of answer wants the words around it to be treated."""

    limit: int = 2000  # characters
    is_open_list: bool = False  # It is a list of any length, so further members may follow a reason.
    has_lines: bool = False  # Each line is a step, and feedback counts them, so none may be dropped.
    reads_sentences: bool = False  # Its reader can find the answer among unknown words.
    has_units: bool = False  # A word after a number may be its unit.
    names: tuple[str, ...] = ()  # the texts of its options, items or labels


@dataclass(frozen=True)
class BareAnswer:
    """An answer without the words around it."""

    text: str
    label: str = ""  # "b) " may be the question's letter, and may be an option's
    is_doubted: bool = False
    is_complete: bool = True  # False if something was dropped that may belong to the answer


def understand(
    typed: str,
    read: Callable[[str], T],
    expected: Expected,
    verbatim: Callable[[str], T | None] = lambda text: None,
) -> T | None:
    """Normalise an answer, strip the words around it, and read it. None if blank. Raises Unreadable.

    `read` reads the bare answer. `verbatim` gets the whole text first, for answers that would be mistaken for
    something else, such as an option that is worded "keine Angabe".
    """
    within(len(typed.strip()), expected.limit)
    has_only_numbers = ONLY_NUMBERS.fullmatch(typed)
    # The front is not stripped: a form feed there is the \f of \frac.
    text = typed if has_only_numbers else normalised(typed.rstrip()[-expected.limit - 1 :])
    within(len(text), 2 * expected.limit)
    if text and (reading := verbatim(text)) is not None:
        return reading
    if has_only_numbers or ONLY_NUMBERS.fullmatch(text):
        with suppress(Unreadable):
            return read(text)
    if len(text) <= _MAX_BLANK and _holds_no_attempt(text):
        return None
    bare = bare_answer(text, expected)
    try:
        reading = _read_bare(bare, read, expected)
    except Unreadable as error:
        raise _with_alternatives(error, bare, read, expected) from None
    if bare.is_doubted:
        raise Unreadable("hedge", [reading] if bare.is_complete else None, reading)
    return reading if bare.is_complete else unsure(reading)


def unsure(reading: T) -> T:
    """Flag a reading for which some text was ignored. It can still be right, but is never marked wrong."""
    known: Any = reading
    return cast(T, replace(known, unsure=known.unsure or "prose"))


def understand_member(text: str, read: Callable[[str], T], has_units: bool) -> T:
    """Read one member of a set or a grid. With words beside it, as in "2 (unrealistisch)", it is unsure."""
    if not pattern(rf"(?<![\w\\]){LETTER}{{3}}").search(text):
        return read(text)
    shorter = shortened(text, (), has_units)
    if pattern("<negation>|<discarded>").search(text) or any(e.effect is Effect.CHANGES for e in shorter):
        raise Unreadable(Note("kinds", "words"))
    has_words = shorter or (not has_units and has_unlisted_word(text))
    return unsure(read(text)) if has_words else read(text)


def _read_bare(bare: BareAnswer, read: Callable[[str], T], expected: Expected) -> T:
    """Read the text whole, since its words may be the kind's own, and else without its unlisted words."""
    is_changed = not expected.reads_sentences and pattern(_CHANGED).match(bare.text)
    is_refuted = not expected.has_lines and pattern(_REFUTED).search(bare.text)
    if is_changed or is_refuted or pattern(_DENIED).search(bare.text):
        raise Unreadable(Note("kinds", "words"))
    is_derivation = expected.has_lines and "\n" in bare.text
    shorter = [] if is_derivation else shortened(bare.text, expected.names, expected.has_units)
    try:
        reading = read(bare.text)
    except Unreadable as error:
        if error.readings is None and error.reason not in ("over_limit", "undefined", "unknown_unit"):
            labelled = [Shortened(bare.label + bare.text, Effect.NONE)] if bare.label else []
            for each in (each for each in (*shorter, *labelled) if each.effect is not Effect.CHANGES):
                with suppress(Unreadable):
                    return unsure(read(each.text)) if each.effect else read(each.text)
        raise
    return _weighed(reading, shorter[-1], read) if shorter else reading


def _weighed(whole: Any, shortest: Shortened, read: Callable[[str], Any]) -> Any:
    """If the kind has passed over the unlisted words, their effect decides whether its reading is sure."""
    if whole.unsure not in (None, "hedge") or shortest.effect:
        with suppress(Unreadable):
            if (bare := read(shortest.text)).text("en") == whole.text("en"):
                return unsure(whole) if shortest.effect else bare
    return whole


def _with_alternatives(
    error: Unreadable, bare: BareAnswer, read: Callable[[str], Any], expected: Expected
) -> Unreadable:
    """Add the readings of "A oder B" to an error. If text was dropped, list none: there may be more."""
    readings = error.readings if bare.is_complete else None
    offers = [each for each in split_outside(bare.text, r",? ?(?:<or>|<either>|∨)") if each]
    if error.readings is not None or error.reason == "over_limit" or not 1 < len(offers) <= MAX_ALTERNATIVES:
        return Unreadable("hedge" if bare.is_doubted else error.note, readings, error.likely)
    with suppress(Unreadable):
        found = [_read_bare(bare_answer(offer, expected), read, expected) for offer in offers]
        return Unreadable("hedge", found if bare.is_complete else None)
    return Unreadable(error.note if expected.is_open_list or expected.has_lines else "hedge")


def is_blank(typed: str) -> bool:
    """Whether an answer holds only placeholders, such as `x = (?, ?)`, or gives up. Nothing else is blank."""
    if len(typed.strip()) > _MAX_BLANK:
        return False
    try:
        return _holds_no_attempt(normalised(typed.rstrip()[-_MAX_BLANK:]))
    except Unreadable:
        return False


@lru_cache(maxsize=1024)
def _holds_no_attempt(text: str) -> bool:
    text = pattern(rf"^(?:{_LABEL})(?=\S)|^[^\W\d]\w* ?=|^<caption>:").sub("", text).strip()
    return text in ("None", "Ellipsis") or not "".join(text.split()).strip(_PLACEHOLDERS) or gives_up(text)


def gives_up(text: str) -> bool:
    """Whether `text` is "keine Ahnung", "TODO" or the like, with no attempt at an answer beside it."""
    words = re.findall(r"[^\W_]+|[∞∅]", text[:_MAX_BLANK].casefold())
    if len(words) > _MAX_GIVING_UP:
        return False
    phrase = r"(?:<apology> )*<giving_up>(?: (?:<apology>|<giving_up>))*"
    phrase += r"(?: <how>(?: [^\W\d]{2,}| <letter_word>)+)?"
    return bool(pattern("<no_entry>").fullmatch(text.strip()) or pattern(phrase).fullmatch(" ".join(words)))


@lru_cache(maxsize=1024)
def bare_answer(text: str, expected: Expected) -> BareAnswer:
    """Take the known words from around normalised text.

    >>> bare_answer("a) Ich glaube 5, weil 25 zu groß ist.", Expected()).text
    '5'
    """
    text = pattern(r" ?\(<reason>[^()]*\)").sub("", _peeled(text, _CLOSING)) or text
    text = pattern(r"\n(?=<reason>[^,\n]*$)").sub(" ", text)
    lines = [_without_reason(line, expected) for line in text.split("\n")]
    is_complete = all(is_whole for _, is_whole in lines)
    text = _peeled("\n".join(line for line, _ in lines).strip() or text, _CLOSING)
    text, is_list_whole = _bare_list(text, expected)
    is_complete &= is_list_whole
    # A doubt about one member, as in "B und vielleicht C", leaves open what the whole is.
    is_complete &= not pattern(r"(?:,|<and>|<or>|→) <doubt> ").search(text)
    sure = pattern(r"\(<doubt>\)|<doubt>,?|(?<=[^\s,;?])\s*(?:\?+|\(\?+\))$").sub("", text).strip(" ,")
    is_doubted, text = bool(sure) and sure != text.strip(" ,"), _peeled(sure or text, _CLOSING)
    if not pattern(f"{_VERDICTS}|{_ONLY_APPROVAL}").search(text):
        text = _peeled(text, f"{_APPROVAL}|{_CLOSING}")
    label = _label(text)
    text = _peeled(text.removeprefix(label), f"^{_OPENING}")
    return BareAnswer(_without_ruled_out(text, expected), label, is_doubted, is_complete)


def _bare_list(text: str, expected: Expected) -> tuple[str, bool]:
    """Return the values that a list stands by, and whether that surely is all that it says."""
    if not expected.has_lines:  # A derivation tries its bullets as signs too.
        if may_be_signs(text):
            return text, False
        if not (expected.names and text[:1].isdigit()):  # Numbers may rank the items, or label the rows.
            text = without_bullets(text)
    kept = text if expected.names else without_discarded(text)
    return kept, kept == text


def _peeled(text: str, template: str) -> str:
    """Remove what matches again and again, as long as something is left."""
    for _ in range(_MAX_PEELS):
        if (rest := pattern(template).sub("", text, count=1).strip()) in ("", text):
            break
        text = rest
    return text


def _label(text: str) -> str:
    """The question's number or letter. In "b), c)" and "1) … 2) …" it is part of the answer."""
    found = pattern(_LABEL).match(text)
    rest = text[found.end() :] if found else ""
    is_listed = re.search(_SECOND_LABEL, masked(rest)) or re.search(r"(?<!\S)\([a-h]\)", rest)
    return found[0] if found and rest and not is_listed else ""


def _without_reason(line: str, expected: Expected) -> tuple[str, bool]:
    """Strip "weil …" or "# …" from a line. Also return whether that surely held no part of the answer."""
    if not (opening := pattern(_REASON).search(masked(line))):
        return line, True
    answer, reason = line[: opening.start()], line[opening.end() :]
    if not answer or pattern("<states>$").search(answer):  # "Da n = 3 ist, gilt …" ends at its comma.
        end = masked(reason).find(", ")
        return (f"{answer} {reason[end + 2 :]}".strip(), True) if end >= 0 else (answer or line, bool(answer))
    may_go_on = expected.is_open_list and not answer.endswith((")", "]", "}"))
    may_go_on |= is_discarded(answer)
    clauses = (split_outside(clause, _REASON)[0] for clause in split_outside(reason, _BREAK)[1:])
    resumed = [clause for clause in clauses if _resumes(clause, may_go_on)]
    may_add = (
        pattern(r"[\dA-Z]\b.*<too>|<too>.*\b[\dA-Z]\b").search(reason)
        if may_go_on
        else pattern(r", <conclusion>.*\d").search(reason)
    )
    return ", ".join([answer, *resumed]), not (may_add or (may_go_on and re.search(r"\d", "".join(resumed))))


def _resumes(clause: str, may_go_on: bool) -> bool:
    """Whether a clause after a reason offers another answer, or a further member of this one."""
    if pattern("<alternative>|<doubt>").match(clause):
        return True
    rest = pattern(_NEUTRAL).sub("", clause)
    return may_go_on and bool(re.search(r"[\dA-Z]", rest)) and not re.search(f"{LETTER}{{3}}", rest)


def _without_ruled_out(text: str, expected: Expected) -> str:
    """Drop the "nicht 4" of "5, nicht 4". In a list such as "x > 0, nicht 2" it stays, as it matters."""
    found = pattern(_RULED_OUT).search(masked(text)) or pattern(r" \(<not> [A-Z]\)$").search(text)
    if not found or (
        expected.is_open_list and found.start() and re.search(r"\d", found[0]) and "}" not in text
    ):
        return text
    return (text[: found.start()] + text[found.end() :]).strip() or text
