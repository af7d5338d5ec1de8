"""Make the pictures of the students' and the staff's pages. It needs the extra [test] and Chromium."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import Page, sync_playwright

from blattwerk.files import paths
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.scaffold import new_course
from blattwerk.generator.release.generate import generate
from blattwerk.portal.links import Person, update_links

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"
BLATTWERK = [sys.executable, "-m", "blattwerk"]
SHEET = """\
title = "Sheet 1: Bias and variance"
opens = 2025-01-01
due = 2030-01-15

[[exercise]]
use = "three_datasets"
given = { f0 = 5, sigma2 = 1, predictions = [2, 4, 6] }
"""
WIDTH, HEIGHT, GAP = 390, 760, 24
# Each picture's address below /staff/ in the demo, and its height.
STAFF_PAGES = {
    "overview": ("sheets/blatt1", 560),
    "marking": ("sheets/blatt1/next", 660),
    "boxes": ("sheets/klausur/boxes/q1_variance", 640),
    "grades": ("sheets/klausur/grades", 720),
    "term": ("students", 425),
}


def save(picture: Image.Image, name: str) -> None:
    picture.convert("RGB").quantize(128, dither=Image.Dither.NONE).save(
        PICTURES / f"{name}.png", optimize=True
    )


@contextmanager
def serving(root: Path, *arguments: str) -> Iterator[str]:
    """Run a command that serves pages, and yield the address that it prints."""
    with subprocess.Popen([*BLATTWERK, *arguments], cwd=root, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield server.stdout.readline().split()[-1]
        finally:
            server.terminate()
            server.communicate()


def screens(page: Page, link: str) -> Iterator[bytes]:
    page.goto(link)
    page.get_by_role("link", name="Sheet 1").click()
    for part, answer in (("a", "4"), ("b", "(5 - 4)^2"), ("c", "(4 + 0 + 4)/3"), ("d", "11/3 or 3")):
        page.get_by_label(f"Answer to 1 {part})").fill(answer)
    page.get_by_text("Cannot be read").wait_for()
    page.evaluate("document.querySelectorAll('.question')[1].scrollIntoView()")
    yield page.screenshot()

    page.get_by_role("button", name="Hand in answers").click()
    page.get_by_role("heading", name="Receipt").wait_for()
    yield page.screenshot()

    page.goto(link.partition("/enter/")[0] + "/practice/three_datasets/000000000000")
    page.get_by_label("Answer to 1 a)").fill("5")
    page.get_by_role("button", name="Check").click()
    page.locator(".mark").wait_for()
    yield page.screenshot()


def students(page: Page, root: Path) -> None:
    new_course(root, "en", students=1, secret="pictures")
    paths.sheet_file(root, "blatt1").write_text(SHEET, encoding="utf-8")
    settings = paths.course_file(root)
    settings.write_bytes(b'practice = ["three_datasets"]\n' + settings.read_bytes())
    generate(course := Course(root), course.sheet("blatt1"), ["ipynb"])
    picture = Image.new("RGB", (3 * WIDTH + 4 * GAP, HEIGHT + 2 * GAP), "#dfe3e8")
    page.set_viewport_size({"width": WIDTH, "height": HEIGHT})
    with serving(root, "serve", "--port", "0") as address:
        link = update_links(root, address).link(Person("student", "s001"))
        for place, screen in enumerate(screens(page, link)):
            picture.paste(Image.open(BytesIO(screen)), (GAP + place * (WIDTH + GAP), GAP))
    save(picture, "site")


def staff(page: Page, root: Path) -> None:
    subprocess.run([*BLATTWERK, "demo", root, "--language", "en"], check=True, capture_output=True)
    with serving(root, "review", "--no-browser", "--name", "TA") as address:
        page.goto(address)
        start = page.url
        for name, (path, height) in STAFF_PAGES.items():
            page.set_viewport_size({"width": 1320, "height": height})
            page.goto(start + path)
            page.get_by_text("Updating the results").wait_for(state="hidden")
            page.reload()
            save(Image.open(BytesIO(page.screenshot())), name)


if __name__ == "__main__":
    with sync_playwright() as tool:
        browser = tool.chromium.launch(executable_path=shutil.which("chromium"))
        for take in (students, staff):
            with TemporaryDirectory() as folder:
                take(browser.new_page(), Path(folder))
