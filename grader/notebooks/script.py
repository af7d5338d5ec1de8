"""The steps that run a notebook, with each typed answer bound to the value that it was read as."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

from blattwerk.grader.notebooks.binding import UNREAD, binding, symbol_source
from blattwerk.grader.notebooks.finding import Finder, Written, is_blank, is_test
from blattwerk.grader.notebooks.parsing import Cell
from blattwerk.grader.notebooks.scope import assigned
from blattwerk.grader.sandbox import Run, Step
from blattwerk.kinds import Kind
from blattwerk.maths.values import domain
from blattwerk.recorder.habits import as_python
from blattwerk.recorder.statements import Statement, labels, split
from blattwerk.variables import prefix_of

Copies = Mapping[str, Sequence[Written]]
Givens = Mapping[str, Mapping[str, str]]  # by an exercise's prefix, the source of each name in its data cell

_START = """import numpy as np, sympy as sp; from fractions import Fraction
check_form = check_all = lambda *_: None"""
_LOOKS_UP_NAMES = re.compile(
    r"globals|locals|\b(?:vars|dir|eval|exec)\b|__(?!init__)\w+__|inspect|modules|ipython|%who"
)


def steps(
    finder: Finder, copies: Copies, givens: Givens, requests: Mapping[tuple[str, int], Sequence[Step]]
) -> Iterator[Step]:
    cells = _needed_cells(finder, copies, givens, requests)
    origins: dict[str, str] = {}  # of each name's present value
    yield Run(1, _START)
    for cell in cells:
        wanted = {variable: each for (variable, number), each in requests.items() if number == cell.number}
        borrowed = borrowed_names(finder, list(wanted), givens, origins)
        if borrowed:
            yield Run(cell.number, lending(borrowed))
        yield from runs(finder, cell, copies)
        yield from (step for each in wanted.values() for step in each)
        origins |= dict.fromkeys(assigned(cell.source), finder.scope.origin(cell))
        if borrowed:
            yield Run(cell.number, giving_back(borrowed.keys() - assigned(cell.source)))


def _needed_cells(
    finder: Finder, copies: Copies, givens: Givens, asked: Collection[tuple[str, int]]
) -> list[Cell]:
    """The cells down to the last one asked for, without those whose run would change nothing.

    On a long sheet most cells belong to other exercises, and only set names that no other cell mentions.
    """
    answering = {written.cell.number for found in copies.values() for written in found}
    cells = [c for c in finder.cells if (c.kind == "code" and not is_test(c)) or c.number in answering]
    above = [cell for cell in cells if cell.number <= max(number for _, number in asked)]
    if any(_LOOKS_UP_NAMES.search(cell.source) for cell in cells):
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
        case [only] if only.target in finder.parts and not labels(only.value):
            is_typed = [(each.kind, each.statement) for each in copies[only.target]] == [("typed", only)]
            return only.target if is_typed or is_blank(only) else ""
    return ""


def _words(cells: Sequence[Cell]) -> set[str]:
    return {word for cell in cells for word in re.findall(r"\w+", cell.source)}


def borrowed_names(
    finder: Finder, variables: Sequence[str], givens: Givens, origins: Mapping[str, str]
) -> dict[str, str]:
    """The names to set while a cell computes these variables, with their source.

    `origins` says which exercise's data cell last set each name, or "" where the student did.
    """
    prefixes = {prefix_of(variable) for variable in variables}
    own = prefixes.pop() if len(prefixes) == 1 else ""
    # An answer cell that was moved still means its own exercise's f0, and not the one next door.
    moved = {name: text for name, text in givens.get(own, {}).items() if origins.get(name) not in ("", own)}
    # And in a formula in c, c is the symbol, although the data cell or the student gave it a number.
    symbols = finder.parts[variables[0]].symbols if len(variables) == 1 else ()
    return moved | {symbol.name: symbol_source(symbol) for symbol in symbols}


def lending(names: Mapping[str, str]) -> str:
    """Python that sets these names from their sources, and keeps the old values for `giving_back`."""
    kept = f"_displaced = {{name: globals()[name] for name in {sorted(names)!r} if name in globals()}}"
    return "\n".join([kept, *(f"{name} = {source}" for name, source in names.items())])


def giving_back(names: Collection[str]) -> str:
    return f"globals().update({{name: _displaced[name] for name in {sorted(names)!r} if name in _displaced}})"


def declared(kind: Kind) -> dict[str, list[str]]:
    """A part's symbols as plain data: the assumptions of each, by its name."""
    return {symbol.name: domain(symbol) for symbol in kind.symbols}


def python_of(kind: Kind, value: str) -> str:
    return as_python(value, kind.is_mathematical, bool(kind.symbols))


def runs(finder: Finder, cell: Cell, copies: Copies) -> Iterator[Run]:
    """The cell with each typed answer in it replaced by the value that it was read as."""
    here = [(variable, each) for variable, found in copies.items() for each in found if each.cell is cell]
    stated = [(variable, each) for variable, each in here if each.statement]
    answers = {each.statement: _python(variable, finder.parts[variable], each) for variable, each in stated}
    typed = [answers[each.statement] for _, each in stated if each.kind == "typed"]
    is_needed = cell.kind == "code" or any(written.kind == "computed" for _, written in here)
    if is_needed:
        yield Run(cell.number, _rewritten(finder, cell, answers))
    # Typed answers keep their value even if something else in their cell fails.
    if typed and (not is_needed or len(split(cell.source)) > 1):
        yield Run(cell.number, "\n".join(typed))


def _rewritten(finder: Finder, cell: Cell, answers: Mapping[Statement | None, str]) -> str:
    source = cell.source
    for statement in reversed(split(cell.source)):
        if replacement := answers.get(statement) or _replacement(finder, cell, statement):
            source = source[: statement.start] + replacement + source[statement.end :]
    return source


def _replacement(finder: Finder, cell: Cell, statement: Statement) -> str | None:
    """What to run for an assignment to an answer's variable that is not the final typed answer."""
    variable = statement.target or ""
    if variable not in finder.parts:
        return None
    if is_blank(statement):
        return "pass"
    if statement.is_nested:
        return None
    # A typed value that the cell goes on to work with, as in `x = 2,67` and then `x = x + 1`.
    earlier = finder.classify(variable, cell, statement, statement.value)
    return _python(variable, finder.parts[variable], earlier) if earlier else None


def _python(variable: str, kind: Kind, written: Written) -> str:
    """The assignment that an answer stands for. Empty for an unclear one, which is run as it is."""
    if written.kind != "computed":
        return binding(variable, kind, written) if written.kind == "typed" else ""
    code = written.text if kind.is_function else python_of(kind, written.text)
    return " = ".join([*dict.fromkeys((variable, written.name)), code])


def doubtful(finder: Finder, copies: Copies, cell: Cell) -> set[str]:
    """Names that may lack a value in this cell's run, but had one for the student.

    Either a person has to read them, or they are set further down and the cells were run in another order.
    """
    below = (
        each for each in finder.cells[cell.number :] if each.kind == "code" and not finder.scope.origin(each)
    )
    later = {name for each in below for name in assigned(each.source, imports=True) if copies.get(name, True)}
    return later | {
        variable
        for variable, found in copies.items()
        for written in found
        if written.kind == "unclear"
        or (written.kind == "typed" and binding(variable, finder.parts[variable], written) == UNREAD)
    }
