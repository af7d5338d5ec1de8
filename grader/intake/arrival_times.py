"""Reconcile the hand-in times from several downloads, and read the extensions granted in Moodle.

The result does not depend on the order in which the downloads were given to `grade`.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec.structs import replace

from blattwerk.errors import BlattwerkError
from blattwerk.files import dates
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.intake.submission_index import Holdings, Submission
from blattwerk.grader.platforms.roster_lookup import People

LONGEST_SHEET = timedelta(days=300)  # A time that is further from a sheet's dates has the wrong year.


def has_wrong_year(sheet: Sheet, time: datetime) -> bool:
    """Whether a hand-in time that a person typed lies far from both the sheet's dates and today."""
    known = [each for each in (sheet.opens, sheet.due, dates.now()) if each]
    return not min(known) - LONGEST_SHEET <= time <= max(known) + LONGEST_SHEET


def check_year(sheet: Sheet, time: datetime) -> None:
    """Without `due`, a time costs nothing. Such a sheet's old rows must not expire as today moves on."""
    if sheet.due and has_wrong_year(sheet, time):
        raise BlattwerkError(
            f"The hand-in time {time:%Y-%m-%d %H:%M} is far from the sheet's dates. Check the year."
        )


def settled(files: Sequence[Submission]) -> list[Submission]:
    """Remove times that came from the wrong worksheet, and give undated duplicates their original's time.

    A duplicate has the same uploader and content as a file whose time the platform reported.
    """
    uploads, times = defaultdict[object, list[Submission]](list), defaultdict[object, set[object]](set)
    for file in files:
        if file.downloads and file.time:
            uploads[file.account, file.time].append(file)
            times[file.account, file.hash].add(file.time)

    def is_mispaired(file: Submission) -> bool:
        """Whether the file got its time from another download's worksheet.

        One student cannot have two different uploads with the same time. The wrong one is the one whose time
        was guessed, or else the one whose files are also stored with another time.
        """
        upload = uploads.get((file.account, file.time), ())
        own = {download for each in upload if each.hash == file.hash for download in each.downloads}
        guessed = {rival.time_guessed for rival in upload if not own.issuperset(rival.downloads)}
        if guessed - {file.time_guessed}:
            return file.time_guessed
        beside = (each for each in upload if own.intersection(each.downloads))
        return bool(guessed) and all(len(times[each.account, each.hash]) > 1 for each in beside)

    files = [replace(file, time=None, time_guessed=False) if is_mispaired(file) else file for file in files]
    sure = (file for file in files if file.account and file.own_time)
    first = {(f.account, f.hash): f for f in sorted(sure, key=lambda f: (f.draft, f.time), reverse=True)}
    return [
        replace(original, file=file.file, run=file.run, seen=file.seen, taken=file.taken)
        if not file.own_time and (original := first.get((file.account, file.hash)))
        else file
        for file in files
    ]


def moodle_extensions(
    due: datetime | None, holdings: Holdings, students: Sequence[Student]
) -> dict[str, datetime]:
    """Return each student's later deadline, from the extensions and overrides granted in Moodle.

    A worksheet row is matched through the roster or, if that gives several students or none, through the
    owner of the notebooks that it uploaded. A row that stays unmatched, as under blind marking, is returned
    under its own name, so that it still delays the solutions.
    """
    granted = [(row, row.due) for row in holdings.participants if due and row.due and row.due > due]
    if not granted:
        return {}
    people, extensions = People(students, holdings.participants), dict[str, datetime]()
    owners = defaultdict[object, set[str]](set)
    for file in holdings.submissions:
        for row in people.listing.rows(file.uploader):
            owners[row.key].update(people.with_id(file.content.student or ""))
    for row, until in granted:
        fits, named = set(people.of_participant(row)), owners[row.key]
        found = fits if len(fits) == 1 else (fits or named) & named
        student = found.pop() if len(found) == 1 else str(row)
        extensions[student] = max(until, extensions.get(student, until))
    return extensions
