"""Fuzz what reads students' input, under caps on time and memory. It needs `pip install atheris`.

    python scripts/fuzz.py answer|number|kinds|cell|notebook|archive [SECONDS]

Any exception but a refusal, any input that takes 2 s, and passing 1 GB are findings.
"""

import io
import json
import runpy
import sys
import zipfile
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import atheris

with atheris.instrument_imports(include=["blattwerk"]):
    from blattwerk import check
    from blattwerk.errors import BlattwerkError
    from blattwerk.generator.course.settings import Credit
    from blattwerk.generator.issue.item import Item
    from blattwerk.generator.model.draw import Drawer
    from blattwerk.generator.model.exercise_loader import LoadedExercise
    from blattwerk.generator.model.library import Library
    from blattwerk.generator.model.rng import Rng
    from blattwerk.generator.model.variant import Variant
    from blattwerk.grader.intake.archives import unpack
    from blattwerk.grader.marking.mark_exercise import mark_item
    from blattwerk.grader.notebooks.notebook_file import Cell, Notebook, read_notebook, salvage
    from blattwerk.grader.notebooks.notebook_source import read_answers
    from blattwerk.grader.sandbox import Failure, Run
    from blattwerk.kinds import Answer, Unreadable, kind_named, kind_names
    from blattwerk.maths.computed import decode

    for name in kind_names():
        kind_named(name)

EXAMPLES = Path(__file__).parents[1] / "tests" / "blattwerk" / "kinds" / "examples"
ITEM = Item.alone(Drawer(Library().load("knn_formula"), {}, {}).draw(Rng("fuzz")).variant)
ANSWERS = [rb"\frac{\sigma^2}{k} = sigma**2/k", "2 2/3 ≈ 2,67 %".encode(), b"sqrt(k!)^(1/3)+exp(-k)"]
NUMBERS = [b"v = 100 m / 10 s = 36 km/h, weil s = 4", b"Er ist ca. 55,6 % oder 1-2i", b"k >= 40"]
OPTIONS: list[dict[str, Any]] = [{"unit": "m/s", "significant": 3}, {"percent": True}, {"count": True}, {}]
CELLS = [b'q1_variance = "2,67" # x\nif k:\n  q1_smallest_k = f(1,\n2)\n\fq1_weighted_variance = k\n+ 1']
NOTEBOOK = json.dumps(
    {
        "cells": [{"cell_type": "code", "source": ["# blattwerk: b / s1 / q1-0123456789"], "metadata": {}}],
        "metadata": {"blattwerk": {"sheet": "b", "student": "s1", "stamps": []}},
    }
).encode()


def answer(data: bytes) -> None:
    """As a formula, which the next part is then worked from, and as a number."""
    given = [Answer(data.decode(errors="ignore"))]
    for last in (given, [Answer("300")]):
        mark_item(ITEM, {"q1_weighted_variance": given, "q1_smallest_k": last}, Credit(), "de")


def number(data: bytes) -> None:
    """With a unit, in percent, as a count, and with none of these."""
    for options in OPTIONS:
        if reading := check(data.decode(errors="ignore"), 10, **options).reading:
            reading.latex("de")


class Unworded(Item):
    def option(self, language: str, part: object, key: str) -> str:
        return key


def example(name: str) -> Item:
    """The parts on which the contract test tries a kind."""
    model = runpy.run_path(str(EXAMPLES / f"{name}.py"))["exercise"]
    model.draw(lambda rng: {})
    variant = Variant(LoadedExercise(EXAMPLES, model, model.drawing, ()), {}, {})
    return Unworded(name, 1, variant, {part: part for part in model.parts})


PARTS = [(item, part) for item in map(example, kind_names()) for part in item.parts if part.kind.has_value]


def kinds(data: bytes) -> None:
    """The first byte picks a part of any kind. The rest is typed there, and computed if it is JSON."""
    item, part = PARTS[data[0] % len(PARTS) if data else 0]
    kind, texts = item.kind(part, "de"), [data[1:].decode(errors="ignore")]
    try:
        value = decode(json.loads(texts[0]))
    except (ValueError, RecursionError):
        value = None
    with suppress(Unreadable):
        texts += [] if value is None else [kind.data_to_text(value)]
    for text in texts:
        kind.looks_typed(text)
        if reading := mark_item(item, {part.name: [Answer(text)]}, Credit(), "de")[part.name].reading:
            reading.text("de")
            reading.latex("en")
            kind.summary(reading)


def right_answers() -> list[bytes]:
    return [
        bytes([number]) + each.text.encode()
        for number, (item, part) in enumerate(PARTS)
        for each in item.variant.kind(part).samples(item.variant.truth(part)).right
    ]


def cell(data: bytes) -> None:
    cells = (Cell(n, "code", text) for n, text in enumerate(data.decode(errors="ignore").split("\f"), 1))
    answers = read_answers(
        Notebook(tuple(cells)),
        "b",
        [ITEM],
        lambda steps: {step.key: Failure("not_run") for step in steps if not isinstance(step, Run)},
    )
    mark_item(ITEM, answers, Credit(), "de")


def notebook(data: bytes) -> None:
    salvage(data)
    with suppress(BlattwerkError):
        read_notebook(data, "fuzz.ipynb")


def archive(data: bytes) -> None:
    for _ in unpack(io.BytesIO(data), ("fuzz.zip",)):
        pass


def zipped(name: str, data: bytes, method: int) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as file:
        file.writestr(name, data)
    return buffer.getvalue()


if __name__ == "__main__":
    inner = zipped("ä/b.ipynb", NOTEBOOK, zipfile.ZIP_DEFLATED)
    target, seeds = {
        "answer": (answer, ANSWERS),
        "number": (number, NUMBERS),
        "kinds": (kinds, right_answers()),
        "cell": (cell, CELLS),
        "notebook": (notebook, [NOTEBOOK]),
        "archive": (archive, [inner, zipped("inner.zip", inner, zipfile.ZIP_STORED)]),
    }[sys.argv[1]]
    with TemporaryDirectory() as corpus:
        for index, seed in enumerate(seeds):
            Path(corpus, str(index)).write_bytes(seed)
        caps = ["-timeout=2", "-rss_limit_mb=1024", f"-max_total_time={[*sys.argv, '120'][2]}"]
        atheris.Setup([sys.argv[0], corpus, *caps], target)
        atheris.Fuzz()
