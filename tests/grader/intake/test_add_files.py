import hashlib
import os
import pickle
import tempfile

import pytest

from blattwerk.errors import BlattwerkError
from blattwerk.grader.intake import file_store, submission_index

ERIKA = "Erika Müller_101_assignsubmission_file/blatt1.ipynb"


def names(held):
    return [submission.file for submission in held.submissions]


def test_a_copy_is_kept_with_its_uploader_time_and_hash(desk):
    data = desk.notebook("s001")
    download = desk.put("abgaben.zip", {ERIKA: data})
    taken = desk.take(download, worksheet=desk.worksheet((101, "E", "", "Dienstag, 2. Dezember 2025, 10:37")))
    download.unlink()
    (kept,) = desk.take().submissions
    assert kept == taken.submissions[0] == pickle.loads(pickle.dumps(kept))
    assert (kept.file, kept.hash) == (f"abgaben.zip/{ERIKA}", hashlib.sha256(data).hexdigest())
    assert (kept.uploader.name, kept.uploader.number) == ("Erika Müller", "101")
    assert kept.time.isoformat() == "2025-12-02T10:37:00+01:00"
    assert kept.path.read_bytes() == data


def test_the_same_files_again_change_nothing_and_are_not_parsed(desk, monkeypatch):
    # This is the hour that occurs twice.
    files = {"s001/blatt1/a": desk.notebook("s001"), "s001/blatt1/timestamp.txt": b"2026-10-25 01:30:00 UTC"}
    paths = desk.put("submitted", files), desk.put("a.zip", {ERIKA: b"%PDF"})
    first, before = desk.take(*paths), desk.snapshot()
    monkeypatch.delattr(file_store, "read_notebook")
    assert desk.take(*paths) == desk.take() == first
    assert desk.snapshot() == before


def test_a_dry_run_can_be_graded_and_writes_nothing(desk):
    assert desk.answers(desk.grade(desk.put("a", desk.notebook("s001")), dry_run=True)) == {"s001": "4"}
    assert not list(desk.root.iterdir())


def test_a_dry_run_has_no_temporary_file_with_a_name_and_reaches_other_processes(desk, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(temporary := tmp_path / "temporary"))
    temporary.mkdir()
    files = {"a": desk.notebook("s001"), "b": desk.notebook("s002")}
    held = desk.take(desk.put("in.zip", files), dry_run=True).submissions
    assert os.name != "posix" or not list(temporary.iterdir())
    assert [pickle.loads(pickle.dumps(file)).read() for file in held[::-1]] == [files["b"], files["a"]]


def test_a_crash_loses_nothing_and_the_next_run_finishes_the_job(desk):
    def crash():
        raise KeyboardInterrupt

    folder = desk.put("in", {"a": desk.notebook("s001"), "b": desk.notebook("s002")})
    with pytest.raises(KeyboardInterrupt):
        desk.take(folder, progress=crash)
    (copy,) = (desk.root / "submissions/blatt1/files").iterdir()
    copy.write_bytes(b"")  # What a power cut leaves of a copy that the index does not name yet.
    assert names(desk.take()) == []
    assert desk.answers(desk.grade(folder)) == {"s001": "4", "s002": "4"}


def test_a_lost_copy_holds_the_student_until_the_file_is_given_again(desk):
    file = desk.put("a.ipynb", desk.notebook("s001"))
    desk.take(file).submissions[0].path.unlink()
    assert "is gone" in desk.grade().held["s001"]
    assert desk.answers(desk.grade(file)) == {"s001": "4"}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda index: index.unlink(), "missing"),
        (lambda index: index.write_bytes(index.read_bytes()[:60]), "damaged"),
        (
            lambda index: index.write_bytes(index.read_bytes().replace(b'"path": "', b'"path": "../')),
            "damaged",
        ),
        (lambda index: index.write_text('{"format": 3}'), "newer Blattwerk"),
    ],
)
def test_a_bad_index_is_reported_and_never_overwritten(desk, change, message):
    file = desk.put("a.ipynb", desk.notebook("s001"))
    desk.take(file)
    change(desk.root / "submissions/blatt1" / submission_index.INDEX)
    before = desk.snapshot()
    with pytest.raises(BlattwerkError, match=message):
        desk.take(file)
    assert desk.snapshot() == before


def test_clutter_is_passed_over_in_folders_and_zips(desk):
    clutter = [".ipynb_checkpoints/a.ipynb", "__MACOSX/a.ipynb", "._a.ipynb", ".DS_Store", "x/Thumbs.db"]
    files = dict.fromkeys([*clutter, "a.ipynb"], b"x")
    assert names(desk.take(desk.put("in", files), desk.put("in.zip", files))) == [
        "in/a.ipynb",
        "in.zip/a.ipynb",
    ]


def test_single_files_are_named_by_as_much_of_their_path_as_matters(desk):
    paths = [desk.put(name, name.encode()) for name in (ERIKA, "x/a.ipynb", "y/a.ipynb", "y/b.ipynb")]
    assert names(desk.take(*paths)) == [ERIKA, "x/a.ipynb", "y/a.ipynb", "b.ipynb"]


