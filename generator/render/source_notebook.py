"""A source notebook as a student gets it, and its graded cells as the questions of feedback and review."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import msgspec

from blattwerk.generator.course.templates import Templates
from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.consistency import IMAGE
from blattwerk.generator.model.notebook_exercise import givens_source
from blattwerk.generator.model.source_notebook import SourceCell, SourceNotebook
from blattwerk.generator.render.document import Document
from blattwerk.generator.render.markup import MarkupError, escape_markdown, to_html
from blattwerk.generator.render.notebook_cells import Cell, cell, cell_id

FORMAT = 2
MAX_LEAD_UP = 3  # Markdown cells that count as a cell's question
_SAVED_BY_A_RUN = ("collapsed", "scrolled", "execution", "ExecuteTime", "executionInfo", "outputId")
_LAYOUT_TAG = re.compile(r"</?(?:div|span|font|center|p|br|b|i|u|em|strong|img)\b[^<>]*>")


def handout_files(templates: Templates, document: Document, item: Item) -> dict[str, bytes]:
    """The student's notebook and the files beside it, by path. A solved one has solutions and all tests."""
    notebook = item.notebook
    assert notebook
    stamp = item.variant.stamp
    heading = templates.texts("tests", document.language)["owner"].format(
        name=escape_markdown(document.name), student=escape_markdown(document.student)
    )
    tag = f"blattwerk: {document.sheet} / {document.student} / {stamp}"
    cells = [cell(document.sheet, "heading", "markdown", f"{heading} `{tag}`", deletable=False, editable=False)]
    for number, each in enumerate(notebook.cells):
        source = each.solved if document.solved else each.handed_out
        source = givens_source(each, item.variant.givens) if each.role == "givens" else source
        cells.append(_cell(each, source) | {"id": handout_id(notebook, each, number)})
    owner = {"format": FORMAT, "sheet": document.sheet, "student": document.student, "stamps": [stamp]}
    # The saved state of widgets holds what the solution showed in them.
    metadata = {key: value for key, value in notebook.metadata.items() if key not in ("celltoolbar", "widgets")}
    metadata["blattwerk"] = owner | {"language": document.language}
    content = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    data = msgspec.json.format(msgspec.json.encode(content, order="sorted"), indent=1) + b"\n"
    beside = {k: v for k, v in notebook.files.items() if document.solved or k not in notebook.withheld}
    return {notebook.path.name: data} | beside


def handout_id(notebook: SourceNotebook, source: SourceCell, number: int = 0) -> str:
    """Jupyter's id for a cell. It finds a graded cell again after an editor has dropped the metadata."""
    return cell_id(notebook.path.name, f"cell {source.grade_id}" if source.grade_id else str(number))


def _cell(source: SourceCell, text: str) -> Cell:
    stored = source.stored
    metadata = {k: v for k, v in stored.get("metadata", {}).items() if k not in (*_SAVED_BY_A_RUN, "nbgrader")}
    if source.role != "plain":
        metadata |= {"nbgrader": _nbgrader_metadata(source, text), "deletable": False}
        metadata |= {"editable": False} if source.is_locked else {}
    made: Cell = {"cell_type": source.kind, "metadata": metadata, "source": text.splitlines(keepends=True)}
    if source.kind == "code":
        return made | {"execution_count": None, "outputs": []}
    # A picture that only the solution shows must not stay behind.
    pictures = {name: data for name, data in stored.get("attachments", {}).items() if _shows(text, name)}
    return made | {"attachments": pictures} if pictures else made


def _shows(text: str, attachment: str) -> bool:
    return f"attachment:{attachment}" in text.replace("%20", " ")


def _nbgrader_metadata(source: SourceCell, text: str) -> dict[str, Any]:
    """Schema version 3 with nbgrader's checksum, so that `nbgrader validate` still works for students."""
    grade, solution = source.role in ("test", "manual"), source.role in ("answer", "manual")
    facts = [text, source.kind, grade, solution, source.is_locked, source.grade_id]
    facts += [float(source.points)] if grade else []
    checksum = hashlib.md5("".join(map(str, facts)).encode(), usedforsecurity=False).hexdigest()
    roles = {"grade": grade, "solution": solution, "locked": source.is_locked, "task": source.role == "task"}
    points = {"points": float(source.points)} if grade or source.role == "task" else {}
    about = {"cell_type": source.kind, "checksum": checksum, "grade_id": source.grade_id, "schema_version": 3}
    return about | roles | points


def givens_text(notebook: SourceNotebook, givens: Mapping[str, Any]) -> str:
    """Markdown with the student's own values. Empty unless the notebook draws any."""
    drawing = (each for each in notebook.cells if each.role == "givens")
    return "".join(_code(givens_source(each, givens)[:2000]) for each in drawing)


@lru_cache(maxsize=1024)
def question_text(notebook: SourceNotebook, part: str) -> str:
    """Markdown for a graded cell: its id, and the visible test or what was asked."""
    graded = notebook.graded[part]
    label = f"**{escape_markdown(graded.grade_id)}**"
    if graded.role == "test":
        return f"{label}\n\n{_code(graded.handed_out)}"
    asked = [graded] if graded.role == "task" else [c for c in notebook.lead_up(graded) if c.kind == "markdown"]
    return "\n\n".join([label, *(_prose(each.handed_out) for each in asked[-MAX_LEAD_UP:])])


@lru_cache(maxsize=1024)
def solution_text(notebook: SourceNotebook, part: str) -> str:
    """Markdown with the author's answers that lead up to a graded cell, and all that was cut from it."""
    return "\n\n".join(_solutions(notebook, notebook.graded[part]))


def _solutions(notebook: SourceNotebook, graded: SourceCell) -> Iterator[str]:
    answers = (each for each in notebook.lead_up(graded) if each.role == "answer")
    for each in (*answers, graded):
        if each.solved != each.handed_out:
            yield _code(each.solved) if each.kind == "code" else _prose(_unmarked(each.solved, notebook))


def _unmarked(text: str, notebook: SourceNotebook) -> str:
    """Without the lines that open and close a solution. Those of a mark scheme stay, as its heading."""
    marks = notebook.settings.begin_solution, notebook.settings.end_solution
    return "\n".join(line for line in text.split("\n") if not any(mark in line for mark in marks))


def _prose(markdown: str) -> str:
    """Jupyter's Markdown without its pictures, or as plain text if our renderer refuses it."""
    text = _LAYOUT_TAG.sub("", IMAGE.sub(lambda image: image[1][1:], markdown)).strip()
    try:
        to_html(text)
    except MarkupError:
        return _code(text, "")
    return _code(text, "") if "![" in text else text


def _code(source: str, language: str = "python") -> str:
    if not source.strip():
        return ""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", source))])
    shown = source.strip("\n").replace("![", "!\u200b[")  # It would be taken for one of a sheet's figures.
    return f"{fence}{language}\n{shown}\n{fence}"
