"""Typst's own measure is the judge of the estimates."""

import json

import pytest
import typst

from blattwerk.generator.course.templates import Templates
from blattwerk.generator.render.document import Document
from blattwerk.generator.render.markup.maths import tree
from blattwerk.generator.render.markup.parsing import parse
from blattwerk.generator.render.markup.typst import to_typst
from blattwerk.generator.render.markup.widths import formula_width, table_width

pytestmark = pytest.mark.slow

FORMULAS = [
    r"\bar x = 750 + \frac{(-1) + (-7) + (-4)}{5} \approx 74{,}4",
    r"\operatorname{Var}(\hat f) = \mathbb{E}[(W - M)^2] \quad\Longleftrightarrow\quad m \ge w",
    r"\sum_{i=1}^{n} \left(\frac{a_i}{\sqrt{b + c}}\right)^2 \qquad \int_0^1 g \, \mathrm{d}t",
    r"\begin{aligned} u &= v + \frac{1}{n} \\ &\le w + x + y \end{aligned}",
    r"\begin{pmatrix} 1 & -2 \\ 30 & 4 \end{pmatrix} \begin{cases} 1 & \text{für \textbf{Wert}} \end{cases}",
    r"\Biggl( \boxed{\alpha\omega\psi} \Biggr) \underbrace{p + q}_{\text{eine lange Größe}}",
]
TABLES = [
    "| Grad | $2$ | $-14$ |\n|-|-|-|\n| **Mittlerer Wert** | $56{,}66$ | $\\frac{1}{3} + x$ |",
    "| WWW | `code` |\n|-|-|\n| Maximum | a, b |",
]


def widths(sources, fitted):
    """In em, in the built-in style."""
    style = Templates().render("style.typ.j2", document=Document("de", "", "", "", "", "", "", ()))
    style = style.replace("#let ruled", f"#let fitted(body) = {fitted}\n#let ruled").replace(
        "width: 100%, ", ""
    )
    measured = "".join(f"measure([{each.replace('width: 100%, ', '')}]).width / 11pt," for each in sources)
    compiler = typst.Compiler(f"{style}\n#context [#metadata(({measured}))<widths>]".encode())
    return json.loads(compiler.query("<widths>", field="value", one=True))


def test_an_estimate_is_never_too_narrow_and_seldom_far_too_wide():
    estimates = [formula_width(tree(latex, True)) for latex in FORMULAS]
    estimates += [table_width(parse(table)[0]) for table in TABLES]
    texts = [f"$${latex}$$" for latex in FORMULAS] + TABLES
    for text, estimate, width in zip(texts, estimates, widths(map(to_typst, texts), "body"), strict=True):
        assert width <= estimate <= 1.6 * width, text


def test_whatever_is_wider_than_a_solutions_line_is_fitted():
    texts = [
        f"$${' + '.join([term] * count)}$$" for term in ("1", r"\frac{10}{3}") for count in range(2, 40, 3)
    ]
    texts += ["|" + " $-1{,}25$ |" * count + "\n|" + "-|" * count for count in range(2, 30, 3)]
    sources = list(map(to_typst, texts))
    assert max(widths(sources, "body")) > 80
    assert 25 < max(widths(sources, "none")) < 39
