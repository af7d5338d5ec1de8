"""Markdown as a small tree. One parse feeds every writer."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import groupby

import msgspec
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from blattwerk.generator.model.pictures import Size
from blattwerk.generator.render.markup.errors import MarkupError

# GitHub and Jupyter look for formulas after reading Markdown's escapes; only a tag keeps two $ apart.
GUARDED_DOLLAR = r"<span>\$</span>"
MAX_NESTING = 4  # LaTeX's limit for lists
LINE_WIDTH = 75  # characters that fit across a page
IMAGES = ("image", "inline_image")  # on a line of its own, and within one
_POINTS_PER_CHARACTER = 6

_KINDS = {
    "math_inline": "maths",
    "math_inline_double": "display",
    "math_block": "display",
    "fence": "code_block",
    "code_inline": "code",
    "th": "cell",
    "td": "cell",
    "tr": "row",
}
_CONTAINERS = ("bullet_list", "ordered_list", "blockquote")
_TABLE_RULE = re.compile(r"^(?=.*\|)(?=.*-)[ >|:-]+$", re.MULTILINE)
_CODE_OR_MATHS = re.compile(r"\\.|`[^`\n]*`|((\$\$?)(?:\\.|[^$\\\n])+\2)")
_COMMAND = re.compile(r"\\(?:begin|end)\{\w+\}|\\[A-Za-z]+")
_SILENT = re.compile(r"[{}_^\s]")
_BAR = "\ue000"
_BOLD_OPENING = re.compile(r"(?<=\n\n)(?=\*\*\w)")
_MAY_SPAN_PARAGRAPHS = re.compile(r"```|~~~|\]:|\$\$")
_HOLE = "\ue001"
# Characters that parsing replaces, and addresses, in which a $ starts no formula.
_NOT_PLAIN = re.compile(r"[\ue000\ue001\0\r]|<[\w+.$-]+[:@]|\]:|\]\((?![\w./:-]*\))")
# What cannot change the Markdown around it: a formula on one line, or a block whose lines start no other.
_FORMULA = re.compile(
    r"(?:\A|(?<=\n\n))\$\$((?:[^$`\\\n]++|\\[^`\n]|\n(?=[A-Za-z&\\]))++)\$\$(?=\n|\Z)"
    r"|\$((?:[^$`\\\n]++|\\[^`\n])++)\$"
)


class Node(msgspec.Struct, frozen=True, gc=False, cache_hash=True):
    kind: str
    text: str = ""  # of text, code and maths; an image's description
    detail: str = ""  # a link's or image's target, a cell's alignment, a list's start, a code's language
    children: tuple["Node", ...] = ()


def _refuse_stray_maths(state: StateInline, silent: bool) -> bool:
    if state.src.startswith(("$", "\\("), state.pos):
        raise MarkupError(
            f"A formula is not enclosed in $…$ near '{state.src[max(0, state.pos - 20) : state.pos + 40]}'. "
            "For a dollar sign, write \\$."
        )
    return False


_PARSER = MarkdownIt("commonmark", {"html": False}).enable("table")
_PARSER.use(dollarmath_plugin, allow_labels=False, double_inline=True)
_PARSER.inline.ruler.after("math_inline", "stray_maths", _refuse_stray_maths)


@lru_cache(maxsize=512)
def parse(markdown: str) -> tuple[Node, ...]:
    """Parse a text into its blocks."""
    source = _prepare(markdown)
    pieces = [] if _MAY_SPAN_PARAGRAPHS.search(source) else _BOLD_OPENING.split(source)
    if len(pieces) > 1:  # The reasons for options, which each student has in another order.
        with suppress(MarkupError):
            return tuple(node for piece in pieces for node in parse(piece))
    return _around_formulas(_parse_blocks, source)


@lru_cache(maxsize=2048)
def parse_inline(markdown: str) -> tuple[Node, ...]:
    """Parse one line of text, in which "1." starts no list."""
    return _around_formulas(_parse_line, _prepare(markdown).strip())


def _parse_blocks(source: str) -> tuple[Node, ...]:
    if "|" in source and _TABLE_RULE.search(source):
        # Otherwise $|x|$ would end its cell, and the norm $\|x\|$ would turn into $|x|$.
        source = _CODE_OR_MATHS.sub(lambda m: m[0].replace("|", _BAR) if m[1] else m[0], source)
    return _nest(_PARSER.parse(source))


def _parse_line(source: str) -> tuple[Node, ...]:
    return _nest(_PARSER.parseInline(source))


def _around_formulas(read: Callable[[str], tuple[Node, ...]], source: str) -> tuple[Node, ...]:
    """Parse a text with its formulas cut out, and put them back. The rest is cached for the class."""
    formulas = []

    def hole(match: re.Match[str]) -> str:
        formulas.append(match[1] or match[2])
        return f"$${_HOLE}$$" if match[1] else f"${_HOLE}$"

    rest = _FORMULA.sub(hole, source)
    if formulas and not _NOT_PLAIN.search(source) and (frame := _frame(read, rest)):
        return _filled(frame, iter(formulas))
    return read(source)


@lru_cache(maxsize=1024)
def _frame(read: Callable[[str], tuple[Node, ...]], source: str) -> tuple[Node, ...]:
    """Parse a text with holes for its formulas. Returns () if a hole is no formula, as inside code."""
    try:
        nodes = read(source)
    except MarkupError:
        return ()
    holes = sum(node.kind in ("maths", "display") and node.text == _HOLE for node in walk(nodes))
    return nodes if holes == source.count(_HOLE) else ()


def _filled(nodes: Sequence[Node], formulas: Iterator[str]) -> tuple[Node, ...]:
    filled = []
    for node in nodes:
        if node.children:
            node = Node(node.kind, node.text, node.detail, _filled(node.children, formulas))
        elif node.text == _HOLE:
            node = Node(node.kind, next(formulas), node.detail)
        filled.append(node)
    return tuple(filled)


def walk(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from walk(node.children)


def wrapping_columns(table: Node) -> list[bool]:
    """The columns that must break their lines for the table to fit on a page."""
    widths = _column_widths(table)
    wide = _width(table) > LINE_WIDTH
    return [wide and each > max(20, LINE_WIDTH / len(widths)) for each in widths]


def may_overflow(node: Node) -> bool:
    """Whether a table or displayed formula must be measured in LaTeX, which clutters the file."""
    return _width(node) > LINE_WIDTH * (0.8 if node.kind == "table" else 0.65)


@lru_cache(maxsize=1024)
def inline_width(markdown: str) -> int:
    """Roughly how many characters wide a line is. A figure or a displayed formula takes the whole page."""
    nodes = parse_inline(markdown)
    is_block = any(node.kind in ("image", "display", "hardbreak") for node in walk(nodes))
    return LINE_WIDTH if is_block else sum(map(_width, nodes))


@lru_cache(maxsize=1024)
def _width(node: Node) -> int:
    """Roughly how many characters wide a table, cell or formula is."""
    if node.kind == "table":
        return sum(each + 3 for each in _column_widths(node))
    if node.kind in ("maths", "display"):
        return len(_SILENT.sub("", _COMMAND.sub("x", node.text)))
    if node.kind in IMAGES:
        return round(image_width(node) / _POINTS_PER_CHARACTER)
    return len(node.text) + sum(map(_width, node.children))


def image_width(image: Node) -> float:
    """Estimate an image's width in points. Without a stated size, it may fill the line."""
    size = Size.of_file(image.detail)
    if size is None:
        return LINE_WIDTH * _POINTS_PER_CHARACTER
    return size.points * (1 if size.side == "width" else 2)


