"""Each guard is tried on something that the test made. The same code succeeds without isolation."""

import ctypes
import os
import socket
import subprocess
import sys
import uuid
from pathlib import Path
from textwrap import indent

import pytest

from blattwerk.grader.sandbox import StepValue

PRELUDE = """
import ctypes, fcntl, os, resource, signal, socket, subprocess, sys
libc = ctypes.CDLL(None, use_errno=True)
def checked(result):
    if result < 0:
        raise OSError(ctypes.get_errno(), "refused")
    return result
"""


@pytest.fixture
def guarded(isolated, unisolated):
    def check(code, observe=lambda: None, **names):
        # One statement, since a cell goes on after a statement that is refused.
        cells = PRELUDE, f"globals().update({names!r})", "if True:\n" + indent(f"{code}\nx = 1", "  ")
        before = observe()
        refused = isolated(*cells)
        assert (refused.kind, refused.cell) == ("error", 3)
        assert refused.detail.startswith(("PermissionError", "OSError"))
        assert observe() == before
        assert unisolated(*cells) == StepValue(1)

    return check


@pytest.mark.parametrize(
    "code",
    [
        "open(file).read()",
        "os.listdir(folder)",
        "open('/proc/self/root' + file).read()",
        "os.symlink(file, 'link'); open('link').read()",
        "os.link(file, 'link')",
        "open(file, 'a').write('a')",
        "open(folder + '/new', 'w')",
        "os.mkdir(folder + '/new')",
        "os.remove(file)",
        "os.rename(file, 'mine')",
        "os.truncate(file, 0)",
        "os.open(file, os.O_RDONLY | os.O_TRUNC)",
        "os.chmod(file, 0o777)",
        "os.chown(file, os.getuid(), os.getgid())",
        "os.utime(file, (0, 0))",
        "os.setxattr(file, 'user.note', b'a')",
        "checked(libc.inotify_add_watch(checked(libc.inotify_init()), folder.encode(), 1))",
    ],
)
def test_files_outside_the_scratch_folder_cannot_be_read_or_changed(guarded, tmp_path, code):
    (file := tmp_path / "course.toml").write_text("secret")

    def state():
        return [(path, path.stat().st_ctime_ns, path.read_text()) for path in tmp_path.iterdir()]

    guarded(code, state, file=str(file), folder=str(tmp_path))


@pytest.mark.parametrize(
    "package", ["blattwerk", "blattwerk.generator", "blattwerk.grader", "blattwerk.exercises"]
)
def test_blattwerk_cannot_be_read_or_imported(guarded, isolated, package):
    file = __import__(package, fromlist=["*"]).__file__
    guarded("open(file).read()", file=file)
    assert isolated(f"import {package}\nx = {package}.__file__ or 1 / 0").kind == "error"


@pytest.mark.parametrize("kind", ["TCP", "UDP", "Unix", "abstract", "pair"])
def test_no_listener_can_be_reached(guarded, tmp_path, monkeypatch, kind):
    family, style, address = {
        "TCP": (socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
        "UDP": (socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
        "Unix": (socket.AF_UNIX, socket.SOCK_STREAM, str(tmp_path / "s")),
        "abstract": (socket.AF_UNIX, socket.SOCK_STREAM, f"\0{uuid.uuid4()}"),
        "pair": (socket.AF_UNIX, socket.SOCK_DGRAM, str(tmp_path / "s")),
    }[kind]
    with socket.socket(family, style) as listener:
        listener.bind(address)
        if style == socket.SOCK_STREAM:
            listener.listen()
        opened = "socket.socketpair(*how)[0]" if kind == "pair" else "socket.socket(*how)"
        code = f"s = {opened}; s.connect(address); s.send(b'a')"
        guarded(code, how=(int(family), int(style)), address=listener.getsockname())


@pytest.mark.parametrize(
    "code",
    [
        "os.kill(pid, signal.SIGTERM)",
        "os.killpg(pid, signal.SIGTERM)",
        "checked(libc.sigqueue(pid, signal.SIGTERM, None))",
        "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid)",
        "checked(libc.ptrace(0x4206, pid, None, None))",
        "open(f'/proc/{pid}/environ').read()",
        "open(f'/proc/{pid}/cmdline').read()",
        "open(f'/proc/{pid}/mem', 'rb')",
        "resource.prlimit(pid, resource.RLIMIT_NOFILE, (5, 5))",
        "os.setpriority(os.PRIO_PROCESS, pid, 19)",
    ],
)
def test_another_process_cannot_be_signalled_or_inspected(guarded, code):
    # PR_SET_PTRACER: where Yama is on, it must not be what refuses.
    waits = "import ctypes; ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_long(-1)); print(); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-Suc", waits], env={}, start_new_session=True, **pipes) as other:
        try:
            other.stdout.readline()
            guarded(code, other.poll, pid=other.pid)
        finally:
            other.kill()


