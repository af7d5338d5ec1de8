"""Add the files of one run to the record."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from blattwerk.files.paths import submissions_folder
from blattwerk.grader.intake.arrivals import arrivals, sources
from blattwerk.grader.intake.copies import Copies
from blattwerk.grader.intake.holdings import Holdings, Submission, load, save
from blattwerk.grader.intake.owners import DISCARD, decided, last, read_owners
from blattwerk.grader.intake.worksheet import Worksheet, with_downloads
from blattwerk.grader.marking import lateness
from blattwerk.grader.platforms.downloads import Parts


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
    """Add the files below `paths`, and any that were put into the record by hand, to what is held.

    `worksheet` and `time` date these files, or without `paths` the held ones that have no time.
    The caller holds the course's lock.
    """
    root = root.resolve()
    held = load(folder := submissions_folder(root, sheet))
    rows = Worksheet(worksheet, zone, due) if worksheet else None
    copies = Copies(folder, held, dry_run)

    def read(labels: Mapping[Path, Parts]) -> list[Submission]:
        files = []
        for source, label in labels.items():
            for file in arrivals(root, sheet, source, label, zone, copies):
                files.append(file)
                progress()
        return with_downloads(files)

    given = read(sources(root, sheet, paths, dry_run))
    dropped = read({folder: ("submissions", sheet)} if folder.is_dir() else {})
    given = rows.date_download(given, held.submissions) if rows else given
    run = max((file.run for file in held.submissions), default=0) + 1
    files = _merged(held.submissions, [*given, *dropped], run)
    if rows and not any(file.is_from_moodle for file in given):
        about = decided(read_owners(root, sheet), files)
        files = rows.date_held(files, {at for at in about if last(about[at]) == DISCARD}, sheet)
    files = _with_time(files, given, time) if time else files
    people = rows.merged(held.participants, files) if rows else held.participants
    holdings = Holdings(tuple(files), people, zone, run, tuple(rows.notices) if rows else ())
    if not dry_run and (holdings != held or copies.written):
        save(folder, holdings, copies.written)
    return holdings


def _identity(file: Submission) -> tuple[object, ...]:
    return file.file, file.hash, file.account


def _merged(held: Sequence[Submission], arrived: Sequence[Submission], run: int) -> list[Submission]:
    """A held file that comes again is nothing new, unless with a new time. It then has an entry for each."""
    files, now, places = list(held), lateness.now(), defaultdict[object, list[int]](list)
    for at, file in enumerate(files):
        places[_identity(file)].append(at)
    for file in arrived:
        twins, dating = places[_identity(file)], (file.time, file.draft)
        same = [at for at in twins if not files[at].own_time or (files[at].time, files[at].draft) == dating]
        if not twins or (file.time and not same):
            twins.append(len(files))
            files.append(replace(file, run=run, seen=run, taken=now))
        for at in same if file.time or file.time_doubt else ():
            old = files[at]
            downloads = sorted({*file.downloads, *(old.downloads if old.time == file.time else ())})
            files[at] = replace(file, run=old.run, seen=old.seen, taken=old.taken, downloads=tuple(downloads))
    changed = {file.account or file.file for file in files[len(held) :]}
    for file in arrived:
        for at in places[_identity(file)] if (file.account or file.file) in changed else ():
            files[at] = replace(files[at], seen=run)
    return files


def _with_time(files: list[Submission], given: list[Submission], time: datetime) -> list[Submission]:
    """A platform's own times stay. An earlier --time is corrected by giving the same files again."""
    named = set(map(_identity, given))
    return [
        replace(file, time=time, time_doubt="", time_guessed=True)
        if (_identity(file) in named and not file.own_time if named else not file.time)
        else file
        for file in files
    ]
