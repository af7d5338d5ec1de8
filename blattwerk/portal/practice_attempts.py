"""Practice in the page: a variant that nobody was issued, and its marks. This runs in a worker process."""

import atexit
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

from markupsafe import Markup

from blattwerk.files import paths
from blattwerk.files.storage import versions
from blattwerk.generator.course.settings import Credit, Limits
from blattwerk.generator.issue.item import Item
from blattwerk.generator.issue.record import read_issued
from blattwerk.generator.model.draw import Drawer, identity, store
from blattwerk.generator.model.exercise_loader import LoadedExercise
from blattwerk.generator.model.exercise_text import TITLE
from blattwerk.generator.model.rng import Rng
from blattwerk.generator.render.build_document import Heading, compose
from blattwerk.generator.render.markup import HTML_FILTERS, to_inline_html
from blattwerk.grader.marking.feedback import remarks
from blattwerk.grader.marking.mark_exercise import mark_item
from blattwerk.grader.marking.marked_work import MarkedWork
from blattwerk.grader.notebooks.notebook_file import read_notebook
from blattwerk.grader.notebooks.notebook_source import read_answers
from blattwerk.grader.sandbox.runner import Runner
from blattwerk.kinds import Answer, Grid, HasOptions, Kind, Line
from blattwerk.languages import Language
from blattwerk.portal.records import Records
from blattwerk.portal.sheets import ShownSheet, current_records, filled, shown

LIMITS = Limits(notebook_seconds=30, memory_mb=384, output_mb=1, file_mb=10)
DRAWS = 300
SAMPLES, FEWEST_TRUTHS = 12, 3  # A part depends on the numbers if so many variants give so many truths.

GivenHashes = dict[str, int]  # a hash of each given


@dataclass(frozen=True)
class PracticeAttempt:
    """One student's try at one exercise. The seed names its numbers, and is no key to anything issued."""

    root: Path
    exercise: str
    seed: str
    language: Language


def titles(root: Path, language: Language) -> dict[str, Markup]:
    """The listed exercises' titles, by name."""
    records = current_records(root)

    def title(name: str) -> Markup:
        item = Item.alone(_drawer(records, name).draw(Rng("title")).variant)
        return to_inline_html(item.text(language, TITLE))

    return {name: title(name) for name in records.course.settings.practice}


def practice_page(attempt: PracticeAttempt, solved: bool) -> ShownSheet | None:
    """Compose the attempt's exercise as a page. None if every variant was issued to somebody."""
    records = current_records(attempt.root)
    if (item := _item(records, attempt)) is None:
        return None
    document = compose(Heading(attempt.language, ""), [item], solved=solved)
    return shown(records.course.templates, document, [item])


def hints(attempt: PracticeAttempt) -> dict[str, list[str]]:
    """Each part's hints as Markdown, by variable."""
    if (item := _item(current_records(attempt.root), attempt)) is None:
        return {}
    return {item.variables[part.name]: item.hints(attempt.language, part) for part in item.parts}


def data_file(attempt: PracticeAttempt, name: str) -> bytes | None:
    item = _item(current_records(attempt.root), attempt)
    return item.files().get(name) if item else None


def marks(attempt: PracticeAttempt, answers: dict[str, str], is_homework: bool = False) -> dict[str, Markup]:
    """What a marker would write beside each answer, by variable. Code runs in isolation or not at all.

    While the exercise `is_homework`, only answers are marked that would be of no use there.
    """
    records, language = current_records(attempt.root), attempt.language
    if (item := _item(records, attempt)) is None:
        return {}
    if is_homework:
        personal = {item.variables[name] for name in _personal_parts(records, attempt.exercise)}
        answers = {variable: text for variable, text in answers.items() if variable in personal}
    templates, document = records.course.templates, compose(Heading(language, ""), [item])
    found = run_notebook(filled(templates, document, [item], answers), document.sheet, item, LIMITS)
    work = MarkedWork([item], mark_item(item, found, Credit(), language))
    texts = templates.texts("feedback", language)
    texts = texts | {verdict: texts[f"{verdict}_now"] for verdict in ("unreadable", "review")}
    templates.add_filters(HTML_FILTERS)
    written = {}
    for part, question in zip(item.parts, document.tasks[0].questions, strict=True):
        if answers.get(question.variable):
            said = remarks(templates, work, item, part, language)
            html = templates.render("portal/mark.html.j2", said=said, question=question, texts=texts)
            written[question.variable] = Markup(html)
    return written


def run_notebook(data: bytes, sheet: str, item: Item, limits: Limits) -> dict[str, list[Answer]]:
    """Read a notebook's answers to one exercise as `grade` would, running any code."""
    notebook = read_notebook(data, "The answers")
    return read_answers(notebook, sheet, [item], partial(isolated_runner().run, limits=limits))


@cache
def isolated_runner() -> Runner:
    runner = Runner(isolated=True)
    atexit.register(runner.close)
    return runner


def _drawer(records: Records, name: str) -> Drawer:
    course = records.course
    return records.kept(("drawer", name), course, lambda: Drawer(course.library.load(name), {}, {}))


def _personal_parts(records: Records, name: str) -> set[str]:
    """The parts whose answer depends on the numbers, unlike code, a derivation or a choice."""

    def find() -> set[str]:
        drawer, rng = _drawer(records, name), Rng("practice", name)
        items = [Item.alone(drawer.draw(rng).variant) for _ in range(SAMPLES)]
        typed = (part for part in items[0].parts if _is_typed_value(items[0].variant.kind(part)))
        return {part.name for part in typed if len({item.truth(part) for item in items}) >= FEWEST_TRUTHS}

    return records.kept(("personal", name), records.course, find)


def _is_typed_value(kind: Kind) -> bool:
    return isinstance(kind.widget(), Line | Grid) and not isinstance(kind, HasOptions)


def _item(records: Records, attempt: PracticeAttempt) -> Item | None:
    drawer = _drawer(records, attempt.exercise)
    issued, rng = _issued(records, drawer.exercise), Rng("practice", attempt.exercise, attempt.seed)
    for _ in range(DRAWS):
        variant = drawer.draw(rng).variant
        numbers = _numbers(store(variant.givens))
        if not any(_agree(numbers, each) for each in issued):
            return Item.alone(variant)
    return None


def _issued(records: Records, exercise: LoadedExercise) -> list[GivenHashes]:
    """Every variant of the exercise that anybody was ever issued, on any sheet, open or not."""
    files = sorted(paths.issued_file(records.root, "*").parent.glob("*.json"))
    return _read_issued(records.root, exercise.name, tuple(file.stem for file in files), versions(*files))


@lru_cache(maxsize=64)
def _read_issued(root: Path, exercise: str, sheets: tuple[str, ...], state: object) -> list[GivenHashes]:
    return [
        _numbers(stored.given)
        for issued in filter(None, (read_issued(root, sheet) for sheet in sheets))
        for record in issued.students.values()
        for id, history in record.items()
        for stored in history
        if issued.entries[id].editions[stored.edition].use == exercise
    ]


def _numbers(givens: Mapping[str, Any]) -> GivenHashes:
    return {name: hash(identity({name: value})) for name, value in givens.items()}


def _agree(a: GivenHashes, b: GivenHashes) -> bool:
    """Whether two variants are equal in the givens that both have, which would give answers away."""
    return all(b.get(name, value) == value for name, value in a.items())
