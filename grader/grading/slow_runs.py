"""Keeping one student's slow code from holding up everyone's results on the site.

While results are kept current, a notebook gets one second. If it needs more, its team has to wait, and
`LiveGrader` runs the same code in another process, with the sheet's full limits. The next run of `grade`
marks with that outcome, so the marks are the same either way.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Generic, TypeVar, cast

from msgspec.structs import replace

from blattwerk.files.storage import digest
from blattwerk.generator.course.settings import Limits
from blattwerk.grader.sandbox import Unavailable
from blattwerk.grader.sandbox.runner import Runner

T = TypeVar("T")
PATIENCE_SECONDS = 1


class TakesLong(Exception):
    """The code is left to the other process, and its outcome is not there yet."""


@dataclass(frozen=True)
class CodeRun(Generic[T]):
    """A method of `Runner` with its arguments, which can be sent to another process."""

    method: partial[T]
    limits: Limits

    def on(self, runner: Runner) -> T:
        return self.method(runner, limits=self.limits)


def run_in_full(run: CodeRun[T], isolated: bool) -> T | Unavailable:
    try:
        with Runner(isolated) as runner:
            return run.on(runner)
    except Unavailable as error:
        return error


@dataclass
class SlowRuns:
    """For one run of `grade`. `outcomes` has None for code that is still running."""

    outcomes: Mapping[str, object]
    sources: object  # changes with the course's exercises
    wanted: dict[str, CodeRun[object]] = field(default_factory=dict)

    def outcome(self, run: CodeRun[T], runner: Runner, basis: str) -> T:
        """Raises TakesLong. `basis` is that of the case, since a large array's `repr` leaves values out."""
        key = digest(self.sources, basis, run.method.keywords, run.limits)
        if key not in self.outcomes:
            seconds = min(run.limits.notebook_seconds, PATIENCE_SECONDS)
            found = CodeRun(run.method, replace(run.limits, notebook_seconds=seconds)).on(runner)
            if runner.spent < PATIENCE_SECONDS:
                return found
            self.wanted[key] = cast(CodeRun[object], run)
        if isinstance(outcome := self.outcomes.get(key), Unavailable):
            raise outcome
        if outcome is None:
            raise TakesLong
        return cast(T, outcome)
