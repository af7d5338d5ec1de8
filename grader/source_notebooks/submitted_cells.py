"""A student's notebook beside its source: which cell is which, and what answers each graded cell."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from blattwerk.generator.model.source_notebook import SourceCell, SourceNotebook
from blattwerk.generator.render.source_handout import handout_id
from blattwerk.grader.notebooks.notebook_file import Cell, Notebook


@dataclass(frozen=True)
class SubmittedCell:
    cell: Cell
    origin: SourceCell | None  # None for a cell that nbgrader does not track
    is_changed: bool  # the student wrote or edited it

    @property
    def kind(self) -> str:
        """Code, markdown or raw. As in nbgrader, a tracked cell has the type that it has in the source."""
        return self.origin.kind if self.origin else self.cell.kind


@dataclass(frozen=True)
class SubmittedCells:
    source: SourceNotebook
    notebook: Notebook

    @cached_property
    def cells(self) -> list[SubmittedCell]:
        handed_out = {cell.handed_out.strip() for cell in self.source.cells} | {""}
        tag = f"blattwerk: {self.notebook.sheet} / "

        def is_changed(cell: Cell, origin: SourceCell | None) -> bool:
            if origin:
                return not origin.is_locked and cell.source.strip() != origin.handed_out.strip()
            return cell.source.strip() not in handed_out and tag not in cell.source

        origins = self._origins()
        return [SubmittedCell(c, o := origins.get(c.number), is_changed(c, o)) for c in self.notebook.cells]

    def _origins(self) -> dict[int, SourceCell]:
        """By cell number. Of several copies of a locked cell, the last one counts, as in nbgrader."""
        cells, origins = self.notebook.cells, dict[int, SourceCell]()
        untracked = [cell for cell in cells if cell.grade_id not in self.source.by_id]
        with_id: dict[str | None, list[Cell]] = {}
        for cell in cells:
            with_id.setdefault(cell.grade_id, []).append(cell)
        for id, origin in self.source.by_id.items():
            copies = with_id.get(id) or self._without_metadata(origin, untracked)
            origins |= {cell.number: origin for cell in (copies[-1:] if origin.is_locked else copies)}
        return origins

    def _without_metadata(self, origin: SourceCell, cells: list[Cell]) -> list[Cell]:
        """Find a cell by Jupyter's own id, or a locked one by a text that no other cell has."""
        ids = {handout_id(self.source, origin), origin.stored.get("id")} - {None}
        if found := [cell for cell in cells if cell.id in ids]:
            return found
        text = origin.handed_out.strip()
        is_unique = origin.is_locked and text and self._texts[text] == 1
        return [cell for cell in cells if cell.source.strip() == text] if is_unique else []

    @cached_property
    def _texts(self) -> Counter[str]:
        return Counter(cell.handed_out.strip() for cell in self.source.cells)

    @cached_property
    def _copies(self) -> dict[str, list[SubmittedCell]]:
        copies: dict[str, list[SubmittedCell]] = {}
        for each in self.cells:
            copies.setdefault(each.origin.grade_id if each.origin else "", []).append(each)
        return copies

    def copies(self, origin: SourceCell) -> list[SubmittedCell]:
        """Empty if the student deleted the cell."""
        return self._copies.get(origin.grade_id, [])

    @cached_property
    def is_untouched(self) -> bool:
        return not any(each.is_changed for each in self.cells)

    def answer(self, graded: SourceCell) -> list[SubmittedCell]:
        """The cells that a graded cell is about, with those that the student put beside them.

        A task with no new cell below it may be answered anywhere, so it takes all other edited cells.
        """
        if graded.role == "test":
            found = self._tested(graded)
        else:
            found = [each for copy in self.copies(graded) for each in self._with_following(copy)]
        if graded.role == "task" and not found:
            found = [
                each for each in self.cells if each.is_changed and not (each.origin and each.origin.is_part)
            ]
        return sorted({each.cell.number: each for each in found}.values(), key=lambda each: each.cell.number)

    def is_blank(self, graded: SourceCell) -> bool:
        """Whether the answer is provably as it was handed out. A task may be answered anywhere."""
        if graded.role == "task":
            return self.is_untouched
        asked = self.source.tested_by(graded) if graded.role == "test" else (graded,)
        is_whole = bool(asked) and all(map(self.copies, asked))
        return is_whole and not any(each.is_changed for each in self.answer(graded))

    def _tested(self, test: SourceCell) -> list[SubmittedCell]:
        answers = [copy for cell in self.source.tested_by(test) for copy in self.copies(cell)]
        numbers = [each.cell.number for each in (*answers, *self.copies(test))]
        between = self.cells[min(numbers) : max(numbers)] if numbers else []
        return answers + [
            each for each in between if each.is_changed and not each.origin and each.kind == "code"
        ]

    def _with_following(self, first: SubmittedCell) -> Iterator[SubmittedCell]:
        """Yield an answer's cells: the new ones right below it too, or for a task all up to the next part."""
        following = self.cells[first.cell.number :]
        if first.origin and first.origin.role == "task":
            below = takewhile(lambda each: not (each.origin and each.origin.is_part), following)
        else:
            yield first
            below = takewhile(
                lambda e: not e.origin and (e.is_changed or not e.cell.source.strip()), following
            )
        yield from (each for each in below if each.is_changed)
