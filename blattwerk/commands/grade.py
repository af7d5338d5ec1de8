"""The command `grade`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from blattwerk.commands import options
from blattwerk.commands.exports import course_exports
from blattwerk.commands.grade_summary import summarise
from blattwerk.commands.terminal import say, showing_progress

if TYPE_CHECKING:
    from blattwerk.generator.course.course import Course


@click.command()
@options.sheet
@click.argument("paths", metavar="[PATH]...", type=options.PATH, nargs=-1)
@click.option(
    "--solutions", is_flag=True, help="Put worked solutions in the feedback, once nobody can hand in."
)
@click.option("--worksheet", type=options.PATH, help="Moodle's grading worksheet, for names and times.")
@click.option(
    "--time",
    metavar="'2027-01-15 23:59'",
    help="When undated files were handed in: those in PATH, or without PATH all that are held.",
)
@click.option("--dry-run", is_flag=True, help="Show what would change, and write nothing.")
@click.option("--all", "everyone", is_flag=True, help="Mark again even those whose results still hold.")
@options.early
@options.unisolated
@options.workers
def grade(
    sheet: str,
    paths: tuple[Path, ...],
    solutions: bool,
    worksheet: Path | None,
    time: str | None,
    dry_run: bool,
    everyone: bool,
    early: bool,
    unisolated: bool,
    workers: int | None,
) -> None:
    """Take submissions in, and bring all marks up to date.

    Each PATH is a folder, a zip or a notebook.
    """
    from blattwerk.files.dates import stored_time
    from blattwerk.generator.course.course import Course
    from blattwerk.grader.grading import pipeline
    from blattwerk.grader.grading.current import update_earlier_sheets
    from blattwerk.grader.grading.options import GradeOptions
    from blattwerk.workers import keep_imports

    keep_imports()
    course = Course.here()
    chosen = GradeOptions(solutions, unisolated, dry_run, early, everyone=everyone)
    when = stored_time(time, course.settings.timezone, end_of_day=True) if time else None
    _lower_priority_beside_a_site(course)
    settings = course_exports(course).sheet(sheet, dry_run=dry_run)
    with showing_progress() as progress:
        if not dry_run:
            update_earlier_sheets(course, settings, progress)
        graded = pipeline.grade(
            course,
            settings,
            paths,
            chosen,
            worksheet=worksheet,
            time=when,
            workers=workers,
            progress=progress,
        )
    summarise(graded)
    if dry_run:
        say("This was a dry run. Nothing was written.")
    else:
        say(f"The grades, the feedback and the report are in results/{settings.name}/.")
        if graded.results.problems or any(s.status == "review" for s in graded.results.students.values()):
            say(f"To settle what needs a person: blattwerk review {settings.name}")


def _lower_priority_beside_a_site(course: "Course") -> None:
    from blattwerk.files.paths import site_root

    if site_root(course.root).exists():
        from blattwerk.background import lower_priority

        lower_priority()
