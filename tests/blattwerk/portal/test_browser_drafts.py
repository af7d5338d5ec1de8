"""Drafts in real browsers: two at once, offline and signed out. The site is served below a path."""

import re
from threading import Thread

import pytest
from every_kind import install, items
from PIL import Image
from playwright.sync_api import expect
from school import School
from visitors import SHEET, configure, links, served
from werkzeug.exceptions import NotFound
from werkzeug.middleware.http_proxy import ProxyMiddleware
from werkzeug.serving import make_server

from blattwerk.generator.release.generate import generate

PATIENCE = 60_000
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    school = School(tmp_path_factory.mktemp("course"), SHEET, language="en")
    configure(school, 'practice = ["knn_formula"]\n')
    school.write("roster.csv", "id,name,team\n" + "".join(f"s{n},Invented {n},{n // 2}\n" for n in range(10)))
    install(school, ["matrix", "order", "code", "file"], teams=True)
    school.write("sheets/c.toml", f'title = "Lecture"\n{SHEET}')
    course, _ = school.open()
    generate(course, course.sheet("c"), ["ipynb"])
    with served(school) as server:
        target = {"target": server.address, "remove_prefix": True, "host": None}
        routes = {"/ml/": target | {"headers": {"X-Forwarded-Prefix": "/ml"}}}
        proxy = make_server("127.0.0.1", 0, ProxyMiddleware(NotFound(), routes, timeout=60), threaded=True)
        Thread(target=proxy.serve_forever, daemon=True).start()
        school.links = links(school, f"http://127.0.0.1:{proxy.port}/ml")
        yield school
        proxy.shutdown()
    assert "Traceback" not in server.log


@pytest.fixture
def device(browser, school):
    """Opens a sheet in a browser of its own, or in a new tab of `context`."""
    contexts, complaints = [], []

    def enter(who, sheet, context=None):
        if context is None:
            contexts.append(context := browser.new_context(viewport={"width": 360, "height": 700}))
            context.set_default_timeout(PATIENCE)
            context.on("weberror", lambda error: complaints.append(error.error))
            context.on("request", lambda request: "/ml/" in request.url or complaints.append(request.url))
        page = context.new_page()
        page.goto(school.links[who])
        page.get_by_role("link", name=sheet).click()
        page.wait_for_load_state()
        return page

    yield enter
    for context in contexts:
        context.close()
    assert not complaints


def saved(page, words="Draft saved"):
    expect(page.get_by_role("status")).to_contain_text(words)


def part(school, page, exercise):
    item = items(school)[exercise]
    return page.locator(f"[data-part={item.variables[item.parts[0].name]}]")


def test_two_mates_fill_one_matrix_and_each_page_follows_the_other(school, device):
    ann, ben = device("s0", "Blatt"), device("s1", "Blatt")
    cells = [part(school, page, 0).get_by_role("textbox") for page in (ann, ben)]
    ben.context.set_offline(True)
    cells[0].first.fill("11")
    part(school, ann, 2).get_by_role("textbox").fill("class Mine:\n    pass")
    cells[1].last.fill("22")
    part(school, ben, 2).get_by_role("textbox").press_sequentially(" ")
    ben.keyboard.press("Backspace")
    saved(ann)
    ben.context.set_offline(False)
    for page, each in zip((ann, ben), cells, strict=True):
        expect(each.first).to_have_value("11")
        expect(each.last).to_have_value("22")
        expect(part(school, page, 2).get_by_role("textbox")).to_have_value("class Mine:\n    pass")
    ann.get_by_role("button", name="Hand in answers").dblclick()
    expect(ann.get_by_role("heading", name="Receipt")).to_be_visible()
    expect(ben.locator("#status")).to_contain_text("counts (answers in the page, Invented 0)")
    assert len(list(school.root.glob("submissions/b/site/s0/*"))) == 1


def test_a_phone_that_reconnects_shows_a_conflict_and_overwrites_nothing(device):
    phone, laptop = device("s2", "Lecture"), device("s2", "Lecture")
    fields = [page.get_by_role("textbox", name="Answer to 1 c)") for page in (phone, laptop)]
    phone.context.set_offline(True)
    fields[0].fill("8")
    fields[1].fill("8/3")
    saved(laptop)
    phone.context.set_offline(False)
    saved(phone, "different versions")
    expect(fields[0]).to_have_value("8")  # It still has the focus.
    laptop.reload()
    expect(fields[1]).to_have_value("8/3")
    expect(laptop.locator(".rivals pre")).to_have_text(["8/3", "8"])
    phone.get_by_role("button", name="Keep this one").click()
    saved(phone)
    expect(fields[0]).to_have_value("8/3")


