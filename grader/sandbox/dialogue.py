"""The grader's end of the exchange with one student's process: a request, then its replies."""

import pickle
from collections.abc import Set
from dataclasses import astuple, dataclass
from typing import TYPE_CHECKING

from blattwerk.grader.sandbox import replies
from blattwerk.grader.sandbox.launch import Process
from blattwerk.grader.sandbox.steps import (
    Call,
    CellOutcome,
    Failure,
    Run,
    StepOutcome,
    Take,
    Unavailable,
    WholeCell,
)
from blattwerk.grader.sandbox.watch import Watch
from blattwerk.recorder.encoder import MAX_BYTES

if TYPE_CHECKING:
    from blattwerk.generator.course.settings import Limits


@dataclass(frozen=True)
class Stop:
    """Where and why a process died. `statement` counts from the cell's top, and is -1 before the first."""

    statement: int
    failure: Failure


class Stopped(Exception):
    def __init__(self, stop: Stop) -> None:
        self.stop = stop


class Dialogue:
    def __init__(self, process: Process, limits: "Limits", cells: Set[int]) -> None:
        self.process = process
        self.cells = cells
        self.cell: int | None = None
        self._send((limits.memory_mb, limits.output_mb, limits.file_mb, limits.notebook_seconds))
        # No student code has run yet, so this one line can be believed.
        if (greeting := self._line()) != b"ready\n":
            raise Unavailable(greeting.decode().strip() or "The process for students' code did not start.")

    def run(self, step: Run, stop: Stop | None, watch: Watch) -> None:
        self.cell = step.cell
        until = (stop.statement, astuple(stop.failure)) if stop else None
        self._exchange(("run", step.cell, step.source, until), watch)

    def ask(self, step: Take | Call, watch: Watch) -> StepOutcome:
        if isinstance(step, Call):
            return self._exchange(("call", step.name, step.arguments, step.source), watch)
        return self._exchange(("take", step.name, step.symbols), watch)

    def run_cell(self, cell: WholeCell, watch: Watch) -> CellOutcome:
        self._send(("cell", cell.source, cell.is_test, cell.givens))
        line = 0
        while isinstance(reply := replies.read(self._line(), self.cells), replies.NextStatement):
            line = reply.statement
        # Counting the files takes longer than most cells do, and the watch counts them anyway.
        ended = watch.end_step(count_files=cell.is_test) or reply
        if isinstance(ended, CellOutcome):
            return ended
        return CellOutcome(Failure(ended if isinstance(ended, str) else "crash"), line)

    def _send(self, request: object) -> None:
        # Pickles go only towards the student's process. What comes back is checked JSON.
        unsent = memoryview(pickle.dumps(request))
        try:
            while unsent:
                unsent = unsent[self.process.requests.write(unsent) :]
        except OSError:
            self.process.kill()

    def _exchange(self, request: object, watch: Watch) -> StepOutcome:
        self._send(request)
        place = replies.NextStatement(-1, self.cell)
        while isinstance(reply := replies.read(self._line(), self.cells), replies.NextStatement):
            place = reply
        if exceeded := watch.end_step():
            reply = exceeded
        if isinstance(reply, str | CellOutcome):
            raise Stopped(
                Stop(place.statement, Failure(reply if isinstance(reply, str) else "crash", place.cell))
            )
        return reply

    def _line(self) -> bytes:
        try:
            return self.process.replies.readline(MAX_BYTES)
        except ConnectionError:  # It died with a request unread.
            return b""
