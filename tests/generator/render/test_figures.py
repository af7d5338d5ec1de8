from dataclasses import replace

import matplotlib
import pytest
import sympy
from authored import authored

from blattwerk.generator.model.pictures import Picture
from blattwerk.generator.render.figures import STYLE, picture_svg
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


@pytest.mark.slow
def test_nobody_gets_a_classmates_figure_from_the_cache(tmp_path):
    code = """
    import numpy as np
    @exercise.step
    def signal(start): return np.eye(1, 2000, int(start))[0]
    @exercise.number(approximate=True)
    def delay(start): return start / 7.0
    @exercise.figure
    def pulse(figure, signal): figure.text(0, 0, str(signal.argmax()))
    """
    for start in (500, 900):
        item = authored(tmp_path, code, {"delay": []}, givens='{"start": 500}')
        variant = replace(item.variant, givens={"start": sympy.Integer(start)})
        assert f"<!-- {start} -->".encode() in picture_svg(
            variant, Picture("pulse"), "de", tmp_path / "cache"
        )


@pytest.mark.slow
def test_an_english_sheet_gets_no_decimal_commas_from_the_cache(tmp_path):
    code = """
    @exercise.number()
    def one(): return 1
    @exercise.figure
    def line(figure): figure.add_subplot().plot([0, 1], [0, 1])
    """
    (tmp_path / "own").mkdir()
    (tmp_path / "own" / "en.md").write_text("# Title\n## one\nQuestion.\n### solution\nText\n")
    variant = authored(tmp_path, code, {"one": []}).variant
    for language, tick in (("de", b"<!-- 0,2 -->"), ("en", b"<!-- 0.2 -->")):
        assert tick in picture_svg(variant, Picture("line"), language, tmp_path / "cache")
