"""A submitted notebook: its cells, and whose sheet it says it is."""

import codecs
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import count
from typing import Any, Literal, NamedTuple

import msgspec

from blattwerk.errors import BlattwerkError
from blattwerk.files.storage import decode
from blattwerk.recorder.session import SETUP_MARK

MAX_MB = 128
MAX_CELLS = 10_000
MAX_SOURCE_MB = 10
MAX_PART_BYTES = 100_000
_SHORT_BYTES = 2000
_MAX_MENDED_VALUES = 3_000_000

_TAG = re.compile(r"blattwerk: ([^\s/`]{1,100}) / ([^\s/`\\\"]{1,100})(?: / (q\d{1,4}-[0-9a-f]{10}))?")
_OTHER_FILES = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a zip or Office file",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"Rar!": "a RAR archive",
    b"7z\xbc\xaf": "a 7z archive",
    b"\x1f\x8b": "a gzip archive",
    b"{\\rtf": "a word processor's file",
    b"<": "a web page",
}
_NULL = msgspec.Raw(b"null")

CellKind = Literal["code", "markdown", "raw"]
_KINDS: dict[str, CellKind] = {"code": "code", "markdown": "markdown"}


class Cell(msgspec.Struct, frozen=True, gc=False):
    number: int
    kind: CellKind
    source: str
    grade_id: str | None = None
    sheet: str | None = None
    id: str | None = None
    count: int | None = None  # its execution count
    outputs: msgspec.Raw = _NULL  # decoded on demand by `outputs`
    attachments: msgspec.Raw = _NULL  # and by `embedded_files`


@dataclass(frozen=True)
class Notebook:
    cells: tuple[Cell, ...]
    sheet: str | None = None
    student: str | None = None
    stamps: frozenset[str] = frozenset()
    language: str | None = None
    parts: Mapping[str, Any] = field(default_factory=dict, hash=False)  # unchecked options, by variable


class _Tag(NamedTuple):
    sheet: str
    student: str
    stamp: str


class _Metadata(NamedTuple):
    ours: Mapping[str, Any] = {}
    grade_id: str | None = None
    size: int = 0  # in bytes, of what was read


# The decoder steps over raw fields without building them.
class _StoredMetadata(msgspec.Struct):
    blattwerk: msgspec.Raw = _NULL
    nbgrader: msgspec.Raw = _NULL


class _StoredCell(msgspec.Struct, gc=False):
    cell_type: str
    source: msgspec.Raw = _NULL
    metadata: msgspec.Raw = _NULL
    id: msgspec.Raw = _NULL
    execution_count: msgspec.Raw = _NULL
    outputs: msgspec.Raw = _NULL
    attachments: msgspec.Raw = _NULL


class _Stored(msgspec.Struct):
    cells: list[_StoredCell]
    metadata: msgspec.Raw = _NULL


def read_notebook(data: bytes, name: str) -> Notebook:
    try:
        stored = _load(data, name)
        if len(stored.cells) > MAX_CELLS:
            raise _too_many_cells(name)
        own, *metadata = _all_metadata(stored, name)
        cells = tuple(map(_cell, count(1), stored.cells, metadata))
        return _with_parts(_identified(cells, own.ours), [own.ours, *(each.ours for each in metadata)])
    except msgspec.ValidationError as error:
        raise BlattwerkError(f"{name} is JSON, but not a Jupyter notebook of format 4: {error}.") from error
    except RecursionError as error:
        raise BlattwerkError(f"{name} is nested too deeply to be a notebook.") from error


def salvage(data: bytes) -> Notebook:
    """Find the sheet and the student in a file that cannot be read as a notebook. It has no cells."""
    tags = [_Tag(*tag) for tag in _TAG.findall(data[: 2**20].decode("utf-8", "replace"))]
    return _from_tags((), tags, None, None, ())


