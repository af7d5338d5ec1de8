"""A student's sheet as a Jupyter notebook with nbgrader's cell metadata.

nbgrader resets its cells to one master copy. So the cells that it knows are the same for every student,
in every language, and all that is personal stands in the others.
"""

import base64
import json
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from blattwerk.generator.course.templates import Templates
from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.exercise import Part
from blattwerk.generator.model.pictures import PICTURE
from blattwerk.generator.render.document import Document, Task
from blattwerk.generator.render.markup import escape_markdown, svg_to_png
from blattwerk.generator.render.notebook_cells import (
    FOLDED,
    JsonCell,
    cell,
    dump,
    nbgrader_metadata,
    owner_metadata,
    test_id,
)
from blattwerk.generator.render.notebook_data import bindings, unpacking
from blattwerk.generator.render.notebook_setup import SOURCE_NAME, recorder_lines
from blattwerk.kinds import Upload, cell_hint, public_options
from blattwerk.maths import printing


class NotebookWriter:
    def __init__(self, templates: Templates, document: Document) -> None:
        templates.add_filters({"md_text": escape_markdown, "python": _quoted})
        self.templates, self.document = templates, document
        self.texts = templates.texts("sheet", document.language) | templates.texts(
            "notebook", document.language
        )
        self.tag = f"blattwerk: {document.sheet} / {document.student}"

    def write(self, items: Sequence[Item]) -> bytes:
        document = self.document
        cells = [self.markdown("heading", "heading", tag=self.tag), self.setup(items)]
        parts = []
        for item, task in zip(items, document.tasks, strict=True):
            public = [self._public(item, part) for part in item.parts]
            cells += self._task(item, task, public)
            parts += public
        cells.append(cell(document.sheet, "summary", "code", f"check_all()  # {self.texts['summary']}"))
        owner = owner_metadata(document, [item.variant.stamp for item in items])
        return dump(cells, blattwerk=owner | {"parts": parts})

    def _public(self, item: Item, part: Part) -> dict[str, Any]:
        return {"variable": item.variables[part.name]} | public_options(
            item.kind(part, self.document.language)
        )

    def setup(self, items: Sequence[Item]) -> JsonCell:
        sheet = self.document.sheet
        recorder = recorder_lines(sheet, items, self.document.language, self.texts)
        source = f"{self.fill('setup.py', source_name=SOURCE_NAME).rstrip()}\n{recorder}"
        return cell(sheet, "setup", "code", source, **FOLDED)

    def markdown(self, role: str, template: str, **context: Any) -> JsonCell:
        source, attachments = self.fill(f"{template}.md", **context), {}
        for _, file, _ in PICTURE.findall(source) if "![" in source and self.document.figures else ():
            # JupyterLab shows no SVG attachments.
            name = file.removesuffix(".svg") + ".png"
            attachments[name] = {"image/png": _png(self.document.figures[file])}
            source = source.replace(f"]({file})", f"](attachment:{name})")
        made = cell(self.document.sheet, role, "markdown", source)
        return made | {"attachments": attachments} if attachments else made

    def fill(self, template: str, **context: Any) -> str:
        return self.templates.render(
            f"notebook/{template}.j2", document=self.document, texts=self.texts, **context
        )

    def _task(self, item: Item, task: Task, public: Sequence[dict[str, Any]]) -> Iterator[JsonCell]:
        sheet = self.document.sheet
        yield self.markdown(f"task-{item.number}", "task", task=task)
        if files := unpacking([item]):
            packed = self.fill("files.py", task=task, tag=f"{self.tag} / {item.variant.stamp}", source=files)
            yield cell(sheet, f"files-{item.number}", "code", packed, **FOLDED)
        data = self.fill(
            "data.py", task=task, tag=f"{self.tag} / {item.variant.stamp}", bindings=bindings(item)
        )
        yield cell(sheet, f"data-{item.number}", "code", data)
        for part, question, described in zip(item.parts, task.questions, public, strict=True):
            variable = question.variable
            asked = self.markdown(
                f"question-{variable}", "question", question=question, hint=self.hint(item, part)
            )
            # Some editors drop the notebook's own metadata, so each question has a copy of its part's.
            copy = {"sheet": sheet, "language": self.document.language, "parts": [described]}
            yield asked | {"metadata": {"blattwerk": copy}}
            source = item.filled(part) if self.document.solved else item.starter(part, self.document.language)
            yield cell(
                sheet,
                variable,
                "code",
                source,
                nbgrader=nbgrader_metadata(variable),
                blattwerk={"sheet": sheet},
            )
            yield _test_cell(sheet, variable, part, item.points[part.name])
            if isinstance(question.widget, Upload) and not self.document.solved:
                yield self.markdown(f"paste-{variable}", "paste", question=question)
            if self.document.solved:
                yield self.markdown(f"solution-{variable}", "solution", question=question)

    def hint(self, item: Item, part: Part) -> str:
        return self.templates.explain(cell_hint(part.kind, item.variant.givens), self.document.language)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


@lru_cache(maxsize=16)
def _png(svg: bytes) -> str:
    return base64.b64encode(svg_to_png(svg)).decode()


def _test_cell(sheet: str, variable: str, part: Part, points: Fraction) -> JsonCell:
    role = test_id(variable)
    marks = nbgrader_metadata(role, is_test=True) | {"points": printing.number(points)}
    # The comment is all that `validate` has to go by once a tool has stripped the metadata.
    symbols = ", ".join(symbol.name for symbol in part.kind.symbols)
    source = f'check_form("{variable}")  # {part.kind.name}{": " if symbols else ""}{symbols}'
    return cell(sheet, role, "code", source, nbgrader=marks, deletable=False, editable=False)
