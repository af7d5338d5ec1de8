"""Markdown as HTML with MathML, which needs no script and no network."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from html import escape
from types import MappingProxyType

from markupsafe import Markup

from blattwerk.generator.course.templates import BUILT_IN, Templates
from blattwerk.generator.render.markup.errors import MarkupError
from blattwerk.generator.render.markup.mathml import mathml
from blattwerk.generator.render.markup.parser import Node, parse, parse_inline

_TAGS = {
    "paragraph": "p",
    "heading": "h4",
    "blockquote": "blockquote",
    "bullet_list": "ul",
    "list_item": "li",
    "em": "em",
    "strong": "strong",
}
_CONTAINERS = {*_TAGS, "link", "ordered_list", "table"}
_FIXED = {"softbreak": "\n", "hardbreak": "<br>", "hr": "<hr>"}
_FORMULA_WITH_PUNCTUATION = re.compile(r"[(„]?<math>(?:[^<\n]++|<(?!/math>))*+</math>[.,:;?!)“-]+")


def to_html(markdown: str, figures: Mapping[str, bytes] = MappingProxyType({})) -> Markup:
    """Convert blocks of text. Raw HTML stays text, and figures are embedded."""
    return _embed(_blocks(markdown), figures)


def to_inline_html(markdown: str, figures: Mapping[str, bytes] = MappingProxyType({})) -> Markup:
    """Convert a title, an option or a short answer, without a paragraph around it."""
    return _embed(_inline(markdown), figures)


def page_style(templates: Templates, html_body: str) -> Markup:
    """The content of a page's <style>: page.css, and the smallest maths font that covers the body."""
    starts = str.split(html_body, "<math")[1:]  # Markup's own would wrap every piece.
    formulas = "".join(each.partition("</math>")[0] for each in starts)
    font = "" if not formulas else _font_face("full" if _uncommon_characters().search(formulas) else "common")
    return Markup(font + _base_style(templates))


@lru_cache(maxsize=8)
def _base_style(templates: Templates) -> str:
    return templates.render("page.css")


@cache
def _uncommon_characters() -> re.Pattern[str]:
    common = (BUILT_IN / "fonts" / "maths-common.txt").read_text(encoding="utf-8")
    return re.compile(f"[^{re.escape(common)}\u2061-\u2063\ufe00]")


@cache
def _font_face(name: str) -> str:
    data = b64encode((BUILT_IN / "fonts" / f"maths-{name}.woff2").read_bytes()).decode()
    return f'@font-face {{ font-family: "Blattwerk Math"; src: url(data:font/woff2;base64,{data}); }}\n'


def figure(name: str, figures: Mapping[str, bytes]) -> bytes:
    if name not in figures:
        raise MarkupError(f"The text shows the figure {name}, but the exercise draws none of that name.")
    return figures[name]


@lru_cache(maxsize=1024)
def _blocks(markdown: str) -> Markup:
    return Markup(_write(parse(markdown)))


@lru_cache(maxsize=2048)
def _inline(markdown: str) -> Markup:
    return Markup(_write(parse_inline(markdown)))


def _embed(html: Markup, figures: Mapping[str, bytes]) -> Markup:
    def embedded(match: re.Match[str]) -> str:
        return f'<img src="data:image/svg+xml;base64,{b64encode(figure(match[1], figures)).decode()}"'

    return Markup(re.sub(r'<img src="([^"]*)"', embedded, html)) if "<img" in html else html


def _write(nodes: Sequence[Node]) -> str:
    html = "".join(map(_node, nodes))
    if any(node.kind == "maths" for node in nodes):
        # Browsers would start a line with the full stop that follows a formula.
        return _FORMULA_WITH_PUNCTUATION.sub(lambda m: f'<span class="nowrap">{m[0]}</span>', html)
    return html


@lru_cache(maxsize=4096)
def _node(node: Node) -> str:
    return _container(node) if node.kind in _CONTAINERS else _leaf(node)


def _leaf(node: Node) -> str:
    match node.kind:
        case "text":
            return escape(node.text, quote=False)
        case "maths":
            return str(mathml(node.text))
        case "display":
            # Firefox does not scroll a formula itself.
            return f'<span class="scroll">{mathml(node.text, True)}</span>'
        case "code":
            return f"<code>{escape(node.text)}</code>"
        case "code_block":
            return f"<pre><code>{escape(node.text)}</code></pre>"
        case "image":
            return f'<img src="{node.detail}" alt="{escape(node.text)}">'
        case "inline_image":
            return f'<img src="{node.detail}" alt="{escape(node.text)}" class="inline">'
    return _FIXED[node.kind]


def _container(node: Node) -> str:
    match node.kind:
        case "link":
            return f'<a href="{escape(node.detail)}">{_write(node.children)}</a>'
        case "ordered_list":
            return f'<ol start="{node.detail}">{_write(node.children)}</ol>'
        case "table":
            head, *rows = node.children
            body = "".join(_row(row, "td") for row in rows)
            table = f"<table><thead>{_row(head, 'th')}</thead><tbody>{body}</tbody></table>"
            return f'<div class="scroll">{table}</div>'
    tag = _TAGS[node.kind]
    return f"<{tag}>{_write(node.children)}</{tag}>"


def _row(row: Node, tag: str) -> str:
    # An empty corner heads nothing, and a screen reader would announce it.
    cells = (_cell(cell, tag if cell.children else "td") for cell in row.children)
    return f"<tr>{''.join(cells)}</tr>"


def _cell(cell: Node, tag: str) -> str:
    content = _write(cell.children)
    if tag == "th":  # Chromium leaves a formula without a label out of the header's spoken name.
        content = re.sub(r"<math>(.*?)</math>", _labelled, content)
    return f'<{tag} class="{cell.detail}">{content}</{tag}>'


def _labelled(formula: re.Match[str]) -> str:
    words = Markup(formula[1].replace("<", " <")).striptags()
    return f'<math aria-label="{escape(words)}">{formula[1]}</math>'
