"""Leaving out of a notebook's run what cannot change the answers that are asked for."""

import pickle
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from blattwerk.grader.notebooks.finding import Finder, Written, is_blank, is_test
from blattwerk.grader.notebooks.parsing import Cell
from blattwerk.grader.sandbox import Call, Run, Step
from blattwerk.recorder.statements import labels, split
from blattwerk.variables import prefix_of

Copies = Mapping[str, Sequence[Written]]
Givens = Mapping[str, Mapping[str, str]]  # by an exercise's prefix, the source of each name in its data cell

_LOOKS_UP_NAMES = re.compile(
    r"globals|locals|\b(?:vars|dir|eval|exec)\b|__(?!init__)\w+__|inspect|modules|ipython|%who"
)
# The lines of templates/notebook/imports.py.j2 that need SymPy, and the names that they set.
_SYMPY_SETUP = re.compile(
    r"(?m)^(import sympy as sp|from sympy import Rational, sqrt|sp\.Matrix\.__array__ = lambda A, .*)$"
)
_SYMPY_NAMES = re.compile(r"""sympy|(?<![\w.])(?:sp|Rational|sqrt(?! exp log ))\b""")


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
    cells = [c for c in finder.cells if (c.kind == "code" and not is_test(c)) or c.number in answering]
    above = [cell for cell in cells if cell.number <= max(number for _, number in asked)]
    if any(_LOOKS_UP_NAMES.search(_SYMPY_SETUP.sub("", cell.source)) for cell in above):
        return above
    own = {prefix_of(variable) for variable, _ in asked}
    data = {cell.number: exercise for cell in above if (exercise := _data_of(finder, cell, givens))}
    answers = {cell.number: variable for cell in above if (variable := _lone_answer(finder, cell, copies))}
    programs = [cell for cell in above if cell.number not in data and cell.number not in answers]
    words = _words(programs)
    used = [cell for cell in above if (v := answers.get(cell.number)) and (prefix_of(v) in own or v in words)]
    words |= _words(used)
    needed = {cell.number for cell in (*programs, *used)}
    needed |= {n for n, exercise in data.items() if exercise in own or not words.isdisjoint(givens[exercise])}
    return [cell for cell in above if cell.number in needed]


def _data_of(finder: Finder, cell: Cell, givens: Givens) -> str:
    """The exercise whose data cell this is, if it is still as it was handed out."""
    exercise = finder.scope.origin(cell)
    statements = ((each.target, each.value) for each in split(cell.source))
    return exercise if exercise in givens and [*statements] == [*givens[exercise].items()] else ""


def _lone_answer(finder: Finder, cell: Cell, copies: Copies) -> str:
    """The variable of a cell that holds just one typed or blank answer."""
    match split(cell.source):
        case [only] if only.target and only.target in finder.parts and not labels(only.value):
            is_typed = [(each.kind, each.statement) for each in copies[only.target]] == [("typed", only)]
            return only.target if is_typed or is_blank(only) else ""
    return ""


def _words(cells: Iterable[Cell]) -> set[str]:
    return {word for cell in cells for word in re.findall(r"\w+", cell.source)}
