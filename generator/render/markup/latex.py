"""Markdown as LaTeX that a person could have written."""

import re
from collections.abc import Sequence
from functools import lru_cache

from blattwerk.generator.render.markup.errors import MissingCharacter
from blattwerk.generator.render.markup.latex_characters import escape_latex, escape_verbatim, unknown_to_latex
from blattwerk.generator.render.markup.maths import accepted
from blattwerk.generator.render.markup.parser import (
    IMAGES,
    Node,
    may_overflow,
    parse,
    parse_inline,
    walk,
    wrapping_columns,
)

_ROWS_ON_A_PAGE = 25
_WRAPPING = {"left": "L", "center": "C", "right": "R"}  # column types of sheet.tex.j2


@lru_cache(maxsize=2048)
def to_latex(markdown: str) -> str:
    check_for_latex(markdown)
    return _blocks(parse(markdown))


@lru_cache(maxsize=2048)
def to_inline_latex(markdown: str) -> str:
    check_for_latex(markdown)
    return _inline(parse_inline(markdown))


def check_for_latex(markdown: str) -> None:
    """Refuse a text with a character that pdflatex cannot set. Alt texts are not printed, so they may."""
    if markdown.isascii() and "&" not in markdown:
        return
    for node in walk(parse(markdown)):
        if node.kind not in IMAGES and (unknown := unknown_to_latex(node.text)):
            raise MissingCharacter(
                f"pdflatex cannot set the character {unknown[0]} (U+{ord(unknown[0]):04X}) in "
                f"'{node.text.strip()[:80]}'. Replace it, or leave tex out, as with --format ipynb,md,pdf.",
                unknown[0],
            )


def _blocks(nodes: Sequence[Node]) -> str:
    # An empty line before a displayed formula would leave an empty line on the page.
    return "".join(("\n" if node.kind == "display" else "\n\n") + _block(node) for node in nodes).lstrip()


def _environment(name: str, body: str, arguments: str = "") -> str:
    return f"\\begin{{{name}}}{arguments}\n{body}\n\\end{{{name}}}"


@lru_cache(maxsize=2048)
def _block(node: Node) -> str:
    match node.kind:
        case "paragraph" if all(child.kind == "image" for child in node.children):
            return _environment("center", _inline(node.children))
        case "paragraph":
            return _inline(node.children)
        case "display":
            return _display(node)
        case "heading":
            return rf"\textbf{{{_inline(node.children)}}}"
        case "code_block":
            return _code_block(node.text)
        case "blockquote":
            return _environment("quote", _blocks(node.children))
        case "bullet_list" | "ordered_list":
            return _list(node)
        case "table":
            return _table(node)
    return r"\noindent\rule{\linewidth}{0.4pt}"


def _code_block(code: str) -> str:
    if r"\end{verbatim}" in code or re.search(".{88}", code):
        lines = map(_code, code.expandtabs(4).splitlines())  # unlike verbatim, these can wrap
        return _environment("flushleft", "\\\\\n".join(rf"\strut{line}" for line in lines), r"\footnotesize")
    return _environment("verbatim", code.expandtabs(4).rstrip())


def _list(node: Node) -> str:
    items = [_blocks(item.children) for item in node.children]
    if node.kind == "bullet_list":
        return _environment("itemize", "\n".join(rf"\item {item}" for item in items))
    numbered = enumerate(items, int(node.detail))
    return _environment("enumerate", "\n".join(rf"\item[{number}.] {item}" for number, item in numbered))


def _table(table: Node) -> str:
    wrapping = wrapping_columns(table)
    columns = "".join(
        _WRAPPING[cell.detail] if wraps else cell.detail[0]
        for cell, wraps in zip(table.children[0].children, wrapping, strict=True)
    )
    head, *rows = (
        re.sub(r"^\*", "{*}", " & ".join(_inline(cell.children) for cell in row.children)) + r" \\"
        for row in table.children
    )
    body = "\n".join([r"\toprule", head, r"\midrule", *rows, r"\bottomrule"])
    if any(wrapping):
        return _environment("center", _environment("tabularx", body, rf"{{\linewidth}}{{{columns}}}"))
    if len(rows) > _ROWS_ON_A_PAGE:
        return _environment("longtable", body, f"{{{columns}}}")
    tabular = _environment("tabular", body, f"{{{columns}}}")
    return _environment("center", rf"\fitted{{{tabular}}}" if may_overflow(table) else tabular)


def _inline(nodes: Sequence[Node]) -> str:
    return "".join(map(_span, nodes))


def _code(text: str) -> str:
    return rf"\texttt{{{re.sub('^ | (?= )', '~', escape_verbatim(text))}}}"


def _display(node: Node) -> str:
    formula = accepted(node.text)
    return rf"\[ \fitted{{$\displaystyle {formula}$}} \]" if may_overflow(node) else rf"\[ {formula} \]"


def _image(node: Node) -> str:
    picture = rf"\fitted{{\includegraphics{{{node.detail.removesuffix('.svg')}.pdf}}}}"
    return picture if node.kind == "image" else rf"\raisebox{{\dimexpr0.3em-0.5\height}}{{{picture}}}"


def _span(node: Node) -> str:
    match node.kind:
        case "text":
            return escape_latex(node.text)
        case "maths":
            return f"${accepted(node.text) or ' '}$"
        case "display":
            return _display(node)
        case "code":
            return _code(node.text)
        case "em":
            return rf"\emph{{{_inline(node.children)}}}"
        case "strong":
            return rf"\textbf{{{_inline(node.children)}}}"
        case "link":
            target = re.sub(r"[%#&]", r"\\\g<0>", node.detail)
            return rf"\href{{{target}}}{{{_inline(node.children)}}}"
        case "image" | "inline_image":
            return _image(node)
        case "hardbreak":
            return "\\leavevmode\\newline\n"
    return "\n"
