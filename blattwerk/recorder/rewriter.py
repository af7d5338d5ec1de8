"""Find the answers in a cell that is about to run, and rewrite them so that Python reads them as meant.

For example, `q1_x = 4,22` would be a tuple, and becomes `q1_x = _blattwerk.typed('q1_x', '4,22')`.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from blattwerk.recorder.habits import PLACEHOLDER, as_python, comparison, shown_result, without_dots
from blattwerk.recorder.statements import Statement, labels, split, unquoted
from blattwerk.recorder.typed_values import is_typed

RECORDER = "_blattwerk"  # the recorder's name in the student's namespace
_NO_ANSWER = re.compile(r"[\s.…?]*|todo", re.IGNORECASE)


class AskedPart(NamedTuple):
    """What a notebook knows of one part."""

    form: str  # "scalar" or "mathematics" for SymPy's values; else "words", "prose" or "function"
    cell: str  # the id of its answer cell
    symbols: Mapping[str, Sequence[str]]  # with their assumptions
    starter: str = ""  # the digest of the answer cell as it was handed out

    @property
    def is_mathematical(self) -> bool:
        return self.form in ("scalar", "mathematics")


class AnswerStatement(NamedTuple):
    variable: str
    statement: Statement
    value: str
    how: str  # "blank", "typed" or "computed"


class Rewriter:
    def __init__(self, parts: Mapping[str, AskedPart], words: Collection[str]) -> None:
        self.parts, self._words = parts, set(words)
        self._variables = {name.lower(): name for name, part in parts.items() if part.form != "function"}

    def answers(self, source: str, known: Collection[str], filled: Collection[str]) -> list[AnswerStatement]:
        """The statements that give an answer. `q1_x == 2` counts only if q1_x is not `filled` yet."""
        if re.match(r"\s*%%(?!time\b|capture\b)", source):
            return []
        known, found = set(known), []
        for each in split(source):
            name, value = comparison(each) or (each.target or "", each.value)
            if not each.is_nested and name.lower() in self._variables:
                found.append(self._classified(self._variables[name.lower()], each, value, known))
                known.update([name, *labels(value)])
            elif each is not split(source)[-1]:  # What it mentions may have a value for the next one.
                known.update(re.findall(r"\w+", each.text))
        assigned = [each.variable for each in found if each.statement.target and each.how != "blank"]
        found = [each for each in found if each.statement.target or each.variable not in (*filled, *assigned)]
        return found + self._beside_blank(source, found, known)

    def _beside_blank(
        self, source: str, found: Sequence[AnswerStatement], known: Collection[str]
    ) -> list[AnswerStatement]:
        """A result that is shown next to `variable = ...`."""
        if len(found) != 1 or found[0].how != "blank" or self.parts[found[0].variable].form == "prose":
            return []
        variable, blank = found[0][:2]
        result = shown_result([each for each in split(source) if each is not blank])
        if not result or re.search(rf"\b{variable}\b", source[blank.end :]) or "check_form" in result.text:
            return []
        return [self._classified(variable, result, result.text, known)]

    def _classified(
        self, variable: str, statement: Statement, value: str, known: Collection[str]
    ) -> AnswerStatement:
        part, value = self.parts[variable], without_dots(value)
        text = unquoted(value)
        known = set(known) - set(labels(value))
        if PLACEHOLDER.fullmatch(value) or _NO_ANSWER.fullmatch(value if text is None else text):
            how = "blank"
        elif is_typed(value, part.is_mathematical, part.symbols, known, self._words):
            how = "typed"
        else:
            how = "computed"
        return AnswerStatement(variable, statement, value, how)

    def rewritten(self, source: str, answers: Sequence[AnswerStatement]) -> str:
        filled = {each.variable for each in answers if each.how != "blank"}
        for each in sorted(answers, key=lambda each: -each.statement.start):
            text = "pass" if each.how == "blank" and each.variable in filled else self._python(each, source)
            source = source[: each.statement.start] + text + source[each.statement.end :]
        last = None if answers or source.lstrip().startswith("%%") else shown_result(split(source))
        if last and last.text.startswith("print("):
            return f"{source[: last.start]}{RECORDER}.{source[last.start :]}"
        return source

    def _python(self, answer: AnswerStatement, source: str) -> str:
        variable, statement, value, how = answer
        part, code = self.parts[variable], "..."
        names = [variable, statement.target or variable]
        if how == "computed":
            code = as_python(value, part.is_mathematical, bool(part.symbols))
            if code == statement.value and statement.target == variable and not statement.is_wrapped:
                return source[statement.start : statement.end]
        elif how == "typed":
            names += [name for name in labels(value) if part.form == "scalar" and name not in part.symbols]
            code = f"{RECORDER}.typed({variable!r}, {value!r})"
        return " = ".join([*dict.fromkeys(names), code])
