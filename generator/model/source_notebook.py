"""An nbgrader source notebook: its cells, what students get of each, and the files beside it."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from fractions import Fraction
from functools import cached_property
from pathlib import Path
from typing import Any, Literal
from unicodedata import normalize

import msgspec

from blattwerk.errors import BlattwerkError, naming
from blattwerk.files.storage import read_text
from blattwerk.generator.model.file_texts import texts_in

MAX_FILES = 500
MAX_FILES_MB = 500
GIVENS_ID = "blattwerk-givens"

# `answer` is checked by later tests, and `manual` is an answer that a person marks.
CellRole = Literal["plain", "locked", "givens", "answer", "test", "manual", "task"]

_GIVENS = re.compile(r"^\s*#+ *DRAW GIVENS\s*$", re.MULTILINE)
# A scanned or typeset solution shows only in its name. Code of that name may be for students to fill in.
_NAMED_SOLUTION = re.compile(r"(?i)(?<![a-z])((muster)?l(ö|oe|o)sung|solution).*\.(pdf|docx?|odt|html)$")
_TELLING_LENGTH = 30  # letters and digits
_NO_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())
_NOT_FOR_STUDENTS = ("course.toml", "secret.txt", "nbgrader_config.py", "gradebook.db")


class HasAutotests(BlattwerkError):
    """A notebook's AUTOTEST lines are not expanded yet."""


class NbgraderSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """The table [nbgrader] of course.toml. The defaults are nbgrader's."""

    header: str = ""  # a notebook whose cells go before those of every source notebook
    footer: str = ""
    code_stub: str = "# YOUR CODE HERE\nraise NotImplementedError()"
    text_stub: str = "YOUR ANSWER HERE"
    begin_solution: str = "BEGIN SOLUTION"
    end_solution: str = "END SOLUTION"
    begin_hidden_tests: str = "BEGIN HIDDEN TESTS"
    end_hidden_tests: str = "END HIDDEN TESTS"
    begin_mark_scheme: str = "BEGIN MARK SCHEME"
    end_mark_scheme: str = "END MARK SCHEME"
    autotest: str = "AUTOTEST"
    enforce_metadata: bool = True  # refuse a region in a cell of the wrong type
    ignore: tuple[str, ...] = (".ipynb_checkpoints", "*.pyc", "__pycache__", "feedback")
    include: tuple[str, ...] = ("*",)
    ignore_stderr: str = ""  # a regular expression for output on stderr that fails no test

    def __post_init__(self) -> None:
        try:
            re.compile(self.ignore_stderr)
        except re.error as error:
            raise ValueError(f"`ignore_stderr` is no regular expression: {error}") from error


@dataclass(frozen=True)
class SourceCell:
    kind: str  # code, markdown or raw
    role: CellRole
    grade_id: str
    points: Fraction
    solved: str  # as its author wrote it
    restored: str  # without solutions but with hidden tests, as it replaces a student's locked cell
    handed_out: str
    hidden_lines: frozenset[int]  # of `restored`, counted from 1
    stored: Mapping[str, Any] = field(compare=False)  # its JSON

    @property
    def is_locked(self) -> bool:
        return self.role not in ("plain", "answer", "manual")

    @property
    def is_answer_in_code(self) -> bool:
        return self.kind == "code" and self.role in ("answer", "manual")

    @property
    def is_part(self) -> bool:
        """A test without points still gives feedback, but no person is asked to award 0 of 0."""
        return self.role == "test" or (self.role in ("manual", "task") and self.points > 0)


