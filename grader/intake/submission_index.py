"""The record submissions/SHEET/: a copy of every file taken in, and an index of what is known about each."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Literal

import msgspec

from blattwerk.errors import BlattwerkError
from blattwerk.files.storage import read_record, write_file
from blattwerk.grader.platforms.accounts import AccountKey, Participant, Punctual, Uploader

FORMAT = 2
INDEX = "index.json"
COPIES = "files"
COPY_NAME = re.compile(r"[0-9a-f]{32}(\.[a-z0-9]{1,8})?")
_FEW_FILES = 200


class ScannedPage(msgspec.Struct, frozen=True, gc=False, omit_defaults=True):
    """What was read on one page of a stack. Without a `paper`, the `fault` says why."""

    id: str  # which also names its picture in scans/
    paper: str = ""  # its code
    page: int = 0
    transform: tuple[float, ...] = ()  # from the printed page to the picture, if its marks were found
    fault: str = ""
    is_blank: bool = False
    has_picture: bool = True


class Content(msgspec.Struct, frozen=True, gc=False):
    """What was read from a file.

    `cells` is a hash of a notebook's cells; `fault` says why it is unreadable.
    """

    kind: Literal["notebook", "damaged", "other", "scan"]
    fault: str = ""
    cells: str = ""
    sheet: str | None = None
    student: str | None = None
    stamps: tuple[str, ...] = ()
    has_answers: bool = False
    has_saved_values: bool = False
    pages: tuple[ScannedPage, ...] = ()  # of a scan

    @property
    def is_attachment(self) -> bool:
        """Whether it holds no answers to any sheet, as a PDF or a notebook of scratch work does not."""
        return self.kind == "other" or (self.kind == "notebook" and not self.sheet and not self.has_answers)

    def is_foreign(self, sheet: str) -> bool:
        """Whether it names another sheet."""
        return (self.sheet or sheet).casefold() != sheet.casefold()


class Submission(msgspec.Struct, frozen=True):
    """One file taken in, with one time at which it was handed in."""

    file: str
    hash: str
    path: Path
    content: Content = Content("notebook")
    uploader: Uploader | None = None
    time: datetime | None = None
    time_doubt: str = ""  # why the time cannot be trusted
    run: int = 1  # the run of `grade` that brought it
    seen: int = 1  # the last run in which it came again, beside a new file of the same uploader
    from_release: bool = False
    time_guessed: bool = False  # from --time, or from a worksheet that did not come with the file
    taken: datetime | None = None  # when it was taken in, which format 1 did not record
    punctual: Punctual = ""
    draft: bool = False
    downloads: tuple[str, ...] = ()  # a hash of each Moodle download that held it
    trial: Callable[[], bytes] | msgspec.UnsetType = msgspec.UNSET  # a dry run's stand-in for the copy

    def read(self) -> bytes:
        return self.trial() if self.trial else self.path.read_bytes()

    @property
    def is_lost(self) -> bool:
        return not (self.trial or self.path.is_file())

    @property
    def account(self) -> AccountKey | None:
        return self.uploader.key if self.uploader else None

    @property
    def owner(self) -> str | None:
        """The id that the notebook carries."""
        return self.content.student

    @property
    def own_time(self) -> datetime | None:
        """The time, if the platform gave it with the file."""
        return None if self.time_guessed else self.time

    @property
    def is_from_moodle(self) -> bool:
        return bool(self.uploader and self.uploader.system == "moodle")

    @property
    def is_from_site(self) -> bool:
        return bool(self.uploader and self.uploader.system == "site")

    @property
    def name(self) -> str:
        """The file's name without its folders."""
        return self.file.rpartition("/")[2]

    @property
    def arrived(self) -> datetime | None:
        """When it reached the course: by the site's clock, or else when `grade` took it in."""
        return self.time if self.is_from_site else self.taken

    @property
    def is_flagged_late(self) -> bool:
        return bool(self.uploader and self.uploader.late)


@dataclass(frozen=True)
class Holdings:
    """All stored files and worksheet rows of a sheet, in order of arrival.

    `zone` is the course's time zone, and `run` and `notices` describe the current run. These three are not
    saved.
    """

    submissions: tuple[Submission, ...] = ()
    participants: tuple[Participant, ...] = ()
    zone: str = field(default="UTC", compare=False)
    run: int = field(default=0, compare=False)
    notices: tuple[str, ...] = field(default=(), compare=False)


def load(folder: Path) -> Holdings:
    index, copies = folder / INDEX, folder / COPIES
    repair = f"Restore it from a backup, or move {folder} away and give grade the downloads again."
    if not index.exists():
        if any(COPY_NAME.fullmatch(copy.name) for copy in copies.glob("*")):
            raise BlattwerkError(f"{index} is missing, so nothing says who handed in which file. {repair}")
        return Holdings()

    def copy(_: type, name: str) -> Path:
        if not COPY_NAME.fullmatch(name):
            raise ValueError("not the name of a copy")
        return copies / name

    return read_record(index, Holdings, FORMAT, repair, copy)


def save(folder: Path, holdings: Holdings, new_copies: list[Path]) -> None:
    """Flush the new copies to the disk, and then write the index that names them."""
    if len(new_copies) > _FEW_FILES and hasattr(os, "sync"):
        os.sync()
    else:
        for copy in new_copies:
            with copy.open("rb+") as file:
                os.fsync(file.fileno())
    record = {"format": FORMAT, "submissions": holdings.submissions, "participants": holdings.participants}
    index = msgspec.json.format(msgspec.json.encode(record, enc_hook=lambda path: path.name), indent=1)
    write_file(folder / INDEX, index, durable=True)
