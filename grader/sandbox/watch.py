"""Holds a student's process to its limits from outside, where its code cannot interfere."""

import os
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from blattwerk.grader.sandbox.launch import Process
from blattwerk.grader.sandbox.steps import FailureKind

if TYPE_CHECKING:
    from blattwerk.generator.course.settings import Limits

TICK = 0.025
MAX_FILES = 1000
MAX_THREADS = 200
# Time spent waiting for a core or a disk counts this little, so that load changes no mark.
WAITING_WEIGHT = 0.02
# Files that are deleted but still open take up space and show in no folder.
REWRITES = 10


@dataclass(frozen=True)
class Usage:
    """What a process has used. Outside Linux the defaults apply, and the limits count wall-clock time."""

    cpu_seconds: float = 0
    runnable: bool = False
    threads: int = 1
    written: int = 0


class Watch:
    def __init__(self, process: Process, limits: "Limits", spent: float) -> None:
        self.process = process
        self.limits = limits
        self.spent = self._step_began = spent
        self._exceeded: FailureKind | None = None
        self._lock = threading.Lock()
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._monitor, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._done.set()
        self._thread.join()

    def end_step(self, count_files: bool = True) -> FailureKind | None:
        """Restart the cell's clock, and return the limit that was passed, if any."""
        with self._lock:
            self._step_began = self.spent
            return self._exceeded or ("output" if count_files and self._too_many_files() else None)

    def _monitor(self) -> None:
        before, then = Usage(), time.monotonic()
        while not self._exceeded and not self._done.wait(TICK):
            usage, now = _usage(self.process.pid), time.monotonic()
            # A long gap means that the grader itself stood still.
            passed = min(now - then, 4 * TICK)
            computed = usage.cpu_seconds - before.cpu_seconds
            with self._lock:
                self.spent += max(computed, passed * (WAITING_WEIGHT if computed or usage.runnable else 1))
                self._exceeded = self._judge(usage)
            before, then = usage, now
        if self._exceeded:
            self.process.kill()

    def _judge(self, usage: Usage) -> FailureKind | None:
        if self.spent - self._step_began >= self.limits.cell_seconds:
            return "timeout"
        if self.spent >= self.limits.notebook_seconds:
            return "not_run"
        if usage.threads > MAX_THREADS:
            return "memory"
        allowance = (REWRITES * self.limits.file_mb + self.limits.output_mb) * 2**20
        return "output" if usage.written > allowance or self._too_many_files() else None

    def _too_many_files(self) -> bool:
        count, size, folders = 0, 0, [str(self.process.scratch)]
        while folders:
            try:
                with os.scandir(folders.pop()) as entries:
                    for entry in entries:
                        count += 1
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
                        else:
                            size += entry.stat(follow_symlinks=False).st_size
                        if count > MAX_FILES or size > self.limits.file_mb * 2**20:
                            return True
            except (FileNotFoundError, NotADirectoryError):
                continue  # The student's code removed it meanwhile.
            except OSError:
                return True  # A folder that cannot be measured could hold anything.
        return False


def _usage(pid: int) -> Usage:
    if sys.platform != "linux":
        return Usage()
    try:
        fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return Usage()
    cpu_seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return Usage(cpu_seconds, fields[0] in (b"R", b"D"), int(fields[17]), _written(pid))


def _written(pid: int) -> int:
    try:
        counts = dict(line.split(": ") for line in Path(f"/proc/{pid}/io").read_text().splitlines())
    except OSError:
        return 0
    return max(int(counts["wchar"]), int(counts["write_bytes"]))
