"""The buttons below a part that reveal a hint or check its answer.

What they did is an event, and pages show only events.
"""

from collections.abc import Sequence
from dataclasses import asdict

from flask import request

from blattwerk.generator.course.events import Checked, HintShown
from blattwerk.portal import hints_and_checks
from blattwerk.portal.forms import Field
from blattwerk.portal.own_sheet import copy_of
from blattwerk.portal.site import Refusal, Site, language
from blattwerk.portal.student_sheet import StudentSheet

NO_CHECK = ("check_blank", "check_outdated", "check_unclear", "check_unchanged", "check_none")


def reveal_hint(site: Site, view: StudentSheet, fields: Sequence[Field]) -> None:
    """The button names the hint and its cost, so a second tap or an old page pays for nothing unasked."""
    variable, _, offer = request.form["hint"].partition(" ")
    field, cost = _field(fields, variable), view.sheet.hint_cost
    number = len(view.help_with(field).hints) + 1
    if cost is None or number > field.hints or offer != f"{number} {cost}":
        return
    text = site.composer.call(
        hints_and_checks.hint, copy_of(view, request.form.get("stamps")), variable, number
    )
    shown = HintShown(
        time=view.now,
        by=view.student,
        students=view.team,
        variable=variable,
        number=number,
        cost=cost,
        text=text,
    )
    with site.changing(view) as current:
        if len(current.help_with(field).hints) < number:
            current.assignment.records.record(shown)


def check_answer(site: Site, view: StudentSheet, fields: Sequence[Field]) -> str:
    """Check the draft's answer to one part. If none is used, return the key of the text that says why."""
    variable, _, named_cost = request.form["check"].partition(" ")
    field, entry = _field(fields, variable), view.draft.get(variable)
    if entry is None or not entry.text:
        return "check_blank"
    if entry.rivals or named_cost != str(view.sheet.check_cost):
        return "check_outdated"
    if cause := _why_no_check(view, field, entry.text):
        return cause
    if not site.practice_rate.allows(view.student):
        raise Refusal(429, "too_fast")
    worker = site.runner if field.is_code else site.checker  # Code may run for many seconds.
    copy = copy_of(view, request.form.get("stamps"))
    if (result := worker.call(hints_and_checks.check, copy, _request(view, fields, field))) is None:
        return "check_unclear"
    checked = Checked(
        time=view.now,
        by=view.student,
        students=view.team,
        variable=variable,
        stamp=field.stamp,
        answer=entry.text,
        cost=view.sheet.check_cost,
        rests_on=_rests_on(view, fields, field, result.verdict),
        **asdict(result),
    )
    with site.changing(view) as current:  # A mate or another tab may have checked meanwhile.
        if not (cause := _why_no_check(current, field, entry.text)):
            current.assignment.records.record(checked)
    return cause


def _why_no_check(view: StudentSheet, field: Field, answer: str) -> str:
    had = view.help_with(field)
    if had.check_of(answer, view.basis_of(field)):
        return "check_unchanged"
    is_left = view.window.takes_checks and field.is_automatic and had.checks_left(field.candidates)
    return "" if is_left else "check_none"


def _request(view: StudentSheet, fields: Sequence[Field], asked: Field) -> hints_and_checks.CheckRequest:
    same_exercise = (each for each in fields if each.stamp == asked.stamp and each != asked)
    typed = [(each, entry.text) for each in same_exercise if (entry := view.draft.get(each.variable))]
    return hints_and_checks.CheckRequest(
        asked.variable,
        asked.values(view.draft[asked.variable].values),
        language(),
        checked={each.variable: text for each, text in typed if view.check_of(each) and not each.is_code},
        draft=view.answers,
    )


def _rests_on(view: StudentSheet, fields: Sequence[Field], asked: Field, verdict: str) -> dict[str, str]:
    """Code may call earlier code, and follow-through comes from earlier answers that were not right."""
    earlier = [each for each in fields[: fields.index(asked)] if each.stamp == asked.stamp]
    if asked.is_code:
        names = ["upload", *(each.variable for each in earlier if each.is_code)]
    elif verdict == "follow_through":
        checks = filter(None, map(view.check_of, earlier))
        names = [check.variable for check in checks if check.verdict != "correct"]
    else:
        names = []
    basis = view.basis_of(asked)
    return {name: basis.get(name, "") for name in ("truth", *names)}


def _field(fields: Sequence[Field], variable: str) -> Field:
    if found := next((field for field in fields if field.variable == variable), None):
        return found
    raise Refusal(400, "bad_request")
