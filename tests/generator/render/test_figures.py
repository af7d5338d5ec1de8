import matplotlib
import pytest

from blattwerk.generator.render.figures import STYLE
from blattwerk.generator.render.plot_to_svg import new_figure, to_svg


@pytest.mark.slow
def test_a_figure_has_the_same_bytes_each_time_and_decimal_commas_in_german():
    def svg():
        with new_figure(STYLE) as figure:
            figure.add_subplot().plot([0, 1], [-1, 1])
            return to_svg(figure, decimal_commas=True).decode()

    assert svg() == svg()
    assert "<!-- −0,5 -->" in svg()


@pytest.mark.slow
def test_a_programs_own_matplotlib_settings_neither_reach_a_figure_nor_are_lost():
    with matplotlib.rc_context({"lines.linewidth": 9, "font.size": 30}):
        with new_figure(STYLE):
            assert (matplotlib.rcParams["lines.linewidth"], matplotlib.rcParams["font.size"]) == (1.5, 10)
        assert (matplotlib.rcParams["lines.linewidth"], matplotlib.rcParams["font.size"]) == (9, 30)
