"""Every pair of first-year units, with and without prefixes, and an answer that is right or wrong for each.

The sizes are the SI's definitions, typed in here and multiplied as floats. Nothing is shared with the reader
or with pint.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from math import pi
from random import Random

PREFIXES = {
    "p": -12,
    "n": -9,
    "µ": -6,
    "m": -3,
    "c": -2,
    "d": -1,
    "": 0,
    "h": 2,
    "k": 3,
    "M": 6,
    "G": 9,
    "T": 12,
}
# For each quantity, its units and their sizes. A prefix may stand in place of the underscore.
QUANTITIES = {
    "length": {"_m": 1, "ft": 0.3048, "inch": 0.0254, "mi": 1609.344, "Å": 1e-10},
    "area": {"_m^2": 1, "ha": 1e4, "qm": 1},
    "volume": {"_m^3": 1, "_l": 1e-3, "_L": 1e-3, "cbm": 1, "ccm": 1e-6},
    "mass": {"_g": 1e-3, "t": 1e3, "lb": 0.45359237},
    "time": {"_s": 1, "min": 60, "h": 3600, "d": 86400},
    "speed": {"_m/s": 1, "_m/h": 1 / 3600, "mph": 0.44704},
    "acceleration": {"_m/s^2": 1, "_N/kg": 1},
    "density": {"_g/m^3": 1e-3, "_g/cm^3": 1e3, "_g/l": 1},
    "angle": {"_rad": 1, "°": pi / 180, "gon": pi / 200},
    "frequency": {"_Hz": 1, "rpm": 1 / 60, "U/min": 1 / 60, "_rad/s": 1 / (2 * pi), "°/s": 1 / 360},
    "force": {"_N": 1, "kp": 9.80665},
    "pressure": {"_Pa": 1, "_bar": 1e5, "_N/mm^2": 1e6, "atm": 101325, "Torr": 101325 / 760},
    "energy": {"_J": 1, "_Nm": 1, "_Ws": 1, "_Wh": 3600, "_eV": 1.602176634e-19, "_cal": 4.184},
    "power": {"_W": 1, "_VA": 1, "_var": 1, "PS": 735.49875},
    "current": {"_A": 1},
    "charge": {"_C": 1, "_As": 1, "_Ah": 3600},
    "voltage": {"_V": 1},
    "field strength": {"_V/m": 1, "_N/C": 1},
    "resistance": {"_Ω": 1, "_Ohm": 1},
    "conductance": {"_S": 1},
    "capacitance": {"_F": 1},
    "inductance": {"_H": 1},
    "flux": {"_Wb": 1, "_Vs": 1},
    "flux density": {"_T": 1, "G": 1e-4},
    "amount": {"_mol": 1},
    "temperature": {"_K": 1, "°C": 1, "°F": 5 / 9},
    "information": {"_bit": 1, "_Bit": 1, "_B": 8, "_Byte": 8, "KiB": 8192, "MiB": 8 * 2**20},
}
ZEROS = {"°C": 273.15, "°F": 459.67 * 5 / 9}


@dataclass(frozen=True)
class Unit:
    text: str
    quantity: str
    size: float

    def to_si(self, number: float) -> float:
        return number * self.size + ZEROS.get(self.text, 0)

    def from_si(self, number: float) -> float:
        return (number - ZEROS.get(self.text, 0)) / self.size


@dataclass(frozen=True)
class Case:
    answer: str
    truth: Fraction
    unit: str
    verdicts: tuple[str, ...]  # those that are sound, the best first


def units() -> Iterator[Unit]:
    for quantity, sizes in QUANTITIES.items():
        for text, size in sizes.items():
            power = int(text[-1]) if text.startswith("_m^") else 1
            for prefix, exponent in PREFIXES.items() if "_" in text else [("", 0)]:
                is_word = text.replace("_", prefix).startswith("Grad")  # German for a degree
                if not is_word and (quantity != "information" or exponent in (0, 3, 6, 9, 12)):
                    yield Unit(text.replace("_", prefix), quantity, size * 10.0 ** (exponent * power))


def cases() -> Iterator[Case]:
    """For each pair a right and a wrong number, and for each unit the truth's number in other dimensions."""
    rng, every = Random(0), list(units())
    for wanted in every:
        truth = Fraction(rng.randint(101, 999), 10)
        for typed in (each for each in every if each.quantity == wanted.quantity):
            si = wanted.to_si(float(truth))
            right, wrong = (typed.from_si(each) for each in (si, wanted.to_si(float(truth) * 1.3)))
            # A float cannot hold 20 pK in °C, nor tell it from 26 pK there.
            if (
                abs(typed.to_si(float(f"{right:.11e}")) - si) < 1e-5 * wanted.size
                and abs(wrong / right - 1) > 0.02
            ):
                yield Case(f"{right:.11e} {typed.text}", truth, wanted.text, ("correct",))
                yield Case(f"{wrong:.11e} {typed.text}", truth, wanted.text, ("wrong",))
        others = [each for each in every if each.quantity != wanted.quantity]
        twins = [each for each in others if each.text.lower() == wanted.text.lower()]
        twins = [each for each in twins if each.text != "ps"]  # Where a power is asked for, it means PS.
        for typed in (*rng.sample(others, 3), *twins):
            yield Case(f"{float(truth)} {typed.text}", truth, wanted.text, ("wrong", "unreadable"))
