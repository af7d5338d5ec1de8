"""Estimating how wide a formula or table is set, since Typst takes long to measure one.

Widths are in em, for Computer Modern, and err on the wide side.
"""

import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from blattwerk.generator.render.markup.maths import tree
from blattwerk.generator.render.markup.operators import LARGE, is_fenced, spaces
from blattwerk.generator.render.markup.parser import IMAGES, Node, image_width, walk

SHORTEST_LINE = 25  # what fits without a look at the page, even on A5

_SCRIPT = 0.82  # of the full size
_CELL_PADDING = 1.3
_POINTS_PER_EM = 10
_WIDEST = 1.12
_WIDTHS = (
    dict.fromkeys("abcdefghknopqsuvxyzäöüßαβγδεϵζηθϑικλμνξπρστυφϕχψω", 0.64)
    | dict.fromkeys("0123456789ijlrt", 0.5)
    | dict.fromkeys("ABCDEFGIJLOPQRSTUVYZ𝔼ℙℝ+−=≈<>≤≥×", 0.8)
    | dict.fromkeys(".,; \xa0⋅·", 0.34)
    | dict.fromkeys("()[]|", 0.4)
    | dict.fromkeys("⟶⟵⟷⟹⟸⟺⟼…⋯", 1.9)
    | dict.fromkeys(LARGE, 2.1)
    | dict.fromkeys("\u2061\u2062\u2063\ufe00", 0)
)
_LENGTH = re.compile(r"([\d.]+)em")


def formula_width(node: Element) -> float:
    """The width of a MathML tree."""
    if not len(node):
        width = _text_width(node.text or "")
        return width + _extra_width(node) if node.tag == "mo" or node.keys() else width
    if node.tag == "mtable":
        return _columns_width([[formula_width(cell) for cell in row] for row in node], padding=1)
    widths = [formula_width(child) for child in node]
    match node.tag:
        case "mover" | "munder" if node.keys():  # an accent
            return widths[0]
        case "mfrac" | "mover" | "munder" | "munderover":
            return max(widths) + 0.25
        case "msub" | "msup" | "msubsup":
            return widths[0] + _SCRIPT * max(widths[1:]) + 0.1
        case "mtext":
            return _text_width("".join(node.itertext())) * 1.15  # bold, perhaps
    has_frame = node.tag in ("msqrt", "mroot", "menclose") or is_fenced(node)
    return sum(widths) + has_frame + _extra_width(node)


def table_width(table: Node) -> float:
    """The width of a Markdown table in which no line is broken."""
    rows = [[sum(map(_node_width, walk(cell.children))) for cell in row.children] for row in table.children]
    return _columns_width(rows, _CELL_PADDING)


@lru_cache(maxsize=1024)
def _node_width(node: Node) -> float:
    if node.kind in ("maths", "display"):
        return formula_width(tree(node.text, node.kind == "display"))
    return image_width(node) / _POINTS_PER_EM if node.kind in IMAGES else _text_width(node.text)


@lru_cache(maxsize=1024)
def _text_width(text: str) -> float:
    return sum(_WIDTHS.get(character, _WIDEST) for character in text)


def _extra_width(node: Element) -> float:
    """What spaces, paddings and the size of a large bracket add."""
    lengths = [value for name, value in node.items() if name in ("width", "style") or "padding" in name]
    if node.tag == "mo":
        lengths += spaces(node)
    return _in_em(" ".join(lengths)) + 0.5 * (node.get("minsize") is not None)


@lru_cache(maxsize=256)
def _in_em(lengths: str) -> float:
    return sum(map(float, _LENGTH.findall(lengths)))


def _columns_width(rows: list[list[float]], padding: float) -> float:
    count = max(map(len, rows), default=0)
    return sum(max(row[place] for row in rows if place < len(row)) + padding for place in range(count))
