"""Stress-testing an exercise over many seeds, through the code that generates and grades."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from typing import Any

from blattwerk.authoring.check_copying import check_copying
from blattwerk.authoring.check_formats import check_formats
from blattwerk.authoring.check_marks import check_marks
from blattwerk.authoring.check_texts import check_languages, check_options_differ, notation_warnings
from blattwerk.authoring.samples import sample
from blattwerk.authoring.statistics import Statistics, summarise
from blattwerk.errors import BlattwerkError
from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.draw import Drawer, store
from blattwerk.generator.model.exercise_loader import LoadedExercise
from blattwerk.generator.model.variant import Variant
from blattwerk.generator.render.build_document import check_markup
from blattwerk.generator.render.formats import Renderer
from blattwerk.generator.render.markup.latex import check_for_latex
from blattwerk.languages import LANGUAGES
from blattwerk.maths.values import from_json
from blattwerk.workers import Progress, silent

REPEATED_SEEDS = 10  # are drawn twice, to see that the seed alone decides the givens
COPIED_SEEDS = 30  # at least, before an answer counts as one that can be copied in every variant
RENDERED_SEEDS = 2  # in every format; the texts of all the other seeds are only checked


def verify(
    exercise: LoadedExercise,
    options: Mapping[str, Any],
    seeds: int,
    renderer: Renderer,
    progress: Progress = silent,
) -> Statistics:
    """Check the variants of the first `seeds` seeds. The first fault is a BlattwerkError with its seed."""
    check_languages(exercise)
    drawer = Drawer(exercise, options, {})
    items, attempts, warnings = [], 0, dict[str, str]()
    for seed in range(seeds):
        try:
            item, tries = sample(drawer, seed)
            _check_item(item, drawer, seed)
            for cause, warning in _check_texts(item, seed, renderer):
                warnings.setdefault(cause, f"seed {seed}: {warning}")
        except BlattwerkError as error:
            raise BlattwerkError(f"seed {seed}: {error}") from error
        items.append(item)
        attempts += tries
        progress(exercise.name, seed + 1, seeds)
    check_copying(chain(items, (sample(drawer, seed)[0] for seed in range(seeds, COPIED_SEEDS))))
    return replace(summarise(items, attempts), warnings=warnings)


def _check_item(item: Item, drawer: Drawer, seed: int) -> None:
    exercise = drawer.exercise
    if seed < REPEATED_SEEDS and sample(drawer, seed)[0].variant.givens != item.variant.givens:
        raise exercise.drawing.error("the same seed drew other givens. Take all chance from `rng`.")
    _check_storable(item.variant)
    check_marks(item)


def _check_texts(item: Item, seed: int, renderer: Renderer) -> Iterator[tuple[str, str]]:
    """Raise for a fault, and yield each warning with a cause that is the same in all variants."""
    for language in (each for each in LANGUAGES if each in item.variant.exercise.wordings):
        check_markup(item, language)
        check_options_differ(item, language)
        yield from notation_warnings(item, language)
        if seed < RENDERED_SEEDS:
            yield from check_formats(item, language, renderer).items()
        try:
            check_markup(item, language, check_for_latex)
        except BlattwerkError as error:
            yield "tex", str(error)


def _check_storable(variant: Variant) -> None:
    if {name: from_json(value) for name, value in store(variant.givens).items()} != variant.givens:
        raise variant.exercise.drawing.error(
            "the givens do not survive being stored. Keep to numbers, formulas and strings."
        )
