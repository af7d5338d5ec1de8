"""An exam's grades: the distribution under movable limits, absence and the inspection."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from math import ceil
from typing import Any

import msgspec
from flask import Blueprint, Response, abort, g, request
from flask.typing import ResponseReturnValue

from blattwerk.files.storage import digest
from blattwerk.generator.course.events import ExamRemark, ShowExams
from blattwerk.generator.course.grade_limits import write_limits
from blattwerk.generator.course.grade_scale import GradeScale, as_number
from blattwerk.grader.exam.grades import ExamGrade, class_grades, distribution
from blattwerk.grader.review.answer_decisions import now
from blattwerk.grader.review.refusals import Outdated, Refused
from blattwerk.portal.staff import scans
from blattwerk.portal.staff.frame import (
    SaveError,
    form_page,
    fragment,
    link,
    one_student,
    render,
    saved,
    say,
    sheet,
    site,
    status_of,
    user,
)

BORDERLINE = Fraction(1, 50)  # of the maximum, and at least one point
_MOST_BARS = 60

pages = Blueprint("exam", __name__, url_prefix="/sheets/<sheet>/grades")


def is_exam() -> bool:
    return sheet().settings.exam


@pages.before_request
def _only_exams() -> None:
    if not is_exam():
        abort(404)


@pages.route("", methods=["GET", "POST"])
def grades() -> ResponseReturnValue:
    return form_page(_show, lambda: saved(_save(), link("exam.grades")))


@pages.get("/trial")
def trial() -> ResponseReturnValue:
    """For the script: the distribution under limits that are not saved."""
    try:
        return {"html": fragment("exam_outcome", "outcome", **_outcome(_typed_scale(request.args)))}
    except Refused as error:
        return {"error": say(error.key, **error.fields)}


def _grades(scale: GradeScale | None = None) -> dict[str, ExamGrade]:
    records = sheet().records
    return class_grades(records, sheet().statuses(g.now), lambda: site().term.table(g.now), scale)


def _show(error: SaveError | None = None) -> Response:
    scale = sheet().settings.grades
    outcome = _outcome(scale)
    return render(
        "exam_grades",
        status_of(error),
        **outcome,
        seen=digest(scale.limits),
        page_problems=len(sheet().records.papers.problems) if scans.is_printed() else 0,
        error=error,
        typed=request.form,
    )


def _outcome(scale: GradeScale) -> dict[str, Any]:
    grades = _grades(scale)
    graded = {id: each for id, each in grades.items() if each.state == "graded"}
    results = sheet().records.results
    most = max((each.max_points for each in results.students.values()), default=0) if results else 0
    out_of = max((each.out_of for each in graded.values()), default=Fraction(most).limit_denominator(1000))
    near = max(Fraction(1), out_of * BORDERLINE)
    borderline = [(id, each) for id, each in graded.items() if each.short is not None and each.short <= near]
    numbers = [number for each in graded.values() if (number := as_number(each.grade)) is not None]
    return {
        "scale": scale,
        "grades": grades,
        "out_of": out_of,
        "counts": distribution(scale, graded.values()),
        "mean": sum(numbers) / len(numbers) if numbers and len(numbers) == len(graded) else None,
        "near": near,
        "borderline": sorted(borderline, key=lambda pair: (pair[1].grade != scale.fail, pair[1].short)),
        **_bars([each.points for each in grades.values() if each.points is not None], out_of, scale),
    }


def _bars(points: list[Fraction], out_of: Fraction, scale: GradeScale) -> dict[str, Any]:
    """The histogram: each bar's start, end and count. A limit cuts a bar, so that it holds one grade."""
    top = max([out_of, *points, Fraction(1)])
    width = Fraction(1, 2) if top <= _MOST_BARS / 2 else Fraction(ceil(top / _MOST_BARS))
    steps = [width * step for step in range(top // width + 2)]
    edges = sorted({*steps, *(scale.points_needed(grade, out_of) for grade in scale.limits)})
    counts = Counter(max(1, bisect_right(edges, each)) for each in points)
    bars = [(edges[at - 1], edges[at], count) for at, count in sorted(counts.items())]
    return {"bars": bars, "axis_end": steps[-1]}


def _typed_scale(values: Any) -> GradeScale:
    scale = sheet().settings.grades
    try:
        limits = dict(
            zip(scale.limits, (float(v.replace(",", ".")) for v in values.getlist("limit")), strict=True)
        )
        moved = msgspec.convert(msgspec.to_builtins(scale) | {"scale": limits}, GradeScale)
    except (ValueError, msgspec.ValidationError) as error:
        raise Refused("grades_bad_limits") from error
    if moved.names != scale.names:
        raise Refused("grades_bad_limits")
    return moved


def _save() -> str:
    records, form = sheet().records, request.form
    action = form.get("action")
    if action == "limits":
        with records.course.decisions_lock():
            if form.get("seen") != digest(records.course.sheet(sheet().name).grades.limits):
                raise Outdated("grades_outdated")
            comment = f"{user()}, {now(sheet().review)}"
            write_limits(records.root, sheet().name, _typed_scale(form).limits, comment)
        return say("grades_limits_saved")
    if action in ("open", "close"):
        records.record(ShowExams(time=g.now, by=user(), is_open=action == "open"))
        return say(f"inspection_{action}_saved")
    remarks: Mapping[str | None, Any] = {"absent": "absent", "cheated": "cheated", "no_remark": ""}
    students = tuple(one_student(who) for who in form.getlist("who") or [""])
    records.record(ExamRemark(time=g.now, by=user(), students=students, remark=remarks.get(action, "")))
    return say("grades_remark_saved", count=len(students))
