"""Add the files of one `grade` run to submissions/SHEET/."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import chain
from pathlib import Path

from msgspec.structs import replace

from blattwerk.files import dates
from blattwerk.files.paths import papers_file, submissions_folder
from blattwerk.grader.intake.file_store import FileStore
from blattwerk.grader.intake.owners_table import DISCARD, decided, last, read_owners
from blattwerk.grader.intake.read_downloads import arrivals, sources
from blattwerk.grader.intake.scan_reader import ScanReader
from blattwerk.grader.intake.submission_index import Holdings, Submission, load, save
from blattwerk.grader.intake.worksheet_times import Worksheet, with_downloads


def take_in(
    root: Path,
    sheet: str,
    paths: Sequence[Path],
    *,
    zone: str,
    due: datetime | None = None,
    worksheet: Path | None = None,
    time: datetime | None = None,
    dry_run: bool = False,
    progress: Callable[[], None] = lambda: None,
) -> Holdings:
    """Store the files below `paths` and any copied into submissions/SHEET/ by hand. Return all stored files.

    `worksheet` and `time` give the new files their hand-in time. Without `paths`, they apply to the stored
    files that have no time yet. The caller holds the course's lock.
    """
    root = root.resolve()
    held = load(folder := submissions_folder(root, sheet))
    rows = Worksheet(worksheet, zone, due) if worksheet else None
    scans = ScanReader(root, sheet, dry_run, progress) if papers_file(root, sheet).exists() else None
    copies, given, dropped = FileStore(folder, held, dry_run, scans), list[Submission](), list[Submission]()
    for source, label in sources(root, sheet, paths, dry_run).items():
        for file in arrivals(root, sheet, source, label, zone, copies):
            (dropped if source == folder else given).append(file)
            progress()
    run, given = max((file.run for file in held.submissions), default=0) + 1, with_downloads(given)
    files = _merged(held.submissions, given + with_downloads(dropped), run)
    # A new time is recorded by merging the file in again with that time.
    if rows:
        is_alone = not any(file.is_from_moodle for file in given)
        meant = _unmistaken(root, sheet, files) if is_alone else given
        files = _merged(files, rows.date(meant, files, is_guess=is_alone), run)
    if time:
        files = _merged(files, _guessed(given, files, time), run)
    people = rows.merged(held.participants, files) if rows else held.participants
    holdings = Holdings(tuple(files), people, zone, run, tuple(rows.notices) if rows else ())
    if not dry_run and (holdings != held or copies.written):
        save(folder, holdings, copies.written)
    return holdings


def _unmistaken(root: Path, sheet: str, files: list[Submission]) -> list[Submission]:
    """Leave out the files that were discarded or belong to another sheet."""
    owners = {at: last(rows, "student") for at, rows in decided(read_owners(root, sheet), files).items()}
    discarded = {at for at, row in owners.items() if row and row.student == DISCARD}
    return [f for at, f in enumerate(files) if at not in discarded and not f.content.is_foreign(sheet)]


def _guessed(given: list[Submission], held: list[Submission], time: datetime) -> list[Submission]:
    """Give the `--time` to the new files or, if there are none, to the stored ones without a time."""
    meant = given or [file for file in held if not file.time]
    return [replace(file, time=time, time_doubt="", time_guessed=True) for file in meant]


def _merged(held: Sequence[Submission], arrived: list[Submission], run: int) -> list[Submission]:
    """Return the stored entries plus the `arrived` files.

    A file that is already stored is not added twice.
    """
    files, now, places = list(held), dates.now(), defaultdict[object, list[int]](list)
    for at, file in enumerate(files if arrived else ()):
        places[file.file, file.hash, file.account].append(at)
    twins = [places[file.file, file.hash, file.account] for file in arrived]
    for file, own in zip(arrived, twins, strict=True):
        _enter(replace(file, run=run, seen=run, taken=now), own, files)
    changed = {file.account or file.file for file in files[len(held) :]}
    for at in chain.from_iterable(twins):
        if (files[at].account or files[at].file) in changed:
            files[at] = replace(files[at], seen=run)
    return files


def _enter(file: Submission, twins: list[int], files: list[Submission]) -> None:
    """Add a file to `files`, or update its `twins`, the entries with the same name, hash and uploader.

    A platform's time replaces a guessed or missing one. If the platform reports a second, different time, the
    file gets a second entry.
    """
    for at in twins if file.content.kind == "scan" else ():  # It may have come before the print was recorded.
        files[at] = replace(files[at], content=file.content)
    dating = file.own_time, file.draft
    same = [at for at in twins if not files[at].own_time or (files[at].time, files[at].draft) == dating]
    if not twins or (file.own_time and not same):
        twins.append(len(files))
        files.append(file)
    for at in same if file.time or file.time_doubt else ():
        old = files[at]
        downloads = sorted({*file.downloads, *(old.downloads if old.time == file.time else ())})
        files[at] = replace(file, run=old.run, seen=old.seen, taken=old.taken, downloads=tuple(downloads))
