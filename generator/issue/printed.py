"""issued/printed/SHEET.json: every paper that was printed, and where its boxes are.

The record only grows. A paper's code is a hash of what it shows, so a scan finds the layout that it was
printed with, whatever has become of the exercise or the template since.

Places are in millimetres from the top left corner of an A4 page.
"""

import re
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct

from blattwerk.files import paths
from blattwerk.files.storage import read_record, write_file

FORMAT = 1
COVER = "cover"  # stands for a variable in the box with the name; its `work` box takes the signature

# Old scans are aligned by these, so they can never change. No code is near a staple's corner.
WIDTH, HEIGHT = 210, 297
CODE_SIZE = 14
CODE_PLACES = {"T": (156, 8), "B": (24, 275)}  # the top left corners of the top and the bottom code
DISC_RADIUS = 2.5
DISC_PLACES = ((12, 12), (198, 12), (12, 285), (198, 285))
CODE_LENGTH = 10

_CODE = re.compile(rf"BW([A-Z2-7]{{{CODE_LENGTH}}})(\d{{3}})([TB])")


class PageCode(NamedTuple):
    """What one QR code says. Its 16 characters fit the smallest size of code."""

    paper: str
    page: int  # from 1
    place: str  # a key of CODE_PLACES

    def __str__(self) -> str:
        return f"BW{self.paper}{self.page:03}{self.place}"

    @staticmethod
    def parse(text: str) -> "PageCode | None":
        found = _CODE.fullmatch(text)
        return PageCode(found[1], int(found[2]), found[3]) if found else None


class Box(Struct, frozen=True, array_like=True, gc=False):
    """A place on a page. A part has one `result` box, which holds its `tick` boxes if it is a choice."""

    variable: str
    role: Literal["result", "work", "tick"]
    letter: str  # of a tick box
    page: int
    x: float
    y: float
    width: float
    height: float


class PrintedPaper(Struct, frozen=True, omit_defaults=True):
    """One student's paper, a spare one, or an extra sheet."""

    kind: Literal["personal", "spare", "extra"]
    holder: str  # under which id its numbers are in issued/SHEET.json; empty for an extra sheet
    label: str  # what its pages call it: the student's id, or a number such as R3
    pages: int
    stamps: tuple[str, ...] = ()
    boxes: tuple[Box, ...] = ()

    def boxes_of(self, variable: str, role: str) -> list[Box]:
        return [box for box in self.boxes if box.variable == variable and box.role == role]

    @property
    def variables(self) -> list[str]:
        """Those that have a result box, in the order of the paper. The cover is one of them."""
        return [box.variable for box in self.boxes if box.role == "result"]


class PrintRecord(Struct):
    format: int = FORMAT
    papers: dict[str, PrintedPaper] = {}  # by code


def read_printed(root: Path, sheet: str) -> dict[str, PrintedPaper]:
    """The papers by code. Empty if the sheet was never printed with codes."""
    path = paths.papers_file(root, sheet)
    return read_record(path, PrintRecord, FORMAT, "Restore it from a backup.").papers if path.exists() else {}


def add_printed(root: Path, sheet: str, new: dict[str, PrintedPaper]) -> None:
    """The caller holds the course's lock."""
    encode, papers = msgspec.json.encode, read_printed(root, sheet) | new
    lines = b",\n".join(b"%s: %s" % (encode(code), encode(paper)) for code, paper in papers.items())
    data = b'{"format": %d,\n"papers": {\n%s\n}}\n' % (FORMAT, lines)
    write_file(paths.papers_file(root, sheet), data, durable=True)
