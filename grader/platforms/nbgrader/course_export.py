"""`export nbgrader`: make an nbgrader course, or add a sheet to one that was made before."""

import os
import re
from pathlib import Path

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.storage import read_text, write_file
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.record import require_issued
from blattwerk.grader.platforms.accounts import Uploader
from blattwerk.grader.platforms.nbgrader.config import CONFIG
from blattwerk.grader.platforms.nbgrader.export_records import Link, read_links, write_link
from blattwerk.grader.platforms.nbgrader.gradebook_setup import enter_sheet, enter_students, open_gradebook
from blattwerk.grader.platforms.nbgrader.master import master
from blattwerk.grader.platforms.nbgrader.slots import slots
from blattwerk.grader.platforms.roster_lookup import People
from blattwerk.grader.platforms.student_zips import Exported


def export_course(
    course: Course, sheet: Sheet, folder: Path, *, unisolated: bool = False, early: bool = False
) -> Exported:
    root, name = folder.resolve(), sheet.name
    _check_place(course, sheet, root)
    cells = slots(SheetLayout(course.library, sheet, require_issued(course.root, name).entries))
    course_id = re.sub(r"[^\w-]", "-", root.name)
    # A relative path survives moving the course only if the export lies inside it.
    place = Path(os.path.relpath(course.root, root)) if root.is_relative_to(course.root) else course.root
    (root / "submitted").mkdir(parents=True, exist_ok=True)
    if not (root / CONFIG).exists():
        config = course.templates.render("exports/nbgrader_config.py.j2", course_id=course_id)
        write_file(root / CONFIG, config.encode())
    with open_gradebook(root / "gradebook.db", course_id) as book:
        enter_sheet(book, sheet, cells)
        enter_students(book, students_there(course, root / "submitted"))
    write_link(root, name, Link(place.as_posix(), unisolated, early))
    write_file(root / "source" / name / f"{name}.ipynb", master(course, sheet, cells))
    return Exported(
        {root: f"a course. With notebooks in submitted/ID/{name}/, run there: nbgrader autograde {name}"}
    )


def students_there(course: Course, submitted: Path) -> dict[str, Student]:
    """The roster by nbgrader's id: the name of the student's folder, often a login, or else our id."""
    people = People(course.roster)
    found = {}
    for folder in sorted(submitted.glob("*/")):
        if len(ids := people.of_uploader(Uploader("nbgrader", login=folder.name))) == 1:
            found[folder.name] = people.students[ids[0]]
    present = set(found.values())
    return {student.id: student for student in course.roster if student not in present} | found


def _check_place(course: Course, sheet: Sheet, root: Path) -> None:
    if "+" in sheet.name:
        raise BlattwerkError(f"nbgrader allows no + in an assignment's name, as in '{sheet.name}'.")
    if paths.course_file(root).exists():
        raise BlattwerkError(
            f"{root} is a Blattwerk course, and both use release/. Name a folder of its own."
        )
    if (root / CONFIG).exists() and "blattwerk.nbgrader" not in read_text(root / CONFIG):
        raise BlattwerkError(
            f"{root} is an nbgrader course with settings of its own. Export to a new folder; "
            f"your own settings and assignments can then be added to it."
        )
    link = read_links(root).get(sheet.name)
    other = (root / link.course).resolve() if link else course.root
    if other != course.root.resolve() and paths.course_file(other).exists():
        raise BlattwerkError(
            f"{root} already marks '{sheet.name}' for the course {other}. Name another folder."
        )
