"""nbgrader's source notebook for a sheet, and the two cells that it has for each slot."""

from collections.abc import Sequence

from blattwerk.generator.course.course import Course
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.render.markup import escape_markdown
from blattwerk.generator.render.notebook_cells import JsonCell, cell, dump, nbgrader_metadata, test_id
from blattwerk.grader.platforms.nbgrader.slots import Slot
from blattwerk.maths import printing

TEST_SOURCE = "# Blattwerk"


def master(course: Course, sheet: Sheet, slots: Sequence[Slot]) -> bytes:
    """The source notebook. It holds no question and no answer, since the exchange hands it to everyone."""
    text = course.templates.texts("exports", course.settings.language)["master"]
    cells = [cell(sheet.name, "heading", "markdown", f"# {escape_markdown(sheet.title)}\n\n{text}")]
    for slot in slots:
        cells += [answer_cell(sheet.name, slot, "..."), graded_cell(sheet.name, slot)]
    return dump(cells)


def answer_cell(sheet: str, slot: Slot, source: str) -> JsonCell:
    return cell(sheet, slot.name, "code", source, nbgrader=nbgrader_metadata(slot.name, is_test=False))


def graded_cell(sheet: str, slot: Slot) -> JsonCell:
    name = test_id(slot.name)
    metadata = nbgrader_metadata(name, is_test=True) | {"points": printing.number(slot.points)}
    return cell(sheet, name, "code", TEST_SOURCE, nbgrader=metadata)
