"""The term's table: each student's score on each sheet, read from the status, and their standing."""

import dataclasses
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction
from functools import cached_property, lru_cache

from msgspec.structs import replace

from blattwerk.errors import BlattwerkError
from blattwerk.files.cache import Cache
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.events import Objection
from blattwerk.generator.course.grade_scale import exact
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.intake.file_owners import Ids
from blattwerk.grader.reports.admission import Score, ScoreState, Standing, TermRules, standing
from blattwerk.grader.results import Results, StudentResult
from blattwerk.grader.status import Deadline, Rules, SheetRecords, TeamStatus
from blattwerk.grader.status.objections import disputes
from blattwerk.verdicts import hundredths

Worth = tuple[Fraction, Fraction]  # the maximum, and the most that can be earned
EntryPoints = Callable[[Course, Sheet], Mapping[str, Worth]]
_ZERO, _ALL = Fraction(0), Fraction(1)


def score(sheet: Sheet, result: StudentResult) -> Score:
    """The range of a result as it stands, before anything more is handed in or objected to."""
    out_of, kept = exact(result.max_points), _kept(sheet, result.days_late - result.late_days_used)
    if result.status != "review":
        earned = exact(result.points) + exact(result.late_deduction)
        least = most = exact(result.points)
    elif result.reason:  # Which file counts, or when it came, is in doubt.
        earned, least, most = _ZERO, _ZERO, exact(result.reachable)
    else:
        earned = sum((exact(part.points) for part in result.settled.values()), _ZERO)
        undecided = sum(exact(part.max_points) for part in result.parts.values() if part.needs_a_person)
        least, most = hundredths(earned * kept), hundredths((earned + undecided) * kept)
    used, is_in_doubt = (
        result.late_days_used,
        bool(result.status == "review" and result.reason and sheet.late),
    )
    saved = least - hundredths(earned * _kept(sheet, result.days_late)) if used else _ZERO
    return Score(
        result.status, least, most, out_of, late_days=used, saved=saved, is_time_in_doubt=is_in_doubt
    )


def _kept(sheet: Sheet, days: int) -> Fraction:
    return Deadline(sheet, sheet.due).kept(days) if days else _ALL


@dataclass(frozen=True, eq=False)
class SheetColumn:
    """One sheet's scores, for everyone in the roster."""

    sheet: Sheet
    scores: Mapping[str, Score]
    is_graded: bool
    staff: frozenset[str]  # Moodle's roster lists teachers too, and grading leaves them out of its results.


def _load_entry_points(course: Course, sheet: Sheet) -> Mapping[str, Worth]:
    from blattwerk.generator.issue.layout import entry_points  # with SymPy, which graded sheets do without

    return entry_points(course, sheet)


