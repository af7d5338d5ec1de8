"""How one run of `grade` is to mark."""

from dataclasses import dataclass


@dataclass(frozen=True)
class GradeOptions:
    solutions: bool = False
    unisolated: bool = False
    dry_run: bool = False
    early: bool = False  # solutions without waiting for the deadlines
    solutions_withheld: bool = False  # `grade` sets this while somebody may still hand in
    everyone: bool = False  # mark even those whose results still hold
