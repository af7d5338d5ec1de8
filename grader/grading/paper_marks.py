"""results/SHEET/papers/ID.json: what the feedback says of each box, to be shown beside the scan.

It is written with the feedback page, so that showing a marked paper takes no mathematics.
"""

from pathlib import Path

import msgspec
from msgspec import Struct

from blattwerk.files import paths
from blattwerk.files.storage import write_file
from blattwerk.generator.course.templates import Templates
from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.exercise import Part
from blattwerk.generator.render.build_document import Heading, compose
from blattwerk.generator.render.markup import escape_markdown
from blattwerk.grader.marking.feedback import remarks
from blattwerk.grader.marking.marked_work import MarkedWork
from blattwerk.maths import printing


class BoxMark(Struct, frozen=True):
    variable: str
    label: str  # 2 b)
    verdict: str  # a key of texts/feedback.toml
    points: str
    most: str
    answer: str  # as a person typed it in
    reasons: str  # Markdown


class ExerciseMarks(Struct, frozen=True):
    number: int
    title: str  # Markdown
    points: str
    most: str
    boxes: list[BoxMark]


def write_paper_marks(root: Path, templates: Templates, heading: Heading, work: MarkedWork) -> None:
    exercises = []
    for task, item in zip(compose(heading, work.items).tasks, work.items, strict=True):
        boxes = [
            _box_mark(templates, work, item, part, f"{task.number} {question.label})", heading.language)
            for question, part in zip(task.questions, item.parts, strict=True)
        ]
        earned = printing.points(sum(work.points(item, part) for part in item.parts), heading.language)
        exercises.append(ExerciseMarks(task.number, task.title, earned, task.points, boxes))
    write_file(paths.paper_marks_file(root, heading.sheet, heading.student), msgspec.json.encode(exercises))


def read_paper_marks(root: Path, sheet: str, student: str) -> list[ExerciseMarks]:
    return msgspec.json.decode(
        paths.paper_marks_file(root, sheet, student).read_bytes(), type=list[ExerciseMarks]
    )


def _box_mark(
    templates: Templates, work: MarkedWork, item: Item, part: Part, label: str, language: str
) -> BoxMark:
    variable, said = item.variables[part.name], remarks(templates, work, item, part, language)
    texts, answer = templates.texts("feedback", language), work.marks[variable].answer
    ticks = " ".join(f"({tick.letter}) {texts[tick.outcome]}" for tick in said.ticks if tick.costs)
    comment = said.comment and f"{texts['comment']}: {said.comment}"
    note = "" if answer.verdict else said.note
    reasons = [escape_markdown(note), said.diagnosis, escape_markdown(ticks), escape_markdown(comment)]
    most = printing.points(item.points[part.name], language)
    typed = "" if answer.verdict else answer.text
    return BoxMark(
        variable, label, said.verdict, said.points, most, typed, "\n\n".join(filter(None, reasons))
    )
