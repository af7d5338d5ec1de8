"""Find each part's answer in a notebook, wherever the student left it."""

import ast
import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import islice, product
from typing import Literal

from blattwerk.generator.render.notebook_cells import cell_id
from blattwerk.grader.notebooks.definitions import defined_name, has_other_work
from blattwerk.grader.notebooks.editor_repairs import may_carry_on, mended
from blattwerk.grader.notebooks.embedded_files import embedded_files, without_files
from blattwerk.grader.notebooks.notebook_file import Cell, Notebook
from blattwerk.grader.notebooks.outputs import OutputPicture, saved_outputs
from blattwerk.grader.notebooks.scope import NotebookScope
from blattwerk.kinds import Answer, Kind, Unreadable, Upload, answer_cell
from blattwerk.name_use import is_misspelt
from blattwerk.reader.python_source import is_mathematics
from blattwerk.recorder.habits import PLACEHOLDER, comparison, shown_result, without_dots
from blattwerk.recorder.names import parse
from blattwerk.recorder.statements import MAX_CELL_CHARACTERS, TOKEN, Statement, labels, split, unquoted
from blattwerk.variables import PREFIX, VARIABLE, part_name

MAX_COPIES = 20
_DRAWS = re.compile(r"plt\.|plot|scatter|sns\.|px\.|hist|Display|!\[|<img")
MAX_COMMENT = 200
MAX_SEARCHED_STATEMENTS = 20_000  # for a misspelt variable
# Looking back after the first letter is several times quicker than a \b in front.
_VARIABLE = re.compile(rf"[qQ](?<!\w.){VARIABLE.removeprefix('q')}")
_LAST_CELL = re.compile(r"check_all\(\)( *#[^\n]*)?")
REPLACES = re.compile(r"\n?# blattwerk replaces (\w+):((?: [0-9a-f]{12})*)\s*\Z")
TEST_CELL = re.compile(r"check_form\([\"'](\w+)[\"']\)(?: *# *(\w*)([^\n]*))?")


@dataclass(frozen=True)
class WrittenAnswer:
    """One copy of an answer. `unclear` is work in the answer's cell that assigns nothing to it."""

    kind: Literal["typed", "computed", "unclear"]
    cell: Cell
    text: str
    name: str = ""  # as the student spelt it
    statement: Statement | None = None
    habit: Literal["", "misspelt", "compared", "shown"] = ""  # how it was given, if not by assignment