@dataclass(frozen=True, eq=False)
class SourceNotebook:
    path: Path
    cells: tuple[SourceCell, ...]
    metadata: Mapping[str, Any]
    settings: NbgraderSettings

    @cached_property
    def graded(self) -> dict[str, SourceCell]:
        """The graded cells by part name, which is the cell's id as a Python name."""
        parts: dict[str, SourceCell] = {}
        for cell in (cell for cell in self.cells if cell.is_part):
            name = re.sub(r"\W", "_", cell.grade_id, flags=re.ASCII)
            name = name if name.isidentifier() else f"cell_{name}"
            while name.lower() in map(str.lower, parts):
                name += "_"
            parts[name] = cell
        return parts

    @property
    def is_personal(self) -> bool:
        return any(cell.role == "givens" for cell in self.cells)

    @cached_property
    def by_id(self) -> dict[str, SourceCell]:
        return {cell.grade_id: cell for cell in self.cells if cell.grade_id}

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The files beside the notebook, by their path from its folder. The tests see all of them."""
        return {name: path.read_bytes() for name, path in files_beside(self.path, self.settings).items()}

    @cached_property
    def withheld(self) -> list[str]:
        """The files that hold a solution or a hidden test, such as a backup, a PDF or a zip of a notebook."""
        return [
            name
            for name, data in self.files.items()
            if _NAMED_SOLUTION.search(normalize("NFC", name))
            or any(mark.encode() in data for mark in self._delimiters)  # however large the file is
            or any(map(self._gives_away, texts_in(data)))
        ]

    @property
    def _delimiters(self) -> tuple[str, ...]:
        return self.settings.begin_solution, self.settings.begin_hidden_tests, self.settings.begin_mark_scheme

    def _gives_away(self, text: str) -> bool:
        """Whether a text has a region's delimiter, nbgrader's metadata, or a whole answer of the author's."""
        spaced = " ".join(text.split())
        if any(mark in spaced for mark in self._delimiters) or ("nbgrader" in text and "grade_id" in text):
            return True
        letters = _letters(text) if self._model_answers else b""
        return any(answer in letters for answer in self._model_answers)

    @cached_property
    def _model_answers(self) -> list[bytes]:
        """Those that are too long to match by chance, and that the handout does not show anyway."""
        handed_out = _letters("".join(cell.handed_out for cell in self.cells))
        answers = (_letters(cell.solved) for cell in self.cells if cell.role in ("answer", "manual"))
        return [each for each in answers if len(each) >= _TELLING_LENGTH and each not in handed_out]

    def lead_up(self, cell: SourceCell) -> tuple[SourceCell, ...]:
        """The cells between the previous graded cell and this one."""
        return self._lead_ups[cell.grade_id]

    def tested_by(self, test: SourceCell) -> list[SourceCell]:
        """The answer cells that lead up to a test, or else the last one before it."""
        return self._tested[test.grade_id]

    @cached_property
    def _tested(self) -> dict[str, list[SourceCell]]:
        found, earlier = {}, list[SourceCell]()
        for cell in self.graded.values():
            own = [each for each in self.lead_up(cell) if each.is_answer_in_code]
            found[cell.grade_id] = own or earlier[-1:]
            earlier += [*own, cell] if cell.is_answer_in_code else own
        return found

    @cached_property
    def _lead_ups(self) -> dict[str, tuple[SourceCell, ...]]:
        found, start = {}, 0
        for at, cell in enumerate(self.cells):
            if cell.is_part:
                found[cell.grade_id], start = self.cells[start:at], at + 1
        return found


@dataclass(frozen=True)
class SourceFolder:
    """Opens a course's source notebooks by their path from its `root`."""

    root: Path
    settings: NbgraderSettings

    def read(self, name: str) -> SourceNotebook:
        if name not in self._read:
            self._read[name] = self._notebook(name)
        return self._read[name]

    @cached_property
    def _read(self) -> dict[str, SourceNotebook]:
        return {}

    def _notebook(self, name: str) -> SourceNotebook:
        cells: list[SourceCell] = []
        stored = {each: _load(self._path(each), each) for each in self._names(name)}
        for each, notebook in stored.items():
            for number, cell in enumerate(notebook["cells"], 1):
                if cell["cell_type"] == "code":
                    _refuse_autotests("".join(cell["source"]), self.settings, f"{each}, cell {number}")
                with naming(f"{each}, cell {number}"):
                    cells.append(_cell(cell, self.settings, cells))
        return SourceNotebook(self._path(name), tuple(cells), stored[name]["metadata"], self.settings)

    def paths(self, name: str) -> list[Path]:
        """Every file that the notebook's handout and marks depend on."""
        return [*map(self._path, self._names(name)), *files_beside(self._path(name), self.settings).values()]

    def fingerprint(self, name: str) -> str:
        digest = hashlib.sha256(msgspec.json.encode(self.settings))
        for path in self.paths(name):
            digest.update(os.path.relpath(path, self.root).encode() + b"\0" + path.read_bytes())
        return digest.hexdigest()

    def _names(self, name: str) -> list[str]:
        return [each for each in (self.settings.header, name, self.settings.footer) if each]

    def _path(self, name: str) -> Path:
        if not (path := self.root / name).is_file():
            raise BlattwerkError(f"There is no notebook {name}. Its path starts in the course's folder.")
        return path


