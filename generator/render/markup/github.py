"""Markdown as GitHub reads it.

GitHub finds formulas only after it has applied Markdown's escapes and emphasis to them, and only
between spaces. A formula that would suffer is written in GitHub's protected form, $`…`$.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

from blattwerk.generator.render.markup.maths import accepted
from blattwerk.generator.render.markup.parser import GUARDED_DOLLAR, Node, parse, parse_inline

_SPECIAL = re.compile(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|(?<!\S)#|!$")
_LINE_START = re.compile(r"^(?:[-+=]|\d+[.)](?!\S))")
_FRAGILE = re.compile(r"\\[^A-Za-z ]|[*`~&]|(?<![A-Za-z0-9])_|\][(\[]| $")
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_OPERATOR = re.compile(r"\\operatorname(\*?) ?\{((?:[^{}]|\{[^{}]*\})*)\}")
_SIGN = re.compile(r"\\text[a-z]* ?\{[^{}]*\}|\\.|[<>|]")
_SPARE_SPACE = re.compile(r"(\\(?:nolimits|[lg]t|[vV]ert)) (?![A-Za-z])")
_SIGNS = {"<": r"\lt ", ">": r"\gt ", "|": r"\vert ", r"\|": r"\Vert "}


@lru_cache(maxsize=256)
def escape_markdown(text: str) -> str:
    """Put plain text on one line, escaped so that it stays text on GitHub and in Jupyter."""
    line = re.sub(r"\s*[\r\n]\s*", " ", text).strip(" \t")
    return _guard_start(_escape(line, guard_dollars=line.count("$") > 1))


@lru_cache(maxsize=2048)
def to_github(markdown: str) -> str:
    return _blocks(parse(markdown), nested=False)


@lru_cache(maxsize=2048)
def to_inline_github(markdown: str) -> str:
    return _inline(parse_inline(markdown))


@lru_cache(maxsize=2048)
def _escape(text: str, guard_dollars: bool) -> str:
    def escaped(match: re.Match[str]) -> str:
        if match[0] == "$" and guard_dollars:
            return GUARDED_DOLLAR
        return _ENTITIES.get(match[0], f"\\{match[0]}")

    return _SPECIAL.sub(escaped, text)


def _guard_start(line: str) -> str:
    return _LINE_START.sub(lambda m: f"{m[0][:-1]}\\{m[0][-1]}", line)


@lru_cache(maxsize=2048)
def _formula(latex: str, in_table: bool = False) -> str:
    """Rewrite what GitHub would break: \\operatorname, < and >, and a bar inside a table."""
    latex = _OPERATOR.sub(
        lambda m: rf"\mathop{{\mathrm{{{m[2]}}}}}" + ("" if m[1] else r"\nolimits "), accepted(latex)
    )
    latex = _SIGN.sub(lambda m: m[0] if "|" in m[0] and not in_table else _SIGNS.get(m[0], m[0]), latex)
    latex = _SPARE_SPACE.sub(lambda m: m[1], latex)
    return latex.replace("|", r"\|") if in_table else latex


def _blocks(nodes: Sequence[Node], nested: bool) -> str:
    return "\n\n".join(_block(node, nested) for node in nodes)


@lru_cache(maxsize=2048)
def _block(node: Node, nested: bool) -> str:
    match node.kind:
        case "paragraph":
            return _paragraph(node, nested)
        case "display" if nested:  # GitHub sets no maths blocks inside lists
            return _inline([node])
        case "display":
            latex = _formula(node.text)
            return f"```math\n{latex}\n```" if _FRAGILE.search(latex) else f"$${latex}$$"
        case "heading":
            return f"#### {_inline(node.children)}"
        case "code_block":
            fence = backticks(node.text, 3)
            return f"{fence}{node.detail}\n{node.text.rstrip()}\n{fence}"
        case "blockquote":
            return "> " + _blocks(node.children, True).replace("\n", "\n> ")
        case "bullet_list" | "ordered_list":
            return _list(node)
        case "table":
            return _table(node)
    return "***"


def _paragraph(node: Node, nested: bool) -> str:
    """Write a paragraph, with each displayed formula in it as a block of its own."""
    runs = (list(run) for _, run in groupby(node.children, lambda child: child.kind == "display"))
    parts = (
        _blocks(run, nested) if run[0].kind == "display" else _guard_start(_inline(run).strip())
        for run in runs
    )
    return "\n\n".join(filter(None, parts))


def _table(table: Node) -> str:
    rules = {"left": "---", "center": ":-:", "right": "--:"}
    rows = [[_inline(cell.children, True) for cell in row.children] for row in table.children]
    rows.insert(1, [rules[cell.detail] for cell in table.children[0].children])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _list(node: Node) -> str:
    items = []
    for number, item in enumerate(node.children, int(node.detail or 0)):
        marker = f"{number}. " if node.kind == "ordered_list" else "- "
        items.append(marker + re.sub(r"\n(?=.)", "\n" + " " * len(marker), _blocks(item.children, True)))
    return "\n".join(items)


def _inline(nodes: Sequence[Node], in_table: bool = False) -> str:
    parts = [_span(node, in_table) for node in nodes]
    for i, node in enumerate(nodes):
        if node.kind in ("maths", "display"):
            before, after = parts[i - 1][-1:] if i else " ", "".join(parts[i + 1 : i + 2])[:1]
            if _FRAGILE.search(parts[i]) or before != " " or after not in " .,:;?!)":
                parts[i] = f"`{parts[i]}`"
            parts[i] = f"${parts[i]}$"
    return "".join(parts)


def _span(node: Node, in_table: bool) -> str:
    match node.kind:
        case "text":
            return _escape(node.text, guard_dollars=True)
        case "maths":
            return _formula(node.text, in_table)
        case "display":
            return rf"\displaystyle {_formula(node.text, in_table)}"
        case "code":
            ticks = backticks(node.text, 1)
            text = f" {node.text} " if "`" in node.text else node.text
            return ticks + (text.replace("|", r"\|") if in_table else text) + ticks
        case "em":
            return _emphasis(node, in_table)
        case "strong":
            return f"**{_inline(node.children, in_table)}**"
        case "link":
            target = node.detail.replace("(", "%28").replace(")", "%29")
            return f"[{_inline(node.children, in_table)}]({target})"
        case "image" | "inline_image":
            return f"![{escape_markdown(node.text)}]({node.detail})"
        case "hardbreak":
            return "<br>"
    return " "


def _emphasis(node: Node, in_table: bool) -> str:
    """Write italics around the formulas in them, since GitHub sets no formula inside italics."""
    runs = (list(run) for _, run in groupby(node.children, lambda child: child.kind == "maths"))
    return "".join(
        f"$`{_formula(''.join(child.text for child in run), in_table)}`$"
        if run[0].kind == "maths"
        else re.sub(r"\S(.*\S)?", r"*\g<0>*", _inline(run, in_table))
        for run in runs
    )


def backticks(text: str, least: int) -> str:
    """A fence that is longer than any run of backticks in the text."""
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