class Finder:
    """Looks for answers in one notebook. `parts` holds each part's kind, by variable."""

    def __init__(self, notebook: Notebook, sheet: str, parts: Mapping[str, Kind]) -> None:
        self.sheet, self.parts = sheet, parts
        self.cells = mended(notebook.cells)
        self.scope = NotebookScope(self.cells, sheet, parts)
        self.mentions: dict[str, list[Cell]] = {}
        for cell in self.cells:
            for name in _mentioned(cell.source):
                self.mentions.setdefault(name, []).append(cell)

    def copies(self, variable: str) -> list[WrittenAnswer]:
        """Every answer that the notebook gives for this variable. A blank one has none."""
        if replaced := self._replaced(variable):
            return self.without(replaced).copies(variable)
        found = self._copies(variable)
        return found if len(found) <= MAX_COPIES else [replace(found[-1], kind="unclear")]

    def without(self, cells: Sequence[Cell]) -> "Finder":
        """A finder to which these cells are empty."""
        numbers = {cell.number for cell in cells}
        left = (Cell(cell.number, "raw", "") if cell.number in numbers else cell for cell in self.cells)
        return Finder(Notebook(tuple(left)), self.sheet, self.parts) if cells else self

    def _replaced(self, variable: str) -> list[Cell]:
        """The cells that a correction on the site has set aside for this part. See corrections.py."""
        marks: set[str] = set()
        for cell in self.mentions.get(variable.lower(), ()):
            if (found := REPLACES.search(cell.source)) and found[1] == variable:
                marks.update(found[2].split(), [fingerprint(cell)] if found.start() == 0 else [])
        return [cell for cell in self.cells if cell.source and fingerprint(cell) in marks] if marks else []

    def _copies(self, variable: str) -> list[WrittenAnswer]:
        cells = self.mentions.get(variable.lower(), [])
        if isinstance(self.parts[variable].widget(), Upload):
            return self._files(variable)
        if sum(len(cell.source) for cell in cells) > MAX_CELL_CHARACTERS:
            return [WrittenAnswer("unclear", cells[-1], cells[-1].source[:200])]
        if self.parts[variable].is_function:
            return self._functions(variable)
        own = [cell for cell in cells if cell.sheet in (None, self.sheet)]
        if self.parts[variable].is_drawing:
            return self._drawing(variable, [*self.answer_cells.get(variable, ()), *own])
        found = self._assignments(variable, own) or self._near_assignments(variable)
        found = found or self._unassigned_work(variable, own)
        if not found and (pasted := self._assignments(variable, [c for c in cells if c not in own])):
            # Beside a blank answer cell, one from another sheet may be an answer or a mere example.
            return [replace(pasted[-1], kind="unclear")] if own else pasted
        return found

    def _assignments(self, variable: str, cells: Sequence[Cell]) -> list[WrittenAnswer]:
        found: list[WrittenAnswer] = []
        for cell in cells:
            if written := self._in_cell(variable, cell):
                # `x = round(x, 2)` in a later cell carries the answer on; it is no rival copy.
                builds_on = written.kind == "computed" and _first_use_reads(variable, cell.source)
                found = [written] if builds_on else [*found, written]
        return found

    def _near_assignments(self, variable: str) -> list[WrittenAnswer]:
        found: dict[int, WrittenAnswer] = {}
        for cell, statement, value in self._near_misses.get(variable, ()):
            if written := self.classify(variable, cell, statement, value):
                found[cell.number] = replace(written, habit="misspelt" if statement.target else "compared")
        return list(found.values())

    @cached_property
    def _near_misses(self) -> dict[str, list[tuple[Cell, Statement, str]]]:
        variables = {name.lower(): name for name, kind in self.parts.items() if not kind.is_function}
        found: dict[str, list[tuple[Cell, Statement, str]]] = {}
        own = (cell for cell in self.cells if cell.kind == "code" and cell.sheet in (None, self.sheet))
        statements = ((cell, each) for cell in own if not is_test(cell) for each in split(cell.source))
        for cell, statement in islice(statements, MAX_SEARCHED_STATEMENTS):
            if near := _near_assignment(statement, variables):
                found.setdefault(near[0], []).append((cell, statement, near[1]))
        return found

    def _is_untouched(self, variable: str, cell: Cell) -> bool:
        return cell.source.strip() == answer_cell(self.parts[variable], variable).strip()

    def _in_cell(self, variable: str, cell: Cell) -> WrittenAnswer | None:
        written = None
        if self._is_untouched(variable, cell):
            return None
        for statement in split(cell.source):
            if (statement.target or "").lower() == variable.lower() and not statement.is_nested:
                written = self.classify(variable, cell, statement, statement.value) or written
            elif variable in statement.text and _binds(statement.text, variable):
                written = WrittenAnswer("computed", cell, statement.text, variable)
        below = self.cells[cell.number : cell.number + 1]
        if written and below and written.statement == split(cell.source)[-1] and may_carry_on(cell, *below):
            return replace(written, kind="unclear")
        return written

    def classify(self, variable: str, cell: Cell, statement: Statement, value: str) -> WrittenAnswer | None:
        """Decide whether a right-hand side is typed, computed or unclear. None for a placeholder."""
        value = without_dots(value)
        if PLACEHOLDER.fullmatch(value):
            return None
        name = statement.target or variable
        if (text := unquoted(value)) is not None:
            return (
                WrittenAnswer("typed", cell, text.strip(), name, statement) if text.strip(" .…\n") else None
            )
        if self.scope.is_letter_or_variable(variable, value):
            return WrittenAnswer("unclear", cell, value, name, statement)
        if self.scope.is_typed(variable, value):
            return WrittenAnswer("typed", cell, value, name, statement)
        if names := labels(value):
            written = self.classify(variable, cell, statement, value.split("=", len(names))[-1].strip())
            if written and written.kind == "typed":
                return written
        return WrittenAnswer("computed", cell, value, name, statement)

    def _unassigned_work(self, variable: str, mentioning: Sequence[Cell]) -> list[WrittenAnswer]:
        """Find work in the answer's cell, or next to it, when nothing is assigned to the variable."""
        holders = [c for c in mentioning if any(s.target == variable for s in split(c.source))]
        cells = {cell.number: cell for cell in (*holders, *self.answer_cells.get(variable, ()))}.values()
        found = list(filter(None, (self._work_in(variable, cell, cell in holders) for cell in cells)))
        # A bare result outweighs the working that led to it.
        typed = [written for written in found if written.kind == "typed"]
        return typed or found[-1:] or self._result_nearby(holders)

    def _work_in(self, variable: str, cell: Cell, is_holder: bool) -> WrittenAnswer | None:
        """The work in one such cell. A holder has the blank `variable = ...` in it."""
        unclear = WrittenAnswer("unclear", cell, cell.source.strip())
        statements = split(cell.source)
        if self._is_untouched(variable, cell):
            return None
        if any(s.target in self.parts and s.target != variable for s in statements):
            if cell.grade_id != variable:
                return None
            if not is_holder:  # copied from the answer before, and never renamed
                return unclear
        rest = [s for s in statements if s.target not in self.parts and not _only_shows(s, variable)]
        if not rest:
            return unclear if self._has_answer_in_comment(variable, cell) else None
        return self._shown(variable, cell, rest)

    def _shown(self, variable: str, cell: Cell, work: Sequence[Statement]) -> WrittenAnswer | None:
        """The one result that a cell's work ends with, if there is one."""
        unclear = WrittenAnswer("unclear", cell, cell.source.strip())
        is_plain = shown_result(work) is not None
        if not is_plain and (len(work) > 1 or work[0].target):
            return unclear
        written = self.classify(variable, cell, work[-1], work[-1].text)
        if written is None:
            return unclear if len(work) > 1 else None
        if written.kind == "computed" and not (is_plain and self.parts[variable].is_automatic):
            return unclear
        return replace(written, habit="shown")

    def _has_answer_in_comment(self, variable: str, cell: Cell) -> bool:
        """Whether a comment holds a digit, a calculation, or anything else that the part could read."""
        kind = self.parts[variable]
        handed_out = _comments(answer_cell(kind, variable))
        for comment in (each for each in _comments(cell.source)[:MAX_COPIES] if each not in handed_out):
            text = _VARIABLE.sub("", comment).strip(" =:")
            if re.search(r"\d|\w[(*/^]\w", text) or _is_readable(kind, text[:MAX_COMMENT]):
                return True
        return False

    def _drawing(self, variable: str, holders: Sequence[Cell]) -> list[WrittenAnswer]:
        """The cell that draws: the answer's own, or one that the student added beside it."""
        added = (cell for cell in self._nearby(holders) if _DRAWS.search(cell.source))
        cells = [*(cell for cell in holders if not self._is_untouched(variable, cell)), *added]
        drawn = [c for c in cells if any(isinstance(output, OutputPicture) for output in saved_outputs(c))]
        return [
            WrittenAnswer("typed", cell, cell.source.strip())
            for cell in (drawn or cells)[:1]
            if cell.source.strip()
        ]

    def file_cells(self, variable: str) -> list[Cell]:
        """The cells that may hold a file answer: its own, and those that the student added beside them."""
        if replaced := self._replaced(variable):
            return self.without(replaced).file_cells(variable)
        named = (cell for cell in self.mentions.get(variable.lower(), ()) if cell.sheet in (None, self.sheet))
        holders = [*self.answer_cells.get(variable, ()), *named]
        beside = (cell for cell in self._nearby(holders) if not cell.sheet)
        added = (cell for cell in beside if cell.kind != "code" or embedded_files(cell))
        return sorted(
            {cell.number: cell for cell in (*holders, *added)}.values(), key=lambda cell: cell.number
        )

    def _files(self, variable: str) -> list[WrittenAnswer]:
        """One answer that lists all files, and what is written beside them."""
        handed_out = re.compile(rf"<!-- {variable} -->( \*[^*\n]*\*)?|^{variable} *= *\.\.\.$", re.MULTILINE)
        lines: dict[str, Cell] = {}
        for cell in self.file_cells(variable):
            files = [file.label for file in embedded_files(cell)]
            words = handed_out.sub("", without_files(REPLACES.sub("", cell.source))).strip()
            is_only_code = files and cell.kind == "code"
            lines |= dict.fromkeys(filter(None, [*files, "" if is_only_code else words]), cell)
        return [WrittenAnswer("typed", next(iter(lines.values())), "\n".join(lines))] if lines else []

    def _result_nearby(self, holders: Sequence[Cell]) -> list[WrittenAnswer]:
        """A result in a cell of the student's own, between this question and the next."""
        for cell in self._nearby(holders):
            is_result = cell.kind != "code" or is_mathematics(cell.source, ())
            if (is_result and re.search(r"\d", cell.source)) or _shows_a_calculation(cell):
                return [WrittenAnswer("unclear", cell, cell.source.strip())]
        return []

    def _nearby(self, holders: Sequence[Cell]) -> Iterator[Cell]:
        """The student's own cells below and above these, as far as the neighbouring questions."""
        for holder, step in product(holders, (1, -1)):
            for cell in self.cells[holder.number - 1 :: step][1:6]:
                if is_test(cell):
                    continue
                if (
                    self.scope.origin(cell)
                    or _VARIABLE.search(cell.source)
                    or re.match(r"\*\*|## ?\w+ \d+:", cell.source)
                ):
                    break
                yield cell

    @cached_property
    def answer_cells(self) -> dict[str, list[Cell]]:
        """The cells that stand where each answer belongs: marked as its cell, or just above its test."""
        places: dict[str, list[Cell]] = {}
        ids = {cell_id(self.sheet, variable): variable for variable in self.parts}
        for cell, below in zip(self.cells, [*self.cells[1:], None], strict=False):
            variable = cell.grade_id or ids.get(cell.id or "") or (below and _tested_below(cell, below))
            if variable and cell.sheet in (None, self.sheet):
                places.setdefault(variable, []).append(cell)
        return places

    def _functions(self, variable: str) -> list[WrittenAnswer]:
        found = [
            WrittenAnswer("computed", cell, cell.source.strip(), name)
            for cell in self.cells
            if self._may_define(variable, cell) and (name := defined_name(cell.source, variable))
        ]
        own = [written for written in found if written.cell.sheet in (None, self.sheet)]
        return own or found or self._attempts(variable)

    def _may_define(self, variable: str, cell: Cell) -> bool:
        """Whether a cell names this function, and is not another exercise's with the same name."""
        if cell.grade_id == variable or variable in cell.source:
            return not self._is_untouched(variable, cell)
        name = part_name(variable)
        is_named = cell.kind == "code" and name in cell.source
        return is_named and not re.search(rf"(?m)^{PREFIX}_{name}\s*=", cell.source)

    def _attempts(self, variable: str) -> list[WrittenAnswer]:
        """Work in a function's cell that does not define it."""
        for cell in self.answer_cells.get(variable, ()):
            if not self._is_untouched(variable, cell) and has_other_work(cell.source, variable):
                return [WrittenAnswer("unclear", cell, cell.source.strip())]
        return []


