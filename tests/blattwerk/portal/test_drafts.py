from datetime import UTC, datetime, timedelta

from blattwerk.portal.drafts import COMPACT_BYTES, DraftEntry, read_draft, save_draft


def save(root, student, variable, text, second):
    time = datetime(2040, 1, 1, tzinfo=UTC) + timedelta(seconds=second)
    save_draft(root, "b", student, {variable: DraftEntry((text,), text, "", time, student)})


def texts(root, *team):
    return {variable: entry.text for variable, entry in read_draft(root, "b", team).items()}


def test_a_long_evening_of_typing_keeps_every_part_and_a_small_file(tmp_path):
    save(tmp_path, "s1", "first", "kept\n", 0)
    for second in range(1, 400):
        save(tmp_path, "s1", "second", str(second), second)
    assert texts(tmp_path, "s1") == {"first": "kept\n", "second": "399"}
    assert sum(path.stat().st_size for path in tmp_path.rglob("*.jsonl")) <= COMPACT_BYTES


def test_a_save_that_was_cut_off_loses_no_other(tmp_path):
    for second, variable in enumerate("ab"):
        save(tmp_path, "s1", variable, "ü", second)
    (path,) = tmp_path.rglob("*.jsonl")
    path.write_bytes(path.read_bytes()[:-20])
    save(tmp_path, "s1", "c", "3", 2)
    assert texts(tmp_path, "s1") == {"a": "ü", "c": "3"}


def test_a_teams_draft_has_each_parts_latest_entry(tmp_path):
    for second, (student, variable) in enumerate([("s1", "a"), ("s2", "a"), ("s2", "b"), ("s1", "b")]):
        save(tmp_path, student, variable, student, second)
    assert texts(tmp_path, "s1", "s2") == {"a": "s2", "b": "s1"}
