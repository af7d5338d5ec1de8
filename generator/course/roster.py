"""The students of a course, from roster.csv or roster.xlsx as an office or a learning platform wrote it."""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec.structs import asdict

from blattwerk.errors import BlattwerkError
from blattwerk.files.tables import Table, fold, read_table
from blattwerk.generator.course.settings import RosterColumns
from blattwerk.languages import Language

HEADERS = {
    "id": (
        *("id", "student id", "student number", "student no", "id number", "matriculation number"),
        *("matrikelnummer", "matrikelnr", "matrikel", "matrnr", "matnr", "mtknr", "id-nummer"),
    ),
    "name": ("name", "full name", "student name", "student", "vollständiger name", "studierende/r"),
    "email": ("email", "email address", "mail", "e-mail-adresse", "mailadresse"),
    "first": ("first name", "given name", "forename", "vorname", "vornamen"),
    "last": ("last name", "surname", "family name", "nachname", "familienname"),
    "login": (
        *("login", "username", "sis login id", "benutzername", "anmeldename", "nutzername"),
        *("nutzernamen", "kennung", "benutzerkennung"),
    ),
    "team": ("team",),
    "language": ("language", "sprache"),
    "lms_id": ("lms_id", "canvas id", "moodle id", "ilias id"),
}
# Of several such columns the first in this order counts, so that none makes a roster ambiguous.
GROUP_HEADERS = (
    *("tutorial group", "übungsgruppe", "uebungsgruppe", "tutoriumsgruppe", "tutorgruppe", "exercise group"),
    *("tutorium", "tutorial", "group", "gruppe", "gruppenname", "group name", "gruppennummer", "gruppennr"),
    *("kleingruppe", "praktikumsgruppe", "seminargruppe", "parallelgruppe", "groups", "gruppen"),
    *("statusgruppe", "statusgruppen", "section", "abschnitt"),
)
PARTICIPANT = re.compile(r"(?:participant|teilnehmer\D{0,6})\s*(\d+)", re.IGNORECASE)
_LANGUAGES: dict[str, Language] = {
    **dict.fromkeys(("de", "deutsch", "german"), "de"),
    **dict.fromkeys(("en", "englisch", "english"), "en"),
}
_CANVAS_NOBODY = {"pointspossible", "möglichepunkte", "punktemöglich", "studenttest", "teststudent"}
_NO_TEAM = {
    "",
    "na",
    "none",
    "kein",
    "keins",
    "keine",
    "keinteam",
    "keinegruppe",
    "ohne",
    "noteam",
    "nogroup",
}
_NO_GROUP = {*_NO_TEAM, "nogroups", "keinegruppen", "ohnegruppe", "keinerfunktionodergruppezugeordnet"}
_TOTALS = {"total", "summe", "gesamt", "anzahl"}
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Student:
    id: str
    name: str
    email: str = ""
    team: str = ""
    language: Language | None = None
    lms_id: str = ""
    login: str = ""
    # The tutorial group. It is left out of the `repr` that digests use, since no mark depends on it.
    group: str = dataclasses.field(default="", repr=False)
    # Set for Moodle's participants export, which lists teachers too and has no roles.
    may_be_staff: bool = dataclasses.field(default=False, compare=False)


def check_name(text: str, what: str) -> None:
    """Refuse a student id or sheet name that is not safe as a file name on every system."""
    if not re.fullmatch(r"\w([\w.@+-]*[\w+-])?", text) or _DEVICE.fullmatch(text) or len(text.encode()) > 100:
        raise BlattwerkError(
            f"{what} {text[:120]!r} cannot be used as a file name. Use up to 100 letters, digits and "
            "_ - . @ +, start with a letter or digit, and avoid device names such as NUL."
        )


