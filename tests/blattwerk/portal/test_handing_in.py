"""Drafts, hand-ins and deadlines, and what `grade` makes of them."""

import errno
import os

import pytest
from school import LECTURE, THREE
from visitors import DUE, OPEN, previews_of, words

from blattwerk.generator.course.course import Course
from blattwerk.grader.grading.options import GradeOptions
from blattwerk.grader.grading.pipeline import grade
from blattwerk.portal import limits
from blattwerk.portal.deadline_drafts import settle_drafts
from blattwerk.portal.nbgrader_submissions import copy_hand_ins

AFTER = "2040-01-16T08:00"


def answers(school, student="s1"):
    parts = school.grade().results.students[student].parts
    return {variable: part.answer for variable, part in parts.items() if part.answer}


def stored(school):
    return sorted(school.root.glob("submissions/b/site/*/*.ipynb"))


def test_answers_in_the_page_are_previewed_saved_and_graded(school, visit):
    (student := visit("s1")).open()
    previews = previews_of(student.type(q1_variance=r"\frac{8}{3}", q1_bias2="1 +* 2"))
    assert "<mfrac>" in previews["q1_variance"]
    assert "Cannot be read" in previews["q1_bias2"]
    assert "Draft, not handed in" in words(student.get("/"))
    assert "This hand-in counts" in words(student.hand_in(q1_bias2="1,00"))
    result = school.grade().results.students["s1"]
    assert (result.status, result.days_late) == ("graded", 0)
    assert result.parts["q1_variance"].verdict == result.parts["q1_bias2"].verdict == "correct"


def test_the_last_hand_in_counts_however_it_came(school, visit):
    student = visit("s1")
    first = student.hand_in(q1_variance="1", q1_bias2="1").request.path
    student.upload(school.notebook(q1_variance="2"))
    assert "This hand-in does not count" in words(student.get(first))
    assert answers(school) == {"q1_variance": "2"}
    student.hand_in()
    assert answers(school) == {"q1_variance": "2", "q1_bias2": "1"}


def test_a_double_tap_hands_in_once(school, visit):
    (student := visit("s1")).open()
    assert len({student.post("/sheets/b", q1_variance="1").request.path for _ in range(2)}) == 1
    assert len({student.upload(school.notebook(q1_variance="2")).request.path for _ in range(2)}) == 1
    assert len(stored(school)) == 2


def test_a_download_has_todays_deadline(school, visit):
    school.set(f"{DUE}extensions = {{ s1 = 2040-02-03 }}\n{LECTURE}")
    assert "2040-02-03" in visit("s1").get("/sheets/b/files/b.ipynb").text


def test_an_upload_says_what_arrived_for_each_part(school, visit):
    notebook = school.notebook(q1_variance="8/3", q1_bias2='"1 oder 2"', q1_mse="np.mean([1, 2])")
    said = words(visit("s1").upload(notebook))
    assert "1 a) No answer" in said
    assert "1 b) Not clearly readable q1_bias2 1 oder 2" in said
    assert "1 c) Entered q1_variance 8/3 Read as" in said
    assert "1 d) Code that is run for marking" in said


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (lambda school: b"%PDF-1.7", "not a Jupyter notebook"),
        (lambda school: b'{"cells": [', "not a Jupyter notebook"),
        (lambda school: school.notebook("s2", q1_variance="1"), "not issued to you"),
        (lambda school: school.notebook(), "holds no answer"),
        (lambda school: school.notebook() | {"metadata": {"blattwerk": {"sheet": "c"}}}, "another sheet"),
        (lambda school: b" " * (limits.UPLOAD_MB * 2**20 + 1), "at most 20 MB"),
        (lambda school: b" " * (limits.UPLOAD_MB + 1) * 2**20, "at most 20 MB"),
    ],
)
def test_a_file_that_would_not_count_is_refused_with_the_cause(school, visit, file, cause):
    response = visit("s1").upload(file(school))
    response.request.input_stream.close()
    assert response.status_code in (413, 422)
    assert cause in words(response)
    assert not stored(school)


def test_an_empty_or_overlong_form_is_refused(school, visit):
    assert "entered no answer" in words(visit("s1").hand_in())
    refused = visit("s1").hand_in(q1_variance="1" * 5001, q1_bias2="777")
    assert "at most 5000 characters" in words(refused)
    assert 'value="777"' in refused.text
    assert not stored(school)


