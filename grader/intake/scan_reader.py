"""Taking a scanned stack or a photo in: each page is read once, and its picture is kept."""

import io
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.storage import digest, write_file
from blattwerk.generator.issue.printed import COVER, read_printed
from blattwerk.grader.intake.submission_index import Content, ScannedPage

if TYPE_CHECKING:
    from blattwerk.grader.scans.stacks import Page

JPEG_QUALITY = 70


@dataclass(frozen=True)
class ScanReader:
    """Reads the scans of a sheet that was printed with codes. A dry run keeps no pictures."""

    root: Path
    sheet: str
    dry_run: bool
    progress: Callable[[], None]

    @cached_property
    def _is_exam(self) -> bool:
        papers = read_printed(self.root, self.sheet).values()
        return any(paper.kind == "personal" and COVER in paper.variables for paper in papers)

    def pictures(self, pages: Iterable[ScannedPage]) -> list[Path]:
        kept = (page for page in pages if page.has_picture and not self.dry_run)
        return [paths.scan_picture_file(self.root, self.sheet, page.id) for page in kept]

    def is_known(self, content: Content) -> bool:
        """Whether a file that was taken in before need not be read again."""
        if content.kind == "scan":
            return all(path.exists() for path in self.pictures(content.pages))
        return not self._is_exam

    def content(self, file: IO[bytes], hash: str, *, is_from_site: bool) -> Content | None:
        """Read a scan's pages. None for an attachment to homework, which has none of Blattwerk's codes."""
        try:
            pages = tuple(self._pages(file, hash))
        except BlattwerkError as error:
            return Content("other", f"The scan is refused. {error}")
        if pages and (is_from_site or self._is_exam or any(page.paper for page in pages)):
            return Content("scan", pages=pages)
        for path in self.pictures(pages):
            path.unlink()
        return None

    def _pages(self, file: IO[bytes], hash: str) -> Iterator[ScannedPage]:
        from blattwerk.grader.scans.stacks import read_pages

        for position, decoded in enumerate(read_pages(file), 1):
            page, picture = _examine(digest(hash, position), decoded)
            if not (self.dry_run or isinstance(picture, str)):
                picture.save(jpeg := io.BytesIO(), "JPEG", quality=JPEG_QUALITY)
                write_file(paths.scan_picture_file(self.root, self.sheet, page.id), jpeg.getvalue())
            self.progress()
            yield page


def look_at(file: IO[bytes], hash: str, most: int) -> list[ScannedPage]:
    """A file's pages as they will be taken in. Raises BlattwerkError if it has more than `most`."""
    from blattwerk.grader.scans.stacks import read_pages

    return [_examine(digest(hash, at), picture)[0] for at, picture in enumerate(read_pages(file, most), 1)]


def _examine(id: str, picture: "Page") -> tuple[ScannedPage, "Page"]:
    """What a page is, and the picture to keep. One that cannot be flattened is at least turned upright."""
    from blattwerk.grader.scans.alignment import locate
    from blattwerk.grader.scans.cut_outs import looks_blank

    if isinstance(picture, str):
        return ScannedPage(id, fault=picture, has_picture=False), picture
    found = locate(picture)
    if len(found.pages) == 1:
        kept = picture if found.transform else picture.rotate(found.turn, expand=True)
        return ScannedPage(id, *found.pages[0], found.transform), kept
    if found.pages:
        return ScannedPage(id, fault="It shows several pages. Scan each by itself."), picture
    return ScannedPage(id, fault="No code was found on it.", is_blank=looks_blank(picture)), picture
