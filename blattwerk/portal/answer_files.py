"""Photos and PDFs that students add to a part: site/files/SHEET/. A draft holds only their names."""

import base64
import hashlib
import re
import warnings
from io import BytesIO
from pathlib import Path

from blattwerk.files import paths
from blattwerk.grader.notebooks.embedded_files import EmbeddedFile, media_type
from blattwerk.portal import limits

NAME = re.compile(r"[0-9a-f]{8}-[0-9a-f]{32}\.(?:pdf|png|jpeg)")
_FORMATS = ("JPEG", "PNG", "GIF", "WEBP")
_THUMBNAIL_PIXELS = 700


def prepared(data: bytes) -> EmbeddedFile | None:
    """A PDF as it is, or a picture upright, without its metadata and no larger than a TA needs.

    None for anything else. This takes a moment, so call it in a worker.
    """
    if media_type(data) == "application/pdf":
        return EmbeddedFile("application/pdf", data) if b"%%EOF" in data[-(2**16) :] else None
    return _shrunk(data, limits.PICTURE_PIXELS)


def thumbnail(file: EmbeddedFile) -> str:
    """A picture's data URI. Empty for a PDF."""
    small = _shrunk(file.content, _THUMBNAIL_PIXELS)
    return f"data:{small.mime};base64,{base64.b64encode(small.content).decode()}" if small else ""


def _shrunk(data: bytes, side: int) -> EmbeddedFile | None:
    from PIL import Image, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(BytesIO(data), formats=_FORMATS) as opened:
            is_drawn = opened.format in ("PNG", "GIF") and len(data) < 2**20
            opened.draft("RGB", (side, side))  # A JPEG is then decoded at a fraction of its size.
            if opened.width * opened.height > limits.DECODED_MEGAPIXELS * 10**6:
                return None
            opened.thumbnail((side, side))
            picture = ImageOps.exif_transpose(opened).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    paper, file = Image.new("RGB", picture.size, "white"), BytesIO()
    paper.paste(picture, mask=picture)  # Ink on a transparent ground would turn into black on black.
    paper.save(file, "PNG" if is_drawn else "JPEG", quality=85)
    return EmbeddedFile(media_type(file.getvalue()), file.getvalue())


def name_for(student: str, file: EmbeddedFile) -> str:
    """The stored file's name. It holds a hash of the content, so nobody else can guess it."""
    return f"{_prefix(student)}-{hashlib.sha256(file.content).hexdigest()[:32]}.{file.mime.partition('/')[2]}"


def path_of(root: Path, sheet: str, name: str) -> Path:
    return paths.answer_files_folder(root, sheet) / name


def read_files(root: Path, sheet: str, names: str) -> list[EmbeddedFile]:
    contents = (path_of(root, sheet, name).read_bytes() for name in NAME.findall(names))
    return [EmbeddedFile(media_type(content), content) for content in contents]


def bytes_stored(root: Path, sheet: str, student: str) -> int:
    stored = paths.answer_files_folder(root, sheet).glob(f"{_prefix(student)}-*")
    return sum(path.stat().st_size for path in stored)


def _prefix(student: str) -> str:
    return hashlib.sha256(student.encode()).hexdigest()[:8]
