"""The class report, for the groups that are shown and in the user's language."""

from typing import Any

from flask import Blueprint
from flask.typing import ResponseReturnValue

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
    return render("report", body=body, facts=found)
