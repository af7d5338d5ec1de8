"""Shows a tree in the student's own order, with the brackets that say how it was read."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import zip_longest

import sympy

from blattwerk.reader.language import case_words, decimal_mark, separator
from blattwerk.reader.tree import OPERATORS, Name, Node, Numeral, Operation, operands, ungrouped
from blattwerk.reader.units.tokens import Unit

_SUM, _PRODUCT, _POWER, _ATOM = range(4)
_RANKS = {"add": _SUM, "neg": _SUM, "mul": _PRODUCT, "div": _PRODUCT, "pow": _POWER, "factorial": _POWER}
_RANKS["mixed"] = _SUM  # 1 h 30 min
_CONDITIONS = {sign: (sign, sign) for sign in "=<>"} | {"and": ("∧", r"\land"), "or": ("∨", r"\lor")}
_CONDITIONS |= {"≠": ("≠", r"\neq"), "≤": ("≤", r"\leq"), "≥": ("≥", r"\geq")}
_CALCULUS = {  # by name and number of bounds, as text and as LaTeX; {0} is the variable
    ("sum", 2): ("Σ_({0}={1})^({2}) {body}", r"\sum_{{{0}={1}}}^{{{2}}} {body}"),
    ("product", 2): ("Π_({0}={1})^({2}) {body}", r"\prod_{{{0}={1}}}^{{{2}}} {body}"),
    ("limit", 1): ("lim_({0}→{1}) {body}", r"\lim_{{{0} \to {1}}} {body}"),
    ("derivative", 0): ("d/d{0} {body}", r"\frac{{d}}{{d{0}}} {body}"),
    ("prime", 0): ("{body}'", "{body}'"),
    ("integral", 0): ("∫ {body} d{0}", r"\int {body} \,d{0}"),
    ("integral", 2): ("∫_({1})^({2}) {body} d{0}", r"\int_{{{1}}}^{{{2}}} {body} \,d{0}"),
    ("at", 1): ("[{bare}]_({0}={1})", r"\left[{bare}\right]_{{{0}={1}}}"),
    ("at", 2): ("[{bare}]_({1})^({2})", r"\left[{bare}\right]_{{{1}}}^{{{2}}}"),
}
_LATEX = {
    "div": r"\frac{#1}{#2}",
    "sqrt": r"\sqrt{#1}",
    "root": r"\sqrt[#2]{#1}",
    "logb": r"\log_{#2}\left(#1\right)",
    "binomial": r"\binom{#1}{#2}",
    "abs": r"\left|#1\right|",
    "floor": r"\left\lfloor #1\right\rfloor",
    "ceiling": r"\left\lceil #1\right\rceil",
}


def text(tree: Node, language: str) -> str:
    if operands(tree, "cases"):
        return "; ".join(
            f"{value} {word} {when}".rstrip() for value, word, when in _cases(tree, language, text)
        )
    shown = re.sub(r"^\((-[0-9.]+)\)/", r"\1/", _show(tree, _SUM, tex=False))  # -10/3 needs no brackets
    return shown.translate({ord("."): decimal_mark(language), ord(";"): separator(language)})


def latex(tree: Node, language: str) -> str:
    if operands(tree, "cases"):
        rows = (rf"{value} & \text{{{word} }} {when}" for value, word, when in _cases(tree, language, latex))
        return r"\begin{cases} " + r" \\ ".join(rows) + r" \end{cases}"
    shown = _show(tree, _SUM, tex=True)
    return shown.translate(
        {ord("."): decimal_mark(language).replace(",", "{,}"), ord(";"): separator(language)}
    )


def _cases(tree: Node, language: str, show: Callable[[Node, str], str]) -> Iterator[tuple[str, str, str]]:
    """Each case's value, its word and its condition."""
    found, (when, otherwise) = operands(tree, "cases"), case_words(language)
    for value, condition in zip_longest(found[::2], found[1::2]):
        yield (
            show(value, language),
            when if condition else otherwise,
            show(condition, language) if condition else "",
        )


def _condition(node: Operation, tex: bool) -> str:
    shown = [_show(each, _SUM, tex) for each in node.operands]
    shown = [f"({s})" if operands(o, "and", "or") else s for s, o in zip(shown, node.operands, strict=True)]
    return f" {_CONDITIONS[node.name][tex]} ".join(shown)


