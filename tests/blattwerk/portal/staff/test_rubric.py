import re
from functools import partial

import pytest

pytestmark = pytest.mark.slow
RUBRIC = "/rubric/q2_why"


def give(visitor, student, points, comment):
    response = visitor.form(f"/answers/student/q2_why?at={student}")(points=points, comment=comment)
    assert response.status_code == 303


def letters(visitor):
    page = visitor.get("/answers/student/q2_why?at=s1")
    found = re.findall(r'data-key="(\w)" data-points="(.*?)" data-comment="(.*?)".*×(\d+)', page)
    return {letter: (points, comment, int(count)) for letter, points, comment, count in found}


def entry(visitor, position):
    """A function that sends one entry's form."""
    return partial(visitor.form(RUBRIC), seen=seen(visitor)[position])


def seen(visitor):
    return list(dict.fromkeys(re.findall(r'name="seen" value="(.*?)"', visitor.get(RUBRIC))))


def test_a_letter_keeps_its_meaning_when_a_decision_is_corrected_or_taken_back(visitor):
    give(visitor, "s1", "1", "Vague")
    give(visitor, "s2", "0.5", "Thin")
    give(visitor, "s4", "2", "Good")
    give(visitor, "s1", "2", "Good")
    visitor.form("/answers/student/q2_why?at=s2")(take_back="")
    assert letters(visitor) == {"a": ("1", "Vague", 0), "b": ("0.5", "Thin", 0), "c": ("2", "Good", 2)}


def test_changing_an_entry_changes_it_for_everyone_who_has_it(school, visitor):
    school.write("overrides/b.csv", "student,variable,points,comment\ns1,Q2_why,1,Vague\ns4,q2_why,2,Vague\n")
    give(visitor, "s2", "1", "Vague")
    stale = entry(visitor, 0)
    assert entry(visitor, 0)(points="1,5", comment="Too vague").status_code == 303
    assert stale(points="0", comment="Vague").status_code == 409
    students = school.caught_up()
    assert [students[id]["parts"]["q2_why"]["points"] for id in ("s1", "s2", "s4")] == [1.5, 1.5, 2]
    assert "Too vague" in school.feedback("s1")
    assert letters(visitor) == {"a": ("1.5", "Too vague", 2), "b": ("2", "Vague", 1)}


def test_an_entry_stays_within_the_points_and_needs_a_comment(school, visitor):
    give(visitor, "s1", "1", "Vague")
    give(visitor, "s2", "2", "Good")
    for points, comment in (("4", "Vague"), ("1", " ")):
        assert entry(visitor, 0)(points=points, comment=comment).status_code == 422
    assert list(school.points().values()) == ["1", "2"]


def test_changing_an_entry_does_not_settle_an_answer_that_has_changed(school, visitor):
    school.write("overrides/b.csv", "student,variable,points,comment\ns4,q2_why,1,Vague\n")
    school.grade()
    school.hand_in(school.notebook("s4", q2_why='"Something else."'), "s4.ipynb")
    school.grade()
    entry(visitor, 0)(points="2", comment="Vague")
    assert school.caught_up()["s4"]["parts"]["q2_why"]["override"]["stale"]
