"""Launches and grades, against a platform on loopback that checks signatures."""

import json
from urllib.parse import parse_qsl, urlsplit

import pytest
from lti_platform import CLAIM, GRADES, LINE_ITEM, OTHER_KEY, SCORE, running_platform
from visitors import SHEET, configure, links, words

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.course import Course
from blattwerk.portal.lti.grades import post_grades

ANN = {"sub": "u1", "email": "Ann@example.org"}


@pytest.fixture
def platform(school, app):
    school.write(
        "roster.csv",
        "id,name,email\ns1,Ann,ann@example.org\ns2,Ben,two@example.org\ns3,Ben,two@example.org\n",
    )
    with running_platform() as platform:
        platform.tool_keys = lambda: app.test_client().get("/lti/keys").json
        configure(school, platform.settings)
        yield platform


@pytest.fixture
def log_in(app, platform):
    def start():
        client = app.test_client()
        sent = client.post("/lti/login", data={"iss": platform.address, "login_hint": "x"}).location
        assert sent.startswith(f"{platform.address}/auth?")
        return client, dict(parse_qsl(urlsplit(sent).query))

    return start


@pytest.fixture
def launch(log_in, platform):
    def post(claims, **options):
        client, asked = log_in()
        form = {"state": asked["state"], "id_token": platform.id_token(asked["nonce"], claims, **options)}
        return client.post(asked["redirect_uri"], data=form, follow_redirects=True)

    return post


def as_id(id, sub):
    email = "ann@example.org" if id == "s1" else "two@example.org"
    return {"sub": sub, "email": email, f"{CLAIM}lis": {"person_sourcedid": id}}


def test_a_launch_opens_the_students_sheet(launch):
    page = launch(ANN | {f"{CLAIM}custom": {"sheet": "b"}})
    assert (page.status_code, page.request.path) == (200, "/sheets/b")
    assert "Ann Sign out" in words(page)


@pytest.mark.slow
@pytest.mark.parametrize(
    "claims",
    [
        {"sub": "u", "name": "Ann"},
        {"sub": "s1"},
        {"sub": "u", "email": "ann@example.com"},
        {"sub": "u", "email": "two@example.org"},
        as_id("s2", "u") | ANN,
        as_id("s1", "u") | {"email": "intruder@example.org"},
    ],
)
def test_nobody_is_matched_by_a_guess(launch, claims):
    page = launch(claims)
    assert page.status_code == 403
    assert "cannot be matched" in words(page)


def test_an_id_alone_counts_only_where_students_cannot_edit_it(school, platform, launch):
    platform.product = "canvas"
    assert launch(as_id("s1", "u1") | {"email": ""}).status_code == 200
    platform.product = "moodle"
    assert launch(as_id("s2", "u2") | {"email": ""}).status_code == 403
    configure(school, 'match = ["id"]\n')
    assert launch(as_id("s2", "u2") | {"email": ""}).status_code == 200


@pytest.mark.parametrize(
    ("roles", "said"),
    [
        (["membership#Instructor"], "Staff use their own link"),
        (["membership/Instructor#TeachingAssistant"], "Staff use their own link"),
        (["institution/person#Instructor", "membership#Learner"], "Ask the course staff"),
    ],
)
def test_a_lecturer_is_told_how_staff_sign_in(launch, roles, said):
    roles = [f"http://purl.imsglobal.org/vocab/lis/v2/{role}" for role in roles]
    assert said in words(launch({"sub": "lecturer", f"{CLAIM}roles": roles}))


def test_an_id_settles_which_of_two_students_has_an_address(launch):
    assert launch(as_id("s3", "u3") | {"email": "two@example.org"}).status_code == 200


def test_an_account_stays_tied_to_its_student_until_their_link_is_replaced(school, launch):
    launch(ANN)
    assert "Ann Sign out" in words(launch(as_id("s2", "u1")))
    assert launch(as_id("s1", "second")).status_code == 403
    links(school, replace=["s1"])
    assert launch(as_id("s1", "second")).status_code == 200


