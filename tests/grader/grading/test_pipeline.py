import csv
import json
import shutil

import pytest
import quiz
from school import LECTURE, THIRDS, THREE, School, strip, tree

from blattwerk.errors import BlattwerkError
from blattwerk.generator.release.generate import generate
from blattwerk.grader.grading.pipeline import grade
from blattwerk.grader.review.cards import card
from blattwerk.grader.review.records import ReviewRecords
from blattwerk.grader.status import SheetRecords

V = "q1_variance"


def issued(tmp_path, sheet=THIRDS, students=3):
    school = School(tmp_path, sheet, students)
    school.generate()
    return school


def grades(school):
    with (school.root / "results" / "b" / "grades.csv").open(encoding="utf-8-sig") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


@pytest.mark.slow
def test_the_keys_truths_earn_full_marks_and_its_mistakes_are_named(tmp_path):
    school = issued(tmp_path, THREE, students=8)
    for student in school.key():
        assert school.result(school.notebook(student, school.truths(student)), student).points == 16
    for variable, part in school.parts("s1").items():
        for name, value in part["mistakes"].items():
            assert school.result(school.notebook(**{variable: repr(value)})).parts[variable].mistake == name


def test_one_bad_file_neither_stops_the_class_nor_becomes_a_zero(tmp_path):
    school = issued(tmp_path, students=4)
    school.hand_in(school.notebook("s1", q1_variance="19/3"), "Unbenannt (3).ipynb")
    school.hand_in(json.dumps(school.notebook("s2")).encode()[:3000], "broken.ipynb")
    school.hand_in(school.notebook("s3", q1_mse="14/3", q1_variance='"38/9 oder 5"'), "=cmd.txt")
    school.grade()
    results = json.loads((tmp_path / "results" / "b" / "results.json").read_bytes())
    part = results["students"]["s1"]["parts"][V]
    assert {key: part[key] for key in ("verdict", "mistake", "points", "answer")} == {
        "verdict": "mistake",
        "mistake": "divides_by_n_minus_1",
        "points": 1,
        "answer": "19/3",
    }
    assert [problem["file"] for problem in results["problems"]] == ["inbox/broken.ipynb"]
    assert [(row["status"], row["points"], row[V]) for row in grades(school).values()] == [
        ("graded", "1", "1"),
        ("review", "", ""),
        ("review", "", ""),
        ("missing", "", ""),
    ]
    assert "keine Abgabe" in school.feedback("s4")


def test_a_notebook_that_trips_the_grader_goes_to_a_person(tmp_path, monkeypatch):
    school = issued(tmp_path)
    school.hand_in(school.notebook("s1", q1_variance="38/9"))
    monkeypatch.setattr("blattwerk.grader.marking.marked_work.mark_item", lambda *_: 1 / 0)
    results = school.grade().results
    assert results.students["s1"].status == "review"
    assert "ZeroDivisionError" in results.problems[0].reason


def test_feedback_shows_the_answer_its_reading_and_the_mistake_but_solutions_only_on_request(
    tmp_path, browser
):
    school = issued(tmp_path)
    school.hand_in(school.notebook(q1_variance="6,33", q1_mse='"<script>document.title=1</script>"'))
    page, requests = browser.new_page(viewport={"width": 360, "height": 700}), []
    page.on("request", lambda request: requests.append(request.url))
    for solutions in (False, True):
        school.grade(solutions=solutions)
        page.goto((tmp_path / "results" / "b" / "feedback" / "s1.html").as_uri())
        assert "wie bei einer Stichprobe" in page.inner_text(f"#{V}")
        assert page.text_content(f"#{V} dd math").strip() == "6,33"
        assert "<script>" in page.inner_text("#q1_mse pre")
        assert ("4,22" in "".join(page.inner_text("body").split())) == solutions
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert all(url.startswith(("file:", "data:")) for url in requests)
    assert len(school.feedback()) < 300_000


