import pytest

from blattwerk.generator.course.settings import Credit
from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.draw import Drawer
from blattwerk.generator.model.library import Library
from blattwerk.generator.model.rng import Rng
from blattwerk.grader.marking.mark_exercise import mark_item
from blattwerk.kinds import Answer

LIBRARY = Library()


@pytest.fixture
def variants():
    def draw(name, count, **options):
        drawer = Drawer(LIBRARY.load(name), options, {})
        return [drawer.draw(Rng("test", seed)).variant for seed in range(count)]

    return draw


@pytest.fixture
def pinned():
    """The givens are spelt as in a sheet's file: 3, 0.25, "1/4" or a list of those."""

    def pin(name, **givens):
        return Drawer(LIBRARY.load(name), {}, givens).draw(Rng("test")).variant

    return pin


@pytest.fixture
def marked():
    """Mark typed answers by part. Each gets its mistake's name, or else its verdict."""

    def mark(variant, **typed):
        item = Item.alone(variant)
        answers = {item.variables[name]: [Answer(text)] for name, text in typed.items()}
        marks = mark_item(item, answers, Credit(), "de")
        return [marks[item.variables[name]].mistake or marks[item.variables[name]].verdict for name in typed]

    return mark
