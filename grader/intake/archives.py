"""Unpack a zip in memory, within size limits. Member names are only labels, and never paths to write to."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from blattwerk.grader.notebooks.notebook_file import MAX_MB
from blattwerk.grader.platforms.downloads import NOTES

MAX_DEPTH = 4
MAX_MEMBERS = 100_000
MAX_RATIO = 100
ALLOWANCE_MB = 1024
INNER_SHARE = 4
MAX_STACK_MB = 4000

_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "submission_secret.txt"}
_DOCUMENTS = (".docx", ".xlsx", ".pptx", ".odt", ".ods", ".odp", ".pages", ".numbers", ".npz")
_SCANS = {b"%PDF": "pdf", b"II*\0": "tif", b"MM\0*": "tif", b"\xff\xd8\xff": "jpg", b"\x89PNG": "png"}
TOO_LARGE = f"is larger than {MAX_MB} MB"


@dataclass(frozen=True)
class FoundFile:
    """A file and the folders and zips around it. With a `fault`, it could not be read."""

    parts: tuple[str, ...]
    data: bytes = b""
    fault: str = ""
    stack: Path | None = None  # a scan that is too large for `data`, and is read from there instead


@dataclass
class _Budget:
    """How many more members and bytes one zip, with all zips inside it, may unpack to."""

    members: int
    size: int


def is_clutter(name: str) -> bool:
    """Whether an editor or operating system left this file behind, as with .DS_Store or Thumbs.db."""
    if name.startswith("."):
        return name != ".." and (name.startswith("._") or not name.endswith(".ipynb"))
    return name.lower() in _CLUTTER


def is_zip(name: str, start: bytes) -> bool:
    return start.startswith((b"PK\x03\x04", b"PK\x05\x06")) and not name.lower().endswith(_DOCUMENTS)


def scan_suffix(start: bytes) -> str:
    """The ending of a file that begins as a PDF, TIFF, JPEG or PNG does. Empty for any other."""
    return next((suffix for magic, suffix in _SCANS.items() if start.startswith(magic)), "")


def unpack(stream: IO[bytes], parts: tuple[str, ...]) -> Iterator[FoundFile]:
    size = stream.seek(0, io.SEEK_END)
    yield from _unpack(stream, parts, _Budget(MAX_MEMBERS, ALLOWANCE_MB * 2**20 + MAX_RATIO * size), 1)


def _unpack(stream: IO[bytes], parts: tuple[str, ...], budget: _Budget, depth: int) -> Iterator[FoundFile]:
    opened = _open(stream, budget, depth)
    if isinstance(opened, str):
        yield FoundFile(parts, fault=opened)
        return
    with opened as archive:
        named = [(_parts(member), member) for member in archive.infolist()]
        members = [(name, member) for name, member in named if name and not any(map(is_clutter, name))]
        if not members:
            yield FoundFile(parts, fault="is a zip with no files in it")
        for name, member in sorted(members, key=lambda pair: (pair[0][-1] not in NOTES, pair[0])):
            found = _read(archive, member, (*parts, *name))
            if is_zip(name[-1], found.data):
                yield from _unpack(io.BytesIO(found.data), found.parts, budget, depth + 1)
            else:
                yield found


def _open(stream: IO[bytes], budget: _Budget, depth: int) -> zipfile.ZipFile | str:
    """The archive, or why it is refused. One student's zip may use only a share of the class's limits."""
    if depth > MAX_DEPTH:
        return f"is a zip nested more than {MAX_DEPTH} deep"
    share = 1 if depth == 1 else INNER_SHARE
    most = min(budget.members, MAX_MEMBERS // share)
    # Counted before opening, because opening builds an object for every entry.
    stream.seek(0)
    if sum(block.count(b"PK\x01\x02") for block in iter(lambda: stream.read(2**22), b"")) > most:
        return f"is a zip with more than {most:,} entries"
    room = min(budget.size, ALLOWANCE_MB * 2**20 // share + MAX_RATIO * stream.tell())
    try:
        archive = zipfile.ZipFile(stream)
    except Exception:  # Damage surfaces as one of a dozen error classes.
        return "is a damaged or truncated zip"
    size = sum(member.file_size for member in archive.infolist() if member.file_size <= MAX_MB * 2**20)
    if size > room:
        archive.close()
        return f"is a zip that unpacks to more than {room // 2**20:,} MB"
    budget.members -= len(archive.infolist())
    budget.size -= size
    return archive


def _parts(member: zipfile.ZipInfo) -> tuple[str, ...]:
    """Split a member's path into its folders and name. Empty if the member is a folder."""
    name = member.filename
    if not member.flag_bits & 0x800:  # macOS and others write UTF-8 without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode("utf-8")
    parts = name.replace("\\", "/").split("/")
    return tuple(part for part in parts if part not in ("", "."))[-50:] if parts[-1] else ()


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo, parts: tuple[str, ...]) -> FoundFile:
    if member.flag_bits & 1:
        return FoundFile(parts, fault="is encrypted with a password")
    if member.file_size > MAX_MB * 2**20:
        return FoundFile(parts, fault=TOO_LARGE)
    # For the other methods, zipfile unpacks without a bound whatever size the member declares.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return FoundFile(parts, fault="is packed with an unusual method, so the zip must be unpacked by hand")
    try:
        with archive.open(member) as file:
            return FoundFile(parts, file.read(member.file_size + 1))
    except Exception:
        return FoundFile(parts, fault="is damaged inside its zip")
