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


def test_an_entry_that_changed_while_an_answer_was_open_is_not_saved_as_a_twin(school, visitor):
    give(visitor, "s1", "1", "Vague")
    colleague = visitor.form("/answers/student/q2_why?at=s2")
    entry(visitor, 0)(points="2", comment="Vague")
    refused = colleague(points="1", comment="Vague")
    assert (refused.status_code, "changed this entry" in refused.text) == (409, True)
    assert letters(visitor) == {"a": ("2", "Vague", 1)}


def test_thirds_stay_one_entry_however_they_are_entered_again(school, visitor):
    give(visitor, "s1", "2/3", "Vague")
    give(visitor, "s2", letters(visitor)["a"][0], "Vague")
    give(visitor, "s4", "0,67", "Vague")
    assert letters(visitor) == {"a": ("2/3", "Vague", 3)}


def test_entries_merge_and_are_deleted_and_their_letters_pass_to_no_other(school, visitor):
    for student, points, comment in (("s1", "1", "Vague"), ("s2", "2", "Unclear"), ("s4", "3", "Good")):
        give(visitor, student, points, comment)
    entry(visitor, 0)(action="merge", into=seen(visitor)[1])
    assert letters(visitor) == {"b": ("2", "Unclear", 2), "c": ("3", "Good", 1)}
    assert entry(visitor, 0)(action="delete", count="1").status_code == 409
    entry(visitor, 0)(action="delete", count="2")
    give(visitor, "s1", "0", "New")
    assert letters(visitor) == {"c": ("3", "Good", 1), "d": ("0", "New", 1)}
    entry(visitor, 1)(points="3", comment="Good")
    assert letters(visitor) == {"c": ("3", "Good", 2)}
    assert school.points() == {("s4", "q2_why"): "3", ("s1", "q2_why"): "3"}
