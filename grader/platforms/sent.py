"""Which feedback may be sent, and sent/SHEET.json, which records the secret behind handed-out links."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated

import msgspec

from blattwerk.files import paths
from blattwerk.files.storage import read_record, write_record
from blattwerk.generator.course.settings import Sheet
from blattwerk.grader.results import Results

FORMAT = 1


@dataclass(frozen=True)
class Release:
    """A sheet's results, with whose feedback may be sent. `grading.current.release_of` builds it."""

    sheet: Sheet
    results: Results
    withheld: Mapping[str, str]  # by student, why their feedback page may not go out now
    record: Callable[[Iterable[str]], None]  # Call it with the students before their feedback leaves.


class Sent(msgspec.Struct):
    format: int = FORMAT
    feedback: dict[str, Annotated[datetime, msgspec.Meta(tz=True)]] = {}  # as 0.2.0 recorded `FeedbackSent`
    links: str = ""  # a hash of the secret that the handout's links were made from


def read_sent(root: Path, sheet: str) -> Sent:
    path = paths.sent_file(root, sheet)
    repair = "Restore it from a backup, or delete it to forget whose feedback has gone out."
    return read_record(path, Sent, FORMAT, repair) if path.exists() else Sent()


@contextmanager
def changing_sent(root: Path, sheet: str) -> Iterator[Sent]:
    """Read the record, and save it when the block ends. It has its own lock, so `grade` delays nobody."""
    from filelock import FileLock

    path = paths.sent_file(root, sheet)
    path.parent.mkdir(exist_ok=True)
    with FileLock(path.with_name(".lock")):
        yield (sent := read_sent(root, sheet))
        write_record(path, sent)
