"""Units in numbers, formulas and grids. The answers are invented and model-labelled."""

import json
from random import Random

import pytest
import unit_pairs
from sympy import Abs, I, Matrix, Piecewise, Rational, Symbol, cos, exp, pi, sin, sqrt

from blattwerk import BlattwerkError, Exercise, check
from blattwerk.generator.course.templates import Templates
from blattwerk.grader.marking.judge import judge_by_truth
from blattwerk.grader.notebooks.form_remarks import form_remarks
from blattwerk.kinds import Answer, VariantSetting, make_kind, public_options, restore

t, x, m, energy = (Symbol(name, positive=True) for name in "txmW")
CHARGING = 5 * (1 - exp(-100 * t / 47))
HALVES = Piecewise((2 * x, x < 3), (9 - x, True))

# A truth, its unit or all its options, and for each outcome the answers that get it.
ROTATION = [
    (3 * pi / 4, "rad", {"correct": "3π/4 ¦ 2,36 ¦ 135° ¦ 2,36 rad", "wrong": "135 rad ¦ 2,36°"}),
    (5, "Bq", {"correct": "5 1/s ¦ 300/min"}),
    (
        50,
        "Hz",
        {"correct": "50 1/s ¦ 50/s ¦ 3000 U/min ¦ 3000 rpm ¦ 314,16 rad/s ¦ 100π rad/s ¦ 3000 min^-1"},
    ),
    (50, "Hz", {"correct": "1/0,02 s ¦ 1/(20 ms) ¦ 314,16 rad/s / (2π) ¦ 50 U/s ¦ 18000 °/s ¦ 50 HZ"}),
    (50, "Hz", {"wrong": "50 rad/s ¦ 50 rpm ¦ 314,16 1/s ¦ 50 s ¦ 50 mHz"}),
    (100 * pi, "rad/s", {"correct": "314,16 1/s ¦ 50 Hz ¦ 2π·50 Hz ¦ ω = 2π·50 Hz = 314,16 1/s"}),
    (100 * pi, "rad/s", {"wrong": "314,16 Hz ¦ 100π Hz ¦ 50 1/s ¦ 314,16 U/s"}),
    (1500, "rpm", {"correct": "1500 1/min ¦ 1500 U/min ¦ 25 Hz ¦ 25 1/s ¦ 1500 Umdrehungen pro Minute"}),
    (1500, "U/min", {"correct": "1500 UPM ¦ 1500 RPM ¦ 157,08 rad/s ¦ 1500 rev/min", "wrong": "25 rad/s"}),
    (20, "m/s", {"correct": "10 rad/s * 2 m ¦ 0,4 m * 50 Hz"}),
    (90, "degree", {"correct": "π/2 ¦ 100 gon ¦ 90 deg", "partial": "90 ¦ 1,5708", "wrong": "90 % ¦ 90 rad"}),
]
LETTER_CASE = [
    (2, "kNm", {"correct": "2000 J ¦ 2 kN m"}),
    (10, "m/s", {"correct": "10 m/S"}),
    (2, "ps", {"correct": "0,002 ns", "wrong": "2 PS", "person": "2 pS"}),
    (2 * 10**6, "ohm", {"correct": "2 MOhm ¦ 2 MΩ ¦ 2 Mohm ¦ 2 Megaohm ¦ 2000 KOhm ¦ 2 M Ω ¦ 2000 KOHM"}),
    (2 * 10**6, "ohm", {"wrong": "2 mOhm ¦ 2 mΩ ¦ 2 Milliohm"}),
    (100, "Mbit/s", {"correct": "100 MBit/s ¦ 100 Mbps ¦ 100 mbit/s ¦ 12,5 MB/s", "wrong": "100 MByte/s"}),
    (2, "MB", {"correct": "2 MByte ¦ 16 Mb ¦ 2000 KB", "wrong": "2 Mb ¦ 2 Mbit", "person": "2 mb"}),
    (2, "kN*m", {"correct": "2 KNm ¦ 2 kNm ¦ 2 knm ¦ 2 KNM ¦ 2 kN-m ¦ 2 kN.m ¦ 2000 Newtonmeter"}),
    (2, "N*m", {"wrong": "2 nm ¦ 2 N/m ¦ 2 mNm"}),
    (2, "nm", {"wrong": "2 Nm"}),
    (2, "mW", {"correct": "2 mw ¦ 2 mWatt", "wrong": "2 MW ¦ 2 MWatt"}),
    (2, "MHz", {"correct": "2 MHZ ¦ 2 Mhz", "wrong": "2 mHz", "person": "2 mhz"}),
    (36, "km/h", {"correct": "36 KM/H ¦ 36 Km/h ¦ 36 km/Std ¦ 10 M/S"}),
    (2, "mS", {"wrong": "3 ms", "person": "2 ms"}),
    (47, "kΩ", {"wrong": "3 K", "person": "47 K ¦ 47k"}),
]
EVERYDAY = [
    (
        12,
        "m",
        {
            "correct": "h in m: 12 ¦ h [m] = 12 ¦ 12 (in m) ¦ 12 m hoch",
            "partial": "s/t = 12",
            "person": "12 m point",
        },
    ),
    (4700, "ohm", {"correct": "4,7 K Ω ¦ 4,7 Kilo Ohm ¦ 4,7 kilo-ohm ¦ 4,7 k Ω"}),
    (5, "m^2", {"correct": "5 square meters ¦ 5 Quadrat Meter ¦ 5 meters squared"}),
    (230, "V", {"correct": "230 Veff ¦ 230 V AC", "wrong": "230 VA"}),
    (20, "°C", {"correct": "20 deg C ¦ 20° Celsius ¦ 20 °c", "imprecise": "293 K", "wrong": "294 K"}),
    (Rational(61, 2), "°", {"correct": "30°30' ¦ arctan(0,589) = 30,5° ¦ arctan(5,89 N/10 N) = 30,5°"}),
    (50, "%", {"correct": "η = 0,5 = 50 % ¦ 5 kW/10 kW ¦ 5/10*100 = 50 %", "person": "0,4 = 50 %"}),
    (20, "degC", {"correct": "20 Grad ¦ 20° ¦ 20 Grad C ¦ 20 C ¦ 293,15 °K ¦ 20ºC ¦ 15 °C + 5 K"}),
    (68, "°F", {"correct": "68 degrees ¦ 20 °C"}),
    (20, "ΔK", {"correct": "20 K ¦ 20 °C ¦ 20 Grad ¦ 36 °F ¦ 30 °C - 10 °C", "wrong": "293,15 K"}),
    (20, "delta_degC", {"correct": "20 K ¦ 20 °C", "wrong": "68 °F"}),
    (2, "kW", {"correct": "2,72 PS ¦ 2 KW ¦ 2,68 hp", "wrong": "2 PS ¦ 2 kWh ¦ 2 kWs"}),
    (2, "m^3", {"correct": "2 cbm ¦ 2 m3 ¦ 2000 l ¦ 2 Kubikmeter ¦ 20 hl"}),
    (500, "g", {"correct": "500 gr ¦ 500 gr. ¦ 0,5 Kg ¦ 1 Pfund ¦ 0,5 Kilo"}),
    (1, "mT", {"correct": "10 G ¦ 10 Gauß ¦ 1 mVs/m²", "wrong": "1 G"}),
    (Rational(500, 9), "%", {"correct": "55,56 % ¦ 55,56 Prozent ¦ 5/9 ¦ 500/9 %", "partial": "55,56"}),
    (Rational(500, 9), "%", {"wrong": "0,5556 % ¦ 5,556 %"}),
    (3, "%/h", {"correct": "3 %/h ¦ 3 % pro Stunde ¦ 0,03/h"}),
    (3, "kvar", {"correct": "3 kvar ¦ 3000 var ¦ 3 kVAr ¦ 3 kVAR", "wrong": "3 var ¦ 3 kV"}),
    (2, "W/(m*K)", {"correct": "2 W/m*K ¦ 2 W/(m K) ¦ 2 W m-1 K-1 ¦ 2 W/mK"}),
    (11571, "N", {"correct": "11,571 kN ¦ 11 571 N ¦ 11.571,0 N", "person": "11.571 N ¦ 11571 Stk"}),
    (12, "kN", {"correct": "12 kN ↑ ¦ 12 kN nach oben ¦ 12 [kN]", "person": "12 kN ↓ ¦ -12 kN ↑"}),
    (35 * cos(52 * pi / 180) / 2, "m/s", {"correct": "17,5*cos(52°) m/s ¦ 17,5 m/s · cos(52°)"}),
]
CALCULATIONS = [
    (10, "m/s", {"correct": r"100 m / 10 s ¦ \frac{100 m}{10 s} ¦ 0,6 km/(1 min) ¦ sqrt(2*10 m/s^2*500 cm)"}),
    (
        10,
        "m/s",
        {"correct": "v = s/t = 100/10 = 10 m/s ¦ 36 km/h / 3,6 = 10 m/s ¦ 36 km/h = 36/3,6 = 10 m/s"},
    ),
    (10, "m/s", {"correct": "Nach 3 s ist v = 10 m/s", "wrong": "100 m * 10 s ¦ 100 m / 5 s"}),
    (10, "m/s", {"person": "5 m/s + 5 s ¦ a = 4 m/s, b = 10 m/s ¦ a = 4 m/s b = 10 m/s ¦ 10 m pro Sekunnde"}),
    (5, "J", {"correct": "E = 1/2 m v^2 = 5 J ¦ E = m*g*h = 5 J ¦ 2,5 N * 2 m ¦ 5 j"}),
    (Rational(3, 2), "h", {"correct": "1 h + 30 min ¦ 1 h und 30 min ¦ 1h30min", "person": "1 h 90 min"}),
    (5, "mA", {"correct": "i1 = 5 mA ¦ I1 = 10 V / 2 kΩ ¦ 10 V / 2 kΩ = 5 mA ¦ 5000 \\mu A"}),
]
ELECTRICAL = [
    ((1 + 3 * I) / 2, {"form": "cartesian"}, {"correct": "1/2 + 3i/2 ¦ (1+3i)/2 ¦ 0,5 + j1,5"}),
    (
        (1 + 3 * I) / 2,
        {"form": "cartesian"},
        {"wrong_form": "(2+i)/(1-i) ¦ 1,58∠71,57° ¦ 1/2 - 3/(2i) ¦ 1/2+i+i/2"},
    ),
    (3 + 4 * I, {}, {"correct": "3+j4 ¦ 3 + j 4 ¦ 3+i4 ¦ j4+3 ¦ 5∠53,13° ¦ 5 e^(j53,13°) ¦ 5e^j53,13°"}),
    (
        3 + 4 * I,
        {},
        {"correct": r"5 \angle 53.13^\circ ¦ 5∠0,9273 rad ¦ 5 cis 53,13° ¦ 5∠-306,87° ¦ 5<53,13°"},
    ),
    (3 + 4 * I, {}, {"correct": "5(cos 53,13° + j sin 53,13°) ¦ 5∠53,13 ¦ 10∠83,13° / 2∠30° ¦ 5∠53,13 Grad"}),
    (
        3 + 4 * I,
        {},
        {"correct": "3+j4 = 5∠53,13°", "imprecise": "5∠53°", "wrong": "5∠36,87° ¦ 3-j4 ¦ 4∠53,13°"},
    ),
    (3 + 4 * I, {}, {"correct": "r = 5, φ = 53,13° ¦ φ = 53,13°, r = 5 ¦ Re = 3, Im = 4 ¦ 5 at 53.13°"}),
    (3 + 4 * I, {}, {"wrong": "r = 5, φ = 36,87° ¦ Re = 4, Im = 3", "person": "a = 3, b = 4"}),
    (3 + 4 * I, {}, {"correct": "Der Betrag ist 5 und der Winkel 53,13°", "person": "R = 5, α = 53,13°"}),
    (-1 + I, {}, {"correct": "|z| = √2, arg z = 3π/4 ¦ modulus √2, argument π - π/4"}),
    (Rational(5), {}, {"person": "r = 5, φ = 53,13°"}),
    (Rational(8, 3), {}, {"correct": "2.67 (2dp) ¦ 2.67 to 3 s.f. ¦ 2.67 correct to 2 d.p."}),
    (Rational(4700), "ohm", {"correct": "4.7 kilohms"}),
    (-1 + I, {}, {"correct": "√2∠135° ¦ √2∠3π/4 ¦ 1,41∠135° ¦ 2/√2 ∠135° ¦ sqrt(2)*exp(j135°)"}),
    (100 + 50 * I, {"significant": 3}, {"correct": "112∠26,6°", "wrong": "120∠26,6° ¦ 112∠-26,6°"}),
    (3 + 4 * I, "ohm", {"correct": "(3+j4) Ω ¦ 3+j4 Ω ¦ 3 Ω + j4 Ω ¦ 3Ω+4jΩ ¦ 5 Ω ∠53,13° ¦ 5∠53,13° Ω"}),
    (
        3 + 4 * I,
        "ohm",
        {"correct": "(3000+j4000) mΩ ¦ 5 Ω e^(j53,13°)", "partial": "3+j4", "wrong": "(3+j4) V"},
    ),
]
FORMULAS = [
    (CHARGING, "V", {"correct": "5 V (1 - e^(-t/0,47 s)) ¦ 5(1 - e^(-t/0,47)) V ¦ 5V*(1-exp(-t/470 ms))"}),
    (CHARGING, "V", {"correct": "u(t) = 5 V - 5 V e^(-t/(0,47 s)) ¦ 5000 mV (1 - e^(-t/0,47 s))"}),
    (
        CHARGING,
        "V",
        {"partial": "5(1 - e^(-t/0,47)) ¦ 5(1 - e^(-t/0,47 s))", "person": "5 V (1-e^(-t/0,47 ms))"},
    ),
    (CHARGING, "V", {"wrong": "5 A (1 - e^(-t/0,47 s)) ¦ 5 mV (1 - e^(-t/0,47 s)) ¦ 5 V e^(-t/0,47 s)"}),
    (
        exp(-t / 470),
        {"unit": "V", "symbol_units": {t: "ms"}},
        {"correct": "1 V e^(-t/0,47 s) ¦ e^(-t/470) V"},
    ),
    (exp(-t / 470), {"unit": "V", "symbol_units": {t: "ms"}}, {"wrong": "1 V e^(-t/470 s)"}),
    (12 * x - 2 * x**2, "kN*m", {"correct": "12x - 2x² kNm ¦ 12 kN x - 2 kN/m x² ¦ (12000x - 2000x^2) Nm"}),
    (12 * x - 2 * x**2, "kN*m", {"wrong": "(12x - 2x²) kN ¦ (12x - 2x²) Nm"}),
    (3 * x, "V", {"wrong": "3x A", "person": "3 Ω x"}),
    (sin(100 * pi * t + pi / 6), "A", {"correct": "1 A sin(2π·50 Hz·t + 30°) ¦ sin(100π 1/s t + π/6) A"}),
    (sqrt(2 * energy / m), "m/s", {"correct": "sqrt(2W/m) m/s", "partial": "sqrt(2W/m)"}),
    (HALVES, "kN", {"correct": "2x kN für x < 300 cm; (9000 - 1000x) N sonst"}),
    (HALVES, "kN", {"wrong": "2x kN für x < 3 cm; (9 - x) kN sonst", "partial": "2x für x < 3; 9 - x sonst"}),
    (t**2, {"unit": "m", "antiderivative": t}, {"correct": "(t^2 + C) m ¦ 100 t^2 cm", "wrong": "t^2 cm"}),
]
GRIDS = [
    ([3, 4], "kN", {"correct": "(3; 4) kN ¦ (3 kN, 4000 N) ¦ F = (3|4) kN ¦ [3000 4000] N ¦ (3; 4)^T kN"}),
    ([3, 4], "kN", {"correct": r"\begin{pmatrix}3\\4\end{pmatrix}\,\mathrm{kN} ¦ (3;4)·10^3 N ¦ 3; 4 kN"}),
    ([3, 4], "kN", {"correct": "Fx = 3 kN, Fy = 4 kN ¦ 0,5 kN * (6; 8) ¦ (3,4) [kN] ¦ (3; 4) in kN"}),
    ([3, 4], "kN", {"partial": "(3; 4) ¦ (3; 5) kN ¦ (3; 4) T", "wrong": "(3; 4) N ¦ (3; 4) kg"}),
    ([0, 4], "T", {"correct": "(0; 4) T ¦ (0; 4 T)"}),
    (Matrix([[1, 2], [3, 4]]), "m/s^2", {"correct": "[[1, 2], [3, 4]] m/s² ¦ [1 2; 3 4] m s^(-2)"}),
    ([3 * t, t**2], "m", {"correct": "(3t; t^2) m ¦ (3 m/s t; 100 t² cm)", "wrong": "(3t; t^2) km"}),
    (
        Matrix([[1, 2], [3, 4]]),
        {"unit": "m", "columns": ["a", "b"]},
        {"person": "a in m; b in m\n1; 2\n3; 4"},
    ),
]
TOLERANCE = [
    (
        CHARGING,
        {"tolerance": 0.02},
        {"correct": "5 - 5,05 e^(-2,1t)", "wrong": "5(1-e^(-1,9t)) ¦ 5,5(1-e^(-2,13t))"},
    ),
    (
        2 * x + 3,
        {"tolerance": 0.01},
        {"correct": "2,01x + 2,98", "wrong": "2,05x + 3 ¦ 2x ¦ 2x + 3 + x²/1000"},
    ),
    (sin(100 * pi * t), {"tolerance": 0.01}, {"correct": "sin(314t)", "wrong": "sin(300t) ¦ cos(314t)"}),
    (Abs(x - 1), {"tolerance": 0.05, "unit": "m"}, {"correct": "102 |x - 1| cm", "wrong": "120 |x - 1| cm"}),
    ([100, 0], {"tolerance": 0.05}, {"correct": "(104; 0,3)", "partial": "(106; 0) ¦ (100; 1)"}),
    ([x, 2 * x], {"tolerance": 0.05}, {"correct": "(1,04x; 1,95x)", "partial": "(x; 2,5x)"}),
]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("truth", "options", "groups"),
    [*ROTATION, *LETTER_CASE, *EVERYDAY, *CALCULATIONS, *ELECTRICAL, *FORMULAS, *GRIDS, *TOLERANCE],
)
def test_each_answer_gets_its_verdict(truth, options, groups):
    options = {"unit": options} if isinstance(options, str) else options
    expected = {answer: outcome for outcome, answers in groups.items() for answer in answers.split(" ¦ ")}
    results = {answer: check(answer, truth, **options) for answer in expected}
    found = {answer: each.verdict.replace("unreadable", "person") for answer, each in results.items()}
    assert {
        answer: (got, results[answer].reason) for answer, got in found.items() if got != expected[answer]
    } == {}


