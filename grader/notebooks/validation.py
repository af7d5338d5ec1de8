"""How each answer in a notebook will be read, with no verdict. It needs no course folder and runs nothing."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import sympy

from blattwerk.generator.course.templates import Templates
from blattwerk.grader.notebooks.answer_finder import REPLACES, Finder, WrittenAnswer
from blattwerk.grader.notebooks.answer_reader import AnswerReader
from blattwerk.grader.notebooks.asked_parts import forms
from blattwerk.grader.notebooks.code_errors import code_error
from blattwerk.grader.notebooks.embedded_files import EmbeddedFile, embedded_files
from blattwerk.grader.notebooks.form_remarks import form_remarks, unreadable_remarks
from blattwerk.grader.notebooks.notebook_file import Notebook
from blattwerk.kinds import Answer, Kind, Note, Reading, Unreadable, Upload, same_answer
from blattwerk.reader.expression import ScalarReading

FindingState = Literal["typed", "saved", "computed", "blank", "failed", "unclear"]


@dataclass(frozen=True)
class Finding:
    """What a notebook holds for one part. `computed` has no saved value, and needs a run."""

    state: FindingState
    text: str = ""  # what is written
    reading: Reading | None = None
    note: Note | None = None  # what is amiss, or how it will be marked
    result: str = ""  # the text that was read: what is written, or the value that it saved
    remarks: tuple[Note, ...] = ()  # on its form
    files: tuple[EmbeddedFile, ...] = ()

    @property
    def is_fine(self) -> bool:
        return self.state in ("typed", "saved", "computed")


@dataclass(frozen=True)
class ValidationLine:
    """A finding in words."""

    variable: str
    typed: str
    reading: str
    is_fine: bool


def inspect(notebook: Notebook, kinds: Mapping[str, Kind]) -> dict[str, Finding]:
    """A finding for each of these parts, by variable."""
    reader = AnswerReader(Finder(notebook, notebook.sheet or "", kinds))
    return {
        variable: _one_of(
            kinds[variable],
            [
                _finding(reader.finder, variable, *copy)
                for copy in zip(reader.copies[variable], answers, strict=True)
            ],
        )
        for variable, answers in reader.answers().items()
    }


def validate(notebook: Notebook, templates: Templates, language: str) -> list[ValidationLine]:
    """A line for each part that the notebook asks for, with the problems first."""
    lines = [
        ValidationLine(
            variable, found.text.partition("\n")[0][:60], explain(found, templates, language), found.is_fine
        )
        for variable, found in inspect(notebook, forms(notebook)).items()
    ]
    return sorted(lines, key=lambda line: line.is_fine)


def explain(found: Finding, templates: Templates, language: str) -> str:
    remarks = (templates.explain(note, language) for note in found.remarks)
    return " – ".join([_reading_or_note(found, templates, language), *remarks])


def _reading_or_note(found: Finding, templates: Templates, language: str) -> str:
    if found.note or not found.reading:
        return templates.explain(found.note, language)
    shown, value = found.reading.text(language), found.reading.value
    is_quantity = isinstance(found.reading, ScalarReading) and found.reading.meaning.measure
    is_plain = re.fullmatch(r"[-−]?[\d.,]+(/\d+)?", shown) or is_quantity
    if isinstance(value, sympy.Rational) and not is_plain:
        shown = f"{shown} = {value}"
    return (
        templates.explain(Note("validate", "saved", detail=shown), language)
        if found.state == "saved"
        else shown
    )


def _finding(finder: Finder, variable: str, written: WrittenAnswer, answer: Answer) -> Finding:
    kind = finder.parts[variable]
    found = replace(_read(kind, answer), text=REPLACES.sub("", written.text), result=answer.text)
    if isinstance(kind.widget(), Upload):
        files = [file for cell in finder.file_cells(variable) for file in embedded_files(cell)]
        if not files and found.state != "blank":
            return Finding("unclear", found.text, note=Note("validate", "no_file"))
        return replace(found, files=tuple(files), note=Note("marking", "file") if files else found.note)
    is_program = (kind.is_function or kind.is_drawing) and written.cell.kind == "code"
    if (is_program or found.state == "computed") and (note := code_error(finder, written, is_program)):
        return Finding("failed", found.text, note=note)
    if found.is_fine and written.habit == "misspelt":
        note = Note("validate", "misspelt", detail=written.name, fields={"variable": variable})
        return replace(found, state="unclear", note=note)
    return found


def _read(kind: Kind, answer: Answer) -> Finding:
    if answer.note and answer.note.is_refusal:
        return Finding("computed", note=Note("validate", "function" if kind.is_function else "computed"))
    if answer.note:
        return Finding("failed" if answer.verdict == "wrong" else "unclear", note=answer.note)
    try:
        reading = kind.read(answer)
    except Unreadable as unclear:
        return Finding("unclear", note=unclear.note, remarks=unreadable_remarks(kind, unclear.note))
    if reading is None:
        return Finding("blank", note=Note("validate", "blank"))
    note = None if kind.is_automatic else Note("marking", "text")
    state: FindingState = "saved" if answer.is_computed else "typed"
    return Finding(state, reading=reading, note=note, remarks=form_remarks(kind, reading))


def _one_of(kind: Kind, copies: Sequence[Finding]) -> Finding:
    """The last copy, unless those that can be read without a run differ."""
    filled = [each for each in copies if each.state != "blank"] or copies
    if not filled:
        return Finding("blank", note=Note("validate", "blank"))
    known = [each for each in filled if each.state != "computed"]
    if not all(_agree(kind, each, known[-1]) for each in known[:-1]):
        return Finding("unclear", " | ".join(each.text for each in filled), note=Note("marking", "copies"))
    return filled[-1]


def _agree(kind: Kind, a: Finding, b: Finding) -> bool:
    if not (a.reading and b.reading):
        return a.note == b.note and a.text == b.text
    pairs = ((a.reading, b.reading), (b.reading, a.reading))
    return same_answer(kind, a.reading, b.reading) or any(
        kind.compare(x, y.value).verdict == "correct" for x, y in pairs
    )
