"""Run a student's cells in isolation, and get plain data back.

The grader's side is runner, dialogue, watch, launch and replies. The student's side is server,
guards, readable, kernel, shell, namespace and cells, which import only the recorder and `name_use`.
"""

from blattwerk.grader.sandbox.steps import (
    Call,
    CellOutcome,
    Failure,
    Run,
    Step,
    StepOutcome,
    StepValue,
    Take,
    Unavailable,
    WholeCell,
)
from blattwerk.maths.computed import Data, Exact

__all__ = [
    "Call",
    "CellOutcome",
    "Data",
    "Exact",
    "Failure",
    "Run",
    "Step",
    "StepOutcome",
    "StepValue",
    "Take",
    "Unavailable",
    "WholeCell",
]
