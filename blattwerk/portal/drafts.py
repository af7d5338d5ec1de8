"""What students have typed into the page: site/drafts/SHEET/ID.jsonl.

Each student has a file of their own. A team's draft is, for each part, the latest entry of any member.
A save appends one line, which is far cheaper than replacing the file. A line cut off loses no other.
"""

from collections.abc import Iterable, Mapping
from datetime import datetime
from pathlib import Path

import msgspec

from blattwerk.files import paths
from blattwerk.files.storage import write_file

FORMAT = 1
COMPACT_BYTES = 16_000


class DraftEntry(msgspec.Struct, frozen=True):
    """One part: what its fields hold, the answer that they give, and which numbers the page showed."""

    values: tuple[str, ...]
    text: str
    stamps: str
    time: datetime
    student: str


Draft = dict[str, DraftEntry]  # by variable


class _Line(msgspec.Struct):
    format: int
    entries: Draft


_DECODER = msgspec.json.Decoder(_Line)


def read_draft(root: Path, sheet: str, team: Iterable[str]) -> Draft:
    entries = [pair for student in team for pair in _read(_path(root, sheet, student)).items()]
    return dict(sorted(entries, key=lambda pair: pair[1].time))


def save_draft(root: Path, sheet: str, student: str, changes: Mapping[str, DraftEntry]) -> None:
    """Append the changed parts to the student's draft. The caller holds the team's lock."""
    path = _path(root, sheet, student)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(_line(changes))
        size = file.tell()
    if size > COMPACT_BYTES and 2 * len(compact := _line(_read(path))) < size:
        write_file(path, compact, durable=True)


def drafting(root: Path, sheet: str) -> set[str]:
    """The students who have a draft."""
    return {path.stem for path in paths.drafts_folder(root, sheet).glob("*.jsonl")}


def _path(root: Path, sheet: str, student: str) -> Path:
    return paths.drafts_folder(root, sheet) / f"{student}.jsonl"


def _line(entries: Mapping[str, DraftEntry]) -> bytes:
    return b"\n" + msgspec.json.encode(_Line(FORMAT, dict(entries)))


def _read(path: Path) -> Draft:
    try:
        lines = path.read_bytes().split(b"\n")
    except FileNotFoundError:
        return {}
    draft: Draft = {}
    for line in filter(None, lines):
        try:
            draft |= _DECODER.decode(line).entries
        except (msgspec.DecodeError, UnicodeError):  # It was cut off, and its student was told so.
            continue
    return draft