def unit(text: str) -> str:
    """A unit as upright LaTeX. Its grammar admits letters, digits and operators only."""
    text = re.sub(r"\^\s*(?:[({]\s*([-+]?[0-9])\s*[)}]|([-+]?[0-9]))", r"^{\1\2}", text)
    for sign, command in (
        ("*", r"\cdot "),
        ("°", r"{}^{\circ}"),
        ("%", r"\%"),
        ("μ", r"\mu "),
        ("Ω", r"\Omega "),
    ):
        text = text.replace(sign, command)
    text = re.sub("[^\x00-\x7f]+", r"\\text{\g<0>}", re.sub(r"(?<=[\w}]) +(?=\w)", r"\\,", text))
    return rf"\mathrm{{{text}}}"


def _show(node: Node, rank: int, tex: bool) -> str:
    """Print a node, in brackets if it binds less tightly than `rank`."""
    node = ungrouped(node)
    if isinstance(node, Unit):
        return unit(node.text) if tex else node.text
    if isinstance(node, Name):
        return _name(node) if tex else node.text
    if isinstance(node, Numeral):
        shown, own = node.latex if tex else node.text, _ATOM if re.fullmatch("[0-9.]+", node.text) else _SUM
        own = _PRODUCT if own == _SUM and "/" not in node.text else own
    else:
        shown, own = _operation(node, tex), _RANKS.get(node.name, _ATOM)
    if own >= rank:
        return shown
    return rf"\left({shown}\right)" if tex else f"({shown})"


def _name(node: Name) -> str:
    if node.value.is_Pow or node.value is sympy.I:
        return node.text
    return _name_latex(sympy.Symbol(node.text) if node.value.is_Symbol else node.value)


_name_latex: Callable[[sympy.Expr], str] = lru_cache(maxsize=1024)(sympy.latex)


def _operation(node: Operation, tex: bool) -> str:
    if node.name in OPERATORS and node.name != "O":
        return _calculus(node, tex)
    if node.name in _CONDITIONS:
        return _condition(node, tex)
    if tex and node.name in _LATEX:
        shown = [_show(operand, _SUM, tex) for operand in node.operands]
        return re.sub("#([12])", lambda match: shown[int(match[1]) - 1], _LATEX[node.name])
    return _operator(node, tex) if node.name in _RANKS else _function(node, tex)


def _calculus(node: Operation, tex: bool) -> str:
    """Always with brackets, which show how far the operator was taken to reach."""
    body, variable, *bounds = (_show(operand, _SUM, tex) for operand in node.operands)
    if node.name == "limit":
        bounds = [bounds[0] + {"1": "^+", "-1": "^-"}.get(bounds[1], "")]
    is_short = node.name == "prime" and isinstance(node.operands[0], Name)
    bracketed = body if is_short else rf"\left({body}\right)" if tex else f"({body})"
    return _CALCULUS[node.name, len(bounds)][tex].format(variable, *bounds, bare=body, body=bracketed)


def _operator(node: Operation, tex: bool) -> str:
    first, last = node.operands[0], node.operands[-1]
    match node.name:
        case "add":
            return _show(first, _SUM, tex) + "".join(_term(term, tex) for term in node.operands[1:])
        case "neg":
            return "-" + _show(first, _SUM if isinstance(first, Numeral) else _PRODUCT, tex)
        case "mul":
            return _show(first, _PRODUCT, tex) + "".join(_factor(f, tex) for f in node.operands[1:])
        case "mixed":
            return (r"\ " if tex else " ").join(_show(each, _PRODUCT, tex) for each in node.operands)
        case "div":
            return f"{_show(first, _PRODUCT, tex)}/{_show(last, _POWER, tex)}"
        case "pow":
            exponent = f"{{{_show(last, _SUM, tex)}}}" if tex else _show(last, _ATOM, tex)
            return f"{_show(first, _ATOM, tex)}^{exponent}"
    return _show(first, _ATOM, tex) + "!"


def _function(node: Operation, tex: bool) -> str:
    if node.name == "root":
        radicand, degree = (_show(operand, _ATOM, tex) for operand in node.operands)
        return f"({radicand}^(1/{degree}))"
    arguments = "; ".join(_show(operand, _SUM, tex) for operand in node.operands)
    name = "log" if node.name == "logb" else node.name
    return rf"\operatorname{{{name}}}\left({arguments}\right)" if tex else f"{name}({arguments})"


def _factor(node: Node, tex: bool) -> str:
    shown = _show(node, _PRODUCT, tex)
    if isinstance(node, Unit):
        return ("" if node.text == "°" else r"\," if tex else " ") + shown
    return (r" \cdot " if tex else " · ") + shown


def _term(node: Node, tex: bool) -> str:
    negated = operands(node, "neg")
    return (" - " if negated else " + ") + _show(negated[0] if negated else node, _PRODUCT, tex)
