"""Match a platform's accounts to students, so that marks and feedback reach the right one."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

from blattwerk.generator.course.roster import Student
from blattwerk.grader.platforms.accounts import AccountKey, Listing, Participant, UploadedFile, Uploads
from blattwerk.grader.platforms.roster_lookup import People


def link_rows(
    rows: Iterable[Participant], students: Sequence[Student], uploads: Uploads
) -> dict[AccountKey, str]:
    """Map each row of a Moodle worksheet or Canvas gradebook to its student. Doubtful rows are left out."""
    rows = list(rows)
    people = People(students, rows)
    fits = {row.key: people.of_participant(row) for row in rows}
    if not any(row.group for row in rows):
        return link(fits, uploads.chosen)
    return link(fits | _by_group(fits, people.listing, uploads), {})


def staff(students: Sequence[Student], rows: Sequence[Participant], active: Collection[str]) -> set[str]:
    """Find the teachers in a roster exported from Moodle: those whom the worksheet does not list.

    `active` are known to be students. If over a quarter of the roster is absent, the worksheet probably
    covers one group only, and nobody is returned.
    """
    unsure = {student.id for student in students if student.may_be_staff} - set(active)
    if not unsure or not any(row.system == "moodle" and row.name for row in rows):
        return set()
    people = People(students, rows)
    absent = unsure - {student for row in rows for student in people.of_participant(row)}
    return absent if len(absent) <= max(1, len(students) // 4) else set()


def _by_group(
    fits: Mapping[AccountKey, tuple[str, ...]], listing: Listing, uploads: Uploads
) -> dict[AccountKey, tuple[str, ...]]:
    """Narrow each row down to the students whose graded work its group handed in."""
    owners: dict[tuple[AccountKey, ...], list[str]] = {}
    for student, upload in uploads.chosen.items():
        owners.setdefault(tuple(row.key for row in listing.rows(upload.uploader)), []).append(student)
    narrowed: dict[AccountKey, tuple[str, ...]] = {}
    for keys, students in owners.items():
        if len(keys) == len(students) and uploads.is_one_team(students) and not any(map(fits.get, keys)):
            # Under blind marking the rows have no names, but a team's members all get the same mark.
            narrowed |= {key: (student,) for key, student in zip(keys, students, strict=True)}
        for key in keys:
            if own := tuple(student for student in fits[key] if student in students):
                narrowed[key] = own
    return narrowed


def link(
    fits: Mapping[AccountKey, tuple[str, ...]], chosen: Mapping[str, UploadedFile]
) -> dict[AccountKey, str]:
    """Pair accounts with students one to one. `fits` gives each account's candidates.

    An account that uploaded a student's graded file is paired first. Ambiguous accounts are left out.
    """
    proven = _proven(fits, chosen)
    taken = set(proven.values())
    left = {key: set(students) - taken for key, students in fits.items() if key not in proven}
    single = {key: min(students) for key, students in left.items() if len(students) == 1}
    counts = Counter(single.values())
    return proven | {key: student for key, student in single.items() if counts[student] == 1}


def _proven(
    fits: Mapping[AccountKey, tuple[str, ...]], chosen: Mapping[str, UploadedFile]
) -> dict[AccountKey, str]:
    """The accounts that uploaded the graded notebook of exactly one student whom they fit."""
    marked: dict[AccountKey, list[str]] = {}
    for student, upload in chosen.items():
        if upload.uploader:
            marked.setdefault(upload.uploader.key, []).append(student)
    proven: dict[AccountKey, str] = {}
    for key, students in fits.items():
        owners = [student for student in marked.get(key, ()) if not students or student in students]
        if len(owners) == 1:
            proven[key] = owners[0]
    return proven
