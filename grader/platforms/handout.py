"""For any other system: one zip per student under an unguessable name, and a table for a mail merge."""

import hmac
import re
from pathlib import Path

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.storage import write_file
from blattwerk.files.tables import CellValue, csv_bytes
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.groups import group_column
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.platforms.sent import Release, changing_sent
from blattwerk.grader.platforms.student_zips import (
    Exported,
    feedback,
    release_notices,
    released,
    returning,
    write_zip,
)
from blattwerk.grader.results import Results
from blattwerk.workers import Progress, silent

_NAME = re.compile(r"[0-9a-f]{32}\.zip")


def zip_name(course: Course, sheet: Sheet, student: Student) -> str:
    """An unguessable name that never changes, so the link to the sheet later brings the feedback."""
    message = f"handout\0{sheet.name}\0{student.id}".encode()
    return f"{hmac.digest(course.secret.encode(), message, 'sha256').hex()[:32]}.zip"


def export_handout(
    course: Course,
    sheet: Sheet,
    release: Release | None,
    url: str = "",
    progress: Progress = silent,
    *,
    new_links: bool = False,
) -> Exported:
    """Write each student's zip, and the table of links. With a `release`, add the feedback that it allows."""
    report = Exported(notices=release_notices(course, sheet))
    folder = paths.exports_folder(course.root, sheet.name) / "handout"
    names = {student.id: zip_name(course, sheet, student) for student in course.roster}
    contents = {student.id: released(course, sheet, student) for student in course.roster}
    _keep_links(course, sheet, folder, set(names.values()), new_links)
    returned = returning(release, release.results.students, report) if release else set()
    groups = group_column(course.roster)
    rows: list[list[CellValue]] = [
        ["id", "name", "email", "language", "file", "link", "status", "points", "max_points", *groups[""]]
    ]
    for done, student in enumerate(course.roster, 1):
        name, files = names[student.id], contents.pop(student.id)
        if student.id in returned:
            files |= feedback(course, sheet, student)
        if not student.email:
            report.name("No email address in the roster", student.id)
        write_zip(folder / name, files.items())
        link = f"{url.rstrip('/')}/{name}" if url else ""
        is_marked = release and student.id in release.results.students
        mark = _mark(release.results, student.id) if release and is_marked else [None] * 3
        rows.append(
            [
                student.id,
                student.name,
                student.email,
                course.language(student),
                name,
                link,
                *mark,
                *groups[student.id],
            ]
        )
        progress("Packing", done, len(course.roster))
    for name in _zips(folder) - set(names.values()):
        (folder / name).unlink()
    # Without an index page, a web server would list every name.
    write_file(folder / "index.html", b"<!DOCTYPE html>\n<title></title>\n")
    write_file(table := folder.with_suffix(".csv"), csv_bytes(rows))
    report.written[folder] = f"{len(names)} zips, {len(returned)} with feedback"
    report.written[table] = "whose each is, for a mail merge. Do not publish it"
    return report


def _mark(results: Results, student: str) -> list[CellValue]:
    result = results.students[student]
    return [
        results.status_of(student),
        result.points if result.status == "graded" else None,
        result.max_points,
    ]


def _zips(folder: Path) -> set[str]:
    return {path.name for path in folder.glob("*.zip") if _NAME.fullmatch(path.name)}


def _keep_links(course: Course, sheet: Sheet, folder: Path, names: set[str], new_links: bool) -> None:
    """Raise if the course's secret has changed since the last export, since that would break all links."""
    check = hmac.digest(course.secret.encode(), b"links", "sha256").hex()[:16]
    with changing_sent(course.root, sheet.name) as sent:
        # Version 0.1 kept no record, so there only the zips of its last export can tell.
        is_changed = sent.links != check if sent.links else (old := _zips(folder)) and old.isdisjoint(names)
        if is_changed and not new_links:
            raise BlattwerkError(
                f"The course's secret has changed since '{sheet.name}' was handed out, so every link that "
                "students have would break. Restore the old secret, or add --new-links and send the new ones."
            )
        sent.links = check
