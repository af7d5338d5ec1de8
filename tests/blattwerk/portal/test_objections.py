import re

import pytest
from term_course import RIGHT, ROSTER, TermCourse, sheet
from visitors import Fields, words

from blattwerk.files import dates
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.events import HintShown, record_events
from blattwerk.generator.release.generate import generate

pytestmark = pytest.mark.slow

RULES = 'objection_days = 7\n[groups]\nA = "Anna"\nB = "Ben"\n'
REPLY = "/staff/sheets/a/objections/s1/q1_variance"
WRONG = RIGHT | {"q1_variance": "77"}


@pytest.fixture
def term(tmp_path, monkeypatch, in_process):
    """The team of s1 and s3 has 2 of 6 points, and needs the 2 of the variance to pass."""
    term = TermCourse(tmp_path, monkeypatch, RULES, a=sheet(10, "teams = true"))
    term.send("s1", "a", WRONG)
    term.settle()
    term.at("01-11")
    return term


def objects(term, who="s1", text="Mine is <b>right</b>.", variable="q1_variance", points="0"):
    term.visit(who).open("/sheets/")
    return term.visit(who).post("/sheets/a/objections", variable=variable, points=points, text=text)


def replies(term, who="Anna", **fields):
    term.visit(who).open(REPLY)
    return term.visit(who).post(REPLY, **fields)


def forms(term, who="s1"):
    return Fields(term.visit(who).get("/sheets/a/feedback").text).values.get("variable", [])


def test_an_objection_joins_the_queue_and_its_reply_changes_the_mark_and_reaches_the_team(term):
    assert "q1_variance" in forms(term) and "q1_bias2" not in forms(term)
    assert term.table()["s1"]["result"] == "failed"
    page = objects(term)
    assert "Mine is <b>right</b>. The objection has arrived" in words(page) and "<b>right" not in page.text
    row = term.table()["s3"]
    assert (row["points"], row["result"], row["reason"]) == (2, "open", "objection waits: a")
    assert "1 objection waits for a reply." in words(term.visit("Anna").get("/staff/sheets/a"))
    assert "1 objection" in words(term.visit("Anna").get("/staff/"))
    assert "Mine is <b>right</b>." in words(term.visit("Anna").get("/staff/sheets/a/objections"))

    assert "answered by Anna" in words(replies(term, reply="You are <i>right</i>.", points="1,5"))
    term.settle()
    for path in ("/sheets/", "/sheets/a/feedback"):
        said = words(term.visit("s3").get(path))
        assert "You are <i>right</i>. The points were changed from 0 to 1.5." in said and "3.5 of 6" in said
    assert "You are" not in words(term.visit("s2").get("/sheets/"))
    assert term.table()["s1"]["result"] == "passed"
    assert "q1_variance" not in forms(term)


def test_a_reply_that_keeps_the_points_adds_no_override_and_closes_the_matter(term):
    objects(term)
    replies(term, reply="No.", points="0")
    assert not (term.root / "overrides/a.csv").exists()
    assert "No. The points stay at 0." in words(term.visit("s1").get("/sheets/"))
    assert (objects(term, text="Again!").status_code, term.table()["s1"]["result"]) == (409, "failed")


def test_the_period_ends_with_its_last_day_and_a_changed_mark_starts_a_new_one(term):
    term.at("01-18", "23:59:59")
    assert "q1_variance" in forms(term)
    term.at("01-19", "00:00")
    assert forms(term) == []
    assert "ended on 2040-01-18, 23:59" in words(term.visit("s1").get("/sheets/a/feedback"))
    refused = objects(term, text="Too late")
    assert refused.status_code == 409 and "Too late" in refused.text
    term.write("overrides/a.csv", "student,variable,points\ns1,q1_bias2,0.5\n")
    term.settle()
    assert forms(term) == ["q1_bias2"]
    assert "has changed since" in words(objects(term, variable="q1_bias2", points="1"))
    assert objects(term, variable="q1_bias2", points="0.5").status_code == 200


