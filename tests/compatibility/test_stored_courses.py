"""A course as each release stored it, with invented students. Every later release must grade it the same.

A new format gets a new folder; an old folder is never made again.

- 0.1.0 has thirteen exercises, a reissued entry, a late upload, a notebook without metadata, and overrides.
- 0.2.0 has an exercise of its own with each new kind and a data set. s1 saved values in a real kernel, one
  from a file that only they have. s2 answered in the site's page, a day late. s3's notebook arrives now and
  was never run, and s4 has only a draft. The expected marks were worked out from the rules in docs/.
"""

import csv
import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest

from blattwerk.files import dates
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.events import FeedbackSent
from blattwerk.generator.course.roster import Student
from blattwerk.generator.release.generate import generate
from blattwerk.grader.grading.pipeline import grade
from blattwerk.grader.overrides.rubric import read_rubric
from blattwerk.grader.status import SheetRecords
from blattwerk.portal.drafts import read_draft
from blattwerk.portal.links import Person, read_links

HERE = Path(__file__).parent
RELEASES = sorted(path.parent for path in HERE.glob("*/expected.json"))


@pytest.mark.usefixtures("isolation")
@pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
def test_a_stored_course_keeps_its_numbers_and_its_marks(release, tmp_path, monkeypatch):
    # An undated notebook is on time only if it is taken in before the deadline.
    monkeypatch.setattr(dates, "now", lambda: datetime(2027, 1, 10, tzinfo=UTC))
    course = Course(shutil.copytree(release / "course", tmp_path / "course"))
    generate(course, course.sheet("b"), ["ipynb"])
    before, after = (
        json.loads((root / "issued" / "b.json").read_bytes()) for root in (release / "course", course.root)
    )
    assert after["students"] == before["students"]
    students = grade(course, course.sheet("b"), [release / "notebooks"]).results.students
    assert {
        id: {
            "status": student.status,
            "points": student.points,
            "max_points": student.max_points,
            "parts": {name: f"{p.mistake or p.verdict} {p.points:g}" for name, p in student.parts.items()},
        }
        for id, student in students.items()
    } == json.loads((release / "expected.json").read_bytes())


def test_links_drafts_the_rubric_and_what_was_sent_are_kept():
    root = HERE / "0.2.0" / "course"
    rows = csv.DictReader((root.parent / "links.csv").read_text(encoding="utf-8-sig").splitlines())
    assert {row["id"]: row["link"] for row in rows} == {
        id: read_links(root).link(Person("student", id)) for id in ("s1", "s2", "s3", "s4")
    }
    assert {name: entry.values for name, entry in read_draft(root, "b", [Student("s4", "")]).items()} == {
        "q1_speed": ("8,75 m/s",),
        "q1_image": ("9", "18"),
    }
    assert [entry.comment for entry in read_rubric(root, "b", []).entries("q1_histogram")] == [
        "A fine histogram."
    ]
    assert feedback_times(root, "b") == dict.fromkeys(["s1", "s2"], datetime(2026, 12, 17, 8, tzinfo=UTC))


def feedback_times(root, sheet):
    events = SheetRecords(course := Course(root), course.sheet(sheet)).events.of_kind(FeedbackSent)
    return {student: event.time for event in events for student in event.students}
