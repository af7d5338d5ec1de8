"""A sheet of two source notebooks through `grade` and all that follows it."""

import json
import zipfile

import pytest
from school import blattwerk, tree
from source_notebooks import (
    DOUBLE,
    DOUBLING,
    WRITING,
    NotebookSchool,
    answer,
    check,
    code,
    markdown,
    notebook,
)

from blattwerk.grader.platforms.student_zips import attachments

pytestmark = pytest.mark.usefixtures("isolation")

LATE = "due = 2020-01-02T12:00:00Z\n[late]\nper_day = 0.5"
WRONG = "def double(x):\n    return 2 * x if x < 9 else 0"


def make(root, rules="", students=2):
    school = NotebookSchool(
        root, rules, students, p=DOUBLING, q=WRITING, notes=notebook(markdown("Read me."))
    )
    school.generate()
    return school


def anonymous(work):
    """As nbgrader hands it out."""
    return work | {"cells": work["cells"][1:], "metadata": {}}


def totals(results):
    return {id: (each.status, each.points) for id, each in results.students.items()}


def test_each_notebook_counts_in_its_latest_version_under_any_name(tmp_path):
    school = make(tmp_path, students=4)
    school.submit("s1", "p.ipynb", school.work("s1", "p", double=WRONG))
    school.submit("s1", "q.ipynb", school.work("s1", "q", half="half = 21"))
    school.submit("s1", "q.ipynb", school.work("s1", "p", double=DOUBLE), "2020-01-01 13:00:00", "again")
    school.submit("s2", "final.ipynb", anonymous(school.work("s2", "p", double="from mine import double")))
    school.submit("s2", "mine.py", DOUBLE.encode())
    school.submit("s2", "notes.ipynb", anonymous(school.work("s2", "notes")))
    for name in ("p", "q"):
        school.submit("s3", f"{name}.ipynb", anonymous(school.work("s3", name)))
    school.submit("s3", "data/factor.txt", b"2")
    results = school.grade().results
    assert totals(results) == {
        "s1": ("graded", 4),
        "s2": ("graded", 3),
        "s3": ("graded", 0),
        "s4": ("missing", 0),
    }
    assert results.students["s2"].parts["q2_why"].reason == "The notebook q.ipynb was not handed in."
    assert results.problems == []


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("q.ipynb", b'{"cells": ['),
        ("x.ipynb", b'{"cells": ['),
        ("q.pdf", b"%PDF-1.4"),
        ("x.ipynb", notebook(check("t", "1"))),
    ],
)
def test_a_file_that_may_be_the_missing_notebook_goes_to_a_person_and_stops_nobody_else(tmp_path, name, data):
    school = make(tmp_path)
    for student in ("s1", "s2"):
        school.submit(student, "p.ipynb", school.work(student, "p", double=DOUBLE))
    school.submit("s1", name, data if isinstance(data, bytes) else data.encode())
    results = school.grade().results
    assert (results.students["s1"].status, totals(results)["s2"]) == ("review", ("graded", 3))


def test_the_latest_notebook_with_answers_sets_the_lateness(tmp_path):
    school = make(tmp_path, LATE, students=3)
    late = {"s1": ("half = 21", "03 10"), "s2": (None, "03 10"), "s3": ("half = 21", "09 10")}
    for student, (half, time) in late.items():
        school.submit(student, "p.ipynb", school.work(student, "p", double=DOUBLE))
        work = school.work(student, "q", **({"half": half} if half else {}))
        school.submit(student, "q.ipynb", work, f"2020-01-{time}:00:00", "again")
    assert totals(school.grade().results) == {"s1": ("graded", 2), "s2": ("graded", 3), "s3": ("graded", 3)}


def test_a_moodle_folder_holds_several_notebooks_and_a_source_may_be_saved_on_windows(tmp_path):
    school = NotebookSchool(tmp_path, p=DOUBLING, q=WRITING.replace("\\n", "\\r\\n").encode("utf-8-sig"))
    school.generate()
    (tmp_path / "inbox").mkdir()
    with zipfile.ZipFile(tmp_path / "inbox" / "download.zip", "w") as archive:
        for name in ("p", "q"):
            work = anonymous(school.work("s1", name, double=DOUBLE, half="half = 21"))
            archive.writestr(f"Invented s1_71_assignsubmission_file/{name} (1).ipynb", json.dumps(work))
    assert totals(school.grade().results)["s1"] == ("graded", 4)


