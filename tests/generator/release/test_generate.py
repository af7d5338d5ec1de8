import json
import re

import pytest
import quiz
from pypdf import PdfReader
from school import THIRDS, THREE, School, tree

from blattwerk.errors import BlattwerkError
from blattwerk.generator.release.manifest import FORMATS


def outputs(school):
    return {name: tree(school.root / name) for name in ("issued", "release", "solutions")}


@pytest.mark.slow
def test_the_same_input_gives_the_same_bytes_for_any_number_of_workers(tmp_path):
    made = []
    for workers in (1, 2):
        school = School(tmp_path / str(workers), THREE + '[[exercise]]\nuse = "quiz"', students=3)
        quiz.install(school.root)
        school.generate(FORMATS, workers=workers)
        made.append(outputs(school))
    assert made[0] == made[1]
    assert {f"b/s3/b.{format}" for format in FORMATS} <= made[0]["release"].keys()


@pytest.mark.slow
def test_the_size_of_a_batch_changes_no_byte(tmp_path, monkeypatch):
    made = []
    for size in (1, 2):
        monkeypatch.setattr("blattwerk.workers.BATCH", size)
        school = School(tmp_path / str(size), THREE + '[[exercise]]\nuse = "dartboard"', students=3)
        school.generate(("pdf", "tex"), workers=1)
        made.append(outputs(school))
    assert made[0] == made[1]


def test_what_students_get_holds_no_answer(tmp_path):
    school = School(tmp_path, THIRDS)
    school.generate(("ipynb", "md", "tex", "html"))
    answers = ["38/9", "{38}{9}", "4,22", "4.22", "4{,}22", "<mn>38</mn>"]
    for folder, expected in (("release", False), ("solutions", True)):
        for data in tree(tmp_path / folder).values():
            assert any(answer in data.decode() for answer in answers) == expected


def test_only_what_is_new_changed_or_missing_is_written_again(tmp_path):
    school = School(tmp_path, students=4)
    assert [school.generate().written for _ in range(2)] == [4, 0]
    school.enrol(["s1", "s2", "s3", "s5"])
    assert school.generate().written == 1
    assert not (tmp_path / "release" / "b" / "s4").exists()
    whole = outputs(school)
    (tmp_path / "release" / "b" / "s1" / "b.ipynb").unlink()
    school.write("solutions/b/s2/b.ipynb", "scribbled on")
    assert school.generate().written == 2
    assert outputs(school) == whole


def test_a_course_overrides_templates_and_texts(tmp_path):
    school = School(tmp_path)
    school.generate(("ipynb", "md"))
    school.write("templates/sheet.md.j2", "<<texts.task>> für <<document.name|md_text>>")
    school.write("templates/texts/sheet.toml", '[de]\ntask = "Problem"')
    school.generate(("md",))
    assert tree(tmp_path / "release" / "b" / "s1") == {"b.md": "Problem für Invented s1".encode()}
    school.write("templates/sheet.md.j2", "\n<<document.nmae>>")
    with pytest.raises(BlattwerkError, match=r"sheet\.md\.j2, line 2"):
        school.generate(("md",))


def test_a_student_can_have_another_language_than_the_course(tmp_path):
    school = School(tmp_path)
    school.write("roster.csv", "id,name,language\ns1,Invented One,\ns2,Invented Two,en\n")
    school.generate(("md",))
    files = tree(tmp_path / "release" / "b")
    assert (b"Aufgabe 1" in files["s1/b.md"], b"Exercise 1" in files["s2/b.md"]) == (True, True)


@pytest.mark.slow
def test_the_print_file_follows_the_roster_and_is_renewed_only_once_it_is_outdated(tmp_path, monkeypatch):
    monkeypatch.setattr("blattwerk.generator.release.print_files.STUDENTS_PER_FILE", 2)
    school = School(tmp_path, THIRDS)
    school.enrol(["s3", "s1", "s2"])
    school.generate(print_file=True)
    pages = [
        page
        for name in ("b-print.pdf", "b-print.2.pdf")
        for page in PdfReader(tmp_path / "release" / name).pages
    ]
    assert [re.findall(r"Invented (s.)", page.extract_text())[:1] for page in pages[::2]] == [
        ["s3"],
        ["s1"],
        ["s2"],
    ]
    assert "4,22" in PdfReader(tmp_path / "solutions" / "b-key.pdf").pages[0].extract_text().replace(" ", "")
    school.generate(print_file=True, boxes=True)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.glob("*/*.pdf")}
    assert not any("print" in notice for notice in school.generate(("md",)).notices)
    assert {path: path.stat().st_mtime_ns for path in tmp_path.glob("*/*.pdf")} == before
    school.enrol(["s2"])
    assert "made anew, with boxes" in school.generate().notices[-1]
    assert sorted(path.name for path in tmp_path.glob("*/*.pdf")) == ["b-key.pdf", "b-print.pdf"]
    assert "Invented s2" in PdfReader(tmp_path / "release" / "b-print.pdf").pages[0].extract_text()


def test_the_print_file_takes_no_pdf_that_was_changed_by_hand(tmp_path):
    school = School(tmp_path, THIRDS)
    school.enrol(["s1", "s2"])
    school.generate(("pdf",), print_file=True)
    printed, folder = tmp_path / "release" / "b-print.pdf", tmp_path / "release" / "b"
    first = printed.read_bytes()
    for formats in (("md",), ("pdf",)):
        (folder / "s1" / "b.pdf").write_bytes((folder / "s2" / "b.pdf").read_bytes())
        school.generate(formats, print_file=True)
        assert printed.read_bytes() == first


def test_a_name_stays_text_in_every_format(tmp_path, pdflatex):
    name = "Ünal O'Brien_#&%$ <b>\\input{x}"
    school = School(tmp_path)
    school.write("roster.csv", f"id,name\ns1,{name}\ns2,\U00013000\U00013001\n")
    notices = school.generate(FORMATS, print_file=True).notices
    folder = tmp_path / "release" / "b"

    def text(path):
        return PdfReader(path).pages[0].extract_text()

    assert name in text(folder / "s1" / "b.pdf")
    assert name in text(tmp_path / "release" / "b-print.pdf")
    assert "<b>\\input{x}" in text(pdflatex(folder / "s1" / "b.tex"))
    assert "s2" in text(pdflatex(folder / "s2" / "b.tex"))
    assert "<b>" not in json.loads((folder / "s1" / "b.ipynb").read_bytes())["cells"][0]["source"][4]
    assert any("s2" in notice for notice in notices)
    assert not any("s1" in notice for notice in notices)
