"""The kind `logic`."""

import re
from dataclasses import dataclass
from typing import Any, get_args

import sympy

from blattwerk.errors import suggest
from blattwerk.kinds.base.kind import Hint, Kind, KindOptions, Samples
from blattwerk.kinds.base.marks import Answer, Carried, Mark, Match
from blattwerk.kinds.base.symbols import SYMBOLS, SymbolsOption, declared, stray_symbols
from blattwerk.kinds.base.widgets import Line
from blattwerk.kinds.logic.normal_forms import MAX_MINIMISED, LogicForm, has_form, in_form
from blattwerk.maths.computed import Data
from blattwerk.maths.values import Value
from blattwerk.reader.errors import Unreadable
from blattwerk.reader.shapes.logic import TypedProposition, from_sympy, read_logic, show, truth_table
from blattwerk.reader.tree import Node
from blattwerk.verdicts import Note

MAX_SYMBOLS = 12


@dataclass(frozen=True, kw_only=True)
class LogicOptions(KindOptions):
    public = (SYMBOLS,)

    symbols: SymbolsOption
    form: LogicForm | None = None

    def build(self) -> "Logic":
        symbols, forms = declared(self.symbols), get_args(LogicForm)
        if self.form is not None and self.form not in forms:
            raise ValueError(f"there is no form '{self.form}'. {suggest(str(self.form), forms).rstrip('.')}")
        most = MAX_SYMBOLS if self.form in (None, "dnf", "cnf") else MAX_MINIMISED
        if len(symbols) > most:
            raise ValueError(f"a logical formula in this form can have at most {most} symbols")
        return Logic(symbols=symbols, form=self.form)


@dataclass(frozen=True, kw_only=True)
class Logic(Kind):
    """Any formula with the truth's truth table is right, unless `form` asks for more."""

    name = "logic"
    options = LogicOptions
    is_mathematical = True
    hint = Hint("logic", "hint")

    form: LogicForm | None = None

    def to_value(self, raw: Any) -> Value:
        if raw is None:
            return None
        value = (sympy.true if raw else sympy.false) if isinstance(raw, bool) else raw
        from_sympy(value)
        return value

    def validate(self, value: Value) -> str | None:
        return (
            "is None, but has to be a logical formula."
            if value is None
            else stray_symbols(value, self.symbols)
        )

    def _table(self, value: Value) -> int:
        return truth_table(from_sympy(value), self.symbols)

    def distinct(self, a: Value, b: Value) -> bool:
        return self._table(a) != self._table(b)

    def read(self, answer: Answer) -> TypedProposition | None:
        return read_logic(answer.text, self.symbols)

    def looks_typed(self, source: str) -> bool:
        if re.search(r"\"|^'|\w\.[A-Za-z]|>>", source):
            return False
        try:
            read_logic(source, self.symbols)
        except Unreadable:
            return False
        return True

    def data_to_text(self, data: Data) -> str:
        """Spell a computed formula.

        SymPy's caret is the exclusive or, but a typed one may mean ∧, so use ⊕.
        """
        return super().data_to_text(data).replace("^", "⊕")

    def compare(self, reading: TypedProposition, value: Value) -> Match:
        wanted = self._table(value)
        if truth_table(reading.tree, self.symbols) != wanted:
            if any(truth_table(rival, self.symbols) == wanted for rival in reading.rivals):
                return Match("unreadable", note=Note("logic", "ambiguous"))
            return Match("wrong")
        if self.form and not has_form(reading.tree, self.form, self.symbols):
            return Match("correct", flaw=Match("wrong_form", note=Note("logic", self.form)))
        return Match("correct")

    def carry(self, mark: Mark, truth: Value) -> Carried | None:
        is_right = mark.reading is not None and not self.distinct(mark.reading.value, truth)
        return Carried("correct") if is_right else super().carry(mark, truth)

    def summary(self, reading: TypedProposition) -> str:
        return show(from_sympy(reading.value), tex=False)

    def _written(self, value: Value) -> Node:
        return in_form(from_sympy(value), self.form, self.symbols)

    def to_text(self, value: Value) -> str:
        return show(self._written(value), tex=False)

    def to_markdown(self, value: Value, language: str) -> str:
        return f"${show(self._written(value), tex=True)}$"

    def widget(self) -> Line:
        return Line()

    def instructions(self) -> tuple[Note, ...]:
        return (*([Note("logic", f"ask_{self.form}")] if self.form else []), Note("logic", "signs"))

    def samples(self, value: Value) -> Samples:
        text = self.to_text(value)
        right = [text, self.to_markdown(value, "de"), text.translate(str.maketrans("∧∨¬", "&|~"))]
        slips = [sympy.Not(value), *(value.xreplace({symbol: ~symbol}) for symbol in self.symbols[:2])]
        wrong = (slip for slip in slips if self.distinct(slip, value))
        return Samples([Answer(each) for each in right], wrong, [Answer(f"{text} ∧ (")])
