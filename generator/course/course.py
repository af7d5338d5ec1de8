"""A course folder: its settings, sheets, roster, exercises and templates."""

import re
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from pathlib import Path

from blattwerk.errors import BlattwerkError, naming, suggest
from blattwerk.files import dates, paths
from blattwerk.files.storage import read_text
from blattwerk.generator.course import settings
from blattwerk.generator.course.groups import with_one_spelling
from blattwerk.generator.course.privacy import keep_private
from blattwerk.generator.course.roster import Student, read_roster
from blattwerk.generator.course.settings import CourseSettings, Sheet
from blattwerk.generator.course.sheet_file import read_sheet
from blattwerk.generator.course.templates import Templates, read_toml
from blattwerk.generator.model.library import Library
from blattwerk.generator.model.source_notebook import SourceFolder
from blattwerk.languages import LANGUAGES, Language


class Course:
    def __init__(self, root: Path) -> None:
        self.root = root
        table = read_toml(paths.course_file(root))
        if (language := str(table.get("language", "de")).lower()) not in LANGUAGES:
            raise BlattwerkError(f"course.toml: there is no language '{language}'. Choose de or en.")
        self.settings = settings.convert(table | {"language": language}, CourseSettings, "course.toml")
        with naming("course.toml"):
            dates.time_zone(self.settings.timezone)
        self.templates = Templates(paths.templates_root(root))
        self.notebooks = SourceFolder(root, self.settings.nbgrader)
        self.library = Library(paths.exercises_root(root), paths.lib_root(root), self.notebooks)

    def __reduce__(self) -> tuple[type["Course"], tuple[Path]]:
        """Pickle only the folder, so that a worker process opens the course anew."""
        return Course, (self.root,)

    @staticmethod
    def find() -> "Course | None":
        """The course that the working folder lies in."""
        for folder in (Path.cwd(), *Path.cwd().parents):
            if paths.course_file(folder).is_file():
                return Course(folder)
        return None

    @staticmethod
    def here() -> "Course":
        if course := Course.find():
            return course
        raise BlattwerkError("There is no course.toml here. Go to a course, or make one: blattwerk init DIR")

    @cached_property
    def secret(self) -> str:
        """The seed of all variants and links: `secret` in course.toml, or else the text of secret.txt."""
        file = paths.secret_file(self.root)
        if secret := self.settings.secret or (read_text(file).strip() if file.exists() else ""):
            return secret
        raise BlattwerkError(
            f"{file.name} is missing or empty. It is kept out of git, so copy it from the course's owner or "
            "a backup. Only if nothing was handed out yet, write 30 or more random characters into a new one."
        )

    @cached_property
    def roster(self) -> tuple[Student, ...]:
        return with_one_spelling(read_roster(self.root, self.settings.roster), self.settings)

    def language(self, student: Student) -> Language:
        return student.language or self.settings.language

    def has_submissions(self, sheet: str) -> bool:
        return any(paths.submissions_folder(self.root, sheet).glob("*"))

    def sheet_names(self) -> list[str]:
        return paths.sheet_names(self.root)

    def sheet(self, name: str) -> Sheet:
        """The sheet of that name, which may be spelt as its file: sheets/NAME.toml."""
        name = re.sub(r"^(\.[/\\])?sheets[/\\]|\.toml$", "", name)
        if name not in (names := self.sheet_names()):
            raise BlattwerkError(f"There is no sheet '{name}' in sheets/. {suggest(name, names)}")
        sheet = read_sheet(self.root, name, self.settings, self.library)
        if sheet.category and sheet.category not in (known := self.settings.categories):
            raise BlattwerkError(
                f"{paths.label(paths.sheet_file, name)} has the category '{sheet.category}', but course.toml "
                f"has no [categories.{sheet.category}]. {suggest(sheet.category, known) if known else ''}"
            )
        return sheet

    def decisions_lock(self) -> AbstractContextManager[object]:
        """Hold it while a table in overrides/ changes. It is not the course's, so grading delays no TA."""
        from filelock import FileLock

        return FileLock(paths.decisions_lock_file(self.root))

    @contextmanager
    def lock(self) -> Iterator[None]:
        """Hold the course's lock while records change. The system frees it when a process dies."""
        from filelock import FileLock, Timeout

        keep_private(self.root, has_secret=self.settings.secret is not None)
        lock = FileLock(paths.lock_file(self.root))
        try:
            lock.acquire(timeout=1)
        except Timeout:
            print("Waiting for another blattwerk command in this course …", file=sys.stderr)
            lock.acquire()
        try:
            yield
        finally:
            lock.release()
