"""Typst's own measure is the judge of the estimates."""

import json
from io import BytesIO

import numpy as np
import pytest
import typst
from PIL import Image

from blattwerk.generator.course.templates import Templates
from blattwerk.generator.render.document import Document
from blattwerk.generator.render.markup.maths import tree
from blattwerk.generator.render.markup.parser import parse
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


def style():
    return Templates().render("style.typ.j2", document=Document("de", "", "", "", "", "", "", ()))


def widths(sources):
    """In em, with no end to the line."""
    measured = "".join(f"measure([{each}]).width / 11pt," for each in sources)
    source = f"{style()}\n#context [#metadata(({measured}))<widths>]".replace("width: 100%, ", "")
    return json.loads(typst.Compiler(source.encode()).query("<widths>", field="value", one=True))


def test_an_estimate_is_never_too_narrow_and_seldom_far_too_wide():
    estimates = [formula_width(tree(latex, True)) for latex in FORMULAS]
    estimates += [table_width(parse(table)[0]) for table in TABLES]
    texts = [f"$${latex}$$" for latex in FORMULAS] + TABLES
    for text, estimate, width in zip(texts, estimates, widths(map(to_typst, texts)), strict=True):
        assert width <= estimate <= 1.6 * width, text


@pytest.mark.parametrize(("paper", "millimetres"), [("a4", 210), ("a5", 148)])
def test_no_formula_or_table_reaches_into_the_margin(paper, millimetres):
    texts = [f"$${' + '.join([term] * n)}$$" for term in ("1", "12{,}5") for n in range(2, 40, 2)]
    texts += ["|" + " $-1{,}25$ |" * count + "\n|" + "-|" * count for count in range(2, 30, 2)]
    source = f'{style()}#set page(paper: "{paper}", height: auto)\n' + to_typst("\n\n".join(texts))
    png = typst.compile(source.encode(), format="png", ppi=50.8)  # two pixels a millimetre
    columns = np.flatnonzero((np.asarray(Image.open(BytesIO(png)).convert("L")) < 200).any(axis=0))
    assert columns[[0, -1]] / 2 == pytest.approx([24, millimetres - 24], abs=1)
