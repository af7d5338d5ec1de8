"""A part's form fields, the typed answer that they give, and the notebook cell that holds it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, assert_never

from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.exercise import Part
from blattwerk.kinds import (
    Editor,
    Grid,
    Line,
    Options,
    Order,
    Upload,
    Widget,
    lettered,
    public_options,
)
from blattwerk.portal import answer_files, limits
from blattwerk.verdicts import cost_in_points

Values = tuple[str, ...]
"""What a part's fields hold, in the page's order. All of them have the part's variable as their name."""


@dataclass(frozen=True)
class Field:
    """All that the server knows of a part. It holds no truth."""

    variable: str
    label: str  # as on the sheet: 2 b)
    stamp: str
    widget: Widget
    public: Mapping[str, Any]
    letters: tuple[str, ...]
    starter: str  # what an editor for code begins with
    is_plot: bool = False
    points: Fraction = Fraction(0)
    hints: int = 0  # how many it has
    is_automatic: bool = True
    candidates: int = 0  # on a sheet with checks: how many answers are possible, if they are few
    truth_hash: str = ""  # on such a sheet; it changes when the exercise is mended, and no page shows it

    @staticmethod
    def of(item: Item, part: Part, language: str, label: str = "") -> "Field":
        kind = item.kind(part, language)
        widget, letters = kind.widget(), tuple(letter for letter, _ in lettered(kind.keys))
        starter = item.starter(part, language) if widget == Editor("python") else ""
        variable, stamp = item.variables[part.name], item.variant.stamp
        asked = variable, label, stamp, widget, public_options(kind), letters, starter, kind.is_drawing
        return Field(
            *asked,
            points=item.points[part.name],
            hints=len(item.hint_keys(language, part)),
            is_automatic=kind.is_automatic,
        )

    @property
    def is_code(self) -> bool:
        return self.widget == Editor("python")

    @property
    def is_upload(self) -> bool:
        return self.widget == Upload()

    @cached_property
    def has_preview(self) -> bool:
        return self.widget not in (Editor("python"), Editor("prose"), Upload())

    @property
    def most_characters(self) -> int:
        return limits.ANSWER_CHARACTERS if self.has_preview else limits.TEXT_CHARACTERS

    def cost(self, share: Fraction | float) -> Fraction:
        return cost_in_points(self.points, Fraction(str(share)))

    def is_too_long(self, values: Values) -> bool:
        return (
            len(self.text(values)) > self.most_characters or sum(map(len, values)) > 2 * self.most_characters
        )

    def values(self, posted: Sequence[str] = ()) -> Values:
        """One value for each field, whatever was posted. Without any, the fields as they are handed out."""
        clean = [_CONTROL.sub("", value.replace("\r\n", "\n")) for value in posted]
        match self.widget:
            case Options():
                return tuple(letter for letter in self.letters if letter in clean)
            case Order():
                return _padded([each if each in self.letters else "" for each in clean], len(self.letters))
            case Grid(rows=rows, columns=columns):
                return _padded(clean, rows * columns)
            case Line() | Editor():
                return (clean[0] if clean else self.starter,)
            case Upload():
                return (" ".join(answer_files.NAME.findall(" ".join(clean))),)
        assert_never(self.widget)

    def text(self, values: Values) -> str:
        """The answer as if it had been typed. Empty for a blank one, which includes a notebook's dots."""
        match self.widget:
            case Grid() | Order():
                return self.widget.text(values)
            case Options():
                return ", ".join(values)
            case Line() | Editor() | Upload():
                text = values[0].strip()
                return "" if text == self.starter.strip() or not text.strip(" .…\n") else text
        assert_never(self.widget)

    def guesses(self, text: str) -> list[Values]:
        """Ways to put a typed answer into the fields. Check each by reading it again."""
        match self.widget:
            case Options() | Order():
                return [self.values(re.findall(r"\b[A-Z]\b", text.upper()))]
            case Grid():
                inner = re.sub(r"[\[\]]", " ", re.sub(r"(?s)^\((.*)\)$", r"\1", text.strip()))
                splits = (
                    re.split(separator, inner.strip()) for separator in (r"[;\n]", r"[,;\n]", r"[;\s]+")
                )
                return [self.values([cell.strip() for cell in cells]) for cells in splits]
            case Line():
                return [self.values([" ".join(text.split())])]
            case Editor():
                return [self.values([text])]
            case Upload():
                return []
        assert_never(self.widget)

    def cell(self, text: str) -> str:
        """The source of an answer cell from which the grader takes exactly this text."""
        if self.is_code:
            return text
        escaped = _SPECIAL.sub(lambda found: _ESCAPES.get(found[0]) or f"\\u{ord(found[0]):04x}", text)
        return f'{self.variable} = """\n{escaped}\n"""' if "\n" in text else f'{self.variable} = "{escaped}"'


_CONTROL = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# Also what would pass for a notebook's owner tag or for another part's variable.
_SPECIAL = re.compile(r'["\\\u2028\u2029]|(?<=blattwerk):|(?<=\d)_(?=\w\w)')
_ESCAPES = {'"': '\\"', "\\": "\\\\"}


def _padded(values: Sequence[str], count: int) -> Values:
    return (*values, *[""] * count)[:count]
