from datetime import UTC, datetime

import pytest

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.events import (
    EventReader,
    Extension,
    GaveUp,
    Reply,
    read_events,
    record_events,
)

TIME = datetime(2027, 1, 15, tzinfo=UTC)
FIRST = Extension(time=TIME, by="Ada", students=("s1", "s2"), until=TIME, reason="krank\nmit Attest")
SECOND = GaveUp(time=TIME.replace(day=1), by="s2", students=("s2",))


def test_events_keep_their_order_and_an_open_reader_sees_new_ones(tmp_path):
    reader = EventReader(tmp_path, "b")
    assert reader.read().all == ()
    for event in (FIRST, SECOND):
        record_events(tmp_path, "b", event)
        assert reader.read().all[-1] == event
    assert reader.read().about(["s2", "s1"]) == [FIRST, SECOND]
    assert (reader.read().about(["s1"]), reader.read().of_kind(GaveUp)) == ([FIRST], [SECOND])
    assert (tmp_path / "events/.gitignore").read_text() == "*\n"


def test_a_line_that_a_crash_cut_off_anywhere_loses_no_other(tmp_path):
    record_events(tmp_path, "b", FIRST)
    line = (path := tmp_path / "events/b.jsonl").read_bytes()
    for length in range(1, len(line) - 1):
        path.write_bytes(line + line[:length] + b"\n")
        assert read_events(tmp_path, "b").all == (FIRST,)
    path.write_bytes(line + line[:30])
    record_events(tmp_path, "b", SECOND)
    assert read_events(tmp_path, "b").all == (FIRST, SECOND)


@pytest.mark.parametrize("end", [b"-", b"-1."])
def test_a_line_that_was_cut_off_within_a_number_loses_no_other(tmp_path, end):
    record_events(tmp_path, "b", FIRST, Reply(time=TIME, by="Ada", variable="q1_a", points=-1.5, text=""))
    data = (path := tmp_path / "events/b.jsonl").read_bytes()
    path.write_bytes(data.partition(b"-1.5")[0] + end)
    assert read_events(tmp_path, "b").all == (FIRST,)


def test_an_unknown_kind_is_refused_and_not_passed_over(tmp_path):
    record_events(tmp_path, "b", FIRST)
    (path := tmp_path / "events/b.jsonl").write_bytes(path.read_bytes().replace(b"extension", b"pardon"))
    with pytest.raises(BlattwerkError, match="damaged or from a newer"):
        read_events(tmp_path, "b")
