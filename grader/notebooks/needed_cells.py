"""Leaving out of a notebook's run what cannot change the answers that are asked for."""

import pickle
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from blattwerk.grader.notebooks.answer_finder import Finder, WrittenAnswer, is_blank, is_test
from blattwerk.grader.notebooks.notebook_file import Cell
from blattwerk.grader.sandbox import Call, Run, Step
from blattwerk.recorder.statements import labels, split
from blattwerk.variables import prefix_of

Copies = Mapping[str, Sequence[WrittenAnswer]]
Givens = Mapping[str, Mapping[str, str]]  # by an exercise's prefix, the source of each name in its data cell

_LOOKS_UP_NAMES = re.compile(
    r"globals|locals|\b(?:vars|dir|eval|exec)\b|__(?!init__)\w+__|inspect|modules|ipython|%who"
)
# The lines of templates/notebook/imports.py.j2 that need SymPy, and the names that they set.
_SYMPY_SETUP = re.compile(
    r"(?m)^(import sympy as sp|from sympy import Rational, sqrt|sp\.Matrix\.__array__ = lambda A, .*)$"
)
_SYMPY_NAMES = re.compile(r"""sympy|(?<![\w.])(?:sp|Rational|sqrt(?! exp log ))\b""")


class Assignments(NamedTuple):
    """The names that a cell sets, if that is all it does."""

    exercise: str  # its prefix
    names: Collection[str]


def without_unused_sympy(steps: Sequence[Step]) -> Sequence[Step]:
    """Drop the setup of SymPy if no step uses it. Without it, a process starts in half the time."""
    bare = [replace(s, source=_SYMPY_SETUP.sub("pass", s.source)) if isinstance(s, Run) else s for s in steps]
    return steps if any(map(_may_use_sympy, bare)) else bare


def _may_use_sympy(step: Step) -> bool:
    if isinstance(step, Call):
        return b"sympy" in pickle.dumps(step) or bool(_SYMPY_NAMES.search(step.source))
    if not isinstance(step, Run):
        return bool(step.symbols)
    code = re.sub(r"(?m)^#.*", "", step.source)
    return bool(_SYMPY_NAMES.search(code) or _LOOKS_UP_NAMES.search(code))


def needed_cells(
    finder: Finder, copies: Copies, givens: Givens, asked: Collection[tuple[str, int]]
) -> list[Cell]:
    """The cells down to the last one asked for, without those whose run would change nothing.

    On a long sheet most cells belong to other exercises, and only set names that no other cell mentions.
    """
    answering = {written.cell.number for found in copies.values() for written in found}
    above = finder.cells[: max(number for _, number in asked)]
    cells = [
        cell for cell in above if (cell.kind == "code" and not is_test(cell)) or cell.number in answering
    ]
    if _LOOKS_UP_NAMES.search(_SYMPY_SETUP.sub("", _joined(cells))):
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
    """For a data cell that is still as it was handed out."""
    if (exercise := finder.scope.origin(cell)) not in givens:
        return None
    is_untouched = [(each.target, each.value) for each in split(cell.source)] == [*givens[exercise].items()]
    return Assignments(exercise, givens[exercise].keys()) if is_untouched else None


def _lone_answer(finder: Finder, cell: Cell, copies: Copies) -> Assignments | None:
    """For a cell that holds just one typed or blank answer."""
    match split(cell.source):
        case [only] if only.target and only.target in finder.parts and not labels(only.value):
            is_typed = [(each.kind, each.statement) for each in copies[only.target]] == [("typed", only)]
            return Assignments(prefix_of(only.target), [only.target]) if is_typed or is_blank(only) else None
    return None


def _joined(cells: Iterable[Cell]) -> str:
    return "\n".join(cell.source for cell in cells)
