import re
from base64 import b64encode
from html import unescape
from io import BytesIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from PIL import Image

from blattwerk.generator.course.templates import Templates
from blattwerk.generator.render.markup import (
    MarkupError,
    check_markdown,
    escape_markdown,
    page_style,
    svg_to_pdf,
    svg_to_png,
    to_html,
    to_inline_html,
)
from blattwerk.generator.render.markup.github import to_github
from blattwerk.generator.render.markup.parser import parse, walk

SVG = b'<svg xmlns="http://www.w3.org/2000/svg" width="72pt" height="36pt"><rect width="9" height="9"/></svg>'
# Like GitHub, this reader knows nothing of maths while it reads Markdown.
GITHUB = MarkdownIt("commonmark").enable(["table", "strikethrough"])
PIECES = [*"\\`*_{}[]()<>#+-.!|~$&=:;1a ä", "&amp;", "<b>", "1. ", "](x)", "$$"]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=10).map("".join).filter(str.strip))
def test_escaped_text_reads_back_as_typed(text):
    for html in (GITHUB.render(escape_markdown(text)), str(to_html(escape_markdown(text)))):
        inner = re.fullmatch(r"<p>([^<]*)</p>\n?", html.replace("<span>$</span>", "$"))
        assert unescape(inner[1]) == text.strip()


def test_two_dollar_signs_in_a_name_cannot_pair_up():
    assert GITHUB.render(escape_markdown("$a$")) == "<p><span>$</span>a<span>$</span></p>\n"


@pytest.mark.parametrize(
    "latex", [r"\{a\,b\}", "a*b*c", r"{a}_1 + {b}_{2}", r"5\,\%", "[a](b)", r"\|x\|", "x_1"]
)
@pytest.mark.parametrize("text", ["Also $@$ und $@$.", "($@$)$@$x", "$$@$$\n\n- $$@$$", "*so $@$ und $@$*"])
def test_formulas_survive_githubs_markdown(latex, text):
    html = GITHUB.render(to_github(text.replace("@", latex)))
    forms = r'\$<code>(.*?)</code>\$|<code class="language-math">(.*)\n'
    forms += r"|\$\$(.*?)\$\$|(?<=[ >])\$([^<$]*)\$(?!\w)"
    found = [unescape("".join(groups)).removeprefix(r"\displaystyle ") for groups in re.findall(forms, html)]
    assert found == [latex, latex]


def test_github_gets_no_operatorname_and_no_angle_bracket():
    assert to_github(r"$\operatorname{sd}(x) < y$") == r"$\mathop{\mathrm{sd}}\nolimits(x) \lt y$"


def test_github_gets_the_same_structure():
    text = "3. a\n   - b *c* **d**\n4. [e](https://example.org)\n\n> f\n\n"
    text += "| g | h |\n|:-:|--:|\n| `i\\|j` | k |\n\n"
    text += "````python\n```\n````\n\n---\n\n![l](m.svg) 1\\. <n>"
    assert parse(to_github(text)) == parse(text)


def test_bars_in_a_formula_do_not_end_a_table_cell():
    table = "| a | b |\n|---|---|\n| $|x|$ | $\\|y\\|$ |"
    assert [node.text for node in walk(parse(table)) if node.kind == "maths"] == ["|x|", r"\|y\|"]
    assert r"<td>$\Vert y\Vert$</td>" in GITHUB.render(to_github(table))


def test_raw_html_and_script_links_stay_text():
    html = to_html("<script>x</script> [a](javascript:x) $\\text{<i>}$")
    assert set(re.findall(r"<(\w+)", html)) == {"p", "math", "mtext"}


def test_a_title_that_starts_with_a_number_is_no_list():
    assert to_inline_html("1. *Moment*") == "1. <em>Moment</em>"


def test_each_student_gets_their_own_figure_for_the_same_text():
    for svg in (SVG, SVG.replace(b"9", b"8")):
        assert b64encode(svg).decode() in to_html("![a](q1-a.svg)", {"q1-a.svg": svg})
    with pytest.raises(MarkupError, match=r"q1-a\.svg"):
        to_html("![a](q1-a.svg)")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Es kostet 5 $.", "dollar sign"),
        (r"Es gilt \(x\).", "not enclosed"),
        ("![a](https://example.org/a.svg)", "exercise's figures"),
        ("![a](../a.svg)", "exercise's figures"),
        ("> " * 30 + "a", "nested at most"),
    ],
)
def test_text_that_some_format_would_get_wrong_is_refused(text, cause):
    with pytest.raises(MarkupError, match=cause):
        check_markdown(text)


def test_a_page_without_formulas_carries_no_font():
    assert "font-face" not in page_style(Templates(), to_html("Nur Text"))


def test_figures_keep_their_size_and_carry_no_date():
    assert Image.open(BytesIO(svg_to_png(SVG))).size == (120, 60)
    pdf = svg_to_pdf(SVG)
    assert re.search(rb"MediaBox ?\[0 0 72 36\]", pdf)
    assert b"Date" not in pdf
    with pytest.raises(MarkupError, match="not valid SVG"):
        svg_to_pdf(b"<svg")


def test_a_header_with_a_formula_has_a_name_for_screen_readers():
    html = to_html("| Point | $x_0 < 1$ |\n|---|---|\n| a | $b$ |")
    assert re.findall(r'aria-label="(.*?)"', html) == ["x 0 &lt; 1"]
