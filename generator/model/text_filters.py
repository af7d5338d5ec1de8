"""Filling a student's values into an exercise's text: its filters, and how each value is printed."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, partial
from string import ascii_uppercase
from typing import Any

import jinja2
from jinja2 import meta
from jinja2.runtime import Context

from blattwerk.generator.model.jinja import environment
from blattwerk.kinds import Kind
from blattwerk.maths import printing
from blattwerk.maths.decimals import written
from blattwerk.maths.rounding import DEFAULT, Precision
from blattwerk.maths.values import Value, exact, mean

Truths = Sequence[tuple[Value, Kind]]  # for a solution: each part's truth and its kind

# Keys of the context that no text can name.
_TRUTHS = "(truths)"
_LANGUAGE = "(language)"
_SPANS = re.compile(r"```.*?```|`[^`]*`|\\\$|\$\$.*?\$\$|\$.*?\$|\x01([^\x01]*?)\x02", re.DOTALL)


def compiled(source: str, file: str, language: str) -> Callable[[Mapping[str, Value], Truths | None], str]:
    jinja = _environment(language)
    code = jinja.compile(source, filename=file)
    template = jinja2.Template.from_code(jinja, code, jinja.make_globals(None))

    def fill(values: Mapping[str, Value], truths: Truths | None) -> str:
        context = values if truths is None else {**values, _TRUTHS: truths}
        return _with_dollars(template.render(context).strip())

    return fill


def used_names(source: str, file: str, language: str) -> dict[str, int]:
    """The names that a text takes from outside, in order, with the line of each one's first use."""
    tree = _environment(language).parse(source, filename=file)
    undeclared, lines = meta.find_undeclared_variables(tree), dict[str, int]()
    for node in tree.find_all(jinja2.nodes.Name):
        if node.name in undeclared:
            lines.setdefault(node.name, node.lineno)
    return lines


def _table(rows: Mapping[str, Value], language: str, decimals: bool = False) -> str:
    """A Markdown table with one labelled row per list. The first row is the header."""
    show = partial(printing.decimal if decimals else _show, language=language)
    lines = [[label, *(f"${show(cell)}$" for cell in cells)] for label, cells in rows.items()]
    lines.insert(1, [":--", *[":-:"] * (len(lines[0]) - 1)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _average(terms: Iterable[str], weights: Value = None, *, language: str) -> str:
    """A mean written out: a sum over its count, or each term times its weight."""
    terms = list(terms)
    if weights is None:
        return rf"\frac{{{' + '.join(terms)}}}{{{len(terms)}}}"
    shown = (printing.decimal(w, language) if printing.ends(w) else printing.latex(w) for w in weights)
    return " + ".join(rf"{weight} \cdot {term}" for weight, term in zip(shown, terms, strict=True))


def _show(value: Any, language: str) -> str:
    if isinstance(value, str | jinja2.Undefined):
        return str(value)
    if isinstance(value, float) and math.isfinite(value):
        return written(printing.printable(value), language, alone=True)
    return printing.latex(printing.printable(value), language)


def _kind_of(context: Context, value: Any) -> Kind | None:
    """The kind of the part whose truth this is."""
    return next((kind for truth, kind in context.get(_TRUTHS, ()) if truth is value), None)


def _rounding_filter(show: Callable[[Value, str, Precision], str]) -> Callable[..., str]:
    """A filter that rounds a part's truth as the part demands, and any other value by the usual rule."""

    @jinja2.pass_context
    def rounded(context: Context, value: Any) -> str:
        kind = None if getattr(value, "is_Integer", False) else _kind_of(context, value)
        return show(value, context[_LANGUAGE], kind.rounding if kind else DEFAULT)

    return rounded


@jinja2.pass_context
def _finalize(context: Context, value: Any) -> str:
    """Print a value. LaTeX is bracketed by \\x01 and \\x02, for `_with_dollars` to find."""
    if _TRUTHS not in context and isinstance(value, float):
        exact(value)  # raises, since a question must not round a number unasked
    kind = _kind_of(context, value)
    own = kind and kind.in_text(value, context[_LANGUAGE])
    shown = own or _show(value, context[_LANGUAGE])
    return f"\x01{shown}\x02" if "$" not in shown and re.search(r"\\|\{,\}|\^", shown) else shown


def _with_dollars(text: str) -> str:
    """Put dollar signs around printed LaTeX that stands outside a formula."""
    if "\x01" in text:
        text = _SPANS.sub(lambda span: f"${span[1]}$" if span[1] else span[0], text)
    return text.replace("\x01", "").replace("\x02", "")


@cache
def _environment(language: str) -> jinja2.Environment:
    jinja = environment(finalize=_finalize)
    jinja.filters |= {
        "approx": _rounding_filter(printing.approx),
        "decimal": _rounding_filter(printing.decimal),
        "paren": partial(printing.paren, language=language),
        "squared": lambda value: f"{printing.paren(value, language)}^2",
        "letter": lambda number: ascii_uppercase[int(number) - 1],
        "minus": lambda values, amount: tuple(value - amount for value in values),
    }
    jinja.globals |= {
        "table": partial(_table, language=language),
        "average": partial(_average, language=language),
    }
    jinja.globals |= {"zip": zip, "len": len, "mean": mean, _LANGUAGE: language}
    return jinja
