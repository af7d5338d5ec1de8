"""The steps that run a notebook, with each typed answer bound to the value that it was read as."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from blattwerk.grader.notebooks.answer_finder import Finder, WrittenAnswer, is_blank
from blattwerk.grader.notebooks.needed_cells import AnswerCopies, Givens, needed_cells
from blattwerk.grader.notebooks.notebook_file import Cell
from blattwerk.grader.notebooks.scope import assigned
from blattwerk.grader.notebooks.typed_bindings import UNREAD, binding, symbol_source
from blattwerk.grader.sandbox import Run, Step
from blattwerk.kinds import Kind
from blattwerk.maths.printing import python_name
from blattwerk.maths.values import domain
from blattwerk.recorder.habits import as_python
from blattwerk.recorder.statements import Statement, split
from blattwerk.variables import prefix_of

_START = """import numpy as np
import sympy as sp
from fractions import Fraction
check_form = check_all = lambda *_: None"""


def steps(
    finder: Finder, copies: AnswerCopies, givens: Givens, requests: Mapping[tuple[str, int], Sequence[Step]]
) -> Iterator[Step]:
    cells = needed_cells(finder, copies, givens, requests)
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
    return moved | {python_name(symbol.name): symbol_source(symbol) for symbol in symbols}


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


def runs(finder: Finder, cell: Cell, copies: AnswerCopies) -> Iterator[Run]:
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
    if statement.is_nested or finder.parts[variable].is_function:
        return None
    # A typed value that the cell goes on to work with, as in `x = 2,67` and then `x = x + 1`.
    earlier = finder.classify(variable, cell, statement, statement.value)
    return _python(variable, finder.parts[variable], earlier) if earlier else None


def _python(variable: str, kind: Kind, written: WrittenAnswer) -> str:
    """The assignment that an answer stands for. Empty for an unclear one, which is run as it is."""
    if written.kind != "computed":
        return binding(variable, kind, written) if written.kind == "typed" else ""
    code = written.text if kind.is_function else python_of(kind, written.text)
    return " = ".join([*dict.fromkeys((variable, written.name)), code])


def doubtful(finder: Finder, copies: AnswerCopies, cell: Cell) -> set[str]:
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
