import csv
import io
from fractions import Fraction

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from blattwerk.errors import BlattwerkError
from blattwerk.files.cell_edits import edit_csv
from blattwerk.files.tables import csv_bytes, protect, read_table, unprotect, xlsx_bytes

PEOPLE = [["001", "Müller, Erika"], ["002", "Groß; Max"]]


def read(tmp_path, data):
    (tmp_path / "t.csv").write_bytes(data)
    return read_table(tmp_path / "t.csv", ["id", "name"])


def body(table):
    return [[table.cell(row, table.column(name)) for name in ("id", "name")] for row in table.body()]


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_separator_encoding_titles_and_empty_rows_make_no_difference(tmp_path, separator, encoding):
    out = io.StringIO()
    rows = [["Liste, Stand: heute; ML"], [], [" ID", "NAME "], PEOPLE[0], ["", ""], PEOPLE[1], []]
    csv.writer(out, delimiter=separator).writerows(rows)
    assert body(read(tmp_path, out.getvalue().encode(encoding))) == PEOPLE


def test_a_workbooks_table_is_found_on_any_sheet_and_numbers_have_no_decimals(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet()
    for row in (["Title"], [None, "id", "name"], [None, 1234567, "A"], [None, "007", "B"]):
        sheet.append(row)
    book.save(tmp_path / "t.xlsx")
    assert body(read_table(tmp_path / "t.xlsx", ["id", "name"])) == [["1234567", "A"], ["007", "B"]]


def test_a_cell_merged_downwards_counts_in_each_row(tmp_path):
    book = openpyxl.Workbook()
    for row in (["id", "name"], [1, "A"], [2], [3]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(tmp_path / "t.xlsx")
    assert body(read_table(tmp_path / "t.xlsx", ["id"])) == [["1", "A"], ["2", "A"], ["3", ""]]


@pytest.mark.parametrize("saved", ["1234567.0", "1.234.567", "1 234 567,00", "'1234567", "１234567\0"])
def test_an_id_loses_what_a_spreadsheet_added(tmp_path, saved):
    assert read(tmp_path, f"id;name\n{saved};A".encode("utf-8-sig")).code(1, 0) == "1234567"


def test_a_far_off_cell_is_refused_before_it_takes_all_memory(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "id", "x"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(BlattwerkError, match="5,000,000 cells"):
        read_table(tmp_path / "t.xlsx", ["id"])


def test_filling_in_changes_only_the_given_cells(tmp_path):
    before = '\ufeffsep=;\r\nTitle\r\nid;name;grade\r\n  Points;;\r\n\r\n1;"=a;\nb";\r\n2;-\r\n'
    after = '\ufeffsep=;\r\nTitle\r\nid;name;grade\r\n  Points;;\r\n\r\n1;"=a;\nb";7,50\r\n2;-;0\r\n'
    assert read(tmp_path, before.encode()).filled({(4, 2): "7,50", (5, 2): "0"}) == after.encode()


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "no header row"),
        (b"1,Erika\n", "no header row"),
        (b"id,name\n1,Lee, Kim\n", "row 2 has more cells"),
        (b'id,name\n1,"Kim\n2,Max\n', "row 2: a double quote"),
        (b'id,name\n1,"Kim\n2,"Max"\n3,"Ana\n', "row 2: a double quote"),
        (b"id,name,Name\n1,a,b\n", "'name' and 'Name'"),
        (b"PK\x03\x04cut", "cannot be read as a workbook"),
    ],
)
def test_a_bad_table_names_its_fault(tmp_path, data, cause):
    with pytest.raises(BlattwerkError, match=cause):
        body(read(tmp_path, data))


ROW = ["00123", "=1+1", "@x", "-2+3", " +1", "-2.5", "8/3", 7, Fraction(-3, 2), None]


def test_csv_holds_no_formula_and_keeps_numbers():
    assert csv_bytes([ROW]).decode("utf-8-sig") == "00123,'=1+1,'@x,'-2+3,' +1,-2.5,8/3,7,-1.5,\r\n"


def test_xlsx_keeps_text_as_text_and_numbers_as_numbers():
    data = xlsx_bytes([ROW])
    book = openpyxl.load_workbook(io.BytesIO(data))
    assert [cell.value for cell in book.active[1]] == [*ROW[:-2], -1.5]
    assert "".join(cell.data_type for cell in book.active[1]) == "sssssssnn"
    assert (data, book.properties.modified.year) == (xlsx_bytes([ROW]), 2000)


@given(st.text("'=+-@ \t\n0123/,.a"))
def test_protected_text_reads_back_and_starts_no_formula(text):
    assert unprotect(protect(text)) == text
    assert not protect(text).lstrip().startswith(("=", "+", "@"))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_an_edited_cell_is_written_in_the_encoding_of_its_file(encoding):
    edited = edit_csv("Name;Note\nMüller;\n".encode(encoding), ";", {(1, 1): "Genügend"})
    assert edited == "Name;Note\nMüller;Genügend\n".encode(encoding)