def check_ids(roster: Sequence[Student], sheet: str, issued: Collection[str]) -> None:
    """Refuse a respelt id, such as S017 for the issued s017, since it would be taken for a new student."""

    def plain(id: str) -> str:
        return id.lstrip("0") if id.isdigit() else id.casefold()

    ids = [student.id for student in roster]
    gone = {plain(id): id for id in sorted({*issued} - {*ids})}
    if changed := [id for id in ids if id not in issued and plain(id) in gone]:
        raise BlattwerkError(
            f"The roster has the id '{changed[0]}', but {sheet} was issued to '{gone[plain(changed[0])]}'. "
            f"Ids that differ only in leading zeros or letter case: {len(changed)}. Write them as they were "
            "issued. A spreadsheet drops the zeros unless the column is formatted as text."
        )


def is_canvas(table: Table) -> bool:
    return bool(table.columns("ID") and table.columns("SIS User ID", "SIS Login ID", "Section")) and bool(
        table.columns("Student", "LastName")
    )


def student_rows(table: Table) -> list[int]:
    """The rows that name a student. Canvas adds rows for points, for posting and for a test account."""
    rows = list(table.body())
    if rows and _is_total(table.rows[rows[-1]]):
        rows.pop()
    if not is_canvas(table):
        return rows
    number, sis = table.column("ID"), table.column("SIS User ID")
    names = table.columns("Student", "LastName", "FirstName")
    return [
        row
        for row in rows
        if table.cell(row, number)
        and (table.cell(row, sis) or fold("".join(table.cell(row, at) for at in names)) not in _CANVAS_NOBODY)
    ]


def _is_total(cells: tuple[str, ...]) -> bool:
    words = [fold(cell) for cell in cells if any(map(str.isalpha, cell))]
    return len(words) == 1 and words[0] in _TOTALS


def read_roster(root: Path, columns: RosterColumns) -> tuple[Student, ...]:
    chosen = {field: header for field, header in asdict(columns).items() if header is not None}
    usual = [header for headers in HEADERS.values() for header in headers]
    table = read_table(_roster_file(root), [*filter(None, chosen.values()), "id", "name", "email", *usual])
    rows = student_rows(table)
    if not rows:
        raise BlattwerkError(f"{table.name} lists no students.")
    found = _columns(table, rows, chosen)
    is_export = {"first", "last", "email"} <= found.keys() and bool(table.columns("Groups", "Gruppen"))
    students: list[Student] = []
    first_row: dict[str, int] = {}
    for row in rows:
        student = _student(table, row, found, is_export)
        if (first := first_row.setdefault(student.id.casefold(), row)) != row:
            raise BlattwerkError(
                f"{table.where(row)}: the id '{student.id}' is a duplicate of row {first + 1}. "
                "Each student needs an id that differs by more than letter case."
            )
        students.append(student)
    spelling = {team.casefold(): team for team in sorted({student.team for student in students})[::-1]}
    return tuple(replace(student, team=spelling[student.team.casefold()]) for student in students)


def _roster_file(root: Path) -> Path:
    files = sorted(path for path in root.glob("*") if path.name.lower() in ("roster.csv", "roster.xlsx"))
    if not files:
        raise BlattwerkError(f"{root} has no roster.csv or roster.xlsx. It needs the columns id,name,email.")
    if len(files) > 1:
        raise BlattwerkError(f"There are both {files[0].name} and {files[1].name}. Remove one of them.")
    return files[0]


def _filled(table: Table, rows: list[int], *headers: str) -> list[int]:
    """Drop the empty columns, and those that repeat another."""
    contents = {tuple(table.cell(row, at) for row in rows): at for at in table.columns(*headers)[::-1]}
    return sorted(at for cells, at in contents.items() if any(cells))


def _usual_columns(table: Table, rows: list[int]) -> dict[str, list[int]]:
    """For each field, the columns whose headers are known to stand for it."""
    found = {field: _filled(table, rows, *headers) for field, headers in HEADERS.items()}
    # A Moodle worksheet's numbers change with every assignment.
    found["id"] = [at for at in found["id"] if not PARTICIPANT.fullmatch(table.cell(rows[0], at))]
    if is_canvas(table):
        found["lms_id"] = table.columns("ID")
        found["id"] = _filled(table, rows, "SIS User ID") or found["login"] or found["lms_id"]
    if found["first"] and found["last"]:
        found["name"] = []
    return found


