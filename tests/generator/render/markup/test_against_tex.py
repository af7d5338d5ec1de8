"""pdflatex is the judge of how a formula looks. It shares no code with the PDF and HTML writers."""

import re
import shutil
import subprocess
import unicodedata
from base64 import b64decode
from html import unescape
from io import BytesIO

import numpy as np
import pytest
import typst
from fontTools.ttLib import TTFont
from PIL import Image
from pypdf import PdfReader

from blattwerk.generator.course.templates import Templates
from blattwerk.generator.render.markup import check_markdown, mathml, page_style
from blattwerk.generator.render.markup.latex_commands import ENVIRONMENTS, STRUCTURES, SYMBOLS
from blattwerk.generator.render.markup.typst_maths import typst_maths

FORMULAS = [
    r"m = 12{,}75 \approx 3;\ 5;\ 8",
    r"\mathbb P\bigl[(\bar u - \hat v_n)^2 \le \operatorname{Cov}(u, v)\bigr]",
    r"\underbrace{p + q}_{\text{Größe}} := r \overset{!}{=} \underset{t}{\max}",
    r"\begin{aligned} u &= v + \frac{1}{n} \\ &\le w \end{aligned}",
    r"g(t) = \begin{cases} t^2 & \text{für } t < 0 \\ -t & \text{sonst} \end{cases}",
    r"\begin{pmatrix} 1 & -2 \\ 30 & 4 \end{pmatrix} \begin{bmatrix} a \\ b \\ c \end{bmatrix}",
    r"\begin{array}{l|r} a & 100 \\ \hline bcd & 2 \end{array}",
    r"\|w\|_2^2 + \left\| \frac{a}{b} \right\| + |c|",
    r"\sqrt[3]{a + b} \cdot \sqrt{\frac{c}{d}}",
    r"\sum_{i=1}^{n} a_i + \prod_{j} b_j",
    r"\int_0^1 g'(t) \, \mathrm{d}t + \lim_{n \to \infty} a_n",
    r"\binom{n}{k} p^k + \dfrac{1}{2} + \tfrac{3}{4}",
    r"\left\{ x \middle| \frac{x}{2} \in \mathbb{N} \right\} \Bigl( \biggl[ y \biggr] \Bigr)",
    r"\overline{a + b} + \underline{cd} + \vec v + \widehat{xy} + \boxed{z = 1}",
    r"\mathbf{X}^\top \boldsymbol\beta \sim \mathcal N(\mu, \Sigma), \quad 1, \dots, n",
]
CASES = [(latex, display) for latex in FORMULAS for display in (False, True)]
LONG_BRACE = r"\underbrace{a + b + c + d + e + g + h + k + m + n}_{x}"
PPI = 144
EM = 10 / 72 * PPI

MORE = r"""
\mathfrak{g}\mathit{ab}\mathsf{A}\mathtt{b}\textrm{a}\textbf{b}\textit{c}\texttt{d}\mathbin{x}\mathrel{R}\mathord{+}
\overbrace{a}^b\tilde a\dot a\ddot a\check a\breve a\acute a\grave a
\overrightarrow{AB}\stackrel{a}{=}\not\equiv\bmod\pmod{n}
\xrightarrow{a}\xleftarrow[b]{a}\dbinom12\tbinom12\sum\limits_a\sum\nolimits_a{\displaystyle a}{\textstyle a}
\big|\Big|\bigg|\Bigg|\Biggl(\Biggr)\bigm|\Bigm|\qquad\ldots\implies\impliedby\iff\%\&\#\_\$\:\;\!
\begin{gathered}a\end{gathered}\begin{matrix}a\end{matrix}\begin{Bmatrix}a\end{Bmatrix}
\begin{vmatrix}a\end{vmatrix}\begin{Vmatrix}a\end{Vmatrix}
""".strip().splitlines()
EVERYTHING = [*FORMULAS, *MORE, *(rf"\{name}" for name in SYMBOLS + STRUCTURES[STRUCTURES.index("arccos") :])]


def tex_file(folder, pages):
    path = folder / "formulas.tex"
    path.write_text(
        r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{lmodern,amsmath,amssymb}"
        r"\usepackage[paperwidth=12cm,paperheight=4cm,margin=1cm]{geometry}\pagestyle{empty}"
        r"\begin{document}" + "\n\\newpage\n".join(pages) + r"\end{document}",
        encoding="utf-8",
    )
    return path


def ink(png):
    return np.asarray(Image.open(png).convert("L")) < 200


def extent(png):
    """Width and height of the ink, in em."""
    rows, columns = np.nonzero(ink(png))
    return np.array([np.ptp(columns), np.ptp(rows)]) / EM


