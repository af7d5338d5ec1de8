"""From a matplotlib figure to SVG, without the work that matplotlib would repeat."""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any, Literal

import matplotlib
import matplotlib.style
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_svg import FigureCanvasSVG, RendererSVG
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path
from matplotlib.ticker import ScalarFormatter
from matplotlib.transforms import Bbox

_SVG_DPI = 72
_GERMAN = str.maketrans(".-", ",−")


@contextmanager
def new_figure(style: Mapping[str, Any]) -> Iterator[Figure]:
    """An empty figure, while matplotlib has its default settings and this style."""
    # Matplotlib checks every setting that it is given, so it gets only those that differ.
    wanted = _settings(*style.items())
    with matplotlib.rc_context({key: each for key, each in wanted if matplotlib.rcParams[key] != each}):
        yield Figure(figsize=(4.8, 3))


@lru_cache(maxsize=1)
def _settings(*style: tuple[str, Any]) -> list[tuple[Any, Any]]:
    with matplotlib.style.context(["default", dict(style)]):
        return [(key, matplotlib.rcParams[key]) for key in matplotlib.rcParams if key != "backend"]


def to_svg(figure: Figure, *, decimal_commas: bool) -> bytes:
    """The figure, cropped to what is drawn on it."""
    if decimal_commas:
        _use_decimal_commas(figure)
    buffer = io.BytesIO()
    _Canvas(figure).print_figure(buffer, format="svg", bbox_inches=_bounds(figure))
    return buffer.getvalue()


class _Renderer(RendererSVG):
    """Matplotlib's measures each text anew for every figure. This one remembers the sizes."""

    def __init__(self, width: float, height: float, file: io.StringIO, dpi: float = _SVG_DPI) -> None:
        metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        super().__init__(width, height, file, image_dpi=dpi, metadata=metadata)  # type: ignore[no-untyped-call]

    def get_text_width_height_descent(self, s: str, prop: FontProperties, ismath: Any) -> Any:
        return _text_size(s, prop.copy(), ismath)


@lru_cache(maxsize=1024)
def _text_size(text: str, font: FontProperties, is_maths: Any) -> tuple[float, float, float]:
    return text_to_path.get_text_width_height_descent(text, font, is_maths)


class _Canvas(FigureCanvasSVG):
    def print_svg(self, filename: io.BytesIO, *, bbox_inches_restore: Any = None, **_: Any) -> None:
        figure, image_dpi = self.figure, self.figure.dpi
        figure.set_dpi(_SVG_DPI)
        width, height = figure.get_size_inches()
        vectors = _Renderer(width * _SVG_DPI, height * _SVG_DPI, text := io.StringIO(), image_dpi)
        mixed: Any = MixedModeRenderer  # It has no type hints.
        both = mixed(figure, width, height, image_dpi, vectors, bbox_inches_restore=bbox_inches_restore)
        figure.draw(both)
        both.finalize()
        filename.write(text.getvalue().encode())


def _bounds(figure: Figure) -> Bbox | Literal["tight"]:
    """The box around all that is drawn. Matplotlib's "tight" draws the figure once more to find it."""
    is_plain = all(axes.name == "rectilinear" and not axes.tables for axes in figure.axes)
    if figure.get_layout_engine() or not is_plain:
        return "tight"  # These find their places only as they are drawn.
    dpi = figure.dpi
    figure.set_dpi(_SVG_DPI)
    bounds = figure.get_tightbbox(_ruler()).padded(0.1)
    _pin_labels(figure)
    figure.set_dpi(dpi)
    return bounds


def _pin_labels(figure: Figure) -> None:
    """Keep the axes' labels where they are now. Otherwise drawing measures all ticks again to place them."""
    for axes in figure.axes:
        for axis in (axes.xaxis, axes.yaxis) if axes.axison else ():
            place = axis.label.get_transform().transform(axis.label.get_position())
            axis.set_label_coords(*axes.transAxes.inverted().transform(place))


@cache
def _ruler() -> _Renderer:
    return _Renderer(1, 1, io.StringIO())


def _use_decimal_commas(figure: Figure) -> None:
    for axis in (axis for axes in figure.axes for axis in (axes.xaxis, axes.yaxis)):
        if isinstance(axis.get_major_formatter(), ScalarFormatter):
            axis.set_major_formatter(lambda value, _: f"{round(value, 9) + 0:g}".translate(_GERMAN))
