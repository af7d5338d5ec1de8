"""What the gradebook of an imported course holds: students, due dates, extensions and manual grades.

It is read by SQL and never changed: nbgrader's own API would first have to migrate an older one.
"""

import sqlite3
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.roster import Student

_EXTENSIONS = """
    SELECT a.name, s.student_id, s.extension FROM submitted_assignment s
    JOIN assignment a ON a.id = s.assignment_id WHERE s.extension IS NOT NULL AND a.duedate IS NOT NULL
"""
_MANUAL_GRADES = """
    SELECT a.name, n.name, cell.name, s.student_id,
        coalesce(g.manual_score, g.auto_score, 0) + coalesce(g.extra_credit, 0),
        coalesce(max(c.manual_comment), '')
    FROM grade g JOIN base_cell cell ON cell.id = g.cell_id
    JOIN submitted_notebook sn ON sn.id = g.notebook_id JOIN notebook n ON n.id = sn.notebook_id
    JOIN submitted_assignment s ON s.id = sn.assignment_id JOIN assignment a ON a.id = s.assignment_id
    LEFT JOIN base_cell twin ON twin.notebook_id = cell.notebook_id AND twin.name = cell.name
    LEFT JOIN comment c ON c.notebook_id = g.notebook_id AND c.cell_id = twin.id
    WHERE g.manual_score IS NOT NULL OR g.extra_credit <> 0 GROUP BY g.id ORDER BY 1, 4, 2, 3
"""
_COMMENTS = "SELECT count(*) FROM comment WHERE manual_comment <> ''"


@dataclass(frozen=True)
class ManualGrade:
    assignment: str
    notebook: str
    cell: str
    student: str
    points: float  # with any extra credit
    comment: str


@dataclass(frozen=True)
class OldGradebook:
    students: list[Student] = field(default_factory=list)
    due: dict[str, datetime] = field(default_factory=dict)  # by assignment
    extensions: dict[tuple[str, str], datetime] = field(default_factory=dict)  # by assignment and student
    grades: list[ManualGrade] = field(default_factory=list)
    left_over: list[str] = field(default_factory=list)


def read_gradebook(path: Path) -> OldGradebook:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as book:
            book.row_factory = sqlite3.Row
            return _read(book)
    except (sqlite3.Error, ValueError) as error:
        raise BlattwerkError(f"{path} cannot be read as nbgrader's gradebook: {error}.") from error


def student(fields: dict[str, object]) -> Student:
    """From a row of the gradebook, or from an entry of `db_students` in the settings of an older course."""
    id, first, last, email, lms_id = (
        str(fields.get(key) or "") for key in ("id", "first_name", "last_name", "email", "lms_user_id")
    )
    return Student(id, f"{first} {last}".strip() or id, email, lms_id=lms_id)


def _read(book: sqlite3.Connection) -> OldGradebook:
    students = [student(dict(row)) for row in book.execute("SELECT * FROM student ORDER BY id")]
    dated = book.execute("SELECT name, duedate FROM assignment WHERE duedate IS NOT NULL")
    due = {name: _utc(time) for name, time in dated}
    # SQLAlchemy stores a duration as that much time after 1970.
    extensions = {
        (name, id): due[name] + (_utc(length) - datetime(1970, 1, 1, tzinfo=UTC))
        for name, id, length in book.execute(_EXTENSIONS)
    }
    if not book.execute("SELECT 1 FROM sqlite_master WHERE name = 'base_cell'").fetchone():
        advice = (
            "Manual grades, since the gradebook is older than nbgrader 0.6. Run `nbgrader db upgrade` first"
        )
        return OldGradebook(students, due, extensions, left_over=[advice])
    grades = [ManualGrade(*row) for row in book.execute(_MANUAL_GRADES)]
    loose = book.execute(_COMMENTS).fetchone()[0] - sum(bool(grade.comment) for grade in grades)
    left_over = [f"Comments on cells that have no manual grade: {loose}"] if loose else []
    return OldGradebook(students, due, extensions, grades, left_over)


def _utc(text: str) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=UTC)
