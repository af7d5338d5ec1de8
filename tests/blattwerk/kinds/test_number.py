"""Numbers with their options. The answers are invented and model-labelled."""

import json
from fractions import Fraction

import numpy as np
import pytest
import sympy as sp
from sympy import I, Rational, oo, pi, sqrt
from sympy.physics.units import meter

from blattwerk import BlattwerkError, check
from blattwerk.generator.course.templates import Templates
from blattwerk.kinds import Answer, make_kind, public_options, restore
from blattwerk.maths import printing

SMALLEST = {"count": True, "smallest": True}

GAIN = sum(Rational(a, 14) * sp.log(Rational(a, b), 2) for a, b in ((2, 5), (3, 5), (9, 14), (5, 14)))
TINY = Rational("9.612e-19")
P_VALUE = 0.03176516824318366

# A truth, its options, and for each outcome the answers that get it.
CASES = [
    (Rational(25, 9), {}, {"correct": "2.7777 ¦ 2,776 ¦ 2.782", "imprecise": "2,77 ¦ 2,770 ¦ 2,8"}),
    (Rational(5, 12), {}, {"correct": "0.41666666147 ¦ 0.417 ¦ 0.413", "wrong": "0.4101 ¦ 21/50"}),
    (Rational(25301, 50), {}, {"wrong": "503,4 ¦ 506,5", "imprecise": "506,0 ¦ 505,8 ¦ 506,05"}),
    (Rational(3, 625), {}, {"wrong": "0,1*0,1*0,1*0,1 ¦ 0,00", "correct": "0,1*0,048 ¦ 0,2^3*0,6"}),
    (Rational("1.602e-19"), {}, {"wrong": "1.0/10^15 ¦ 0 ¦ 0.0", "correct": "1,6·10⁻¹⁹ ¦ 1.602/10^19"}),
    (
        Rational("6.02214076e23"),
        {},
        {"correct": "6.022e23 ¦ 6,02·10²³ ¦ 602e21", "imprecise": "6e23 ¦ 6,0e23"},
    ),
    (23012, {}, {"correct": "2.3x10^4 ¦ 2,30 E4", "wrong": "23000 ¦ 2.4e4"}),
    (Rational(1, 400), {}, {"correct": "2.5e -3 ¦ 2.5 e-3 ¦ 2,5 E - 3"}),
    (2 * sp.E - 1, {}, {"correct": "2e - 1", "ambiguous": "2e-1"}),
    (Rational(1234567, 9), {}, {"correct": f"{np.float32(1234567 / 9)} ¦ 137174.109375"}),
    (0, {}, {"correct": "9e-7 ¦ -3.2e-8", "wrong": "0,001 ¦ 2e-6"}),
    (8, {}, {"correct": "3*2,67 ¦ 2,83^2", "imprecise": "3*2,66", "wrong": "3*2,5 ¦ (2,67-2,66)*1000"}),
    (Rational(1, 2), {}, {"correct": "sin(30°) ¦ cos 60° ¦ \\sin(30^\\circ)"}),
    (-2, {}, {"correct": "(-8)^(1/3) ¦ \\sqrt[3]{-8} ¦ -2+0j"}),
    (40, SMALLEST, {"correct": "k >= 40 ¦ k ≥ 40 ¦ mindestens 40 ¦ ab k = 40 ¦ 40 oder mehr ¦ 40.0"}),
    (40, SMALLEST, {"wrong": "39,999 ¦ k >= 41", "prose": "k > 39 ¦ k <= 40 ¦ nicht k >= 40"}),
    (40, {"count": True}, {"correct": "39,7 ≈ 40 ¦ Man braucht 40 Modelle, um 0,17 zu erreichen"}),
    (2, {"count": True}, {"prose": "k >= 2"}),
    (
        pi,
        {"places": 4},
        {"correct": "3,1416 ¦ 3.14159 ¦ π", "imprecise": "3,14 ¦ 3,1415", "wrong": "3 ¦ 355/113"},
    ),
    (Rational(1, 8), {"places": 2}, {"correct": "0,12 ¦ 0,13 ¦ 0,125"}),
    (Rational(8, 3), {"places": 0}, {"correct": "3 ¦ 2,7", "wrong": "2"}),
    (Rational(1, 300), {"places": 2}, {"correct": "0,00 ¦ 0"}),
    (Rational(1, 8), {"significant": 2}, {"correct": "0,13 ¦ 0,125", "imprecise": "0,12 ¦ 0,1"}),
    (Rational("1174.34"), {"significant": 3}, {"correct": "1170 ¦ 1,17e3 ¦ 1174", "wrong": "1180 ¦ 1100"}),
    (Rational("6.02214e23"), {"significant": 5}, {"correct": "6.0221e23", "imprecise": "6.02e23"}),
    (10, {"absolute": 0.5}, {"correct": "9,5 ¦ 10.4 ¦ 21/2", "wrong": "9,4 ¦ 11"}),
    (P_VALUE, {"approximate": True}, {"correct": "0,032 ¦ 3,18 % ¦ p = 0.03177", "imprecise": "0,03"}),
    (1 / 3, {"approximate": True}, {"correct": "1/3 ¦ 0,33", "wrong": "1/4"}),
    (Rational(5, 9), {"percent": True}, {"correct": "55,56 ¦ 55,56 % ¦ 55,6 ¦ 56 ¦ 5/9 ¦ 0,5556 ¦ 500/9"}),
    (Rational(5, 9), {"percent": True}, {"wrong": "0,56 % ¦ 5,56 ¦ 5556", "hedge": "44,44 oder 55,56"}),
    (
        Rational(5, 9),
        {"percent": True, "places": 2},
        {"correct": "55,56", "imprecise": "55,6 ¦ 55,6 % ¦ 0,556"},
    ),
    (
        15 - 16 * I,
        {},
        {"correct": "15 - 16i ¦ (15-16j) ¦ -16*I + 15 ¦ z = 15 − 16\\,\\mathrm{i} ¦ z ist 15-16i"},
    ),
    (15 - 16 * I, {}, {"wrong": "15 + 16i ¦ 15 ¦ -1 ¦ ∞"}),
    (
        (1 + I) / sqrt(2),
        {},
        {"correct": "0,71 + 0,71i ¦ e^(iπ/4) ¦ sqrt(i) ¦ e^(0,785i)", "imprecise": "0,7+0,7i"},
    ),
    (2 * I, {}, {"correct": "sqrt(-4) ¦ 2j ¦ 1.2e-16 + 2.0*I", "wrong": "2 ¦ -2i"}),
    (-oo, {}, {"correct": "-∞ ¦ -inf ¦ minus unendlich ¦ -\\infty", "wrong": "∞ ¦ -1e99"}),
]
UNIT_CASES = [
    (10, {"unit": "m/s"}, {"correct": "10 m/s ¦ 10m/s ¦ 36 km/h ¦ 36 kmh ¦ 10 m s^-1 ¦ 10 ms⁻¹ ¦ 1000 cm/s"}),
    (
        10,
        {"unit": "m/s"},
        {"correct": "10 Meter pro Sekunde ¦ 36 Kilometer pro Stunde ¦ 22.37 miles per hour"},
    ),
    (10, {"unit": "m/s"}, {"correct": "v = 100 m / 10 s = 10 m/s ¦ 10 m/s = 36 km/h ¦ 10 m/s (36 km/h)"}),
    (
        10,
        {"unit": "m/s"},
        {"correct": "Er fährt 36 km/h, weil s = 100 m ¦ 10 m/s in Richtung Norden ¦ 1e1 m/s"},
    ),
    (
        10,
        {"unit": "m/s"},
        {"correct": r"10\,\mathrm{m/s} ¦ 10\,\frac{\mathrm{m}}{\mathrm{s}} ¦ 10~\text{m}/\text{s}"},
    ),
    (
        10,
        {"unit": "m/s"},
        {"partial": "10 ¦ v = 10,0", "wrong": "10 m ¦ 10 m/s² ¦ 10 km/h ¦ 36 ¦ 4 m/s oder 5 m/s"},
    ),
    (
        10,
        {"unit": "m/s"},
        {"chain": "10 m/s = 50 km/h", "unknown_unit": "10 Metterprosek", "blank": "keine Ahnung"},
    ),
    (Rational("2.67"), {"unit": "m"}, {"correct": "2,67 m ¦ 267 cm ¦ 8/3 m ≈ 2,67 m ¦ 2,67 Meter"}),
    (1250, {"unit": "m"}, {"correct": "1 250 m ¦ 1,25 km ¦ 1,25·10³ m ¦ 5/4 km", "over_limit": "9**9**9 m"}),
    (Rational("1234.5"), {"unit": "m"}, {"correct": "1,23 km", "imprecise": "1,2 km", "wrong": "1 km"}),
    (Rational("1234.5"), {"unit": "m", "places": 1}, {"correct": "1,2345 km", "imprecise": "1,23 km"}),
    (20, {"unit": "°C"}, {"correct": "20 °C ¦ 20°C ¦ 293,15 K ¦ 68 °F ¦ 20 Grad Celsius", "wrong": "20 K"}),
    (
        5,
        {"unit": "J"},
        {"correct": "5 Nm ¦ 5 N·m ¦ 5 Ws ¦ 5 V As ¦ 5 kg m²/s² ¦ 5 Joule", "wrong": "5 N ¦ 5 nm ¦ 5 MJ"},
    ),
    (4, {"unit": "kJ/(kg*K)"}, {"correct": "4 kJ/(kg·K) ¦ 4000 J/kg K ¦ 4 J/(g °C) ¦ 4 kJ/kg/K"}),
    (50, {"unit": "1/s"}, {"correct": "50 Hz ¦ 50/s ¦ 50 1/s ¦ 50 s^-1 ¦ 0,05 kHz"}),
    (90, {"unit": "degree"}, {"correct": "90° ¦ 90 Grad ¦ π/2 rad ¦ 1,5708 rad", "wrong": "90 bit"}),
    (Rational(47, 10), {"unit": "kohm"}, {"correct": "4,7 kΩ ¦ 4700 Ohm ¦ 4700\\,\\Omega"}),
    (Rational(3, 2), {"unit": "h"}, {"correct": "90 min ¦ 1,5 Std ¦ 1 1/2 Stunden ¦ 1 h 30 min"}),
    (Rational(5, 2), {"unit": "€"}, {"correct": "2,50 € ¦ 2.5 EUR ¦ 250 ct"}),
    (3 + 4 * I, {"unit": "ohm"}, {"correct": "(3+4j) Ω ¦ (3 + 4i) Ohm"}),
]


