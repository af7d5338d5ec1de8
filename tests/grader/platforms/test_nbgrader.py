"""Against the real nbgrader: one course, autograded, worked on by hand, and autograded again."""

import csv
import getpass
import json
import os
import shutil
import subprocess
import sys
from contextlib import chdir
from types import SimpleNamespace

import pytest
from school import THIRDS, School, cell_of, insert, new_cell, strip, tree

from blattwerk.errors import BlattwerkError
from blattwerk.grader.grading.pipeline import grade

# nbgrader's own
pytestmark = [
    pytest.mark.usefixtures("isolation"),
    pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:Object of type <Submitted"),
]
pytest.importorskip("nbgrader", reason="needs the extra [nbgrader]")

POOL = '[[exercise]]\npool = ["knn_bias_variance", "knn_formula"]\npoints = 4\n'
SHEET = f"teams = true\ndue = 2025-12-01T23:59:00\n[late]\nper_day = 0.25\n{THIRDS}{POOL}"
SCRIPT = "<script>document.title='run'</script>"
# Out of 10: 6 for the pinned exercise, whose mean is 13/3, and 4 for the pool's.
EXPECTED = {
    **dict.fromkeys(["right", "mate", "renamed", "stripped", "retyped", "duplicated", "bom"], (10, "graded")),
    **dict.fromkeys(["truncated", "pdf", "foreign"], (0, "review")),
    "blank": (0, "graded"),
    "wrong": (0, "graded"),
    "follows": (4, "graded"),
    "computed": (1, "graded"),
    "prying": (0, "review"),
    "hedged": (1, "review"),
    "overridden": (1.5, "graded"),
    "late": (6, "review"),
    "absent": (0, "missing"),
}


def nbgrader(folder, *arguments):
    command = [sys.executable, "-m", "nbgrader", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=600)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stderr


def export(school, folder):
    from blattwerk.grader.platforms.nbgrader.course_export import export_course

    export_course(*school.open(), folder)


def gradebook(folder):
    from nbgrader.api import Gradebook

    return Gradebook(f"sqlite:///{folder / 'gradebook.db'}")


