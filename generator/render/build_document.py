"""Building the document that templates see from a student's items."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from string import ascii_lowercase

from blattwerk.files import paths
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.course.templates import Templates
from blattwerk.generator.issue.item import Item, regular_points, total_points
from blattwerk.generator.model.exercise import Part
from blattwerk.generator.model.exercise_text import INTRO, OPTION, TITLE
from blattwerk.generator.render.document import Document, Question, Task
from blattwerk.generator.render.figures import picture_svg
from blattwerk.generator.render.markup import MarkupError, check_markdown
from blattwerk.generator.render.source_handout import givens_text, with_cell_texts
from blattwerk.kinds import Grid, Kind, Upload, grid_entries, lettered
from blattwerk.languages import Language
from blattwerk.maths import printing

_BUILT_IN_TEMPLATES = Templates()


@dataclass(frozen=True)
class Heading:
    """The facts at the top of a sheet: course, title, student and deadline."""

    language: Language
    title: str
    course: str = ""
    sheet: str = "sheet"
    student: str = ""
    name: str = ""
    team: str = ""
    due: str = ""
    figure_cache: Path | None = None
    seconds: tuple[float, ...] = ()
    intro: str = ""
    templates: Templates = _BUILT_IN_TEMPLATES  # A course's own may reword the parts' instructions.
    on_paper: bool = False  # Everything is answered by hand, so nothing is uploaded.

    @staticmethod
    def of(course: Course, sheet: Sheet, student: Student) -> "Heading":
        language = course.language(student)
        due = sheet.deadline(student.id)
        return Heading(
            language,
            sheet.titles.get(language, sheet.title),
            course.settings.title,
            sheet.name,
            student.id,
            student.name,
            student.team,
            printing.moment(due, language) if due else "",
            paths.figure_cache(course.root),
            (sheet.limits.cell_seconds, sheet.limits.notebook_seconds),
            sheet.intros.get(language, ""),
            course.templates,
        )


def compose(
    heading: Heading, items: Sequence[Item], *, solved: bool = False, worked: bool = True
) -> Document:
    """Fill in the texts and draw the figures of one sheet, with answers and solutions if `solved`.

    Without `worked`, it has only the short answers.
    """
    language = heading.language
    tasks = tuple(_task(item, position, heading, solved, worked) for position, item in enumerate(items, 1))
    figures = {
        file: picture_svg(item.variant, picture, language, heading.figure_cache)
        for item, task in zip(items, tasks, strict=True)
        for text in _texts(task)
        if "![" in text
        for file, picture in item.pictures_in(text).items()
    }
    bonus = total_points([item for item in items if item.bonus])
    return Document(
        language=language,
        course=heading.course,
        title=heading.title,
        sheet=heading.sheet,
        student=heading.student,
        name=heading.name,
        points=printing.points(regular_points(items), language),
        bonus_points=printing.points(bonus, language) if bonus else "",
        intro=heading.intro,
        tasks=tasks,
        team=heading.team,
        due=heading.due,
        seconds=tuple(printing.points(each, language) for each in heading.seconds),
        solved=solved,
        figures=figures,
    )


def _task(item: Item, position: int, heading: Heading, solved: bool, worked: bool) -> Task:
    language = heading.language
    questions = tuple(
        _question(item, index, part, heading, solved, worked) for index, part in enumerate(item.parts)
    )
    points = printing.points(total_points([item]), language)
    intro = item.text(language, INTRO)
    if item.notebook:
        intro, questions = (
            givens_text(item.notebook, item.variant.givens),
            with_cell_texts(item, questions, solved),
        )
    return Task(position, item.text(language, TITLE), points, intro, questions, item.bonus)


def _question(item: Item, index: int, part: Part, heading: Heading, solved: bool, worked: bool) -> Question:
    language = heading.language
    kind = item.kind(part, language)
    keys, widget = lettered(kind.keys), kind.widget()
    question = Question(
        label=ascii_lowercase[index % 26] * (index // 26 + 1),
        variable=item.variables[part.name],
        kind=kind.name,
        widget=widget,
        lists_options=part.lists_options,
        points=printing.points(item.points[part.name], language),
        text=_continued(item.text(language, (part.name,)), _instructions(kind, heading))
        + _void(item, part, heading),
        options=tuple((letter, item.option(language, part, key)) for letter, key in keys),
    )
    if not solved:
        return question
    solution = _solution(item, part, language) if worked else ""
    return replace(question, answer=item.answer(language, part), solution=solution)


def _solution(item: Item, part: Part, language: str) -> str:
    kind, truth = item.kind(part, language), item.variant.truth(part)
    reasons = [(letter, item.reason(language, part, key)) for letter, key in lettered(kind.keys)]
    blocks = [item.solution(language, part)]
    blocks += [f"```python\n{kind.to_text(truth)}\n```"] if kind.is_function else []
    blocks += [f"**{letter}:** {reason}" for letter, reason in reasons if reason]
    if isinstance(widget := kind.widget(), Grid) and widget.is_labelled:
        blocks.insert(
            0,
            widget.markdown([each.to_markdown(entry, language) for each, entry in grid_entries(kind, truth)]),
        )
    return "\n\n".join(filter(None, blocks))


def _instructions(kind: Kind, heading: Heading) -> str:
    """The sentences after a question: the precision, unit or form, and the symbols that it allows."""
    templates, language = heading.templates, heading.language
    if heading.on_paper and isinstance(kind.widget(), Upload):
        return ""
    sentences = [templates.explain(note, language) for note in kind.instructions()]
    if kind.symbols:
        label = templates.texts("sheet", language)["symbols" if len(kind.symbols) > 1 else "symbol"]
        sentences.append(f"{label}: {', '.join(f'${printing.latex(symbol)}$' for symbol in kind.symbols)}.")
    return " ".join(sentences)


def _void(item: Item, part: Part, heading: Heading) -> str:
    sentence = heading.templates.texts("sheet", heading.language)["void"]
    return f"\n\n**{sentence}**" if part.name in item.void else ""


def _continued(text: str, sentences: str) -> str:
    """Add sentences to a text: to its last paragraph if that is prose, and else as a new one."""
    if not sentences:
        return text
    last = text.rpartition("\n\n")[2]
    is_prose = last.endswith((".", "?", "!")) and not re.search(r"(?m)^\s*(?:[-*+>|]|\d+[.)]) ", last)
    return f"{text} {sentences}" if is_prose else f"{text}\n\n{sentences}"


def _texts(task: Task) -> list[str]:
    texts = [task.title, task.text]
    for question in task.questions:
        texts += [question.text, question.answer, question.solution, *(text for _, text in question.options)]
    return texts


def check_markup(item: Item, language: str, check: Callable[[str], object] = check_markdown) -> None:
    """Run a check on each of the item's texts, and add the file and line to its MarkupError."""
    texts = [(section, item.text(language, key)) for key, section in item.sections(language)]
    for part in item.parts:
        if section := item.section(language, (part.name, OPTION), (part.name,)):
            texts += [(section, item.option(language, part, key)) for key in item.variant.kind(part).keys]
    for section, text in texts:
        try:
            check(text)
        except MarkupError as error:
            quoted = re.findall(r"\\[A-Za-z]+|[^\0-\x7f]", str(error))
            near = next((each for each in quoted if each in section.source), "")
            raise section.error(str(error), near) from error
