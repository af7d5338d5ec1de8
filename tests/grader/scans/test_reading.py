import io

import numpy as np
import pytest
from PIL import Image, ImageDraw
from pypdf import PdfWriter
from scanner import Photo, render, saved, scan

from blattwerk.errors import BlattwerkError
from blattwerk.grader.exam.pictures import PHOTO_MARGIN_MM
from blattwerk.grader.scans import stacks
from blattwerk.grader.scans.alignment import is_flat, locate, project
from blattwerk.grader.scans.cut_outs import guess_ticks, looks_blank, looks_empty

pytestmark = pytest.mark.slow
CORNERS = np.array([(24, 28), (186, 28), (24, 269), (186, 269)], float)


def read(data):
    return list(stacks.read_pages(io.BytesIO(data), 2))


@pytest.mark.parametrize(
    ("dpi", "format", "faults"),
    [
        (100, "PNG", ()),
        (200, "PDF", ("noise", "small")),
        (300, "PDF", ("black and white",)),
        (150, "TIFF", ("streaks", "black and white")),
        (150, "PDF", ("scribbled code",)),
        (150, "JPEG", ("faint", "noise")),
        (150, "JPEG", ("photo",)),
    ],
)
def test_a_damaged_page_is_known_and_its_boxes_are_placed_within_a_millimetre(
    printed_exam, dpi, format, faults
):
    code, _, page = printed_exam
    (clean,), rng = render(page(2), dpi), np.random.default_rng(dpi + len(format))
    for scanned in (scan(clean, rng, *faults) for _ in range(2)):
        (picture,) = read(saved([scanned.picture], format))
        found, scale = locate(picture), picture.width / scanned.picture.width
        assert found.pages == ((code, 2),)
        misses = project(found.transform, CORNERS) / scale - [scanned.place(*each) for each in CORNERS]
        assert np.abs(misses).max() < dpi / 25.4
        assert is_flat(found.transform) or "photo" in faults


def test_a_page_with_a_torn_corner_is_known_and_never_cut_at_the_wrong_place(printed_exam):
    code, _, page = printed_exam
    (clean,), rng, placed = render(page(2)), np.random.default_rng(1), 0
    for scanned in (scan(clean, rng, "corner") for _ in range(8)):
        found = locate(scanned.picture)
        assert found.pages == ((code, 2),)
        if found.transform:
            misses = project(found.transform, CORNERS) - [scanned.place(*each) for each in CORNERS]
            assert np.abs(misses).max() < 9  # 1.5 mm
            placed += 1
    assert 0 < placed < 8


@pytest.mark.parametrize(
    ("photo", "most_mm"),
    [
        (Photo("bulge", lift=0, tilt=30), 1),
        (Photo("bulge", lift=15, tilt=15), 6),
        (Photo("curled edge", lift=15, tilt=30), 4),
        (Photo("fold", lift=15, tilt=30), 10),
        (Photo("bulge", lift=30, tilt=15), None),
        (Photo("curled edge", lift=30, tilt=30), None),
    ],
)
def test_a_slanted_photo_of_a_curled_page_is_placed_within_the_margin_or_not_at_all(
    printed_exam, photo, most_mm
):
    code, _, page = printed_exam
    found = locate(photo.of(render(page(2))[0], np.random.default_rng(0)))
    assert found.pages == ((code, 2),)
    assert bool(found.transform) == bool(most_mm)
    if most_mm:
        points = np.vstack([CORNERS, (105, 148)])
        misses = project(np.linalg.inv(np.reshape(found.transform, (3, 3))), photo.place(*points.T)) - points
        assert np.linalg.norm(misses, axis=1).max() < most_mm < PHOTO_MARGIN_MM
        assert not is_flat(found.transform)


def test_the_record_has_each_box_where_its_frame_is_printed(printed_exam):
    _, paper, page = printed_exam
    pages = {number: np.asarray(render(page(number), 254)[0]) for number in {box.page for box in paper.boxes}}
    assert {box.role for box in paper.boxes} == {"result", "work", "tick"}
    for box in paper.boxes:
        left, top, right, bottom = (
            round(10 * mm) for mm in (box.x, box.y, box.x + box.width, box.y + box.height)
        )
        grey = pages[box.page]
        sides = [grey[y - 2 : y + 3, left + 15] for y in (top, bottom)]
        sides += [grey[top + 15, x - 2 : x + 3] for x in (left, right)]
        assert max(side.min() for side in sides) < 200, box


