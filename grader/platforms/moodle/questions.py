"""A Moodle question bank: for each exercise a category of variants, from which a quiz draws at random."""

import math
import re
from base64 import b64decode, b64encode
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass

from blattwerk.errors import BlattwerkError, naming
from blattwerk.files import paths
from blattwerk.files.storage import write_file
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.settings import Entry, Sheet
from blattwerk.generator.issue.item import Item
from blattwerk.generator.issue.record import Issued, read_issued
from blattwerk.generator.model.draw import Drawer, identity, store
from blattwerk.generator.model.exercise import Part
from blattwerk.generator.model.rng import Rng
from blattwerk.generator.render.build_document import Heading, compose
from blattwerk.generator.render.markup import HTML_FILTERS, svg_to_png
from blattwerk.grader.platforms.moodle.cloze import gaps, with_points
from blattwerk.grader.platforms.student_zips import Exported
from blattwerk.workers import Progress, silent

_FIGURE = re.compile(r'src="data:image/svg\+xml;base64,([^"]*)"')
_TABLE = '<table class="table table-sm w-auto" border="1" cellpadding="5">'
_SHOWN_BY_GAPS = ("unit", "in_unit", "groups_how")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class QuestionText:
    """HTML, and the figures and data that it needs, in base64 by file name."""

    html: str
    files: dict[str, str]


def export_questions(
    course: Course, sheet: Sheet, count: int, progress: Progress = silent, *, solutions_wait: str = ""
) -> Exported:
    """`solutions_wait` says why the worked solutions are left out, if they are."""
    report, issued = Exported(), read_issued(course.root, sheet.name) or Issued()
    course.templates.add_filters(HTML_FILTERS)
    pieces: list[bytes] = []
    total = 0
    for entry in sheet.entries:
        if entry.is_notebook:
            report.name("Left out, since Moodle cannot run a notebook's tests", entry.id)
            continue
        with naming(f"sheets/{sheet.name}.toml, exercise '{entry.id}'"):
            drawer = Drawer(course.library.load(entry.use), entry.options, entry.given)
            questions = []
            for number, item in enumerate(_variants(course, sheet, entry, drawer, issued, count), 1):
                if not (question := _question(course, sheet, item, number, report, not solutions_wait)):
                    break
                questions.append(_xml(question))
                progress(entry.id, number, count)
            else:
                _note_fewer(entry, len(questions), count, report)
        if questions:
            # In a category's path, a doubled slash is a slash.
            path = "/".join(name.replace("/", "//") for name in (course.settings.title, sheet.name, entry.id))
            pieces += [_xml(course.templates.render("exports/category.xml.j2", path=path)), *questions]
            total += len(questions)
    if not total:
        raise BlattwerkError(
            f"'{sheet.name}' has no part that a gap can hold, with variants that were not issued, "
            "so there is nothing for a Moodle question bank."
        )
    file = paths.exports_folder(course.root, sheet.name) / "moodle-questions.xml"
    write_file(file, b"".join([b'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>\n', *pieces, b"</quiz>\n"]))
    report.written[file] = f"{total} questions, for Question bank > Import (Moodle XML)"
    report.notices.append(
        "Moodle marks each gap alone: it knows no follow-through and no half credit for rounding."
    )
    if solutions_wait:
        report.notices.append(f"No worked solutions yet, since {solutions_wait}. To have them, add --early.")
    return report


def _xml(text: str) -> bytes:
    return _NOT_XML.sub("", text).encode()


def _variants(
    course: Course, sheet: Sheet, entry: Entry, drawer: Drawer, issued: Issued, count: int
) -> Iterator[Item]:
    """Draw up to `count` variants that nobody was issued, since a quiz shows its worked solution."""
    histories = (record.get(entry.id, ()) for record in issued.students.values())
    taken = {identity(stored.given) for history in histories for stored in history}
    for number in range(count):
        # No sheet's name holds a space, so this is never the seed of an issued variant.
        rng = Rng(course.secret, "question bank", sheet.name, entry.id, number)
        variant = drawer.draw(rng, taken).variant
        if (key := identity(store(variant.givens))) in taken:
            return
        taken.add(key)
        yield Item(entry.id, 1, variant, Item.alone(variant).variables, entry.points)


