"""Taking a student's photos of a paper. They are looked at at once, so that a bad one can be taken again."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass

from werkzeug.datastructures import FileStorage

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.events import PagePlaced
from blattwerk.grader.intake.archives import scan_suffix
from blattwerk.grader.intake.hand_ins import photos_of, store
from blattwerk.grader.intake.scan_reader import look_at
from blattwerk.grader.intake.submission_index import ScannedPage
from blattwerk.portal import limits
from blattwerk.portal.receive import require_known_cost
from blattwerk.portal.site import Refusal, Site
from blattwerk.portal.student_sheet import StudentSheet


@dataclass(frozen=True)
class Photo:
    name: str
    data: bytes
    pages: Sequence[ScannedPage]


def receive_photos(
    site: Site, view: StudentSheet, files: Sequence[FileStorage], *, is_insisted: bool
) -> list[tuple[str, str]]:
    """Hand in the files that show the team's pages. Returns the name of each other one, with a text's key.

    With `is_insisted`, one without a readable code is taken too, and goes to a person.
    """
    if not 0 < len(files) <= limits.PHOTO_PAGES:
        raise Refusal(422, "too_many_photos" if files else "no_file")
    with site.uploads:
        contents = [(file.filename or "", file.read()) for file in files]
        photos = [Photo(name, data, site.composer.call(_pages_of, data)) for name, data in contents]
    refused = []
    with site.changing(view) as current:
        require_known_cost(current)
        for photo in photos:
            if cause := _objection(current, photo, is_insisted):
                refused.append((photo.name, cause))
            else:
                _store(current, photo)
    return refused


def _pages_of(data: bytes) -> list[ScannedPage]:
    try:
        return look_at(io.BytesIO(data), hashlib.sha256(data).hexdigest(), limits.PHOTO_PAGES)
    except BlattwerkError:
        return []


def _objection(view: StudentSheet, photo: Photo, is_insisted: bool) -> str:
    printed = view.assignment.records.printed
    if not (photo.pages and scan_suffix(photo.data)):
        return "photo_no_picture"
    papers = [printed.get(page.paper) for page in photo.pages if page.paper]
    if any(paper is None or (paper.kind == "personal" and paper.holder not in view.team) for paper in papers):
        return "photo_foreign"
    is_unread = not papers or any(not (page.paper or page.is_blank) for page in photo.pages)
    return "photo_unread" if is_unread and not is_insisted else ""


def _store(view: StudentSheet, photo: Photo) -> None:
    """Store a photo. An earlier photo of the same page is set aside, but stays stored."""
    records, own = view.assignment.records, photos_of(view.root, view.sheet.name, [view.student])
    if len(own) >= limits.HAND_INS or sum(p.stat().st_size for p in own) > limits.HAND_INS_MB * 2**20:
        raise Refusal(429, "too_many")
    papers, decisions = records.papers, list[tuple[str, str | None]]()
    for new in photo.pages:
        paper = papers.papers.get(new.paper)
        older = [page for page in (paper.copies.get(new.page, ()) if paper else ()) if page.uploaders]
        placed = papers.placed.get(new.id)
        is_taken_again = placed is not None and placed.by in view.team
        if placed is None or is_taken_again:
            decisions += [(page.id, "") for page in older if page.id != new.id]
        decisions += [(new.id, None)] if is_taken_again else []
    if not all(page.id in papers.pages for page in photo.pages):
        store(
            view.root, view.sheet.name, view.student, view.now, "photo", photo.data, scan_suffix(photo.data)
        )
    if decisions:
        records.record(
            *(PagePlaced(time=view.now, by=view.student, scan=id, paper=to) for id, to in decisions)
        )