def fingerprint(cell: Cell) -> str:
    return hashlib.sha256(cell.source.strip().encode(errors="replace")).hexdigest()[:12]


def is_blank(statement: Statement) -> bool:
    return statement.target is not None and bool(PLACEHOLDER.fullmatch(statement.value))


def is_test(cell: Cell) -> bool:
    return _is_test(cell.source)


def _is_test(source: str) -> bool:
    return "check_" in source and bool(
        TEST_CELL.fullmatch(source.strip()) or _LAST_CELL.fullmatch(source.strip())
    )


@lru_cache(maxsize=1024)
def _mentioned(source: str) -> frozenset[str]:
    """The variables that a cell names, in lower case. A test names none."""
    return frozenset(() if _is_test(source) else map(str.lower, _VARIABLE.findall(source)))


def _tested_below(cell: Cell, below: Cell) -> str | None:
    """The variable whose test follows a cell of the student's."""
    test = TEST_CELL.fullmatch(below.source.strip())
    if not test or "blattwerk: " in cell.source or TEST_CELL.match(cell.source) or cell.source[:2] == "**":
        return None
    return test[1]


def _shows_a_calculation(cell: Cell) -> bool:
    """Whether a cell ends by showing more than a look at the data, such as `xs` or `df.head()`."""
    result = shown_result(split(cell.source)) if cell.kind == "code" else None
    if result is None or _DRAWS.search(result.text):
        return False
    is_look = re.fullmatch(r"(print\()?\w+(\.(head|describe|info|shape)\b.*|\?*)\)?", result.text)
    return not is_look or len(split(cell.source)) > 1


