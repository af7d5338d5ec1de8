"""Finding the stretches of mathematics in a sentence, such as the 26/9 of "Die Varianz ist 26/9"."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby

import sympy

from blattwerk.reader.errors import MAX_MEMBERS, Reason, Unreadable
from blattwerk.reader.expression import ScalarReading, read_chain
from blattwerk.reader.language import LETTER, any_of, pattern, table
from blattwerk.reader.lexer import term_tokens
from blattwerk.reader.meaning import Meaning
from blattwerk.reader.normalise import GREEK, rewritten
from blattwerk.reader.tree import Ambiguities, Name
from blattwerk.reader.units.spellings import is_word
from blattwerk.reader.units.tokens import unit_at, wanted_by
from blattwerk.reader.vocabulary import FUNCTIONS, INFINITY, vocabulary

Symbols = frozenset[sympy.Symbol]

_RELATION = re.compile(r"[<>≤≥≠∈=≈]")
INEQUALITY = re.compile(r"[<>≤≥≠∈]")
_LOWER_BOUND = re.compile(r"[^<>≤≥≠0-9]*≥[^<>≤≥≠]*")
_UNIT = re.compile(r"[€$£°]|°[CF]|[msghlKNJWVA](?:\^\(?[23]\)?)?(?:/[a-z]+(?:\^\(?[23]\)?)?)?")
_NUMERAL = re.compile(r"(?<![\w^])(?<!\^[({])j?[0-9]")
_MAX_UNIT_CHUNKS = 12
_PLUS_MINUS = re.compile(r"[±∓]|\+/?-")


@dataclass(frozen=True)
class MathsInText:
    """Mathematics with the words on either side of it, as far as the next mathematics."""

    before: str
    text: str
    after: str


def spans(clause: str, symbols: Symbols) -> Iterator[MathsInText]:
    """The stretches that hold a value. A name alone, such as the k of "k ist 5", counts as a word."""
    if not symbols:  # 113Modelle, €5
        clause = re.sub(r"(?<=[0-9])(?=[A-ZÀ-Þ][a-zß-ÿ]{3}|€)|€(?=[0-9])", " ", clause)
    chunks = _RELATION.sub(r" \g<0> ", clause).split()
    units = _unit_chunks(chunks, symbols) if wanted_by(symbols) else set()
    kinds = [i not in units and _is_word(chunks, i, symbols) for i in range(len(chunks))]
    runs = [
        (is_prose, " ".join(chunk for _, chunk in run))
        for is_prose, run in groupby(zip(kinds, chunks, strict=True), key=lambda pair: pair[0])
    ]
    words, texts = [""], []
    for is_prose, text in runs:
        if is_prose or not _has_value(text, symbols):
            words[-1] += f" {text}"
        else:
            texts.append(text)
            words.append("")
    return (MathsInText(words[i].strip(), text, words[i + 1].strip()) for i, text in enumerate(texts))


def _unit_chunks(chunks: list[str], symbols: Symbols) -> set[int]:
    """Which chunks belong to a unit behind a value, and so are no words."""
    found = set[int]()
    for i, chunk in enumerate(chunks):
        value = re.match(r".*[0-9)}π]|[*/]$", chunk)
        ends_value = value or (symbols and _is_known(chunk, symbols))
        text = " ".join(chunks[i : i + _MAX_UNIT_CHUNKS])
        if ends_value and (unit := unit_at(text, value.end() if value else len(chunk))):
            is_small_word = is_word(unit[0].text) and text[unit[1] :].strip(".!")
            found.update(() if is_small_word else range(i + 1, i + 1 + text[: unit[1]].strip().count(" ")))
    return found


def _is_word(chunks: list[str], i: int, symbols: Symbols) -> bool:
    chunk, following = chunks[i].rstrip(".:!?"), "".join(chunks[i + 1 : i + 2])
    if i and not symbols and _UNIT.fullmatch(chunk) and chunks[i - 1][-1] in "0123456789})":
        return True
    if _is_small_word(chunk, following):
        return not any(symbol.name == chunk for symbol in symbols)
    return _is_long_word(chunk, symbols)


def _is_small_word(chunk: str, following: str) -> bool:
    """Whether this is "a", "is", "d.h" or the like, which could also be spelt from symbols."""
    if pattern("<letter_word>").fullmatch(chunk):
        return bool(re.match("[a-z]{2}|'", following)) and following not in FUNCTIONS
    is_short = bool(following) and bool(pattern("<short>").fullmatch(chunk))
    return is_short or bool(re.fullmatch(r"#|\w'[a-z]+|(?:[a-zA-Z]\.)+[a-zA-Z]", chunk))


def _is_long_word(chunk: str, symbols: Symbols) -> bool:
    start = re.match(rf"'?({LETTER}{{2,}})", chunk)
    if not start or start[1] in GREEK or _is_known(re.split(r"[^\w]", chunk)[0], symbols):
        return False
    # In a formula, a few small letters are more likely a product with a wrong symbol.
    return (
        not symbols
        or len(start[1]) > 3
        or not start[1].islower()
        or bool(pattern("<short>").fullmatch(start[1]))
    )


def _is_known(word: str, symbols: Symbols) -> bool:
    try:
        found = term_tokens(word, vocabulary(symbols), Ambiguities())
    except Unreadable:
        return False
    # Ordinary words can be spelt from constants and functions: "Die", "mini", "sei".
    return bool(found) and (len(found) == 1 or bool(symbols) or found[0].type == "FUNCTION")


def _has_value(text: str, symbols: Symbols) -> bool:
    words = vocabulary(symbols)
    if _NUMERAL.search(re.sub(r"(?<=\w)\(\w\)|\[[^\]]*\]", "", text)):
        return True
    if symbols:
        return bool(re.search(r"[^\W\d]|∞", text))
    names = (words.get(name) for name in re.findall(r"[^\W\d]+|∞", text))
    is_constant = any(isinstance(name, Name) and name.text in "π∞" for name in names)
    return is_constant or bool(re.fullmatch(r"[-=≈ ]*[ei]|.*(?:sqrt|frac|√).*[0-9].*", text))


def read_maths(span: MathsInText, symbols: Symbols) -> ScalarReading:
    """Raises Unreadable, with the values that are named if it is a list or an inequality."""
    text = _trimmed(span)
    if INEQUALITY.search(text):
        if stated := _stated_and_compared(text, symbols):
            return stated
        raise _inequality(text, symbols)
    if _PLUS_MINUS.search(text):
        spellings = (re.sub(r"[±∓][^()]*", "", text), *(_PLUS_MINUS.sub(sign, text) for sign in "+-"))
        raise Unreadable("hedge", readable(spellings, symbols) or None)
    try:
        return read_chain(text, symbols)
    except Unreadable as error:
        if error.reason in ("hedge", "ambiguous"):
            raise Unreadable(error.note, listed_values(text, symbols)) from None
        raise


def _trimmed(span: MathsInText) -> str:
    """Without punctuation, and without working that began or goes on in words."""
    text = re.sub(r"^[:\s]+|(?<!\.)\.$|[:?\s]+$", "", span.text)
    if span.after:
        text = re.sub(r"\s*[=≈]$" + (r"| -$" if span.after[0].islower() else ""), "", text)
    if span.before and re.match(r"[*/^]|[-+] .*[=≈]|\+ ", text):
        if not (relation := _RELATION.search(text)):
            raise Unreadable("prose")
        return text[relation.start() :]
    return text


def _stated_and_compared(text: str, symbols: Symbols) -> ScalarReading | None:
    """Read p = 0,03 < 0,05, which states a value before it compares it. The other sides are rivals."""
    first, *others = INEQUALITY.split(text)
    if not re.search(r"\S\s*[=≈]", first) or not (found := readable([first], symbols)):
        return None
    rivals: list[tuple[Reason, Meaning]] = [("prose", each.meaning) for each in readable(others, symbols)]
    return replace(found[0], rivals=(*found[0].rivals, *rivals))


def _inequality(text: str, symbols: Symbols) -> Unreadable:
    sides = [side for side in INEQUALITY.split(text) if _has_value(side, symbols)]
    readings = readable(sides, symbols)
    if len(readings) < len(sides):
        return Unreadable("prose")
    if len(readings) == 1 and _LOWER_BOUND.fullmatch(text):
        return Unreadable("prose", with_neighbours(readings), readings[0], is_minimum=True)
    return Unreadable("prose", with_neighbours(readings))


def with_neighbours(readings: list[ScalarReading]) -> list[ScalarReading]:
    """A bound may be meant to name the whole number next to it: k > 39 for 40."""
    numbers = [reading.meaning.number for reading in readings]
    near = (str(int(number) + step) for number in numbers if number is not None for step in (-1, 0, 1))
    return [*readings, *readable(near, frozenset())]


def listed_values(text: str, symbols: Symbols) -> list[ScalarReading] | None:
    """All that numerals in a row could mean, as in [2,67] or 2 3. None if there is more than numerals."""
    inner = text.rpartition("=")[2].strip(" ()[]{}")
    is_numerals = re.fullmatch(r"[-0-9.,;/ ]+", inner) and not re.search(r"[.,]{2}", inner)
    if not is_numerals or len(re.split("[,; ]+", inner)) > MAX_MEMBERS:
        return None
    pieces = re.split(r"[,;]? +|;", inner)
    joined = (joint.join(pieces) for joint in ("", ",", "+", "*", "/", "+i*"))
    chosen = f"binomial({'; '.join(pieces)})"  # (10 3)
    found = readable([*pieces, *re.split("[,; ]+", inner), *joined, chosen], symbols)
    return list({(each.value, each.meaning.places): each for each in found}.values()) or None


def readable(texts: Iterable[str], symbols: Symbols) -> list[ScalarReading]:
    """The readings of those texts that have one."""
    found = []
    for text in filter(str.strip, texts):
        with suppress(Unreadable):
            found.append(read_chain(text.strip(), symbols))
    return found


_OPERAND = rf"\s+(?=[-(0-9√]|{INFINITY}|[^\W\d](?![^\W\d])|sigma|pi|sqrt)"
_UNCLEAR_ROOT = r"<ordinal> <root_of>|<root_of> [\w.,]+ ?[-+*/]"  # dritte Wurzel aus 8, Wurzel aus 9 + 16
_OPERATORS = (
    (f"<minus>{_OPERAND}", "-"),
    (f"<plus>{_OPERAND}", "+"),
    (f"<root_of>{_OPERAND}", "√"),
    ("(?<=[0-9]) ?<degree>", "°"),
    (f"(?<=[0-9)] )<times>{_OPERAND}", "* "),
    (f"(?<=[0-9)] )<divided_by>{_OPERAND}", "/ "),
    (f"(?<=[0-9)] )<to_the_power>{_OPERAND}", "^"),
)


def in_symbols(text: str) -> str:
    """Turn "minus zwei Drittel" into -2/3. Beside a numeral, a number word only counts something.

    Raises Unreadable.
    """
    numbers, denominators = table("numbers"), table("denominators")

    def fraction(found: re.Match[str]) -> str:
        return f"{found[1] if found[1].isdigit() else 1}/{denominators.get(found[2].lower(), '')}"

    if pattern(_UNCLEAR_ROOT).search(text):
        raise Unreadable("prose")
    text = pattern("<term>").sub("Term", text)
    if not re.search("[0-9]", text):
        text = re.sub(r"[\w-]+", lambda word: str(numbers.get(word[0].lower(), word[0])), text)
    spelt = rf"(?<![\w.,/-])([0-9]+|<one>) ?((?i:{'|'.join(denominators)})){any_of('plural')}?(?![\w-])"
    return rewritten(pattern(spelt).sub(fraction, text), _OPERATORS)