def _letters(text: str) -> bytes:
    """Only a text's letters and digits, which an export to PDF or HTML leaves as they are."""
    return normalize("NFKD", text).encode("ascii", "ignore").translate(None, _NO_LETTERS)


def is_notebook(name: str) -> bool:
    """Whether an exercise's name is the path of a source notebook."""
    return name.endswith(".ipynb")


def files_beside(notebook: Path, settings: NbgraderSettings) -> dict[str, Path]:
    """All files in and below the notebook's folder, except notebooks, hidden files and ignored ones."""
    found: dict[str, Path] = {}
    for path in _walk(notebook.parent, (*settings.ignore, "*.ipynb", ".*")):
        if path.name in _NOT_FOR_STUDENTS:
            raise BlattwerkError(
                f"The files beside {notebook.name} go to students, and {path} is one of them. "
                "Move the notebook and its files into a folder of their own, such as source/ps1/."
            )
        if path.is_file() and any(fnmatchcase(path.name, pattern) for pattern in settings.include):
            found[path.relative_to(notebook.parent).as_posix()] = path
    if len(found) > MAX_FILES or sum(path.stat().st_size for path in found.values()) > MAX_FILES_MB * 2**20:
        raise BlattwerkError(
            f"{notebook.parent} holds more than {MAX_FILES} files or {MAX_FILES_MB} MB, and every student "
            "would get a copy. Name what is not needed in `ignore` under [nbgrader] in course.toml."
        )
    return found


def _walk(folder: Path, ignored: tuple[str, ...]) -> Iterator[Path]:
    def wanted(names: list[str]) -> list[str]:
        return sorted(name for name in names if not any(fnmatchcase(name, each) for each in ignored))

    for parent, below, names in os.walk(folder):
        below[:] = wanted(below)
        yield from (Path(parent, name) for name in wanted(names))


class _CellSchema(msgspec.Struct):
    cell_type: Literal["code", "markdown", "raw"]
    source: str | list[str]
    metadata: dict[str, Any] = {}


class _NotebookSchema(msgspec.Struct):
    cells: list[_CellSchema]
    metadata: dict[str, Any] = {}


def _load(path: Path, name: str) -> dict[str, Any]:
    try:
        notebook: dict[str, Any] = json.loads(read_text(path))
        msgspec.convert(notebook, _NotebookSchema)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise BlattwerkError(f"{name} is no Jupyter notebook of format 4: {error}.") from error
    kernel = notebook.setdefault("metadata", {}).get("kernelspec")
    if isinstance(kernel, dict) and (language := str(kernel.get("language", "python"))).lower() != "python":
        raise BlattwerkError(f"{name} is written in {language}, and Blattwerk runs only Python.")
    return notebook