def test_what_is_typed_offline_survives_a_button_and_a_closed_tab(device):
    page = device("s3", "Lecture")
    page.context.set_offline(True)
    page.get_by_label("Answer to 1 c)").fill("8/3")
    page.get_by_role("button", name="Hand in answers").click()
    saved(page, "No connection")
    page.close()
    page.context.set_offline(False)
    page = device("s3", "Lecture", page.context)
    expect(page.get_by_role("textbox", name="Answer to 1 c)")).to_have_value("8/3")
    assert page.evaluate("localStorage.length") == 0


def test_what_is_typed_signed_out_goes_to_its_author_alone_after_a_new_sign_in(device):
    page = device("s4", "Lecture")
    page.context.clear_cookies()
    page.get_by_label("Answer to 1 c)").fill("4711")
    saved(page, "not signed in")
    page.close()
    for who, value in (("s5", ""), ("s4", "4711")):
        page = device(who, "Lecture", page.context)
        expect(page.get_by_role("textbox", name="Answer to 1 c)")).to_have_value(value)
        assert page.evaluate("localStorage.length") == (not value)
        page.close()


def test_an_order_is_arranged_by_buttons_keys_and_dragging(school, device):
    page = device("s6", "Blatt")
    order = part(school, page, 1)

    def shows(letters):
        expect(order.locator(".chosen .sentence > span")).to_have_text([f"({each})" for each in letters])

    order.get_by_role("button", name="Add (A)").focus()
    for _ in range(3):
        page.keyboard.press("Enter")
    shows("ABC")
    order.get_by_role("button", name="Move (C) up").press("Enter")
    page.keyboard.press("ArrowUp")
    shows("CAB")
    order.locator(".chosen .grip").last.drag_to(
        order.locator(".chosen li").first, target_position={"x": 9, "y": 2}
    )
    shows("BCA")
    order.get_by_role("button", name="Remove (C)").click()
    saved(page)
    page.reload()
    shows("BA")


def test_tab_indents_code_and_escape_lets_it_leave(school, device):
    page = device("s8", "Blatt")
    (code := part(school, page, 2).get_by_role("textbox")).fill("")
    page.keyboard.type("def f(x)\n")
    page.keyboard.press("Tab")
    page.keyboard.type("if x:\nreturn 1")
    expect(code).to_have_value("def f(x)\n    if x:\n        return 1")
    expect(code).to_have_accessible_description(re.compile("cannot read line 1"))
    for key in ("Escape", "Tab"):
        page.keyboard.press(key)
    expect(code).not_to_be_focused()


def test_a_photo_is_added_and_removed_and_a_lost_one_is_told(school, device):
    page = device("s7", "Blatt")
    sketch = part(school, page, 3)
    Image.new("RGB", (30, 20), "red").save(photo := school.root / "photo.jpg")
    page.context.set_offline(True)
    sketch.get_by_label("add a photo").set_input_files(photo)
    expect(sketch.get_by_role("alert")).to_contain_text("photo.jpg: Not added")
    page.context.set_offline(False)
    sketch.get_by_label("add a photo").set_input_files(photo)
    expect(sketch.get_by_role("img")).to_have_js_property("naturalWidth", 30)
    sketch.get_by_role("button", name="Remove file 1").click()
    expect(sketch.get_by_role("img")).to_have_count(0)


def test_an_open_page_follows_the_deadline_and_keeps_what_came_too_late(school, device):
    page, sheet = device("s6", "Lecture"), 'title = "Lecture"\n' + SHEET
    try:
        school.write("sheets/c.toml", sheet.replace("2040", "2021"))
        page.get_by_label("Answer to 1 c)").fill("4711")
        saved(page, "handing in is closed")
        page.reload()
        expect(page.locator("[data-part=q1_variance]")).to_contain_text(
            re.compile("only in this browser.*4711")
        )
    finally:
        school.write("sheets/c.toml", sheet)
    page.evaluate("dispatchEvent(new Event('focus'))")
    expect(page.get_by_role("textbox", name="Answer to 1 c)")).to_have_value("4711")


def test_back_after_new_numbers_shows_the_marked_attempt(device):
    page = device("s9", "Practise with fresh numbers")
    page.get_by_role("main").get_by_role("link").click()
    page.get_by_label("Answer to 1 a)").fill("-12345")
    page.get_by_role("button", name="Check").click()
    page.get_by_role("link", name="New numbers").click()
    expect(page.get_by_label("Answer to 1 a)")).to_have_value("")
    page.go_back()
    expect(page.get_by_label("Answer to 1 a)")).to_have_value("-12345")
    expect(page.get_by_text("Wrong")).to_be_visible()
