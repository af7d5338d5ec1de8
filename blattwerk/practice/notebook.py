"""The practice notebook: each exercise's text, and each question above its own answer cell."""

import json
import secrets
from collections.abc import Iterator, Mapping, Sequence

from blattwerk.generator.course.templates import Templates
from blattwerk.generator.model.library import Library
from blattwerk.generator.render.build_document import Heading, compose
from blattwerk.generator.render.notebook import NotebookWriter
from blattwerk.generator.render.notebook_cells import FOLDED, JsonCell, cell, dump
from blattwerk.languages import Language
from blattwerk.practice.session import SHEET, Practice
from blattwerk.variables import prefix


def practice_notebook(names: Sequence[str], language: Language) -> bytes:
    """With fresh numbers for these exercises, or for all."""
    templates = Templates()
    texts = templates.texts("practice", language)
    intro = f"{texts['intro']}\n\n{templates.texts('sheet', language)['rounding']}"
    setup = NotebookWriter(templates, compose(Heading(language, ""), [])).fill("imports.py")
    cells = [
        cell(SHEET, "intro", "markdown", intro),
        cell(SHEET, "setup", "code", f"{setup}\nfrom blattwerk.practice import Practice", **FOLDED),
    ]
    for number, name in enumerate(names or Library().folders, 1):
        cells += _exercise(name, number, language, texts)
    return dump(cells)


def _exercise(name: str, number: int, language: Language, texts: Mapping[str, str]) -> Iterator[JsonCell]:
    seed = secrets.randbelow(10**9)
    practice, handle = Practice(name, number, language, seed), prefix(number)
    start = f'{handle} = Practice({json.dumps(name)}, {number}, "{language}", seed={seed}).start()'
    yield _showing(f"task-{number}", start, practice.statement())
    for part, question in zip(practice.item.parts, practice.questions().values(), strict=True):
        yield _showing(f"question-{number}-{part.name}", f'{handle}.ask("{part.name}")', question)
        yield cell(SHEET, f"{number}-{part.name}", "code", practice.item.starter(part, language))
    methods = {"hint": '"a"', "solution": "", "new_numbers": ""}
    calls = [f"# {f'{handle}.{method}({given})':18}  # {texts[method]}" for method, given in methods.items()]
    yield cell(SHEET, f"more-{number}", "code", "\n".join([f"# {texts['more']}", *calls]))


def _showing(role: str, source: str, markdown: str) -> JsonCell:
    """Make a code cell that already has its output. Unlike Markdown, an output can be replaced later."""
    shown = {"output_type": "display_data", "metadata": {}, "data": {"text/markdown": markdown}}
    return cell(SHEET, role, "code", source) | {"outputs": [shown]}
