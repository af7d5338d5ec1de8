"""Gather what `grade` needs for each student or team: their variants, the work that counts, and overrides."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from hashlib import sha256

import msgspec

from blattwerk.errors import BlattwerkError
from blattwerk.files import dates, paths
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.groups import group_names, members_of
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.extensions import check_extra_minutes, former_members
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.record import Issued, Record
from blattwerk.generator.issue.teams import as_issued, changed_teams
from blattwerk.grader.grading.find_overrides import check_students, team_overrides
from blattwerk.grader.grading.team_variants import TeamVariants
from blattwerk.grader.intake import Holdings, Submission
from blattwerk.grader.intake.file_owners import Claim, Ids
from blattwerk.grader.intake.papers import ScannedPaper
from blattwerk.grader.intake.sheet_notebooks import SheetNotebooks
from blattwerk.grader.notebooks.notebook_file import read_notebook
from blattwerk.grader.notebooks.notebook_source import finder_for
from blattwerk.grader.overrides.judged_answers import Judged, read_judged
from blattwerk.grader.overrides.override import Override
from blattwerk.grader.platforms.match_accounts import staff
from blattwerk.grader.results import FileResult, Problem
from blattwerk.grader.source_notebooks.submitted_cells import SubmittedCells
from blattwerk.grader.status import History, Lateness, Rules, SheetRecords, TeamStatus, team_status
from blattwerk.grader.status.assistance import Assistance
from blattwerk.grader.status.work import chosen_before

_PARTLY_BY_HAND = "Only some parts have points, and no notebook counts. Give points for the other parts too."


@dataclass(frozen=True)
class GradingCase:
    """What is needed to grade one student or team. `held` says why its submission needs a person."""

    records: Mapping[Student, Record]
    submission: Submission | None = None
    held: str = ""
    overrides: Mapping[str, Override] = field(default_factory=dict)
    late: Lateness = field(default_factory=Lateness)
    basis: str = ""  # a hash of the above, as it stands in the records
    status_basis: str = ""  # the part of it that the site can check
    notebooks: Mapping[str, Submission] = field(default_factory=dict)  # `submission` is one of them
    beside: Sequence[Submission] = ()  # the student's own files for the notebooks, oldest first
    replaced: Mapping[str, Submission] = field(default_factory=dict)  # `notebooks` before this run's files
    paper: ScannedPaper | None = None  # the submission, if it was scanned
    paper_waits: str = ""  # what a person has to settle about its pages
    assistance: Mapping[str, Assistance] = field(default_factory=dict)  # by variable

    @property
    def first(self) -> str:
        """The id of one member, who has the same result as all."""
        return next(iter(self.records)).id


@dataclass(frozen=True)
class GradingCases:
    cases: list[GradingCase]
    files: list[FileResult]  # what became of each
    rules: Rules
    notices: list[str]
    staff: set[str]  # in the roster, but no students
    page_problems: list[Problem]


def gather(course: Course, sheet: Sheet, issued: Issued, holdings: Holdings) -> GradingCases:
    """One case for each team, or for each student who works alone."""
    records, enrolled = SheetRecords(course, sheet, issued), {student.id for student in course.roster}
    _check_exceptions(records, {*enrolled, *issued.students})
    rules, overrides, now = records.rules_with(holdings), records.read_overrides(), dates.now()
    check_students(sheet, overrides.values(), {*enrolled, *issued.students})
    layout = SheetLayout(course.library, sheet, issued.entries)
    layout.check_options()
    claims = records.claims_of(holdings, partial(_is_blank, layout, records.notebooks))
    papers = records.papers_of(claims)
    histories = (
        History(team, claims.of_team(team), overrides=overrides.get(team, ()), papers=papers.of_team(team))
        for team in dict.fromkeys(records.teams.values())
    )
    statuses = {history.team: team_status(rules, history, now) for history in histories}
    files = claims.accounts(claim for status in statuses.values() for claim in _files(status))
    teachers = staff(course.roster, holdings.participants, _active(statuses.values(), files))
    notices = [
        *holdings.notices,
        *_drift(layout),
        *_if_never_printed(records, holdings),
        *changed_teams(course, sheet, as_issued(course, sheet, issued)),
        *_about_times(sheet, statuses.values()),
    ]
    if teachers:
        notices.append(f"Not in Moodle's worksheet, so taken for staff: {', '.join(sorted(teachers))}.")
    judged = read_judged(course.root, sheet.name)
    builder = _CaseBuilder(layout, TeamVariants(records), enrolled, judged, holdings.run)
    students = (members for members in records.members if members[0].id not in teachers)
    cases = [builder.case(members, statuses[records.teams[members[0].id]], notices) for members in students]
    pages = [
        Problem(each.pages[0].file.file if each.pages else "scans", str(each)) for each in papers.problems
    ]
    return GradingCases(cases, _without_departed(files, statuses, enrolled), rules, notices, teachers, pages)


def _files(status: TeamStatus) -> Iterator[Claim]:
    """A file that a person has marked and then set aside is not discarded work: its points count."""
    for claim in status.files:
        is_marked = claim.is_discarded and claim.fault and status.history.overrides and not status.work
        reason = claim.reason.replace("Discarded", "Marked by hand, and set aside", 1)
        yield replace(claim, reason=reason) if is_marked else claim


def _active(statuses: Iterable[TeamStatus], files: Iterable[FileResult]) -> set[str]:
    """Those who are surely students: they have a team, a mark or a file."""
    teams = (
        status.team for status in statuses if len(status.team) > 1 or status.history.overrides or status.paper
    )
    return {id for team in teams for id in team} | {id for file in files for id in file.candidates}


def _check_exceptions(records: SheetRecords, known: set[str]) -> None:
    """Refuse an extension or an excuse that reaches nobody, since its student would lose points silently."""
    sheet, roster = records.sheet, records.course.roster
    place = paths.label(paths.sheet_file, sheet.name)
    if id := min(sheet.extensions.keys() - known, default=""):
        hint = " A group's extension goes under [group_extensions]." if members_of(roster, id) else ""
        raise BlattwerkError(f"{place} gives an extension to '{id}', who is not in the roster.{hint}")
    check_extra_minutes(sheet, known)
    if id := min(set(sheet.excused) - known, default=""):
        raise BlattwerkError(
            f"{place} excuses '{id}', who is not in the roster. Write ids in quotation marks."
        )
    for group in sheet.group_extensions:
        if not (members_of(roster, group) or former_members(records.events, group)):
            raise BlattwerkError(
                f"{place} gives an extension to the group '{group}', but nobody in the roster is in it. "
                f"Its groups are: {', '.join(group_names(roster)[:30]) or 'none'}."
            )


@dataclass(frozen=True)
class _CaseBuilder:
    """Adds to each team's status what was issued to it."""

    layout: SheetLayout
    variants: TeamVariants
    enrolled: set[str]
    judged: Judged
    run: int

    def case(self, members: Sequence[Student], status: TeamStatus, notices: list[str]) -> GradingCase:
        variants = self.variants.of(status.team, status.work, paper := status.paper)
        students = {student.id: student for student in members}
        records = {students[id]: record for id, record in variants.items()}
        stamps = status.work.content.stamps if status.work else ()
        overrides = team_overrides(self.layout, records, status.history.overrides, stamps, notices)
        records = {student: record for student, record in records.items() if student.id in self.enrolled}
        held = status.held or (_PARTLY_BY_HAND if overrides and not status.work else "")
        facts = (members, [*records.items()], status.basis)
        return GradingCase(
            records=records,
            submission=status.work,
            notebooks=status.notebooks,
            beside=status.beside,
            held=held,
            overrides={variable: self.judged.complete(variable, row) for variable, row in overrides.items()},
            late=status.late if status.work or held else Lateness(),
            basis=sha256(msgspec.json.encode(facts)).hexdigest()[:16],
            status_basis=status.basis,
            paper=paper,
            assistance=status.assistance,
            paper_waits=status.history.papers.waits if paper and status.history.papers else "",
            replaced=chosen_before(
                status.window.deadline, status.team, status.history.files.claims, self.run
            ),
        )