def test_nobody_is_sent_the_solutions_while_anybody_may_still_hand_in(tmp_path):
    extensions = "[extensions]\ns2 = 2999-01-20\ns4 = 2999-01-20\ns5 = 2001-01-20\n"
    school = issued(tmp_path, f"due = 2001-01-15\n{extensions}{THIRDS}", students=5)
    school.hand_in(json.dumps(school.notebook("s3")).encode()[:3000])
    school.hand_in(school.notebook("s4"), "untouched.ipynb")
    assert "still open for s2, s4." in school.grade(solutions=True).notices[0]
    assert [id for id in school.key() if "Lösung:" in school.feedback(id)] == []
    school.grade(solutions=True, early=True)  # s3 may be asked for another file.
    assert [id for id in school.key() if "Lösung:" in school.feedback(id)] == ["s1", "s2", "s4", "s5"]


def test_a_stored_copy_that_was_damaged_holds_only_its_student(tmp_path):
    school = issued(tmp_path)
    school.hand_in(school.notebook("s1", q1_variance="38/9"))
    school.grade()
    shutil.rmtree(tmp_path / "inbox")
    next((tmp_path / "submissions" / "b" / "files").iterdir()).write_text("{")
    assert [student.status for student in school.grade().results.students.values()] == [
        "review",
        "missing",
        "missing",
    ]


@pytest.mark.slow
def test_any_number_of_workers_gives_the_same_bytes(tmp_path):
    school = issued(tmp_path, THREE, students=5)
    for student in school.key():
        school.hand_in(school.notebook(student, school.truths("s1")), f"{student}.ipynb")
    made = []
    for workers in (1, 2):
        school.grade(workers, solutions=True)
        made.append(tree(tmp_path / "results"))
        shutil.rmtree(tmp_path / "results")
    assert made[0] == made[1]


def test_late_arrivals_keep_earlier_submissions(tmp_path):
    school = issued(tmp_path)
    school.hand_in(school.notebook("s1", q1_variance="38/9"))
    school.grade()
    shutil.rmtree(tmp_path / "inbox")
    school.hand_in(school.notebook("s2", q1_mse="14/3"))
    graded = school.grade()
    assert [student.points for student in graded.results.students.values()] == [2, 1, 0]
    assert [change.student for change in graded.changes] == ["s2"]


def test_fixing_a_key_is_a_regrade_and_a_dry_run_only_shows_it(tmp_path):
    school = School(tmp_path, '[[exercise]]\nuse = "quiz"')
    quiz.install(tmp_path, quiz.PYTHON.replace("2 * n", "3 * n"))
    school.generate()
    school.hand_in(school.notebook(q1_double=str(2 * int(school.key()["s1"][0]["given"]["n"]))))
    assert school.grade().results.students["s1"].points == 0
    quiz.install(tmp_path)
    before = tree(tmp_path / "results"), tree(tmp_path / "submissions")
    (change,) = school.grade(dry_run=True).changes
    assert (change.student, change.variables, change.after.points) == ("s1", ("q1_double",), 1)
    assert (tree(tmp_path / "results"), tree(tmp_path / "submissions")) == before


@pytest.mark.slow
@pytest.mark.parametrize("answer", [",etwa vier", ""])
def test_an_override_survives_regrading_and_is_flagged_when_its_answer_changes(tmp_path, answer):
    school = issued(tmp_path)
    school.hand_in(school.notebook(q1_variance='"etwa vier"'))
    school.write("overrides/b.csv", f"student,variable,points,comment,answer\ns1,{V},1.5,<b>knapp{answer}\n")
    for _ in range(2):
        result = school.grade().results.students["s1"]
        assert (result.status, result.points, result.parts[V].override.stale) == ("graded", 1.5, False)
    assert "&lt;b&gt;knapp" in school.feedback()
    school.hand_in(school.notebook(q1_variance="38/9"))
    for _ in range(2):
        shutil.rmtree(tmp_path / "results")
        result = school.grade().results.students["s1"]
        assert (result.status, result.points, result.parts[V].override.stale) == ("review", 1.5, True)


