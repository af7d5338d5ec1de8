"""The hints and checks of one part of a student's sheet. This runs in a worker process.

A check is made by the marker that `grade` uses, but tells far less than feedback: no points, no wrong
entries, no direction and no slip, since each of those would lead to the truth in a few tries.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from blattwerk.generator.course.events import CheckVerdict
from blattwerk.generator.course.settings import Limits
from blattwerk.generator.issue.item import Item, find_part
from blattwerk.generator.model.exercise import Part
from blattwerk.generator.model.exercise_text import INTRO
from blattwerk.grader.marking.mark_exercise import mark_item
from blattwerk.kinds import Answer, Mark
from blattwerk.languages import LANGUAGES, Language
from blattwerk.portal import answer_preview
from blattwerk.portal.forms import Field, Values
from blattwerk.portal.practice_attempts import run_notebook
from blattwerk.portal.sheets import Copy, DraftAnswers, issued_items, notebook

_TOLD: dict[str, CheckVerdict] = {
    "correct": "correct",
    "follow_through": "follow_through",
    "mistake": "mistake",
    "imprecise": "imprecise",
    "wrong_form": "wrong_form",
    "partial": "wrong",
    "wrong": "wrong",
}


@dataclass(frozen=True)
class CheckRequest:
    """One answer to mark. The other fields hold the draft's other answers, by variable."""

    variable: str
    values: Values
    language: Language
    # Follow-through from an answer that was never checked would tell, for free, whether that one is right.
    checked: Mapping[str, str]
    draft: DraftAnswers  # Code may call the code of other parts, and an uploaded notebook's own cells.


@dataclass(frozen=True)
class CheckResult:
    verdict: CheckVerdict
    is_failed: bool = False
    mistake: str = ""
    text: dict[str, str] = field(default_factory=dict)


def hint(copy: Copy, variable: str, number: int) -> dict[str, str]:
    """One hint as Markdown, by language, since the members of a team may differ in theirs."""
    item, part = find_part(issued_items(copy)[1], variable)
    hints = {language: item.hints(language, part) for language in LANGUAGES}
    return {language: own[number - 1] for language, own in hints.items() if number <= len(own)}


def check(copy: Copy, request: CheckRequest) -> CheckResult | None:
    """Mark one answer. None if it has no sure reading, which is decided without looking at the truth."""
    assignment, items = issued_items(copy)
    item, part = find_part(items, request.variable)
    asked = Field.of(item, part, request.language)
    if not _is_clear(item, part, asked, request):
        return None
    text = asked.text(request.values)
    answers = _run(copy, item, request, assignment.sheet.limits) if asked.is_code else _typed(request, text)
    mark = mark_item(item, answers, assignment.sheet.credit, request.language)[request.variable]
    return _told(item, part, mark)


def _is_clear(item: Item, part: Part, asked: Field, request: CheckRequest) -> bool:
    """Whether the answer has a sure reading. An unsure one costs no check, yet would tell if it is right."""
    (read,) = answer_preview.previews([(asked, request.values)], request.language)
    if read.has_problem or asked.is_code:
        return not read.has_problem
    reading = item.kind(part, request.language).read(Answer(read.text))
    return reading is not None and not reading.unsure


def _typed(request: CheckRequest, text: str) -> dict[str, list[Answer]]:
    texts = {**request.checked, request.variable: text}
    return {variable: [Answer(each)] for variable, each in texts.items()}


def _run(copy: Copy, item: Item, request: CheckRequest, limits: Limits) -> dict[str, list[Answer]]:
    """Run the answer's code within the notebook that handing in the draft would store."""
    found = run_notebook(notebook(copy, request.draft), copy.sheet, item, limits)
    return {request.variable: found.get(request.variable, [])}


def _told(item: Item, part: Part, mark: Mark) -> CheckResult:
    if (verdict := _TOLD.get(mark.verdict)) is None:
        return CheckResult("review")
    is_failed = verdict not in ("correct", "follow_through") and mark.share < 1
    if not mark.mistake:
        return CheckResult(verdict, is_failed)
    safe = (language for language in LANGUAGES if not _prints_a_step(item, part, mark.mistake, language))
    text: dict[str, str] = {language: item.diagnosis(language, part, mark.mistake) for language in safe}
    return CheckResult(verdict, is_failed, mark.mistake, text)


def _prints_a_step(item: Item, part: Part, mistake: str, language: str) -> bool:
    """Whether a mistake's text shows a computed value that the question does not, which may be the truth."""
    section = item.section(language, (part.name, mistake), ("mistakes", mistake))
    questions = filter(None, (item.section(language, key) for key in (INTRO, (part.name,))))
    shown = {name for question in questions for name in question.names()}
    return section is None or bool((section.names() - shown) & item.variant.exercise.model.definitions.keys())


def warm_up() -> None:
    """Load the marker and the kinds before the first student waits for them."""
    answer_preview.warm_up()
