"""Lettered options to put in order, such as the steps of a proof. Some may be distractors."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import islice
from typing import Any, Self

from blattwerk.errors import suggest
from blattwerk.kinds.base import widgets
from blattwerk.kinds.base.kind import Function, Hint, KindOptions, Samples, VariantSetting
from blattwerk.kinds.base.lettered_options import (
    MAX_OPTIONS,
    LetteredKind,
    Letters,
    drawn_by,
    lettered,
    public_wordings,
)
from blattwerk.kinds.base.marks import Answer, Match
from blattwerk.kinds.base.protocols import Blank, HasBlanks
from blattwerk.maths.computed import Data, Unordered, spelt
from blattwerk.maths.values import Value
from blattwerk.reader.errors import Unreadable
from blattwerk.reader.shapes.options import read_order
from blattwerk.reader.surrounding_words import Expected, understand
from blattwerk.verdicts import Note

MAX_WAYS = 2000  # limits the search, at each place, among options that have the same text


@dataclass(frozen=True)
class Ordering(Letters):
    is_ranking: bool = False  # written with < or >, and so perhaps from the other end


@dataclass(frozen=True, kw_only=True)
class OrderOptions(KindOptions):
    public = (public_wordings(),)

    options: Iterable[str] | Function
    after: Mapping[str, Iterable[str]] | None = None
    shuffle: bool = True

    def build(self) -> "OrderKind":
        if not isinstance(self.after, Mapping | None):
            raise TypeError('`after` names what comes before a key, as in {"step": ["base", "claim"]}')
        rules = {key: frozenset([e] if isinstance(e, str) else e) for key, e in (self.after or {}).items()}
        options: Any = self.options
        keys: Any = drawn_by(options) if hasattr(options, "apply") else {"keys": _keys(options)}
        return OrderKind(after=None if self.after is None else rules, shuffle=self.shuffle, **keys)


@dataclass(frozen=True, kw_only=True)
class OrderKind(LetteredKind, HasBlanks):
    """`after` names the keys that must come before a key. With it, every order that obeys it is right."""

    name = "order"
    options = OrderOptions
    box_height = 10
    hint = Hint("kinds", "hint_order")

    after: Mapping[str, frozenset[str]] | None = field(default=None, hash=False)
    solved: tuple[str, ...] = ()  # the truth, which the options must not be shown in

    def to_value(self, raw: Any) -> Value:
        return None if raw is None else _keys(raw)

    def validate(self, value: Value) -> str | None:
        if not value or len(set(value)) < len(value):
            return "must be a list of keys, each at most once."
        if len(self.keys) > MAX_OPTIONS or len(set(self.keys)) < len(self.keys):
            return f"is among more than {MAX_OPTIONS} options, or an option is there twice."
        if unknown := [key for key in value if key not in self.keys]:
            return f"holds '{unknown[0]}', which is not among the options. {suggest(unknown[0], self.keys)}"
        return None if self.solved else self._objection_to_rules(value)

    def _objection_to_rules(self, truth: Value) -> str | None:
        named = {each for key, earlier in (self.after or {}).items() for each in (key, *earlier)}
        if not self.drawn and (unknown := sorted(named - set(self.keys))):
            return f"has '{unknown[0]}' in `after`, which is no option. {suggest(unknown[0], self.keys)}"
        return None if self._obeys(truth) else "breaks the rules in `after`."

    def distinct(self, a: Value, b: Value) -> bool:
        return a != b and not (
            set(a) == set(b) and self.after is not None and self._obeys(a) and self._obeys(b)
        )

    def for_variant(self, setting: VariantSetting) -> Self:
        return replace(super().for_variant(setting), solved=setting.truth or ())

    def arranged(self, shuffled: Callable[[Sequence[str]], tuple[str, ...]]) -> tuple[str, ...]:
        """Shuffle several times, and keep the order in which answering A, B, C, … earns least."""
        if not self.shuffle:
            return self.keys
        tries = [shuffled(self.keys) for _ in range(8)]
        return min(
            tries, key=lambda keys: self._share(tuple(k for k in keys if k in self.solved), self.solved)
        )

    def read(self, answer: Answer) -> Ordering | None:
        return understand(
            answer.text, self._read_order, Expected(is_open_list=True, names=(*self.wordings.values(),))
        )

    def _read_order(self, text: str) -> Ordering:
        keys = read_order(text, self.wordings)
        return Ordering(keys, self.to_text(keys), is_ranking="<" in text or ">" in text)

    def _as_in(self, given: Sequence[str], value: Value) -> tuple[str, ...]:
        """Swap options that have the same text in whichever way earns the answer most."""
        ways = [*self._obeying(given, value), self._in_turn(given, value), tuple(given)]
        return max(dict.fromkeys(ways), key=lambda way: self._share(way, value))

    def _obeying(self, given: Sequence[str], value: Value) -> list[tuple[str, ...]]:
        """Find an order with the same texts as the given one in which no option comes too early, if any."""
        earlier, ways = self._earlier(value), [tuple[str, ...]()]
        for text in map(self.wordings.get, given):
            twins = [key for key in value if self.wordings.get(key) == text]
            longer = (
                (*way, key) for way in ways for key in twins if key not in way and earlier[key] <= {*way}
            )
            ways = list({frozenset(way): way for way in islice(longer, MAX_WAYS)}.values())
        return ways[:1]

    def _in_turn(self, given: Sequence[str], value: Value) -> tuple[str, ...]:
        """Assign options with the same text in the order in which the truth has them."""
        twins = {
            text: [key for key in value if self.wordings.get(key) == text] for text in self.wordings.values()
        }
        unique = dict.fromkeys(given)
        renamed = {key: same.pop(0) if (same := twins[self.wordings[key]]) else key for key in unique}
        return (
            tuple(renamed[key] for key in given)
            if len(set(renamed.values())) == len(unique)
            else tuple(given)
        )

    def looks_typed(self, source: str) -> bool:
        return bool(re.fullmatch(r"[A-Z]+|[\[(]?\s*[A-Za-z](?:[\s,;<>→-]+[A-Za-z])+\s*[\])]?", source))

    def data_to_text(self, data: Data) -> str:
        if isinstance(data, Unordered):
            raise Unreadable(Note("kinds", "unordered"))
        return ", ".join(map(spelt, data)) if isinstance(data, list) else super().data_to_text(data)

    def compare(self, reading: Ordering, value: Value) -> Match:
        given = self._as_in(reading.value, value)
        if (share := self._share(given, value)) == 1:
            return Match("correct", share)
        if reading.is_ranking and self._share(given[::-1], value) == 1:
            return Match("review", note=Note("kinds", "order_reversed"))
        return Match("partial" if share else "wrong", share, self._fault(given, value))

    def _earlier(self, value: Value) -> dict[str, set[str]]:
        """For each key of a right order, all the keys that have to come before it."""
        if self.after is None or not self._obeys(value):
            return {key: set(value[:at]) for at, key in enumerate(value)}
        found: dict[str, set[str]] = {}
        for key in value:
            direct = self.after.get(key, frozenset()) & set(value)
            found[key] = set(direct).union(*(found[each] for each in direct))
        return found

    def _obeys(self, keys: Sequence[str]) -> bool:
        rules = self.after or {}
        return all(rules.get(key, frozenset()).isdisjoint(keys[at:]) for at, key in enumerate(keys))

    def _share(self, given: Sequence[str], value: Value) -> Fraction:
        """Partial credit: each option that must be removed or inserted to get a right order costs 1/n."""
        earlier = self._earlier(value)
        kept = _most_in_order([key for key in dict.fromkeys(given) if key in earlier], earlier)
        edits = len(given) - kept + len(value) - kept
        return Fraction(0) if edits and kept < 2 else max(Fraction(0), 1 - Fraction(edits, len(value)))

    def _fault(self, given: Sequence[str], value: Value) -> Note:
        earlier = self._earlier(value)
        for at, key in enumerate(given):
            fields = {"letter": self.to_text([key]), "place": str(at + 1)}
            if key in given[:at] or key not in earlier:
                return Note("kinds", "order_twice" if key in earlier else "order_extra", fields=fields)
            if not earlier[key] <= set(given[:at]):
                return Note("kinds", "order_early", fields=fields)
        return Note("kinds", "order_short")

    def summary(self, reading: Ordering) -> str:
        return ",".join(reading.value)

    def widget(self) -> widgets.Order:
        return widgets.Order()

    def blanks(self, value: Value) -> list[Blank]:
        """A menu for each place. Empty if several orders are right, since places are marked one by one."""
        earlier, letters = self._earlier(value), tuple(letter for letter, _ in lettered(self.keys))
        if any(len(earlier[key]) < at for at, key in enumerate(value)):
            return []
        return [
            Blank(words=(self.to_text([key]),), options=letters, before=f"{at}.")
            for at, key in enumerate(value, 1)
        ]

    def to_text(self, value: Value) -> str:
        letters = {key: letter for letter, key in lettered(self.keys)}
        return ", ".join(letters.get(key, "?") for key in value)

    def samples(self, value: Value) -> Samples:
        spelled = self.to_text(value)
        right = [spelled, spelled.replace(", ", ""), spelled.lower().replace(", ", " → ")]
        swaps = [(*value[:at], value[at + 1], value[at], *value[at + 2 :]) for at in range(len(value) - 1)]
        others = [*swaps, value[:-1], *((*value, key) for key in self.keys if key not in value)]
        wrong = [other for other in others if other and self.distinct(other, value)]
        return Samples([Answer(text) for text in right], wrong, [Answer("A, B oder B, A")])


def _keys(raw: Any) -> tuple[str, ...]:
    if isinstance(raw, set | frozenset | Mapping) or not isinstance(raw, Iterable):
        raise TypeError(f"an order is a list of keys, not {raw!r:.60}")
    keys = tuple(raw)
    if not all(isinstance(key, str) for key in keys):
        raise TypeError(f"the keys of an order are strings, not {keys!r:.60}")
    return keys


def _most_in_order(keys: Sequence[str], earlier: Mapping[str, set[str]]) -> int:
    """Count the most keys that can be kept so that none stands before one that it needs.

    "Stands too early" is a partial order, so by Dilworth's theorem this is a bipartite matching problem.
    """
    partner: dict[str, int] = {}

    def match(at: int, seen: set[str]) -> bool:
        for later in keys[at + 1 :]:
            if later in earlier[keys[at]] and later not in seen:
                seen.add(later)
                if later not in partner or match(partner[later], seen):
                    partner[later] = at
                    return True
        return False

    return len(keys) - sum(match(at, set()) for at in range(len(keys)))
