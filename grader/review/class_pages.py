"""The pages that only show: the overview, the students, and similar answers."""

from collections import Counter

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from blattwerk.grader.review.pages import ReviewSite, paged


def class_pages(site: ReviewSite) -> Blueprint:
    pages, records = Blueprint("class", __name__), site.records

    @pages.get("/")
    def overview() -> ResponseReturnValue:
        state = records.state
        return site.render(
            "overview",
            title=records.layout.sheet.title,
            progress=state.progress,
            statuses=Counter(student.status for student in state.results.students.values()),
        )

    @pages.get("/students")
    def students() -> ResponseReturnValue:
        graded, query, status = records.state.graded, request.args.get("q", ""), request.args.get("status")
        found = [
            id for id in records.search(query) if not status or graded.results.students[id].status == status
        ]
        if query.strip() and len(found) == 1:
            return redirect(url_for(".student", id=found[0]))
        return site.render("students", page=paged(found), query=query, shown=status)

    @pages.get("/students/<id>")
    def student(id: str) -> ResponseReturnValue:
        state = records.state
        team = state.graded.teams.get(id) or abort(404)
        return site.render(
            "student",
            id=id,
            team=team,
            slots=state.of_student(id),
            files=[f for f in state.results.files if f.student in team or set(team) & set(f.candidates)],
        )

    @pages.get("/similar")
    def similar() -> ResponseReturnValue:
        return site.render("similar", page=paged(records.state.results.similar))

    return pages
