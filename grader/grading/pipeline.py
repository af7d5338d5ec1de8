"""`grade`: take files in, mark whoever is new or has changed, and write the results."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import count
from pathlib import Path

from blattwerk.files import dates
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.roster import check_ids
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.record import Issued, require_issued
from blattwerk.generator.issue.sources_digest import engine_digest, sources_digest
from blattwerk.grader.changes import Graded, change, changes
from blattwerk.grader.grading.cases import GradingCase, GradingCases, gather
from blattwerk.grader.grading.digest import inputs_digest
from blattwerk.grader.grading.marked_files import move_marks_with_files
from blattwerk.grader.grading.marker import marker
from blattwerk.grader.grading.options import GradeOptions
from blattwerk.grader.grading.remembered import remember
from blattwerk.grader.grading.result_cache import ResultCache
from blattwerk.grader.grading.slow_runs import SlowRuns
from blattwerk.grader.grading.time_box import TimeBox, postponed
from blattwerk.grader.intake import take_in
from blattwerk.grader.intake.arrival_times import check_year
from blattwerk.grader.overrides.judged_answers import record_judged
from blattwerk.grader.overrides.table import upgrade_overrides
from blattwerk.grader.reports.publish import publish
from blattwerk.grader.results import (
    Problem,
    Results,
    SharedParts,
    StudentResult,
    read_results,
)
from blattwerk.grader.status import SheetRecords
from blattwerk.workers import Progress, silent, spread


def grade(
    course: Course,
    sheet: Sheet,
    paths: Sequence[Path] = (),
    options: GradeOptions | None = None,
    *,
    worksheet: Path | None = None,
    time: datetime | None = None,
    catching_up: bool = False,
    seconds: float | None = None,
    slow: SlowRuns | None = None,
    workers: int | None = None,
    progress: Progress = silent,
) -> Graded:
    """The results are those of marking everyone, but a result that still holds is kept.

    `catching_up` is for runs that nobody typed: they keep the last run's options, and retry no timeout.
    After `seconds`, those whose own work has not changed are left to the next run.
    With `slow`, so are those whose code takes long.
    """
    options = options or GradeOptions()
    if time:
        check_year(sheet, time)
    files = count(1)
    with course.lock():
        before = read_results(course.root, sheet.name)  # first, since reading them needs room
        issued = require_issued(course.root, sheet.name)
        check_ids(course.roster, sheet.name, issued.students)
        if not options.dry_run:
            with course.decisions_lock():
                upgrade_overrides(course.root, sheet.name)
        holdings = take_in(
            course.root,
            sheet.name,
            paths,
            zone=course.settings.timezone,
            due=sheet.due,
            worksheet=worksheet,
            time=time,
            dry_run=options.dry_run,
            progress=lambda: progress("Taking files in", next(files), None),
        )
        if before and catching_up:
            options = replace(options, solutions=before.solutions, early=before.early)
        # What a person had marked without isolation is kept, while any new work runs as `options` say.
        unisolated = options.unisolated or bool(before and catching_up and before.unisolated)
        records = SheetRecords(course, sheet, issued, before)
        moved = [] if options.dry_run else _move_marks(records)
        # Taken first: a file edited during the run must count as new.
        sources = sources_digest(course, sheet, issued)
        rules = records.rules_with(holdings)
        options = options.at(rules, dates.now())
        inputs = inputs_digest(records, rules, sources, shows_solutions=options.shows_solutions)
        keeper = ResultCache(course, sheet, sources, replace(options, unisolated=unisolated))
        gathered = gather(course, sheet, issued, holdings)
        notices = [*moved, *gathered.notices, *_about_solutions(options, before), *_about_engine(before)]
        known = before.students if before else {}
        due = [c for c in gathered.cases if options.everyone or _is_due(c, known, keeper, catching_up)]
        box = TimeBox(due, known, seconds)
        students = _mark(course, sheet, issued, box, options, keeper, known, slow, workers, progress)
        is_only_waiting = bool(due) and not students
        if left := [case for case in due if case.first not in students]:
            students |= postponed(left, known, still_hold=bool(before and before.sources == sources))
            options, inputs = replace(options, shows_solutions=bool(before and before.shows_solutions)), ""
        students = {
            s.id: students.get(s.id) or known[s.id] for s in course.roster if s.id not in gathered.staff
        }
        results = _results(
            sheet, students, gathered, replace(options, unisolated=unisolated), sources, inputs
        )
        if is_only_waiting:  # Writing the results would only start the next such run.
            return Graded(results, None, notices)
        changed = changes(before, results) if before else None
        if not options.dry_run:
            remember(records, results, dates.now())
        del before, records, known, gathered, due, box, left  # Publishing needs room.
        results = publish(course, sheet, issued, results, dry_run=options.dry_run)
    return Graded(results, changed, list(dict.fromkeys(notices)))


def _move_marks(records: SheetRecords) -> list[str]:
    with records.course.decisions_lock():
        return move_marks_with_files(records)


def _is_due(
    case: GradingCase, known: dict[str, StudentResult], keeper: ResultCache, catching_up: bool
) -> bool:
    return not keeper.holds(case, known) or (known[case.first].retry and not catching_up)


def _mark(
    course: Course,
    sheet: Sheet,
    issued: Issued,
    box: TimeBox,
    options: GradeOptions,
    keeper: ResultCache,
    known: dict[str, StudentResult],
    slow: SlowRuns | None,
    workers: int | None,
    progress: Progress,
) -> dict[str, StudentResult]:
    """Mark the cases, write their feedback, and record which answer each override is about.

    A `known` result with the same marks gives way at once, so that a large class is not held twice.
    """
    marked: dict[str, StudentResult] = {}
    shared = SharedParts()
    make = partial(marker, course, sheet, issued.entries, options, slow)
    cases: list[GradingCase] = []
    for team, case in zip(spread(make, box.cases, "Marking", workers, progress), box.cases, strict=True):
        if not options.dry_run:
            keeper.seal(case, team)
        marked |= {id: shared(result) for id, result in team.items()}
        known |= {id: new for id, new in team.items() if not change(id, known.get(id), new)}
        cases.append(case)
        if box.is_over(len(cases)):
            break
    if not options.dry_run:
        keeper.save()
        judged = ((case.overrides, marked[case.first]) for case in cases if case.first in marked)
        record_judged(course.root, sheet.name, judged)
    return marked


def _about_solutions(options: GradeOptions, before: Results | None) -> Iterator[str]:
    if wait := options.solutions_wait:
        yield (
            f"No worked solutions yet, since {wait}. The first export after that puts them in. "
            "To have them now, add --early."
        )
    if before and before.shows_solutions and not (options.shows_solutions or wait):
        yield "The feedback had worked solutions. Without --solutions it no longer has."


def _about_engine(before: Results | None) -> Iterator[str]:
    if before and before.engine != engine_digest():
        yield "The last results were made by another version of Blattwerk, so everyone was marked again."


def _results(
    sheet: Sheet,
    students: dict[str, StudentResult],
    gathered: GradingCases,
    options: GradeOptions,
    sources: str,
    inputs: str,
) -> Results:
    most = max((student.max_points for student in students.values()), default=0)
    for student in students.values():
        # Someone who was never issued a sheet has not passed it.
        student.max_points = student.max_points if student.parts else most
    files, excused = gathered.files, gathered.rules.excused
    for file in files:
        if file.state == "graded" and file.student and not students[file.student].file:
            file.state, file.reason = "problem", students[file.student].reason or "It could not be marked."
        file.candidates = file.candidates if file.state == "problem" else ()
    return Results(
        sheet=sheet.name,
        students=students,
        problems=[Problem(file.file, file.reason) for file in files if file.state == "problem"]
        + gathered.page_problems,
        files=files,
        solutions=options.solutions,
        early=options.early,
        shows_solutions=options.shows_solutions,
        unisolated=options.unisolated,
        engine=engine_digest(),
        sources=sources,
        inputs=inputs,
        excused=[id for id in students if id in excused],
        late_days_used={
            id: s.late_days_used for id, s in students.items() if s.late_days_used and id not in excused
        },
    )
