import re

import pytest
from school import LECTURE, THREE, School, blattwerk
from visitors import Visitor, configure, links, words

from blattwerk.errors import BlattwerkError
from blattwerk.files import dates
from blattwerk.generator.course.events import Started, read_events
from blattwerk.portal.app import application
from blattwerk.portal.exports import Exports
from blattwerk.portal.site import Site

TEST = "opens = 2020-01-01\ndue = 2040-01-15T18:00:00\nduration = 60\n"
QUESTION = "training sets are possible"
pytestmark = pytest.mark.slow


@pytest.fixture
def school(tmp_path, clock):
    clock("2040-01-15T10:00:30")
    school = School(tmp_path / "course", f"{TEST}[extra_minutes]\ns2 = 30\n{LECTURE}", 3, "en")
    configure(school, 'practice = ["three_datasets", "bagging"]\n')
    school.generate()
    return school


def start(visitor):
    visitor.open()
    page = visitor.post("/sheets/b/start")
    visitor.open()
    return page


def verdict(school, student="s1"):
    course, _ = school.open()
    exports = Exports(course)
    return exports.results(exports.sheet("b")).students[student].parts["q1_variance"].verdict


def test_no_address_shows_anything_before_the_start(school, app, visit):
    start(visit("s2"))
    (ada := visit("s1")).open()
    values = {"name": "b", "file": "b.ipynb", "seed": "0" * 12}
    for rule in app.url_map.iter_rules():
        if rule.endpoint.startswith(("student.", "practice.")) and not rule.endpoint.endswith(
            ("start", "leave")
        ):
            own = values | ({"name": "three_datasets"} if rule.endpoint.startswith("practice.") else {})
            path = rule.build({name: own.get(name, "1") for name in rule.arguments})[1]
            for method in rule.methods & {"GET", "POST"}:
                reply = ada.client.open(path, method=method, data=ada.form, follow_redirects=True)
                assert reply.status_code < 500, path
                assert not re.search(rf"{QUESTION}|q1_|decomposition at one".encode(), reply.data), path
    assert "Bagging" in ada.get("/practice/").text
    assert QUESTION in words(start(ada))


def test_the_downloads_name_the_students_own_end(visit):
    for who, end in (("s1", "11:00"), ("s2", "11:30")):
        start(visit(who))
        assert f"2040-01-15, {end}" in visit(who).get("/sheets/b/files/b.ipynb").text


def test_nothing_is_mailed_or_exported_until_the_test_is_over(school, clock):
    course, sheet = school.open()
    exports = Exports(course)
    for export in (
        lambda: exports.handout(sheet, False, ""),
        lambda: exports.nbgrader(sheet, school.root / "nb"),
        lambda: exports.moodle_sheets(sheet, None),
        lambda: exports.moodle_questions(sheet, 2),
        lambda: exports.ilias(sheet, school.root, sheets=True),
    ):
        with pytest.raises(BlattwerkError, match="timed test"):
            export()
    assert "timed test" in blattwerk("mail", "b", cwd=school.root).stderr
    clock("2040-01-15T18:31")
    assert exports.handout(sheet, False, "").written


def test_the_clock_starts_once_and_stops_to_the_second(school, visit, clock):
    start(ada := visit("s1"))
    clock("2040-01-15T11:00:29")
    start(ada)
    assert len(read_events(school.root, "b").of_kind(Started)) == 1
    ada.hand_in(q1_variance="77")
    assert ada.type(q1_variance="8/3").status_code == 200
    clock("2040-01-15T11:00:30")
    assert ada.type(q1_variance="5").status_code == 409
    assert verdict(school) == "correct"


@pytest.mark.parametrize("is_site_back", [True, False])
def test_the_draft_is_handed_in_after_a_restart_or_by_grade(school, visit, clock, is_site_back):
    start(visit("s1"))
    visit("s1").type(q1_variance="8/3")
    clock("2040-01-15T11:30")
    if is_site_back:
        site = Site(school.root)
        site.collect(site.records.assignment(site.records.course, "b"), dates.now())
        assert school.grade().results.students["s1"].points
        assert "Receipt" in words(Visitor(application(site), links(school)["s1"]).open())
    assert verdict(school) == "correct"


def test_single_students_have_more_time(school, visit, clock):
    for who in ("s1", "s2", "s3"):
        start(visit(who))
        visit(who).type(q1_variance="7")
    clock("2040-01-15T11:15")
    assert [visit(who).type(q1_variance="8/3").status_code for who in ("s1", "s2", "s3")] == [409, 200, 409]
    staff, address = visit("staff"), "/staff/sheets/b/extensions"
    staff.open(address)
    assert "whole number" in staff.post(address, action="more_time", student="s3", minutes="x").text
    assert "Extra minutes for" in staff.post(address, action="more_time", student="s3", minutes="20").text
    assert "extra minutes: 20" in staff.get("/staff/sheets/b/students/s3").text
    assert visit("s3").type(q1_variance="8/3").status_code == 200
    clock("2040-01-15T11:31")
    assert [verdict(school, who) for who in ("s1", "s2", "s3")] == ["wrong", "correct", "correct"]


