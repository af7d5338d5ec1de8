"""An exercise's text in one language: a Markdown file whose headings are keys."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

from blattwerk.errors import BlattwerkError, suggest
from blattwerk.files.storage import read_text
from blattwerk.generator.model.definition import blame
from blattwerk.generator.model.text_filters import TextTemplate, Truth, used_names
from blattwerk.maths.values import Value

Key = tuple[str, ...]  # the path of headings: ("variance", "solution")
TITLE: Key = ("#",)
INTRO: Key = ()
OPTION = "option"  # the heading that words all of a part's options, and the name of one in it
HINT = "hint"  # the heading of a part's first hint. The next are "hint 2", "hint 3" and so on.
_MINUS = re.compile(r"<<-(?=\S)")  # Jinja would take it for its sign to strip white space, and drop it.


@dataclass(frozen=True)
class Section:
    file: str
    line: int  # of the heading
    source: str  # padded with empty lines, so that Jinja's line numbers are the file's
    language: str

    @cached_property
    def _template(self) -> TextTemplate:
        return TextTemplate(self.source, self.file, self.language)

    def render(self, values: Mapping[str, Value], truths: Sequence[Truth] | None = None) -> str:
        """Fill in the values. Only a solution is given `truths`."""
        if "<" not in self.source:
            return self.source.strip()
        with blame(self.file, self.line):
            return self._template.fill(values, truths)

    def marked(self, values: Mapping[str, Value], truths: Sequence[Truth] | None = None) -> str:
        """As `render`, but with a mark around each printed value, for `verify`."""
        with blame(self.file, self.line):
            return self._template.marked(values, truths)

    def names(self) -> set[str]:
        """Find the givens, steps and parts that the section uses."""
        return set(self._first_lines) if "<" in self.source else set()

    @cached_property
    def _first_lines(self) -> dict[str, int]:
        with blame(self.file, self.line):
            return used_names(self.source, self.file, self.language)

    def check_names(self, allowed: Collection[str], withheld: Collection[str]) -> None:
        for braces in re.finditer(r"\{\{ *(\w+) *\}\}", self.source):
            if braces[1] in withheld:
                raise self.error(f"write <<{braces[1]}>>. Double braces are TeX's.", near=braces[0])
        if unknown := self.names() - set(allowed):
            name = next(name for name in self._first_lines if name in unknown)
            problem = (
                "would give an answer away: "
                "only solutions see hidden givens, parts, and steps that build on a part."
                if name in withheld
                else f"is not defined. {suggest(name, allowed)}"
            )
            raise BlattwerkError(f"{self.file}, line {self._first_lines[name]}: '{name}' {problem}")

    def error(self, message: str, near: str = "") -> BlattwerkError:
        """Make an error that names the line which holds `near`, or else the heading's."""
        line = (
            self.source.count("\n", 0, self.source.find(near)) + 1
            if near and near in self.source
            else self.line
        )
        return BlattwerkError(f"{self.file}, line {line}: {message}")


def hint_keys(part: str) -> Iterator[Key]:
    """The keys that a part's hints can have, in order and without end."""
    return ((part, f"{HINT} {number}" if number > 1 else HINT) for number in count(1))


def is_hint(key: Key) -> bool:
    return len(key) == 2 and re.fullmatch(rf"{HINT}( \d+)?", key[1]) is not None


def read_wording(path: Path) -> dict[Key, Section]:
    sections: dict[Key, Section] = {}
    for key, line, source in _split(read_text(path), path):
        if is_hint(key):  # Hints count in the order in which they are written.
            key = next(each for each in hint_keys(key[0]) if each not in sections)
        if key in sections:
            raise BlattwerkError(f"{path}, line {line}: this heading is there twice.")
        sections[key] = Section(str(path), line, _MINUS.sub("<< -", source), path.stem)
    return sections


def _split(text: str, path: Path) -> Iterator[tuple[Key, int, str]]:
    # Fenced code is matched first, so that a Python comment in it is not taken for a heading.
    found = re.finditer(
        r"^```.*?^```|^~~~.*?^~~~|^(#{1,4})[ \t]+([^\n]*?)[ \t]*$", text, re.MULTILINE | re.DOTALL
    )
    headings = [heading for heading in found if heading[1]]
    if not headings or headings[0][1] != "#" or text[: headings[0].start()].strip():
        raise BlattwerkError(f"{path}, line 1: the text must start with its title, as in '# Title'.")
    key = INTRO
    for heading, end in zip(headings, [*(h.start() for h in headings[1:]), len(text)], strict=True):
        line = text.count("\n", 0, heading.start()) + 1
        padding = "\n" * (line - 1)
        if heading[1] == "#":
            yield TITLE, line, padding + heading[2]
        else:
            key = (*key[: len(heading[1]) - 2], heading[2])
        yield key, line, padding + text[heading.end() : end]
