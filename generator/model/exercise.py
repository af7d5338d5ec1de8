"""What an exercise.py declares: a draw, steps, parts, their mistakes, and figures."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from inspect import isfunction
from textwrap import dedent
from typing import Any, cast, overload

from blattwerk.generator.model.computed_options import ComputedOptions, OptionSource
from blattwerk.generator.model.definition import AnyFunction, Definition
from blattwerk.generator.model.rng import in_fixed_order
from blattwerk.generator.model.source import stub
from blattwerk.generator.model.trial import Trial
from blattwerk.kinds import Kind, code, make_kind

Exact = int | str | Fraction  # "1/2"
REVISION = "revision"  # an option of draw that a sheet keeps as it was first issued


def _fraction(value: Exact | float) -> Fraction:
    return Fraction(str(value))


def _points(points: Exact | float) -> Fraction:
    if _fraction(points) <= 0:
        raise ValueError(f"a part needs more than 0 points, not {points}")
    return _fraction(points)


def _starter(reference: Definition, starter: str | AnyFunction | None) -> str:
    if starter is None:
        return stub(reference.tree)
    text = dedent(starter).strip() if isinstance(starter, str) else Definition(starter).source(reference.name)
    if not re.search(rf"(?m)^(def|class) +{reference.name}\b", text):
        raise reference.error(f"the starter must define '{reference.name}'.")
    return text


def _source(options: Sequence[Any] | AnyFunction | None) -> OptionSource:
    if options is None:
        return None
    if callable(options):
        return Definition(options)
    return tuple(in_fixed_order(options))


class Mistake(Definition):
    def __init__(self, function: AnyFunction, credit: Exact, name: str | None = None) -> None:
        super().__init__(function, name)
        self.credit = _fraction(credit)
        if not 0 <= self.credit <= 1:
            raise ValueError(f"credit is a share of the part's points, from 0 to 1, not {credit}")


@dataclass(eq=False)
class Part:
    """One question. Calling it calls the author's function, so other definitions can reuse it."""

    definition: Definition
    kind: Kind
    points: Fraction
    when: str | None = None
    follow_through: bool = True
    lists_options: bool = True
    known_mistakes: dict[str, Mistake] = field(default_factory=dict)
    routes: list[Definition] = field(default_factory=list)
    checker: Definition | None = None
    earlier_points: dict[int, Fraction] = field(default_factory=dict)  # by revision
    is_copyable: bool = False
    computed: ComputedOptions | None = None  # for a choice whose options are no fixed list of keys
    around: Any = None  # a value or a Definition; see `Exercise.formula`

    @property
    def ways(self) -> tuple[Definition, ...]:
        """Every right way to the result: the part's own function, then its routes."""
        return (self.definition, *self.routes)

    @cached_property
    def name(self) -> str:
        return self.definition.name

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return self.definition(*arguments, **named)

    @overload
    def mistake(self, function: AnyFunction, /) -> AnyFunction: ...
    @overload
    def mistake(self, /, *, credit: Exact = 0) -> Callable[[AnyFunction], AnyFunction]: ...
    def mistake(self, function: AnyFunction | None = None, /, *, credit: Exact = 0) -> Any:
        """Name a wrong way to work this part. It returns None for a variant where it cannot happen."""

        def add(function: AnyFunction) -> AnyFunction:
            self.mistakes(credit=credit, **{function.__name__: function})
            return function

        return add(function) if function else add

    def mistakes(self, *, credit: Exact = 0, **functions: AnyFunction) -> None:
        """Several one-line mistakes at once, as `name=lambda …`."""
        for name, function in functions.items():
            if name in self.known_mistakes or name == "solution":
                raise ValueError(f"'{name}' is already taken in the part '{self.name}'")
            self.known_mistakes[name] = Mistake(function, credit, name)

    def route(self, function: AnyFunction) -> AnyFunction:
        """Another right way to this part, which builds on other earlier answers."""
        self.routes.append(Definition(function))
        return function

    def check(self, function: AnyFunction) -> AnyFunction:
        """Judge answers by `function(answer, …)`, where many are right. The part's own value is an example.

        It returns a truth value, or a credit and the heading of a feedback section.
        """
        self.checker = Definition(function)
        if not self.kind.has_value or "answer" not in self.checker.arguments:
            raise self.checker.error("a check takes `answer`, and belongs to a part that returns a value.")
        return function

    def may_be_copied(self) -> None:
        """Tell `verify` that the answer is meant to be a given, or an expression in the question."""
        self.is_copyable = True

    def was_worth(self, points: Exact | float, *, revision: int) -> None:
        """Keep the points that the part has on sheets which were issued with an earlier revision."""
        self.earlier_points[revision] = _fraction(points)

    def worth(self, options: Mapping[str, Any]) -> Fraction:
        return self.earlier_points.get(options.get(REVISION, 1), self.points)


