"""What takes too long for a request: taking an upload in, and the exports. These run in a worker process."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from blattwerk.files import dates, paths
from blattwerk.files.tables import read_table_file
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.events import Uploaded, record_events
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.exam.exports import export_archive, export_office
from blattwerk.grader.intake import submission_index, take_in
from blattwerk.grader.platforms.student_zips import Exported, write_zip
from blattwerk.portal.exports import Exports
from blattwerk.workers import silent


@dataclass(frozen=True)
class JobRequest:
    """What a form asks for. `kind` is "upload" or an export, and `folder` is the job's own."""

    root: Path
    sheet: str
    kind: str
    by: str
    folder: Path
    fields: Mapping[str, str]
    files: Mapping[str, Sequence[Path]]
    time: datetime | None = None  # when undated files were handed in

    def file(self, field: str) -> Path | None:
        return next(iter(self.files.get(field, ())), None)


@dataclass
class StaffJob:
    order: JobRequest
    started: datetime
    report: Exported | None = None  # Its `written` files are copies in the job's folder.
    new_files: int = 0
    error: str = ""

    @property
    def is_running(self) -> bool:
        return self.report is None and not self.error


def take_upload(order: JobRequest) -> tuple[Exported, int]:
    """Take the files in, and say how many were new. The grader then finds them by itself."""
    course = Course(order.root)
    sheet, given, worksheet = course.sheet(order.sheet), order.files.get("files", ()), order.file("worksheet")
    with course.lock():
        before = submission_index.load(paths.submissions_folder(order.root, sheet.name)).submissions
        zone = course.settings.timezone
        held = take_in(
            order.root, sheet.name, given, zone=zone, due=sheet.due, worksheet=worksheet, time=order.time
        )
    names = tuple(path.name for path in (*given, worksheet) if path)
    record_events(
        order.root, sheet.name, Uploaded(time=dates.now(), by=order.by, files=names, dated=order.time)
    )
    new = {file.hash for file in held.submissions if not file.is_from_site} - {file.hash for file in before}
    return Exported(notices=list(held.notices)), len(new)


def export(order: JobRequest) -> tuple[Exported, int]:
    """Run an export, and keep a copy of what it wrote, which the next one will replace."""
    notices: list[str] = []
    exports = Exports(Course(order.root), order.by, notices.append)
    report = _exported(exports, exports.sheet(order.sheet), order)
    # An nbgrader course stays in its folder.
    written = {} if order.kind == "nbgrader" else report.written
    copies = {_copy(path, order.folder): what for path, what in written.items()}
    return Exported(copies, report.listed, [*notices, *report.notices]), 0


def _exported(exports: Exports, sheet: Sheet, order: JobRequest) -> Exported:
    fields, file = order.fields, order.file("table")
    return {
        "moodle": lambda: exports.moodle(sheet, file),
        "moodle_sheets": lambda: exports.moodle_sheets(sheet, file),
        "moodle_questions": lambda: exports.moodle_questions(sheet, int(fields["count"])),
        "ilias": lambda: exports.ilias(sheet, file, sheets=False),
        "ilias_sheets": lambda: exports.ilias(sheet, file, sheets=True),
        "canvas": lambda: exports.canvas(sheet, file, fields.get("column", "").strip() or None),
        "handout": lambda: exports.handout(sheet, "feedback" in fields, fields.get("url", "").strip()),
        "nbgrader": lambda: exports.nbgrader(sheet, order.root / Path(fields["folder"]).expanduser()),
        "lti": lambda: _posted(exports, sheet),
        "office": lambda: export_office(
            *exports.exam_grades(sheet), (file.name, read_table_file(file)) if file else None
        ),
        "archive": lambda: export_archive(*exports.exam_grades(sheet), silent),
    }[order.kind]()


def _posted(exports: Exports, sheet: Sheet) -> Exported:
    posted, results = exports.lti(sheet)
    posted.report.notices.append(f"Posted: {posted.count} of {len(results.students)} grades.")
    return posted.report


def _copy(path: Path, folder: Path) -> Path:
    """A folder becomes a zip."""
    if path.is_file():
        return Path(shutil.copy(path, folder))
    files = sorted(each for each in path.rglob("*") if each.is_file())
    write_zip(copy := folder / f"{path.name}.zip", ((f.relative_to(path).as_posix(), f) for f in files))
    return copy
