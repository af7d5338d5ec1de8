"""The short ways to write combinations and permutations: C(5,2), 5C2, ⁵C₂, P(5,2) and their like.

They are rewritten as calls of nCr and nPr, and only where the part has no symbol C or P.
"""

import re
from collections.abc import Container

_COUNT = r"\d+|[a-z](?![a-z])|\([^(),;]+\)|\{[^{},;]+\}"
_ARGUMENT = r"(?!\s*0\d)(?:[^(),;]|\([^(),;]*\))+"  # P(1,05) is a product
_CALL = re.compile(rf"(?<![A-Za-z\\])(?P<letter>[CP]) ?\((?P<n>{_ARGUMENT})[,;](?P<k>{_ARGUMENT})\)")
_BETWEEN = re.compile(
    rf"(?:(?:\{{\}}|(?<![\w)}}\]]))[_^]|(?<![\w.,^_\\]))(?!n[CP]r ?\()(?P<n>{_COUNT})"
    rf" ?(?!Pa)(?P<letter>n[CP]r|[CP])(?:_| ?(?=[\da-z]))(?P<k>{_COUNT})(?![.,]\d)"
)
_INDEXED = re.compile(r"(?<![A-Za-z\\])([CP])(?:_(\d+)\^[({]?(\d+)[)}]?|\^[({]?(\d+)[)}]?_(\d+))")


def with_counting_calls(text: str, taken: Container[str]) -> str:
    """`taken` holds the words that already have a meaning.

    >>> with_counting_calls("5C2 + P(4, 1)", ())
    ' nCr(5; 2) +  nPr(4; 1)'
    """

    def call(whole: str, letter: str, n: str, k: str) -> str:
        # Nobody chooses 5 out of 2. That is a point, or the other order of the arguments.
        is_reversed = n.isdigit() and k.isdigit() and int(k) > int(n)
        if letter in taken or is_reversed or any(each.isalpha() and each not in taken for each in (n, k)):
            return whole
        return f" n{letter}r({n}; {k})"

    def from_named(found: re.Match[str]) -> str:
        return call(found[0], found["letter"].strip("nr"), found["n"].strip(), found["k"].strip())

    def from_indexed(found: re.Match[str]) -> str:
        # Countries differ in whether n or k is the superscript.
        k, n = sorted(filter(None, found.groups()[1:]), key=int)
        return call(found[0], found[1], n, k)

    if "C" not in text and "P" not in text:
        return text
    return _BETWEEN.sub(from_named, _CALL.sub(from_named, _INDEXED.sub(from_indexed, text)))


def is_lone_p(text: str) -> bool:
    """Whether this is just P(2, 1), which may also name a point, or a probability before an equals sign."""
    return text.startswith("P") and bool(_CALL.fullmatch(text))
