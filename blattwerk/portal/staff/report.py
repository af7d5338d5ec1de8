"""The class report, for the groups that are shown and in the user's language."""

from typing import Any

from flask import Blueprint, g
from flask.typing import ResponseReturnValue

from blattwerk.generator.render.markup import to_inline_html
from blattwerk.grader.reports.cohort import Cohort, once_per_team, topics
from blattwerk.grader.reports.report import report_facts
from blattwerk.grader.review.records import MATHEMATICS
from blattwerk.portal.site import language
from blattwerk.portal.staff.frame import render, selection, sheet, site

pages = Blueprint("report", __name__, url_prefix="/sheets/<sheet>")


@pages.get("/report")
def report() -> ResponseReturnValue:
    records, chosen, spoken = sheet().review, selection(), language()
    course, graded = records.course, records.state.graded

    def facts() -> dict[str, Any]:
        teams = once_per_team(graded.results)
        cohort = Cohort({id: result for id, result in teams.items() if chosen.has(graded.teams[id])})
        with MATHEMATICS:
            asked = topics(records.layout, graded.results)
            return report_facts(course, sheet().settings, records.issued, cohort, asked, spoken)

    found = site().records.kept(("report", sheet().name, chosen, spoken), (course, graded), facts)
    body = course.templates.render("report_body.html.j2", **found)
    live = sheet().in_progress.of_class(chosen, spoken, g.now) if _is_worked_on() else None
    return render("report", body=body, facts=found, live=live, inline=to_inline_html)


def _is_worked_on() -> bool:
    """Whether the sheet is open on the site. What checks and hints have shown is of use afterwards too."""
    settings, closes = sheet().settings, sheet().records.rules.closes
    has_help = settings.checks or settings.hint_cost is not None
    return bool(settings.opens and (has_help or closes is None or g.now < closes))
