import csv
import io

import openpyxl
import pytest
import xlrd
import xlwt

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.grade_scale import Codes, GradeScale
from blattwerk.grader.exam.grades import ExamGrade
from blattwerk.grader.exam.office import fill_office_file

CLASS = {
    "0300001": ExamGrade("Invented 1", "graded", "3,7"),
    "300002": ExamGrade("Invented 2", "absent"),
    "300003": ExamGrade("Invented 3", "open"),
    "300004": ExamGrade("Invented 4", "cheated"),
    "300005": ExamGrade("Invented 5", "graded", "1,0"),
    "300006": ExamGrade("Invented 6", "graded", "2,0"),
}
LISTED = [300001, 300002, 300003, 300004, 300005, 399999]


def fill(data, scale=None):
    return fill_office_file(data, "office", CLASS, scale or GradeScale())


def his_rows(id, grade, old=(None,) * 6):
    yield from (
        ["Invented exam"],
        [],
        ["EXAM_CHECK_TOKEN", "00ff"],
        ["startHISsheet", None, None, "endHISsheet"],
    )
    yield ["Nachname", id, grade, "LockVersion"]
    yield from (["Müller", number, held, "a=1,"] for number, held in zip(LISTED, old, strict=True))
    yield from (["endHISsheet"], ["Checked", 300006])


def his_in_one(**options):
    book = openpyxl.Workbook()
    book.active.append(["Notes come first"])
    sheet = book.create_sheet("Noten")
    for row in his_rows("Matrikelnummer", "Leistung", **options):
        sheet.append(row)
    sheet.column_dimensions["D"].hidden = True
    sheet["C6"].number_format = "0.0"
    book.save(file := io.BytesIO())
    return file.getvalue()


def cells_of(data):
    book = xlrd.open_workbook(file_contents=data) if data[:2] != b"PK" else None
    if book:
        return [[cell or None for cell in book.sheet_by_index(0).row_values(row)] for row in range(13)]
    return [list(row) for row in openpyxl.load_workbook(io.BytesIO(data))["Noten"].values]


def with_grades(rows, grades):
    for row, grade in zip(rows[5:], grades, strict=False):
        row[2] = grade
    return rows


def test_hisinone_gains_its_grades_as_numbers_and_keeps_all_else():
    filled = fill(before := his_in_one())
    assert cells_of(filled.data) == with_grades(cells_of(before), [3.7, "NE", None, "TA", 1])
    sheet = openpyxl.load_workbook(io.BytesIO(filled.data))["Noten"]
    assert sheet.column_dimensions["D"].hidden
    assert sheet["C6"].number_format == "0.0"


def test_everyone_on_one_list_only_is_named():
    filled = fill(his_in_one())
    assert (filled.system, filled.written) == ("HISinOne", 4)
    assert (filled.only_in_file, filled.only_in_course) == (["399999 (Müller)"], ["300006 (Invented 6)"])


def test_an_earlier_grade_is_replaced_and_a_remark_of_the_office_stays():
    filled = fill(his_in_one(old=[4, "RT", 2.3, "TA", 1, 5]))
    assert [row[2] for row in cells_of(filled.data)[5:11]] == [3.7, "RT", 2.3, "TA", 1, 5]
    assert filled.replaced == ["0300001 (Invented 1): 4 is now 3.7"]
    assert filled.kept == ["300002 (Invented 2): RT, and not NE"]
    assert filled.stale == ["300003 (Invented 3): 2.3"]


def test_qis_gets_hundredths_and_the_sheets_own_codes():
    book = xlwt.Workbook()
    sheet, bold = book.add_sheet("First Sheet"), xlwt.easyxf("font: bold on")
    for row, values in enumerate(his_rows("mtknr", "bewertung")):
        for column, value in enumerate(values):
            sheet.write(row, column, value, bold)
    book.save(file := io.BytesIO())
    filled = fill(file.getvalue(), GradeScale(codes=Codes(absent="NAN")))
    assert cells_of(filled.data) == with_grades(cells_of(file.getvalue()), [370, "NAN", None, "TA", 100])
    after = xlrd.open_workbook(file_contents=filled.data, formatting_info=True)
    assert after.font_list[after.xf_list[after.sheet_by_index(0).cell_xf_index(5, 2)].font_index].bold


def tum(grades, encoding, end, **dialect):
    rows = [["REGISTRATION_NUMBER", "REMARK", "GRADE", "Information"]]
    rows += [[f"0{id}", 'a; "b"\nc', grade, "Prüfung"] for id, grade in zip(LISTED, grades, strict=True)]
    csv.writer(text := io.StringIO(), delimiter=";", lineterminator=end, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "cp852", "utf-16"])
@pytest.mark.parametrize(("end", "quoting"), [("\n", csv.QUOTE_ALL), ("\r\n", csv.QUOTE_MINIMAL)])
def test_tumonline_changes_in_no_byte_but_the_grades(encoding, end, quoting):
    after = tum(["3.7", "X-5.0", "", "U-5.0", "1.0", ""], encoding, end, quoting=quoting)
    assert fill(tum([""] * 6, encoding, end, quoting=quoting)).data == after


def test_a_row_that_ends_early_is_filled_too():
    before = b"sep=;\nMatrikelnummer;Status;Leistung\n300001\n300005;;"
    assert fill(before).data == b"sep=;\nMatrikelnummer;Status;Leistung\n300001;;3,7\n300005;;1,0"


@pytest.mark.parametrize("data", [b"id,name\n1,A\n", b"mtknr,name\n1,A\n", b""])
def test_another_table_is_refused_with_the_columns_that_are_known(data):
    with pytest.raises(BlattwerkError, match="mtknr and bewertung"):
        fill(data)
