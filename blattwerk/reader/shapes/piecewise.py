"""Reading a function that is defined by cases, such as `x für x ≥ 0; -x sonst`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

import sympy

from blattwerk.maths.solutions.statements import Comparison, Statement, symbols_in
from blattwerk.reader.dimensional_analysis import as_bound, in_one_unit
from blattwerk.reader.errors import MAX_MEMBERS, Reason, Unreadable, within
from blattwerk.reader.expression import ScalarReading, read_chain
from blattwerk.reader.language import pattern
from blattwerk.reader.lexer import masked
from blattwerk.reader.meaning import Meaning, Measure
from blattwerk.reader.parser import parse_layout
from blattwerk.reader.shapes.relations import TypedRelation, read_relation
from blattwerk.reader.tree import Node, enclosed, members, operation

_COMPARES = re.compile(r"[<>≤≥≠∈∉]")
_MAY_BE_CASES = r"[<>≤≥≠∈∉]|<otherwise>|<in_case>|Piecewise"
_JOINT = r"<and>|<or>|[∧∨]|,(?!\d)|(?<!\d),"
_BREAK = rf"{_JOINT}|<otherwise>|<in_case>(?: <all>)?|<then>|[;\n]|:(?=\s)|(?<=\s)&(?=\s)(?! \()"
_BRACED = re.compile(r"(?:([^<>≤≥={}]*)=)?\s*\{([^{}]*(?:\{[^{}]*\}[^{}]*)*)\}?")
_IN_BRACKETS = r"(?<=\S) \((?=[^()]*[<>≤≥≠]|<otherwise>|<in_case>)([^()]*)\)"
_COMMAS = frozenset(["COMMA"])

Role = Literal["value", "condition", "otherwise"]
Case = tuple[str, str]  # the value and its condition, which is empty for "otherwise"


@dataclass(frozen=True)
class _Item:
    role: Role
    text: str = ""


def read_cases(text: str, symbols: frozenset[sympy.Symbol]) -> ScalarReading | None:
    """None unless the normalised text lists two or more cases. Raises Unreadable if one cannot be read."""
    if not symbols or not pattern(_MAY_BE_CASES).search(text):
        return None
    cases = _as_sympy_prints(text) or _paired(_items(text, {symbol.name for symbol in symbols}))
    if len(cases) < 2:
        return None
    within(len(cases), MAX_MEMBERS)
    values = [read_chain(value, symbols) for value, _ in cases]
    conditions = [
        _condition(read_relation(condition, symbols), symbols) for _, condition in cases if condition
    ]
    meanings = [value.meaning for value in values]
    rivals: list[tuple[Reason, Meaning]] = [
        (reason, _meaning([*meanings[:at], rival, *meanings[at + 1 :]], conditions))
        for at, value in enumerate(values)
        for reason, rival in value.rivals
        if _is_like(rival, value.meaning)
    ]
    if (count := len(conditions)) > 1:  # Where conditions overlap, the later one may be meant to win.
        rivals.append(("ambiguous", _meaning([*meanings[:count][::-1], *meanings[count:]], conditions[::-1])))
    return ScalarReading(_meaning(meanings, conditions), tuple(rivals))


def _is_like(rival: Meaning, meaning: Meaning) -> bool:
    return not (rival.measure and meaning.measure) or rival.measure.fits == meaning.measure.fits


def _meaning(values: list[Meaning], conditions: list[Node]) -> Meaning:
    trees, scales = in_one_unit(values)
    written = _cases([each.written for each in values], conditions)
    return replace(
        Meaning.of(_cases(trees, conditions)), measure=None if scales is None else Measure(written, scales)
    )


def _cases(values: list[Node], conditions: list[Node]) -> Node:
    """The operands of "cases" are each value and its condition. A last value without one holds otherwise."""
    pairs = [each for pair in zip(values, conditions, strict=False) for each in pair]
    return operation("cases", *pairs, *values[len(conditions) :])


def _condition(relation: TypedRelation, symbols: frozenset[sympy.Symbol]) -> Node:
    def tree(statement: Statement) -> Node:
        if isinstance(statement, Comparison):
            sides = (
                as_bound(relation.sides[side].meaning, symbols) for side in (statement.left, statement.right)
            )
            return operation(statement.sign, *sides)
        if not statement.members:
            raise Unreadable("prose")
        return operation(statement.word, *map(tree, statement.members))

    if not symbols_in(relation.statement):
        raise Unreadable("prose")
    return tree(relation.statement)


def _as_sympy_prints(text: str) -> list[Case]:
    """The cases of Piecewise((x, x ≥ 0), (-x, True))."""
    if not (call := re.fullmatch(r"(?:[^=]*=\s*)?Piecewise\((.*)\)", text, re.DOTALL)):
        return []
    body = re.sub(r"\b(Eq|Ne)\(([^,]*), ((?:[^()]|\([^()]*\))*)\)", _as_comparison, call[1])
    cases = []
    for member in members(parse_layout(body, _COMMAS), "COMMA"):
        pair = enclosed(member)
        if len(sides := members(pair.content, "COMMA") if pair else []) != 2:
            raise Unreadable("malformed")
        cases.append((sides[0].text, sides[1].text.removesuffix("True")))
    if not all(condition for _, condition in cases[:-1]):
        raise Unreadable("malformed")
    return cases


def _as_comparison(call: re.Match[str]) -> str:
    return f"({call[2]} {'=' if call[1] == 'Eq' else '≠'} {call[3]})"


def _items(text: str, names: set[str]) -> list[_Item]:
    """The values, the conditions and the word "otherwise", in their order."""
    text = braced[2] if (braced := _BRACED.fullmatch(text)) else text
    pieces = list(_pieces(pattern(_IN_BRACKETS).sub(r"; \1;", text)))
    items: list[_Item] = []
    for (before, piece), (after, _) in pairwise([*pieces, ("", "")]):
        if pattern("<otherwise>").search(before):
            items.append(_Item("otherwise"))
        # x = 0 is a condition, but in "y = 0 für …" it gives the value.
        name, equals, _ = piece.partition("=")
        is_equation = equals and name.strip() in names and not pattern("<in_case>").search(after)
        if not (is_equation or _COMPARES.search(piece) or pattern("<in_case>").search(before)):
            items += [_Item("value", piece)] if piece else []
        elif items and items[-1].role == "condition" and pattern(_JOINT).fullmatch(before):
            items[-1] = _Item("condition", f"{items[-1].text} {before} {piece}")
        elif piece:
            items.append(_Item("condition", piece))
    return items


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    """Each run of breaks outside brackets, and the text after it."""
    at, before = 0, ""
    for found in pattern(rf"(?:(?:{_BREAK})\s*)+").finditer(masked(text)):
        yield before, text[at : found.start()].strip()
        at, before = found.end(), found[0].strip(" ")
    yield before, text[at:].strip()


def _paired(items: list[_Item]) -> list[Case]:
    """Pair each value with the condition before or after it. Empty if that leaves anything over."""
    plain = [item for item in items if item.role != "otherwise"]
    cases = []
    for first, second in zip(plain[::2], plain[1::2], strict=False):
        if first.role == second.role:
            return []
        cases.append((first.text, second.text) if first.role == "value" else (second.text, first.text))
    if len(plain) % 2 == 0:
        return cases
    has_otherwise = any(item.role == "otherwise" for item in items[-2:])
    return [*cases, (plain[-1].text, "")] if has_otherwise and plain[-1].role == "value" else []