def test_a_team_shares_one_draft_and_a_stale_page_erases_nothing(school, visit):
    school.write("roster.csv", "id,name,team\ns1,Ann,A\ns2,Ben,A\ns3,Cem,B\n")
    school.set(f"{DUE}teams = true\n{LECTURE}")
    school.generate()
    ann, ben = visit("s1"), visit("s2")
    ann.open(), ben.open()
    ben.type(q1_bias2="1")
    assert "saved meanwhile" in words(ann.post("/sheets/b", q1_variance="8/3"))
    assert "counts (answers in the page, Ann" in words(ben.open())
    assert "not handed anything in" in words(visit("s3").open())
    assert answers(school, "s2") == {"q1_bias2": "1", "q1_variance": "8/3"}
    ben.upload(school.notebook("s1", q1_mse="5"))
    assert answers(school, "s1") == {"q1_mse": "5"}


def test_the_deadline_lasts_to_the_end_of_its_minute_and_an_extension_longer(school, visit, clock):
    school.set(f"{DUE}extensions = {{ s2 = 2040-01-17 }}\n{LECTURE}")
    clock("2040-01-15T23:59:59")
    assert visit("s1").hand_in(q1_variance="1").status_code == 200
    clock("2040-01-16T00:00:00")
    late = visit("s1").hand_in(q1_variance="4711")
    assert late.status_code == visit("s1").type(q1_variance="2").status_code == 409
    assert 'value="4711"' in late.text
    assert visit("s1").upload(school.notebook(q1_variance="3")).status_code == 409
    assert visit("s2").hand_in(q1_variance="2").status_code == 200
    assert [(s.status, s.days_late) for s in school.grade().results.students.values()][:2] == [
        ("graded", 0)
    ] * 2


def test_late_work_is_taken_while_it_earns_points_and_the_page_names_the_cost(school, visit, clock):
    school.set(f"{DUE}late = {{ per_day = 0.5 }}\n{LECTURE}")
    clock(AFTER)
    assert "costs 50 %" in words(visit("s1").open())
    visit("s1").hand_in(q1_mean_prediction="4")
    clock("2040-01-17T08:00")
    assert visit("s2").hand_in(q1_mean_prediction="4").status_code == 409
    assert school.grade().results.students["s1"].points == 0.5


def test_a_page_from_before_the_deadline_asks_again_before_late_work_replaces_earlier(school, visit, clock):
    school.set(f"{DUE}late = {{ per_day = 0.5 }}\n{LECTURE}")
    (student := visit("s1")).hand_in(q1_variance="1")
    assert "Each day started costs 50 %" in words(student.open())
    clock(AFTER)
    assert "hand in once more" in words(student.post("/sheets/b", q1_variance="2"))
    assert answers(school) == {"q1_variance": "1"}
    assert "Receipt Being late costs 50 %" in words(student.hand_in(q1_variance="2"))
    assert answers(school) == {"q1_variance": "2"}


def test_the_deadline_collects_the_draft_of_whoever_handed_in_nothing(school, visit, clock):
    for who in ("s1", "s2"):
        visit(who).open()
        visit(who).type(q1_variance="8/3")
    clock(AFTER)
    assert "handed in automatically at the deadline" in words(visit("s1").open())
    for _ in range(2):  # The site is down, and `grade` does it.
        assert "collected their draft: s1, s2." in settle_drafts(Course(school.root), "b")[0]
    assert len(stored(school)) == 2
    result = school.grade().results.students["s2"]
    assert (result.parts["q1_variance"].verdict, result.days_late) == ("correct", 0)


def test_a_collected_draft_displaces_no_file_that_came_another_way(school, visit, clock):
    school.hand_in(school.notebook(q1_variance="8/3"))
    school.grade()
    visit("s1").open()
    visit("s1").type(q1_variance="1")
    clock(AFTER)
    visit("s1").open()
    assert answers(school) == {"q1_variance": "8/3"}
    assert "came in by another way" in words(visit("s1").open())


def test_changes_after_a_hand_in_are_named_to_everyone_and_staff_can_count_them(school, visit, clock):
    student, staff = visit("s1"), visit("staff")
    student.hand_in(q1_variance="1")
    student.type(q1_variance="8/3")
    assert "later changes are not handed in" in words(student.get("/"))
    clock(AFTER)
    assert "was not handed in and does not count" in words(student.open())
    assert (
        "not handed in and not graded (see the staff page): s1" in settle_drafts(Course(school.root), "b")[0]
    )
    assert answers(school) == {"q1_variance": "1"}
    assert "1 draft was not handed in" in words(staff.open("/staff/sheets/b"))
    staff.open("/staff/sheets/b/students/s1")
    staff.post("/staff/sheets/b/students/s1/draft")
    assert answers(school) == {"q1_variance": "8/3"}
    assert school.grade().results.students["s1"].days_late == 0


