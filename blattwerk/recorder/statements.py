"""Split a cell into statements without Python's parser, which would reject `\\frac{8}{3}`."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable
from functools import lru_cache
from keyword import iskeyword
from typing import NamedTuple

from blattwerk.variables import PREFIX, VARIABLE

MAX_CELL_CHARACTERS = 100_000
OPERATORS = "+-−*·/=≈"
DATA_TAG = re.compile(
    rf"# blattwerk: (\S{{1,100}}) / \S{{1,100}} / ({PREFIX})-"
)  # the sheet and the exercise
TOKEN = re.compile(
    r"""
      (?P<string> \"\"\"[\s\S]*?\"\"\" | '''[\s\S]*?''' | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])*' )
    | (?P<comment> \#[^\n]* )
    | (?P<interval> (?<=[=∪ ])[\[\]] [^\[\]\n;\#"']{1,100} ; [^\[\]\n;\#"']{1,100} [\[\]] )
    | (?P<open> [(\[{] ) | (?P<close> [)\]}] )
    | (?P<continued> \\\n ) | (?P<escaped> \\[^\n\#] )
    | (?P<end> \n | \Z | ;(?=[ \t]*(?:[^\W\d]\w+|\#|\n|\Z)) )
    """,
    re.VERBOSE,
)
_ASSIGNMENT = re.compile(r"([^\W\d]\w*)\s*(?::\s*[\w.]+\s*=(?!=)|:=?|=(?!=)|(?=≈))\s*(.*)", re.DOTALL)
_ANSWER_AHEAD = re.compile(rf"[ \t]*{VARIABLE}[ \t]*=(?!=)")
_BLOCK = re.compile(r"(if|elif|else|for|while|def|class|with|try|except)\b.*:", re.DOTALL)
_STRING = re.compile(r"([rRuUfF]{0,2})(\"\"\"|'''|\"|')(.*)\2", re.DOTALL)


class Statement(NamedTuple):
    start: int
    end: int
    text: str  # without comments
    is_nested: bool  # inside an `if`, a loop or a function
    target: str | None = None  # for an assignment to one name
    value: str = ""
    is_wrapped: bool = False  # over lines that Python would not join

    @property
    def is_answer(self) -> bool:
        return bool(self.value and re.match(rf"{PREFIX}_", self.target or ""))


@lru_cache(maxsize=1024)
def split(source: str) -> list[Statement]:
    """Split a cell into its logical lines. A cell over MAX_CELL_CHARACTERS gives none."""
    if len(source) > MAX_CELL_CHARACTERS:
        return []
    found: list[Statement] = []
    pieces: list[str] = []
    start = position = depth = 0
    block: int | None = None  # how far the line that opened the outermost block is indented
    indent = 0
    for token in TOKEN.finditer(source):
        kind = token.lastgroup
        pieces.append(source[position : token.start()])
        position = token.end()
        depth = max(0, depth + (kind == "open") - (kind == "close"))
        # A bracket that was never closed must not swallow the answers below it.
        if kind != "end" or (depth and token[0] and not _ANSWER_AHEAD.match(source, position)):
            pieces.append({"comment": "", "continued": " "}.get(kind or "", token[0]))
            continue
        line = "".join(pieces)
        if line.strip():
            lead = len(line) - len(line.lstrip())
            indent = indent if source[start - 1 : start] == ";" else lead
            block = None if block is not None and indent <= block else block
            found.append(_statement(line.strip(), start + lead, token.start(), block is not None))
            if block is None and _BLOCK.match(found[-1].text):
                block = indent
        pieces, start, depth = [], position, 0
    return _unwrapped(found)


def _statement(text: str, start: int, end: int, is_nested: bool) -> Statement:
    timed = text[0] == "%" and re.match(r"%time +(?=\S)", text)
    if timed:
        text, start = text[timed.end() :], start + timed.end()
    assignment = _ASSIGNMENT.fullmatch(text)
    target, value = assignment.groups() if assignment else (None, "")
    return Statement(start, end, text, is_nested, target, value)


@lru_cache(maxsize=1024)
def digest(source: str) -> str:
    """Identify a cell's code. Comments, empty lines and the ends of lines make no difference."""
    if "#" in source and len(source) <= MAX_CELL_CHARACTERS:
        source = TOKEN.sub(lambda token: "" if token.lastgroup == "comment" else token[0], source)
    lines = filter(None, map(str.rstrip, source.splitlines()))
    return hashlib.sha256("\n".join(lines).encode(errors="replace")).hexdigest()[:12]


def outside_strings(source: str, change: Callable[[str], str]) -> str:
    """Apply a change to all but the string literals."""
    pieces, position = [], 0
    for token in TOKEN.finditer(source):
        if token.lastgroup == "string":
            pieces += [change(source[position : token.start()]), token[0]]
            position = token.end()
    return "".join([*pieces, change(source[position:])])


def _unwrapped(lines: list[Statement]) -> list[Statement]:
    """An answer that was broken before or after an operator, as on paper, is one statement."""
    groups: list[list[Statement]] = []
    for line in lines:
        first, last = (groups[-1][0], groups[-1][-1]) if groups else (line, line)
        is_broken = line.text[0] in OPERATORS or last.text[-1] in f"{OPERATORS},"
        if groups and first.is_answer and is_broken and not re.search(rf"{VARIABLE}\s*=", line.text):
            groups[-1].append(line)
        else:
            groups.append([line])
    return [_joined(*group) for group in groups]


def _joined(first: Statement, *rest: Statement) -> Statement:
    if not rest:
        return first
    tail = "".join(f" {line.text}" for line in rest)
    return first._replace(end=rest[-1].end, text=first.text + tail, value=first.value + tail, is_wrapped=True)


def labels(value: str) -> list[str]:
    """The names that a chain starts with, as `E` in `E = 13/3`. Python assigns the value to them too."""
    if "=" not in value:
        return []
    start = re.match(r"(?:[^\W\d]\w*\s*=(?!=)\s*)*", value)
    names = re.findall(r"\w+", start[0] if start else "")
    return names if all(name.isidentifier() and not iskeyword(name) for name in names) else []


def unquoted(value: str) -> str | None:
    """The content of one string as it was typed: `\\f` is no form feed. None for anything else."""
    if len(value) > 1 and value[0] in "„“”‚‘’»«" and value[-1] in "“”‘’»«\"'":
        return value[1:-1]
    string = _STRING.fullmatch(value)
    if not string or ("f" in string[1].lower() and "{" in value):
        return None
    if string[2] in re.sub(r"\\.", "", string[3]):
        return None
    if "r" in string[1].lower():
        return string[3]
    # Those who know Python's escapes use them, and no LaTeX that answers a question looks like one.
    escape = r"\\([\\\"'])|\\u([0-9a-fA-F]{4})"
    text = re.sub(escape, lambda found: found[1] or chr(int(found[2], 16)), string[3])
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
