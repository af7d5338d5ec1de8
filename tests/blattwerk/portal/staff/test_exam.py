"""Scans, boxes and grades on the staff's pages."""

import io
import re
import time
import tomllib
from html import unescape

import pytest
from exam_hall import EXAM, Hall
from PIL import Image, ImageDraw
from playwright.sync_api import expect
from quiz import install
from visitors import words

from blattwerk.demo.exam import scanned as scanned_stack
from blattwerk.portal.exports import Exports

pytestmark = pytest.mark.slow
SHEET = (
    EXAM.replace("room_mm = 0", "room_mm = 8") + "given = { f0 = 5, sigma2 = 2, predictions = [2, 4, 7] }\n"
)
SHEET += '[[exercise]]\nuse = "quiz"\nexplain = true\n'
WRITTEN = {
    "q1_mean_prediction": "13/3",
    "q1_variance": "19/3",
    "q1_expected_error": "79/9",
    "q2_primes": "A, C",
}


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    install(root := tmp_path_factory.mktemp("exam"))
    return Hall(root, SHEET, language="en")


@pytest.fixture
def school(printed, tmp_path):
    return printed.copy(tmp_path)


@pytest.fixture
def scanned(school):
    school.scan(school.pages("s1", WRITTEN) + school.pages("s2", {}))
    return school


def press(visitor, variable, action, text="", label="s1", seen=None, **more):
    """As the page's script does after a key."""
    code = visitor.school.codes[label]
    page = visitor.get(f"/boxes/{variable}?paper={code}")
    fields = {name: re.search(f'data-{name}="(.*?)"', page)[1] for name in ("csrf", "seen")}
    fields |= {"action": action, "text": text, **more} | ({"seen": seen} if seen else {})
    return visitor.client.post(visitor.whole(f"/boxes/{variable}/{code}"), data=fields)


def offered(visitor, variable, label="s1"):
    page = visitor.get(f"/boxes/{variable}?paper={visitor.school.codes[label]}")
    found = re.findall(r'data-key="(\w+)" data-action="(?:pick|confirm)" data-text="(.*?)"', page)
    return {key: unescape(text) for key, text in found}


def test_the_keys_offer_the_truth_the_mistakes_and_what_follows_from_earlier_boxes(scanned, visitor):
    assert {"r": "38/9", "a": "19/3"}.items() <= offered(visitor, "q1_variance").items()
    assert "f" not in offered(visitor, "q1_expected_error")
    assert "named mistake" in press(visitor, "q1_variance", "pick", "19/3").json["entry"]
    assert offered(visitor, "q1_expected_error")["f"] == "79/9"  # 4/9 + 19/3 + 2
    press(visitor, "q1_expected_error", "pick", "79/9")
    assert scanned.grade().results.students["s1"].parts["q1_expected_error"].verdict == "follow_through"


def test_ticks_and_empty_boxes_are_proposed_and_count_only_once_confirmed(scanned, visitor):
    assert offered(visitor, "q2_primes") == {"Enter": "A, C"}
    assert [offered(visitor, "q1_variance", label).get("Enter") for label in ("s1", "s2")] == [None, ""]
    assert scanned.grade().results.students["s1"].parts["q2_primes"].verdict == "review"
    press(visitor, "q2_primes", "confirm", "A, C")
    assert scanned.grade().results.students["s1"].parts["q2_primes"].answer == "A, C"


def test_the_next_screen_is_prepared_without_claiming_or_deciding_a_box(scanned, visitor):
    assert 'data-ahead="/staff/sheets/b/boxes/cover/ahead"' in visitor.get("/boxes/cover")
    assert visitor.open("/boxes/cover/ahead").status_code == 204
    for picture in scanned.root.glob("submissions/**/*.jpg"):
        picture.unlink()
    assert visitor.get("/boxes/q1_mean_prediction").count("data:image/jpeg") == 2
    assert visitor.open("/boxes/q1_variance").status_code != 200
    assert not scanned.paper("s1").readings


