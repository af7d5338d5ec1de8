"""What changed between two gradings of a sheet."""

from dataclasses import dataclass

from blattwerk.grader.results import Results, StudentResult

HEADING = "Changed since the last grading"


@dataclass(frozen=True)
class Change:
    student: str
    before: StudentResult
    after: StudentResult
    variables: tuple[str, ...]

    def __str__(self) -> str:
        """One line, such as `s001: 4 -> 5 (q1_bias2 wrong 0 -> correct 1)`."""
        before, after = self.before, self.after
        details = [f"{name} {_part(before, name)} -> {_part(after, name)}" for name in self.variables]
        if after.late_deduction != before.late_deduction:
            details.append(f"deducted for lateness {before.late_deduction:g} -> {after.late_deduction:g}")
        if after.max_points != before.max_points:
            details.append(f"out of {before.max_points:g} -> {after.max_points:g}")
        line = f"{self.student}: {_total(before)} -> {_total(after)}"
        return f"{line} ({'; '.join(details)})" if details else line


def changes(before: Results, after: Results) -> list[Change]:
    return [each for id, new in after.students.items() if (each := change(id, before.students.get(id), new))]


def change(student: str, old: StudentResult | None, new: StudentResult) -> Change | None:
    if old is new:
        return None
    old = old or StudentResult("missing", 0, new.max_points, {})
    names = {**old.parts, **new.parts} if "missing" not in (old.status, new.status) else ()
    variables = tuple(name for name in names if _outcome(old, name) != _outcome(new, name))
    is_changed = variables or (old.status, old.points) != (new.status, new.points)
    return Change(student, old, new, variables) if is_changed else None


def _outcome(student: StudentResult, variable: str) -> object:
    part = student.parts.get(variable)
    return part and (part.verdict, part.mistake, part.points, part.needs_a_person)


def _total(student: StudentResult) -> str:
    if student.status == "missing":
        return "missing"
    return f"{student.points:g}" + (" (review)" if student.status == "review" else "")


def _part(student: StudentResult, variable: str) -> str:
    part = student.parts.get(variable)
    return f"{'override' if part.override else part.verdict} {part.points:g}" if part else "none"


@dataclass(frozen=True)
class Graded:
    """The results of one run of `grade`, with what changed since the last and the notices for the TA."""

    results: Results
    changes: list[Change] | None  # None the first time
    notices: list[str]
