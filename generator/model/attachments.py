"""Files in an exercise's folder that its text hands out by a link, as in `[The data](iris.csv)`."""

import re
from pathlib import Path

from blattwerk.generator.model.pictures import is_picture_file
from blattwerk.maths.datasets import FILE_NAME

MAX_BYTES = 4_000_000  # of a file that is handed out, since each notebook carries it

# A link or image whose target is a bare file name. Code is matched first, so that `f[0](a.b)` is no link.
_REFERENCE = re.compile(
    rf"```.*?```|`[^`]*`|\$\$.*?\$\$|\$[^$]*\$|!?\[([^\[\]]*)\]\((?:\./)?({FILE_NAME.pattern}\.\w+)\)",
    re.DOTALL,
)


def _is_file(match: re.Match[str]) -> bool:
    return bool(match[2]) and not (match[0].startswith("!") and is_picture_file(match[2]))


def linked_files(text: str) -> list[str]:
    """The names of the files that a text hands out."""
    return [match[2] for match in _REFERENCE.finditer(text) if _is_file(match)] if "](" in text else []


def name_files(text: str) -> str:
    """Replace each link to a file by the file's name, which finds it beside the sheet in every format."""

    def named(match: re.Match[str]) -> str:
        if not _is_file(match):
            return match[0]
        return f"`{match[2]}`" if match[1].strip("` ") in ("", match[2]) else f"{match[1]} (`{match[2]}`)"

    return _REFERENCE.sub(named, text) if "](" in text else text


def file_problem(folder: Path, name: str) -> str | None:
    """Say why a text cannot show or hand out the file of this name, or return None if it can."""
    if not FILE_NAME.fullmatch(name) or name not in (
        path.name for path in folder.iterdir() if path.is_file()
    ):
        return f"there is no file '{name}' in {folder}."
    if name in ("exercise.py", "de.md", "en.md"):
        return f"'{name}' holds the solutions, so it cannot be handed out."
    if not is_picture_file(name) and (folder / name).stat().st_size > MAX_BYTES:
        return f"'{name}' has more than {MAX_BYTES // 10**6} MB. Link to it on a web server."
    return None
