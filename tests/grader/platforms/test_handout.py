import csv
import shutil
import zipfile

import pytest
from school import LECTURE, had_feedback, tree

from blattwerk.errors import BlattwerkError


def table(school):
    with (school.root / "exports/b/handout.csv").open(encoding="utf-8-sig") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def contents(school):
    found = {}
    for id, row in table(school).items():
        with zipfile.ZipFile(school.root / "exports/b/handout" / row["file"]) as archive:
            assert archive.read("b.ipynb") == (school.root / "release/b" / id / "b.ipynb").read_bytes()
            found[id] = archive.namelist()
    return found


def test_the_link_that_brought_the_sheet_later_brings_the_feedback_to_those_with_a_final_mark(school, run):
    run("export", "handout", "b", "--url", "https://example.org/b/")
    before = table(school)
    assert list(contents(school).values()) == [["b.ipynb"]] * 4
    assert before["s1"]["link"] == f"https://example.org/b/{before['s1']['file']}"
    for id, notebook in school.work.items():
        school.hand_in(notebook, f"{id}.ipynb")
    school.grade()
    run("export", "handout", "b")
    assert [row["file"] for row in table(school).values()] == [row["file"] for row in before.values()]
    assert [row["points"] for row in table(school).values()] == ["6", "1", "", ""]
    assert list(contents(school).values()) == [["b.ipynb", "b-feedback.html"]] * 2 + [["b.ipynb"]] * 2


def test_feedback_with_solutions_goes_out_only_when_asked_for(graded, run):
    graded.grade(solutions=True)
    assert "--feedback" in run("export", "handout", "b")
    assert contents(graded)["s1"] == ["b.ipynb"]
    run("export", "handout", "b", "--feedback")
    assert contents(graded)["s1"] == ["b.ipynb", "b-feedback.html"]


def test_whoever_missed_the_sheet_gets_the_solutions_once_nobody_can_hand_in(graded, run):
    run("export", "handout", "b", "--feedback")
    assert contents(graded)["s4"] == ["b.ipynb"]
    graded.set(f"due = 2001-01-15\n[extensions]\ns4 = 2999-01-01\n{LECTURE}")
    graded.grade(solutions=True, early=True)
    run("export", "handout", "b", "--feedback", "--early")
    assert contents(graded)["s4"] == ["b.ipynb"]
    graded.set(f"due = 2001-01-15\n{LECTURE}")
    run("export", "handout", "b", "--feedback")
    assert (contents(graded)["s3"], contents(graded)["s4"]) == (["b.ipynb"], ["b.ipynb", "b-feedback.html"])


def test_the_same_course_gives_the_same_bytes(school, run):
    folder = school.root / "exports/b/handout"
    run("export", "handout", "b")
    first = tree(folder)
    (school.root / "release/b/s1/b.ipynb").touch()
    run("export", "handout", "b")
    assert tree(folder) == first


@pytest.mark.parametrize("lost", ["sent", "exports"])
def test_another_secret_replaces_the_links_only_when_asked_to(school, run, lost):
    folder = school.root / "exports/b/handout"
    run("export", "handout", "b")
    first = tree(folder)
    shutil.rmtree(school.root / lost)
    school.write("course.toml", 'title = "Kurs"\nsecret = "another"\n')
    with pytest.raises(BlattwerkError, match="secret has changed"):
        run("export", "handout", "b")
    assert tree(folder) == (first if lost == "sent" else {})
    run("export", "handout", "b", "--new-links")
    run("export", "handout", "b")
    assert len(tree(folder)) == 5
    assert tree(folder).keys() & first.keys() == {"index.html"}


@pytest.mark.slow
def test_feedback_waits_for_each_students_deadline_unless_asked_for_early(graded, run):
    def returned(*options):
        run("export", "handout", "b", *options)
        found = [id for id, names in contents(graded).items() if "b-feedback.html" in names]
        assert had_feedback(graded) == found
        return found

    graded.set(f"due = 2999-01-15\n{LECTURE}")
    assert returned() == returned("--feedback") == []
    graded.set(f"due = 2001-01-15\n[extensions]\ns2 = 2999-01-20\n{LECTURE}")
    run("grade", "b", "--solutions", "--early")
    assert returned("--feedback") == []
    run("grade", "b", "--solutions")
    assert returned() == ["s1"]
    assert returned("--early") == ["s1", "s2"]
    assert "Lösung:" not in graded.feedback("s1")
