"""Two pages change one part. Nothing that either typed is lost."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from blattwerk.kinds import Editor, Grid, Line, Options
from blattwerk.portal.draft_merge import Edit, Seen, apply_edit, merge, merge_lines
from blattwerk.portal.drafts import DraftEntry
from blattwerk.portal.forms import Field


def field(widget):
    return Field("q1_a", "1 a)", "", widget, {}, tuple("ABC"), "")


def applied(widget, start, *edits):
    """Each edit is the values, the page, its count of edits, and what it started from."""
    entry = DraftEntry(start, "", "", datetime(2040, 1, 1, tzinfo=UTC), "s1")
    for values, page, count, base in edits:
        new = apply_edit(field(widget), entry, Edit(values, Seen(base, 0, page, count), page))
        entry = new if new == entry else replace(new, version=entry.version + 1)
    return entry.values, [rival.values for rival in entry.rivals]


@pytest.mark.parametrize(
    ("widget", "base", "saved", "sent", "merged"),
    [
        (Grid(2, 1), ("", ""), ("1", ""), ("", "2"), ("1", "2")),
        (Grid(2, 1), ("", ""), ("1", "2"), ("", "3"), None),
        (Editor("python"), ("x",), ("class A: ...",), ("x ",), ("class A: ...",)),
        (Editor("python"), ("a\nb\nc",), ("A\nb\nc",), ("a\nb\nC\nD",), ("A\nb\nC\nD",)),
        (Editor("prose"), ("a",), ("a\nb",), ("a\nc",), None),
        (Line(), ("1",), ("2",), ("3",), None),
        (Line(), ("1",), ("2",), ("",), ("2",)),
        (Options(True), (), ("A",), ("B",), None),
    ],
)
def test_changes_merge_unless_they_touch_the_same_place(widget, base, saved, sent, merged):
    assert merge(field(widget), base, saved, sent) == merge(field(widget), base, sent, saved) == merged


@given(st.lists(st.tuples(*[st.sampled_from(["keep", "keep", "drop", "change", "add"])] * 2), max_size=8))
def test_merged_lines_hold_all_that_either_side_wrote_and_nothing_that_it_removed(steps):
    def side(who):
        lines = (
            {"keep": [f"{n}"], "drop": [], "change": [f"{n}/{who}"], "add": [f"{n}", f"{n}/{who}"]}[step[who]]
            for n, step in enumerate(steps)
        )
        return [line for each in lines for line in each]

    base, one, other = [str(n) for n in range(len(steps))], side(0), side(1)
    if (merged := merge_lines(base, one, other)) is None:
        assert base not in (one, other)
    else:
        assert sorted(merged) == sorted(({*one, *other} - {*base}) | ({*one} & {*other}))
        assert all(
            [line for line in merged if line in each] == [x for x in each if x in merged]
            for each in (one, other)
        )


def test_a_page_that_missed_its_confirmation_does_not_conflict_with_itself():
    assert applied(Line(), ("",), (("1",), "a", 1, ("",)), (("12",), "a", 2, ("",))) == (("12",), [])
    assert applied(Line(), ("",), (("1",), "a", 1, ("",)), (("",), "a", 2, ("",))) == (("",), [])


def test_nor_does_it_erase_what_its_last_edit_was_merged_with():
    blank = ("", "")
    edits = (("1", ""), "a", 1, blank), (("", "2"), "b", 1, blank), (("", "23"), "b", 2, blank)
    assert applied(Grid(2, 1), blank, *edits) == (("1", "23"), [])


def test_a_request_that_was_overtaken_changes_nothing():
    assert applied(Line(), ("",), (("12",), "a", 2, ("",)), (("1",), "a", 1, ("",))) == (("12",), [])


def test_a_page_that_goes_on_typing_has_one_rival():
    edits = (("9",), "a", 1, ("",)), (("1",), "b", 1, ("",)), (("12",), "b", 2, ("",))
    assert applied(Line(), ("",), *edits) == (("9",), [("12",)])
