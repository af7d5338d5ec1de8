"""Bringing a course from another system."""

from pathlib import Path

import click

from blattwerk.commands import options
from blattwerk.commands.terminal import say
from blattwerk.languages import Language


@click.group("import")
def import_() -> None:
    """A course from another system."""


@import_.command()
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--into", type=options.PATH, help="The course to make or add to. [default: the one you are in]")
@click.option("--language", type=options.LANGUAGE, default="en", help="The language of a new course.")
def nbgrader(folder: Path, into: Path | None, language: Language) -> None:
    """Make sheets and a roster from the nbgrader course in DIR. This runs its nbgrader_config.py."""
    from blattwerk.grader.platforms.nbgrader.course_import import import_course

    done = import_course(folder, into or _usual_place(folder.resolve()), language)
    say(f"Imported into {done.root}")
    say(f"Sheets: {', '.join(done.sheets) or 'none'}.")
    say(f"Students: {done.students}. Manual grades: {done.overrides}.")
    if done.left_over:
        say("Not taken over:")
    for each in dict.fromkeys(done.left_over):
        say(f"  {each}")
    if done.sheets:
        say(f"Run there: blattwerk generate {done.sheets[0]}")
    if done.sheets and done.submitted.is_dir():
        say(f"To mark what nbgrader has collected: blattwerk grade {done.sheets[0]} {done.submitted}")


def _usual_place(old: Path) -> Path:
    """Choose the target without --into: the current course, an empty current folder, or OLD-blattwerk."""
    from blattwerk.generator.course.course import Course

    if course := Course.find():
        return course.root
    return old.with_name(f"{old.name}-blattwerk") if any(Path.cwd().glob("[!.]*")) else Path.cwd()
