"""Who gets in, and what reaches their browser."""

import re

import pytest
from school import LECTURE
from visitors import DUE, Visitor, configure, links, previews_of, words

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.course import Course
from blattwerk.portal import limits
from blattwerk.portal.app import application
from blattwerk.portal.link_delivery import link_letters
from blattwerk.portal.site import Site


def test_the_table_of_links_is_private_and_stays_the_same(school):
    first = links(school, "https://example.org/ml/")
    table = school.root / "exports" / "links.csv"
    assert table.read_text(encoding="utf-8-sig").splitlines()[0] == "id,name,email,link"
    assert all(re.fullmatch(r"https://example.org/ml/enter/\w{32}", link) for link in first.values())
    assert len(set(first.values())) == 4
    assert links(school, url="") == first
    assert table.stat().st_mode & 0o077 == (school.root / "site").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(("url", "replace"), [("", ()), ("example.org", ()), ("https://a.org", ["s9"])])
def test_a_bad_address_or_id_is_refused(school, url, replace):
    with pytest.raises(BlattwerkError, match=r"--url|no id in the roster"):
        links(school, url, replace)


def test_a_replaced_link_ends_its_sessions_and_no_other(school, app, visit):
    old, first, second = links(school), visit("s1"), visit("s2")
    new = links(school, replace=["s1"])
    assert {who for who in old if old[who] != new[who]} == {"s1"}
    assert (first.open().status_code, second.open().status_code) == (403, 200)
    assert Visitor(app, old["s1"]).entered.status_code == 403
    assert Visitor(app, new["s1"]).open().status_code == 200


def test_each_letter_holds_its_students_link(school):
    with pytest.raises(BlattwerkError, match="export links"):
        link_letters(Course(school.root))
    exported = links(school)
    for letter in link_letters(Course(school.root)).letters:
        assert re.findall(r"http\S+", letter.body) == [exported[letter.student.id]]


def test_leaving_the_roster_or_the_staff_ends_access(school, visit):
    student, staff = visit("s3"), visit("staff")
    school.enrol(["s1", "s2"])
    configure(school, 'staff = ["Another"]\n')
    assert student.open().status_code == staff.get("/staff/").status_code == 403


def test_the_token_leaves_the_address_and_is_not_the_cookie(school, app):
    link = links(school)["s1"]
    response = app.test_client().get(link, headers={"X-Forwarded-Proto": "https"})
    assert (response.status_code, response.location) == (303, "/sheets/")
    assert response.headers["Referrer-Policy"] == "no-referrer"
    cookie = response.headers["Set-Cookie"]
    assert link[-32:] not in cookie
    assert {"Secure", "HttpOnly", "SameSite=Lax"} <= set(cookie.split("; "))


def test_a_student_reaches_no_classmates_things(school, visit):
    receipt = visit("s1").hand_in(q1_variance="123456").request.path
    other = visit("s2")
    assert "123456" not in other.open().text
    assert b'"s2"' in other.get("/sheets/b/files/b.ipynb").data
    for path in (receipt, f"{receipt}/notebook", "/sheets/b/files/..%2Fs1%2Fb.ipynb", "/sheets/..%2Fcourse"):
        assert other.get(path).status_code == 404


@pytest.mark.parametrize("opens", ["", "opens = 2039-01-01\n"])
def test_a_sheet_that_is_not_open_is_neither_listed_nor_served(school, visit, opens):
    (student := visit("s1")).open()
    school.set(opens + LECTURE)
    assert "No sheet is open" in words(student.get("/"))
    assert {student.get(path).status_code for path in ("/sheets/b", "/sheets/b/files/b.ipynb")} == {404}
    assert student.type(q1_variance="1").status_code == 404


