"""Each address with each role. An address that RULES lacks fails the first test: say whom it is for."""

import re

import pytest
from visitors import Visitor, configure, links

from blattwerk.portal.app import application
from blattwerk.portal.links import LocalUser
from blattwerk.portal.site import Site

ANYONE = {"nobody", "owner", "classmate", "lecturer", "ta"}
STUDENTS = {"owner", "classmate"}  # each sees their own
STAFF = {"lecturer", "ta"}
LAPTOP = set()  # only whoever started `review`

RULES = {
    "public.home": ANYONE,
    "public.enter": ANYONE,
    "public.asset": ANYONE,
    "lti.keys": ANYONE,
    "lti.login": ANYONE,
    "lti.launch": ANYONE,
    "student.overview": STUDENTS,
    "student.leave": STUDENTS,
    "student.download": STUDENTS,
    "student.receipt": STUDENTS,
    "student.handed_in": STUDENTS,
    "student.feedback": STUDENTS,
    "student.give_up": STUDENTS,
    "student.make_objection": STUDENTS,
    "student.sheet": STUDENTS,
    "student.submit": STUDENTS,
    "student.start": STUDENTS,
    "student.draft": STUDENTS,
    "student.upload": STUDENTS,
    "student.plot": STUDENTS,
    "student.added_file": STUDENTS,
    "student.paper": STUDENTS,
    "student.photos": STUDENTS,
    "student.to_print": STUDENTS,
    "student.marked_pdf": STUDENTS,
    "student.scan": STUDENTS,
    "practice.overview": STUDENTS,
    "practice.fresh": STUDENTS,
    "practice.exercise": STUDENTS,
    "practice.check": STUDENTS,
    "practice.preview": STUDENTS,
    "practice.download": STUDENTS,
    "staff.overview": STAFF,
    "staff.leave": STAFF,
    "staff.term.students": STAFF,
    "staff.term.student": STAFF,
    "staff.sheets.overview": STAFF,
    "staff.sheets.progress": STAFF,
    "staff.sheets.similar": STAFF,
    "staff.answers.first_open": STAFF,
    "staff.answers.answer": STAFF,
    "staff.rubric.rubric": STAFF,
    "staff.objections.objections": STAFF,
    "staff.objections.reply": STAFF,
    "staff.scans.scans": STAFF,
    "staff.scans.paper": STAFF,
    "staff.scans.picture": STAFF,
    "staff.scans.marked": STAFF,
    "staff.boxes.first_open": STAFF,
    "staff.boxes.part": STAFF,
    "staff.boxes.ahead": STAFF,
    "staff.boxes.box": STAFF,
    "staff.exam.grades": STAFF,
    "staff.exam.trial": STAFF,
    "staff.files.files": STAFF,
    "staff.files.file": STAFF,
    "staff.files.download": STAFF,
    "staff.files.view": STAFF,
    "staff.students.students": STAFF,
    "staff.students.student": STAFF,
    "staff.students.count_draft": STAFF,
    "staff.students.hand_in": STAFF,
    "staff.students.own_sheet": STAFF,
    "staff.students.feedback": STAFF,
    "staff.students.feedback_page": STAFF,
    "staff.term.grades": STAFF,
    "staff.term.links": LAPTOP,
    "staff.extensions.extensions": STAFF,
    "staff.report.report": STAFF,
    "staff.exchange.overview": STAFF,
    "staff.exchange.upload": STAFF,
    "staff.exchange.export": STAFF,
    "staff.exchange.nbgrader": LAPTOP,
    "staff.exchange.solutions": STAFF,
    "staff.exchange.stored": STAFF,
    "staff.exchange.job": STAFF,
    "staff.exchange.download": STAFF,
    "staff.uploads.piece": STAFF,
}
PRIVATE = "7654321"  # the owner's answer


def requests(app, values):
    """Each endpoint, address and method. Signing out comes last."""
    for rule in sorted(app.url_map.iter_rules(), key=lambda rule: rule.endpoint.endswith(".leave")):
        own = values | ({"id": values["file_id"]} if rule.endpoint.startswith("staff.files.") else {})
        path = rule.build({name: own.get(name, "1") for name in rule.arguments})[1]
        for method in sorted(rule.methods - {"OPTIONS"}):
            yield rule.endpoint, path, method


@pytest.fixture
def values(school, visit):
    """What an address needs to name the owner's things, whose hand-in is marked."""
    configure(school, 'staff = ["lecturer"]\n[groups]\nA = "ta"\n')
    school.write("roster.csv", "id,name,group\ns1,Invented,A\ns2,Invented,A\ns3,Invented,B\n")
    code = visit("s1").hand_in(q1_variance=PRIVATE).request.path.rpartition("/")[2]
    school.grade()
    (file,) = re.findall(r"/files/(\w+)", visit("ta").get("/staff/sheets/b/files?show=all").text)
    found = dict.fromkeys(("name", "sheet"), "b") | dict.fromkeys(("id", "student"), "s1")
    found |= {"code": code, "file_id": file, "file": "b.ipynb", "variable": "q1_variance"}
    return found | {"scope": "all", "suffix": "csv", "seed": "0" * 12, "token": links(school)["s3"][-32:]}


def test_every_address_has_a_rule(app):
    assert {rule.endpoint for rule in app.url_map.iter_rules()} == RULES.keys()


@pytest.mark.slow
@pytest.mark.parametrize("role", sorted(ANYONE))
def test_each_role_reaches_its_addresses_and_no_other(school, app, values, role):
    link = links(school).get({"owner": "s1", "classmate": "s2"}.get(role, role), "/")
    browser, seen = Visitor(app, link), []
    for endpoint, path, method in requests(app, values):
        client = app.test_client() if endpoint == "public.enter" else browser.client
        response = client.open(path, method=method, data={"csrf": browser.form.get("csrf")}, buffered=True)
        if role not in RULES[endpoint]:
            assert response.status_code == 403, (method, path)
        elif not endpoint.startswith("lti."):  # These refuse all that is no launch.
            assert response.status_code not in (403, 500), (method, path)
        seen += [endpoint] * (PRIVATE.encode() in response.data)
    assert bool(seen) == (role in {"owner", *STAFF}), seen


@pytest.mark.slow
def test_under_review_there_are_only_the_staffs_pages_and_only_for_its_user(school, values):
    app = application(Site(school.root, user := LocalUser("Invented")))
    own, stranger = Visitor(app, f"/enter/{user.ticket}"), app.test_client()
    for endpoint, path, method in requests(app, values):
        assert endpoint.startswith(("public.", "staff."))
        if endpoint.startswith("staff."):
            assert stranger.open(path, method=method).status_code == 403, path
        if endpoint.startswith("staff.") and method == "GET":
            assert own.client.get(path, buffered=True).status_code not in (403, 500), path


@pytest.mark.slow
def test_below_a_path_every_staff_page_links_below_it(app, values, visit):
    for endpoint, path, method in requests(app, values):
        if endpoint.startswith("staff.") and method == "GET":
            response = visit("ta").client.get(path, headers={"X-Forwarded-Prefix": "/ml"}, buffered=True)
            linked = re.findall(rb'(?:href|src|action|address|next|previous)="(/\w*)', response.data)
            assert set(linked) <= {b"/ml"} and (response.location or "/ml/").startswith("/ml/"), path
