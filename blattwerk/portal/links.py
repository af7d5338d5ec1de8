"""Personal sign-in links. Each is derived from the site's key, so it stays the same until it is replaced."""

import hmac
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

import msgspec

from blattwerk.files import paths
from blattwerk.files.storage import read_record, write_record
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.groups import staff_names
from blattwerk.portal.site_lock import changing

FORMAT = 1
PORT = 8000
LOOPBACK = ("127.0.0.1", "localhost", "::1")

Role = Literal["student", "staff"]


@dataclass(frozen=True)
class Person:
    role: Role
    id: str  # the roster's id, or a name from `staff` in course.toml

    def __str__(self) -> str:
        return f"{self.role}:{self.id}"


class Links(msgspec.Struct):
    """site/links.json. `replaced` counts how often a person's link was withdrawn."""

    format: int
    key: str
    url: str = ""
    replaced: dict[str, int] = {}

    def token(self, person: Person) -> str:
        return self.signature("link", person)

    def link(self, person: Person) -> str:
        return f"{self.url}/enter/{self.token(person)}"

    def signature(self, purpose: str, person: Person) -> str:
        """128 bits that change when the person's link is replaced."""
        return self.derive(f"{purpose}\0{person}\0{self.replaced.get(str(person), 0)}")

    def derive(self, purpose: str) -> str:
        return hmac.digest(self.key.encode(), purpose.encode(), "sha256").hex()[:32]


@dataclass
class LocalUser:
    """The one person who may sign in under `review`. Their link is stored nowhere, and new with each start.

    The browser is opened with the `ticket`, which works once, since other users can read its command line.
    """

    name: str
    links: Links = field(default_factory=lambda: Links(FORMAT, secrets.token_hex(32)))
    ticket: str = field(default_factory=lambda: secrets.token_hex(16))

    @property
    def person(self) -> Person:
        return Person("staff", self.name)

    def redeem(self, ticket: str) -> Person | None:
        if not secrets.compare_digest(ticket.encode(errors="replace"), self.ticket.encode()):
            return None
        self.ticket = secrets.token_hex(16)
        return self.person


def people(course: Course) -> list[Person]:
    """Everyone who may sign in."""
    staff = [Person("staff", name) for name in staff_names(course.settings)]
    return [*(Person("student", student.id) for student in course.roster), *staff]


def read_links(root: Path) -> Links:
    repair = "Restore it from a backup, or remove it and send everyone a new link."
    return read_record(paths.site_links_file(root), Links, FORMAT, repair)


def update_links(root: Path, url: str = "", withdraw: Sequence[Person] = ()) -> Links:
    """Make the key if there is none yet, remember the site's address, and withdraw links."""
    path = paths.site_links_file(root)
    with changing(root):
        before = read_links(root) if path.exists() else None
        links = before or Links(FORMAT, secrets.token_hex(32))
        counts = {str(person): links.replaced.get(str(person), 0) + 1 for person in withdraw}
        links = Links(FORMAT, links.key, url or links.url, links.replaced | counts)
        if links != before:
            write_record(path, links)
    return links


def is_unprotected(url: str) -> bool:
    """Whether what is sent to this address crosses a network without TLS."""
    parts = urlsplit(url)
    return parts.scheme != "https" and parts.hostname not in LOOPBACK
