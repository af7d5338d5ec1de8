"""Number parts inside an exercise: their texts, their follow-through, and their authors' slips."""

import pytest
from authored import authored, marks

from blattwerk import BlattwerkError
from blattwerk.generator.model.exercise_text import read_wording

MOTION = """
@exercise.number(unit="m/s", significant=3)
def speed():
    return Rational(100, 9)

@exercise.number(unit="m", places=1)
def way(speed):
    return 90 * speed
"""
TEST = """
@exercise.step
def t():
    return 3**0.5

@exercise.number(approximate=True)
def p(t):
    return t / 50

@exercise.number(places=4)
def third():
    return Rational(1, 3)

@exercise.number(show="decimal")
def seventh():
    return Rational(1, 7)

@exercise.number()
def z():
    return 1 + I
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("speed", "way", "verdicts"),
    [
        ("40 km/h", "1 km", ["correct", "correct"]),
        ("11,1 m/s", "999 m", ["correct", "correct"]),
        ("72 km/h", "1,8 km", ["wrong", "follow_through"]),
        ("11,1", "999 m", ["partial", "follow_through"]),
    ],
)
def test_a_later_part_follows_from_a_quantity_in_any_unit(tmp_path, speed, way, verdicts):
    item = authored(tmp_path, MOTION, {"speed": (), "way": ()})
    assert [mark.verdict for mark in marks(item, speed=speed, way=way).values()] == verdicts


def test_a_solution_writes_each_truth_as_its_part_does(tmp_path):
    item = authored(tmp_path, TEST, dict.fromkeys(("p", "third", "seventh", "z"), ()))
    (path := tmp_path / "de.md").write_text(
        "# T\n## p\n### solution\n$<<t>> <<p>> <<third|approx>> <<seventh>>$"
    )
    item.variant.exercise.wordings["de"].update(read_wording(path))
    expected = r"$1{,}732 0{,}03464 \frac{1}{3} \approx 0{,}3333 0{,}1429$"
    assert item.text("de", ("p", "solution")) == expected


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("@exercise.number(places='two')\ndef x(): return 1", "line 3: .*whole number"),
        ("@exercise.number()\ndef x(): return 0.3", "line 3: .*approximate=True"),
        ("@exercise.number()\ndef x(): return 1\n@x.mistake\ndef m(): return 1, 2", "line 5: .*is one value"),
    ],
)
def test_an_authors_slip_names_its_file_and_line(tmp_path, code, message):
    with pytest.raises(BlattwerkError, match=rf"exercise\.py, {message}"):
        authored(tmp_path, code, {"x": ("m",) if "mistake" in code else ()})
