"""A photo, picture or PDF, such as a proof on paper or a sketch. A person marks it."""

from dataclasses import dataclass

from blattwerk.kinds.base.kind import Hint
from blattwerk.kinds.base.marks import Match
from blattwerk.kinds.base.widgets import Upload
from blattwerk.kinds.text import Prose, Text, TextOptions
from blattwerk.maths.values import Value
from blattwerk.verdicts import Note


@dataclass(frozen=True, kw_only=True)
class FileOptions(TextOptions):
    def build(self) -> "File":
        return File()


@dataclass(frozen=True, kw_only=True)
class File(Text):
    """The files travel inside the notebook. The answer's text names each with a digest of its content."""

    name = "file"
    options = FileOptions
    box_height = 90
    hint = Hint("marking", "hint_file")

    def compare(self, reading: Prose, value: Value) -> Match:
        return Match("review", note=Note("marking", "file"))

    def widget(self) -> Upload:
        return Upload()

    def instructions(self) -> tuple[Note, ...]:
        limits = {"files": str(Upload.most_files), "mb": str(Upload.most_mb)}
        return (Note("marking", "file_limits", fields=limits),)