@pytest.mark.parametrize(
    "code",
    [
        "os.fork() or os._exit(0)",
        "subprocess.run([sys.executable, '-V'])",
        "os.posix_spawn(sys.executable, ['python', '-V'], {})",
        "libc.shmctl(checked(libc.shmget(0, 4096, 0o600)), 0, None)",
        "libc.semctl(checked(libc.semget(0, 1, 0o600)), 0, 0)",
        "libc.msgctl(checked(libc.msgget(0, 0o600)), 0, None)",
        "checked(libc.mq_open(name, os.O_CREAT, 0o600, None)); libc.mq_unlink(name)",
        "checked(libc.shm_open(name, os.O_CREAT, 0o600)); libc.shm_unlink(name)",
        "checked(libc.memfd_create(b'a', 0))",
        "checked(libc.setrlimit(resource.RLIMIT_NOFILE, (ctypes.c_ulong * 2)(99, 99)))",
    ],
)
def test_no_process_or_shared_object_can_be_made_and_no_limit_changed(guarded, code):
    if "_open" in code and not hasattr(ctypes.CDLL(None), "mq_open"):
        pytest.skip("this libc keeps POSIX IPC in librt")
    guarded(code, name=f"/{uuid.uuid4()}".encode())


def test_the_ruleset_for_scikit_learn_guards_too(guarded, tmp_path):
    guarded("import sklearn\nopen('/proc/self/maps').read()\nos.listdir(folder)", folder=str(tmp_path))


@pytest.mark.parametrize(("cell", "own_map"), [("", []), ("import sklearn", ["-"])])
def test_the_process_holds_only_its_own_channel_open(isolated, cell, own_map):
    pid, *kinds = isolated(
        cell,
        "import os, stat\nx = [os.getpid()]",
        "for n in range(256):\n    try: x.append(stat.filemode(os.fstat(n).st_mode)[0])\n"
        "    except OSError: pass",
    ).data
    assert sorted(kinds) == [*own_map, "c", "c", "c", "s"]
    assert pid != os.getpid() and not Path(f"/proc/{pid}").exists()


@pytest.mark.usefixtures("runner")
@pytest.mark.parametrize("code", ["os.truncate(file, 0)", "os.open(file, os.O_RDONLY | os.O_TRUNC)"])
def test_truncation_is_refused_under_the_first_landlock_version_too(tmp_path, code):
    (file := tmp_path / "course.toml").write_text("secret")
    (scratch := tmp_path / "scratch").mkdir()
    script = f"""
import os, pathlib, landlockpy._syscall
landlockpy._syscall.abi_version = lambda: 1
from blattwerk.grader.sandbox.guards import READ, Guards
guards, file = Guards(pathlib.Path({str(scratch)!r}), []), {str(file)!r}
guards.files.allow_path(os.path.dirname(file), READ)
guards.files.restrict()
CALLS
{code}
"""
    for calls, left in (("guards.calls.load()", "secret"), ("", "")):
        subprocess.run([sys.executable, "-c", script.replace("CALLS", calls)], capture_output=True)
        assert file.read_text() == left
