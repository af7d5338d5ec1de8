"""Taking files in: each is read once, copied, and described in the index."""

import atexit
import hashlib
import re
import shutil
import tempfile
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import msgspec

from generator.dates import stored_time, time_zone
from generator.errors import BlattwerkError
from generator.storage import write_file
from grader.intake.archives import TIMESTAMP, Found
from grader.intake.folders import labels, walk
from grader.intake.holdings import COPIES, COPY_NAME, INDEX, Content, Holdings, Submission, load, save
from grader.intake.uploaders import find_uploader
from grader.intake.worksheets import Participant, participants, read_worksheet
from grader.notebook import read_notebook, salvage

_ANSWER = re.compile(r"^[ \t]*q\d+_\w+[ \t]*=", re.MULTILINE)
_MAX_STAMPS = 200
_PARENTS = 4


def take_in(
    root: Path,
    sheet: str,
    paths: Sequence[Path],
    *,
    zone: str,
    worksheet: Path | None = None,
    dry_run: bool = False,
    progress: Callable[[], None] = lambda: None,
) -> Holdings:
    """Add the files below `paths` to what is held. The caller holds the course's lock."""
    time_zone(zone)
    root = root.resolve()
    folder = root / "submissions" / sheet
    sources = _sources(root, folder, paths, dry_run)
    held = load(folder)
    listed = list(participants(read_worksheet(worksheet), zone).values()) if worksheet else []
    copies = _Copies(folder, held, dry_run)
    known = {_identity(submission): submission for submission in held.submissions}
    run = max((submission.run for submission in held.submissions), default=0) + 1
    arrived = []
    for submission in _arrivals(root, sheet, sources, zone, copies):
        arrived.append(_identity(submission))
        known.setdefault(arrived[-1], replace(submission, run=run, seen=run))
        progress()
    changed = {_upload(submission) for submission in known.values() if submission.run == run}
    known |= {key: replace(known[key], seen=run) for key in arrived if _upload(known[key]) in changed}
    if worksheet:
        _check_belongs(worksheet, listed, known.values())
    people = {person.key: person for person in (*held.participants, *listed)}
    holdings = Holdings(_timed(list(known.values()), people), tuple(people.values()), zone)
    if not dry_run and (holdings != held or copies.written):
        save(folder, holdings, copies.written)
    return holdings


def _sources(root: Path, folder: Path, paths: Sequence[Path], dry_run: bool) -> dict[Path, tuple[str, ...]]:
    """The paths to walk, with their labels. Files that were dropped into the record by hand always count."""
    given = []
    for path in paths:
        if not path.exists():
            raise BlattwerkError(f"{path} does not exist.")
        path = path.resolve()
        if path.is_relative_to(root / "solutions") and not dry_run:
            raise BlattwerkError(
                f"{path} holds the solutions, not submissions. --dry-run marks them on trial."
            )
        if path.is_relative_to(root / "results"):
            raise BlattwerkError(f"{path} holds results, not submissions.")
        if path == root / "release":
            path /= folder.name
        if path.exists() and not path.is_relative_to(folder):
            given.append(path)
    return labels(given) | ({folder: ("submissions", folder.name)} if folder.is_dir() else {})


class _Copies:
    """Keeps each distinct file once, and remembers what it holds so that none is parsed twice."""

    def __init__(self, folder: Path, held: Holdings, dry_run: bool) -> None:
        self.written: list[Path] = []
        self._folder, self._dry_run = folder, dry_run
        self._contents = {s.hash: s.content for s in held.submissions}
        self._paths = {s.hash: s.path for s in held.submissions}
        self._target: Path | None = None

    def content(self, found: Found, digest: str) -> Content:
        if found.fault or not found.data:
            meant = found.parts[-1].lower().endswith((".ipynb", ".zip"))
            return Content("damaged" if meant else "other", f"The file {found.fault or 'is empty'}.")
        return self._contents.get(digest) or self._contents.setdefault(digest, _content(found))

    def keep(self, found: Found, digest: str) -> Path:
        path = self._paths.get(digest)
        if path and path.is_file() and path.read_bytes() == found.data:
            return path
        suffix = re.search(r"(\.[a-z0-9]{1,8})?\Z", found.parts[-1].lower())
        name = path.name if path else digest[:32] + (suffix[0] if suffix else "")
        path = self._paths[digest] = self._place() / name
        write_file(path, found.data)
        self.written.append(path)
        return path

    def _place(self) -> Path:
        if self._target is None and self._dry_run:
            self._target = Path(tempfile.mkdtemp(prefix="blattwerk-"))
            atexit.register(shutil.rmtree, self._target, ignore_errors=True)
        if self._target is None:
            self._target = self._folder / COPIES
            # With an index from the start, copies without one can only mean that it was lost.
            if not (self._folder / INDEX).exists():
                save(self._folder, Holdings(), [])
        return self._target


