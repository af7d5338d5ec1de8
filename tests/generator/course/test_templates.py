import pytest
from school import THIRDS, School

from blattwerk import BlattwerkError
from blattwerk.generator.course.templates import BUILT_IN, Templates
from blattwerk.portal.pages.public import check_own_frame

STEP = r".*earlier release, copy .*templates.* again"


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("notebook/setup.py.j2", "#\nTEXTS = <<gone|python>>", ", line 2"),
        ("notebook/imports.py.j2", "<<1 // 0>>", ", line 1"),
        ("sheet.md.j2", "<% for a, b in document.tasks %><% endfor %>", ", line 1"),
        ("sheet.md.j2", "\n<% if %>", ", line 2"),
        ("sheet.md.j2", "<<1|gone>>", ", line 1"),
        ("sheet.md.j2", "<% include 'gone.j2' %>", ", line 1"),
        ("texts/notebook.toml", "[de]\ndata = 'Daten zu {aufgabe}'", r", `data`: .* may use \{number\}"),
        pytest.param("style.typ.j2", "#set text(9pt)", ": Typst could not", marks=pytest.mark.slow),
    ],
)
def test_a_sheets_template_that_no_longer_fits_is_named_with_the_upgrade_step(tmp_path, name, content, place):
    school = School(tmp_path, THIRDS, students=1)
    school.write(f"templates/{name}", content)
    with pytest.raises(BlattwerkError, match=f"(?s){name}{place}{STEP}"):
        school.generate(["ipynb", "md", "pdf"] if "typ" in name else ["ipynb", "md"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("report.html.j2", "<% for title, parts, more in sections %><% endfor %>"),
        ("remarks.html.j2", "<% macro mark_style() %><% endmacro %>"),
        ("remarks.html.j2", "<% macro mark_style() %><% endmacro %><% macro marked(said) %><% endmacro %>"),
        ("texts/marking.toml", "[de]\nseveral_values = 3"),
    ],
)
def test_a_template_that_grading_cannot_use_is_named(tmp_path, name, content):
    school = School(tmp_path, THIRDS, students=1)
    school.generate()
    school.hand_in(school.notebook(q1_variance="[1, 2]"))
    school.write(f"templates/{name}", content)
    with pytest.raises(BlattwerkError, match=name):
        school.grade()


def test_a_macro_that_the_own_template_lacks_is_named_with_the_upgrade_step(tmp_path):
    (tmp_path / "page.css").write_text("<% macro old() %><% endmacro %>")
    with pytest.raises(BlattwerkError, match=f"page.css: .*'new'{STEP}"):
        Templates(tmp_path).macros("page.css").new()


def test_an_error_in_a_block_names_the_page_and_not_its_frame(tmp_path):
    (tmp_path / "page.css").write_text("<% extends 'report.css' %>\n<% block b %><<gone>><% endblock %>")
    (tmp_path / "report.css").write_text("<% block b %><% endblock %>")
    with pytest.raises(BlattwerkError, match=r"page\.css, line 2"):
        Templates(tmp_path).render("page.css")


def test_the_site_does_not_start_with_a_frame_that_would_save_no_draft(tmp_path):
    school, frame = School(tmp_path, THIRDS), (BUILT_IN / "portal/frame.html.j2").read_text(encoding="utf-8")
    school.write("templates/portal/frame.html.j2", frame)
    check_own_frame(school.open()[0].templates)
    school.write("templates/portal/frame.html.j2", frame.replace('type="module"', "defer"))
    with pytest.raises(BlattwerkError, match=f"frame.html.j2: it must load site.js{STEP}"):
        check_own_frame(school.open()[0].templates)
