"""Practice: fresh numbers, marks at once, and the worked solution on request. Nothing is stored."""

import secrets
from dataclasses import dataclass, field
from functools import lru_cache

from flask import Blueprint, abort, g, redirect, request, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from blattwerk.portal import practice_attempts
from blattwerk.portal.forms import Field, Values
from blattwerk.portal.page_answers import as_json, fill, posted, texts_of
from blattwerk.portal.practice_attempts import PracticeAttempt
from blattwerk.portal.sheets import ShownSheet
from blattwerk.portal.site import Refusal, Site, attachment, enrolment, language, page, person

_SEED = "<string(length=12):seed>"


def practice_pages(site: Site) -> Blueprint:
    pages, views = Blueprint("practice", __name__, url_prefix="/practice"), _Practice(site)
    pages.get("/")(views.overview)
    pages.get("/<name>")(views.fresh)
    pages.get(f"/<name>/{_SEED}")(views.exercise)
    pages.post(f"/<name>/{_SEED}")(views.check)
    pages.post(f"/<name>/{_SEED}/preview")(views.preview)
    pages.get(f"/<name>/{_SEED}/files/<file>")(views.download)
    return pages


@dataclass
class _Check:
    """What a student last had marked in one attempt. It is only held in memory."""

    values: dict[str, Values] = field(default_factory=dict)
    marks: dict[str, Markup] = field(default_factory=dict)
    is_solved: bool = False
    hints: dict[str, list[str]] = field(default_factory=dict)  # those that are revealed


class _Practice:
    def __init__(self, site: Site) -> None:
        self.site = site
        self._fields = lru_cache(maxsize=2048)(self._read_fields)
        self._last_check = lru_cache(maxsize=2048)(lambda who, attempt: _Check())

    def overview(self) -> ResponseReturnValue:
        site, wanted = self.site, language()
        titles = site.records.kept(
            ("titles", wanted),
            enrolment().course,
            lambda: site.tutor.call(practice_attempts.titles, site.root, wanted),
        )
        hidden = site.records.on_running_tests(enrolment().course, g.now)
        return page(
            "practice_list", titles={name: each for name, each in titles.items() if name not in hidden}
        )

    def fresh(self, name: str) -> ResponseReturnValue:
        return redirect(url_for(".exercise", name=name, seed=secrets.token_hex(6)), 303)

    def exercise(self, name: str, seed: str) -> ResponseReturnValue:
        attempt = self._attempt(name, seed)
        last, is_homework = self._last_check(person(), attempt), self._is_homework(name)
        shown = self._shown(attempt, last.is_solved and not is_homework)
        filled = fill(self.site, shown.fields, {}, last.values)
        context = {"shown": shown, "filled": filled, "marks": last.marks, "is_solved": last.is_solved}
        hints = {} if is_homework else last.hints
        return page("practice", name=name, seed=seed, is_homework=is_homework, hints=hints, **context)

    def check(self, name: str, seed: str) -> ResponseReturnValue:
        """Mark the answers and redirect, since a browser cannot go back to a form's reply."""
        attempt = self._attempt(name, seed)
        if not self.site.practice_rate.allows(person()):
            raise Refusal(429, "too_fast")
        fields = self._fields(attempt)
        values, marks = posted(fields), {}
        answers = texts_of(fields, values)
        if "hint" in request.form:
            return self._reveal_hint(attempt, values)
        if any(answers.values()):
            # Code may run for many seconds, so it has a queue of its own.
            has_code = any(each.is_code and answers.get(each.variable) for each in fields)
            worker = self.site.runner if has_code else self.site.tutor
            marks = worker.call(practice_attempts.marks, attempt, answers, self._is_homework(name))
        last = self._last_check(person(), attempt)
        last.values, last.marks, last.is_solved = values, marks, request.form.get("action") == "solution"
        return redirect(url_for(".exercise", name=name, seed=seed), 303)

    def _reveal_hint(self, attempt: PracticeAttempt, values: dict[str, Values]) -> ResponseReturnValue:
        """Show a part's next hint, unless the exercise is also homework, where that hint may have a cost."""
        last, variable = self._last_check(person(), attempt), request.form["hint"]
        last.marks = {
            name: mark for name, mark in last.marks.items() if values.get(name) == last.values.get(name)
        }
        last.values = values
        if not self._is_homework(attempt.exercise):
            hints = self.site.tutor.call(practice_attempts.hints, attempt).get(variable) or abort(400)
            last.hints[variable] = hints[: len(last.hints.get(variable, ())) + 1]
        address = url_for(".exercise", name=attempt.exercise, seed=attempt.seed, _anchor=f"part-{variable}")
        return redirect(address, 303)

    def preview(self, name: str, seed: str) -> ResponseReturnValue:
        fields = self._fields(self._attempt(name, seed))
        values = posted(fields)
        return {
            "parts": as_json(
                fill(self.site, [each for each in fields if each.variable in values], {}, values)
            )
        }

    def download(self, name: str, seed: str, file: str) -> ResponseReturnValue:
        return attachment(
            file, self.site.tutor.call(practice_attempts.data_file, self._attempt(name, seed), file)
        )

    def _attempt(self, name: str, seed: str) -> PracticeAttempt:
        course = enrolment().course
        if name not in course.settings.practice or name in self.site.records.on_running_tests(course, g.now):
            abort(404)
        return PracticeAttempt(self.site.root, name, seed, language())

    def _is_homework(self, name: str) -> bool:
        return self.site.records.is_on_open_sheet(enrolment().course, name, g.now)

    def _read_fields(self, attempt: PracticeAttempt) -> list[Field]:
        return self._shown(attempt, False).fields

    def _shown(self, attempt: PracticeAttempt, is_solved: bool) -> ShownSheet:
        if not self.site.practice_rate.allows(person()):
            raise Refusal(429, "too_fast")
        if (shown := self.site.tutor.call(practice_attempts.practice_page, attempt, is_solved)) is None:
            raise Refusal(409, "no_variant")
        return shown