def _content(found: Found) -> Content:
    try:
        notebook = read_notebook(found.data, "The file")
    except BlattwerkError as error:
        left = salvage(found.data)
        meant = found.parts[-1].lower().endswith(".ipynb") or b'"cell_type"' in found.data[:1000]
        stamps = tuple(sorted(left.stamps)[:_MAX_STAMPS])
        return Content("damaged" if meant else "other", str(error), "", left.sheet, left.student, stamps)
    cells = [(cell.kind, cell.source.strip()) for cell in notebook.cells if cell.source.strip()]
    return Content(
        "notebook",
        cells=hashlib.sha256(msgspec.json.encode(cells)).hexdigest()[:32],
        sheet=notebook.sheet,
        student=notebook.student,
        stamps=tuple(sorted(notebook.stamps)[:_MAX_STAMPS]),
        has_answers=any(cell.grade_id or _ANSWER.search(cell.source) for cell in notebook.cells),
    )


def _arrivals(
    root: Path, sheet: str, sources: dict[Path, tuple[str, ...]], zone: str, copies: _Copies
) -> Iterator[Submission]:
    records = root / "submissions"
    for source, label in sources.items():
        from_release = source.is_relative_to(root / "release")

        def skip(path: Path, source: Path = source) -> bool:
            if path.is_relative_to(records) and path.parent != records:
                return path.name == INDEX or bool(COPY_NAME.fullmatch(path.name))
            return (
                path.parent == records and path != source and (path.name == sheet or (path / INDEX).exists())
            )

        # The uploader may be named above the given path, as in `grade SHEET download/*/*.ipynb`.
        outer = source.parts[: -len(label)][-_PARENTS:]
        dated: dict[tuple[str, ...], str] = {}
        if source.is_file() and (beside := source.with_name(TIMESTAMP)).is_file():
            dated[_clean((*outer, *label[:-1]))] = beside.read_text("ascii", "replace")[:200]
        for found in walk(source, (*outer, *label), skip):
            parts = _clean(found.parts)
            if parts[-1] == TIMESTAMP:
                dated[parts[:-1]] = found.data[:200].decode("utf-8-sig", "replace")
                continue
            if from_release and not parts[-1].endswith(".ipynb"):
                continue
            uploader, at = find_uploader(parts, sheet, dated) or (None, len(outer))
            digest = hashlib.sha256(found.data).hexdigest()
            content = copies.content(found, digest)
            time, doubt = None, ""
            if uploader and uploader.system == "nbgrader":
                if parts[at + 1].casefold() != sheet.casefold() and content.sheet != sheet:
                    continue
                time, doubt = _stamped(dated.get(parts[: at + 2]), zone)
            file = "/".join(parts[min(at, len(outer)) if uploader and uploader.certain else len(outer) :])
            path = copies.keep(found, digest)
            yield Submission(file, digest, path, content, uploader, time, doubt, from_release=from_release)


def _clean(parts: Iterable[str]) -> tuple[str, ...]:
    """Names that are safe to print, with one spelling of each umlaut."""
    shown = (
        part if part.isprintable() else re.sub(r"[\0-\x1f\x7f-\x9f\ud800-\udfff]", "?", part)
        for part in parts
    )
    return tuple(unicodedata.normalize("NFC", part[:255]) for part in shown)


def _stamped(text: str | None, zone: str) -> tuple[datetime | None, str]:
    try:
        return (None if text is None else stored_time(text.strip(), zone)), ""
    except BlattwerkError as error:
        return None, f"In {TIMESTAMP}, {error}"


def _identity(submission: Submission) -> tuple[object, ...]:
    """The same file again is nothing new, unless nbgrader says that it was handed in again."""
    uploader = submission.uploader
    stamp = submission.time if uploader and uploader.system == "nbgrader" else None
    return submission.file, submission.hash, uploader and uploader.key, stamp


def _upload(submission: Submission) -> object:
    return submission.uploader.key if submission.uploader else submission.file


def _check_belongs(worksheet: Path, listed: list[Participant], submissions: Iterable[Submission]) -> None:
    uploaders = {s.uploader.key for s in submissions if s.uploader and s.uploader.system == "moodle"}
    if uploaders and uploaders.isdisjoint(person.key for person in listed):
        raise BlattwerkError(
            f"{worksheet.name} lists none of the numbers in the Moodle download. "
            "Download the grading worksheet of the same assignment."
        )


def _timed(
    submissions: list[Submission], people: dict[tuple[str, str], Participant]
) -> tuple[Submission, ...]:
    """A worksheet dates only a participant's newest files, and a file keeps the first time that it got."""
    newest = {_upload(submission): submission.run for submission in submissions}
    used: dict[tuple[object, datetime | None], set[str]] = {}
    for submission in submissions:
        used.setdefault((_upload(submission), submission.time), set()).add(submission.hash)

    def timed(submission: Submission) -> Submission:
        person = people.get(submission.uploader.key) if submission.uploader else None
        if not person or submission.time or submission.run < newest[person.key]:
            return submission
        if person.time and submission.hash not in used.get((person.key, person.time), {submission.hash}):
            doubt = "The worksheet's time is that of an earlier file: give --worksheet a fresh download."
            return replace(submission, time_doubt=doubt)
        return replace(submission, time=person.time, time_doubt=person.time_doubt)

    return tuple(map(timed, submissions))
