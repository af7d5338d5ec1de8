"""Writing students' sheets and solutions to disk, in one process."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, cast

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.storage import write_file
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.item import Item, sheet_files
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.record import IssuedEntry, Record
from blattwerk.generator.release.manifest import FileSizes
from blattwerk.generator.render.build_document import Heading, check_markup, compose
from blattwerk.generator.render.document import Document
from blattwerk.generator.render.formats import Format, Renderer
from blattwerk.generator.render.markup import MarkupError, MissingCharacter, check_markdown
from blattwerk.generator.render.notebook import NotebookWriter
from blattwerk.generator.render.source_handout import handout_files

TYPESET: tuple[Literal["pdf", "tex"], ...] = ("pdf", "tex")

SheetJob = tuple[Student, Record, tuple[str, ...]]
SheetFiles = tuple[
    dict[str, FileSizes], list[str]
]  # the files by format, and the formats that leave the name out


def render(renderer: Renderer, document: Document, items: Sequence[Item], format: str) -> dict[str, bytes]:
    """One format of one document, with the figures that belong beside it, by file name."""
    beside = _beside(document, items, format)
    if format == "ipynb":
        return {f"{document.sheet}.ipynb": NotebookWriter(renderer.templates, document).write(items)} | beside
    with _naming_sections(items, document.language):
        return renderer.files(document, cast(Format, format)) | beside


def _beside(document: Document, items: Sequence[Item], format: str) -> dict[str, bytes]:
    beside = sheet_files(items, solved=document.solved)
    if (own := f"{document.sheet}.{format}").lower() in map(str.lower, beside):
        raise BlattwerkError(f"An exercise hands out a file {own}, which is the sheet's own name. Rename it.")
    return beside


@contextmanager
def _naming_sections(items: Sequence[Item], language: str) -> Iterator[None]:
    """Add the file and line of the exercise's text to an error in the markup."""
    try:
        yield
    except MarkupError as error:
        for item in items:
            check_markup(
                item, language, error.check if isinstance(error, MissingCharacter) else check_markdown
            )
        raise


@dataclass(frozen=True)
class SheetWriter:
    course: Course
    sheet: Sheet
    layout: SheetLayout
    renderer: Renderer

    def __call__(self, jobs: Sequence[SheetJob]) -> Iterator[SheetFiles]:
        """Write some students' files, all PDFs last.

        Typst reuses the layouts of its last ten runs, and converting a figure for another format is a run.
        """
        begun = []
        for job in jobs:
            begun.append(self._all_but_pdfs(*job))
            gc.collect(0)  # Items and figures refer to themselves. They are freed quickest while still young.
        for (written, unprintable), sources in begun:
            for path, source in sources.items():
                written["pdf"] |= self._store({path: self.renderer.typeset(source)})
            yield written, unprintable
        gc.collect(1)

    def _all_but_pdfs(
        self, student: Student, record: Record, formats: Sequence[str]
    ) -> tuple[SheetFiles, dict[str, str]]:
        """Write a student's files except the PDFs, and return those as Typst source, by path."""
        items, heading = self.layout.items(record), Heading.of(self.course, self.sheet, student)
        written: dict[str, FileSizes] = {format: {} for format in formats}
        if "ipynb" in formats:
            written["ipynb"] = self._source_notebooks(heading, items)
        if not (items := [item for item in items if not item.notebook]):
            return (written, []), {}
        documents = [compose(heading, items, solved=solved) for solved in (False, True)]
        sources = {}
        for document in documents:
            root = paths.solutions_folder if document.solved else paths.release_folder
            folder = f"{paths.label(root, document.sheet)}/{document.student}"
            for format in formats:
                if format == "pdf":
                    files = _beside(document, items, format)
                    with _naming_sections(items, document.language):
                        sources[f"{folder}/{document.sheet}.pdf"] = self.renderer.typst_source(document)
                else:
                    files = render(self.renderer, document, items, format)
                written[format] |= self._store({f"{folder}/{name}": data for name, data in files.items()})
        typeset = (each for each in TYPESET if each in formats)
        return (written, [each for each in typeset if self.renderer.unprintable(documents[0], each)]), sources

    def _source_notebooks(self, heading: Heading, items: Sequence[Item]) -> FileSizes:
        """Each source notebook goes out as a notebook of its own, and in no other format."""
        written: FileSizes = {}
        for solved, root in ((False, paths.release_folder), (True, paths.solutions_folder)):
            files = handout_files(self.course.templates, compose(heading, [], solved=solved), items)
            folder = f"{paths.label(root, heading.sheet)}/{heading.student}"
            written |= self._store({f"{folder}/{name}": data for name, data in files.items()})
        return written

    def _store(self, files: dict[str, bytes]) -> FileSizes:
        for path, data in files.items():
            write_file(self.course.root / path, data)
        return {path: len(data) for path, data in files.items()}


@contextmanager
def open_writer(
    course: Course, sheet: Sheet, entries: dict[str, IssuedEntry], boxes: bool
) -> Iterator[SheetWriter]:
    yield SheetWriter(
        course, sheet, SheetLayout(course.library, sheet, entries), Renderer(course.templates, boxes)
    )
