"""How often a slip that nobody named is found, how often a random answer is explained, and what that costs.

    python benchmarks/slips.py [--variants 40] [--seed 0] [EXERCISE ...]

A slip is made on a copy of the variant, whose whole graph is then worked out anew. That shares no code with
the diagnosis. The student answers every part as it comes out, exactly or rounded as asked.
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import sympy

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.settings import Credit
from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.draw import Drawer
from blattwerk.generator.model.exercise import Part
from blattwerk.generator.model.library import Library
from blattwerk.generator.model.rng import Rng
from blattwerk.generator.model.variant import Variant
from blattwerk.grader.marking.mark_exercise import mark_item
from blattwerk.kinds import Answer, Line, Mark
from blattwerk.maths.rounding import rounded

STYLES = ("two places", "one place", "whole number", "fraction", "any number up to 50")


@dataclass
class Tally:
    tried: Counter[str] = field(default_factory=Counter)
    hits: Counter[str] = field(default_factory=Counter)

    def add(self, name: str, is_hit: object) -> None:
        self.tried[name] += 1
        self.hits[name] += bool(is_hit)

    @property
    def rate(self) -> float:
        return self.hits.total() / self.tried.total()

    def show(self, title: str) -> None:
        print(f"{title}: {self.hits.total()} of {self.tried.total()} ({self.rate:.1%})")
        for name, tried in sorted(self.tried.items()):
            print(f"  {name}: {self.hits[name]} of {tried} ({self.hits[name] / tried:.1%})")


@dataclass
class Calibration:
    found: Tally = field(default_factory=Tally)  # slips, by kind
    followed: Tally = field(default_factory=Tally)  # later parts under a slip of a given
    explained: Tally = field(default_factory=Tally)  # random answers, by style
    credited: Tally = field(default_factory=Tally)  # the same, with points for a repeated slip
    seconds: dict[str, list[float]] = field(default_factory=lambda: {"right": [], "random": []})


def _marks(variant: Variant, typed: Mapping[str, str]) -> dict[str, Mark]:
    item = Item.alone(variant)
    marks = mark_item(item, {item.variables[n]: [Answer(text)] for n, text in typed.items()}, Credit(), "en")
    return {name: marks[variable] for name, variable in item.variables.items()}


def _typed(variant: Variant, part: Part, value: Any, rng: random.Random) -> str:
    is_real = isinstance(value, sympy.Expr) and not value.is_Matrix and value.is_number and value.is_real
    by_the_sheets_rule = is_real and not value.is_Integer and not variant.kind(part).instructions()
    if by_the_sheets_rule and (not value.is_Rational or rng.random() < 0.5):
        return f"{rounded(value):f}"
    return variant.kind(part).to_text(value)


def _given_slips(variant: Variant, rng: random.Random) -> Iterator[tuple[str, dict[str, Any]]]:
    """One slip of each kind that these givens allow."""
    givens = {name: value for name, value in variant.givens.items() if name in variant.visible}
    numbers = {name: value for name, value in givens.items() if isinstance(value, sympy.Rational)}
    if numbers:
        changes = {
            "negated": lambda value: -value,
            "squared": lambda value: value**2,
            "rooted": lambda value: sympy.sqrt(abs(value)),
            "confused": lambda value: rng.choice(list(numbers.values())),
            "digits": lambda value: sympy.Integer(str(value)[::-1]) if value in range(10, 100) else value,
        }
        for kind, change in changes.items():
            name = rng.choice(list(numbers))
            yield kind, {name: change(numbers[name])}  # type: ignore[no-untyped-call]
    if lists := {
        n: v for n, v in givens.items() if isinstance(v, tuple) and isinstance(v[0], sympy.Rational)
    }:
        length = len(rng.choice(list(lists.values())))
        at = rng.randrange(length)
        yield "left out", {n: v[:at] + v[at + 1 :] for n, v in lists.items() if len(v) == length}


def _slipped_work(variant: Variant, rng: random.Random) -> Iterator[tuple[str, dict[str, Any]]]:
    """The values of the parts under each slip. A slip of a result is that part's answer alone."""
    parts = [part for part in variant.parts if part.kind.has_value]
    for kind, changes in _given_slips(variant, rng):
        with suppress(BlattwerkError):
            values = replace(variant, givens={**variant.givens, **changes}).values
            yield kind, {part.name: values[part.name] for part in parts}
    if numeric := _numeric(variant):
        lengths = [len(value) for value in variant.visible.values() if isinstance(value, tuple)]
        for kind in ("sign", "reciprocal", "power of ten", "sum"):
            part = rng.choice(numeric)
            truth = variant.truth(part)
            factor = {"sign": -1, "power of ten": sympy.Integer(10) ** rng.choice([-2, -1, 1, 2])}.get(kind)
            if kind == "sum" and lengths and "mean" in part.definition.function.__code__.co_names:
                factor = lengths[0]
            if truth and (factor or kind == "reciprocal"):
                yield kind, {part.name: truth * factor if factor else 1 / truth}