@pytest.mark.parametrize(
    ("truth", "options", "groups"), [*CASES, *(pytest.param(*c, marks=pytest.mark.slow) for c in UNIT_CASES)]
)
def test_each_answer_gets_its_verdict(truth, options, groups):
    expected = {answer: outcome for outcome, answers in groups.items() for answer in answers.split(" ¦ ")}
    results = {answer: check(answer, truth, **options) for answer in expected}
    found = {answer: result.reason or result.verdict for answer, result in results.items()}
    assert {answer: got for answer, got in found.items() if got != expected[answer]} == {}


@pytest.mark.parametrize(
    ("truth", "options", "key", "result"),
    [
        (Rational(8, 3), {}, "8/3", r"\frac{8}{3} \approx 2{,}67"),
        (Rational(8, 3), {"places": 4}, "8/3", r"\frac{8}{3} \approx 2{,}6667"),
        (Rational(8, 3), {"show": "decimal"}, "2.667", r"\approx 2{,}667"),
        (P_VALUE, {"approximate": True}, "0.03177", r"\approx 0{,}03177"),
        (Rational(str(P_VALUE)), {}, "0.03177", r"\approx 0{,}03177"),
        (GAIN, {}, "-1.287", r"\approx -1{,}287"),
        (TINY, {}, "9.612e-19", r"9{,}612 \cdot 10^{-19}"),
        (Rational("6.022e23"), {}, "6.022e23", r"6{,}022 \cdot 10^{23}"),
        (sp.factorial(20), {"count": True}, "2432902008176640000", "2432902008176640000"),
        (Rational(5, 9), {"percent": True}, "55.56 %", r"\approx 55{,}56\,\mathrm{\%}"),
        (15 - 16 * I, {}, "15 - 16*i", "15 - 16 i"),
        ((3 + 9 * I) / 5, {}, "3/5 + 9*i/5", r"\frac{3}{5} + \frac{9 i}{5} = 0{,}6 + 1{,}8\,i"),
        (-oo, {}, "-∞", r"-\infty"),
        (Rational("9.81"), {"unit": "m/s**2"}, "9.81 m/s**2", r"9{,}81\,\mathrm{m/s^{2}}"),
    ],
)
def test_a_value_prints_as_a_lecturer_would_write_it_and_reads_back(truth, options, key, result):
    kind = make_kind("number", **options)
    value = kind.to_value(truth)
    assert (kind.to_text(value), kind.to_markdown(value, "de")) == (key, f"${result}$")
    assert check(key, truth, **options).verdict == check(result, truth, **options).verdict == "correct"