def _columns(table: Table, rows: list[int], chosen: dict[str, str]) -> dict[str, int]:
    """The column of each field. Those that course.toml has `chosen` win over the usual ones."""
    found = _usual_columns(table, rows)
    for field, header in chosen.items():
        found[field] = _filled(table, rows, header) or table.columns(header)[:1]
        if field == "group" and not header:
            found[field] = []
        elif not found[field]:
            raise BlattwerkError(
                f'course.toml has {field} = "{header}" under [roster], but {table.name} has no such column. '
                f"It has: {', '.join(filter(None, table.headers))}."
            )
    if "name" in chosen and found["name"] != found["last"] and fold(chosen["name"]) != "name":
        found["first"] = []
    found["id"] = found["id"] or found["login"][:1] or found["email"]
    if "group" not in chosen:
        taken = {at for columns in found.values() for at in columns}  # as by team = "Gruppen"
        usual = (at for header in GROUP_HEADERS for at in _filled(table, rows, header))
        found["group"] = [at for at in usual if at not in taken][:1]
    _check_columns(table, found)
    return {field: columns[0] for field, columns in found.items() if columns}


def _check_columns(table: Table, found: dict[str, list[int]]) -> None:
    if not found["id"]:
        raise BlattwerkError(
            f"{table.name} has no column of student ids. Add one called id, or name it in course.toml: "
            f'id = "…" under [roster]. The columns are: {", ".join(filter(None, table.headers))}.'
        )
    for field in RosterColumns.__struct_fields__:
        if len(found[field]) > 1:
            headers = [table.headers[at] for at in found[field]]
            raise BlattwerkError(
                f"{table.name}: the {field} could be in column {' or '.join(map(repr, headers))}. "
                f'Say which in course.toml: {field} = "{headers[0]}" under [roster].'
            )


def _student(table: Table, row: int, columns: dict[str, int], is_export: bool) -> Student:
    cells = defaultdict[str, str](str)
    for field, column in columns.items():
        cells[field] = (table.code if field in ("id", "lms_id") else table.text)(row, column)
    if not cells["id"]:
        raise BlattwerkError(
            f"{table.where(row)} has nothing in column '{table.headers[columns['id']]}'. Fill in the id, "
            'delete the row, or choose another column in course.toml: id = "…" under [roster].'
        )
    if re.fullmatch(r"\d[.,]\d+E\+\d+", cells["id"]):
        raise BlattwerkError(
            f"{table.where(row)}: a spreadsheet has rounded the id to {cells['id']}. Format it as text."
        )
    check_name(cells["id"], f"{table.where(row)}: the id")
    language = re.split(r"[-_ ]", cells["language"].casefold())[0]
    if language and language not in _LANGUAGES:
        raise BlattwerkError(
            f"{table.where(row)}: the language '{cells['language']}' must be de, en or empty."
        )
    # Beside "Vorname", a column "Name" holds either the last name or the whole name.
    first, name = cells["first"], cells["name"] or cells["last"]
    if "name" not in columns or name == first or not set(first.split()) <= set(re.split(r"[, ]", name)):
        name = f"{first} {name}".strip()
    return Student(
        id=cells["id"],
        name=name or cells["id"],
        email=cells["email"],
        team="" if fold(cells["team"]) in _NO_TEAM else cells["team"],
        language=_LANGUAGES.get(language),
        lms_id=cells["lms_id"],
        login=cells["login"],
        group="" if fold(cells["group"]) in _NO_GROUP else re.sub(r"^(\d+)\.0$", r"\1", cells["group"]),
        may_be_staff=is_export,
    )