def _is_readable(kind: Kind, text: str) -> bool:
    try:
        return kind.read(Answer(text)) is not None
    except Unreadable:
        return False


def _only_shows(statement: Statement, variable: str) -> bool:
    """Whether a statement only shows or times the answer, and so is no work on it."""
    is_shown = statement.text in (variable, f"print({variable})", "%%time")
    return is_shown or bool(TEST_CELL.fullmatch(statement.text))


def _binds(text: str, variable: str) -> bool:
    """Whether a statement gives the variable a value in another way than by `variable = …`."""
    tree = parse(text) or parse(f"if x: pass\n{text}") or parse(f"try: pass\n{text}")
    if re.match(rf"def\s+{variable}\s*\(", text):  # a formula as a function
        return True
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name)) if tree else ()
    return any(node.id == variable and isinstance(node.ctx, ast.Store) for node in names)


def _first_use_reads(variable: str, source: str) -> bool:
    first = next((s for s in split(source) if re.search(rf"\b{variable}\b", s.text)), None)
    return first is not None and (
        first.target != variable or bool(re.search(rf"\b{variable}\b", first.value))
    )


def _comments(source: str) -> list[str]:
    """The text of each comment."""
    tokens = TOKEN.finditer(source) if "#" in source and len(source) <= MAX_CELL_CHARACTERS else ()
    return [token[0].strip("# ") for token in tokens if token.lastgroup == "comment"]


def _near_assignment(statement: Statement, variables: Mapping[str, str]) -> tuple[str, str] | None:
    """The variable and the value that `q1_varianz = 2` or `q1_variance == 2` was meant to assign.

    `variables` holds the sheet's, by their names in lower case.
    """
    if statement.is_nested:
        return None
    if (compared := comparison(statement)) and compared[0].lower() in variables:
        return variables[compared[0].lower()], compared[1]
    name = (statement.target or "").lower()
    if len(name) < 3 or name in variables or not re.match(r"\w?\d", name):  # The shortest variable has 4.
        return None
    near = [variable for right, variable in variables.items() if is_misspelt(name, right)]
    return (near[0], statement.value) if len(near) == 1 else None
