"""Markdown as Typst. All text is written as string literals, so it stays text."""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from types import MappingProxyType

from blattwerk.generator.render.markup.html import figure
from blattwerk.generator.render.markup.parser import (
    IMAGES,
    Node,
    parse,
    parse_inline,
    walk,
    wrapping_columns,
)
from blattwerk.generator.render.markup.typst_maths import string, typst_maths, with_room
from blattwerk.generator.render.markup.widths import SHORTEST_LINE, table_width

Figures = Mapping[str, bytes]

_FUNCTIONS = {
    "em": "emph",
    "strong": "strong",
    "heading": "heading(level: 3)",
    "blockquote": "quote(block: true)",
}
_CONTAINERS = {*_FUNCTIONS, "paragraph", "link", "bullet_list", "ordered_list", "table"}
_FIXED = {"softbreak": " ", "hardbreak": "#linebreak();", "hr": "#line(length: 100%, stroke: 0.4pt);"}
_NUMBER = re.compile(r"-?[0-9]+(?:(?:\.|\{,\})[0-9]+)?")


def check_markdown(markdown: str) -> None:
    """Raise MarkupError for a text that cannot be set. A formula that Typst takes works in every format."""
    for node in walk(parse(markdown)):
        if node.kind in ("maths", "display"):
            typst_maths(node.text, node.kind == "display")


def to_typst(markdown: str, figures: Figures = MappingProxyType({})) -> str:
    return _write(parse(markdown), figures).strip() if "![" in markdown else _without_figures(markdown)


def to_inline_typst(markdown: str, figures: Figures = MappingProxyType({})) -> str:
    return _write(parse_inline(markdown), figures) if "![" in markdown else _inline_without_figures(markdown)


@lru_cache(maxsize=2048)
def _without_figures(markdown: str) -> str:
    return _write(parse(markdown), {}).strip()


@lru_cache(maxsize=2048)
def _inline_without_figures(markdown: str) -> str:
    return _write(parse_inline(markdown), {})


@lru_cache(maxsize=2048)
def escape_typst(text: str) -> str:
    return f"#{string(text)};"


def _write(nodes: Sequence[Node], figures: Figures) -> str:
    parts, before = [], ""
    for node in nodes:
        if node.kind == "text":
            parts.append(escape_typst(node.text.lstrip() if before == "display" else node.text))
        else:
            parts.append(_container(node, figures) if node.kind in _CONTAINERS else _leaf(node, figures))
        before = node.kind
    return "".join(parts)


def _leaf(node: Node, figures: Figures) -> str:
    match node.kind:
        case "maths" | "display":
            return typst_maths(node.text, node.kind == "display")
        case "code":
            return f"#raw({string(node.text)});"
        case "code_block":
            return f"#raw({string(node.text.rstrip())}, block: true);"
        case "image":
            return f"#align(center, {_image(node, figures)});"
        case "inline_image":
            return f"#box(baseline: 50% - 0.3em, {_image(node, figures)});"
    return _FIXED[node.kind]


def _image(node: Node, figures: Figures) -> str:
    svg = string(figure(node.detail, figures).decode())
    return f'image(bytes({svg}), format: "svg", alt: {string(node.text)})'


def _container(node: Node, figures: Figures) -> str:
    match node.kind:
        case "paragraph":
            return f"\n\n{_write(node.children, figures)}\n\n"
        case "link":
            label = _write(node.children, figures)
            return f"#link({string(node.detail)})[{label}];" if node.detail else label
        case "bullet_list":
            return f"#list({_arguments(node.children, figures)});"
        case "ordered_list":
            return f"#enum(start: {node.detail}, {_arguments(node.children, figures)});"
        case "table":
            return _table(node, figures)
    return f"#{_FUNCTIONS[node.kind]}[{_write(node.children, figures)}];"


def _table(table: Node, figures: Figures) -> str:
    head, *rows = table.children
    widths = "".join("1fr," if wraps else "auto," for wraps in wrapping_columns(table))
    middle = "+horizon" if any(node.kind in IMAGES for node in walk([table])) else ""
    sides = "".join(f"{cell.detail}{middle}," for cell in head.children)
    heads = "".join(_cell(cell, figures) for cell in head.children)
    cells = "".join(_cell(cell, figures) for row in rows for cell in row.children)
    arguments = f"({widths}), ({sides}), ({heads}), ({cells})"
    if (width := table_width(table)) > SHORTEST_LINE:
        return with_room(width, f"ruled({arguments}, fit: is-tight)")
    return f"#ruled({arguments}, fit: false);"


def _cell(cell: Node, figures: Figures) -> str:
    """Write a cell. A formula that is just a number becomes text, which looks the same and is faster."""
    match cell.children:
        case [Node("maths", latex)] if _NUMBER.fullmatch(latex):
            return f"[{escape_typst(latex.replace('-', '−').replace('{,}', ','))}],"
    return _arguments([cell], figures)


def _arguments(nodes: Sequence[Node], figures: Figures) -> str:
    return "".join(f"[{_write(node.children, figures).strip()}]," for node in nodes)
