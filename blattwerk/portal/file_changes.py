"""Adding a form's files to the parts of a draft, and removing one."""

from collections.abc import Mapping, Sequence

from flask import request

from blattwerk.files.storage import write_file
from blattwerk.kinds import Upload
from blattwerk.portal import answer_files, limits
from blattwerk.portal.draft_changes import save_edits
from blattwerk.portal.drafts import Draft
from blattwerk.portal.forms import Field
from blattwerk.portal.site import Refusal, Site
from blattwerk.portal.student_sheet import StudentSheet


def store_posted_files(site: Site, view: StudentSheet, fields: Sequence[Field]) -> dict[str, list[str]]:
    """Store the files that the form holds, and give their names by variable."""
    added = {}
    for field in (field for field in fields if field.is_upload):
        files = [each for each in request.files.getlist(f"file-{field.variable}") if each.filename]
        if len(files) > Upload.most_files:
            raise Refusal(413, "too_many_files")
        if files:
            with site.uploads:
                added[field.variable] = [_store(site, view, each.read()) for each in files]
    return added


def _store(site: Site, view: StudentSheet, data: bytes) -> str:
    if (file := site.composer.call(answer_files.prepared, data)) is None:
        raise Refusal(422, "no_picture")
    if len(file.content) > Upload.most_mb * 2**20:
        raise Refusal(413, "too_many_files")
    stored = answer_files.bytes_stored(view.root, view.sheet.name, view.student)
    if stored + len(file.content) > limits.STORED_FILES_MB * 2**20:
        raise Refusal(413, "no_room_for_files")
    name = answer_files.name_for(view.student, file)
    write_file(answer_files.path_of(view.root, view.sheet.name, name), file.content, durable=True)
    return name


def change_files(
    view: StudentSheet, fields: Sequence[Field], added: Mapping[str, list[str]], removed: str, stamps: str
) -> Draft:
    """`removed` is a variable and a file's name. Hold the team's lock."""
    before = {f.variable: _names(view, f) for f in fields if f.is_upload}
    after = {
        variable: [
            name
            for name in dict.fromkeys([*names, *added.get(variable, ())])
            if f"{variable} {name}" != removed
        ]
        for variable, names in before.items()
    }
    if added:
        _require_room(view, after)
    changed = {
        variable: ((" ".join(names),), None) for variable, names in after.items() if names != before[variable]
    }
    return save_edits(view, fields, changed, stamps)


def _names(view: StudentSheet, field: Field) -> list[str]:
    entry = view.draft.get(field.variable)
    return entry.text.split() if entry else []


def _require_room(view: StudentSheet, parts: Mapping[str, list[str]]) -> None:
    sizes = [
        [answer_files.path_of(view.root, view.sheet.name, name).stat().st_size for name in names]
        for names in parts.values()
    ]
    if any(len(each) > Upload.most_files or sum(each) > Upload.most_mb * 2**20 for each in sizes):
        raise Refusal(413, "too_many_files")
    if sum(map(sum, sizes)) > limits.DRAFT_FILES_MB * 2**20:
        raise Refusal(413, "no_room_for_files")
