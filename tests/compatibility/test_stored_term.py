"""A whole term as 0.3.0 stored it, with invented students. The folder is never made again.

The expected marks were worked out from the rules in docs/.

- b, out of 5 since a part is void: the team of s1 and s2 failed a check and took a hint. s3 used their
  group's extension and won an objection. s4 was two days late with one late day. s5 is excused.
- test is timed: s1 handed in, and s3's time ran out over a draft.
- code is an nbgrader assignment with personal numbers. s3's notebook arrives now.
- exam is on paper: s1 left a box empty and s3 made one named mistake. s2 was absent, s4's scan arrives now,
  and s5's paper has not been found.
"""

import csv
import shutil
from datetime import UTC, datetime
from fractions import Fraction
from pathlib import Path

import pytest
from visitors import Visitor, words

from blattwerk.files import dates
from blattwerk.generator.course.course import Course
from blattwerk.grader.grading.pipeline import grade
from blattwerk.grader.platforms.student_zips import Exported
from blattwerk.grader.reports.term_rows import term_rows
from blattwerk.portal.app import application
from blattwerk.portal.exports import Exports
from blattwerk.portal.site import Site

STORED = Path(__file__).parent / "0.3.0"
pytestmark = pytest.mark.slow


@pytest.fixture
def course(tmp_path, monkeypatch):
    monkeypatch.setattr(dates, "now", lambda: datetime(2027, 1, 10, tzinfo=UTC))
    return Course(shutil.copytree(STORED / "course", tmp_path / "course"))


def graded(course, name):
    arriving = [folder for folder in [STORED / "arriving" / name] if folder.exists()]
    return grade(course, course.sheet(name), arriving).results


def marks(results):
    """Each settled student's total, and the verdict and points of their parts."""
    return {
        id: (each.points, ", ".join(f"{p.mistake or p.verdict} {p.points:g}" for p in each.parts.values()))
        for id, each in results.students.items()
        if each.status == "graded"
    }


def test_checks_hints_extensions_late_days_and_objections_keep_their_effect(course):
    results = graded(course, "b")
    team = (5.3, "correct 1, correct 1, correct 1.3, correct 1, correct 1")
    assert marks(results) == {
        "s1": team,
        "s2": team,
        "s3": (4.5, "correct 1, correct 1, divides_by_n_minus_1 1.5, wrong 0, follow_through 1"),
        "s4": (3.75, "correct 1, correct 1, correct 2, blank 0, correct 1"),
    }
    assert results.students["s1"].max_points == 5
    assert list(results.excused) == ["s5"]


def test_a_timed_test_keeps_its_hand_in_and_its_collected_draft(course):
    assert marks(graded(course, "test")) == {
        "s1": (6, "correct 1, correct 1, correct 2, correct 1, correct 1"),
        "s3": (2, "correct 1, correct 1, blank 0, blank 0, blank 0"),
    }


@pytest.mark.usefixtures("isolation")
def test_an_nbgrader_assignment_is_marked_against_the_numbers_that_were_handed_out(course):
    assert marks(graded(course, "code")) == {
        "s1": (4, "correct 1, correct 2, review 1"),
        "s3": (1, "correct 1, wrong 0, blank 0"),
    }


def test_the_exams_boxes_stay_read_and_its_printed_pages_are_still_recognised(course):
    results = graded(course, "exam")
    assert marks(results) == {
        "s1": (5, "correct 1, correct 1, correct 2, blank 0, correct 1"),
        "s3": (5, "correct 1, correct 1, divides_by_n_minus_1 1, correct 1, follow_through 1"),
    }
    assert (results.students["s4"].file, results.problems) == ("paper s4", [])


@pytest.mark.usefixtures("isolation")
def test_admission_the_exams_grades_and_the_links_are_kept(course):
    for name in course.sheet_names():
        graded(course, name)
    exports = Exports(course)
    header, *rows = term_rows(course, exports.term(Exported()))
    columns = [header.index(name) for name in ("group", "points", "max_points", "result")]
    assert {row[0]: [row[column] for column in columns] for row in rows} == {
        "s1": ["A", Fraction("15.3"), 15, "passed"],
        "s2": ["A", Fraction("5.3"), 15, "failed"],
        "s3": ["B", 7.5, 15, "passed"],
        "s4": ["A", 3.75, 15, "failed"],
        "s5": ["B", 0, 10, "failed"],
    }
    _, grades = exports.exam_grades(course.sheet("exam"))
    assert [each.grade or each.state for each in grades.values()] == ["1,7", "absent", "2,0", "open", "open"]

    table = csv.DictReader((STORED / "links.csv").read_text(encoding="utf-8-sig").splitlines())
    student = Visitor(application(Site(course.root)), next(row["link"] for row in table if row["id"] == "s3"))
    assert "On one slide it does." in words(student.get("/sheets/b/feedback"))
    assert student.get("/sheets/exam/feedback").status_code == 200
