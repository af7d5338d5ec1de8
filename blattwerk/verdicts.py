"""Verdicts, points and notes. They are here so that reading stored results needs no SymPy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

Verdict = Literal[
    "correct",
    "follow_through",
    "mistake",
    "imprecise",
    "wrong_form",
    "partial",
    "wrong",
    "blank",
    "unreadable",
    "review",
]
NEEDS_A_PERSON = ("unreadable", "review")


def hundredths(points: Fraction) -> Fraction:
    """Points as they are awarded everywhere: to the hundredth, a half rounded up."""
    above, below = points.as_integer_ratio()
    return points if 100 % below == 0 else Fraction((200 * above + below) // (2 * below), 100)


def points_text(value: Fraction | float, language: str) -> str:
    """Points as they are shown everywhere: 1,5 or 0.67."""
    return f"{float(value):.2f}".rstrip("0").rstrip(".").replace(".", "," if language == "de" else ".")


def cost_in_points(most: Fraction, share: Fraction) -> Fraction:
    """What a share of a part's maximum comes to."""
    return hundredths(most * min(share, Fraction(1)))


@dataclass(frozen=True)
class Cost:
    """What hints and failed checks take from one part, and how many there were."""

    share: Fraction = Fraction(0)  # of the part's maximum
    hints: int = 0
    checks: int = 0


@dataclass(frozen=True)
class Note:
    """A sentence for the student: `key` in texts/TOPIC.toml, with the fields that it has gaps for."""

    topic: str
    key: str
    cell: int | None = None
    detail: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)

    def __hash__(self) -> int:
        return hash((self.topic, self.key, self.cell, self.detail))

    @property
    def is_refusal(self) -> bool:
        """Whether no code at all could be run here."""
        return (self.topic, self.key) == ("marking", "not_run")
