"""Tutorial groups: who is in which, and who looks after them.

A group says whom a student asks and who marks their work. Unlike a team, it shares no mark.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from blattwerk.files.paths import natural_key
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import CourseSettings

_GROUP_WORD = re.compile(r"^(group|tutorial|tutorial group|gruppe|übungsgruppe|tutorium) (?=\w+$)")
_LIST_SEPARATOR = re.compile(r"[,;] and |[,;]| and | und ")  # Moodle writes "A, B", and Canvas "A and B".


@dataclass(frozen=True)
class Contact:
    name: str
    email: str = ""


@lru_cache(maxsize=4096)
def group_key(name: str) -> str:
    """The same for all spellings of a group: "Gruppe 03", "gruppe 3" and "3"."""
    plain = _GROUP_WORD.sub("", " ".join(name.casefold().split()))
    return re.sub(r"(?<![\d.:])0+(?=\d)", "", plain)


def is_in_group(student: Student, group: str) -> bool:
    """A platform lists all of a student's groups in one cell, and any of them counts."""
    names = (student.group, *_LIST_SEPARATOR.split(student.group))
    return bool(student.group) and group_key(group) in map(group_key, names)


def members_of(roster: Iterable[Student], group: str) -> list[Student]:
    return [student for student in roster if is_in_group(student, group)]


def with_one_spelling(roster: Sequence[Student], settings: CourseSettings) -> tuple[Student, ...]:
    """Give all members of a group the same spelling of it, as for "Gruppe 03" and "3".

    A cell may list several groups. "Di 10, Team 4" becomes "Di 10" if course.toml names TAs only for that.
    """
    spellings: dict[str, str] = {}
    groups: dict[str, str] = {}
    for student in (student for student in roster if student.group not in groups):
        pieces = [piece.strip() for piece in _LIST_SEPARATOR.split(student.group)]
        named = {*map(group_key, settings.groups)}
        known = [] if group_key(student.group) in named else [p for p in pieces if group_key(p) in named]
        group = ", ".join(known) or student.group
        groups[student.group] = spellings.setdefault(group_key(group), group)
    return tuple(replace(s, group=groups[s.group]) if s.group != groups[s.group] else s for s in roster)


def group_names(roster: Iterable[Student]) -> list[str]:
    """In natural order: 2 comes before 10."""
    names = {student.group for student in roster} - {""}
    return sorted(names, key=lambda name: natural_key(name.casefold()))


def contacts(names: str | Iterable[str]) -> list[Contact]:
    """Read "Name" or "Name <address>", or a list of them."""
    parts = (name.partition("<") for name in ([names] if isinstance(names, str) else names))
    found = (Contact(name.strip() or rest.strip("> "), rest.strip("> ")) for name, _, rest in parts)
    return [contact for contact in found if contact.name]


def staff_names(settings: CourseSettings) -> list[str]:
    """Those under `staff`, and every group's TAs."""
    names = [*settings.staff, *(ta.name for tas in settings.groups.values() for ta in contacts(tas))]
    spellings = {name.casefold(): name for name in reversed(names)}
    return list(dict.fromkeys([*settings.staff, *(spellings[name.casefold()] for name in names)]))


def groups_of_ta(settings: CourseSettings, name: str) -> list[str]:
    own = name.casefold()
    return [g for g, tas in settings.groups.items() if own in (ta.name.casefold() for ta in contacts(tas))]


def students_of_ta(settings: CourseSettings, roster: Iterable[Student], name: str) -> list[Student]:
    """Empty for staff who have no group of their own."""
    groups = groups_of_ta(settings, name)
    return [student for student in roster if any(is_in_group(student, group) for group in groups)]


def whom_to_ask(settings: CourseSettings, student: Student) -> list[Contact]:
    """The TAs of the student's group, or else the course's `contact`, or else its named `staff`."""
    tas = [ta for g, tas in settings.groups.items() if is_in_group(student, g) for ta in contacts(tas)]
    named = (Contact(name) for name in settings.staff if name != "staff")
    return list(dict.fromkeys(tas or contacts(settings.contact) or named))


def group_column(roster: Iterable[Student]) -> dict[str, list[str]]:
    """The column `group` to append to a table: {"": ["group"], "s1": ["Di 10"]}. The key "" is the header.

    If nobody is in a group, every list is empty, so that the table gets no such column.
    """
    groups = {student.id: student.group for student in roster}
    is_used = any(groups.values())
    return {id: [group] if is_used else [] for id, group in {"": "group", **groups}.items()}
