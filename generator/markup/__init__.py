"""Markdown with LaTeX maths, written out for each format."""

from generator.markup.checking import check_markdown
from generator.markup.errors import MarkupError
from generator.markup.github import escape_markdown
from generator.markup.html import to_html, to_inline_html
from generator.markup.mathml import mathml
from generator.markup.pictures import svg_to_pdf, svg_to_png
from generator.markup.style import page_style

HTML_FILTERS = {"html": to_html, "html_inline": to_inline_html}

__all__ = [
    "HTML_FILTERS",
    "MarkupError",
    "check_markdown",
    "escape_markdown",
    "mathml",
    "page_style",
    "svg_to_pdf",
    "svg_to_png",
    "to_html",
    "to_inline_html",
]
