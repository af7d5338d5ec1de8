"""What the TA sees of an answer. Notebooks are only read here: no student's code runs for a page."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

from markupsafe import Markup

from blattwerk.files import paths
from blattwerk.generator.issue.item import Item, find_part
from blattwerk.generator.model.exercise import Part
from blattwerk.generator.model.pictures import PICTURE
from blattwerk.generator.render.build_document import Heading, compose
from blattwerk.generator.render.document import Document, Question, Task
from blattwerk.grader.grading.paper_source import PaperSource
from blattwerk.grader.grading.team_variants import TeamVariants
from blattwerk.grader.intake.papers import ScannedPaper
from blattwerk.grader.marking.feedback import remarks
from blattwerk.grader.marking.marked_work import MarkedWork, mark_source, unmarked
from blattwerk.grader.notebooks.drawings import read_drawing
from blattwerk.grader.notebooks.embedded_files import embedded_files
from blattwerk.grader.notebooks.notebook_file import Notebook, read_notebook
from blattwerk.grader.notebooks.notebook_source import NotebookSource, finder_for
from blattwerk.grader.notebooks.outputs import MAX_CHARACTERS
from blattwerk.grader.review.records import MATHEMATICS, ReviewRecords, file_id
from blattwerk.grader.review.shown_cells import ShownCell, around, cells_of, is_quoted, viewable_type
from blattwerk.grader.sandbox import Unavailable
from blattwerk.grader.source_notebooks.marks import joined, mark_entry
from blattwerk.grader.source_notebooks.submitted_cells import SubmittedCells
from blattwerk.grader.status.answers import AnswerSlot
from blattwerk.kinds import Mark, Upload, lettered
from blattwerk.variables import prefix, prefix_of


@dataclass(frozen=True)
class Earlier:
    """An earlier part of the same exercise, with the options that this student saw."""

    slot: AnswerSlot
    question: Question
    ticked: list[str]  # letters
    right: list[str]


@dataclass(frozen=True)
class Card:
    """The question and its solution in the numbers of a group's first student, and every member's cell."""

    document: Document
    task: Task
    question: Question
    cells: dict[tuple[ShownCell, ...], list[AnswerSlot]]
    documents: dict[str, str]  # the media type of each PDF and photo that was handed in, by file id
    reference: list[str]  # the figures of the solution, as Markdown
    solution: str  # the rest of it
    typed: str  # the answer's text, where its cell only holds that in quotation marks
    reading: Markup | str
    is_computed: bool
    diagnosis: str
    earlier: list[Earlier]
    is_built_on: bool  # whether a later part can follow through from this value
    paper: ScannedPaper | None  # if the answer was written by hand


def _refuse(*_: object) -> NoReturn:
    raise Unavailable("This page runs no code.")


def card(records: ReviewRecords, slots: Sequence[AnswerSlot]) -> Card | None:
    """Gather what the page shows of a group. None if the part has left the sheet since it was graded."""
    with MATHEMATICS:
        return _card(records, slots)


def _card(records: ReviewRecords, slots: Sequence[AnswerSlot]) -> Card | None:
    first, course, layout = slots[0], records.course, records.layout
    language = course.settings.language
    work = marked_work(records, first)
    if first.variable not in work.marks:
        return None
    item, part = find_part(work.items, first.variable)
    heading = Heading(language, layout.sheet.title, figure_cache=paths.figure_cache(course.root))
    document = compose(heading, [item], solved=True)
    task = replace(document.tasks[0], number=work.items.index(item) + 1)
    position = item.parts.index(part)
    question = task.questions[position]
    cells: dict[tuple[ShownCell, ...], list[AnswerSlot]] = {}
    for slot in slots:
        cells.setdefault(_cells(records, slot, item, part), []).append(slot)
    mistake, answer = first.part.mistake, work.marks[first.variable].answer
    solution = question.solution or question.answer
    is_drawing = part.kind.is_drawing
    needs = (item.variant.needs(each, way) for each in item.parts for way in each.ways)
    return Card(
        document=document,
        task=task,
        question=question,
        cells=cells,
        documents=_documents(records, first) | _embedded(records, first, item, part),
        reference=[image[0] for image in PICTURE.finditer(solution)] if is_drawing else [],
        solution=PICTURE.sub("", solution).strip() if is_drawing else solution,
        typed=answer.text if len(cells) == 1 and is_quoted(answer.source, first.variable) else "",
        reading=remarks(course.templates, work, item, part, language).reading,
        is_computed=answer.is_computed,
        diagnosis=item.diagnosis(language, part, mistake) if mistake in part.known_mistakes else "",
        earlier=[]
        if item.notebook
        else list(_earlier(records, first, work, item, task.questions[:position])),
        is_built_on=part.kind.is_mathematical and any(part.name in names for names in needs),
        paper=_scanned(records, first),
    )


def _notebook(records: ReviewRecords, slot: AnswerSlot) -> Notebook | None:
    file = records.files.get(file_id(slot.file, slot.file_hash))
    return read_notebook(file.path.read_bytes(), file.file) if file else None


def _scanned(records: ReviewRecords, slot: AnswerSlot) -> ScannedPaper | None:
    sheet = records.sheet_records
    papers = sheet.papers.of_team(sheet.teams.get(slot.student, ()))
    return papers.paper if papers else None


def marked_work(records: ReviewRecords, slot: AnswerSlot) -> MarkedWork:
    """Find the variants that the work carries, and mark the slot's exercise as `grade` does."""
    layout, course, scanned = records.layout, records.course, _scanned(records, slot)
    file, notebook = records.files.get(file_id(slot.file, slot.file_hash)), _notebook(records, slot)
    variants = TeamVariants(records.sheet_records).of(slot.team, file, scanned)
    members = sorted(variants, key=lambda id: not notebook or id != notebook.student)
    held = [variants[id] for id in members]
    language = next(
        (course.language(s) for s in course.roster if s.id == members[0]), course.settings.language
    )
    if scanned:
        return mark_source(layout, PaperSource(scanned), held, language, only=slot.variable)
    if notebook is None:
        return unmarked(layout.items(held[0]), Mark("blank"))
    for entry in (entry for entry in layout.sheet.entries if entry.is_notebook and entry.id in held[0]):
        if prefix(layout.entries[entry.id].number) == prefix_of(slot.variable):
            return joined(layout, held[0], [mark_entry(layout, entry, held, notebook, {}, _refuse)])
    source = NotebookSource(notebook, records.sheet, _refuse, layout.sheet.run == "always")
    return mark_source(layout, source, held, language, only=slot.variable)


