"""The student's process: sets its own limits, then answers the grader's requests."""

import io
import json
import mmap
import os
import pickle
import queue
import shutil
import signal
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import astuple
from functools import cache
from pathlib import Path
from typing import Any, NoReturn

from blattwerk.grader.sandbox.readable_paths import OURS
from blattwerk.grader.sandbox.steps import Failure, FailureKind, Unavailable

if sys.platform != "win32":
    import resource

MB = 2**20
OPEN_FILES = 256
HEADROOM_MB = 16


class OutputCounter(io.RawIOBase):
    """Counts what a cell prints, and keeps none of it."""

    def __init__(self, limit: float, overflow: Callable[[], None]) -> None:
        self.limit, self.overflow, self.count = limit, overflow, 0

    def writable(self) -> bool:
        return True

    def close(self) -> None:
        """Stay open, so that a cell that closes stdout does not break later cells."""

    def write(self, data: Any) -> int:
        self.count += len(data)
        if self.count > self.limit:
            self.overflow()
        return len(data)


class Kernel:
    def __init__(self, folder: Path, preload: Sequence[str], isolated: bool) -> None:
        self.scratch = folder / "scratch"
        self.scratch.mkdir(exist_ok=True)
        _make_home(folder)
        from blattwerk.grader.sandbox import cells, namespace, shell

        shell.load(preload)
        self.namespace = namespace.Namespace(shell.Shell.start())
        self.namespace.warm_up()
        self.seed = shell.seed
        self.cell_runner = cache(
            lambda: cells.CellRunner(self.namespace.shell, lambda line: self._send("at", line, None))
        )
        _make_home(self.scratch)
        sys.path.append("")
        for name in [name for name in sys.modules if name.partition(".")[0] in OURS]:
            del sys.modules[name]
        if isolated:
            # Modes and times cannot be changed even in the scratch folder; shutil.copy should still work.
            shutil.copymode = shutil.copystat = lambda *_, **__: None

    def serve(self, requests: Iterator[Any], replies: int, confine: Callable[[], None]) -> None:
        self.replies = io.BufferedWriter(io.FileIO(replies, "w", closefd=False))
        memory_mb, output_mb, file_mb, seconds = next(requests)
        try:
            self._limit(memory_mb, file_mb, seconds)
            confine()
        except Exception as error:
            self._write(refusal(error))
            return
        output = OutputCounter(output_mb * MB, lambda: self._give_up("output"))
        printed = io.TextIOWrapper(io.BufferedWriter(output), "utf-8", "replace")
        sys.stdout = sys.stderr = printed
        self.seed()
        self.namespace.announce = lambda statement, cell: self._send("at", statement, cell)
        self._write("ready")
        for request in requests:
            output.count = 0
            try:
                reply = self._answer(request)
            except MemoryError:
                self._give_up("memory")
            self._check_headroom(min(HEADROOM_MB, memory_mb / 8))
            with suppress(ValueError):
                printed.flush()
            self._write(reply)

    def _answer(self, request: tuple[Any, ...]) -> str:
        if request[0] == "run":
            cell, source, until = request[1:]
            self.namespace.run(cell, source, until and (until[0], Failure(*until[1])))
            return '["value", null]'
        if request[0] == "cell":
            ran = self.cell_runner().run(*request[1:])
            error = (ran.failure.detail, ran.failure.is_local) if ran.failure else ("", False)
            return json.dumps(["cell", *error, ran.line, ran.stderr, ran.shown, ran.skipped_command])
        answer = (self.namespace.call if request[0] == "call" else self.namespace.take)(*request[1:])
        if isinstance(answer, Failure):
            return json.dumps(["failure", *astuple(answer)])
        return answer

    def _check_headroom(self, megabytes: float) -> None:
        """End the process if the last cell left too little memory or no file descriptor for the next."""
        try:
            mmap.mmap(-1, int(megabytes * MB) + 1).close()
            os.close(os.dup(self.replies.fileno()))
        except (MemoryError, OSError):
            self._give_up("memory")

    def _send(self, *reply: object) -> None:
        self._write(json.dumps(reply))

    def _write(self, line: str) -> None:
        # An unisolated fork of the student's must not answer too.
        if os.getpid() != self.pid:
            os._exit(0)
        self.replies.write(line.encode() + b"\n")
        self.replies.flush()

    def _give_up(self, kind: FailureKind) -> NoReturn:
        """Report a passed limit and exit. An exception would not do: student code could catch it."""
        try:
            self._write('["end", "memory"]' if kind == "memory" else '["end", "output"]')
        finally:
            os._exit(0)

    def _limit(self, memory_mb: float, file_mb: float, seconds: float) -> None:
        self.pid = os.getpid()
        if sys.platform == "win32":
            return
        signal.signal(signal.SIGXFSZ, lambda *_: self._give_up("output"))
        limits = {
            resource.RLIMIT_FSIZE: file_mb * MB,
            resource.RLIMIT_NOFILE: OPEN_FILES,
            # Only for a process that has outlived the grader.
            resource.RLIMIT_CPU: 2 * seconds + 30,
            # 1, unlike 0, also keeps a core dump from the system's crash reporter.
            resource.RLIMIT_CORE: 1,
        }
        if sys.platform == "linux":
            loaded = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
            limits[resource.RLIMIT_AS] = loaded + memory_mb * MB
        for which, wanted in limits.items():
            ceiling = resource.getrlimit(which)[1]
            limit = int(wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling))
            resource.setrlimit(which, (limit, limit))


def refusal(error: Exception) -> str:
    if isinstance(error, Unavailable):
        return error.reason
    return f"The process for students' code could not be set up ({type(error).__name__}: {error})."


def take_over(stream: int) -> int:
    """Return a private copy of a standard stream, and point the original at the null device."""
    moved, nothing = os.dup(stream), os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, stream)
    os.close(nothing)
    return moved


def _make_home(folder: Path) -> None:
    os.chdir(folder)
    os.environ.update(dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "MPLCONFIGDIR"), str(folder)))
    tempfile.tempdir = str(folder)


def read_requests(stream: int) -> Iterator[Any]:
    with io.BufferedReader(io.FileIO(stream, closefd=False)) as source, suppress(EOFError):
        while True:
            yield pickle.load(source)


def main(preload: list[str], folder: str) -> None:
    """Serve one notebook over stdin and stdout, on systems that have no fork server."""
    requests, replies = take_over(0), take_over(1)
    kernel = Kernel(Path(folder), preload, isolated=False)
    waiting: queue.SimpleQueue[Any] = queue.SimpleQueue()

    def listen() -> None:
        # The pipe closes when the grader dies, and this thread sees it even while a cell runs.
        try:
            for request in read_requests(requests):
                waiting.put(request)
        finally:
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    kernel.serve(iter(waiting.get, None), replies, lambda: None)
