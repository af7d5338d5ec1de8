"""Undo what an editor did to answer cells: a switch to Markdown, or a split in mid-formula."""

import re
from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from blattwerk.grader.notebooks.notebook_file import Cell
from blattwerk.recorder.statements import OPERATORS, split
from blattwerk.variables import PREFIX, VARIABLE

MAX_PIECES = 10
_STARTS_ANEW = re.compile(rf"check_form\(|{VARIABLE}\s*=")
_ANSWER = re.compile(rf"{PREFIX}\\?_")
_BOLD = re.compile(rf"(?m)^(\*\*?|__?)({PREFIX}\\?_[^\n]{{1,1000}}?)\1(?=\s*=|\s*$)")
_QUOTED = re.compile(rf"(?m)^```\w*$|^`({VARIABLE})`(?=\s*=)|^`|`$")
_ESCAPED = re.compile(rf"\b{PREFIX}(?:\\?_[^\W_]+)+")


def mended(cells: Sequence[Cell]) -> list[Cell]:
    """Undo Markdown and join split answers. A joined cell stays behind empty, so the numbers hold."""
    found = [cell if cell.kind == "code" else _as_code(cell) for cell in cells]
    at = 0
    for index, cell in enumerate(found[1:], 1):
        if cell.kind == "code" and index - at < MAX_PIECES and _carries_on(found[at], cell):
            found[at] = replace(found[at], source=f"{found[at].source.rstrip()}\n{cell.source.strip()}")
            found[index] = replace(cell, source="")
        else:
            at = index
    return found


def may_carry_on(cell: Cell, below: Cell) -> bool:
    """Whether the cell below, such as `-1`, could be the rest of this answer or a calculation of its own."""
    return below.kind == "code" and below.source.lstrip().startswith("-") and bool(_last_answer(cell))


def _carries_on(cell: Cell, below: Cell) -> bool:
    rest = below.source.strip()
    if not rest or _STARTS_ANEW.match(rest) or not (answer := _last_answer(cell)):
        return False
    return answer[-1] in OPERATORS or (rest[0] in OPERATORS and not re.match(r"-\S", rest))


def _last_answer(cell: Cell) -> str:
    statements = split(cell.source) if _ANSWER.search(cell.source) else []
    return statements[-1].value if statements and statements[-1].is_answer else ""


def _as_code(cell: Cell) -> Cell:
    source = (
        _without_markdown(cell.source) if "`" in cell.source or _ANSWER.search(cell.source) else cell.source
    )
    return cell if source == cell.source else replace(cell, source=source)


@lru_cache(maxsize=1024)
def _without_markdown(source: str) -> str:
    """Remove the bold type, backticks and escapes that Markdown puts around an answer."""
    source = _QUOTED.sub(r"\1", _BOLD.sub(r"\2", source))
    return _ESCAPED.sub(lambda name: name[0].replace("\\", ""), source) if "\\_" in source else source