def exported(folder):
    nbgrader(folder, "export")
    with (folder / "grades.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    with gradebook(folder) as book:
        flagged = {
            each.student_id: sorted(g.name for g in each.notebooks[0].grades if g.needs_manual_grade)
            for each in book.assignment_submissions("b")
        }
    totals = {
        row["student_id"]: (float(row["score"]) if row["score"] else None, row["status"]) for row in rows
    }
    return SimpleNamespace(rows=rows, totals=totals, flagged=flagged)


def hand_in(folder, id, notebook, name="b.ipynb"):
    (place := folder / "submitted" / id / "b").mkdir(parents=True, exist_ok=True)
    if not (place / "timestamp.txt").exists():
        (place / "timestamp.txt").write_text("2025-12-01 08:00:00.000000 EST")
    (place / name).write_bytes(notebook if isinstance(notebook, bytes) else json.dumps(notebook).encode())


def submit_all(school, folder):
    def right(id, **answers):
        return school.notebook(id, school.truths(id), **answers)

    retyped, duplicated = right("retyped"), right("duplicated")
    cell_of(retyped, "q1_variance")["cell_type"] = "markdown"
    insert(duplicated, "q1_mse", cell_of(duplicated, "q1_mse"), cell_of(duplicated, "test-q1_mse"))
    prying = f"q1_mse = len(open({str(school.root / 'course.toml')!r}).read()) * 0 + 14 / 3"
    hedged = school.notebook("hedged", q1_mean_prediction="13/3", q1_variance=f'"{SCRIPT} oder 5"')
    work = {
        "right": right("right"),
        "blank": school.notebook("blank"),
        "wrong": school.notebook("wrong", q1_mean_prediction=77),
        "follows": school.notebook(
            "follows", q1_mean_prediction=3, q1_bias2=4, q1_variance=6, q1_expected_error=12
        ),
        "computed": school.notebook("computed", q1_mean_prediction="np.mean(predictions)", q1_mse="len([])"),
        "prying": school.notebook("prying", {"q1_mse": prying}),
        "stripped": strip(right("stripped")),
        "retyped": retyped,
        "duplicated": duplicated,
        "bom": b"\xef\xbb\xbf" + json.dumps(right("bom")).encode(),
        "truncated": json.dumps(right("truncated")).encode()[:3000],
        "foreign": right("absent"),
        "hedged": insert(hedged, "q1_mse", new_cell(f"My working {SCRIPT}", "markdown")),
        "overridden": school.notebook("overridden", q1_variance='"4 oder 5"'),
        "late": right("late", q1_variance='"38/9 oder 5"'),
    }
    for id, notebook in work.items():
        hand_in(folder, id, notebook)
    hand_in(folder, "renamed", right("renamed"), "Abgabe (1).ipynb")
    hand_in(folder, "pdf", b"%PDF-1.7", "b.pdf")
    for id in ("late", "foreign"):
        hand_in(folder, id, b"2025-12-02 08:00:00.000000 UTC", "timestamp.txt")
    rows = f"overridden,q1_variance,1.5,{SCRIPT}\nwrong,q1_mean_prediction,0,\n"
    school.write("overrides/b.csv", f"student,variable,points,comment\n{rows}")


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    root = tmp_path_factory.mktemp("week")
    school, folder = School(root / "course", SHEET), root / "hub"
    rows = [f'{id},"{id}, Invented {SCRIPT}",{"T" if id in ("right", "mate") else ""}\n' for id in EXPECTED]
    school.write("roster.csv", "id,name,team\n" + "".join(rows))
    school.generate()
    export(school, folder)
    submit_all(school, folder)
    # A copy of the course, so that Blattwerk's own grading shares no record with nbgrader's.
    alone = School(shutil.copytree(school.root, root / "copy"))
    for name in ("roster.csv", "sheets/b.toml"):
        shutil.copy(school.root / name, alone.root / name)
    own = grade(*alone.open(), [folder / "submitted"], workers=1).results.students
    nbgrader(folder, "autograde", "b")
    first = exported(folder)

    with gradebook(folder) as book:
        for id in ("late", "hedged", "foreign"):
            by_hand = book.find_grade("test-q1_variance", "b", "b", id)
            by_hand.manual_score, by_hand.needs_manual_grade = 2, False
        book.db.commit()
    hand_in(
        folder,
        "hedged",
        insert(
            school.notebook("hedged", q1_variance=f'"{SCRIPT} oder 6"'),
            "q1_mse",
            new_cell(f"My working {SCRIPT}", "markdown"),
        ),
    )
    hand_in(folder, "wrong", school.notebook("wrong", q1_mean_prediction=78))
    again = school.notebook("right", q1_variance="19/3")
    again["cells"] = [c for c in again["cells"] if not c["metadata"].get("nbgrader", {}).get("grade")]
    hand_in(folder, "right", again)
    handed_in = tree(folder / "submitted")
    export(school, folder)
    log = nbgrader(folder, "autograde", "b")
    second = exported(folder)
    nbgrader(folder, "generate_feedback", "b")
    return SimpleNamespace(
        school=school, folder=folder, own=own, first=first, second=second, handed_in=handed_in, log=log
    )


def test_nbgraders_totals_are_blattwerks(week):
    assert week.first.totals == {id: (None if s == "review" else p, s) for id, (p, s) in EXPECTED.items()}
    assert {id: (each.points, each.status) for id, each in week.own.items()} == EXPECTED


def test_everyone_has_the_same_maximum_although_the_pool_gave_them_different_exercises(week):
    assert len({tuple(each.parts) for each in week.own.values()}) == 2
    assert {row["max_score"] for row in week.first.rows} == {"10.0"}


def test_exactly_what_needs_a_person_is_flagged(week):
    flagged = {id: cells for id, cells in week.first.flagged.items() if cells}
    assert flagged.pop("hedged") == flagged.pop("late") == ["test-q1_variance"]
    assert flagged.pop("prying") == ["test-q1_mse"]
    assert {id: len(cells) for id, cells in flagged.items()} == {"truncated": 6, "pdf": 6, "foreign": 6}


def test_a_resubmission_without_test_cells_replaces_the_whole_teams_old_scores(week):
    assert week.second.totals["right"] == week.second.totals["mate"] == (1, "graded")


def test_exporting_and_autograding_again_keeps_submissions_and_manual_grades_which_lateness_reduces(week):
    assert tree(week.folder / "submitted") == week.handed_in
    assert week.second.totals["late"] == (7.5, "graded")
    assert week.second.totals["foreign"] == (None, "review")


def test_autograding_again_lists_the_marks_that_changed(week):
    changed = [line for line in week.log.splitlines() if "Changed since the last grading" in line]
    assert any(": mate (" in line and "q1_variance 2 -> " in line for line in changed)
    assert not any(f": {id} (" in line for line in changed for id in ("late", "renamed", "follows"))


def test_a_manual_grade_is_flagged_once_the_answer_under_it_has_changed(week):
    assert week.second.totals["hedged"] == (None, "review")
    assert week.second.totals["wrong"] == (None, "review")
    judged = json.loads((week.school.root / "overrides/b.judged.json").read_bytes())["students"]
    assert judged["wrong"]["q1_mean_prediction"]["answer"] == "77"


def test_the_marked_notebooks_and_the_master_are_valid_for_nbgrader(week):
    from nbgrader.nbgraderformat import read

    for path in (*week.folder.glob("autograded/*/b/b.ipynb"), week.folder / "source/b/b.ipynb"):
        with path.open(encoding="utf-8") as file:
            cells = [cell.metadata.get("nbgrader", {}) for cell in read(file, 4).cells]
        assert sum(cell.get("points", 0) for cell in cells) == 10
    assert not any(b"for tests" in data for data in tree(week.folder).values())


def test_the_feedback_shows_the_diagnosis_and_what_people_wrote_as_text(week, browser):
    page = browser.new_page()
    page.route("http*://**", lambda route: route.abort())
    for id, shown in (
        ("mate", "Falsch, Ursache erkannt\n1 / 2"),
        ("overridden", f"Kommentar: {SCRIPT}"),
        ("hedged", f"My working {SCRIPT}"),
    ):
        page.goto((week.folder / "feedback" / id / "b" / "b.html").as_uri())
        assert page.title() == "b"
        assert shown in page.inner_text("body")
        assert page.inner_text("bdi") == f"{id}, Invented {SCRIPT}"
    assert f"{SCRIPT} oder 6" in page.inner_text("body")


def test_the_feedback_calls_a_part_open_only_until_a_person_has_graded_it(week):
    waiting, decided = (
        (week.folder / "feedback" / id / "b" / "b.html").read_text(encoding="utf-8") for id in ("pdf", "late")
    )
    for phrase in ("wird geprüft", "keine Bewertung"):
        assert phrase.lower() in waiting.lower()
        assert phrase.lower() not in decided.lower()
    assert "Von Hand bewertet" in decided
    assert "Score: 7.5 / 10.0" in decided


def test_generate_assignment_and_a_changed_sheet_keep_the_gradebook_in_step(tmp_path):
    from nbgrader.converters import GenerateAssignment
    from nbgrader.coursedir import CourseDirectory

    school = School(tmp_path / "course", THIRDS)
    folder = tmp_path / "hub"
    school.generate()
    export(school, folder)
    with gradebook(folder) as book:
        book.add_submission("b", "s1")
    with chdir(folder):
        GenerateAssignment(coursedir=CourseDirectory(root=str(folder), assignment_id="b")).start()
    school.set(THIRDS + POOL)
    school.generate()
    export(school, folder)
    with gradebook(folder) as book:
        assert book.find_assignment("b").max_score == 10
        book.find_grade("test-q2-1", "b", "b", "s1").manual_score = 3
        book.db.commit()
    school.set(POOL)
    export(school, folder)
    with gradebook(folder) as book:
        assert (book.find_submission("b", "s1").score, book.find_assignment("b").max_score) == (3, 4)
    school.set(THIRDS)
    with pytest.raises(BlattwerkError, match="manual grade or comment of s1 for test-q2-1"):
        export(school, folder)


def test_the_gradebook_gets_the_due_date_in_utc_and_the_points(tmp_path):
    school = School(tmp_path / "course", f"due = 2025-12-01T23:59:00+01:00\n{THIRDS}")
    school.generate()
    export(school, tmp_path / "hub")
    with gradebook(tmp_path / "hub") as book:
        assignment = book.find_assignment("b")
        assert (str(assignment.duedate), assignment.max_score, len(book.students)) == (
            "2025-12-01 22:59:00",
            6,
            2,
        )


@pytest.mark.slow
def test_void_and_bonus_points_are_kept_but_leave_the_maximum(tmp_path):
    bonus = '[[exercise]]\nuse = "knn_formula"\nbonus = true\n'
    school, folder = School(tmp_path / "course", THIRDS + bonus, students=1), tmp_path / "hub"
    school.generate()
    export(school, folder)
    hand_in(folder, "s1", school.notebook(q1_variance="38/9"))
    school.set(f'{THIRDS}void = ["variance"]\n{bonus}')
    nbgrader(folder, "autograde", "b")
    with gradebook(folder) as book:
        submission = book.find_submission("b", "s1")
        assert (submission.score, submission.max_score) == (2, 4)


def test_a_damaged_gradebook_is_named_and_kept(tmp_path):
    school = School(tmp_path / "course", THIRDS)
    school.generate()
    (tmp_path / "gradebook.db").write_text("no database, " * 20)
    with pytest.raises(BlattwerkError, match=r"gradebook\.db cannot be written"):
        export(school, tmp_path)
    assert (tmp_path / "gradebook.db").read_text() == "no database, " * 20


def test_a_course_that_is_someone_elses_is_left_alone(week, tmp_path):
    (tmp_path / "nbgrader_config.py").write_text("c = get_config()")
    with pytest.raises(BlattwerkError, match="settings of its own"):
        export(week.school, tmp_path)
    with pytest.raises(BlattwerkError, match="is a Blattwerk course"):
        export(week.school, week.school.root)
    assert list(tree(tmp_path)) == ["nbgrader_config.py"]


@pytest.mark.parametrize(("setting", "mate"), [("", (0, "missing")), ("teams = true\n", (2, "graded"))])
def test_the_rosters_teams_need_not_be_the_sheets(tmp_path, setting, mate):
    school, folder = School(tmp_path / "course", setting + THIRDS), tmp_path / "hub"
    school.write("roster.csv", "id,name,team\ns1,Invented A,x\ns2,Invented B,x\n")
    school.generate()
    export(school, folder)
    hand_in(folder, "s1", school.notebook(q1_variance="38/9"))
    school.write("roster.csv", "id,name,team\ns1,Invented A,y\ns2,Invented B,z\n")
    nbgrader(folder, "autograde", "b")
    assert exported(folder).totals == {"s1": (2, "graded"), "s2": mate}


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="the exchange does not run on Windows")
def test_the_documented_exchange_steps_return_feedback_on_a_team_sheet(tmp_path):
    school, folder, home = (
        School(tmp_path / "course", "teams = true\n" + THIRDS),
        tmp_path / "hub",
        tmp_path / "home",
    )
    school.write("roster.csv", f"id,name,team,login\ns1,Invented A,x,{getpass.getuser()}\ns2,Invented B,x,\n")
    school.generate()
    export(school, folder)
    for each in (home, tmp_path / "exchange"):
        each.mkdir()
    settings = (
        f"c.Exchange.root = {str(tmp_path / 'exchange')!r}\nc.Exchange.cache = {str(tmp_path / 'cache')!r}\n"
    )
    (folder / "nbgrader_config.py").write_text((folder / "nbgrader_config.py").read_text() + settings)
    (home / "nbgrader_config.py").write_text(
        f'c = get_config()\nc.CourseDirectory.course_id = "hub"\n{settings}'
    )
    for step in ("generate_assignment", "release_assignment"):
        nbgrader(folder, step, "b")
    (home / "b").mkdir()
    (home / "b/b.ipynb").write_text(json.dumps(school.notebook(q1_variance="38/9")))
    nbgrader(home, "submit", "b")
    for step in ("collect", "autograde", "generate_feedback", "release_feedback"):
        nbgrader(folder, step, "b")
    nbgrader(home, "fetch_feedback", "b")
    (page,) = home.glob("b/feedback/*/b.html")
    assert "Invented A" in page.read_text(encoding="utf-8")
    assert (folder / "feedback/s2/b/b.html").exists()


def test_no_feedback_goes_out_while_a_classmate_can_still_take_the_timed_test(tmp_path):
    from blattwerk.grader.platforms.nbgrader.export_records import Link
    from blattwerk.nbgrader.feedback_gate import FeedbackGate

    dates = "opens = 2020-01-01\ndue = 2020-01-02\nextensions.s2 = 2099-01-01\n"
    School(tmp_path, f"{dates}duration = 30\n{THIRDS}").generate()
    with pytest.raises(BlattwerkError, match="timed test"):
        FeedbackGate(tmp_path, tmp_path / "submitted", "b", Link(".")).let_through("s1")
