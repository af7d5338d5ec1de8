"""A submitted notebook as a source of answers."""

import re
from collections.abc import Collection, Sequence

from blattwerk.generator.issue.item import Item
from blattwerk.generator.render.notebook_data import bindings, unpacking
from blattwerk.grader.notebooks.answer_finder import Finder
from blattwerk.grader.notebooks.answer_reader import AnswerReader, Running
from blattwerk.grader.notebooks.asked_parts import language_of
from blattwerk.grader.notebooks.needed_cells import Givens
from blattwerk.grader.notebooks.notebook_file import Notebook
from blattwerk.grader.sandbox import Run
from blattwerk.kinds import Answer, Kind
from blattwerk.variables import prefix, variable_name


def kinds(items: Sequence[Item], language: str) -> dict[str, Kind]:
    return {item.variables[p.name]: item.kind(p, language) for item in items for p in item.parts}


def finder_for(notebook: Notebook, sheet: str, items: Sequence[Item]) -> Finder:
    """A finder that knows each part as this notebook words it, such as a table by its labels."""
    return Finder(notebook, sheet, kinds(items, language_of(notebook)))


def givens(items: Sequence[Item]) -> Givens:
    return {prefix(item.number): dict(bindings(item)) for item in items}


def read_answers(
    notebook: Notebook, sheet: str, items: Sequence[Item], run: Running
) -> dict[str, list[Answer]]:
    """Every copy of every answer, by variable. Only what has no current saved value is run."""
    return NotebookSource(notebook, sheet, run).answers(items)


class NotebookSource:
    """One notebook's answers to one sheet. It keeps what it has read, so that no code is run twice."""

    def __init__(self, notebook: Notebook, sheet: str, run: Running, always_run: bool = False) -> None:
        self.notebook, self.sheet, self.run = notebook, sheet, run
        self.always_run = always_run  # ignore saved values
        self._reader: AnswerReader | None = None

    @property
    def stamps(self) -> Collection[str]:
        return self.notebook.stamps

    def mentions(self, number: int) -> bool:
        return any(variable_name(number, "") in cell.source for cell in self.notebook.cells)

    def names(self, variable: str) -> bool:
        return any(re.search(rf"\b{re.escape(variable)}\b", cell.source) for cell in self.notebook.cells)

    def answers(self, items: Sequence[Item]) -> dict[str, list[Answer]]:
        reader = self.reader(items)
        if reader.pending:
            # The files are there even if the student deleted the cell that writes them.
            files = [Run(1, source)] if (source := unpacking(items)) else []
            reader.run(lambda steps: self.run([*files, *steps]), givens(items))
        return reader.answers()

    def reader(self, items: Sequence[Item]) -> AnswerReader:
        if self._reader is None:
            self._reader = AnswerReader(finder_for(self.notebook, self.sheet, items), self.always_run)
        return self._reader
