"""The real command in the real browser, on a phone's screen."""

import re

import pytest
from every_kind import entries, install, items
from playwright.sync_api import expect
from school import School
from visitors import SHEET, configure, links, served

from blattwerk.generator.release.generate import generate

PATIENCE = 60_000
expect.set_options(timeout=PATIENCE)


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    school = School(tmp_path_factory.mktemp("course"), SHEET, students=5, language="en")
    configure(school, 'practice = ["knn_formula"]\n')
    install(school, ["matrix", "table", "order", "choice", "text"])
    school.write("sheets/c.toml", f'title = "Lecture"\n{SHEET}')
    school.generate()
    course, _ = school.open()
    generate(course, course.sheet("c"), ["ipynb"])
    with served(school) as server:
        school.links = links(school, server.address)
        yield school
    assert not any(link[-32:] in server.log for link in school.links.values())
    assert "Traceback" not in server.log


@pytest.fixture
def phone(browser, school):
    """Opens a person's link. No page may complain, or load anything from elsewhere."""
    contexts, complaints, hosts = [], [], set()

    def enter(who, sheet=None, **options):
        contexts.append(context := browser.new_context(viewport={"width": 360, "height": 700}, **options))
        context.set_default_timeout(PATIENCE)
        context.on("weberror", complaints.append)
        context.on("console", lambda m: "Content Security" in m.text and complaints.append(m.text))
        context.on("request", lambda request: hosts.add(request.url.split("/")[2]))
        page = context.new_page()
        page.goto(school.links[who])
        if sheet:
            page.get_by_role("link", name=sheet).click()
        return page

    yield enter
    for context in contexts:
        context.close()
    assert not complaints
    assert len(hosts) == 1


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def tab_to(page, control):
    for _ in range(40):
        page.keyboard.press("Tab")
        if control.evaluate("element => element === document.activeElement"):
            return
    raise AssertionError("The keyboard does not reach it.")


def test_a_student_answers_by_keyboard_and_loses_nothing_to_a_broken_connection(phone):
    page = phone("s1", "Lecture")
    tab_to(page, field := page.get_by_role("textbox", name="Answer to 1 c)"))
    page.keyboard.type("8/3\n")
    expect(page.locator("[aria-live] mfrac")).to_have_text("83")
    expect(field).to_have_accessible_description(re.compile("variance.*Read as"))
    page.context.set_offline(True)
    page.keyboard.type(" + 0")
    expect(page.get_by_role("status")).to_contain_text("Not saved yet")
    page.context.set_offline(False)
    expect(page.get_by_role("status")).to_contain_text("Draft saved")
    page.reload()
    expect(field).to_have_value("8/3 + 0")
    assert fits(page)
    tab_to(page, page.get_by_role("button", name="Hand in answers"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("This hand-in counts")
    assert fits(page)


def test_every_widget_has_names_and_is_graded(school, phone):
    page = phone("s2", "Blatt")
    assert not re.search(
        r"- (textbox|combobox|radio|checkbox|button)(?! \")", page.locator("main").aria_snapshot()
    )
    assert fits(page)
    for item in items(school, "s2"):
        for part in item.parts:
            question = page.locator(f"[data-part={item.variables[part.name]}]")
            for place, value in enumerate(entries(item, part)):
                if part.kind.widget().name == "options":
                    question.get_by_label(f"({value})").check()
                elif part.kind.widget().name == "order":
                    question.get_by_role("button", name=f"Add ({value})").click()
                else:
                    question.get_by_role("textbox").nth(place).fill(value)
    page.get_by_role("button", name="Hand in answers").click()
    expect(page.get_by_role("heading", name="Receipt")).to_be_visible()
    verdicts = [part.verdict for part in school.grade().results.students["s2"].parts.values()]
    assert verdicts == ["correct"] * (len(verdicts) - 1) + ["review"]


def test_without_javascript_a_student_saves_downloads_and_uploads(phone):
    page = phone("s3", "Lecture", java_script_enabled=False)
    page.get_by_label("Answer to 1 c)").fill("8/3")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Read as")).to_be_visible()
    files = {}
    for name in ("PDF", "notebook"):
        with page.expect_download() as download:
            page.get_by_role("link", name=f"Download the {name}").click()
        files[name] = download.value.path().read_bytes()
    assert files["PDF"].startswith(b"%PDF")
    work = files["notebook"].replace(b"q1_mse = ...", b"q1_mse = 11/3")
    page.get_by_label("Notebook file").set_input_files(
        {"name": "c.ipynb", "mimeType": "text/plain", "buffer": work}
    )
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_role("listitem").filter(has_text="1 d)")).to_contain_text("11/3")


def test_practice_marks_at_once_and_gives_new_numbers(phone):
    page = phone("s4", "Practise with fresh numbers")
    page.get_by_role("main").get_by_role("link").click()
    page.get_by_label("Answer to 1 a)").fill("-12345")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Wrong")).to_be_visible()
    page.get_by_role("button", name="Show the solution").click()
    expect(page.get_by_text("Solution:").first).to_be_visible()
    assert fits(page)
    page.get_by_role("link", name="New numbers").click()
    expect(page.get_by_label("Answer to 1 a)")).to_have_value("")
