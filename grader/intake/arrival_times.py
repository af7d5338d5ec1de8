"""Work out, from all that is held, when each file came and each student's deadline.

Nothing here depends on the order in which dated downloads were given.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from msgspec.structs import replace

from blattwerk.generator.course.roster import Student
from blattwerk.grader.intake.submission_index import Holdings, Submission
from blattwerk.grader.platforms.people import People


def settled(files: Sequence[Submission]) -> list[Submission]:
    """The files without the times that cannot be theirs. A copy with no sure time takes its original's."""
    uploads, times = defaultdict[object, list[Submission]](list), defaultdict[object, set[object]](set)
    for file in files:
        if file.downloads and file.time:
            uploads[file.account, file.time].append(file)
            times[file.account, file.hash].add(file.time)

    def is_mispaired(file: Submission) -> bool:
        """Two downloads that differ cannot both have one time, so one came with the other's worksheet.

        That is the one whose time was guessed, or else the one whose files have another time too.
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
    """The extensions and overrides that were granted in Moodle, by student.

    A row is the student's whom it fits, or where it fits several or none, whom its notebooks name. One whose
    student is unknown, as under blind marking, stands under the row's name, and delays solutions.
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
