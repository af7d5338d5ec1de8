"""Store a copy of each file in submissions/SHEET/files/, and read its sheet, owner and stamps."""

import hashlib
import io
import json
import os
import re
import tempfile
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import IO

import msgspec

from blattwerk.errors import BlattwerkError
from blattwerk.files.cache import Cache
from blattwerk.files.storage import digest, write_file
from blattwerk.grader.intake.archives import FoundFile, scan_suffix
from blattwerk.grader.intake.scan_reader import ScanReader
from blattwerk.grader.intake.submission_index import COPIES, INDEX, Content, Holdings, Submission, save
from blattwerk.grader.notebooks.embedded_files import embedded_files
from blattwerk.grader.notebooks.notebook_file import read_notebook, salvage
from blattwerk.grader.notebooks.outputs import stored_outputs
from blattwerk.recorder.session import MIME
from blattwerk.variables import VARIABLE

_ANSWER = re.compile(rf"^[ \t]*{VARIABLE}[ \t]*=", re.MULTILINE)
_MAX_STAMPS = 200
_OUTPUTS = Cache()  # by the file's hash, since the site grades again after every hand-in


class FileStore:
    """Keeps each distinct file once, and remembers what it holds so that none is parsed twice."""

    def __init__(self, folder: Path, held: Holdings, dry_run: bool, scans: ScanReader | None = None) -> None:
        self.written: list[Path] = []
        self._folder, self._dry_run, self._scans = folder, dry_run, scans
        self._known = {file.hash: file for file in held.submissions}
        # The site never changes a hand-in, so one that is held need not be read again.
        self.hand_ins = {file.name for file in held.submissions if file.is_from_site and not file.is_lost}

    def describe(self, found: FoundFile, name: str) -> Submission:
        """Build a submission from the file's content alone, without uploader or time. Nothing is written."""
        hashed = hashlib.sha256(found.data).hexdigest()
        if known := self._known.get(hashed):
            return Submission(name, hashed, known.path, known.content if found.data else content_of(found))
        return Submission(name, hashed, self._path(hashed, name), content_of(found))

    def keep_scan(self, found: FoundFile, name: str, *, is_from_site: bool) -> Submission | None:
        """Read a stack's pages and copy it, without holding it in memory. None if it is no scan."""
        if not (self._scans and (found.stack or scan_suffix(found.data))):
            return None
        with found.stack.open("rb") if found.stack else io.BytesIO(found.data) as stream:
            hashed = hashlib.file_digest(stream, "sha256").hexdigest()
            known = self._known.get(hashed)
            if known and self._scans.is_known(known.content):
                content = known.content if known.content.kind == "scan" else None
            elif content := self._scans.content(stream, hashed, is_from_site=is_from_site):
                self.written += self._scans.pictures(content.pages)
            if content is None:
                return None
            file = Submission(name, hashed, known.path if known else self._path(hashed, name), content)
            if not (self._dry_run or file.path.is_file()):
                stream.seek(0)
                self._write(file.path, iter(partial(stream.read, 2**20), b""))
        self._known[hashed] = file
        return file

    def keep(self, file: Submission, data: bytes) -> Submission:
        self._known[file.hash] = file
        if file.path.is_file() and file.path.read_bytes() == data:
            return file
        if self._dry_run:
            start = self.spool.seek(0, os.SEEK_END)
            return msgspec.structs.replace(file, trial=_Spooled(self, start, self.spool.write(data)))
        self._write(file.path, data)
        return file

    def _path(self, hashed: str, name: str) -> Path:
        suffix = re.search(r"\.[a-z0-9]{1,8}\Z", name.lower())
        return self._folder / COPIES / (hashed[:32] + (suffix[0] if suffix else ""))

    def _write(self, path: Path, data: bytes | Iterable[bytes]) -> None:
        # Write an empty index before the first copy. Then copies without an index always mean that it was
        # lost.
        if not (self._folder / INDEX).exists():
            save(self._folder, Holdings(), [])
        write_file(path, data)
        self.written.append(path)

    @cached_property
    def spool(self) -> IO[bytes]:
        """Holds a dry run's copies. It has no name, so nothing is left of it however the process ends."""
        weakref.finalize(self, (file := tempfile.TemporaryFile()).close)  # noqa: SIM115
        return file


@dataclass(frozen=True)
class _Spooled:
    """Reads one copy from the spool. Sent to a worker process, it takes the bytes along."""

    copies: FileStore
    start: int
    size: int

    def __call__(self) -> bytes:
        self.copies.spool.seek(self.start)
        return self.copies.spool.read(self.size)

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        return partial, (bytes, self())


def content_of(found: FoundFile) -> Content:
    name = found.parts[-1].lower()
    if not found.data:
        meant = name.endswith((".ipynb", ".zip"))
        return Content("damaged" if meant else "other", f"The file {found.fault or 'is empty'}.")
    try:
        notebook = read_notebook(found.data, "The file")
    except BlattwerkError as error:
        left = salvage(found.data)
        meant = name.endswith(".ipynb") or b'"cell_type"' in found.data[:1000]
        stamps = tuple(sorted(left.stamps)[:_MAX_STAMPS])
        return Content("damaged" if meant else "other", str(error), "", left.sheet, left.student, stamps)
    cells = [(cell.kind, cell.source.strip()) for cell in notebook.cells if cell.source.strip()]
    return Content(
        "notebook",
        cells=hashlib.sha256(msgspec.json.encode(cells)).hexdigest()[:32],
        sheet=notebook.sheet,
        student=notebook.student,
        stamps=tuple(sorted(notebook.stamps)[:_MAX_STAMPS]),
        has_answers=any(cell.grade_id or _ANSWER.search(cell.source) for cell in notebook.cells),
        has_saved_values=b"vnd.blattwerk.saved" in found.data,
    )


def outputs_digest(file: Submission) -> str:
    """Hash what a notebook's run left for marking: its saved values, its pictures and its files.

    Execution counts, printed text and the file's layout are left out, so a rerun with the same results is
    the same work.
    """
    try:
        return _OUTPUTS.get(file.hash, None, partial(_outputs_digest, file))
    except (BlattwerkError, OSError):  # Marking says what is wrong with it.
        return file.hash


def _outputs_digest(file: Submission) -> str:
    cells = [cell for cell in read_notebook(file.read(), file.file).cells if cell.source.strip()]
    found = (
        (at, mime, _without_counts(bytes(raw)))
        for at, cell in enumerate(cells)
        for output in stored_outputs(cell)
        for mime, raw in sorted((output.metadata | output.data).items(), key=lambda pair: pair[0])
        if mime == MIME or (mime.startswith("image/") and mime in output.data)
    )
    files = [(at, file.digest) for at, cell in enumerate(cells) for file in embedded_files(cell)]
    return digest(list(found), files)


def _without_counts(raw: bytes) -> str:
    """Return an output as canonical JSON, without the execution counts in a saved record's `needs`."""
    try:
        value = json.loads(raw)
        if isinstance(value, dict):
            value = json.loads(value["record"], object_hook=lambda each: each | {"needs": None})
        return json.dumps("".join(value) if isinstance(value, list) else value, sort_keys=True)
    except (ValueError, LookupError, TypeError, RecursionError):
        return hashlib.sha256(raw).hexdigest()
