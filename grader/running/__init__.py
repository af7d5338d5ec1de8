"""Running a student's cells in isolation and getting plain data back.

The grader's side is runner, dialogue, watch, launch and replies. The student's side is server,
guards, readable, kernel, shell, notebook, bindings and plain; it never imports the rest of Blattwerk.
"""

from grader.running.runner import Runner
from grader.running.steps import Call, Data, Exact, Failure, Outcome, Run, Step, Take, Unavailable, Value

__all__ = [
    "Call",
    "Data",
    "Exact",
    "Failure",
    "Outcome",
    "Run",
    "Runner",
    "Step",
    "Take",
    "Unavailable",
    "Value",
]
