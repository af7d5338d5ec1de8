"""The folders that nbgrader collects: submitted/ID/SHEET/."""

import re
from collections.abc import Container, Sequence

from blattwerk.grader.platforms.accounts import Uploader

TIMESTAMP = "timestamp.txt"


def sheet_name(assignment: str) -> str:
    """An assignment's name as that of a sheet: "Problem set 1" becomes "Problem_set_1"."""
    return re.sub(r"[^\w.@+-]+", "_", assignment)


def is_folder_of(folder: str, sheet: str) -> bool:
    return sheet_name(folder).casefold() == sheet.casefold()


def uploader(parts: Sequence[str], at: int, sheet: str, dated: Container[tuple[str, ...]]) -> Uploader | None:
    """Recognise `parts[at]` as the ID in submitted/ID/SHEET/.

    Two of three signs are needed: the folder submitted above it, the sheet's name below it, and a
    timestamp.txt.
    """
    if at == 0 or at + 2 >= len(parts):
        return None
    signs = (parts[at - 1] == "submitted", is_folder_of(parts[at + 1], sheet))
    fits = all(signs) or (any(signs) and tuple(parts[: at + 2]) in dated)
    return Uploader("nbgrader", login=parts[at]) if fits else None