def test_beside_a_box_stand_its_working_and_the_whole_exercise_in_its_own_numbers(scanned, visitor):
    html = visitor.open(f"/boxes/q1_variance/{scanned.codes['s1']}").json["html"]
    own, _, others = html.partition("<details>")
    assert "data:image/jpeg" in own and "<mn>38</mn>" in own
    assert re.findall(r"<b>(\w)\)</b>", others) == [*"abde"]


def test_a_box_that_someone_else_has_entered_meanwhile_is_not_overwritten(scanned, visitor):
    seen = re.search(r'data-seen="(.*?)"', visitor.get(f"/boxes/q1_variance?paper={scanned.codes['s1']}"))[1]
    press(visitor, "q1_variance", "text", "19/3")
    assert press(visitor, "q1_variance", "text", "1", seen=seen).status_code == 409
    assert scanned.paper("s1").reading("q1_variance").text == "19/3"


def test_working_gets_points_by_the_rubric_and_they_follow_a_swapped_paper(scanned, visitor):
    assert "First enter what" in press(visitor, "q1_variance", "points", "1").json["entry"]
    for label in ("s1", "s2"):
        press(visitor, "q1_variance", "text", "777", label)
    rubric = press(visitor, "q1_variance", "points", "0,5", comment="Right approach").json["rubric"]
    press(visitor, "q1_variance", "rubric", re.search(r'data-letter="a" data-text="(.*?)"', rubric)[1], "s2")
    press(visitor, "q2_why", "points", "1")
    assert [each.parts["q1_variance"].points for each in scanned.grade().results.students.values()] == [
        0.5,
        0.5,
    ]
    assert visitor.get("/boxes/q1_variance?show=lost").count('class="box"') == 2
    assert "/scans/pictures/" in visitor.get("/answers/student/q2_why?at=s1")
    scanned.give("s1", "s2")
    students = scanned.give("s2", "s1").students
    assert [each.parts["q1_variance"].points for each in students.values()] == [0.5, 0.5]
    assert [each.parts["q2_why"].needs_a_person for each in students.values()] == [True, False]


def test_each_problem_with_a_page_is_settled_on_the_page_of_scans(school, visitor):
    first, second = school.pages("s1"), school.pages("s2")
    for top in (0, 1600):
        ImageDraw.Draw(first[1]).rectangle((0, top, 1240, top + 150), 90)
    school.scan(
        [*first, Image.new("L", (1240, 1754), 255), second[0], *second[2:], second[2], *school.pages("X1")]
    )
    page, problems = visitor.get("/scans"), {each.kind: each for each in school.records().papers.problems}
    assert 'name="label" list="everyone" value="s1"' in page
    assert all(each in page for each in ("Page 2 of s2 is missing", "Who wrote on X1?", "looks blank"))
    send = visitor.form("/scans")
    assert "fits no student" in words(send(action="give", paper=school.codes["X1"], who="Zebedee"))
    assert (
        send(action="place", scan=problems["unreadable"].pages[0].id, label="s1", number="99").status_code
        == 422
    )
    send(action="place", scan=problems["unreadable"].pages[0].id, label="s1", number="2")
    send(action="aside", scan=problems["blank"].pages[0].id)
    send(action="empty", page=f"{school.codes['s2']} 2")
    send(scan=problems["doubled"].pages[1].id, others="aside")
    send(action="give", paper=school.codes["X1"], who="Invented s2")
    assert school.grade().results.problems == []
    assert "could not be cut out" in visitor.get("/boxes/q1_variance")
    assert "Every page has its place" in visitor.get("/scans")
    send(action="restore", scan=problems["blank"].pages[0].id)
    assert len(school.grade().results.problems) == 1


