import numpy as np
import pytest
from scipy.integrate import solve_ivp


def ground(t, state):
    return state[1]


def top(t, state):
    return state[3]


def test_the_truths_agree_with_integrating_the_motion(variants):
    for variant in variants("projectile", 10):
        found = variant.values
        velocity = float(found["speed"]) * 1000 / 3600 * np.exp(1j * np.pi * float(found["angle"]) / 180)
        start = [0, float(found["height"]), velocity.real, velocity.imag]
        path = solve_ivp(lambda t, s: [s[2], s[3], 0, -9.81], (0, 20), start, events=[ground, top])
        (landing,), (highest,) = path.y_events
        names = ("horizontal_speed", "vertical_speed", "peak", "flight_time", "distance", "impact_speed")
        expected = [*start[2:], highest[1], path.t_events[0][0], landing[0], np.hypot(*landing[2:])]
        assert [float(found[name]) for name in names] == pytest.approx(expected)


def test_any_unit_is_right_and_a_speed_that_was_not_converted_costs_once(pinned, marked):
    variant = pinned("projectile", speed=72, angle=30, height=10)
    assert marked(variant, vertical_speed="36 km/h", horizontal_speed="3,09 m/s") == [
        "correct",
        "radian_mode",
    ]
    assert marked(variant, vertical_speed="36 m/s", peak="76,1 m") == ["not_converted", "follow_through"]


def test_a_computed_pair_of_number_and_unit_is_a_quantity(pinned, marked):
    variant = pinned("projectile", speed=72, angle=30, height=10)
    text = variant.kind(variant.parts[1]).data_to_text([36.0, "km/h"])
    assert marked(variant, vertical_speed=text) == ["correct"]
