"""Telling the main line of a derivation of terms from what stands beside it.

A chain is a step with all that equals signs join to it. One that does not follow from the start may restate
the task, name a part of it, or work out such a part. Those are set aside. All others are slips.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise

import sympy

from blattwerk.kinds.working.steps import Step, have_same_value
from blattwerk.kinds.working.task import DerivationTask
from blattwerk.maths.calculus import Antiderivative, Binding
from blattwerk.reader.tree import operands, ungrouped
from blattwerk.verdicts import NEEDS_A_PERSON

_MAX_PARTS = 30  # of the start, with which a side calculation is compared
_OPERATORS = ("derivative", "prime", "integral", "limit", "sum", "product")

Chain = list[Step]


@dataclass
class Placed:
    main: list[Step] = field(default_factory=list)
    unplaced: Step | None = None  # the first line that is no step, and may be a slip all the same


def place(steps: Sequence[Step], task: DerivationTask) -> Placed:
    estimated = (step for step in steps if step.claim.has(Binding))
    if undecided := next((e for e in estimated if e.follows(task.claim).verdict in NEEDS_A_PERSON), None):
        return Placed([undecided])  # A person has to look anyway, and further estimates only take time.
    chains = list(_chains(steps, task))
    is_right = [_follows(chain[0], task) for chain in chains]
    labels = {
        chain[0].label.text for chain, right in zip(chains, is_right, strict=True) if right and chain[0].label
    }
    last = chains[-1][0].label
    if last and not (any(is_right) and last.is_used):
        labels.add(last.text)
    found = Placed()
    for chain, right in zip(chains, is_right, strict=True):
        first = chain[0]
        if right or (first.label.text in labels if first.label else chain is chains[-1]):
            found.main += chain
        elif first.label or _concerns_the_task(chain, task):
            is_named = bool(labels and first.label and first.label.is_short)
            if not (_is_true(chain) and (is_named or _has_a_use(first, task))):
                found.unplaced = found.unplaced or first
        else:
            found.main += chain
            # A bare term before the labelled main line, or a bare part of the task, may be a note.
            if (labels and found.main[0] is first) or _is_part(first, task):
                found.unplaced = found.unplaced or first
    if not found.main:
        return Placed(list(steps))
    # In ∫ x dx = x²/2 = 1/2, the bounds were left out, and the work may be right.
    found.unplaced = found.unplaced or next((e for e in found.main[:-1] if _is_shorthand(e, task)), None)
    return found


def _chains(steps: Sequence[Step], task: DerivationTask) -> Iterator[Chain]:
    """After a side calculation, a line that starts with = may take up the main line again."""
    chain, has_begun = [steps[0]], False
    for before, step in pairwise(steps):
        is_resumed = (
            has_begun and step.line != before.line and _follows(step, task) and not _follows(chain[0], task)
        )
        if step.opens_chain or is_resumed:
            has_begun = has_begun or _follows(chain[0], task)
            yield chain
            chain = []
        chain.append(step)
    yield chain


def _follows(step: Step, task: DerivationTask) -> bool:
    return step.follows(task.claim).verdict in ("correct", "imprecise")


def _is_shorthand(step: Step, task: DerivationTask) -> bool:
    return bool(task.preparations) and not _follows(step, task) and task.is_preparation(step.claim)


def _concerns_the_task(chain: Chain, task: DerivationTask) -> bool:
    """Whether a chain without a label restates the task, or works out a part of it."""
    first = chain[0]
    if task.is_preparation(first.claim):
        return True
    is_operator = bool(operands(ungrouped(first.trees[0]), *_OPERATORS))
    return len(chain) > 1 and first.opens_line and (is_operator or _is_part(first, task))


def _has_a_use(first: Step, task: DerivationTask) -> bool:
    return not first.label or first.label.is_used or task.is_preparation(first.claim) or _is_part(first, task)


def _is_part(step: Step, task: DerivationTask) -> bool:
    whole = task.preparations[0] if task.preparations else task.start
    parts = (each for each in sympy.preorder_traversal(whole) if isinstance(each, sympy.Expr) and each.args)
    return not step.claim.has(Antiderivative) and any(
        have_same_value(step.claim, part) for part in islice(parts, _MAX_PARTS)
    )


def _is_true(chain: Chain) -> bool:
    """Whether its members are equal, and equal to what its label means by an earlier definition."""
    stated = chain[0].label and chain[0].label.value
    claims = [chain[0].claim if stated is None else stated, *(step.claim for step in chain[:-1])]
    pairs = zip(chain, claims, strict=True)
    return all(
        step.claim is claim or step.follows(claim).verdict in ("correct", "imprecise")
        for step, claim in pairs
    )
