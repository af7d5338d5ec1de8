"""The fork server: loads the libraries once, then forks a process for each notebook. Linux only."""

import ctypes
import gc
import json
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from blattwerk.grader.sandbox import kernel

PR_SET_PDEATHSIG = 1


def main(preload: list[str], isolated: bool, parent: int, temp: str, private: list[str]) -> NoReturn:
    control = socket.socket(fileno=kernel.take_over(0))
    folder = None
    try:
        try:
            folder = Path(tempfile.mkdtemp(prefix="blattwerk-", dir=temp))
            scratch = folder / "scratch"
            scratch.mkdir()
            confine = _guards(scratch, private) if isolated else lambda: None
            loaded = kernel.Kernel(folder, preload, isolated)
        except Exception as error:
            control.send(json.dumps({"refusal": kernel.refusal(error)}).encode())
        else:
            control.send(json.dumps({"scratch": str(scratch)}).encode())
            _serve(control, parent, loaded, confine)
    finally:
        if folder:
            _remove(folder)
        os._exit(0)


def _guards(scratch: Path, private: list[str]) -> Callable[[], None]:
    from blattwerk.grader.sandbox.guards import Guards

    return Guards(scratch, [Path(path) for path in private]).confine


def _serve(control: socket.socket, parent: int, loaded: kernel.Kernel, confine: Callable[[], None]) -> None:
    prctl, server = ctypes.CDLL(None).prctl, os.getpid()
    control.settimeout(0.5)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Collecting would touch, and so copy, every page that a child shares with the server.
    gc.freeze()
    while channels := _receive(control, parent):
        if (pid := os.fork()) == 0:
            try:
                control.close()
                os.setsid()
                prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
                if os.getppid() == server:
                    loaded.serve(kernel.read_requests(channels[0]), channels[0], confine)
            finally:
                os._exit(0)
        try:
            os.close(channels[0])
            control.send(str(pid).encode())
            _receive(control, parent)
        finally:
            os.kill(pid, signal.SIGKILL)
            with suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
        _remove(*loaded.scratch.iterdir())
        control.send(b"reaped")


def _receive(control: socket.socket, parent: int) -> list[int]:
    """Wait for a message and return its file descriptors, or none once the grader has died."""
    while os.getppid() == parent:  # A fork of the dead grader may still hold the socket open.
        with suppress(TimeoutError):
            return socket.recv_fds(control, 100, 1)[1]
    return []


def _remove(*paths: Path) -> None:
    for path in paths:
        try:
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
        except (OSError, RecursionError):
            # These cope with folders that are locked, or nested beyond Python's limits.
            subprocess.run(["chmod", "-R", "u+rwx", path], check=False)
            subprocess.run(["rm", "-rf", path], check=True)
