import tempfile
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from blattwerk.errors import BlattwerkError
from blattwerk.grader.overrides.override import Override
from blattwerk.grader.overrides.table import read_overrides, remove_overrides, set_overrides

HALF = Fraction(3, 2)


def write(root, text):
    path = root / "overrides/b.csv"
    path.parent.mkdir(exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return path


@pytest.mark.parametrize(
    "text",
    [
        "student,variable,points,comment,answer\ns1,q1,1.5,,",
        'student,variable,points\ns1,q1,"1,5"\ns1,q1,1.50',
        "Korrekturen\n\nPunkte;Student;Variable\n1,5; S1 ;q1\n;;\n",
        "student\tvariable\tpoints\ns1\tq1\t3/2",
    ],
)
def test_overrides_read_the_same_however_they_are_saved(tmp_path, text):
    write(tmp_path, text)
    assert read_overrides(tmp_path, "b", ["s1"]) == {("s1", "q1"): Override("s1", "q1", HALF)}


def test_no_file_or_an_empty_one_holds_no_overrides(tmp_path):
    assert read_overrides(tmp_path, "b") == {}
    write(tmp_path, "\ufeff\n")
    assert read_overrides(tmp_path, "b") == {}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("s1,q1,01. Mai", "row 2: the points '01. Mai'"),
        ("s1,q1,-1", "row 2: the points"),
        ("s1,q1,1/0", "row 2: the points"),
        ("s1,q1,,good", "row 2: the points"),
        ("s1,q1,1,5,good", "row 2: '1,5' could be one number or two cells"),
        ("s1,q1,1,5 gut gemacht", "row 2: '1,5 gut gemacht' could be one number or two cells"),
        ("s1,q1,1,5 gut,8/3", "row 2: '1,5 gut' could be one number or two cells"),
        ("s1,q1,0,25P.,", "Write 0.25 for the number"),
        (",q1,1", "row 2 needs both"),
    ],
)
def test_a_bad_row_is_named_and_the_file_is_left_alone(tmp_path, rows, cause):
    path = write(tmp_path, f"student,variable,points,comment,answer\n{rows}")
    before = path.read_bytes()
    with pytest.raises(BlattwerkError, match=cause):
        set_overrides(tmp_path, "b", [Override("s2", "q1", HALF)])
    assert path.read_bytes() == before


def test_rows_that_disagree_are_named_until_one_decision_replaces_them(tmp_path):
    write(tmp_path, "student,variable,points\ns1,q1,1\ns1,q1,2")
    with pytest.raises(BlattwerkError, match="row 3 disagrees with row 2"):
        read_overrides(tmp_path, "b")
    set_overrides(tmp_path, "b", [Override("s1", "q1", HALF)])
    assert read_overrides(tmp_path, "b")["s1", "q1"].points == HALF


def test_ids_get_back_the_zeros_that_a_spreadsheet_took(tmp_path):
    write(tmp_path, "student,variable,points\n123,q1,1\n7,q1,1")
    assert list(read_overrides(tmp_path, "b", ["00123", "07", "007"])) == [("00123", "q1"), ("7", "q1")]


@pytest.mark.parametrize("saved", ["8/3", "08. Mrz", "3-Aug", "08.03.2027", "2027-03-08", "8/3/2027"])
def test_an_answer_that_became_a_date_is_still_recognised(saved):
    override = Override("s1", "q1", HALF, answer=saved)
    assert override.is_about("8/3")
    assert not override.is_about("7/3")


def test_changes_keep_all_other_rows_and_columns(tmp_path):
    path = write(tmp_path, "Title\nStudent;Variable;Points;Who\ns1;q1;1;AB\ns2;q1;0,50;CD\ns3;q1;2;EF\n")
    set_overrides(
        tmp_path, "b", [Override("s1", "q1", HALF, "=good", "8/3"), Override("007", "q2", HALF, "", "")]
    )
    remove_overrides(tmp_path, "b", [("s3", "q1")])
    assert path.read_text("utf-8-sig").splitlines() == [
        "Title",
        "Student;Variable;Points;Who;comment;answer",
        "s1;q1;1,5;AB;'=good;'8/3",
        "s2;q1;0,50;CD",
        "'007;q2;1,5;;;'",
    ]


