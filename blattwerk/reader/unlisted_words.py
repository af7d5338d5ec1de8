"""Find the words before and after an answer that no language lists, as in "Einsetzen liefert (1; 2) Punkte".

One rule says for every kind of answer whether such words may be left out.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from blattwerk.reader.language import LETTER, pattern, table
from blattwerk.reader.normalise import GREEK
from blattwerk.reader.units.spellings import is_exact, is_word
from blattwerk.reader.vocabulary import vocabulary

# Words that deny the answer beside them, offer another, or change its value.
_CHANGES_NEXT = "<negation>|<alternative>|<changes_next>|<compares>|<at_least>|<without>"
CHANGES = f"{_CHANGES_NEXT}|<changes_last>"
_ALSO_CHANGES = "<about_ends>|<last>|<turns_sign>|<no>"
_MAX_WORDS = 14  # on either side

# No capital follows the first letter, so kN and ABC are no words.
_ONE_LETTER = r"(?:I|(?<=[a-z]{2} )(?=[a-z])<letter_word>)(?= [a-z]{3})"
_WORD = rf"(?:{LETTER}(?:(?![A-Z]){LETTER})+(?:['-]{LETTER}+)*|{_ONE_LETTER})"
_WORDS = rf"{_WORD}(?:[,.!]?\s{_WORD}){{0,{_MAX_WORDS}}}"
# Before a verb or a colon, names may stand among the words: "Die Menge L ist".
_SUBJECT = (
    rf"(?:A (?=[a-z]{{4}})|[^\W\d] (?=<states> {LETTER}{{3}}))?"
    rf"{LETTER}{{2}}[\w'-]*(?:,? [^\W\d][\w'-]*){{0,12}}?"
    rf"(?: <states>(?: <condition>)?:?| <condition>|:(?![\s\S]*{LETTER}{{2}} ?[:=]))\s+"
    r"|<condition> |[^\W\d]\w?: (?=[(\[{])"
)
# One short word may be a function, as in det A.
_LEAD = (
    rf"(?!\w{{3}} \W){_WORDS}(?<=\w{{3}})[,.!]?\s+(?![+*/^=≈:|;<>≤≥∈]|- )"
    rf"|(?:{_WORDS},? )?<short>,? (?=[-\w(\[{{])"
)
_TAIL = (
    rf"(?:(?P<comma>[,;])|[.!]| -| ?[→←]| <-)?\s(?=\w{{3}}|<short> )(?P<words>{_WORDS})[.!]*$"
    rf"| [(\[](?=\w{{3}}|<short> )(?P<aside>{_WORDS})\.?[)\]]$|(?<!!)!$"
)
# These words belong to the answer.
_IN_ANSWER = (
    "<nothing>|<reals>|<transposed>|<span>|<inclusive>|<arbitrary>|<otherwise>|<the_rest>|<plus_minus>"
    "|<by_column>|<integers>"
)
_OPENS_ANSWER = f"{_IN_ANSWER}|<all>|<between>|<from>(?=.* <to> )|<first>|<group>|diag"
_ONE_NUMBER = re.compile(r"[-≈ ]*\d[\d.,/]*(?: .*|[%€°].*)?")
_COMMENT = r"<comment>|<states>|<condition>|<article>|(?!<and>|<to>)<short>|(?!<and>)(?:\w+ )?<noun>"


class Effect(IntEnum):
    """What words may do to the answer beside them."""

    NONE = 0  # They name it or comment on it.
    UNKNOWN = 1
    CHANGES = 2


@dataclass(frozen=True)
class Shortened:
    text: str
    effect: Effect  # of the words that were left out


@lru_cache(maxsize=1024)
def shortened(text: str, names: tuple[str, ...] = (), has_units: bool = False) -> Sequence[Shortened]:
    """Return the text without its opening words, and then without its closing words too, where it has any.

    `names` are the texts of the part's options or labels, whose words are never left out.

    >>> [each.text for each in shortened("Einsetzen liefert (1; 2) als Punkt")]
    ['(1; 2) als Punkt', '(1; 2)']
    """
    rest, effect = _without_lead(text, names)
    found = [Shortened(rest, effect)] if rest != text else []
    if tail := _tail(rest, names, has_units):
        found.append(Shortened(rest[: tail.start()], max(effect, _effect_of_tail(tail))))
    return found


def has_unlisted_word(text: str) -> bool:
    """Whether an ordinary word stands by itself in the text."""
    words = re.findall(rf"(?<![^\s(]){LETTER}{{4,}}(?![^\s:,)])", text)
    return not all(_is_own(word, ()) for word in words)


def without_subject(text: str) -> str:
    """Drop words that end in a verb or a colon and only name what follows, as "Das Modell leidet unter"."""
    found = pattern(_SUBJECT).match(text)
    is_harmless = found and not pattern(_CHANGES_NEXT).search(pattern("<states>").sub("", found[0]))
    return text[found.end() :].lstrip("≈ ") if found and is_harmless else text


def _without_lead(text: str, names: Collection[str]) -> tuple[str, Effect]:
    rest = without_subject(text)
    subject = text.removesuffix(rest)
    rest = text if _has_a_name(subject, names) or pattern("<by_column>").search(subject) else rest
    end = _first_own_word(rest, names)
    if not (lead := pattern(_LEAD).match(rest, 0, end + 1)):
        return rest, Effect.NONE
    is_before_a_name = _has_a_name(rest[lead.end() :].partition(" ")[0], names)  # "hoher Bias"
    changing = pattern(f"{_CHANGES_NEXT}|{_ALSO_CHANGES}|<points_to>|<ordinal> <root_of>").search(rest)
    if is_before_a_name or (changing and changing.start() < lead.end()):
        return rest, Effect.NONE
    return rest[lead.end() :], _effect_of_lead(lead[0], rest[lead.end() :])


def _effect_of_lead(words: str, answer: str) -> Effect:
    """The words of "ein Fehler von 5" name the number, but those of "Länge von (3; 4)" change the vector."""
    if pattern("<of> $").search(words):
        return Effect.UNKNOWN if _ONE_NUMBER.fullmatch(answer) else Effect.CHANGES
    may_be_member = pattern(r"^\w+, $|<and> $").search(words)
    return Effect.UNKNOWN if may_be_member else Effect.NONE


def _first_own_word(text: str, names: Collection[str]) -> int:
    """Return where the first word stands that belongs to the answer, or else the text's length."""
    starts = (word.start() for word in re.finditer(r"\w+", text) if _is_own(word[0], names))
    listed = pattern(_OPENS_ANSWER).search(text)
    return min(next(starts, len(text)), listed.start() if listed else len(text))


