"""`generate`: issue variants, and write every student's sheet and solution."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import msgspec

from blattwerk.errors import BlattwerkError, naming, suggest
from blattwerk.files import paths
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.events import read_events
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.assign_variants import issue
from blattwerk.generator.issue.extensions import check_extra_minutes, with_extensions
from blattwerk.generator.issue.item import sheet_files
from blattwerk.generator.issue.layout import SheetLayout, check_pools
from blattwerk.generator.issue.record import Issued, read_issued, write_issued
from blattwerk.generator.issue.sources_digest import sources_digest
from blattwerk.generator.issue.teams import as_issued, record_moves, teams
from blattwerk.generator.model.pictures import PICTURE
from blattwerk.generator.release.manifest import FORMATS, Manifest
from blattwerk.generator.release.print_files import PrintInputs, update_print_files
from blattwerk.generator.release.sheet_writer import SheetJob, open_writer
from blattwerk.generator.render.build_document import check_markup
from blattwerk.generator.render.markup import check_markdown
from blattwerk.generator.render.markup.latex import check_for_latex
from blattwerk.workers import Progress, silent, spread_batches

DEFAULT_FORMATS = FORMATS[:4]


@dataclass(frozen=True)
class Generated:
    students: int
    written: int
    notices: list[str]


def parse_formats(text: str) -> tuple[str, ...]:
    names = tuple(dict.fromkeys(name.lstrip(".") for name in text.lower().replace(",", " ").split()))
    for name in names or ("",):
        if name not in FORMATS:
            raise BlattwerkError(f"There is no format '{name}'. {suggest(name, FORMATS)}")
    return names


def generate(
    course: Course,
    sheet: Sheet,
    formats: Sequence[str] = DEFAULT_FORMATS,
    *,
    reissue: bool = False,
    renames: Mapping[str, str] | None = None,
    boxes: bool = False,
    print_file: bool = False,
    workers: int | None = None,
    progress: Progress = silent,
) -> Generated:
    if any(entry.is_notebook for entry in sheet.entries):
        formats = tuple(dict.fromkeys(("ipynb", *formats)))
        if print_file:
            raise BlattwerkError(
                f"'{sheet.name}' has a source notebook, which cannot be printed. Leave out --print."
            )
    with course.lock():
        lost = _if_record_is_lost(course, sheet, reissue)
        former = read_issued(course.root, sheet.name) if sheet.teams else None
        issued, notices = issue(
            course, sheet, reissue=reissue, renames=renames, workers=workers, progress=progress
        )
        roster = as_issued(course, sheet, issued)
        check_pools(SheetLayout(course.library, sheet, issued.entries))
        check_extra_minutes(sheet, issued.students)
        events = read_events(course.root, sheet.name)
        sheet = with_extensions(sheet, course.settings.timezone, teams(roster).values(), events)
        manifest, shared = Manifest(course.root, sheet.name), sources_digest(course, sheet, issued)
        own = {student.id: _own_inputs(shared, sheet, issued, student) for student in roster}
        inputs = {id: f"{digest}-boxes" if boxes else digest for id, digest in own.items()}
        if not manifest.is_made_from(inputs):
            _check_texts(course, sheet, issued, formats)
        record_moves(course, sheet, former.teams if former else {}, issued.teams)
        write_issued(course.root, sheet.name, issued)

        manifest.keep_only({student.id for student in roster})
        others = manifest.formats() - {*formats}
        jobs = list(_jobs(manifest, issued, roster, formats, inputs))
        writer = partial(open_writer, course, sheet, issued.entries, boxes)
        results = spread_batches(writer, jobs, "Writing sheets", workers, progress)
        for (student, _, _), (files, unprintable) in zip(jobs, results, strict=True):
            manifest.add(student.id, files)
            if shown := " and ".join(f".{each}" for each in unprintable):
                notices.append(
                    f"No font covers the name of {student.id} in {shown}, so only the id is shown."
                )
        manifest.save()

        others -= manifest.formats()
        if others:
            notices.append(
                f"Removed as out of date, and not asked for this time: {', '.join(sorted(others))}."
            )
        wanted = PrintInputs(hashlib.sha256("".join(own.values()).encode()).hexdigest()[:24], boxes)
        notices += update_print_files(
            course, sheet, issued, wanted, progress, is_asked=print_file, has_pdfs="pdf" in formats
        )
    return Generated(len(roster), len(jobs), lost + notices)


def _jobs(
    manifest: Manifest,
    issued: Issued,
    roster: Sequence[Student],
    formats: Sequence[str],
    inputs: Mapping[str, str],
) -> Iterator[SheetJob]:
    """The students whose files are missing or were made from other inputs."""
    for student in roster:
        current = manifest.current(student.id, inputs[student.id])
        if missing := tuple(format for format in formats if format not in current):
            yield student, issued.students[student.id], missing


def _own_inputs(shared: str, sheet: Sheet, issued: Issued, student: Student) -> str:
    """Hash everything that shapes one student's files."""
    own = msgspec.json.encode([shared, student, issued.students[student.id], sheet.deadline(student.id)])
    return hashlib.sha256(own).hexdigest()[:24]


def _if_record_is_lost(course: Course, sheet: Sheet, reissue: bool) -> list[str]:
    if reissue or paths.issued_file(course.root, sheet.name).exists():
        return []
    record = paths.label(paths.issued_file, sheet.name)
    if course.has_submissions(sheet.name):
        raise BlattwerkError(
            f"{record} is missing, but notebooks have been handed in. Restore it from a "
            "backup. Without one, use --reissue: it draws the same numbers again if the secret, sheet and "
            "roster are unchanged, and `grade` holds back every notebook whose numbers differ."
        )
    if any(paths.release_folder(course.root, sheet.name).glob("*")):
        return [f"{record} was missing, so all was drawn anew. Restore it if sheets are out."]
    return []


def _check_texts(course: Course, sheet: Sheet, issued: Issued, formats: Sequence[str]) -> None:
    """Try each exercise's text once per language before anything is stored or written."""

    def check(markdown: str) -> None:
        check_markdown(markdown)
        if "tex" in formats:
            check_for_latex(markdown)

    for intro in sheet.intros.values():
        with naming(f"{paths.label(paths.sheet_file, sheet.name)}, `intro`"):
            if PICTURE.search(intro):
                raise BlattwerkError("a picture belongs in an exercise's text.")
            check(intro)
    layout = SheetLayout(course.library, sheet, issued.entries)
    with naming(paths.label(paths.sheet_file, sheet.name)):
        for record in {tuple(record): record for record in issued.students.values()}.values():
            sheet_files(layout.items(record), solved=True)
    for entry in sheet.entries:
        holders = {course.language(s): s.id for s in course.roster if entry.id in issued.students[s.id]}
        for language, id in holders.items():
            check_markup(layout.item(entry, issued.students[id][entry.id][-1]), language, check)
