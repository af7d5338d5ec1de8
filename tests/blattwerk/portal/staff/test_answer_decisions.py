import re
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st
from school import LECTURE, blattwerk
from visitors import configure

from blattwerk.errors import BlattwerkError
from blattwerk.grader.review.answer_decisions import exact_points, read_points

VARIANCE = "/answers/queue/q1_variance"


def test_a_decision_reaches_overrides_results_grades_and_feedback(school, visitor):
    assert visitor.form(VARIANCE)(points="1,5", comment="Pick <one>.").status_code == 303
    assert school.points() == {("s1", "q1_variance"): "1.5", ("s2", "q1_variance"): "1.5"}
    assert school.rows()["s2", "q1_variance"]["answer"] == "8/3 oder 3"
    assert school.caught_up()["s2"]["parts"]["q1_variance"]["points"] == 1.5
    assert "1.5" in (school.root / "results/b/grades.csv").read_text(encoding="utf-8").splitlines()[2]
    assert "Pick &lt;one&gt;." in school.feedback("s2")
    assert "Adding gives" in school.feedback("s2")


@given(st.integers(0, 400), st.sampled_from(".,"))
def test_points_are_read_exactly_up_to_the_maximum(hundredths, mark):
    text = f"{hundredths // 100}{mark}{hundredths % 100:02}"
    if hundredths <= 230:
        assert read_points(text, 2.3) == Fraction(hundredths, 100)
    else:
        with pytest.raises(BlattwerkError, match="bad_points"):
            read_points(text, 2.3)


def test_bad_points_save_nothing_and_keep_the_comment(school, visitor):
    send = visitor.form(VARIANCE)
    for points in ("", "-1", "2,01", "nan", "1e0", "1,000", "1/0", "١"):
        response = send(points=points, comment="Long words")
        assert response.status_code == 422
        assert "Long words</textarea>" in response.text
    assert school.rows() == {}


def test_a_stale_tab_neither_overwrites_nor_takes_back_a_newer_decision(school, visitor):
    stale = visitor.form(VARIANCE)
    visitor.form("/answers/student/q1_variance?at=s2")(points="2")
    assert stale(points="0").status_code == 409
    assert stale(take_back="").status_code == 409
    assert school.points() == {("s2", "q1_variance"): "2"}


def test_a_grading_that_changes_nothing_about_an_answer_does_not_outdate_its_page(school, visitor):
    send = visitor.form(VARIANCE)
    school.grade()
    assert send(points="1").status_code == 303


def test_a_decision_is_not_attached_to_an_answer_that_arrived_since(school, visitor):
    send = visitor.form(VARIANCE)
    school.hand_in(school.notebook("s2", q1_variance="8/3"), "s2.ipynb")
    school.grade()
    assert send(points="0").status_code == 409
    assert school.rows() == {}


def test_an_override_returns_to_the_queue_when_its_answer_changes(school, visitor):
    visitor.form("/answers/student/q1_variance?at=s4")(points="1", comment="No working.")
    school.hand_in(school.notebook("s4", q1_variance="99"), "s4.ipynb")
    school.grade()
    page = visitor.get(f"{VARIANCE}?at=s4")
    assert "The answer changed" in page
    assert "<pre>8/3</pre>" in page
    assert visitor.records.state.progress()["q1_variance"] == (4, 0)
    visitor.form(f"{VARIANCE}?at=s4")(points="0")
    assert school.caught_up()["s4"]["parts"]["q1_variance"]["override"]["stale"] is False


def test_taking_back_restores_the_graders_mark_also_for_a_row_typed_by_hand(school, visitor):
    school.write("overrides/b.csv", "Student;Variable;Punkte\nS4;Q1_Variance;0,5\n")
    assert school.caught_up()["s4"]["parts"]["q1_variance"]["points"] == 0.5
    assert visitor.form(f"{VARIANCE}?at=s4")(take_back="").status_code == 303
    assert school.caught_up()["s4"]["parts"]["q1_variance"]["points"] == 2


def test_a_team_has_one_mark_whichever_member_holds_the_row(school, visitor):
    school.write("roster.csv", "id,name,team\nt1,Invented A,x\nt2,Invented B,x\n")
    school.set(f"teams = true\n{LECTURE}")
    school.generate()
    school.hand_in(school.notebook("t2", q1_variance='"8/3 oder 3"'), "team.ipynb")
    school.write("overrides/b.csv", "student,variable,points\nt2,q1_variance,2\n")
    school.grade()
    assert "8/3 oder 3" in visitor.get("/answers/student/q1_variance?at=t1")
    visitor.form("/answers/student/q1_variance?at=t1")(points="1")
    assert school.points() == {("t2", "q1_variance"): "1"}
    assert [student["points"] for student in school.caught_up().values()] == [1, 1]


