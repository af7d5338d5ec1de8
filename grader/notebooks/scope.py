"""Which names have a value in a notebook, and so whether an answer is typed or has to be computed."""

import ast
import re
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache

from blattwerk.generator.render.notebook_cells import cell_id
from blattwerk.grader.notebooks.notebook_file import Cell
from blattwerk.kinds import Kind
from blattwerk.name_use import bound, guessed
from blattwerk.reader.shapes.options import looks_like_letters
from blattwerk.reader.surrounding_words import gives_up
from blattwerk.recorder.names import parse
from blattwerk.recorder.statements import DATA_TAG, MAX_CELL_CHARACTERS, labels, split
from blattwerk.variables import VARIABLE, prefix_of

_ONE_ASSIGNMENT = re.compile(rf"({VARIABLE}) = [^=;\n]*")
_NAME = re.compile(r"(?<![\w.])[^\W\d]\w*")
_RANDOM = re.compile(r"\brandom\.|default_rng|\brng\.|\.rvs\(")


class NotebookScope:
    def __init__(self, cells: Sequence[Cell], sheet: str, parts: Mapping[str, Kind]) -> None:
        self.cells, self.sheet, self.parts = cells, sheet, parts

    def is_typed(self, variable: str, value: str) -> bool:
        """Whether an unquoted right-hand side is read by our parser rather than run by Python."""
        kind = self.parts[variable]
        if re.match(r"(print|display)\(|lambda\b", value):
            return False
        if names := set(_NAME.findall(value)):
            names -= {*labels(value), *(symbol.name for symbol in kind.symbols)}
        is_bound = bool(names) and not names.isdisjoint(self._bound(variable))
        # In {A, C}, {B, D} the A is an item even if a given has that name, since the others name nothing.
        if is_bound and not kind.is_mathematical and len(names) > 1 and all(len(name) == 1 for name in names):
            is_bound = names <= set(self._bound(variable))
        if not is_bound and (kind.looks_typed(value) or gives_up(value)):
            return True
        tree = parse(f"_ = {value}")
        return tree is None or self._only_looks_like_python(variable, value, tree, names)

    def is_letter_or_variable(self, variable: str, value: str) -> bool:
        """Whether `B` could be an option as well as a variable of the student's."""
        if not self.parts[variable].keys or not looks_like_letters(value):
            return False
        return not self._bound(variable).isdisjoint(re.findall(r"(?<![\w\"'])[A-Ha-h]\b", value))

    def _only_looks_like_python(self, variable: str, value: str, tree: ast.Module, names: set[str]) -> bool:
        """Whether valid Python was never meant to run, as `2.89 (gerundet)`, `C/D` or `sigma**2/K`."""
        kind = self.parts[variable]
        calls = [node.func for node in ast.walk(tree) if isinstance(node, ast.Call)]
        if any(isinstance(called, ast.Constant | ast.BinOp | ast.UnaryOp) for called in calls):
            return True
        free = names - self._bound(variable)
        unset, last = free and free - self._stored, tree.body[-1]
        if isinstance(last, ast.Assign) and _is_wordy(last.value, unset):
            return True
        if kind.keys:
            return self._names_options(variable, value, last)
        if calls or re.search(r"[\"'\[]|[^\W\d]\w*\.", value):
            return False
        return bool(unset) if kind.symbols else not all(name.isascii() for name in unset)

    def _names_options(self, variable: str, value: str, assignment: ast.stmt) -> bool:
        match assignment:
            case ast.Assign(value=ast.BinOp() as calculation) if _is_literal(calculation):
                return True  # `1 + 3` names two options.
        return bool(re.match(r"[A-Z]\b", value)) and value[0] not in self._bound(variable)

    @cached_property
    def _stored(self) -> set[str]:
        """Every name that the student's own code might give a value, by whatever means."""
        own = (cell for cell in self.cells if cell.kind == "code" and not self.is_given(cell))
        others = (s.text for cell in own for s in split(cell.source) if s.target not in self.parts)
        return {name for text in others for name in re.findall(r"\w+", text)}

    def _bound(self, variable: str) -> set[str]:
        """The student's own names, whose `e` is not Euler's number, and this exercise's givens."""
        return self._assigned.get("", set()) | self._assigned.get(prefix_of(variable), set())

    def is_random(self, cell: Cell) -> bool:
        """Whether a cell draws random numbers, or uses a name from a cell above that does."""
        return cell.number in self._random_cells

    @cached_property
    def _random_cells(self) -> set[int]:
        numbers: set[int] = set()
        names: set[str] = set()
        for cell in (cell for cell in self.cells if cell.kind == "code"):
            if _RANDOM.search(cell.source) or (
                names and not names.isdisjoint(re.findall(r"\w+", cell.source))
            ):
                numbers.add(cell.number)
                names |= assigned(cell.source)
            elif names:
                names -= assigned(cell.source)
        return numbers

    @cached_property
    def _assigned(self) -> dict[str, set[str]]:
        names: dict[str, set[str]] = {}
        for cell in (cell for cell in self.cells if cell.kind == "code"):
            names.setdefault(self.origin(cell), set()).update(assigned(cell.source))
        return names

    def is_given(self, cell: Cell) -> bool:
        """Whether this is a data cell or the notebook's first cell, which are not the student's work."""
        return bool(self.origin(cell)) or cell.id == cell_id(self.sheet, "setup")

    def origin(self, cell: Cell) -> str:
        """For a data cell, its exercise's prefix, or the name of the other sheet that it is from."""
        data = DATA_TAG.search(cell.source)
        return "" if not data else data[2] if data[1] == self.sheet else f"sheet {data[1]}"


def _is_wordy(value: ast.expr, unset: set[str]) -> bool:
    """Python's operators used as words: `4 or 5`, `1, 2 and 3`, `4 | 5`, `8/3 // remark`."""
    match value:
        case ast.Tuple(elts=items) | ast.List(elts=items) | ast.Set(elts=items):
            return any(isinstance(item, ast.BoolOp) for item in items)
        case ast.BinOp(op=ast.BitAnd() | ast.BitOr()):
            return _is_literal(value)
        case ast.BinOp(op=ast.FloorDiv() | ast.Mod(), right=ast.Name(id=name)):
            return name in unset
    return isinstance(value, ast.BoolOp)


def _is_literal(value: ast.expr) -> bool:
    return not any(isinstance(node, ast.Name | ast.Set | ast.List) for node in ast.walk(value))


@lru_cache(maxsize=1024)
def assigned(source: str, imports: bool = False) -> frozenset[str]:
    """The global names that a cell gives a value. An imported `pi` is still mathematics."""
    if lone := _ONE_ASSIGNMENT.fullmatch(source):  # as most answers are
        return frozenset([lone[1]])
    if len(source) <= MAX_CELL_CHARACTERS and (tree := parse(source)):
        return frozenset(bound(tree.body, imports))
    chained = (name for statement in split(source) for name in labels(statement.value))
    return frozenset((*guessed(source, imports), *chained))
