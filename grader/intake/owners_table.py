"""overrides/SHEET.owners.csv: whose a file is, or when it came, as a person decided."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal
from unicodedata import normalize

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.storage import write_file
from blattwerk.files.tables import Table, protect, unprotect
from blattwerk.grader.intake.submission_index import Submission
from blattwerk.grader.overrides.edit_table import edited, read_decisions

DISCARD = "-"
_HEADERS = {
    "file": ("file", "datei"),
    "hash": ("hash",),
    "student": ("student",),
    "time": ("time", "zeit"),
    "by": ("by", "von"),
    "when": ("when", "wann"),
}
_SHORTEST_HASH = 8
_CLOCK = re.compile(r"(um |at )?\d\d?([:.]\d\d(?![.\d])| ?(uhr|[ap]m))", re.IGNORECASE)


@dataclass(frozen=True)
class OwnerDecision:
    """One row. `student` is an id, DISCARD, or empty where the row gives only a time."""

    file: str
    hash: str
    student: str
    time: str
    row: int
    where: str
    by: str = ""  # who decided
    when: str = ""


def read_owners(root: Path, sheet: str) -> list[OwnerDecision]:
    table = read_decisions(paths.owners_file(root, sheet), _HEADERS)
    return [_decision(table, row) for row in table.body()]


def add_decision(
    root: Path, sheet: str, file: Submission, student: str, time: str = "", by: str = "", when: str = ""
) -> None:
    """Give a file to a student, DISCARD it, or enter when it came. The caller holds the decisions' lock."""
    table = read_decisions(path := paths.owners_file(root, sheet), _HEADERS)
    earlier = [row for row in read_owners(root, sheet) if (row.file, row.hash) == (file.file, file.hash)]
    cells = {"file": file.file, "hash": file.hash, "student": student} | ({"time": time} if time else {})
    cells |= {"by": by} if by or table.columns(*_HEADERS["by"]) else {}
    cells |= {"when": when} if when or table.columns(*_HEADERS["when"]) else {}
    # When discarding, keep the row that names the owner: the file's time still counts for points given by
    # hand.
    replaced = {row.row for row in earlier if student not in ("", DISCARD) or row.student in ("", student)}
    # The last row wins, so append the new owner. Copy the old row, to keep any columns that a person added.
    rows = (*table.rows, table.rows[earlier[-1].row] if earlier and student else ())
    change = len(table.rows), {name: protect(text) for name, text in cells.items()}
    write_file(path, edited(replace(table, rows=rows), _HEADERS, [change], replaced), durable=True)


def remove_decisions(root: Path, sheet: str, decisions: Sequence[OwnerDecision]) -> None:
    """Delete these rows. The caller must have held the decisions' lock since reading them."""
    if rows := {decision.row for decision in decisions}:
        table = read_decisions(path := paths.owners_file(root, sheet), _HEADERS)
        write_file(path, edited(table, _HEADERS, [], rows), durable=True)


def _decision(table: Table, row: int) -> OwnerDecision:
    columns, where = [table.column(*names) for names in _HEADERS.values()], table.where(row)
    file, digest, student, time, by, when = (unprotect(table.cell(row, column)) for column in columns)
    if not (file or digest) or not (student or time):
        raise BlattwerkError(
            f"{where} needs a file and a student ({DISCARD} discards the file), "
            "under the headers file,hash,student."
        )
    if digest and not re.fullmatch(rf"[0-9a-fA-F]{{{_SHORTEST_HASH},64}}", digest):
        raise BlattwerkError(f"{where}: '{digest}' is not a file's hash. The cell may be empty.")
    if time and ":" not in time and _CLOCK.match(clock := table.cell(row, (columns[3] or 0) + 1)):
        raise BlattwerkError(f"{where}: the time is split over two cells. Write {time} {clock} in one.")
    file = normalize("NFC", file).replace("\\", "/")
    student = DISCARD if student.casefold() in ("–", "discard") else student
    return OwnerDecision(file, digest.lower(), student, time, row, where, by, when)


def decided(
    decisions: Sequence[OwnerDecision], files: Sequence[Submission]
) -> dict[int, list[OwnerDecision]]:
    """Return the rows that apply to each file, by the file's index in `files`."""
    index, about = defaultdict[object, list[int]](list), defaultdict[int, list[OwnerDecision]](list)
    for at, file in enumerate(files if decisions else ()):
        parts = file.file.casefold().split("/")
        ends = ("/".join(parts[start:]) for start in range(len(parts)))
        folders = ("/".join(parts[:end]) + "/" for end in range(1, len(parts)))
        for key in (*ends, *folders, ("hash", file.hash[:_SHORTEST_HASH]), _upload(file)):
            index[key].append(at)
    for decision in decisions:
        for at in _meant(decision, files, index):
            about[at].append(decision)
    return about


def last(rows: Sequence[OwnerDecision], column: Literal["student", "time"]) -> OwnerDecision | None:
    """Return the last row that has a value in this column, which is the one that counts."""
    return next((row for row in reversed(rows) if getattr(row, column)), None)


def _upload(file: Submission) -> object:
    """A key that is equal for one student's upload in two downloads, but not for a classmate's copy of it."""
    return file.account or file.file.rpartition("/")[2], file.hash


def _meant(row: OwnerDecision, files: Sequence[Submission], index: Mapping[object, list[int]]) -> list[int]:
    """Return the indexes of the files that a row applies to.

    A row may name a whole zip or folder to discard or date it, but not to assign it to a student.
    """
    name = row.file.casefold().rstrip("/")
    ending = f"/{name}" if name else ""
    if f"{name}/" in index and not row.hash and row.student in (DISCARD, ""):
        return index[f"{name}/"]
    found = [files[at] for at in index[("hash", row.hash[:_SHORTEST_HASH]) if row.hash else name]]
    found = [f for f in found if f.hash.startswith(row.hash) and f"/{f.file.casefold()}".endswith(ending)]
    return [at for upload in _one_upload(row, found) for at in index[upload]]


def _one_upload(row: OwnerDecision, found: list[Submission]) -> set[object]:
    """Narrow the matching files to one upload. An exact name wins; no match or several is an error."""
    found = [file for file in found if file.file == row.file] or found
    names, uploads = sorted({file.file for file in found}), set(map(_upload, found))
    if not found:
        raise BlattwerkError(
            f"{row.where}: no file '{row.file or row.hash}' "
            f"{'with this hash ' if row.hash else ''}was taken in. Correct or delete the row."
        )
    if len(names) > 1 and len(uploads) > 1:
        raise BlattwerkError(
            f"{row.where} fits {len(names)} files, such as '{names[0]}' and '{names[1]}'. "
            "Give the whole name."
        )
    return uploads
