"""Drawing a fair variant, around any pinned givens."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec

from blattwerk.errors import BlattwerkError, suggest
from blattwerk.generator.model.definition import Unsuitable
from blattwerk.generator.model.exercise import REVISION
from blattwerk.generator.model.exercise_loader import MAX_DRAWS, LoadedExercise
from blattwerk.generator.model.rng import Rng
from blattwerk.generator.model.variant import Variant
from blattwerk.kinds import HasOptions
from blattwerk.maths.values import Value, from_json, from_setting, to_json

PINNED_DRAWS = 100  # then colliding mistakes are accepted, since pinned givens may force them
REMEMBERED = 2000  # givens whose collisions are cached, which helps an exercise with few variants


@dataclass(frozen=True)
class Draw:
    variant: Variant
    attempts: int


def identity(stored_givens: Mapping[str, Any]) -> bytes:
    """Make a key that is equal for variants with equal givens. It takes the result of `store`."""
    return msgspec.json.encode(stored_givens, order="sorted")


def store(givens: Mapping[str, Value]) -> dict[str, Any]:
    return {name: to_json(value) for name, value in givens.items()}


def working_example(
    exercise: LoadedExercise, options: Mapping[str, Any], pinned: Mapping[str, Any]
) -> dict[str, Any]:
    """Draw givens from a fixed seed, as an example that every step and part accepts."""
    rng, fixed = Rng("example"), {name: from_json(value) for name, value in pinned.items()}
    for _ in range(MAX_DRAWS):
        try:
            variant = Variant(exercise, options, exercise.draw(rng, options) | fixed)
            variant.collisions()  # This works out every step and part.
            return store(variant.givens)
        except Unsuitable as error:
            reason = error
    raise exercise.drawing.error(f"none of {MAX_DRAWS} draws was usable. The last one: {reason}")


def _with_pinned_revision(
    exercise: LoadedExercise, options: Mapping[str, Any], given: Mapping[str, Any]
) -> Mapping[str, Any]:
    """Choose an earlier revision if the sheet pins exactly its givens: the sheet was written for it."""
    if given and REVISION not in options:
        for revision in range(1, exercise.drawing.defaults.get(REVISION, 1)):
            earlier = {**options, REVISION: revision}
            if exercise.example(exercise.options(earlier)).keys() == given.keys():
                return earlier
    return options


class Drawer:
    """Draws variants of one exercise with one sheet's options and pinned givens."""

    def __init__(
        self, exercise: LoadedExercise, options: Mapping[str, Any], given: Mapping[str, Any]
    ) -> None:
        self.exercise = exercise
        self.options = exercise.options(_with_pinned_revision(exercise, options, given))
        self.example = exercise.example(self.options)
        self.pinned = {name: self._pin(name, value) for name, value in given.items()}
        self.is_fixed = self.example.keys() <= self.pinned.keys()
        self._collisions: dict[bytes, str] = {}

    def _pin(self, name: str, value: Any) -> Value:
        known = {**self.exercise.optional, **self.example}
        if name not in known:
            raise BlattwerkError(f"'{self.exercise.name}' has no given '{name}'. {suggest(name, known)}")
        try:
            return from_setting(value, known[name])
        except TypeError as error:
            raise BlattwerkError(f"the given '{name}' {error}.") from error

    @cached_property
    def _fixed(self) -> Variant:
        variant = Variant(self.exercise, self.options, {**self.example, **self.pinned})
        try:
            variant.collisions()
        except BlattwerkError as error:
            raise BlattwerkError(f"the pinned givens do not work: {error}") from error
        return variant

    def draw(self, rng: Rng, taken: Container[bytes] = ()) -> Draw:
        """Draw a variant whose mistakes can be told apart. After MAX_DRAWS draws, a `taken` one will do."""
        if self.is_fixed:
            return Draw(self._shuffle(self._fixed, rng), 1)
        reason = ""
        for attempt in range(1, 2 * MAX_DRAWS):
            try:
                givens = {**self.exercise.draw(rng, self.options), **self.pinned}
                key = identity(store(givens))
                if attempt < MAX_DRAWS and key in taken:
                    continue
                variant = Variant(self.exercise, self.options, givens)
                self._require_fair(variant, key, lenient=bool(self.pinned) and attempt > PINNED_DRAWS)
                return Draw(self._shuffle(variant, rng), attempt)
            except Unsuitable as error:
                reason = str(error)
        raise self.exercise.drawing.error(f"none of {MAX_DRAWS} draws was usable. The last one: {reason}")

    def _require_fair(self, variant: Variant, key: bytes, lenient: bool) -> None:
        if (names := self._collisions.get(key)) is None:
            names = "; ".join(variant.collisions())
            if len(self._collisions) < REMEMBERED:
                self._collisions[key] = names
        if names and not lenient:
            raise Unsuitable(f"a mistake cannot be told from the truth or another mistake ({names})")

    def _shuffle(self, variant: Variant, rng: Rng) -> Variant:
        kinds = {part.name: variant.kind(part) for part in variant.parts}
        arranged = {
            name: kind.arranged(rng.shuffled)
            for name, kind in kinds.items()
            if isinstance(kind, HasOptions) and kind.keys
        }
        orders = {name: tuple(map(str, keys)) for name, keys in arranged.items()}  # plain, to be stored
        return replace(variant, orders=orders) if orders else variant