class SheetScores:
    """The scores of one sheet. Threads may share it.

    `entry_points` loads the exercises, which is needed only for a sheet that is not graded yet.
    """

    def __init__(self, records: SheetRecords, entry_points: EntryPoints = _load_entry_points) -> None:
        self.records, self.sheet = records, records.sheet
        self._entry_points, self._cache = entry_points, Cache()

    @cached_property
    def is_unfinished(self) -> bool:
        """Whether it is not issued yet and its exercises do not load, so that its points are unknown."""
        try:
            if not self.records.issued.students:
                self.planned_worth("")
        except BlattwerkError:
            return True
        return False

    def is_in_term(self, now: datetime) -> bool:
        """A sheet counts once it has work or a date, unless it was due before it was ever issued."""
        sheet = self.sheet
        is_ahead = sheet.due is None or now < sheet.due
        if (sheet.due or sheet.opens) and (is_ahead or self.records.issued.students):
            return True
        return bool(self.records.results) or self.records.course.has_submissions(sheet.name)

    def of_class(self, now: datetime) -> SheetColumn:
        """Everyone's scores, for staff. It is the same object until a record changes or a deadline passes."""

        rules = self.records.rules
        statuses = self.records.of_class(now) if self.records.results else {}

        def read() -> SheetColumn:
            scorer = self._scorer(now)
            return self._column(scorer, lambda id: scorer.of_status(id, statuses.get(id)))

        return self._cache.get("class", (statuses, rules, rules.phase(now)), read)

    def of_current_results(self, now: datetime, *, so_far: bool = False) -> SheetColumn:
        """Like `of_class`, but quicker, if the results are current. `so_far` ignores future hand-ins."""
        scorer = self._scorer(now, so_far)
        results = scorer.results.students if scorer.results else {}
        return self._column(scorer, lambda id: scorer.of(id, results.get(id), "missing"))

    def as_shown_to(self, student: str, status: TeamStatus) -> Score:
        """A student's score for their own page. A mark that they may not see yet shows as still to come."""
        scorer = self._scorer(status.now)
        own = scorer.of_status(student, status)
        if not status.no_feedback or own.state == "excused" or (own.state == "missing" and not own.is_open):
            return own
        most = own.most if status.no_feedback == "missing" else scorer.worth(student)[1]
        return replace(
            own, state="coming", least=_ZERO, most=most, late_days=status.late.covered, saved=_ZERO
        )

    def _scorer(self, now: datetime, so_far: bool = False) -> "_Scorer":
        return _Scorer(self.records.rules, self.records.results, self.planned_worth, now, so_far)

    def _column(self, scorer: "_Scorer", score_of: Callable[[str], Score]) -> SheetColumn:
        roster, results, shared = self.records.course.roster, scorer.results, dict[Score, Score]()
        scores = {s.id: shared.setdefault(own := score_of(s.id), own) for s in roster}
        staff = (s.id for s in roster if results and s.may_be_staff and s.id not in results.students)
        return SheetColumn(self.sheet, scores, bool(results), frozenset(staff))

    def planned_worth(self, student: str) -> Worth:
        points = self._cache.get("points", None, lambda: self._entry_points(self.records.course, self.sheet))
        own = [id for id in self.records.issued.students.get(student, ()) if id in points] or self._usual
        return sum((points[id][0] for id in own), _ZERO), sum((points[id][1] for id in own), _ZERO)

    @cached_property
    def _usual(self) -> list[str]:
        """The entries of someone who was issued none: all, and from each pool as many as are drawn."""
        entries, pools = self.sheet.entries, self.sheet.pools
        drawn = (e.id for pool, n in pools.items() for e in [e for e in entries if e.pool == pool][:n])
        return [*(entry.id for entry in entries if entry.pool is None), *drawn]


@dataclass(frozen=True)
class _Scorer:
    """A sheet's records at one moment."""

    rules: Rules
    results: Results | None
    planned_worth: Callable[[str], Worth]
    now: datetime
    so_far: bool

    def of_status(self, student: str, status: TeamStatus | None) -> Score:
        is_missing = status is None or status.no_feedback == "missing"
        return self.of(student, status.result if status else None, "missing" if is_missing else "marking")

    def of(self, student: str, result: StudentResult | None, otherwise: ScoreState) -> Score:
        """`otherwise` is the state of someone who has no current `result` on a graded sheet."""
        if student in self.rules.excused:
            return Score("excused", _ZERO, _ZERO, _ZERO)
        team = self.rules.teams[student]
        if result:
            found = self._with_objections(score(self.rules.sheet, result), team, result)
        else:
            state, (out_of, most) = otherwise if self.results else "coming", self.worth(student)
            found = Score(state, _ZERO, _ZERO if state == "missing" else most, out_of)
        if self._is_over or not (window := self.rules.window(team, self.now)).is_open:
            return found
        still = self.worth(student)[1]
        still = hundredths(still * window.late.kept) if window.late.kept < 1 else still
        return replace(found, most=max(found.most, still), is_open=True)

    def _with_objections(self, found: Score, team: Ids, result: StudentResult) -> Score:
        """Raise the score's `most`, since an open objection may still bring the part's full points."""
        if self._objectors.isdisjoint(team):
            return found
        own = disputes(team, self.rules.events.about(team), result)
        waiting = [each.part for each in own if each.is_open and each.part]
        lost = sum(exact(part.max_points) - exact(part.points) for part in waiting if not part.needs_a_person)
        if found.state == "graded":
            whole = exact(result.points) + exact(result.late_deduction) + lost
            most = (
                hundredths(whole * kept)
                if (kept := _kept(self.rules.sheet, result.days_late - result.late_days_used)) < 1
                else whole
            )
        else:
            most = min(found.most + lost, exact(result.reachable))
        return replace(found, most=most, has_objection=True) if waiting else found

    @cached_property
    def _objectors(self) -> set[str]:
        return {id for event in self.rules.events.of_kind(Objection) for id in event.students}

    def worth(self, student: str) -> Worth:
        result = self.results.students.get(student) if self.results else None
        if result and result.parts:
            return exact(result.max_points), exact(result.reachable)
        return self.planned_worth(student)

    @cached_property
    def _is_over(self) -> bool:
        return self.so_far or (self.rules.closes is not None and self.rules.closes <= self.now)


