"""Which answer each TA has open, so that several who mark at once are led to different ones."""

from time import monotonic

from blattwerk.grader.status.answers import AnswerSlot

SECONDS = 300


class Presence:
    """It is only a hint: `AnswerSlot.seen` keeps decisions from overwriting others."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[str, str, float]] = {}

    def enter(self, user: str, slot: AnswerSlot) -> None:
        self._open[user] = slot.variable, slot.student, monotonic()

    def others(self, user: str, slot: AnswerSlot) -> list[str]:
        """The other TAs who opened this answer in the last minutes, and none since."""
        return [
            name
            for name, (variable, student, time) in list(self._open.items())
            if name != user and (variable, student) == (slot.variable, slot.student)
            if monotonic() - time < SECONDS
        ]
