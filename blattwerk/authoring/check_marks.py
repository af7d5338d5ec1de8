"""Checking that truths, routes and mistakes get the marks that they should, from the real marker."""

from fractions import Fraction

from blattwerk.generator.course.settings import Credit
from blattwerk.generator.course.templates import Templates
from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.definition import Definition
from blattwerk.generator.model.exercise import Part
from blattwerk.generator.model.time_limit import Overdue, within
from blattwerk.grader.marking.author_checks import MAX_SECONDS, Checking
from blattwerk.grader.marking.mark_exercise import ExerciseWork
from blattwerk.kinds import Answer, Mark, model_answer


def mark_alone(item: Item, part: Part, answer: Answer) -> Mark:
    """Mark one answer on an otherwise blank sheet, where a slip cannot earn anything."""
    return _blank_sheet(item).mark(part, answer)


def check_marks(item: Item) -> None:
    """Raise at the first part that is marked otherwise than its author declared."""
    variant, work = item.variant, _blank_sheet(item)
    for part in (each for each in item.parts if each.kind.is_automatic):
        plain = model_answer(variant.kind(part), variant.truth(part))
        mark = work.mark(part, plain)
        _check_routes(item, part)
        if part.checker:
            _check_checker(item, part, part.checker)
        if part.kind.is_function:
            _check_reference(part, mark)
        if mark.verdict != "correct":
            raise part.definition.error(f"the truth {item.truth(part)} is marked {mark.verdict}.")
        if not part.checker:
            _check_printed(item, part, plain)
        _check_mistakes(work, part)
        work.add(part, mark)


def _blank_sheet(item: Item) -> ExerciseWork:
    return ExerciseWork(item, Credit(), next(iter(item.variant.exercise.wordings)), finds_slips=False)


def _check_reference(part: Part, mark: Mark) -> None:
    """Refuse a code part whose reference fails its own tests. `mark` is what the reference earned."""
    if mark.verdict != "correct":
        detail = Templates().explain(mark.note, "en")
        raise part.definition.error(
            f"the reference '{part.name}' fails against itself when it is run as students see it. Take all "
            f"chance from its inputs, and check `compare` and `forbid`. {detail}"
        )
    if all(output is None for output in mark.answer.outputs):
        raise part.definition.error(f"'{part.name}' or its trials return nothing, so any code would pass.")


def _check_checker(item: Item, part: Part, checker: Definition) -> None:
    """Run a check on the part's own example, so that its errors reach the author."""
    example = item.variant.truth(part)
    checking = Checking(item.variant, part, checker, {}, Fraction(1))
    try:
        if within(MAX_SECONDS, lambda: checking.run(example, {}))[0] != 1:
            raise checker.error(f"this check does not accept the part's own example, {item.truth(part)}.")
    except Overdue:
        raise checker.error(f"this check takes more than {MAX_SECONDS} s.") from None


def _check_routes(item: Item, part: Part) -> None:
    for route in part.routes:
        answer = model_answer(item.variant.kind(part), item.variant.work(part, route, {}))
        if mark_alone(item, part, answer).verdict != "correct":
            raise route.error(f"this route does not lead to the truth of '{part.name}'.")


def _check_printed(item: Item, part: Part, plain: Answer) -> None:
    """Mark each spelling of the truth, apart from the `plain` one, which has been marked."""
    spellings = item.variant.kind(part).samples(item.variant.truth(part)).right
    for printed in {each.text: each for each in spellings if each.text != plain.text}.values():
        if (verdict := mark_alone(item, part, printed).verdict) != "correct":
            raise part.definition.error(f"the truth as it is printed, {printed.text}, is marked {verdict}.")


def _check_mistakes(work: ExerciseWork, part: Part) -> None:
    """`work` holds the right answers to the earlier parts."""
    for name, value in work.variant.mistakes(part).items():
        mark = work.mark(part, model_answer(work.variant.kind(part), value))
        # By chance, a mistake's value may be one of the many answers that a check accepts.
        if mark.mistake != name and not (part.checker and (mark.mistake or mark.verdict == "correct")):
            raise part.known_mistakes[name].error(f"'{name}' is marked as {mark.mistake or mark.verdict}.")
