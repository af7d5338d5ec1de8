"""What a cell showed when its notebook was saved: bounded plain text and pictures, and nothing active."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

import msgspec

from blattwerk.grader.notebooks.notebook_file import Cell

MAX_OUTPUTS = 2000
MAX_CHARACTERS = 10_000
MAX_PICTURES = 12
MAX_PICTURE_MB = 5
_SIGNATURES = {"image/png": b"\x89PNG", "image/jpeg": b"\xff\xd8\xff", "image/gif": b"GIF8"}
_SVG = "image/svg+xml"
_CONTROLS = re.compile(r"\x1b\[[0-9;?]{0,30}[A-Za-z]|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")
_TEXT = msgspec.json.Decoder(str | list[str])
_EMPTY = msgspec.Raw(b'""')


@dataclass(frozen=True)
class TextOutput:
    """Plain text, which a page must escape. It ends in … where it was cut."""

    text: str
    is_error: bool = False


@dataclass(frozen=True)
class OutputPicture:
    mime: str
    content: bytes

    @property
    def uri(self) -> str:
        """For the `src` of an `<img>`, and nowhere else: only there do browsers run no script of an SVG."""
        return f"data:{self.mime};base64,{base64.b64encode(self.content).decode()}"


Output: TypeAlias = TextOutput | OutputPicture


class StoredOutput(msgspec.Struct):
    """One output as the file holds it, with its large fields still undecoded."""

    output_type: str = ""
    text: msgspec.Raw = _EMPTY
    data: dict[str, msgspec.Raw] = {}
    metadata: dict[str, msgspec.Raw] = {}
    ename: str = ""
    evalue: str = ""


_OUTPUTS = msgspec.json.Decoder(list[msgspec.Raw])
_OUTPUT = msgspec.json.Decoder(StoredOutput)


def stored_outputs(cell: Cell) -> Iterator[StoredOutput]:
    """A cell's well-formed outputs. Of very many, those in the middle are left out."""
    try:
        outputs = _OUTPUTS.decode(cell.outputs)
    except (msgspec.DecodeError, RecursionError):
        return
    del outputs[MAX_OUTPUTS // 2 : -MAX_OUTPUTS // 2]
    for output in outputs:
        with suppress(msgspec.DecodeError, UnicodeError, RecursionError):
            yield _OUTPUT.decode(output)


def saved_outputs(cell: Cell) -> list[Output]:
    """What to show of a cell's outputs, in order. HTML and scripts give way to their plain-text form."""
    shown: list[Output] = []
    characters = pictures = 0
    for output in stored_outputs(cell):
        if pictures < MAX_PICTURES and (picture := _picture(output)):
            pictures += 1
            shown.append(picture)
        elif characters < MAX_CHARACTERS and (text := _plain_text(output, MAX_CHARACTERS - characters)):
            characters += len(text)
            shown.append(TextOutput(text, output.output_type == "error"))
    return shown


def saved_error(cell: Cell) -> str | None:
    """The name of the exception that the cell ended with."""
    return next((each.ename for each in stored_outputs(cell) if each.output_type == "error"), None)


def _plain_text(output: StoredOutput, room: int) -> str:
    if output.output_type == "error":
        text = f"{output.ename}: {output.evalue}"
    else:
        text = joined(output.data.get("text/plain", output.text))
    # A progress bar rewrites its line, and only the last state was on the screen.
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in text[: 100 * room].split("\n"))
    text = _CONTROLS.sub("", "\n".join(lines)).rstrip()
    return text if len(text) <= room else f"{text[:room]}…"


def _picture(output: StoredOutput) -> OutputPicture | None:
    for mime in (*_SIGNATURES, _SVG):
        if mime not in output.data or len(output.data[mime]) > MAX_PICTURE_MB * 2**20:
            continue
        text = joined(output.data[mime])
        if mime == _SVG:
            return OutputPicture(mime, text.encode()) if "<svg" in text else None
        with suppress(ValueError):
            if (content := base64.b64decode(text)).startswith(_SIGNATURES[mime]):
                return OutputPicture(mime, content)
    return None


def joined(raw: msgspec.Raw) -> str:
    """A text that a notebook holds whole or in lines. Empty for anything else."""
    try:
        text: str | list[str] = _TEXT.decode(raw)
    except (msgspec.DecodeError, UnicodeError):
        return ""
    return text if isinstance(text, str) else "".join(text)
