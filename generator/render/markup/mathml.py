"""MathML that browsers set as TeX would. The repairs here are for Chromium and harm no other browser."""

import re
import unicodedata
from functools import lru_cache
from itertools import count
from xml.etree.ElementTree import Element, tostring

from markupsafe import Markup

from blattwerk.generator.render.markup.errors import MarkupError
from blattwerk.generator.render.markup.maths import is_long, tree
from blattwerk.generator.render.markup.operators import ACCENTS, LARGE, is_fenced, spaces

_DIGIT = re.compile("[0-9]")
_NUMBER = re.compile("<mn>[^<]*</mn>")
_RULE = "0.05em solid"
_BREAK_AFTER = frozenset("=≈≤≥<>⇒⇔+−;,")
_WIDENING = frozenset("⏟⏞→←\u0302")
_SKEW = {"f": 0.3, "d": 0.25, "β": 0.15, "b": 0, "h": 0, "k": 0}  # em; how far a letter leans


@lru_cache(maxsize=4096)
def mathml(latex: str, display: bool = False) -> Markup:
    """Convert a LaTeX formula. A long inline one comes as several <math> elements, so that it can wrap.

    Students' formulas mostly differ in their digits alone, so a few of those are put in afterwards.
    """
    digits = _DIGIT.findall(latex)
    if 0 < len(digits) <= 10 and latex.isascii():  # The 2 that a ² turns into would be taken for a gap.
        places = count()
        if pattern := _with_gaps(_DIGIT.sub(lambda _: str(next(places)), latex), display):
            return Markup(pattern.format(*digits))
    return Markup(_convert(latex, display))


@lru_cache(maxsize=4096)
def _with_gaps(numbered: str, display: bool) -> str | None:
    """For a formula whose digits count up from 0: its MathML with {0}, {1} and so on in their places.

    None unless each digit is shown once as it is, which the 2 of a row gap [2mm] is not.
    """
    try:
        html = _convert(numbered, display).replace("{", "{{").replace("}", "}}")
    except MarkupError:
        return None
    if sorted(_DIGIT.findall("".join(_NUMBER.findall(html)))) != _DIGIT.findall(numbered):
        return None
    return _NUMBER.sub(lambda number: _DIGIT.sub(r"{\g<0>}", number[0]), html)


def _convert(latex: str, display: bool) -> str:
    root = tree(latex, display)
    for node in list(root.iter()):
        _repair(node)
    _repair_wide_marks(root)
    pieces = _pieces(root) if is_long(root) and not display else [root]
    return "".join(tostring(each, encoding="unicode", short_empty_elements=False) for each in pieces)


def _repair(node: Element) -> None:
    if node.tag == "menclose":
        _restyle(node, f"border:{_RULE};padding:0.25em")
        node.set("displaystyle", "true")
    elif node.tag in ("mover", "munder") and node.attrib:
        _repair_accent(node)
    # Chromium makes a bracket that may stretch as wide as its largest size.
    elif is_fenced(node) and not any(map(_is_tall, node.iter())):
        for fence in node.findall("mo"):
            fence.set("stretchy", "false")
    elif node.get("minsize") == "1.2em":
        left, right = spaces(node)
        node.attrib = {"stretchy": "false", "lspace": left, "rspace": right, "style": "scale:1.1 1.25"}


def _repair_wide_marks(root: Element) -> None:
    """Chromium paints a widened sign only near its middle, unless something else reaches as far."""
    for mark in (child for node in root.iter() if node.tag.startswith(("mover", "munder")) for child in node):
        if mark.text in _WIDENING and mark.get("stretchy") != "false":
            mark.set("style", "box-shadow:0 0 0 30em transparent")


def _is_tall(node: Element) -> bool:
    stacked = node.tag in ("mfrac", "mtable", "msqrt", "mroot", "munder", "menclose")
    return stacked or node.text in LARGE or "minsize" in node.attrib


def _restyle(node: Element, style: str) -> None:
    node.tag, node.attrib = "mrow", {"style": style}


def _repair_accent(node: Element) -> None:
    base, mark = node
    if mark.text == "\u0332":  # Chromium does not stretch this line
        side = "top" if node.tag == "mover" else "bottom"
        _restyle(node, f"border-{side}:{_RULE};padding-{side}:0.12em")
        node.remove(mark)
    elif mark.text in ACCENTS and mark.get("stretchy") != "true" and mark.text != "→":
        # With accent="true" the mark touches the letter, and the bar of a mean cannot be seen.
        node.attrib.clear()
        size = 0.65 if mark.text == "\u20d7" else 1
        mark.text = mark.text.replace("\u20d7", "→")
        style = f"math-depth:inherit;font-size:{size}em"
        mark.attrib = {"stretchy": "false", "style": f"{style};translate:{_skew(base) / 2}em"}


def _skew(base: Element) -> float:
    if base.tag != "mi" or len(base.text or "") != 1 or base.attrib:
        return 0
    letter = base.text or ""
    upright = "MATHEMATICAL" in (name := unicodedata.name(letter, "")) and "ITALIC" not in name
    return 0 if upright else _SKEW.get(letter, 0.2 if letter.isupper() else 0.1)


def _pieces(root: Element) -> list[Element]:
    """Split a formula after its operators: browsers break lines between formulas, never inside one."""
    pieces = [Element("math")]
    for node in root:
        pieces[-1].append(node)
        if node.tag == "mo" and node.text in _BREAK_AFTER and len(pieces[-1]) > 1:
            left, right = spaces(node)
            if right != "0":
                node.attrib.update(lspace=left, rspace=right)
                pieces.append(Element("math"))
    return [piece for piece in pieces if len(piece)]
