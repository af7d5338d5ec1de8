import shutil

import pytest
from school import School

from blattwerk.generator.issue import sources_digest
from blattwerk.generator.issue.record import Issued

SHEET = '[[exercise]]\nuse = "own"\n'


def digest(school):
    return sources_digest.sources_digest(*school.open(), Issued())


@pytest.fixture
def school(tmp_path):
    school = School(tmp_path / "course", SHEET)
    school.write("exercises/own/exercise.py", "")
    return school


def test_an_edit_in_a_linked_folder_of_lib_is_seen_and_a_circle_of_links_ends(school, tmp_path):
    school.write("../shared/factors.py", "FACTOR = 2")
    school.write("lib/own.py", "")
    (school.root / "lib/shared").symlink_to(tmp_path / "shared")
    (tmp_path / "shared/back").symlink_to(school.root / "lib")
    before = digest(school), sources_digest.source_versions(school.root)
    school.write("../shared/factors.py", "FACTOR = 30")
    assert digest(school) != before[0] and sources_digest.source_versions(school.root) != before[1]


def test_dates_outdate_nothing_by_themselves_but_other_settings_do(school):
    before = digest(school)
    school.set(f"due = 2030-01-15\nextensions.s1 = 2030-01-20\n{SHEET}")
    assert digest(school) == before
    school.set(f"credit.imprecise = 1\n{SHEET}")
    assert digest(school) != before


def test_an_edit_in_the_recorder_is_seen(tmp_path, monkeypatch):
    (recorder,) = sources_digest.code_folders("recorder")
    copy = shutil.copytree(recorder, tmp_path / "recorder")
    monkeypatch.setattr(sources_digest, "code_folders", lambda *names: [tmp_path / name for name in names])
    before = sources_digest.engine_digest.__wrapped__()
    (copy / "session.py").write_text("")
    assert sources_digest.engine_digest.__wrapped__() != before


@pytest.mark.parametrize("edited", ["notebooks/ps1/p.ipynb", "notebooks/ps1/data.csv", "header.ipynb"])
def test_a_running_site_sees_an_edit_of_a_source_notebook_in_any_folder(school, edited):
    school.set('[[exercise]]\nnotebook = "notebooks/ps1/p.ipynb"')
    school.write("course.toml", 'title = "Kurs"\n[nbgrader]\nheader = "header.ipynb"')
    school.write(edited, "old")
    before = sources_digest.source_versions(school.root)
    school.write(edited, "corrected")
    assert sources_digest.source_versions(school.root) != before
