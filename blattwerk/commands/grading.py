"""The command `grade`, and the summary that it prints."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from blattwerk.commands import options
from blattwerk.commands.terminal import say, showing_progress

if TYPE_CHECKING:
    from blattwerk.generator.course.course import Course
    from blattwerk.grader.changes import Graded
    from blattwerk.grader.results import Results, StudentResult
    from blattwerk.portal.exports import Exports

MAX_LINES = 40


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
    from blattwerk.grader.grading import pipeline as grading
    from blattwerk.grader.grading.current import update_earlier_sheets
    from blattwerk.grader.grading.options import GradeOptions
    from blattwerk.workers import keep_imports

    keep_imports()
    course = Course.here()
    chosen = GradeOptions(solutions, unisolated, dry_run, early, everyone=everyone)
    when = stored_time(time, course.settings.timezone, end_of_day=True) if time else None
    _leave_the_processor_to_the_site(course)
    settings = course_exports(course).sheet(sheet, dry_run=dry_run)
    with showing_progress() as progress:
        if not dry_run:
            update_earlier_sheets(course, settings, progress)
        graded = grading.grade(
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


def course_exports(course: "Course | None" = None) -> "Exports":
    """Return the course's `Exports`, reporting to the terminal. Every command that reads marks uses this."""
    from blattwerk.generator.course.course import Course
    from blattwerk.portal.exports import Exports

    def note(text: str) -> None:
        say(f"Note: {text}")

    def regraded(graded: "Graded") -> None:
        say(f"results/{graded.results.sheet} was not up to date, so the sheet was graded again.")
        if graded.changes != []:
            summarise(graded)

    return Exports(course or Course.here(), note=note, regraded=regraded, progress=showing_progress)


def _leave_the_processor_to_the_site(course: "Course") -> None:
    from blattwerk.files.paths import site_root

    if site_root(course.root).exists():
        from blattwerk.background import lower_priority

        lower_priority()


def summarise(graded: "Graded") -> None:
    from blattwerk.grader.changes import HEADING

    results = graded.results
    for notice in graded.notices:
        say(f"Note: {notice}")
    _section(HEADING, [str(change) for change in graded.changes or ()], None)
    for state in ("problem", "superseded", "ignored"):
        lines = [f"{file.file}: {file.reason}" for file in results.files if file.state == state]
        _section("Problems" if state == "problem" else state.capitalize(), lines, MAX_LINES)
    _say_waiting(results)
    if graded.changes == []:
        say("No mark changed since the last grading.")
    _say_counts(results)


def _say_waiting(results: "Results") -> None:
    waiting = {id: student for id, student in results.students.items() if student.status == "review"}
    _section("Needs a person", [f"{id}: {_why(student)}" for id, student in waiting.items()], MAX_LINES)
    parts = (part for student in waiting.values() for part in student.parts.values())
    if any(part.needs_isolation and part.needs_a_person for part in parts):
        say("Some code could not be isolated here. If you trust it, run it with --unisolated.")


def _say_counts(results: "Results") -> None:
    files = Counter(file.state for file in results.files)
    students = Counter(student.status for student in results.students.values())
    say(
        "Files: "
        + ", ".join(
            f"{files[s]} {s.replace('problem', 'with a problem')}"
            for s in ("graded", "superseded", "problem", "ignored")
        )
        + "."
    )
    say("Students: " + ", ".join(f"{students[s]} {s}" for s in ("graded", "review", "missing")) + ".")
    if results.similar:
        say(f"To look into on the review page, answers that fit a classmate's sheet: {len(results.similar)}")


def _section(title: str, lines: Sequence[str], most: int | None) -> None:
    if lines:
        say(f"{title}:")
        for line in lines[:most]:
            say(f"  {line}")
        if most and len(lines) > most:
            say(f"  … and {len(lines) - most} more, all in results.json")


def _why(student: "StudentResult") -> str:
    open_parts = [(name, part) for name, part in student.parts.items() if part.needs_a_person]
    causes: dict[str, list[str]] = {}
    for name, part in open_parts:
        causes.setdefault(
            "The answer changed after it was overridden." if part.override else part.reason, []
        ).append(name)
    return student.reason or " ".join(f"{', '.join(names)}: {cause}" for cause, names in causes.items())
