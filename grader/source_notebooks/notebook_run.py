"""One run of a notebook with its locked cells restored, and which failures may not be the student's."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Self

from blattwerk.generator.model.notebook_exercise import givens_source
from blattwerk.generator.model.source_notebook import SourceCell, SourceNotebook
from blattwerk.grader.sandbox import CellOutcome, Failure, WholeCell
from blattwerk.grader.sandbox.steps import lines_before
from blattwerk.grader.source_notebooks.submitted_cells import SubmittedCells
from blattwerk.maths.values import Value
from blattwerk.name_use import bound, changed, guessed
from blattwerk.recorder.names import parse

# Runs cells beside these files, with these modules imported beforehand.
RunCells = Callable[[Sequence[WholeCell], Mapping[str, bytes], tuple[str, ...]], list[CellOutcome]]

ANY_NAME = "*"
SHELL_COMMAND = Failure("error", detail="a shell command was skipped", is_local=True)
_IMPORT = re.compile(r"^[ \t]*(?:import +([\w., ]+)|from +(\w[\w.]*) +import)", re.MULTILINE)
_UNDEFINED = re.compile(r"NameError: name '(\w+)' is not defined")
_REFUSED = re.compile("Operation not permitted|Permission denied")
_PLOTTING = re.compile(r"matplotlib|pylab|\.(?:plot|hist|boxplot)\b")
_SLOW_STANDARD_MODULES = {"doctest", "multiprocessing", "shelve", "sqlite3", "unittest", "urllib", "xml"}


@dataclass(frozen=True)
class CodeCell:
    source: str
    origin: SourceCell | None = None
    number: int = 0  # in the student's notebook

    @property
    def is_test(self) -> bool:
        return bool(self.origin and self.origin.role == "test")

    @property
    def has_hidden_tests(self) -> bool:
        return bool(self.origin and self.origin.is_locked and self.origin.hidden_lines)


def restored_cells(submitted: SubmittedCells, givens: Mapping[str, Value]) -> list[CodeCell]:
    """The student's code up to the last test, with the source's text in each locked cell."""
    deleted = (c for c in submitted.source.cells if c.role == "givens" and not submitted.copies(c))
    cells = [CodeCell(givens_source(origin, givens), origin) for origin in deleted]
    for each in (each for each in submitted.cells if each.kind == "code"):
        source, origin = each.cell.source, each.origin
        if origin and origin.is_locked:
            source = givens_source(origin, givens) if origin.role == "givens" else origin.restored
        cells.append(CodeCell(source, origin, each.cell.number))
    return _up_to_last_test(cells)


def solved_cells(notebook: SourceNotebook, givens: Mapping[str, Value]) -> list[CodeCell]:
    """The author's own solution."""
    code = (cell for cell in notebook.cells if cell.kind == "code")
    return _up_to_last_test(
        [CodeCell(givens_source(c, givens) if c.role == "givens" else c.solved, c) for c in code]
    )


def _up_to_last_test(cells: list[CodeCell]) -> list[CodeCell]:
    return cells[: max((end for end, cell in enumerate(cells, 1) if cell.is_test), default=0)]


