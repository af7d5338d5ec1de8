"""The commands that hand results to other systems."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from blattwerk.commands import options
from blattwerk.commands.grading import sheet_with_drafts
from blattwerk.commands.terminal import say, showing_progress, shown

if TYPE_CHECKING:
    from blattwerk.generator.course.course import Course
    from blattwerk.generator.course.settings import Sheet
    from blattwerk.grader.platforms.student_zips import Exported
    from blattwerk.grader.results import Results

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
    from blattwerk.files import dates
    from blattwerk.generator.course.course import Course
    from blattwerk.grader.grading.current import is_graded
    from blattwerk.grader.grading.uploads import uploads
    from blattwerk.grader.platforms.moodle.grades import read_moodle
    from blattwerk.grader.platforms.moodle.questions import export_questions
    from blattwerk.grader.platforms.moodle.zips import export_sheets
    from blattwerk.grader.status import SheetRecords

    course, worksheet = Course.here(), _one(file, worksheet)
    settings = sheet_with_drafts(course, sheet)
    if sheets:
        table = read_moodle(worksheet) if worksheet else None
        say_exported(export_sheets(course, settings, uploads(course, settings), table))
    if questions:
        wait = "" if early else SheetRecords(course, settings).rules.solutions_wait(dates.now())
        with showing_progress() as progress:
            bank = export_questions(course, settings, questions, progress, solutions_wait=wait)
        say_exported(bank)
    if not (sheets or questions) or (worksheet and is_graded(course, settings.name)):
        say_exported(_back_to_moodle(course, settings, worksheet, early))


def _back_to_moodle(course: "Course", sheet: "Sheet", worksheet: Path | None, early: bool) -> "Exported":
    from blattwerk.grader.grading.current import is_graded, release_of
    from blattwerk.grader.grading.uploads import uploads
    from blattwerk.grader.platforms.moodle.grades import export_grades, grade_column, read_moodle
    from blattwerk.grader.platforms.moodle.zips import export_feedback
    from blattwerk.grader.platforms.student_zips import Exported

    if table := read_moodle(worksheet) if worksheet else None:
        grade_column(table)
    held = uploads(course, sheet, worksheet if is_graded(course, sheet.name) else None)
    results, report = current_results(course, sheet), Exported(notices=list(held.notices))
    if table:
        only = [row.student.id for row in export_grades(course, results, held, table, report)]
    else:
        only = list(results.students)
        report.notices.append("For the grades, give the grading worksheet: --worksheet FILE")
    export_feedback(course, release_of(course, sheet, results, early), held, report, only)
    return report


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
    from blattwerk.errors import BlattwerkError
    from blattwerk.generator.course.course import Course
    from blattwerk.grader.grading.current import is_graded, release_of
    from blattwerk.grader.grading.uploads import uploads
    from blattwerk.grader.platforms.ilias import TEMPLATE, export_zip

    course, template = Course.here(), _one(file, template)
    settings = sheet_with_drafts(course, sheet)
    if template is None:
        raise BlattwerkError(f"{TEMPLATE}, and give it: --template FILE")
    release = None
    if not sheets and is_graded(course, settings.name):
        release = release_of(course, settings, current_results(course, settings), early)
    say_exported(export_zip(course, settings, template, uploads(course, settings), release))


@click.command()
@options.sheet
@click.argument("file", metavar="[GRADEBOOK]", type=options.PATH, required=False)
@click.option("--gradebook", type=options.PATH, help="The file from Grades > Export.")
@click.option("--column", help="The assignment's name or number. [default: the sheet's name or title]")
def canvas(sheet: str, file: Path | None, gradebook: Path | None, column: str | None) -> None:
    """Fill in one assignment of Canvas's gradebook."""
    from blattwerk.errors import BlattwerkError
    from blattwerk.generator.course.course import Course
    from blattwerk.grader.grading.uploads import uploads
    from blattwerk.grader.platforms.canvas import export_gradebook

    course, gradebook = Course.here(), _one(file, gradebook)
    settings = sheet_with_drafts(course, sheet)
    if gradebook is None:
        raise BlattwerkError("Give the file from Canvas's Grades > Export: --gradebook FILE")
    say_exported(
        export_gradebook(
            course, settings, current_results(course, settings), uploads(course, settings), gradebook, column
        )
    )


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
    from blattwerk.generator.course.course import Course
    from blattwerk.grader.grading.current import is_graded, release_of
    from blattwerk.grader.platforms.handout import export_handout

    course = Course.here()
    settings = sheet_with_drafts(course, sheet)
    is_wanted = is_graded(course, settings.name) if feedback is None else feedback
    results = current_results(course, settings) if is_wanted else None
    if results and results.shows_solutions and not feedback:
        results = None
        say("Note: The feedback holds worked solutions, so it is left out. To hand it out: --feedback")
    release = release_of(course, settings, results, early) if results else None
    with showing_progress() as progress:
        exported = export_handout(course, settings, release, url or "", progress, new_links=new_links)
    say_exported(exported)


@click.command()
@options.sheet
@click.argument("folder", metavar="DIR", type=options.PATH)
@options.unisolated
@options.early
def nbgrader(sheet: str, folder: Path, unisolated: bool, early: bool) -> None:
    """Make an nbgrader course that marks as Blattwerk does.

    DIR is a new folder, or one from an earlier export.
    """
    from importlib.util import find_spec

    from blattwerk.errors import BlattwerkError
    from blattwerk.generator.course.course import Course

    course = Course.here()
    settings = sheet_with_drafts(course, sheet)
    # A mere folder of that name has no origin.
    if not (spec := find_spec("nbgrader")) or not spec.origin:
        raise BlattwerkError(
            "This needs nbgrader in Blattwerk's own Python. "
            "After pipx: pipx inject --include-deps blattwerk nbgrader. "
            "After uv: install again, adding --with-executables-from nbgrader. Else: pip install nbgrader"
        )
    from blattwerk.grader.platforms.nbgrader.course import export_course
    from blattwerk.portal.nbgrader_submissions import copy_hand_ins

    say_exported(export_course(course, settings, folder, unisolated=unisolated, early=early))
    if count := copy_hand_ins(course, settings.name, folder):
        say(f"Hand-ins of the course site, copied into submitted/: {count}")


def _one(argument: Path | None, option: Path | None) -> Path | None:
    if argument and option and argument != option:
        raise click.BadParameter(f"give one file, not both {argument} and {option}.")
    return argument or option


def current_results(course: "Course", sheet: "Sheet", *, update_earlier: bool = True) -> "Results":
    from blattwerk.commands.grading import summarise
    from blattwerk.grader.grading.current import current

    with showing_progress() as progress:
        graded, is_regraded = current(course, sheet, progress, update_earlier=update_earlier)
    if is_regraded:
        say(f"results/{sheet.name} was not up to date, so the sheet was graded again.")
        if graded.changes != []:
            summarise(graded)
    return graded.results


def say_exported(exported: "Exported", most: int = MAX_NAMES) -> None:
    for notice in exported.notices:
        say(f"Note: {notice}")
    for cause, names in exported.listed.items():
        more = f" and {len(names) - most} more" if len(names) > most else ""
        say(f"{cause}: {', '.join(names[:most])}{more}")
    for path, what in exported.written.items():
        say(f"Wrote {shown(path)}: {what}")
