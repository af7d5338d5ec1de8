"""issued/SHEET.json: the record of which numbers each student was given."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.storage import read_record, write_file
from blattwerk.generator.course.settings import Entry, Sheet

T = TypeVar("T")
FORMAT = 1


class Edition(Struct, omit_defaults=True):
    """An entry as it stood when variants were drawn. --reissue adds another."""

    use: str
    options: dict[str, Any]
    pinned: dict[str, Any]
    givens: list[str]
    variables: dict[str, str]  # by part
    dropped: list[str] = []  # parts, givens and options that the exercise has lost since, and not by a rename
    added: list[str] = []  # the variables of parts that it has gained since, which a notebook may lack


class IssuedEntry(Struct, omit_defaults=True):
    number: int  # the N of qN_…; never changed and never used again
    editions: list[Edition]
    subject: str = ""  # the folder that its pool names


_EMPTY = msgspec.Raw(b"{}")
_ORDERS = msgspec.json.Decoder(dict[str, tuple[str, ...]])


class StoredVariant(Struct, omit_defaults=True, gc=False):
    """One variant. Its givens and the orders of its options are left as JSON, which takes far less memory."""

    edition: int
    stamp: str
    packed: msgspec.Raw = msgspec.field(name="given")
    packed_orders: msgspec.Raw = msgspec.field(name="orders", default=_EMPTY)

    def __post_init__(self) -> None:
        if bytes(self.packed)[:1] != b"{" or bytes(self.packed_orders)[:1] != b"{":
            raise ValueError("`given` and `orders` must be objects")
        if self.packed_orders == _EMPTY:
            self.packed_orders = _EMPTY  # Only this very object is left out of the file.

    @property
    def orders(self) -> dict[str, tuple[str, ...]]:
        try:
            return _ORDERS.decode(self.packed_orders)
        except msgspec.ValidationError as error:
            raise BlattwerkError(
                f"The record of {self.stamp} in issued/ is damaged ({error}). Restore it from a backup."
            ) from error

    @property
    def given(self) -> dict[str, Any]:
        return msgspec.json.decode(self.packed, type=dict[str, Any])


def pack(values: Mapping[str, Any]) -> msgspec.Raw:
    # Copied, since the encoder leaves room to spare.
    return msgspec.Raw(bytes(memoryview(msgspec.json.encode(values)))) if values else _EMPTY


# One student's variants by entry id. The last of each list is the current one.
Record = dict[str, list[StoredVariant]]


class Member(Struct, gc=False):
    team: str
    name: str


class Issued(Struct):
    format: int = FORMAT
    entries: dict[str, IssuedEntry] = {}
    students: dict[str, Record] = {}
    teams: dict[str, Member] = {}  # by student, on a team sheet

    def stamps(self) -> dict[str, tuple[str, ...]]:
        """Who was given each variant: one student, or the members of a team."""
        owners: dict[str, tuple[str, ...]] = {}
        for student, record in self.students.items():
            for stored in (stored for history in record.values() for stored in history):
                owners[stored.stamp] = (*owners.get(stored.stamp, ()), student)
        return owners


def in_own_order(sheet: Sheet, exercises: Iterable[T], stamp: Callable[[T], str]) -> list[T]:
    """Put a student's exercises into the order of their own sheet. Only `shuffle` changes it.

    They are sorted by the random part of their stamps, so team mates and all formats get the same order.
    """
    return (
        sorted(exercises, key=lambda each: stamp(each).partition("-")[2]) if sheet.shuffle else [*exercises]
    )


def own_entries(sheet: Sheet, record: Record) -> list[Entry]:
    """The entries that a student was issued, in the order of their sheet."""
    entries = (entry for entry in sheet.entries if entry.id in record)
    return in_own_order(sheet, entries, lambda entry: record[entry.id][-1].stamp)


def read_issued(root: Path, sheet: str) -> Issued | None:
    path = paths.issued_file(root, sheet)
    return read_record(path, Issued, FORMAT, "Restore it from a backup.") if path.exists() else None


def write_issued(root: Path, sheet: str, issued: Issued) -> None:
    # One line per student keeps the file small and its history readable under version control.
    encode = msgspec.json.encode

    def table(name: bytes, rows: Mapping[str, object]) -> Iterator[bytes]:
        yield b',\n"%s": {\n' % name
        for place, id in enumerate(sorted(rows)):
            yield b"%s%s: %s" % (b",\n" if place else b"", encode(id), encode(rows[id]))
        yield b"\n}"

    start = b'{"format": %d,\n"entries": %s' % (FORMAT, msgspec.json.format(encode(issued.entries)))
    data = chain([start], table(b"students", issued.students), table(b"teams", issued.teams), [b"}\n"])
    write_file(paths.issued_file(root, sheet), data, durable=True)


def require_issued(root: Path, sheet: str) -> Issued:
    if issued := read_issued(root, sheet):
        return issued
    raise BlattwerkError(
        f"{paths.label(paths.issued_file, sheet)} is missing, so nobody's numbers are known. If this sheet "
        f"was handed out, restore that file from a backup. If not, run: blattwerk generate {sheet}"
    )
