"""A student's sheet as a page and as a filled notebook. This runs in a worker process."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from zoneinfo import ZoneInfo

from markupsafe import Markup

from blattwerk.errors import BlattwerkError
from blattwerk.files.storage import digest
from blattwerk.generator.course.templates import Templates
from blattwerk.generator.issue.item import Item, sheet_files
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.sources_digest import source_versions
from blattwerk.generator.model.possible_answers import possible_answers
from blattwerk.generator.release.sheet_writer import render
from blattwerk.generator.render.build_document import Heading, compose
from blattwerk.generator.render.document import Document
from blattwerk.generator.render.formats import Renderer
from blattwerk.generator.render.markup import to_html, to_inline_html
from blattwerk.generator.render.notebook import NotebookWriter
from blattwerk.grader.notebooks.corrections import corrected
from blattwerk.grader.notebooks.embedded_files import EmbeddedFile
from blattwerk.grader.notebooks.notebook_source import kinds
from blattwerk.kinds import Grid
from blattwerk.maths import printing
from blattwerk.portal import answer_files
from blattwerk.portal.forms import Field
from blattwerk.portal.records import IssuedSheet, Records


@dataclass(frozen=True)
class Copy:
    """One student's sheet. `stamps` names the numbers that their page showed, which a reissue may outdate."""

    root: Path
    sheet: str
    student: str
    stamps: str
    holder: str = ""  # whose numbers to show instead, if the student wrote on that paper


@dataclass(frozen=True)
class DraftAnswers:
    """Typed answers by variable: all of a draft's, or those that change an uploaded notebook."""

    texts: dict[str, str]
    upload: Path | None = None


@dataclass(frozen=True)
class ShownPart:
    field: Field
    letter: str
    points: str
    text: Markup
    options: tuple[tuple[str, Markup], ...]
    rows: tuple[Markup, ...]  # a grid's labels
    columns: tuple[Markup, ...]
    answer: Markup  # these two are empty unless the document is solved
    solution: Markup
    lists_options: bool


@dataclass(frozen=True)
class ShownTask:
    number: int
    title: Markup
    points: str
    text: Markup
    parts: tuple[ShownPart, ...]
    bonus: bool


@dataclass(frozen=True)
class ShownSheet:
    intro: Markup
    rounding: Markup
    points: str
    bonus_points: str
    tasks: tuple[ShownTask, ...]
    files: tuple[str, ...]  # the names of its data sets and attachments

    @property
    def fields(self) -> list[Field]:
        return [part.field for task in self.tasks for part in task.parts]


def sheet_page(copy: Copy) -> ShownSheet:
    return shown(*_composed(copy), has_checks=bool(_assignment(copy).sheet.checks))


def sheet_fields(copy: Copy) -> list[Field]:
    return sheet_page(copy).fields


def items_of(copy: Copy) -> list[Item]:
    return _composed(copy)[2]


def download(copy: Copy, name: str) -> bytes | None:
    """The PDF, the notebook or a data file, or None for any other name. It has today's deadline."""
    templates, document, items = _composed(copy)
    if name not in (f"{copy.sheet}.pdf", f"{copy.sheet}.ipynb"):
        return sheet_files(items).get(name)
    return render(Renderer(templates), document, items, name.rpartition(".")[2])[name]


def notebook(copy: Copy, answers: DraftAnswers) -> bytes:
    """The uploaded notebook, or else the one that was handed out, with these answers."""
    templates, document, items = _composed(copy)
    changes: dict[str, str | list[EmbeddedFile]] = {}
    for field in (Field.of(item, part, document.language) for item in items for part in item.parts):
        if (text := answers.texts.get(field.variable)) is None:
            continue
        if field.is_upload:
            changes[field.variable] = answer_files.read_files(copy.root, copy.sheet, text)
        elif answers.upload:
            changes[field.variable] = text and field.cell(text)
    if answers.upload:
        data = answers.upload.read_bytes()
    else:
        typed = {variable: text for variable, text in answers.texts.items() if variable not in changes}
        data = filled(templates, document, items, typed)
    return corrected(data, copy.sheet, kinds(items, document.language), changes) if changes else data


