"""sent/mail.jsonl: one line before each letter is handed to the server, and one with the server's answer."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

import msgspec

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.storage import append_lines
from blattwerk.grader.platforms.mail.letters import Letter

LetterState = Literal["sending", "sent", "failed"]


class LogLine(msgspec.Struct):
    time: datetime
    topic: str
    student: str
    fingerprint: str
    state: LetterState


class Log:
    def __init__(self, root: Path) -> None:
        self._path = paths.mail_log(root)
        self._last: dict[tuple[str, str], LogLine] = {}
        data = self._path.read_bytes() if self._path.exists() else b""
        for text in data.splitlines():
            with suppress(msgspec.DecodeError):  # A line that a crash cut off counts as not written.
                line = msgspec.json.decode(text, type=LogLine)
                self._last[line.topic, line.student] = line

    def state(self, letter: Letter) -> LetterState | Literal["new", "changed"]:
        """Return the letter's last logged state.

        `sending` means that a run ended before the server answered.
        """
        last = self._last.get((letter.topic, letter.student.id))
        if last is None:
            return "new"
        return last.state if last.fingerprint == letter.fingerprint or last.state == "failed" else "changed"

    def write(self, letter: Letter, state: LetterState) -> None:
        line = LogLine(datetime.now(UTC), letter.topic, letter.student.id, letter.fingerprint, state)
        append_lines(self._path, [msgspec.json.encode(line)])
        self._last[line.topic, line.student] = line


@contextmanager
def mail_log(root: Path) -> Iterator[Log]:
    """Open the log for one run. A second run at the same time would send everything twice."""
    from filelock import FileLock, Timeout

    path = paths.mail_log(root)
    path.parent.mkdir(exist_ok=True)
    try:
        held = FileLock(path.with_name(".mail.lock")).acquire(timeout=0)
    except Timeout as error:
        raise BlattwerkError("Another blattwerk mail is running in this course. Wait for it.") from error
    with held:
        yield Log(root)
