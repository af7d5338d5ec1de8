"""What a grading worksheet says of each submission: its state, its time and its deadline.

Moodle writes times in the zone of whoever downloads, and does not name it. Status says by how much an upload
was late, which is the same in every zone, so it shows how far the worksheet's clock is from the course's.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import ceil

from msgspec.structs import replace

from blattwerk.errors import BlattwerkError
from blattwerk.files.dates import stored_time, zone_shifts
from blattwerk.files.tables import Table
from blattwerk.grader.platforms.accounts import Participant, Punctual, SubmissionStatus
from blattwerk.grader.platforms.worksheets import SUBMITTED, participants

GRADED = ("Last modified (grade)", "Zuletzt geändert (Bewertung)")
_DUE = ("Due date", "Fälligkeitsdatum")
_STATES: dict[SubmissionStatus, tuple[str, ...]] = {
    "submitted": ("submitted for grading", "zur bewertung abgegeben"),
    "draft": ("draft", "entwurf"),
    "reopened": ("reopened", "erneut geöffnet"),
    "none": ("no submission", "keine abgabe"),
}
_EXTENSION = re.compile(r"(?:Extension granted until|Verlängertes Abgabeende bis): (.*?)(?: [-–—]|$)", re.I)
_LATE = re.compile(r"((?:\d{1,4} [a-z]+ ){1,2})(?:late|zu spät)", re.I)
_OVERDUE = re.compile(r"overdue|überschritten", re.I)
_MINUTE, _HOUR, _DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
_UNITS = {"se": timedelta(seconds=1), "mi": _MINUTE, "ho": _HOUR, "st": _HOUR, "da": _DAY, "ta": _DAY}


@dataclass(frozen=True)
class _Row:
    """One row of the worksheet. Moodle cuts `late` off after two units, as in "1 day 8 hours"."""

    person: Participant
    late: timedelta | None
    is_overdue: bool
    is_extended: bool


def read_rows(table: Table, zone: str, due: datetime | None) -> tuple[list[Participant], list[str]]:
    """The participants, with times on the course's clock, and notices for the TA."""
    rows = [_row(table, at, person, zone) for at, person in participants(table).items()]
    spans = _due_spans(rows)
    shift = _shift(spans, due)
    # If the worksheet's time zone is unknown, Status can only tell that an upload was on time.
    has_deadline = bool(spans) or any(row.is_overdue for row in rows)
    punctual: Punctual = "" if spans and due else "sure" if has_deadline else "unsure"
    times = [row.person.time for row in rows] + _grading_times(table, zone)
    as_of = max((time - shift for time in times if time), default=None)
    people = [replace(_corrected(row, shift, due, punctual), as_of=as_of) for row in rows]
    notice = (
        f"By its column Status, the times in {table.name} are {shift / _HOUR:+g} hours from the course's, "
        "as from a profile in another time zone, and were corrected. Check that the sheet's due is Moodle's."
    )
    return people, [notice] if shift else []


def clock_shift(table: Table, zone: str, due: datetime | None) -> timedelta:
    """How far the worksheet's clock is ahead of the course's, where Status shows it."""
    rows = [_row(table, at, person, zone) for at, person in participants(table).items()]
    return _shift(_due_spans(rows), due)


def _row(table: Table, at: int, person: Participant, zone: str) -> _Row:
    text = table.text(at, table.column("Status"))
    status: SubmissionStatus = next(
        (state for state, words in _STATES.items() if text.casefold().startswith(words)), ""
    )
    extension = _EXTENSION.search(text)
    time, due, doubt = None, None, ""
    try:
        time = _time(table.cell(at, table.column(*SUBMITTED)), zone)
        due = _time(extension[1] if extension else table.cell(at, table.column(*_DUE)), zone)
    except BlattwerkError as error:
        doubt = f"{table.where(at)}: {error}"
    person = replace(person, time=time, time_doubt=doubt, status=status, due=due)
    return _Row(person, _lateness(text), bool(_OVERDUE.search(text)), bool(extension))


def _time(text: str, zone: str) -> datetime | None:
    return stored_time(text, zone) if text.strip("-–' ") else None


def _grading_times(table: Table, zone: str) -> list[datetime | None]:
    times = []
    for text in {table.cell(at, table.column(*GRADED)) for at in table.body()}:
        with suppress(BlattwerkError):
            times.append(_time(text, zone))
    return times


def _lateness(status: str) -> timedelta | None:
    if not (match := _LATE.search(status)):
        return None
    amounts = re.findall(r"(\d+) (\w\w)", match[1].casefold())
    return sum((int(count) * _UNITS.get(unit, 365 * _DAY) for count, unit in amounts), timedelta())


def _due_spans(rows: list[_Row]) -> list[tuple[datetime, datetime]]:
    """Return intervals, on the worksheet's clock, each of which must contain the common deadline."""
    common = [row for row in rows if not row.is_extended]
    if dues := [row.person.due for row in common if row.person.due]:
        return [(min(dues) - _MINUTE / 2, min(dues) + _MINUTE / 2)]
    ends = [(row.person.time - row.late, row.late) for row in common if row.person.time and row.late]
    return [(end - (_HOUR if late >= _DAY else _MINUTE), end + _MINUTE) for end, late in ends]


def _shift(spans: list[tuple[datetime, datetime]], due: datetime | None) -> timedelta:
    """How far the worksheet's clock is ahead. Zero if no zone fits: then Moodle has another deadline."""
    if not spans or not due:
        return timedelta()
    due = due.replace(second=0, microsecond=0)
    start, end = max(span[0] for span in spans), min(span[1] for span in spans)
    return next((shift for shift in zone_shifts(due) if start < due + shift < end), timedelta())


def _corrected(row: _Row, shift: timedelta, due: datetime | None, punctual: Punctual) -> Participant:
    person, doubt = row.person, row.person.time_doubt
    # The sheet may give more time than Moodle on purpose, so a correction never costs points by itself.
    if due and person.time and shift < timedelta() and not row.is_extended:
        as_written, corrected = (max(0, ceil((person.time - by - due) / _DAY)) for by in (timedelta(), shift))
        if corrected > as_written:
            doubt = "Moodle's Status calls it later than its time and the sheet's due do."
    return replace(
        person,
        time=person.time and person.time - shift,
        time_doubt=doubt,
        due=person.due and person.due - shift,
        punctual=punctual if person.status == "submitted" and row.late is None else "",
    )
