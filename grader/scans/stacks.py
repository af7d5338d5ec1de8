"""The pages of a scanned stack or a photo, one at a time, as grey pictures of about 150 dpi."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from io import BytesIO
from threading import Lock
from typing import IO, Any

import pypdfium2 as pdfium
from PIL import Image, ImageOps

from blattwerk.errors import BlattwerkError

MAX_PAGES = 10_000
MAX_PIXELS = 120_000_000  # A3 at 600 dpi has 70 million, and a phone's largest photo 108.
LONG_SIDE = 1754  # pixels, which is A4 at 150 dpi
_LEAST_SIDE = 1600  # A picture is shrunk by a whole factor, and not below this.
_PAGES_PER_OPENING = 50  # PDFium keeps all that it has parsed until the file is closed.
_PDFIUM = Lock()  # It is not thread-safe.

Page = Image.Image | str
"""A page's picture, or why it has none."""


def read_pages(file: IO[bytes], most: int = MAX_PAGES) -> Iterator[Page]:
    """Raises BlattwerkError, before the first page, for a file that cannot be opened or is past a limit."""
    file.seek(0)
    is_pdf = file.read(5) == b"%PDF-"
    file.seek(0)
    return _pdf_pages(file, most) if is_pdf else _picture_pages(file, most)


def _check_count(count: int, most: int) -> None:
    if count > most:
        raise BlattwerkError(f"It has {count:,} pages, and the limit is {most:,}. Split it.")


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise BlattwerkError(
            f"It has more than {MAX_PIXELS // 10**6} million pixels. Scan at 200 or 300 dpi."
        )


def _attempt(read: Callable[[], Image.Image]) -> Page:
    try:
        return read()
    except BlattwerkError as error:
        return str(error)
    except Exception as error:  # No image library has one class for all kinds of damage.
        return f"It is damaged ({error})."


def _picture_pages(file: IO[bytes], most: int) -> Iterator[Page]:
    try:
        picture = _open_picture(file)
        # A phone's JPEG may hold further frames, which are previews and no pages.
        count = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
    except Image.DecompressionBombError as error:
        raise BlattwerkError(f"It has more than {MAX_PIXELS // 10**6} million pixels.") from error
    except Exception as error:
        raise BlattwerkError("It is damaged or cut short, and cannot be opened as a picture.") from error
    _check_count(count, most)
    for frame in range(count):
        yield _attempt(partial(_frame, picture, frame))


def _open_picture(file: IO[bytes]) -> Image.Image:
    with warnings.catch_warnings(action="ignore"):  # Pillow's own limit is lower than MAX_PIXELS.
        return Image.open(file, formats=("JPEG", "PNG", "TIFF"))


def _frame(picture: Image.Image, frame: int) -> Image.Image:
    with warnings.catch_warnings(action="ignore"):
        picture.seek(frame)
        _check_size(*picture.size)
        if (factor := max(picture.size) // _LEAST_SIDE) > 1:  # A JPEG is decoded at a fraction of its size.
            picture.draft("L", (picture.width // factor, picture.height // factor))
        grey = _grey(ImageOps.exif_transpose(picture))
    return grey.reduce(factor) if (factor := max(grey.size) // _LEAST_SIDE) > 1 else grey


def _grey(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I"):  # 16 bits
        picture = picture.convert("I").point(lambda value: value / 257)
    if picture.has_transparency_data:
        grey, opacity = picture.convert("LA").split()
        return Image.composite(grey, Image.new("L", picture.size, 255), opacity)
    return picture if picture.mode == "L" else picture.convert("L")


def _pdf_pages(file: IO[bytes], most: int) -> Iterator[Page]:
    with _PDFIUM, closing(_open_pdf(file)) as document:
        count = len(document)
    _check_count(count, most)
    for start in range(0, count, _PAGES_PER_OPENING):
        with _PDFIUM:
            document = _open_pdf(file)
        try:
            for number in range(start, min(count, start + _PAGES_PER_OPENING)):
                with _PDFIUM:
                    page = _attempt(partial(_pdf_page, document, number))
                yield page
        finally:
            with _PDFIUM:
                document.close()


def _open_pdf(file: IO[bytes]) -> Any:
    try:
        return pdfium.PdfDocument(file)
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise BlattwerkError("It is locked with a password. Save it without one.") from error
        raise BlattwerkError("It is damaged or cut short, and cannot be opened as a PDF.") from error


def _pdf_page(document: Any, number: int) -> Image.Image:
    with closing(document[number]) as page:
        objects = list(page.get_objects())
        for each in objects:
            if isinstance(each, pdfium.PdfImage):
                _check_size(*each.get_px_size())
        # Decoding a scanner's JPEG at half its size is three times faster than rendering the page.
        if len(objects) == 1 and _is_plain_jpeg(objects[0]) and not pdfium.raw.FPDFPage_GetAnnotCount(page):
            return _frame(_open_picture(BytesIO(objects[0].get_data(decode_simple=True))), 0)
        with closing(page.render(LONG_SIDE / max(page.get_size()), grayscale=True)) as bitmap:
            rendered: Image.Image = bitmap.to_pil().copy()
        return rendered


def _is_plain_jpeg(shown: Any) -> bool:
    if not isinstance(shown, pdfium.PdfImage) or shown.get_filters(skip_simple=True) != ["DCTDecode"]:
        return False
    a, b, c, d, _, _ = shown.get_matrix().get()
    return bool(a * d > b * c)  # It is not mirrored.