@dataclass(frozen=True)
class NotebookRun:
    notebook: SourceNotebook
    cells: Sequence[CodeCell]
    givens: Mapping[str, Value]
    own_files: Mapping[str, bytes]  # the student's; the source's win over them
    run_cells: RunCells

    @cached_property
    def outcomes(self) -> list[CellOutcome]:
        """Raises Unavailable if no code can be run here."""
        givens = {name: str(value) for name, value in self.givens.items()}
        cells = [WholeCell(c.source, c.is_test, givens if c.is_test else {}) for c in self.cells]
        files = self.notebook.files
        files = files | {name: data for name, data in self.own_files.items() if name not in files}
        outcomes = self.run_cells(cells, files, _libraries(self.notebook)) if cells else []
        ignored = self.notebook.settings.ignore_stderr
        return [replace(o, stderr="") if ignored and re.search(ignored, o.stderr) else o for o in outcomes]

    def as_handed_out(self, last: int) -> Self:
        """The run up to the cell at `last` without any hidden test, so that all it says may be shown."""

        def visible(cell: CodeCell, outcome: CellOutcome) -> CodeCell:
            lines = (lines_before(cell.source, outcome.line) if outcome.is_fatal else cell.source).split("\n")
            hidden = cell.origin.hidden_lines if cell.origin and cell.has_hidden_tests else ()
            return replace(
                cell, source="\n".join(each for at, each in enumerate(lines, 1) if at not in hidden)
            )

        public = {
            name: data for name, data in self.notebook.files.items() if name not in self.notebook.withheld
        }

        def run_cells(cells: Sequence[WholeCell], _: object, modules: tuple[str, ...]) -> list[CellOutcome]:
            return self.run_cells(cells, {**self.own_files, **public}, modules)

        return replace(
            self, cells=[*map(visible, self.cells[: last + 1], self.outcomes)], run_cells=run_cells
        )

    @cached_property
    def doubts(self) -> list[Failure | None]:
        """For each cell, the limit, guard or missing library that it met, or that a name in it rests on."""
        if not any(map(_own_doubt, self.outcomes)):
            return [None] * len(self.cells)
        doubts, affected, assigned = [], dict[str, Failure](), set[str]()
        for cell, outcome in zip(self.cells, self.outcomes, strict=True):
            names, own = words(cell.source), _own_doubt(outcome)
            undefined = _UNDEFINED.fullmatch(outcome.failure.detail) if outcome.failure else None
            causes = {undefined[1], ANY_NAME} if undefined else names
            doubts.append(doubt := own or next((affected[n] for n in sorted(causes & affected.keys())), None))
            if doubt:
                lost = names_set(cell.source, outcome.line if own and own is outcome.failure else 0)
                # A cell that was cut short may have been meant to change any object that it names.
                lost |= names & assigned if own and not cell.is_test else set()
                affected |= dict.fromkeys(lost, doubt)
            assigned |= guessed(cell.source, imports=False)
        return doubts


def _own_doubt(outcome: CellOutcome) -> Failure | None:
    if outcome.failure and (outcome.is_fatal or outcome.failure.is_local):
        return outcome.failure
    if refused := _REFUSED.search(outcome.stderr):  # A library has met a guard, and only warns of it.
        return Failure("error", detail=refused[0], is_local=True)
    return SHELL_COMMAND if outcome.skipped_command else None


def words(source: str) -> set[str]:
    return set(re.findall(r"\w+", source))


def names_set(source: str, first_line: int = 0) -> set[str]:
    """The names that a cell sets or changes, from the statement in `first_line` on."""
    if (tree := parse(source)) is None:
        return guessed(source) | ({ANY_NAME} if re.search(r"%run\b|import +\*", source) else set())
    statements = [each for each in tree.body if (each.end_lineno or 0) >= first_line]
    return bound(statements) | changed(statements)


@lru_cache(maxsize=64)
def _libraries(notebook: SourceNotebook) -> tuple[str, ...]:
    """What the source and the modules beside it import. The sandbox loads that once for the whole class."""
    scripts = [data.decode(errors="replace") for name, data in notebook.files.items() if name.endswith(".py")]
    code = "\n".join(cell.solved for cell in notebook.cells if cell.kind == "code")
    own = {name.partition("/")[0].removesuffix(".py") for name in notebook.files}
    modules = _imported(code)
    if any(module.partition(".")[0] in own for module in modules):
        modules |= _imported("\n".join(scripts))
    skipped = own | sys.stdlib_module_names - _SLOW_STANDARD_MODULES | {"blattwerk", "IPython"}
    modules = {module for module in modules if module.partition(".")[0] not in skipped}
    return tuple(sorted(modules | ({"matplotlib.pyplot"} if _PLOTTING.search(code) else set())))


def _imported(code: str) -> set[str]:
    listed = (name for plain, package in _IMPORT.findall(code) for name in (plain or package).split(","))
    return {name.split()[0] for name in listed if name.strip()}
