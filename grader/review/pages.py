"""What all pages share: the frame around them, lists cut into pages, and the files they load."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Generic, TypeVar

from flask import Response, get_flashed_messages, request, url_for

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.templates import Templates
from blattwerk.generator.render.markup import to_html, to_inline_html
from blattwerk.grader.grading.live import LiveGrader
from blattwerk.grader.notebooks.outputs import saved_outputs
from blattwerk.grader.results import FileResult
from blattwerk.grader.review.answer_decisions import Outdated
from blattwerk.grader.review.presence import Presence
from blattwerk.grader.review.records import ReviewRecords, file_id
from blattwerk.maths import printing

T = TypeVar("T")

PAGE_SIZE = 50
_TEMPLATES = Templates()
_TEMPLATES.add_filters(
    {"html": to_html, "html_inline": to_inline_html, "points": partial(printing.points, language="en")}
)
_TEMPLATES.jinja.globals.update(url=url_for, file_id=file_id, saved_outputs=saved_outputs)


@dataclass(frozen=True)
class Page(Generic[T]):
    rows: Sequence[T]
    number: int
    last: int
    total: int

    def link(self, number: int) -> str:
        arguments: dict[str, Any] = {**request.args, **(request.view_args or {}), "page": number}
        return url_for(request.endpoint or "", **arguments)


def paged(rows: Sequence[T]) -> Page[T]:
    last = max(1, -(-len(rows) // PAGE_SIZE))
    number = min(max(1, request.args.get("page", 1, type=int)), last)
    return Page(rows[(number - 1) * PAGE_SIZE : number * PAGE_SIZE], number, last, len(rows))


def refusal_status(error: BlattwerkError | OSError | None) -> int:
    return 200 if error is None else 409 if isinstance(error, Outdated) else 422


def plain_page(name: str, status: int, **context: Any) -> Response:
    page = _TEMPLATES.render(f"review/{name}.html.j2", **context)
    return Response(page.encode("utf-8", "replace"), status, mimetype="text/html")


@dataclass(frozen=True)
class ReviewSite:
    records: ReviewRecords
    grader: LiveGrader
    name: str = ""  # of the TA, where nobody signs in
    presence: Presence = field(default_factory=Presence)

    @property
    def user(self) -> str:
        """Who makes this request."""
        return request.remote_user or self.name

    def render(self, name: str, status: int = 200, **context: Any) -> Response:
        version, state = self.records.version, self.records.state
        return plain_page(
            name,
            status,
            sheet=self.records.sheet,
            students=state.results.students,
            open_answers=sum(count for count, _ in state.progress.values()),
            open_files=len(self.open_files()),
            similar=len(state.results.similar),
            version=version,
            user=self.user,
            is_behind=self.grader.is_behind(self.records.sheet),
            grading_error=self.grader.error(self.records.sheet),
            notices=get_flashed_messages(with_categories=True),
            **context,
        )

    def open_files(self) -> list[FileResult]:
        """The files that could not be marked, and those whose lateness is undecided."""
        results = self.records.state.results
        undated = {student.file for student in results.students.values() if student.reason}
        return [
            f for f in results.files if f.state == "problem" or (f.state == "graded" and f.file in undated)
        ]
