"""Keeping a course's secret, students and solutions out of git and away from the machine's other users."""

import stat
import sys
from contextlib import suppress
from pathlib import Path

from blattwerk.files.storage import write_file
from blattwerk.generator.course.templates import Templates

_HEADING = b"# Blattwerk"  # A .gitignore that has this line is left as it is.


def start_private(root: Path, *, is_empty: bool) -> None:
    """Protect a new course. Where the folder holds nothing else, git ignores all that is not named."""
    restrict(root, 0o077)
    _ignore(root, only_named=is_empty, has_secret=False)


def keep_private(root: Path, *, has_secret: bool) -> None:
    """Restrict a course's folder and add its .gitignore, in case it was cloned or copied without them.

    `has_secret` says that course.toml holds the secret. A Unix group that may write to the folder keeps its
    rights, since somebody gave them on purpose.
    """
    restrict(root, 0o007 if root.stat().st_mode & stat.S_IWGRP else 0o077)
    if _ignore(root, only_named=False, has_secret=has_secret) and _is_under_git(root):
        print(
            "Note: .gitignore now keeps the secret, the students and the solutions out of git. "
            "What was committed before stays in the repository.",
            file=sys.stderr,
        )


def make_private_folder(folder: Path) -> None:
    """Make a folder that git ignores by itself, since the .gitignore of an older course does not name it."""
    if not (ignore := folder / ".gitignore").exists():
        write_file(ignore, b"*\n", racing=True)


def restrict(path: Path, bits: int) -> None:
    """Take permissions away, where the file is ours and its file system has any."""
    mode = stat.S_IMODE(path.stat().st_mode)
    if mode & bits:
        with suppress(OSError):
            path.chmod(mode & ~bits)


def _ignore(root: Path, *, only_named: bool, has_secret: bool) -> bool:
    """Add the course's rules to .gitignore, and return whether they were missing."""
    path = root / ".gitignore"
    own = path.read_bytes() if path.exists() else b""
    if _HEADING in own:
        return False
    rules = Templates().render("course/gitignore.j2", only_named=only_named, has_secret=has_secret)
    write_file(path, own + b"\n" * bool(own) + rules.encode(), racing=True)
    return True


def _is_under_git(root: Path) -> bool:
    return any((folder / ".git").exists() for folder in (root, *root.resolve().parents))
