"""A partition of items into groups, such as the clusters of k-means."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

import sympy

from blattwerk.errors import suggest
from blattwerk.kinds.base.kind import Function, Hint, KindOptions, PublicOption, Samples, VariantSetting
from blattwerk.kinds.base.lettered_options import (
    MAX_OPTIONS,
    LetteredKind,
    Letters,
    drawn_by,
    lettered,
    public_wordings,
)
from blattwerk.kinds.base.marks import Answer, Carried, Mark, Match
from blattwerk.kinds.base.protocols import Blank, HasBlanks
from blattwerk.kinds.base.widgets import Line, as_markdown
from blattwerk.maths.computed import Array, Data, Unordered, spelt, unwrapped
from blattwerk.maths.values import Value, exact
from blattwerk.reader.errors import Unreadable
from blattwerk.reader.normalise import folded
from blattwerk.reader.shapes.groups import grouped, read_groups
from blattwerk.reader.surrounding_words import Expected, understand
from blattwerk.verdicts import Note

MAX_ITEMS = 200
MAX_GROUPS = 12


@dataclass(frozen=True, kw_only=True)
class GroupsOptions(KindOptions):
    public = (
        public_wordings(),
        PublicOption(
            "items", lambda kind: list(kind.names.values()), lambda names: {"items": _items(map(str, names))}
        ),
    )

    items: Iterable[str | int] | Function
    shuffle: bool = False

    def build(self) -> "Groups":
        items: Any = self.items
        known: Any = drawn_by(items) if hasattr(items, "apply") else {"items": _items(items)}
        return Groups(shuffle=self.shuffle, **known)


@dataclass(frozen=True, kw_only=True)
class Groups(LetteredKind, HasBlanks):
    """Items sorted into groups. They are shown by name, or as lettered options if the text words them all."""

    name = "groups"
    options = GroupsOptions
    box_height = 14
    hint = Hint("kinds", "hint_groups")

    items: tuple[Value, ...] = ()
    shuffle: bool = False
    draws_keys: bool = True

    def for_variant(self, setting: VariantSetting) -> Self:
        items = self.drawn.apply(setting.values(), _items) if self.drawn else self.items
        is_worded = all(isinstance(item, str) and setting.has_text(item) for item in items)
        return replace(
            self, items=items, keys=setting.order or (items if is_worded else ()), wording=setting.wording
        )

    @property
    def names(self) -> dict[Value, str]:
        """What students call each item, in the order in which they see them."""
        return {key: letter for letter, key in lettered(self.keys)} or {
            item: str(item) for item in self.items
        }

    def to_value(self, raw: Any) -> Value:
        """Take a list of groups, a label for each item, or a dict of labels by item."""
        if raw is None:
            return None
        if isinstance(raw, Mapping):
            raw = raw.values() if all(map(_is_group, raw.values())) else _by_label(list(raw), raw.values())
        elif not _is_group(raw):
            raise TypeError(f'groups are lists such as [["A", "C"], ["B"]], not {raw!s:.60}')
        elif not any(map(_is_group, raw)):
            raw = _by_label(self.items, raw)
        groups = sorted(raw, key=lambda g: sorted(map(str, g))) if isinstance(raw, set | frozenset) else raw
        if not all(map(_is_group, groups)):
            raise TypeError("every group must be a list or a set, also one with a single item")
        return tuple(filter(None, (exact(set(g) if isinstance(g, sympy.Set) else g) for g in groups)))

    def validate(self, value: Value) -> str | None:
        listed = [item for group in value or () for item in group]
        if unknown := [str(item) for item in listed if item not in self.items]:
            hint = suggest(unknown[0], [str(item) for item in self.items])
            return f"holds '{unknown[0]}', which is not among the items. {hint}"
        if len(listed) != len(self.items) or set(listed) != set(self.items):
            return "must hold each of the items exactly once."
        if len(value) > MAX_GROUPS or len(self.keys) > MAX_OPTIONS:
            return f"has more than {MAX_GROUPS} groups, or more than {MAX_OPTIONS} lettered items."
        return None

    def distinct(self, a: Value, b: Value) -> bool:
        return set(map(frozenset, a)) != set(map(frozenset, b))

    def read(self, answer: Answer) -> Letters | None:
        names = (*self.names.values(), *self.wordings.values())
        return understand(answer.text, self._read_groups, Expected(5000, is_open_list=True, names=names))

    def _read_groups(self, text: str) -> Letters:
        items = list(self.names)
        names = {folded(self.wordings[key]): at for at, key in enumerate(self.keys)}
        names |= {folded(name): at for at, name in enumerate(self.names.values())}
        places = read_groups(text, names, len(items))
        value = tuple(tuple(items[at] for at in sorted(group)) for group in places)
        may_be_range = re.search(r"\w ?- ?\w", text) and sum(map(len, places)) < len(items)  # C-E
        return Letters(value, self.to_text(value), unsure="ambiguous" if may_be_range else None)

    def looks_typed(self, source: str) -> bool:
        if re.search(r"[\"'.*]|\w[(\[]", source):
            return False
        names = {folded(name) for name in self.names.values()}
        return all(
            word.isdigit() or word.isupper() or folded(word) in names for word in re.findall(r"\w+", source)
        )

    def data_to_text(self, data: Data) -> str:
        data = self._by_item(data)
        if isinstance(data, dict):
            if not all(isinstance(group, list) for group in data.values()):
                return ", ".join(f"{spelt(item)}: {_label(label)}" for item, label in data.items())
            data = list(data.values())
        return _listed(data) if isinstance(data, list) else super().data_to_text(data)

    def _by_item(self, data: Data) -> Data:
        """Turn a Series whose index holds the items into a dict."""
        if not isinstance(data, Array) or data.columns:
            return data
        index = list(map(spelt, data.rows or ()))
        return dict(zip(index, data, strict=False)) if sorted(index) == sorted(self.names.values()) else data

    def compare(self, reading: Letters, value: Value) -> Match:
        """Give partial credit: each misplaced item costs 2/n.

        One big group, or all items apart, earns nothing.
        """
        listed = [item for group in reading.value for item in group]
        if twice := [item for item in self.names if listed.count(item) > 1]:
            return Match("wrong", note=self._note("groups_twice", twice))
        if not self.distinct(reading.value, value):
            return Match("correct", Fraction(1))
        misplaced = self._misplaced(reading.value, value)
        is_trivial = len(reading.value) in (1, len(listed))
        share = (
            Fraction(0) if is_trivial else max(Fraction(0), 1 - Fraction(2 * len(misplaced), len(self.items)))
        )
        missing = [item for item in misplaced if item not in listed]
        note = self._note("groups_missing", missing) if missing else self._note("groups_misplaced", misplaced)
        return Match("partial" if share else "wrong", share, note)

    def _misplaced(self, given: Value, wanted: Value) -> list[Value]:
        placed = {
            item for at, group in _paired(given, wanted).items() for item in group if item in wanted[at]
        }
        return [item for item in self.names if item not in placed]

    def _note(self, key: str, items: Sequence[Value]) -> Note:
        return Note("kinds", key, fields={"items": ", ".join(self.names[item] for item in items)})

    def summary(self, reading: Letters) -> str:
        return " | ".join(sorted(",".join(sorted(map(str, group))) for group in reading.value))

    def carry(self, mark: Mark, truth: Value) -> Carried | None:
        """Later parts get the student's groups in the order of the true groups that they resemble."""
        if mark.reading is None or mark.verdict == "correct":
            return super().carry(mark, truth)
        own = mark.reading.value
        if self.validate(own):
            return None
        paired = [group for _, group in sorted(_paired(own, truth).items())]
        return self._carried(mark.verdict, truth, (*paired, *(g for g in own if g not in paired)), own)

    def widget(self) -> Line:
        return Line()

    def blanks(self, value: Value) -> list[Blank]:
        """Groups have no names, so give each item a menu that asks for the first item of its group."""
        shown, group = self.names, {item: group for group in value for item in group}
        names = tuple(shown.values())
        return [
            Blank(
                words=(next(shown[other] for other in shown if other in group[item]),),
                options=names[:count],
                before=f"{name}:",
                instruction="first_of_group",
            )
            for count, (item, name) in enumerate(shown.items(), 1)
            if count > 1
        ]

    def to_text(self, value: Value) -> str:
        shown = self.names
        return ", ".join(f"{{{', '.join(name for item, name in shown.items() if item in g)}}}" for g in value)

    def to_markdown(self, value: Value, language: str) -> str:
        return as_markdown(self.to_text(value))

    def instructions(self) -> tuple[Note, ...]:
        return (Note("kinds", "groups_how"),)

    def samples(self, value: Value) -> Samples:
        labels = [next(at for at, group in enumerate(value) if item in group) for item in self.names]
        right = [
            self.to_text(value),
            self.to_text(value[::-1]),
            str([len(value) - label for label in labels]),
        ]
        first, second = value[0], value[1] if len(value) > 1 else ()
        moved = tuple(filter(None, (first[1:], (*second, first[0]), *value[2:])))
        wrong = [each for each in (moved, (self.items,)) if self.distinct(each, value)]
        return Samples(
            [Answer(text) for text in right], wrong, [Answer(f"{self.to_text(value)} oder anders")]
        )


