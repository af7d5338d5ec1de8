"""Turn the paths given to `grade` into submissions, each with its uploader and time."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import filterfalse
from pathlib import Path

from msgspec.structs import replace

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.files.dates import stored_time
from blattwerk.grader.intake.archives import FoundFile
from blattwerk.grader.intake.file_store import FileStore
from blattwerk.grader.intake.folders import walk
from blattwerk.grader.intake.submission_index import COPY_NAME, INDEX, Submission
from blattwerk.grader.platforms.downloads import NOTES, Download, FileOrigin, PathParts
from blattwerk.grader.platforms.nbgrader.download import is_folder_of

_PARENTS = 4
_UNPRINTABLE = re.compile(r"[\0-\x1f\x7f-\x9f\ud800-\udfff]")


def sources(root: Path, sheet: str, given: Sequence[Path], dry_run: bool) -> dict[Path, PathParts]:
    """Return the paths to search, each with a label that starts its files' names.

    The label is the shortest ending that is unique: a/all.zip and b/all.zip keep their folders.
    """
    unnamed, record = set(), paths.submissions_folder(root, sheet)
    for path in given:
        if not path.exists():
            raise BlattwerkError(f"{path} does not exist.")
        path = path.resolve()
        if path.is_relative_to(paths.solutions_root(root)) and not dry_run:
            raise BlattwerkError(
                f"{path} holds the solutions, not submissions. --dry-run marks them on trial."
            )
        if path.is_relative_to(paths.results_root(root)):
            raise BlattwerkError(f"{path} holds results, not submissions.")
        if path.parent == paths.release_root(root) and path.suffix == ".pdf":
            raise BlattwerkError(f"{path} is for printing. Give grade the scans of the papers.")
        path = path / sheet if path == paths.release_root(root) else path
        if path.exists() and not path.is_relative_to(record):
            unnamed.add(path)
    labels, length = dict[Path, PathParts](), 1
    while unnamed := unnamed - labels.keys():
        counts = Counter(path.parts[-length:] for path in unnamed)
        labels |= {path: path.parts[-length:] for path in unnamed if counts[path.parts[-length:]] == 1}
        length += 1
    return dict(sorted(labels.items())) | ({record: ("submissions", sheet)} if record.is_dir() else {})


def arrivals(
    root: Path, sheet: str, source: Path, label: PathParts, zone: str, copies: FileStore
) -> Iterator[Submission]:
    """Yield the sheet's files in one zip or folder, and copy each into submissions/SHEET/."""
    from_release = source.is_relative_to(paths.release_root(root))
    is_generated = from_release or source.is_relative_to(paths.solutions_root(root))
    # The uploader may be named above the given path, as in `grade SHEET download/*/*.ipynb`.
    # What the course's own folder and those above it are called says nothing about students.
    above = source.relative_to(root) if source.is_relative_to(root) else source
    outer = above.parts[: -len(label)][-_PARENTS:]
    download = Download(sheet, (*label, "site") if source == paths.submissions_folder(root, sheet) else None)
    for found in walk(source, (*outer, *label), partial(_without_records, root, sheet, copies.hand_ins)):
        if is_generated and not found.parts[-1].endswith(".ipynb"):
            continue
        parts = tuple(unicodedata.normalize("NFC", _UNPRINTABLE.sub("?", part[:255])) for part in found.parts)
        if parts[-1] in NOTES and not found.fault:
            try:
                download.note(parts, found.data)
                continue
            except BlattwerkError as error:
                found = FoundFile(parts, fault=f"cannot be read ({error})")
        origin = download.origin(parts)
        name = "/".join(parts[min(origin.at, len(outer)) :])
        is_from_site = bool(origin.uploader and origin.uploader.system == "site")
        if scan := copies.keep_scan(found, name, is_from_site=is_from_site):
            yield _dated(replace(scan, uploader=origin.uploader), origin.time, zone)
            continue
        file = copies.describe(found, name)
        if _is_other_assignment(parts, origin, file, sheet):
            continue
        file = replace(file, uploader=origin.uploader, draft=origin.draft, from_release=from_release)
        yield _dated(copies.keep(file, found.data), origin.time, zone)


def _without_records(root: Path, sheet: str, held: set[str], folder: Path, names: set[str]) -> set[str]:
    """Filter a folder's entries, so that Blattwerk's own stored files are not taken in again.

    This skips the folders of all sheets in submissions/, and inside one the index, the stored copies, and the
    site's hand-ins that are already `held`.
    """
    if names <= held:
        return set()
    records = paths.submissions_root(root)
    if folder == records:
        return {name for name in names if name != sheet and not paths.sheet_file(root, name).exists()}
    if not folder.is_relative_to(records):
        return names
    return set(filterfalse(COPY_NAME.fullmatch, names - held - {INDEX}))


def _is_other_assignment(parts: PathParts, origin: FileOrigin, file: Submission, sheet: str) -> bool:
    """Whether a file lies under another assignment in nbgrader's submitted/, which holds the whole term."""
    if file.content.sheet == sheet:
        return False
    if origin.uploader and origin.uploader.certain:
        return origin.uploader.system == "nbgrader" and not is_folder_of(parts[origin.at + 1], sheet)
    return parts[-4:-3] == ("submitted",) and parts[-2] == file.content.sheet


def _dated(file: Submission, time: str | None, zone: str) -> Submission:
    try:
        return file if time is None else replace(file, time=stored_time(time, zone))
    except BlattwerkError as error:
        return replace(file, time_doubt=f"Its time {error}")
