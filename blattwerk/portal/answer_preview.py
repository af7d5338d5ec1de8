"""How answers are read, for previews and receipts. These functions are given no truth and run no code."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from markupsafe import Markup

from blattwerk.errors import BlattwerkError
from blattwerk.grader.marking.feedback import shown_reading
from blattwerk.grader.notebooks.code_errors import syntax_error
from blattwerk.grader.notebooks.form_remarks import form_remarks, unreadable_remarks
from blattwerk.grader.notebooks.notebook_file import read_notebook
from blattwerk.grader.notebooks.validation import Finding, inspect
from blattwerk.kinds import Answer, Line, Note, Unreadable, Upload, kind_named, kind_names, restore
from blattwerk.portal.answer_files import thumbnail
from blattwerk.portal.forms import Field, Values


@dataclass(frozen=True)
class ReadAs:
    """One answer: what was written, how it is read, or the note that says why it is not."""

    state: str
    text: str = ""
    reading: Markup | str = ""
    note: Note | None = None
    is_fine: bool = True
    remarks: tuple[Note, ...] = ()  # what may be amiss, although it can be read
    # Of an answer in a notebook:
    result: str = ""  # the text that was read, which for code is the value that it saved
    values: Values | None = None  # the same in the page's fields, if they can hold it
    pictures: tuple[str, ...] = ()  # as data URIs

    @property
    def has_problem(self) -> bool:
        return self.state in ("failed", "unclear") or bool(self.remarks)


@dataclass(frozen=True)
class ReceivedAnswers:
    """A notebook: whose it says it is, and what it holds for each part."""

    sheet: str | None
    student: str | None
    stamps: frozenset[str]
    parts: dict[str, ReadAs]


def previews(answers: Sequence[tuple[Field, Values]], language: str) -> list[ReadAs]:
    """Read what each part's fields hold, by the kind that its public options describe."""
    return [_preview(field, values, language) for field, values in answers]


def _preview(field: Field, values: Values, language: str) -> ReadAs:
    text = field.text(values)
    if field.is_code:
        note = syntax_error(values[0])
        return ReadAs("failed", text, note=note, is_fine=False) if note else ReadAs("computed", text)
    kind = restore(field.public)
    try:
        reading = kind.read(Answer(text))
    except Unreadable as unclear:
        remarks = unreadable_remarks(kind, unclear.note)
        return ReadAs("unclear", text, note=unclear.note, is_fine=False, remarks=remarks)
    if reading is None:
        return ReadAs("blank", text)
    return ReadAs("typed", text, shown_reading(reading, language), remarks=form_remarks(kind, reading))


def arrival(data: bytes, fields: Sequence[Field], language: str) -> ReceivedAnswers | None:
    """Read what an uploaded notebook holds for each part. None if it is no readable notebook."""
    try:
        notebook = read_notebook(data, "The file")
    except BlattwerkError:
        return None
    findings = inspect(notebook, {field.variable: restore(field.public) for field in fields})
    parts = {field.variable: _arrived(field, findings[field.variable], language) for field in fields}
    return ReceivedAnswers(notebook.sheet, notebook.student, notebook.stamps, parts)


def _arrived(field: Field, found: Finding, language: str) -> ReadAs:
    return ReadAs(
        found.state,
        found.text[: field.most_characters],
        shown_reading(found.reading, language) if found.reading and field.has_preview else "",
        found.note,
        found.is_fine,
        found.remarks,
        result=found.result if found.state == "saved" else "",
        values=_in_fields(field, found),
        pictures=tuple(filter(None, map(thumbnail, found.files[: Upload.most_files]))),
    )


def _in_fields(field: Field, found: Finding) -> Values | None:
    """Values for the fields that are read just as the notebook's answer is. None if there are none."""
    if field.is_code:
        whole = field.values([found.text])
        return whole if found.text and not field.is_too_long(whole) else None
    if found.reading is None:  # What is typed but unreadable is shown to be mended.
        is_typed = found.note and found.note.topic == "unreadable" and found.text == found.result
        return field.guesses(found.text)[0] if is_typed and isinstance(field.widget, Line) else None
    kind = restore(field.public)
    for values in field.guesses(found.result):
        with suppress(Unreadable):
            again = None if field.is_too_long(values) else kind.read(Answer(field.text(values)))
            if again and again.text("en").strip() == found.reading.text("en").strip():
                return values
    return None


def warm_up() -> None:
    """Load the kinds before the first student waits for them."""
    for name in kind_names():
        kind_named(name)
