"""The help that a team has had with each part on the site, and what it costs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from blattwerk.generator.course.events import Event, HintShown
from blattwerk.generator.course.settings import Sheet
from blattwerk.verdicts import Cost


@dataclass(frozen=True)
class Assistance:
    """One team's hints for one part."""

    sheet: Sheet
    hints: tuple[HintShown, ...] = ()

    def cost(self) -> Cost:
        shares = [_price(hint.cost, self.sheet.hint_cost) for hint in self.hints]
        return Cost(sum(shares, Fraction(0)), len(self.hints))


def assistance(sheet: Sheet, events: Iterable[Event]) -> dict[str, Assistance]:
    """By variable, from the events about one team. Parts without any help are left out."""
    found = defaultdict[str, list[HintShown]](list)
    for event in events:
        if isinstance(event, HintShown):
            found[event.variable].append(event)
    return {variable: _of_part(sheet, own) for variable, own in found.items()}


def _of_part(sheet: Sheet, events: list[HintShown]) -> Assistance:
    # Two who later became a team may each have revealed the same hint.
    hints = {event.number: event for event in events}
    return Assistance(sheet, tuple(hints.values()))


def _price(named: float, today: float | None) -> Fraction:
    """Lowering a cost in the sheet holds for everyone, but nobody pays more than the page named."""
    return Fraction(str(min(named, today or 0)))
