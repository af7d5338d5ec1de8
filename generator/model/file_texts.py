"""The text that a reader would find in a file: in a PDF, a web page, an Office file or an archive too."""

import bz2
import codecs
import gzip
import html
import lzma
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from io import BytesIO
from typing import Any

MAX_BYTES = 16 * 2**20  # read of each file or member; larger ones are data
MAX_DEPTH = 3  # of archives inside archives

_COMPRESSED: dict[bytes, Callable[[BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
# A data set can have 100,000 such members, and none of them holds prose or code.
_DATA = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".wav", ".mp3", ".npy", ".csv")
_TAG = re.compile(r"<[^<>]*>")


def texts_in(data: bytes, depth: int = 0) -> Iterator[str]:
    """Yield the file's own text, and that of each file packed in it. Pictures of text are not read."""
    start = data[:MAX_BYTES]
    is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    yield (text := start.decode("utf-16" if is_wide else "utf-8-sig", "replace"))
    if text.lstrip().startswith("<"):
        yield html.unescape(_TAG.sub("", text))
    # Damage and passwords surface as a dozen error classes. What cannot be opened shows no text.
    with suppress(Exception):
        if data.startswith(b"%PDF"):
            yield _pdf_text(data)
        elif depth < MAX_DEPTH:
            for member in _members(data):
                yield from texts_in(member, depth + 1)


def _pdf_text(data: bytes) -> str:
    import pypdfium2

    with closing(pypdfium2.PdfDocument(data)) as document:
        return "\n".join(page.get_textpage().get_text_range() for page in document)


def _members(data: bytes) -> Iterator[bytes]:
    """The files in a zip or tar archive, or the one in a compressed file. Nothing for any other."""
    if data.startswith(b"PK"):
        with zipfile.ZipFile(BytesIO(data)) as archive:
            for name in (name for name in archive.namelist() if not name.lower().endswith(_DATA)):
                with archive.open(name) as file:
                    yield file.read(MAX_BYTES)
    elif tarfile.is_tarfile(BytesIO(data)):
        with tarfile.open(fileobj=BytesIO(data)) as tar:
            for member in (each for each in tar if not each.name.lower().endswith(_DATA)):
                if member.isfile() and (packed := tar.extractfile(member)):
                    yield packed.read(MAX_BYTES)
    else:
        for magic, opener in _COMPRESSED.items():
            if data.startswith(magic):
                yield opener(BytesIO(data)).read(MAX_BYTES)
