"""A resistor, a coil and a capacitor in series at a sinusoidal voltage, worked with complex numbers."""

import cmath
from math import degrees, pi, sqrt

from blattwerk import Exercise, Number, Rng, require

exercise = Exercise()
# Students round the two reactances before they subtract them, which the tolerance allows for.
MEASURED = {"approximate": True, "significant": 3, "tolerance": "1/100"}


@exercise.draw
def draw(rng: Rng) -> dict[str, object]:
    """The units are V, Hz, Ω, mH and µF."""
    return {
        "voltage": rng.choice([12, 24, 48, 110, 230]),
        "frequency": rng.choice([50, 60, 100, 200, 400]),
        "resistance": rng.choice([22, 33, 47, 56, 68, 82, 100, 120, 150]),
        "inductance": rng.choice([33, 47, 68, 100, 150, 220, 330, 470]),
        "capacitance": rng.choice([10, 15, 22, 33, 47, 68, 100]),
    }


@exercise.step
def omega(frequency: Number) -> float:
    return 2 * pi * float(frequency)


@exercise.step
def inductive(omega: Number, inductance: Number) -> float:
    return float(omega * inductance) / 10**3


@exercise.number(points=1, unit="ohm", minimum=0, **MEASURED)
def capacitive(omega: Number, capacitance: Number) -> float:
    return 10**6 / float(omega * capacitance)


@exercise.step
def is_inductive(frequency: Number, resistance: Number, inductance: Number, capacitance: Number) -> bool:
    coil, capacitor = inductive(omega(frequency), inductance), capacitive(omega(frequency), capacitance)
    require(2 < max(coil / capacitor, capacitor / coil) < 8, "both reactances must matter, and not cancel")
    require(
        0.4 < abs(coil - capacitor) / resistance < 2.5, "the phase angle must lie well between 0° and 90°"
    )
    return bool(coil > capacitor)


@exercise.number(points=2, unit="ohm", imaginary="j", **MEASURED)
def impedance(resistance: Number, inductive: float, capacitive: Number) -> complex:
    return complex(resistance, inductive - float(capacitive))


@exercise.number(points=2, unit="A", imaginary="j", **MEASURED)
def current(voltage: Number, impedance: Number) -> complex:
    return complex(voltage / impedance)


@exercise.number(points=1, unit="°", **MEASURED)
def phase(impedance: Number) -> float:
    return degrees(cmath.phase(complex(impedance)))


@phase.route
def from_the_current(current: Number) -> Number:
    return -phase(current)


@exercise.number(points=1, unit="var", **MEASURED)
def reactive_power(voltage: Number, current: Number) -> float:
    return -float(voltage) * complex(current).imag


@reactive_power.route
def from_the_reactance(current: Number, impedance: Number) -> float:
    return abs(complex(current)) ** 2 * complex(impedance).imag


@reactive_power.route
def from_the_phase(voltage: Number, current: Number, phase: Number) -> float:
    return cmath.rect(float(voltage) * abs(complex(current)), float(phase) * pi / 180).imag


@exercise.number(points=1, unit="Hz", minimum=0, **MEASURED)
def resonance(inductance: Number, capacitance: Number) -> float:
    return 1 / (2 * pi * sqrt(inductance * capacitance / 10**9))


capacitive.mistakes(
    plain_frequency=lambda frequency, capacitance: capacitive(frequency, capacitance),
    not_inverted=lambda capacitive: 1 / capacitive,
)
impedance.mistakes(
    reactances_added=lambda resistance, inductive, capacitive: impedance(resistance, inductive, -capacitive),
    signs_swapped=lambda resistance, inductive, capacitive: impedance(resistance, capacitive, inductive),
    plain_frequency=lambda resistance, frequency, inductance, capacitance: impedance(
        resistance, inductive(frequency, inductance), capacitive(frequency, capacitance)
    ),
)
impedance.mistakes(credit="1/2", magnitude_only=lambda impedance: abs(complex(impedance)))
current.mistakes(
    angle_kept=lambda current: complex(current).conjugate(),
    peak_value=lambda current: sqrt(2) * complex(current),
)
current.mistakes(credit="1/2", magnitude_only=lambda current: abs(complex(current)))
phase.mistakes(credit="1/2", angle_of_the_current=lambda phase: -phase)
phase.mistakes(ratio_inverted=lambda phase: (90 if phase > 0 else -90) - phase)
reactive_power.mistakes(credit="1/2", not_conjugated=lambda reactive_power: -reactive_power)
reactive_power.mistakes(
    active_power=lambda voltage, current: float(voltage) * complex(current).real,
    apparent_power=lambda voltage, current: float(voltage) * abs(complex(current)),
)
resonance.mistakes(credit="1/2", angular_frequency=lambda resonance: 2 * pi * float(resonance))
