"""`@exercise.file()`: photos and PDFs, added on the site or pasted into the notebook, reach the TA."""

import base64
import io
import re

import pytest
from every_kind import install
from PIL import Image
from school import insert, new_cell, strip
from visitors import DUE, words

from blattwerk.grader.review.cards import card
from blattwerk.grader.review.records import ReviewRecords
from blattwerk.grader.status import SheetRecords
from blattwerk.kinds import Upload

PDF = b"%PDF-1.4\ninvented\n%%EOF\n"


def picture(colour, format="PNG", size=(40, 20), **options):
    Image.new("RGBA" if format == "PNG" else "RGB", size, colour).save(
        file := io.BytesIO(), format, **options
    )
    return file.getvalue()


@pytest.fixture
def name(school):
    install(school, ["file", "text"])
    return next(variable for variable in school.parts("s1") if variable.endswith("sketch"))


def add(student, name, *files):
    student.open()
    return student.save(**{f"file-{name}": [(io.BytesIO(each), "IMG 1.dat") for each in files]})


def seen_by_ta(school, visit, name):
    school.grade()
    records = ReviewRecords(SheetRecords(*school.open()))
    ids = card(records, [records.state.slot("s1", name)]).documents
    return [visit("staff").get(f"/staff/sheets/b/files/{id}/view").data for id in ids]


def pasted(school, name, content):
    notebook = school.notebook()
    cell = next(each for each in notebook["cells"] if f"<!-- {name} -->" in "".join(each["source"]))
    cell["source"] = "".join(cell["source"]) + "![image.png](attachment:image.png)"
    cell["attachments"] = {"image.png": {"image/png": base64.b64encode(content).decode()}}
    return notebook


@pytest.mark.slow
def test_a_photo_arrives_upright_scaled_and_without_metadata_and_a_pdf_unchanged(school, visit, name):
    (exif := Image.Exif()).update({0x0112: 6, 0x010F: "Invented camera"})
    student = visit("s1")
    page = add(student, name, picture("red", "JPEG", (4800, 2400), exif=exif), picture("blue"), PDF)
    addresses = re.findall(r'href="([^"]*/added/[^"]*)"', page.text)
    assert [visit(who).get(addresses[0]).status_code for who in ("s1", "s2")] == [200, 404]
    assert student.get(addresses[2]).data == PDF
    student.post("/sheets/b", remove=re.findall(r'name="remove" value="([^"]*)"', page.text)[1])
    assert student.hand_in().text.count('src="data:image/jpeg') == 1
    photo, pdf = seen_by_ta(school, visit, name)
    assert (Image.open(io.BytesIO(photo)).size, b"Invented camera" in photo, pdf) == (
        (1200, 2400),
        False,
        PDF,
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ([b"<svg><script/></svg>"], "not a whole JPEG"),
        ([picture("red", "JPEG", (400, 400))[:900]], "not a whole JPEG"),
        ([PDF[:-7]], "not a whole JPEG"),
        ([PDF + bytes(Upload.most_mb * 2**20) + PDF], "10 files with 10 MB"),
        ([PDF + b"%d" % n for n in range(Upload.most_files + 1)], "10 files with 10 MB"),
    ],
    ids=["svg", "cut photo", "cut pdf", "large", "many"],
)
def test_what_cannot_be_added_is_refused_with_the_cause(visit, name, files, cause):
    response = add(visit("s1"), name, *files)
    response.request.input_stream.close()
    assert cause in words(response) and 'name="remove"' not in response.text


@pytest.mark.slow
@pytest.mark.parametrize("editor", ["jupyter", "colab", "code", "stripped"])
def test_a_picture_in_the_notebook_is_found_however_the_editor_saved_it(school, visit, name, editor):
    content = picture("red")
    encoded = base64.b64encode(content).decode()
    shown = {"output_type": "display_data", "data": {"image/png": encoded}, "metadata": {}}
    added = {
        "colab": new_cell(f"![](data:image/png;base64,{encoded})", "markdown"),
        "code": new_cell("Image('a.png')") | {"outputs": [shown]},
    }
    notebook = insert(school.notebook(), name, added[editor], after=True) if editor in added else None
    notebook = notebook or pasted(school, name, content)
    visit("s1").upload(strip(notebook) if editor == "stripped" else notebook)
    assert seen_by_ta(school, visit, name) == [content]
    assert [part.verdict for part in school.grade().results.students["s1"].parts.values()] == [
        "review",
        "blank",
    ]


@pytest.mark.slow
def test_an_untouched_part_is_blank_and_a_mere_name_is_told_and_goes_to_a_person(school, visit, name):
    assert school.result(school.notebook()).parts[name].verdict == "blank"
    notebook = school.notebook(**{name: '"scan.pdf"'})
    assert "No picture or PDF is saved" in words(visit("s1").upload(notebook))
    assert school.result(notebook).parts[name].verdict == "review"


@pytest.mark.slow
def test_a_file_added_on_the_site_replaces_the_pasted_one(school, visit, name):
    (student := visit("s1")).upload(pasted(school, name, picture("red")))
    add(student, name, PDF)
    student.hand_in()
    assert seen_by_ta(school, visit, name) == [PDF]


@pytest.mark.slow
def test_another_picture_under_the_same_name_is_new_work_with_its_own_time(school, visit, name, clock):
    sheet = (school.root / "sheets" / "b.toml").read_text(encoding="utf-8")
    school.write("sheets/b.toml", sheet.replace(DUE, f"{DUE}late = {{ per_day = 0.25 }}\n"))
    for time, colour in (("2040-01-15T08:00", "red"), ("2040-01-16T08:00", "blue")):
        clock(time)
        visit("s1").open()
        visit("s1").upload(pasted(school, name, picture(colour)))
    assert seen_by_ta(school, visit, name) == [picture("blue")]
    assert school.grade().results.students["s1"].days_late == 1
