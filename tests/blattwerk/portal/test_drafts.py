"""How drafts are stored."""

import json
from datetime import UTC, datetime, timedelta

from blattwerk.files import paths
from blattwerk.generator.course.roster import Student
from blattwerk.portal.drafts import COMPACT_BYTES, DraftEntry, read_draft, save_draft


def team(name, *ids):
    return [Student(id, "", team=name) for id in ids]


ALONE = team("", "s1")


def save(root, members, variable, text, second=0):
    time = datetime(2040, 1, 1, tzinfo=UTC) + timedelta(seconds=second)
    entry = DraftEntry((text,), text, "", time, members[-1].id)
    save_draft(root, "b", members, read_draft(root, "b", members), {variable: entry})


def texts(root, members):
    return {variable: entry.text for variable, entry in read_draft(root, "b", members).items()}


def test_a_long_evening_of_typing_keeps_every_part_and_a_small_file(tmp_path):
    save(tmp_path, team("A", "s1", "s2"), "first", "of the former team")
    save(tmp_path, ALONE, "first", "kept\n")
    for second in range(1, 400):
        save(tmp_path, ALONE, "second", str(second), second)
    assert texts(tmp_path, ALONE) == {"first": "kept\n", "second": "399"}
    assert texts(tmp_path, team("A", "s1")) == {"first": "of the former team"}
    assert max(path.stat().st_size for path in tmp_path.rglob("*.jsonl")) <= COMPACT_BYTES


def test_a_save_that_was_cut_off_loses_no_other(tmp_path):
    for variable in "ab":
        save(tmp_path, ALONE, variable, "ü")
    (path,) = tmp_path.rglob("*.jsonl")
    path.write_bytes(path.read_bytes()[:-20])
    save(tmp_path, ALONE, "c", "3")
    assert texts(tmp_path, ALONE) == {"a": "ü", "c": "3"}


def test_the_later_save_counts_even_if_the_clock_was_set_back(tmp_path):
    save(tmp_path, ALONE, "a", "older", 100)
    save(tmp_path, ALONE, "a", "newer", 0)
    assert texts(tmp_path, ALONE) == {"a": "newer"}


def test_when_a_student_changes_teams_each_team_keeps_its_draft(tmp_path):
    save(tmp_path, team("B", "s3"), "a", "of B")
    save(tmp_path, team("A", "s1", "s2"), "a", "of A")
    save(tmp_path, team("A", "s1", "s2"), "b", "of A")
    assert texts(tmp_path, team("A", "s1")) == {"a": "of A", "b": "of A"}
    assert texts(tmp_path, team("B", "s2", "s3")) == {"a": "of B"}
    assert texts(tmp_path, team("C", "s2", "s4")) == {}


def test_a_team_that_is_renamed_keeps_its_draft(tmp_path):
    save(tmp_path, team("A", "s1", "s2"), "a", "1")
    save(tmp_path, team("Alpha", "s1", "s2"), "b", "2")
    assert texts(tmp_path, team("Alpha", "s1", "s2")) == {"a": "1", "b": "2"}


def test_a_teams_draft_of_format_1_opens_whole_and_goes_on(tmp_path):
    (folder := paths.drafts_folder(tmp_path, "b")).mkdir(parents=True)
    for id, minutes in {"s1": {"a": 1, "b": 4}, "s2": {"a": 2, "b": 3}}.items():
        entry = {"values": [id], "text": id, "stamps": "", "student": id}
        entries = {name: entry | {"time": f"2041-01-01T00:0{n}:00Z"} for name, n in minutes.items()}
        (folder / f"{id}.jsonl").write_text(json.dumps({"format": 1, "entries": entries}), encoding="utf-8")
    members = team("A", "s1", "s2")
    assert texts(tmp_path, members) == {"a": "s2", "b": "s1"}
    save(tmp_path, members, "b", "new")
    assert texts(tmp_path, members) == {"a": "s2", "b": "new"}