def _cell(stored: Mapping[str, Any], settings: NbgraderSettings, earlier: list[SourceCell]) -> SourceCell:
    kind, solved = stored["cell_type"], "".join(stored["source"]).replace("\r\n", "\n")
    marks = stored.get("metadata", {}).get("nbgrader")
    marks = marks if isinstance(marks, dict) else {}
    role = _role(kind, solved, marks)
    grade_id = "" if role == "plain" else str(marks.get("grade_id") or GIVENS_ID * (role == "givens"))
    if role != "plain" and not grade_id:
        raise BlattwerkError("nbgrader's metadata gives it no id.")
    if grade_id and any(grade_id == cell.grade_id or role == cell.role == "givens" for cell in earlier):
        raise BlattwerkError(
            "only one cell may draw givens." if role == "givens" else f"the id '{grade_id}' is used twice."
        )
    restored = _without_solutions(solved, kind, role, settings)
    lines = restored.split("\n")
    hidden = _regions(lines, settings.begin_hidden_tests, settings.end_hidden_tests)
    scheme = _regions(lines, settings.begin_mark_scheme, settings.end_mark_scheme)
    if settings.enforce_metadata and hidden and role not in ("test", "manual"):
        raise BlattwerkError("it has hidden tests, but is no graded cell.")
    if settings.enforce_metadata and scheme and role != "task":
        raise BlattwerkError("it has a mark scheme, but is no task.")
    cut = frozenset(at + 1 for region in (*hidden, *scheme) for at in region)
    handed_out = "\n".join(line for number, line in enumerate(lines, 1) if number not in cut)
    return SourceCell(kind, role, grade_id, _points(marks, role), solved, restored, handed_out, cut, stored)


def _role(kind: str, source: str, marks: Mapping[str, Any]) -> CellRole:
    """Schema versions 0 to 3 differ only in which keys may be missing."""
    if marks.get("task") or (marks.get("grade") and not marks.get("solution") and kind != "code"):
        return "task"
    if marks.get("solution"):
        return "manual" if marks.get("grade") else "answer"
    if marks.get("grade"):
        return "test"
    if kind == "code" and _GIVENS.search(source):
        return "givens"
    return "locked" if marks.get("locked") else "plain"


def _points(marks: Mapping[str, Any], role: CellRole) -> Fraction:
    try:
        points = Fraction(str(marks.get("points") or 0)) if role in ("test", "manual", "task") else 0
    except (ValueError, ZeroDivisionError) as error:
        raise BlattwerkError(f"its points, {marks['points']!r}, are no number.") from error
    return Fraction(max(points, 0))


def _refuse_autotests(source: str, settings: NbgraderSettings, place: str) -> None:
    if any(line.lstrip().startswith("#") and settings.autotest in line for line in source.split("\n")):
        raise HasAutotests(
            f"{place} has an {settings.autotest} line, which tests nothing until it is expanded. With "
            "nbgrader installed, `blattwerk import nbgrader` does that. Or run `nbgrader generate_assignment "
            "NAME --source_with_tests`, and use the notebook in source_with_tests/."
        )


def _without_solutions(source: str, kind: str, role: CellRole, settings: NbgraderSettings) -> str:
    """Replace each solution region by the stub. An answer cell without a region is replaced whole."""
    stub, lines = settings.code_stub if kind == "code" else settings.text_stub, source.split("\n")
    is_answer = role in ("answer", "manual")
    if settings.begin_solution not in source and is_answer:
        return stub
    regions = _regions(lines, settings.begin_solution, settings.end_solution)
    if regions and not is_answer and settings.enforce_metadata:
        raise BlattwerkError("it has a solution region, but is no answer cell.")
    for region in reversed(regions):
        first = lines[region.start]
        indent = first[: len(first) - len(first.lstrip())]
        lines[region.start : region.stop] = [indent + line for line in stub.split("\n")]
    return "\n".join(lines)


def _regions(lines: list[str], begin: str, end: str) -> list[range]:
    """The places of the lines from each `begin` to its `end`, both included."""
    regions, start = [], None
    for at, line in enumerate(lines):
        if begin in line and start is not None:
            raise BlattwerkError(f"line {at + 1} has {begin} again before {end}.")
        if begin in line:
            start = at
        elif end in line and start is None:
            # nbgrader drops such a line, and so hands out what a misspelt `begin` was meant to hide.
            raise BlattwerkError(f"line {at + 1} has {end} without {begin}.")
        elif end in line and start is not None:
            regions.append(range(start, at + 1))
            start = None
    if start is not None:
        raise BlattwerkError(f"line {start + 1} has {begin} without {end}.")
    return regions