class CodePart(Part):
    """A code part. Without `stated_points`, it is worth its trials' points, and 1 for its inputs."""

    stated_points: Fraction | None = None

    @property
    def trials(self) -> tuple[Trial, ...]:
        return cast(tuple[Trial, ...], cast(code.Code, self.kind).trials)

    def trial(
        self,
        function: AnyFunction | None = None,
        /,
        *,
        points: Exact | float = 1,
        inputs: AnyFunction | None = None,
    ) -> Any:
        """Declare a function that uses the student's function or class, and returns plain data."""
        worth = _points(points)

        def add(function: AnyFunction) -> AnyFunction:
            calls = Definition(inputs) if inputs else None
            trials = (*self.trials, Trial(Definition(function), self.name, worth, calls))
            kind, of_trials = cast(code.Code, self.kind), sum(trial.points for trial in trials)
            self.points = self.stated_points or Fraction(of_trials + bool(kind.inputs))
            rest = self.points - of_trials
            self.kind = replace(kind, trials=trials, input_points=rest if rest > 0 else Fraction(1))
            return function

        return add(function) if function else add


Declare = Callable[[AnyFunction], Part]


class Exercise:
    """An exercise, built up by its decorators. `hidden` names the givens that students must not see."""

    def __init__(self, hidden: Iterable[str] = ()) -> None:
        self.hidden = frozenset([hidden] if isinstance(hidden, str) else hidden)
        self.drawing: Definition | None = None
        self.choices: dict[str, Collection[Any]] = {}
        self.definitions: dict[str, Definition] = {}  # steps and parts, in the order they were declared
        self.parts: dict[str, Part] = {}
        self.figures: dict[str, Definition] = {}

    @overload
    def draw(self, function: AnyFunction, /) -> AnyFunction: ...
    @overload
    def draw(self, /, **choices: Collection[Any]) -> Callable[[AnyFunction], AnyFunction]: ...
    def draw(self, function: AnyFunction | None = None, /, **choices: Collection[Any]) -> Any:
        """Declare `draw(rng, option=default, …)`. `choices` says which values an option may take."""

        def add(function: AnyFunction) -> AnyFunction:
            self.drawing, self.choices = Definition(function), choices
            return function

        return add(function) if function else add

    def step(self, function: AnyFunction) -> AnyFunction:
        """An intermediate value that is not asked for. Later definitions and the text can use it."""
        self._define(function)
        return function

    def figure(self, function: AnyFunction) -> AnyFunction:
        """`function(figure, …)` draws on a matplotlib Figure. Texts show it with `![alt](name)`."""
        self.figures[function.__name__] = Definition(function)
        return function

    def number(self, **options: Any) -> Declare:
        """A number: real, complex or infinite. docs/kinds.md has its options, such as `places` and `unit`."""
        return self._declare("number", **options)

    def formula(self, *, around: Any = None, **options: Any) -> Declare:
        """A formula in `symbols`, whose SymPy assumptions are their domains. It may need a `form`.

        With `around`, a number or a function of the givens, the truth is printed like a Taylor polynomial:
        in rising powers of the first symbol less that number.
        """
        declare_formula = self._declare("formula", **options)

        def declare(function: AnyFunction) -> Part:
            part = declare_formula(function)
            if around is not None and not part.kind.symbols:
                raise part.definition.error("`around` needs `symbols`, with the polynomial's variable first.")
            part.around = Definition(around) if isfunction(around) else around
            return part

        return declare

    def set(self, **options: Any) -> Declare:
        """A FiniteSet, an Interval or a Union of these. A list stands for the set of its entries."""
        return self._declare("set", **options)

    def relation(self, **options: Any) -> Declare:
        """An equation or inequality in `symbols`. Any relation with the same solutions is right."""
        return self._declare("relation", **options)

    def logic(self, **options: Any) -> Declare:
        """A formula of propositional logic in `symbols`. Any with the same truth table is right."""
        return self._declare("logic", **options)

    def working(self, **options: Any) -> Declare:
        """A derivation in lines. The function returns its start and its goal."""
        return self._declare("working", **options)

    def choice(
        self,
        *,
        options: Sequence[Any] | AnyFunction | None = None,
        distractors: Sequence[Any] | AnyFunction | None = None,
        count: int | None = None,
        places: int | None = None,
        points: Exact | float = 1,
        several: bool = False,
        shuffle: bool = True,
        listed: bool = True,
        follow_through: bool = True,
        when: str | None = None,
    ) -> Declare:
        """A choice among `options`. The function returns the right one, or a list with `several`.

        Without `options`, they are the right value and those of the part's mistakes, filled up to `count`
        with `distractors` or with invented values. `places` rounds them.
        `listed=False` prints no list of options, for those that a figure labels A, B, C in order.
        """
        if shuffle and not listed:
            raise ValueError("listed=False needs shuffle=False, since a figure's letters cannot move")
        if options is not None and (distractors is not None or count is not None):
            raise ValueError("`options` names all of them, so it goes without `distractors` and `count`")
        if count is not None and count not in range(2, 27):
            raise ValueError(f"a choice has from 2 to 26 options, not {count}")
        source = _source(options)
        keys = source if isinstance(source, tuple) and all(isinstance(key, str) for key in source) else ()
        drawn = source if isinstance(source, Definition) else None
        kind = make_kind("choice", options=drawn or keys, several=several, shuffle=shuffle)
        computed = None if keys else ComputedOptions(source, _source(distractors), count, places, several)
        return self._part(kind, points, when, follow_through, lists_options=listed, computed=computed)

    def vector(self, **options: Any) -> Declare:
        """A vector or a point. `up_to="scale"` or `"sign"` accepts its multiples, or its opposite.

        With `free`, it is a line or a plane, in which these symbols are the parameters.
        """
        return self._declare("vector", **options)

    def matrix(self, **options: Any) -> Declare:
        """A matrix. Like a vector or a table, it takes `symbols` or the options of `number`.

        With `up_to="span"`, the answer is any basis of the space that its columns span.
        """
        return self._declare("matrix", **options)

    def table(self, **options: Any) -> Declare:
        """A table. `rows` and `columns` are the labels, or functions that return them."""
        return self._declare("table", **options)

    def order(self, **options: Any) -> Declare:
        """Some of the keys in `options`, in order. With `after`, every order that obeys it is right."""
        return self._declare("order", **options)

    def groups(self, **options: Any) -> Declare:
        """A partition of `items`. The function returns the groups, or a label for each item."""
        return self._declare("groups", **options)

    def word(self, **options: Any) -> Declare:
        """A term. The function returns it, or a list of those that are right."""
        return self._declare("word", **options)

    def code(
        self,
        *,
        inputs: AnyFunction | None = None,
        starter: str | AnyFunction | None = None,
        forbid: Iterable[str] = (),
        compare: AnyFunction | None = None,
        points: Exact | float | None = None,
        when: str | None = None,
    ) -> Callable[[AnyFunction], CodePart]:
        """A function or class to write, which is tried on `inputs(rng, …)` and in the part's trials.

        `compare(got, expected)` replaces the comparison of two results.
        """
        comparison = Definition(compare) if compare else None
        if comparison and len(comparison.arguments) < 2:
            raise TypeError("`compare` takes two results, as in lambda got, expected: …")

        def declare(function: AnyFunction) -> Any:
            reference = self._define(function)
            kind = make_kind(
                "code",
                function=reference.name,
                arguments=reference.arguments,
                stub=_starter(reference, starter),
                inputs=Definition(inputs) if inputs else None,
                forbid=(forbid,) if isinstance(forbid, str) else tuple(forbid),
                comparison=comparison,
            )
            self.parts[reference.name] = part = CodePart(
                reference, kind, _points(1 if points is None else points), when
            )
            part.stated_points = None if points is None else part.points
            if not reference.is_class:
                return part
            # A class stays a class, so that mistakes can inherit from it.
            for method in (part.trial, part.mistake, part.was_worth):
                setattr(function, method.__name__, method)
            return function

        return declare

    def plot(self, *, points: Exact | float = 1, when: str | None = None) -> Declare:
        """A figure, marked by a person. The function draws the reference, as for `figure`."""
        declare = self._part(make_kind("plot"), points, when)
        return lambda function: declare(self.figure(function))

    def file(self, *, points: Exact | float = 1, when: str | None = None) -> Declare:
        """A photo, picture or PDF, marked by a person. The function's body is not used."""
        return self._part(make_kind("file"), points, when)

    def text(self, *, points: Exact | float = 1, when: str | None = None) -> Declare:
        """Free text, marked by a person. The function's body is not used."""
        return self._part(make_kind("text"), points, when)

    def _declare(
        self,
        name: str,
        /,
        *,
        points: Exact | float = 1,
        follow_through: bool = True,
        when: str | None = None,
        **options: Any,
    ) -> Declare:
        """Declare a part whose kind takes the other options. A function among them sees the givens."""
        own = {key: Definition(each) if isfunction(each) else each for key, each in options.items()}
        return self._part(make_kind(name, **own), points, when, follow_through)

    def _part(
        self, kind: Kind, points: Exact | float, when: str | None, follow_through: bool = True, **more: Any
    ) -> Declare:
        worth = _points(points)

        def declare(function: AnyFunction) -> Part:
            part = Part(self._define(function), kind, worth, when, follow_through, **more)
            self.parts[part.name] = part
            return part

        return declare

    def _define(self, function: AnyFunction) -> Definition:
        definition = Definition(function)
        if definition.name in self.definitions:
            raise definition.error(f"'{definition.name}' is defined twice.")
        self.definitions[definition.name] = definition
        return definition
