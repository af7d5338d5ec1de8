"""Carries out a notebook's steps, and starts over without any statement that ends the process."""

import pickle
import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from blattwerk.grader.sandbox.dialogue import Dialogue, Stop, Stopped
from blattwerk.grader.sandbox.launch import ForkServer, Spawner
from blattwerk.grader.sandbox.steps import (
    Call,
    CellOutcome,
    Failure,
    Run,
    Step,
    StepOutcome,
    Take,
    Unavailable,
    WholeCell,
    lines_before,
)
from blattwerk.grader.sandbox.watch import Watch

if TYPE_CHECKING:
    from blattwerk.generator.course.settings import Limits

ATTEMPTS = 50
ALGEBRA = ("sympy",)
PLOTS = (*ALGEBRA, "matplotlib.pyplot")
SCIENCE = (*PLOTS, "scipy.stats", "pandas", "sklearn.linear_model", "sklearn.neighbors")
_PANDAS_WITH_SCIPY = re.compile(r"\b(?:spearman|kendall|kde|density|interpolate)\b")
_PANDAS_PLOTTING = re.compile(r"plot|\.(?:hist|style)\b")


class Runner:
    """Runs one notebook at a time. Use one for each worker process."""

    def __init__(self, isolated: bool = True) -> None:
        self.isolated = isolated
        self.spent = 0.0  # of `notebook_seconds`, by the last notebook
        self._servers: dict[tuple[str, ...], ForkServer] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        while self._servers:
            self._servers.popitem()[1].close()

    def run(self, steps: Sequence[Step], limits: "Limits") -> dict[str, StepOutcome]:
        """One outcome for the key of each Take and Call. Raises Unavailable if nothing can be run."""
        with _setting_up():
            return self._run(steps, limits)

    def run_cells(
        self,
        cells: Sequence[WholeCell],
        files: Mapping[str, bytes],
        preload: tuple[str, ...],
        limits: "Limits",
    ) -> list[CellOutcome]:
        """Run whole cells in a folder that holds `files`, with the modules in `preload` already imported.

        After a statement that passes a limit or crashes Python, all starts again, and its cell ends above it.
        """
        limits = replace(limits, file_mb=limits.file_mb + sum(map(len, files.values())) / 2**20)
        outcomes: dict[int, CellOutcome] = {}
        self.spent = 0.0
        for _ in range(ATTEMPTS):
            if len(outcomes) == len(cells) or self.spent >= limits.notebook_seconds:
                break
            with _setting_up(), self._launcher(preload).start() as process:
                dialogue = Dialogue(process, limits, set())
                _put_files(process.scratch, files)
                with Watch(process, limits, self.spent) as watch:
                    _attempt_cells(cells, dialogue, watch, outcomes)
            self.spent = watch.spent
        return [outcomes.get(at, CellOutcome(Failure("not_run"))) for at in range(len(cells))]

    def _run(self, steps: Sequence[Step], limits: "Limits") -> dict[str, StepOutcome]:
        launcher = self._launcher(libraries(steps))
        outcomes: dict[str, StepOutcome] = {}
        stops: dict[int, Stop] = {}
        self.spent = 0.0
        for _ in range(ATTEMPTS):
            if not (pending := _up_to_last_open_key(steps, outcomes)):
                break
            with launcher.start() as process:
                dialogue = Dialogue(process, limits, {s.cell for s in steps if isinstance(s, Run)})
                with Watch(process, limits, self.spent) as watch:
                    _attempt(pending, dialogue, watch, outcomes, stops)
            self.spent = watch.spent
            if self.spent >= limits.notebook_seconds:
                break
        return {s.key: outcomes.get(s.key, Failure("not_run")) for s in steps if not isinstance(s, Run)}

    def _launcher(self, preload: tuple[str, ...]) -> ForkServer | Spawner:
        if sys.platform != "linux":
            if self.isolated:
                raise Unavailable("Students' code can be isolated only on Linux.")
            return Spawner(preload)
        if preload not in self._servers:
            self._servers[preload] = ForkServer(preload, self.isolated)
        return self._servers[preload]


