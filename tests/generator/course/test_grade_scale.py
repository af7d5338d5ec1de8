from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from school import THIRDS, School

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.grade_scale import Bonus, GradeScale

GERMAN = GradeScale()


@given(st.integers(0, 1300), st.integers(100, 1200))
def test_the_german_scale_passes_at_half_and_climbs_every_five_per_cent(tenths, out_of):
    steps = min(9, (100 * tenths - 50 * out_of) // (5 * out_of))
    expected = "5,0" if steps < 0 else f"{4 - (steps + 2) // 3},{'073'[steps % 3]}"
    assert GERMAN.grade(Fraction(tenths, 10), Fraction(out_of, 10)) == expected


@pytest.mark.parametrize(
    ("points", "bonus", "can_pass", "grade"),
    [
        (50, Bonus(0.5, steps=2), False, "3,3"),
        (49, Bonus(0.5, steps=2), False, "5,0"),
        (49, Bonus(0.5, points=8), False, "5,0"),
        (49, Bonus(0.5, points=8), True, "3,7"),
        (92, Bonus(0.5, steps=2), False, "1,0"),
    ],
)
def test_a_bonus_helps_only_those_who_pass_without_it_unless_the_sheet_says_so(
    points, bonus, can_pass, grade
):
    assert GradeScale(bonus_can_pass=can_pass).grade(Fraction(points), Fraction(100), bonus) == grade


def test_the_highest_bonus_that_is_reached_counts():
    scale = GradeScale(bonus=(Bonus(0.9, steps=2), Bonus(0.7, steps=1)))
    shares = Fraction(69, 100), Fraction(7, 10), Fraction(1)
    assert [(bonus := scale.bonus_for(share)) and bonus.steps for share in shares] == [None, 1, 2]


@given(st.integers(0, 120), st.sampled_from([None, Bonus(0, steps=1), Bonus(0, points=2.5)]))
def test_the_points_short_are_the_fewest_that_change_the_grade(halves, bonus):
    def grade(more):
        return GERMAN.grade(Fraction(halves + more, 2), Fraction(60), bonus)

    fewest = next((Fraction(more, 2) for more in range(130) if grade(more) != grade(0)), None)
    assert GERMAN.points_short(Fraction(halves, 2), Fraction(60), bonus) == fewest


def scale_of(tmp_path, lines):
    return School(tmp_path, f"exam = true\n[grades]\n{lines}\n{THIRDS}").open()[1].grades


def test_a_sheet_may_have_its_own_scale_in_points(tmp_path):
    scale = scale_of(tmp_path, 'unit = "points"\nfail = "F"\nscale = { C = 10.1, A = 30, B = 20 }')
    assert [scale.grade(Fraction(n, 10), Fraction(40)) for n in (100, 101, 299, 300)] == [*"FCBA"]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ('scale = { "1,0" = 0.9, "4,0" = 0.5 }', "percentages"),
        ('scale = { "1,0" = 90, "2,0" = 40, "4,0" = 50 }', "out of order"),
        ('scale = { "1,0" = 50, "4,0" = 50 }', "same limit"),
        ('scale = { "4,0" = 50, "5,0" = 0 }', "passing grades only"),
        ("bonus = [{ share = 0.8 }]", "either `points` or `steps`"),
        ("absnet = []", "Did you mean 'absent'"),
    ],
)
def test_a_scale_that_cannot_be_meant_is_refused(tmp_path, lines, message):
    with pytest.raises(BlattwerkError, match=message):
        scale_of(tmp_path, lines)


def test_an_exam_that_is_wholly_void_is_refused(tmp_path):
    with pytest.raises(BlattwerkError, match="could give no grades"):
        School(tmp_path, f"exam = true\n{THIRDS}void = true").open()
