"""What course.toml and a sheet's TOML file may hold."""

import re
from datetime import datetime
from typing import Annotated, Any, Literal, TypeVar, get_args, get_type_hints

import msgspec
from msgspec import Meta, Struct

from blattwerk.errors import BlattwerkError, suggest
from blattwerk.generator.course.grade_scale import GradeScale
from blattwerk.generator.model.source_notebook import NbgraderSettings, is_notebook
from blattwerk.languages import Language

T = TypeVar("T")


WhenToRun = Literal["needed", "always"]  # whether a notebook with current saved values is run too
Share = Annotated[float, Meta(ge=0, le=1)]
Count = Annotated[int, Meta(ge=0, le=1000)]
MOST_MINUTES = 100_000
Minutes = Annotated[int, Meta(ge=1, le=MOST_MINUTES)]
Positive = Annotated[float, Meta(gt=0, le=1_000_000)]


class TomlTable(Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    """A misspelt key is an error, never a silent default."""


class RosterColumns(TomlTable, frozen=True):
    """Headers to use where the roster's own leave room for doubt."""

    id: str | None = None
    name: str | None = None
    email: str | None = None
    team: str | None = None
    group: str | None = None  # "" reads none
    language: str | None = None
    lms_id: str | None = None


class Lti(TomlTable, frozen=True):
    """The site's registration with a learning platform. `match` says what may identify a student."""

    issuer: str
    client_id: str | int
    deployment_id: str | int
    auth_url: str
    token_url: str
    keys_url: str
    match: tuple[Literal["id", "login", "email", "lms_id"], ...] = ()
    courses: tuple[str | int, ...] = ()  # the platform's courses that take the grades


class MailSettings(TomlTable, frozen=True):
    """The SMTP server of `blattwerk mail`. Without `tls`, the host and the port decide."""

    host: Annotated[str, Meta(min_length=1)]
    sender: str
    port: Annotated[int, Meta(ge=1, le=65535)] = 587
    user: str = ""
    tls: Literal["starttls", "implicit"] | None = None
    per_minute: Positive | None = None


class Category(TomlTable, frozen=True):
    """Rules for the sheets that name this category. They hold beside those for the whole term."""

    title: str | dict[Language, str] = ""
    pass_share: Share = 0
    drop_lowest: Count = 0
    min_sheets: Count = 0
    min_sheet_share: Share = 0

    def __post_init__(self) -> None:
        _check_min_sheets(self)


def _check_min_sheets(rules: "Category | CourseSettings") -> None:
    if bool(rules.min_sheets) != bool(rules.min_sheet_share):
        raise ValueError("`min_sheets` and `min_sheet_share` go together, as in 8 and 0.25. Set both")


class CourseSettings(TomlTable, frozen=True):
    title: str
    secret: Annotated[str, Meta(min_length=1)] | None = None  # Read it through Course.secret.
    language: Language = "de"
    timezone: str = "Europe/Berlin"
    pass_share: Share = 0.5
    drop_lowest: Count = 0  # of the sheets without a category
    min_sheets: Count = 0  # so many sheets must each reach `min_sheet_share`
    min_sheet_share: Share = 0
    sheet_count: Count = 0  # how many the term will have, for those who write them week by week
    late_days: Count = 0  # each student's budget for the term
    objection_days: Count = 0
    categories: dict[Annotated[str, Meta(min_length=1)], Category] = {}
    groups: dict[str, str | tuple[str, ...]] = {}  # each tutorial group's TAs
    contact: str | tuple[str, ...] = ()  # whom students without a TA ask
    roster: RosterColumns = RosterColumns()
    mail: MailSettings | None = None
    staff: tuple[str, ...] = ("staff",)  # who gets a link to the site's staff pages
    practice: tuple[str, ...] = ()  # the exercises that the site offers for practice
    lti: Lti | None = None
    nbgrader: NbgraderSettings = NbgraderSettings()

    def __post_init__(self) -> None:
        _check_min_sheets(self)


class Credit(TomlTable, frozen=True):
    follow_through: Share = 1
    imprecise: Share = 0.5
    wrong_form: Share = 0


class Limits(TomlTable, frozen=True):
    """Bounds on one run of a student's notebook."""

    cell_seconds: Positive = 10
    notebook_seconds: Positive = 60
    memory_mb: Positive = 768
    output_mb: Positive = 10
    file_mb: Positive = 50


class Late(TomlTable, frozen=True):
    """Each started day after the due time and the grace costs `per_day` of the earned points."""

    per_day: Share = 1
    grace_minutes: Annotated[int, Meta(ge=0, le=10**9)] = 0


class PaperSettings(TomlTable, frozen=True):
    """How a sheet is printed for scanning. An exam's numbers follow the size of the class by default."""

    spares: Annotated[int, Meta(ge=0, le=1000)] | None = None
    extra_sheets: Annotated[int, Meta(ge=0, le=5000)] | None = None
    room_mm: Annotated[float, Meta(ge=0, le=120)] = 30  # to work in, for a part of one point


class Entry(Struct, frozen=True):
    """One [[exercise]] table. With `pool` set, it is one member of a pool."""

    id: str
    use: str
    options: dict[str, Any] = {}
    given: dict[str, Any] = {}
    points: Positive | None = None
    pool: str | None = None
    bonus: bool = False  # its points are earned on top of the sheet's maximum
    void: bool | tuple[str, ...] = False  # all parts or these are faulty, and count like a bonus
    subject: str = ""  # the folder that its pool names

    @property
    def is_notebook(self) -> bool:
        """Whether `use` is the path of an nbgrader source notebook."""
        return is_notebook(self.use)


class Pool(TomlTable, frozen=True):
    """An [[exercise]] table from which each student gets `draw` members, each worth `points`.

    `pool` lists the members, or names a subject's folder.
    """

    pool: str | list[str | dict[str, Any]]
    draw: Annotated[int, Meta(ge=1)] = 1
    bonus: bool = False
    void: bool = False
    points: Positive | None = None


class SheetSettings(TomlTable, frozen=True, kw_only=True):
    """The keys of a sheet's file that `Sheet` takes over as they are written."""

    teams: bool = False
    late: Late | None = None
    category: str = ""
    credit: Credit = Credit()
    run: WhenToRun = "needed"
    limits: Limits = Limits()
    exam: bool = False
    paper: PaperSettings = PaperSettings()
    grades: GradeScale = GradeScale()
    hint_cost: Share | None = None  # of a part's points, for each hint; without it the site shows none
    checks: Count = 0  # how often a team may have each part marked before the deadline
    check_cost: Share = 0  # the share of the part that a failed one costs
    duration: Minutes | None = None  # of a timed test
    extra_minutes: dict[str, Minutes] = {}  # by student
    shuffle: bool = False


class Sheet(SheetSettings, frozen=True, kw_only=True):
    """A sheet's file, checked. Times are aware, in the course's time zone."""

    name: str
    title: str  # in the course's language
    entries: tuple[Entry, ...]
    titles: dict[Language, str] = {}
    intros: dict[Language, str] = {}  # Markdown
    pools: dict[str, int] = {}
    opens: datetime | None = None  # when the site shows it; never if None
    due: datetime | None = None
    extensions: dict[str, datetime] = {}
    group_extensions: dict[str, datetime] = {}
    excused: tuple[str, ...] = ()

    def deadline(self, *students: str) -> datetime | None:
        """A student's deadline, or the latest of any member of a team. None if one of them has none."""
        deadlines = [self.extensions.get(student, self.due) for student in students]
        return None if None in deadlines else max(filter(None, deadlines), default=None)


class SheetFile(SheetSettings, frozen=True, kw_only=True):
    """A sheet's file as written."""

    title: str | dict[str, str]
    exercise: list[dict[str, Any]]
    intro: str | dict[str, str] = ""
    opens: str | None = None
    due: str | None = None
    extensions: dict[str, str] = {}
    group_extensions: dict[str, str] = {}
    excused: str | int | tuple[str | int, ...] = ()

    def __post_init__(self) -> None:
        if self.duration and not self.opens:
            raise ValueError("a test with `duration` is taken on the site, so it needs `opens`")
        if self.duration and self.late:
            raise ValueError(
                "a test with `duration` takes no late work. Remove [late], or use [extra_minutes]"
            )
        if self.extra_minutes and not self.duration:
            raise ValueError("[extra_minutes] needs `duration`")


def convert(table: dict[str, Any], kind: type[T], place: str) -> T:
    """Check a TOML table against its struct. An error names `place` and the key at fault."""
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        message = str(error).replace("`$.", "`").replace("Object contains unknown field", "unknown key")
        message = message.replace("Object missing required field", "missing key")
        if "unknown key `password`" in message:
            message = "a course keeps no password. Remove it: `blattwerk mail` asks for it."
        elif unknown := re.search(r"unknown key `(.*?)`(?: - at `(.*)`)?", message):
            message += f". {suggest(unknown[1], _known_keys(kind, unknown[2] or ''))}"
        raise BlattwerkError(f"{place}: {message}") from error


def _known_keys(table: Any, path: str) -> tuple[str, ...]:
    """The keys of the inner table at a path such as `grades.bonus[0]`."""
    for key in re.findall(r"[a-z_]+", path):
        hint = get_type_hints(table)[key]
        table = next(each for each in (hint, *get_args(hint)) if hasattr(each, "__struct_fields__"))
    return tuple(table.__struct_fields__)
