"""Reading a page's codes, and finding where the printed page lies in its picture.

The codes say which page it is and which way up. They are too small to place a box at the far side of the
page, so the four discs are looked for where the codes suggest, and all marks together give the transform.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import zxingcpp
from numpy.typing import NDArray
from PIL import Image, ImageFilter, ImageOps

from blattwerk.generator.issue import printed
from blattwerk.generator.issue.printed import PageCode

Points = NDArray[np.float64]  # a row of x and y for each
Transform = tuple[float, ...]  # the nine entries of a homography from millimetres to pixels

MAX_ERROR_MM = 2.5  # by which a mark may miss its place, as on a photo of a curled page
_QR = zxingcpp.BarcodeFormats(zxingcpp.QRCodeModel2)
_CODE_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float) * printed.CODE_SIZE
_MIN_DISC_CONTRAST = 0.25


@dataclass(frozen=True)
class Sighting:
    """What a picture shows. Without a `transform`, its boxes cannot be cut out."""

    pages: tuple[tuple[str, int], ...] = ()  # the paper's code and the page number of each page in it
    transform: Transform = ()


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
    return Sighting(pages, _align(picture, marks))


def project(transform: Transform | Points, points: Points) -> Points:
    moved = np.c_[points, np.ones(len(points))] @ np.reshape(transform, (3, 3)).T
    projected: Points = moved[:, :2] / moved[:, 2:]
    return projected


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
    is_large = max(picture.size) > 2000  # Halving it evens out noise as a blur does, in a tenth of the time.
    softened = stretched.reduce(2) if is_large else stretched.filter(ImageFilter.BoxBlur(1))
    yield softened, zxingcpp.Binarizer.LocalAverage
    if max(picture.size) < 1400:
        yield stretched.resize((2 * picture.width, 2 * picture.height)), zxingcpp.Binarizer.LocalAverage


def _corners(code: zxingcpp.Barcode) -> Points:
    at = code.position
    return np.array([(p.x, p.y) for p in (at.top_left, at.top_right, at.bottom_right, at.bottom_left)], float)


def _align(picture: Image.Image, marks: list[_Mark]) -> Transform:
    """Add the discs to the codes, the nearest first, so that each one improves the next guess."""
    corners = marks[0].in_picture
    diagonal = float(np.linalg.norm(corners[:2] - corners[2:], axis=1).mean())
    pixels_per_mm = diagonal / (printed.CODE_SIZE * 2**0.5)
    missing = [np.array([place], float) for place in printed.DISC_PLACES]
    while missing:
        known = np.vstack([mark.on_paper for mark in marks])
        distances = [float(np.linalg.norm(known - place, axis=1).min()) for place in missing]
        place = missing.pop(int(np.argmin(distances)))
        guess = project(_fit(marks), place)[0]
        found = _find_disc(picture, guess, pixels_per_mm, reach=4 + 0.16 * min(distances))
        if found is not None:
            more = [*marks, _Mark(place, found[None])]
            if not _spans_the_page(more) or _error(more) <= MAX_ERROR_MM * pixels_per_mm:
                marks = more
    return tuple(round(float(each), 9) for each in _fit(marks).flat) if _spans_the_page(marks) else ()


def _spans_the_page(marks: list[_Mark]) -> bool:
    """Whether the marks fix the perspective: two along the top and two along the bottom do."""
    top = sum(bool(mark.on_paper[0, 1] < printed.HEIGHT / 2) for mark in marks)
    return min(top, len(marks) - top) >= 2


def _error(marks: list[_Mark]) -> float:
    on_paper, in_picture = (np.vstack(each) for each in zip(*marks, strict=True))
    return float(np.linalg.norm(project(_fit(marks), on_paper) - in_picture, axis=1).max())


def _fit(marks: list[_Mark]) -> Points:
    """The best transform for the marks. Until they span the page, it only turns, scales and moves it."""
    on_paper, in_picture = (np.vstack(each) for each in zip(*marks, strict=True))
    if _spans_the_page(marks):
        plain, zeros = np.c_[on_paper, np.ones(len(on_paper))], np.zeros((len(on_paper), 3))
        for_x = np.c_[plain, zeros, -on_paper * in_picture[:, :1]]
        for_y = np.c_[zeros, plain, -on_paper * in_picture[:, 1:]]
        return np.append(np.linalg.lstsq(np.vstack([for_x, for_y]), in_picture.T.ravel())[0], 1).reshape(3, 3)
    source, target = (points @ np.array([1, 1j]) for points in (on_paper, in_picture))
    turn, shift = np.linalg.lstsq(np.c_[source, np.ones(len(source))], target)[0]
    return np.array([(turn.real, -turn.imag, shift.real), (turn.imag, turn.real, shift.imag), (0, 0, 1)])


def _find_disc(picture: Image.Image, guess: Points, pixels_per_mm: float, reach: float) -> Points | None:
    """The centre of the best dark spot with white all round it, within `reach` millimetres of the guess."""
    step = max(1, round(pixels_per_mm / 2))  # The search needs only two pixels a millimetre.
    unit = pixels_per_mm / step
    radius = (reach + 6) * pixels_per_mm
    left, top = (max(0, int(each - radius)) for each in guess)
    right, bottom = (min(side, int(each + radius)) for side, each in zip(picture.size, guess, strict=True))
    if min(right - left, bottom - top) < 12 * pixels_per_mm:
        return None
    window = np.asarray(picture.reduce(step, (left, top, right, bottom)), dtype=float)
    core, inner, outer = (max(1, round(mm * unit)) for mm in (1.5, 3.3, 4.8))
    sums = summed(np.pad(window, outer, mode="edge"))

    def square(half: int) -> Points:
        return window_sums(sums, 2 * half + 1, 2 * half + 1)[outer - half :, outer - half :][
            : window.shape[0], : window.shape[1]
        ]

    ring = (square(outer) - square(inner)) / ((2 * outer + 1) ** 2 - (2 * inner + 1) ** 2)
    paper, middle = np.percentile(window, 90) + 1, square(core) / (2 * core + 1) ** 2
    # Ink in the ring counts thrice, so that neither a code nor the table beside the page passes for a disc.
    contrast = (ring - middle - 2 * np.clip(paper * 0.9 - ring, 0, None)) / paper
    row, column = np.unravel_index(contrast.argmax(), contrast.shape)
    if contrast[row, column] < _MIN_DISC_CONTRAST:
        return None
    rows, columns = (slice(max(0, int(at) - inner), int(at) + inner + 1) for at in (row, column))
    ys, xs = np.nonzero(window[rows, columns] < (ring[row, column] + middle[row, column]) / 2)
    if not _is_round(xs / unit, ys / unit, area=len(xs) / unit**2):
        return None
    x, y = xs.mean() + columns.start + 0.5, ys.mean() + rows.start + 0.5
    return np.array([left + x * step, top + y * step])


def _is_round(xs: Points, ys: Points, area: float) -> bool:
    """Whether dark points, in millimetres, form a disc and not, say, what is left of a torn code."""
    radius = (area / np.pi) ** 0.5
    outside = np.hypot(xs - xs.mean(), ys - ys.mean()) > radius + 0.25
    return bool(0.7 < radius / printed.DISC_RADIUS < 1.3 and outside.mean() < 0.04)


def summed(values: Points) -> Points:
    """The table from which `window_sums` takes any rectangle's sum."""
    return np.pad(values.cumsum(0).cumsum(1), ((1, 0), (1, 0)))


def window_sums(sums: Points, height: int, width: int) -> Points:
    """The sum of each window of that size, by its top left corner."""
    return sums[height:, width:] - sums[:-height, width:] - sums[height:, :-width] + sums[:-height, :-width]
