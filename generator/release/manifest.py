"""What `generate` wrote last time, so that it only writes what is missing or out of date."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from blattwerk.files import paths
from blattwerk.files.storage import write_file
from blattwerk.generator.issue.record import pack

FORMATS = ("ipynb", "md", "tex", "pdf", "html")
FileSizes = dict[str, int]  # sizes, by path within the course
_FORMATS = msgspec.json.Decoder(dict[str, FileSizes])


class WrittenFiles(msgspec.Struct, gc=False):
    fingerprint: str
    packed: msgspec.Raw = msgspec.field(name="formats")  # left as JSON, which takes a third of the memory

    @property
    def formats(self) -> dict[str, FileSizes]:
        try:
            return _FORMATS.decode(self.packed)
        except msgspec.ValidationError:
            return {}  # The files are written again.


class Manifest:
    def __init__(self, root: Path, sheet: str) -> None:
        self.root, self.path = root, paths.manifest_file(root, sheet)
        self.students: dict[str, WrittenFiles] = {}
        self.time = 0
        with suppress(FileNotFoundError, msgspec.DecodeError):
            self.time = self.path.stat().st_mtime_ns
            self.students = msgspec.json.decode(self.path.read_bytes(), type=dict[str, WrittenFiles])

    def is_made_from(self, fingerprints: dict[str, str]) -> bool:
        """Whether the last run had these students, and the same inputs for each."""
        return bool(fingerprints) and fingerprints == {id: w.fingerprint for id, w in self.students.items()}

    def current(self, student: str, fingerprint: str) -> set[str]:
        """The formats that need no writing. Files made from other inputs are removed."""
        if student in self.students and self.students[student].fingerprint != fingerprint:
            self._remove(student)
        written = self.students.setdefault(student, WrittenFiles(fingerprint, pack({})))
        intact = {name: files for name, files in written.formats.items() if self._intact(files)}
        written.packed = pack(intact)
        return set(intact)

    def add(self, student: str, formats: dict[str, FileSizes]) -> None:
        written = self.students[student]
        written.packed = pack(dict(sorted((written.formats | formats).items())))

    def _intact(self, files: FileSizes) -> bool:
        try:
            # Paths as strings: a large class has 100,000 files, and pathlib would triple the time.
            found = {os.stat(f"{self.root}/{name}"): size for name, size in files.items()}  # noqa: PTH116
        except OSError:
            return False
        return all(file.st_size == size and file.st_mtime_ns <= self.time for file, size in found.items())

    def formats(self) -> set[str]:
        return {format for written in self.students.values() for format in written.formats}

    def keep_only(self, students: set[str]) -> None:
        for student in self.students.keys() - students:
            self._remove(student)

    def _remove(self, student: str) -> None:
        for files in self.students.pop(student).formats.values():
            for name in files:
                (path := self.root / name).unlink(missing_ok=True)
                with suppress(OSError):  # The folder still holds something.
                    path.parent.rmdir()

    def save(self) -> None:
        write_file(self.path, msgspec.json.encode(self.students, order="sorted"))
