"""Walk a folder or zip that was given to `grade`, and read each file in it."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from blattwerk.grader.intake.archives import (
    MAX_STACK_MB,
    TOO_LARGE,
    FoundFile,
    is_clutter,
    is_zip,
    scan_suffix,
    unpack,
)
from blattwerk.grader.notebooks.notebook_file import MAX_MB
from blattwerk.grader.platforms.downloads import NOTES, PathParts

_COURSE = {
    *("course.toml", "roster.csv", "roster.xlsx", "sheets", "exercises", "templates", "issued"),
    *("submissions", "overrides", "release", "solutions", "results", "exports"),
    *("secret.txt", "sent", "events", "site", "lib", "source"),
}


def walk(top: Path, label: PathParts, wanted: Callable[[Path, set[str]], set[str]]) -> Iterator[FoundFile]:
    """Yield the files below `top` in a fixed order. `wanted` filters each folder's entries.

    A platform's metadata files, such as timestamp.txt, come first. They are also looked for in the two
    folders above `top`.
    """
    above = enumerate(top.parents[:2], 1)
    notes = [(folder / name, (*label[:-up], name)) for up, folder in above for name in NOTES]
    pending = [(top, label), *(note for note in notes[::-1] if note[0].is_file())]
    while pending:
        path, parts = pending.pop()
        try:
            # A student's link could lead to the solutions or to the course's secret.
            if path.is_symlink() and path != top:
                yield FoundFile(parts, fault="is a link, which is not followed")
            elif path.is_dir():
                names = sorted(wanted(path, _entries(path)), key=lambda name: (name not in NOTES, name))
                pending += [(path / name, (*parts, name)) for name in reversed(names)]
            else:
                yield from _read(path, parts)
        except OSError as error:
            yield FoundFile(parts, fault=f"cannot be read ({error.strerror})")


def _entries(folder: Path) -> set[str]:
    """The names in a folder, without clutter and without what belongs to Python, nbgrader or a course."""
    names = {name for name in os.listdir(folder) if not is_clutter(name)}  # noqa: PTH208  # Paths are slow.
    if {"course.toml", "sheets"} <= names:
        names -= _COURSE
    elif {"nbgrader_config.py", "submitted"} <= names:
        names = {"submitted"}
    return set() if "pyvenv.cfg" in names else names


def _read(path: Path, parts: PathParts) -> Iterator[FoundFile]:
    if not path.is_file():
        yield FoundFile(parts, fault="is not an ordinary file")
        return
    with path.open("rb") as file:
        if is_zip(path.name, start := file.read(4)):
            yield from unpack(file, parts)
        elif (size := os.fstat(file.fileno()).st_size) > MAX_MB * 2**20:
            is_stack, limit = scan_suffix(start), f"is larger than {MAX_STACK_MB:,} MB. Split it"
            if is_stack and size > MAX_STACK_MB * 2**20:
                yield FoundFile(parts, fault=limit)
            else:
                yield FoundFile(parts, fault=TOO_LARGE, stack=path if is_stack else None)
        else:
            yield FoundFile(parts, start + file.read(size))
