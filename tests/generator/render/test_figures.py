import io
import re

import matplotlib.style
import pytest
from matplotlib.figure import Figure

from blattwerk.generator.render.figures import STYLE
from blattwerk.generator.render.plotting import _bounds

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
