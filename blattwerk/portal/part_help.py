"""The buttons below a part that reveal a hint. What they did is an event, and pages show only events."""

from collections.abc import Sequence

from flask import request

from blattwerk.generator.course.events import HintShown
from blattwerk.portal import tutoring
from blattwerk.portal.forms import Field
from blattwerk.portal.own_sheet import copy_of
from blattwerk.portal.site import Refusal, Site
from blattwerk.portal.student_sheet import StudentSheet


def reveal_hint(site: Site, view: StudentSheet, fields: Sequence[Field]) -> None:
    """The button names the hint and its cost, so a second tap or an old page pays for nothing unasked."""
    variable, _, offer = request.form["hint"].partition(" ")
    field, cost = _field(fields, variable), view.sheet.hint_cost
    number = len(view.help_with(variable).hints) + 1
    if cost is None or number > field.hints or offer != f"{number} {cost}":
        return
    text = site.composer.call(tutoring.hint, copy_of(view, request.form.get("stamps")), variable, number)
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
        if len(current.help_with(variable).hints) < number:
            current.assignment.records.record(shown)


def _field(fields: Sequence[Field], variable: str) -> Field:
    if found := next((field for field in fields if field.variable == variable), None):
        return found
    raise Refusal(400, "bad_request")
