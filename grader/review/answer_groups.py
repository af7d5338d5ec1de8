"""Grouping the answers that can share one decision.

With personal numbers, equal text is not enough: "4 oder 5" is near one student's truth and far from
another's, and "B" names another option for each. So the situation must be the same too.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from blattwerk.generator.issue.record import Issued
from blattwerk.grader.notebooks.answer_reader import MAX_SHOWN
from blattwerk.grader.results import PartResult
from blattwerk.grader.status.answers import AnswerSlot
from blattwerk.variables import prefix, prefix_of

MAX_GROUP = 100  # Each member's notebook is opened, to show every cell that is decided on.

_TEXT_NOTES = ("marking.text", "marking.letters", "marking.only_one", "marking.everything")


@dataclass(frozen=True)
class AnswerGroup:
    slots: tuple[AnswerSlot, ...]

    @property
    def first(self) -> AnswerSlot:
        return self.slots[0]


def place(slot: AnswerSlot) -> tuple[str, str]:
    """A sort key that puts similar answers side by side, and that no decision changes."""
    return " ".join(slot.part.answer[:200].casefold().split()), slot.student


def _rests_on_its_text(part: PartResult) -> bool:
    """Whether the answer's own text explains its mark. Otherwise the rest of the notebook matters."""
    if not part.note:
        return not part.reason  # Results of version 0.1 have a reason without its key.
    return part.note in _TEXT_NOTES or part.note.startswith(("unreadable.", "misses.", "slips."))


def grouped(slots: Iterable[AnswerSlot], issued: Issued) -> list[AnswerGroup]:
    """Group the answers to one part."""
    alike: dict[object, list[AnswerSlot]] = {}
    for slot in sorted(slots, key=place):
        alike.setdefault(_key(slot, issued), []).append(slot)
    groups = (
        AnswerGroup(tuple(members[start : start + MAX_GROUP]))
        for members in alike.values()
        for start in range(0, len(members), MAX_GROUP)
    )
    return sorted(groups, key=lambda group: place(group.first))


def _key(slot: AnswerSlot, issued: Issued) -> object:
    part, override = slot.part, slot.override
    if not _rests_on_its_text(part) or len(part.answer) >= MAX_SHOWN or slot.is_stale or not slot.result.file:
        return slot.student
    decision = override and (override.points, override.comment, override.meant)
    mark = (part.verdict, part.mistake, part.max_points, decision)
    return mark, part.answer.strip(), part.truth, _situation(slot, issued)


def _situation(slot: AnswerSlot, issued: Issued) -> object:
    """The numbers, the order of the options, and the earlier slips that an answer may follow from."""
    exercise = prefix_of(slot.variable)
    entry = next((id for id, known in issued.entries.items() if prefix(known.number) == exercise), "")
    holders = [slot.result.holder] if slot.result.holder else slot.team
    history = [stored for id in holders for stored in issued.students.get(id, {}).get(entry, ())]
    if len({stored.stamp for stored in history}) != 1:
        return slot.student  # Only the notebook says which of its variants it carries.
    slips = []
    for variable, part in slot.result.parts.items():
        if variable == slot.variable:
            break
        if prefix_of(variable) == exercise and part.verdict != "correct":
            slips.append((variable, part.answer))
    return history[0].edition, repr(history[0].given), repr(history[0].orders), tuple(slips)
