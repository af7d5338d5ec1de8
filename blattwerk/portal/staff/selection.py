"""Which students the staff's lists, queues and reports show."""

from collections.abc import Iterable
from dataclasses import dataclass

from blattwerk.generator.course.course import Course
from blattwerk.generator.course.groups import group_names, members_of, students_of_ta

ALL_GROUPS = "*"


@dataclass(frozen=True)
class Selection:
    """The groups that a TA is looking at. It is no permission: all staff may open any student's page."""

    name: str = ALL_GROUPS  # as in an address: a group, ALL_GROUPS, or empty for the user's own
    students: frozenset[str] | None = None  # None for the whole class

    def has(self, team: Iterable[str]) -> bool:
        """A team is shown if one of its members is."""
        return self.students is None or not self.students.isdisjoint(team)


EVERYONE = Selection()


def selections(course: Course, user: str) -> dict[str, Selection]:
    """What this user can choose from, by name. They start with the first."""
    own = students_of_ta(course.settings, course.roster, user)
    groups = {"": own} if own else {}
    found = {ALL_GROUPS: EVERYONE}
    groups |= {group: members_of(course.roster, group) for group in group_names(course.roster)}
    found |= {
        name: Selection(name, frozenset(each.id for each in members)) for name, members in groups.items()
    }
    return {"": found[""]} | found if own else found
