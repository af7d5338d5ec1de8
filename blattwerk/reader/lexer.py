"""The one lexer: the tokens of an answer's layout, of one term in it, and of a sentence."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import combinations
from typing import Any, NamedTuple

import sympy

from blattwerk.reader.calculus_notation import COMMAND, TERMINALS, with_finite_sums
from blattwerk.reader.combinatorics import with_counting_calls
from blattwerk.reader.errors import MAX_DEPTH, MAX_TOKENS, Unreadable, within
from blattwerk.reader.language import pattern
from blattwerk.reader.normalise import GREEK
from blattwerk.reader.numerals import mixed_number, numeral
from blattwerk.reader.tree import Ambiguities, Name, Numeral, integer, operation
from blattwerk.reader.units.spellings import is_exact
from blattwerk.reader.units.tokens import Unit, unit_at
from blattwerk.reader.vocabulary import SEVERAL_ARGUMENTS, TAKE_ANGLES, Word

_OPERATORS = {"+": "SIGN", "-": "SIGN", "*": "TIMES", "/": "TIMES", ":": "TIMES"}
_OPERATORS |= {"^": "_POWER", "!": "_BANG", "_": "_UNDER", "∠": "_ANGLE"}
_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|", "⌈": "⌉", "⌊": "⌋"}
_OPERAND_ENDS = {"NUMBER", "NAME", "_CLOSE", "_BANG", "UNIT"}
_BEFORE_A_UNIT = {*_OPERAND_ENDS, "TIMES", "OPEN"} - {"UNIT"}
_IN_RADIANS = {*TAKE_ANGLES, "exp", "∠"}
_WORD = re.compile(r"[√∞]|[^\W\d_][\w\u0300-\u036f]*")
_LETTERS = re.compile(r"[^\W\d_]*")
_TWO_ARGUMENTS = re.compile(r"\\(frac|binom)")
_UNDEFINED = {"nan", "NaN", "zoo"}


_COMPARISON_AHEAD = r"(?=[^()\[\]{}∪∩]*[<≤>≥=])"
# The joints that split an answer's layout, as (token type, sign, pattern). The first match wins.
_JOINTS: tuple[tuple[str, str | None, str], ...] = (
    ("ARROW", "→", r"[→⇔]|,\s+<conclusion>(?:\s+<states>)?(?=[^,]*[=<>≤≥])"),
    ("LINE", "\n", r"\n"),
    ("OR", "∨", rf"∨|\|\||<or>|(?<=[^-+*/=<>≤≥]\s)v(?=\s+[\w(-])|∪{_COMPARISON_AHEAD}"),
    ("OR", "∨", r"(?<=\))\s*\|\s*(?=\([^()]*[<≤>≥=])"),
    ("SEMICOLON", ";", ";"),
    ("BAR", "|", r"\|"),
    ("SLASH", "/", "/"),
    ("VERSUS", "|", " - | ?<versus> ?"),
    ("COLON", ":", ":"),
    ("PLUS", "+", r" ?\+ ?"),
    ("DASH", "-", r"(?<=\w)[-≈](?=\w)"),
    ("COMMA", ",", ","),
    (
        "INTERSECTION",
        "∩",
        rf"∩(?!{_COMPARISON_AHEAD})|<intersection>|(?<=[)\]}}])\s*&\s*(?=[(\[{{][^<>≤≥=≠]*$)",
    ),
    ("AND", "∧", r"[∧∩]|&&?|<and>"),
    ("NOT", "¬", r"\s*¬|(?:^|\s)<not>(?=\s*\()|^<logical_not>(?=.*[<>≤≥])"),
    ("RELATION", None, r"[=≈≠<≤>≥∈∉]"),
    ("RELATION", "∈", r"<element_of>(?=\s*[(\[{R])"),
    ("UNION", "∪", r"∪|<union>|(?<=[)\]}])\s*[Uu]\s*(?=[(\[{])"),
    ("WITHOUT", "∖", r"∖|<without>|(?<=[R)\]}])\s*[-/]\s*(?=\{)"),
    ("WITHOUT", "∖", r"(?<=[R)\]])\s*-\s*(?=[(\[](?:[^()\[\]]|\([^()]*\))*[,;])"),
    ("GAP", " ", r"(?<=[\w)\]}.%!?])[ \t]+(?!<and>|<or>)(?=[-+]?(?:[\w(\[\\√?]|\.[\d.]))"),
)
# These also occur inside a term, so they separate only where a shape asks for them.
_ON_REQUEST = {"BAR": "BAR", "SLASH": "BAR", "VERSUS": "BAR", "COLON": "RELATION"}  # and their terminals
_ON_REQUEST |= {"PLUS": "AND", "DASH": "AND", "GAP": "GAP"}
USUAL_JOINTS = frozenset(joint for joint, _, _ in _JOINTS).difference(_ON_REQUEST)
_TIGHT_COMMA = re.compile(r"(?<=\d),(?=\d|\\overline|\(\d+\))")
_MAX_OPEN_COMMAS = 11  # that are tried both as decimal mark and as separator
_IN_SENTENCE = re.compile(
    r"[^\W_]+(?:[.,][0-9]+)?(?:'t)?|-(?=[0-9])|[=≠<>≤≥^/?¬↯]|\\(?=cancel)|(?<=\w)\[|(?<=\w)[-(](?=\w)"
)


class Token(NamedTuple):
    type: str  # a terminal of grammar.lark
    value: Any
    start_pos: int = -1
    end_pos: int = -1


class Lexeme(NamedTuple):
    """The value of a token of the layout: `source` is what was typed, and `sign` what it stands for."""

    joint: str
    sign: str
    source: str


def _lexeme(joint: str, source: str, sign: str | None = None) -> Token:
    return Token(joint, Lexeme(joint, sign or source, source))


@cache
def _rules_for(joints: frozenset[str]) -> tuple[list[tuple[str, str | None, str]], re.Pattern[str]]:
    """The rules of these joints, and a pattern with a group for each that finds brackets too."""
    rules = [rule for rule in _JOINTS if rule[0] in joints]
    return rules, pattern("|".join([*(f"({each})" for _, _, each in rules), r"[()\[\]{}]"]))


def layout_tokens(text: str, joints: frozenset[str], decimal_commas: Collection[int]) -> Iterator[Token]:
    """Brackets, the `joints`, and the text between them."""
    rules, joint_or_bracket = _rules_for(joints)
    at = depth = 0
    for found in joint_or_bracket.finditer(text):
        if found.start() in decimal_commas:
            continue
        if at < found.start():
            yield _lexeme("TEXT", text[at : found.start()])
        if found.lastindex:
            joint, sign, _ = rules[found.lastindex - 1]
            yield _lexeme(_ON_REQUEST.get(joint, joint), found[0], sign)
        else:
            depth += 1 if found[0] in "([{" else -1
            within(depth, MAX_DEPTH)
            yield _lexeme("LEFT" if found[0] in "([{" else "RIGHT", found[0])
        at = found.end()
    if at < len(text):
        yield _lexeme("TEXT", text[at:])


def decimal_commas(text: str) -> list[frozenset[int]]:
    """List the likely choices of which commas are decimal marks, as sets of positions, likeliest first.

    Either none is, or as many as possible, counted from the left or from the right: 1,2,3 may be (1; 2; 3),
    (1.2; 3) or (1; 2.3).
    """
    if not (places := [found.start() for found in _TIGHT_COMMA.finditer(text)]):
        return [frozenset()]
    most = [_compatible(text, order) for order in (places, places[::-1])]
    is_separated = pattern(r"[;∨∧<≤>≥|]|,\s|<and>|<or>").search(text) and not re.search(
        r"[(\[]-?\d+,-?\d+[)\]]", text
    )
    is_decimal = is_separated or (text[:1] not in "([" and re.search(r"\b0,\d|=\s*-?\d+,\d+$", text))
    none = [] if re.search(r"\d,0\d", text) else [frozenset[int]()]
    return list(dict.fromkeys([*most, *none] if is_decimal else [*none, *most]))


def some_decimal_commas(text: str, count: int) -> list[frozenset[int]] | None:
    """Each way to take just `count` commas as decimal marks. None if there are too many to try."""
    places = [found.start() for found in _TIGHT_COMMA.finditer(text)]
    if not 0 < count <= len(places):
        return []
    if len(places) > _MAX_OPEN_COMMAS:
        return None
    return [found for each in combinations(places, count) if len(found := _compatible(text, each)) == count]


def _compatible(text: str, places: Iterable[int]) -> frozenset[int]:
    """The places, without each one that would give a numeral a second decimal mark."""
    kept: list[int] = []
    for place in places:
        shares_digits = kept and text[min(place, kept[-1]) + 1 : max(place, kept[-1])].isdigit()
        has_point = re.match(r",\d+\.\d", text[place : place + 30])
        if not (
            shares_digits or has_point or re.search(r"\.(?!\d{3}$)\d+$", text[max(0, place - 30) : place])
        ):
            kept.append(place)
    return frozenset(kept)


def sentence_tokens(text: str) -> list[str]:
    """Words, numerals and the signs that matter among them. H_0 and H0 are the same word."""
    return _IN_SENTENCE.findall(re.sub(r"(?<=[^\W_])_(?=[0-9])", "", text))


@lru_cache(maxsize=64)  # One answer is masked many times in a row.
def masked(text: str) -> str:
    """The text with all that stands between brackets replaced by as many underscores."""
    pieces, depth = [], 0
    for piece in re.split(r"([()\[\]{}])", text):
        depth = max(0, depth - (piece in (")", "]", "}")))
        pieces.append("_" * len(piece) if depth else piece)
        depth += piece in ("(", "[", "{")
    return "".join(pieces)


def split_outside(text: str, template: str) -> list[str]:
    """The stripped pieces between the matches that stand outside all brackets."""
    edges = [
        0,
        *(edge for found in pattern(template).finditer(masked(text)) for edge in found.span()),
        len(text),
    ]
    return [text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True)]


def term_tokens(
    text: str, words: Mapping[str, Word], forks: Ambiguities, has_units: bool = False
) -> list[Token]:
    text, words = with_finite_sums(text, words)
    scanner = _Scanner(with_counting_calls(text, words), words, forks, has_units)
    while scanner.at < len(scanner.text):
        scanner.step()
    return scanner.found


@dataclass
class _Bracket:
    closer: str
    function: str | None  # whose arguments stand inside
    commas: set[bool] = field(default_factory=set)  # for each, whether it stood between digits


@dataclass
class _Scanner:
    text: str
    words: Mapping[str, Word]
    forks: Ambiguities
    has_units: bool
    at: int = 0
    found: list[Token] = field(default_factory=list)
    brackets: list[_Bracket] = field(default_factory=list)

    def step(self) -> None:
        character = self.text[self.at]
        if character.isspace() or (self.text[self.at :] == "!" and self.is_exclamation()):
            self.at += 1
        elif unit := self.unit():
            self.emit("UNIT", *unit)
        elif character in "0123456789.":
            self.number()
        elif character in _OPERATORS:
            self.emit(_OPERATORS[character], character)
        elif character in ",;":
            self.comma(character)
        elif self.closes(character):
            self.brackets.pop()
            self.emit("_CLOSE", character)
        elif character in _CLOSERS:
            self.open(character)
        else:
            self.command_or_word()

    def command_or_word(self) -> None:
        if (match := COMMAND.match(self.text, self.at)) and match[1] in TERMINALS:
            self.emit(TERMINALS[match[1]], match[1], match.end())
        elif match := _TWO_ARGUMENTS.match(self.text, self.at):
            self.emit("PAIR", "div" if match[1] == "frac" else "binomial", match.end())
        elif match := _WORD.match(self.text, self.at + (self.text[self.at] == "\\")):
            self.word(match)
        else:
            raise Unreadable("malformed")

    def unit(self) -> tuple[Unit, int] | None:
        """Read the unit that starts here, if any.

        A word that is also one of the part's symbols is a unit only at the end, and only as an alternative
        reading.
        """
        start = self.text[self.at]
        is_reciprocal = start == "1" and self.last().type in _OPERAND_ENDS  # 50 1/s
        if not self.has_units or self.last().type not in _BEFORE_A_UNIT:
            return None
        if not (start.isalpha() or start in "°€%" or is_reciprocal):
            return None
        usual = unit_at(self.text, self.at, self.is_taken)
        whole = unit_at(self.text, self.at) if self.last().type in _OPERAND_ENDS else None
        is_open = whole and whole != usual and not self.text[whole[1] :].strip()
        return whole if is_open and self.forks.other("unit") else usual

    def is_taken(self, word: str) -> bool:
        """Whether the word is a function, a constant or a product of symbols. Alone, min is a minute."""
        if word in ("min", "Min", "sec"):
            return f"{word}(" in self.text
        is_product = all(isinstance(e := self.words.get(each), Name) and e.value.is_Symbol for each in word)
        return is_product or word in self.words or _is_imaginary_quantity(word)

    def is_exclamation(self) -> bool:
        """Whether a final ! is no factorial. After a decimal it never is one."""
        return getattr(self.last().value, "places", None) is not None or self.forks.other("exclamation")

    def emit(self, kind: str, value: Any, end: int | None = None) -> None:
        end = end or self.at + 1
        self.found.append(Token(kind, value, start_pos=self.at, end_pos=end))
        within(len(self.found), MAX_TOKENS)
        self.at = end

    def last(self, back: int = 1) -> Token:
        return self.found[-back] if len(self.found) >= back else Token("", "")

    def function(self) -> str | None:
        return self.brackets[-1].function if self.brackets else None

    def number(self) -> None:
        last = self.last()
        # In x^2 1/3 and 1/2 1/3 the 2 is taken, so it starts no mixed number.
        taken = last.type in ("_POWER", "_UNDER", "FUNCTION") or last.value == "/"
        result = (None if taken else mixed_number(self.text, self.at, self.forks)) or numeral(
            self.text.replace("%", "§") if self.has_units else self.text,  # There, % is a unit.
            self.at,
            self.forks,
            comma_separates=self.function() in SEVERAL_ARGUMENTS,
            has_e=any(isinstance(e := self.words[name], Name) and e.value.is_Symbol for name in "eE"),
        )
        if result is None:
            raise Unreadable("malformed")
        number, end = result
        if self.function() == "log" and "," in self.text[self.at : end]:
            raise Unreadable("ambiguous")  # log(8,2) may name a base.
        if number.text.endswith("%") and re.match(r"\s*[0-9(]", self.text[end:]):
            raise Unreadable("malformed")  # modulo
        if self.text.startswith("°", end):
            return self.degrees(number, end + 1)
        return self.emit("NUMBER", number, end)

    def degrees(self, number: Numeral, end: int) -> None:
        """30° is π/6 in a sine. On its own it is 30, as the answer to a question in degrees."""
        functions = {self.last().value, self.last(3).value, *(bracket.function for bracket in self.brackets)}
        if self.last().type == "SIGN":
            functions.add(self.last(2).value)
        if not functions & _IN_RADIANS and (self.has_units or not self.forks.other("degrees")):
            return self.emit("NUMBER", number, end - self.has_units)
        radians = operation("div", operation("mul", number, Name(sympy.pi, "π")), integer(180))
        return self.emit("NUMBER", operation("group", radians), end)

    def comma(self, character: str) -> None:
        if self.function() not in {*SEVERAL_ARGUMENTS, "log"}:
            raise Unreadable("hedge")
        commas = self.brackets[-1].commas
        commas.add(bool(re.fullmatch("[0-9],[0-9]", self.text[self.at - 1 : self.at + 2])))
        if len(commas) > 1:
            raise Unreadable("ambiguous")  # max(1,5; 2)
        self.emit("_COMMA", character)

    def closes(self, character: str) -> bool:
        expected = bool(self.brackets) and self.brackets[-1].closer == character
        return expected and (character != "|" or self.last().type in _OPERAND_ENDS)

    def open(self, character: str) -> None:
        last = self.last()
        function = last.value if last.type == "FUNCTION" and character == "(" else None
        if last.type in ("_POWER", "_ANGLE"):  # Degrees are radians there, as in e^(j30°).
            function = "exp"
        self.brackets.append(_Bracket(_CLOSERS[character], function))
        within(len(self.brackets), MAX_DEPTH)
        is_index = character == "[" and last.value == "sqrt" and re.match(r"\[ *\w *\]", self.text[self.at :])
        self.emit("_INDEX" if is_index else "OPEN", character)

    def word(self, match: re.Match[str]) -> None:
        """Takes known words from the front, longest first: kσ is k times σ."""
        rest, pieces = match[0], []
        if rest not in self.words and (self.undeclared(match) or self.imaginary(rest)):
            return
        longest = max(map(len, self.words))
        while rest and rest[0] not in "0123456789_":
            piece = next((rest[:n] for n in range(longest, 0, -1) if rest[:n] in self.words), None)
            if piece is None:
                raise self.unknown(match)
            pieces.append(piece)
            rest = rest.removeprefix(piece)
        following = self.text[match.end() - len(rest) :].lstrip()
        if self.is_other_word(pieces, rest, following):
            raise self.unknown(match)
        self.at = match.start()
        for piece in pieces:
            word = self.words[piece]
            self.emit("NAME" if isinstance(word, Name) else "FUNCTION", word, self.at + len(piece))
        return

    def undeclared(self, match: re.Match[str]) -> bool:
        """Read the x of 3 x 4 as times, and σ(z) as the sigmoid, unless they are symbols. True if it did."""
        word, following = match[0], self.text[match.end() :]
        if word in _UNDEFINED:
            raise Unreadable("undefined")
        is_times = re.fullmatch("[xX][0-9]*", word) and re.match("[xX] *[0-9]", word + following)
        if is_times and word[0] not in self.words and self.last().type in ("NUMBER", "_CLOSE", "UNIT"):
            self.emit("TIMES", "*")
            return True
        is_formula = any(isinstance(name, Name) and name.value.is_Symbol for name in self.words.values())
        if word in ("σ", "sigma") and is_formula and following.startswith("("):
            self.emit("FUNCTION", "sigmoid", match.end())
            return True
        return False

    def imaginary(self, word: str) -> bool:
        """Take the j off the front of j4, and of jΩ."""
        name, rest = self.words.get(word[0]), word[1:]
        is_before = rest[:1].isdigit() or (self.has_units and _is_imaginary_quantity(word))
        if word[0] not in "ij" or not isinstance(name, Name) or name.value is not sympy.I or not is_before:
            return False
        self.emit("NAME", name)
        return True

    def is_other_word(self, pieces: list[str], rest: str, following: str) -> bool:
        """Whether the word only happens to consist of known names, as k2, nee and E[k] do."""
        last = self.words[pieces[-1]]
        if isinstance(last, Name) and rest:
            return True
        if pieces[-1] == "E" and following.startswith(("(", "[")):
            return isinstance(last, Name) and not last.value.is_Symbol
        letters = [piece for piece in pieces if len(piece) == 1 and piece.isascii()]
        ends_in_e = len(letters) > 1 and "e" in letters and not following.startswith("^")
        has_function = any(not isinstance(self.words[piece], Name) for piece in pieces)  # xlnx
        return ends_in_e or (len(set(letters)) < len(letters) and not has_function)

    def unknown(self, match: re.Match[str]) -> Unreadable:
        if self.text[self.at] == "\\":
            return Unreadable("malformed")
        letters = "".join(_LETTERS.findall(match[0].partition("_")[0]))
        if self.has_units and self.last().type == "NUMBER" and len(letters) > 1:
            return Unreadable("unknown_unit")
        return Unreadable("prose" if len(letters) > 2 and letters not in GREEK else "unknown_symbol")


def _is_imaginary_quantity(word: str) -> bool:
    """Whether the word is j and a unit, as in 4jΩ."""
    return word[0] in "ij" and not word.islower() and is_exact(word[1:])


def with_each_sign(text: str) -> list[str]:
    """Expand ± into two texts. All ± in one text take the same sign, and ∓ the opposite."""
    if "±" not in text and "∓" not in text:
        return [text]
    return [text.translate(str.maketrans("±∓", signs)) for signs in ("+-", "-+")]
