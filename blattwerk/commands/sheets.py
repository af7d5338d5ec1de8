"""The commands that set up a course and its sheets: `demo`, `init`, `generate` and `key`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from blattwerk.commands import options
from blattwerk.commands.terminal import say, say_notes, showing_progress
from blattwerk.languages import Language

if TYPE_CHECKING:
    from blattwerk.grader.results import Results


@click.command()
@click.argument("folder", metavar="[DIR]", type=options.PATH, default="demo")
@options.language
def demo(folder: Path, language: Language) -> None:
    """Run a whole course with simulated students."""
    from blattwerk.commands.grade_summary import summarise
    from blattwerk.demo.course import SHEET, run_demo
    from blattwerk.demo.exam import EXAM

    with showing_progress() as progress:
        graded = run_demo(folder, language, progress)
    summarise(graded)
    student = min(graded.results.students)
    say(f"\nAll of these students are invented. Open, in {folder}:")
    say(f"  release/{SHEET}/{student}/{SHEET}.pdf          a personal sheet; the notebook lies beside it")
    say(f"  results/{SHEET}/feedback/{student}.html       that student's feedback")
    say(f"  results/{SHEET}/grades.csv               the grades")
    say(f"  results/{SHEET}/report.html              how the class did")
    say(f"To settle what needs a person, and see the similar answers, run there: blattwerk review {SHEET}")
    say(f"The class also sat an exam: release/{EXAM}-print.pdf was printed, and scans/ came back.")
    say(f"To sort its pages, mark its boxes and set its grades, run there: blattwerk review {EXAM}")
    _say_how_to_visit(folder, graded.results)


def _say_how_to_visit(folder: Path, results: "Results") -> None:
    from blattwerk.portal.links import PORT, Person, update_links

    links = update_links(folder, f"http://127.0.0.1:{PORT}")
    say("For the course site, run there: blattwerk serve. Then open:")
    for status, whom in (("missing", "who has yet to hand in"), ("graded", "who has feedback")):
        id = min(id for id, student in results.students.items() if student.status == status)
        say(f"  {links.link(Person('student', id))}   as the invented student {id}, {whom}")
    say(f"  {links.link(Person('staff', 'staff'))}   as a TA")


@click.command()
@click.argument("folder", metavar="DIR", type=options.PATH)
@options.language
@click.option("--subject", default="machine_learning", help="Of the sheets: machine_learning or mathematics.")
def init(folder: Path, language: Language, subject: str) -> None:
    """Make a course with an example roster and a term of sheets."""
    from blattwerk.generator.course.scaffold import new_course

    sheets = new_course(folder, language, subject=subject)
    say(f"Made the course {folder}, with the sheets {', '.join(sheets)}. Its students are invented.")
    say(f"Go there and run: blattwerk generate {sheets[0]}")


@click.command()
@options.sheet
@click.option("--format", default="ipynb,md,tex,pdf", help="Any of ipynb, md, tex, pdf and html.")
@click.option("--reissue", is_flag=True, help="Draw new variants of changed exercises.")
@click.option(
    "--rename",
    multiple=True,
    metavar="OLD=NEW",
    help="A part, given or option has a new name since it was issued.",
)
@click.option(
    "--boxes", is_flag=True, help="Leave boxes for answering on paper. With --print, they can be scanned."
)
@click.option("--print", "print_file", is_flag=True, help="Also one PDF for the class, and a key.")
@options.workers
def generate(
    sheet: str,
    format: str,
    reissue: bool,
    rename: tuple[str, ...],
    boxes: bool,
    print_file: bool,
    workers: int | None,
) -> None:
    """Issue variants, and write each student's sheet and solution."""
    from blattwerk.generator.course.course import Course
    from blattwerk.generator.issue.renames import parse_renames
    from blattwerk.generator.release import generate as release
    from blattwerk.workers import keep_imports

    keep_imports()
    course = Course.here()
    settings = course.sheet(sheet)
    if any(entry.is_notebook for entry in settings.entries):
        from blattwerk.grader.source_notebooks.check_solutions import check_solutions

        say_notes(*dict.fromkeys(check_solutions(course, settings)))
    with showing_progress() as progress:
        done = release.generate(
            course,
            settings,
            release.parse_formats(format),
            reissue=reissue,
            renames=parse_renames(rename),
            boxes=boxes,
            print_file=print_file,
            workers=workers,
            progress=progress,
        )
    name = settings.name
    say_notes(*done.notices)
    say(f"Sheets: {done.written} written, {done.students - done.written} up to date.")
    if settings.exam:
        say("Keep release/ and solutions/ to yourself. Back up issued/: no scan can be read without it.")
    elif settings.duration:
        say("Keep release/ and solutions/ to yourself: students take this test on the site. Back up issued/.")
    else:
        say(f"Hand out release/{name}/. Keep solutions/{name}/ to yourself, and back up issued/.")
    if print_file:
        say(f"Print release/{name}-print*.pdf on both sides. The key is solutions/{name}-key.pdf.")
    if settings.exam and print_file:
        say(f"For the invigilators: release/{name}-invigilators.pdf and release/{name}-extra.pdf.")
    elif settings.exam:
        say(f"For the papers, run: blattwerk generate {name} --print")


@click.command()
@options.sheet
def key(sheet: str) -> None:
    """Print the answer key as JSON."""
    import json

    from blattwerk.generator.course.course import Course
    from blattwerk.generator.issue.answer_key import answer_key

    course = Course.here()
    students = answer_key(course, course.sheet(sheet))
    lines = [f"{json.dumps(id)}: {json.dumps(items)}" for id, items in students]
    print('{"students": {', ",\n".join(lines), "}}", sep="\n")
