"""Markdown with LaTeX maths, written out for each format."""

from blattwerk.generator.render.markup.convert_svg import svg_to_pdf, svg_to_png
from blattwerk.generator.render.markup.errors import MarkupError, MissingCharacter
from blattwerk.generator.render.markup.github import escape_markdown
from blattwerk.generator.render.markup.html import page_style, to_html, to_inline_html
from blattwerk.generator.render.markup.mathml import mathml
from blattwerk.generator.render.markup.typst import check_markdown

HTML_FILTERS = {"html": to_html, "html_inline": to_inline_html}

__all__ = [
    "HTML_FILTERS",
    "MarkupError",
    "MissingCharacter",
    "check_markdown",
    "escape_markdown",
    "mathml",
    "page_style",
    "svg_to_pdf",
    "svg_to_png",
    "to_html",
    "to_inline_html",
]