TEXT = st.text("'\",;\t\n =-015/aäπ≈", max_size=8) | st.text(
    st.characters(codec="utf-8", exclude_characters="\r")
)


@pytest.mark.slow
@settings(max_examples=200)
@given(st.lists(st.tuples(st.fractions(0, 100, max_denominator=64), TEXT, st.none() | TEXT), max_size=3))
def test_whatever_is_set_reads_back_exactly(decisions):
    overrides = [Override("007", f"q{at}", *decision) for at, decision in enumerate(decisions)]
    with tempfile.TemporaryDirectory() as folder:
        for override in overrides:
            set_overrides(Path(folder), "b", [override])
        assert list(read_overrides(Path(folder), "b").values()) == overrides


@pytest.mark.parametrize(
    ("headers", "cells"),
    [
        ("meant", "1,5"),
        ("", "1,5"),
        ("meant,", "0.5,1,5"),
        ("by,answer", "1,5,8/3"),
        ("note", "1,5"),
        ("note,answer", "1,5,8/3"),
        ("meant,note", "0.5,1,5"),
        ("most,comment", "1,5,2,\ns2,q1,0.5,2,"),
        ("most", "1,5\ns2,q1,0.5,"),
    ],
)
def test_decimals_after_an_unquoted_comma_never_pass_for_another_cell(tmp_path, headers, cells):
    write(tmp_path, f"student,variable,points,{headers}\ns1,q1,{cells}\n")
    with pytest.raises(BlattwerkError, match="'1,5' could be one number or two cells"):
        read_overrides(tmp_path, "b")


def test_a_whole_number_that_was_meant_is_written_so_that_it_reads_back(tmp_path):
    write(tmp_path, "student,variable,points,meant\n")
    set_overrides(tmp_path, "b", [override := Override("s1", "q1", Fraction(1), meant="5")])
    assert list(read_overrides(tmp_path, "b").values()) == [override]


def test_an_answer_is_the_same_in_either_spelling_of_an_umlaut():
    assert Override("s1", "q1", Fraction(1), answer="fu\u0308nf").is_about("fünf")


@pytest.mark.parametrize("cells", ['1,"2 Fehler",', "1,'2 Fehler,", "1, 2 Fehler,"])
def test_a_comment_that_surely_begins_with_a_number_stays_readable_when_the_table_is_saved(tmp_path, cells):
    write(tmp_path, f"student,variable,points,comment,answer\ns1,q1,{cells}\n")
    set_overrides(tmp_path, "b", [Override("s2", "q1", Fraction(1), "3 Fehler", "x", by="Invented TA")])
    rows = read_overrides(tmp_path, "b").values()
    assert [(row.points, row.comment, row.by) for row in rows] == [
        (1, "2 Fehler", ""),
        (1, "3 Fehler", "Invented TA"),
    ]


@pytest.mark.parametrize("own", ["2027-01-15", "15.01.2027", "10:30", "4711", "AB", "2"])
def test_an_own_column_after_the_points_stays_as_it_is_and_readable(tmp_path, own):
    path = write(tmp_path, f"student,variable,points,own\ns1,q1,1,{own}\ns2,q1,0.5,{own}\n")
    set_overrides(tmp_path, "b", [Override("s2", "q1", Fraction(2)), Override("s3", "q1", Fraction(0))])
    assert [row.points for row in read_overrides(tmp_path, "b").values()] == [1, 2, 0]
    assert [line.split(",")[3] for line in path.read_text().splitlines()] == ["own", own, own, ""]
