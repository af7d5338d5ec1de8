"""Files on disk: decoding what users saved, and writing so that no crash leaves half a file."""

import os
import secrets
from pathlib import Path

from generator.errors import BlattwerkError


def decode(data: bytes, name: str) -> str:
    """The text of a file that a person saved, with Unix line ends."""
    from charset_normalizer import from_bytes

    # The threshold is off: among three encodings, "decodes at all" is the better test of short files.
    match = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100).best()
    if match is None:
        raise BlattwerkError(f"{name} is not a text file in UTF-8, UTF-16 or Windows-1252.")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    return decode(path.read_bytes(), str(path))


def write_file(path: Path, data: bytes, *, durable: bool = False) -> None:
    """Replace a file in one step. Records are `durable`: they also survive a power cut."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{secrets.token_hex(6)}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(path)
    except BaseException as error:
        partial.unlink(missing_ok=True)
        if isinstance(error, OSError):
            error.filename, error.filename2 = str(path), None
        raise