@pytest.mark.parametrize(
    ("headers", "fields"),
    [
        ({"Sec-Fetch-Site": "cross-site"}, {}),
        ({"Sec-Fetch-Site": "same-site"}, {}),
        ({"Origin": "http://localhost:81"}, {}),
        ({}, {"csrf": "wröng"}),
    ],
)
def test_a_form_from_another_site_is_refused(school, visit, headers, fields):
    (student := visit("s1")).open()
    assert student.post("/sheets/b", headers, q1_variance="1", **fields).status_code == 403
    assert not (school.root / "submissions").exists()


def test_right_and_wrong_answers_look_alike_before_release(school, visit):
    def seen(student, answer):
        visitor = visit(student)
        receipt = visitor.hand_in(q1_mean_prediction=answer)
        school.grade()
        preview = previews_of(visitor.type(q1_mean_prediction=answer))["q1_mean_prediction"]
        assert visitor.get("/sheets/b/feedback").status_code == 404
        pages = preview + receipt.text + visitor.open().text + visitor.get("/").text
        pages = re.sub(r"[0-9a-f]{10,}|\d\d:\d\d:\d\d|s[12]\b", "", pages)
        return pages.replace(answer, "")

    assert seen("s1", "4.000").replace("4.000", "") == seen("s2", "9.000")
    assert "8/3" not in visit("s1").open().text


def test_a_students_text_stays_text(school, visit):
    text = '"><script>alert(1)</script>'
    school.write("roster.csv", "id,name\ns1,<b>Invented</b>\n")
    student = visit("s1")
    pages = [
        student.hand_in(q1_variance=text),
        student.open(),
        visit("staff").get("/staff/sheets/b/students"),
    ]
    assert text in words(pages[0])
    assert not any("<script>" in page.text or "<b>Invented" in page.text for page in pages)


def test_a_flood_from_one_student_slows_no_other(visit):
    first, second = visit("s1"), visit("s2")
    statuses = [first.post("/sheets/b/upload").status_code for _ in range(limits.HAND_IN_ATTEMPTS + 10)]
    assert (statuses[0], statuses[-1]) == (422, 429)
    assert second.hand_in(q1_variance="1").status_code == 200


def test_processor_time_is_owed_until_it_has_been_refilled(monkeypatch):
    monkeypatch.setattr(limits, "monotonic", lambda: now)
    now, rate = 0, limits.Rate(10)
    rate.charge("s1", 15)
    assert (rate.allows("s1", 0), rate.allows("s2", 0)) == (False, True)
    now = 31
    assert rate.allows("s1", 0)


def test_below_a_path_every_address_stays_below_it(school, visit):
    page = visit("s1").client.get("/sheets/b", headers={"X-Forwarded-Prefix": "/ml"})
    assert set(re.findall(r'(?:href|src|action|draft)="(/\w*)', page.text)) == {"/ml"}


def test_a_typo_in_the_course_stops_no_hand_in(school, visit):
    (student := visit("s1")).open()
    school.set(f"{DUE}oops\n{LECTURE}")
    configure(school, "oops\n")
    assert "This hand-in counts" in words(student.hand_in(q1_variance="1"))


def test_signing_out_ends_a_copy_of_the_cookie_for_good_and_no_other_session(school, app):
    first, second = (Visitor(app, links(school)["s1"]) for _ in range(2))
    cookie = {"Cookie": first.entered.request.headers["Cookie"]}
    assert app.test_client(use_cookies=False).get("/sheets/", headers=cookie).status_code == 200
    first.post("/leave")
    restarted = application(Site(school.root))
    for each in (app, restarted):
        assert each.test_client(use_cookies=False).get("/sheets/", headers=cookie).status_code == 403
    assert second.open().status_code == 200


def test_signed_out_pages_speak_the_last_students_language_or_else_the_browsers(school, app):
    school.write("roster.csv", "id,name,language\ns1,A,de\n")
    (student := Visitor(app, links(school)["s1"])).post("/leave")
    assert "nicht angemeldet" in words(student.open())
    for wanted, said in {"de-CH, en;q=0.5": "nicht angemeldet", "fr": "not signed in"}.items():
        assert said in words(app.test_client().get("/sheets/", headers={"Accept-Language": wanted}))
