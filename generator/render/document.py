"""One student's sheet as every template sees it.

Fields typed `Markdown` hold CommonMark with tables and $maths$ from an exercise's text. Every
other string is plain text, which a template must escape.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from blattwerk.generator.model.pictures import PICTURE, Size
from blattwerk.generator.render.markup.parser import inline_width
from blattwerk.kinds import Grid, Line, Widget
from blattwerk.languages import Language

Markdown: TypeAlias = str

SHORT_OPTION = 18  # characters
KEPT_LINES = 40  # of the fifty or so on a page
_FIGURE_LINES = 17
_POINTS_PER_LINE = 14


@dataclass(frozen=True)
class Question:
    label: str  # a, b, c …
    variable: str
    kind: str  # the name of its decorator, such as number
    points: str  # printed in the sheet's language: 1,5
    text: Markdown
    options: tuple[tuple[str, Markdown], ...] = ()  # letter and wording
    answer: Markdown = ""  # the truth in one short line; empty unless the document is solved
    solution: Markdown = ""  # the worked solution; empty unless the document is solved
    widget: Widget = field(default_factory=Line)
    lists_options: bool = True  # False where a figure shows the letters, so that a list would add nothing

    @property
    def headline(self) -> Markdown:
        """The answer to print above the solution. Empty for a table, which the solution starts with."""
        return "" if isinstance(self.widget, Grid) and self.widget.is_labelled else self.answer

    @property
    def has_short_options(self) -> bool:
        """Whether several options fit on one line."""
        return all(inline_width(wording) <= SHORT_OPTION for _, wording in self.options)

    @property
    def fits_a_page(self) -> bool:
        """Whether the question and its options are short enough to be kept in one piece."""
        return _lines(self.text) + sum(_lines(wording) for _, wording in self.options) <= KEPT_LINES


@dataclass(frozen=True)
class Task:
    number: int
    title: Markdown
    points: str
    text: Markdown
    questions: tuple[Question, ...]
    bonus: bool = False

    @property
    def fits_a_page(self) -> bool:
        """Whether the text is short enough to be kept on the page of the first question."""
        return _lines(self.text) <= KEPT_LINES


@dataclass(frozen=True)
class Document:
    language: Language
    course: str
    title: str
    sheet: str
    student: str
    name: str
    points: str
    tasks: tuple[Task, ...]
    intro: Markdown = ""  # the instructor's words at the top of the sheet
    bonus_points: str = ""  # on top of `points`; empty without bonus exercises
    team: str = ""
    due: str = ""  # printed in the sheet's language
    seconds: tuple[str, ...] = ()  # how long a cell and a notebook may run when they are marked
    solved: bool = False
    figures: Mapping[str, bytes] = field(default_factory=dict)  # SVG, by the name in ![alt](q3-clouds.svg)


def _lines(text: Markdown) -> float:
    """Estimate how many lines a text takes on paper. A table's or a matrix's row takes more than one."""
    rows = text.count("\n|") + text.count("\\\\")
    sizes = (Size.of_file(file) for _, file, _ in PICTURE.findall(text))
    pictures = sum(size.points / _POINTS_PER_LINE if size else _FIGURE_LINES for size in sizes)
    return text.count("\n") + 1 + len(text) / 150 + rows / 2 + pictures
