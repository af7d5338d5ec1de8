"""A word or a short term, in any letter case and any spelling of its umlauts."""

import re
import unicodedata
from dataclasses import dataclass
from difflib import SequenceMatcher
from fractions import Fraction
from typing import Any

from blattwerk.kinds.base.kind import Hint, Kind, KindOptions, Samples
from blattwerk.kinds.base.marks import Answer, Carried, Mark, Match
from blattwerk.kinds.base.protocols import Blank, HasBlanks
from blattwerk.kinds.base.widgets import Line, as_markdown
from blattwerk.kinds.text import Prose
from blattwerk.maths.values import Value
from blattwerk.reader.errors import Unreadable
from blattwerk.reader.language import any_of, pattern, table
from blattwerk.reader.normalise import normalised
from blattwerk.reader.shapes.lists import LIST_JOINTS, named_in, parse_list
from blattwerk.reader.surrounding_words import Expected, understand
from blattwerk.reader.unlisted_words import without_subject
from blattwerk.verdicts import Note

MAX_CHARACTERS = 200
_SAME_ROOT = 6  # letters at the start
_SIMILAR = 0.85  # From this similarity on, a person decides whether it is a typo.

_ABBREVIATION = re.compile(r"(?:[A-Z]\.?){2,4}")  # SP, S.P.
_UMLAUTS = str.maketrans(table("spellings"))
_TERM = Expected(limit=2 * MAX_CHARACTERS, reads_sentences=True)
_MAX_MORE_WORDS = 2  # An answer with more extra words than this may describe the truth, so a person reads it.


@dataclass(frozen=True)
class TypedTerm(Prose):
    """A typed word. `value` is stripped of the words around it; `whole` keeps them, in case they belong."""

    whole: str = ""


@dataclass(frozen=True, kw_only=True)
class WordOptions(KindOptions):
    def build(self) -> "Word":
        return Word()


@dataclass(frozen=True, kw_only=True)
class Word(Kind, HasBlanks):
    """The truth is a string, or several that are all right. Solutions show the first."""

    name = "word"
    options = WordOptions
    box_height = 10
    hint = Hint("kinds", "hint_word")

    is_guessable: bool = True

    def to_value(self, raw: Any) -> Value:
        value = super().to_value(raw)
        if value is not None and not all(isinstance(each, str) for each in _all(value)):
            raise TypeError(f"a word is a string or a list of strings, not {raw!s:.60}")
        return value

    def validate(self, value: Value) -> str | None:
        if not value or not all(map(_letters, _all(value))):
            return "must be a word, or a list of words."
        if any(len(each) > MAX_CHARACTERS for each in _all(value)):
            return f"is longer than {MAX_CHARACTERS} characters."
        return None

    def distinct(self, a: Value, b: Value) -> bool:
        return _spellings(a).isdisjoint(_spellings(b))

    def read(self, answer: Answer) -> TypedTerm | None:
        if len(answer.text.strip()) > MAX_CHARACTERS:
            raise Unreadable(Note("kinds", "word_length"))

        def term(text: str) -> TypedTerm:
            return TypedTerm(" ".join(text.split()), normalised(answer.text))

        # "skip" means giving up for other kinds, but here any single word may be the right answer.
        return understand(answer.text, term, _TERM, lambda text: term(text) if text.isalpha() else None)

    def looks_typed(self, source: str) -> bool:
        return bool(re.fullmatch(r"[^\W\d][\w -]*", source))

    def compare(self, reading: TypedTerm, value: Value) -> Match:
        wanted, bare = _spellings(value), _bare(reading.value)
        synonyms = parse_list(pattern("<synonym>").sub(",", bare), LIST_JOINTS | {"SLASH"})
        is_named = named_in(synonyms, lambda name: [name] if _letters(_bare(name)) in wanted else None)
        if is_named or not wanted.isdisjoint(map(_letters, (reading.whole, reading.value, bare))):
            return Match("correct", Fraction(1))
        is_long = len(bare.split()) > _MAX_MORE_WORDS + max(len(each.split()) for each in _all(value))
        is_denial = pattern("<negation>").search(bare)  # "nicht divergent" may be right for konvergent.
        if is_long or is_denial or any(_resembles(_letters(bare), reading.value, each) for each in wanted):
            return Match("review", note=Note("kinds", "word_near"), is_guess=True)
        return Match("wrong", note=Note("kinds", "word_other"))

    def summary(self, reading: TypedTerm) -> str:
        return _letters(_bare(reading.value))

    def carry(self, mark: Mark, truth: Value) -> Carried | None:
        if mark.reading is None or mark.verdict == "correct":
            return super().carry(mark, truth)
        words = _all(mark.reading.value if mark.matched is None else mark.matched)
        return self._carried(mark.verdict, truth, words[0] if isinstance(truth, str) else words)

    def widget(self) -> Line:
        return Line()

    def blanks(self, value: Value) -> list[Blank]:
        forms = [form for each in _all(value) for form in (each, each.casefold().translate(_UMLAUTS))]
        forms += [re.sub(r"(?<=\w)[- ](?=\w)", joint, form) for form in forms for joint in ("", " ", "-")]
        return [Blank(words=tuple(dict.fromkeys(forms)))]

    def to_text(self, value: Value) -> str:
        return _all(value)[0]

    def to_markdown(self, value: Value, language: str) -> str:
        return " / ".join(map(as_markdown, _all(value)))

    def samples(self, value: Value) -> Samples:
        right = [Answer(text) for each in _all(value) for text in (each, each.lower().translate(_UMLAUTS))]
        wrong = [other for other in ("Zufall", "Konstante") if self.distinct(other, value)]
        return Samples(right, wrong, [Answer("sehr " * MAX_CHARACTERS)])


