"""What a runner is asked to do, and what comes back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from blattwerk.maths.computed import Data


@dataclass(frozen=True)
class Run:
    """Run `source` as Jupyter would. `cell` is its number in the notebook."""

    cell: int
    source: str


@dataclass(frozen=True)
class Take:
    """Report the value that `name` has now. A function of a formula's `symbols` is applied to them."""

    key: str
    name: str
    symbols: Mapping[str, Sequence[str]] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Call:
    """Report what the function `name` returns for these ints, floats, strings and NumPy arrays."""

    key: str
    name: str
    arguments: tuple[Any, ...]
    source: str = ""  # defines `probe(function, names, *arguments)`, which is then called in its place


Step: TypeAlias = Run | Take | Call
FailureKind: TypeAlias = Literal[
    "error", "undefined", "timeout", "memory", "output", "crash", "unsupported", "not_run"
]


@dataclass(frozen=True)
class StepValue:
    data: Data
    is_printed: bool = False  # by a function that returned nothing


@dataclass(frozen=True)
class Failure:
    """Why there is no value. `cell` is where the trouble began, which may be before the answer's cell."""

    kind: FailureKind
    cell: int | None = None
    detail: str = ""
    is_local: bool = field(default=False, compare=False)  # the student's machine may not have raised it


StepOutcome: TypeAlias = StepValue | Failure


@dataclass(frozen=True)
class WholeCell:
    """A cell to run as nbgrader does. A test reads the `givens`, which are Python source, by their names."""

    source: str
    is_test: bool = False
    givens: Mapping[str, str] = field(default_factory=dict, hash=False)


def lines_before(source: str, line: int) -> str:
    """What can run again of a cell that ended its process in this line."""
    return "\n".join(source.split("\n")[: max(line - 1, 0)])


@dataclass(frozen=True)
class CellOutcome:
    """How a whole cell ended."""

    failure: Failure | None = None
    line: int = 0  # of the cell, in which the failure or the output on stderr arose; 0 if unknown
    stderr: str = ""
    shown: str = ""  # a test's last value, as Jupyter prints it
    skipped_command: bool = False  # it has a shell command, and those are not run

    @property
    def is_fatal(self) -> bool:
        """Whether a limit or a crash ended the process."""
        return self.failure is not None and self.failure.kind != "error"


class Unavailable(Exception):
    """Students' code cannot be run here as asked, so none of it was run."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason
