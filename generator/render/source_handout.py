"""A source notebook as a student gets it, and its graded cells as the questions of feedback and review."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.templates import Templates
from blattwerk.generator.issue.item import Item, sheet_files
from blattwerk.generator.model.notebook_exercise import givens_source
from blattwerk.generator.model.pictures import without_pictures
from blattwerk.generator.model.source_notebook import SourceCell, SourceNotebook
from blattwerk.generator.render.document import Document, Question
from blattwerk.generator.render.markup import MarkupError, escape_markdown, to_html
from blattwerk.generator.render.markup.github import backticks
from blattwerk.generator.render.notebook_cells import JsonCell, cell, cell_id, notebook_bytes, owner_metadata

MAX_LEAD_UP = 3  # Markdown cells that count as a cell's question
_SAVED_BY_A_RUN = ("collapsed", "scrolled", "execution", "ExecuteTime", "executionInfo", "outputId")
_LAYOUT_TAG = re.compile(r"</?(?:div|span|font|center|p|br|b|i|u|em|strong|img)\b[^<>]*>")


def handout_files(templates: Templates, document: Document, items: Sequence[Item]) -> dict[str, bytes]:
    """A student's source notebooks and the files beside them, by path. `document` says whose they are."""
    files = sheet_files(items, solved=document.solved) if any(item.notebook for item in items) else {}
    for item, notebook in ((item, item.notebook) for item in items if item.notebook):
        files[notebook.path.name] = _handout(templates, document, item, notebook)
        for name, data in notebook.files.items():
            if (document.solved or name not in notebook.withheld) and files.setdefault(name, data) != data:
                raise BlattwerkError(
                    f"'{item.id}' and another exercise each hand out a file {name}. Rename one."
                )
    return files


def _handout(templates: Templates, document: Document, item: Item, notebook: SourceNotebook) -> bytes:
    """A solved document keeps the solutions and the hidden tests."""
    stamp = item.variant.stamp
    heading = templates.texts("tests", document.language)["owner"].format(
        name=escape_markdown(document.name), student=escape_markdown(document.student)
    )
    tag = f"blattwerk: {document.sheet} / {document.student} / {stamp}"
    cells = [
        cell(
            document.sheet,
            "heading",
            "markdown",
            f"{heading} `{tag}`\n\n{document.intro}",
            deletable=False,
            editable=False,
        )
    ]
    for number, each in enumerate(notebook.cells):
        source = each.solved if document.solved else each.handed_out
        source = givens_source(each, item.variant.givens) if each.role == "givens" else source
        cells.append(_cell(each, source) | {"id": handout_id(notebook, each, number)})
    # The saved state of widgets holds what the solution showed in them.
    metadata = {
        key: value for key, value in notebook.metadata.items() if key not in ("celltoolbar", "widgets")
    }
    return notebook_bytes(cells, metadata | {"blattwerk": owner_metadata(document, [stamp])})


def handout_id(notebook: SourceNotebook, source: SourceCell, number: int = 0) -> str:
    """Jupyter's id for a cell. It finds a graded cell again after an editor has dropped the metadata."""
    return cell_id(notebook.path.name, f"cell {source.grade_id}" if source.grade_id else str(number))


def _cell(source: SourceCell, text: str) -> JsonCell:
    stored = source.stored
    metadata = {
        k: v for k, v in stored.get("metadata", {}).items() if k not in (*_SAVED_BY_A_RUN, "nbgrader")
    }
    if source.role != "plain":
        metadata |= {"nbgrader": _nbgrader_metadata(source, text), "deletable": False}
        metadata |= {"editable": False} if source.is_locked else {}
    made: JsonCell = {
        "cell_type": source.kind,
        "metadata": metadata,
        "source": text.splitlines(keepends=True),
    }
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


def with_cell_texts(item: Item, questions: Sequence[Question], solved: bool) -> tuple[Question, ...]:
    """The item's questions in the words of its notebook."""
    notebook = item.notebook
    assert notebook
    return tuple(
        replace(
            question,
            text=_question_text(notebook, part.name),
            solution=_solution_text(notebook, part.name) if solved else "",
        )
        for part, question in zip(item.parts, questions, strict=True)
    )


def givens_text(notebook: SourceNotebook, givens: Mapping[str, Any]) -> str:
    """Markdown with the student's own values. Empty unless the notebook draws any."""
    drawing = (each for each in notebook.cells if each.role == "givens")
    return "".join(_code(givens_source(each, givens)[:2000]) for each in drawing)


@lru_cache(maxsize=1024)
def _question_text(notebook: SourceNotebook, part: str) -> str:
    """Markdown for a graded cell: its id, and the visible test or what was asked."""
    graded = notebook.graded[part]
    label = f"**{escape_markdown(graded.grade_id)}**"
    if graded.role == "test":
        return f"{label}\n\n{_code(graded.handed_out)}"
    asked = (
        [graded] if graded.role == "task" else [c for c in notebook.lead_up(graded) if c.kind == "markdown"]
    )
    return "\n\n".join([label, *(_prose(each.handed_out) for each in asked[-MAX_LEAD_UP:])])


@lru_cache(maxsize=1024)
def _solution_text(notebook: SourceNotebook, part: str) -> str:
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
    text = _LAYOUT_TAG.sub("", without_pictures(markdown)).strip()
    try:
        to_html(text)
    except MarkupError:
        return _code(text, "")
    return _code(text, "") if "![" in text else text


def _code(source: str, language: str = "python") -> str:
    if not source.strip():
        return ""
    fence = backticks(source, 3)
    shown = source.strip("\n").replace("![", "!\u200b[")  # It would be taken for one of a sheet's figures.
    return f"{fence}{language}\n{shown}\n{fence}"
