"""Which students the staff's lists, queues and reports show."""

from collections.abc import Iterable
from dataclasses import dataclass

from blattwerk.generator.course.course import Course


@dataclass(frozen=True)
class Selection:
    students: frozenset[str] | None = None  # None for the whole class

    @staticmethod
    def of(course: Course, user: str, wanted: str) -> "Selection":
        return Selection()

    def has(self, team: Iterable[str]) -> bool:
        """A team is shown if one of its members is."""
        return self.students is None or not self.students.isdisjoint(team)


EVERYONE = Selection()
