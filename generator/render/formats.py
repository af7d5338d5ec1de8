"""A student's sheet as Markdown, LaTeX, HTML or PDF, and the answer key for a whole class."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice
from typing import Literal

from blattwerk.generator.course.templates import Templates
from blattwerk.generator.render.document import Document
from blattwerk.generator.render.markup import (
    HTML_FILTERS,
    escape_markdown,
    page_style,
    svg_to_pdf,
)
from blattwerk.generator.render.markup.github import to_github, to_inline_github
from blattwerk.generator.render.markup.latex import to_inline_latex, to_latex
from blattwerk.generator.render.markup.latex_characters import declarations, escape_verbatim, unknown_to_latex
from blattwerk.generator.render.markup.typst import escape_typst, to_inline_typst, to_typst
from blattwerk.generator.render.pdf import Typesetter, count_pages, join_pdfs
from blattwerk.kinds import kind_named

Format = Literal["md", "tex", "html", "pdf"]

FILTERS: dict[str, Callable[..., str]] = {
    "md": to_github,
    "md_inline": to_inline_github,
    "md_text": escape_markdown,
    "tex": to_latex,
    "tex_inline": to_inline_latex,
    "tex_text": escape_verbatim,
    "tex_characters": declarations,
    **HTML_FILTERS,
    "typ": to_typst,
    "typ_inline": to_inline_typst,
    "typ_text": escape_typst,
}

_TYPST_TEMPLATES = ("style.typ.j2", "sheet.typ.j2", "key.typ.j2")
KEYS_PER_BATCH = 200  # students in one run of Typst, which holds all their pages in memory


class Renderer:
    """Renders documents in each format. `boxes` leaves room to answer on paper.

    Make one per process, since it keeps the PDF compiler.
    """

    def __init__(self, templates: Templates, boxes: bool = False) -> None:
        self.templates = templates
        self.boxes = boxes
        templates.add_filters({**FILTERS, "page_style": partial(page_style, templates)})

    def files(self, document: Document, format: Format) -> dict[str, bytes]:
        """The sheet, and the figures that belong beside it, by file name."""
        name = f"{document.sheet}.{format}"
        match format:
            case "md":
                return {name: self._fill("sheet.md.j2", document).encode(), **document.figures}
            case "html":
                return {name: self._fill("sheet.html.j2", document).encode()}
            case "tex":
                source = self._fill("sheet.tex.j2", drop_unprintable_names(unknown_to_latex, document))
                figures = {
                    n.removesuffix("svg") + "pdf": svg_to_pdf(svg) for n, svg in document.figures.items()
                }
                return {name: source.encode(), **figures}
            case "pdf":
                return {name: self.typeset(self.typst_source(document))}

    def typst_source(self, document: Document) -> str:
        """The source that `typeset` turns into the PDF. Raises MissingCharacter if a font is lacking."""
        source = self._style(document) + self._pages(document)
        self._typesetter.check_fonts(source)
        return source

    def typeset(self, source: str) -> bytes:
        return self._typesetter.compile(source, partial(self.templates.blame_own, _TYPST_TEMPLATES))

    def unprintable(self, document: Document, format: Literal["pdf", "tex"] = "pdf") -> bool:
        """Whether no font covers the name, so that this format shows the id alone."""
        missing = unknown_to_latex if format == "tex" else self._typesetter.uncovered
        return bool(missing(unicodedata.normalize("NFC", document.name)))

    def answer_key(self, documents: Iterable[Document]) -> bytes:
        """The short answers of solved documents, a few lines for each student."""
        pdfs, pages = [], 0
        for batch in _batches(documents, KEYS_PER_BATCH):
            if pages:
                self._typesetter.forget()
            shown = [drop_unprintable_names(self._typesetter.uncovered, each) for each in batch]
            source = self._fill("key.typ.j2", batch[0], documents=shown, pages_before=pages)
            pdfs.append(self.typeset(self._style(batch[0]) + source))
            pages += count_pages(pdfs[-1])
        return join_pdfs(pdfs)

    @cached_property
    def _typesetter(self) -> Typesetter:
        return Typesetter()

    def _style(self, document: Document) -> str:
        return self._fill("style.typ.j2", document)

    def _pages(self, document: Document) -> str:
        return self._fill("sheet.typ.j2", drop_unprintable_names(self._typesetter.uncovered, document))

    def _fill(self, template: str, document: Document, **more: object) -> str:
        texts = self.templates.texts("sheet", document.language)
        facts = [
            (texts["name"], document.name),
            (texts["id"], document.student),
            (texts["team"], document.team),
            (texts["due"], document.due),
            (texts["points"].capitalize(), document.points),
            (texts["bonus_points"], document.bonus_points),
        ]
        return self.templates.render(
            template,
            document=document,
            texts=texts,
            facts=[(label, value) for label, value in facts if value],
            boxes=self.boxes and not document.solved,
            box_height=lambda kind: kind_named(kind).box_height,
            line_count=lambda kind: max(4, kind_named(kind).box_height // 10),
            **more,
        )


def drop_unprintable_names(missing: Callable[[str], list[str]], document: Document) -> Document:
    """Leave out a name or team that has characters which the format lacks."""
    name, team = (unicodedata.normalize("NFC", text) for text in (document.name, document.team))
    return replace(document, name="" if missing(name) else name, team="" if missing(team) else team)


def _batches(documents: Iterable[Document], size: int) -> Iterator[list[Document]]:
    remaining = iter(documents)
    while batch := list(islice(remaining, size)):
        yield batch
