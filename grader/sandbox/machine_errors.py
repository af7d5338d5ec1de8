"""Tell an error that any Python would raise from one that the student's own machine may not have raised."""

import locale
import re
import traceback
from collections.abc import Mapping
from concurrent.futures import BrokenExecutor
from typing import Any

from IPython.core.error import StdinNotImplementedError, UsageError

from blattwerk.name_use import is_misspelt

_OF_THE_MACHINE = (
    *(ImportError, OSError, UnicodeError, locale.Error, BrokenExecutor, EOFError),
    *(StdinNotImplementedError, UsageError, Warning),
)
# What compiled code says where another version of Python or NumPy goes on.
_OF_A_VERSION = re.compile(
    r"keyword argument|0-dimensional|length-1 arrays|inhomogeneous|__format__|out of bounds for u?int"
    r"|Unable to avoid copy|can't start new thread|integer string conversion|has no len|too large to convert"
)
_NEWER_SYNTAX = re.compile(
    r"""\b[rR]?[fFtT][rR]?["']|^\s*(type \w|(def|class) \w+\[|except [\w.]+,|lazy )|^\s*[%!]"""
)
_BUILT_IN = (type(None), type(...), list, tuple, dict, set, str, range)


def is_local(error: BaseException, names: Mapping[str, Any]) -> bool:
    """Whether the error may come from this machine's files, locale, libraries or versions."""
    if isinstance(error, _OF_THE_MACHINE):
        return True
    if isinstance(error, SyntaxError):
        return "f-string" in str(error.msg) or bool(_NEWER_SYNTAX.search(error.text or ""))
    if isinstance(error, AttributeError):
        return not _is_slip(error, names)
    if isinstance(error, NameError | ZeroDivisionError | SystemExit | RecursionError):
        return False
    return bool(_OF_A_VERSION.search(str(error))) or _is_from_library(error, names)


def is_of_the_machine(error: BaseException | None) -> bool:
    """Whether a missing library or file, or one of the guards, is among an error's causes."""
    causes: list[BaseException] = []
    while error is not None and len(causes) < 20:
        causes.append(error)
        error = error.__cause__ or error.__context__
    kinds = (ImportError, OSError, MemoryError, locale.Error, BrokenExecutor, UsageError)
    return any(isinstance(cause, kinds) or _is_thread_limit(cause) for cause in causes)


def _is_thread_limit(error: BaseException) -> bool:
    return type(error) is RuntimeError and "start new thread" in str(error)


def _is_slip(error: AttributeError, names: Mapping[str, Any]) -> bool:
    """Whether the attribute is missing in every version: on a built-in or own type, or as a typo."""
    if error.name is None or not str(error).endswith(f"has no attribute '{error.name}'"):
        return False  # The library explains itself, as NumPy does for what it has removed.
    if isinstance(error.obj, _BUILT_IN) or type(error.obj).__module__ == names.get("__name__"):
        return True
    return any(is_misspelt(error.name, name) for name in dir(error.obj) if len(name) > 2)


def _is_from_library(error: BaseException, names: Mapping[str, Any]) -> bool:
    """Whether the error was raised inside a library, whose other versions might not raise it."""
    frames = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    if not frames or frames[-1].f_globals is names:
        return False
    library = str(frames[-1].f_globals.get("__name__")).partition(".")[0]
    return library not in ("blattwerk", "fractions", "IPython")