def test_limits_are_tried_then_saved_in_the_sheet_and_give_the_grades(scanned, visitor):
    scanned.set(f"# Mine\n{SHEET}")
    scanned.grade()
    scanned.read("s1", {name: text for name, text in scanned.right("s1").items() if name.startswith("q1")})
    most = scanned.grade().results.students["s1"].max_points
    assert most == 14
    lower = [str(limit) for limit in range(80, 30, -5)]

    def trial(limits):
        return visitor.open("/grades/trial", query_string={"limit": limits}).json

    assert "1 (100 %)" in visitor.words("/grades")
    assert "0 (0 %)" in trial(lower)["html"]
    just_above = [*range(91, 42, -6), 42.9]  # 6 points are 42.86 %
    assert '<rect class="failing"' in trial(just_above)["html"]
    assert '<rect class=""' in trial([*just_above[:-1], 42.8])["html"]
    assert "Each grade needs a limit" in trial(lower[::-1])["error"]
    send = visitor.form("/grades")
    send(action="limits", limit=lower)
    assert send(action="limits", limit=lower).status_code == 409
    saved = (scanned.root / "sheets" / "b.toml").read_text(encoding="utf-8")
    assert "# Mine" in saved and "Invented TA" in saved
    assert tomllib.loads(saved)["grades"]["scale"]["4,0"] == 35
    send(action="cheated", who="s2")
    grades = Exports(scanned.open()[0]).exam_grades(scanned.open()[1])[1]
    assert [each.grade or each.state for each in grades.values()] == ["3,7", "cheated"]


def test_boxes_are_marked_by_keys_in_a_browser(scanned, serve, browser):
    with browser.new_context(viewport={"width": 1400, "height": 900}) as window:
        window.set_default_timeout(60_000)
        page = window.new_page()
        page.goto(serve()[1])
        page.goto(f"{page.url}/boxes")
        screens = {
            "cover": ["Shift+Enter"],
            "q1_mean_prediction": ["=", "ArrowRight", "Backspace", "4", "Enter", "Enter"],
            "q1_bias2": ["=", "1", ",", "5", "Enter", "Enter"],
            "q1_variance": ["Space", "Space", "7", "Enter", "ArrowLeft", "a", "n"],
        }
        for variable, keys in screens.items():
            page.wait_for_url(f"**/boxes/{variable}")
            expect(page.locator(".box.current")).to_be_visible()
            for key in [*keys, "Enter"]:
                page.keyboard.press(key)
        page.wait_for_url("**/boxes/q1_mse")
        page.goto(page.url.replace("q1_mse", "q2_primes"))
        for key in ("b", "Enter", "Enter", "Enter"):
            page.keyboard.press(key)
        page.wait_for_url("**/boxes/q1_mse")
    read = [
        {name: each.text for name, each in scanned.paper(label).readings.items()} for label in ("s1", "s2")
    ]
    assert read[0] == {
        "q1_mean_prediction": "13/4",
        "q1_bias2": "1,5",
        "q1_variance": "19/3",
        "q2_primes": "A, B, C",
    }
    assert read[1] == dict.fromkeys(read[0], "")
    assert scanned.paper("s2").is_confirmed


def test_an_uploaded_stack_is_read_and_each_page_about_it_opens(school, visitor):
    stack = io.BytesIO(scanned_stack(school.pages("s1")[:1], ""))
    job = visitor.form("/exchange", "/upload")(files=(stack, "stack.pdf")).location
    started = visitor.app.extensions["staff"].jobs[job.rpartition("/")[2]]
    while not (started.report or started.error):
        time.sleep(0.05)
    school.grade()
    assert "Page 2 of s1 is missing" in visitor.get("/scans")
    (file,) = re.findall(r"/files/(\w+)", visitor.get("/files?show=all"))
    assert "This scan has 1 page" in visitor.get(f"/files/{file}")
    for address in ("/students", "/students/s1", "/students/s1/feedback", "/answers/all/q1_variance"):
        assert "Invented s1" in visitor.get(address)


def test_the_unsigned_paper_of_someone_who_stayed_away_is_never_proposed_as_theirs(school, visitor):
    school.scan(school.pages("s1", {}) + school.pages("s2"))
    covers = visitor.get("/boxes/cover").split('class="box"')[1:]
    assert ['data-key="Enter"' in cover for cover in covers] == [True, False]
    assert 'class="entered"' in press(visitor, "cover", "unused", label="s2").json["entry"]
    assert school.grade().results.students["s2"].status == "missing"
