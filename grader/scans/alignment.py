"""Reading a page's codes, and finding where the printed page lies in its picture.

The codes say which page it is and which way up. They are too small to place a box at the far side of the
page, so the four discs are looked for where the codes suggest, and all marks together give the transform.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import zxingcpp
from numpy.typing import NDArray
from PIL import Image, ImageOps

from blattwerk.generator.issue import printed
from blattwerk.generator.issue.printed import PageCode

Points = NDArray[np.float64]  # a row of x and y for each
Transform = tuple[float, ...]  # the nine entries of a homography from millimetres to pixels
Area = tuple[float, float, float, float]  # left, top, width and height in millimetres

MAX_ERROR_MM = 6  # by which a mark may miss its place, as on a photo of a curled page
_QR = zxingcpp.BarcodeFormats(zxingcpp.QRCodeModel2)
_CODE_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float) * printed.CODE_SIZE
_MIN_DISC_CONTRAST = 0.25
_SEARCH_PIXELS_PER_MM = 3
_FLAT_ERROR_MM = 1


@dataclass(frozen=True)
class Sighting:
    """What a picture shows. Without a `transform`, its boxes cannot be cut out."""

    pages: tuple[tuple[str, int], ...] = ()  # the paper's code and the page number of each page in it
    transform: Transform = ()
    turn: int = 0  # by how many degrees to the left the picture must be turned, in quarters, to be upright


class _Mark(NamedTuple):
    """A code's four corners, or a disc's centre."""

    on_paper: Points
    in_picture: Points


def locate(picture: Image.Image) -> Sighting:
    codes = _read_codes(picture)
    pages = tuple(sorted({(code.paper, code.page) for code in codes}))
    if len(pages) != 1:
        return Sighting(pages)
    marks = [_Mark(printed.CODE_PLACES[code.place] + _CODE_CORNERS, seen) for code, seen in codes.items()]
    across, down = marks[0].in_picture[1] - marks[0].in_picture[0]
    return Sighting(pages, _align(picture, marks), 90 * round(math.degrees(math.atan2(down, across)) / 90))


def project(transform: Transform | Points, points: Points) -> Points:
    moved = np.c_[points, np.ones(len(points))] @ np.reshape(transform, (3, 3)).T
    projected: Points = moved[:, :2] / moved[:, 2:]
    return projected


def is_flat(transform: Transform | Points) -> bool:
    """Whether the page has no perspective, as from a scanner: its opposite edges are equal."""
    top_left, top_right, bottom_left, bottom_right = project(transform, np.array(printed.DISC_PLACES))
    top, bottom = top_right - top_left, bottom_right - bottom_left
    return bool(np.linalg.norm(top - bottom) < 0.015 * np.linalg.norm(top))


def flattened(
    picture: Image.Image, transform: Transform | Points, area: Area, pixels_per_mm: int, fill: int
) -> Image.Image:
    """That area of the printed page, upright and flat. What the picture does not show is `fill`."""
    left, top, width, height = area
    to_paper = np.array([(1 / pixels_per_mm, 0, left), (0, 1 / pixels_per_mm, top), (0, 0, 1)])
    whole = np.reshape(transform, (3, 3)) @ to_paper
    size = round(width * pixels_per_mm), round(height * pixels_per_mm)
    entries = (whole / whole[2, 2]).ravel()[:8].tolist()
    return picture.transform(
        size, Image.Transform.PERSPECTIVE, entries, Image.Resampling.BILINEAR, fillcolor=fill
    )


def _read_codes(picture: Image.Image) -> dict[PageCode, Points]:
    """Blattwerk's codes with their corners in pixels. Only a page that shows none costs a second try."""
    for version, binarizer in _versions(picture):
        found = zxingcpp.read_barcodes(version, _QR, try_rotate=False, try_invert=False, binarizer=binarizer)
        scale = picture.width / version.width
        if codes := {code: _corners(each) * scale for each in found if (code := PageCode.parse(each.text))}:
            return codes
    return {}


def _versions(picture: Image.Image) -> Iterator[tuple[Image.Image, zxingcpp.Binarizer]]:
    yield picture, zxingcpp.Binarizer.LocalAverage
    stretched = ImageOps.autocontrast(picture, cutoff=(0.2, 20))
    yield stretched, zxingcpp.Binarizer.GlobalHistogram
    is_large = max(picture.size) > 2000  # Halving it evens out noise as a blur does.
    softened = stretched.reduce(2) if is_large else _blurred(stretched)
    yield softened, zxingcpp.Binarizer.LocalAverage
    if max(picture.size) < 1400:
        yield stretched.resize((2 * picture.width, 2 * picture.height)), zxingcpp.Binarizer.LocalAverage


def _blurred(picture: Image.Image) -> Image.Image:
    """The mean of three by three pixels. Pillow's BoxBlur takes four times as long."""
    grey = np.pad(np.asarray(picture), 1, mode="edge").astype(np.uint16)
    rows = grey[:-2] + grey[1:-1] + grey[2:]
    return Image.fromarray(((rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]) // 9).astype(np.uint8))


def _corners(code: zxingcpp.Barcode) -> Points:
    at = code.position
    return np.array([(p.x, p.y) for p in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)], float)


def _align(picture: Image.Image, marks: list[_Mark]) -> Transform:
    """Add the discs to the codes, the nearest first, so that each one improves the next guess."""
    missing = [np.array([place], float) for place in printed.DISC_PLACES]
    while missing:
        known = np.vstack([mark.on_paper for mark in marks])
        distances = [float(np.linalg.norm(known - place, axis=1).min()) for place in missing]
        place = missing.pop(int(np.argmin(distances)))
        found = _find_disc(picture, _guess(marks, place), place[0], reach=4 + 0.16 * min(distances))
        if found is not None:
            more = [*marks, _Mark(place, found)]
            if not _spans_the_page(more) or _error(more) <= MAX_ERROR_MM:
                marks = more
    return tuple(round(float(each), 9) for each in _fit(marks).flat) if _is_sure(marks) else ()


