"""Keep results current while `serve` or `review` runs.

A thread watches the course's files, so a row typed by hand counts like a decision made on a page. The marking
happens in a background process: pages stay quick, and share no SymPy or flint state with it.
"""

import logging
from collections.abc import Callable, Container, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path
from threading import Event, Thread
from time import monotonic
from typing import Self

from blattwerk.background import Busy, Worker
from blattwerk.errors import BlattwerkError
from blattwerk.files import dates, paths
from blattwerk.files.storage import versions
from blattwerk.generator.course.course import Course
from blattwerk.generator.issue.sources_digest import source_versions
from blattwerk.grader.changes import HEADING
from blattwerk.grader.grading.current import is_current, is_graded
from blattwerk.grader.grading.options import GradeOptions
from blattwerk.grader.grading.slow_runs import CodeRun, SlowRuns, run_in_full
from blattwerk.grader.intake.submission_index import INDEX
from blattwerk.grader.results import read_making
from blattwerk.grader.sandbox import Unavailable
from blattwerk.grader.status import SheetRecords

POLL_SECONDS = 0.25
RUN_SECONDS = 1
IDLE_SECONDS = 60
RETRY = timedelta(seconds=10)
_SHEET_FILES = (
    *(paths.sheet_file, paths.issued_file, paths.overrides_file, paths.owners_file, paths.events_file),
    *(paths.submissions_folder, paths.hand_ins_folder, paths.results_file),
)

log = logging.getLogger("blattwerk")


@dataclass(frozen=True)
class CaughtUp:
    """How one attempt at a sheet ended."""

    changes: list[str] = field(default_factory=list)  # a line for each student whose marks changed
    again_at: datetime | None = None  # when time alone calls for another, as when solutions become due
    error: str = ""
    late_days_used: Mapping[str, int] = field(default_factory=dict)
    slow: Mapping[str, CodeRun[object]] = field(default_factory=dict)  # code that was found to take long
    is_whole: bool = True  # nobody is left for a later attempt


def catch_up(
    root: Path,
    name: str,
    unisolated: bool = False,
    seconds: float | None = None,
    slow_outcomes: Mapping[str, object] | None = None,
) -> CaughtUp:
    """Mark again the students whose results no longer hold.

    time_box.py explains `seconds`, and slow_runs.py `slow_outcomes`. Without them, it marks everyone due.
    """
    from blattwerk.grader.grading.pipeline import grade  # with SymPy, which the watching process does without

    course = _course(root, state := _course_versions(root))
    slow = None if slow_outcomes is None else SlowRuns(slow_outcomes, state)
    records = SheetRecords(course, course.sheet(name))
    made, changes = read_making(root, name), None
    if not (records.issued.students and (is_graded(course, name) or records.rules.wants_solutions)):
        return CaughtUp()
    waits = GradeOptions.like(made).at(records.rules, dates.now()).solutions_wait
    if not (made and is_current(records, made)):
        options = GradeOptions(unisolated=unisolated)
        graded = grade(
            course, records.sheet, options=options, catching_up=True, seconds=seconds, slow=slow, workers=1
        )
        made, changes = graded.results, graded.changes
    again_at = records.rules.closes if waits else None
    lines, wanted = [str(change) for change in changes or ()], slow.wanted if slow else {}
    return CaughtUp(lines, again_at, "", made.late_days_used, wanted, is_whole=bool(made.inputs))


@lru_cache(maxsize=1)
def _course(root: Path, state: object) -> Course:
    """Kept between runs, with its loaded exercises and compiled templates."""
    return Course(root)


def _course_versions(root: Path) -> object:
    rosters = sorted(path for path in root.iterdir() if path.stem.lower() == "roster")
    return versions(paths.course_file(root), *rosters), source_versions(root)


@dataclass
class _Watched:
    wakes: int = 0
    graded: object = None  # the state of the files that the last attempt started from
    outcome: CaughtUp = field(default_factory=CaughtUp)
    turn: float = 0  # when it was last worked on
    slow: dict[str, Future[object]] = field(default_factory=dict)  # the outcomes of slow code


