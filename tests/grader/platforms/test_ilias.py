import re
import zipfile

import pytest
from school import LECTURE

from blattwerk.errors import BlattwerkError

TOP = "multi_feedback_Blatt_1_77"


def template(school, *folders):
    with zipfile.ZipFile(school.root / "empty.zip", "w") as archive:
        for folder in folders or [f"{TOP}/Name_Other_s{n}_90{n}" for n in (1, 2, 3, 9)]:
            archive.writestr(f"{folder}/", b"")


def members(school, what):
    with zipfile.ZipFile(school.root / f"exports/b/ilias-{what}.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_the_sheets_go_into_the_templates_folders_before_anyone_has_submitted(school, run):
    template(school)
    said = run("export", "ilias", "b", "empty.zip")
    assert members(school, "sheets") == {
        f"{TOP}/Name_Other_s{n}_90{n}/b.ipynb": (school.root / f"release/b/s{n}/b.ipynb").read_bytes()
        for n in (1, 2, 3)
    }
    assert "fits no one student: Name_Other_s9_909" in said
    assert "surely theirs: s4" in said


def test_feedback_goes_to_those_with_a_final_mark_whose_deadline_has_passed(graded, run):
    graded.set(f"due = 2001-01-15\n[extensions]\ns2 = 2999-01-01\n{LECTURE}")
    template(graded)
    assert "--early): s2" in run("export", "ilias", "b", "--template", "empty.zip")
    assert members(graded, "feedback") == {
        f"{TOP}/Name_Other_s1_901/b-feedback.html": graded.feedback("s1").encode()
    }
    run("export", "ilias", "b", "empty.zip", "--early")
    assert len(members(graded, "feedback")) == 2


def test_another_zip_is_refused(school, run):
    template(school, "Blatt 1/Abgaben/Name_Other_s1_901")
    with pytest.raises(BlattwerkError, match="no folder multi_feedback_"):
        run("export", "ilias", "b", "empty.zip")


@pytest.mark.slow
def test_the_feedback_has_the_maximum_without_a_void_part(graded, run):
    graded.set(f'excused = ["s2"]\n{LECTURE}void = ["variance"]')
    template(graded)
    run("export", "ilias", "b", "empty.zip")
    pages = [re.sub(r"<[^>]*>", "", page.decode()) for page in members(graded, "feedback").values()]
    assert [re.search(r"\d+ von \d+", page)[0] for page in pages] == ["6 von 4", "1 von 4"]