def drawn(page, boxes, how):
    (picture,), per_mm = render(page), 150 / 25.4
    draw = ImageDraw.Draw(picture)
    for box in boxes:
        left, top, right, bottom = (per_mm * mm for mm in (box.x, box.y, box.x + 5, box.y + 5))
        if how.get(box.letter) == "cross":
            draw.line((left, top, right, bottom), 40, 3)
            draw.line((left, bottom, right, top), 40, 3)
        elif how.get(box.letter) == "filled":
            draw.rectangle((left, top, right, bottom), 40)
        elif how.get(box.letter) == "dot":
            draw.circle((left + 15, top + 15), 2.5, 40)
    return picture


@pytest.mark.parametrize(
    ("how", "letters"),
    [({}, []), ({"A": "cross", "B": "filled", "D": "cross"}, ["A", "D"]), ({"A": "cross", "C": "dot"}, None)],
)
def test_crosses_are_proposed_but_not_a_filled_box_and_nothing_if_one_is_unclear(printed_exam, how, letters):
    _, paper, page = printed_exam
    ticks = paper.boxes_of("q2_true_statements", "tick")
    for faults in (("noise",), ("photo",), ("black and white",)):
        picture = scan(
            drawn(page(ticks[0].page), ticks, how), np.random.default_rng(2), *faults
        ).picture.convert("L")
        assert guess_ticks(picture, locate(picture).transform, ticks) == letters, faults


def test_a_box_looks_empty_only_if_it_is_on_the_scan_and_has_no_working(printed_exam):
    _, paper, page = printed_exam
    (result,), work = (paper.boxes_of("q1_bias2", role) for role in ("result", "work"))
    (picture,) = render(page(result.page))
    transform = locate(picture).transform
    assert looks_empty(picture, transform, result, work)
    assert not looks_empty(picture.crop((0, 0, picture.width, 6 * int(result.y))), transform, result, work)
    for box in (result, *work):
        x, y, written = (box.x + 20) * 5.9, (box.y + 6) * 5.9, picture.copy()
        ImageDraw.Draw(written).line((x, y, x, y + 25), 120, 2)  # a pale 1
        assert not looks_empty(written, transform, result, work)


def test_an_empty_back_looks_blank_and_a_short_note_does_not():
    back = Image.new("L", (1240, 1754), 255)
    assert looks_blank(scan(back, np.random.default_rng(0), "noise").picture)
    ImageDraw.Draw(back).text((300, 300), "1b) x = 42", 60, font_size=40)
    assert not looks_blank(back)


def test_a_photo_of_two_pages_names_both(printed_exam):
    code, _, page = printed_exam
    both = Image.fromarray(np.hstack([render(page(number))[0] for number in (2, 3)]))
    assert locate(both).pages == ((code, 2), (code, 3))


def test_exif_transparency_and_sixteen_bits_give_the_page_as_it_is_seen():
    page = Image.new("L", (40, 60), 200)
    (exif := Image.Exif())[0x0112] = 6
    assert read(saved([page], "JPEG", exif=exif))[0].size == (60, 40)
    assert read(saved([Image.new("RGBA", (4, 4))], "PNG"))[0].getextrema() == (255, 255)
    deep = Image.fromarray(np.full((4, 4), 100 * 257, np.uint16))
    assert read(saved([deep], "TIFF"))[0].getextrema() == (100, 100)


def test_a_stack_past_a_limit_or_damaged_is_refused_with_the_cause(monkeypatch):
    page = Image.new("L", (40, 60))
    locked = PdfWriter(io.BytesIO(saved([page])))
    locked.encrypt("secret", algorithm="RC4-128")
    locked.write(file := io.BytesIO())
    for data, cause in (
        (saved([page] * 3), "3 pages, and the limit is 2"),
        (saved([page] * 3, "TIFF"), "3 pages, and the limit is 2"),
        (saved([page])[:200], "cut short"),
        (b"\xff\xd8\xff nothing", "cut short"),
        (file.getvalue(), "password"),
    ):
        with pytest.raises(BlattwerkError, match=cause):
            read(data)
    monkeypatch.setattr(stacks, "MAX_PIXELS", 2000)
    for format in ("PDF", "TIFF"):
        first, second = read(saved([page, page.resize((4, 6))], format))
        assert "million pixels" in first
        assert isinstance(second, Image.Image)
