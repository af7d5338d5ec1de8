"""Find the answers in a cell that is about to run, and have Python take them as `grade` does."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import NamedTuple

from blattwerk.recorder.guessing import is_typed
from blattwerk.recorder.habits import PLACEHOLDER, as_python, near_assignment, shown_result, without_dots
from blattwerk.recorder.names import guessed
from blattwerk.recorder.statements import Statement, labels, split, unquoted

RECORDER = "_blattwerk"  # the recorder's name in the student's namespace


class Asked(NamedTuple):
    """What a notebook knows of one part."""

    form: str  # "scalar" or "mathematics" for SymPy's values; else "words", "prose" or "function"
    cell: str  # the id of its answer cell
    symbols: Mapping[str, Sequence[str]]  # with their assumptions
    starter: str = ""  # the digest of the answer cell as it was handed out

    @property
    def is_mathematical(self) -> bool:
        return self.form in ("scalar", "mathematics")


class Attempt(NamedTuple):
    variable: str
    statement: Statement
    value: str
    how: str  # "blank", "typed" or "computed"


class Answering:
    def __init__(
        self, parts: Mapping[str, Asked], words: Collection[str], gives_up: Callable[[str], bool]
    ) -> None:
        self.parts = parts
        self._variables = {name.lower(): name for name, part in parts.items() if part.form != "function"}
        self._words, self._gives_up = set(words), gives_up

    def attempts(self, source: str, known: Collection[str], answered: Collection[str]) -> list[Attempt]:
        """The statements that give an answer. A near miss counts only for a variable that has none yet."""
        if re.match(r"\s*%%(?!time\b|capture\b)", source):
            return []
        statements = [each for each in split(source) if not each.is_nested]
        known = {*known, *guessed(source)}
        found = [
            self._attempt(self._variables[each.target.lower()], each, each.value, known)
            for each in statements
            if each.target and each.target.lower() in self._variables
        ]
        taken = {*answered, *(each.variable for each in found if each.how != "blank")}
        for statement in statements:
            near = near_assignment(statement, self._variables)
            if near and near[0] not in taken:
                found.append(self._attempt(near[0], statement, near[1], known))
        return sorted(found + self._beside_blank(source, found, known), key=lambda each: each.statement.start)

    def _beside_blank(self, source: str, found: Sequence[Attempt], known: Collection[str]) -> list[Attempt]:
        """A result that is shown next to `variable = ...`."""
        if len(found) != 1 or found[0].how != "blank" or self.parts[found[0].variable].form == "prose":
            return []
        variable, blank = found[0][:2]
        result = shown_result([each for each in split(source) if each is not blank])
        if (
            result is None
            or re.search(rf"\b{variable}\b", source[blank.end :])
            or "check_form" in result.text
        ):
            return []
        return [self._attempt(variable, result, result.text, known)]

    def _attempt(self, variable: str, statement: Statement, value: str, known: Collection[str]) -> Attempt:
        part, value = self.parts[variable], without_dots(value)
        text = unquoted(value)
        text = (value if text is None else text).strip()
        if PLACEHOLDER.fullmatch(value) or not text.strip(" .…\n") or self._is_given_up(part, text, known):
            return Attempt(variable, statement, value, "blank")
        known = [name for name in known if name not in labels(value)]
        how = (
            "typed" if is_typed(value, part.is_mathematical, part.symbols, known, self._words) else "computed"
        )
        return Attempt(variable, statement, value, how)

    def _is_given_up(self, part: Asked, text: str, known: Collection[str]) -> bool:
        is_formula = set(re.findall(r"\w+", text)) <= {*known, *part.symbols}  # as N/A may be
        return part.form != "prose" and not is_formula and self._gives_up(text)

    def rewritten(self, source: str, attempts: Sequence[Attempt]) -> str:
        filled = {each.variable for each in attempts if each.how != "blank"}
        for attempt in reversed(attempts):
            is_idle = attempt.how == "blank" and attempt.variable in filled
            text = "pass" if is_idle else self._python(attempt, source)
            source = source[: attempt.statement.start] + text + source[attempt.statement.end :]
        last = None if attempts or source.lstrip().startswith("%%") else shown_result(split(source))
        if last and last.text.startswith("print("):
            return f"{source[: last.start]}{RECORDER}.{source[last.start :]}"
        return source

    def _python(self, attempt: Attempt, source: str) -> str:
        variable, statement, value, how = attempt
        part = self.parts[variable]
        names = [variable, statement.target or variable]
        if how == "computed":
            code = as_python(value, part.is_mathematical, bool(part.symbols))
            if code == statement.value and statement.target == variable and not statement.is_wrapped:
                return source[statement.start : statement.end]
        elif how == "typed":
            names += [name for name in labels(value) if part.form == "scalar" and name not in part.symbols]
            code = f"{RECORDER}.typed({variable!r}, {value!r})"
        else:
            code = "..."
        return " = ".join([*dict.fromkeys(names), code])
