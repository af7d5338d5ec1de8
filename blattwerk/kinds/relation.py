"""An equation or inequality, or several joined. Any relation with the same solutions is right."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, cast

import sympy
from sympy.logic.boolalg import Boolean

from blattwerk.kinds.base.compare_relations import compare_relation
from blattwerk.kinds.base.kind import Hint, Kind, KindOptions, Samples
from blattwerk.kinds.base.marks import Answer, Match
from blattwerk.kinds.base.symbols import SYMBOLS, SymbolsOption, declared, stray_symbols
from blattwerk.kinds.base.widgets import Line
from blattwerk.maths import printing
from blattwerk.maths.computed import Data, spelt
from blattwerk.maths.solutions import statements
from blattwerk.maths.solutions.compare_solutions import Undecided, difference
from blattwerk.maths.solutions.statements import Comparison, Junction, Statement, from_sympy
from blattwerk.maths.values import Value
from blattwerk.reader.combinatorics import is_lone_p
from blattwerk.reader.errors import MAX_LISTED, Unreadable
from blattwerk.reader.expression import read_expression
from blattwerk.reader.normalise import normalised
from blattwerk.reader.shapes.relations import TypedRelation, read_relation
from blattwerk.reader.surrounding_words import Expected, understand
from blattwerk.verdicts import Note

MAX_OPERATIONS = 60  # of a student's relation that later parts go on with


@dataclass(frozen=True, kw_only=True)
class RelationOptions(KindOptions):
    public = (SYMBOLS,)

    symbols: SymbolsOption

    def build(self) -> "Relation":
        return Relation(symbols=declared(self.symbols))


@dataclass(frozen=True, kw_only=True)
class Relation(Kind):
    name = "relation"
    options = RelationOptions
    is_mathematical = True
    hint = Hint("relations", "hint")

    def to_value(self, raw: Any) -> Value:
        return raw if isinstance(raw, Boolean) else super().to_value(raw)

    def validate(self, value: Value) -> str | None:
        if isinstance(value, bool) or (self.symbols and value in (sympy.true, sympy.false)):
            return f"is {value}, and no relation. Write Eq(a, b) for a == b, with a symbol in it."
        try:
            from_sympy(value)
        except TypeError as error:
            return f"does not fit: {error}."
        return stray_symbols(value, self.symbols)

    def distinct(self, a: Value, b: Value) -> bool:
        try:
            return bool(difference(from_sympy(a), from_sympy(b)))
        except (Undecided, TypeError):
            return False

    def read(self, answer: Answer) -> TypedRelation | None:
        return understand(answer.text, self._read_relation, Expected(is_open_list=True))

    def _read_relation(self, text: str) -> TypedRelation:
        try:
            return read_relation(text, self.symbols)
        except Unreadable:
            if completed := self._completed(text):
                raise Unreadable(Note("relations", "no_relation"), completed) from None
            raise

    def _completed(self, text: str) -> list[TypedRelation]:
        """List the equations that a bare term may be short for, as y = 2x or 0 = 2x for 2x."""
        if is_lone_p(text):
            return []  # It is more likely a point than a count.
        try:
            term = read_expression(text, self.symbols).meaning.expression
            others = ("0", *(symbol.name for symbol in self.symbols if not term.has(symbol)))
            return [read_relation(f"{other} = {text}", self.symbols) for other in others]
        except Unreadable:
            return []

    def looks_typed(self, source: str) -> bool:
        if re.search(r"[\"']|\w\.[A-Za-z]", source):
            return False
        try:
            read_relation(normalised(source), self.symbols)
        except Unreadable:
            return False
        return True

    def compare(self, reading: TypedRelation, value: Value) -> Match:
        match = compare_relation(reading, wanted := from_sympy(value))
        if match.verdict == "wrong" and _holds_the_equation(reading, wanted):
            return Match("unreadable", note=Note("unreadable", "hedge"))
        key = _miss(reading.statement, wanted) if match.verdict == "wrong" else None
        return replace(match, note=Note("relations", key)) if key else match

    def data_to_text(self, data: Data) -> str:
        """`solve` returns the solution of a system as a dict, perhaps in a list."""
        solutions = data if isinstance(data, list) else [data]
        if not solutions or not all(isinstance(each, dict) and each for each in solutions):
            return super().data_to_text(data)
        systems = (cast(dict[Any, Data], each).items() for each in solutions[:MAX_LISTED])
        return " or ".join(" and ".join(f"{spelt(a)} = {spelt(b)}" for a, b in each) for each in systems)

    def is_plausible(self, value: Value, truth: Value) -> bool:
        """Whether later parts can use the value: it is small, and a single comparison if the truth is."""
        is_alike = isinstance(from_sympy(value), Comparison) == isinstance(from_sympy(truth), Comparison)
        is_small = sum(1 for _ in sympy.preorder_traversal(value)) <= MAX_OPERATIONS
        return is_alike and is_small and self.validate(value) is None and not value.has(sympy.UnevaluatedExpr)

    def widget(self) -> Line:
        return Line()

    def to_text(self, value: Value) -> str:
        return statements.spelt(from_sympy(value))

    def to_markdown(self, value: Value, language: str) -> str:
        return f"${printing.latex(value, language)}$"

    def samples(self, value: Value) -> Samples:
        statement = from_sympy(value)
        first = next(statements.comparisons(statement)).left
        shifted = (statements.mapped(statement, lambda s, n=n: s + n if s == first else s) for n in (1, -2))  # type: ignore[misc]
        doubled = statements.mapped(statement, lambda side: 2 * side)
        right = [self.to_text(value), printing.latex(value), statements.spelt(doubled)]
        wrong = (other for other in map(statements.to_sympy, shifted) if self.distinct(other, value))
        return Samples([Answer(text) for text in right], wrong, [Answer(f"{right[0]} +* (")])


def _miss(given: Statement, wanted: Statement) -> str | None:
    """Name the specific error in a single comparison, such as a turned sign. None if there is none."""
    if not isinstance(given, Comparison) or not isinstance(wanted, Comparison):
        return None
    if (given.sign == "=") != (wanted.sign == "="):
        return "not_an_equation" if wanted.sign == "=" else "not_an_inequality"
    if given.sign in "=≠" or wanted.sign == "≠":
        return None
    with suppress(Undecided):
        for sign in ("<", "≤", ">", "≥"):
            if not difference(replace(given, sign=sign), wanted):
                return "edge" if (sign in "<≤") == (given.sign in "<≤") else "turned"
    return None


def _holds_the_equation(reading: TypedRelation, wanted: Statement) -> bool:
    """Whether one equation of a system is right by itself. The others may be working."""
    system = reading.statement
    members = system.members if isinstance(system, Junction) and system.word == "and" else ()
    equations = (each for each in members if isinstance(each, Comparison) and each.sign == "=")
    return any(
        compare_relation(replace(reading, statement=each), wanted).verdict == "correct" for each in equations
    )