def test_a_late_start_is_cut_at_the_deadline_and_feedback_waits_for_the_last(school, visit, clock):
    start(ada := visit("s1"))
    ada.hand_in(q1_variance="8/3")
    clock("2040-01-15T17:41")
    assert "only 50 min" in words(visit("s2").open())
    start(visit("s2"))
    clock("2040-01-15T18:30")
    school.grade(solutions=True)
    assert ada.get("/sheets/b/feedback").status_code == 404
    assert "nobody can take the test" in words(ada.open())
    assert QUESTION not in words(start(visit("s3")))
    clock("2040-01-15T18:31")
    school.grade(solutions=True)
    assert "Solution" in words(ada.get("/sheets/b/feedback"))
    assert QUESTION not in words(missed := visit("s3").open()) and "/sheets/b/feedback" in missed.text
    assert "Solution" in words(visit("s3").get("/sheets/b/feedback"))
    assert QUESTION in words(visit("s3").open())


def test_a_missed_test_stays_sealed_for_a_second_date_which_takes_nobodys_feedback(school, visit, clock):
    for who in ("s1", "s2"):
        start(visit(who))
        visit(who).hand_in(q1_variance="8/3")
    clock("2040-01-16T12:00")
    school.grade()
    assert visit("s1").get("/sheets/b/feedback").status_code == 200
    assert QUESTION not in words(visit("s3").open())
    assert visit("s3").get("/sheets/b/files/b.ipynb").status_code == 409
    staff, address = visit("staff"), "/staff/sheets/b/extensions"
    staff.open(address)
    assert (
        "already started" not in staff.post(address, action="extend", student="s3", until="2040-01-20").text
    )
    school.grade()
    assert [visit(who).get("/sheets/b/feedback").status_code for who in ("s1", "s2")] == [200, 404]
    start(visit("s3"))
    visit("s3").type(q1_variance="8/3")
    clock("2040-01-16T13:00")
    assert verdict(school, "s3") == "correct"


def test_staff_are_told_when_the_time_of_someone_who_has_started_ends(visit):
    start(visit("s1"))
    staff, address = visit("staff"), "/staff/sheets/b/extensions"
    assert 'value="more_time"' in staff.open("/staff/sheets/b/students/s1").text
    extended = staff.post(address, action="extend", student="s1", until="2040-01-20")
    assert "their time ends at 2040-01-15, 11:00" in words(extended)
    lengthened = staff.post(address, action="more_time", student="s1", minutes="20")
    assert "their time ends at 2040-01-15, 11:20" in words(lengthened)


@pytest.mark.parametrize("first_team", ["A", "B"], ids=["moved", "merged"])
def test_a_student_who_changes_teams_does_not_set_back_the_new_teams_clock(school, visit, clock, first_team):
    roster = "id,name,team\ns1,Invented,{}\ns2,Invented,{}\ns3,Invented,B\n"
    school.write("roster.csv", roster.format("A", "A"))
    school.set(f"teams = true\n{TEST}{LECTURE}")
    school.generate(reissue=True)
    start(visit("s2"))
    clock("2040-01-15T14:00")
    start(visit("s3"))
    visit("s3").hand_in(q1_variance="8/3")
    clock("2040-01-16T12:00")
    school.write("roster.csv", roster.format(first_team, "B"))
    school.generate(reissue=True)
    assert school.grade().results.students["s3"].points == 2


def test_a_file_that_comes_another_way_after_the_end_gets_no_points_unseen(school, visit, clock):
    start(visit("s1"))
    clock("2040-01-15T11:30")
    school.hand_in(school.notebook(q1_variance='"8/3"'))
    result = school.grade().results.students["s1"]
    assert result.status == "review" and "may be late" in result.reason


def test_shuffle_gives_each_their_own_order_everywhere(school, visit, clock):
    school.enrol(f"s{number}" for number in range(1, 7))
    school.set(f"opens = 2020-01-01\nshuffle = true\n{THREE}")
    school.generate(reissue=True)

    def order(text):
        return tuple(dict.fromkeys(re.findall(r"\bq(\d)_(?:variance)\b", text)))

    orders = {id: order(str(list(school.parts(id)))) for id in school.key()}
    assert len(set(orders.values())) > 1
    student = next(id for id, own in orders.items() if own != ("1", "2", "3"))
    assert order(visit(student).open().text) == orders[student]
    school.hand_in(notebook := school.notebook(student, cells=school.truths(student)))
    result = school.grade().results.students[student]
    assert result.points == result.max_points
    assert order(school.feedback(student)) == order(str(notebook["cells"][3:])) == orders[student]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("duration = 60\n", "needs `opens`"),
        (f"{TEST}[late]\nper_day = 0.5\n", "takes no late work"),
        (f"{TEST}[extra_minutes]\ns9 = 5\n", "'s9', who is not in the roster"),
        ("[extra_minutes]\ns1 = 5\n", "needs `duration`"),
    ],
)
def test_faulty_settings_are_explained(school, settings, message):
    school.set(settings + LECTURE)
    with pytest.raises(BlattwerkError, match=message):
        school.generate()