@pytest.fixture(scope="module")
def extents_in_tex(pdflatex, tmp_path_factory):
    if not shutil.which("pdftoppm"):
        pytest.skip("needs pdftoppm (poppler) to look at a PDF")
    folder = tmp_path_factory.mktemp("tex")
    pdf = pdflatex(tex_file(folder, ["$" + r"\displaystyle " * display + f"{f}$" for f, display in CASES]))
    subprocess.run(["pdftoppm", "-r", str(PPI), "-png", pdf, folder / "page"], check=True)
    return [extent(png) for png in sorted(folder.glob("page*.png"))]


def test_formulas_in_the_pdf_take_the_room_they_take_in_tex(extents_in_tex):
    compiler = typst.Compiler(ignore_system_fonts=True)
    page = '#set page(width: 12cm, height: 4cm, margin: 1cm)\n#set text(10pt, font: "New Computer Modern")\n'
    for case, expected in zip(CASES, extents_in_tex, strict=True):
        png = compiler.compile((page + typst_maths(*case)).encode(), format="png", ppi=PPI)
        width, height = extent(BytesIO(png))
        assert width == pytest.approx(expected[0], rel=0.1), case
        assert height == pytest.approx(expected[1], abs=0.65), case  # brackets grow in steps of 0.6 em


def show(browser, body, size):
    page = browser.new_page()
    style = f"{page_style(Templates(), body)} math {{ font-size: {size}px }} div {{ padding: 30px }}"
    page.set_content(f"<!DOCTYPE html><style>{style}</style>{body}")
    page.evaluate("document.fonts.ready")
    return [BytesIO(each.screenshot()) for each in page.query_selector_all("div")]


def test_formulas_in_the_browser_take_the_room_they_take_in_tex(extents_in_tex, browser):
    pictures = show(browser, "".join(f"<div>{mathml(*case)}</div>" for case in CASES), EM)
    for case, png, expected in zip(CASES, pictures, extents_in_tex, strict=True):
        assert extent(png) == pytest.approx(expected, rel=0.2, abs=0.4), case


def test_an_accent_does_not_touch_its_letter_in_the_browser(browser):
    formulas = [r"\bar f", r"\bar x", r"\hat f", r"\bar Y", r"\vec v", r"\overline{f}"]
    pictures = show(browser, "".join(f"<div>{mathml(latex)}</div>" for latex in formulas), 40)
    for latex, png in zip(formulas, pictures, strict=True):
        assert np.diff(np.flatnonzero(ink(png).any(axis=1))).max() > 2, latex


def test_a_long_brace_spans_all_of_its_term_in_the_browser(browser):
    (png,) = show(browser, f"<div>{mathml(LONG_BRACE, display=True)}</div>", 30)
    picture = ink(png)
    assert picture.sum(axis=1).max() > 0.8 * np.ptp(np.flatnonzero(picture.any(axis=0)))


def test_names_of_functions_stay_upright_inside_environments():
    latex = r"\begin{aligned} \operatorname{E} &= \sin x \end{aligned}"
    pdf = typst.compile(typst_maths(latex, True).encode(), ignore_system_fonts=True)
    assert "".join(PdfReader(BytesIO(pdf)).pages[0].extract_text().split()) == "E=sin𝑥"


def test_the_examples_use_every_accepted_command():
    used = set(re.findall(r"(?:\\begin\{|\\)([A-Za-z]+)", " ".join(EVERYTHING))) | {"begin"}
    assert used >= {*STRUCTURES, *ENVIRONMENTS}


def test_every_accepted_command_compiles_in_tex(pdflatex, tmp_path):
    assert pdflatex(tex_file(tmp_path, [" ".join(f"${latex}$" for latex in EVERYTHING)])).exists()


def test_every_accepted_command_has_its_glyphs_in_the_pdf():
    check_markdown(" ".join(f"${latex}$" for latex in EVERYTHING))
    source = "#set document(date: datetime(year: 2000, month: 1, day: 1))\n"
    source += " ".join(typst_maths(latex, False) for latex in EVERYTHING)
    # PDF/A makes a missing glyph an error.
    assert typst.compile(source.encode(), pdf_standards="a-2b", ignore_system_fonts=True)


def test_the_font_a_page_gets_has_every_sign_of_its_formulas():
    templates, fonts = Templates(), {}
    for latex in EVERYTHING:
        body = mathml(latex)
        style = page_style(templates, body)
        if style not in fonts:
            fonts[style] = TTFont(BytesIO(b64decode(re.search(r"base64,([^)]*)", style)[1]))).getBestCmap()
        signs = set(unescape(re.sub("<[^>]*>", "", body))) - {"\ufe00"}
        assert not {c for c in signs if ord(c) not in fonts[style] and unicodedata.category(c) != "Cf"}, latex
    assert sorted(len(style) // 100_000 for style in fonts) == [0, 1]
