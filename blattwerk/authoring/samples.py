"""The variants that `preview` and `verify` try, and the options that they are drawn with."""

from dataclasses import replace
from itertools import product
from typing import Any

from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.draw import Drawer
from blattwerk.generator.model.exercise import REVISION
from blattwerk.generator.model.exercise_loader import LoadedExercise
from blattwerk.generator.model.rng import Rng
from blattwerk.variables import prefix


def sample(drawer: Drawer, seed: int) -> tuple[Item, int]:
    """Draw the variant of a seed, and count the draws that it took."""
    draw = drawer.draw(Rng("sample", seed))
    return Item.alone(replace(draw.variant, stamp=f"{prefix(1)}-{seed:010x}")), draw.attempts


def option_sets(exercise: LoadedExercise) -> list[dict[str, Any]]:
    """List the defaults, then every other combination of the options' extreme values.

    A set names only the options that differ from their defaults. Earlier revisions come last, each alone.
    """
    defaults = {name: value for name, value in exercise.drawing.defaults.items() if name != REVISION}
    earlier = range(1, exercise.drawing.defaults.get(REVISION, 1))
    extremes = [_extremes(exercise, name) for name in defaults]
    combinations = (zip(defaults, values, strict=True) for values in product(*extremes))
    sets = [{name: value for name, value in each if value != defaults[name]} for each in combinations]
    return sets + [{REVISION: revision} for revision in earlier]


def _extremes(exercise: LoadedExercise, option: str) -> list[Any]:
    """The default, then the other choices. Of a long range of numbers, only the two ends count."""
    default = exercise.drawing.defaults[option]
    choices = list(exercise.model.choices.get(option, (False, True) if isinstance(default, bool) else ()))
    if len(choices) > 3 and not isinstance(default, str):
        choices = [choices[0], choices[-1]]
    return list(dict.fromkeys([default, *choices]))
