"""Finding students by what a TA types: an id, an email address, or parts of a name in any spelling."""

import re
from collections.abc import Sequence

from anyascii import anyascii

from blattwerk.files.spreadsheet_damage import id_finder
from blattwerk.generator.course.roster import Student


def folded(text: str) -> str:
    """Fold a name, so that Müller, Mueller and MULLER are the same, and Łukasz is lukasz."""
    plain = re.sub(r"[^a-z0-9\s]", "", anyascii(text).lower())
    return re.sub(r"([aou])e", r"\1", plain)


class Search:
    def __init__(self, roster: Sequence[Student]) -> None:
        self._emails = {student.id: student.email.casefold() for student in roster}
        self._names = {
            student.id: folded(f"{student.id} {student.name} {student.team}") for student in roster
        }
        self._id = id_finder(self._names)

    def find(self, query: str) -> list[str]:
        """A whole id or address finds only its student. Otherwise each word must be part of the entry."""
        query = query.strip()
        if (id := self._id(query)) in self._names:
            return [id]
        if whole := [id for id, email in self._emails.items() if email and email == query.casefold()]:
            return whole
        words = [(folded(word), word.casefold()) for word in query.split()]
        return [
            id
            for id, name in self._names.items()
            if all(plain in name or typed in self._emails.get(id, "") for plain, typed in words)
        ]