@pytest.mark.slow
def test_conversions_agree_with_a_table_that_does_not_use_pint():
    cases = Random(1).sample(list(unit_pairs.cases()), 400)
    verdicts = {case: check(case.answer, case.truth, unit=case.unit).verdict for case in cases}
    assert [case for case, verdict in verdicts.items() if verdict not in case.verdicts] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer", "share", "note"),
    [("(3; 4)", "1/2", "no_unit"), ("(3 kN; 4)", "3/4", "no_unit"), ("(3 kN; 4 m)", "1/2", "dimension")],
)
def test_a_grid_names_a_missing_or_wrong_unit(answer, share, note):
    result = check(answer, [3, 4], unit="kN")
    assert (str(result.share), result.note.key) == (share, note)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options", "answer", "shown", "remarks"),
    [
        ("formula", {"symbols": [t]}, "5V(1-e^(-t/0,47s))", "5 V · (1 - e^((-t)/(0,47 s)))", []),
        ("formula", {"symbols": [t]}, "5t", "5 · t", ["no_unit"]),
        ("number", {}, "(3+j4) kV", "(3 + j · 4) kV", []),
        ("vector", {}, "(0; 4 mV)", "(0; 4 mV)", []),
        ("vector", {}, "(3; 4 mV)", "(3; 4 mV)", ["no_unit"]),
    ],
)
def test_a_notebook_reads_units_without_knowing_the_wanted_one(name, options, answer, shown, remarks):
    public = public_options(make_kind(name, unit="V", **options)) | {"shape": [2, 1]}
    reading = (kind := restore(public)).read(Answer(answer))
    assert "V" not in json.dumps(public)
    assert (reading.text("de"), [note.key for note in form_remarks(kind, reading)]) == (shown, remarks)


