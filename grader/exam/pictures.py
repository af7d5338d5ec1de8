"""The stored pictures of scanned pages and of their boxes, as people are shown them."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.generator.issue import printed
from blattwerk.generator.issue.printed import COVER, Box
from blattwerk.grader.intake.papers import ScannedPaper, StackPage
from blattwerk.grader.scans import cut_outs
from blattwerk.grader.scans.alignment import Transform, is_flat
from blattwerk.grader.scans.cut_outs import PIXELS_PER_MM, WHOLE_PAGE, cut_out

MARGIN_MM = 4  # Students write over the frame.
PHOTO_MARGIN_MM = 12  # A page that does not lie flat also moves it.


@dataclass(frozen=True)
class BoxPicture:
    """One part's box, and what its ink suggests."""

    jpeg: bytes = b""  # of the whole page if the box cannot be cut out; empty if the page has no picture
    is_cut_out: bool = False  # not if the page's marks were not found, or the box lies partly off the scan
    guess: str | None = None  # the ticked letters, or "" for an empty box
    looks_signed: bool = False  # An unsigned cover may be the unused paper of someone who stayed away.


def page_picture(root: Path, sheet: str, page: StackPage) -> Image.Image:
    """The page in the shape of A4: upright and flat if its marks were found, and else as it was scanned."""
    with _stored(root, sheet, page) as path, Image.open(path) as picture:
        if page.scan.transform:
            return cut_out(picture, page.scan.transform, WHOLE_PAGE)
        size = printed.WIDTH * PIXELS_PER_MM, printed.HEIGHT * PIXELS_PER_MM
        return ImageOps.pad(picture, size, color=255)


def box_picture(
    root: Path, sheet: str, paper: ScannedPaper, variable: str, *, with_work: bool = False
) -> BoxPicture:
    page = paper.page_of(variable)
    if page is None or not page.scan.has_picture:
        return BoxPicture()
    boxes = tuple(box for box in paper.printed.boxes if box.variable == variable)
    with _stored(root, sheet, page) as path:
        return _cut_box(path, page.scan.transform, boxes, bool(page.uploaders), with_work)


@lru_cache(maxsize=500)  # a few screens for each TA. A stored picture never changes.
def _cut_box(
    path: Path, transform: Transform, boxes: tuple[Box, ...], is_uploaded: bool, with_work: bool
) -> BoxPicture:
    (result,), work, ticks = ([b for b in boxes if b.role == role] for role in ("result", "work", "tick"))
    with Image.open(path) as scan:
        if not (transform and cut_outs.is_on_the_scan(scan, transform, result)):
            return BoxPicture(path.read_bytes())
        margin = PHOTO_MARGIN_MM if is_uploaded or not is_flat(transform) else MARGIN_MM
        area = cut_outs.around([result, *work] if with_work else [result], margin)
        shown = jpeg(cut_out(scan, transform, area))
        if result.variable == COVER:
            return BoxPicture(shown, True, looks_signed=not cut_outs.looks_unused(scan, transform, work))
        if ticks:
            letters = cut_outs.guess_ticks(scan, transform, ticks)
            return BoxPicture(shown, True, None if letters is None else ", ".join(letters))
        return BoxPicture(shown, True, "" if cut_outs.looks_empty(scan, transform, result, work) else None)


@contextmanager
def _stored(root: Path, sheet: str, page: StackPage) -> Iterator[Path]:
    try:
        yield paths.scan_picture_file(root, sheet, page.id)
    except OSError as error:
        raise BlattwerkError(f"The picture of {page} is gone. Give grade that file again.") from error


def jpeg(picture: Image.Image) -> bytes:
    picture.save(file := BytesIO(), "JPEG", quality=80)
    return file.getvalue()