def test_the_filters_of_texts_use_powers_of_ten_and_leave_out_what_is_unwieldy():
    assert printing.decimal(TINY, "de") == printing.latex(TINY, "de") == r"9{,}612 \cdot 10^{-19}"
    assert printing.decimal(TINY / 7, "en") == r"1.37 \cdot 10^{-19}"
    assert printing.approx(GAIN, "en") == "-1.287"
    assert printing.latex(Rational(1, 65536), "de") == r"\frac{1}{65536}"


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ({}, ""),
        ({"places": 4}, "Runden Sie auf mindestens 4 Nachkommastellen."),
        ({"absolute": "1/20"}, "Ihr Ergebnis darf um höchstens 0,05 abweichen."),
        (
            {"percent": True, "places": 0},
            "Geben Sie das Ergebnis in Prozent an. Runden Sie auf eine ganze Zahl.",
        ),
    ],
)
def test_a_part_says_what_it_demands_beyond_the_usual_rule(options, sentence):
    assert (
        " ".join(Templates().explain(note, "de") for note in make_kind("number", **options).instructions())
        == sentence
    )


@pytest.mark.parametrize(
    ("truth", "options", "message"),
    [
        (0.5, {}, "approximate=True"),
        (float("nan"), {"approximate": True}, "NaN"),
        (5 * meter, {}, "holds a SymPy unit"),
        (5, {"unit": meter}, "takes a string"),
        (5, {"unit": "Stück"}, "no unit that is known"),
        (5, {"places": -1}, "whole number from 0"),
        (5, {"places": 2, "absolute": 1}, "cannot be used together"),
        (5, {"absolute": "viel"}, "positive number"),
        (5, {"show": "exact"}, "can only be"),
        (I, {"minimum": 0}, "outside"),
        (sp.zoo, {}, "not a real number"),
    ],
)
def test_an_authors_slip_gets_a_message(truth, options, message):
    with pytest.raises(BlattwerkError, match=message):
        check("1", truth, **options)