@lru_cache(maxsize=64)
def _column_widths(table: Node) -> list[int]:
    return [
        max(map(_width, column)) for column in zip(*(row.children for row in table.children), strict=True)
    ]


def _prepare(markdown: str) -> str:
    return unicodedata.normalize("NFC", markdown).replace(GUARDED_DOLLAR, r"\$")


def _nest(tokens: Sequence[Token]) -> tuple[Node, ...]:
    levels: list[list[Node]] = [[]]
    opened: list[Token] = []
    for token in tokens:
        if token.type == "inline":
            is_paragraph = bool(opened) and opened[-1].type == "paragraph_open"
            levels[-1] += _place_images(_nest(token.children or []), is_paragraph)
        elif token.tag in ("thead", "tbody") or (token.type == "text" and not token.content):
            continue
        elif token.nesting == 1:
            opened.append(token)
            levels.append([])
            if token.level >= MAX_NESTING:
                _check_depth(opened)
        elif token.nesting == -1:
            children = tuple(levels.pop())
            levels[-1].append(_node(opened.pop(), children))
        else:
            levels[-1].append(_node(token, ()))
    return tuple(levels[0])


def _place_images(nodes: Sequence[Node], is_paragraph: bool) -> Iterator[Node]:
    """Make an image inline if it shares its line, or if it has a size and fills a cell or an option."""
    for _, run in groupby(nodes, lambda node: node.kind in ("softbreak", "hardbreak")):
        first, *others = run
        is_inline = others or (not is_paragraph and Size.of_file(first.detail))
        yield from map(_inlined, (first, *others)) if is_inline else (first,)


def _inlined(node: Node) -> Node:
    kind = "inline_image" if node.kind == "image" else node.kind
    return Node(kind, node.text, node.detail, tuple(map(_inlined, node.children)))


def _check_depth(opened: list[Token]) -> None:
    if sum(token.type.removesuffix("_open") in _CONTAINERS for token in opened) > MAX_NESTING:
        raise MarkupError(f"Lists and quotations can be nested at most {MAX_NESTING} deep.")
    if len(opened) > 5 * MAX_NESTING:
        raise MarkupError(f"Emphasis can be nested at most {5 * MAX_NESTING} deep.")


def _node(token: Token, children: tuple[Node, ...]) -> Node:
    name = token.type.removesuffix("_open")
    kind, text, detail = _KINDS.get(name, name), token.content.replace(_BAR, "|"), ""
    if kind == "code_block":
        detail = "".join(token.info.split()[:1])
        kind = "display" if detail == "math" else kind
    elif kind == "cell":
        detail = str(token.attrs.get("style", "left")).removeprefix("text-align:")
    elif kind == "ordered_list":
        detail = str(token.attrs.get("start", 1))
    elif kind == "link":
        detail = str(token.attrs["href"])
    elif kind == "image":
        detail = str(token.attrs["src"])
        if not re.fullmatch(r"[\w.-]+\.svg", detail):
            raise MarkupError(f"The image {detail} is not one of the exercise's figures (NAME.svg).")
    return Node(kind, text, detail, children)
