"""Who gets in under `review`."""

import pytest
from visitors import links

from blattwerk.portal.app import application
from blattwerk.portal.links import LocalUser
from blattwerk.portal.site import Site


@pytest.fixture
def local(school):
    user = LocalUser("staff")
    return user, application(Site(school.root, user))


def test_the_address_that_opens_the_browser_works_once_and_the_printed_one_again(local):
    user, app = local
    ticket, printed = f"/enter/{user.ticket}?sheet=b", f"/enter/{user.links.token(user.person)}"
    first = app.test_client().get(ticket)
    assert (first.location, "HttpOnly" in first.headers["Set-Cookie"]) == ("/staff/sheets/b", True)
    assert [app.test_client().get(each).status_code for each in (ticket, printed, printed)] == [403, 303, 303]


def test_no_link_of_the_course_site_works_and_nothing_of_the_site_is_made(school, local):
    user, app = local
    assert app.test_client().get(f"/enter/{user.ticket}").status_code == 303
    assert not (school.root / "site").exists()
    assert {app.test_client().get(link).status_code for link in links(school).values()} == {403}


def test_another_host_name_is_refused_even_with_the_token(local):
    user, app = local
    response = app.test_client().get(f"/enter/{user.ticket}", headers={"Host": "course.example"})
    assert (response.status_code, "Set-Cookie" in response.headers) == (403, False)


@pytest.mark.parametrize(
    ("headers", "fields"),
    [
        ({"Origin": "null"}, {}),
        ({"Origin": "http://localhost:8888"}, {}),
        ({"Sec-Fetch-Site": "same-site"}, {}),
        ({}, {"csrf": ""}),
    ],
)
def test_the_cookie_alone_lets_no_other_site_decide(school, visitor, headers, fields):
    send = visitor.form("/answers/student/q1_variance?at=s4")
    plain = dict(visitor.client.environ_base)
    visitor.client.environ_base |= {
        f"HTTP_{name.upper().replace('-', '_')}": text for name, text in headers.items()
    }
    assert (send(points="0", **fields).status_code, school.rows()) == (403, {})
    visitor.client.environ_base = plain
    assert send(points="0").status_code == 303
