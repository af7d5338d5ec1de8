"""Entering a sheet's cells and the roster into nbgrader's gradebook. Manual grades are never touched."""

import re
from collections.abc import Mapping, Sequence
from datetime import UTC
from typing import Any
from uuid import uuid4

from blattwerk.errors import BlattwerkError
from blattwerk.files.tables import defuse
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.render.notebook_cells import test_id
from blattwerk.grader.platforms.nbgrader.database import Sql
from blattwerk.grader.platforms.nbgrader.master import TEST_SOURCE
from blattwerk.grader.platforms.nbgrader.slots import Slot

_KERNEL = '{"display_name": "Python 3", "language": "python", "name": "python3"}'
_CELL_TABLES = {"GradeCell": "grade_cells", "SolutionCell": "solution_cells"}
_MANUAL = {"grade": "manual_score IS NOT NULL OR extra_credit <> 0", "comment": "manual_comment <> ''"}


def enter_sheet(sql: Sql, course_id: str, sheet: Sheet, slots: Sequence[Slot]) -> None:
    """Unlike generate_assignment, this can add and remove cells after there are submissions."""
    due = f"{sheet.due.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}" if sheet.due else None
    is_new = not _select(sql, "assignment", "id", name=sheet.name)
    course = {"course_id": _put(sql, "course", {"id": course_id})} if is_new else {}
    assignment = _put(sql, "assignment", {"name": sheet.name}, duedate=due, **course)
    notebook = _put(sql, "notebook", {"name": sheet.name, "assignment_id": assignment}, kernelspec=_KERNEL)
    _drop_cells(sql, notebook, {each for slot in slots for each in (slot.name, test_id(slot.name))})
    known = {name for (name,) in _select(sql, "base_cell", "name", notebook_id=notebook)}
    submissions = _select(sql, "submitted_notebook", "id", notebook_id=notebook)
    for slot in slots:
        test, answer = _enter_slot(sql, notebook, slot)
        for (submission,) in submissions if test_id(slot.name) not in known else ():
            _put(sql, "grade", {"cell_id": test, "notebook_id": submission}, needs_manual_grade=True)
            _put(sql, "comment", {"cell_id": answer, "notebook_id": submission})


def _enter_slot(sql: Sql, notebook: str, slot: Slot) -> tuple[str, str]:
    """Returns the ids of its test cell and its answer cell."""
    test, answer = ({"name": name, "notebook_id": notebook} for name in (test_id(slot.name), slot.name))
    _put(sql, "source_cell", test, cell_type="code", locked=True, source=TEST_SOURCE)
    _put(sql, "source_cell", answer, cell_type="code", locked=False)
    graded = _put(sql, "base_cell", test | {"type": "GradeCell"})
    solved = _put(sql, "base_cell", answer | {"type": "SolutionCell"})
    _put(sql, "grade_cells", {"id": graded}, max_score=float(slot.points), cell_type="code")
    _put(sql, "solution_cells", {"id": solved})
    return graded, solved


def _drop_cells(sql: Sql, notebook: str, wanted: set[str]) -> None:
    for id, name, kind in _select(sql, "base_cell", "id, name, type", notebook_id=notebook):
        if name not in wanted and kind in _CELL_TABLES:
            for table in _MANUAL:
                _refuse_manual(sql, table, id, name)
                _delete(sql, table, cell_id=id)
            _delete(sql, _CELL_TABLES[kind], id=id)
            _delete(sql, "base_cell", id=id)
    for id, name in _select(sql, "source_cell", "id, name", notebook_id=notebook):
        if name not in wanted:
            _delete(sql, "source_cell", id=id)


def _refuse_manual(sql: Sql, table: str, cell: str, name: str) -> None:
    students = sql(
        f"SELECT student_id FROM {table} JOIN submitted_notebook n ON n.id = {table}.notebook_id "
        f"JOIN submitted_assignment a ON a.id = n.assignment_id WHERE cell_id = :cell AND ({_MANUAL[table]})",
        {"cell": cell},
    )
    if students:
        raise BlattwerkError(
            f"nbgrader's gradebook holds a manual grade or comment of {students[0][0]} for {name}, "
            "which is no longer a cell of this sheet. Clear it in the formgrader, or export to a new folder."
        )


def enter_students(sql: Sql, students: Mapping[str, Student]) -> None:
    """By nbgrader's id for each, which may be a login."""
    submitters = {id for (id,) in sql("SELECT DISTINCT student_id FROM submitted_assignment", {})}
    for id, student in students.items():
        last, comma, first = student.name.partition(",")
        if not comma:
            first, _, last = student.name.rpartition(" ")
        first, last, email = map(_plain, (first, last, student.email))
        _put(sql, "student", {"id": id}, first_name=first, last_name=last, email=email)
        if student.id not in students and student.id not in submitters:
            _delete(sql, "student", id=student.id)


def _plain(text: str) -> str:
    """nbgrader puts names into CSV and HTML as they are."""
    return defuse(" ".join(re.sub(r'[,;"<>\\]', " ", text).split()))


def _put(sql: Sql, table: str, key: Mapping[str, str], **fields: Any) -> str:
    """Set these fields in the row that has this key, or add such a row. Returns its id."""
    found = _select(sql, table, "id", **key)
    row = {"id": found[0][0] if found else uuid4().hex, **key, **fields}
    if not found:
        sql(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join(f':{name}' for name in row)})", row)
    elif fields:
        sql(f"UPDATE {table} SET {_pairs(fields, ', ')} WHERE id = :id", row)
    return str(row["id"])


def _select(sql: Sql, table: str, columns: str, **key: str) -> list[Any]:
    return sql(f"SELECT {columns} FROM {table} WHERE {_pairs(key, ' AND ')}", key)


def _delete(sql: Sql, table: str, **key: str) -> None:
    sql(f"DELETE FROM {table} WHERE {_pairs(key, ' AND ')}", key)


def _pairs(values: Mapping[str, Any], separator: str) -> str:
    return separator.join(f"{name} = :{name}" for name in values)
