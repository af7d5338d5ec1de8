"""Finishing a typeset paper: finding its boxes, and putting codes and discs on every page.

A template declares a box by wrapping it in a link to `box:ROLE/VARIABLE/LETTER`, so the PDF itself says where
each has landed. The marks are added afterwards, where no template can move them.
"""

from collections.abc import Iterator
from io import BytesIO
from urllib.parse import unquote

import msgspec
import numpy as np
import zxingcpp
from pypdf import PageObject, PdfReader, PdfWriter
from pypdf.generic import ContentStream

from blattwerk.errors import BlattwerkError
from blattwerk.generator.issue import printed
from blattwerk.generator.issue.printed import Box, PageCode

POINTS_PER_MM = 72 / 25.4


class TypesetPaper:
    def __init__(self, pdf: bytes) -> None:
        self._writer = PdfWriter(clone_from=PdfReader(BytesIO(pdf)))
        pages = self._writer.pages
        sizes = {tuple(round(side / POINTS_PER_MM) for side in page.mediabox.upper_right) for page in pages}
        if sizes != {(printed.WIDTH, printed.HEIGHT)}:
            raise BlattwerkError("Papers with codes must be upright A4. Check templates/paper.typ.j2.")
        self.pages = len(pages)
        self.boxes = tuple(box for number, page in enumerate(pages, 1) for box in _boxes(page, number))

    def with_marks(self, code: str) -> bytes:
        """The PDF as it is printed."""
        self._writer.remove_annotations(None)
        for number, page in enumerate(self._writer.pages, 1):
            own, contents = page.get_contents(), ContentStream(None, self._writer)
            contents.set_data(
                b"q\n%s\nQ\n%s" % (own.get_data() if own is not None else b"", _marks(code, number))
            )
            page.replace_contents(contents)
            page.compress_content_streams()
        self._writer.write(output := BytesIO())
        return output.getvalue()


def _boxes(page: PageObject, number: int) -> Iterator[Box]:
    for link in (each.get_object() for each in page.annotations or ()):
        scheme, _, name = str(link.get("/A", {}).get("/URI", "")).partition(":")
        if scheme == "box":
            role, variable, letter = unquote(name).split("/")
            left, bottom, right, top = (float(side) / POINTS_PER_MM for side in link["/Rect"])
            place = (round(each, 1) for each in (left, printed.HEIGHT - top, right - left, top - bottom))
            yield msgspec.convert([variable, role, letter, number, *place], Box)


def _marks(code: str, page: int) -> bytes:
    """PDF operators that draw one page's codes and discs, in millimetres from the top left."""
    lines = [f"q {POINTS_PER_MM} 0 0 {-POINTS_PER_MM} 0 {printed.HEIGHT * POINTS_PER_MM} cm 0 g 0 G"]
    # A line without length and with round ends is a disc.
    lines += [f"1 J {2 * printed.DISC_RADIUS} w {x} {y} m {x} {y} l S" for x, y in printed.DISC_PLACES]
    for place, (x, y) in printed.CODE_PLACES.items():
        symbol = zxingcpp.create_barcode(str(PageCode(code, page, place)), zxingcpp.QRCode, ec_level="Q")
        is_dark = np.asarray(symbol.to_image(add_quiet_zones=False)) == 0
        module = printed.CODE_SIZE / len(is_dark)
        squares = " ".join(f"{column} {row} 1 1 re" for row, column in np.argwhere(is_dark).tolist())
        lines.append(f"q {module} 0 0 {module} {x} {y} cm {squares} f Q")
    return "\n".join([*lines, "Q"]).encode()
