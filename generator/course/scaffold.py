"""A new course and a new exercise, each working from the start."""

import json
import re
import secrets
from pathlib import Path

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.storage import read_text, write_file
from blattwerk.generator.course.privacy import restrict, start_private
from blattwerk.generator.course.templates import BUILT_IN, Templates
from blattwerk.generator.model.library import Library
from blattwerk.languages import LANGUAGES

EXAMPLE_STUDENTS = 5
# The subjects that have a term of sheets in templates/course/, with their titles and an exercise to practise.
SUBJECTS = {
    "machine_learning": {"de": "Maschinelles Lernen", "en": "Machine Learning", "practice": "three_datasets"},
    "mathematics": {"de": "Mathematik 1", "en": "Mathematics 1", "practice": "linear_system"},
}


def new_course(
    folder: Path,
    language: str,
    *,
    students: int = EXAMPLE_STUDENTS,
    secret: str | None = None,
    title: str = "",
    subject: str = "machine_learning",
) -> list[str]:
    """Create a course, and return the names of its sheets. An existing secret, roster or sheet stays.

    A course with a `title` of its own gets no example sheets and no example roster.
    """
    if paths.course_file(folder).exists():
        raise BlattwerkError(f"{folder} already is a course. Choose another folder.")
    if subject not in SUBJECTS:
        raise BlattwerkError(f"There are no sheets for '{subject}'. Choose {' or '.join(SUBJECTS)}.")
    examples = () if title else (BUILT_IN / "course" / subject).glob("*.j2")
    sheets = sorted(path.name.split(".")[0] for path in examples)
    files = {f"sheets/{sheet}.toml": f"{subject}/{sheet}.toml" for sheet in sheets}  # with their templates
    if not title and not (folder / "roster.xlsx").exists():
        files["roster.csv"] = "roster.csv"
    files["course.toml"] = "course.toml"
    context = {
        "language": language,
        "students": students,
        "title": json.dumps(title or SUBJECTS[subject][language], ensure_ascii=False),
        "practice": SUBJECTS[subject]["practice"],
    }
    is_empty = not any(path.name != ".git" for path in folder.glob("*"))
    folder.mkdir(parents=True, exist_ok=True)
    start_private(folder, is_empty=is_empty)
    if not (file := paths.secret_file(folder)).exists():
        write_file(file, f"{secret or secrets.token_hex(16)}\n".encode(), durable=True)
    templates = Templates()
    for name, template in files.items():
        if not (folder / name).exists():
            write_file(
                folder / name, templates.render(f"course/{template}.j2", **context).encode(), durable=True
            )
    for private in (file, *folder.glob("roster.*")):
        restrict(private, 0o077)
    return sheets


def has_example_roster(root: Path) -> bool:
    """Whether the roster is still the invented one of `init`, and no sheet was issued to it."""
    examples = (
        Templates().render("course/roster.csv.j2", language=each, students=EXAMPLE_STUDENTS)
        for each in LANGUAGES
    )
    is_example = (root / "roster.csv").is_file() and read_text(root / "roster.csv") in examples
    return is_example and not paths.issued_file(root, "any").parent.exists()


def new_exercise(root: Path, name: str) -> Path:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,59}", name):
        raise BlattwerkError(f"'{name}' is no name for an exercise. Use small letters, digits and _.")
    folder = paths.exercises_root(root) / name
    if folder.exists():
        raise BlattwerkError(f"{folder} is already there. Choose another name.")
    if name in Library(folder.parent).folders:
        raise BlattwerkError(
            f"There is an exercise '{name}' already, which sheets may use. Choose another name."
        )
    for language in LANGUAGES:
        write_file(folder / f"{language}.md", (BUILT_IN / "exercise" / f"{language}.md").read_bytes())
    write_file(folder / "exercise.py", Templates().render("exercise/exercise.py.j2").encode())
    return folder
