"""`import nbgrader`: make sheets, a roster and overrides from an nbgrader course, which stays as it is."""

import json
import shutil
from contextlib import chdir
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path
from zoneinfo import ZoneInfo

import msgspec

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.dates import parse_time
from blattwerk.files.storage import read_text, write_file
from blattwerk.files.tables import csv_bytes
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.privacy import restrict
from blattwerk.generator.course.roster import Student, check_name
from blattwerk.generator.course.scaffold import has_example_roster, new_course
from blattwerk.generator.model.source_notebook import HasAutotests, NbgraderSettings, SourceFolder
from blattwerk.grader.overrides.override import Override
from blattwerk.grader.overrides.table import set_overrides
from blattwerk.grader.platforms.nbgrader.config import CONFIG, NbgraderConfig
from blattwerk.grader.platforms.nbgrader.download import sheet_name
from blattwerk.grader.platforms.nbgrader.old_gradebook import OldGradebook, read_gradebook, student
from blattwerk.languages import Language
from blattwerk.variables import variable_name

NO_TIMEOUT = 3600  # seconds for a cell, where nbgrader waits for ever


@dataclass
class Imported:
    root: Path
    submitted: Path  # nbgrader's folder of submissions
    sheets: list[str] = field(default_factory=list)
    students: int = 0
    overrides: int = 0
    left_over: list[str] = field(default_factory=list)


def import_course(old: Path, root: Path, language: Language) -> Imported:
    """Import into the course at `root`, which is made if there is none. Its own sheets and students stay."""
    old, root = old.resolve(), root.resolve()
    config = NbgraderConfig(old)
    source = old / config.get("CourseDirectory.source_directory", "source")
    folders = sorted(folder for folder in source.glob("*/") if not folder.name.startswith("."))
    if not any(map(_notebooks, folders)):
        raise BlattwerkError(
            f"{source} holds no assignment, such as ps1/problem1.ipynb. Name the folder that has {CONFIG}."
        )
    if root == old:
        raise BlattwerkError(f"nbgrader and Blattwerk both use release/, so {root} cannot hold both courses.")
    settings, book = config.settings(), _gradebook(old, config)
    title = config.get("CourseDirectory.course_id", "") or old.name
    if not paths.course_file(root).exists():
        new_course(root, language, title=title)
    done = Imported(root, old / config.get("CourseDirectory.submitted_directory", "submitted"))
    with Course(root).lock():
        _take_settings(old, settings, done)
        enrolled = _take_students(book, done)
        importer = _Importer(old, Course(root), config, book, enrolled, done)
        for folder in folders:
            importer.take_assignment(folder)
    done.left_over += [*book.left_over, *config.left_over()]
    return done