def test_a_row_without_an_answer_is_about_what_was_held_when_it_was_written(tmp_path):
    def override(points, **options):
        school.write(
            "overrides/b.csv", typed := f"student;variable;points\r\nS1;Q1_Variance;{points}".encode()
        )
        decision = school.grade(**options).results.students["s1"].parts[V].override
        assert (tmp_path / "overrides/b.csv").read_bytes() == typed
        return decision.answer, decision.stale

    school = issued(tmp_path)
    school.hand_in(school.notebook(q1_variance="777"))
    school.grade()
    school.hand_in(school.notebook(q1_variance="38/9"))
    assert override("0,5", dry_run=True) == ("777", True)
    assert list(tree(tmp_path / "overrides")) == ["b.csv"]
    assert override("0,5") == override("1/2") == ("777", True)
    assert override("2") == ("38/9", False)
    school.write("overrides/b.judged.json", "{")
    with pytest.raises(BlattwerkError, match=r"b\.judged\.json is damaged"):
        school.grade()


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("s9,q1_variance,1", "not in the roster"),
        ("s1,q1_varianz,1", "Did you mean"),
        ("s1,q1_variance,3", "worth 2"),
    ],
)
def test_an_override_that_cannot_apply_is_refused(tmp_path, row, message):
    school = issued(tmp_path)
    school.write("overrides/b.csv", f"student,variable,points\n{row}\n")
    with pytest.raises(BlattwerkError, match=message):
        school.grade()


def test_a_team_shares_one_variant_and_one_mark(tmp_path):
    school = School(tmp_path, "teams = true\n" + THREE)
    school.write(
        "roster.csv", "id,name,team\ns1,Invented A,7\ns2,Invented B,7\ns3,Invented C,\ns4,Invented D,\n"
    )
    school.generate()
    key = school.key()
    assert key["s1"] == key["s2"] != key["s3"] != key["s4"]
    school.hand_in(school.notebook("s2", school.truths("s2")))
    school.write("overrides/b.csv", f"student,variable,points\ns1,{V},0\n")
    assert [student.points for student in school.grade().results.students.values()] == [14, 14, 0, 0]


@pytest.mark.slow
def test_a_sheet_keeps_its_teams_when_the_roster_changes_or_a_member_leaves(tmp_path):
    def roster(*teams):
        rows = (
            f"s{number},Invented {'ABCD'[number - 1]},{team}\n"
            for number, team in enumerate(teams, 1)
            if team != "left"
        )
        school.write("roster.csv", "id,name,team\n" + "".join(rows))

    def points():
        return {
            id: student.points
            for id, student in school.grade().results.students.items()
            if student.status == "graded"
        }

    school = School(tmp_path, "teams = true\n" + THREE)
    roster("A", "A", "B", "")
    school.generate()
    school.hand_in(school.notebook("s1", school.truths("s1")), "Invented A_101_assignsubmission_file/b.ipynb")
    school.hand_in(school.notebook("s3"), "Invented C_103_assignsubmission_file/b.ipynb")
    school.write("overrides/b.csv", f"student,variable,points\ns1,{V},1\n")
    assert points() == {"s1": 15, "s2": 15, "s3": 0}
    roster("A", "B", "B", "A")
    assert "another team for s2, s4" in school.generate().notices[0]
    assert points() == {"s1": 15, "s2": 15, "s3": 0}
    roster("left", "B", "B", "A")
    assert points() == {"s2": 15, "s3": 0}
    roster("A", "A", "B", "A")
    school.generate(reissue=True)
    assert points() == {"s1": 15, "s2": 15, "s3": 0, "s4": 15}


def test_lateness_costs_what_the_sheet_says_unless_there_is_an_extension(tmp_path):
    school = issued(
        tmp_path, "due = 2027-01-15\n[late]\nper_day = 0.25\n[extensions]\ns2 = 2027-01-20\n" + LECTURE
    )
    for student in ("s1", "s2"):
        school.hand_in(school.notebook(student, school.truths(student)), f"submitted/{student}/b/b.ipynb")
        school.hand_in(b"2027-01-17 09:00:00.000000 UTC", f"submitted/{student}/b/timestamp.txt")
    students = school.grade().results.students
    assert [(students[id].points, students[id].days_late) for id in ("s1", "s2")] == [(3, 2), (6, 0)]


def test_an_edited_owner_gains_nothing_and_displaces_nobody(tmp_path):
    school = issued(tmp_path, THREE)
    school.hand_in(school.notebook("s2", school.truths("s2")), "own.ipynb")
    forged = (
        json.dumps(school.notebook("s1", school.truths("s2"))).replace('"s1"', '"s2"').replace("/ s1", "/ s2")
    )
    school.hand_in(forged.encode(), "forged.ipynb")
    students = school.grade().results.students
    assert (students["s2"].status, students["s2"].points, students["s2"].file) == (
        "graded",
        16,
        "inbox/own.ipynb",
    )
    assert (students["s1"].status, students["s1"].points) == ("review", 0)


