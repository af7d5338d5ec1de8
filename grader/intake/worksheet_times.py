"""Date the files of a Moodle download by its grading worksheet, if the two agree."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from blattwerk.errors import BlattwerkError
from blattwerk.grader.intake.submission_index import Submission
from blattwerk.grader.platforms.accounts import Listing, Participant
from blattwerk.grader.platforms.moodle.submission_status import read_rows
from blattwerk.grader.platforms.worksheets import read_worksheet


def with_downloads(files: list[Submission]) -> list[Submission]:
    """Tag each file with a hash of its whole Moodle download, so that a renamed download is recognised."""
    folders, files = defaultdict[str, list[int]](list), list(files)
    for at, file in enumerate(files):
        if file.is_from_moodle:
            folders[file.file.partition("_assignsubmission_")[0].rpartition("/")[0]].append(at)
    for places in folders.values():
        contents = "".join(sorted(f"{files[at].account}{files[at].hash}" for at in places))
        downloads = (hashlib.sha256(contents.encode()).hexdigest()[:16],)
        for at in places:
            files[at] = replace(files[at], downloads=downloads)
    return files


class Worksheet:
    """The Moodle grading worksheet that was given to one run of `grade`."""

    def __init__(self, path: Path, zone: str, due: datetime | None) -> None:
        self._rows, self.notices = read_rows(read_worksheet(path), zone, due)
        self._name, self._listing = path.name, Listing(self._rows)

    def date(self, files: list[Submission], held: list[Submission], *, is_guess: bool) -> list[Submission]:
        """Return the files that the worksheet describes, with its times filled in.

        These are the files of the download that came with it. With `is_guess`, no download came, and each
        uploader's newest undated files are taken.
        """
        uploads = [file for file in files if file.is_from_moodle]
        if uploads and not any(self._listing.rows(file.uploader) for file in uploads):
            raise BlattwerkError(
                f"{self._name} lists none of the numbers or groups in the Moodle download. "
                "Download the grading worksheet of the same assignment."
            )
        meant = _newest_undated(uploads) if is_guess else _current_download(uploads, held)
        dated = (_dated(file, self._listing.rows(file.uploader), is_guess) for file in meant)
        return list(dated) if meant and self._agrees(meant, held) else []

    def merged(self, held: Iterable[Participant], files: Sequence[Submission]) -> tuple[Participant, ...]:
        """Each participant's row from the newest worksheet, in whatever order worksheets are given."""
        run = max((file.run for file in files), default=0)
        # The same person under another number is from another assignment's worksheet, given by mistake.
        numbers = {row.email: row.number for row in self._rows if row.email}
        rows = {row.key: row for row in held if numbers.get(row.email, row.number) == row.number}
        for row in self._rows:
            rows[row.key] = max(replace(row, run=run), rows.get(row.key, row), key=_age)
        if unsure := [row for row in self._rows if row.status == "none" and rows[row.key].time]:
            self.notices.append(
                f"{self._name} seems older than a worksheet that lists a submission by {_some(unsure)}. "
                "If that was removed since, discard the file on the review page."
            )
        return tuple(rows.values())

    def _agrees(self, download: list[Submission], held: list[Submission]) -> bool:
        """Whether exactly those who submitted have files, here or already stored. If not, add a notice."""
        present = {row for file in download for row in self._listing.rows(file.uploader)}
        covered = present | {r for f in held for r in self._listing.rows(f.uploader) if f.time == r.time}
        extra = [row for row in self._rows if row.status in ("none", "reopened") and row in present]
        absent = [row for row in self._rows if row.status == "submitted" and row not in covered]
        if rows := extra or absent:
            cause = f"{'no' if extra else 'a'} submission by {_some(rows)}"
            self.notices.append(
                f"{self._name} disagrees with the download: it lists {cause}. Its times are not used. "
                "Download all submissions and the worksheet again, and give them together."
            )
        return not rows


def _current_download(uploads: list[Submission], held: list[Submission]) -> list[Submission]:
    """The files that a worksheet is about: those of downloads without times yet, or else of the newest."""
    downloads = {file.downloads[0] for file in uploads}
    dated = [d for _, d in sorted((f.own_time, d) for f in held if f.own_time for d in f.downloads)]
    meant = downloads.difference(dated) or [download for download in dated if download in downloads][-1:]
    return [file for file in uploads if file.downloads[0] in meant]


def _newest_undated(uploads: list[Submission]) -> list[Submission]:
    newest = {file.account: file.run for file in uploads}
    return [file for file in uploads if not file.time and file.seen >= newest[file.account]]


def _dated(file: Submission, rows: list[Participant], is_guess: bool) -> Submission:
    if not rows or (is_guess and rows[0].is_newer(file)):
        return file
    row = rows[0]  # The members of a group have one submission.
    file = replace(file, time=row.time, time_doubt=row.time_doubt, time_guessed=is_guess and bool(row.time))
    return replace(file, punctual=row.punctual, draft=row.status == "draft")


def _age(row: Participant) -> tuple[float, ...]:
    """A sort key, oldest row first. An extension changes no time, so in a tie the row with one is newer."""
    return tuple(time.timestamp() if time else 0 for time in (row.as_of, row.due, row.time))


def _some(rows: Sequence[Participant]) -> str:
    return ", ".join(map(str, rows[:5])) + (f" and {len(rows) - 5} more" if len(rows) > 5 else "")
