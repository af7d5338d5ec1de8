"""Which student of the roster a name, login or number stands for."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from blattwerk.files.spreadsheet_damage import id_finder
from blattwerk.generator.course.roster import Student
from blattwerk.grader.platforms.accounts import Listing, Participant, Uploader

_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_STROKES = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"})
_BLIND = re.compile(r"(participant|teilnehmer\w{0,3}|anon|defaultgroup|standardgruppe)\d*")
_MAX_WORDS = 8


def _spellings(name: str) -> set[tuple[str, ...]]:
    """A name's words as platforms reduce them: Müller as mueller, muller and mller."""
    lower = unicodedata.normalize("NFC", name).lower()
    forms = {lower}
    if not lower.isascii():
        forms = {lower.translate(_SPELT_OUT), lower, lower.encode("ascii", "ignore").decode()}
        forms = {unicodedata.normalize("NFKD", form.casefold().translate(_STROKES)) for form in forms}
        forms = {re.sub(r"[\u0300-\u036f]", "", form) for form in forms}
    return {words for form in forms if (words := tuple(re.findall(r"[^\W_]+", form)))}


def _orders(words: tuple[str, ...]) -> set[str]:
    return {"".join(words[at:] + words[:at]) for at in range(min(len(words), _MAX_WORDS))}


