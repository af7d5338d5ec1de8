"""Cutting a derivation into its lines, without the remarks that stand beside them."""

import re
from dataclasses import dataclass
from itertools import takewhile

from blattwerk.reader.errors import within
from blattwerk.reader.normalise import unescaped
from blattwerk.reader.shapes.remarks import without_reason
from blattwerk.reader.shapes.signs import cut, unified

MAX_LINES = 40
MAX_CHARACTERS = 4000

_LAYOUT = re.compile(r"\\(?:begin|end)\{(?:align|aligned|equation|gather)\*?\}")
_REMARK = re.compile(
    r"#.*"  # a comment
    r"|\s\((?:[^\W\d_]{4,}|\d\.\s*[^\W\d_]{4,})[^\W\d_\s.]*(?:[\s.,]+\w+)*\.?\)\s*$"  # (ausklammern)
    r"|(?:, ?)?(?:(?i:\bq\.?\s?e\.?\s?d\b\.?|\bw\.?z\.?b\.?w\b\.?)|[✓✔□∎■]|\\(?:qed|square|checkmark)\b)\s*$"
    r"|^\s*[•*]\s+"
    r"|^\s*(?:\(?\d\d?\)|\d\d?[.:]|(?:Schritt|Step) \d\d?:)\s+(?=[^\s*/+^·-])"  # the line's number
)
_CHECK = re.compile(r"(?i)[\s#]*(?:probe|kontrolle|gegenprobe|check|verification|test)\s*(?::|$)")
_BROKEN_AT_OR = re.compile(r"\n *(?:oder|or|∨) | (?:oder|or|∨) *\n")
_GREEK = re.compile(r"(?i)\((?:alpha|beta|gamma|delta|epsilon|theta|lambda|sigma|omega)\)")
_SOLUTION = re.compile(r"([^\W\d_₀-₉])_?\{?([1-4₁-₄])\}?\s*=")
_PROSE = re.compile(r"[^\W\d_]{3,}(?:[\s,]+[^\W\d_]+)*\s*[.:]|[^\W\d_]{3,}(?:[\s,]+[^\W\d_]{3,})+")


@dataclass(frozen=True)
class NumberedLine:
    number: int  # as the student counts them: empty lines do not count
    text: str


def read_lines(text: str, of_equations: bool) -> list[NumberedLine]:
    """An arrow between two statements starts a line too, under the same number. Raises Unreadable."""
    within(len(text), MAX_CHARACTERS)
    text = _BROKEN_AT_OR.sub(" oder ", text)
    written = [
        each for each in re.split(r"\n|\\\\(?![a-z])", _LAYOUT.sub("", unescaped(text))) if each.strip()
    ]
    within(len(written), MAX_LINES)
    written = list(takewhile(lambda line: not _CHECK.match(line), written)) or written
    lines = [
        NumberedLine(number, piece)
        for number, line in enumerate(written, 1)
        if not _PROSE.fullmatch(line.strip()) or re.search(r"(?i)\b(?:keine|no|alle?)\b", line)
        for piece in cut(unified(_without_remark(line, of_equations)), "⇔")[0]
        if piece
    ]
    within(len(lines), MAX_LINES)
    return lines


def with_solutions_joined(lines: list[NumberedLine]) -> list[NumberedLine]:
    """x₁ = 2 in one line and x₂ = -3 in the next are one step."""
    found: list[NumberedLine] = []
    for line in lines:
        before, this = (_SOLUTION.match(each.text) for each in ((found or [line])[-1], line))
        if before and this and before[1] == this[1] and before[2] in "1₁" and this[2] not in "1₁":
            found[-1] = NumberedLine(found[-1].number, f"{found[-1].text}; {line.text}")
        else:
            found.append(line)
    return found


def without_bullets(text: str) -> str:
    """Remove the marks of a Markdown list, if there are several lines and each has one."""
    plain, count = re.subn(r"(?m)^[ \t]*[-*•][ \t]+", "", text)
    return plain if 1 < count == sum(bool(line.strip()) for line in text.splitlines()) else text


def _without_remark(line: str, of_equations: bool) -> str:
    line = _REMARK.sub(lambda remark: remark[0] if _GREEK.search(remark[0]) else "", without_reason(line))
    # A bar with no partner, or two at once, announces the next operation: 2x + 3 = 7 | -3
    line = re.sub(r"\s\|\|\s*[-+*/:·].*", "", line)
    # So does a slash after an equation, unless it divides a result by a negative number: x = 6 / -2
    signs = "+*:·" if re.match(r"\W*[^\W\d]\w?\s*[=<>≤≥]", line) or not of_equations else "-+*:·"
    line = re.sub(rf"\s/\s*[{signs}][^=<>/]*$", "", line)
    if line.count("|") % 2 and not re.search(r"\{.*\|.*\}", line):
        return line.rpartition("|")[0]
    return line
