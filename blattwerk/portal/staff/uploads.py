"""Receiving the files of a staff form.

A small upload comes with its form. For a large one, the page's script first sends the files in pieces, so
that neither this server nor a proxy has to accept large requests from anybody.
"""

import re
import secrets
import shutil
from pathlib import Path
from time import time

from flask import Blueprint, abort, request
from flask.typing import ResponseReturnValue

from blattwerk.files import paths
from blattwerk.grader.review.refusals import Refused
from blattwerk.portal import limits
from blattwerk.portal.staff.frame import site

KEPT_SECONDS = 24 * 3600
_UNSAFE = re.compile(r'[\0-\x1f<>:"|?*\ud800-\udfff]')

pages = Blueprint("uploads", __name__)


@pages.post("/uploads")
def piece() -> ResponseReturnValue:
    """Write a piece at its `offset` of a field's file with this `number`. Sending it twice does no harm."""
    form = request.form
    number, offset = form.get("number", -1, type=int), form.get("offset", -1, type=int)
    folder, data = _folder(form.get("upload", "")), request.files["piece"].read()
    if not 0 <= number < limits.STAFF_FILES:
        abort(413)
    path = _place(folder, form.get("field", ""), number, form.get("name", ""))
    size = path.stat().st_size if path.exists() else 0
    if not 0 <= offset <= size:
        abort(400)
    others = sum(each.stat().st_size for each in folder.glob("given/*/*/*")) - size
    if others + offset + len(data) > limits.STAFF_UPLOAD_MB * 2**20:
        shutil.rmtree(folder)
        abort(413)
    with path.open("r+b" if size else "wb") as file:
        file.seek(offset)
        file.write(data)
    return "", 204


def received() -> tuple[Path, dict[str, list[Path]]]:
    """A folder for this form's job, and the form's files in it, by field."""
    _remove_old()
    folder = _folder(request.form.get("upload") or secrets.token_hex(16))
    for field, files in request.files.lists():
        if len(files) > limits.STAFF_FILES:
            raise Refused("upload_too_large")
        for number, file in enumerate(files):
            if file.filename:
                file.save(_place(folder, field, number, file.filename))
    return folder, {field.name: sorted(field.glob("*/*")) for field in folder.glob("given/*")}


def _folder(upload: str) -> Path:
    if not re.fullmatch(r"[0-9a-f]{32}", upload):
        abort(400)
    (folder := paths.browser_folder(site().root) / upload).mkdir(0o700, parents=True, exist_ok=True)
    return folder


def _place(folder: Path, field: str, number: int, name: str) -> Path:
    """Where to store a file. Each gets a folder of its own, to keep its name, which may say whose it is."""
    if not re.fullmatch(r"[a-z]{1,20}", field):
        abort(400)
    plain = _UNSAFE.sub("_", re.split(r"[/\\]", name)[-1]).strip(". ") or "file"
    (parent := folder / "given" / field / f"{number:03}").mkdir(parents=True, exist_ok=True)
    return parent / plain.encode()[-240:].decode(errors="ignore")


def _remove_old() -> None:
    for folder in paths.browser_folder(site().root).glob("*"):
        if time() - folder.stat().st_mtime > KEPT_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)
