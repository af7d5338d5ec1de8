"""Starts a process for one notebook: forked from a server on Linux, spawned anew elsewhere."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import blattwerk
from blattwerk.grader.sandbox.steps import Unavailable

BOOTSTRAP = (
    "import json, sys; module, sys.path[:], options = json.loads(sys.argv.pop());"
    "__import__(module, fromlist=['main']).main(**options)"
)
ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "agg",
    "MPL_IGNORE_SYSTEM_FONTS": "1",
    # One notebook gets one core, and sums add up in the same order on every machine.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "JOBLIB_MULTIPROCESSING": "0",
    # Otherwise each thread reserves 64 MB of the memory limit.
    "MALLOC_ARENA_MAX": "1",
}
NEEDED_TO_START = ("LD_LIBRARY_PATH", "PYTHONHOME", "SYSTEMROOT")


@dataclass(frozen=True)
class Process:
    pid: int
    requests: IO[bytes]
    replies: IO[bytes]
    scratch: Path
    kill: Callable[[], None]


class ForkServer:
    """Forks a process per notebook. Code and values bypass the server, so none leaks into the next fork."""

    def __init__(self, preload: tuple[str, ...], isolated: bool) -> None:
        self._options = {"preload": preload, "isolated": isolated}
        self._server: subprocess.Popen[bytes] | None = None
        self._refusal = ""

    @contextmanager
    def start(self) -> Iterator[Process]:
        if self._server is None or self._server.poll() is not None:
            self._boot()
        ours, theirs = socket.socketpair()
        with ours, ours.makefile("wb", buffering=0) as requests, ours.makefile("rb") as replies:
            try:
                with theirs:
                    socket.send_fds(self._control, [b"fork"], [theirs.fileno()])
                pid = int(self._control.recv(100))
            except (OSError, ValueError) as error:
                self.close()
                raise Unavailable("The server for students' code ended unexpectedly.") from error

            def kill() -> None:
                # The server reaps the process only when told to, so the number is still its own.
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
                    ours.shutdown(socket.SHUT_RDWR)

            try:
                yield Process(pid, requests, replies, self._scratch, kill)  # type: ignore[arg-type]
            finally:
                self._reap()

    def close(self) -> None:
        if self._server:
            with self._control, suppress(OSError):
                self._control.shutdown(socket.SHUT_RDWR)
            self._server.wait()
            self._server = None

    def _reap(self) -> None:
        with suppress(OSError):
            self._control.send(b"reap")
            if self._control.recv(100):
                return
        self.close()

    def _boot(self) -> None:
        self.close()
        if self._refusal:
            raise Unavailable(self._refusal)
        private = [str(Path.cwd()), os.path.expanduser("~"), tempfile.gettempdir()]  # noqa: PTH111
        options = {**self._options, "parent": os.getpid(), "temp": tempfile.gettempdir(), "private": private}
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._server = _python("server", options, stdin=theirs, stdout=subprocess.DEVNULL, cwd="/")
        greeting = json.loads(self._control.recv(10_000) or "{}")
        if "scratch" not in greeting:
            self._refusal = greeting.get("refusal", "The server for students' code did not start.")
            self.close()
            raise Unavailable(self._refusal)
        self._scratch = Path(greeting["scratch"])


@dataclass(frozen=True)
class Spawner:
    """Starts a new, unisolated Python for each notebook, where forking is missing or unsafe."""

    preload: tuple[str, ...]

    @contextmanager
    def start(self) -> Iterator[Process]:
        with tempfile.TemporaryDirectory(prefix="blattwerk-", ignore_cleanup_errors=True) as folder:
            options = {"preload": self.preload, "folder": folder}
            with _python("kernel", options, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
                assert child.stdin and child.stdout
                requests = child.stdin.raw  # type: ignore[attr-defined]
                try:
                    yield Process(child.pid, requests, child.stdout, Path(folder, "scratch"), child.kill)
                finally:
                    child.kill()


def _python(module: str, options: dict[str, Any], **streams: Any) -> "subprocess.Popen[bytes]":
    """Run a sandbox module in a new interpreter, which shares no memory or environment with the grader."""
    home = Path(blattwerk.__file__).parents[1]
    path = [*(entry for entry in sys.path if Path(entry).is_absolute()), str(home)]
    return subprocess.Popen(
        [
            sys.executable,
            "-sP",
            "-c",
            BOOTSTRAP,
            json.dumps([f"{__package__}.{module}", path, options]),
        ],
        env=ENVIRONMENT | {name: os.environ[name] for name in NEEDED_TO_START if name in os.environ},
        stderr=subprocess.DEVNULL,
        # Without a terminal it survives Ctrl-C for long enough to clean up.
        start_new_session=True,
        **streams,
    )