def test_of_an_nbgrader_course_only_this_sheets_submissions_are_taken(desk):
    files = {
        "nbgrader_config.py": b"",
        "autograded/s001/blatt1/a.ipynb": desk.notebook("s001", "0"),
        "submitted/s001/blatt1/a.ipynb": desk.notebook("s001"),
        "submitted/s001/blatt2/a.ipynb": desk.notebook("s001", sheet="blatt2"),
        "submitted/s002/blatt1/a.ipynb": desk.notebook("s002"),
        "submitted/s002/blatt2/a.ipynb": desk.notebook("s002", sheet="blatt2"),
        "submitted/s002/blatt2/timestamp.txt": b"2027-01-01 10:00:00 UTC",
        "submitted/s003/ps1/a.ipynb": desk.notebook("s003"),
        "submitted/s003/ps1/timestamp.txt": b"soon",
        "submitted/s004/blatt2/a.ipynb": desk.notebook("s004", sheet="blatt2"),
    }
    result = desk.grade(desk.put("nb", files))
    assert (desk.states(result), result.held) == (["graded"] * 3, {})
    assert "'soon' cannot be read as a date" in result.chosen["s003"].time_doubt


@pytest.fixture
def course(desk):
    desk.downloads = desk.root
    desk.put("course.toml", b'secret = "hush"')
    desk.put("sheets", {"blatt1.toml": b"", "blatt2.toml": b""})
    desk.put("solutions/blatt1/s001/blatt1.ipynb", desk.notebook("s001", "truth"))
    desk.put("release/blatt1/s001/blatt1.md", b"text")
    desk.put("release/blatt2/s001/blatt2.ipynb", desk.notebook("s001", sheet="blatt2"))
    for student in ("s001", "s002"):
        desk.put(f"release/blatt1/{student}/blatt1.ipynb", desk.notebook(student, "..."))
    return desk


def test_pointed_at_the_course_it_takes_only_what_is_not_the_courses_own(course):
    course.put("inbox/a.ipynb", course.notebook("s001"))
    course.take(course.root)
    assert names(course.take(course.root)) == ["course/inbox/a.ipynb"]


def test_blank_sheets_from_release_count_only_until_real_work_comes(course):
    assert course.answers(course.grade(course.root / "release")) == {"s001": "...", "s002": "..."}
    result = course.grade(course.put("a.ipynb", course.notebook("s001")))
    assert (course.answers(result), result.held) == ({"s001": "4"}, {})


def test_solutions_are_marked_only_on_trial(course):
    with pytest.raises(BlattwerkError, match="holds the solutions"):
        course.take(course.root / "solutions/blatt1")
    course.put("solutions/blatt1/s001/blatt1.pdf", b"%PDF-1.7")
    result = course.grade(course.root / "solutions/blatt1", dry_run=True)
    assert (course.answers(result), [file.state for file in result.files]) == ({"s001": "truth"}, ["graded"])


def test_files_dropped_into_the_record_are_taken_in_once(course):
    course.put("submissions/blatt1/a.ipynb", course.notebook("s001"))
    course.put("submissions/blatt1/files/b.zip", {"b": course.notebook("s002")})
    course.put("submissions/blatt2/a.ipynb", course.notebook("s003", sheet="blatt2"))
    expected = ["submissions/blatt1/a.ipynb", "submissions/blatt1/files/b.zip/b"]
    assert names(course.take()) == names(course.take(course.root / "submissions/blatt1")) == expected
    assert names(course.take(course.root / "submissions")) == expected


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_links_and_pipes_are_problems_and_are_not_read(desk):
    folder = desk.put("in", {"ok": desk.notebook("s001")})
    (folder / "link").symlink_to(desk.put("solution", desk.notebook("s002")))
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe")
    assert desk.states(desk.grade(folder)) == ["problem", "problem", "graded", "problem"]


def test_a_missing_path_or_another_assignments_worksheet_is_refused(desk):
    with pytest.raises(BlattwerkError, match="does not exist"):
        desk.take(desk.downloads / "typo")
    with pytest.raises(BlattwerkError, match="same assignment"):
        desk.take(desk.put("a.zip", {ERIKA: b"x"}), worksheet=desk.worksheet((7, "Erika Müller", "", "-")))
    assert names(desk.take()) == []


@pytest.mark.parametrize(
    ("hand_ins", "answer"),
    [(["page 1", "upload 2", "page 1"], "1"), (["page 1", "draft 2"], "1"), (["draft 1", "draft 2"], "2")],
)
def test_the_sites_last_hand_in_counts_and_its_drafts_only_where_there_is_none(course, hand_ins, answer):
    for day, (how, value) in enumerate(map(str.split, hand_ins), 1):
        name = f"submissions/blatt1/site/s001/2027010{day}T225901.123456Z-{how}-0123456789ab.ipynb"
        course.put(name, course.notebook("s001", value))
    result = course.grade()
    assert (course.answers(result), result.held) == ({"s001": answer}, {})
    assert f"{result.chosen['s001'].time:%H:%M:%S}" == "23:59:01"


def test_a_download_cannot_pass_for_the_site(desk):
    name = "submissions/blatt1/site/s001/20270101T225901.123456Z-page-0123456789ab.ipynb"
    assert not desk.grade(desk.put("a.zip", {name: desk.notebook("s001")})).chosen["s001"].time
