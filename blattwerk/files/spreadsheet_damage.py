"""Recognising values that a spreadsheet has changed: fractions turned into dates, ids without their zeros."""

import re
from collections.abc import Callable, Iterable

from blattwerk.files.dates import MONTHS


def day_and_month(text: str) -> list[int]:
    """The day and month of a date such as `08. Mär`, sorted. Empty if the text is no date."""
    if match := re.fullmatch(r"\d{4}-(\d\d)-(\d\d)|(\d\d?)[./](\d\d?)[./](?:\d\d){1,2}", text):
        return sorted(int(number) for number in match.groups() if number)
    words = re.findall(r"\w+", text.casefold())
    months = [MONTHS[word] for word in words if word in MONTHS]
    days = [int(word) for word in words if re.fullmatch(r"\d\d?", word)]
    return sorted(months + days) if months and len(words) == 2 else []


def id_finder(ids: Iterable[str]) -> Callable[[str], str]:
    """Make a function that restores an id's letter case and leading zeros. It returns others as typed."""
    exact = {student.casefold(): student for student in ids}
    short: dict[str, list[str]] = {}
    for student in exact.values():
        if student.isdigit():
            short.setdefault(student.lstrip("0"), []).append(student)

    def find(typed: str) -> str:
        padded = short.get(typed.lstrip("0"), []) if typed else []
        return exact.get(typed.casefold()) or (padded[0] if len(padded) == 1 else typed)

    return find