@contextmanager
def _setting_up() -> Iterator[None]:
    try:
        yield
    except OSError as error:  # such as a full temporary folder
        raise Unavailable(f"The process for students' code could not be set up ({error}).") from error


def _put_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """Of a file and a folder with one name, the first stays. A name that leads out of `folder` is skipped."""
    for name, data in files.items():
        parts = PurePosixPath(name).parts
        if parts and not {"..", "/"}.intersection(parts) and not re.search(r"[\\:]", name):
            with suppress(FileExistsError, NotADirectoryError, IsADirectoryError):
                (path := folder.joinpath(*parts)).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)


def _attempt_cells(
    cells: Sequence[WholeCell], dialogue: Dialogue, watch: Watch, outcomes: dict[int, CellOutcome]
) -> None:
    """Run the cells in one process until it ends, and add to `outcomes`."""
    for at, cell in enumerate(cells):
        is_cut = at in outcomes and outcomes[at].is_fatal
        outcome = dialogue.run_cell(
            WholeCell(lines_before(cell.source, outcomes[at].line)) if is_cut else cell, watch
        )
        if outcome.is_fatal:
            outcomes[at] = outcome
            return
        outcomes.setdefault(at, outcome)


def libraries(steps: Sequence[Step]) -> tuple[str, ...]:
    """The libraries to preload for these steps. Each such set gets a fork server of its own."""
    source = "\n".join(step.source for step in steps if isinstance(step, Run | Call))
    tables = ("pandas",) if "pandas" in source else ()
    # pandas loads the others by itself for some methods, which would count against the cell's time.
    if re.search("scipy|sklearn|seaborn", source) or (tables and _PANDAS_WITH_SCIPY.search(source)):
        return SCIENCE
    if re.search(r"matplotlib|pylab|\bplot\(", source) or (tables and _PANDAS_PLOTTING.search(source)):
        return (*PLOTS, *tables)
    if tables:
        return (*ALGEBRA, *tables)
    has_symbols = any(isinstance(step, Take) and step.symbols for step in steps)
    return ALGEBRA if has_symbols or b"sympy" in pickle.dumps(steps) else ()


def _up_to_last_open_key(steps: Sequence[Step], outcomes: dict[str, StepOutcome]) -> Sequence[Step]:
    ends = (n for n, step in enumerate(steps, 1) if not isinstance(step, Run) and step.key not in outcomes)
    return steps[: max(ends, default=0)]


def _attempt(
    steps: Sequence[Step],
    dialogue: Dialogue,
    watch: Watch,
    outcomes: dict[str, StepOutcome],
    stops: dict[int, Stop],
) -> None:
    """Run the steps in one process and fill `outcomes`. If it dies, record the fatal step in `stops`."""
    for index, step in enumerate(steps):
        try:
            if isinstance(step, Run):
                dialogue.run(step, stops.get(index), watch)
            elif index not in stops:
                outcomes.setdefault(step.key, dialogue.ask(step, watch))
        except Stopped as stopped:
            for lost in (index, *_further_calls(steps, index, stopped.stop.failure)):
                stops[lost] = stopped.stop
                if not isinstance(asked := steps[lost], Run):
                    outcomes.setdefault(asked.key, stopped.stop.failure)
            return


def _further_calls(steps: Sequence[Step], index: int, failure: Failure) -> list[int]:
    """The later calls of a function that timed out. They are skipped, to save the notebook's time."""
    found = []
    if isinstance(first := steps[index], Call) and failure.kind == "timeout":
        for later, step in enumerate(steps[index + 1 :], index + 1):
            if isinstance(step, Run):
                break
            if isinstance(step, Call) and (step.name, step.source) == (first.name, first.source):
                found.append(later)
    return found
