"""From a matplotlib figure to SVG. Matplotlib is slow to import, so only a sheet with a figure loads this."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

_GERMAN = str.maketrans(".-", ",−")
_NO_METADATA = dict.fromkeys(("Date", "Creator", "Format", "Type"))  # so that each run gives the same bytes


@contextmanager
def new_figure(style: Mapping[str, Any]) -> Iterator[Figure]:
    """An empty figure, while matplotlib has its default settings and this style."""
    with matplotlib.style.context(["default", dict(style)]):
        yield Figure(figsize=(4.8, 3))


def to_svg(figure: Figure, *, decimal_commas: bool) -> bytes:
    """The figure, cropped to what is drawn on it."""
    if decimal_commas:
        _use_decimal_commas(figure)
    figure.savefig(buffer := io.BytesIO(), format="svg", bbox_inches="tight", metadata=_NO_METADATA)
    return buffer.getvalue()


def _use_decimal_commas(figure: Figure) -> None:
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if isinstance(axis.get_major_formatter(), ScalarFormatter):
            axis.set_major_formatter(lambda value, _: f"{round(value, 9) + 0:g}".translate(_GERMAN))
