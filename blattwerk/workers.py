"""Spreading per-student work over the cores, with the results in order."""

import atexit
import gc
import os
import pickle
import signal
import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager
from functools import partial
from math import ceil
from time import monotonic
from typing import Any, Protocol, TypeVar

from blattwerk.errors import BlattwerkError

Job = TypeVar("Job")
Done = TypeVar("Done")
SetUp = Callable[[], AbstractContextManager[Callable[[Job], Done]]]
BatchSetUp = Callable[[], AbstractContextManager[Callable[[Sequence[Job]], Iterable[Done]]]]

BATCH = 32  # jobs that a process takes at once, at most
WARM_UP = 2  # jobs that pay for imports and caches, and say nothing about the rest
WORTH_IT_SECONDS = 3  # a worker takes about a second to start


class Progress(Protocol):
    def __call__(self, label: str, done: int, total: int | None) -> None: ...


def silent(label: str, done: int, total: int | None) -> None:
    """Report no progress."""


def tune_process() -> None:
    """Set up a process of Blattwerk's own, the command or a worker, before it imports the heavy libraries."""
    # One core each: Blattwerk's workers fill the others, and idle threads cost time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("RAYON_NUM_THREADS", "1")  # Typst's
    # A class meets the same numbers and formulas again and again, and SymPy's default keeps only 1,000.
    os.environ.setdefault("SYMPY_CACHE_SIZE", "3000")
    # Imports make objects that live to the end. By default, Python searches them for garbage again and
    # again, and once more at exit, which takes a third of a short command.
    gc.set_threshold(300_000, 30)
    atexit.register(gc.freeze)
    # Once glibc has freed a block this large, it keeps such memory instead of asking anew for every page.
    bytes(4 * 2**20)


def keep_imports() -> None:
    """Exclude all that is loaded by now from garbage collection. Call it once, after the heavy imports."""
    gc.freeze()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spread(
    worker: SetUp[Job, Done],
    jobs: Sequence[Job],
    label: str,
    workers: int | None = None,
    progress: Progress = silent,
) -> Iterator[Done]:
    """Do the jobs with what `worker()` provides, which is set up once in each process.

    Without a number of `workers`, work starts here and moves to all cores once the rest looks long.
    """
    return spread_batches(partial(_one_by_one, worker), jobs, label, workers, progress, rounds=8)


@contextmanager
def _one_by_one(worker: SetUp[Job, Done]) -> Iterator[Callable[[Sequence[Job]], Iterable[Done]]]:
    with worker() as do:
        yield lambda batch: (do(job) for job in batch)


def spread_batches(
    worker: BatchSetUp[Job, Done],
    jobs: Sequence[Job],
    label: str,
    workers: int | None = None,
    progress: Progress = silent,
    rounds: int = 2,
) -> Iterator[Done]:
    """As `spread`, for a worker that gains by taking several jobs at once. It gives a result for each.

    Each process gets at least `rounds` batches. Smaller batches balance the load better.
    """
    if not jobs:
        return
    progress(label, 0, len(jobs))
    with closing(_results(worker, jobs, workers, rounds)) as results:
        for done, result in enumerate(results, 1):
            yield result
            progress(label, done, len(jobs))


def _results(
    worker: BatchSetUp[Job, Done], jobs: Sequence[Job], workers: int | None, rounds: int
) -> Generator[Done, None, None]:
    workers = 1 if _is_worker else workers  # A worker starts no workers of its own.
    processes = workers or cores()
    done = 0
    if workers is None or workers == 1:
        done = yield from _run_here(worker, jobs, may_stop=processes > 1)
    if rest := jobs[done:]:
        yield from _run_in_pool(worker, rest, processes, rounds)


def _run_here(
    worker: BatchSetUp[Job, Done], jobs: Sequence[Job], may_stop: bool
) -> Generator[Done, None, int]:
    """Do jobs in this process, until a pool looks faster if `may_stop`. Return how many were done."""
    with worker() as do:
        start = monotonic()
        results = (result for batch in _batches(jobs, 1 if may_stop else BATCH) for result in do(batch))
        for done, result in enumerate(results, 1):
            yield result
            if done <= WARM_UP:
                start = monotonic()
                continue
            spent = monotonic() - start
            left = spent / (done - WARM_UP) * (len(jobs) - done)
            if may_stop and spent > 0.25 and left > WORTH_IT_SECONDS:
                return done
    return len(jobs)


def _run_in_pool(
    worker: BatchSetUp[Job, Done], jobs: Sequence[Job], processes: int, rounds: int
) -> Iterator[Done]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    count = min(processes, len(jobs), 61)  # Windows allows no more.
    # Spawned, not forked: it is the same on every system, and safe beside threads.
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start, (pickle.dumps(worker),))
    try:
        for results in pool.map(_do, _batches(jobs, min(BATCH, ceil(len(jobs) / (count * rounds))))):
            yield from results
    except BrokenProcessPool as error:
        raise BlattwerkError("A worker process was killed. Run the command again.") from error
    except BaseException:
        for process in multiprocessing.active_children():
            process.kill()
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def _batches(jobs: Sequence[Job], size: int) -> Iterator[Sequence[Job]]:
    return (jobs[start : start + size] for start in range(0, len(jobs), size))


_is_worker = False
_worker = b""
_ready: Any = None
_resources = ExitStack()


def _start(worker: bytes) -> None:
    """The worker comes pickled, so that its imports follow the tuning and its errors reach the parent."""
    global _worker
    _worker = worker
    become_worker()


def become_worker() -> None:
    """Set a spawned process up: it leaves Ctrl-C to its parent, and never outlives that."""
    global _is_worker
    _is_worker = True
    tune_process()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    import multiprocessing

    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _do(batch: Sequence[Any]) -> list[Any]:
    global _ready
    if _ready is None:
        _ready = _resources.enter_context(pickle.loads(_worker)())
        keep_imports()
        atexit.register(_resources.close)
    return list(_ready(batch))
