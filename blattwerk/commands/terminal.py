"""What the commands show: lines, tables and progress."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from blattwerk.workers import Progress


def printable(text: str) -> str:
    """Students' text, without the control characters that would steer a terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "�", text)


def say(text: str = "") -> None:
    print(printable(text))


def say_notes(*notices: str) -> None:
    for notice in notices:
        say(f"Note: {notice}")


def shown(path: Path) -> str:
    """Spell a path relative to the current folder, if it lies inside it."""
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)


def say_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(
        *(Column(header, overflow="fold") for header in headers), box=box.SIMPLE_HEAD, pad_edge=False
    )
    for row in rows:
        table.add_row(*(Text(printable(str(cell))) for cell in row))
    width = None if sys.stdout.isatty() or "COLUMNS" in os.environ else 200
    Console(width=width, emoji=False, markup=False).print(table)


@contextmanager
def showing_progress() -> Iterator["Progress"]:
    """Yield a progress callback. It draws a bar on a terminal, and else prints a line every few seconds."""
    if not sys.stderr.isatty():
        last = monotonic()

        def log(label: str, done: int, total: int | None) -> None:
            nonlocal last
            if monotonic() - last > 3:
                last = monotonic()
                print(f"{label}: {done}" + (f" of {total}" if total else ""), file=sys.stderr)

        yield log
        return

    from rich import progress
    from rich.console import Console

    columns = (
        "{task.description}",
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def draw(label: str, done: int, total: int | None) -> None:
            if label not in tasks:
                tasks[label] = bars.add_task(label, total=total)
            bars.update(tasks[label], completed=done)

        yield draw