def _tail(text: str, names: Collection[str], has_units: bool) -> re.Match[str] | None:
    """Find the closing words, from behind the last word that belongs to the answer."""
    own = [found.end() for found in pattern(_IN_ANSWER).finditer(text)]
    for word in re.finditer(rf"{LETTER}{{2,}}", text):
        follows_a_number = text[: word.start()].rstrip()[-1:] in "0123456789)]"
        is_unit = has_units and (follows_a_number or (is_exact(word[0]) and not is_word(word[0])))
        own += [word.end()] if is_unit or _is_own(word[0], names) else []
    tail = pattern(_TAIL).search(text, max(own, default=1))
    is_all_words = tail and not own and pattern(_WORDS).fullmatch(text[: tail.start()])
    return None if is_all_words else tail


def _effect_of_tail(tail: re.Match[str]) -> Effect:
    words = tail["words"] or tail["aside"] or ""
    is_narrowed = " " in words and pattern("<not>$").search(tail.string, 0, tail.start())  # keine ganze Zahl
    if is_narrowed or pattern(f"{CHANGES}|{_ALSO_CHANGES}").search(words):
        return Effect.CHANGES
    may_be_member = tail["comma"] and " " not in words
    return Effect.NONE if pattern(_COMMENT).match(words) and not may_be_member else Effect.UNKNOWN


def _is_own(word: str, names: Collection[str]) -> bool:
    """Whether a word is a function, a Greek letter, a number, or part of one of the `names`."""
    lower = word.lower()
    is_number = lower in table("numbers") or lower in table("denominators")
    is_known = len(word) > 1 and (word in vocabulary(frozenset()) or lower in GREEK or is_number)
    return is_known or _has_a_name(word, names)


def _has_a_name(text: str, names: Collection[str]) -> bool:
    words = re.findall(rf"{LETTER}{{3,}}", text.casefold()) if names else ()
    telling = (word for word in words if not pattern("<short>|<article>|<states>").fullmatch(word))
    return any(word in name.casefold() for word in telling for name in names)
