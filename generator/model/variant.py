"""One set of givens, and everything that follows from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

from blattwerk.generator.model import graph
from blattwerk.generator.model.computed_options import ComputedOptions, OfferedOptions
from blattwerk.generator.model.definition import Definition
from blattwerk.generator.model.exercise import Part
from blattwerk.generator.model.exercise_loader import LoadedExercise
from blattwerk.generator.model.rng import Rng
from blattwerk.kinds import HasOptions, Kind, Numeric, VariantSetting
from blattwerk.maths.datasets import DataSet
from blattwerk.maths.values import Value, exact, is_scalar


@dataclass(frozen=True, eq=False)
class Variant:
    exercise: LoadedExercise
    options: Mapping[str, Any]
    givens: Mapping[str, Value]
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # each choice's keys, as shown
    stamp: str = ""

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        return self.exercise.parts(self.options)

    @cached_property
    def visible(self) -> dict[str, Value]:
        """The options and givens that are not hidden."""
        hidden = self.exercise.model.hidden
        return {name: value for name, value in self._inputs.items() if name not in hidden}

    @cached_property
    def for_questions(self) -> dict[str, Value]:
        """All values but the answers. Hidden givens are among them, since they may choose a picture."""
        answers = graph.answers(self.exercise.model)
        return {name: value for name, value in self.values.items() if name not in answers}

    @property
    def _inputs(self) -> dict[str, Value]:
        return {**self.exercise.optional, **self.options, **self.givens}

    @cached_property
    def values(self) -> dict[str, Value]:
        """The options, the givens, and the truth of every step and part."""
        model, values = self.exercise.model, self._inputs
        for name, definition in model.definitions.items():
            part = model.parts.get(name)
            if part is None:
                values[name] = definition.apply(values, self._step)
            elif part.kind.is_function:
                values[name] = None  # For follow-through, the name of the student's mistake takes its place.
            elif part in self.parts and part.kind.has_value:
                if part.computed:
                    self._offered[name] = self._offer(part, part.computed, values)
                kind = part.kind.for_variant(self._setting(part, lambda: values))
                values[name] = definition.apply(values, partial(self._accept, part, kind))
                if problem := kind.validate(values[name]):
                    raise definition.error(f"the truth of '{name}' {problem}")
        return values

    def _offer(self, part: Part, computed: ComputedOptions, values: Mapping[str, Value]) -> OfferedOptions:
        # Seeded by the givens, since the options are needed before the variant has its stamp.
        mistakes, issued = part.known_mistakes.values(), self.orders.get(part.name)
        return computed.options(part.definition, mistakes, values, issued, seed=self.givens)

    @cached_property
    def _offered(self) -> dict[str, OfferedOptions]:
        """The computed options, by part. `values` fills it."""
        return {}

    def _accept(self, part: Part, kind: Kind, result: Any) -> Value:
        """Convert what a part, a route or a mistake returned to a value of the part's kind."""
        return kind.to_value(self._offered[part.name].ticked(result) if part.computed else result)

    @cached_property
    def datasets(self) -> dict[str, DataSet]:
        return {name: value for name, value in self.givens.items() if isinstance(value, DataSet)}

    def _step(self, value: Any) -> Value:
        """Make a step's result exact. Floats are allowed if the exercise has data or an approximate part."""
        if self.datasets:
            return value
        try:
            return {key: exact(x) for key, x in value.items()} if isinstance(value, dict) else exact(value)
        except TypeError:
            parts = self.exercise.model.parts.values()
            is_approximate = any(isinstance(p.kind, Numeric) and p.kind.approximate for p in parts)
            if is_approximate or any(p.computed and p.computed.places is not None for p in parts):
                return value
            raise

    def truth(self, part: Part) -> Value:
        return self.values[part.name] if part.kind.has_value else part.definition

    def kind(self, part: Part) -> Kind:
        """The part's kind with what this variant settles, such as the order of the options."""
        if part.name not in self._kinds:
            self._kinds[part.name] = self.worded_kind(part, str, "en")
        return self._kinds[part.name]

    def worded_kind(self, part: Part, wording: Callable[[str], str], language: str) -> Kind:
        """As `kind`, and knowing the texts of the options and labels, since an answer may quote them."""
        setting = self._setting(part, lambda: self.values)
        return part.kind.for_variant(
            replace(setting, truth=self.truth(part), wording=wording, language=language)
        )

    @cached_property
    def _kinds(self) -> dict[str, Kind]:
        return {}

    def _setting(self, part: Part, values: Callable[[], Mapping[str, Value]]) -> VariantSetting:
        has_text = partial(self.has_text, part, shared="options")
        order = self.orders.get(part.name)
        if part.computed:
            values()  # This also works out the options.
            order = self._offered[part.name].keys
        return VariantSetting(values, lambda: Rng(self.stamp, part.name), order, has_text)

    def work(self, part: Part, definition: Definition, earlier: Mapping[str, Value]) -> Value:
        """Evaluate a part's function, route or mistake, with `earlier` answers in place of their truths."""
        if part.kind.is_function:
            parts = self.exercise.model.parts
            return definition.as_shown(part.name, {n: parts[n].known_mistakes[m] for n, m in earlier.items()})
        # Follow-through and the search for slips come to the same inputs by many ways.
        names, values = graph.sources(self.exercise.model, part, definition), self.values
        changed = {
            name: earlier[name] for name in names if name in earlier and earlier[name] is not values.get(name)
        }
        if (key := (part, definition, *changed.items())) not in self._worked:
            values = self.values_with(part, definition, changed)
            self._worked[key] = definition.apply(values, partial(self._accept, part, self.kind(part)))
        return self._worked[key]

    @cached_property
    def _worked(self) -> dict[object, Value]:
        return {}

    def values_with(
        self, part: Part, definition: Definition, earlier: Mapping[str, Value]
    ) -> dict[str, Value]:
        """The values that a part's definition sees, with the steps worked again from `earlier` answers."""
        if not earlier:
            return self.values
        values, model = {**self.values, **earlier}, self.exercise.model
        for name in graph.recomputed(model, part, definition):
            step = model.definitions[name]
            if name in earlier or any(values.get(n) is not self.values.get(n) for n in step.arguments):
                accept = partial(self._accept, part, self.kind(part))
                values[name] = step.apply(values, accept if name == part.name else self._step)
        return values

    def has_text(self, part: Part, key: str, shared: str) -> bool:
        """Whether every language has this section under the part, or under the `shared` heading."""
        wordings = self.exercise.wordings.values()
        return bool(wordings) and all((part.name, key) in each or (shared, key) in each for each in wordings)

    def needs(self, part: Part, definition: Definition) -> tuple[str, ...]:
        """The earlier parts that a definition builds on, directly or through steps."""
        return graph.needs(self.exercise.model, part, definition)

    @cached_property
    def _mistakes(self) -> dict[str, tuple[dict[str, Value], list[str]]]:
        return {}

    def _split(self, part: Part) -> tuple[dict[str, Value], list[str]]:
        """Cache `_split_mistakes`. Marking calls it only for the parts that a student got wrong."""
        if part.name not in self._mistakes:
            self._mistakes[part.name] = self._split_mistakes(part)
        return self._mistakes[part.name]

    def mistakes(self, part: Part) -> dict[str, Value]:
        """The values of the mistakes that apply here and can be told from the truth and each other."""
        return self._split(part)[0]

    def collisions(self) -> list[str]:
        """Name the mistakes that give the same value as the truth or as another mistake."""
        return [f"{part.name}: {name}" for part in self.parts for name in self._split(part)[1]]

    def _split_mistakes(self, part: Part) -> tuple[dict[str, Value], list[str]]:
        """Return the values of the usable mistakes, and the names of those that collide."""
        if not part.kind.has_value:
            return dict(part.known_mistakes), []
        worked = {name: self.work(part, mistake, {}) for name, mistake in part.known_mistakes.items()}
        found = {name: value for name, value in worked.items() if value is not None}
        for name, value in found.items():
            self._require_like_truth(part, name, value)
        distinct = self.kind(part).distinct
        colliding = [
            name
            for name, value in found.items()
            if not all(
                distinct(value, other)
                for other in (self.values[part.name], *(v for n, v in found.items() if n != name))
            )
        ]
        return {name: value for name, value in found.items() if name not in colliding}, colliding

    def _require_like_truth(self, part: Part, mistake: str, value: Value) -> None:
        """Refuse a mistake's value of another sort than the truth, such as a tuple for a number."""
        kind = self.kind(part)
        problem = kind.validate_mistake(value) if isinstance(kind, HasOptions) else None
        if is_scalar(self.values[part.name]) and not is_scalar(value):
            problem = f"is {value!r}, but '{part.name}' is one number or formula."
        if problem:
            raise part.known_mistakes[mistake].error(f"the value of the mistake '{mistake}' {problem}")
