"""The lexer: split one expression into the grammar's tokens."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import sympy

from blattwerk.reader.errors import MAX_DEPTH, MAX_TOKENS, Unreadable, within
from blattwerk.reader.names import SEVERAL_ARGUMENTS, TAKE_ANGLES, Word
from blattwerk.reader.normalise import GREEK
from blattwerk.reader.numerals import mixed_number, numeral
from blattwerk.reader.tree import Forks, Name, Numeral, integer, operation

_OPERATORS = {"+": "SIGN", "-": "SIGN", "*": "TIMES", "/": "TIMES", ":": "TIMES"}
_OPERATORS |= {"^": "_POWER", "!": "_BANG", "_": "_UNDER"}
_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|", "⌈": "⌉", "⌊": "⌋"}
_OPERAND_ENDS = {"NUMBER", "NAME", "_CLOSE", "_BANG"}
_WORD = re.compile(r"[√∞]|[^\W\d_][\w\u0300-\u036f]*")
_LETTERS = re.compile(r"[^\W\d_]*")
_TWO_ARGUMENTS = re.compile(r"\\(frac|binom)")
_UNDEFINED = {"nan", "NaN", "zoo"}


@dataclass(frozen=True)
class Token:
    type: str  # a terminal of grammar.lark
    value: Any
    start_pos: int = -1
    end_pos: int = -1


def tokens(text: str, words: Mapping[str, Word], forks: Forks) -> list[Token]:
    scanner = _Scanner(text, words, forks)
    while scanner.at < len(text):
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
    forks: Forks
    at: int = 0
    found: list[Token] = field(default_factory=list)
    brackets: list[_Bracket] = field(default_factory=list)

    def step(self) -> None:
        character = self.text[self.at]
        if character.isspace() or (self.text[self.at :] == "!" and self.is_exclamation()):
            self.at += 1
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
        elif match := _TWO_ARGUMENTS.match(self.text, self.at):
            self.emit("PAIR", "div" if match[1] == "frac" else "binomial", match.end())
        elif match := _WORD.match(self.text, self.at + (character == "\\")):
            self.word(match)
        else:
            raise Unreadable("malformed")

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
            self.text,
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
        if not functions & TAKE_ANGLES and not self.forks.other("degrees"):
            return self.emit("NUMBER", number, end)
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
        self.brackets.append(_Bracket(_CLOSERS[character], function))
        within(len(self.brackets), MAX_DEPTH)
        is_index = character == "[" and last.value == "sqrt" and re.match(r"\[ *\w *\]", self.text[self.at :])
        self.emit("_INDEX" if is_index else "OPEN", character)

    def word(self, match: re.Match[str]) -> None:
        """Takes known words from the front, longest first: kσ is k times σ."""
        rest, pieces = match[0], []
        if rest not in self.words and self.undeclared(match):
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
        """Take a word that has a meaning only where it is no symbol: the x of 3 x 4, and σ(z)."""
        word, following = match[0], self.text[match.end() :]
        if word in _UNDEFINED:
            raise Unreadable("undefined")
        is_times = re.fullmatch("[xX][0-9]*", word) and re.match("[xX] *[0-9]", word + following)
        if is_times and word[0] not in self.words and self.last().type in ("NUMBER", "_CLOSE"):
            self.emit("TIMES", "*")
            return True
        is_formula = any(isinstance(name, Name) and name.value.is_Symbol for name in self.words.values())
        if word in ("σ", "sigma") and is_formula and following.startswith("("):
            self.emit("FUNCTION", "sigmoid", match.end())
            return True
        return False

    def is_other_word(self, pieces: list[str], rest: str, following: str) -> bool:
        """Whether known words only happen to spell this one, as in k2, nee and E[k]."""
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
        return Unreadable("prose" if len(letters) > 2 and letters not in GREEK else "unknown_symbol")
