"""Dates and times as people and learning platforms write them."""

import re
from datetime import UTC, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from blattwerk.errors import BlattwerkError

_MONTH_NAMES = (
    "januar january jänner",
    "februar february",
    "märz maerz mrz march",
    "april",
    "mai may",
    "juni june",
    "juli july",
    "august",
    "september",
    "oktober october",
    "november",
    "dezember december",
)
MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for length in (3, 4, None)
}
# Without the names that stand for several large zones, such as CST and IST.
_HOURS_AHEAD = {
    "z": 0,
    "utc": 0,
    "gmt": 0,
    "wet": 0,
    "west": 1,
    "bst": 1,
    "eet": 2,
    "eest": 3,
    "msk": 3,
    "cet": 1,
    "mez": 1,
    "cest": 2,
    "mesz": 2,
    "jst": 9,
    "kst": 9,
    "aest": 10,
    "aedt": 11,
    "est": -5,
    "edt": -4,
    "cdt": -5,
    "mst": -7,
    "mdt": -6,
    "pst": -8,
    "pdt": -7,
}

_WEEKDAY = r"(?:(?:mo|di|mi|do|fr|sa|so|tu|we|th|su)[a-z]*\.?,? (?:den )?)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DATES = (
    r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
    r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
    rf"(?P<day>\d\d?)(?P<either>[-/])(?P<month>\d\d?)[-/]{_YEAR}",
    rf"(?P<day>\d\d?)(?:\.|st|nd|rd|th)?[ -]?(?P<month>[a-zä]+)\.?,?[ -]{_YEAR}",
    r"(?P<month>[a-zä]+)\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? (?P<year>\d{4})",
)
_CLOCK = (
    r"(?:(?:t|,? (?:um |at |- )?)(?P<hour>\d\d?)(?=[:.]\d| ?[ap]\.?m| uhr)"
    r"(?:[:.](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?)?"
    r"(?: ?(?P<half>[ap])\.?m\.?| uhr)?"
    r" ?(?P<zone>[a-z]{1,5})?(?P<offset>[+-]\d\d?(?::?\d\d)?)?)?"
)


def now() -> datetime:
    """Return the current time. All code calls it as `dates.now()`, so that a test can replace it."""
    return datetime.now(UTC)


def zone_shifts(time: datetime) -> list[timedelta]:
    """List the offsets that any time zone can have from this time's, whole hours and small ones first."""
    quarters = (timedelta(minutes=15 * n) - (time.utcoffset() or timedelta()) for n in range(-44, 57))
    return sorted(quarters, key=lambda shift: (bool(shift % timedelta(hours=1)), abs(shift)))


def time_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise BlattwerkError(f"'{name}' is not a time zone. Use a name such as Europe/Berlin.") from error


def parse_time(text: str, zone: str, *, end_of_day: bool = False) -> datetime:
    """Parse a date and time, local to `zone`. A date alone means the start of the day, or its end."""
    local = time_zone(zone)
    plain = " ".join(text[:200].casefold().split())
    for date in _DATES:
        if match := re.fullmatch(_WEEKDAY + date + _CLOCK, plain):
            try:
                return _moment(match.groupdict(""), local, end_of_day).astimezone(local)
            except (ValueError, OverflowError) as error:
                raise BlattwerkError(f"'{text}' {_advice(f'({error})')}") from error
    raise BlattwerkError(f"'{text[:80]}' {_advice('')}")


def stored_time(text: str, zone: str, *, end_of_day: bool = False) -> datetime:
    """Parse a time to a fixed UTC offset, as JSON stores it.

    Times with a named zone would sort wrongly in the hour when summer time ends.
    """
    return datetime.fromisoformat(parse_time(text, zone, end_of_day=end_of_day).isoformat())


def _advice(cause: str) -> str:
    return f"cannot be read as a date {cause}".strip() + ". Write it like 2027-01-15 23:59."


def _moment(found: dict[str, str], local: ZoneInfo, end_of_day: bool) -> datetime:
    year = int(found["year"]) + (2000 if len(found["year"]) == 2 else 0)
    month = int(found["month"]) if found["month"].isdigit() else MONTHS.get(found["month"], 0)
    day = int(found["day"])
    if found.get("either") and day <= 12 and day != month:
        if month <= 12:
            raise ValueError("it is ambiguous: day and month could be either way round")
        day, month = month, day
    start = datetime(year, month, day)
    if not found["hour"]:
        return datetime.combine(start, time(23, 59, 59) if end_of_day else time(), local)
    hour, minute, second = (int(found[part] or 0) for part in ("hour", "minute", "second"))
    if found["half"]:
        if not 1 <= hour <= 12:
            raise ValueError("with AM or PM the hour must be in 1..12")
        hour = hour % 12 + (12 if found["half"] == "p" else 0)
    if (hour, minute, second) == (24, 0, 0):
        start, hour = start + timedelta(days=1), 0
    moment = datetime.combine(start, time(hour, minute, second, int(found["fraction"].ljust(6, "0")[:6])))
    return moment.replace(tzinfo=_written_zone(found["zone"], found["offset"], moment, local))


def _written_zone(name: str, offset: str, moment: datetime, local: ZoneInfo) -> tzinfo:
    if offset and not _HOURS_AHEAD.get(name, name):
        digits = offset[1:].replace(":", "")
        hours, minutes = (digits[:-2], digits[-2:]) if len(digits) > 2 else (digits, "0")
        ahead = timedelta(hours=int(hours), minutes=int(minutes))
        return timezone(ahead if offset[0] == "+" else -ahead)
    if not offset and name in ("", (local.tzname(moment) or "").casefold()):
        return local
    if not offset and name in _HOURS_AHEAD:
        return timezone(timedelta(hours=_HOURS_AHEAD[name])) if _HOURS_AHEAD[name] else UTC
    raise ValueError(f"the time zone {name.upper()}{offset} is not known")
