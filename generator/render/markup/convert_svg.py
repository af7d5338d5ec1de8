"""Converting SVG figures to PNG or PDF, for formats that take no SVG."""

from functools import cache, lru_cache
from typing import Literal

import typst

from blattwerk.generator.render.markup.errors import MarkupError
from blattwerk.generator.render.markup.typst_maths import string

_PAGE = """
#set document(date: none)
#set page(width: auto, height: auto, margin: 0pt, fill: white)
#image(bytes({}), format: "svg")
"""


def svg_to_png(svg: bytes) -> bytes:
    return _convert(svg, "png")


def svg_to_pdf(svg: bytes) -> bytes:
    return _convert(svg, "pdf")


@cache
def _compiler() -> typst.Compiler:
    return typst.Compiler(ignore_system_fonts=True)


@lru_cache(maxsize=16)  # a sheet and its solution share their figures
def _convert(svg: bytes, format: Literal["png", "pdf"]) -> bytes:
    try:
        source = _PAGE.format(string(svg.decode())).encode()
        # LaTeX includes PDF 1.5 without a warning.
        picture = _compiler().compile(source, format=format, ppi=120, pdf_standards="1.5", pdf_tags=False)
    except (typst.TypstError, UnicodeDecodeError) as error:
        raise MarkupError(f"A figure is not valid SVG: {error}") from error
    assert isinstance(picture, bytes)
    return picture
