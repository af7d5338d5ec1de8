import io

import numpy as np
import pytest
from exam_hall import Hall
from PIL import Image
from pypdf import PdfReader
from scanner import saved, scan
from school import LECTURE
from visitors import Visitor, configure, links, words
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from blattwerk.files import dates
from blattwerk.generator.course.events import PageMissing, ShowExams
from blattwerk.grader.exam.exports import export_archive
from blattwerk.grader.exam.pictures import box_picture
from blattwerk.portal.exports import Exports
from blattwerk.workers import silent

pytestmark = pytest.mark.slow
HOMEWORK = (
    "opens = 2020-01-01\ndue = 2040-01-15\nlate = { per_day = 0.5 }\npaper = { room_mm = 0 }\n" + LECTURE
)


@pytest.fixture
def school(tmp_path, request):
    is_exam = "exam" in request.node.name
    return Hall(tmp_path / "course", **{} if is_exam else {"sheet": HOMEWORK}, language="en")


def photo(page, seed=0):
    return saved([scan(page, np.random.default_rng(seed), "photo").picture], "JPEG")


def upload(visitor, *photos, **fields):
    visitor.open("/sheets/b/paper")
    files = [FileStorage(io.BytesIO(data), f"{number}.jpg") for number, data in enumerate(photos, 1)]
    boundary, body = encode_multipart(visitor.form | fields | {"photos": files})
    kind = f"multipart/form-data; boundary={boundary}"
    return words(visitor.client.post("/sheets/b/paper", data=body, content_type=kind, follow_redirects=True))


def with_boxes(school, label):
    numbers = {box.page for box in school.printed[school.codes[label]].boxes}
    return [page for number, page in enumerate(school.pages(label), 1) if number in numbers]


def test_photos_count_page_by_page_and_a_new_one_replaces_the_old_at_the_cost_of_its_time(
    school, visit, clock
):
    ada, pages = visit("s1"), with_boxes(school, "s1")
    assert "/sheets/b/paper" in ada.open().text
    assert (
        "Invented s1" in PdfReader(io.BytesIO(ada.get("/sheets/b/paper/print").data)).pages[0].extract_text()
    )
    assert "are being read" in upload(ada, *map(photo, pages))
    assert school.grade().results.problems == []
    cut_out = box_picture(school.root, "b", school.paper("s1"), "q1_variance").jpeg
    assert Image.open(io.BytesIO(cut_out)).width == (12 + 70 + 12) * 6  # A photo's box gets wide margins.
    text = words(ada.open("/sheets/b/paper"))
    assert "Page 1 is there" in text and "another way" not in text
    ada.open()
    assert ada.save(q1_variance="1").status_code == 200
    assert school.read("s1", school.right("s1")).students["s1"].points == 6
    clock("2040-01-16T12:00")
    upload(ada, photo(pages[0], seed=1))
    assert not list(school.root.glob("submissions/b/site/s1/*.ipynb"))  # The draft is not collected.
    assert school.grade().results.problems == []
    assert school.read("s1", school.right("s1")).students["s1"].points == 3
    assert len(list(school.root.glob("submissions/b/site/s1/*.jpg"))) == len(pages) + 1


def test_a_photo_that_cannot_count_is_named_at_once(school, visit):
    ada, unread = visit("s1"), saved([Image.effect_noise((300, 400), 90)], "PNG")
    text = upload(ada, photo(school.pages("s2")[0]), unread, b"no picture", photo(school.pages("s1")[0]))
    assert "1.jpg : Not handed in. The page belongs to another" in text
    assert "2.jpg : Not handed in, since its code" in text
    assert "3.jpg : Not handed in. The file is no readable" in text
    assert "4.jpg" not in text
    upload(ada, unread, anyway="on")
    assert "No code was found" in school.grade().results.students["s1"].reason


def test_an_exam_is_on_the_site_only_for_its_inspection_and_only_for_its_writer(school, app):
    school.set("opens = 2020-01-01\n" + (school.root / "sheets" / "b.toml").read_text().split("\n", 1)[1])
    school.scan(school.pages("s1") + school.pages("s2"))
    school.give("s1", "s2")
    school.give("s2", "s1")
    school.read("s2", school.right("s2") | {"q1_variance": ""})
    ada, ben = (Visitor(app, links(school)[who]) for who in ("s1", "s2"))
    picture = f"/sheets/b/paper/pages/{school.paper('s2').pages[1].id}"
    addresses = [
        "/sheets/b",
        "/sheets/b/files/b.pdf",
        "/sheets/b/feedback",
        "/sheets/b/paper/marked",
        picture,
    ]
    assert {ada.get(address).status_code for address in addresses} == {404}
    school.decide(ShowExams, is_open=True)
    assert {ada.get(address).status_code for address in addresses} == {200}
    assert {ben.get(address).status_code for address in addresses[2:]} == {404}
    assert "still being marked" in words(ben.get("/sheets/b"))
    pdf = PdfReader(io.BytesIO(ada.get("/sheets/b/paper/marked").data))
    for text in (words(ada.open()), " ".join(pdf.pages[0].extract_text().split())):
        assert all(each in text for each in ("4 of 6 points", "Grade 3,0", "Not answered"))
    assert [len(page.images) for page in pdf.pages] == [0, 1, 1]
    assert ada.post("/sheets/b/paper", photos=(io.BytesIO(b"x"), "x.jpg")).status_code == 409


def test_the_inspection_of_an_exam_names_a_lost_page_and_shows_the_marks_of_its_boxes(school, app):
    school.scan(school.pages("s1")[:1])
    school.decide(PageMissing, paper=school.codes["s1"], page=2, is_empty=True)
    school.give("s1", "s1")
    school.decide(ShowExams, is_open=True)
    text = words(Visitor(app, links(school)["s1"]).open())
    assert "were counted as empty: 2." in text
    assert "1 c) Not answered 0 / 2" in text
    assert "There is no paper of yours" in words(Visitor(app, links(school)["s2"]).get("/"))


def test_a_mark_of_an_exam_is_objected_to_as_for_homework_and_keeps_the_grade_open(school, app):
    configure(school, "objection_days = 7\n")
    school.scan(school.pages("s1"))
    school.read("s1", school.right("s1") | {"q1_variance": "777"})
    school.decide(ShowExams, is_open=True)
    ada = Visitor(app, links(school)["s1"])
    ada.open("/sheets/b/feedback")
    ada.post("/sheets/b/objections", text="The box says 7/77.")
    course, sheet = school.open()
    assert [each.objection.variable for each in school.records().status("s1", dates.now()).disputes] == [
        "q1_variance"
    ]
    records, grades = Exports(course).exam_grades(sheet)
    assert grades["s1"].state == "open"
    listed = export_archive(records, grades, silent).listed
    assert listed["Written without a grade, which is still open"] == ["s1"]
    assert "The grade is not settled yet" in words(ada.open())