def filled(
    templates: Templates, document: Document, items: Sequence[Item], answers: Mapping[str, str]
) -> bytes:
    fields = (Field.of(item, part, document.language) for item in items for part in item.parts)
    sources = {each.variable: each.cell(text) for each in fields if (text := answers.get(each.variable))}
    content = json.loads(NotebookWriter(templates, document).write(items))
    for cell in content["cells"]:
        if (variable := cell["metadata"].get("nbgrader", {}).get("grade_id")) in sources:
            cell["source"] = sources[variable]
    return json.dumps(content, ensure_ascii=False).encode()


def shown(
    templates: Templates, document: Document, items: Sequence[Item], *, has_checks: bool = False
) -> ShownSheet:
    """A document's Markdown as HTML, with the form fields of each part."""

    def block(markdown: str) -> Markup:
        return to_html(markdown, document.figures)

    def inline(markdown: str) -> Markup:
        return to_inline_html(markdown, document.figures)

    tasks = []
    for item, task in zip(items, document.tasks, strict=True):
        parts = []
        for part, question in zip(item.parts, task.questions, strict=True):
            field = Field.of(item, part, document.language, f"{task.number} {question.label})")
            if has_checks and field.is_automatic:
                truth_hash = digest(item.truth(part))[:16]
                field = replace(field, candidates=possible_answers(item.variant, part), truth_hash=truth_hash)
            grid = field.widget if isinstance(field.widget, Grid) else Grid(0, 0)
            options = tuple((letter, inline(wording)) for letter, wording in question.options)
            rows, columns = tuple(map(inline, grid.row_labels)), tuple(map(inline, grid.column_labels))
            asked = field, question.label, question.points, block(question.text), options, rows, columns
            parts.append(
                ShownPart(*asked, inline(question.answer), block(question.solution), question.lists_options)
            )
        tasks.append(
            ShownTask(
                task.number, inline(task.title), task.points, block(task.text), tuple(parts), task.bonus
            )
        )
    rounding = templates.texts("sheet", document.language)["rounding"]
    return ShownSheet(
        block(document.intro),
        block(rounding),
        document.points,
        document.bonus_points,
        tuple(tasks),
        tuple(sheet_files(items)),
    )


def _composed(copy: Copy) -> tuple[Templates, Document, list[Item]]:
    """The exercises that the page asks: all but the source notebooks."""
    templates, document, items = composed(copy)
    asked = [(item, task) for item, task in zip(items, document.tasks, strict=True) if not item.notebook]
    return templates, replace(document, tasks=tuple(task for _, task in asked)), [item for item, _ in asked]


def composed(copy: Copy) -> tuple[Templates, Document, list[Item]]:
    assignment, items = issued_items(copy)
    course = assignment.course
    rules, student = assignment.records.rules, assignment.students[copy.student]
    heading = Heading.of(course, rules.sheet, student)
    if rules.sheet.duration and (end := rules.deadline(rules.teams[student.id]).due):
        local = end.astimezone(ZoneInfo(course.settings.timezone))
        heading = replace(heading, due=printing.moment(local, heading.language))
    return course.templates, compose(heading, items), items


def _assignment(copy: Copy) -> IssuedSheet:
    records = current_records(copy.root)
    assignment = records.assignment(records.course, copy.sheet)
    if assignment is None or copy.student not in assignment.students:
        raise BlattwerkError(f"'{copy.sheet}' is no longer issued to {copy.student}.")
    return assignment


def issued_items(copy: Copy) -> tuple[IssuedSheet, list[Item]]:
    assignment = _assignment(copy)
    course = assignment.course
    seen, own = copy.stamps.split(), assignment.issued.students[copy.holder or copy.student]
    record = {}
    for id, history in own.items():
        known = history if copy.holder else assignment.histories(copy.student, id)
        record[id] = [stored for stored in known if stored.stamp in seen] or history
    return assignment, SheetLayout(course.library, assignment.sheet, assignment.issued.entries).items(record)


def current_records(root: Path) -> Records:
    """This process's records, made anew once an exercise or a template has been edited."""
    return _records(root, source_versions(root))


@lru_cache(maxsize=1)
def _records(root: Path, code: object) -> Records:
    return Records(root)


def warm_up() -> None:
    """Being called makes a worker import this module before the first student waits for it."""