def _note_fewer(entry: Entry, found: int, count: int, report: Exported) -> None:
    if found < count:
        cause = "Fewer variants, since no more differ from each other and the issued ones"
        report.name(cause, f"{entry.id} ({found})")


def _question(course: Course, sheet: Sheet, item: Item, number: int, report: Exported, solved: bool) -> str:
    """One variant as a question in Moodle XML. Empty if no part has a gap."""
    language, templates = course.settings.language, course.templates
    found = {part: own for part in item.parts if (own := gaps(item, part, language))}
    if not found:
        report.name("Left out, since Moodle can mark none of their parts", item.id)
        return ""
    # A gap's weight is a whole number. The quiz sets what the question is worth.
    shares = {part: item.points[part.name] / len(own) for part, own in found.items()}
    factor = math.lcm(*(each.denominator for each in shares.values()))
    if number == 1:
        _note_differences(item, found, factor, report)
    heading = Heading(language, sheet.title, figure_cache=paths.figure_cache(course.root))
    document = compose(heading, [item], solved=True)
    context = {
        "task": document.tasks[0],
        "asked": {item.variables[part.name]: _asked(course, item, part) for part in found},
        "figures": document.figures,
        "texts": templates.texts("sheet", language) | templates.texts("exports", language),
        "gaps": {item.variables[part.name]: own for part, own in found.items()},
        "weights": {item.variables[part.name]: int(share * factor) for part, share in shares.items()},
        "instructions": list(
            dict.fromkeys(filter(None, (g.blank.instruction for own in found.values() for g in own)))
        ),
        "files": list(item.files()),
    }
    html = templates.render("exports/question.html.j2", **context)
    for path in templates.own_files("exports/question.html.j2"):
        if any(f":{gap.body}}}" not in html for own in found.values() for gap in own):
            raise BlattwerkError(f"{path} leaves out a gap. {templates.upgrade_step(path)}")
    return templates.render(
        "exports/question.xml.j2",
        name=f"{sheet.name} {item.id} {number:03}",
        grade=int(sum(item.points[part.name] for part in found) * factor),
        question=_text(html, item.files()),
        solution=_text(templates.render("exports/solution.html.j2", **context) if solved else "", {}),
    )


def _asked(course: Course, item: Item, part: Part) -> str:
    """A part's text, without the instructions on how to write what its gaps already show."""
    language = course.settings.language
    notes = (note for note in item.kind(part, language).instructions() if note.key not in _SHOWN_BY_GAPS)
    said = " ".join(course.templates.explain(note, language) for note in notes)
    return f"{item.text(language, (part.name,))}\n\n{said}"


def _note_differences(item: Item, with_gaps: Container[Part], factor: int, report: Exported) -> None:
    for part in item.parts:
        if part not in with_gaps:
            cause = "Shown without a gap or points, since Moodle cannot mark them"
            report.name(cause, f"{item.id}: {part.name} ({part.kind.name})")
    if factor > 1:
        report.name("Points multiplied, since a gap's must be whole", f"{item.id} (by {factor})")


def _text(html: str, beside: Mapping[str, bytes]) -> QuestionText:
    """Attach the figures and the data files. Figures become PNG, which Moodle's editor and app both keep."""
    files = {name: b64encode(data).decode() for name, data in beside.items()}

    def attach(match: re.Match[str]) -> str:
        files[name := f"figure{len(files) + 1}.png"] = b64encode(svg_to_png(b64decode(match[1]))).decode()
        return f'style="max-width: 100%" src="@@PLUGINFILE@@/{name}"'

    for name in beside:
        html = html.replace(f'href="{name}"', f'href="@@PLUGINFILE@@/{name}"')
    return QuestionText(with_points(_FIGURE.sub(attach, html)).replace("<table>", _TABLE), files)
