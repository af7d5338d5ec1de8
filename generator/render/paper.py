"""Papers that are answered by hand and scanned, their extra sheets, and the invigilators' list."""

import base64
import hmac
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import msgspec

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.course.templates import Templates
from blattwerk.generator.issue.printed import CODE_LENGTH, PrintedPaper
from blattwerk.generator.render.document import Document, Question
from blattwerk.generator.render.formats import FILTERS, drop_unprintable_names
from blattwerk.generator.render.page_marks import TypesetPaper
from blattwerk.generator.render.pdf import Typesetter
from blattwerk.kinds import kind_named

MAX_WORK_MM = 120


@dataclass(frozen=True)
class Paper:
    code: str
    printed: PrintedPaper
    pdf: bytes


class PaperRenderer:
    """Make one per process, since it keeps the PDF compiler."""

    def __init__(self, templates: Templates, secret: str, sheet: Sheet) -> None:
        self._templates, self._secret, self._sheet = templates, secret, sheet
        self._typesetter = Typesetter()
        templates.add_filters(FILTERS)

    def paper(self, document: Document, printed: PrintedPaper, stamps: tuple[str, ...]) -> Paper:
        """Typeset a paper, and complete its record with the stamps, the pages and the boxes."""
        document = drop_unprintable_names(self._typesetter.uncovered, document)
        source = self._source(
            "paper.typ.j2",
            document,
            paper=printed,
            has_cover=self._sheet.exam,
            work_height=self._work_height,
            formula_height=_formula_height,
            box_height=lambda kind: kind_named(kind).box_height,
        )
        typeset = TypesetPaper(self._compile("paper.typ.j2", source))
        printed = msgspec.structs.replace(printed, stamps=stamps, pages=typeset.pages, boxes=typeset.boxes)
        for question in (question for task in document.tasks for question in task.questions):
            if len(printed.boxes_of(question.variable, "result")) != 1:
                raise BlattwerkError(
                    f"{question.variable} needs one result box that fits on a page. Check the size of its "
                    "table, and any templates/paper.typ.j2 of the course."
                )
        content = msgspec.json.encode([document.sheet, source, printed])
        code = base64.b32encode(hmac.digest(self._secret.encode(), content, "sha256")).decode()[:CODE_LENGTH]
        return Paper(code, printed, typeset.with_marks(code))

    def invigilators_list(self, document: Document, papers: Sequence[tuple[str, PrintedPaper]]) -> bytes:
        """`papers` are in the order of the print file, each with its student's name."""
        rows = [(self.printable(name), paper) for name, paper in papers]
        return self.typeset("invigilators.typ.j2", document, papers=rows)

    def typeset(self, template: str, document: Document, **more: object) -> bytes:
        return self._compile(template, self._source(template, document, **more))

    def _compile(self, template: str, source: str) -> bytes:
        return self._typesetter.compile(
            source, partial(self._templates.blame_own, ("style.typ.j2", template))
        )

    def _source(self, template: str, document: Document, **more: object) -> str:
        texts = self._templates.texts("sheet", document.language)
        texts = texts | self._templates.texts("paper", document.language)
        names = ("style.typ.j2", template)
        context = {"document": document, "texts": texts, "in_fonts": self._in_fonts, **more}
        return "".join(self._templates.render(name, **context) for name in names)

    def printable(self, name: str) -> str:
        """The name, or nothing if no font covers it."""
        name = unicodedata.normalize("NFC", name)
        return "" if self._typesetter.uncovered(name) else name

    def _in_fonts(self, text: str) -> str:
        """The text with a question mark for each character that no font has, as in a TA's comment."""
        return text.translate(dict.fromkeys(map(ord, self._typesetter.uncovered(text)), "?"))

    def _work_height(self, question: Question) -> float:
        return min(MAX_WORK_MM, self._sheet.paper.room_mm * max(1, (_points(question) + 1) / 2))


def _formula_height(question: Question) -> float:
    """A result that earns much may have several cases. Going by the truth would give its shape away."""
    return 30 if _points(question) >= 3 else 15


def _points(question: Question) -> float:
    return float(question.points.replace(",", "."))
