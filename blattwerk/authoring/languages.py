"""Checking that an exercise's texts show the same things in every language."""

from itertools import product

from blattwerk.generator.model.exercise_loader import Loaded
from blattwerk.generator.model.exercise_text import Section
from blattwerk.generator.model.pictures import PICTURE


def check_languages(exercise: Loaded) -> None:
    for (language, ours), (other, theirs) in product(exercise.wordings.items(), repeat=2):
        for key, section in ours.items():
            if key not in theirs:
                raise section.error(f"{other}.md lacks this section.")
            if missing := section.names() - theirs[key].names():
                names = ", ".join(sorted(missing))
                raise theirs[key].error(f"{language}.md shows {names} here, but this does not.")
            if _figures(section) != _figures(theirs[key]):
                raise section.error(f"{other}.md shows other figures here.")
            if any(alt == "![]" for alt, _, _ in PICTURE.findall(section.source)):
                raise section.error("a figure needs alt text, as in ![What it shows](name).")


def _figures(section: Section) -> list[str]:
    return [name for _, name, _ in PICTURE.findall(section.source)]
