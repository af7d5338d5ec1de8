"""Which account on the platform is which student, and where its grades go: site/lti.json."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.storage import read_record, write_record
from blattwerk.generator.course.course import Course
from blattwerk.portal.site_lock import changing

FORMAT = 2
CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
GRADES_CLAIM = "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"

_STAFF_ROLES = ("Instructor", "TeachingAssistant", "ContentDeveloper", "Administrator")

Claims = Mapping[str, Any]


class Unmatched(BlattwerkError):
    """A genuine launch that names no one student of the roster."""


class Membership(msgspec.Struct, omit_defaults=True):
    """What a student's launches from one course of the platform said about its grades.

    `columns` are the line items of the activities that the student has opened, by sheet. The one under ""
    belongs to an activity that names no sheet.
    """

    title: str = ""  # of the course
    scope: list[str] = []
    gradebook: str = ""  # where line items are listed and made
    columns: dict[str, str] = {}
    link: str = ""  # the activity that a new line item must belong to; only ILIAS needs one

    @property
    def address(self) -> str:
        """Tells courses apart where the platform, or format 1, gives no id."""
        return self.gradebook.partition("?")[0] or _gradebook_of(next(iter(self.columns.values()), ""))


class Account(msgspec.Struct, omit_defaults=True):
    issuer: str
    subject: str
    courses: dict[str, Membership] = {}  # by the platform's id of the course, or else by its address


class Accounts(msgspec.Struct):
    format: int = FORMAT
    students: dict[str, Account] = {}
    posted: dict[str, str] = {}  # the sheet whose grades each line item holds


class _Format1(msgspec.Struct):
    students: dict[str, Membership] = {}  # An account held these fields itself, for all courses in one.


def read_accounts(root: Path) -> Accounts:
    path, repair = paths.lti_accounts_file(root), "Remove it, and have students open the activity again."
    accounts = read_record(path, Accounts, FORMAT, repair) if path.exists() else Accounts()
    if accounts.format == 1:
        for student, mixed in read_record(path, _Format1, FORMAT, repair).students.items():
            accounts.students[student].courses = _by_course(mixed)
        accounts.format = FORMAT
    return accounts


def _by_course(mixed: Membership) -> dict[str, Membership]:
    """Sort the columns of format 1 into courses. Its gradebook is only that of the latest launch."""
    courses = (
        {mixed.address: Membership(scope=mixed.scope, gradebook=mixed.gradebook)} if mixed.address else {}
    )
    for sheet, column in mixed.columns.items():
        courses.setdefault(_gradebook_of(column), Membership(scope=mixed.scope)).columns[sheet] = column
    return courses


def _gradebook_of(column: str) -> str:
    """Moodle and ILIAS name a line item GRADEBOOK/7/lineitem, and Canvas GRADEBOOK/7."""
    return re.sub(r"/[^/]+(/lineitem)?$", "", column.partition("?")[0], count=1)


@contextmanager
def editing_accounts(root: Path) -> Iterator[Accounts]:
    with changing(root):
        accounts = read_accounts(root)
        before = msgspec.json.encode(accounts)
        yield accounts
        if msgspec.json.encode(accounts) != before:
            write_record(paths.lti_accounts_file(root), accounts)


def admit(course: Course, claims: Claims, sheet: str) -> str:
    """The id of the student behind a checked launch. Raises Unmatched.

    The first launch ties the account to the student, so that neither a changed profile nor a second
    account leads to another's work.
    """
    identity = claims["iss"], str(claims["sub"])
    enrolled = {student.id for student in course.roster}
    with editing_accounts(course.root) as accounts:
        tied = {id: (each.issuer, each.subject) for id, each in accounts.students.items() if id in enrolled}
        student = next((id for id in tied if tied[id] == identity), None) or match(course, claims)
        if tied.get(student, identity) != identity:
            raise Unmatched(f"Another account on the platform has already come in as {student}.")
        account = accounts.students.setdefault(student, Account(*identity))
        _note_launch(accounts, account, claims, sheet)
    return student


def _note_launch(accounts: Accounts, account: Account, claims: Claims, sheet: str) -> None:
    """Keep the launch's columns under its course, since last year's course can launch the site too."""
    service, context = claims.get(GRADES_CLAIM) or {}, claims.get(f"{CLAIM}context") or {}
    new = Membership(
        str(context.get("title") or ""), service.get("scope", []), service.get("lineitems") or ""
    )
    new.columns = {sheet: service["lineitem"]} if service.get("lineitem") else {}
    if not (course := str(context.get("id") or new.address)):
        return
    for each in accounts.students.values():
        if new.address in each.courses and course not in each.courses:
            each.courses[course] = each.courses.pop(new.address)
    known = account.courses.setdefault(course, new)
    known.title = new.title
    if service:
        known.scope, known.gradebook, known.columns = new.scope, new.gradebook, known.columns | new.columns
    if not sheet and _product(claims) == "ilias":
        known.link = str(claims[f"{CLAIM}resource_link"]["id"])


def _product(claims: Claims) -> str:
    return str((claims.get(f"{CLAIM}tool_platform") or {}).get("product_family_code", "")).lower()


def is_staff(claims: Claims) -> bool:
    """Whether the platform says that this person teaches or administers, and does not learn here."""
    roles = {re.split("[#/]", str(role))[-1] for role in claims.get(f"{CLAIM}roles") or ()}
    return "Learner" not in roles and not roles.isdisjoint(_STAFF_ROLES)


def match(course: Course, claims: Claims) -> str:
    """The one student whom all identifiers that the roster knows name exactly. Names are never used."""
    assert course.settings.lti
    chosen = course.settings.lti.match
    login = claims.get(f"{CLAIM}ext", {}).get("user_username")
    sent = {
        "id": claims.get(f"{CLAIM}lis", {}).get("person_sourcedid"),
        "login": login,
        "email": claims.get("email"),
        "lms_id": claims["sub"],
    }
    wanted = {key: value for key in chosen or sent if (value := str(sent[key] or "").strip().lower())}
    named = {
        key: ids
        for key, value in wanted.items()
        if (ids := {s.id for s in course.roster if getattr(s, key).lower() == value})
    }
    # Moodle lets students edit their ID number unless it is locked. Only administrators set Canvas's.
    if named.keys() == {"id"} and not chosen and _product(claims) != "canvas":
        raise Unmatched(
            f"An LTI launch was refused: the account {wanted} fits the roster by its ID number alone. "
            'Add `email` or `login` to the roster or, if students cannot edit it, `match = ["id"]` to [lti].'
        )
    found = set.intersection(*named.values()) if named else set()
    if len(found) != 1:
        whom = " and ".join(sorted(set().union(*named.values()))) or "nobody in the roster"
        raise Unmatched(f"An LTI launch was refused: the account {wanted} fits {whom}.")
    return found.pop()


def untie(root: Path, students: list[str]) -> None:
    """Let these students be matched afresh at their next launch."""
    with editing_accounts(root) as accounts:
        for student in students:
            accounts.students.pop(student, None)
