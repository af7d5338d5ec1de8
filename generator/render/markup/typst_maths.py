"""MathML as Typst maths. A node, attribute or style that is not known here is refused.

math-core has already applied TeX's spacing rules, so every space is written out and Typst's own
rules are switched off. Characters are written as escapes: none can be taken for Typst's syntax.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from xml.etree.ElementTree import Element

from blattwerk.generator.render.markup.maths import is_long, refusal, tree
from blattwerk.generator.render.markup.operators import ACCENTS, LARGE, is_fenced, spaces
from blattwerk.generator.render.markup.widths import SHORTEST_LINE, formula_width

_SCRIPTS = {"msub": "b", "msup": "t", "msubsup": "bt", "munder": "b", "mover": "t", "munderover": "bt"}
_ATTRIBUTES = {
    "math": {"display"},
    "mi": {"mathvariant"},
    "mo": {"lspace", "rspace", "stretchy", "form", "symmetric", "minsize", "maxsize", "movablelimits"},
    "mrow": {"displaystyle", "scriptlevel"},
    "mfrac": {"displaystyle", "linethickness"},
    "mspace": {"width", "margin-left"},
    "mpadded": {"padding-left", "padding-right"},
    "mover": {"accent"},
    "munder": {"accentunder"},
    "menclose": {"notation"},
    "mtable": {"displaystyle", "scriptlevel", "border-left", "border-top", "border-bottom"},
    "mtd": {"text-align", "justify-items", "padding-left", "padding-right", "border-right", "border-top"},
}
_MAY_BREAK = "may-break"  # our own attribute, on the operators of a long inline formula
_INVISIBLE = "\u2061\u2062\u2063\ufe00"
_STRETCHED = {("mover", "\u0332"): "overline", ("munder", "\u0332"): "underline"}
_STRETCHED |= {("mover", "⏞"): "overbrace", ("munder", "⏟"): "underbrace"}
_NAMED_SPACES = {"0": "", "0.1667em": "thin ", "0.2222em": "med ", "0.2778em": "thick "}
_COMMON_OPERATORS = frozenset("+−⋅·×=≈<>≤≥")
_NUMBER = re.compile("[0-9.,]+")
_DECLARATION = re.compile(r"([\w-]+): ?([^;]+)")
_CONTROL = re.compile(r"[\0-\x1f]")


class _UnknownError(Exception):
    pass


@lru_cache(maxsize=4096)
def typst_maths(latex: str, display: bool) -> str:
    """A formula as Typst markup. One that may be too wide for the page calls the style's `fitted`."""
    root = tree(latex, display)
    has_table = root.find(".//mtable") is not None
    may_break = not display and (has_table or is_long(root))
    try:
        _prepare(root, may_break)
        body = _row(list(root))
    except _UnknownError as error:
        raise refusal(latex, f"the PDF has no counterpart for its MathML {error}.") from None
    if display:
        code = f"$ {body} $"
    elif has_table:
        # Typst lets a formula stick out of its line by most of the leading, so matrices would touch.
        code = f'{{set text(top-edge:"bounds",bottom-edge:"bounds");${body}$}}'
    else:
        has_spaces = " " in body or "#h(" in body  # at which a line might break
        code = f"box(${body}$)" if has_spaces and not may_break else f"${body}$"
    # Typst remembers what `eval` made of a string, and no name of a course's style can reach into it.
    formula = f"eval({string(code)})"
    if display and (width := formula_width(root)) > SHORTEST_LINE:
        return with_room(width, f"(if is-tight {{ fitted }} else {{ it => it }})({formula})")
    return f"#{formula};"


def with_room(width: float, code: str) -> str:
    """Wrap Typst code in a block, and set `is-tight` for it: whether the line is under `width` em."""
    is_tight = f"room.width < {width:.1f}em.to-absolute()"
    return f"#block(width: 100%, layout(room => {{ let is-tight = {is_tight}; {code} }}));"


def _prepare(root: Element, may_break: bool) -> None:
    """Turn styles into attributes, and refuse those that are not known."""
    for node in root.iter():
        if node.keys():
            node.attrib.update(_DECLARATION.findall(node.attrib.pop("style", "")))
            if unknown := node.attrib.keys() - _ATTRIBUTES.get(node.tag, ()):
                raise _UnknownError(f"<{node.tag} {min(unknown)}>")
        if may_break and node.tag == "mo":
            node.set(_MAY_BREAK, "true")