@pytest.mark.slow
@pytest.mark.parametrize("change", [strip, lambda notebook: notebook])
def test_notebooks_are_never_marked_against_numbers_that_the_student_did_not_see(tmp_path, change):
    school = issued(tmp_path, THREE)
    school.hand_in(change(school.notebook("s1", school.truths("s1"))))
    shutil.rmtree(tmp_path / "issued")
    with pytest.raises(BlattwerkError, match=r"issued/b\.json is missing"):
        school.grade()
    school.write("course.toml", 'title = "Kurs"\nsecret = "another"')
    school.generate()
    result = school.grade().results.students["s1"]
    assert (result.status, {part.verdict for part in result.parts.values()}) == ("review", {"review"})
    shutil.rmtree(tmp_path / "issued")
    school.write("course.toml", 'title = "Kurs"\nsecret = "for tests"')
    with pytest.raises(BlattwerkError, match="have been handed in"):
        school.generate()
    school.generate(reissue=True)
    assert school.grade().results.students["s1"].points == 16


def test_an_exercise_added_after_the_notebook_was_handed_out_is_no_silent_zero(tmp_path):
    school = issued(tmp_path)
    old = school.notebook("s1", school.truths("s1"))
    school.set(THIRDS + '[[exercise]]\nuse = "knn_formula"')
    school.generate()
    result = school.result(old)
    assert (result.status, result.points, result.parts["q2_variance"].verdict) == ("review", 6, "review")


@pytest.mark.parametrize(("first", "then"), [("00123", "123"), ("123", "00123"), ("ab1", "AB1")])
def test_an_id_that_lost_its_zeros_or_its_case_is_refused_before_anything_is_stored(tmp_path, first, then):
    school = School(tmp_path, THIRDS)
    school.enrol([first])
    school.generate()
    school.hand_in(school.notebook(first))
    school.enrol([then])
    school.write("sheets/next.toml", f'title = "Blatt"\n{THIRDS}')
    course, before = school.open()[0], tree(tmp_path)
    for command in (school.grade, school.generate, lambda: generate(course, course.sheet("next"))):
        with pytest.raises(BlattwerkError, match=f"'{then}', but b was issued to '{first}'.*zeros"):
            command()
    assert tree(tmp_path) == before


def test_ids_that_differ_by_zeros_are_two_students_while_the_roster_has_both(tmp_path):
    school = School(tmp_path, THIRDS)
    for ids in (["007"], ["007", "7"]):
        school.enrol(ids)
        school.generate()
    assert list(school.key()) == ["007", "7"]


@pytest.mark.slow
@pytest.mark.parametrize("is_generated", [False, True])
def test_a_file_given_to_a_corrected_id_is_marked_against_the_old_ids_numbers(tmp_path, is_generated):
    school = issued(tmp_path, THREE)
    for id in ("s1", "s2"):
        school.hand_in(school.notebook(id, school.truths(id)), f"{id}.ipynb")
    school.enrol(["t1", "s2", "s3"])
    if is_generated:
        school.generate()
    assert school.grade().results.students["t1"].points == 0
    school.write("overrides/b.owners.csv", "file,student\ns1.ipynb,t1\ns2.ipynb,s3\n")
    students = school.grade().results.students
    # A classmate's numbers still earn nothing.
    assert [(students[id].status, students[id].points) for id in ("t1", "s3")] == [
        ("graded", 16),
        ("review", 0),
    ]
    desk = ReviewRecords(SheetRecords(*school.open()))
    shown = card(desk, [desk.state.slot("t1", V)])
    ((cell,),) = shown.cells
    assert shown.reading and cell.source == f'{V} = "{students["t1"].parts[V].truth}"'