@dataclass(frozen=True)
class TermTable:
    sheets: Sequence[Sheet]  # those of the term, with the exams and those still to come
    graded: Sequence[str]  # the names of those that have results
    rules: TermRules
    standings: Mapping[str, Standing]  # by student, in the roster's order


def term_table(
    course: Course,
    columns: Sequence[SheetColumn],
    unfinished: int,
    share: Fraction | None = None,
    *,
    so_far: bool = False,
) -> TermTable:
    """`unfinished` counts further sheets whose points are unknown. With `so_far`, none is awaited."""
    sheets = [column.sheet for column in columns]
    rules, names = (
        TermRules.of(course.settings, sheets, share, unfinished),
        tuple(sheet.name for sheet in sheets),
    )
    rules = dataclasses.replace(rules, lacking_sheets=0) if so_far else rules
    standings = {
        student.id: _standing(rules, names, tuple(column.scores[student.id] for column in columns))
        for student in course.roster
        if not _is_staff(student.id, columns)
    }
    return TermTable(sheets, [c.sheet.name for c in columns if c.is_graded], rules, standings)


def _is_staff(id: str, columns: Sequence[SheetColumn]) -> bool:
    """Whether a sheet took this person for a teacher, and they never handed anything in."""
    has_work = (column.scores[id].state in ("graded", "review", "marking") for column in columns)
    return any(id in column.staff for column in columns) and not any(has_work)


@lru_cache(maxsize=4096)
def _standing(rules: TermRules, names: tuple[str, ...], scores: tuple[Score, ...]) -> Standing:
    """Cached, since one hand-in changes only one student's standing."""
    return standing(rules, dict(zip(names, scores, strict=True)))


class TermScores:
    """The term as a long-running process sees it. Make a new one when any of its sheets is new."""

    def __init__(self, course: Course, sheets: Sequence[SheetScores]) -> None:
        self.course, self._sheets, self._cache = course, sheets, Cache()

    def sheets(self, now: datetime) -> list[SheetScores]:
        return [each for each in self._sheets if each.is_in_term(now) and not each.is_unfinished]

    def unfinished(self, now: datetime) -> int:
        return sum(
            each.is_in_term(now) and each.is_unfinished and not each.sheet.exam for each in self._sheets
        )

    def table(self, now: datetime) -> TermTable:
        """The whole class, as staff see it. Never show any of it to a student."""
        columns = [each.of_class(now) for each in self.sheets(now)]
        unfinished = self.unfinished(now)
        return self._cache.get(
            "table", (columns, unfinished), lambda: term_table(self.course, columns, unfinished)
        )


def parse_threshold(text: str) -> Fraction:
    match = re.fullmatch(r"\s*(\d{1,3}/[1-9]\d{0,2}|\d{0,3}[.,]?\d{1,9})\s*(%?)\s*", text)
    share = Fraction(match[1].replace(",", ".")) / (100 if match[2] else 1) if match else None
    if share is None or share > 1:
        raise BlattwerkError(f"The threshold '{text}' is no share of the points. Write it as 0.5 or 50%.")
    return share
