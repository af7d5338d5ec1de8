"""A student's work as the page shows it: cells with their saved outputs, and files that are no notebooks."""

import ast
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, takewhile

from blattwerk.errors import BlattwerkError
from blattwerk.grader.intake import Submission
from blattwerk.grader.notebooks.embedded_files import media_type
from blattwerk.grader.notebooks.notebook_file import MAX_CELLS, Cell, read_notebook
from blattwerk.grader.notebooks.outputs import Output, OutputPicture, saved_outputs

MAX_NEARBY_CELLS = 3
MAX_SALVAGED_MB = 30
_CELLS = re.compile(r'"cells"\s*:\s*\[\s*')
_COMMA = re.compile(r"\s*,\s*")


@dataclass(frozen=True)
class ShownCell:
    source: str
    outputs: tuple[Output, ...]
    is_answer: bool

    @property
    def pictures(self) -> list[OutputPicture]:
        return [output for output in self.outputs if isinstance(output, OutputPicture)]


def around(
    cells: Sequence[Cell], answers: Iterable[Cell], most_nearby: int = MAX_NEARBY_CELLS
) -> tuple[ShownCell, ...]:
    """The answer cells, with the code cells that the student put right above and below them."""
    numbers = {cell.number for cell in answers}
    shown = set(numbers)
    for number in numbers:
        for side in (reversed(cells[: number - 1]), cells[number:]):
            shown.update(cell.number for cell in islice(takewhile(_is_own_code, side), most_nearby))
    return tuple(
        ShownCell(cell.source.strip(), tuple(saved_outputs(cell)), cell.number in numbers)
        for cell in (cells[number - 1] for number in sorted(shown))
    )


def _is_own_code(cell: Cell) -> bool:
    return cell.kind == "code" and not (cell.grade_id or cell.sheet) and bool(cell.source.strip())


def is_quoted(source: str, variable: str) -> bool:
    """Whether a cell is `variable = "…"` and nothing else, as the site writes what is typed into a page."""
    try:
        (statement,) = ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    match statement:
        case ast.Assign([ast.Name(name)], ast.Constant(str()) as value) if name == variable:
            before, _, after = source.partition(ast.get_source_segment(source, value) or source)
            return "#" not in before + after  # A comment may hold part of the answer.
    return False


def viewable_type(file: Submission) -> str:
    """The media type of a PDF or photo, going by its first bytes. Empty for all that a page must not show."""
    if not file.path.is_file():
        return ""
    with file.path.open("rb") as opened:
        return media_type(opened.read(8))


def cells_of(file: Submission) -> tuple[Cell, ...]:
    """A notebook's cells. Of a damaged one, those that come before the damage."""
    if not file.path.is_file() or viewable_type(file):
        return ()
    if file.content.kind == "notebook":
        return read_notebook(file.path.read_bytes(), file.file).cells
    with file.path.open("rb") as opened:
        text = opened.read(MAX_SALVAGED_MB * 2**20).decode("utf-8", "replace")
    with suppress(BlattwerkError):
        mended = '{"cells": [' + ",".join(islice(_whole_cells(text), MAX_CELLS)) + "]}"
        return read_notebook(mended.encode(), file.file).cells
    return ()


def _whole_cells(text: str) -> Iterator[str]:
    """The JSON of each cell, up to the first that breaks off."""
    decoder, before = json.JSONDecoder(strict=False), _CELLS.search(text)
    with suppress(ValueError, RecursionError):
        while before:
            _, end = decoder.raw_decode(text, before.end())
            yield text[before.end() : end]
            before = _COMMA.match(text, end)
