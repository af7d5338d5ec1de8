import io
import re
import subprocess

import numpy as np
import pytest
from authored import written
from PIL import Image

from blattwerk import BlattwerkError
from blattwerk.generator.course.templates import Templates
from blattwerk.generator.model.pictures import Size, resized
from blattwerk.generator.release.manifest import FORMATS
from blattwerk.generator.release.sheet_writer import render
from blattwerk.generator.render.build_document import Heading, compose
from blattwerk.generator.render.formats import Renderer
from blattwerk.generator.render.markup import svg_to_png
from blattwerk.generator.render.markup.parser import parse, parse_inline, walk

CODE = """
    exercise.hidden = frozenset(["country"])
    @exercise.number()
    def stripes(): return 1
"""
TEXT = "## stripes\nHow many stripes has ![A flag](<<country>>.png){width=1in} in all?"


def with_flag(root, text=TEXT, country="peru"):
    (root / "own").mkdir(exist_ok=True)
    Image.new("RGB", (400, 200), "red").save(root / "own" / "peru.png")
    return written(root, CODE, text, f"{{'country': '{country}'}}")


def files(item, format):
    return render(Renderer(Templates()), compose(Heading("de", "Blatt"), [item]), [item], format)


def red_box(picture):
    pixels = np.asarray(picture.convert("RGB"), int)
    rows, columns = np.nonzero(pixels[..., 0] - pixels[..., 1] > 200)
    return columns.min(), rows.min(), columns.max() + 1, rows.max() + 1


@pytest.mark.slow
def test_a_hidden_given_chooses_a_picture_whose_name_no_format_shows(tmp_path):
    item = with_flag(tmp_path)
    for format in FORMATS:
        made = files(item, format)
        assert b"peru" not in b" ".join([*map(str.encode, made), *made.values()]).lower()


@pytest.mark.parametrize("format", ["pdf", "tex"])
def test_a_sized_picture_stands_in_its_line_on_paper(tmp_path, pdflatex, format):
    for name, content in files(with_flag(tmp_path), format).items():
        (tmp_path / name).write_bytes(content)
    pdf = pdflatex(tmp_path / "sheet.tex") if format == "tex" else tmp_path / "sheet.pdf"
    page = subprocess.run(["pdftoppm", "-r", "72", "-png", pdf], capture_output=True, check=True).stdout
    left, top, right, bottom = red_box(Image.open(io.BytesIO(page)))
    assert (right - left, bottom - top) == pytest.approx((72, 36), abs=2)
    words = subprocess.run(["pdftotext", "-bbox", pdf, "-"], capture_output=True, text=True).stdout
    for word, side in (("has", left), ("in", right)):
        x, y = map(float, re.findall(rf'xMin="([\d.]+)" yMin="([\d.]+)"[^>]*>{word}<', words)[-1])
        assert top < y < bottom
        assert abs(x - side) < 25


def test_a_sized_picture_stands_in_its_line_on_a_page(tmp_path, browser):
    page = browser.new_page()
    page.set_content(files(with_flag(tmp_path), "html")["sheet.html"].decode())
    picture, line = (page.locator(each).bounding_box() for each in ("img", "p:has(img)"))
    assert (picture["width"], picture["height"]) == (96, 48)
    assert line["height"] < 55


@pytest.mark.parametrize(
    ("read", "text", "kind"),
    [
        (parse, "See\n![a](a.svg)\nhere", "image"),
        (parse, "![a](a.width20.svg)", "image"),
        (parse, "See *![a](a.svg)*", "inline_image"),
        (parse, "| ![a](a.width20.svg) |\n|-|", "inline_image"),
        (parse_inline, "![a](a.width20.svg)", "inline_image"),
        (parse_inline, "![a](a.svg)", "image"),
    ],
)
def test_a_picture_is_inline_where_it_shares_its_line(read, text, kind):
    assert [node.kind for node in walk(read(text)) if node.text == "a"] == [kind]


@pytest.mark.parametrize(
    "root", ['width="40" height="20"', 'viewBox="0,0,40,20"', "width='30pt' height='15pt' stroke-width='3'"]
)
def test_a_drawing_is_resized_with_all_that_is_on_it(root):
    svg = f'<!-- <svg> --><svg xmlns="http://www.w3.org/2000/svg" {root}>'
    svg += '<rect x="20" width="20" height="20" fill="red"/></svg>'
    picture = Image.open(io.BytesIO(svg_to_png(resized(svg.encode(), Size.parse("height=2,54cm")))))
    assert (picture.size, red_box(picture)) == ((240, 120), (120, 0, 240, 120))


@pytest.mark.parametrize(
    ("text", "country", "message"),
    [
        (TEXT, "chile", r"de.md, line 2: there is no file 'chile.png'"),
        (TEXT, "../own/peru", "there is no file"),
        (TEXT.replace("1in", "wide"), "peru", "line 3: {width=wide} is no size"),
        (TEXT.replace("A flag", "<<country>>"), "peru", "would give an answer away"),
    ],
)
def test_a_picture_that_cannot_be_shown_is_refused(tmp_path, text, country, message):
    with pytest.raises(BlattwerkError, match=message):
        files(with_flag(tmp_path, text, country), "md")


@pytest.mark.slow
def test_only_the_format_that_lacks_a_character_refuses_it(tmp_path):
    item = with_flag(tmp_path, "## stripes\nZählen Sie.\nЖук")
    assert all("Жук".encode() in files(item, each)[f"sheet.{each}"] for each in ("md", "html", "ipynb"))
    assert files(item, "pdf")
    with pytest.raises(BlattwerkError, match=r"de.md, line 4: pdflatex cannot set .*U\+0416.* leave tex out"):
        files(item, "tex")
    with pytest.raises(BlattwerkError, match=r"de.md, line 3: No installed font .*U\+10FFFD"):
        files(with_flag(tmp_path, "## stripes\n\U0010fffd"), "pdf")
