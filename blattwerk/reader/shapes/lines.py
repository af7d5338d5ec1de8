"""Cutting a derivation into its lines, without the remarks that stand beside them."""

import re
from dataclasses import dataclass
from itertools import takewhile

from blattwerk.reader.errors import Unreadable, within
from blattwerk.reader.language import LETTER, pattern
from blattwerk.reader.normalise import GREEK
from blattwerk.reader.parser import parse_layout
from blattwerk.reader.tree import members

MAX_LINES = 40
_ARROWS = frozenset(["ARROW"])
_REMARK = (
    r"#.*"  # a comment
    rf"|\s\((?!(?:{'|'.join(GREEK)})\))(?:\d\.\s*)?{LETTER}{{4,}}(?:[\s.,]+\w+)*\.?\)\s*$"  # (ausklammern)
    r"|,? ?(?:<remark>\.?|✓)\s*$"
    r"|^\s*\*\s+"
    r"|^\s*(?:\(?\d\d?\)|\d\d?[.:]|<step> \d\d?:)\s+(?=[^\s*/+^-])"  # the line's number
)
_CHECK = r"[\s#]*<check>\s*(?::|$)"
_SOLUTION = re.compile(r"([^\W\d_])_?([1-4])\s*=")
_PROSE = re.compile(r"[^\W\d_]{3,}(?:[\s,]+[^\W\d_]+)*\s*[.:]|[^\W\d_]{3,}(?:[\s,]+[^\W\d_]{3,})+")


@dataclass(frozen=True)
class NumberedLine:
    number: int  # as the student counts them: empty lines do not count
    text: str


def read_lines(text: str, of_equations: bool) -> list[NumberedLine]:
    """An arrow between two statements starts a line too, under the same number. Raises Unreadable."""
    text = pattern(r"\n(?:<or>|∨) | (?:<or>|∨)\n").sub(" ∨ ", text)
    written = [each for each in text.split("\n") if each.strip()]
    within(len(written), MAX_LINES)
    written = list(takewhile(lambda line: not pattern(_CHECK).match(line), written)) or written
    lines = [
        NumberedLine(number, piece)
        for number, line in enumerate(written, 1)
        if not _PROSE.fullmatch(line) or pattern("<negation>|<all>").search(line)
        for piece in _steps(_without_remark(line, of_equations))
    ]
    within(len(lines), MAX_LINES)
    return lines


def _steps(line: str) -> list[str]:
    try:
        return [each.text.removesuffix(".") or "." for each in members(parse_layout(line, _ARROWS), "ARROW")]
    except Unreadable:
        return [line]  # Reading it will name the line.


def with_solutions_joined(lines: list[NumberedLine]) -> list[NumberedLine]:
    """x₁ = 2 in one line and x₂ = -3 in the next are one step."""
    found: list[NumberedLine] = []
    for line in lines:
        before, this = (_SOLUTION.match(each.text) for each in ((found or [line])[-1], line))
        if before and this and before[1] == this[1] and before[2] == "1" != this[2]:
            found[-1] = NumberedLine(found[-1].number, f"{found[-1].text}; {line.text}")
        else:
            found.append(line)
    return found


def without_bullets(text: str) -> str:
    """Remove the marks of a Markdown list, if there are several lines and each has one."""
    plain, count = re.subn(r"(?m)^[ \t]*[-*][ \t]+", "", text)
    return plain if 1 < count == sum(bool(line.strip()) for line in text.splitlines()) else text


def _without_remark(line: str, of_equations: bool) -> str:
    line = pattern(_REMARK).sub("", line)
    # A bar with no partner, or two at once, announces the next operation: 2x + 3 = 7 | -3
    line = re.sub(r"\s\|\|\s*[-+*/:].*", "", line)
    # So does a slash after an equation, unless it divides a result by a negative number: x = 6 / -2
    signs = "+*:" if re.match(r"\W*[^\W\d]\w?\s*[=<>≤≥]", line) or not of_equations else "-+*:"
    line = re.sub(rf"\s/\s*[{signs}][^=<>/]*$", "", line)
    if line.count("|") % 2 and not re.search(r"\{.*\|.*\}", line):
        return line.rpartition("|")[0]
    return line
