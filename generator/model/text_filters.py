"""Filling a student's values into an exercise's text: its filters, and how each value is printed."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from string import ascii_uppercase
from typing import Any

import jinja2
import sympy
from jinja2 import meta
from jinja2.runtime import Context

from blattwerk.generator.model import polynomials
from blattwerk.generator.model.jinja import environment
from blattwerk.maths import printing
from blattwerk.maths.decimals import written
from blattwerk.maths.rounding import DEFAULT, Precision
from blattwerk.maths.values import Value, mean

# While a text is filled in, a printed value stands between these two characters.
START, END = "\x01", "\x02"
# Code, a formula, or a printed value that is in neither.
SPANS = re.compile(
    rf"(?P<code>```.*?```|~~~.*?~~~|`[^`]*`)|\\\$|(?P<formula>\$\$.*?\$\$|\$.*?\$)|{START}(?P<bare>[^{START}]*?){END}",
    re.DOTALL,
)
PRINTED = re.compile(f"{START}([^{START}{END}]*){END}")

_LATEX = re.compile(r"\\|\{,\}|\^")
# A table's cell that is no formula: empty, with dollar signs or a picture of its own, or just words.
_MARKDOWN_CELL = re.compile(r"^$|\$|!\[|^[^\W\d_]{2,}(?:[ -]\w+)*\.?$")
_FILLING = "(filling)"  # a key of Jinja's context that no text can name


@dataclass(frozen=True)
class Truth:
    """A part's truth, with what a solution needs to print it."""

    value: Value
    rounding: Precision
    latex: Callable[[str], str | None]  # by language; None if it prints like any other value


@dataclass(frozen=True)
class _Filling:
    """What the filters share while one text is filled in."""

    language: str
    truths: Sequence[Truth] | None  # None outside solutions
    marks_all: bool = False  # also the values that need no dollar signs
    printed: dict[str, Value] = field(default_factory=dict)  # by their LaTeX

    def truth(self, value: Any) -> Truth | None:
        return next((truth for truth in self.truths or () if truth.value is value), None)


class TextTemplate:
    """One section of an exercise's text, compiled."""

    def __init__(self, source: str, file: str, language: str) -> None:
        jinja = _environment(language)
        code = jinja.compile(source, filename=file)
        self._template = jinja2.Template.from_code(jinja, code, jinja.make_globals(None))
        self._language = language

    def fill(self, values: Mapping[str, Value], truths: Sequence[Truth] | None) -> str:
        """The text as Markdown."""
        filling = _Filling(self._language, truths)
        text = self._template.render({**values, _FILLING: filling}).strip()
        if START in text:
            text = SPANS.sub(partial(_in_its_place, printed=filling.printed), text)
        return text.replace(START, "").replace(END, "")

    def marked(self, values: Mapping[str, Value], truths: Sequence[Truth] | None) -> str:
        """The text with every printed value between START and END."""
        return self._template.render({**values, _FILLING: _Filling(self._language, truths, marks_all=True)})


def used_names(source: str, file: str, language: str) -> dict[str, int]:
    """The names that a text takes from outside, in order, with the line of each one's first use."""
    tree = _environment(language).parse(source, filename=file)
    undeclared, lines = meta.find_undeclared_variables(tree), dict[str, int]()
    for node in tree.find_all(jinja2.nodes.Name):
        if node.name in undeclared:
            lines.setdefault(node.name, node.lineno)
    return lines


@jinja2.pass_context
def _finalize(context: Context, value: Any) -> str:
    """Print a value as LaTeX, and mark it for `_in_its_place`."""
    filling: _Filling = context[_FILLING]
    if filling.truths is None and isinstance(value, float):
        raise TypeError(f"{value} is a float. Say how to round it, as in <<x|decimal(2)>>")
    truth = filling.truth(value)
    shown = (truth and truth.latex(filling.language)) or _show(value, filling.language)
    is_formula = _LATEX.search(shown) or (isinstance(value, sympy.Basic) and value.free_symbols)
    if "$" in shown or not (is_formula or filling.marks_all):
        return shown
    filling.printed[shown] = value
    return f"{START}{shown}{END}"


