import re
import subprocess
import sys
from dataclasses import replace
from html import unescape
from io import BytesIO

import pytest
from markdown_it import MarkdownIt
from pypdf import PdfReader

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.templates import Templates
from blattwerk.generator.render import formats
from blattwerk.generator.render.document import Document, Question, Task
from blattwerk.generator.render.formats import Renderer
from blattwerk.generator.render.markup.latex_characters import unknown_to_latex
from blattwerk.generator.render.pdf import join_pdfs

AWKWARD = r"Ünal O'Brien_#&%$ <b>\input{x}"  # invented, like all students here
UNKNOWN_SCRIPT = "\U0010fffd Li"  # no font has this private-use character
SVG = (
    b'<svg xmlns="http://www.w3.org/2000/svg" width="900pt" height="90pt"><rect width="9" height="9"/></svg>'
)
TEXT = r"""
Ein „Zitat“ – mit σ² ≈ 3 × x₁, *schräg*, **fett**, `a_b["x"] --c`, [Verweis](https://example.org/?a=1&b=%20#c),
"a, #1 // kein Kommentar, 5 \$ und $\frac{a}{b} = 2{,}5$.

![Bild](q1-bild.svg)

- [eins] $\|x\|$
  1. innen

> Zitat

| Größe | Wert |
|---|--:|
| $|x|$ | Zelle |

```python
print('σ')
```

    \end{verbatim} \input{x}

$$c + d + e + f + g + h + i + j + k + l + m + n + o + p + q + r + s + t + u + v + w + x + y + z + 777$$
"""
QUESTIONS = (
    Question("a", "q1_a", "number", "1", "Wie viel?", answer="$4711$", solution="Nachgezählt."),
    Question("b", "q1_b", "choice", "1,5", "Was stimmt?", (("A", "Erstens"), ("B", "Zweitens $x$")), "B"),
)
SHEET = Document(
    language="de",
    course="Statistik & mehr",
    title="Blatt 100% #5",
    sheet="blatt",
    student="s_001",
    name=AWKWARD,
    points="2,5",
    tasks=(Task(1, "Alles mit $k$", "2,5", TEXT, QUESTIONS),),
    due="15.01.2027",
    figures={"q1-bild.svg": SVG},
)


@pytest.fixture(scope="module")
def renderer():
    return Renderer(Templates())


def pages(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(BytesIO(pdf)).pages]


@pytest.fixture(params=["md", "tex", "html", "pdf"])
def read(request, renderer, tmp_path):
    """What a reader sees of a document in each format."""
    format = request.param

    def visible(document, renderer=renderer):
        for name, data in renderer.files(document, format).items():
            (tmp_path / name).write_bytes(data)
        path = tmp_path / f"blatt.{format}"
        if format == "tex":
            path = request.getfixturevalue("pdflatex")(path)
        if path.suffix == ".pdf":
            return " ".join(pages(path.read_bytes()))
        text = path.read_text(encoding="utf-8")
        html = MarkdownIt().render(text) if format == "md" else text.partition("<body>")[2]
        return unescape(re.sub("<[^>]*>", "", html))

    return visible


def test_a_sheet_shows_every_text_as_typed_and_no_answer(read):
    seen = read(SHEET).replace(" ", "")
    expected = [AWKWARD, "s_001", "Statistik & mehr", "Blatt 100% #5", "15.01.2027", "1,5 Punkte", "777"]
    expected += ["Aufgabe 1", "„Zitat“", '"a, #1 // kein Kommentar, 5 $', 'a_b["x"] --c', "[eins]", "innen"]
    expected += ["Zelle", "print('", r"\end{verbatim} \input{x}", "Zweitens", "Geben Sie Ergebnisse exakt an"]
    assert [text for text in expected if text.replace(" ", "") not in seen.replace("\xa0", "")] == []
    assert "4711" not in seen
    assert "Nachgezählt" not in seen


def test_a_solved_sheet_shows_answers_and_solutions(read):
    seen = read(replace(SHEET, solved=True, language="en"))
    assert [text for text in ("Solutions", "Exercise 1", "4711", "Nachgezählt") if text not in seen] == []


