"""Personal sheets and feedback as zips for Moodle's "Upload multiple feedback files"."""

from collections.abc import Callable, Sequence

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.tables import Table
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.platforms import gradebooks
from blattwerk.grader.platforms.accounts import Listing, Participant, Uploader, Uploads
from blattwerk.grader.platforms.match_accounts import link, link_rows
from blattwerk.grader.platforms.moodle.download import feedback_folder
from blattwerk.grader.platforms.moodle.grades import WORKFLOW
from blattwerk.grader.platforms.roster_lookup import People
from blattwerk.grader.platforms.sent import Release
from blattwerk.grader.platforms.student_zips import (
    Exported,
    StudentFiles,
    attachments,
    feedback,
    release_notices,
    returning,
    write_zip,
)
from blattwerk.grader.platforms.worksheets import participants

Folders = dict[str, list[str]]
"""The students who receive each folder's files, by the folder's name."""


def export_sheets(course: Course, sheet: Sheet, uploads: Uploads, table: Table | None) -> Exported:
    report = Exported(notices=release_notices(course, sheet))
    rows = list(participants(table).values()) if table else uploads.participants
    if cause := _why_no_sheets(rows, table):
        raise BlattwerkError(
            f"Sheets cannot go out through this Moodle assignment: {cause}. Instead, {_other_ways(sheet)}."
        )
    if table:
        linked = gradebooks.linked(course, table, uploads, report)
        folders = {feedback_folder(row.person.name, row.person.number): [row.student.id] for row in linked}
    else:
        folders = _reachable(course, sheet, uploads, [student.id for student in course.roster], report)
    _write(course, sheet, "sheets", attachments, folders, uploads, report)
    return report


def export_feedback(
    course: Course, release: Release, uploads: Uploads, report: Exported, only: Sequence[str]
) -> None:
    """Zip the feedback of those in `only` whose Moodle number a download or a worksheet gave."""
    folders = _reachable(course, release.sheet, uploads, only, report)
    allowed = returning(release, [id for ids in folders.values() for id in ids], report)
    folders = {name: ids for name, ids in folders.items() if allowed.issuperset(ids)}
    _write(course, release.sheet, "feedback", feedback, folders, uploads, report)


def _why_no_sheets(rows: Sequence[Participant], table: Table | None) -> str:
    if any(row.group for row in rows):
        return "it takes group submissions, and Moodle tells a group's number only once it has handed in"
    if rows and not any(row.name or row.email or row.ids for row in rows):
        return "under blind marking (anonymous submissions) nothing says which row is whose"
    if table and table.columns(*WORKFLOW):
        return "under a marking workflow students see no feedback file until their grade is released"
    return ""


def _other_ways(sheet: Sheet) -> str:
    return f"use `blattwerk export handout {sheet.name}` or `blattwerk mail {sheet.name}`"


def _known_folders(course: Course, sheet: Sheet, uploads: Uploads) -> tuple[Folders, str]:
    """Every folder that can be addressed, and what to say of those who have none."""
    rows = [row for row in uploads.participants if row.system == "moodle"]
    uploaders = [f.uploader for f in uploads.files if f.uploader and f.uploader.system == "moodle"]
    if not rows and not uploaders:
        raise BlattwerkError(
            "Nobody's number in this Moodle assignment is known. Give its grading worksheet: --worksheet FILE"
        )
    if any(row.group for row in rows):
        folders, cause = (
            _group_folders(course, rows, uploaders, uploads),
            "Moodle has no folder for them alone",
        )
    else:
        folders, cause = _own_folders(course, rows, uploaders, uploads), "their Moodle number is not known"
    return folders, f"Not in the zip, since {cause} ({_other_ways(sheet)})"


def _reachable(
    course: Course, sheet: Sheet, uploads: Uploads, students: Sequence[str], report: Exported
) -> Folders:
    """The folders of these students. Those who have none are named in `report`."""
    (folders, cause), wanted = _known_folders(course, sheet, uploads), set(students)
    folders = {name: ids for name, ids in folders.items() if wanted.issuperset(ids)}
    placed = {id for ids in folders.values() for id in ids}
    for id in students:
        if id not in placed:
            report.name(cause, id)
    return folders


def _own_folders(
    course: Course, rows: list[Participant], uploaders: list[Uploader], uploads: Uploads
) -> Folders:
    people = People(course.roster, rows)
    fits = {each.key: people.of_uploader(each) for each in uploaders} | {
        r.key: people.of_participant(r) for r in rows
    }
    names = {each.key: each.name for each in uploaders} | {row.key: row.name for row in rows}
    owners = {key: [student] for key, student in link(fits, uploads.chosen).items()}
    # Without a worksheet, an account that handed in a team's work but is none of its members is its group.
    for student, file in uploads.chosen.items():
        team, key = uploads.teams.get(student, ()), file.uploader.key if file.uploader else None
        if key and key in fits and len(team) > 1 and not rows and set(fits[key]).isdisjoint(team):
            owners[key] = list(team)
    return {feedback_folder(names[key], key[1]): ids for key, ids in owners.items() if key[1].isdigit()}


def _group_folders(
    course: Course, rows: list[Participant], uploaders: list[Uploader], uploads: Uploads
) -> Folders:
    """Map each group's folder to its members. Its name needs the group's id, which only the download has."""
    linked, listing = link_rows(rows, course.roster, uploads), Listing(rows)
    folders: Folders = {}
    for uploader in uploaders:
        keys = [row.key for row in listing.rows(uploader)]
        members = [linked[key] for key in keys if key in linked]
        if uploader.number and len(members) == len(keys) and uploads.is_one_team(members):
            folders[feedback_folder(uploader.name, uploader.number)] = members
    return folders


def _addressee(ids: list[str], uploads: Uploads) -> str:
    """Choose whose files go into a folder. For a group, that is the member whose notebook was handed in."""
    file = uploads.chosen.get(ids[0])
    return file.owner if file and file.owner in ids else ids[0]


def _write(
    course: Course,
    sheet: Sheet,
    what: str,
    files: Callable[[Course, Sheet, Student], StudentFiles],
    folders: Folders,
    uploads: Uploads,
    report: Exported,
) -> None:
    """Write the zip."""
    students = {student.id: student for student in course.roster}
    # Before 4.1, Moodle writes and needs an underscore at the end.
    end = "_" if any("_assignsubmission_file_/" in file.file for file in uploads.files) else ""
    path = paths.exports_folder(course.root, sheet.name) / f"moodle-{what}.zip"
    members = (
        (f"{folder}{end}/{name}", source)
        for folder, ids in folders.items()
        for name, source in files(course, sheet, students[_addressee(ids, uploads)]).items()
    )
    write_zip(path, members)
    count = sum(map(len, folders.values()))
    report.written[path] = f"{what} for {count} students, for 'Upload multiple feedback files in a zip'"
