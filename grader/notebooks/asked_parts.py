"""Which parts a notebook asks for, and in which language, for a reader who has no course folder."""

import re
from collections.abc import Mapping
from string import ascii_uppercase
from typing import Any

from blattwerk.grader.notebooks.answer_finder import TEST_CELL
from blattwerk.grader.notebooks.notebook_file import Cell, Notebook
from blattwerk.kinds import Kind, restore
from blattwerk.languages import LANGUAGES
from blattwerk.name_use import is_misspelt
from blattwerk.variables import VARIABLE

MAX_PARTS = 1000
_FORMAT_1_OPTION = re.compile(r"^- \*\*([A-Z]):\*\* (.*)", re.MULTILINE)
_FORMAT_1_ENGLISH = "Please run this first."


def language_of(notebook: Notebook) -> str:
    if notebook.language in LANGUAGES:
        return notebook.language
    return "en" if any(_FORMAT_1_ENGLISH in cell.source for cell in notebook.cells) else "de"


def forms(notebook: Notebook) -> dict[str, Kind]:
    """Each part's kind by variable, in the sheet's order. A kind can read answers, but knows no truth."""
    return _restored(notebook.parts) or _restored(_format_1(notebook))


def _restored(parts: Mapping[str, Any]) -> dict[str, Kind]:
    """Rebuild a kind from the options in a student's file. A part with damaged ones is left out."""
    kinds = {}
    for variable, public in list(parts.items())[:MAX_PARTS]:
        try:
            if re.fullmatch(VARIABLE, variable):
                kinds[variable] = restore(public)
        except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
            continue
    return kinds


def _format_1(notebook: Notebook) -> dict[str, Any]:
    """The options of a notebook that carries none: one of format 1, or one stripped of all metadata.

    Its test cells name each kind and its symbols. Whatever else is unknown rejects no answer.
    """
    parts: dict[str, Any] = {}
    options: list[tuple[str, str]] = []
    tests = [TEST_CELL.fullmatch(cell.source.strip()) for cell in notebook.cells]
    for cell, test, test_below in zip(notebook.cells, tests, [*tests[1:], None], strict=False):
        if cell.kind == "markdown" and (cell.source.startswith("**") or _FORMAT_1_OPTION.search(cell.source)):
            options = _FORMAT_1_OPTION.findall(cell.source)
        if test:
            parts[test[1]] = _guessed(test[2], test[3] or "", options)
        elif not test_below:  # Its test cell was deleted.
            for variable, part in _untested(cell, options).items():
                parts.setdefault(variable, part)
        if len(parts) > MAX_PARTS:
            break
    tested = [test[1] for test in tests if test][:MAX_PARTS]
    return {name: parts[name] for name in list(parts)[:MAX_PARTS] if not _is_slip(name, tested)}


def _untested(cell: Cell, options: list[tuple[str, str]]) -> dict[str, Any]:
    kind = "choice" if options else "code" if re.search(r"(?m)^def ", cell.source) else "number"
    named = [cell.grade_id] if cell.grade_id else re.findall(r"(?m)^(q[1-9]\d*_\w+) *=", cell.source)
    return dict.fromkeys(named, _guessed(kind, "", options))


def _is_slip(variable: str, tested: list[str]) -> bool:
    return variable not in tested and any(is_misspelt(variable, each) for each in tested)


def _guessed(kind: str, symbols: str, options: list[tuple[str, str]]) -> dict[str, Any]:
    return {
        "kind": kind or "number",
        "symbols": [{"symbol": name, "is": ["real"]} for name in re.findall(r"\w+", symbols)],
        "options": options or [(letter, letter) for letter in ascii_uppercase],
    }
