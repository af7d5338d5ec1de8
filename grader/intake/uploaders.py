"""Who uploaded a file, as the names in a learning platform's download say."""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import Literal

System = Literal["moodle", "ilias", "canvas", "nbgrader"]

_MOODLE = re.compile(r"(?P<name>.*?)_(?P<number>\d{1,18})_assignsubmission_(?:file|[a-z]+)(?:_.*)?")
_CANVAS = re.compile(r"(?P<name>[^\d_]*)_(?P<late>LATE_|late_)?(?P<number>\d{1,18})_(?P<upload>\d{1,18})_.+")
_ILIAS = re.compile(r"(?P<name>[^\d_]+_[^\d_]+)_(?P<login>.+)_(?P<number>\d{1,18})")
_ILIAS_FOLDERS = {"Abgaben", "Submissions"}


@dataclass(frozen=True)
class Uploader:
    """`number` is Moodle's participant number or the ILIAS or Canvas user id; `upload` is Canvas's count.

    An uploader is not `certain` where a file or folder that a person named could look the same.
    """

    system: System
    name: str = ""
    login: str = ""
    number: str = ""
    late: bool = False
    upload: int = 0
    certain: bool = True

    @property
    def key(self) -> tuple[str, str]:
        return self.system, self.number or self.login

    def __str__(self) -> str:
        who = " ".join(filter(None, (self.name, self.login, self.number)))
        return f"{who} ({self.system})"


def find_uploader(
    parts: Sequence[str], sheet: str, dated: Container[tuple[str, ...]]
) -> tuple[Uploader, int] | None:
    """The uploader, and which part of the path names them. `dated` are the folders with a timestamp.txt.

    The outermost certain one counts, because students choose the names further in.
    """
    guess = None
    for at, part in enumerate(parts):
        uploader = None
        if match := _MOODLE.fullmatch(part):
            uploader = Uploader("moodle", match["name"], number=match["number"])
        elif _is_nbgrader(parts, at, sheet, dated):
            uploader = Uploader("nbgrader", login=part)
        elif "." in part and (match := _CANVAS.fullmatch(part)):
            number, upload = match["number"], match["upload"]
            certain = bool(match["late"]) or min(len(number), len(upload)) >= 3
            uploader = Uploader(
                "canvas", match["name"], "", number, bool(match["late"]), int(upload), certain
            )
        elif at + 1 < len(parts) and (match := _ILIAS.fullmatch(part)):
            certain = not _ILIAS_FOLDERS.isdisjoint(parts[max(0, at - 2) : at])
            name = match["name"].replace("_", " ")
            uploader = Uploader("ilias", name, match["login"], match["number"], certain=certain)
        if uploader and uploader.certain:
            return uploader, at
        if uploader:
            guess = uploader, at
    return guess


def _is_nbgrader(parts: Sequence[str], at: int, sheet: str, dated: Container[tuple[str, ...]]) -> bool:
    """Any two signs of submitted/ID/SHEET/timestamp.txt."""
    if at == 0 or at + 2 >= len(parts):
        return False
    signs = (parts[at - 1] == "submitted", parts[at + 1].casefold() == sheet.casefold())
    return all(signs) or (any(signs) and tuple(parts[: at + 2]) in dated)
