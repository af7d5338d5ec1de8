"""Fixed pictures and files in an exercise's folder, which its text names by `![alt](netz.png)` or a link."""

import base64
import io
import re
from functools import lru_cache
from pathlib import Path

from blattwerk.errors import BlattwerkError
from blattwerk.maths.datasets import FILE_NAME

PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")
MAX_BYTES = 4_000_000  # of a file that is handed out, since each notebook carries it
MAX_PIXELS = 1600
MAX_POINTS = (420, 300)  # the width and height of a picture on the page
POINTS_PER_PIXEL = 0.75

# A link or image whose target is a bare file name. Code is matched first, so that `f[0](a.b)` is no link.
_REFERENCE = re.compile(
    rf"```.*?```|`[^`]*`|\$\$.*?\$\$|\$[^$]*\$|!?\[([^\[\]]*)\]\((?:\./)?({FILE_NAME.pattern}\.\w+)\)",
    re.DOTALL,
)


def is_picture(name: str) -> bool:
    return name.lower().endswith(PICTURES)


def _is_file(match: re.Match[str]) -> bool:
    return bool(match[2]) and not (match[0].startswith("!") and is_picture(match[2]))


def linked_files(text: str) -> list[str]:
    """The names of the files that a text hands out."""
    return [match[2] for match in _REFERENCE.finditer(text) if _is_file(match)] if "](" in text else []


def name_files(text: str) -> str:
    """Replace each link to a file by the file's name, which finds it beside the sheet in every format."""

    def named(match: re.Match[str]) -> str:
        if not _is_file(match):
            return match[0]
        return f"`{match[2]}`" if match[1].strip("` ") in ("", match[2]) else f"{match[1]} (`{match[2]}`)"

    return _REFERENCE.sub(named, text) if "](" in text else text


def objection(folder: Path, name: str) -> str | None:
    """Why a text cannot show or hand out the file of this name."""
    if not FILE_NAME.fullmatch(name) or name not in (
        path.name for path in folder.iterdir() if path.is_file()
    ):
        return f"there is no file '{name}' in {folder}."
    if name in ("exercise.py", "de.md", "en.md"):
        return f"'{name}' holds the solutions, so it cannot be handed out."
    if not is_picture(name) and (folder / name).stat().st_size > MAX_BYTES:
        return f"'{name}' has more than {MAX_BYTES // 10**6} MB. Link to it on a web server."
    return None


@lru_cache(maxsize=32)
def picture_svg(path: Path, version: str) -> bytes:
    """A picture as SVG, the form in which every format takes figures. `version` keeps the cache current."""
    if path.suffix.lower() == ".svg":
        return path.read_bytes()
    from PIL import Image, ImageOps

    try:
        with Image.open(path) as opened:
            picture, format = ImageOps.exif_transpose(opened), "jpeg" if opened.format == "JPEG" else "png"
        picture.thumbnail((MAX_PIXELS, MAX_PIXELS))
        picture.convert("RGB" if format == "jpeg" else "RGBA").save(
            buffer := io.BytesIO(), format, quality=90
        )
    except (OSError, Image.DecompressionBombError) as error:
        raise BlattwerkError(f"{path} cannot be read as a picture: {error}") from error
    scale = min(POINTS_PER_PIXEL, MAX_POINTS[0] / picture.width, MAX_POINTS[1] / picture.height)
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{picture.width * scale:.1f}pt" height="{picture.height * scale:.1f}pt" '
        f'viewBox="0 0 {picture.width} {picture.height}">'
        f'<image width="{picture.width}" height="{picture.height}" '
        f'xlink:href="data:image/{format};base64,{base64.b64encode(buffer.getvalue()).decode()}"/></svg>'
    ).encode()