def string(text: str) -> str:
    """A Typst string literal."""
    text = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return f'"{text if text.isprintable() else _CONTROL.sub(lambda m: _escapes(m[0]), text)}"'


@lru_cache(maxsize=1024)
def _escapes(text: str) -> str:
    return "".join(f"\\{c}" if " " < c <= "~" else f"\\u{{{ord(c):x}}}" for c in text if c not in _INVISIBLE)


@lru_cache(maxsize=1024)
def _characters(text: str) -> str:
    """Characters around which Typst puts no space of its own."""
    return "".join(
        _escapes(c)
        if c.isalnum() or c in LARGE or c in _INVISIBLE or c in "()[]"
        else f'class("normal",{_escapes(c)})'
        for c in text
    )


def _space(width: str) -> str:
    return _NAMED_SPACES.get(width, f"#h({width});")


def _core(node: Element) -> Element:
    """Find the base under any scripts, since a sum with its limits is spaced like the bare sum."""
    return _core(node[0]) if node.tag in _SCRIPTS else node


def _row(nodes: Sequence[Element]) -> str:
    parts = [_spaced(node, node is nodes[0]) if _core(node).tag == "mo" else _node(node) for node in nodes]
    return "".join(parts) or '""'


def _spaced(node: Element, is_first: bool) -> str:
    """Write an operator, with its scripts and the spaces around it."""
    core = _core(node)
    left, right = spaces(core, is_first)
    is_infix = "0" not in (left, right) and core.text not in LARGE
    if node.get("stretchy") == "true" and "minsize" not in node.attrib:
        written = f'class("normal",mid({_escapes(node.text or "")}))'
    elif is_infix and node.text in _COMMON_OPERATORS:
        written = _escapes(node.text)  # A written space overrules its class, and this is quicker to set.
    else:
        written = _node(node)
    if is_infix and node.get(_MAY_BREAK):
        written = f'class("relation",{written})'  # a line may break after a relation
    if core.text in LARGE:  # these keep their class for their size; only a written space overrules it
        left, right = (f"{side}pt" if side == "0" else side for side in (left, right))
    return _space(left) + written + _space(right)


def _fenced(row: Element) -> str:
    first, *inner, last = row
    opening, closing = (
        f'class("{side}",{_escapes(fence.text or "") or "#box()"})'
        for side, fence in (("opening", first), ("closing", last))
    )
    return f"{_space(spaces(first)[0])}lr({opening}{_row(inner)}{closing}){_space(spaces(last)[1])}"


def _framed(frame: str, body: str) -> str:
    # Typst lets a formula stick out of its box by most of the leading.
    return f"#box({frame},{{set par(leading:0pt);${body}$}});"


def _sized(node: Element, body: str) -> str:
    size = {"true": "display", "false": "inline"}.get(node.get("displaystyle", ""))
    return f"{size}({body})" if size else body


def _node(node: Element) -> str:
    match node.tag:
        case "mi" | "mn" | "mo":
            return _token(node)
        case "mtext":
            return f"#[{_text(node)}];"
        case "mover" | "munder" if node.attrib:
            return _accented(node)
        case "mtable":
            return _table(node)
        case "mfrac":
            return _fraction(node)
        case tag if tag in _SCRIPTS:
            return _scripted(node)
    return _layout(node)


def _token(node: Element) -> str:
    """Write an identifier, a number or an operator."""
    text = node.text or ""
    match node.tag:
        case "mi" if node.get("mathvariant") == "normal" or len(text.rstrip(_INVISIBLE)) > 1:
            return f"upright({_characters(text)})"
        case "mo" if any(map(str.isalpha, text)):  # sin and Var, inside an environment
            return f"upright({_characters(text)})"
        case "mo" if "minsize" in node.attrib:  # Typst lets a bracket fall 0.1em short
            size = f"{node.get('minsize')}+0.09em"
            return f'class("normal",lr(class("opening",{_escapes(text)}),size:#({size})))'
        case "mn" if _NUMBER.fullmatch(text):
            return text.replace(",", _characters(",")).replace(".", _characters("."))
    return _characters(text)


def _fraction(node: Element) -> str:
    above, below = _node(node[0]), _node(node[1])
    is_binomial = "linethickness" in node.attrib
    return _sized(node, f"mat(delim:#none,{above};{below})" if is_binomial else f"frac({above},{below})")