def _show(value: Any, language: str) -> str:
    if isinstance(value, str | jinja2.Undefined):
        return str(value)
    if isinstance(value, float) and math.isfinite(value):
        return written(printing.printable(value), language, alone=True)
    return printing.latex(printing.printable(value), language)


def _in_its_place(span: re.Match[str], printed: Mapping[str, Value]) -> str:
    """In code, spell printed values as a program would. Outside a formula, add dollar signs."""
    if span["code"]:
        return PRINTED.sub(lambda match: _as_code(match[1], printed.get(match[1], match[1])), span[0])
    return f"${span['bare']}$" if span["bare"] else span[0]


def _as_code(latex: str, value: Value) -> str:
    if isinstance(value, str | float):  # decimals, or the author's own words
        latex = re.sub(r"(?<=\d) \\cdot 10\^\{(-?\d+)\}", r"e\1", latex.replace("{,}", "."))
        return re.sub(r"[,;]\\ ", ", ", latex)
    plain = printing.plain(printing.printable(value))
    return ", ".join(map(_as_list, plain)) if isinstance(plain, list) else str(plain)


def _as_list(plain: Any) -> str:
    return f"[{', '.join(map(_as_list, plain))}]" if isinstance(plain, list) else str(plain)


def _rounding_filter(show: Callable[[Value, str, Precision], str]) -> Callable[..., str]:
    """Make a filter that rounds to `places`, or else as the value's part demands, or by the usual rule."""

    @jinja2.pass_context
    def rounded(context: Context, value: Any, places: int | None = None) -> str:
        filling: _Filling = context[_FILLING]
        truth = None if getattr(value, "is_Integer", False) else filling.truth(value)
        usual = truth.rounding if truth else DEFAULT
        return show(value, filling.language, usual if places is None else Precision(places=int(places)))

    return rounded


def _table(rows: Mapping[str, Value], language: str, decimals: bool = False) -> str:
    """A Markdown table with one labelled row per list. The first row is the header."""

    def cell(value: Value) -> str:
        if value is None or (isinstance(value, str) and _MARKDOWN_CELL.search(value)):
            return value or ""
        is_decimal = decimals and not isinstance(value, str)
        return f"${printing.decimal(value, language) if is_decimal else _show(value, language)}$"

    lines = [[label, *map(cell, cells)] for label, cells in rows.items()]
    lines.insert(1, [":--", *[":-:"] * (len(lines[0]) - 1)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _average(terms: Iterable[str], weights: Value = None, *, language: str) -> str:
    """A mean written out: a sum over its count, or each term times its weight."""
    terms = list(terms)
    if weights is None:
        return rf"\frac{{{' + '.join(terms)}}}{{{len(terms)}}}"
    shown = (printing.decimal(w, language) if printing.ends(w) else printing.latex(w) for w in weights)
    return " + ".join(rf"{weight} \cdot {term}" for weight, term in zip(shown, terms, strict=True))


def _paren(value: Value, language: str) -> str:
    """In brackets where needed. A string is LaTeX from another filter, as in `x|decimal|paren`."""
    if not isinstance(value, str):
        return printing.paren(value, language)
    return value if re.fullmatch(r"[\d.{,}]+|[A-Za-z]", value) else rf"\left({value}\right)"


@cache
def _environment(language: str) -> jinja2.Environment:
    jinja = environment(finalize=_finalize)
    jinja.filters |= {
        "approx": _rounding_filter(printing.approx),
        "decimal": _rounding_filter(printing.decimal),
        "paren": partial(_paren, language=language),
        "squared": lambda value: f"{_paren(value, language)}^2",
        "term": partial(polynomials.term, language=language),
        "rising": partial(polynomials.by_powers, rising=True, language=language),
        "falling": partial(polynomials.by_powers, rising=False, language=language),
        "letter": lambda number: ascii_uppercase[int(number) - 1],
        "minus": lambda values, amount: tuple(value - amount for value in values),
    }
    jinja.globals |= {
        "table": partial(_table, language=language),
        "average": partial(_average, language=language),
        "terms": partial(polynomials.terms, language=language),
    }
    jinja.globals |= {"zip": zip, "len": len, "mean": mean}
    return jinja
