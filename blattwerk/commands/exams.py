"""The exports that end an exam: the grades for the exam office, and the archive."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from blattwerk.commands import options
from blattwerk.commands.exports import say_exported
from blattwerk.commands.grading import course_exports
from blattwerk.commands.terminal import say, showing_progress

if TYPE_CHECKING:
    from blattwerk.grader.exam.grades import ExamGrade
    from blattwerk.grader.status import SheetRecords


@click.command()
@options.sheet
@click.argument("file", metavar="[FILE]", type=options.PATH, required=False)
def office(sheet: str, file: Path | None) -> None:
    """Fill in the exam office's FILE, and list the grades."""
    from blattwerk.files.tables import read_table_file
    from blattwerk.grader.exam.exports import export_office
    from blattwerk.grader.exam.grades import distribution

    given = (file.name, read_table_file(file)) if file else None
    records, grades = _graded(sheet)
    exported = export_office(records, grades, given)
    counts = distribution(records.sheet.grades, grades.values())
    say("Grades: " + "  ".join(f"{count} × {grade}" for grade, count in counts.items()))
    say_exported(exported, sys.maxsize)


@click.command()
@options.sheet
def archive(sheet: str) -> None:
    """Write each student's marked scan as one PDF."""
    from blattwerk.grader.exam.exports import export_archive

    records, grades = _graded(sheet)
    with showing_progress() as progress:
        exported = export_archive(records, grades, progress)
    say_exported(exported)


def _graded(name: str) -> tuple["SheetRecords", dict[str, "ExamGrade"]]:
    exports = course_exports()
    return exports.exam_grades(exports.sheet(name))
