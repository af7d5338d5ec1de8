"""Reads the lines that a student's process sends. Its code can write any bytes there."""

import json
from collections.abc import Set
from dataclasses import dataclass
from typing import get_args

from blattwerk.grader.sandbox.steps import CellOutcome, Failure, FailureKind, StepOutcome, StepValue
from blattwerk.maths.computed import decode

MAX_DETAIL = 300
MAX_STDERR = 2000


@dataclass(frozen=True)
class NextStatement:
    """The statement that the process is about to run. It gets the blame if the process dies."""

    statement: int
    cell: int | None


def read(line: bytes, cells: Set[int]) -> NextStatement | StepOutcome | CellOutcome | FailureKind:
    """Decode one reply. A string says why the process must end; anything malformed gives "crash"."""
    try:
        match json.loads(line):
            case ["at", int(statement), int() | None as cell] if cell is None or cell in cells:
                return NextStatement(statement, cell)
            case ["value", data]:
                return StepValue(decode(data))
            case ["printed", data]:
                return StepValue(decode(data), is_printed=True)
            case ["failure", kind, int() | None as cell, str(detail), bool(is_local)] if kind in get_args(
                FailureKind
            ):
                return Failure(
                    kind, cell if cell in cells else None, printable(detail[:MAX_DETAIL]), is_local
                )
            case ["cell", str(error), bool(is_local), int(at), str(stderr), str(shown), bool(skipped)]:
                failure = Failure("error", None, printable(error[:MAX_DETAIL]), is_local) if error else None
                return CellOutcome(failure, at, stderr[:MAX_STDERR], shown[:MAX_DETAIL], skipped)
            case ["end", "memory"]:
                return "memory"
            case ["end", "output"]:
                return "output"
    except (ValueError, RecursionError):
        pass
    return "crash"


def printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
