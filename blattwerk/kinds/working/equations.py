"""Reading a derivation whose lines are equations or inequalities."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress

import sympy

from blattwerk.kinds import Unreadable
from blattwerk.kinds.working.steps import Step
from blattwerk.maths.solutions.statements import Junction, comparisons, systems
from blattwerk.reader.expression import read_expression
from blattwerk.reader.shapes.derivations import (
    NumberedLine,
    cut,
    naming_the_line,
    side_calculations,
    with_solutions_joined,
    without_conclusion,
)
from blattwerk.reader.shapes.relations import TypedRelation, read_relation

_NAMED = re.compile(r"([^\W\d_])(?:_?\w)?'*(?:\([\w, ]+\))?")


def read_equations(lines: Sequence[NumberedLine], symbols: Collection[sympy.Symbol]) -> list[Step]:
    """Raises Unreadable, which names the line."""
    if not any(symbol.name[-1] in "12" for symbol in symbols):
        lines = with_solutions_joined(lines)
    steps: list[Step] = []
    for line in lines:
        with naming_the_line(line):
            try:
                steps += _steps(line.number, line.text, symbols)
            except Unreadable:
                if concluded := _concluded(line, lines[lines.index(line) + 1 :], symbols, steps):
                    steps += concluded
                elif line is lines[-1] or not all(_is_side(e, symbols) for e in side_calculations(line.text)):
                    raise
    return steps


def _concluded(
    line: NumberedLine, later: Sequence[NumberedLine], symbols: Collection[sympy.Symbol], before: list[Step]
) -> list[Step]:
    """The steps of a line that ends in "keine Lösung" or "für alle x", if that concludes the derivation.

    Beside a solution, the words are more likely about one case, or about one of several unknowns.
    """
    text, is_everything = without_conclusion(line.text)
    if is_everything is None or any(without_conclusion(each.text)[1] is None for each in later):
        return []
    steps = _steps(line.number, text, symbols) if text else []
    found = (each for step in (*before, *steps) for each in comparisons(step.claim))
    has_solution = any(each.left.is_Symbol and not each.right.free_symbols for each in found)
    if is_everything if len(symbols) > 1 else has_solution:
        return []
    return [*steps, Step(line.number, TypedRelation(Junction("and" if is_everything else "or", ()), {}))]


def _steps(number: int, text: str, symbols: Collection[sympy.Symbol]) -> list[Step]:
    """With one symbol, `2x = 6; x = 3` is two steps, and no system."""
    written = read_relation(text, symbols)
    is_system = any(systems(written.statement))
    if len(symbols) == 1 and is_system and len(pieces := cut(text.replace(", ", ";"), "SEMICOLON")) > 1:
        with suppress(Unreadable):
            return [Step(number, read_relation(piece, symbols)) for piece in pieces]
    return [Step(number, written)]


def _is_side(text: str, symbols: Collection[sympy.Symbol]) -> bool:
    """Whether it only names something, as D = b² - 4ac = 25 does. A slip there shows in the next line."""
    name, *members = cut(text, "RELATION")
    found = _NAMED.fullmatch(name)
    if not found or not members or any(found[1].casefold() == each.name.casefold() for each in symbols):
        return False
    with suppress(Unreadable):
        return bool(read_expression(members[-1], symbols))
    return False
