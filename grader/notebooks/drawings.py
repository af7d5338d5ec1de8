"""The figures of a plot answer that was saved without any, as one typed into the site's page is.

They are drawn by the same isolated run as all other code, and kept in results/ for the person who marks.
"""

import base64
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from blattwerk.files.storage import write_file
from blattwerk.generator.issue.item import Item
from blattwerk.generator.render.notebook_data import unpacking
from blattwerk.grader.notebooks.answer_finder import Finder
from blattwerk.grader.notebooks.answer_reader import Running
from blattwerk.grader.notebooks.notebook_file import Cell
from blattwerk.grader.notebooks.notebook_source import givens
from blattwerk.grader.notebooks.outputs import MAX_PICTURES, Output, OutputPicture, TextOutput, saved_outputs
from blattwerk.grader.notebooks.run_steps import steps
from blattwerk.grader.sandbox import Call, Failure, Run, Step, StepValue, Take

LONGEST_SIDE = 1200  # pixels

# The run closes figures at plt.show() and after each cell, as Jupyter does, so they are noted at that moment.
_RECORDER = f"""
def _record_figures():
    import base64, io
    import matplotlib.pyplot as plt

    figures, close = [], plt.close

    def note_and_close(*arguments):
        figures.extend(each for each in map(plt.figure, plt.get_fignums()) if each not in figures)
        close(*arguments)

    def png(figure):
        file = io.BytesIO()
        dpi = min(150, {LONGEST_SIDE} / max(figure.get_size_inches()))
        figure.savefig(file, format="png", dpi=dpi, bbox_inches="tight")
        text = base64.b64encode(file.getvalue()).decode()
        return [text[start : start + 50_000] for start in range(0, len(text), 50_000)]

    plt.close = note_and_close
    return lambda: [png(each) for each in figures if each.axes][:{MAX_PICTURES}]

_figures = _record_figures()
"""


class Drawing(msgspec.Struct, frozen=True):
    """What a cell drew, and the error that it stopped with, if any."""

    pictures: list[bytes]  # PNG
    error: str = ""

    @property
    def outputs(self) -> list[Output]:
        pictures = [OutputPicture("image/png", each) for each in self.pictures]
        return [*pictures, TextOutput(self.error, is_error=True)] if self.error else [*pictures]


def undrawn_cell(finder: Finder, variable: str) -> Cell | None:
    """The plot's cell, if it is code that was saved without a picture."""
    cells = [written.cell for written in finder.copies(variable) if written.cell.kind == "code"]
    is_drawn = any(isinstance(output, OutputPicture) for cell in cells for output in saved_outputs(cell))
    return cells[0] if cells and not is_drawn else None


def draw(finder: Finder, items: Sequence[Item], variable: str, cell: Cell, run: Running) -> Drawing:
    """Run the notebook down to the cell. Raises Unavailable where no code can be run."""
    outcomes = run([*_steps(finder, items, variable, cell)])
    failure = next((each for each in outcomes.values() if isinstance(each, Failure)), None)
    figures = outcomes["figures"]
    return Drawing(
        _pictures(figures.data) if isinstance(figures, StepValue) else [],
        (failure.detail or failure.kind) if failure else "",
    )


def _steps(finder: Finder, items: Sequence[Item], variable: str, cell: Cell) -> Iterator[Step]:
    asked: list[Step] = [Take("end", "_has_ended"), Call("figures", "_figures", ())]
    copies = {name: finder.copies(name) for name in finder.parts}
    if files := unpacking(items):
        yield Run(1, files)
    for step in steps(finder, copies, givens(items), {(variable, cell.number): asked}):
        if isinstance(step, Run) and (step.cell, step.source) == (cell.number, cell.source):
            yield Run(cell.number, _RECORDER)
            yield replace(step, source=f"{step.source}\n_has_ended = True")
        else:
            yield step


def _pictures(data: object) -> list[bytes]:
    """The valid PNG files in a reply, into which the student's code can put anything."""
    with suppress(ValueError):  # which msgspec's errors are too
        found = [base64.b64decode("".join(pieces)) for pieces in msgspec.convert(data, list[list[str]])]
        return [each for each in found[:MAX_PICTURES] if each.startswith(b"\x89PNG")]
    return []


def write_drawing(path: Path, drawing: Drawing) -> None:
    write_file(path, msgspec.json.encode(drawing))


def read_drawing(path: Path) -> Drawing | None:
    with suppress(FileNotFoundError, msgspec.DecodeError):
        return msgspec.json.decode(path.read_bytes(), type=Drawing)
    return None
