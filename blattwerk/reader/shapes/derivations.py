"""Cutting a derivation into its lines, without the remarks that stand beside them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile

from blattwerk.reader.errors import Unreadable, within
from blattwerk.reader.language import LETTER, pattern
from blattwerk.reader.lexer import masked, split_outside
from blattwerk.reader.list_marks import without_bullets
from blattwerk.reader.normalise import GREEK
from blattwerk.reader.parser import parse_layout
from blattwerk.reader.tree import joined_by, members
from blattwerk.verdicts import Note

MAX_LINES = 40
_ARROWS = frozenset(["ARROW"])
_REMARK = (
    r"#.*"  # a comment
    rf"|\s\((?!(?:{'|'.join(GREEK)})\))(?:\d\.\s*|[Ll]')?{LETTER}{{4,}}"
    r"(?:[\s.,']+\w+)*\.?\)\s*$"  # (ausklammern)
    r"|,? ?(?:<remark>\.?|✓)\s*$"
    r"|^\s*\*\s+"
    r"|^\s*(?:\(?\d\d?\)|\d\d?[.:]|<step> \d\d?:)\s+(?=[^\s*/+^-])"  # the line's number
)
# The next operation with no proper bar before it, as in "2x = 6 :2" or "I -4", or under both sides.
_OPERATION = re.compile(
    r"(?<=[\w)]) (?:(?:[Il\\]|//) ?[-+*/:] ?|[(\[]?[-+*/:])[\w(),.]+\]?(?=\n)|\n([-+*/:]\w+) \1(?=\n)"
)
_CHECK = r"[\s#]*<check>\s*(?::|$)"
_RESULT = r"(?:^|[→⇔] ?|<conclusion>:? )((?:L|IL|S) ?= ?\{.*\}|[^\W\d] ?= ?[-\d.,/]+)$"
_HEADING = (
    r"^(?:(?:<side_line>|<condition>|<conclusion>|<opening>)[:,]? "
    rf"|{LETTER}{{2}}(?:{LETTER}|[ .-])*: )+(?=[^=]*=)"
)
_NEXT_NAME = (
    r"(?:[,;]\s*|\s(?=<and>|<condition>|<conclusion>))(?:(?:<and>|<condition>|<conclusion>) )?"
    r"(?=(?:[^\W\d]\w?'*(?:\(_\))?|d\w ?/ ?d\w) ?=)"
)
_SET = r"(?:(?:L|IL|S) ?= ?|[^\W\d] ?∈ ?)?"
_NO_SOLUTION = rf"<nothing>|<contradiction>|↯|{_SET}(?:∅|\{{ ?\}})"
_ALL_VALUES = rf"<always>|{_SET}R"
_CONCLUSION = "<contradiction>|<always>"
_SOLUTION = re.compile(r"([^\W\d_])_?([1-4])\s*=")
_PROSE = re.compile(r"[^\W\d_]{3,}(?:[\s,]+[^\W\d_]+)*\s*[.:]|[^\W\d_]{3,}(?:[\s,]+[^\W\d_]{3,})+")


@dataclass(frozen=True)
class NumberedLine:
    number: int  # as the student counts them: empty lines do not count
    text: str


def layouts(text: str, of_equations: bool) -> list[list[NumberedLine]]:
    """The ways to cut normalised text into lines, likeliest first. Raises Unreadable.

    A sign at the start of a line may continue the line before, belong to its first term, or mark a list.
    """
    signs = ("+*/-", "+*/") if re.search(r"(?m)^=", text) else ("+*/", "+*/-")
    ways = [(without_bullets(text), signs[0]), (text, ""), (text, signs[1])]
    ways += [(_OPERATION.sub("", text), signs[0])] if of_equations else []
    return [list(each) for each in dict.fromkeys(tuple(read_lines(t, of_equations, s)) for t, s in ways)]


def read_lines(text: str, of_equations: bool, continuing: str = "") -> list[NumberedLine]:
    """An arrow between two statements starts a line too, under the same number. Raises Unreadable.

    A line that opens with one of the `continuing` signs is joined to the one before.
    """
    text = pattern(r"\n(?:<or>|∨) | (?:<or>|∨)\n").sub(" ∨ ", text)
    written = [each for each in text.split("\n") if each.strip()]
    within(len(written), MAX_LINES)
    joined: list[NumberedLine] = []
    for number, line in _without_check(written):
        if _PROSE.fullmatch(line) and not pattern(f"<negation>|<all>|{_CONCLUSION}").search(line):
            continue
        if joined and _continues(joined[-1].text, line, continuing, of_equations):
            rest = line[0] + _without_remark(f"_{line[1:]}", of_equations)[1:]
            joined[-1] = NumberedLine(joined[-1].number, _joined(joined[-1].text.rstrip(), rest))
        else:
            joined.append(NumberedLine(number, _without_remark(line, of_equations)))
    lines = [NumberedLine(line.number, piece) for line in joined for piece in _steps(line.text)]
    within(len(lines), MAX_LINES)
    return lines


def _without_check(lines: list[str]) -> list[tuple[int, str]]:
    """Number the lines before the check. If the check rejects something, its conclusion is the last line."""
    before = list(enumerate(takewhile(lambda line: not pattern(_CHECK).match(line), lines), 1))
    if not 0 < len(before) < len(lines):
        return list(enumerate(lines, 1))
    rejects = pattern("<negation>|<discarded>|<contradiction>|[≠↯✗✘❌]").search(
        "\n".join(lines[len(before) :])
    )
    if (result := pattern(_RESULT).search(lines[-1])) and (rejects or "{" in result[1]):
        return [*before, (len(lines), result[1])]
    if rejects:
        raise Unreadable(Note("working", "unreadable", fields={"line": str(len(before) + 1)}))
    return before


def _continues(before: str, line: str, signs: str, of_equations: bool) -> bool:
    """A line also goes on after an operator or within brackets. Two whole equations are never joined."""
    if of_equations and all(re.search("[=<>≤≥≠]", each) for each in (before, line)):
        return False
    is_open = before.rstrip().endswith(tuple("+-*/")) or masked(f"{before} ").endswith("_")
    return is_open or line[0] in signs or (of_equations and (line[0] == "=" or before.endswith("=")))


def _joined(before: str, line: str) -> str:
    """People repeat the sign at which they break a line."""
    return f"{before} {line[1:] if line[0] == before[-1:] in ('+', '*') else line}"


@contextmanager
def naming_the_line(line: NumberedLine) -> Iterator[None]:
    """Make an error in reading say in which line it occurred."""
    try:
        yield
    except Unreadable as error:
        if error.reason == "over_limit":
            raise Unreadable("over_limit") from None
        raise Unreadable(Note("working", "unreadable", fields={"line": str(line.number)})) from None


def cut(text: str, joint: str) -> list[str]:
    """The pieces between one sort of joint, outside all brackets."""
    found = joined_by(parse_layout(text, frozenset([joint])), joint)
    return [each.text for each in found.members] if found else [text]


def side_calculations(text: str) -> list[str]:
    """Cut a line before each thing that it names, as in `Sei u = x, v' = e^x`."""
    text = pattern(_HEADING).sub("", text)
    return list(filter(None, split_outside(text, _NEXT_NAME))) or [text]


def without_conclusion(text: str) -> tuple[str, bool | None]:
    """Take "keine Lösung" or "gilt für alle x" from the end of a line. True stands for all values."""
    for is_everything, words in ((False, _NO_SOLUTION), (True, _ALL_VALUES)):
        if found := pattern(rf"(?:^|[,;.:]? (?:- )?|(?=↯))\(?(?:<conclusion> )?(?:{words})\)?[.!]?$").search(
            text
        ):
            rest = text[: found.start()].strip()
            if not rest.endswith(("=", "∈")) and not pattern("<negation>").search(rest):
                return (rest if re.search("[=<>≤≥≠]", rest) else ""), is_everything
    return text, None


def _steps(line: str) -> list[str]:
    try:
        return [each.text.removesuffix(".") or "." for each in members(parse_layout(line, _ARROWS), "ARROW")]
    except Unreadable:
        return [line]  # Reading it will name the line.


def with_solutions_joined(lines: Sequence[NumberedLine]) -> list[NumberedLine]:
    """x₁ = 2 in one line and x₂ = -3 in the next are one step."""
    found: list[NumberedLine] = []
    for line in lines:
        before, this = (_SOLUTION.match(each.text) for each in ((found or [line])[-1], line))
        if before and this and before[1] == this[1] and before[2] == "1" != this[2]:
            found[-1] = NumberedLine(found[-1].number, f"{found[-1].text}; {line.text}")
        else:
            found.append(line)
    return found


def _without_remark(line: str, of_equations: bool) -> str:
    line = pattern(_REMARK).sub("", line)
    # A bar with no partner, or two at once, announces the next operation: 2x + 3 = 7 | -3
    line = re.sub(r"\s\|\|\s*[-+*/:].*", "", line)
    # So does a slash after an equation, unless it divides a result by a negative number: x = 6 / -2
    signs = "+*:" if re.match(r"\W*[^\W\d]\w?\s*[=<>≤≥]", line) or not of_equations else "-+*:"
    line = re.sub(rf"\s/\s*[{signs}][^=<>/]*$", "", line)
    if len(re.findall(r"\|(?! ?_)", line)) % 2 and not re.search(r"\{.*\|.*\}", line):
        return line.rpartition("|")[0]
    return line
