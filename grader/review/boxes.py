"""One part's boxes on the scanned papers: what a TA is shown and offered, and saving what they read.

A reading is only the text of an answer. The usual marker makes the mark of it, and points that a person gives
are ordinary overrides.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from PIL import Image

from blattwerk.files import dates
from blattwerk.files.storage import digest
from blattwerk.generator.course.events import BoxRead
from blattwerk.generator.issue.item import Item, find_part
from blattwerk.generator.issue.printed import Box
from blattwerk.generator.model.exercise import Part
from blattwerk.grader.exam.pictures import stored_picture
from blattwerk.grader.grading.paper_source import PaperSource
from blattwerk.grader.intake.papers import ScannedPaper
from blattwerk.grader.marking.mark_exercise import targets_of
from blattwerk.grader.marking.marked_work import MarkedWork, mark_source
from blattwerk.grader.overrides.override import Override
from blattwerk.grader.overrides.rubric import RubricEntry, write_rubric
from blattwerk.grader.overrides.table import set_overrides
from blattwerk.grader.review.answer_decisions import now, remove_decisions
from blattwerk.grader.review.records import ReviewRecords
from blattwerk.grader.review.refusals import Refused
from blattwerk.grader.scans import cut_outs
from blattwerk.grader.scans.alignment import is_flat
from blattwerk.grader.status.answers import AnswerSlot
from blattwerk.kinds import Editor, Target

MAX_CHARACTERS = 2000
MARGIN_MM = 4  # Students write over the frame.
PHOTO_MARGIN_MM = 12  # A page that does not lie flat also moves it.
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
    def is_open(self) -> bool:
        """Whether the box waits for a person. This marks nothing, so it is quick for a whole class."""
        text = PaperSource(self.paper).answer(self.variable).text
        if self.slot and self.slot.part.answer == text:
            return self.slot.is_open
        return not (self.reading or (self.override and self.override.is_about(text)))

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

    @cached_property
    def _scan(self) -> Image.Image | None:
        page = self.paper.page_of(self.variable)
        return (
            stored_picture(self.records.root, self.records.sheet, page)
            if page and page.scan.has_picture
            else None
        )

    @property
    def _transform(self) -> tuple[float, ...]:
        return page.scan.transform if (page := self.paper.page_of(self.variable)) else ()

    @cached_property
    def is_cut_out(self) -> bool:
        """False if the page's marks were not found, or the box lies partly off the scan."""
        scan, transform = self._scan, self._transform
        return bool(scan and transform and cut_outs.is_on_the_scan(scan, transform, self.place))

    def picture(self, *, with_work: bool = False) -> Image.Image | None:
        """The box, or the whole page if it cannot be cut out."""
        if self._scan is None or not self.is_cut_out:
            return self._scan
        work = self.paper.printed.boxes_of(self.variable, "work") if with_work else []
        page = self.paper.page_of(self.variable)
        is_photo = (page and page.uploaders) or not is_flat(self._transform)
        area = cut_outs.around([self.place, *work], PHOTO_MARGIN_MM if is_photo else MARGIN_MM)
        return cut_outs.cut_out(self._scan, self._transform, area)

    @property
    def proposal(self) -> str | None:
        """What was read before the pages changed, or else what the ink suggests: ticks, or nothing."""
        earlier = self.paper.readings.get(self.variable)
        if earlier and earlier.text is not None:
            return earlier.text
        if self._scan is None or not self.is_cut_out:
            return None
        if self.ticks:
            letters = cut_outs.guess_ticks(self._scan, self._transform, self.ticks)
            return None if letters is None else ", ".join(letters)
        work = self.paper.printed.boxes_of(self.variable, "work")
        return "" if cut_outs.looks_empty(self._scan, self._transform, self.place, work) else None

    @property
    def looks_signed(self) -> bool:
        """Whether a cover seems signed. If not, it may be the unused paper of someone who stayed away."""
        signature = self.paper.printed.boxes_of(self.variable, "work")
        scan = self._scan if self.is_cut_out else None
        return scan is not None and not cut_outs.looks_unused(scan, self._transform, signature)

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


def boxes_of(records: ReviewRecords, variable: str) -> list[PaperBox]:
    """One part's boxes, except where a student has several papers or the page is missing or doubled."""
    return [
        PaperBox(records, paper, variable) for paper in owned_papers(records) if _has_box(paper, variable)
    ]


def owned_papers(records: ReviewRecords) -> list[ScannedPaper]:
    sheet = records.sheet_records
    enrolled, papers = {student.id for student in sheet.course.roster}, sheet.papers
    found = (papers.of_team(team) for team in dict.fromkeys(sheet.teams.values()))
    return [own.paper for own in found if own and own.paper and own.paper.owner in enrolled]


def _has_box(paper: ScannedPaper, variable: str) -> bool:
    return bool(paper.pictures_of(variable))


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