@pytest.mark.parametrize(
    "fields",
    [
        {"text": " "},
        {"text": "x" * 2001},
        {"variable": "q9_none"},
        {"variable": "q1_bias2", "points": "1"},
        {"who": "s2"},
    ],
)
def test_a_bad_objection_is_refused(term, fields):
    assert objects(term, **fields).status_code in (400, 409)
    assert "There are no objections." in words(term.visit("Anna").get("/staff/sheets/a/objections"))


def test_nobody_objects_before_the_feedback_or_in_a_course_without_a_period(term):
    term.at("01-09")
    assert "no finished mark" in words(objects(term))
    term.at("01-11")
    term.rules("")
    term.settle()
    assert (forms(term), objects(term).status_code) == ([], 409)


def test_a_double_click_or_a_team_mate_makes_no_second_objection(term):
    assert [objects(term).status_code, objects(term).status_code] == [200, 200]
    assert "already waiting" in words(objects(term, "s3", "Me too"))
    assert len(re.findall('class="row"', term.visit("Anna").get("/staff/sheets/a/objections").text)) == 1


def test_a_mark_that_changes_under_an_objection_is_shown_and_full_points_need_no_reply(term):
    objects(term)
    term.visit("Anna").open(REPLY)
    term.write("overrides/a.csv", "student,variable,points\ns1,q1_variance,1\n")
    term.settle()
    stale = term.visit("Anna").post(REPLY, reply="Kept text", points="0")
    assert (
        stale.status_code == 409 and "points have changed to 1" in words(stale) and "Kept text" in stale.text
    )
    term.write("overrides/a.csv", "student,variable,points\ns1,q1_variance,2.0\n")
    term.settle()
    assert "waits for a reply" not in words(term.visit("Anna").get("/staff/sheets/a"))
    assert "has its full points by now" in words(term.visit("s1").get("/sheets/"))


def test_the_second_of_two_tas_is_told_of_the_first_ones_reply(term):
    objects(term)
    term.visit("Ben").open(REPLY)
    assert replies(term, reply="", points="0").status_code == 422
    assert replies(term, reply="Too many", points="3").status_code == 422
    replies(term, reply="First", points="0")
    assert term.visit("Ben").post(REPLY, reply="Second", points="2").status_code == 409
    assert term.table()["s1"]["points"] == 2


def test_a_tas_queue_starts_with_their_own_groups(term):
    term.at("01-09")
    term.send("s2", "a", WRONG)
    term.settle()
    term.at("01-11")
    objects(term, "s2", "From group A")

    def queue(who, query=""):
        return words(term.visit(who).get(f"/staff/sheets/a/objections{query}"))

    assert "From group A" in queue("Anna") and "From group A" not in queue("Ben")
    assert "From group A" in queue("Ben", "?group=*")


def test_a_reply_gives_points_for_the_answer_and_a_hint_is_deducted_once(term):
    shown = HintShown(
        time=dates.now(), by="s1", students=("s1",), variable="q1_variance", number=1, cost=0.25, text={}
    )
    record_events(term.root, "a", shown)
    file = term.root / "sheets" / "a.toml"
    file.write_text("hint_cost = 0.25\n" + file.read_text())
    term.settle()
    objects(term)
    replies(term, reply="You are right.", points="2")
    term.settle()
    assert "The points were changed from 0 to 1.5." in words(term.visit("s3").get("/sheets/a/feedback"))
    assert Fields(term.visit("Anna").get(REPLY).text).values["points"] == ["2"]


@pytest.mark.parametrize("row", ["", "s1,Invented One,A,y\n"], ids=["the course", "the team"])
def test_an_objection_still_gets_its_reply_after_its_author_has_left(term, row):
    objects(term)
    term.write("roster.csv", ROSTER.replace("s1,Invented One,A,x\n", row))
    generate(course := Course(term.root), course.sheet("a"), ("ipynb",), reissue=True)
    term.settle()
    assert "Objection" not in words(term.visit("s2").get("/sheets/"))
    queue = term.visit("staff").get("/staff/sheets/a/objections").text
    (address,) = re.findall(r'href="(/staff/sheets/a/objections/[^"]+)"', queue)
    term.visit("staff").open(address)
    term.visit("staff").post(address, reply="Right.", points="2")
    assert [term.table()["s3"][column] for column in ("points", "result")] == [4, "passed"]