@pytest.mark.slow
def test_the_sheet_names_the_unit_of_a_symbol():
    notes = make_kind("formula", symbols=[t], unit="V", symbol_units={t: "ms"}).instructions()
    sentences = [Templates().explain(note, "en") for note in notes]
    assert sentences == ["Give the unit too.", "Here t is measured in ms."]


@pytest.mark.parametrize(
    ("name", "options", "truth", "answer"),
    [
        ("number", {"tolerance": lambda n: 1 / sqrt(n)}, 10, "10,5"),
        ("number", {"absolute": lambda n: 10 / sqrt(n)}, 10, "10,5"),
        ("formula", {"symbols": [x], "tolerance": lambda n: 1 / sqrt(n)}, 10 * x, "10,5x"),
        ("vector", {"tolerance": lambda n: n**-0.5}, [10, 20], "(10,5; 21)"),
        ("table", {"tolerance": lambda n: 1 / sqrt(n), "rows": lambda: "ab"}, [[10], [20]], "10,5; 21"),
    ],
)
def test_a_tolerance_follows_the_givens(name, options, truth, answer):
    declared = getattr(Exercise(), name)(**options)(lambda: truth).kind

    def verdict(n):
        value = declared.to_value(truth)
        kind = declared.for_variant(VariantSetting(lambda: {"n": n}, Random, truth=value))
        return judge_by_truth(kind, Answer(answer), value).verdict

    assert (verdict(200), verdict(20_000)) == ("correct", "wrong")


@pytest.mark.parametrize(
    ("truth", "options", "message"),
    [
        (t, {"symbol_units": {t: "s"}}, "needs `unit`"),
        (t, {"unit": "V", "symbol_units": {x: "s"}}, "some of the `symbols`"),
        (t * x, {"unit": "V", "free": [x]}, "neither `unit` nor `tolerance`"),
        ([t, t], {"absolute": 1}, "does not go with `symbols`"),
    ],
)
def test_options_that_do_not_go_together_get_a_message(truth, options, message):
    with pytest.raises(BlattwerkError, match=message):
        check("1", truth, **options)
