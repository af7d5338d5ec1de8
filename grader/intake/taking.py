"""Taking files in: what is new in this run, and when it was handed in."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from generator.course import submissions_folder
from generator.dates import time_zone
from generator.errors import BlattwerkError
from grader.intake.arrivals import arrivals, sources
from grader.intake.copies import Copies
from grader.intake.holdings import Holdings, Submission, load, save
from grader.intake.owners import discarded
from grader.intake.worksheets import Participant, participants, read_worksheet


def take_in(
    root: Path,
    sheet: str,
    paths: Sequence[Path],
    *,
    zone: str,
    worksheet: Path | None = None,
    dry_run: bool = False,
    progress: Callable[[], None] = lambda: None,
) -> Holdings:
    """Add the files below `paths` to what is held. The caller holds the course's lock."""
    time_zone(zone)
    root = root.resolve()
    folder = submissions_folder(root, sheet)
    labelled = sources(root, folder, paths, dry_run)
    held = load(folder)
    listed = list(participants(read_worksheet(worksheet), zone).values()) if worksheet else []
    copies = Copies(folder, held, dry_run)
    known = {_identity(submission): submission for submission in held.submissions}
    run = max((submission.run for submission in held.submissions), default=0) + 1
    arrived = []
    for source, label in labelled.items():
        for submission in arrivals(root, sheet, source, label, zone, copies):
            arrived.append(_identity(submission))
            known.setdefault(arrived[-1], replace(submission, run=run, seen=run))
            progress()
    changed = {_upload(submission) for submission in known.values() if submission.run == run}
    known |= {key: replace(known[key], seen=run) for key in arrived if _upload(known[key]) in changed}
    if worksheet:
        _check_belongs(worksheet, listed, _vouching(root, sheet, list(known.values()), run))
    people = {person.key: person for person in (*held.participants, *listed)}
    holdings = Holdings(_timed(list(known.values()), people), tuple(people.values()), zone)
    if not dry_run and (holdings != held or copies.written):
        save(folder, holdings, copies.written)
    return holdings


def _identity(submission: Submission) -> tuple[object, ...]:
    """The same file again is nothing new, unless nbgrader says that it was handed in again."""
    uploader = submission.uploader
    stamp = submission.time if uploader and uploader.system == "nbgrader" else None
    return submission.file, submission.hash, uploader and uploader.key, stamp


def _upload(submission: Submission) -> object:
    return submission.uploader.key if submission.uploader else submission.file


def _vouching(root: Path, sheet: str, files: list[Submission], run: int) -> list[Submission]:
    """Without what came in by mistake, which would let another assignment's worksheet pass."""
    gone = discarded(root, sheet, files)
    return [
        file
        for at, file in enumerate(files)
        if file.run == run or not (at in gone or file.content.is_foreign(sheet))
    ]


def _check_belongs(worksheet: Path, listed: list[Participant], submissions: Iterable[Submission]) -> None:
    uploaders = {s.uploader.key for s in submissions if s.uploader and s.uploader.system == "moodle"}
    if uploaders and uploaders.isdisjoint(person.key for person in listed):
        raise BlattwerkError(
            f"{worksheet.name} lists none of the numbers in the Moodle download. "
            "Download the grading worksheet of the same assignment."
        )


def _timed(
    submissions: list[Submission], people: dict[tuple[str, str], Participant]
) -> tuple[Submission, ...]:
    """A worksheet dates only a participant's newest files, and a file keeps the first time that it got."""
    newest = {_upload(submission): submission.run for submission in submissions}
    used: dict[tuple[object, datetime | None], set[str]] = {}
    for submission in submissions:
        used.setdefault((_upload(submission), submission.time), set()).add(submission.hash)

    def timed(submission: Submission) -> Submission:
        person = people.get(submission.uploader.key) if submission.uploader else None
        if not person or submission.time or submission.run < newest[person.key]:
            return submission
        if person.time and submission.hash not in used.get((person.key, person.time), {submission.hash}):
            doubt = "The worksheet's time is that of an earlier file: give --worksheet a fresh download."
            return replace(submission, time_doubt=doubt)
        return replace(submission, time=person.time, time_doubt=person.time_doubt)

    return tuple(map(timed, submissions))
