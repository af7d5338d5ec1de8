"""Each widget's place on paper, and what is kept together on a page."""

import re
import subprocess
from dataclasses import replace
from io import BytesIO

import pytest
from authored import authored
from pypdf import PdfReader
from school import LECTURE, School

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.templates import Templates
from blattwerk.generator.model.exercise_text import read_wording
from blattwerk.generator.render.build_document import Heading, compose
from blattwerk.generator.render.document import Document, Question, Task
from blattwerk.generator.render.formats import Renderer
from blattwerk.generator.render.markup import mathml

CODE = """
    x = Symbol("x", real=True)

    @exercise.matrix(places=4, points="3/2")
    def inverse(): return Matrix([[5, 4, 0], [4, 12, 0], [0, 0, 1]]).inv()

    @exercise.table(rows=["oben", "unten"], columns=["Quote"])
    def rates(): return [[Rational(1, 3)], [4711]]

    @exercise.order(options=["eins", "zwei"])
    def steps(): return ["eins", "zwei"]

    @exercise.working(symbols=[x])
    def solve(): return Eq(2 * x, 6), Eq(x, 3)
"""


@pytest.fixture(scope="module")
def item(tmp_path_factory):
    sections = {"inverse": [], "rates": [], "steps": ["eins", "zwei"], "solve": []}
    return authored(tmp_path_factory.mktemp("course"), CODE, sections)


def sheet(item, solved=False):
    return compose(Heading("de", "Blatt", student="s1"), [item], solved=solved)


def pages(pdf):
    return [" ".join(page.extract_text().split()) for page in PdfReader(BytesIO(pdf)).pages]


def printed(document, format, folder, boxes=False):
    source = Renderer(Templates(), boxes).files(document, format)[f"sheet.{format}"]
    if format == "tex":
        (folder / "s.tex").write_bytes(source)
        subprocess.run(["pdflatex", "-halt-on-error", "s.tex"], cwd=folder, check=True, capture_output=True)
        source = (folder / "s.pdf").read_bytes()
    return pages(source) if format in ("pdf", "tex") else [source.decode()]


@pytest.mark.slow
@pytest.mark.parametrize("format", ["md", "html", "pdf", "tex"])
def test_a_sheet_shows_the_precision_and_a_tables_labels_but_no_entry(item, format, tmp_path):
    for boxes in (False, True):
        text = " ".join(printed(sheet(item), format, tmp_path, boxes))
        assert all(words in text for words in ("4 Nachkommastellen", "Quote", "unten"))
        assert not re.search(r"\b4711\b", text)
    assert re.search("unten.*4711", " ".join(printed(sheet(item, solved=True), format, tmp_path)))


def test_a_matrix_gets_a_box_for_each_entry_and_a_derivation_lines(item, tmp_path):
    (page,) = printed(sheet(item), "html", tmp_path, boxes=True)
    assert page.count("<td></td>") == 9 + 2
    assert '<div class="lines"><div></div><div></div>' in page
    assert '<div class="options short">' in page


@pytest.mark.slow
@pytest.mark.parametrize("format", ["pdf", "tex"])
def test_an_exercises_heading_and_text_stay_on_the_page_of_its_first_question(format, tmp_path):
    question = Question("a", "q", "number", "1", "Gefragt")
    tasks = [
        Task(number, "Titel", "1", "Anfang\n\n" + "Zeile\n\n" * number + "Ende", (question,))
        for number in range(1, 15)
    ]
    document = Document("de", "", "Blatt", "sheet", "s1", "", "1", tuple(tasks))
    found = printed(document, format, tmp_path)
    assert len(found) > 3
    for page in found:
        assert len({page.count(word) for word in ("Titel", "Anfang", "Ende", "Gefragt")}) == 1


@pytest.mark.slow
@pytest.mark.parametrize("format", ["pdf", "tex"])
def test_a_list_of_options_stays_on_the_page_of_its_question(format, tmp_path):
    options = tuple((letter, f"Aussage {letter} " + "ist lang und " * 9 + "endet") for letter in "ABCDEF")
    questions = [Question("a", "q", "choice", "1", "Gefragt", options[: 4 + n % 3]) for n in range(14)]
    document = Document("de", "", "Blatt", "sheet", "s1", "", "1", (Task(1, "T", "1", "", tuple(questions)),))
    found = printed(document, format, tmp_path)
    assert len(found) > 3
    for page in found:
        assert page.count("Gefragt") == page.count("Aussage A") == page.count("Aussage D")
        assert page.count("Aussage") == page.count("endet")
        assert page.index("Gefragt") < page.index("Aussage")


def test_a_solution_rounds_a_vector_to_the_places_of_its_part(tmp_path):
    code = "@exercise.vector(places=4)\ndef w(): return [Rational(1, 3), Rational(20, 7)]"
    item = authored(tmp_path, code, {"w": []})
    (path := tmp_path / "de.md").write_text("# T\n## w\n### solution\n$<<w|approx>>$ $<<w|decimal>>$")
    item.variant.exercise.wordings["de"].update(read_wording(path))
    assert re.findall(r"\{,\}(\d+)", item.text("de", ("w", "solution"))) == ["3333", "8571"] * 2


def test_a_mistake_in_a_courses_typst_template_is_shown_with_its_line(item, tmp_path):
    (tmp_path / "sheet.typ.j2").write_text("Fine.\n#nowhere(1)")
    with pytest.raises(BlattwerkError, match=r"(?s)unknown variable.*#nowhere\(1\)\n"):
        Renderer(Templates(tmp_path)).files(sheet(item), "pdf")


def test_the_key_shows_each_parts_points(item):
    (page,) = pages(Renderer(Templates()).answer_key([replace(sheet(item, solved=True), name="Erfunden")]))
    assert re.findall(r"\[([\d,]+) ?P ?\.\]", page) == ["1,5", "1", "1", "1"]


def test_a_minus_after_a_comma_and_a_space_is_a_sign():
    signs = re.findall(r"<mo([^>]*)>−", mathml(r"(2,\ -4,\ 5 - 1)"))
    assert ['rspace="0"' in attributes for attributes in signs] == [True, False]


def test_a_fault_in_the_courses_own_paper_names_the_file_and_the_upgrade_step(tmp_path):
    school = School(tmp_path, "exam = true" + LECTURE, students=1)
    school.write("templates/paper.typ.j2", "#no-such-function()")
    with pytest.raises(BlattwerkError, match=r"(?s)paper\.typ\.j2: Typst.*earlier release"):
        school.generate((), print_file=True)
