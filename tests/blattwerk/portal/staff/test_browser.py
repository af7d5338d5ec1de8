"""The real command in the real browser."""

import random
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Timer

import pytest
from playwright.sync_api import Error, expect
from playwright.sync_api import TimeoutError as Timeout
from school import blattwerk, cell_of
from visitors import configure, links, served

PATIENCE = 60_000


@pytest.fixture
def window(browser):
    with browser.new_context() as context:
        context.set_default_timeout(PATIENCE)
        yield context


def tab(window, address, path=""):
    page = window.new_page()
    page.goto(address)
    if path:
        page.goto(f"{page.url}/{path}")
    return page


def enter(page, keys=""):
    page.wait_for_load_state()
    page.keyboard.type(keys)
    with page.expect_navigation():
        page.keyboard.press("Enter")


@contextmanager
def until_the_server_is_gone():
    try:
        yield
    except Timeout:
        raise
    except Error:
        pass


def wait_for_results(page):
    expect(page.locator("#status")).to_have_text("Results are up to date", timeout=PATIENCE)


def test_the_whole_queue_is_settled_by_keyboard_and_students_text_stays_text(school, serve, window):
    _, address = serve()
    complaints, requests = [], []
    window.on("console", lambda message: complaints.append(message.text))
    window.on("request", lambda request: requests.append(request.url))
    page = tab(window, address)
    expect(page.locator("#start")).to_be_focused()
    enter(page)
    expect(page.locator(".shown pre")).to_have_text("8/3 oder 3")
    page.keyboard.type("0,5")
    page.keyboard.press("Tab")
    enter(page, "Give one value.")
    enter(page, "a")
    page.keyboard.type("1")
    page.keyboard.press("Tab")
    page.keyboard.type("one val")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    enter(page)
    enter(page, "2")
    expect(page.locator(".shown")).to_contain_text("<script>document.title='run'</script>")
    expect(page.locator("main img, main script")).to_have_count(0)
    for points in "321":
        enter(page, points)
    expect(page.locator("main")).to_contain_text("files need a person.")
    wait_for_results(page)
    students = school.results()["students"]
    assert [students[id]["points"] for id in ("s1", "s2", "s3", "s4")] == [4.5, 3.5, 1.5, 6]
    assert school.rows()["s3", "q1_variance"]["comment"] == "Give one value."
    assert school.rows()["s3", "q2_double"]["comment"] == "Give one value."

    page.keyboard.press("/")
    enter(page, "s4")
    page.keyboard.press("ArrowDown")
    enter(page)
    enter(page, "0")
    expect(page.locator("#total")).to_contain_text("5 of", timeout=PATIENCE)

    page.click("#nav >> text=Files")
    page.click("a.row:has-text('first.ipynb')")
    expect(page.locator(".cell.code", has_text="q1_variance = 8/3")).to_be_visible()
    expect(page.locator("#owner")).to_be_focused()
    enter(page, "s5")
    expect(page.locator("a.row")).to_have_text(["inbox/broken.ipynb"], timeout=PATIENCE)
    assert complaints == []
    assert all(url.startswith((address.partition("/enter")[0], "data:")) for url in requests)


def test_two_tabs_and_a_grading_lose_nothing(school, serve, window):
    _, address = serve()
    first, second = (tab(window, address, "answers/queue/q2_why?at=s2") for _ in range(2))
    with ThreadPoolExecutor() as pool:
        grading = pool.submit(blattwerk, "grade", "b", cwd=school.root)
        enter(first, "3")
        enter(second, "1")
        expect(second.get_by_role("alert")).to_contain_text("Not saved")
        expect(second.locator("#points")).to_have_value("3")
        with second.expect_navigation():
            second.keyboard.press("ArrowUp")
        enter(second, "2")
        enter(first, "0")
        assert grading.result().returncode == 0
    wait_for_results(first)
    students = school.results()["students"]
    assert [students[id]["parts"]["q2_why"]["points"] for id in ("s1", "s2", "s4")] == [2, 3, 0]


@pytest.mark.skipif(sys.platform == "win32", reason="needs Unix signals")
def test_a_server_killed_at_random_moments_loses_no_decision_that_it_confirmed(school, serve, window):
    rng, confirmed, sent = random.Random(1), {}, {}
    for _ in range(3):
        process, address = serve()
        page = tab(window, address, "answers/queue/q2_why")
        killer = Timer(rng.uniform(0.3, 1.5), process.kill)
        with until_the_server_is_gone():
            while True:
                student = rng.choice(["s1", "s2", "s4"])
                page.goto(
                    f"{address.partition('/enter')[0]}/staff/sheets/b/answers/queue/q2_why?at={student}"
                )
                sent[student] = points = f"{rng.randrange(300) / 100:g}"
                # Not by keys alone: a kill between the page and its script leaves the old points unselected.
                page.fill("#points", points)
                enter(page)
                if not page.locator(".notice.good").count():
                    break
                confirmed[student] = points
                if killer.ident is None:
                    killer.start()
        killer.join()
        assert process.wait() == -signal.SIGKILL
        saved = {student: points for (student, _), points in school.points().items()}
        assert all(saved.get(id) in (confirmed.get(id), sent[id]) for id in sent)
        confirmed, sent = saved, {}
    school.write("overrides/b.csv", (school.root / "overrides/b.csv").read_bytes() + b"s3,q2_why,1,,\r\n")
    process, address = serve()
    wait_for_results(page := tab(window, address))
    students = school.results()["students"]
    assert {id: f"{students[id]['parts']['q2_why']['points']:g}" for id in ("s3", *saved)} == saved | {
        "s3": "1"
    }

    page = tab(window, address, "answers/queue/q2_double?at=s4")
    enter(page, "1,25")
    process.send_signal(signal.SIGINT)
    assert process.wait() == 0
    assert school.results()["students"]["s4"]["parts"]["q2_double"]["points"] == 1.25
    expect(page.locator("#trouble")).to_contain_text("The server is gone", timeout=PATIENCE)


