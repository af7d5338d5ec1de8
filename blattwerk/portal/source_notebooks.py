"""nbgrader's source notebooks on the site: their download, and what an upload holds."""

import io
import zipfile
from dataclasses import dataclass

from blattwerk.errors import BlattwerkError
from blattwerk.generator.issue.item import Item
from blattwerk.generator.render.source_handout import handout_files
from blattwerk.grader.intake.sheet_notebooks import OWN, SheetNotebooks
from blattwerk.grader.notebooks.notebook_file import Notebook, read_notebook
from blattwerk.grader.source_notebooks.marks import answer_text
from blattwerk.grader.source_notebooks.submitted_cells import SubmittedCells
from blattwerk.kinds import Note
from blattwerk.portal.answer_preview import ReadAs, ReceivedAnswers
from blattwerk.portal.forms import Field
from blattwerk.portal.sheets import Copy, composed, current_records


@dataclass(frozen=True)
class NotebookUpload:
    """`entry` says which of the sheet's notebooks it is: an entry's id, OWN, or None for none."""

    entry: str | None
    answers: ReceivedAnswers
    fields: list[Field]
    is_untouched: bool


def download(copy: Copy, name: str) -> bytes | None:
    """One notebook, or SHEET.zip with all of them and their files. None for any other name."""
    files = handout_files(*composed(copy))
    if name != f"{copy.sheet}.zip":
        return files.get(name)
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, data in files.items():
            archive.writestr(f"{copy.sheet}/{path}", data)
    return packed.getvalue()


def inspect(copy: Copy, data: bytes) -> NotebookUpload | None:
    """Say what a file holds, without running it. None if it is no readable notebook."""
    try:
        notebook = read_notebook(data, "The file")
    except BlattwerkError:
        return None
    _, document, items = composed(copy)
    entry = _notebooks(copy).of_notebook(notebook)
    item = next((item for item in items if item.id == entry and item.notebook), None)
    if item is None or item.notebook is None:
        return NotebookUpload(OWN if entry == OWN else None, _received(notebook, {}), [], is_untouched=False)
    submitted, graded = SubmittedCells(item.notebook, notebook), item.notebook.graded
    fields = [Field.of(item, part, document.language, graded[part.name].grade_id) for part in item.parts]
    return NotebookUpload(
        entry, _received(notebook, _parts(item, submitted)), fields, submitted.is_untouched or not fields
    )


def _notebooks(copy: Copy) -> SheetNotebooks:
    records = current_records(copy.root)
    assignment = records.assignment(records.course, copy.sheet)
    assert assignment
    return assignment.records.notebooks


def _received(notebook: Notebook, parts: dict[str, ReadAs]) -> ReceivedAnswers:
    return ReceivedAnswers(notebook.sheet, notebook.student, notebook.stamps, parts)


def _parts(item: Item, submitted: SubmittedCells) -> dict[str, ReadAs]:
    parts, last_text = {}, ""
    for part in item.parts:
        cell = submitted.source.graded[part.name]
        text = answer_text(submitted, cell)
        if not submitted.copies(cell):
            found = ReadAs("unclear", text, note=Note("tests", "deleted"), is_fine=False)
        elif submitted.is_blank(cell):
            found = ReadAs("blank", is_fine=False)
        else:
            found = ReadAs("computed" if cell.role == "test" else "typed", "" if text == last_text else text)
        parts[item.variables[part.name]], last_text = found, text
    return parts
