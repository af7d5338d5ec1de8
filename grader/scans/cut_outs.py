"""Cutting a box out of a scanned page, and guessing from its ink whether it is ticked or empty.

Ink is no proof: a pale cross vanishes in a black-and-white scan, and a streak looks like one. So a guess is
only ever proposed to a person.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from blattwerk.generator.issue import printed
from blattwerk.generator.issue.printed import Box
from blattwerk.grader.scans.alignment import (
    Area,
    Transform,
    flattened,
    paper_white,
    project,
    summed,
    window_sums,
)

Ink = NDArray[np.bool_]  # for each pixel

WHOLE_PAGE: Area = (0, 0, printed.WIDTH, printed.HEIGHT)
PIXELS_PER_MM = 6
OFF_THE_SCAN = 110  # the grey of what the scan does not show

_SLACK_MM = 2  # how far a box may lie from its place
_INK = 0.8  # Ink is darker than this share of the paper's white.
_EMPTY_BELOW, _TICKED_FROM, _TICKED_TO, _FILLED_FROM = 0.02, 0.1, 0.72, 0.92  # shares of a tick box's inside
_EMPTY_MM2 = 0.4
_CAPTION_MM = 4.5


def around(boxes: Sequence[Box], margin: float) -> Area:
    left, top = min(box.x for box in boxes), min(box.y for box in boxes)
    right, bottom = max(box.x + box.width for box in boxes), max(box.y + box.height for box in boxes)
    return left - margin, top - margin, right - left + 2 * margin, bottom - top + 2 * margin


def cut_out(picture: Image.Image, transform: Transform, area: Area) -> Image.Image:
    """That area of the printed page, upright and flat."""
    return flattened(picture, transform, area, PIXELS_PER_MM, OFF_THE_SCAN)


def is_on_the_scan(picture: Image.Image, transform: Transform, box: Box) -> bool:
    corners = [(box.x + dx, box.y + dy) for dx in (0, box.width) for dy in (0, box.height)]
    found = project(transform, np.array(corners))
    return bool((found >= 0).all() and (found <= picture.size).all())


def guess_ticks(picture: Image.Image, transform: Transform, ticks: Sequence[Box]) -> list[str] | None:
    """The letters that seem to be ticked. A box that is filled in was taken back. None if any is unclear."""
    letters = []
    for box in ticks:
        inside = _inside(picture, transform, box, frame=0.8)
        share = None if inside is None else inside.mean()
        if share is not None and _TICKED_FROM <= share <= _TICKED_TO:
            letters.append(box.letter)
        elif share is None or _EMPTY_BELOW <= share < _FILLED_FROM:
            return None
    return letters


def looks_empty(picture: Image.Image, transform: Transform, result: Box, work: Sequence[Box]) -> bool:
    """Whether nothing is written in a result box, nor in its room to work, where a result may stand too."""
    inside = _inside(picture, transform, result, frame=1.2)
    return inside is not None and _is_clean(inside) and looks_unused(picture, transform, work)


def looks_unused(picture: Image.Image, transform: Transform, work: Sequence[Box]) -> bool:
    """The same for the room to work alone. Its frame is too thin to be found, so its place is trusted."""
    areas = [(box.x + 2, box.y + _CAPTION_MM, box.width - 4, box.height - _CAPTION_MM - 2) for box in work]
    return all(_is_clean(_ink(cut_out(picture, transform, area))) for area in areas if area[3] > 1)


def _is_clean(ink: Ink) -> bool:
    return bool(np.count_nonzero(ink) < _EMPTY_MM2 * PIXELS_PER_MM**2)


def looks_blank(picture: Image.Image) -> bool:
    """Whether a page without codes seems to be an empty back."""
    width, height = picture.size
    middle = picture.crop((width // 25, height // 25, width - width // 25, height - height // 25))
    return bool(_ink(middle.reduce(2)).mean() < 0.0001)


def _ink(picture: Image.Image) -> Ink:
    return np.asarray(picture) < math.ceil(_INK * paper_white(picture, 0.8))


def _inside(picture: Image.Image, transform: Transform, box: Box, frame: float) -> Ink | None:
    """The ink inside a box's printed frame. None if the frame is not where it should be."""
    if not is_on_the_scan(picture, transform, box):
        return None
    ink = _ink(cut_out(picture, transform, around([box], _SLACK_MM + 0.5)))
    sums, (height, width) = summed(ink), (round(side * PIXELS_PER_MM) for side in (box.height, box.width))
    half = PIXELS_PER_MM // 3  # of the band in which the frame's line lies
    outer = window_sums(sums, height + 2 * half, width + 2 * half)
    inner = window_sums(sums, height - 2 * half, width - 2 * half)[2 * half : -2 * half, 2 * half : -2 * half]
    band = outer - inner
    if band.max() < height + width:  # less than half of a line one pixel wide
        return None
    best = np.argwhere(band >= band.max() * 0.97).mean(0)
    (top, left), inset = (round(each) + half for each in best), round(frame * PIXELS_PER_MM)
    return ink[top + inset : top + height - inset, left + inset : left + width - inset]
