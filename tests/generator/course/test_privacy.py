import shutil
import stat
import subprocess
import sys

import pytest
from school import LECTURE, School

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.scaffold import new_course
from blattwerk.generator.release.generate import generate

needs_modes = pytest.mark.skipif(sys.platform == "win32", reason="needs Unix permissions")


def staged(root):
    if not shutil.which("git"):
        pytest.skip("needs git")
    for command in (["init", "-q"], ["add", "-A"], ["ls-files"]):
        run = subprocess.run(["git", *command], cwd=root, check=True, capture_output=True, encoding="utf-8")
    return set(run.stdout.split())


def test_git_takes_only_what_was_set_from_a_new_course(tmp_path):
    new_course(tmp_path, "de", students=1)
    course = Course(tmp_path)
    generate(course, course.sheet("blatt1"), ["md"])
    (tmp_path / "Teilnehmende.ods").write_text("names")
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "helpers.py").touch()
    files = staged(tmp_path)
    assert {name for name in files if not name.startswith("sheets/")} == {
        ".gitignore",
        "course.toml",
        "lib/helpers.py",
    }
    assert "sheets/blatt1.toml" in files
    assert not any(course.secret in (tmp_path / name).read_text("utf-8") for name in files)


def test_an_older_course_keeps_its_secret_and_its_own_rules_and_is_protected_too(tmp_path):
    school = School(tmp_path, LECTURE)
    school.write(".gitignore", "*.aux")
    school.write("notes.tex", "")
    school.write("notes.aux", "")
    school.generate()
    school.grade()
    assert school.open()[0].secret == "for tests"
    assert staged(tmp_path) == {".gitignore", "notes.tex", "sheets/b.toml"}
    assert (tmp_path / ".gitignore").read_text().count("/solutions/") == 1


def test_a_clone_opens_but_draws_nothing_without_the_secret(tmp_path):
    new_course(tmp_path, "de", students=1)
    (tmp_path / "secret.txt").unlink()
    course = Course(tmp_path)
    with pytest.raises(BlattwerkError, match=r"secret\.txt is missing"):
        generate(course, course.sheet("blatt1"), ["md"])


def test_the_secret_survives_an_editor(tmp_path):
    new_course(tmp_path, "de", secret="abc")
    (tmp_path / "secret.txt").write_bytes(b"\xef\xbb\xbfabc \r\n\r\n")
    assert Course(tmp_path).secret == "abc"


@needs_modes
def test_no_other_user_can_enter_a_new_course(tmp_path):
    new_course(root := tmp_path / "course", "de")
    assert [path.stat().st_mode & 0o077 for path in (root, root / "secret.txt", root / "roster.csv")] == [
        0
    ] * 3


@needs_modes
@pytest.mark.parametrize(("before", "after"), [(0o755, 0o700), (0o775, 0o770)])
def test_an_older_course_stays_open_only_to_a_group_that_works_in_it(tmp_path, before, after):
    school = School(tmp_path, LECTURE)
    tmp_path.chmod(before)
    school.generate()
    assert stat.S_IMODE(tmp_path.stat().st_mode) == after
