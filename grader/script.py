"""The steps that run a notebook, with each typed answer bound to the value that it was read as."""

import re
from collections.abc import Iterator, Mapping, Sequence

from generator import printing
from grader.answers import Finder, Form, Written, is_blank, is_test, split
from grader.notebook import Cell
from grader.running import Run, Step
from grader.typed import Unreadable, read

Copies = Mapping[str, Sequence[Written]]


def steps(
    finder: Finder, copies: Copies, requests: Mapping[tuple[str, int], Sequence[Step]]
) -> Iterator[Step]:
    last = max(number for _, number in requests)
    answering = {written.cell.number for found in copies.values() for written in found}
    for cell in finder.cells[:last]:
        if (cell.kind == "code" and not is_test(cell)) or cell.number in answering:
            yield from runs(finder, cell, copies)
            for (_, number), wanted in requests.items():
                if number == cell.number:
                    yield from wanted


def runs(finder: Finder, cell: Cell, copies: Copies) -> Iterator[Run]:
    """The cell with each typed answer in it replaced by the value that it was read as."""
    changes = {
        s.start: (s.end, "pass") for s in split(cell.source) if s.target in finder.parts and is_blank(s)
    }
    is_needed = cell.kind == "code"
    typed = []
    for variable, found in copies.items():
        for written in (written for written in found if written.cell is cell):
            is_needed |= written.kind == "computed"
            if written.kind == "typed" and written.statement:
                typed.append(binding := _binding(variable, finder.parts[variable], written))
                changes[written.statement.start] = (written.statement.end, binding)
    for statement in split(cell.source):
        # A typed value that the cell goes on to work with, as in `x = 2,67` and then `x = x + 1`.
        variable = statement.target or ""
        if statement.start not in changes and variable in finder.parts and not statement.is_nested:
            earlier = finder.classify(variable, cell, statement, statement.value)
            if earlier and earlier.kind == "typed":
                changes[statement.start] = (
                    statement.end,
                    _binding(variable, finder.parts[variable], earlier),
                )
    source = cell.source
    for start, (end, replacement) in sorted(changes.items(), reverse=True):
        source = source[:start] + replacement + source[end:]
    if is_needed:
        yield Run(cell.number, source)
    # Typed answers keep their value even if something else in their cell fails.
    if typed and (not is_needed or len(split(cell.source)) > 1):
        yield Run(cell.number, "\n".join(typed))


def _binding(variable: str, part: Form, written: Written) -> str:
    if part.kind not in ("number", "formula"):
        return f"{variable} = {written.text!r}"
    try:
        reading = read(written.text, part.symbols)
    except Unreadable:
        reading = None
    if reading is None:
        return "pass"
    value, text = reading.value, written.text
    if value.free_symbols or re.search(r"Rational|\bS\(|\b(sp|sympy)\.", text):
        symbols = ", ".join(f"{s.name}=sp.Symbol({s.name!r}, **{s.assumptions0})" for s in value.free_symbols)
        made = f"(lambda {symbols}: sp.S({printing.python(value)}))()"
        return (
            f"{variable} = (lambda sp, Fraction: {made})(__import__('sympy'), __import__('sympy').Rational)"
        )
    if value.is_Rational and "Fraction" in text:
        return f"{variable} = __import__('fractions').Fraction({value.p}, {value.q})"
    # Python would have made a float of 8/3 too, and all of NumPy takes floats.
    return f"{variable} = {value.p}" if value.is_Integer else f"{variable} = float('{float(value)!r}')"


def doubtful(finder: Finder, copies: Copies) -> set[str]:
    """The variables that have no value in the run because a person has to read them."""
    return {
        variable
        for variable, found in copies.items()
        for written in found
        if written.kind == "unclear"
        or (written.kind == "typed" and _binding(variable, finder.parts[variable], written) == "pass")
    }
