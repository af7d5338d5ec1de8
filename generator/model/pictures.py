"""The pictures that a text shows, as in `![A net](netz.png){width=4cm}`. Every format gets them as SVG."""

import base64
import io
import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import ParseError, fromstring

from blattwerk.errors import BlattwerkError

SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg")
MAX_PIXELS = 1600
MAX_POINTS = (420, 300)  # the width and height of a pixel image that has no stated size
POINTS_PER_PIXEL = 0.75
PIXELS_PER_POINT = 4  # sharp in print

# The groups are `![alt text]`, the target, and the size in braces, if there is one.
PICTURE = re.compile(r"(!\[(?:[^\[\]]|\[[^\]]*\])*\])\(((?:<<.*?>>|[^)\s])*)\)(?:\{([^{}\n]*=[^{}\n]*)\})?")

_POINTS = {"pt": 1, "px": POINTS_PER_PIXEL, "mm": 72 / 25.4, "cm": 72 / 2.54, "in": 72, "em": 11}
_PAGE = {"width": 450, "height": 650}  # the room for text on A4, in points
_LENGTH = re.compile(r"(\d+(?:[.,]\d+)?) *([a-z]*|%)")
_ROOT_TAG = re.compile(rb"<!--.*?-->|<svg\b((?:[^>\"']|\"[^\"]*\"|'[^']*')*)>", re.DOTALL)
_SIZE_ATTRIBUTE = re.compile(rb"""\s(?:width|height|viewBox)\s*=\s*(?:"[^"]*"|'[^']*')""")


@dataclass(frozen=True)
class Size:
    """A stated width or height. The other side follows from the picture's proportions."""

    side: str
    points: int

    @staticmethod
    def parse(text: str) -> "Size":
        """Read `width=4cm`, `height=1.5em` or `width=50%`. Raises ValueError."""
        side, _, length = (word.strip(' "') for word in text.partition("="))
        match = _LENGTH.fullmatch(length)
        if side not in _PAGE or not match or match[2] not in (*_POINTS, "%"):
            raise ValueError(
                f"{{{text}}} is no size. Give a width or a height, as in {{width=4cm}}, {{height=1.5em}} "
                "or {width=50%}."
            )
        unit = _PAGE[side] / 100 if match[2] == "%" else _POINTS[match[2]]
        return Size(side, max(1, min(round(float(match[1].replace(",", ".")) * unit), _PAGE[side])))

    @staticmethod
    def of_file(name: str) -> "Size | None":
        """The size in a file name that has `suffix` in it."""
        match = re.search(r"\.(width|height)(\d+)\.svg$", name)
        return Size(match[1], int(match[2])) if match else None

    @property
    def suffix(self) -> str:
        return f".{self.side}{self.points}"

    def scale(self, width: float, height: float) -> float:
        """The factor that gives a picture this size, and keeps it on the page."""
        wanted = self.points / (width if self.side == "width" else height)
        return min(wanted, _PAGE["width"] / width, _PAGE["height"] / height)


@dataclass(frozen=True)
class Picture:
    """`name` is that of a figure, or of a file in the exercise's folder."""

    name: str
    size: Size | None = None


def is_picture_file(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def without_pictures(text: str) -> str:
    """Replace each picture by its alt text, for remarks and reports, which carry no files."""
    return PICTURE.sub(lambda match: match[1][2:-1], text)


@lru_cache(maxsize=64)
def file_as_svg(path: Path, size: Size | None, version: str) -> bytes:
    """Read a picture file. `version` is not used, but keeps the cache from returning an old picture."""
    try:
        if path.suffix.lower() == ".svg":
            return resized(path.read_bytes(), size)
        return _pixels_as_svg(path, size)
    except (OSError, ValueError, ParseError) as error:
        raise BlattwerkError(f"{path} cannot be read as a picture: {error}") from error


def _pixels_as_svg(path: Path, size: Size | None) -> bytes:
    from PIL import Image, ImageOps

    try:
        with Image.open(path) as opened:
            picture, format = ImageOps.exif_transpose(opened), "jpeg" if opened.format == "JPEG" else "png"
    except Image.DecompressionBombError as error:
        raise ValueError(error) from error
    picture.thumbnail((MAX_PIXELS, MAX_PIXELS))
    usual = min(POINTS_PER_PIXEL, MAX_POINTS[0] / picture.width, MAX_POINTS[1] / picture.height)
    scale = size.scale(*picture.size) if size else usual
    width, height = picture.width * scale, picture.height * scale
    if size:
        picture.thumbnail((max(1, width * PIXELS_PER_POINT), max(1, height * PIXELS_PER_POINT)))
    picture.convert("RGB" if format == "jpeg" else "RGBA").save(buffer := io.BytesIO(), format, quality=90)
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" '
        f'width="{width:.1f}pt" height="{height:.1f}pt" viewBox="0 0 {picture.width} {picture.height}">'
        f'<image width="{picture.width}" height="{picture.height}" '
        f'xlink:href="data:image/{format};base64,{base64.b64encode(buffer.getvalue()).decode()}"/></svg>'
    ).encode()


def resized(svg: bytes, size: Size | None) -> bytes:
    """Give an SVG another size by rewriting its root tag. Raises ValueError or ParseError."""
    if size is None:
        return svg
    root = fromstring(svg)
    box = root.get("viewBox") or f"0 0 {_in_pixels(root.get('width'))} {_in_pixels(root.get('height'))}"
    left, top, width, height = map(float, box.replace(",", " ").split())
    tag = next((match for match in _ROOT_TAG.finditer(svg) if match[1] is not None), None)
    if tag is None or min(width, height) <= 0:
        raise ValueError("it has no <svg> with a width and a height")
    scale = size.scale(width, height)
    stated = f'<svg width="{width * scale:.1f}pt" height="{height * scale:.1f}pt"'
    stated += f' viewBox="{left} {top} {width} {height}"'
    return svg[: tag.start()] + stated.encode() + _SIZE_ATTRIBUTE.sub(b"", tag[1]) + svg[tag.end() - 1 :]


def _in_pixels(length: str | None) -> float:
    match = _LENGTH.fullmatch(length or "")
    unit = match and _POINTS.get(match[2] or "px")
    return float(match[1]) * unit / POINTS_PER_PIXEL if match and unit else 0
