"""docs/kinds.md is true: each section's exercise loads, and each answer in its table gets its verdict."""

import re
from pathlib import Path

import pytest

from blattwerk.generator.course.settings import Credit
from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.exercise_loader import LoadedExercise
from blattwerk.generator.model.rng import Rng
from blattwerk.generator.model.variant import Variant
from blattwerk.grader.marking.mark_exercise import mark_item
from blattwerk.kinds import Answer

PAGE = Path(__file__).parents[3] / "docs" / "kinds.md"
OPENING, *SECTIONS = re.split(r"(?m)^## ", PAGE.read_text(encoding="utf-8"))
ROW = re.compile(r"(?m)^\| `(\w+)` \| `(.*)` \| `(\w+)`")


class Unworded(Item):
    def option(self, language, part, key):
        return key


def code(text):
    return "\n".join(re.findall(r"(?s)```python\n(.*?)```", text))


@pytest.mark.parametrize("section", [s for s in SECTIONS if code(s)], ids=lambda s: s.partition("\n")[0])
def test_each_answer_in_the_manual_gets_the_verdict_beside_it(section):
    names = {}
    exec(code(OPENING) + code(section), names)
    model = names["exercise"]
    if model.drawing is None:
        model.draw(lambda rng: {})
    exercise = LoadedExercise(PAGE.parent, model, model.drawing, ())
    variant = Variant(exercise, {}, exercise.draw(Rng("docs"), {}))
    item = Unworded("docs", 1, variant, {name: name for name in model.parts})
    assert ROW.search(section)
    for part, typed, verdict in ROW.findall(section):
        answer = Answer(typed.replace(r"\|", "|").replace(" ⏎ ", "\n"))
        assert mark_item(item, {part: [answer]}, Credit(), "de")[part].verdict == verdict, typed