def test_answers_from_before_a_reissue_are_marked_against_the_numbers_that_the_page_showed(school, visit):
    (student := visit("s1")).open()
    school.set(DUE + LECTURE.replace("[2, 4, 6]", "[1, 2, 9]"))
    school.generate(reissue=True)
    student.post("/sheets/b", q1_variance="8/3")
    assert school.grade().results.students["s1"].parts["q1_variance"].verdict == "correct"
    assert "new numbers since the answer was entered" in words(student.open())


@pytest.mark.parametrize("failing", [1, 2])
def test_a_disk_that_fails_gives_no_receipt_and_keeps_the_answers(school, visit, monkeypatch, failing):
    def fsync(_):
        calls.append(1)
        if len(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")

    student, calls = visit("s1"), []
    monkeypatch.setattr(os, "fsync", fsync)
    response = student.hand_in(q1_variance="4711")
    assert response.status_code == 507
    assert "Receipt" not in words(response)
    assert 'value="4711"' in response.text
    assert not stored(school)


def test_feedback_and_solutions_wait_for_the_deadlines(school, visit, clock):
    school.set(f"{DUE}extensions = {{ s2 = 2040-01-20 }}\n{LECTURE}")
    for who in ("s1", "s2"):
        visit(who).hand_in(q1_variance="4")
    clock(AFTER)
    school.grade(solutions=True)
    assert visit("s2").get("/sheets/b/feedback").status_code == 404
    page = words(visit("s1").get("/sheets/b/feedback"))
    assert "Wrong, cause found" in page
    assert "Solution" not in page
    clock("2040-01-21T08:00")
    school.grade(solutions=True)
    assert "Solution" in words(visit("s2").get("/sheets/b/feedback"))


def test_feedback_on_an_earlier_hand_in_is_not_shown(school, visit, clock):
    visit("s1").hand_in(q1_variance="4")
    school.grade()
    visit("s1").hand_in(q1_variance="8/3")
    clock(AFTER)
    assert visit("s1").get("/sheets/b/feedback").status_code == 404
    school.grade()
    assert "Correct" in words(visit("s1").get("/sheets/b/feedback"))


def test_without_a_deadline_feedback_waits_until_the_student_gives_up_handing_in(school, visit):
    school.set(OPEN + LECTURE)
    for answer in ("1", "2"):
        assert visit("s1").hand_in(q1_variance=answer).status_code == 200
        school.grade()
    assert visit("s1").get("/sheets/b/feedback").status_code == 404
    assert "you can hand in nothing more" in words(visit("s1").open())
    assert visit("s1").post("/sheets/b/give-up").status_code == 200
    assert visit("s1").hand_in(q1_variance="8/3").status_code == 409


def test_hand_ins_go_on_while_the_course_is_locked(school, visit):
    with Course(school.root).lock():
        assert visit("s1").hand_in(q1_variance="1").status_code == 200


@pytest.mark.slow
def test_each_student_reads_their_language_and_their_own_numbers(school, visit):
    school.write("roster.csv", "id,name,language\ns1,A,de\ns2,B,en\n")
    school.set(DUE + THREE.replace('use = "three_datasets"', 'use = "three_datasets"\nid = "own"'))
    school.generate()
    assert "Antworten abgeben" in words(visit("s1").open())
    assert "Hand in answers" in words(visit("s2").open())
    for who in ("s1", "s2"):
        visit(who).hand_in(**{name: part["truth"] for name, part in school.parts(who).items()})
    results = grade(*school.open(), [], GradeOptions()).results.students.values()
    assert all(result.points == result.max_points for result in results)


@pytest.mark.slow
def test_copies_for_nbgrader_change_no_mark_and_a_later_hand_in_still_counts(school, visit, tmp_path):
    for answer in ("1", "2"):
        visit("s1").hand_in(q1_variance=answer)
    assert [copy_hand_ins(Course(school.root), "b", tmp_path / "hub") for _ in range(2)] == [1, 0]
    graded = grade(*school.open(), [tmp_path / "hub" / "submitted"])
    assert not graded.results.problems
    assert answers(school) == {"q1_variance": "2"}
    assert "came in by another way" not in words(visit("s1").open())
    visit("s1").hand_in(q1_variance="3")
    assert answers(school) == {"q1_variance": "3"}
