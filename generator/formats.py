"""A student's sheet as Markdown, LaTeX, HTML or PDF."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Literal

from generator.document import Document
from generator.markup import escape_markdown, page_style, svg_to_pdf, to_html, to_inline_html
from generator.markup.github import to_github, to_inline_github
from generator.markup.latex import to_inline_latex, to_latex
from generator.markup.latex_characters import declarations, escape_verbatim, unknown_to_latex
from generator.templates import Templates

Format = Literal["md", "tex", "html", "pdf"]

FILTERS: dict[str, Callable[..., str]] = {
    "md": to_github,
    "md_inline": to_inline_github,
    "md_text": escape_markdown,
    "tex": to_latex,
    "tex_inline": to_inline_latex,
    "tex_text": escape_verbatim,
    "tex_characters": declarations,
    "html": to_html,
    "html_inline": to_inline_html,
}


class Renderer:
    """Make one per process: it keeps the PDF compiler. `boxes` leaves room to answer on paper."""

    def __init__(self, templates: Templates, boxes: bool = False) -> None:
        self.templates = templates
        self.boxes = boxes
        templates.add_filters({**FILTERS, "page_style": partial(page_style, templates)})

    def files(self, document: Document, format: Format) -> dict[str, bytes]:
        """The sheet, and the figures that belong beside it, by file name."""
        name = f"{document.sheet}.{format}"
        if format == "md":
            return {name: self._fill("sheet.md.j2", document).encode(), **document.figures}
        if format == "html":
            return {name: self._fill("sheet.html.j2", document).encode()}
        figures = {f"{n.removesuffix('.svg')}.pdf": svg_to_pdf(svg) for n, svg in document.figures.items()}
        if unknown_to_latex(document.name):
            document = replace(document, name="")
        return {name: self._fill("sheet.tex.j2", document).encode(), **figures}

    def _fill(self, template: str, document: Document, **more: object) -> str:
        texts = self.templates.texts("sheet", document.language)
        boxes = self.boxes and not document.solved
        facts = [
            (texts["name"], document.name),
            (texts["id"], document.student),
            (texts["team"], document.team),
            (texts["due"], document.due),
            (texts["points"].capitalize(), document.points),
        ]
        facts = [(label, value) for label, value in facts if value]
        return self.templates.render(
            template, document=document, texts=texts, facts=facts, boxes=boxes, **more
        )