def _is_blank(layout: SheetLayout, notebooks: SheetNotebooks, submission: Submission) -> bool:
    """Whether a known student's notebook answers nothing."""
    notebook = read_notebook(submission.read(), submission.file)
    if entry := notebooks.of_file(submission):
        return SubmittedCells(notebooks.sources[entry], notebook).is_untouched
    items = layout.items(notebooks.issued.students.get(notebook.student or "", {}))
    items = [item for item in items if not item.notebook]
    finder = finder_for(notebook, layout.sheet.name, items)
    return bool(items) and not any(map(finder.copies, finder.parts))


def _about_times(sheet: Sheet, statuses: Collection[TeamStatus]) -> Iterator[str]:
    if undated := sum(len(s.team) for s in statuses if s.work and not s.work.time and s.late.undecided):
        yield (
            f"Without a time, so a person decides whether they are late: {undated}. For Moodle, add "
            "--worksheet. If all came in time: "
            f"blattwerk grade {sheet.name} --time '{sheet.due:%Y-%m-%d %H:%M}'"
        )
    if resaved := sorted(status.team[0] for status in statuses if status.is_resaved):
        yield (
            f"The same work came again late, and its first time counts: {', '.join(resaved)}. "
            f"If that time is wrong, enter the right one in {paths.label(paths.owners_file, sheet.name)}."
        )


def _without_departed(
    files: Iterable[FileResult], teams: Iterable[Ids], enrolled: set[str]
) -> list[FileResult]:
    """Credit the files of those who left the roster to the first member of their team."""
    heirs: dict[str | None, str] = {id: team[0] for team in teams for id in team if id not in enrolled}
    return [
        msgspec.structs.replace(
            file,
            student=heirs.get(file.student, file.student),
            candidates=tuple(dict.fromkeys(heirs.get(id, id) for id in file.candidates)),
        )
        for file in files
    ]


def _if_never_printed(records: SheetRecords, holdings: Holdings) -> Iterator[str]:
    has_scans = any(file.content.kind in ("other", "scan") for file in holdings.submissions)
    if records.sheet.exam and has_scans and not records.printed:
        yield (
            f"No scan can be read, since {paths.label(paths.papers_file, records.sheet.name)} is missing. "
            "Restore it from where the exam was printed, and give grade the scans again."
        )


def _drift(layout: SheetLayout) -> Iterator[str]:
    """Notices for each exercise or part that the sheet has gained or lost since it was issued."""
    for entry in layout.sheet.entries:
        if entry.id not in layout.entries:
            yield f"'{entry.id}' is on the sheet but was never issued, so it is not graded."
            continue
        edition = layout.entries[entry.id].editions[-1]
        exercise = layout.library.load(edition.use)
        parts = {part.name for part in exercise.parts(exercise.with_defaults(edition.options))}
        for name in sorted(parts ^ edition.variables.keys()):
            cause = "was never issued" if name in parts else "is no longer in the exercise"
            yield f"The part '{name}' of '{entry.id}' {cause}, so it is not graded."
    for id in layout.entries.keys() - {entry.id for entry in layout.sheet.entries}:
        yield f"'{id}' was issued but is no longer on the sheet, so it is not graded."
