"""ILIAS: the folders in an exercise's download, and the zip for its multi-feedback upload."""

import re
import zipfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from anyascii import anyascii

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.platforms.accounts import Uploader, Uploads
from blattwerk.grader.platforms.match_accounts import link
from blattwerk.grader.platforms.roster_lookup import People
from blattwerk.grader.platforms.sent import Release
from blattwerk.grader.platforms.student_zips import (
    Exported,
    attachments,
    feedback,
    release_notices,
    returning,
    write_zip,
)

_FOLDER = re.compile(r"(?P<name>[^\d_]+_[^\d_]+)_(?P<login>.+)_(?P<number>\d{1,18})")
_PARENTS = {"Abgaben", "Submissions"}
_PREFIX = re.compile(r"(\D+?)[ _]-[ _].+")
TEMPLATE = "In the assignment's 'Submissions and Grades', download the empty zip for multi-feedback"


def uploader(parts: Sequence[str], at: int) -> Uploader | None:
    """The uploader whom the folder `parts[at]` names."""
    if at + 1 == len(parts) or not (match := _FOLDER.fullmatch(parts[at])):
        return None
    name, parents = match["name"].replace("_", " "), _PARENTS.intersection(parts[max(0, at - 2) : at])
    late = _is_late(parts[at + 1], name, is_german=parents == {"Abgaben"})
    return Uploader("ilias", name, match["login"], match["number"], late, certain=bool(parents))


def _is_late(file: str, student: str, *, is_german: bool) -> bool:
    """ILIAS puts words and a dash before a late file's name: in German, "Verspätete Abgabe - ".

    In other languages any words count, except for the student's own name.
    """
    match = _PREFIX.fullmatch(anyascii(file).casefold())
    if not match or (is_german and not re.search(r"spae?t|late", match[1])):
        return False
    return set(re.findall(r"[a-z]+", match[1])).isdisjoint(student.casefold().split())


def _folders(course: Course, template: Path, uploads: Uploads, report: Exported) -> dict[Student, str]:
    """Each student's folder in ILIAS's empty zip, which lists every member of the exercise."""
    found = {folder: uploader((*folder.split("/"), ""), 1) for folder in _template_folders(template)}
    people = People(course.roster)
    fits = {each.key: people.of_uploader(each) for each in found.values() if each}
    linked, places = link(fits, uploads.chosen), {}
    for folder, each in found.items():
        if each and each.key in linked:
            places[people.students[linked[each.key]]] = anyascii(folder)
        else:
            report.name("Left out, since the folder fits no one student", PurePosixPath(folder).name)
    if not places:
        raise BlattwerkError(
            f"No folder in {template.name} fits a student of the roster by login, ILIAS ID or name. "
            "To hand out without ILIAS: blattwerk export handout"
        )
    for student in course.roster:
        if student not in places:
            report.name(f"Left out, since {template.name} has no folder that is surely theirs", student.id)
    return places


def _template_folders(template: Path) -> list[str]:
    try:
        with zipfile.ZipFile(template) as archive:
            names = [name.split("/") for name in archive.namelist()]
    except (OSError, zipfile.BadZipFile) as error:
        raise BlattwerkError(f"{template} cannot be read as a zip. {TEMPLATE}.") from error
    found = dict.fromkeys("/".join(n[:2]) for n in names if len(n) > 2 and n[0].startswith("multi_feedback_"))
    if not found or any(".." in re.split(r"[/\\]", folder) for folder in found):
        raise BlattwerkError(f"{template.name} has no folder multi_feedback_…. {TEMPLATE}.")
    return list(found)


def export_zip(
    course: Course, sheet: Sheet, template: Path, uploads: Uploads, release: Release | None
) -> Exported:
    """Write the zip for ILIAS: the feedback that `release` allows, or without a release the sheets.

    ILIAS requires paths of three levels, in ASCII.
    """
    report = Exported(notices=[] if release else release_notices(course, sheet))
    places = _folders(course, template, uploads, report)
    what, files = ("feedback", feedback) if release else ("sheets", attachments)
    if release:
        allowed = returning(release, [student.id for student in places], report)
        places = {student: folder for student, folder in places.items() if student.id in allowed}
    members = (
        (f"{folder}/{anyascii(name).replace('/', '-')}", source)
        for student, folder in places.items()
        for name, source in files(course, sheet, student).items()
    )
    write_zip(path := paths.exports_folder(course.root, sheet.name) / f"ilias-{what}.zip", members)
    report.written[path] = f"{what} for {len(places)} students, for the multi-feedback upload"
    return report