def _is_sure(marks: list[_Mark]) -> bool:
    """A corner without a mark may curl anywhere. So the fewer have one, the flatter the rest must be."""
    if not _spans_the_page(marks):
        return False
    corners = len({(_is_at_top(mark.on_paper), mark.on_paper[0, 0] < printed.WIDTH / 2) for mark in marks})
    return corners == 4 or (_error(marks) <= _FLAT_ERROR_MM and (corners == 3 or is_flat(_fit(marks))))


def _guess(marks: list[_Mark], place: Points) -> Points:
    """The best transform around a place. In a slanted photo, the page's other end would mislead."""
    near = [mark for mark in marks if _is_at_top(mark.on_paper) == _is_at_top(place)]
    has_code = any(len(mark.on_paper) > 1 for mark in near)
    return _fit(near if has_code and not _spans_the_page(marks) else marks)


def _is_at_top(points: Points) -> bool:
    return bool(points[0, 1] < printed.HEIGHT / 2)


def _spans_the_page(marks: list[_Mark]) -> bool:
    """Whether the marks fix the perspective: two along the top and two along the bottom do."""
    top = sum(_is_at_top(mark.on_paper) for mark in marks)
    return min(top, len(marks) - top) >= 2


def _error(marks: list[_Mark]) -> float:
    """By how many millimetres the worst mark misses its place."""
    on_paper, in_picture = (np.vstack(each) for each in zip(*marks, strict=True))
    to_paper = np.linalg.inv(_fit(marks)).astype(float)
    return float(np.linalg.norm(project(to_paper, in_picture) - on_paper, axis=1).max())


def _fit(marks: list[_Mark]) -> Points:
    """The best transform for the marks. Until they span the page, it has no perspective."""
    on_paper, in_picture = (np.vstack(each) for each in zip(*marks, strict=True))
    plain, zeros = np.c_[on_paper, np.ones(len(on_paper))], np.zeros((len(on_paper), 3))
    if not _spans_the_page(marks):
        return np.vstack([np.linalg.lstsq(plain, in_picture)[0].T, (0, 0, 1)])
    for_x = np.c_[plain, zeros, -on_paper * in_picture[:, :1]]
    for_y = np.c_[zeros, plain, -on_paper * in_picture[:, 1:]]
    return np.append(np.linalg.lstsq(np.vstack([for_x, for_y]), in_picture.T.ravel())[0], 1).reshape(3, 3)


def _find_disc(picture: Image.Image, guess: Points, place: Points, reach: float) -> Points | None:
    """The pixel of the best dark spot with white all round it, within `reach` millimetres of its place."""
    unit, radius = _SEARCH_PIXELS_PER_MM, reach + 6
    area = place[0] - radius, place[1] - radius, 2 * radius, 2 * radius
    paper = max(1, paper_white(flattened(picture, guess, area, 1, fill=0), 0.9))
    window = np.asarray(flattened(picture, guess, area, unit, fill=paper), dtype=float)
    core, inner, outer = (round(mm * unit) for mm in (1.5, 3.3, 4.8))
    sums = summed(np.pad(window, outer, mode="edge"))

    def square(half: int) -> Points:
        return window_sums(sums, 2 * half + 1, 2 * half + 1)[outer - half :, outer - half :][
            : window.shape[0], : window.shape[1]
        ]

    ring = (square(outer) - square(inner)) / ((2 * outer + 1) ** 2 - (2 * inner + 1) ** 2)
    middle = square(core) / (2 * core + 1) ** 2
    # Ink in the ring counts thrice, so that neither a code nor the table beside the page passes for a disc.
    contrast = (ring - middle - 2 * np.clip(paper * 0.9 - ring, 0, None)) / paper
    row, column = np.unravel_index(contrast.argmax(), contrast.shape)
    if contrast[row, column] < _MIN_DISC_CONTRAST:
        return None
    rows, columns = (slice(max(0, int(at) - inner), int(at) + inner + 1) for at in (row, column))
    ys, xs = np.nonzero(window[rows, columns] < (ring[row, column] + middle[row, column]) / 2)
    if not _is_round(xs / unit, ys / unit, area=len(xs) / unit**2):
        return None
    centre = np.array([(xs.mean() + columns.start + 0.5, ys.mean() + rows.start + 0.5)])
    return project(guess, centre / unit + area[:2])


def _is_round(xs: Points, ys: Points, area: float) -> bool:
    """Whether dark points, in millimetres, form a disc and not, say, what is left of a torn code."""
    radius = (area / np.pi) ** 0.5
    outside = np.hypot(xs - xs.mean(), ys - ys.mean()) > radius + 0.25
    return bool(0.7 < radius / printed.DISC_RADIUS < 1.3 and outside.mean() < 0.04)


def paper_white(picture: Image.Image, share: float) -> int:
    """The grey that this share of the pixels does not exceed."""
    counts = np.cumsum(picture.histogram())
    return int(np.searchsorted(counts, share * counts[-1]))


def summed(values: NDArray[Any]) -> Points:
    """The table from which `window_sums` takes any rectangle's sum."""
    sums: Points = np.pad(values.cumsum(0).cumsum(1), ((1, 0), (1, 0)))
    return sums


def window_sums(sums: Points, height: int, width: int) -> Points:
    """The sum of each window of that size, by its top left corner."""
    return sums[height:, width:] - sums[:-height, width:] - sums[height:, :-width] + sums[:-height, :-width]