def _load(data: bytes, name: str) -> _Stored:
    if len(data) > MAX_MB * 2**20:
        raise BlattwerkError(f"{name} is larger than {MAX_MB} MB. Clear its outputs.")
    data = data.removeprefix(codecs.BOM_UTF8)
    if not data or data.isspace():
        raise BlattwerkError(f"{name} is empty.")
    start = data[:1000].lstrip()
    for magic, what in _OTHER_FILES.items():
        if start.startswith(magic):
            raise BlattwerkError(f"{name} is {what}, not a notebook.")
    if b"{" not in start[:8]:
        raise BlattwerkError(f"{name} is not a notebook: it does not hold JSON.")
    if data.count(b'"cell_type"') > MAX_CELLS:  # Refused before millions of them are built.
        raise _too_many_cells(name)
    try:
        stored = msgspec.json.decode(data, type=_Stored)
        for cell in stored.cells[:MAX_CELLS]:
            str(cell.source, "utf-8")
    except msgspec.ValidationError:
        raise
    except (msgspec.DecodeError, UnicodeError) as error:
        return msgspec.json.decode(_mended(data, name, error), type=_Stored)
    return stored


def strict_json(data: bytes, name: str) -> bytes:
    """A file that `read_notebook` takes, as JSON that any parser does."""
    data = data.removeprefix(codecs.BOM_UTF8)
    try:
        msgspec.json.decode(data.decode(), type=_Stored)
    except (msgspec.DecodeError, UnicodeError) as error:
        return _mended(data, name, error)
    return data


def _mended(data: bytes, name: str, fault: Exception) -> bytes:
    """Convert what Jupyter and editors also write (NaN, half an emoji, another encoding) to strict JSON."""
    if "truncated" in str(fault) and not data.rstrip().endswith(b"}"):
        raise BlattwerkError(f"{name} is truncated: its JSON breaks off. Ask for the file again.")
    if len(data) > MAX_MB * 2**19 or sum(map(data.count, b",[{")) > _MAX_MENDED_VALUES:
        raise BlattwerkError(f"{name} is not valid JSON: {fault}.")
    try:
        value = json.loads(decode(data, name), parse_constant=str, parse_float=str, strict=False)
        return json.dumps(value, ensure_ascii=False).encode("utf-8", "replace")
    except ValueError as error:
        raise BlattwerkError(f"{name} is truncated or damaged: it is not valid JSON ({error}).") from error


def _too_many_cells(name: str) -> BlattwerkError:
    return BlattwerkError(f"{name} has more than {MAX_CELLS:,} cells.")


def _all_metadata(stored: _Stored, name: str) -> Iterator[_Metadata]:
    """The notebook's own, then each cell's. Text past the limit is refused before it is decoded."""
    room = MAX_SOURCE_MB * 2**20 - sum(len(cell.source) + len(cell.id) for cell in stored.cells)
    for raw in (stored.metadata, *(cell.metadata for cell in stored.cells)):
        entry = _known_metadata(bytes(raw)) if len(raw) < _SHORT_BYTES else _read_metadata(raw, room)
        if (room := room - entry.size) < 0:
            raise BlattwerkError(f"{name} has more than {MAX_SOURCE_MB} MB of text in its cells.")
        yield entry


@lru_cache(maxsize=1024)
def _known_metadata(raw: bytes) -> _Metadata:
    """Cached, since most cells have the same metadata in every notebook. Do not change the result."""
    return _read_metadata(raw, _SHORT_BYTES)


def _read_metadata(raw: bytes | msgspec.Raw, room: int) -> _Metadata:
    """Decode our own and nbgrader's metadata. If they are larger than `room`, return only their size."""
    try:
        stored = msgspec.json.decode(raw, type=_StoredMetadata)
    except (msgspec.DecodeError, UnicodeError):
        return _Metadata()
    if (size := len(stored.blattwerk) + len(stored.nbgrader)) > room:
        return _Metadata(size=size)
    return _Metadata(_table(stored.blattwerk), _text(_table(stored.nbgrader).get("grade_id")), size)


