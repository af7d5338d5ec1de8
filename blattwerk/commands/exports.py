"""The commands that hand results to other systems."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from blattwerk.commands import options
from blattwerk.commands.grade_summary import summarise
from blattwerk.commands.terminal import say, say_notes, showing_progress, shown

if TYPE_CHECKING:
    from blattwerk.generator.course.course import Course
    from blattwerk.grader.changes import Graded
    from blattwerk.grader.platforms.student_zips import Exported
    from blattwerk.portal.exports import Exports

MAX_NAMES = 200


@click.command()
@options.sheet
@click.argument("file", metavar="[WORKSHEET]", type=options.PATH, required=False)
@click.option("--worksheet", type=options.PATH, help="The assignment's grading worksheet.")
@click.option("--sheets", is_flag=True, help="Zip the personal sheets as feedback files.")
@click.option(
    "--questions",
    type=click.IntRange(1, 1000),
    metavar="N",
    help="A question bank with N variants of each exercise.",
)
@options.early
def moodle(
    sheet: str, file: Path | None, worksheet: Path | None, sheets: bool, questions: int | None, early: bool
) -> None:
    """Fill in Moodle's grading worksheet, and zip the feedback."""
    from blattwerk.grader.grading.current import is_graded

    exports, worksheet = course_exports(), _one(file, worksheet)
    settings = exports.sheet(sheet)
    if sheets:
        say_exported(exports.moodle_sheets(settings, worksheet))
    if questions:
        say_exported(exports.moodle_questions(settings, questions, early))
    if not (sheets or questions) or (worksheet and is_graded(exports.course, settings.name)):
        say_exported(exports.moodle(settings, worksheet, early))


@click.command()
@options.sheet
@click.argument("file", metavar="[TEMPLATE]", type=options.PATH, required=False)
@click.option(
    "--template", type=options.PATH, help="The empty zip that ILIAS offers for a multi-feedback upload."
)
@click.option("--sheets", is_flag=True, help="Zip the personal sheets. [default: until the sheet is graded]")
@options.early
def ilias(sheet: str, file: Path | None, template: Path | None, sheets: bool, early: bool) -> None:
    """Zip the sheets, or once graded the feedback, for ILIAS."""
    exports, template = course_exports(), _one(file, template)
    say_exported(exports.ilias(exports.sheet(sheet), template, sheets=sheets, early=early))


@click.command()
@options.sheet
@click.argument("file", metavar="[GRADEBOOK]", type=options.PATH, required=False)
@click.option("--gradebook", type=options.PATH, help="The file from Grades > Export.")
@click.option("--column", help="The assignment's name or number. [default: the sheet's name or title]")
def canvas(sheet: str, file: Path | None, gradebook: Path | None, column: str | None) -> None:
    """Fill in one assignment of Canvas's gradebook."""
    exports, gradebook = course_exports(), _one(file, gradebook)
    say_exported(exports.canvas(exports.sheet(sheet), gradebook, column))


@click.command()
@options.sheet
@click.option(
    "--feedback/--no-feedback",
    default=None,
    help="Add the feedback. [default: once graded, unless it holds solutions]",
)
@click.option("--url", help="Where the zips will be published, for the column of links.")
@options.early
@click.option(
    "--new-links", is_flag=True, help="Accept a changed secret, which breaks the links sent so far."
)
def handout(sheet: str, feedback: bool | None, url: str | None, early: bool, new_links: bool) -> None:
    """Write a secretly named zip per student, and a table of links."""
    exports = course_exports()
    say_exported(exports.handout(exports.sheet(sheet), feedback, url or "", early=early, new_links=new_links))


@click.command()
@options.sheet
@click.argument("folder", metavar="DIR", type=options.PATH)
@options.unisolated
@options.early
def nbgrader(sheet: str, folder: Path, unisolated: bool, early: bool) -> None:
    """Make an nbgrader course that marks as Blattwerk does.

    DIR is a new folder, or one from an earlier export.
    """
    exports = course_exports()
    say_exported(exports.nbgrader(exports.sheet(sheet), folder, unisolated=unisolated, early=early))


@click.command()
@options.sheet
@click.argument("file", metavar="[FILE]", type=options.PATH, required=False)
def office(sheet: str, file: Path | None) -> None:
    """Fill in the exam office's FILE, and list the grades."""
    from blattwerk.files.tables import read_table_file
    from blattwerk.grader.exam.exports import export_office
    from blattwerk.grader.exam.grades import distribution

    given = (file.name, read_table_file(file)) if file else None
    exports = course_exports()
    records, grades = exports.exam_grades(exports.sheet(sheet))
    exported = export_office(records, grades, given)
    counts = distribution(records.sheet.grades, grades.values())
    say("Grades: " + "  ".join(f"{count} × {grade}" for grade, count in counts.items()))
    say_exported(exported, sys.maxsize)


@click.command()
@options.sheet
def archive(sheet: str) -> None:
    """Write each student's marked scan as one PDF."""
    from blattwerk.grader.exam.exports import export_archive

    exports = course_exports()
    records, grades = exports.exam_grades(exports.sheet(sheet))
    with showing_progress() as progress:
        exported = export_archive(records, grades, progress)
    say_exported(exported)


def course_exports(course: "Course | None" = None) -> "Exports":
    """Return the course's `Exports`, reporting to the terminal. Every command that reads marks uses this."""
    from blattwerk.generator.course.course import Course
    from blattwerk.portal.exports import Exports

    def regraded(graded: "Graded") -> None:
        say(f"results/{graded.results.sheet} was not up to date, so the sheet was graded again.")
        if graded.changes != []:
            summarise(graded)

    return Exports(course or Course.here(), note=say_notes, regraded=regraded, progress=showing_progress)


def _one(argument: Path | None, option: Path | None) -> Path | None:
    if argument and option and argument != option:
        raise click.BadParameter(f"give one file, not both {argument} and {option}.")
    return argument or option


def say_exported(exported: "Exported", most: int = MAX_NAMES) -> None:
    say_notes(*exported.notices)
    for cause, names in exported.listed.items():
        more = f" and {len(names) - most} more" if len(names) > most else ""
        say(f"{cause}: {', '.join(names[:most])}{more}")
    for path, what in exported.written.items():
        say(f"Wrote {shown(path)}: {what}")
