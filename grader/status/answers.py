"""The status of one answer: its last mark, with any decision that was saved since."""

from dataclasses import dataclass

from blattwerk.files.storage import digest
from blattwerk.grader.overrides.override import Override
from blattwerk.grader.results import PartResult, StudentResult
from blattwerk.verdicts import NEEDS_A_PERSON


@dataclass(frozen=True)
class AnswerSlot:
    """One part of one student's or team's work. `rows` are the overrides about it, from any member."""

    team: tuple[str, ...]
    variable: str
    result: StudentResult
    file_hash: str
    rows: tuple[Override, ...]

    @property
    def student(self) -> str:
        return self.team[0]

    @property
    def part(self) -> PartResult:
        return self.result.parts[self.variable]

    @property
    def file(self) -> str:
        return self.result.file_of(self.variable)

    @property
    def override(self) -> Override | None:
        return self.rows[0] if self.rows else None

    @property
    def judged(self) -> str:
        """The answer that the override was about. For a row typed without one, the results show it."""
        if self.override and self.override.answer is not None:
            return self.override.answer
        return self.part.override.answer if self.part.override else self.part.answer

    @property
    def is_stale(self) -> bool:
        if self.override and self.override.answer is None:
            return bool(self.part.override and self.part.override.stale)
        return bool(self.override and not self.override.is_about(self.part.answer))

    @property
    def is_open(self) -> bool:
        return self.is_stale if self.override else self.part.verdict in NEEDS_A_PERSON

    @property
    def points(self) -> float | None:
        """What counts, after the cost of hints and failed checks."""
        return None if self.awarded is None else self.after_cost(self.awarded)

    def after_cost(self, awarded: float) -> float:
        return max(0.0, round(awarded - self.part.cost, 6)) if self.part.cost else awarded

    @property
    def awarded(self) -> float | None:
        """The points before any cost. None while undecided, or until a withdrawn override is regraded."""
        if self.is_open or (self.part.override and not self.override):
            return None
        return (
            float(self.override.points) if self.override else round(self.part.points + self.part.deduction, 6)
        )

    @property
    def seen(self) -> str:
        """A digest of the answer and its decision, which tells whether a page is out of date."""
        part = self.part
        return digest(self.team, self.file_hash, part.answer, part.truth, part.max_points, self.rows)