@pytest.mark.slow
def test_a_course_replaces_single_texts(read, tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts" / "sheet.toml").write_text('[de]\nid = "Matrikel #"')
    seen = read(SHEET, Renderer(Templates(tmp_path), boxes=True))
    assert "Matrikel #" in seen
    assert "Abgabe" in seen


@pytest.mark.slow
@pytest.mark.parametrize("read", ["tex", "pdf"], indirect=True)
def test_a_name_that_no_font_covers_gives_way_to_the_id(read):
    seen = read(replace(SHEET, name=UNKNOWN_SCRIPT, team=UNKNOWN_SCRIPT))
    assert "s_001" in seen
    assert not re.search(r"\bLi\b|Name|Team", seen)


def test_only_names_without_a_font_are_reported(renderer):
    for name in (AWKWARD, "Nguyễn Phương", "S\u0327ahin", "Γιώργος", "Ольга"):
        assert not renderer.unprintable(replace(SHEET, name=name))
    assert renderer.unprintable(replace(SHEET, name=UNKNOWN_SCRIPT))
    assert renderer.unprintable(replace(SHEET, name="Ольга"), "tex")


def test_a_title_that_no_font_covers_is_refused(renderer):
    with pytest.raises(BlattwerkError, match=r"U\+10FFFD"):
        renderer.files(replace(SHEET, title=UNKNOWN_SCRIPT), "pdf")


@pytest.mark.slow
@pytest.mark.parametrize("read", ["tex"], indirect=True)
def test_tex_sets_every_character_that_it_claims_to_know(read, tmp_path):
    known = [c for c in map(chr, range(0xA1, 0x2C00)) if not unknown_to_latex(c)]
    name = "Łukasz Şahin Nguyễn Phương Ștefan Dvořák"
    seen = read(replace(SHEET, name=name, course=" ".join(known)))
    assert name.replace(" ", "") in seen.replace(" ", "").replace(",S", "Ș").replace("S,", "Ș")
    assert b"Missing character" not in (tmp_path / "blatt.log").read_bytes()


@pytest.mark.parametrize("read", ["tex"], indirect=True)
def test_nothing_leaves_the_page_in_tex(read, tmp_path):
    long_table = "| a |\n|---|\n" + "| 1 |\n" * 80
    wide_tables = (
        "|" + " 12345 |" * 20 + "\n|" + "---|" * 20 + "\n\n| a | b |\n|---|---|\n| c |" + " Wort" * 50
    )
    code = "```\n" + "wort " * 40 + "\n```"
    read(replace(SHEET, tasks=(Task(1, "", "1", "\n\n".join([TEXT, long_table, wide_tables, code]), ()),)))
    assert b"Overfull" not in (tmp_path / "blatt.log").read_bytes()


def test_figures_lie_beside_the_formats_that_cannot_embed_them(renderer):
    assert set(renderer.files(SHEET, "md")) == {"blatt.md", "q1-bild.svg"}
    assert set(renderer.files(SHEET, "tex")) == {"blatt.tex", "q1-bild.pdf"}
    assert set(renderer.files(SHEET, "html")) == {"blatt.html"}


def test_the_same_input_gives_the_same_pdf_whatever_came_before(renderer):
    renderer.files(replace(SHEET, name="Andere"), "pdf")
    pdf = renderer.files(SHEET, "pdf")["blatt.pdf"]
    assert pdf == Renderer(Templates()).files(SHEET, "pdf")["blatt.pdf"]
    assert not re.search(rb"(Creat|Mod)\w*Date", pdf)
    assert join_pdfs([pdf, pdf]) == join_pdfs([pdf, pdf])
    assert not re.search(rb"(Creat|Mod)\w*Date", join_pdfs([pdf]))


def test_boxes_take_room_on_the_sheet_but_not_in_the_solution(renderer):
    sheet = replace(SHEET, tasks=(Task(1, "", "1", "", QUESTIONS[:1] * 12),))
    boxed, solved = Renderer(Templates(), boxes=True), replace(sheet, solved=True)
    assert [len(pages(each.files(sheet, "pdf")["blatt.pdf"])) for each in (renderer, boxed)] == [1, 2]
    assert boxed.files(solved, "pdf") == renderer.files(solved, "pdf")


@pytest.mark.slow
def test_each_student_of_the_print_file_starts_on_a_fresh_sheet_of_paper(renderer):
    lengths = {"z": 1, "y": 3, "x": 2, "w": 1, "v": 1}
    sheets = (
        replace(SHEET, name="", student=id, tasks=(Task(1, "", "1", "Zeile\n\n" * (35 * count - 20), ()),))
        for id, count in lengths.items()
    )
    joined = join_pdfs((renderer.files(each, "pdf")["blatt.pdf"] for each in sheets), two_sided=True)
    footers = [re.findall(r"· (\w) ?Seite (\d) von (\d)", page) for page in pages(joined)]
    expected = []
    for id, count in lengths.items():
        expected += [[(id, str(page + 1), str(count))] for page in range(count)] + [[]] * (count % 2)
    assert footers == expected


def test_the_answer_key_lists_every_student_in_order(renderer, monkeypatch):
    monkeypatch.setattr(formats, "KEYS_PER_BATCH", 30)
    tasks = [(Task(1, "", "1", "", (replace(QUESTIONS[0], answer=f"${7 * n}$"),)),) for n in range(40)]
    key = pages(renderer.answer_key(replace(SHEET, student=f"s{n}", tasks=tasks[n]) for n in range(40)))
    assert re.findall(r"s(\d+) 1 ?a\) ?(\d+)", " ".join(key)) == [(str(n), str(7 * n)) for n in range(40)]
    assert [re.search(r"Seite (\d)", page)[1] for page in key] == ["1", "2"]


def test_printing_for_nobody_is_an_error(renderer):
    with pytest.raises(BlattwerkError, match="nobody"):
        renderer.answer_key([])


def test_the_page_works_offline_on_a_phone(renderer, browser):
    html = renderer.files(replace(SHEET, solved=True), "html")["blatt.html"]
    assert len(html) < 100_000
    page, requests = browser.new_page(viewport={"width": 340, "height": 700}, offline=True), []
    page.on("request", lambda request: requests.append(request.url))
    page.set_content(html.decode())
    assert page.evaluate("document.fonts.ready.then(fonts => [...fonts].map(f => f.status))") == ["loaded"]
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    assert page.evaluate("document.images[0].naturalWidth") > 0
    assert [url for url in requests if not url.startswith("data:")] == []


@pytest.mark.slow
def test_one_sheet_does_not_load_the_slow_library_that_joins_pdfs():
    script = (
        "import sys; from blattwerk.generator.render.formats import *; "
        "Renderer(Templates()).files(Document('de', 'c', 't', 's', 'i', 'n', '1', ()), 'md'); "
        "sys.exit('pypdf' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
