"""Confine a student's process: Landlock limits its files, and seccomp its system calls."""

import errno
import fcntl
import os
import socket
import sys
import termios
from contextlib import suppress
from pathlib import Path

import seccompy
from landlockpy import AccessFS, Ruleset
from seccompy import Action, ArgCmp, CmpOp, Filter

from blattwerk.grader.sandbox.readable_paths import import_folders, readable
from blattwerk.grader.sandbox.steps import Unavailable

READ = AccessFS.READ_FILE | AccessFS.READ_DIR
WRITE = AccessFS.WRITE_FILE | AccessFS.TRUNCATE
ARRANGE = AccessFS.MAKE_REG | AccessFS.MAKE_DIR | AccessFS.REMOVE_FILE | AccessFS.REMOVE_DIR | AccessFS.REFER
CLONE_THREAD = 0x10000
OWN_MAP = Path("/proc/self/maps")

# Each of these acts on the process itself, on a file that it has open, or on a path that Landlock checks.
HARMLESS = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 ftruncate fsync fdatasync flock
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir umask mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2
    brk mmap munmap mremap mprotect madvise msync
    futex set_robust_list rseq sched_yield sched_getaffinity getcpu exit exit_group restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack alarm setitimer getitimer pause
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    getpid getppid gettid getuid geteuid getgid getegid uname sysinfo getrandom getrlimit
    pipe pipe2 eventfd2 poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    getsockname sendto recvfrom
"""
# Not F_SETOWN, which sends signals, nor F_SETLEASE, which blocks other processes.
FCNTL = ("F_DUPFD", "F_DUPFD_CLOEXEC", "F_GETFD", "F_SETFD", "F_GETFL", "F_SETFL", "F_GETLK", "F_SETLK")


class Guards:
    """The Landlock and seccomp rules. The server builds them once, and each fork applies them to itself."""

    def __init__(self, scratch: Path, private: list[Path]) -> None:
        imports = import_folders(sys.path)
        libraries = readable(imports, Path(sys.base_prefix), private)
        self.rules = [
            *((folder, AccessFS.READ_DIR) for folder in imports),
            *((path, READ if path.is_dir() else AccessFS.READ_FILE) for path in libraries),
            (Path(os.devnull), AccessFS.READ_FILE | WRITE),
            (scratch, READ | WRITE | ARRANGE),
        ]
        self.files = _ruleset(self.rules)
        if not seccompy.supported():  # Asking also finds libc, which each process would search for anew.
            raise Unavailable("This kernel has no seccomp filters.")
        self.calls = _system_calls()
        _ = self.calls.program  # Compiled here rather than in each process.

    def confine(self) -> None:
        # With the server's ruleset still open, one notebook could add rules for the next.
        with self.files:
            if "threadpoolctl" in sys.modules:
                # scikit-learn reads the process's own map, which takes a slower ruleset of its own.
                # The rule holds only while the file stays open.
                os.open(OWN_MAP, os.O_PATH)
                with _ruleset([*self.rules, (OWN_MAP, AccessFS.READ_FILE)]) as own:
                    own.restrict()
            else:
                self.files.restrict()
        self.calls.load()
        # An unusual installation must not look like an error in every student's imports.
        for library in sys.modules.keys() & {"numpy", "sympy"}:
            try:
                os.close(os.open(str(sys.modules[library].__file__), os.O_RDONLY))
            except PermissionError as error:
                raise Unavailable(
                    f"{error.filename} lies outside site-packages. Install into a plain virtual environment."
                ) from error


def _ruleset(rules: list[tuple[Path, AccessFS]]) -> Ruleset:
    try:
        files = Ruleset()
    except OSError as error:
        raise Unavailable("This kernel has no Landlock (Linux 5.13 or later, switched on).") from error
    for path, access in rules:
        with suppress(FileNotFoundError):  # A package was removed meanwhile.
            files.allow_path(path, access)
    return files


def _system_calls() -> Filter:
    calls = Filter(default=Action.ERRNO | errno.EPERM)

    def allow(name: str, *conditions: ArgCmp) -> None:
        with suppress(ValueError):  # ARM lacks the older calls.
            calls.allow(seccompy.syscall_nr(name), args=conditions)

    def bits(index: int, mask: int, value: int) -> ArgCmp:
        return ArgCmp(index, CmpOp.MASKED_EQ, value, mask)

    for name in HARMLESS.split():
        allow(name)
    # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
    for name, flags in (("open", 1), ("openat", 2)):
        allow(name, bits(flags, os.O_TRUNC, 0))
        allow(name, bits(flags, os.O_ACCMODE, os.O_WRONLY))
        allow(name, bits(flags, os.O_ACCMODE, os.O_RDWR))
    # Threads, but no processes. A filter cannot see clone3's flags; without it, libc uses clone.
    allow("clone", bits(0, CLONE_THREAD, CLONE_THREAD))
    calls.errno("clone3", errno.ENOSYS)
    # asyncio needs a connected pair. A datagram pair could also send to other sockets.
    allow("socketpair", ArgCmp(0, CmpOp.EQ, socket.AF_UNIX), bits(1, 0xF, socket.SOCK_STREAM))
    allow("prlimit64", ArgCmp(0, CmpOp.EQ, 0), ArgCmp(2, CmpOp.EQ, 0))
    for name in FCNTL:
        allow("fcntl", ArgCmp(1, CmpOp.EQ, getattr(fcntl, name)))
    for request in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        allow("ioctl", ArgCmp(1, CmpOp.EQ, request))
    calls.errno("ioctl", errno.ENOTTY)
    return calls
