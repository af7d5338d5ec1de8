"""Following a derivation from its start, line by line."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from blattwerk.kinds import Match, Note
from blattwerk.kinds.working.steps import Step
from blattwerk.maths.calculus import Antiderivative
from blattwerk.maths.solutions.statements import systems
from blattwerk.maths.values import Value
from blattwerk.verdicts import NEEDS_A_PERSON

_ADDS_SOLUTIONS = Note("relations", "extra")


@dataclass
class Trace:
    right: list[Step] = field(default_factory=list)  # the steps that follow, and that do more than repeat
    broken: list[Step] = field(default_factory=list)
    first_break: Match | None = None
    doubt: Match | None = None  # why a person has to look
    is_imprecise: bool = False
    is_system: bool = False
    ends_right: bool = False  # whether the last line still says what the start does


def in_doubt(step: Step) -> Match:
    return Match("review", note=Note("working", "doubt", fields={"line": str(step.line)}))


def trace(steps: Sequence[Step], start: Value, written_start: Step | None) -> Trace:
    """Hold each step against the one before. After a slip, a return to the right way is no second slip."""
    found, previous = Trace(is_system=any(systems(start))), start
    seen = [written_start.outline] if written_start else []
    found.ends_right = steps[-1].follows(start).verdict in ("correct", "imprecise")
    for index, step in enumerate(steps):
        match = step.follows(previous)
        if match.verdict == "wrong" or (match.verdict in NEEDS_A_PERSON and previous is not start):
            match = _from_the_start(step, start) or match
        if match.verdict in NEEDS_A_PERSON or (match.verdict == "wrong" and _is_aside(steps, index)):
            found.doubt = in_doubt(step)
            break
        found.is_imprecise |= match.verdict == "imprecise"
        # Squaring adds solutions, which is sound if they are thrown out again.
        if match.verdict == "wrong" and not (match.note == _ADDS_SOLUTIONS and found.ends_right):
            found.broken.append(step)
            found.first_break = found.first_break or match
        elif not any(all(side in each for side in step.outline) for each in seen):
            found.right.append(step)
        seen.append(step.outline)
        # A plain term is quicker and safer to compare with than an integral of the same value.
        previous = step.claim if step.is_plain or match.verdict == "wrong" else previous
    return found


def _from_the_start(step: Step, start: Value) -> Match | None:
    """A line may go back to the start, or work with a part of a system."""
    back = step.follows(start)
    if back.note == _ADDS_SOLUTIONS and step.symbols and any(systems(start)):
        return Match("correct")
    return back if back.verdict != "wrong" else None


def _is_aside(steps: Sequence[Step], index: int) -> bool:
    """Whether a line is a true equation of its own, whose purpose is not known."""
    step = steps[index]
    is_last = not any(each.opens_chain for each in steps[index + 1 :])
    if is_last and not step.is_plain and not step.claim.has(Antiderivative):
        return False  # The task itself was copied wrongly.
    return (
        step.opens_line
        and index + 1 < len(steps)
        and steps[index + 1].follows(step.claim).verdict == "correct"
    )
