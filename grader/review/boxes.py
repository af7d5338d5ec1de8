"""One part's boxes on the scanned papers: what a TA is shown and offered, and saving what they read.

A reading is only the text of an answer. The usual marker makes the mark of it, and points that a person gives
are ordinary overrides.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from blattwerk.files import dates
from blattwerk.files.storage import digest
from blattwerk.generator.course.events import BoxRead
from blattwerk.generator.issue.item import Item, find_part
from blattwerk.generator.issue.printed import COVER, Box
from blattwerk.generator.model.exercise import Part
from blattwerk.grader.exam.pictures import BoxPicture, box_picture
from blattwerk.grader.grading.paper_source import PaperSource
from blattwerk.grader.intake.papers import ScannedPaper
from blattwerk.grader.marking.mark_exercise import targets_of
from blattwerk.grader.marking.marked_work import MarkedWork, mark_source
from blattwerk.grader.overrides.override import Override
from blattwerk.grader.overrides.rubric import RubricEntry, write_rubric
from blattwerk.grader.overrides.table import set_overrides
from blattwerk.grader.review.answer_decisions import now, remove_decisions
from blattwerk.grader.review.queues import ReviewState
from blattwerk.grader.review.records import ReviewRecords
from blattwerk.grader.review.refusals import Refused
from blattwerk.grader.status.answers import AnswerSlot
from blattwerk.kinds import Editor, Target

MAX_CHARACTERS = 2000
_MISTAKE_KEYS, _FURTHER_KEYS = "abcde", "gh"


@dataclass(frozen=True)
class KeyedAnswer:
    """An answer that one key enters."""

    key: str
    text: str
    shown: str  # Markdown
    verdict: str
    mistake: str = ""


@dataclass(frozen=True, eq=False)
class PaperBox:
    """One result box of one paper. Hold MATHEMATICS for `work` and all that rests on it."""

    records: ReviewRecords
    paper: ScannedPaper
    variable: str

    @property
    def place(self) -> Box:
        return self.paper.printed.boxes_of(self.variable, "result")[0]

    @property
    def ticks(self) -> list[Box]:
        return self.paper.printed.boxes_of(self.variable, "tick")

    @property
    def reading(self) -> BoxRead | None:
        return self.paper.reading(self.variable)

    @cached_property
    def slot(self) -> AnswerSlot | None:
        """The box's answer in the last results, which may be older than what a TA has read in it."""
        return self.records.state.slot(self.paper.owner, self.variable)

    @property
    def override(self) -> Override | None:
        return self.slot.override if self.slot else None

    @property
    def seen(self) -> str:
        """A digest of the pictures and of what was entered, which tells whether a page is out of date."""
        paper, rows = self.paper, self.slot.rows if self.slot else ()
        return digest(
            paper.owner,
            paper.is_confirmed,
            paper.pictures_of(self.variable),
            paper.readings.get(self.variable),
            rows,
        )

    def picture(self, *, with_work: bool = False) -> BoxPicture:
        records = self.records
        return box_picture(records.root, records.sheet, self.paper, self.variable, with_work=with_work)

    @property
    def proposal(self) -> str | None:
        """What was read before the pages changed, or else what the ink suggests: ticks, or nothing."""
        earlier = self.paper.readings.get(self.variable)
        return earlier.text if earlier and earlier.text is not None else self.picture().guess

    @cached_property
    def work(self) -> MarkedWork:
        """The box's exercise, marked as `grade` will mark it."""
        records = self.records
        slots = records.state.of_student(self.paper.owner) if self.slot else []
        overrides = {slot.variable: slot.override for slot in slots if slot.override}
        source = PaperSource(self.paper, overrides)
        held = [records.issued.students[self.paper.printed.holder]]
        marked = mark_source(records.layout, source, held, self._language, overrides, only=self.variable)
        return MarkedWork(marked.items, marked.marks, overrides)

    @cached_property
    def asked(self) -> tuple[Item, Part]:
        return find_part(self.work.items, self.variable)

    @property
    def takes_points(self) -> bool:
        """Whether points may be given with nothing typed: for text, code, a sketch or a derivation."""
        item, part = self.asked
        return not part.kind.has_value or isinstance(item.variant.kind(part).widget(), Editor)

    def offers(self, language: str) -> list[KeyedAnswer]:
        """The truth, what follows from the student's own earlier answers, and the named mistakes."""
        item, part = self.asked
        if self.ticks or not part.kind.has_value:
            return []
        kind, earlier = item.kind(part, language), PaperSource(self.paper).answers([item])
        found: dict[str, Target] = {}
        for target in targets_of(
            item, part, earlier, self.records.sheet_records.sheet.credit, self._language
        ):
            # Further mixtures of own and true results, and roundings, are rare enough to be typed.
            if target.mistake or all(each.verdict != target.verdict for each in found.values()):
                found.setdefault(kind.to_text(target.value), target)
        keyed = zip(_keys(list(found.values()), list(part.known_mistakes)), found.items(), strict=False)
        return [
            KeyedAnswer(
                key, text, kind.to_markdown(target.value, language), target.verdict, target.mistake or ""
            )
            for key, (text, target) in keyed
            if key
        ]

    @property
    def _language(self) -> str:
        course = self.records.sheet_records.course
        return next(course.language(student) for student in course.roster if student.id == self.paper.owner)


