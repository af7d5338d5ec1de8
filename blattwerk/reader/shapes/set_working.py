"""Find a set among the working that stands beside it, as in `D = ℝ, L = {2; 3}`."""

import re
from itertools import dropwhile

from blattwerk.reader.lexer import masked, split_outside

_RELATION = re.compile(r"[=≈≠<≤>≥∈∉]")
_INEQUALITY = re.compile(r"[≠<≤>≥]")
_LONE_NAME = re.compile(r"(?:.*: )?\|?([^\W\d_]+)[\w*^,/]*\|?")
_SOLUTION_SET = re.compile(r"I?L ?=")


def without_working(text: str) -> tuple[str, bool]:
    """Return the set, and whether it surely is all that the text states.

    >>> without_working("2x ≥ 4\\nx ≥ 2")
    ('x ≥ 2', False)
    """
    clauses = split_outside(text, r"\n|[,;] ")
    statements = [each for each in clauses if _RELATION.search(masked(each))]
    named = list(filter(_SOLUTION_SET.match, clauses))
    if len(named) == 1 < len(clauses) == len(statements):
        return named[0], False
    lines = text.split("\n")
    solved = list(dropwhile(_is_unsolved, lines)) or lines
    if len(solved) > 1 and all(map(_INEQUALITY.search, solved)):
        return "; ".join(solved), False  # They may hold together, or be cases.
    sorts = {(_name(each), bool(_INEQUALITY.search(masked(each)))) for each in statements}
    is_one_sort = len(sorts) < 2 and not (len(lines) > 1 and _INEQUALITY.search(text))
    return "\n".join(solved), is_one_sort and solved == lines


def _name(statement: str) -> str:
    """The unknown that stands alone on one side, without its index. Empty if there is none."""
    sides = (_LONE_NAME.fullmatch(side.strip()) for side in _RELATION.split(masked(statement)))
    return next((found[1] for found in sides if found), "")


def _is_unsolved(line: str) -> bool:
    return len(_RELATION.findall(line)) == 1 and not _name(line)
