"""A whole course with an invented class, through the same code as a real one."""

import re
import shutil
from pathlib import Path

from blattwerk.demo.exam import run_exam
from blattwerk.demo.simulation import simulate_class
from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.storage import read_text, write_file
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.scaffold import new_course
from blattwerk.generator.release.generate import generate
from blattwerk.generator.release.manifest import FORMATS
from blattwerk.grader.changes import Graded
from blattwerk.grader.grading.options import GradeOptions
from blattwerk.grader.grading.pipeline import grade
from blattwerk.workers import Progress

SHEET = "blatt1"
STUDENTS = 40
SECRET = "demo: this secret is public, so make a real course with blattwerk init"


def run_demo(folder: Path, language: str, progress: Progress) -> Graded:
    if folder.exists() and any(folder.iterdir()):
        _clear(folder)
    write_file(folder / ".demo", b"")  # Empty until the demo is complete.
    new_course(folder, language, students=STUDENTS, secret=SECRET)
    _open_on_the_site(folder)
    course = Course(folder.resolve())
    sheet = course.sheet(SHEET)
    generate(course, sheet, FORMATS, progress=progress)
    inbox = course.root / "inbox"
    for name, data in simulate_class(course, sheet, mishaps=True):
        write_file(inbox / name, data)
    graded = grade(course, sheet, [inbox], GradeOptions(solutions=True, early=True), progress=progress)
    run_exam(course, progress)
    write_file(folder / ".demo", "\n".join(_contents(folder)).encode())
    return graded


def _open_on_the_site(folder: Path) -> None:
    practice = 'practice = ["three_datasets", "averaged_error", "bagging", "simulation"]'
    for path, line in (
        (paths.sheet_file(folder, SHEET), "opens = 2025-01-01"),
        (paths.course_file(folder), practice),
    ):
        example = rf"(?m)^# {line.split()[0]} = .*"
        write_file(path, re.sub(example, line, read_text(path)).encode())


def _contents(folder: Path) -> list[str]:
    """Hash the files that a user may have added or changed, leaving out those that commands regenerate."""
    from hashlib import sha256

    made = (".cache", ".demo", ".lock", "release", "solutions", "results")
    files = (path for path in sorted(folder.rglob("*")) if path.relative_to(folder).parts[0] not in made)
    files = (path for path in files if path.parent != paths.site_root(folder))  # the site's key, but no draft
    return [
        f"{sha256(f.read_bytes()).hexdigest()} {f.relative_to(folder).as_posix()}"
        for f in files
        if f.is_file()
    ]


def _clear(folder: Path) -> None:
    """Empty the folder if it holds an untouched earlier demo. Anything else is refused."""
    listing = folder / ".demo"
    if not listing.is_file() or listing.read_text(encoding="utf-8").splitlines() not in (
        [],
        _contents(folder),
    ):
        raise BlattwerkError(
            f"{folder} holds files that the demo did not make. Remove it, or name another folder."
        )
    for path in folder.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
