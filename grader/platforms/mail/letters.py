"""The letters that `mail` sends, and how one becomes an email message."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from email.errors import MessageError
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid
from hashlib import sha256
from pathlib import Path

import idna

from blattwerk.generator.course.roster import Student
from blattwerk.grader.platforms.student_zips import Exported

_POLICY = SMTP.clone(cte_type="7bit")  # Not every server takes raw UTF-8.
_TYPES = {".pdf": "application/pdf", ".html": "text/html"}


@dataclass(frozen=True)
class Letter:
    """One message to one student. It is sent again only if its `version` or the address has changed.

    `topic` tells it from the student's other letters, as in `blatt1 feedback`. `body` is plain text.
    """

    student: Student
    topic: str
    version: str
    subject: str
    body: str
    attachments: Mapping[str, Path] = field(default_factory=dict)  # by the name that the student sees

    @property
    def fingerprint(self) -> str:
        """A hash of the version and the address. The log keeps only this, so it holds no link or mark."""
        return sha256(ascii((self.version, self.student.email.casefold())).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Mailing:
    """The letters to send, and a report on who gets none.

    `on_start` is called with the recipients' ids first.
    """

    letters: Sequence[Letter]
    report: Exported = field(default_factory=Exported)
    on_start: Callable[[list[str]], None] = lambda _: None


def address(text: str, name: str = "") -> Address | None:
    """Read one plain address such as `ada@example.org`. None for anything else, and for several."""
    user, _, domain = text.rpartition("@")
    with suppress(ValueError, IndexError, MessageError):
        if user.isascii() and user and all(domain.split(".")):
            return Address(" ".join(name.split()), addr_spec=f"{user}@{ascii_domain(domain)}")
    return None


def ascii_domain(domain: str) -> str:
    """A domain as DNS spells it. Python's own codec would turn uni-gießen.de into uni-giessen.de."""
    return domain if domain.isascii() else idna.encode(domain, uts46=True).decode()


def message(letter: Letter, sender: Address, recipient: Address) -> bytes:
    email = EmailMessage(_POLICY)
    email["From"], email["To"] = sender, recipient
    email["Subject"] = " ".join(letter.subject.split())
    email["Date"], email["Message-ID"] = formatdate(localtime=True), make_msgid(domain=sender.domain)
    email["Auto-Submitted"] = "auto-generated"
    email.set_content(letter.body)
    for name, path in letter.attachments.items():
        main, sub = _TYPES.get(path.suffix, "application/octet-stream").split("/")
        email.add_attachment(path.read_bytes(), main, sub, filename=name)
    return email.as_bytes()