def _is_group(raw: Any) -> bool:
    return isinstance(raw, Iterable) and not isinstance(raw, str)


def _items(raw: Any) -> tuple[Value, ...]:
    if not isinstance(raw, Iterable):
        raise TypeError('`items` is a list of names, such as ["A", "B", "C"]')
    items: tuple[Value, ...] = exact(list(raw) if isinstance(raw, str) else raw)
    if not all(
        isinstance(item, str | sympy.Integer) and re.fullmatch(r"\w[\w -]*", str(item)) for item in items
    ):
        raise TypeError("`items` are plain names or whole numbers. Word them in sections of the text")
    if not 1 < len({folded(str(item)) for item in items}) == len(items) <= MAX_ITEMS:
        raise ValueError(f"`items` must be from 2 to {MAX_ITEMS} names that differ by more than letter case")
    return items


def _by_label(items: Sequence[Value], labels: Iterable[Any]) -> list[list[Value]]:
    labels = list(labels)
    if len(labels) != len(items):
        raise TypeError(f"there are {len(labels)} labels for {len(items)} items")
    places = sorted(grouped(labels), key=lambda group: (len(name := str(labels[group[0]])), name))
    return [[items[at] for at in group] for group in places]


def _listed(data: list[Data]) -> str:
    """Spell a computed list of groups, one group, or a label for each item."""
    if isinstance(data, Array) and data.shape[1:] == (1,):
        data = list(map(unwrapped, data))
    if isinstance(data, Unordered) and not any(isinstance(group, list) for group in data):
        data = [data]
    if not any(isinstance(group, list) for group in data):
        return f"[{', '.join(map(_label, data))}]"
    groups = (group if isinstance(group, list) else [group] for group in data)
    return ", ".join(f"{{{', '.join(map(spelt, group))}}}" for group in groups)


def _label(data: Data) -> str:
    if isinstance(data, list | dict):
        raise Unreadable(Note("kinds", "groups_form"))
    return str(int(data)) if isinstance(data, bool) else spelt(data)


def _paired(given: Value, wanted: Value) -> dict[int, tuple[Value, ...]]:
    """Pair the given groups with the wanted ones so that most items agree. The keys index `wanted`."""
    best: dict[frozenset[int], tuple[int, dict[int, tuple[Value, ...]]]] = {frozenset(): (0, {})}
    for group in given:
        overlaps = [
            (at, size) for at, each in enumerate(wanted[:MAX_GROUPS]) if (size := len({*group} & {*each}))
        ]
        for taken, (score, pairs) in list(best.items()):
            for at, size in overlaps:
                if at not in taken and score + size > best.get(taken | {at}, (0,))[0]:
                    best[taken | {at}] = score + size, {**pairs, at: group}
    return max(best.values(), key=lambda each: each[0])[1]
