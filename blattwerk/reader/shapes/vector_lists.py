"""Splitting a list of vectors, such as a basis, into the texts of its members."""

import re
from collections.abc import Iterator

from blattwerk.reader.language import pattern
from blattwerk.reader.lexer import split_outside
from blattwerk.reader.parser import parse_layout
from blattwerk.reader.tree import enclosed

_SPAN = r"^(?:[^{}]*[=:] ?)?(?:\\?<span>|L)_?R? ?(?=[{(\[<])|^(?:[^{}<]*[=:] ?)?(?=<.*>$)"
_NAME = r"^[^{}=]*[=:] ?(?=[{]|[(\[] ?[(\[].*[)\]]\S* ?[)\]]$)"
# How the normaliser writes a LaTeX column. Its rows are no vectors, although [0,5] may look like one.
_COLUMN = re.compile(r"\[\[[^;\[\]]*\](?:; \[[^;\[\]]*\])+\]")
_BETWEEN = r"(?:(?<!\d),|,(?!\d)|[;\n]|<and>)+"
_SIDE_BY_SIDE = r"(?<=[)\]T'])\s*(?=[(\[])|(?<=[)\]T'])\s+(?=\w+ ?=)"
_UNIT_VECTOR = r"(?<![^\W\d])[ijk]\b"


def without_span(text: str) -> tuple[str, bool]:
    """Drop the "U = span" of "U = span{…}", and say whether it was there."""
    found = pattern(_SPAN).match(text)
    rest = text[found.end() :] if found else text
    return re.sub(r"^<(.*)>$", r"{\1}", rest), bool(found)


def with_span_spelt_out(text: str) -> str:
    """Write the span{v, w} at the end of a line or a plane as ξ1 v + ξ2 w. Raises Unreadable."""
    if not (found := pattern(r"\\?<span> ?(?=[{(\[])").search(text)):
        return text
    vectors = next(vector_lists(re.sub(r"^\{(.*)\}$", r"\1", text[found.end() :])))
    return text[: found.start()] + " + ".join(f"ξ{at} {each}" for at, each in enumerate(vectors, start=1))


def with_factors_marked(text: str) -> str:
    """Write (2, 1)t as (2, 1) * t."""
    listed = r"(?<![^\W\d]{2})(\([^()]*[,;|][^()]*\)|\]\]) ?(?=[^\W\d])(?!T\b|<transposed>|<and>|<or>)"
    return pattern(listed).sub(r"\1 * ", text)


def vector_lists(text: str) -> Iterator[list[str]]:
    """The ways to cut normalised text into vectors, the likeliest first. Raises Unreadable."""
    text = pattern(_NAME).sub("", text)
    layers = [text]
    while len(layers) < 4 and (pair := enclosed(parse_layout(layers[-1], frozenset()))):
        if _COLUMN.fullmatch(layers[-1]):
            break
        layers.append(pair.content.text)
    for layer in layers:
        for joints in (_BETWEEN, f"{_BETWEEN}|{_SIDE_BY_SIDE}"):
            pieces = [each for each in split_outside(layer, joints) if each]
            if len(pieces) > 1 and all(re.search(r"[(\[]", each) for each in pieces):
                yield pieces
    yield from ([layer] for layer in layers)


def with_unit_vectors_spelt_out(text: str, size: int) -> str:
    """Write i - 2j + 3k as a vector, if all its coefficients are numbers.

    >>> with_unit_vectors_spelt_out("i + 3k + t(2i - j)", 3)
    '(1; 0; 3) + t(2; -1; 0)'
    """
    letters = "ijk"[:size]
    if size > 3 or re.search(r"[;|\n]|,(?!\d)", text) or len(set(re.findall(_UNIT_VECTOR, text))) < 2:
        return text
    term = rf"([\d./]*) ?([{letters}])\b"
    terms = rf"-? ?{term}(?: ?[-+] ?{term})*"

    def vector(found: re.Match[str]) -> str:
        entries: dict[str, list[str]] = {letter: [] for letter in letters}
        for sign, factor, letter in re.findall(rf"(-?) ?{term}", found[0]):
            entries[letter].append(sign + (factor or "1"))
        return f"({'; '.join(' + '.join(each) or '0' for each in entries.values())})"

    spelt = re.sub(rf"\({terms}\)|(?:^|(?<==)) ?{terms}(?= ?[-+]|$)", vector, text)
    return text if re.search(_UNIT_VECTOR, spelt) else spelt
