"""The pictures and PDFs inside a notebook's cell: attached by Jupyter, inlined by Colab, or shown by code."""

import base64
import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import ceil
from urllib.parse import unquote

import msgspec

from blattwerk.grader.notebooks.notebook_file import Cell
from blattwerk.grader.notebooks.outputs import joined, stored_outputs

MAX_FILES = 100  # of one cell
TYPES = {  # by the file's first bytes, since a name or a declared type may lie
    b"%PDF-": "application/pdf",
    b"\x89PNG": "image/png",
    b"\xff\xd8\xff": "image/jpeg",
    b"GIF8": "image/gif",
    b"RIFF": "image/webp",
}
_INLINE = re.compile(r"data:[\w/+.-]{1,50};base64,([A-Za-z0-9+/=]+)")
_LINK = re.compile(r"!?\[[^\[\]\n]{0,300}\]\((?:attachment:[^\n)]{0,300})?\)")
_ATTACHMENTS = msgspec.json.Decoder(dict[str, dict[str, msgspec.Raw]] | None)


@dataclass(frozen=True)
class EmbeddedFile:
    mime: str
    content: bytes

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()[:12]

    @property
    def label(self) -> str:
        """As in "JPEG 3fa9c2d1e0b4 (612 kB)". It changes with the content, so a mark cannot outlive that."""
        return f"{self.mime.partition('/')[2].upper()} {self.digest} ({ceil(len(self.content) / 1000)} kB)"


def media_type(content: bytes) -> str:
    """The type of a PDF or picture, by its first bytes. Empty for any other file, which no page may show."""
    return next((mime for start, mime in TYPES.items() if content.startswith(start)), "")


def embedded_files(cell: Cell) -> list[EmbeddedFile]:
    files = []
    for encoded in islice(_encoded(cell), MAX_FILES):
        with suppress(ValueError):
            if mime := media_type(content := base64.b64decode(encoded)):
                files.append(EmbeddedFile(mime, content))
    return list(dict.fromkeys(files))


def _encoded(cell: Cell) -> Iterator[str]:
    """Yield a cell's files in base64, but no attachment whose link the student has deleted."""
    linked = unquote(cell.source)
    with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
        for name, bundle in islice((_ATTACHMENTS.decode(cell.attachments) or {}).items(), MAX_FILES):
            if f"attachment:{name}" in linked or f"attachment:{name}" in cell.source:
                yield from map(joined, islice(bundle.values(), 1))
    yield from (found[1] for found in _INLINE.finditer(cell.source))
    for output in stored_outputs(cell):
        yield from islice((joined(output.data[mime]) for mime in TYPES.values() if mime in output.data), 1)


def without_files(source: str) -> str:
    """What a cell says beside its embedded files."""
    return _LINK.sub("", _INLINE.sub("", source)).strip()


def attachment_cell(files: Sequence[EmbeddedFile]) -> tuple[str, Mapping[str, object]]:
    """The source and the attachments of a Markdown cell with these files, as if they had been pasted."""
    named = {f"{file.digest}.{file.mime.partition('/')[2]}": file for file in files}
    links = (
        f"{'!' * (file.mime != 'application/pdf')}[{name}](attachment:{name})" for name, file in named.items()
    )
    return "\n\n".join(links), {
        name: {file.mime: base64.b64encode(file.content).decode()} for name, file in named.items()
    }
