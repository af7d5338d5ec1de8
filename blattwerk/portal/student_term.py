"""The term as a student's start page shows it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction

from blattwerk.generator.course.groups import Contact, whom_to_ask
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import CourseSettings, Sheet
from blattwerk.grader.reports.admission import Standing, TermRules, standing
from blattwerk.grader.reports.term import TermScores
from blattwerk.portal.student_sheet import StudentSheet


@dataclass(frozen=True)
class StudentTerm:
    """One student's standing. It holds no mark of a sheet whose feedback they cannot see yet."""

    settings: CourseSettings
    student: Student
    rules: TermRules
    standing: Standing
    elsewhere: Sequence[Sheet]  # those with a score that have no page for this student

    @staticmethod
    def of(term: TermScores, student: Student, views: Sequence[StudentSheet], now: datetime) -> "StudentTerm":
        shown, sheets = {view.sheet.name: view for view in views}, term.sheets(now)
        scores = {}
        for each in sheets:
            view = shown.get(each.sheet.name)
            status = view.status if view else each.records.status(student.id, now)
            scores[each.sheet.name] = each.as_shown_to(student.id, status)
        rules = TermRules.of(
            term.course.settings, [each.sheet for each in sheets], None, term.unfinished(now)
        )
        elsewhere = [
            each.sheet
            for each in sheets
            if each.sheet.name not in shown and _is_past(each.sheet, scores[each.sheet.name].state, now)
        ]
        return StudentTerm(term.course.settings, student, rules, standing(rules, scores), elsewhere)

    @property
    def contacts(self) -> list[Contact]:
        return whom_to_ask(self.settings, self.student)

    @property
    def sheet_count(self) -> int:
        return len(self.rules.requirements[0].sheets)

    @property
    def has_requirements(self) -> bool:
        return bool(self.sheet_count) and any(r.share or r.min_sheets for r in self.rules.requirements)

    @property
    def drops(self) -> Mapping[str, int]:
        return {category: count for category, _, count in self.rules.drops if count}

    @property
    def undecided(self) -> Fraction:
        """The points that can still come, from a hand-in or from marking."""
        scores = (self.standing.scores[name] for name in self.rules.requirements[0].sheets)
        return sum((score.most - score.least for score in scores), Fraction(0))

    @property
    def late_days_left(self) -> int:
        return max(0, self.settings.late_days - self.standing.late_days)


def _is_past(sheet: Sheet, state: str, now: datetime) -> bool:
    """Whether to list a sheet that has no page. An exam needs its mark, and any sheet must have opened."""
    if sheet.opens and now < sheet.opens:
        return False
    return state == "graded" or not (sheet.exam or state == "coming")
