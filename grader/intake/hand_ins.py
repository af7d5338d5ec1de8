"""The site's hand-ins: submissions/SHEET/site/ID/TIME-HOW-CODE.ipynb. Each is written once."""

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path
from time import time_ns

from blattwerk.files import paths
from blattwerk.files.storage import sync_folder, write_file
from blattwerk.grader.intake.archives import FoundFile
from blattwerk.grader.intake.file_store import content_of
from blattwerk.grader.intake.submission_index import Submission
from blattwerk.grader.platforms.accounts import Uploader

MOMENT = timedelta(microseconds=1)
_TIME = "%Y%m%dT%H%M%S.%fZ"
HAND_IN_NAME = re.compile(
    r"(?P<time>\d{8}T\d{6}\.\d{6}Z)-(?P<how>page|upload|draft|notebook|photo)-(?P<code>[0-9a-f]{12})\.\w+"
)


@dataclass(frozen=True)
class HandIn:
    path: Path
    student: str
    time: datetime
    how: str  # page, upload, draft for one that the deadline collected, or notebook for a source notebook
    code: str  # on the receipt; a hash of the student, the time and the file


def read_hand_ins(root: Path, sheet: str, team: Iterable[str]) -> list[HandIn]:
    """List the hand-ins of all members, oldest first."""
    found = []
    for student in team:
        folder = _folder(root, sheet, student)
        with suppress(FileNotFoundError):
            names = filter(None, map(HAND_IN_NAME.fullmatch, os.listdir(folder)))  # noqa: PTH208  # Paths are slow.
            found += [
                HandIn(
                    folder / name[0], student, datetime.fromisoformat(name["time"]), name["how"], name["code"]
                )
                for name in names
                if name["how"] != "photo"
            ]
    return sorted(found, key=lambda each: each.time)


def photos_of(root: Path, sheet: str, team: Iterable[str]) -> list[Path]:
    """List the team's photos of a paper. They are no hand-ins: `grade` takes them in as scanned pages."""
    return [path for student in team for path in _folder(root, sheet, student).glob("*Z-photo-*")]


def of_the_page(hand_ins: Iterable[HandIn]) -> list[HandIn]:
    """Keep the hand-ins that answer the sheet's page, and drop uploads of nbgrader source notebooks."""
    return [each for each in hand_ins if each.how != "notebook"]


def after(time: datetime, hand_ins: Iterable[HandIn]) -> datetime:
    """Return `time`, or a moment after the latest hand-in if the clock was set back since."""
    return max([time, *(each.time + MOMENT for each in hand_ins)])


def as_submission(hand_in: HandIn, sheet: str, run: int) -> Submission:
    """Build the submission that `grade` will make of a hand-in, so that its status is known before that."""
    found = FoundFile(
        ("submissions", sheet, "site", hand_in.student, hand_in.path.name), hand_in.path.read_bytes()
    )
    return Submission(
        file="/".join(found.parts),
        hash=hashlib.sha256(found.data).hexdigest(),
        path=hand_in.path,
        content=content_of(found),
        uploader=Uploader("site", login=hand_in.student),
        time=hand_in.time,
        run=run,
        seen=run,
        draft=hand_in.how == "draft",
    )


def store(
    root: Path, sheet: str, student: str, time: datetime, how: str, data: bytes, suffix: str = "ipynb"
) -> HandIn:
    """Save a hand-in, and return only once it would survive a power cut.

    An OSError means it was not saved.
    """
    stamp = f"{time.astimezone(UTC):{_TIME}}"
    code = hashlib.sha256(f"{student} {stamp} ".encode() + data).hexdigest()[:12]
    path = _folder(root, sheet, student) / f"{stamp}-{how}-{code}.{suffix}"
    try:
        write_file(path, data, durable=True, racing=True)
        for folder in path.parent.relative_to(root).parents:  # They may be new too.
            sync_folder(root / folder)
    except OSError:
        path.unlink(missing_ok=True)
        raise
    # Touch the sheet's folder, so that its modification time tells readers of any new hand-in.
    os.utime(paths.hand_ins_folder(root, sheet), ns=(time_ns(),) * 2)
    return HandIn(path, student, time, how, code)


@cache
def _folder(root: Path, sheet: str, student: str) -> Path:
    return paths.hand_ins_folder(root, sheet) / student
