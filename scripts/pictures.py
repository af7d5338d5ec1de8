"""Make the pictures of a sheet, its feedback and the tutorial, and the gallery, from Blattwerk's output.

Run `python scripts/pictures.py` with the extra [test], Chromium and pdftoppm installed.
`python scripts/pictures.py gallery` makes the gallery alone, and needs none of them but the extra.
"""

import re
import shutil
import subprocess
import sys
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from playwright.sync_api import sync_playwright

from blattwerk.authoring.samples import sample
from blattwerk.demo.simulation import fill_in
from blattwerk.files.storage import write_file
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.scaffold import new_course
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.record import require_issued
from blattwerk.generator.model.draw import Drawer
from blattwerk.generator.release.generate import generate
from blattwerk.generator.render.build_document import Heading, compose
from blattwerk.generator.render.formats import Renderer
from blattwerk.grader.grading.pipeline import grade
from blattwerk.maths import printing

DOCS = Path(__file__).parents[1] / "docs"
PICTURES = DOCS / "pictures"


def save(picture: Image.Image, name: str) -> None:
    picture.convert("RGB").quantize(128, dither=Image.Dither.NONE).save(
        PICTURES / f"{name}.png", optimize=True
    )


def page(pdf: bytes, dpi: int) -> Image.Image:
    command = ["pdftoppm", "-png", "-singlefile", "-r", str(dpi), "-"]
    return Image.open(BytesIO(subprocess.run(command, input=pdf, capture_output=True, check=True).stdout))


def readme(course: Course) -> None:
    sheet = course.sheet("blatt1")
    generate(course, sheet)
    released = course.root / "release" / "blatt1" / "s001"
    save(page((released / "blatt1.pdf").read_bytes(), 110), "sheet")

    # This student rounds, divides by n - 1, and carries that on.
    issued = require_issued(course.root, "blatt1")
    truths = (
        SheetLayout(course.library, sheet, issued.entries).items(issued.students["s001"])[0].variant.values
    )
    slip = truths["variance"] * 3 / 2
    answers = {
        "q1_mean_prediction": "np.mean(predictions)",
        "q1_bias2": printing.decimal(truths["bias2"], "en"),
        "q1_variance": slip,
        "q1_mse": f'r"{printing.latex(truths["mse"])}"',
        "q1_expected_error": f"{truths['bias2']} + {slip} + {truths['sigma2']}",
    }
    cells = {variable: f"{variable} = {answer}" for variable, answer in answers.items()}
    (work := course.root / "work.ipynb").write_bytes(fill_in((released / "blatt1.ipynb").read_bytes(), cells))
    grade(course, sheet, [work])
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        tab.set_viewport_size({"width": 920, "height": 1301})
        tab.goto((course.root / "results" / "blatt1" / "feedback" / "s001.html").as_uri())
        tab.evaluate("document.querySelector('section').scrollIntoView(); scrollBy(0, -30)")
        save(Image.open(BytesIO(tab.screenshot())), "feedback")


def tutorial(course: Course) -> None:
    text = (DOCS / "tutorial.md").read_text(encoding="utf-8")
    for file, language in (("exercise.py", "python"), ("en.md", "markdown")):
        (block,) = re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)
        write_file(course.root / "exercises" / "precision_recall" / file, block.encode())
    command = [sys.executable, "-m", "blattwerk", "preview", "precision_recall", "--output", "preview.pdf"]
    subprocess.run(command, cwd=course.root, check=True)
    picture = page((course.root / "preview.pdf").read_bytes(), 110)
    save(picture.crop((0, 60, picture.width, 800)), "tutorial")


def gallery(course: Course) -> None:
    lines = [
        "# Gallery\n",
        "One variant of each built-in exercise. Each has a German text too. `blattwerk preview NAME` shows",
        "more, with their solutions. `python scripts/pictures.py` writes this page.",
    ]
    renderer = Renderer(course.templates)
    for name in (name for names in course.library.subjects().values() for name in names):
        exercise = course.library.load(name)
        item, _ = sample(Drawer(exercise, {}, {}), 0)
        document = compose(Heading("en", ""), [item])
        document = replace(document, figures={f"pictures/{n}": svg for n, svg in document.figures.items()})
        options = ", ".join(f"`{option}`" for option in exercise.drawing.defaults)
        lines += [f"\n## `{name}`", *([f"\nOptions: {options}."] if options else [])]
        text = renderer.files(document, "md")["sheet.md"].decode()
        text = text[text.index("\n## ") :].replace("\n### ", "\n#### ").replace("\n## Exercise 1: ", "\n### ")
        for file, svg in document.figures.items():
            (DOCS / file.replace("q1-", f"{name}-")).write_bytes(svg)
        lines.append(text.replace("](q1-", f"](pictures/{name}-").rstrip())
    (DOCS / "gallery.md").write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    PICTURES.mkdir(exist_ok=True)
    with TemporaryDirectory() as folder:
        new_course(Path(folder), "en", students=1, secret="pictures")
        gallery(Course(Path(folder)))
        if sys.argv[1:] != ["gallery"]:
            readme(Course(Path(folder)))
            tutorial(Course(Path(folder)))
