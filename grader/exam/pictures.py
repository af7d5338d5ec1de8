"""The stored pictures of scanned pages, as people are shown them."""

from io import BytesIO
from pathlib import Path

from PIL import Image, ImageOps

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.generator.issue import printed
from blattwerk.grader.intake.papers import StackPage
from blattwerk.grader.scans.cut_outs import PIXELS_PER_MM, WHOLE_PAGE, cut_out


def stored_picture(root: Path, sheet: str, page: StackPage) -> Image.Image:
    """The page as it was scanned."""
    try:
        with Image.open(paths.scan_picture_file(root, sheet, page.id)) as picture:
            picture.load()
            return picture
    except OSError as error:
        raise BlattwerkError(f"The picture of {page} is gone. Give grade that file again.") from error


def page_picture(root: Path, sheet: str, page: StackPage) -> Image.Image:
    """The page in the shape of A4: upright and flat if its marks were found, and else as it was scanned."""
    picture = stored_picture(root, sheet, page)
    if page.scan.transform:
        return cut_out(picture, page.scan.transform, WHOLE_PAGE)
    return ImageOps.pad(picture, (printed.WIDTH * PIXELS_PER_MM, printed.HEIGHT * PIXELS_PER_MM), color=255)


def jpeg(picture: Image.Image) -> bytes:
    picture.save(file := BytesIO(), "JPEG", quality=80)
    return file.getvalue()