def _all(value: Value) -> tuple[str, ...]:
    return value if isinstance(value, tuple) else (value,)


def _letters(text: str, umlauts: bool = True) -> str:
    """Drop spaces, hyphens and accents. With `umlauts`, ä becomes ae, and otherwise a."""
    text = re.sub(r"[*{}'‚‘]|[.!]+$", "", text).casefold()
    text = unicodedata.normalize("NFD", text.translate(_UMLAUTS) if umlauts else text)
    return re.sub(r"[\s_\u0300-\u036f]|(?<=\w)-(?=\w)", "", text)


def _spellings(value: Value) -> set[str]:
    return {_letters(normalised(each), umlauts) for each in _all(value) for umlauts in (True, False)}


def _bare(text: str) -> str:
    """Strip an article and a lead-in: "Das Modell leidet unter Overfitting" gives "Overfitting"."""
    text = without_subject(pattern(r"^<article> (?=\S+$)|^\w <states> ").sub("", text))
    return pattern("^(?:<only> )?(?:<article> )?").sub("", text)


def _is_inflection(typed: str, wanted: str) -> bool:
    """Whether two words have one stem, as "overfit" and "Overfitting", or "angepasst" and "Anpassung"."""
    stems = [
        {
            re.sub(f"t*{any_of('ending')}?$", "", each)
            for each in (word, re.sub(any_of("participle"), "", word, count=1))
        }
        for word in (typed, wanted)
    ]
    return any(len(stem) > 4 for stem in stems[0] & stems[1])


def _resembles(typed: str, words: str, wanted: str) -> bool:
    """Whether the answer holds the wanted word among others, or nearly spells it."""
    pieces = [_letters(piece) for piece in re.findall(r"\w+", words)]
    runs = ("".join(pieces[start : start + length]) for start in range(len(pieces)) for length in range(1, 5))
    if wanted in runs or any(_is_inflection(piece, wanted) for piece in pieces):
        return True
    # Sattel may be short for Sattelpunkt, and Sattelstelle another word for it.
    roots = [piece[:_SAME_ROOT] for piece in pieces if len(piece) >= (3 if len(pieces) == 1 else _SAME_ROOT)]
    if any(wanted.replace("c", "k").startswith(root.replace("c", "k")) for root in roots):
        return True
    if _ABBREVIATION.fullmatch(words) and re.match(".*".join(_letters(words.replace(".", ""))), wanted):
        return True
    # A prefix such as un- makes a different word, but a different first letter is just a misspelling.
    starts_alike = typed[:2] == wanted[:2] or sorted(typed) == sorted(wanted) or typed[1:] == wanted[1:]
    return len(wanted) > 4 and starts_alike and SequenceMatcher(None, typed, wanted).ratio() >= _SIMILAR