def upload(school, data, name="b.ipynb", day=None, download="d"):
    """s1's file in a Moodle download, with the worksheet if a day of January 2001 is given."""
    data = data if isinstance(data, bytes) else json.dumps(data)
    school.write(f"{download}/Invented s1_101_assignsubmission_file/{name}", data)
    text = f"Identifier,Full name,Last modified (submission)\n101,Invented s1,2001-01-{day} 10:00\n"
    worksheet = school.write("ws.csv", text) if day else None
    return grade(*school.open(), [school.root / download], worksheet=worksheet).results.students["s1"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answers", "days", "expected"),
    [
        ({"q1_mse": 1}, (15, None), ("graded", 3)),
        ({"q1_mse": 1}, (15, 14), ("graded", 3)),
        ({"q1_mse": 1}, (15, 16), ("graded", 0)),
        ({"q1_mse": 1}, (None, None), ("graded", 0)),
        ({"q1_mse": 1, V: "38/9"}, (15, None), ("graded", 3)),
    ],
)
def test_only_a_later_time_replaces_a_dated_file(tmp_path, answers, days, expected):
    school = issued(tmp_path)
    upload(school, school.notebook(q1_mse="14/3", q1_variance="38/9"), day=days[0])
    result = upload(school, school.notebook(**answers), day=days[1], download="second")
    assert (result.status, result.points) == expected


LATE = "due = 2001-01-15\n[late]\nper_day = 0.25\n"
PDF = b"%PDF-1.4"


def by_hand(school, *owners):
    """Two points for s1, and these rows in owners.csv."""
    school.write("overrides/b.owners.csv", "\n".join(["file,student,time", *owners]))
    rows = (f"s1,{name},{2 * (name == V)}\n" for name in school.parts("s1"))
    school.write("overrides/b.csv", "student,variable,points\n" + "".join(rows))
    result = school.grade().results.students["s1"]
    return result.points if result.status == "graded" else result.reason


@pytest.mark.slow
@pytest.mark.parametrize(
    ("owners", "points"),
    [
        ([], 1),
        (["b.pdf,-,"], 1),
        (["b.pdf,s1,2001-01-16 10:00"], 1.5),
        (["b.pdf,-,2001-01-15 10:00"], 2),
        (["d,-,"], 1),
    ],
)
def test_a_file_marked_by_hand_is_as_late_as_a_notebook(tmp_path, owners, points):
    school = issued(tmp_path, LATE + THIRDS)
    upload(school, PDF, "b.pdf", 17)
    assert by_hand(school, *owners) == points


@pytest.mark.slow
@pytest.mark.parametrize("is_notebook", [False, True])
def test_a_person_says_which_of_two_times_counts_for_points_given_by_hand(tmp_path, is_notebook):
    school = issued(tmp_path, LATE + THIRDS)
    upload(school, school.notebook(q1_mse=1) if is_notebook else PDF, "first", 14)
    upload(school, PDF + b"more", "b.pdf", 17, "second")
    assert "owners.csv" in by_hand(school, "b.pdf,-,")
    assert by_hand(school, "b.pdf,-,2001-01-17 10:00") == 1
    assert by_hand(school, "b.pdf,-,", "first,,2001-01-14 10:00") == 2


def test_a_pdf_that_canvas_calls_late_waits_for_its_time(tmp_path):
    school = issued(tmp_path, LATE + THIRDS)
    school.write("roster.csv", "id,name,lms_id\ns1,Invented A,4711\n")
    school.hand_in(PDF, name := "ainvented_LATE_4711_100_b.pdf")
    assert "LATE" in by_hand(school, f"{name},-,")
    assert by_hand(school, f"{name},-,2001-01-16 10:00") == 1.5


def test_a_discarded_file_costs_nothing_where_no_points_were_given_by_hand(tmp_path):
    school = issued(tmp_path, LATE + THIRDS)
    upload(school, school.notebook(q1_variance="38/9"), day=14)
    upload(school, PDF, "b.pdf", 17, "second")
    school.write("overrides/b.owners.csv", "file,student\nb.pdf,-\n")
    result = school.grade().results.students["s1"]
    assert (result.status, result.points) == ("graded", 2)


@pytest.mark.slow
@pytest.mark.parametrize("has_notebook", [False, True])
def test_another_sheets_download_takes_no_points_off(tmp_path, has_notebook):
    school = issued(tmp_path, LATE + THIRDS)
    if has_notebook:
        upload(school, school.notebook(q1_mse=1), day=14)
    other = json.dumps(school.notebook()).replace('"b"', '"c"').replace("blattwerk: b", "blattwerk: c")
    school.write("wrong/Invented s1_101_assignsubmission_file/c.pdf", PDF)
    upload(school, other.encode(), day=22, download="wrong")
    outcome = by_hand(school, "wrong,-,")
    assert outcome == 2 if has_notebook else "which time counts" in outcome
