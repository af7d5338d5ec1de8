"""Each sheet's review page, which all staff share."""

from functools import lru_cache
from pathlib import Path

from flask import Flask

from blattwerk.files import paths
from blattwerk.grader.grading.live import LiveGrader
from blattwerk.grader.review.app import review_app

OPEN_REVIEWS = 2  # Each holds a class's results.


class Reviews:
    def __init__(self, root: Path, grader: LiveGrader) -> None:
        self.root, self._grader = root, grader
        self.app = lru_cache(maxsize=OPEN_REVIEWS)(self._open)

    def is_graded(self, sheet: str) -> bool:
        return paths.results_file(self.root, sheet).exists()

    def _open(self, sheet: str) -> Flask:
        """Raises BlattwerkError if the sheet is not graded."""
        return review_app(self.root, sheet, self._grader)
