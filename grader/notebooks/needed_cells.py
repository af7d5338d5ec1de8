"""Choose the cells to run: leave out those that cannot change the answers that are asked for."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from blattwerk.grader.notebooks.answer_finder import Finder, WrittenAnswer, is_blank, is_test
from blattwerk.grader.notebooks.notebook_file import Cell
from blattwerk.recorder.statements import labels, split
from blattwerk.variables import prefix_of

AnswerCopies = Mapping[str, Sequence[WrittenAnswer]]
Givens = Mapping[str, Mapping[str, str]]  # by an exercise's prefix, the source of each name in its data cell

_LOOKS_UP_NAMES = re.compile(
    r"globals|locals|\b(?:vars|dir|eval|exec)\b|__(?!init__|array__)\w+__|inspect|modules|ipython|%who"
)


class Assignments(NamedTuple):
    """The names that a cell sets, if that is all it does."""

    exercise: str  # its prefix
    names: Collection[str]


def needed_cells(
    finder: Finder, copies: AnswerCopies, givens: Givens, asked: Collection[tuple[str, int]]
) -> list[Cell]:
    """The cells down to the last one asked for, without those whose run would change nothing.

    On a long sheet most cells belong to other exercises, and only set names that no other cell mentions.
    """
    answering = {written.cell.number for found in copies.values() for written in found}
    above = finder.cells[: max(number for _, number in asked)]
    cells = [
        cell for cell in above if (cell.kind == "code" and not is_test(cell)) or cell.number in answering
    ]
    if _LOOKS_UP_NAMES.search(_joined(cells)):
        return cells
    own = {prefix_of(variable) for variable, _ in asked}
    # The answers go first, since one that stays may name a given.
    cells = _pruned(cells, own, lambda cell: _lone_answer(finder, cell, copies))
    return _pruned(cells, own, lambda cell: _data_of(finder, cell, givens))


def _pruned(
    cells: Sequence[Cell], own: Collection[str], setting: Callable[[Cell], Assignments | None]
) -> list[Cell]:
    """Without the cells that only set names of an exercise other than the `own`, which no other cell uses."""
    settings = [(cell, setting(cell)) for cell in cells]
    words = set(re.findall(r"\w+", _joined(cell for cell, sets in settings if sets is None)))
    return [c for c, sets in settings if not sets or sets.exercise in own or not words.isdisjoint(sets.names)]


def _data_of(finder: Finder, cell: Cell, givens: Givens) -> Assignments | None:
    """The names that a data cell sets. None for any other cell, and for one that was edited."""
    if (exercise := finder.scope.origin(cell)) not in givens:
        return None
    is_untouched = [(each.target, each.value) for each in split(cell.source)] == [*givens[exercise].items()]
    return Assignments(exercise, givens[exercise].keys()) if is_untouched else None


def _lone_answer(finder: Finder, cell: Cell, copies: AnswerCopies) -> Assignments | None:
    """The variable of a cell that holds just one typed or blank answer. None for any other cell."""
    match split(cell.source):
        case [only] if only.target and only.target in finder.parts and not labels(only.value):
            is_typed = [(each.kind, each.statement) for each in copies[only.target]] == [("typed", only)]
            return Assignments(prefix_of(only.target), [only.target]) if is_typed or is_blank(only) else None
    return None


def _joined(cells: Iterable[Cell]) -> str:
    return "\n".join(cell.source for cell in cells)
