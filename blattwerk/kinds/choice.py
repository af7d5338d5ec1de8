"""A choice of one or several options."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import sympy

from blattwerk.errors import suggest
from blattwerk.kinds.base.kind import Function, KindOptions, PublicOption, Samples
from blattwerk.kinds.base.lettered_options import (
    MAX_OPTIONS,
    LetteredKind,
    Letters,
    drawn_by,
    lettered,
    public_wordings,
    ticked,
)
from blattwerk.kinds.base.marks import Answer, Match
from blattwerk.kinds.base.widgets import Options
from blattwerk.maths.computed import Data, spelt, unwrapped
from blattwerk.maths.equality import equal
from blattwerk.maths.values import Value
from blattwerk.reader.errors import Unreadable
from blattwerk.reader.language import pattern
from blattwerk.reader.python_source import is_python
from blattwerk.reader.scalar import read_value
from blattwerk.reader.shapes.options import by_wording, looks_like_letters, read_options
from blattwerk.reader.surrounding_words import Expected, understand
from blattwerk.verdicts import Note

# In "B, A wäre Overfitting", "B im Gegensatz zu A" and "B (zuerst A)", one of the letters may be set aside.
_ARGUED = (
    r"\b[A-Z] (?:<states> (?!<affirmation>)|\w{2,} \w{3,} [\w ]*\b[A-Z]\b)"
    r"|\b[A-Z](?:,? \((?:\w+ )?[A-Z]\)|, (?!<option>|<and>|<too>)\w{3,} [A-Z]\b)"
)


@dataclass(frozen=True)
class Ticks(Letters):
    """The ticked options. `value` is one key, or a set if several are ticked or allowed."""

    keys: frozenset[str]


def _public_key(kind: "ChoiceKind", letter: str, key: str) -> str:
    """Return the key to publish for an option: its letter, unless the wording shows the key anyway.

    So the option "Kurve 2" with the key "2" can be answered with 2.
    """
    words = re.findall(r"\w+", kind.wording(key))
    is_shown = (key.isdigit() and key in words) or (key in ("true", "false") and len(words) == 1)
    is_place = not kind.shuffle and kind.keys == tuple(str(n + 1) for n in range(len(kind.keys)))
    return key if is_shown or is_place else letter


@dataclass(frozen=True, kw_only=True)
class ChoiceOptions(KindOptions):
    public = (public_wordings(_public_key), PublicOption.flag("several"))

    options: Iterable[str] | Function
    several: bool = False
    shuffle: bool = True

    def build(self) -> "ChoiceKind":
        keys: Any = (
            {"keys": tuple(self.options)} if isinstance(self.options, Iterable) else drawn_by(self.options)
        )
        return ChoiceKind(several=self.several, shuffle=self.shuffle, **keys)


@dataclass(frozen=True, kw_only=True)
class ChoiceKind(LetteredKind):
    name = "choice"
    options = ChoiceOptions
    box_height = 10

    several: bool = False

    def to_value(self, raw: Any) -> Value:
        return ticked(raw) if self.several and raw is not None else super().to_value(raw)

    def validate(self, value: Value) -> str | None:
        if not value or not isinstance(value, frozenset if self.several else str):
            return "must be a list of keys, not empty." if self.several else "must be one of the keys."
        if len(self.keys) > MAX_OPTIONS:
            return f"is among more than {MAX_OPTIONS} options."
        if unknown := sorted(map(str, ticked(value) - set(self.keys))):
            return f"is '{unknown[0]}', which is not among the options. {suggest(unknown[0], self.keys)}"
        return None

    def validate_mistake(self, value: Value) -> str | None:
        return None if isinstance(value, str | frozenset) else "must be one of the keys."

    def read(self, answer: Answer) -> Ticks | None:
        expected = Expected(1000, is_open_list=True, reads_sentences=True, names=(*self.wordings.values(),))
        return understand(answer.text, self._read_ticks, expected, self._worded)

    def _read_ticks(self, text: str) -> Ticks:
        if key := self._by_value(text):
            return self._ticks(frozenset([key]))
        keys = read_options(text, self.wordings)
        if worded := self._worded_as_letter(text) - keys:
            raise Unreadable(Note("marking", "letters"), [self._ticks(keys), self._ticks(worded)])
        is_argued = len(keys) > 1 and pattern(_ARGUED).search(text)
        return replace(self._ticks(keys), unsure="hedge" if is_argued else None)

    def _worded_as_letter(self, text: str) -> frozenset[str]:
        """If one small letter was typed, return the options with that text. "a" may also mean option A."""
        is_small_letter = len(text) == 1 and text.islower()
        return frozenset(key for key, wording in self.wordings.items() if is_small_letter and wording == text)

    def _by_value(self, text: str) -> str | None:
        """If all options are numbers or formulas, find the only one that equals the typed value."""
        if text.isalpha() or self._values is None:
            return None
        symbols, values = self._values
        typed = _value(text, symbols)
        keys = [key for key, value in values.items() if typed is not None and equal(typed, value)]
        return keys[0] if len(keys) == 1 else None

    @cached_property
    def _values(self) -> tuple[frozenset[sympy.Symbol], dict[str, sympy.Expr]] | None:
        """The symbols in the options and each one's value, or None unless each is one `$…$`."""
        if not all(re.fullmatch(r"\$[^$=]+\$", self.wording(key)) for key in self.keys):
            return None
        letters = re.findall(r"(?<![A-Za-z])[a-df-hj-z](?![A-Za-z])", " ".join(self.wordings.values()))
        symbols = frozenset(sympy.Symbol(letter, real=True) for letter in letters)
        values = {key: _value(wording, symbols) for key, wording in self.wordings.items()}
        return None if any(value is None for value in values.values()) else (symbols, values)

    def _worded(self, text: str) -> Ticks | None:
        """Match the whole text against the options' wordings, before it is taken for a blank or a reason.

        An option may read "keine Angabe", or contain "weil". A single letter is never matched here.
        """
        keys = (
            by_wording(text, self.wordings)
            if re.search(r"\w.|\d", text) and not looks_like_letters(text)
            else None
        )
        if not keys and text == "None":  # It may be short for "None of these".
            return self._read_ticks(text)
        return self._ticks(keys) if keys else None

    def _ticks(self, keys: frozenset[str]) -> Ticks:
        return Ticks(keys if self.several or len(keys) > 1 else next(iter(keys)), self.to_text(keys), keys)

    def looks_typed(self, source: str) -> bool:
        if looks_like_letters(source) or re.fullmatch(r"\w+|[\d, \[\]]+", source):
            return True
        return (
            bool(re.fullmatch(r"[\w ,.;()?]+", source))
            and not re.search(r"\w[(.]\w|_", source)
            and not is_python(source)
        )

    def data_to_text(self, data: Data) -> str:
        several = unwrapped(data)
        return ", ".join(map(spelt, several)) if isinstance(several, list) else super().data_to_text(data)

    def compare(self, reading: Ticks, value: Value) -> Match:
        ticks = reading.keys
        if ticks == ticked(value):
            return Match("correct", Fraction(1))
        if len(ticks) == len(self.keys) or (len(ticks) > 1 and not self.several):
            return Match("wrong", note=Note("marking", "everything" if self.several else "only_one"))
        earned = _share(ticks, ticked(value), len(self.keys))
        return Match("partial" if earned else "wrong", earned)

    def shows_mistake(self, reading: Ticks, truth: Value, mistaken: Value) -> bool:
        """Whether the mistake's extra options were all ticked, even if other ticks are wrong too."""
        right, is_decided = ticked(truth), self.several and len(reading.keys) < len(self.keys)
        return is_decided and right < ticked(mistaken) <= reading.keys | right

    def summary(self, reading: Ticks) -> str:
        return ",".join(sorted(reading.keys))

    def widget(self) -> Options:
        return Options(self.several)

    def to_text(self, value: Value) -> str:
        return ", ".join(letter for letter, key in lettered(self.keys) if key in ticked(value))

    def samples(self, value: Value) -> Samples:
        others = (frozenset([key]) if self.several else key for key in self.keys)
        right = [Answer(self.to_text(value)), Answer(self.to_text(value).lower())]
        right = [each for each in right if not self._worded_as_letter(each.text)]
        return Samples(right, [other for other in others if other != value], [Answer("A oder B")])


def _value(text: str, symbols: frozenset[sympy.Symbol]) -> sympy.Expr | None:
    """The number or formula that a text states, if it can be read in only one way."""
    try:
        reading = read_value(text, symbols)
    except Unreadable:
        return None
    return None if reading.rivals or reading.unsure else reading.value


def _share(ticks: frozenset[str], truth: frozenset[str], options: int) -> Fraction:
    """Partial credit: the share of right options that were ticked, minus the share of wrong ones ticked."""
    wrong = options - len(truth)
    lost = Fraction(len(ticks - truth), wrong) if wrong else 0
    return max(Fraction(0), Fraction(len(ticks & truth), len(truth)) - lost)