def _numeric(variant: Variant) -> list[Part]:
    is_number = (part for part in variant.parts if variant.kind(part).widget() == Line(numeric=True))
    return [part for part in is_number if variant.truth(part).is_real]


def _try_slips(variant: Variant, rng: random.Random, result: Calibration) -> None:
    """A slip counts in the first part that it changes, unless that part is a choice or has a name for it."""
    parts = {part.name: part for part in variant.parts}
    for kind, values in _slipped_work(variant, rng):
        marks = _marks(variant, {n: _typed(variant, parts[n], value, rng) for n, value in values.items()})
        changed = [name for name in values if marks[name].verdict != "correct"]
        if changed and marks[changed[0]].verdict == "wrong" and not parts[changed[0]].kind.keys:
            result.found.add(kind, marks[changed[0]].slip)
            for name in changed[1:]:
                result.followed.add(kind, marks[name].share == 1)


def _random_answer(truth: Any, style: str, rng: random.Random) -> str:
    """Mostly between a third and three times the truth, where slips lie thickest."""
    if style == "any number up to 50":
        return f"{rng.uniform(0, 50):.{rng.randrange(3)}f}"
    value = (float(truth) or 1) * 3 ** rng.uniform(-1, 1)
    if style == "fraction":
        below = rng.randint(2, 12)
        return f"{round(value * below)}/{below}"
    return f"{value:.{2 - STYLES.index(style)}f}"


def _try_random(variant: Variant, rng: random.Random, result: Calibration) -> None:
    for style in STYLES:
        typed = {part.name: _random_answer(variant.truth(part), style, rng) for part in _numeric(variant)}
        for name, mark in _timed(variant, typed, result.seconds["random"]).items():
            if name in typed and (mark.verdict == "wrong" or mark.slip):
                result.explained.add(style, mark.slip)
                result.credited.add(style, mark.slip and mark.repeats)


def _timed(variant: Variant, typed: Mapping[str, str], seconds: list[float]) -> dict[str, Mark]:
    start = time.process_time()
    marks = _marks(variant, typed)
    seconds += [(time.process_time() - start) / max(1, len(typed))] * len(typed)
    return marks


def calibrate(names: list[str], variants: int, seed: int = 0) -> Calibration:
    library, result = Library(), Calibration()
    for name in names or library.folders:
        drawer = Drawer(library.load(name), {}, {})
        for number in range(variants):
            variant, rng = drawer.draw(Rng(seed, number)).variant, random.Random(f"{seed} {name} {number}")
            right = {part.name: _typed(variant, part, variant.truth(part), rng) for part in _numeric(variant)}
            _timed(variant, right, result.seconds["right"])
            _try_random(variant, rng, result)
            _try_slips(variant, rng, result)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exercises", nargs="*")
    parser.add_argument("--variants", type=int, default=40)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    result = calibrate(arguments.exercises, arguments.variants, arguments.seed)
    result.found.show("Slips found")
    result.followed.show("Later parts with full credit")
    result.explained.show("Random wrong answers explained")
    result.credited.show("Random wrong answers credited as a repeated slip")
    for name, seconds in result.seconds.items():
        print(f"Processor time for a {name} answer: {1000 * sum(seconds) / len(seconds):.2f} ms")


if __name__ == "__main__":
    main()
