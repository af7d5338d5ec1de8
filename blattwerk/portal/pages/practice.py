"""Practice: fresh numbers, marks at once, and the worked solution on request. Nothing is stored."""

import secrets
from functools import lru_cache

from flask import Blueprint, abort, redirect, request, url_for
from flask.typing import ResponseReturnValue

from blattwerk.portal import practice_attempts
from blattwerk.portal.forms import Field
from blattwerk.portal.page_answers import fill, posted, previews, texts_of
from blattwerk.portal.practice_attempts import PracticeAttempt
from blattwerk.portal.sheets import ShownSheet
from blattwerk.portal.site import Refusal, Site, attachment, enrolment, language, page, person, previews_html

_SEED = "<string(length=12):seed>"


def practice_pages(site: Site) -> Blueprint:
    pages, views = Blueprint("practice", __name__, url_prefix="/practice"), _Practice(site)
    pages.get("/")(views.overview)
    pages.get("/<name>")(views.fresh)
    pages.route(f"/<name>/{_SEED}", methods=["GET", "POST"])(views.exercise)
    pages.post(f"/<name>/{_SEED}/preview")(views.preview)
    pages.get(f"/<name>/{_SEED}/files/<file>")(views.download)
    return pages


class _Practice:
    def __init__(self, site: Site) -> None:
        self.site = site
        self._fields = lru_cache(maxsize=2048)(self._read_fields)

    def overview(self) -> ResponseReturnValue:
        site, wanted = self.site, language()
        titles = site.records.kept(
            ("titles", wanted),
            enrolment().course,
            lambda: site.tutor.call(practice_attempts.titles, site.root, wanted),
        )
        return page("practice_list", titles=titles)

    def fresh(self, name: str) -> ResponseReturnValue:
        return redirect(url_for(".exercise", name=name, seed=secrets.token_hex(6)), 303)

    def exercise(self, name: str, seed: str) -> ResponseReturnValue:
        attempt = self._attempt(name, seed)
        is_solved = request.form.get("action") == "solution"
        shown = self._shown(attempt, is_solved)
        values, marks = posted(shown.fields), {}
        answers = texts_of(shown.fields, values)
        if any(answers.values()):
            # Code may run for many seconds, so it has a queue of its own.
            has_code = any(field.is_code and answers.get(field.variable) for field in shown.fields)
            marks = (self.site.runner if has_code else self.site.tutor).call(
                practice_attempts.marks, attempt, answers
            )
        filled = fill(self.site, shown.fields, {}, values)
        return page(
            "practice", name=name, seed=seed, shown=shown, filled=filled, marks=marks, is_solved=is_solved
        )

    def preview(self, name: str, seed: str) -> ResponseReturnValue:
        fields = self._fields(self._attempt(name, seed))
        values = posted(fields)
        return {"previews": previews_html(values, previews(self.site, fields, values)), "seen": {}}

    def download(self, name: str, seed: str, file: str) -> ResponseReturnValue:
        return attachment(
            file, self.site.tutor.call(practice_attempts.data_file, self._attempt(name, seed), file)
        )

    def _attempt(self, name: str, seed: str) -> PracticeAttempt:
        if name not in enrolment().course.settings.practice:
            abort(404)
        return PracticeAttempt(self.site.root, name, seed, language())

    def _read_fields(self, attempt: PracticeAttempt) -> list[Field]:
        return self._shown(attempt, False).fields

    def _shown(self, attempt: PracticeAttempt, is_solved: bool) -> ShownSheet:
        if not self.site.practice_rate.allows(person()):
            raise Refusal(429, "too_fast")
        if (shown := self.site.tutor.call(practice_attempts.practice_page, attempt, is_solved)) is None:
            raise Refusal(409, "no_variant")
        return shown
