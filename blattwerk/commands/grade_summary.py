"""What a grading prints: the marks that changed, the files with problems, and who needs a person."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from blattwerk.commands.terminal import say, say_notes

if TYPE_CHECKING:
    from blattwerk.grader.changes import Graded
    from blattwerk.grader.results import Results, StudentResult

MAX_LINES = 40


def summarise(graded: "Graded") -> None:
    from blattwerk.grader.changes import HEADING

    results = graded.results
    say_notes(*graded.notices)
    _section(HEADING, [str(change) for change in graded.changes or ()], None)
    problems = [
        p.reason if f"{p.file}, page" in p.reason else f"{p.file}: {p.reason}" for p in results.problems
    ]
    _section("Problems", problems, MAX_LINES)
    for state in ("superseded", "ignored"):
        lines = [f"{file.file}: {file.reason}" for file in results.files if file.state == state]
        _section(state.capitalize(), lines, MAX_LINES)
    _say_waiting(results)
    if graded.changes == []:
        say("No mark changed since the last grading.")
    _say_counts(results)


def _say_waiting(results: "Results") -> None:
    waiting = {id: student for id, student in results.students.items() if student.status == "review"}
    _section("Needs a person", [f"{id}: {_why(student)}" for id, student in waiting.items()], MAX_LINES)
    parts = (part for student in waiting.values() for part in student.parts.values())
    if any(part.needs_isolation and part.needs_a_person for part in parts):
        say("Some code could not be isolated here. If you trust it, run it with --unisolated.")


def _say_counts(results: "Results") -> None:
    files = Counter(file.state for file in results.files)
    students = Counter(student.status for student in results.students.values())
    say(
        "Files: "
        + ", ".join(
            f"{files[s]} {s.replace('problem', 'with a problem')}"
            for s in ("graded", "superseded", "problem", "ignored")
        )
        + "."
    )
    say("Students: " + ", ".join(f"{students[s]} {s}" for s in ("graded", "review", "missing")) + ".")
    if results.similar:
        say(f"To look into on the review page, answers that fit a classmate's sheet: {len(results.similar)}")


def _section(title: str, lines: Sequence[str], most: int | None) -> None:
    if lines:
        say(f"{title}:")
        for line in lines[:most]:
            say(f"  {line}")
        if most and len(lines) > most:
            say(f"  … and {len(lines) - most} more, all in results.json")


def _why(student: "StudentResult") -> str:
    open_parts = [(name, part) for name, part in student.parts.items() if part.needs_a_person]
    causes: dict[str, list[str]] = {}
    for name, part in open_parts:
        causes.setdefault(
            "The answer changed after it was overridden." if part.override else part.reason, []
        ).append(name)
    return student.reason or " ".join(f"{', '.join(names)}: {cause}" for cause, names in causes.items())
