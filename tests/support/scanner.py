"""Simulated scanners and phones: a printed page with the damage that they do, and where its points went."""

import io
from dataclasses import dataclass

import numpy as np
import pypdfium2
from PIL import Image, ImageDraw, ImageFilter


def render(pdf, dpi=150):
    document = pypdfium2.PdfDocument(pdf)
    pages = [page.render(dpi / 72, grayscale=True).to_pil().copy() for page in document]
    document.close()
    return pages


@dataclass
class Scan:
    picture: Image.Image
    to_picture: np.ndarray  # from millimetres to pixels

    def place(self, x, y):
        moved = self.to_picture @ (x, y, 1)
        return moved[:2] / moved[2]


def _through(source, target):
    """The homography through four points, by its null space."""
    rows = [
        row
        for (x, y), (u, v) in zip(source, target, strict=True)
        for row in ((x, y, 1, 0, 0, 0, -u * x, -u * y, -u), (0, 0, 0, x, y, 1, -v * x, -v * y, -v))
    ]
    matrix = np.linalg.svd(np.array(rows, float))[2][-1].reshape(3, 3)
    return matrix / matrix[2, 2]


def scan(page, rng, *faults):
    """Turn the page by up to 3° and by any quarter turns, and add the named faults."""
    page, (width, height) = page.copy(), page.size
    per_mm, draw = width / 210, ImageDraw.Draw(page)
    if "corner" in faults:
        x, y = rng.choice([0, width]), rng.choice([0, height])
        draw.regular_polygon((int(x), int(y), 55 * per_mm), 4, rotation=45, fill=255)
    if "scribbled code" in faults:
        draw.rectangle([value * per_mm for value in (154, 9, 172, 19)], fill=30)
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], float)
    is_photo, quarters = "photo" in faults, rng.integers(4)
    angle = np.radians(rng.uniform(-3, 3) * (3 if is_photo else 1) + 90 * quarters)
    size = np.array((height, width) if quarters % 2 else (width, height)) * (1.3 if is_photo else 1)
    turn = np.array([(np.cos(angle), np.sin(angle)), (-np.sin(angle), np.cos(angle))])
    target = (corners - (width / 2, height / 2)) @ turn * (0.94 if "small" in faults else 1) + size / 2
    target += rng.uniform(-12, 12, (4, 2)) * per_mm if is_photo else rng.uniform(-2, 2, 2) * per_mm
    picture = page.transform(
        tuple(size.astype(int).tolist()),
        Image.Transform.PERSPECTIVE,
        _through(target, corners).ravel()[:8].tolist(),
        Image.Resampling.BILINEAR,
        fillcolor=70 if is_photo else 255,
    )
    return Scan(_spoil(picture, rng, faults, per_mm), _through(corners / per_mm, target))


def _spoil(picture, rng, faults, per_mm):
    if "photo" in faults:
        picture = picture.filter(ImageFilter.GaussianBlur(per_mm / 8))
    values = np.asarray(picture, dtype=np.float32).copy()
    if "photo" in faults:
        values *= np.linspace(0.55, 0.92, values.shape[1], dtype=np.float32)
    if "faint" in faults:
        values = 245 - (255 - values) * 0.3
    if "streaks" in faults:
        values[:, rng.integers(values.shape[1], size=4)] = 60
    if "noise" in faults or "photo" in faults:
        values += rng.standard_normal(values.shape, dtype=np.float32) * 8
    if "black and white" in faults:
        return Image.fromarray(values > 150)
    return Image.fromarray(values.clip(0, 255).astype(np.uint8))


LIFTS = {
    "bulge": lambda x, y: np.sin(np.pi * x / 210),
    "curled edge": lambda x, y: np.clip((x - 110) / 100, 0, None) ** 2,
    "curled corner": lambda x, y: np.clip((x + y - 320) / 187, 0, None) ** 2,
    "fold": lambda x, y: 1 - np.abs(y / 148.5 - 1),
}


@dataclass
class Photo:
    """A phone, 40 cm from a page that does not lie flat. `tilt` is in degrees, and `lift` in millimetres."""

    shape: str
    lift: float
    tilt: float
    per_mm = 6
    size = 1800, 2400

    def place(self, x, y):
        z, tilt = self.lift * LIFTS[self.shape](x, y), np.radians(self.tilt)
        across, down = x - 105, (y - 148.5) * np.cos(tilt) - z * np.sin(tilt)
        away = 400 - (y - 148.5) * np.sin(tilt) - z * np.cos(tilt)
        return np.stack([across, down], -1) * np.expand_dims(400 * self.per_mm / away, -1) + (900, 1150)

    def of(self, page, rng):
        """Each tile of the picture shows the piece of the page that `place` takes there."""
        step, (width, height) = 40, self.size
        wanted = np.stack(np.meshgrid(np.arange(0, width + 1, step), np.arange(0, height + 1, step)), -1)
        source = np.full(wanted.shape, (105, 148.5))
        for _ in range(60):
            source += (wanted - self.place(source[..., 0], source[..., 1])) / self.per_mm / 2
            source = source.clip((-60, -60), (270, 357))
        source *= page.width / 210
        mesh = [
            (
                (*wanted[row, column].tolist(), *wanted[row + 1, column + 1].tolist()),
                source[[row, row + 1, row + 1, row], [column, column, column + 1, column + 1]]
                .ravel()
                .tolist(),
            )
            for row, column in np.ndindex(height // step, width // step)
        ]
        picture = page.transform(
            self.size, Image.Transform.MESH, mesh, Image.Resampling.BILINEAR, fillcolor=70
        )
        return _spoil(picture, rng, ("photo",), self.per_mm)


def saved(pictures, format="PDF", **options):
    """As a scanner saves them. In a PDF, grey pages are JPEG and black-and-white ones CCITT."""
    more = {"save_all": True, "append_images": pictures[1:]} if format in ("PDF", "TIFF") else {}
    pictures[0].save(file := io.BytesIO(), format, **more, **options)
    return file.getvalue()
