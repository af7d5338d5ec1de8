"""Checking that no part can be answered by typing a given, or the question's own expression, back."""

import re
from collections.abc import Iterable, Iterator

import sympy

from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.exercise import Part
from blattwerk.generator.model.exercise_text import INTRO
from blattwerk.generator.render.markup.parser import parse, walk
from blattwerk.grader.marking.judge import judge_by_truth
from blattwerk.kinds import Answer
from blattwerk.maths import printing
from blattwerk.maths.datasets import DataSet
from blattwerk.maths.values import Value

Origin = tuple[str, int]  # a given's name or a section's, and which expression in it


def check_copying(items: Iterable[Item]) -> None:
    """Raise if the same given, step or expression of the question is a right answer in every item."""
    suspects: dict[Part, dict[Origin, str]] | None = None
    for item in items:
        if suspects is None:
            parts = (p for p in item.parts if p.kind.has_value and not p.is_copyable)
            suspects = {
                part: dict(_copyable(item, part)) for part in parts if not item.variant.kind(part).keys
            }
        suspects = {part: left for part, places in suspects.items() if (left := _right(item, part, places))}
        if not suspects:
            return
    for part, places in (suspects or {}).items():
        (name, index), text = next(iter(places.items()))
        sort = "step" if name in item.variant.exercise.model.definitions else "given"
        what = f"the {sort} '{name}'" if index < 0 else f"the question's own expression, such as {text},"
        raise part.definition.error(
            f"{what} earns full marks for '{part.name}' in every variant when it is typed back. "
            f"Require a `form`, or say that this is meant: {part.name}.may_be_copied()"
        )


def _right(item: Item, part: Part, places: Iterable[Origin]) -> dict[Origin, str]:
    texts = dict(_copyable(item, part))
    return {place: texts[place] for place in places if place in texts and _is_right(item, part, texts[place])}


def _is_right(item: Item, part: Part, text: str) -> bool:
    return (
        judge_by_truth(item.variant.kind(part), Answer(text), item.variant.truth(part)).verdict == "correct"
    )


def _copyable(item: Item, part: Part) -> Iterator[tuple[Origin, str]]:
    variant = item.variant
    language = next(iter(variant.exercise.wordings))
    shown = {name: given for name, given in variant.givens.items() if name in variant.visible}
    for name, value in (shown | _shown_steps(item, language)).items():
        if value is not None and not isinstance(value, bool | DataSet):
            latex = printing.latex(value)
            yield (name, -1), f"({latex})" if isinstance(value, tuple) else latex
    for key in (INTRO, (part.name,)):
        for index, expression in enumerate(_expressions(item.text(language, key))):
            # A bare number in the text, as in "with mean 0", is no expression of the question's.
            if not re.fullmatch(r"[-\d{},. ]*", expression):
                yield ("/".join(key), index), expression


def _shown_steps(item: Item, language: str) -> dict[str, Value]:
    """The steps that the setting or a question prints as they are, where they are numbers or formulas."""
    variant = item.variant
    asked = " ".join(section.source for key, section in item.sections(language) if len(key) < 2)
    names = variant.exercise.model.definitions.keys() & re.findall(r"<<\s*(\w+)\s*[|>]", asked)
    steps = {name: variant.values[name] for name in sorted(names)}
    return {name: printing.printable(x) for name, x in steps.items() if isinstance(x, float | sympy.Basic)}


def _expressions(markdown: str) -> Iterator[str]:
    """Each formula of a text, and each side of an equation."""
    for node in walk(parse(markdown)):
        if node.kind in ("maths", "display"):
            for formula in re.split(r"\\q?quad\b", node.text):
                sides = formula.split("=")
                yield from (each.strip(" \n.,;&") for each in ([formula, *sides] if sides[1:] else sides))
