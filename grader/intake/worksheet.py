"""Date the files of a Moodle download by its grading worksheet, if the two agree."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from blattwerk.errors import BlattwerkError
from blattwerk.grader.intake.holdings import Submission
from blattwerk.grader.platforms.accounts import Listing, Participant
from blattwerk.grader.platforms.moodle.status import read_rows
from blattwerk.grader.platforms.worksheets import read_worksheet


def with_downloads(files: list[Submission]) -> list[Submission]:
    """Give the files of each Moodle download one hash, by which it is known under any name."""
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
    """The worksheet that one run was given."""

    def __init__(self, path: Path, zone: str, due: datetime | None) -> None:
        self._rows, self.notices = read_rows(read_worksheet(path), zone, due)
        self._name, self._listing = path.name, Listing(self._rows)

    def date_download(self, given: list[Submission], held: Sequence[Submission]) -> list[Submission]:
        """Of several downloads, the worksheet is about those not dated yet, or else about the newest."""
        downloads = {download for file in given for download in file.downloads}
        dated = sorted((f.own_time, d) for f in held if f.own_time for d in f.downloads if d in downloads)
        meant = downloads - {download for _, download in dated} or {download for _, download in dated[-1:]}
        places = {at for at, file in enumerate(given) if meant.intersection(file.downloads)}
        self._check_belongs([file for file in given if file.downloads])
        return self._date(given, places, held, is_guess=False)

    def date_held(self, files: list[Submission], discarded: Collection[int], sheet: str) -> list[Submission]:
        """Given alone, it is taken to be about each uploader's newest files, if these have no time."""
        uploads = {
            at: file
            for at, file in enumerate(files)
            if file.is_from_moodle and at not in discarded and not file.content.is_foreign(sheet)
        }
        newest = {file.account: file.run for file in uploads.values()}
        places = {at for at, file in uploads.items() if not file.time and file.seen >= newest[file.account]}
        self._check_belongs(uploads.values())
        return self._date(files, places, files, is_guess=True)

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

    def _date(
        self, files: list[Submission], places: set[int], held: Sequence[Submission], *, is_guess: bool
    ) -> list[Submission]:
        """The files, of which those in `places` have their row's time if the worksheet agrees with them."""
        files = list(files)
        for at in places if places and self._agrees([files[at] for at in places], held) else ():
            for row in self._listing.rows(files[at].uploader)[:1]:  # A group's members have one submission.
                if not (is_guess and row.is_newer(files[at])):
                    files[at] = replace(
                        files[at],
                        time=row.time,
                        time_doubt=row.time_doubt,
                        time_guessed=is_guess and bool(row.time),
                        punctual=row.punctual,
                        draft=row.status == "draft",
                    )
        return files

    def _agrees(self, download: Sequence[Submission], held: Sequence[Submission]) -> bool:
        """Whether the download has files of exactly those who have submitted, apart from what is held."""
        present = {row.key for file in download for row in self._listing.rows(file.uploader)}
        covered = present | {r.key for f in held for r in self._listing.rows(f.uploader) if f.time == r.time}
        extra = [row for row in self._rows if row.key in present and row.status in ("none", "reopened")]
        absent = [row for row in self._rows if row.key not in covered and row.status == "submitted"]
        if extra or absent:
            cause = f"no submission by {_some(extra)}" if extra else f"a submission by {_some(absent)}"
            self.notices.append(
                f"{self._name} disagrees with the download: it lists {cause}. Its times are not used. "
                "Download all submissions and the worksheet again, and give them together."
            )
        return not (extra or absent)

    def _check_belongs(self, uploads: Collection[Submission]) -> None:
        if uploads and not any(self._listing.rows(file.uploader) for file in uploads):
            raise BlattwerkError(
                f"{self._name} lists none of the numbers or groups in the Moodle download. "
                "Download the grading worksheet of the same assignment."
            )


def _age(row: Participant) -> tuple[float, ...]:
    """A sort key, oldest row first. An extension changes no time, so in a tie the row with one is newer."""
    return tuple(time.timestamp() if time else 0 for time in (row.as_of, row.due, row.time))


def _some(rows: Sequence[Participant]) -> str:
    return ", ".join(map(str, rows[:5])) + (f" and {len(rows) - 5} more" if len(rows) > 5 else "")
