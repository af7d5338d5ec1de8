"""Putting a sheet's records together: for each student or team, the notebook and the overrides."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from hashlib import sha256

import msgspec

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.record import Issued, Record
from blattwerk.generator.issue.teams import as_issued, changed_teams, departed, former_record, teams
from blattwerk.grader.grading.find_overrides import overrides_by_student, team_overrides
from blattwerk.grader.intake import Assignment, Holdings, Submission, assign, with_extensions
from blattwerk.grader.marking.lateness import Lateness, lateness
from blattwerk.grader.notebooks.notebook_file import read_notebook
from blattwerk.grader.notebooks.source import finder_for
from blattwerk.grader.overrides.judged import Judged, read_judged
from blattwerk.grader.overrides.override import Override
from blattwerk.grader.platforms.addresses import staff


@dataclass(frozen=True)
class GradingCase:
    """What is needed to grade one student or team. `held` says why its submission needs a person."""

    records: Mapping[Student, Record]
    submission: Submission | None = None
    held: str = ""
    overrides: Mapping[str, Override] = field(default_factory=dict)
    late: Lateness = field(default_factory=Lateness)
    basis: str = ""  # a hash of the above, as it stands in the records
    replaced: Submission | None = None  # what counted until this run brought another file

    @property
    def first(self) -> str:
        """The id of one member, who has the same result as all."""
        return next(iter(self.records)).id


@dataclass(frozen=True)
class GradingCases:
    cases: list[GradingCase]
    assignment: Assignment
    notices: list[str]
    staff: set[str]  # in the roster, but no students


def gather(course: Course, sheet: Sheet, issued: Issued, holdings: Holdings) -> GradingCases:
    """One case for each team, or for each student who works alone."""
    enrolled = {student.id for student in course.roster}
    _check_extensions(sheet, {*enrolled, *issued.students})
    sheet = with_extensions(sheet, holdings, course.roster)
    layout = SheetLayout(course.library, sheet, issued.entries)
    students = as_issued(course, sheet, issued)
    everyone = (*students, *departed(students, issued))
    owners = issued.stamps()
    assignment = assign(holdings, course.root, sheet, everyone, owners, partial(_answered, layout, issued))
    notices = [*holdings.notices, *_drift(layout), *changed_teams(course, sheet, students)]
    notices += _about_times(sheet, assignment)
    builder = _CaseBuilder(
        layout=layout,
        issued=issued,
        owners=owners,
        enrolled=enrolled,
        assignment=assignment,
        overrides=overrides_by_student(course, sheet, issued),
        judged=read_judged(course.root, sheet.name),
    )
    groups = list(teams(everyone).values())
    active = {*builder.overrides, *(s.id for members in groups if len(members) > 1 for s in members)}
    teachers = staff(
        course.roster,
        holdings.participants,
        active | {id for file in assignment.files for id in file.candidates},
    )
    if teachers:
        notices.append(f"Not in Moodle's worksheet, so taken for staff: {', '.join(sorted(teachers))}.")
    cases = [builder.case(members, notices) for members in groups if members[0].id not in teachers]
    return GradingCases(cases, _without_departed(assignment, groups, enrolled), notices, teachers)


def _check_extensions(sheet: Sheet, known: set[str]) -> None:
    if unknown := sheet.extensions.keys() - known:
        place = paths.label(paths.sheet_file, sheet.name)
        raise BlattwerkError(f"{place} gives an extension to '{min(unknown)}', who is not in the roster.")


@dataclass(frozen=True, kw_only=True)
class _CaseBuilder:
    """The sheet's records, from which each team's case is picked."""

    layout: SheetLayout
    issued: Issued
    owners: Mapping[str, tuple[str, ...]]
    enrolled: set[str]
    assignment: Assignment
    overrides: Mapping[str, list[Override]]
    judged: Judged

    @cached_property
    def has_former(self) -> bool:
        """Whether anyone was issued a sheet and has left the roster since."""
        return not self.enrolled.issuperset(self.issued.students)

    def case(self, members: Sequence[Student], notices: list[str]) -> GradingCase:
        first, assignment = members[0].id, self.assignment
        file, held = assignment.chosen.get(first), assignment.held.get(first, "")
        records = self._records(members, file)
        overrides = team_overrides(self.layout, records, self.overrides, notices)
        records = {student: record for student, record in records.items() if student.id in self.enrolled}
        ids = [student.id for student in records]
        if overrides and not (file or held) and (discarded := assignment.by_hand.get(first)):
            held = f"{discarded.file} was marked in part and discarded. Give points for the other parts too."
        timed = assignment.by_hand.get(first) if overrides or held else file
        late = lateness(self.layout.sheet, ids, timed) if timed else Lateness()
        handed_in = file and (file.file, file.hash)
        facts = (members, [*records.items()], handed_in, held, late, repr(sorted(overrides.items())))
        basis = sha256(msgspec.json.encode(facts, enc_hook=str)).hexdigest()[:16]
        overrides = {variable: self.judged.complete(variable, each) for variable, each in overrides.items()}
        replaced = assignment.replaced.get(first)
        return GradingCase(records, file, held, overrides, late, basis, replaced)

    def _records(self, members: Sequence[Student], file: Submission | None) -> dict[Student, Record]:
        """What was issued to each member, those who have a sheet first."""
        # Only a person's decision, or a team mate who has left, brings a student the sheet of a former one.
        stamps = file.content.stamps if file and self.has_former else ()
        former = former_record(self.issued, self.owners, stamps, self.enrolled)
        records = {student: former or self.issued.students.get(student.id, {}) for student in members}
        return dict(sorted(records.items(), key=lambda pair: not pair[1]))


def _answered(layout: SheetLayout, issued: Issued, submission: Submission) -> set[str] | None:
    """The variables that a file answers. None if it belongs to no known student."""
    notebook = read_notebook(submission.read(), submission.file)
    items = layout.items(issued.students.get(notebook.student or "", {}))
    finder = finder_for(notebook, layout.sheet.name, items)
    return set(filter(finder.copies, finder.parts)) if items else None


def _about_times(sheet: Sheet, assignment: Assignment) -> Iterator[str]:
    undated = [
        id
        for id, file in assignment.chosen.items()
        if not file.time and lateness(sheet, [id], file).undecided
    ]
    if undated:
        yield (
            f"Without a time, so a person decides whether they are late: {len(undated)}. For Moodle, add "
            "--worksheet. If all came in time: "
            f"blattwerk grade {sheet.name} --time '{sheet.due:%Y-%m-%d %H:%M}'"
        )
    if assignment.resaved:
        yield (
            f"The same work came again late, and its first time counts: {', '.join(assignment.resaved)}. "
            f"If that time is wrong, enter the right one in {paths.label(paths.owners_file, sheet.name)}."
        )


def _without_departed(
    assignment: Assignment, groups: Iterable[Sequence[Student]], enrolled: set[str]
) -> Assignment:
    """Credit the files of those who left the roster to the first member of their team."""
    heirs: dict[str | None, str] = {
        student.id: members[0].id for members in groups for student in members if student.id not in enrolled
    }
    files = (
        msgspec.structs.replace(
            file,
            student=heirs.get(file.student, file.student),
            candidates=tuple(dict.fromkeys(heirs.get(id, id) for id in file.candidates)),
        )
        for file in assignment.files
    )
    chosen = {id: file for id, file in assignment.chosen.items() if id not in heirs}
    held = {id: why for id, why in assignment.held.items() if id not in heirs}
    return replace(assignment, chosen=chosen, held=held, files=tuple(files))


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
