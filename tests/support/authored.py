"""Exercises written inside a test, loaded and marked as a course's own would be."""

from textwrap import dedent

from blattwerk.generator.course.settings import Credit
from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.draw import Drawer
from blattwerk.generator.model.library import Library
from blattwerk.generator.model.rng import Rng
from blattwerk.grader.marking.mark_exercise import mark_item
from blattwerk.kinds import Answer

OPENING = "from sympy import *; from blattwerk import Exercise; exercise = Exercise()\n"


def authored(root, code, sections, givens="{}", seed="seed"):
    """Load `code`, which starts on line 3. `sections` gives each part's further headings."""
    text = ""
    for part, headings in sections.items():
        text += f"## {part}\nFrage.\n" + "".join(
            f"### {h}\nText {h[::-1]}\n" for h in ("solution", *headings)
        )
    return written(root, code, text, givens, seed)


def written(root, code, text, givens="{}", seed="seed"):
    """As `authored`, with the text that follows the title."""
    folder = root / "own"
    folder.mkdir(exist_ok=True)
    draw = f"exercise.draw(lambda rng: {givens})\n"
    (folder / "exercise.py").write_text(OPENING + draw + dedent(code).lstrip("\n"), encoding="utf-8")
    (folder / "de.md").write_text(f"# Titel\n{text}", encoding="utf-8")
    return Item.alone(Drawer(Library(root).load("own"), {}, {}).draw(Rng(seed)).variant)


def marks(item, **typed):
    """Each named part's mark, by part."""
    answers = {item.variables[part]: [Answer(text)] for part, text in typed.items()}
    found = mark_item(item, answers, Credit(), "de")
    return {part: found[item.variables[part]] for part in typed}