class People:
    """Indexes over the roster, so that each look-up takes the same time in any size of class."""

    def __init__(
        self, students: Sequence[Student], participants: Iterable[Participant] = (), *, teams: bool = False
    ) -> None:
        self.students = {student.id: student for student in students}
        self._find = id_finder(self.students)
        rows = list(participants)
        self.listing = Listing(rows)
        self._index, members = defaultdict[object, list[str]](list), defaultdict[str, list[str]](list)
        for s in students:
            keys = {"email": s.email, "mailbox": s.email.partition("@")[0], "lms": s.lms_id, "login": s.login}
            for kind, key in keys.items():
                if key:
                    self._index[kind, key.casefold()].append(s.id)
            if teams and s.team:
                members[s.team].append(s.id)
        self._teams = {student: team for team in map(tuple, members.values()) for student in team}
        self._taken = {(person.system, self._identified(person)) for person in rows}

    @cached_property
    def _names(self) -> dict[str, set[str]]:
        """The students by each spelling of their name or team.

        Moodle lists several groups with commas between.
        """
        index = defaultdict[str, set[str]](set)
        for s in self.students.values():
            names = {s.name, s.team, *s.team.split(", ")} if s.id in self._teams else {s.name}
            for key in (key for name in names for words in _spellings(name) for key in _orders(words)):
                index[key].add(s.id)
        return index

    def team(self, student: str) -> tuple[str, ...]:
        """Those who share this student's mark."""
        return self._teams.get(student, (student,))

    def with_id(self, text: str) -> tuple[str, ...]:
        return (student,) if (student := self._find(text)) in self.students else ()

    def _with(self, kind: str, key: str) -> tuple[str, ...]:
        return tuple(self._index.get((kind, key.casefold()), ()))

    def _with_login(self, login: str) -> tuple[str, ...]:
        return self.with_id(login) or self._with("login", login) or self._with("email", login)

    def named(self, name: str) -> tuple[str, ...]:
        keys = {"".join(words) for words in _spellings(name)}
        return tuple(sorted({found for key in keys for found in self._names.get(key, ())}))

    def _identified(self, person: Participant) -> tuple[str, ...]:
        by_id = tuple(dict.fromkeys(found for text in person.ids for found in self._with_login(text)))
        by_email = self._with("email", person.email) or self.with_id(person.email)
        if person.system == "canvas":
            return self._with("lms", person.number) or by_id or by_email
        return tuple(student for student in by_id if student in by_email) or by_id + by_email

    def of_participant(self, person: Participant) -> tuple[str, ...]:
        """Match a row by id or email, or else by name. Returns one student, several namesakes, or nobody."""
        if found := self._identified(person):
            return found
        moodle = person.system == "moodle"
        named = self._in_moodle(person.name, person.number) if moodle else self.named(person.name)
        return tuple(student for student in named if (person.system, (student,)) not in self._taken)

    def of_uploader(self, uploader: Uploader) -> tuple[str, ...]:
        """One student, namesakes, the members of a group, or nobody."""
        listed = (student for row in self.listing.rows(uploader) for student in self.of_participant(row))
        if found := tuple(dict.fromkeys(listed)):
            return found
        match uploader.system:
            case "moodle":
                return self._in_moodle(uploader.name, uploader.number)
            case "canvas":
                return self._in_canvas(uploader)
            case "ilias":
                return self._in_ilias(uploader)
        login = uploader.login
        return (self._with_login(login) or self._with("lms", login)) if login else self.named(uploader.name)

    def _in_canvas(self, uploader: Uploader) -> tuple[str, ...]:
        by_name, by_number = self.named(uploader.name), self._with("lms", uploader.number)
        return tuple(student for student in by_number if student in by_name or uploader.certain) or by_name

    def _in_ilias(self, uploader: Uploader) -> tuple[str, ...]:
        """Both the name and the login can hold underscores, so the border between them is unknown."""
        by_number = self._with("lms", uploader.number)
        words = uploader.login.split("_")[:_MAX_WORDS]
        splits = [(" ".join((uploader.name, *words[:at])), "_".join(words[at:])) for at in range(len(words))]
        by_name = tuple(dict.fromkeys(found for name, _ in splits for found in self.named(name)))
        by_login = self._with_login(uploader.login) or self._with("lms", uploader.login)
        hinted = [s for _, login in splits for s in self._with_login(login) + self._with("mailbox", login)]
        return by_login or by_number or tuple(s for s in by_name if s in hinted) or by_name

    def _in_moodle(self, name: str, number: str) -> tuple[str, ...]:
        """Match by name first. Moodle numbers participants per assignment, so a number may fit by chance."""
        by_name, by_number = self.named(name), self._with("lms", number)
        return tuple(student for student in by_name if student in by_number) or by_name or by_number

    def could_be(self, uploader: Uploader, student: str) -> bool:
        """Whether an unknown uploader may be this student: by blind marking, a group or a middle name."""
        own = self.students[student]
        if uploader.login and not uploader.name:
            return False
        is_group = len(self.team(student)) > 1 or re.search(r"\d", uploader.name)
        if is_group and uploader.system in ("moodle", "canvas") and not self._is_listed_alone(uploader):
            return True
        if own.name == own.id or _BLIND.fullmatch("".join(filter(str.isalnum, uploader.name.lower()))):
            return True
        pairs = [(set(a), set(b)) for a in _spellings(uploader.name) for b in _spellings(own.name)]
        return any(len(a & b) >= 2 and (a <= b or b <= a) for a, b in pairs)

    def _is_listed_alone(self, uploader: Uploader) -> bool:
        return any(row.name and not row.group for row in self.listing.rows(uploader))

    def mentioned(self, file: str) -> tuple[str, ...]:
        """Find students by id or name in a path. Search the file's name first, then each folder upwards."""
        for part in file.split("/")[::-1]:
            words = re.findall(r"[^\W_]+", part)
            texts = {part, part.rpartition(".")[0], *part.rpartition(".")[0].split("_"), *words}
            found = {student for text in texts for student in self._exactly(text)}
            runs = {" ".join(words[at : at + n]) for n in (1, 2, 3, 4) for at in range(len(words))}
            if found := found or {student for run in runs for student in self.named(run)}:
                return tuple(sorted(found))
        return ()

    def _exactly(self, text: str) -> tuple[str, ...]:
        """Match an id without supplying leading zeros: the 5 of "Blatt 5" is not student 005."""
        return tuple(student for student in self.with_id(text) if len(student) == len(text))
