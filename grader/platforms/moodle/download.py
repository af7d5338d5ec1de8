"""The names in Moodle's "Download all submissions"."""

import re

from blattwerk.grader.platforms.accounts import Uploader

_FOLDER = re.compile(r"(?P<name>.*?)(?:_(?P<number>\d{1,18}))?_assignsubmission_[a-z]+(?:_.*)?")


def uploader(name: str) -> Uploader | None:
    """Read the uploader from a folder's name, such as Ada Lang_4711_assignsubmission_file.

    The folder of students who are in no group has no number.
    """
    match = _FOLDER.fullmatch(name)
    return Uploader("moodle", match["name"], number=match["number"] or "") if match else None


def feedback_folder(name: str, number: str) -> str:
    """The folder in a feedback zip. Moodle splits its name at underscores, and goes by the number."""
    plain = re.sub(r"[_/\\]", " ", name).lstrip(". ") or "Participant"
    return f"{plain}_{number}_assignsubmission_file"
