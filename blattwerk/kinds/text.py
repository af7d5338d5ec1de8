"""Free text, which a person marks."""

import re
from dataclasses import dataclass

from blattwerk.kinds.base.kind import Hint, Kind, KindOptions, Samples
from blattwerk.kinds.base.marks import Answer, Match
from blattwerk.kinds.base.widgets import Editor, Widget
from blattwerk.maths.values import Value
from blattwerk.reader.errors import BaseReading
from blattwerk.reader.shapes.options import looks_like_letters
from blattwerk.reader.surrounding_words import is_blank
from blattwerk.verdicts import Note


@dataclass(frozen=True)
class Prose(BaseReading):
    value: str

    def text(self, language: str) -> str:
        return self.value

    def latex(self, language: str) -> str:
        return ""


@dataclass(frozen=True, kw_only=True)
class TextOptions(KindOptions):
    def build(self) -> "Text":
        return Text()


@dataclass(frozen=True, kw_only=True)
class Text(Kind):
    name = "text"
    options = TextOptions
    is_automatic = False
    box_height = 55
    hint = Hint("notebook", "hint_text")

    def read(self, answer: Answer) -> Prose | None:
        return None if is_blank(answer.text) else Prose(answer.text)

    def looks_typed(self, source: str) -> bool:
        return looks_like_letters(source) or bool(re.fullmatch(r"\w+|[\d, \[\]]+", source))

    def compare(self, reading: Prose, value: Value) -> Match:
        return Match("review", note=Note("marking", "text"))

    def widget(self) -> Widget:
        return Editor("prose")

    def to_text(self, value: Value) -> str:
        return ""

    def samples(self, value: Value) -> Samples:
        return Samples()
