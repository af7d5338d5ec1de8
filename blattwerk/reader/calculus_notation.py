r"""Sums, products, limits, derivatives and integrals, rewritten into one spelling that the grammar takes.

`\sum_{k=1}^n k` becomes `$sum $with{k} $with{1} $with{n} k`. No normalised text holds a dollar sign, so only
these rules can make such a command. An answer of one value may hold only a sum between two numbers: an
integral there would be the question, and no answer. A derivation may hold all of them.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import sympy

from blattwerk.reader.errors import Unreadable
from blattwerk.reader.language import any_of, pattern
from blattwerk.reader.tree import Name
from blattwerk.reader.vocabulary import INFINITY, Word

COMMAND = re.compile(r"\$([a-z]+)")
# The terminal of grammar.lark for each command.
TERMINALS = dict.fromkeys(["sum", "product", "limit", "derivative"], "PREFIX")
TERMINALS |= dict.fromkeys(["prime", "at"], "SUFFIX")
TERMINALS |= {"integral": "INTEGRAL", "over": "_OVER", "with": "_WITH"}

_LETTER = r"[^\W\d_]"
_BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_ROUND = r"\((?:[^()]|\([^()]*\))*\)"
_END = rf"{_BRACED}|{_ROUND}|[-+]?(?:{INFINITY}|pi|\d+(?:[.,]\d+)?|{_LETTER})"
_BOUNDS = rf"_\s*(?P<low>{_END})\s*\^\s*(?P<high>{_END})|\^\s*(?P<top>{_END})\s*_\s*(?P<bottom>{_END})"
_SERIES = pattern(
    rf"(?:(?P<sum>[∑Σ]|\\?\b(?:[Ss]um|{any_of('sum')}))|[∏Π]|\\?\bprod)\s*"
    rf"(?:{_BOUNDS}|_?[({{](?P<start>{_LETTER} ?=[^(){{}}]+?)(?:\.\.\.?| <to> )(?P<stop>[^(){{}}]+)[)}}])"
)
_NAMED_END = re.compile(rf"[({{]\s*({_LETTER})\s*=(.*)[)}}]")
_LIMIT = re.compile(rf"Lim_\{{\s*({_LETTER})\s*([→↓↘↑↗])(.+?)(?:\^?[({{]?([-+])[)}}]?)?\s*\}}(?= |$)")
_INTEGRAL = re.compile(rf"(?:∫|\\int(?![a-z])|\b[Ii]ntegral\b)\s*(?:{_BOUNDS})?")
_D = r"(?:d|∂|\\partial) ?"
_ORDER = r"(?:\^[({]?([1-4])[)}]?)?"
_DERIVATIVES = (
    re.compile(rf"\\frac\{{ ?{_D}{_ORDER} ?((?:[^{{}}]|{_BRACED})*)\}}\{{ ?{_D}({_LETTER}){_ORDER} ?\}}"),
    re.compile(rf"(?<![^\W\d]){_D}{_ORDER} ?({_ROUND}|{_LETTER}|) ?/ ?{_D}({_LETTER}){_ORDER}"),
)
_BETWEEN = re.compile(rf"(?:(?<=\])|(?P<bar>\|))\s*(?:{_BOUNDS}|_\s*(?P<only>\{{ ?{_LETTER} ?=[^{{}}]*\}}))")
_DIFFERENTIAL = rf"\*? ?d{{space}}({_LETTER})(?!{_LETTER})"
_SIDES = {"+": "1", "↓": "1", "↘": "1", "-": "-1", "↑": "-1", "↗": "-1"}


@cache
def bound_symbol(letter: str) -> sympy.Symbol:
    """A letter that the answer itself brings in, such as the index of a sum."""
    return sympy.Dummy(letter, real=True)


def _command(name: str, *arguments: str) -> str:
    return f" ${name} " + "".join(f"$with{{{each}}}" for each in arguments)


def _ends(found: re.Match[str]) -> tuple[str, str, str]:
    """The variable, if a bound names it as in k = 1, and the lower and the upper bound."""
    groups = found.groupdict()
    low = groups["low"] or groups["bottom"] or groups.get("only") or f"({groups.get('start')})"
    ends = [low, groups["high"] or groups["top"] or groups.get("stop") or ""]
    named = [_NAMED_END.fullmatch(end) for end in ends]
    low, high = (match[2] if match else end for match, end in zip(named, ends, strict=True))
    return named[0][1] if named[0] else "", low, high


def _series(found: re.Match[str]) -> str:
    index, low, high = _ends(found)
    return _command("sum" if found["sum"] else "product", index, low, high) if index else found[0]


def with_finite_sums(text: str, words: Mapping[str, Word]) -> tuple[str, Mapping[str, Word]]:
    """Rewrite the sums and products between two numbers, and add their indices to the words."""
    indices: dict[str, Word] = {}

    def finite(found: re.Match[str]) -> str:
        index, *ends = _ends(found)
        if not index or not all(re.fullmatch(r"[({ ]*-?\d+[ )}]*", end) for end in ends):
            return found[0]
        if not (isinstance(known := words.get(index), Name) and known.value.is_Symbol):
            indices[index] = Name(bound_symbol(index), index)
        return _series(found)

    text = _SERIES.sub(finite, text) if "=" in text else text
    return text, {**words, **indices} if indices else words


def bound_letters(text: str) -> set[str]:
    """The letters that the text sums over, lets tend to a limit, or integrates over."""
    letters = {_ends(found)[0] for found in _SERIES.finditer(text)} | {e[1] for e in _LIMIT.finditer(text)}
    for line in filter(_INTEGRAL.search, text.split("\n")):
        letters |= set(re.findall(_DIFFERENTIAL.replace("{space}", " ?"), line))
    return letters - {""}


@dataclass(frozen=True)
class Notation:
    """What the operators of one derivation refer to where they do not say it."""

    variable: str  # of a prime or a bracket; empty if there is none
    symbols: frozenset[str]  # the part's own
    bound: frozenset[str]  # the other letters that the derivation integrates over
    functions: Mapping[str, str]  # each name from a side calculation, and its argument if it has one

    def rewrite(self, text: str) -> str:
        """Raises Unreadable if an operator has no variable."""
        text = _LIMIT.sub(_limit, _SERIES.sub(_series, text))
        for spelling in () if "d" in self.symbols and "∂" not in text else _DERIVATIVES:
            text = spelling.sub(_derivative, text)
        if _INTEGRAL.search(text):
            text = _INTEGRAL.sub(_integral, self._with_differentials(text))
        for name, argument in self.functions.items():
            text = self._with_calls(text, name, argument)
        text = re.sub("'", lambda _: _command("prime", self._variable()), self._with_bounds(text))
        return re.sub(
            r"\b([Oo] ?\(.*?)(?:, ?\(\w, [^()]*\)|; ?\w ?→[^()]*)\)", r"\1)", text
        )  # SymPy names the centre.

    def _variable(self) -> str:
        if not self.variable:
            raise Unreadable("ambiguous")
        return self.variable

    def _with_differentials(self, text: str) -> str:
        """Move each dx to the end of its integrand, as from ∫ dx/x and ∫ \\frac{x dx}{2}."""
        each = _DIFFERENTIAL.replace("{space}", "" if "d" in self.symbols else " ?")
        text = re.sub(rf"\\frac\{{([^{{}}]*?){each} ?\}}({_BRACED})", _out_of_fraction, text)
        text = re.sub(rf"{each} ?/ ?({_ROUND}(?:\^\d)?|[\w^√]+(?:{_ROUND})?)", r" (1/(\2)) d\1", text)
        text = re.sub(each, r" $over{\1}", text)
        return re.sub(rf"({_INTEGRAL.pattern})\s*(?=\$over)", r"\1 (1)", text)

    def _with_calls(self, text: str, name: str, argument: str) -> str:
        """F(1) is a value of F. Where u was defined without an argument, only u(x) is no product."""
        over = argument or self.variable

        def call(found: re.Match[str]) -> str:
            primes = _command("prime", over or self._variable()) * len(found[1]) if found[1] else ""
            return name + primes + (f"{_command('at', over)}$with" if found[2] and argument else " ")

        # The n of sin(x) is no name, but the v of uv' is.
        start = rf"(?<![^\W\d]{{2}})(?<![l\\$]){re.escape(name)}(?=['(])"
        return re.sub(rf"{start}('*)(?:\({re.escape(over)}\)|(?=(\()))?", call, text)

    def _with_bounds(self, text: str) -> str:
        """[F]_a^b, and F |_a^b, whose bar takes in all that stands before it."""
        while found := _BETWEEN.search(text):
            before, (letter, low, high) = text[: found.start()], _ends(found)
            before = f"[{before}]" if found["bar"] else before
            letters = set(re.findall(_LETTER, re.sub(r"[a-z]{2,}", "", before[before.rfind("[") :])))
            others = letters & self.bound if self.variable not in letters else set()
            letter = letter or (min(others) if others else self._variable())
            text = before + _command("at", letter, *filter(None, (low, high))) + text[found.end() :]
        return text


def _limit(found: re.Match[str]) -> str:
    letter, arrow, point, side = found.groups()
    return _command("limit", letter, point, _SIDES.get(side or arrow, "0"))


def _derivative(found: re.Match[str]) -> str:
    order, operand, letter, _ = found.groups()
    if operand.strip():
        return f"({operand})" + _command("prime", letter) * int(order or 1)
    return _command("derivative", letter) * int(order or 1)


def _integral(found: re.Match[str]) -> str:
    return _command("integral", *(_ends(found)[1:] if found["low"] or found["top"] else ()))


def _out_of_fraction(found: re.Match[str]) -> str:
    return rf"\frac{{{found[1].strip() or 1}}}{found[3]} d{found[2]}"
