"""An override: the points that a person gave to one answer."""

import re
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING
from unicodedata import normalize

from blattwerk.errors import BlattwerkError
from blattwerk.files.spreadsheet_damage import day_and_month

if TYPE_CHECKING:
    from blattwerk.generator.model.exercise import Part

OverrideKey = tuple[str, str]  # student, variable


@dataclass(frozen=True)
class Override:
    student: str
    variable: str
    points: Fraction
    comment: str = ""
    answer: str | None = None  # the answer that was judged; None in a row typed without one
    meant: str = ""  # the value that later parts follow through from, in place of the answer
    by: str = field(default="", compare=False, repr=False)  # who decided; no mark depends on it
    when: str = field(default="", compare=False, repr=False)  # as the table has it

    def is_about(self, answer: str) -> bool:
        """Whether `answer` is the one that was judged. A spreadsheet may have turned 8/3 into a date."""
        if self.answer is None or normalize("NFC", self.answer).split() == normalize("NFC", answer).split():
            return True
        fraction = re.fullmatch(r"(\d\d?) ?[/.] ?(\d\d?)", answer.strip())
        return bool(fraction and sorted(map(int, fraction.groups())) == day_and_month(self.answer))


def check_meant(part: "Part", meant: str) -> None:
    """Refuse a `meant` that the part cannot read as one value."""
    from blattwerk.kinds import Answer, Unreadable  # with SymPy, which reading the status does without

    if not part.kind.is_mathematical:
        raise BlattwerkError("Only a number or a formula can be given as what the student meant.")
    try:
        reading = part.kind.read(Answer(meant))
    except Unreadable:
        reading = None
    if reading is None:
        raise BlattwerkError(f"'{meant[:40]}' cannot be read as one value. Write it like 4,5 or sigma^2/k.")
