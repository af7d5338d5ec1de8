"""A choice of one or several options."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

from blattwerk.errors import suggest
from blattwerk.kinds.base.kind import Samples, Unclear
from blattwerk.kinds.base.letters import looks_like_letters, read_choice
from blattwerk.kinds.base.marks import Answer, Mark, Match, Note, Target
from blattwerk.kinds.base.offering import MAX_OPTIONS, Lettered, Offering, lettered
from blattwerk.kinds.base.option_words import in_sentence
from blattwerk.kinds.base.widgets import Options
from blattwerk.maths.computed import Data, spelt, unwrapped
from blattwerk.maths.giving_up import is_blank
from blattwerk.maths.typed.source import is_python
from blattwerk.maths.values import Value


@dataclass(frozen=True)
class Ticks(Lettered):
    """`value` is one key, or the set where there are or may be several."""

    keys: frozenset[str]


@dataclass(frozen=True, kw_only=True)
class Choice(Offering):
    name = "choice"
    box_height = 10

    several: bool = False

    def accept(self, raw: Any) -> Value:
        return _ticked(raw) if self.several and raw is not None else super().accept(raw)

    def objection(self, value: Value) -> str | None:
        if not value or not isinstance(value, frozenset if self.several else str):
            return "must be a list of keys, not empty." if self.several else "must be one of the keys."
        if len(self.keys) > MAX_OPTIONS:
            return f"is among more than {MAX_OPTIONS} options."
        if unknown := sorted(map(str, _ticked(value) - set(self.keys))):
            return f"is '{unknown[0]}', which is not among the options. {suggest(unknown[0], self.keys)}"
        return None

    def objection_to_mistake(self, value: Value) -> str | None:
        return None if isinstance(value, str | frozenset) else "must be one of the keys."

    def read(self, answer: Answer) -> Ticks | None:
        # An option's own wording may be "keine Angabe", so it is looked for first.
        has_words = any(map(str.isalnum, answer.text)) or not is_blank(answer.text)
        if has_words and (keys := read_choice(answer.text, self.keys, self.wording)) is not None:
            return self._ticks(keys)
        if is_blank(answer.text):
            return None
        candidates = in_sentence(answer.text, self.keys, self.wording).candidates
        readings = None if candidates is None else [self._ticks(frozenset([key])) for key in candidates]
        raise Unclear(Note("marking", "letters"), readings)

    def _ticks(self, keys: frozenset[str]) -> Ticks:
        return Ticks(keys if self.several or len(keys) > 1 else next(iter(keys)), self.spell(keys), keys)

    def looks_typed(self, source: str) -> bool:
        if looks_like_letters(source) or re.fullmatch(r"\w+|[\d, \[\]]+", source):
            return True
        return (
            bool(re.fullmatch(r"[\w ,.;()?]+", source))
            and not re.search(r"\w[(.]\w|_", source)
            and not is_python(source)
        )

    def computed(self, data: Data) -> str:
        several = unwrapped(data)
        return ", ".join(map(spelt, several)) if isinstance(several, list) else super().computed(data)

    def public(self) -> dict[str, Any]:
        return super().public() | {"several": self.several}

    @classmethod
    def from_public(cls, public: Mapping[str, Any]) -> Self:
        return replace(super().from_public(public), several=bool(public.get("several")))

    def compare(self, reading: Ticks, value: Value) -> Match:
        ticks = reading.keys
        if ticks == _ticked(value):
            return Match("correct", Fraction(1))
        if len(ticks) == len(self.keys) or (len(ticks) > 1 and not self.several):
            return Match("wrong", note=Note("marking", "everything" if self.several else "only_one"))
        earned = share(ticks, _ticked(value), len(self.keys))
        return Match("partial" if earned else "wrong", earned)

    def judge(self, reading: Ticks, truth: Value, targets: Iterable[Target], imprecise: Fraction) -> Mark:
        """The share that the ticks earn is a floor under whatever else they turn out to be."""
        match, targets = self.compare(reading, truth), list(targets)
        if match.note:
            return Mark("wrong", reading=reading, note=match.note)
        for target in targets:
            if _ticked(target.value) == reading.keys:
                earned = max(target.share, match.share)
                return Mark(target.verdict, earned, reading=reading, mistake=target.mistake)
        right = _ticked(truth)
        for target in targets:
            # Among several options, a misconception that was ticked shows even beside other slips.
            if self.several and target.mistake and right < _ticked(target.value) <= reading.keys | right:
                return Mark("mistake", match.share, reading=reading, mistake=target.mistake)
        return Mark(match.verdict, match.share, reading=reading)

    def plain(self, reading: Ticks) -> str:
        return ",".join(sorted(reading.keys))

    def reasons(self, reading: Ticks) -> tuple[str, ...]:
        """Among several options, leaving one out is a decision too, so each gets its reason."""
        return tuple(key for key in self.keys if self.several or key in reading.keys)

    def widget(self) -> Options:
        return Options(self.several)

    def spell(self, value: Value) -> str:
        return ", ".join(letter for letter, key in lettered(self.keys) if key in _ticked(value))

    def hint(self, givens: Collection[str]) -> Note:
        return Note("notebook", "hint_several" if self.several else "hint_one")

    def samples(self, value: Value) -> Samples:
        others = (frozenset([key]) if self.several else key for key in self.keys)
        right = [Answer(self.spell(value)), Answer(self.spell(value).lower())]
        return Samples(right, [other for other in others if other != value], [Answer("A oder B")])


def _ticked(value: Value) -> frozenset[str]:
    return frozenset([value] if isinstance(value, str) else value)


def share(ticked: frozenset[str], truth: frozenset[str], options: int) -> Fraction:
    """The share of the right options found, less the share of the wrong ones ticked."""
    wrong = options - len(truth)
    lost = Fraction(len(ticked - truth), wrong) if wrong else 0
    return max(Fraction(0), Fraction(len(ticked & truth), len(truth)) - lost)
