"""Drawing an exercise's figures as SVG, with a cache on disk."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from blattwerk.files.storage import write_file
from blattwerk.generator.model.definition import blame
from blattwerk.generator.model.pictures import Picture, file_as_svg, is_picture_file, resized
from blattwerk.generator.model.variant import Variant
from blattwerk.maths.values import Value

STYLE = {
    "svg.hashsalt": "blattwerk",
    "svg.fonttype": "path",
    "font.family": "serif",
    "font.size": 10,
    "mathtext.fontset": "dejavuserif",
    "axes.spines.top": False,
    "axes.spines.right": False,
    # Sheets are printed in black and white, so lines differ by dashes and not by colour.
    "axes.prop_cycle": "cycler(color=['k', 'k', 'k', '0.45'], linestyle=['-', '--', ':', '-.'])",
}


def picture_svg(variant: Variant, picture: Picture, language: str, cache: Path | None = None) -> bytes:
    """Read a picture file, or draw a figure with this variant's values."""
    exercise = variant.exercise
    if is_picture_file(picture.name):
        return file_as_svg(exercise.folder / picture.name, picture.size, exercise.fingerprint)
    return resized(_figure_svg(variant, picture.name, language, cache), picture.size)


def _figure_svg(variant: Variant, name: str, language: str, cache: Path | None) -> bytes:
    exercise = variant.exercise
    definition = exercise.model.figures[name]
    values = {**variant.values, "language": exercise.language(language)}
    if cache:
        inputs = [values["language"], *_inputs(variant, values, definition.arguments)]
        path = cache / hashlib.sha256(repr((STYLE, exercise.fingerprint, name, inputs)).encode()).hexdigest()
        if path.is_file():
            return path.read_bytes()

    from blattwerk.generator.render.plot_to_svg import new_figure, to_svg

    with blame(definition.file, definition.line), new_figure(STYLE) as figure:
        definition.apply({**values, definition.arguments[0]: figure})
        if not (figure.axes or figure.artists or figure.texts or figure.images):
            raise definition.error(
                f"the figure is empty. Draw on `{definition.arguments[0]}`, not with pyplot."
            )
        svg = to_svg(figure, decimal_commas=values["language"] == "de")
    if cache:
        write_file(path, svg, racing=True)
    return svg


def _inputs(variant: Variant, values: Mapping[str, Value], names: Iterable[str]) -> Iterator[Value]:
    """The values that decide a figure, each of which its `repr` shows whole.

    A step may return anything, such as a long array that prints with "...", so its inputs stand in for it.
    """
    model = variant.exercise.model
    for name in names:
        if name in model.definitions and name not in model.parts:
            yield from _inputs(variant, values, model.definitions[name].arguments)
        else:
            yield sorted(value) if isinstance(value := values.get(name), frozenset) else value
