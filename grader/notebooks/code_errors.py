"""Errors that show without running anything: code that Python cannot read, and cells saved with an error."""

import ast
import re
import warnings

from blattwerk.grader.notebooks.answer_finder import Finder, WrittenAnswer, is_test
from blattwerk.grader.notebooks.notebook_file import Cell
from blattwerk.grader.notebooks.outputs import stored_outputs
from blattwerk.grader.notebooks.scope import assigned
from blattwerk.grader.sandbox.replies import MAX_DETAIL, printable
from blattwerk.kinds import Note
from blattwerk.name_use import read_names
from blattwerk.recorder.names import parse
from blattwerk.recorder.statements import MAX_CELL_CHARACTERS

_SYNTAX_ERRORS = ("SyntaxError", "IndentationError", "TabError")
_JUPYTER = re.compile(r"(?m)^\s*[%!?]|=\s*[%!]|\?\s*$")
_MAX_QUOTED = 60


def syntax_error(source: str) -> Note | None:
    """Why Python cannot read a cell. The code is compiled, and never run."""
    if len(source) > MAX_CELL_CHARACTERS or not (error := _compile(source)):
        return None
    # As Jupyter does, allow magics and a cell that is indented as a whole.
    if _JUPYTER.search(source) or source.lstrip("\n")[:1].isspace():
        from IPython.core.inputtransformer2 import TransformerManager

        if not (error := _compile(TransformerManager().transform_cell(source))):  # type: ignore[no-untyped-call]
            return None
    fields = {"line": str(error.lineno or 1), "code": printable((error.text or "").strip()[:_MAX_QUOTED])}
    return Note("validate", "syntax", detail=printable(error.msg[:MAX_DETAIL]), fields=fields)


def _compile(source: str) -> SyntaxError | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(source, "<cell>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except SyntaxError as error:
        lines = source.split("\n")
        error.text = error.text or lines[min(error.lineno or 1, len(lines)) - 1]
        return error
    except (ValueError, RecursionError, MemoryError):  # The run will tell.
        return None
    return None


def code_error(finder: Finder, written: WrittenAnswer, is_program: bool) -> Note | None:
    """The first error in an answer's cell, if all of that is a program, or in a cell that it builds on."""
    own = (syntax_error(written.cell.source) or _saved_error(written.cell)) if is_program else None
    if own:
        return own
    for cell in _helpers(finder, written.cell):
        if note := syntax_error(cell.source) or _saved_error(cell):
            place = printable(cell.source.strip().partition("\n")[0][:_MAX_QUOTED])
            return Note("validate", "helper_failed", detail=note.detail, fields={"place": place})
    return None


def _saved_error(cell: Cell) -> Note | None:
    """The error in a cell's outputs. Not a syntax error: `syntax_error` finds it, unless it was mended."""
    for output in stored_outputs(cell):
        if output.output_type == "error" and output.ename not in _SYNTAX_ERRORS:
            detail = f"{output.ename}: {output.evalue}".removesuffix(": ")
            return Note("validate", "cell_failed", detail=printable(detail[:MAX_DETAIL]))
    return None


def _helpers(finder: Finder, answer: Cell) -> list[Cell]:
    """The student's own cells above that last set a name which the answer uses, directly or through them."""
    wanted, found = _names(answer), []
    for cell in reversed(finder.cells[: answer.number - 1]):
        if cell.kind == "code" and not is_test(cell):
            names = assigned(cell.source, imports=True)
            # Another answer's cell has a finding of its own, and may hold typed mathematics.
            if wanted & names and not (names & finder.parts.keys() or finder.scope.origin(cell)):
                found.append(cell)
                wanted = (wanted | _names(cell)) - names
            else:
                wanted -= names
    return found[::-1]


def _names(cell: Cell) -> set[str]:
    """The names that a cell may take from others. One that does not parse may take any of its words."""
    tree = parse(cell.source) if len(cell.source) <= MAX_CELL_CHARACTERS else None
    return read_names(tree) if tree else set(re.findall(r"\w+", cell.source))