def _cells(records: ReviewRecords, slot: AnswerSlot, item: Item, part: Part) -> tuple[ShownCell, ...]:
    """The answer's cells in the notebook that was marked, or else in what is left of a damaged one."""
    if (notebook := _notebook(records, slot)) and item.notebook:
        answer = SubmittedCells(item.notebook, notebook).answer(item.notebook.graded[part.name])
        return around(notebook.cells, (each.cell for each in answer), most_nearby=0)
    if notebook:
        finder = finder_for(notebook, records.sheet, [item])
        copies = finder.copies(slot.variable)
        if isinstance(finder.parts[slot.variable].widget(), Upload):  # `_embedded` has the files.
            return tuple(ShownCell(copy.text[:MAX_CHARACTERS], (), True) for copy in copies)
        shown = around(notebook.cells, (copy.cell for copy in copies))
        path = paths.drawing_file(records.course.root, records.sheet, slot.file_hash, slot.variable)
        drawn = tuple(drawing.outputs) if (drawing := read_drawing(path)) else ()
        return tuple(replace(cell, outputs=drawn) if cell.is_answer and drawn else cell for cell in shown)
    cells = next(filter(None, map(cells_of, records.unread_files(slot.team).values())), ())
    return around(cells, (cell for cell in cells if cell.grade_id == slot.variable))


def _documents(records: ReviewRecords, slot: AnswerSlot) -> dict[str, str]:
    files = {} if slot.result.file else records.unread_files(slot.team)
    return {id: kind for id, file in files.items() if (kind := viewable_type(file))}


def _embedded(records: ReviewRecords, slot: AnswerSlot, item: Item, part: Part) -> dict[str, str]:
    """The files of a file answer. Each id is that of the notebook, a dot, and the file's digest."""
    if not (isinstance(item.variant.kind(part).widget(), Upload) and (notebook := _notebook(records, slot))):
        return {}
    cells = finder_for(notebook, records.sheet, [item]).file_cells(slot.variable)
    id = file_id(slot.file, slot.file_hash)
    return {f"{id}.{file.digest}": file.mime for cell in cells for file in embedded_files(cell)}


def _earlier(
    records: ReviewRecords, slot: AnswerSlot, work: MarkedWork, item: Item, questions: Sequence[Question]
) -> Iterator[Earlier]:
    for part, question in zip(item.parts, questions, strict=False):
        if other := records.state.slot(slot.student, question.variable):
            reading, keys = work.marks[question.variable].reading, item.variant.kind(part).keys
            ticked, right = (_letters(keys, v) for v in (reading and reading.value, item.variant.truth(part)))
            yield Earlier(other, question, ticked, right)


def _letters(keys: Sequence[str], value: object) -> list[str]:
    """The letters of the options that a value names, if it is one key or a set of them."""
    named = value if isinstance(value, frozenset) else [value] if isinstance(value, str) else []
    return [letter for letter, key in lettered(keys) if key in named]