def test_a_team_may_split_its_notebooks(tmp_path):
    school = NotebookSchool(tmp_path, "teams = true", p=DOUBLING, q=WRITING)
    school.write("roster.csv", "id,name,team\ns1,Invented A,x\ns2,Invented B,x\n")
    school.generate()
    school.hand_in(school.work("s1", "p", double=DOUBLE), "a.ipynb")
    school.hand_in(school.work("s2", "q", half="half = 21"), "b.ipynb")
    assert totals(school.grade().results) == {"s1": ("graded", 4), "s2": ("graded", 4)}


def test_exercises_and_a_notebook_share_a_sheet(tmp_path):
    school = NotebookSchool(tmp_path, '[[exercise]]\nuse = "three_datasets"', p=DOUBLING)
    school.generate()
    for student in ("s1", "s2"):
        school.hand_in(school.work(student, "p", double=DOUBLE), f"{student}.ipynb")
    school.hand_in(
        school.notebook("s1", {k: v for k, v in school.truths("s1").items() if k.startswith("q1")})
    )
    results = school.grade().results
    assert totals(results) == {"s1": ("graded", results.students["s1"].max_points), "s2": ("graded", 3)}


def test_a_personal_notebook_is_tested_with_its_owners_numbers(tmp_path):
    drawing = code("### DRAW GIVENS\nimport random\nn = random.randint(1, 10**6)")
    cells = notebook(drawing, answer("a", "twice = 2 * n"), check("t", "assert twice == 2 * n"))
    school = NotebookSchool(tmp_path, students=3, p=cells)
    school.generate()
    first = school.key()["s1"][0]["given"]["n"]
    for student in ("s1", "s2"):
        copied = {"blattwerk-givens": f"n = {first}", "a": f"twice = 2 * {first}"}
        school.submit(student, "p.ipynb", school.work(student, "p", **copied))
    school.submit("s3", "p.ipynb", anonymous(school.work("s3", "p", a="twice = 4")))
    assert totals(school.grade().results) == {"s1": ("graded", 1), "s2": ("graded", 0), "s3": ("review", 0)}


def test_a_sheet_without_any_points_is_graded(tmp_path):
    school = NotebookSchool(tmp_path, p=notebook(answer("a", "a = 1"), check("t", "assert a", 0)))
    school.generate()
    school.submit("s1", "p.ipynb", school.work("s1", "p", a="a = 1"))
    assert totals(school.grade().results)["s1"] == ("graded", 0)
    assert blattwerk("grades", cwd=tmp_path).returncode == 0


def test_hidden_tests_reach_students_only_with_the_solutions(tmp_path):
    def for_students():
        run = blattwerk("export", "handout", "b", "--feedback", cwd=tmp_path)
        assert run.returncode == 0, run.stderr
        found = [
            *tree(tmp_path / "results" / "b" / "feedback").values(),
            (tmp_path / "results/b/report.html").read_bytes(),
        ]
        for path in (tmp_path / "exports" / "b" / "handout").glob("*.zip"):
            with zipfile.ZipFile(path) as archive:
                assert {"p.ipynb", "notes.ipynb", "data/factor.txt"} <= set(archive.namelist())
                found += map(archive.read, archive.namelist())
        return {
            word
            for word in ("4711", "SECRET", "MODEL")
            if any(f" {word}".encode() in data or f"({word}".encode() in data for data in found)
        }

    school = make(tmp_path, LATE)
    school.submit("s1", "p.ipynb", school.work("s1", "p", double=WRONG))
    part = school.grade().results.students["s1"].parts["q1_large"]
    assert ("SECRET" in part.reason, "SECRET" in part.hidden) == (False, True)
    assert for_students() == set()
    school.grade(solutions=True)
    assert for_students() == {"4711", "SECRET", "MODEL"}


def test_a_mail_or_platform_gets_one_zip_where_there_are_folders(tmp_path):
    course, sheet = make(tmp_path).open()
    (packed,) = attachments(course, sheet, course.roster[0]).values()
    with zipfile.ZipFile(packed) as archive:
        assert "data/factor.txt" in archive.namelist()
        assert json.loads(archive.read("p.ipynb"))["metadata"]["blattwerk"]["student"] == "s1"
