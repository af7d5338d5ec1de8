"""A student's feedback page: each question, what was typed, how it was read, and the verdict."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from markupsafe import Markup

from blattwerk.generator.course.templates import Templates
from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.exercise import Part
from blattwerk.generator.render.build_document import Heading, compose
from blattwerk.generator.render.markup import HTML_FILTERS, MarkupError, mathml, page_style
from blattwerk.grader.marking.mark_exercise import points
from blattwerk.grader.marking.marked_work import MarkedWork
from blattwerk.grader.marking.slip_texts import slip_markdown
from blattwerk.grader.results import StudentResult
from blattwerk.kinds import Mark, Options, Reading, lettered, ticked
from blattwerk.maths import printing
from blattwerk.verdicts import NEEDS_A_PERSON

_LONG_DECIMAL = re.compile(r"((?:\.|\{,\})0*+\d{6})\d{5,}")
_OUTCOMES = {  # by whether an option was ticked, and whether it is right
    (True, True): "rightly_ticked",
    (False, False): "rightly_left",
    (True, False): "wrongly_ticked",
    (False, True): "wrongly_left",
}


@dataclass(frozen=True)
class Tick:
    """What a student did about one option. `outcome` is a key of texts/feedback.toml."""

    letter: str
    outcome: str
    costs: bool
    reason: str  # Markdown


@dataclass(frozen=True)
class Remarks:
    """What a marker would write beside one answer. `diagnosis` is Markdown."""

    verdict: str  # as in results.json, or "decided" once a person has set the points
    points: str  # empty while a person has yet to decide
    typed: str
    computed: str
    reading: Markup | str
    note: str
    diagnosis: str
    ticks: tuple[Tick, ...]
    comment: str
    cost: str = ""  # the sentence on what hints and failed checks took


def remarks(
    templates: Templates, paper: MarkedWork, item: Item, part: Part, language: str, *, solved: bool = False
) -> Remarks:
    variable = item.variables[part.name]
    mark, override = paper.marks[variable], paper.overrides.get(variable)
    if solved and variable in paper.hidden_notes:
        mark = replace(mark, note=paper.hidden_notes[variable])
    is_open = paper.needs_a_person(variable)
    decision = None if is_open else override
    comment = decision.comment if decision else ""
    # A person's comment takes the place of the grader's explanation, unless the two agree on the points.
    is_overruled = bool(decision and comment and decision.points != points(item, part, mark))
    is_settled = bool(comment) and mark.verdict in NEEDS_A_PERSON
    return Remarks(
        verdict="decided" if decision else "review" if override else mark.verdict,
        points="" if is_open else printing.points(paper.points(item, part), language),
        typed=_typed(mark),
        computed=_computed(part, mark),
        reading=shown_reading(mark.reading, language) if mark.reading else "",
        note="" if is_overruled or is_settled else _note(templates, mark, language),
        diagnosis="" if is_overruled else _diagnosis(templates, item, part, mark, language),
        ticks=() if is_overruled else _ticks(item, part, mark, language),
        comment=comment,
        cost=_cost(templates, paper, item, part, language),
    )


def _cost(templates: Templates, paper: MarkedWork, item: Item, part: Part, language: str) -> str:
    if not (deduction := paper.deduction(item, part)):
        return ""
    cost, texts = paper.costs[item.variables[part.name]], templates.texts("feedback", language)
    counts = {"cost_checks": cost.checks, "cost_hints": cost.hints}
    causes = (texts[key].format(count=count) for key, count in counts.items() if count)
    return " ".join([*causes, texts["cost"].format(points=printing.points(deduction, language))])


def _note(templates: Templates, mark: Mark, language: str) -> str:
    if mark.note or mark.repeats:
        return templates.explain(mark.note, language)
    return str(templates.texts("feedback", language).get(f"{mark.verdict}_note", ""))


def _diagnosis(templates: Templates, item: Item, part: Part, mark: Mark, language: str) -> str:
    """Return the feedback for a named mistake or slip, and say if it repeats or builds on an earlier one."""
    if mark.mistake:
        cause = item.diagnosis(language, part, mark.mistake)
    elif mark.slip:
        cause = slip_markdown(templates, item, mark.slip, language)
    else:
        return ""
    texts = templates.texts("feedback", language)
    context = [texts[key] for key, holds in (("on_own", mark.is_on_own), ("repeated", mark.repeats)) if holds]
    return f"{cause}\n\n{' '.join(context)}".strip()


def _typed(mark: Mark) -> str:
    return mark.answer.source if mark.answer.is_computed or mark.verdict == "review" else mark.answer.text


def _computed(part: Part, mark: Mark) -> str:
    """The value that a cell computed, if there is no reading to show in its place."""
    answer = mark.answer
    has_value = answer.is_computed and not part.kind.is_function and answer.verdict is None
    return answer.text if has_value and not mark.reading else ""


def shown_reading(reading: Reading, language: str) -> Markup | str:
    """A reading for a page. The many digits of a computed float are cut short, with a sign of that."""
    with suppress(MarkupError):
        if latex := reading.latex(language):
            return mathml(_LONG_DECIMAL.sub(r"\1\\ldots ", latex))
    return reading.text(language)


def _ticks(item: Item, part: Part, mark: Mark, language: str) -> tuple[Tick, ...]:
    """The options that cost points or have a reason. Of a single choice, only the one that was ticked."""
    kind = item.variant.kind(part)
    if mark.reading is None or mark.note or not isinstance(widget := kind.widget(), Options):
        return ()
    if mark.verdict == "follow_through" or mark.repeats:
        # The options' reasons explain the truth, but this answer was judged by the student's own values.
        return ()
    chosen, right = ticked(mark.reading.value), ticked(item.variant.truth(part))
    ticks = (
        Tick(
            letter,
            _OUTCOMES[key in chosen, key in right],
            costs=(key in chosen) != (key in right),
            reason=item.reason(language, part, key),
        )
        for letter, key in lettered(kind.keys)
        if widget.several or key in chosen  # Among several, leaving one out is a decision too.
    )
    return tuple(tick for tick in ticks if tick.costs or tick.reason)


def feedback_page(
    templates: Templates, heading: Heading, paper: MarkedWork, result: StudentResult, *, solutions: bool
) -> bytes:
    language = heading.language
    document = compose(heading, paper.items, solved=solutions)
    templates.add_filters(HTML_FILTERS)
    page = templates.render(
        "feedback.html.j2",
        document=document,
        result=result,
        has_own_answers=not all(item.notebook for item in paper.items),
        remarks={
            item.variables[part.name]: remarks(templates, paper, item, part, language, solved=solutions)
            for item in paper.items
            for part in item.parts
        },
        texts=templates.texts("sheet", language) | templates.texts("feedback", language),
        number=partial(printing.points, language=language),
        style=partial(page_style, templates),
    )
    return page.encode("utf-8", "replace")
