"""An exercise's text in one language: a Markdown file whose headings are keys."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from string import ascii_uppercase
from typing import Any

import jinja2
from jinja2 import meta
from jinja2.runtime import Context

from blattwerk.errors import BlattwerkError, suggest
from blattwerk.files.storage import read_text
from blattwerk.generator.model.definition import blame
from blattwerk.generator.model.jinja import environment
from blattwerk.kinds import Kind
from blattwerk.maths import printing
from blattwerk.maths.decimals import written
from blattwerk.maths.rounding import DEFAULT, Precision
from blattwerk.maths.values import Value, exact, mean
from blattwerk.regexes import regex

Key = tuple[str, ...]  # the path of headings: ("variance", "solution")
TITLE: Key = ("#",)
INTRO: Key = ()
# Keys of the context that no text can name.
TRUTHS = "(truths)"  # in a solution: pairs of a part's truth and its kind
_LANGUAGE = "(language)"
_MINUS = regex(r"<<-(?=\S)")  # Jinja would take it for its sign to strip white space, and drop it.
_SPANS = regex(r"```.*?```|`[^`]*`|\\\$|\$\$.*?\$\$|\$.*?\$|\x01([^\x01]*?)\x02", re.DOTALL)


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
    return next((kind for truth, kind in context.get(TRUTHS, ()) if truth is value), None)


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
    if TRUTHS not in context and isinstance(value, float):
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


@dataclass(frozen=True)
class Section:
    file: str
    line: int  # of the heading
    source: str  # padded with empty lines, so that Jinja's line numbers are the file's
    jinja: jinja2.Environment

    @cached_property
    def _template(self) -> jinja2.Template:
        code = self.jinja.compile(self.source, filename=self.file)
        return jinja2.Template.from_code(self.jinja, code, self.jinja.make_globals(None))

    def render(self, values: Mapping[str, Value]) -> str:
        if "<" not in self.source:
            return self.source.strip()
        with blame(self.file, self.line):
            return _with_dollars(self._template.render(values).strip())

    def names(self) -> set[str]:
        """Find the givens, steps and parts that the section uses."""
        if "<" not in self.source:
            return set()
        with blame(self.file, self.line):
            return meta.find_undeclared_variables(self.jinja.parse(self.source, filename=self.file))

    def check_names(self, allowed: Collection[str], withheld: Collection[str]) -> None:
        for braces in re.finditer(r"\{\{ *(\w+) *\}\}", self.source):
            if braces[1] in withheld:
                raise self.error(f"write <<{braces[1]}>>. Double braces are TeX's.", near=braces[0])
        if not (unknown := self.names() - set(allowed)):
            return
        for node in self.jinja.parse(self.source).find_all(jinja2.nodes.Name):
            if node.name in unknown:
                problem = (
                    "would give an answer away: only solutions see parts, steps and hidden givens."
                    if node.name in withheld
                    else f"is not defined. {suggest(node.name, allowed)}"
                )
                raise BlattwerkError(f"{self.file}, line {node.lineno}: '{node.name}' {problem}")

    def error(self, message: str, near: str = "") -> BlattwerkError:
        """Make an error that names the line which holds `near`, or else the heading's."""
        line = (
            self.source.count("\n", 0, self.source.find(near)) + 1
            if near and near in self.source
            else self.line
        )
        return BlattwerkError(f"{self.file}, line {line}: {message}")


def read_wording(path: Path) -> dict[Key, Section]:
    jinja = _environment(path.stem)
    sections: dict[Key, Section] = {}
    for key, line, source in _split(read_text(path), path):
        if key in sections:
            raise BlattwerkError(f"{path}, line {line}: this heading is there twice.")
        sections[key] = Section(str(path), line, _MINUS.sub("<< -", source), jinja)
    return sections


def _split(text: str, path: Path) -> Iterator[tuple[Key, int, str]]:
    # Fenced code is matched first, so that a Python comment in it is not taken for a heading.
    found = re.finditer(r"^```.*?^```|^(#{1,4})[ \t]+([^\n]*?)[ \t]*$", text, re.MULTILINE | re.DOTALL)
    headings = [heading for heading in found if heading[1]]
    if not headings or headings[0][1] != "#" or text[: headings[0].start()].strip():
        raise BlattwerkError(f"{path}, line 1: the text must start with its title, as in '# Title'.")
    key = INTRO
    for heading, end in zip(headings, [*(h.start() for h in headings[1:]), len(text)], strict=True):
        line = text.count("\n", 0, heading.start()) + 1
        padding = "\n" * (line - 1)
        if heading[1] == "#":
            yield TITLE, line, padding + heading[2]
        else:
            key = (*key[: len(heading[1]) - 2], heading[2])
        yield key, line, padding + text[heading.end() : end]
