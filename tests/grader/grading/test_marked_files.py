import pytest
from school import LECTURE, School

from blattwerk.files.dates import stored_time
from blattwerk.grader.grading.pipeline import grade


@pytest.fixture
def school(tmp_path):
    """A photo that came a day late and names nobody."""
    school = School(tmp_path, f"due = 2001-01-15\nlate = {{ per_day = 0.5 }}\n{LECTURE}", students=3)
    school.generate()
    photo = school.write("scans/photo.jpg", b"\xff\xd8\xff photo")
    grade(*school.open(), [photo], time=stored_time("2001-01-16 10:00", "Europe/Berlin"))
    return school


def give(school, student):
    school.write("overrides/b.owners.csv", "file,student\n" + (f"photo.jpg,{student}\n" if student else ""))
    return {id: (each.status, each.points) for id, each in school.grade().results.students.items()}


def mark(school, student, variables=None):
    path = school.root / "overrides/b.csv"
    rows = path.read_text(encoding="utf-8-sig") if path.exists() else "student,variable,points\n"
    school.write(
        "overrides/b.csv", rows + "".join(f"{student},{v},1\n" for v in variables or school.parts("s1"))
    )


def test_points_go_with_the_file_and_keep_its_lateness(school):
    mark(school, "s1")
    marked, missing = give(school, "s1")["s1"], ("missing", 0)
    assert marked == ("graded", len(school.parts("s1")) / 2)
    assert give(school, "s2") == {"s1": missing, "s2": marked, "s3": missing}
    assert give(school, "") == dict.fromkeys(["s1", "s2", "s3"], missing)
    assert give(school, "s1") == {"s1": marked, "s2": missing, "s3": missing}
    assert not school.grade().notices


def test_points_that_the_new_owner_has_are_kept(school):
    mark(school, "s1")
    give(school, "s1")
    school.write("overrides/b.csv", (school.root / "overrides/b.csv").read_text() + "s2,q1_variance,0\n")
    assert give(school, "s2")["s2"] == ("graded", (len(school.parts("s1")) - 1) / 2)


def test_points_for_a_student_without_a_file_are_open_until_every_part_has_some(school):
    first, *others = school.parts("s3")
    mark(school, "s3", [first])
    result = school.grade().results.students["s3"]
    assert (result.status, list(result.settled)) == ("review", [first])
    mark(school, "s3", others)
    assert school.grade().results.students["s3"].status == "graded"
