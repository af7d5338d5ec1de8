"""Show a student the figure that their code in the page draws. This runs in a worker process."""

from functools import partial

from blattwerk.grader.notebooks.drawings import Drawing, draw, undrawn_cell
from blattwerk.grader.notebooks.notebook_file import read_notebook
from blattwerk.grader.notebooks.notebook_source import finder_for
from blattwerk.grader.sandbox import Unavailable
from blattwerk.portal import sheets
from blattwerk.portal.practice_attempts import LIMITS, isolated_runner


def drawing(copy: sheets.Copy, answers: sheets.DraftAnswers, variable: str) -> Drawing | None:
    """What the person who marks would see. None where code cannot be run in isolation."""
    items = sheets.items_of(copy)
    finder = finder_for(read_notebook(sheets.notebook(copy, answers), "The answers"), copy.sheet, items)
    if (cell := undrawn_cell(finder, variable)) is None:
        return Drawing([])
    try:
        return draw(finder, items, variable, cell, partial(isolated_runner().run, limits=LIMITS))
    except Unavailable:
        return None
