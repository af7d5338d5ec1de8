"""Cases in which pages, `grade` and the exports once disagreed about what counts."""

import csv

import pytest
from school import LECTURE, blattwerk
from visitors import DUE, OPEN, words

from blattwerk.files import dates
from blattwerk.generator.course.events import ShowSolutions, record_events
from blattwerk.grader.grading.live import catch_up
from blattwerk.grader.review.cards import marked_work
from blattwerk.grader.review.records import ReviewRecords
from blattwerk.grader.status import SheetRecords

AFTER = "2040-01-16T08:00"


def test_a_draft_stays_its_teams_when_its_author_moves_to_another(school, visit, clock):
    school.write("roster.csv", "id,name,team\ns1,Ann,A\ns2,Ben,A\ns3,Cem,B\n")
    school.set(f"{DUE}teams = true\n{LECTURE}")
    school.generate()
    visit("s2").open(), visit("s2").save(q1_variance="8/3")
    school.write("roster.csv", "id,name,team\ns1,Ann,A\ns2,Ben,B\ns3,Cem,B\n")
    school.generate(reissue=True)
    clock(AFTER)
    visit("s1").open()
    assert [each.points for each in school.grade().results.students.values()] == [2, 0, 0]


def test_solutions_wait_for_the_late_window_and_then_reach_who_missed_the_sheet(school, visit, clock):
    school.set(f"{DUE}late = {{ per_day = 0.25 }}\n{LECTURE}")
    visit("s1").hand_in(q1_variance="8/3")
    visit("s2").hand_in(q1_variance="8/3 or 3")
    clock(AFTER)
    assert "late work still earns points until 2040-01-19 00:00" in school.grade(solutions=True).notices[0]
    assert visit("s1").get("/sheets/b/feedback").status_code == 404
    assert "Solution" not in words(visit("s1").post("/sheets/b/give-up"))
    assert catch_up(school.root, "b").again_at.isoformat() == "2040-01-18T23:00:00+00:00"
    clock("2040-01-19T00:00")
    catch_up(school.root, "b")
    assert all("Solution" in words(visit(who).get("/sheets/b/feedback")) for who in ("s1", "s2", "s3"))


def test_an_extension_takes_the_solutions_from_classmates_but_not_their_feedback(school, visit, clock):
    for who in ("s1", "s2"):
        visit(who).hand_in(q1_variance="4")
    clock(AFTER)
    record_events(school.root, "b", ShowSolutions(time=dates.now(), by="Ada", wanted=True))
    school.grade()
    assert "Solution" in words(visit("s2").get("/sheets/b/feedback"))
    school.set(f"{DUE}extensions = {{ s2 = 2040-01-20 }}\n{LECTURE}")
    page = words(visit("s1").get("/sheets/b/feedback"))
    assert "Not answered" in page and "Solution" not in page
    receipt = words(visit("s2").hand_in(q1_variance="8/3"))
    assert "staff will decide" in receipt and "This hand-in counts" not in receipt
    assert school.grade().results.students["s2"].status == "review"


@pytest.mark.parametrize("change", ["overrides/b.csv", "templates/texts/feedback.toml"])
def test_feedback_is_not_shown_once_its_inputs_have_changed(school, visit, clock, change):
    visit("s1").hand_in(q1_variance="4")
    clock(AFTER)
    school.grade()
    assert visit("s1").get("/sheets/b/feedback").status_code == 200
    school.write(change, "student,variable,points\ns1,q1_variance,1\n" if "overrides" in change else "")
    assert "marking is not finished" in words(visit("s1").open())
    catch_up(school.root, "b")
    assert visit("s1").get("/sheets/b/feedback").status_code == 200


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "table", "column"),
    [("grades", "results/grades.csv", "b"), ("export handout b", "exports/b/handout.csv", "points")],
)
def test_a_draft_is_collected_although_the_site_was_down(school, visit, clock, command, table, column):
    school.set(f"{OPEN}due = 2021-01-15\n{LECTURE}")
    clock("2021-01-15T12:00")
    visit("s1").open(), visit("s1").save(q1_variance="8/3")
    assert "collected their draft: s1" in blattwerk(*command.split(), cwd=school.root).stdout
    rows = csv.DictReader((school.root / table).read_text(encoding="utf-8-sig").splitlines())
    assert next(rows)[column] == "2"


def test_the_last_hand_in_counts_also_after_the_clock_was_set_back(school, visit, clock):
    for time, answer in (("12:00", "1"), ("11:00", "8/3")):
        clock(f"2040-01-15T{time}")
        assert "This hand-in counts" in words(visit("s1").hand_in(q1_variance=answer))
    assert school.grade().results.students["s1"].points == 2


def test_the_review_page_shows_the_numbers_that_grade_marked_after_a_mate_has_moved_on(school, visit):
    def move_ben(team):
        school.write("roster.csv", f"id,name,team\ns1,Ann,A\ns2,Ben,{team}\ns3,Cem,B\n")
        school.generate(reissue=True)

    school.set(f'{DUE}teams = true\n[[exercise]]\nuse = "three_datasets"\nid = "own"\n')
    move_ben("A")
    bens_notebook = school.notebook("s2", q2_variance='"1 or 2"')
    move_ben("B")
    visit("s2").open(), visit("s2").upload(bens_notebook)
    move_ben("A")
    parts = school.grade().results.students["s3"].parts
    assert parts["q2_variance"].answer == "1 or 2"
    records = ReviewRecords(SheetRecords(*school.open()))
    (item,) = marked_work(records, records.state.slot("s3", "q2_variance")).items
    assert [item.truth(part) for part in item.parts] == [part.truth for part in parts.values()]
