"""`grade`: take files in, mark all that is held, and write the results."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

from generator.course import Course
from generator.issued import require_issued
from generator.settings import Sheet
from generator.workers import Progress, silent, spread
from grader.cases import Cases, gather
from grader.intake import take_in
from grader.marker import Options, marker
from grader.publishing import publish
from grader.results import Change, FileResult, Problem, Results, StudentResult, changes, read_results


@dataclass(frozen=True)
class Graded:
    results: Results
    changes: list[Change] | None  # None the first time
    notices: list[str]
    dry_run: bool = False


def grade(
    course: Course,
    sheet: Sheet,
    paths: Sequence[Path] = (),
    options: Options | None = None,
    *,
    worksheet: Path | None = None,
    only: Collection[str] | None = None,
    workers: int | None = None,
    progress: Progress = silent,
) -> Graded:
    """With `only`, everyone but those students and their teams keeps the last result."""
    options = options or Options()
    roster, files = course.roster, count(1)
    with course.lock():
        issued = require_issued(course.root, sheet.name)
        before = read_results(course.root, sheet.name)
        holdings = take_in(
            course.root,
            sheet.name,
            paths,
            zone=course.settings.timezone,
            worksheet=worksheet,
            dry_run=options.dry_run,
            progress=lambda: progress("Taking files in", next(files), None),
        )
        gathered = gather(course, sheet, issued, holdings, before)
        marked = (
            {id: result for id, result in before.students.items() if id not in only}
            if before and only
            else {}
        )
        cases = [case for case in gathered.cases if any(student.id not in marked for student in case.records)]
        make = partial(marker, course.root, sheet, issued.entries, options)
        for team in spread(make, cases, "Marking", workers, progress):
            marked |= team
        results = _results(sheet, {student.id: marked[student.id] for student in roster}, gathered, options)
        results = publish(course, sheet, issued, results, dry_run=options.dry_run)
    return Graded(
        results,
        changes(before, results) if before else None,
        list(dict.fromkeys(gathered.notices)),
        options.dry_run,
    )


def _results(sheet: Sheet, students: dict[str, StudentResult], gathered: Cases, options: Options) -> Results:
    most = max((student.max_points for student in students.values()), default=0)
    for student in students.values():
        student.max_points = (
            student.max_points or most
        )  # Someone who was never issued a sheet has not passed it.
    files = []
    for account in gathered.assignment.files:
        file = FileResult(account.file, account.hash, account.state, account.reason, account.student)
        if file.state == "graded" and file.student and not students[file.student].file:
            file.state, file.reason = "problem", students[file.student].reason or "It could not be marked."
        files.append(file)
    return Results(
        sheet=sheet.name,
        students=students,
        problems=[Problem(file.file, file.reason) for file in files if file.state == "problem"],
        files=files,
        solutions=options.solutions,
        unisolated=options.unisolated,
    )