class LiveGrader:
    """Watches the course's sheets within a `with` block.

    Students' code runs in isolation except on the `unisolated` sheets. `report` is told whose marks changed.
    """

    def __init__(
        self,
        root: Path,
        *,
        unisolated: Container[str] = (),
        report: Callable[[str], None] = lambda text: None,
    ) -> None:
        self._root, self._unisolated, self._report = root, unisolated, report
        self._sheets: dict[str, _Watched] = {}
        self._worker, self._closing = Worker(None, 1), Event()
        self._slow_worker, self._slow_queue = Worker(None, 1), ThreadPoolExecutor(1)
        self._thread = Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        """Stop at once. A run that is cut short leaves results that do not pass for current."""
        self._closing.set()
        while self._thread.is_alive():
            self._worker.kill()
            self._thread.join(POLL_SECONDS)
        self._worker.close()
        self._slow_queue.shutdown(wait=False, cancel_futures=True)
        while wait([run for run in self._slow_runs if run.running()], POLL_SECONDS).not_done:
            self._slow_worker.kill()
        self._slow_worker.close()

    def wake(self, sheet: str) -> None:
        """Say that a decision was just saved. A coarse clock can give two versions of a file one time."""
        self._watched(sheet).wakes += 1

    def is_behind(self, sheet: str) -> bool:
        """Whether the class's results may be older than their inputs. A status knows it for one team."""
        outcome = self._watched(sheet).outcome
        return (
            bool(outcome.error) or not outcome.is_whole or self._is_due(sheet, _course_versions(self._root))
        )

    def error(self, sheet: str) -> str:
        """Why the last attempt failed. It is repeated every few seconds."""
        return self._watched(sheet).outcome.error

    def finish(self) -> None:
        """Stop watching, and a last time bring up to date the sheets that were woken."""
        self._closing.set()
        self._thread.join()
        for name in [name for name in self._names() if self._watched(name).wakes]:
            self._grade(name)
            while self.is_behind(name) and not self.error(name):
                self._grade(name)
            if error := self.error(name):
                raise BlattwerkError(f"The decisions are saved, but the results lack some. {error}")

    def step(self) -> bool:
        """Work on the sheet that is next, and say whether there was one.

        A sheet that has just changed goes before those that were not looked at since the start.
        """
        course = _course_versions(self._root)
        due = [name for name in self._names() if self._is_due(name, course)]
        if due:
            self._grade(min(due, key=self._place))
        return bool(due)

    def _place(self, name: str) -> tuple[bool, float]:
        watched = self._watched(name)
        handed_in = paths.hand_ins_folder(self._root, name)
        if watched.graded is None and not watched.wakes:
            return True, -handed_in.stat().st_mtime if handed_in.exists() else 0
        return False, watched.turn

    def _watch(self) -> None:
        while not self._closing.wait(POLL_SECONDS):
            try:
                self.step()
                self._slow_worker.close_if_idle(IDLE_SECONDS)
            except OSError as error:
                log.error("The course cannot be watched: %s", error)
                self._closing.wait(RETRY.seconds)

    def _names(self) -> Sequence[str]:
        return paths.sheet_names(self._root)

    def _watched(self, name: str) -> _Watched:
        return self._sheets.setdefault(name, _Watched())

    def _is_due(self, name: str, course: object) -> bool:
        watched = self._watched(name)
        again_at = watched.outcome.again_at
        return watched.graded != self._state(name, course) or bool(again_at and again_at <= dates.now())

    def _state(self, name: str, course: object) -> object:
        files = [locate(self._root, name) for locate in _SHEET_FILES]
        index = paths.submissions_folder(self._root, name) / INDEX
        return course, self._watched(name).wakes, versions(index, *files)

    def _grade(self, name: str) -> None:
        watched, state = self._watched(name), self._state(name, _course_versions(self._root))
        outcome = self._attempt(name) if paths.issued_file(self._root, name).exists() else CaughtUp()
        if outcome.changes:
            self._report("\n  ".join([f"{HEADING} of {name}:", *outcome.changes]))
        if outcome.error not in ("", watched.outcome.error) and not self._closing.is_set():
            log.error("The results of %s cannot be brought up to date: %s", name, outcome.error)
        if outcome.late_days_used != watched.outcome.late_days_used:
            for other in set(self._names()) - {name}:
                self.wake(other)
        watched.slow = {} if outcome.is_whole else watched.slow
        for key, run in outcome.slow.items():
            watched.slow[key] = self._slow_queue.submit(self._run_slow, name, run)
            watched.slow[key].add_done_callback(lambda _: self.wake(name))
        watched.outcome, watched.graded, watched.turn = outcome, state, monotonic()

    def _attempt(self, name: str) -> CaughtUp:
        outcomes = {
            key: run.result() if run.done() else None for key, run in self._watched(name).slow.items()
        }
        slow = None if self._closing.is_set() else outcomes  # The last attempts leave nobody out.
        try:
            return self._worker.call(catch_up, self._root, name, name in self._unisolated, RUN_SECONDS, slow)
        except (BlattwerkError, Busy, RuntimeError) as error:
            return CaughtUp([], dates.now() + RETRY, str(error) or "The process that grades has stopped.")

    def _run_slow(self, name: str, run: CodeRun[object]) -> object:
        try:
            return self._slow_worker.call(run_in_full, run, name not in self._unisolated)
        except (BlattwerkError, Busy, RuntimeError) as error:
            return Unavailable(str(error) or "The process that ran the code has stopped.")

    @property
    def _slow_runs(self) -> list[Future[object]]:
        return [run for watched in self._sheets.values() for run in watched.slow.values()]
