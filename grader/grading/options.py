"""How one run of `grade` is to mark."""

from dataclasses import dataclass, replace
from datetime import datetime

from blattwerk.grader.results import Making
from blattwerk.grader.status import Rules


@dataclass(frozen=True)
class GradeOptions:
    solutions: bool = False
    unisolated: bool = False
    dry_run: bool = False
    early: bool = False  # solutions without waiting for the deadlines
    everyone: bool = False  # mark even those whose results still hold

    # These two follow from the sheet's rules. `at` sets them.
    shows_solutions: bool = False
    solutions_wait: str = ""  # why solutions that were asked for are not shown yet

    @staticmethod
    def like(made: Making | None) -> "GradeOptions":
        """For a run that nobody typed. It never chooses to do without isolation."""
        return GradeOptions(solutions=made.solutions, early=made.early) if made else GradeOptions()

    def at(self, rules: Rules, now: datetime) -> "GradeOptions":
        is_asked = self.solutions or rules.wants_solutions
        wait = rules.solutions_wait(now) if is_asked and not self.early else ""
        return replace(self, shows_solutions=is_asked and not wait, solutions_wait=wait)
