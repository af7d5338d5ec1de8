"""Make the picture of the course site, from what it really serves. It needs the extra [test] and Chromium."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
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

PICTURE = Path(__file__).parents[1] / "docs" / "pictures" / "site.png"
SHEET = """\
title = "Sheet 1: Bias and variance"
opens = 2025-01-01
due = 2030-01-15

[[exercise]]
use = "three_datasets"
given = { f0 = 5, sigma2 = 1, predictions = [2, 4, 6] }
"""
WIDTH, HEIGHT, GAP = 390, 760, 24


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


def main(root: Path) -> None:
    new_course(root, "en", students=1, secret="pictures")
    paths.sheet_file(root, "blatt1").write_text(SHEET, encoding="utf-8")
    settings = paths.course_file(root)
    settings.write_bytes(b'practice = ["three_datasets"]\n' + settings.read_bytes())
    generate(course := Course(root), course.sheet("blatt1"), ["ipynb"])
    command = [sys.executable, "-m", "blattwerk", "serve", "--port", "0"]
    picture = Image.new("RGB", (3 * WIDTH + 4 * GAP, HEIGHT + 2 * GAP), "#dfe3e8")
    with (
        subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as tool,
    ):
        try:
            assert server.stdout
            link = update_links(root, server.stdout.readline().split()[-1]).link(Person("student", "s001"))
            browser = tool.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": WIDTH, "height": HEIGHT})
            for place, screen in enumerate(screens(page, link)):
                picture.paste(Image.open(BytesIO(screen)), (GAP + place * (WIDTH + GAP), GAP))
        finally:
            server.terminate()
            server.communicate()
    picture.quantize(128, dither=Image.Dither.NONE).save(PICTURE, optimize=True)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        main(Path(folder))
