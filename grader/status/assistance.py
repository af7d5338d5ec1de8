"""The hints and checks that a team has had for each part on the site, and what they cost."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from blattwerk.generator.course.events import Checked, Event, HintShown
from blattwerk.generator.course.settings import Sheet
from blattwerk.verdicts import Cost

MOST_UNDECIDED = 10


@dataclass(frozen=True)
class Assistance:
    """One team's hints and checks for one part, oldest first."""

    sheet: Sheet
    hints: tuple[HintShown, ...] = ()
    checks: tuple[Checked, ...] = ()

    def with_numbers(self, stamp: str) -> "Assistance":
        """Without the checks that were made with other numbers, as before `generate --reissue`."""
        return replace(self, checks=tuple(check for check in self.checks if check.stamp == stamp))

    def most_checks(self, candidates: int) -> int:
        """A part with few possible answers gets so few checks that most of them stay untried."""
        return min(self.sheet.checks, (candidates - 1) // 2) if candidates else self.sheet.checks

    def checks_left(self, candidates: int) -> int:
        """A check that the marker leaves to a person is free. That too says something, so it has a limit."""
        undecided = sum(check.verdict == "review" for check in self.checks)
        used = len(self.checks) - undecided
        return max(0, self.most_checks(candidates) - used) if undecided < MOST_UNDECIDED else 0

    def check_of(self, answer: str, basis: Mapping[str, str]) -> Checked | None:
        """The check that this very answer has had, if what it rests on is unchanged in today's `basis`."""
        return next((check for check in self.checks_of(answer) if _still_holds(check, basis)), None)

    def checks_of(self, answer: str) -> list[Checked]:
        """Also those that no longer hold."""
        return [check for check in self.checks if _is_same(check.answer, answer)]

    def cost(self, right_answer: str = "") -> Cost:
        """A failed check of the `right_answer`, which has since earned all points, costs nothing.

        That happens when an exercise is mended, or an answer follows through from one that was not checked.
        """
        failed = (c for c in self.checks if c.is_failed and not _is_same(c.answer, right_answer))
        checks = [price for check in failed if (price := _price(check.cost, self.sheet.check_cost))]
        hints = [price for hint in self.hints if (price := _price(hint.cost, self.sheet.hint_cost))]
        return Cost(sum((*hints, *checks), Fraction(0)), len(hints), len(checks))


def assistance(sheet: Sheet, events: Iterable[Event]) -> dict[str, Assistance]:
    """By variable, from the events about one team. Parts without any help are left out."""
    found = defaultdict[str, list[HintShown | Checked]](list)
    for event in events:
        if isinstance(event, HintShown | Checked):
            found[event.variable].append(event)
    return {variable: _of_part(sheet, own) for variable, own in found.items()}


def _of_part(sheet: Sheet, events: list[HintShown | Checked]) -> Assistance:
    # Two who later became a team may each have revealed the same hint.
    hints = {event.number: event for event in events if isinstance(event, HintShown)}
    return Assistance(sheet, tuple(hints.values()), tuple(e for e in events if isinstance(e, Checked)))


def _price(named: float, today: float | None) -> Fraction:
    """Lowering a cost in the sheet holds for everyone, but nobody pays more than the page named."""
    return Fraction(str(min(named, today or 0)))


def _still_holds(check: Checked, basis: Mapping[str, str]) -> bool:
    return all(_is_same(text, basis.get(name, "")) for name, text in check.rests_on.items())


def _is_same(a: str, b: str) -> bool:
    """Spaces count only at the start of a line, as in code, and between words or numbers."""
    return _without_spaces(a) == _without_spaces(b)


def _without_spaces(text: str) -> str:
    single = re.sub(r"(?<=\S)[ \t]+", " ", text.strip())
    return re.sub(r"(?<=[^\w\s,.]) |(?<=\S) (?=[^\w,.])", "", single)