def _notebooks(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.ipynb") if not path.name.startswith("."))


def _gradebook(old: Path, config: NbgraderConfig) -> OldGradebook:
    """Read the gradebook. Before nbgrader 0.7, students and due dates could be in the settings too."""
    url = config.get("CourseDirectory.db_url", "") or "sqlite:///gradebook.db"
    named = (url.removeprefix("sqlite:///"), Path(url).name) if url.startswith("sqlite:///") else ()
    file = next((old / name for name in named if (old / name).is_file()), None)
    book = read_gradebook(file) if file else OldGradebook()
    if not named:
        book.left_over.append("The gradebook, which is no SQLite file: its students, due dates and grades")
    book.students.extend(map(student, config.get("CourseDirectory.db_students", [])))
    for each in config.get("CourseDirectory.db_assignments", []):
        try:
            if each.get("duedate"):
                book.due.setdefault(each["name"], parse_time(str(each["duedate"]), "UTC"))
        except BlattwerkError as error:
            book.left_over.append(f"The due date of {each['name']}: {error}")
    return book


def _take_settings(old: Path, settings: NbgraderSettings, done: Imported) -> None:
    """Write [nbgrader] into course.toml, with the header and the footer beside the assignments."""
    for key in ("header", "footer"):
        if (name := getattr(settings, key)) and not (old / name).is_file():
            done.left_over.append(f"The {key} {name}, which is missing")
            settings = msgspec.structs.replace(settings, **{key: ""})
        elif name:
            settings = msgspec.structs.replace(settings, **{key: (copy := f"source/{key}.ipynb")})
            if not (done.root / copy).exists():
                write_file(done.root / copy, (old / name).read_bytes())
    usual, present = NbgraderSettings(), Course(done.root).settings.nbgrader
    if present != usual and present != settings:
        raise BlattwerkError(
            "course.toml has other settings under [nbgrader] than this course, and with the wrong delimiters "
            "solutions would be handed out. Import into a new folder: --into DIR"
        )
    if present != settings:
        own = {
            key: value
            for key, value in msgspec.structs.asdict(settings).items()
            if value != getattr(usual, key)
        }
        table = "".join(f"{key} = {_toml(value)}\n" for key, value in own.items())
        file = paths.course_file(done.root)
        write_file(file, f"{read_text(file).rstrip()}\n\n[nbgrader]\n{table}".encode(), durable=True)


def _take_students(book: OldGradebook, done: Imported) -> set[str]:
    """Write the roster, unless the course has one of its own. Returns the ids that it then holds."""
    submitters = (Student(folder.name, folder.name) for folder in sorted(done.submitted.glob("[!.]*/")))
    students: dict[str, Student] = {}
    for each in (*book.students, *submitters):
        try:
            check_name(each.id, "The student")
            if students.setdefault(each.id.casefold(), each).id != each.id:
                raise BlattwerkError(f"The student '{each.id}' differs from another only in letter case.")
        except BlattwerkError as error:
            done.left_over.append(str(error))
    if any(done.root.glob("roster.*")) and not (students and has_example_roster(done.root)):
        enrolled = {each.id for each in Course(done.root).roster}
        if missing := [each.id for each in students.values() if each.id not in enrolled]:
            done.left_over.append(f"Students who are not in this course's roster: {', '.join(missing)}")
        return enrolled
    if not students:
        done.left_over.append("Students: the course names none. Add them to roster.csv")
    rows = [[each.id, each.name, each.email, each.lms_id] for each in students.values()]
    write_file(done.root / "roster.csv", csv_bytes([["id", "name", "email", "lms_id"], *rows]), durable=True)
    restrict(done.root / "roster.csv", 0o077)
    done.students = len(rows)
    return {each.id for each in students.values()}


@dataclass(frozen=True)
class _Importer:
    old: Path
    course: Course
    config: NbgraderConfig
    book: OldGradebook
    enrolled: set[str]
    done: Imported

    def take_assignment(self, folder: Path) -> None:
        """Make a sheet of an assignment. If one notebook is unusable, skip all, or the total would be off."""
        root, name = self.course.root, sheet_name(folder.name)
        copy, file = paths.source_root(root) / name, paths.sheet_file(root, name)
        rules = self._rules(folder.name)
        if not _notebooks(folder) or copy.exists() or file.exists():
            why = f"this course already has '{name}'" if _notebooks(folder) else "it has no notebook"
            self.done.left_over.append(f"The assignment {folder.name}: {why}")
            return
        try:
            ignored = shutil.ignore_patterns(*self.course.settings.nbgrader.ignore, ".*")
            shutil.copytree(folder, copy, ignore=ignored, ignore_dangling_symlinks=True)
            entries = [self._entry(path, folder) for path in _notebooks(copy)]
            write_file(file, "\n".join([*rules, *entries, ""]).encode(), durable=True)
            self.course.sheet(name)
        except (BlattwerkError, OSError) as error:
            shutil.rmtree(copy, ignore_errors=True)
            file.unlink(missing_ok=True)
            self.done.left_over.append(f"The assignment {folder.name}: {error}")
            return
        self.done.sheets.append(name)
        self._take_grades(folder.name, name)

    def _rules(self, assignment: str) -> list[str]:
        """The lines of a sheet's file that come before its notebooks."""
        lines = [f"title = {_toml(assignment)}"]
        if due := self.book.due.get(assignment):
            lines.append(f"due = {self._time(due)}")
        if self.config.get("LateSubmissionPlugin.penalty_method", "none") == "zero":
            lines += ["", "[late]", "per_day = 1"]
        granted = {id: time for (name, id), time in self.book.extensions.items() if name == assignment}
        if extensions := [
            f"{_toml(id)} = {self._time(t)}" for id, t in granted.items() if id in self.enrolled
        ]:
            lines += ["", "[extensions]", *extensions]
        if (seconds := self.config.get("Execute.timeout", 30)) != 30:
            seconds = min(seconds, NO_TIMEOUT) if seconds and seconds > 0 else NO_TIMEOUT
            lines += [
                "",
                "[limits]",
                f"cell_seconds = {seconds}",
                f"notebook_seconds = {max(300, 10 * seconds)}",
            ]
        return lines

    def _time(self, time: datetime) -> str:
        return time.astimezone(ZoneInfo(self.course.settings.timezone)).isoformat(timespec="seconds")

    def _entry(self, path: Path, folder: Path) -> str:
        name = path.relative_to(self.course.root).as_posix()
        sources = SourceFolder(self.course.root, self.course.settings.nbgrader)
        try:
            sources.read(name)
        except HasAutotests:
            if not find_spec("nbgrader"):
                raise
            self._expand_autotests(path, folder)
            sources.read(name)
        sources.paths(name)  # This checks the files beside it.
        return f"\n[[exercise]]\nnotebook = {_toml(name)}"

    def _expand_autotests(self, path: Path, folder: Path) -> None:
        """Let nbgrader write the tests into the copy. It runs the solution in a kernel for that."""
        import nbformat
        from nbgrader.preprocessors import InstantiateTests

        try:
            with chdir(self.old):
                notebook = nbformat.read(path, 4)  # type: ignore[no-untyped-call]
                expand = InstantiateTests(config=self.config.traits)
                notebook, _ = expand.preprocess(notebook, {"metadata": {"path": str(path.parent)}})
        except Exception as error:
            raise BlattwerkError(
                f"nbgrader cannot expand the autotests of {folder / path.name}: {error!r}"
            ) from error
        nbformat.write(notebook, path)  # type: ignore[no-untyped-call]

    def _take_grades(self, assignment: str, name: str) -> None:
        """Manual grades become overrides. `generate` will number the sheet's exercises in order."""
        cells = {
            (Path(entry.use).stem, cell.grade_id): (variable_name(number, part), cell.points)
            for number, entry in enumerate(self.course.sheet(name).entries, 1)
            for part, cell in self.course.notebooks.read(entry.use).graded.items()
        }
        overrides = []
        for grade in (grade for grade in self.book.grades if grade.assignment == assignment):
            variable, most = cells.get((grade.notebook, grade.cell), ("", Fraction(0)))
            points, whose = (
                Fraction(str(round(grade.points, 2))),
                f"{grade.student} for {grade.cell} in {name}",
            )
            if variable and grade.student in self.enrolled:
                overrides.append(
                    Override(grade.student, variable, max(Fraction(0), min(points, most)), grade.comment)
                )
                if not 0 <= points <= most:
                    self.done.left_over.append(
                        f"Points outside 0 to {float(most):g}: {grade.points:g} of {whose}"
                    )
            elif points or grade.comment:
                self.done.left_over.append(f"The manual grade of {whose}")
        if overrides:
            set_overrides(self.course.root, name, overrides)
        self.done.overrides += len(overrides)


def _toml(value: object) -> str:
    """JSON spells texts, lists and truth values as TOML does."""
    return json.dumps(value, ensure_ascii=False)