def _layout(node: Element) -> str:
    """Write a space, a group, a root or a frame."""
    match node.tag:
        case "mspace":
            return _space(node.get("width") or node.get("margin-left") or "0")
        case "mpadded":
            left, right = (_space(node.get(f"padding-{side}", "0")) for side in ("left", "right"))
            return left + _row(list(node)) + right
        case "mrow" if is_fenced(node):
            return _sized(node, _fenced(node))
        case "mrow":
            return _sized(node, _row([child for child in node if child.tag != "mspace" or child.attrib]))
        case "msqrt":
            return f"sqrt({_row(list(node))})"
        case "mroot":
            return f"root({_node(node[1])},{_node(node[0])})"
        case "menclose" if node.get("notation") == "box":
            return _framed("stroke:0.4pt,inset:3pt", f"display({_row(list(node))})")
    raise _UnknownError(f"<{node.tag}>")


def _text(node: Element) -> str:
    fonts = {"b": "weight:700", "i": 'style:"italic"', "code": 'font:"DejaVu Sans Mono",size:0.85em'}
    parts = [f"#{string(node.text or '')};"]
    for child in node:
        if child.tag not in fonts:
            raise _UnknownError(f"<{child.tag}>")
        font = "" if child.tag == "code" else 'font:"New Computer Modern",'
        parts.append(f"#box(text({font}{fonts[child.tag]})[{_text(child)}])#{string(child.tail or '')};")
    return "".join(parts)


def _accented(node: Element) -> str:
    base, mark = _node(node[0]), node[1].text or ""
    if function := _STRETCHED.get((node.tag, mark)):
        return f"{function}({base})"
    if node.tag == "munder" or mark not in ACCENTS:
        raise _UnknownError(f"accent {mark}")
    wide = node[1].get("stretchy") == "true" or mark == "→"
    size = "(100%+0.4em)" if wide else "0%"
    return f"accent({base},{_escapes(ACCENTS[mark])},size:#{size},dotless:#false)"


def _scripted(node: Element) -> str:
    base, *scripts = node
    written = _node(base)
    if node.tag.startswith("ms"):
        written = f"scripts({written})" if _core(base).tag == "mo" else written
    elif base.text in LARGE and base.text not in "∫∮∬∭" and base.get("movablelimits") != "false":
        written = f"limits({written},inline:#false)"
    elif base.text in ("→", "←") and base.get("stretchy") != "false":
        written = f"limits(stretch({_escapes(base.text)}))"
    else:
        written = f"limits({written})"
    places = (f"{place}:{_node(script)}" for place, script in zip(_SCRIPTS[node.tag], scripts, strict=True))
    return f"attach({written},{','.join(places)})"


def _table(table: Element) -> str:
    width = max(map(len, table), default=0)
    ruled = any(key.startswith("border") for node in table.iter() for key in node.attrib)
    rows = (
        ",".join(
            [
                *(_cell(table, row[i], i > 0, i < width - 1, ruled) for i in range(len(row))),
                *['""'] * (width - len(row)),
            ]
        )
        for row in table
    )
    lines = _rules(table)
    # TeX opens up the rows of aligned and cases.
    roomy = table.get("displaystyle") == "true" or table.find(".//mtd[@padding-left='1em']") is not None
    gap = "0.55em" if roomy or table.find(".//mfrac") is not None else "0.25em"
    body = f"mat(delim:#none,column-gap:#0pt,row-gap:#{gap},augment:#({lines},stroke:0.4pt),{';'.join(rows)})"
    edges = "".join(f"{side}:0.4pt," for side in ("top", "bottom") if f"border-{side}" in table.attrib)
    return _framed(f"stroke:({edges}),outset:(y:2pt)", body) if edges else body


def _rules(table: Element) -> str:
    """List the lines between rows and columns, as the `augment` of a Typst matrix takes them."""
    across = {i for i, row in enumerate(table) if len(row) and "border-top" in row[0].attrib}
    down = {i for row in table for i, cell in enumerate(row, 1) if "border-right" in cell.attrib}
    down |= {0} if "border-left" in table.attrib else set()
    return ",".join(
        f"{name}:({''.join(f'{i},' for i in sorted(places))})"
        for name, places in (("hline", across), ("vline", down))
    )


def _cell(table: Element, cell: Element, follows: bool, precedes: bool, ruled: bool) -> str:
    left = cell.get("padding-left", "0.5em" if follows or ruled else "0")
    right = cell.get("padding-right", "0.5em" if precedes or ruled else "0")
    body = _space(left) + _sized(table, _row(list(cell))) + _space(right)
    return {"left": f"&{body}", "right": f"{body}&"}.get(cell.get("text-align", ""), body)
