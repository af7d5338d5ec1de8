"""The kinds of input field. Pages, paper and question banks draw these, and need not know the kinds."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal


@dataclass(frozen=True)
class Line:
    """One line of text. `numeric` says that it holds one real number, for which `Numeric.window` exists."""

    name: ClassVar[str] = "line"

    numeric: bool = False


@dataclass(frozen=True)
class Grid:
    """Rows of boxes, each with a number or a formula. `HasEntries.entries` gives what belongs in each.

    The labels are Markdown. A grid without any is a matrix or a vector, and is drawn in brackets.
    """

    name: ClassVar[str] = "grid"

    rows: int
    columns: int
    row_labels: tuple[str, ...] = ()
    column_labels: tuple[str, ...] = ()

    @property
    def is_labelled(self) -> bool:
        return bool(self.row_labels or self.column_labels)

    def markdown(self, entries: Sequence[str] = ()) -> str:
        """The grid as a Markdown table with these entries, row by row, or with gaps to fill in."""
        cells = list(entries) or [r"\_\_\_\_"] * (self.rows * self.columns)
        lines = [list(self.column_labels) or [""] * self.columns, [":-:"] * self.columns]
        lines += [cells[start : start + self.columns] for start in range(0, len(cells), self.columns)]
        if self.row_labels:
            lines = [[label, *line] for label, line in zip(("", ":--", *self.row_labels), lines, strict=True)]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)

    def text(self, entries: Sequence[str]) -> str:
        """Turn the boxes' contents, row by row, into a typed answer. It is empty if they all are."""
        if not any(map(str.strip, entries)):
            return ""
        cells = [" ".join(entry.split()) or "?" for entry in entries]
        if self.columns > 1:
            starts = range(0, len(cells), self.columns)
            cells = [f"[{'; '.join(cells[start : start + self.columns])}]" for start in starts]
        return f"[{'; '.join(cells)}]"


@dataclass(frozen=True)
class Options:
    """Ticking one or several of the kind's `keys`."""

    name: ClassVar[str] = "options"

    several: bool = False


@dataclass(frozen=True)
class Order:
    """Putting the kind's `keys` in order. Some of them may have to be left out."""

    name: ClassVar[str] = "order"

    def text(self, letters: Iterable[str]) -> str:
        """Turn the letter chosen for each place into a typed answer. Empty places are skipped."""
        return ", ".join(filter(None, map(str.strip, letters)))


@dataclass(frozen=True)
class Editor:
    """Several lines. In "maths", each line is one step of a derivation."""

    name: ClassVar[str] = "editor"

    language: Literal["python", "prose", "maths"]


@dataclass(frozen=True)
class Upload:
    """Photos, pictures or PDFs. On paper, it is a large box."""

    name: ClassVar[str] = "upload"
    most_files: ClassVar[int] = 10
    most_mb: ClassVar[int] = 10  # together


Widget = Line | Grid | Options | Order | Editor | Upload


def as_markdown(text: str) -> str:
    """Escape plain text, as a word or a group's name, so that a solution shows it as it is typed."""
    return re.sub(r"[\\`*_\[\]<>$|#]", r"\\\g<0>", text)
