"""A submitted notebook as a source of answers."""

import re
from collections.abc import Collection, Sequence

from msgspec import Struct

from blattwerk.generator.issue.item import Item
from blattwerk.grader.notebooks.computing import Running, read_answers
from blattwerk.grader.notebooks.parsing import Notebook
from blattwerk.kinds import Answer
from blattwerk.variables import variable_name


class NotebookSource(Struct, frozen=True):
    notebook: Notebook
    sheet: str
    run: Running
    always_run: bool = False  # ignore saved values

    @property
    def stamps(self) -> Collection[str]:
        return self.notebook.stamps

    def mentions(self, number: int) -> bool:
        return any(variable_name(number, "") in cell.source for cell in self.notebook.cells)

    def names(self, variable: str) -> bool:
        return any(re.search(rf"\b{re.escape(variable)}\b", cell.source) for cell in self.notebook.cells)

    def answers(self, items: Sequence[Item]) -> dict[str, list[Answer]]:
        return read_answers(self.notebook, self.sheet, items, self.run, self.always_run)