def _value(raw: msgspec.Raw) -> Any:
    try:
        return msgspec.json.decode(raw)
    except (msgspec.DecodeError, UnicodeError):
        return None


def _table(raw: msgspec.Raw) -> dict[str, Any]:
    return value if raw is not _NULL and isinstance(value := _value(raw), dict) else {}


def _text(value: object) -> str | None:
    return value if isinstance(value, str) and 0 < len(value) <= 200 else None


def _number(raw: msgspec.Raw) -> int | None:
    return int(digits) if len(raw) < 10 and (digits := bytes(raw)).isdigit() else None


_SOURCE = msgspec.json.Decoder(str | list[str] | None)


def _cell(number: int, cell: _StoredCell, metadata: _Metadata) -> Cell:
    source = _SOURCE.decode(cell.source) or ""
    text = source if isinstance(source, str) else "".join(source)
    if SETUP_MARK in text:  # The packed recorder is long, and of no use to a reader or to our own run.
        text = "\n".join(line for line in text.split("\n") if SETUP_MARK not in line)
    return Cell(
        number=number,
        kind=_KINDS.get(cell.cell_type, "raw"),
        source=text.replace("\r\n", "\n").replace("\r", "\n"),
        grade_id=metadata.grade_id,
        sheet=_text(metadata.ours.get("sheet")),
        id=_text(_value(cell.id)),
        count=_number(cell.execution_count),
        outputs=cell.outputs,
        attachments=cell.attachments,
    )


def _identified(cells: tuple[Cell, ...], metadata: Mapping[str, Any]) -> Notebook:
    tags = [_Tag(*tag) for cell in cells for tag in _TAG.findall(cell.source)]
    stamps = metadata.get("stamps")
    listed = filter(None, map(_text, stamps)) if isinstance(stamps, list) else ()
    return _from_tags(cells, tags, _text(metadata.get("sheet")), _text(metadata.get("student")), listed)


def _with_parts(notebook: Notebook, tables: Sequence[Mapping[str, Any]]) -> Notebook:
    """Add the language and the parts' options, from the notebook's metadata or else its questions'."""
    own = [table for table in tables if table.get("sheet") == notebook.sheet]
    parts: dict[str, Any] = {}
    for listed in (table["parts"] for table in own if isinstance(table.get("parts"), list)):
        for part in filter(_is_part, listed):
            parts.setdefault(part["variable"], part)
    language = next(filter(None, (_text(table.get("language")) for table in own)), None)
    return replace(notebook, language=language, parts=parts)


def _is_part(part: object) -> bool:
    is_named = isinstance(part, dict) and _text(part.get("variable")) is not None
    return is_named and len(msgspec.json.encode(part)) <= MAX_PART_BYTES


def _from_tags(
    cells: tuple[Cell, ...], tags: list[_Tag], sheet: str | None, student: str | None, stamps: Iterable[str]
) -> Notebook:
    """Fill in what the metadata does not say from the tags in the cells' text."""
    sheet = sheet or _likeliest([(tag.sheet, tag.stamp) for tag in tags])
    sheet = sheet or _likeliest([(cell.sheet, "") for cell in cells if cell.sheet])
    own = [tag for tag in tags if tag.sheet == sheet]
    student = student or _likeliest([(tag.student, tag.stamp) for tag in own])
    return Notebook(cells, sheet, student, frozenset((*stamps, *(tag.stamp for tag in own if tag.stamp))))


def _likeliest(stamped: Sequence[tuple[str, str]]) -> str | None:
    """The name in the title's tag, which has no stamp, or else the commonest: pasted cells bring others."""
    counts = Counter(name for name, _ in stamped)
    titled = {name for name, stamp in stamped if not stamp}
    return max(counts, key=lambda name: (name in titled, counts[name]), default=None)
