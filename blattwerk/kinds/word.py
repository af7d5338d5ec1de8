"""A word or a short term, in any letter case and any spelling of its umlauts."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from difflib import SequenceMatcher
from fractions import Fraction
from typing import Any

from blattwerk.kinds.base.kind import Kind, KindOptions, Samples
from blattwerk.kinds.base.marks import Answer, Carried, Mark, Match
from blattwerk.kinds.base.protocols import Blank, HasBlanks
from blattwerk.kinds.base.widgets import Line, as_markdown
from blattwerk.kinds.text import Prose
from blattwerk.maths.values import Value
from blattwerk.reader.errors import Unreadable
from blattwerk.reader.giving_up import is_blank
from blattwerk.reader.phrases import ALTERNATIVE, DOUBT, NEGATION, REASON
from blattwerk.verdicts import Note

MAX_CHARACTERS = 200
_SIMILAR = 0.85  # of the letters; from here on, a person decides whether it is a slip of the pen

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_TEX_UMLAUT = re.compile(r'\{?\\"\{?([aouAOU])\}?\}?')
_DECORATION = re.compile(r"\\(?:text\w*|mathrm|boxed)|[$`*{}\"'„“”‚‘’»«]|[.!]+\s*$")
_OPENING = re.compile(
    r"^(?:[^:=]{1,40}[:=]\s*)?"
    r"(?:(?:(?:das|dies|es|sie|er|(?:die )?antwort|(?:die )?l(?:ö|oe)sung) (?:ist|heisst|lautet)"
    r"|es handelt sich um|man nennt (?:das|es|dies)|(?:this|it|that|the answer) is(?: called)?) )?"
    r"(?:(?:der|die|das|den|eine?|einen|the|an?) )?"
)
_DENIED = re.compile(r"\b(?:nicht|keine?|not|no)\b[ -](?:(?:der|die|das|eine?|the|an?) )?[\w-]+")
_CORRECTION = re.compile(
    r"^.*\b(?:nicht|keine?|not)\b.*\b(?:sondern|but) |(?:,| und| and) (?:nicht|keine?|not) \S+$"
)
# A sentence that ends in its term: "Das Modell leidet unter …".
_SENTENCE = re.compile(
    r"(?:der|die|das|es|hier|man|wir|the|this|it|its|we) (?:[\w-]+ ){0,6}?"
    r"(?:ist|sind|heisst|nennt man|nennt sich|liegt|zeigt|leidet (?:an|unter)|spricht (?:man )?von"
    r"|is called|called|is|are|shows|suffers from) (?:(?:der|die|das|eine?|einen|the|an?) )?(.*?)(?: vor)?"
)
_ENDING = re.compile(r"t*(?:ing|ung(?:en)?|e[dnrst]?|s)?$")
_SYNONYMS = re.compile(r"\s*(?:[/()]|\bbzw\b\.?|, (?:also|auch|i\.e\.))\s*")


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

    def read(self, answer: Answer) -> Prose | None:
        if len(answer.text.strip()) > MAX_CHARACTERS:
            raise Unreadable(Note("kinds", "word_length"))
        text = " ".join(answer.text.split())
        # A single word such as "skip" gives up elsewhere, but can be the one that is asked for.
        return None if is_blank(text) and not text.isalpha() else Prose(text)

    def looks_typed(self, source: str) -> bool:
        return bool(re.fullmatch(r"[^\W\d][\w -]*", source))

    def compare(self, reading: Prose, value: Value) -> Match:
        wanted, words = _spellings(value), _words(reading.value)
        claim = _claim(words)
        terms = [term for term in _SYNONYMS.split(claim) if term]
        is_named = bool(terms) and all(wanted & _meanings(term) for term in terms)
        if is_named or wanted & (_meanings(words) | _meanings(claim)):
            return Match("correct", Fraction(1))
        undenied = _DENIED.sub(" ", words)
        if any(_resembles(_letters(_OPENING.sub("", claim)), undenied, each) for each in wanted):
            return Match("review", note=Note("kinds", "word_near"), is_guess=True)
        is_denied = any(_resembles("", words, each) for each in wanted)
        return Match("wrong", note=Note("kinds", "word_denied" if is_denied else "word_other"))

    def summary(self, reading: Prose) -> str:
        return _letters(_OPENING.sub("", _words(reading.value)))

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

    def hint(self, givens: Collection[str]) -> Note:
        return Note("kinds", "hint_word")

    def samples(self, value: Value) -> Samples:
        right = [Answer(text) for each in _all(value) for text in (each, each.lower().translate(_UMLAUTS))]
        wrong = [other for other in ("Zufall", "Konstante") if self.distinct(other, value)]
        return Samples(right, wrong, [Answer("sehr " * MAX_CHARACTERS)])


def _all(value: Value) -> tuple[str, ...]:
    return value if isinstance(value, tuple) else (value,)


def _words(text: str) -> str:
    text = unicodedata.normalize("NFKC", _TEX_UMLAUT.sub("\\1\u0308", text).replace(r"\ss", "ß"))
    return " ".join(_DECORATION.sub("", text).casefold().split())


def _letters(text: str, umlauts: bool = True) -> str:
    """Drop spaces, hyphens and accents. With `umlauts`, ä becomes ae, and otherwise a."""
    text = _words(text)
    text = unicodedata.normalize("NFD", text.translate(_UMLAUTS) if umlauts else text)
    return re.sub(r"[\s_\u0300-\u036f]|(?<=\w)[-‐‑–](?=\w)", "", text)


def _spellings(value: Value) -> set[str]:
    return {_letters(each, umlauts) for each in _all(value) for umlauts in (True, False)}


def _meanings(words: str) -> set[str]:
    """The answer as it stands, and without an opening such as "Das ist die"."""
    opening = _OPENING.match(words)
    assert opening is not None
    is_plain = not re.search(r"\b(?:nicht|keine?|not|no|oder|or)\b", opening[0])
    found = {_letters(words), _letters(words[opening.end() :] if is_plain else words)}
    is_committed = not any(each.search(words) for each in (NEGATION, ALTERNATIVE, DOUBT))
    if is_committed and "gegenteil" not in words and (sentence := _SENTENCE.fullmatch(words)):
        found.add(_letters(sentence[1]))
    return found


def _claim(words: str) -> str:
    """The answer without the reason that follows it, and without a term that it rules out."""
    claim, *reason = REASON.split(words, maxsplit=1)
    if not claim or any(each.search(rest) for rest in reason for each in (ALTERNATIVE, DOUBT)):
        return words
    return _CORRECTION.sub("", claim.rstrip(", (")) or words


def _is_inflection(typed: str, wanted: str) -> bool:
    """Whether two words have one stem, as "overfit" and "Overfitting", or "angepasst" and "Anpassung"."""
    stems = [
        {_ENDING.sub("", each) for each in (word, word.replace("ge", "", 1))} for word in (typed, wanted)
    ]
    return any(len(stem) > 4 for stem in stems[0] & stems[1])


def _resembles(typed: str, words: str, wanted: str) -> bool:
    """Whether the answer holds the wanted word among others, or nearly spells it."""
    pieces = [_letters(piece) for piece in re.findall(r"\w+", words)]
    runs = ("".join(pieces[start : start + length]) for start in range(len(pieces)) for length in range(1, 5))
    if wanted in runs or any(_is_inflection(piece, wanted) for piece in pieces):
        return True
    # A prefix such as un- makes another word, and one other first letter only another spelling.
    starts_alike = typed[:2] == wanted[:2] or typed[1:] == wanted[1:]
    return len(wanted) > 4 and starts_alike and SequenceMatcher(None, typed, wanted).ratio() >= _SIMILAR