@pytest.mark.slow
@pytest.mark.parametrize(
    "claims",
    [
        {"aud": "other"},
        {"iss": "https://example.org"},
        {"exp": 1},
        {"nonce": "old"},
        {f"{CLAIM}deployment_id": "8"},
    ],
)
def test_a_launch_that_is_not_for_this_site_now_is_refused(launch, claims):
    assert launch(ANN | claims).status_code == 403


def test_a_forged_replayed_or_planted_launch_is_refused(app, platform, launch, log_in):
    assert launch(ANN, key=OTHER_KEY).status_code == 403
    client, asked = log_in()
    form = {"state": asked["state"], "id_token": platform.id_token(asked["nonce"], ANN)}
    posts = [each.post("/lti/launch", data=form) for each in (app.test_client(), client, client)]
    assert [post.status_code for post in posts] == [403, 303, 403]
    assert client.post("/lti/launch", data=form | {"id_token": "W10.W10.x"}).status_code == 403


def test_in_a_frame_the_site_offers_a_new_window(app, platform):
    form = {"iss": platform.address, "login_hint": "x"}
    page = app.test_client().post("/lti/login", data=form, headers={"Sec-Fetch-Dest": "iframe"})
    assert 'target="_blank"' in page.text
    assert "frame-ancestors" not in page.headers["Content-Security-Policy"]


def post(school):
    return post_grades(Course(school.root), "Blatt", school.grade().results)


def test_only_settled_grades_are_posted_to_the_activitys_column(school, platform, launch, visit):
    service = platform.service(SCORE) | {f"{CLAIM}custom": {"sheet": "b"}}
    for id in ("s1", "s2", "s3"):
        launch(as_id(id, f"u-{id}") | service)
    visit("s1").hand_in(q1_mean_prediction="4")
    visit("s2").hand_in(q1_mean_prediction="4 or 5")
    posted = post(school)
    assert platform.scores == [("1/own", "u-s1", 1, 6)]
    assert list(posted.report.listed.values()) == [["s2"], ["s3"]]


@pytest.mark.slow
@pytest.mark.parametrize(("void", "scores"), [('["variance"]', [("1/own", "u-s1", 3, 4)]), ("true", [])])
def test_a_void_part_lowers_the_maximum_and_the_excused_get_no_grade(
    school, platform, launch, visit, void, scores
):
    for id in ("s1", "s2"):
        launch(as_id(id, f"u-{id}") | platform.service(SCORE) | SHEET_B)
        visit(id).hand_in(q1_mean_prediction="4", q1_variance="8/3")
    school.set(f'excused = ["s2"]\n{SHEET}void = {void}')
    assert post(school).report.listed["Excused, so not posted"] == ["s2"]
    assert platform.scores == scores


@pytest.mark.slow
def test_an_activity_without_a_sheet_gets_one_column_per_sheet(school, platform, launch, visit):
    launch(ANN | platform.service(SCORE, LINE_ITEM))
    launch(as_id("s2", "unenrolled") | platform.service(SCORE, LINE_ITEM))
    for id in ("s1", "s2", "s3"):
        visit(id).hand_in(q1_mean_prediction="4")
    post(school)
    posted = post(school)
    assert [(column["tag"], column["scoreMaximum"]) for column in platform.columns] == [("b", 6)]
    assert platform.scores == [("1/0", "u1", 1, 6)] * 2
    assert (posted.count, posted.failures) == (1, 1)
    assert posted.report.listed["Never came in from the platform, so not posted"] == ["s3"]


def test_a_platform_that_does_not_know_the_key_takes_nothing(school, platform, launch, visit):
    launch(ANN | platform.service(SCORE))
    visit("s1").hand_in(q1_mean_prediction="4")
    platform.tool_keys = platform.keys
    with pytest.raises(BlattwerkError, match="no access token"):
        post(school)
    assert not platform.scores


SHEET_B = {f"{CLAIM}custom": {"sheet": "b"}}


@pytest.fixture
def handed_in(visit, monkeypatch):
    monkeypatch.setattr("blattwerk.portal.lti.grades.PAUSES", (0, 0))
    for id in ("s1", "s2", "s3"):
        visit(id).hand_in(q1_mean_prediction="4")


