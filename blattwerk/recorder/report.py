"""What a notebook tells its student: what arrived for each answer, and what is still open."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from blattwerk.recorder.encoder import is_a

MAX_SHOWN_CHARACTERS = 300


class Arrival(NamedTuple):
    state: str  # the key of its sentence in texts/notebook.toml
    detail: str = ""
    saved: Mapping[str, Any] | None = None  # what `grade` gets
    is_assigned: bool = True  # and not merely shown or compared


def describe(value: Any, form: str, saved: Mapping[str, Any] | None) -> Arrival:
    """What to say of a computed value. `saved` is None for one that could not be encoded."""
    if value is None:
        return Arrival("no_value", "", saved)
    if not saved and form != "prose" and not hasattr(value, "__len__"):
        return Arrival("no_data", type(value).__name__)
    text = str(value.doit() if is_a(value, "sympy", "Expr") else value)
    is_collection = isinstance(value, (list, tuple, set, dict))
    size = len(value) if is_collection else math.prod(getattr(value, "shape", ()))
    return Arrival("several" if form == "scalar" and size != 1 else "got", text, saved)


class Checklist:
    """The latest arrival of each answer."""

    def __init__(self, variables: Collection[str], texts: Mapping[str, str]) -> None:
        self.texts = texts
        self.arrivals = dict.fromkeys(variables, Arrival("not_run"))
        self._cells: dict[str, str | None] = {}  # the id of the cell that each answer came from

    def is_filled(self, variable: str) -> bool:
        return self.arrivals[variable].state in ("got", "function")

    def assigned(self) -> list[str]:
        return [name for name, each in self.arrivals.items() if each.is_assigned and self.is_filled(name)]

    def add(self, id: str | None, arrivals: Mapping[str, Arrival]) -> str:
        """Take in what a cell gave, and return the lines to show under it."""
        variables = [name for name in self.arrivals if name in arrivals]
        for name in variables:
            # A blank `q1_x = ...` does not undo the answer that another cell gave.
            if arrivals[name].state != "no_answer" or not id or self._cells.get(name) in (None, id):
                self.arrivals[name], self._cells[name] = arrivals[name], id
        return "\n".join(self.line(name) for name in variables if self.arrivals[name].state != "no_answer")

    def check_all(self) -> None:
        """The last cell: list every answer that is open or has failed."""
        lines = [self.line(name) for name in self.arrivals if not self.is_filled(name)]
        heading = self.texts["some_open" if lines else "all_done"]
        print(heading.format(open=len(lines), count=len(self.arrivals)), *lines, sep="\n")

    def line(self, variable: str) -> str:
        state, detail = self.arrivals[variable][:2]
        if len(detail) > MAX_SHOWN_CHARACTERS:
            detail = detail[:MAX_SHOWN_CHARACTERS] + "…"
        sentence = self.texts[state] + (" {detail}" if state == "got" else "")
        return f"{variable}: " + sentence.format(detail="\n" + detail if "\n" in detail else detail)
