"""How answers are read, for previews and receipts. These functions are given no truth and run no code."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from blattwerk.errors import BlattwerkError
from blattwerk.generator.render.markup import MarkupError, mathml
from blattwerk.grader.notebooks.notebook_file import read_notebook
from blattwerk.grader.notebooks.validation import inspect
from blattwerk.kinds import Answer, Note, Reading, Unreadable, kind_named, kind_names, restore
from blattwerk.portal.forms import Field


@dataclass(frozen=True)
class ReadAs:
    """One answer: what was written, how it is read, or the note that says why it is not."""

    state: str
    text: str = ""
    reading: Markup | str = ""
    note: Note | None = None
    is_fine: bool = True


@dataclass(frozen=True)
class ReceivedAnswers:
    """A notebook: whose it says it is, and what it holds for each part."""

    sheet: str | None
    student: str | None
    stamps: frozenset[str]
    parts: dict[str, ReadAs]


def previews(answers: Sequence[tuple[Mapping[str, Any], str]], language: str) -> list[ReadAs]:
    """Read each text by the kind that its public options describe."""
    return [_preview(public, text, language) for public, text in answers]


def _preview(public: Mapping[str, Any], text: str, language: str) -> ReadAs:
    try:
        reading = restore(public).read(Answer(text))
    except Unreadable as unclear:
        return ReadAs("unclear", text, note=unclear.note, is_fine=False)
    return ReadAs("typed", text, _shown(reading, language)) if reading else ReadAs("blank", text)


def arrival(data: bytes, fields: Sequence[Field], language: str) -> ReceivedAnswers | None:
    """Read what an uploaded notebook holds for each part. None if it is no readable notebook."""
    try:
        notebook = read_notebook(data, "The file")
    except BlattwerkError:
        return None
    findings = inspect(notebook, {field.variable: restore(field.public) for field in fields})
    parts = {}
    for field in fields:
        found = findings[field.variable]
        reading = _shown(found.reading, language) if found.reading and field.has_preview else ""
        text = found.text[: field.most_characters]
        parts[field.variable] = ReadAs(found.state, text, reading, found.note, found.is_fine)
    return ReceivedAnswers(notebook.sheet, notebook.student, notebook.stamps, parts)


def _shown(reading: Reading, language: str) -> Markup | str:
    with suppress(MarkupError):
        if latex := reading.latex(language):
            return mathml(latex)
    return reading.text(language)


def warm_up() -> None:
    """Load the kinds before the first student waits for them."""
    for name in kind_names():
        kind_named(name)
