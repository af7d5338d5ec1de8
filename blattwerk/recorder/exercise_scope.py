"""Let an answer cell see its own exercise's data and symbols, whichever data cell ran last."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any


class ExerciseScope:
    def __init__(self, names: dict[str, Any]) -> None:
        self.names = names
        self.owners: dict[str, str] = {}  # the exercise whose data cell last set a name; "" for the student
        self._givens: dict[str, dict[str, Any]] = {}  # by exercise
        self._replaced: dict[str, Any] = {}

    def note(self, exercise: str, names: Collection[str]) -> None:
        """Record the names that a cell has set. `exercise` is a data cell's prefix, or else empty."""
        for name in names:
            self._replaced.pop(name, None)
            self.owners[name] = exercise
            if exercise and name in self.names:
                self._givens.setdefault(exercise, {})[name] = self.names[name]

    def enter(self, exercise: str, symbols: Mapping[str, Any]) -> None:
        """Until `leave`, undo what other data cells set, and make symbols of a formula's letters."""
        givens = self._givens.get(exercise, {})
        own = {name: given for name, given in givens.items() if self.owners[name] not in ("", exercise)}
        for name, symbol in symbols.items():
            if not getattr(own.get(name, self.names.get(name)), "is_Symbol", False):
                own[name] = symbol
        self._replaced = {name: self.names[name] for name in own if name in self.names}
        self.names.update(own)

    def leave(self) -> None:
        self.names.update(self._replaced)
        self._replaced = {}
