"""Tell from a file's path, and from the notes that a platform puts beside it, who uploaded it and when."""

import re
from dataclasses import dataclass

from blattwerk.grader.platforms import canvas, ilias, studip
from blattwerk.grader.platforms.accounts import Uploader
from blattwerk.grader.platforms.moodle import download as moodle
from blattwerk.grader.platforms.nbgrader import download as nbgrader

PathParts = tuple[str, ...]

NOTES = (nbgrader.TIMESTAMP, studip.FILE_LIST)
"""The files in which a platform lists uploaders or times. They are read before the files they describe."""
_SITE_FILE = re.compile(r"(\d{8})T(\d\d)(\d\d)(\d\d(?:\.\d+)?)Z(-draft)?.*")


@dataclass(frozen=True)
class FileOrigin:
    """Who uploaded a file, and when. `time` is the platform's text, not yet parsed.

    `at` is the index of the path's part that surely names the uploader, or the path's length if none does.
    """

    uploader: Uploader | None
    at: int
    time: str | None = None
    draft: bool = False


class Download:
    """One downloaded folder or zip.

    Pass its metadata files to `note`, then call `origin` for each other file.
    """

    def __init__(self, sheet: str, site: PathParts | None = None) -> None:
        """`site` is the folder in which the course's own site stores hand-ins, if it lies within."""
        self._sheet, self._site = sheet, site
        self._stamps: dict[PathParts, str] = {}
        self._listed: dict[PathParts, tuple[Uploader | None, str]] = {}

    def note(self, parts: PathParts, data: bytes) -> None:
        if parts[-1] == nbgrader.TIMESTAMP:
            self._stamps[parts[:-1]] = data[:200].decode("utf-8-sig", "replace")
        else:
            listed = {parts[:-1] + path: about for path, about in studip.read_file_list(data).items()}
            self._listed = listed | self._listed

    def origin(self, parts: PathParts) -> FileOrigin:
        """Find who uploaded a file. The outermost certain name counts, since students choose inner ones."""
        if parts[:-2] == self._site and (match := _SITE_FILE.fullmatch(parts[-1])):
            time = "{} {}:{}:{} UTC".format(*match.groups())
            return FileOrigin(Uploader("site", login=parts[-2]), len(parts) - 2, time, bool(match[5]))
        guess = None
        for at, name in enumerate(parts):
            if listed := self._listed.get(parts[: at + 1]):
                return FileOrigin(listed[0], at if listed[0] else len(parts), listed[1] or None)
            uploader = moodle.uploader(name) or nbgrader.uploader(parts, at, self._sheet, self._stamps)
            uploader = uploader or canvas.uploader(name) or ilias.uploader(parts, at)
            if uploader and uploader.certain:
                stamp = self._stamps.get(parts[: at + 2]) if uploader.system == "nbgrader" else None
                return FileOrigin(uploader, at, stamp)
            guess = uploader or guess
        return FileOrigin(guess, len(parts))
