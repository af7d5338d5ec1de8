"""Blattwerk's files in an exported course: links to its sheets, and each student's last marking."""

from pathlib import Path
from typing import TypeVar

import msgspec

from blattwerk.errors import BlattwerkError
from blattwerk.files.storage import write_file, write_record

LINKS = "blattwerk.json"
T = TypeVar("T")


class Link(msgspec.Struct, frozen=True):
    course: str  # the Blattwerk course: an absolute path, or one relative to the nbgrader course
    unisolated: bool = False
    early: bool = False  # feedback also for those who may still hand in


class LastMarking(msgspec.Struct, frozen=True):
    """One student's last marking: a digest of each slot's answer, and the share that lateness leaves."""

    answers: dict[str, str]
    kept: str
    is_missing: bool


def read_links(root: Path) -> dict[str, Link]:
    """The Blattwerk course behind each exported sheet."""
    return _read(root / LINKS, dict[str, Link]) or {}


def write_link(root: Path, sheet: str, link: Link) -> None:
    write_record(root / LINKS, read_links(root) | {sheet: link})


def read_marked(root: Path, sheet: str, student: str) -> LastMarking | None:
    return _read(_marked_path(root, sheet, student), LastMarking)


def write_marked(root: Path, sheet: str, student: str, marked: LastMarking) -> None:
    write_file(_marked_path(root, sheet, student), msgspec.json.encode(marked))


def _marked_path(root: Path, sheet: str, student: str) -> Path:
    # Not in autograded/, which nbgrader clears before it marks again.
    return root / ".blattwerk" / sheet / f"{student}.json"


def _read(path: Path, kind: type[T]) -> T | None:
    try:
        return msgspec.json.decode(path.read_bytes(), type=kind)
    except FileNotFoundError:
        return None
    except msgspec.DecodeError as error:
        raise BlattwerkError(
            f"{path} is damaged ({error}). Delete it, and export each sheet again."
        ) from error
