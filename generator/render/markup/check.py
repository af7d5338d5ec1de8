"""Checking that every format can show a text."""

from blattwerk.generator.render.markup.errors import MarkupError
from blattwerk.generator.render.markup.latex_characters import unknown_to_latex
from blattwerk.generator.render.markup.parser import parse, walk
from blattwerk.generator.render.markup.typst_maths import typst_maths


def check_markdown(markdown: str) -> None:
    """Raise MarkupError for a text that some format would show wrongly or not at all."""
    for node in walk(parse(markdown)):
        if node.kind in ("maths", "display"):
            typst_maths(node.text, node.kind == "display")
        if node.kind != "image" and (unknown := unknown_to_latex(node.text)):
            raise MarkupError(
                f"pdflatex cannot set the character {unknown[0]} (U+{ord(unknown[0]):04X}) "
                f"in '{node.text.strip()[:80]}'. Write it as a word or as a formula."
            )
