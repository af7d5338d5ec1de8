import numpy as np
import pytest
from scipy import signal


def test_the_truths_agree_with_simulating_the_circuit(variants):
    for variant in variants("ac_circuit", 4):
        found = variant.values
        volts, hertz, ohms = (float(found[name]) for name in ("voltage", "frequency", "resistance"))
        henrys, farads = float(found["inductance"]) / 1e3, float(found["capacitance"]) / 1e6
        # The state is the capacitor's charge and the current.
        state = [[0, 1], [-1 / (henrys * farads), -ohms / henrys]]
        times = np.arange(60 * 200) / (200 * hertz)
        wave = np.sqrt(2) * np.exp(2j * np.pi * hertz * times)
        flow = signal.lsim((state, [[0], [1 / henrys]], [[0, 1]], [[0]]), volts * wave.real, times)[1]
        current = np.mean((flow * wave.conj())[-200:])  # over the last period
        reactive = np.mean((volts * wave.imag * flow)[-200:])  # with the voltage a quarter period later
        ringing = np.sqrt(np.linalg.det(state)) / (2 * np.pi)
        expected = [volts / current, current, -np.angle(current, deg=True), reactive, ringing]
        names = ("impedance", "current", "phase", "reactive_power", "resonance")
        assert [complex(found[name]) for name in names] == pytest.approx(expected, rel=2e-3)


@pytest.fixture
def circuit(pinned):
    return pinned("ac_circuit", voltage=230, frequency=50, resistance=68, inductance=330, capacitance=100)


def test_an_engineers_notation_earns_everything(circuit, marked):
    answers = {
        "capacitive": "X_C = 1/(2π·50 Hz·100 µF) = 31,8 Ohm",
        "impedance": "Z = (68 + j72,2) Ω",
        "current": "2,33 A ∠-46,6°",
        "phase": "46,6 Grad",
        "reactive_power": "0,389 kvar",
        "resonance": "27,7 Hz",
    }
    assert marked(circuit, **answers) == ["correct"] * 6


def test_added_reactances_cost_once(circuit, marked):
    answers = {"impedance": "68 Ω + j135,5 Ω", "current": "1,52∠-63,4° A", "phase": "63,4°"}
    assert marked(circuit, **answers) == ["reactances_added", "follow_through", "follow_through"]


def test_a_frequency_is_no_angular_frequency(circuit, marked):
    assert marked(circuit, capacitive="0,2 kΩ", resonance="174 Hz") == [
        "plain_frequency",
        "angular_frequency",
    ]
    assert marked(circuit, resonance="174 rad/s") == ["correct"]
