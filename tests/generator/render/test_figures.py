import io
import re

import matplotlib.style
import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from blattwerk.generator.render.figures import STYLE
from blattwerk.generator.render.markup import svg_to_png
from blattwerk.generator.render.plot_to_svg import _bounds, new_figure, to_svg

ADDITIONS = {
    "labels": lambda figure, axes: axes.set(xlabel=r"$\sum_i x_i^2$", ylabel="Fehler", title="Titel"),
    "legend": lambda figure, axes: axes.legend(["eine lange Legende"], loc=(1.1, 0.5)),
    "annotation": lambda figure, axes: axes.annotate("weit", (1, 1), (4, 7), arrowprops={}),
    "offset": lambda figure, axes: axes.set(ylim=(1e9, 3e9), xscale="log", xlim=(1, 1e6), title="Titel"),
    "aspect": lambda figure, axes: axes.set_aspect("equal"),
    "colour bar": lambda figure, axes: figure.colorbar(axes.imshow([[1, 2], [3, 4]])),
    "table": lambda figure, axes: axes.table([["1", "2"]], rowLabels=["eine lange Zeile"]),
    "space": lambda figure, axes: figure.add_axes((1, 0, 1, 1), projection="3d", zlabel="z"),
    "layout": lambda figure, axes: figure.set_layout_engine("constrained"),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", ADDITIONS)
def test_a_figure_is_cropped_as_matplotlib_would_after_a_trial_drawing(name):
    def size(bounds):
        with matplotlib.style.context(["default", STYLE]):
            figure, svg = Figure(figsize=(4.8, 3)), io.StringIO()
            axes = figure.add_subplot()
            axes.plot([1, 2], [1, 4])
            ADDITIONS[name](figure, axes)
            figure.savefig(svg, format="svg", bbox_inches=bounds(figure))
        return [float(each) for each in re.search('viewBox="(.*?)"', svg.getvalue())[1].split()]

    assert size(_bounds) == pytest.approx(size(lambda figure: "tight"), abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize("name", ADDITIONS)
def test_a_figure_looks_as_if_matplotlib_had_saved_it(name):
    def picture(save):
        with new_figure(STYLE) as figure:
            axes = figure.add_subplot()
            axes.plot([1, 2], [1, 4])
            ADDITIONS[name](figure, axes)
            return np.asarray(Image.open(io.BytesIO(svg_to_png(save(figure)))), float)

    def saved(figure):
        figure.savefig(svg := io.BytesIO(), format="svg", bbox_inches="tight")
        return svg.getvalue()

    assert np.abs(picture(lambda figure: to_svg(figure, decimal_commas=False)) - picture(saved)).mean() < 0.05


@pytest.mark.slow
def test_a_programs_own_matplotlib_settings_neither_reach_a_figure_nor_are_lost():
    with matplotlib.rc_context({"lines.linewidth": 9, "font.size": 30}):
        with new_figure(STYLE):
            assert (matplotlib.rcParams["lines.linewidth"], matplotlib.rcParams["font.size"]) == (1.5, 10)
        assert (matplotlib.rcParams["lines.linewidth"], matplotlib.rcParams["font.size"]) == (9, 30)