@pytest.mark.parametrize("unisolated", [False, True])
def test_a_computed_answer_keeps_its_mark_when_another_part_is_decided(school, serve, window, unisolated):
    cells = {"q1_variance": "values = [2, 4, 6]\nq1_variance = np.var(values)"}
    school.hand_in(school.notebook("s4", cells, q2_why='"Darum."'), "s4.ipynb")
    if school.grade(unisolated=unisolated).results.students["s4"].parts["q1_variance"].verdict == "review":
        pytest.skip("needs a system on which students' code can be isolated")
    _, address = serve(*["--unisolated"] * unisolated)
    page = tab(window, address, "answers/student/q1_variance?at=s4")
    expect(page.locator("dl.pairs")).to_contain_text("Computed")
    page = tab(window, address, "answers/student/q2_why?at=s4")
    enter(page, "3")
    wait_for_results(page)
    assert (school.results()["students"]["s4"]["points"], school.results()["unisolated"]) == (5, unisolated)


def test_typed_input_outlasts_leaving_the_page_and_a_mark_that_is_taken_back_is_renewed(
    school, serve, window
):
    _, address = serve("--name", "Invented TA")
    page = tab(window, address, "answers/student/q1_variance?at=s4")
    page.keyboard.type("0,5")
    page.fill("#comment", "Half a thought")
    page.click("text=The whole notebook")
    page.go_back()
    expect(page.locator("#comment")).to_have_value("Half a thought")
    expect(page.locator(".kept")).to_contain_text("not saved yet")
    enter(page)
    wait_for_results(page)
    page.click("#last")
    expect(page.locator("#mark")).to_have_text("decided by Invented TA 0.5 / 2", use_inner_text=True)
    page.click("text=Take the decision back")
    expect(page.locator("#mark")).to_have_text("correct 2 / 2", timeout=PATIENCE, use_inner_text=True)
    expect(page.locator("#comment")).to_have_value("")


def test_the_points_of_a_rubric_entry_stand_on_one_line(school, serve, window):
    page = tab(window, serve()[1], "answers/queue/q2_why?at=s2")
    page.fill("#comment", "Too short")
    page.focus("#points")
    enter(page, "0,75")
    points, comment = (page.locator(f"#reuse {tag}").first for tag in ("b", "span"))
    expect(points).to_have_text("0.75")
    assert points.bounding_box()["height"] < 1.5 * comment.bounding_box()["height"]


def test_saved_outputs_are_shown_and_nothing_in_them_runs(school, serve, window):
    script = "<script>document.title='run'</script>"
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30">{script}</svg>'
    notebook = school.notebook("s4", q2_why='"Darum."')
    cell_of(notebook, "q2_why")["outputs"] = [
        {"output_type": "stream", "name": "stdout", "text": [f"printed {script}"]},
        {"output_type": "display_data", "data": {"image/svg+xml": svg}},
        {"output_type": "display_data", "data": {"text/html": script, "text/plain": "a table"}},
    ]
    school.hand_in(notebook, "s4.ipynb")
    school.grade()
    page = tab(window, serve()[1], "answers/student/q2_why?at=s4")
    for _ in ("the answer's page", "the notebook's page"):
        expect(page.locator("pre.output")).to_have_text([f"printed {script}", "a table"])
        expect(page.locator("img.output")).to_have_js_property("naturalWidth", 40)
        assert (page.title() != "run", page.locator("main script").count()) == (True, 0)
        page.locator("text=The whole notebook").or_(page.locator("#home")).last.click()


def test_on_a_decided_answer_a_slash_searches_and_enter_skips(school, serve, window):
    school.write(
        "overrides/b.csv", "student,variable,points,comment,by\ns1,q2_why,1,Vague,Ada\ns2,q2_why,2,Good,Ada\n"
    )
    before = school.rows()
    page = tab(window, serve()[1], "answers/queue/q2_why?at=s1")
    expect(page.locator("#points")).to_be_focused()
    enter(page)
    expect(page.locator("#points")).to_have_value("2")
    expect(page.locator("#points")).to_be_focused()
    enter(page, "/anna")
    expect(page.locator("main")).to_contain_text("Nobody fits “anna”")
    assert school.rows() == before


def test_two_tas_who_sign_in_by_link_mark_side_by_side(school, browser):
    configure(school, 'staff = ["Ada", "Ben"]\n')
    with served(school) as server, browser.new_context() as first, browser.new_context() as second:
        own = links(school, server.address)
        pages = [tab(window, own[name]) for window, name in ((first, "Ada"), (second, "Ben"))]
        for page in pages:
            page.goto(f"{page.url}sheets/b/answers/queue/q2_why")
        for page in pages:
            enter(page, "1")
    assert sorted(row["by"] for row in school.rows().values()) == ["Ada", "Ben"]
