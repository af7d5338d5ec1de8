"""How far the class has come while a sheet is open, from its drafts, checks and hints. It marks nothing."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import partial
from itertools import pairwise

from msgspec.structs import replace

from blattwerk.files import paths
from blattwerk.files.cache import Cache
from blattwerk.files.storage import entry_versions
from blattwerk.generator.course.events import Checked
from blattwerk.generator.model.exercise_text import TITLE
from blattwerk.grader.intake.file_owners import Ids
from blattwerk.grader.reports.part_labels import own_labels
from blattwerk.grader.review.records import MATHEMATICS, ReviewRecords
from blattwerk.grader.status.assistance import Assistance, assistance
from blattwerk.portal.drafts import read_draft
from blattwerk.portal.records import IssuedSheet
from blattwerk.portal.staff.selection import Selection

IDLE = timedelta(minutes=30)


@dataclass(frozen=True)
class ExerciseProgress:
    id: str
    title: str  # Markdown
    labels: Mapping[str, str]  # by variable, in order: 2 b)


@dataclass(frozen=True)
class CommonMistake:
    label: str
    name: str
    text: str  # Markdown; empty if the check did not quote it
    teams: int


@dataclass(frozen=True)
class ClassProgress:
    """A team counts once. `counts` has, by variable, how many teams each word of `_facts` holds for."""

    teams: int
    begun: int
    exercises: Sequence[ExerciseProgress]
    counts: Mapping[str, Counter[str]]
    mistakes: Sequence[CommonMistake]  # the commonest first


@dataclass(frozen=True)
class _Typed:
    """The little that is kept of a team's draft."""

    answers: Mapping[str, int] = field(default_factory=dict)  # a hash of each that is not empty
    last: str = ""  # the part that was edited last
    time: datetime | None = None


class WorkInProgress:
    """Counts the class's progress on one sheet. It reads a draft again only when that has changed."""

    def __init__(self, issued: IssuedSheet, review: ReviewRecords) -> None:
        self._issued, self._review, self._cached = issued, review, Cache().get

    def of_class(self, selection: Selection, language: str, now: datetime) -> ClassProgress:
        issued, records = self._issued, self._issued.records
        exercises = self._cached(language, None, partial(self._exercises, language))
        counts = {variable: Counter[str]() for each in exercises for variable in each.labels}
        teams = {team for id in issued.students if selection.has(team := records.teams[id])}
        drafts = entry_versions(paths.drafts_folder(records.root, issued.sheet.name), ".jsonl")
        events, checks, begun = records.events, list[list[Checked]](), 0
        for team in teams:
            typed = self._cached(team, [*map(drafts.get, team)], partial(self._typed, team))
            helped = assistance(issued.sheet, events.about(team))
            begun += bool(typed.time or helped)
            checks.append([check for each in helped.values() for check in each.checks])
            own = (each for each in exercises if each.id in issued.issued.students.get(team[0], ()))
            for variable, fact in (pair for each in own for pair in _facts(each.labels, typed, helped, now)):
                counts[variable][fact] += 1
        return ClassProgress(len(teams), begun, exercises, counts, _mistakes(exercises, checks, language))

    def _typed(self, team: Ids) -> _Typed:
        draft = read_draft(self._issued.course.root, self._issued.sheet.name, self._issued.teams[team[0]])
        if not draft:
            return _Typed()
        texts = {v: entry.text or (entry.uploaded and entry.uploaded.source) for v, entry in draft.items()}
        last = next(reversed(draft))
        return _Typed({v: hash(text) for v, text in texts.items() if text}, last, draft[last].time)

    def _exercises(self, language: str) -> list[ExerciseProgress]:
        """Those that the page asks, each numbered as for the first student who has it."""
        sheet, issued, found = replace(self._issued.sheet, shuffle=False), self._issued.issued, []
        for entry in sheet.entries:
            holder = next((id for id, record in issued.students.items() if entry.id in record), None)
            if holder and not entry.is_notebook:
                with MATHEMATICS:
                    item = self._review.layout.item(entry, issued.students[holder][entry.id][-1])
                    labels = own_labels(sheet, issued, holder, (item.variables[p.name] for p in item.parts))
                    found.append(ExerciseProgress(entry.id, item.text(language, TITLE), labels))
        return found


def _facts(
    parts: Collection[str], typed: _Typed, helped: Mapping[str, Assistance], now: datetime
) -> Iterator[tuple[str, str]]:
    """What holds for one team in each part of one exercise."""
    is_idle = typed.time is None or now - typed.time >= IDLE
    has_left = is_idle or typed.last not in parts
    breaks = {
        part for before, part in pairwise(parts) if before in typed.answers and part not in typed.answers
    }
    for part in parts:
        hints, checks = (helped[part].hints, helped[part].checks) if part in helped else ((), ())
        is_right = any(not check.is_failed and check.verdict != "review" for check in checks)
        failed = {hash(check.answer) for check in checks if check.is_failed}
        if part in typed.answers:
            gave_up = typed.answers[part] in failed and (is_idle or typed.last != part)
        else:
            gave_up = has_left and bool(part in breaks or failed or hints)
        facts = {
            "asked": True,
            "answered": part in typed.answers,
            "checked": checks,
            "right": is_right,
            "hinted": hints,
            "gave_up": gave_up and not is_right,
        }
        yield from ((part, fact) for fact, holds in facts.items() if holds)


def _mistakes(
    exercises: Sequence[ExerciseProgress], by_team: Sequence[Sequence[Checked]], language: str
) -> list[CommonMistake]:
    labels = {variable: label for each in exercises for variable, label in each.labels.items()}
    counts, texts = Counter[tuple[str, str]](), dict[tuple[str, str], str]()
    for checks in by_team:
        own = {(c.variable, c.mistake): c.text.get(language, "") for c in checks if c.mistake}
        counts.update(key for key in own if key[0] in labels)
        texts |= own
    found = [CommonMistake(labels[key[0]], key[1], texts[key], teams) for key, teams in counts.items()]
    return sorted(found, key=lambda each: (-each.teams, each.label, each.name))
