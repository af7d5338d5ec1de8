"""Running a student's cells in isolation and getting plain data back."""

from grader.running.steps import Call, Data, Exact, Failure, Outcome, Run, Step, Take, Unavailable, Value

__all__ = ["Call", "Data", "Exact", "Failure", "Outcome", "Run", "Step", "Take", "Unavailable", "Value"]