@pytest.mark.slow
def test_a_missing_unit_and_a_wrong_dimension_are_named():
    notes = [check(answer, 10, unit="m/s").note for answer in ("10", "10 kg")]
    assert [Templates().explain(note, "en")[:20] for note in notes] == [
        "The unit is missing.",
        "The unit kg does not",
    ]


@pytest.mark.slow
def test_later_parts_go_on_in_the_parts_own_unit_which_no_notebook_shows():
    kind = make_kind("number", unit="m/s")
    assert kind.read(Answer("72 km/h")).value == 20
    assert "m/s" not in json.dumps(public_options(kind))
    assert restore(public_options(kind)).read(Answer("72 km/h")).text("de") == "72 km/h"


@pytest.mark.parametrize(
    ("options", "centre", "radius"),
    [
        ({"places": 4}, 5 / 9, 5e-5),
        ({"percent": True, "places": 1}, 500 / 9, 0.05),
        ({"absolute": 1}, 5 / 9, 1),
    ],
)
def test_a_question_banks_window_follows_the_precision(options, centre, radius):
    assert make_kind("number", **options).window(Rational(5, 9)) == pytest.approx((centre, radius), rel=1e-3)


def test_values_are_distinct_by_the_parts_own_precision():
    a, b = Rational("2.671"), Rational("2.672")
    assert make_kind("number", places=4).distinct(a, b)
    assert not make_kind("number").distinct(a, b)
    assert not make_kind("number", absolute=Fraction(1)).distinct(a, a + 1)


def test_a_tolerance_tells_complex_values_apart_by_their_moduli():
    kind, value = make_kind("number", tolerance="1/10"), 30 + 40 * I
    # The limit is a tenth of both moduli together: 11 ≤ 5 + 6.1, but 11.5 > 5 + 6.15.
    assert not kind.distinct(value, sp.expand(value * 122 / 100))
    assert kind.distinct(value, sp.expand(value * 123 / 100))