def places(platform):
    return {user: column for column, user, *_ in platform.scores}


def test_canvas_deducts_nothing_and_counts_no_attempt(school, platform, launch, handed_in):
    platform.product = "canvas"
    launch(ANN | platform.service(SCORE) | SHEET_B)
    post(school)
    assert (platform.scores, platform.attempts.total()) == ([("1/own", "u1", 1, 6)], 0)


@pytest.mark.slow
def test_no_grade_goes_to_last_years_course(school, platform, launch, handed_in):
    def come_in(id, course):
        launch(as_id(id, id) | platform.service(SCORE, course=course) | SHEET_B)

    come_in("s1", "new")
    come_in("s1", "old")
    with pytest.raises(BlattwerkError, match=r'"old" \(Course old\): 1'):
        post(school)
    come_in("s2", "new")
    assert (post(school).failures, places(platform)) == (0, {"s1": "new/own", "s2": "new/own"})
    come_in("s3", "other")
    assert "only from another course" in next(iter(post(school).report.listed))
    assert "s3" not in places(platform)
    configure(school, 'courses = ["new", "other"]\n')
    post(school)
    assert places(platform) == {"s1": "new/own", "s2": "new/own", "s3": "other/own"}


@pytest.mark.slow
def test_accounts_of_0_2_0_are_sorted_into_their_courses(school, platform, launch, handed_in):
    """s1 opened last year's activity for this sheet, and after it this year's general one."""
    new, old = (platform.service(SCORE, course=course)[GRADES] for course in ("new", "old"))

    def account(id, latest, columns):
        known = {"issuer": platform.address, "subject": id, "scope": [SCORE]}
        return known | {"gradebook": latest["lineitems"], "columns": columns}

    students = {
        "s1": account("s1", new, {"b": old["lineitem"]}),
        "s2": account("s2", new, {"b": new["lineitem"]}),
        "s3": account("s3", new, {"b": new["lineitem"]}),
    }
    school.write("site/lti.json", json.dumps({"format": 1, "students": students, "posted": {}}))
    for _ in range(2):
        platform.scores.clear()
        post(school)
        assert places(platform) == dict.fromkeys(students, "new/own")
        assert launch({"sub": "s2"} | platform.service(SCORE, course="new")).status_code == 200


@pytest.mark.parametrize(("product", "column"), [("old ilias", "1/own"), ("ilias", "1/0")])
def test_ilias_takes_grades_from_a_general_activity(school, platform, launch, handed_in, product, column):
    platform.product = product
    launch(ANN | platform.service(SCORE, LINE_ITEM))
    assert (post(school).failures, places(platform)) == (0, {"u1": column})


def test_whoever_never_opened_the_object_in_ilias_is_named(school, platform, launch, handed_in):
    platform.product = "old ilias"
    launch(ANN | platform.service(SCORE, LINE_ITEM, column="b") | SHEET_B)
    launch(as_id("s2", "u2") | platform.service(SCORE, LINE_ITEM))
    cause = "Refused by the platform (404 User not available). Have them open the activity with sheet=b"
    assert (post(school).report.listed[cause], places(platform)) == (["s2"], {"u1": "1/b"})


@pytest.mark.parametrize(
    ("product", "said"),
    [("canvas", "422 User not found in course"), ("moodle", "400 Incorrect score received")],
)
def test_a_refusal_comes_with_the_platforms_reason(school, platform, launch, handed_in, product, said):
    platform.product = product
    launch(as_id("s1", "unenrolled") | platform.service(SCORE))
    assert post(school).report.listed[f"Refused by the platform ({said})"] == ["s1"]


@pytest.mark.parametrize(
    "answer", [("", 503), ("", 429), ("", 409), ("403 Forbidden (Rate Limit Exceeded)", 403)]
)
def test_a_busy_platform_is_asked_again_but_not_for_ever(school, platform, launch, handed_in, answer):
    launch(ANN | platform.service(SCORE))
    platform.outages = [answer] * 5
    assert (post(school).count, post(school).count, platform.outages) == (0, 1, [])
