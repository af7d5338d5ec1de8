import numpy as np
import pytest
from scipy.integrate import cumulative_trapezoid


def test_the_truths_agree_with_integrating_the_loads(variants):
    for variant in variants("beam", 10):
        found = variant.values
        span, at, force, load = (float(found[name]) for name in ("span", "position", "force", "line_load"))
        places = np.linspace(0, span, 200_001)
        # The moment of the loads alone. The left support adds the straight line that makes it vanish at B.
        of_loads = cumulative_trapezoid(-load * places - force * (places > at), places, initial=0)
        left = -of_loads[-1] / span
        moments = of_loads + left * places
        fibres = np.linspace(-0.5, 0.5, 2001) * float(found["height"]) / 1000
        inertia = np.trapezoid(fibres**2, fibres) * float(found["width"]) / 1000
        expected = [
            left,
            force + load * span - left,
            moments.max(),
            moments.max() * fibres[-1] / inertia / 1000,
        ]
        names = ("left_support", "right_support", "largest_moment", "stress")
        assert [float(found[name]) for name in names] == pytest.approx(expected, rel=1e-3)
        (symbol,) = found["moment"].free_symbols
        assert float(found["moment"].subs(symbol, 1)) == pytest.approx(
            np.interp(1, places, moments), rel=1e-3
        )


@pytest.fixture
def beam(pinned):
    return pinned("beam", span=7, position=3, force=13, line_load=2, width=160, height=400)


def test_an_engineers_notation_earns_everything(beam, marked):
    answers = {
        "right_support": "F_B = 12,57 kN ↑",
        "left_support": "13 kN + 14 kN - 12,57 kN = 14,43 kN",
        "moment": "M(x) = 14,43 kN · x - 1 kN/m · x²",
        "largest_moment": "34,29 KNm",
        "stress": "8,04 MPa",
    }
    assert marked(beam, **answers) == ["correct"] * 5


def test_a_wrong_lever_arm_costs_once(beam, marked):
    answers = {"right_support": "14,43 kN", "left_support": "12570 N", "moment": "(12,57x - x^2) kNm"}
    assert marked(beam, **answers, largest_moment="28,71 kNm") == ["other_arm", *["follow_through"] * 3]


def test_mistakes_in_a_formula_with_units_are_named(beam, marked):
    assert marked(beam, moment="101/7 kN x - 2 kN/m x^2") == ["whole_arm"]
