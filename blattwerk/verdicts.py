"""What an answer can come to: its verdict and its points. Stored results are read with these alone."""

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
