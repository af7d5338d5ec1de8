"""People and files as a learning platform knows them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Literal, Protocol

from msgspec import Struct

from blattwerk.files import dates

System = Literal["moodle", "ilias", "canvas", "nbgrader", "studip", "site"]
SubmissionStatus = Literal["", "submitted", "draft", "reopened", "none"]
AccountKey = tuple[str, str]
Punctual = Literal["", "unsure", "sure"]
"""Set where a platform calls an upload on time, but gives its time in an unknown zone.

It is "unsure" if nothing shows that the platform has a deadline at all.
"""

_NOT_IN_FOLDER_NAMES = re.compile(r"&?amp;|[&<>\"`|':\\/\s_]")
_DEFAULT_GROUPS = ("defaultgroup", "standard-gruppe")


class Uploader(Struct, frozen=True, gc=False):
    """Who uploaded a file, as the platform's file or folder name tells it.

    `number` is Moodle's participant or group number, or the platform's user id. `upload` is Canvas's number
    for the file. `certain` is False if the name only resembles the platform's pattern, so that a person could
    have chosen it.
    """

    system: System
    name: str = ""
    login: str = ""
    number: str = ""
    late: bool = False
    upload: int = 0
    certain: bool = True

    @property
    def key(self) -> AccountKey:
        return self.system, self.number or self.login or self.name

    def __str__(self) -> str:
        who = " ".join(filter(None, (self.name, self.login, self.number)))
        return f"{who} ({self.system})"


class Participant(Struct, frozen=True, gc=False):
    """One row of a worksheet or gradebook. `ids` are its student numbers and logins.

    `due` is the deadline that the platform shows this student. `as_of` is the latest time anywhere in the
    worksheet, so it was downloaded no earlier. `run` is the latest `grade` run that had brought files when
    the worksheet was given.
    """

    system: System
    number: str
    name: str = ""
    email: str = ""
    ids: tuple[str, ...] = ()
    time: datetime | None = None
    time_doubt: str = ""
    status: SubmissionStatus = ""
    punctual: Punctual = ""
    group: str = ""
    due: datetime | None = None
    as_of: datetime | None = None
    run: int = 0

    @property
    def key(self) -> AccountKey:
        return self.system, self.number

    def is_newer(self, file: "UploadedFile") -> bool:
        """Whether the row is known to stand for a later upload than this file."""
        if not self.time:
            return False
        if file.time:
            return self.time - file.time >= timedelta(minutes=1)
        return bool(file.taken and file.taken < self.time <= dates.now())

    def __str__(self) -> str:
        return self.name or f"Participant {self.number}"


class Listing:
    """The rows of a worksheet, looked up by uploader."""

    def __init__(self, participants: Iterable[Participant]) -> None:
        self._rows = {person.key: person for person in participants}
        self._groups: dict[str, list[Participant]] = {}
        for person in self._rows.values():
            if person.group:
                self._groups.setdefault(group_key(person.group), []).append(person)

    def rows(self, uploader: Uploader | None) -> list[Participant]:
        """Return the uploader's row, or the rows of a group's members.

        A group is looked up by name, since its id may equal some participant's number.
        """
        if uploader is None:
            return []
        if (row := self._rows.get(uploader.key)) and not row.group:
            return [row]
        return self._groups.get(group_key(uploader.name), []) if uploader.system == "moodle" else []


def group_key(name: str) -> str:
    """A group's name without the characters that Moodle changes in a folder's name."""
    key = _NOT_IN_FOLDER_NAMES.sub("", name.casefold())
    return _DEFAULT_GROUPS[0] if key in _DEFAULT_GROUPS else key


class UploadedFile(Protocol):
    """A file that was taken in, as far as its platform is concerned."""

    @property
    def file(self) -> str: ...
    @property
    def uploader(self) -> Uploader | None: ...
    @property
    def time(self) -> datetime | None: ...
    @property
    def taken(self) -> datetime | None: ...
    @property
    def owner(self) -> str | None: ...


@dataclass(frozen=True)
class Uploads:
    """What an export needs to know of a sheet's submissions. `chosen` and `teams` are by student."""

    files: Sequence[UploadedFile] = ()
    participants: Sequence[Participant] = ()
    chosen: Mapping[str, UploadedFile] = field(default_factory=dict)
    teams: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    notices: Sequence[str] = ()

    def is_one_team(self, students: Sequence[str]) -> bool:
        return len({self.teams.get(student, student) for student in students}) == 1
