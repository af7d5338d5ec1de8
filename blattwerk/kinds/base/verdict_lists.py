"""Read a list that says of each option whether it holds: "A: wahr, B: falsch", "A ✓ B ✗", "[x] A [ ] B"."""

import re
from collections.abc import Sequence

from blattwerk.kinds.base.lettered_options import lettered
from blattwerk.reader.errors import MAX_CHARACTERS
from blattwerk.reader.phrases import DOUBT, REASON

_YES = r"wahr|richtig|korrekt|stimmt|ja|true|correct|right|yes|[wrt✓✔☑✅+1]"
_NO = r"falsch|stimmt nicht|nicht|nein|false|wrong|incorrect|no|[fo✗✘☐❌0-]"
_CROSS = "[x☒]"
# A reason runs up to the next entry. One that turns to another option in its own words stays, and is no list.
_REMARK = re.compile(
    rf",? (?i:{REASON.pattern})(?:(?!\b[A-Z]\b).)*?(?=[,;.\n]\s*\(?[A-Z]\b|\W*$)| \((?:[^\W\dA-Z]|\s){{4,}}\)"
)
_BOX = re.compile(r"\[([ xX✓]?)\] ?\(?([A-Z])\b\)?")
_ENTRY = re.compile(
    r"[\s,;.]*(?:und |and )?\(?(?P<letter>[A-Z])\)?(?![^\W\d])(?: ?[:=]| ist| is)? ?\(?"
    rf"(?i:(?P<no>{_NO})|(?P<yes>{_YES})|(?P<cross>{_CROSS}))(?!\w)\)?"
)


def held_options(text: str, keys: Sequence[str]) -> frozenset[str] | None:
    """The options that such a list calls true. None for any other text, or if it calls none true."""
    entries, options = _entries(text), dict(lettered(keys))
    if not all(entry["letter"] in options for entry in entries):
        return None
    # A cross ticks an option, unless other options have a tick.
    held = [entry for entry in entries if entry["yes"]] or [entry for entry in entries if entry["cross"]]
    return frozenset(options[entry["letter"]] for entry in held) or None


def _entries(text: str) -> list[re.Match[str]]:
    """The entries, if the text is nothing but two or more of them, each with a letter of its own."""
    if len(text) > MAX_CHARACTERS or DOUBT.search(text):
        return []
    text = _BOX.sub(lambda box: f"{box[2]} {box[1].strip() or '☐'}", _REMARK.sub("", text)).rstrip(" .\n")
    entries = list(_ENTRY.finditer(text))
    letters = {entry["letter"] for entry in entries}
    is_list = "".join(entry[0] for entry in entries) == text and 1 < len(letters) == len(entries)
    return entries if is_list else []