def test_awkward_answers_and_comments_survive_the_table(school, visitor):
    text, comment = '=1+1;"ä",\r\n\x00 8/3\u2028🙂', '=SUM(A1)\n"5", ü'
    school.hand_in(school.notebook("s4", q2_why=f"'''{text}'''"), "s4.ipynb")
    school.grade()
    visitor.form("/answers/queue/q2_why?at=s4")(points="3", comment=comment.replace("\n", "\r\n"))
    decision = school.caught_up()["s4"]["parts"]["q2_why"]["override"]
    assert (decision["comment"], decision["stale"]) == (comment, False)


def test_a_full_disk_is_reported_and_keeps_what_was_typed(school, visitor, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    send = visitor.form(VARIANCE)
    monkeypatch.setattr("os.fsync", full)
    page = send(points="1", comment="Long words").text
    assert all(words in page for words in ("Not saved", "No space left", "Long words</textarea>"))
    assert school.rows() == {}


@pytest.mark.slow
def test_results_made_without_isolation_need_that_flag_again(school):
    school.grade(unisolated=True)
    run = blattwerk("review", "b", "--no-browser", cwd=school.root)
    assert run.returncode == 2
    assert "blattwerk review b --unisolated" in run.stderr


@pytest.mark.slow
def test_later_parts_follow_through_from_what_a_person_says_an_answer_meant(school, visitor):
    def verdicts():
        parts = school.caught_up()["s7"]["parts"]
        return [(parts[f"q1_{name}"]["verdict"], parts[f"q1_{name}"]["points"]) for name in names]

    names, address = ("mean_prediction", "bias2"), "/answers/queue/q1_mean_prediction"
    school.hand_in(school.notebook("s7", q1_mean_prediction='"viereinhalb"', q1_bias2="1/4"), "s7.ipynb")
    school.grade()
    assert 'name="meant"' in visitor.get(address)
    assert 'name="meant"' not in visitor.get("/answers/student/q1_mean_prediction?at=s1")
    refused = visitor.form(address)(points="0", meant="4 oder 5")
    assert (refused.status_code, 'value="4 oder 5"' in refused.text, school.rows()) == (422, True, {})
    visitor.form(address)(points="0", meant="9/2")
    assert verdicts() == [("unreadable", 0), ("follow_through", 1)]
    visitor.form(address)(points="0", meant="")
    assert verdicts() == [("unreadable", 0), ("wrong", 0)]


@given(st.fractions(0, 20, max_denominator=60), st.sampled_from(["de", "en"]))
def test_points_are_read_back_as_they_are_shown_and_a_rounded_maximum_is_all_points(points, language):
    assert read_points(exact_points(points, language), 21) == points
    assert read_points(f"{float(points):.2f}", float(points)) == points


def test_a_decision_keeps_who_made_it_and_when_until_it_is_changed(school, assistant, clock):
    def made():
        return [school.rows()["s4", "q2_why"][column].lstrip("'") for column in ("by", "when")]

    configure(school, 'staff = ["Ada", "Łukasz"]\n')
    address = "/answers/student/q2_why?at=s4"
    clock("2027-01-20T10:00")
    assistant("Ada").form(address)(points="1", comment="Thin")
    clock("2027-01-21T11:00")
    assistant("Łukasz").form(address)(points="1,0", comment="Thin")
    assert made() == ["Ada", "2027-01-20 10:00:00+01:00"]
    assistant("Łukasz").form(address)(points="2", comment="Thin")
    assert made() == ["Łukasz", "2027-01-21 11:00:00+01:00"]
    assistant("Ada").form(address)(take_back="")
    assert "11:00, Ada : decision about 2 b) taken back" in assistant("Ada").words("/students/s4")


def test_two_tas_are_led_to_different_answers(school, assistant):
    configure(school, 'staff = ["Ada", "Ben"]\n')
    for send in [assistant(name).form("/answers/queue/q2_why") for name in ("Ada", "Ben")]:
        assert send(points="1").status_code == 303
    assert sorted(row["by"] for row in school.rows().values()) == ["Ada", "Ben"]


def test_text_from_the_site_is_shown_as_it_was_typed_but_a_cell_with_more_in_it_whole(school, visit, visitor):
    school.set(f"opens = 2020-01-01\n{(school.root / 'sheets/b.toml').read_text().partition(chr(10))[2]}")
    visit("s7").hand_in(q2_why='Two "equal" terms:\n$a \\cdot b$')
    cell = 'q2_why = "Darum." # weil 2n = n + n'
    school.hand_in(school.notebook("s2", {"q2_why": cell}), "s2.ipynb")
    school.grade()
    notebook = re.search(r'href="(\S+)">The whole notebook', visitor.get("/answers/student/q2_why?at=s7"))[1]
    for address in ("/answers/student/q2_why?at=s7", "/students/s7", notebook):
        assert 'Two "equal" terms: $a \\cdot b$' in visitor.words(address)
    assert cell in visitor.words("/answers/student/q2_why?at=s2")


@pytest.mark.parametrize("most", [2 / 3, 0.33333, 0.125])
def test_the_maximum_as_the_page_shows_it_means_the_maximum_and_no_more(most):
    assert float(read_points(f"{most:.2f}", most)) == most
