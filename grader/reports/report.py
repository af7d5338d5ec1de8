"""report.html: how the class did, for the next lecture. It holds no name and nothing that was typed."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, get_args

import sympy
from markupsafe import Markup

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.record import Issued
from blattwerk.generator.model.exercise import Part
from blattwerk.generator.model.exercise_text import TITLE, Key
from blattwerk.generator.model.pictures import PICTURE, without_pictures
from blattwerk.generator.render.markup import MarkupError, mathml, page_style, to_html, to_inline_html
from blattwerk.grader.reports.cohort import Cohort, Topic
from blattwerk.grader.reports.part_labels import class_labels
from blattwerk.grader.reports.patterns import Pattern, find_patterns
from blattwerk.grader.reports.statistics import PartFigures, part_figures, scores
from blattwerk.maths import printing
from blattwerk.verdicts import Verdict

VERDICTS = (*get_args(Verdict), "decided")
FEWEST_TO_HIDE_IN = 5


@dataclass(frozen=True)
class ReportRow:
    variable: str
    question: Markup
    figures: PartFigures
    mistakes: list[tuple[tuple[str, Markup], int]]  # the name and what the feedback says, and how many
    patterns: list[tuple[Pattern, Markup]]


def report_page(
    course: Course,
    sheet: Sheet,
    issued: Issued,
    cohort: Cohort,
    topics: Sequence[Topic],
) -> bytes:
    facts = report_facts(course, sheet, issued, cohort, topics, course.settings.language)
    page = course.templates.render("report.html.j2", style=partial(page_style, course.templates), **facts)
    return page.encode("utf-8", "replace")


def report_facts(
    course: Course, sheet: Sheet, issued: Issued, cohort: Cohort, topics: Sequence[Topic], language: str
) -> dict[str, Any]:
    """What report_body.html.j2 shows, for the file and for the staff's page."""
    templates, students = course.templates, cohort.students
    labels = class_labels(sheet, issued, students)
    texts = templates.texts("report", language)
    present = [student for student in students.values() if student.status != "missing"]
    figures = part_figures(cohort, [variable for topic in topics for variable in topic.parts])
    records = {id: issued.students.get(student.holder or id, {}) for id, student in students.items()}
    patterns = [each for topic in topics for each in find_patterns(cohort, topic, records)]
    sections = [
        (to_inline_html(_text(topic, language, TITLE)), rows)
        for topic in topics
        if (rows := _rows(topic, patterns, figures, language, texts, labels))
    ]
    verdicts = sum((each.verdicts for each in figures.values()), Counter[str]())
    return {
        "language": language,
        "course": course.settings.title,
        "sheet": sheet,
        "statuses": Counter(student.status for student in students.values()),
        "is_traceable": 0 < len(present) < FEWEST_TO_HIDE_IN,
        "scores": scores(present),
        "verdicts": {verdict: verdicts[verdict] for verdict in VERDICTS if verdicts[verdict]},
        "sections": sections,
        "mistakes": _ranked(sections, lambda row: row.mistakes),
        "slips": _ranked(sections, lambda row: row.figures.slips.items()),
        "texts": texts,
        "number": partial(printing.points, language=language),
        "labels": labels,
    }


def _ranked(
    sections: Sequence[tuple[Markup, list[ReportRow]]],
    counted: Callable[[ReportRow], Iterable[tuple[Any, int]]],
) -> list[tuple[Markup, ReportRow, Any, int]]:
    """What was counted in each part of the sheet, with the exercise's title. The commonest comes first."""
    found = [(title, row, *each) for title, rows in sections for row in rows for each in counted(row)]
    return sorted(found, key=lambda each: -each[-1])


def _rows(
    topic: Topic,
    patterns: Sequence[Pattern],
    figures: dict[str, PartFigures],
    language: str,
    texts: dict[str, Any],
    labels: dict[str, str],
) -> list[ReportRow]:
    return [
        ReportRow(
            variable,
            to_html(_text(topic, language, (part.name,))),
            figures[variable],
            [
                ((name, to_html(_text(topic, language, (part.name, name), ("mistakes", name)))), count)
                for name, count in figures[variable].mistakes.most_common()
            ],
            [
                (each, _describe(each, topic, language, texts, labels))
                for each in patterns
                if each.variable == variable
            ],
        )
        for variable, part in topic.parts.items()
        if figures[variable].asked
    ]


def _text(topic: Topic, language: str, *keys: Key) -> str:
    """A section of the exercise's text without its figures, which are slow. Empty if it is gone."""
    if topic.item.section(language, *keys) is None:
        return ""
    return PICTURE.sub("", topic.item.text(language, *keys))


def _option(topic: Topic, part: Part, key: str, language: str) -> str:
    """An option's wording, or its key if the text no longer has it."""
    try:
        return without_pictures(topic.item.option(language, part, key))
    except BlattwerkError:
        return key


def _describe(
    pattern: Pattern, topic: Topic, language: str, texts: dict[str, Any], labels: dict[str, str]
) -> Markup:
    kind, what = str(pattern.kind), pattern.what
    if kind == "part":
        shown = Markup.escape(labels.get(str(what), what))
    elif isinstance(what, str):
        options = (_option(topic, topic.parts[pattern.variable], key, language) for key in what.split(","))
        shown = Markup(" · ").join(map(to_inline_html, options))
    elif kind == "ratio" and what == -1:
        kind, shown = "sign", Markup()
    else:
        if kind == "offset":
            kind, what = ("above", what) if what > 0 else ("below", -what)
        is_plain = not isinstance(what, sympy.Rational) or what.q <= 12
        try:
            shown = mathml(printing.latex(what) if is_plain else printing.decimal(what, language))
        except MarkupError:
            shown = Markup("<code>{}</code>").format(what)
    sentence = texts[f"pattern_{kind}"].format(count=pattern.count, answered=pattern.answered, what="\0")
    return shown.join(sentence.split("\0"))  # This escapes the words around it.
