"""What the site promises, as a model that imports nothing of Blattwerk.

Time is counted in whole days. Every answer that is ever typed is another text, so a text tells who typed it
when: `truth*n/n` is right, a number from 1000 on is wrong, and `truth or n` needs a person.
"""

import json
import re
from dataclasses import dataclass, field
from fractions import Fraction

TRUTHS = {"q1_first": 7, "q1_second": 9}
WORTH = 2


@dataclass(eq=False)
class Received:
    """One hand-in. `day` is when its content arrived."""

    code: str
    data: bytes
    is_collected: bool
    day: int
    is_after_feedback: bool

    @property
    def cells(self):
        return ["".join(cell["source"]) for cell in json.loads(self.data)["cells"]]

    @property
    def answers(self):
        return dict(re.findall(r'(?m)^(q1_\w+) = "(.+)"$', "\n".join(self.cells)))


@dataclass
class Team:
    hand_ins: list = field(default_factory=list)
    owed: dict = field(default_factory=dict)  # the texts that may not vanish yet, each with its part
    decisions: dict = field(default_factory=dict)  # by part: the answer that was judged, and its points
    chosen: Received | None = None  # by a person
    has_ended: bool = False  # it gave up handing in, or has had feedback
    typed_before: set = field(default_factory=set)  # the texts from before that


@dataclass(frozen=True)
class Mark:
    status: str
    answers: dict | None = None
    days_late: int = 0
    points: Fraction | None = None


class Model:
    def __init__(self, due, per_day, late_days=0):
        self.today, self.due, self.per_day, self.late_days = 0, due, per_day, late_days
        self.team_of = {"s1": "A", "s2": "A", "s3": "B"}
        self.teams = {"A": Team(), "B": Team()}
        self.extensions = {"file": {}, "browser": {}}
        self.typed_on = {}  # the day of each text
        self.wants_solutions = False

    def members(self, name):
        return [student for student, team in self.team_of.items() if team == name]

    def days_late(self, name, day):
        given = [each.get(student) for each in self.extensions.values() for student in self.members(name)]
        last = max((each for each in (self.due, *given) if each is not None), default=None)
        return 0 if last is None else max(0, day - last)

    def kept(self, days):
        return max(0, 1 - max(0, days - self.late_days) * Fraction(self.per_day or 0))

    def can_earn(self, name):
        days, has_ended = self.days_late(name, self.today), self.teams[name].has_ended
        if self.due is None:
            return not has_ended
        return not days or bool(self.per_day and self.kept(days) and not has_ended)

    def anybody_can_earn(self):
        return any(map(self.can_earn, self.teams))

    def counting(self, name, among):
        """The last hand-in with the first day of its content. Collected and worthless ones come second."""
        among = [each for each in among if not each.is_collected] or among
        days = {each: min(other.day for other in among if other.cells == each.cells) for each in among}
        worthwhile = [each for each in among if self.kept(self.days_late(name, days[each]))] or among
        return (worthwhile[-1], days[worthwhile[-1]]) if among else (None, 0)

    def work(self, name):
        """The hand-in that counts and its day. It is "held" if a person has to decide."""
        team = self.teams[name]
        if team.chosen:
            return team.chosen, team.chosen.day
        work, day = self.counting(name, team.hand_ins)
        before, _ = self.counting(name, [each for each in team.hand_ins if not each.is_after_feedback])
        return ("held", 0) if work and not (before and before.cells == work.cells) else (work, day)

    def mark(self, name):
        work, day = self.work(name)
        if work is None:
            return Mark("missing")
        if work == "held":
            return Mark("review")
        points = [self._points(name, part, work.answers.get(part, "")) for part in TRUTHS]
        days = self.days_late(name, day)
        if None in points:
            return Mark("review", work.answers, days)
        return Mark("graded", work.answers, days, sum(points) * self.kept(days))

    def _points(self, name, part, text):
        if decision := self.teams[name].decisions.get(part):
            return decision[1] if decision[0] == text else None
        return None if " or " in text else WORTH if "/" in text else 0
