"""site/ in the course folder, which holds keys and drafts and so is private."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from blattwerk.files import paths
from blattwerk.files.storage import write_file


@contextmanager
def changing(root: Path) -> Iterator[None]:
    """Hold the lock for the site's own records. It is not the course's, which `grade` holds for long."""
    folder = paths.site_root(root)
    folder.mkdir(mode=0o700, exist_ok=True)
    with FileLock(paths.lock_file(folder)):
        if not (ignore := folder / ".gitignore").exists():
            write_file(ignore, b"*\n")
        yield