def _keys(targets: list[Target], mistakes: list[str]) -> Iterator[str]:
    """Yield each target's key: r for right, f for follow-through, and a fixed letter for each mistake."""
    usual: dict[str | None, str] = {"correct": "r", "follow_through": "f"}
    usual |= {f"mistake {name}": key for name, key in zip(mistakes, _MISTAKE_KEYS, strict=False)}
    further = iter(_FURTHER_KEYS)
    for target in targets:
        yield usual.pop(f"mistake {target.mistake}" if target.mistake else target.verdict, "") or next(
            further, ""
        )


def is_open(paper: ScannedPaper, variable: str, state: ReviewState) -> bool:
    """Whether a box waits for a person. This marks nothing, so it is quick for a whole class."""
    if variable == COVER:
        return not paper.is_confirmed
    slot = state.slot(paper.owner, variable)
    text = PaperSource(paper).answer(variable).text
    if slot and slot.part.answer == text:
        return slot.is_open
    return not (paper.reading(variable) or (slot and slot.override and slot.override.is_about(text)))


def owned_papers(records: ReviewRecords) -> list[ScannedPaper]:
    """The papers to mark. Those of a student who has several are left out."""
    sheet = records.sheet_records
    enrolled, papers = {student.id for student in sheet.course.roster}, sheet.papers
    found = (papers.of_team(team) for team in dict.fromkeys(sheet.teams.values()))
    return [own.paper for own in found if own and own.paper and own.paper.owner in enrolled]


def enter_reading(box: PaperBox, text: str | None, by: str, *, is_picked: bool = False) -> None:
    """Save what a TA read in a box, or take that back with None. Call it within `deciding`."""
    if text and len(text) > MAX_CHARACTERS:
        raise Refused("box_too_long", most=MAX_CHARACTERS)
    if text and not box.asked[1].kind.has_value:
        raise Refused("box_needs_points")
    read = BoxRead(
        time=dates.now(),
        by=by,
        paper=box.paper.id,
        variable=box.variable,
        text=text and text.strip(),
        pictures=box.paper.pictures_of(box.variable),
        is_picked=is_picked,
    )
    box.records.sheet_records.record(read)


def give_points(box: PaperBox, entry: RubricEntry, by: str) -> None:
    """Override a box's points, within `deciding`. Its result must be typed first, for follow-through."""
    records = box.records
    if not (box.reading or box.takes_points):
        raise Refused("box_type_first")
    if box.slot is None:
        raise Refused("box_not_graded")
    keys = [(row.student, row.variable) for row in box.slot.rows] or [(box.slot.student, box.variable)]
    answer = box.work.marks[box.variable].answer.text
    rows = [Override(*key, entry.value, entry.comment, answer, "", by, now(records)) for key in keys]
    write_rubric(records.root, records.sheet, records.rubric)
    set_overrides(records.root, records.sheet, rows, records.state.results.students)


def take_back_last(box: PaperBox, by: str) -> None:
    """Take back the points that a person gave, or else the reading. Call it within `deciding`."""
    if box.slot and box.override:
        write_rubric(box.records.root, box.records.sheet, box.records.rubric)
        remove_decisions(box.records, [box.slot], by)
    elif box.reading:
        enter_reading(box, None, by)
