"""Checking that a variant renders in every format, and that the sheet gives no hidden given away."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from blattwerk.errors import BlattwerkError
from blattwerk.generator.issue.item import Item
from blattwerk.generator.release.manifest import FORMATS
from blattwerk.generator.release.sheet_writer import render
from blattwerk.generator.render.build_document import Heading, compose
from blattwerk.generator.render.formats import Renderer
from blattwerk.generator.render.markup import MissingCharacter
from blattwerk.languages import Language
from blattwerk.maths import printing
from blattwerk.maths.values import leaves


def check_formats(item: Item, language: Language, renderer: Renderer) -> dict[str, str]:
    """Render the sheet and its solution. Returns a warning for each format that lacks a character."""
    files, warnings = dict[str, bytes](), dict[str, str]()
    with TemporaryDirectory() as figures:
        heading = Heading(language, "Blattwerk", student="s001", figure_cache=Path(figures))
        documents = [compose(heading, [item], solved=solved) for solved in (False, True)]
    for document in documents:
        for format in FORMATS:
            try:
                rendered = render(renderer, document, [item], format)
            except BlattwerkError as error:
                if not isinstance(error.__cause__, MissingCharacter):
                    raise
                warnings[format] = str(error)
            else:
                files |= {} if document.solved else rendered
    _check_hidden(item, files)
    return warnings


def _check_hidden(item: Item, files: Mapping[str, bytes]) -> None:
    """Refuse a hidden given that shows in a figure's labels, or in the notebook under another name."""
    exercise, givens = item.variant.exercise, item.variant.givens
    code = _code(files["sheet.ipynb"])
    places = {"the notebook": " ".join(re.findall(r"(?m)^\w+ = (\[?'.*)$", code)), **_labels(files)}
    for name in exercise.model.hidden & givens.keys():
        value = givens[name]
        words = {leaf for leaf in leaves(value) if isinstance(leaf, str) and len(leaf) > 2}
        for place, text in places.items():
            if shown := words.intersection(re.findall(r"\w+", text)):
                raise exercise.drawing.error(f"'{min(shown)}' of the hidden given '{name}' shows in {place}.")
        if isinstance(value, tuple) and len(value) > 1 and f"= {printing.python(value)}\n" in code + "\n":
            raise exercise.drawing.error(f"the hidden given '{name}' is in the notebook under another name.")


def _code(notebook: bytes) -> str:
    cells = json.loads(notebook)["cells"]
    return "".join(line for cell in cells if cell["cell_type"] == "code" for line in cell["source"])


def _labels(files: Mapping[str, bytes]) -> dict[str, str]:
    """The text in each figure. Matplotlib repeats each label in a comment, and a `gid` as an id."""
    figures = {name: data.decode(errors="replace") for name, data in files.items() if name.endswith(".svg")}
    return {name: " ".join(re.findall(r'<!--.*?-->|<g id="[^"]*"', svg)) for name, svg in figures.items()}
