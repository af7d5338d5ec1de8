"""What students have typed into the page: site/drafts/SHEET/ID.jsonl.

A save appends one line to the file of each team member, which is far cheaper than replacing a file, and a
line that is cut off loses no other. Each entry names its team, so a student who changes teams neither takes
the old draft along nor takes it away. Of two entries for a part, the higher version counts, whatever the
clock said.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from pathlib import Path

import msgspec
from msgspec.structs import replace

from blattwerk.files import paths
from blattwerk.files.storage import write_file
from blattwerk.generator.course.roster import Student

FORMAT = 2
COMPACT_BYTES = 16_000


class Rival(msgspec.Struct, frozen=True):
    """Other values for a part, which could not be merged. They are shown until somebody chooses."""

    values: tuple[str, ...]
    student: str
    page: str = ""


class UploadedAnswer(msgspec.Struct, frozen=True):
    """What an uploaded notebook holds for a part."""

    code: str  # the receipt's
    stamps: str
    text: str  # the answer that the fields give for it; empty if they cannot hold it
    source: str  # as it is written in the notebook
    result: str  # the value that it saved, if the fields cannot hold that


class DraftEntry(msgspec.Struct, frozen=True, omit_defaults=True):
    """One part: what its fields hold, the answer that they give, and which numbers the page showed.

    Format 1 had only the first five fields.
    """

    values: tuple[str, ...]
    text: str
    stamps: str
    time: datetime
    student: str
    version: int = 0  # counts the saves of the whole draft
    team: str = ""
    members: tuple[str, ...] = ()
    hand_ins: int | None = None  # how many the team had made by then
    handed_in: str = ""  # the text that the last of those held
    rivals: tuple[Rival, ...] = ()
    uploaded: UploadedAnswer | None = None
    # The open page that saved it, that page's count of edits, and what it sent, if that had to be merged.
    page: str = ""
    edit: int = 0
    sent: tuple[str, ...] | None = None

    @property
    def is_as_uploaded(self) -> bool:
        return self.uploaded is not None and self.uploaded.text == self.text

    def is_unsent(self, hand_ins: Sequence[datetime]) -> bool:
        """Whether the team's hand-ins, given by their times, lack this entry."""
        if self.hand_ins is None:
            return all(self.time > time for time in hand_ins) and bool(self.text or hand_ins)
        return self.hand_ins >= len(hand_ins) and self.text != self.handed_in


Draft = dict[str, DraftEntry]  # by variable, in the order in which they were saved


class _Line(msgspec.Struct):
    format: int
    entries: Draft


_DECODER = msgspec.json.Decoder(_Line)


def read_draft(root: Path, sheet: str, team: Sequence[Student]) -> Draft:
    """The team's draft. A team without one takes over those of former teams that are now wholly in it."""
    ids = {member.id for member in team}
    found = [pair for member in team for pair in _read(_path(root, sheet, member.id))]
    own = [(variable, entry) for variable, entry in found if entry.version and entry.team == team[0].team]
    former = [(variable, entry) for variable, entry in found if ids.issuperset(entry.members)]
    return _latest(own or former)


def version_of(draft: Draft) -> int:
    return max((entry.version for entry in draft.values()), default=0)


def last_unsent(draft: Draft, hand_ins: Sequence[datetime]) -> DraftEntry | None:
    """The last change that is in none of the team's hand-ins, given by their times. It dates the draft."""
    if not any(entry.text or entry.uploaded for entry in draft.values()):
        return None
    unsent = (entry for entry in draft.values() if entry.is_unsent(hand_ins))
    return max(unsent, key=lambda entry: entry.time, default=None)


def save_draft(root: Path, sheet: str, team: Sequence[Student], draft: Draft, changes: Draft) -> Draft:
    """Store the changes to `draft` as its next version, and return the result. Hold the team's lock."""
    name, members, version = team[0].team, tuple(member.id for member in team), version_of(draft) + 1
    # Entries from before the team was formed or changed are written again, so that each member has all.
    carried = {key: entry for key, entry in draft.items() if (entry.team, entry.members) != (name, members)}
    written = {
        variable: replace(entry, version=version, team=name, members=members)
        for variable, entry in (carried | changes).items()
    }
    for member in members:
        _append(_path(root, sheet, member), written)
    return _latest((draft | written).items())


def drafting(root: Path, sheet: str) -> set[str]:
    """The students who have, or once had, a draft."""
    return {path.stem for path in paths.drafts_folder(root, sheet).glob("*.jsonl")}


def _latest(entries: Iterable[tuple[str, DraftEntry]]) -> Draft:
    """Each part's last entry, with the last saved part last. Times only order format 1."""
    draft: Draft = {}
    for variable, entry in sorted(entries, key=lambda pair: (pair[1].version, pair[1].time)):
        draft.pop(variable, None)
        draft[variable] = entry
    return draft


def _path(root: Path, sheet: str, student: str) -> Path:
    return paths.drafts_folder(root, sheet) / f"{student}.jsonl"


def _append(path: Path, entries: Draft) -> None:
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(_line(entries))
        size = file.tell()
    if size > COMPACT_BYTES and 2 * len(compact := _compacted(path)) < size:
        write_file(path, compact, durable=True)


def _compacted(path: Path) -> bytes:
    """One line for each team that the student has been in."""
    teams: dict[str, list[tuple[str, DraftEntry]]] = {}
    for variable, entry in _read(path):
        teams.setdefault(entry.team, []).append((variable, entry))
    return b"".join(_line(_latest(entries)) for entries in teams.values())


def _line(entries: Mapping[str, DraftEntry]) -> bytes:
    return b"\n" + msgspec.json.encode(_Line(FORMAT, dict(entries)))


def _read(path: Path) -> Iterator[tuple[str, DraftEntry]]:
    try:
        lines = path.read_bytes().split(b"\n")
    except FileNotFoundError:
        return
    for line in filter(None, lines):
        try:
            yield from _DECODER.decode(line).entries.items()
        except (msgspec.DecodeError, UnicodeError):  # It was cut off, and its page sends it again.
            continue
