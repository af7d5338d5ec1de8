import re

import pytest
from pypdf import PdfReader
from quiz import PYTHON, TEXT, install
from school import THIRDS, School

from blattwerk.generator.issue.printed import read_printed

pytestmark = pytest.mark.slow


def texts(path):
    return [page.extract_text() for page in PdfReader(path).pages]


def test_an_exam_has_covers_spare_papers_extra_sheets_and_a_list(tmp_path):
    school = School(tmp_path, 'exam = true\nintro = "90 Minuten"\n[[exercise]]\nuse = "three_datasets"')
    school.generate(print_file=True)
    papers = list(read_printed(tmp_path, "b").values())
    assert [paper.label for paper in papers] == ["s1", "s2", "R1", "R2", "Z1", "Z2", "Z3", "Z4", "Z5"]
    assert len({paper.stamps for paper in papers[:4]}) == 4
    assert all(paper.pages % 2 == 0 for paper in papers)
    pages = texts(tmp_path / "release" / "b-print.pdf")
    assert len(pages) == sum(paper.pages for paper in papers[:4])
    assert all(word in pages[0] for word in ("Invented s1", "Unterschrift", "90 Minuten", "Mögliche Punkte"))
    assert "Invented" not in "".join(pages[-papers[3].pages :])
    assert "Zusatzblatt Z5" in texts(tmp_path / "release" / "b-extra.pdf")[-1]
    (listing,) = texts(tmp_path / "release" / "b-invigilators.pdf")
    assert all(word in listing for word in ("Invented s1", "Invented s2", "R2"))
    assert "R2" in texts(tmp_path / "solutions" / "b-key.pdf")[0]
    assert not list(tmp_path.glob("release/b/*/*.pdf"))


def test_the_record_keeps_old_papers_and_gains_none_from_the_same_print(tmp_path):
    school = School(tmp_path, THIRDS, students=1)
    school.generate(print_file=True, boxes=True)
    first = read_printed(tmp_path, "b")
    school.generate(print_file=True, boxes=True)
    assert read_printed(tmp_path, "b") == first
    school.set(f"paper = {{ room_mm = 60 }}\n{THIRDS}")
    school.generate()
    old, new = read_printed(tmp_path, "b").values()
    assert [old] == list(first.values())
    assert old.boxes != new.boxes
    assert len(texts(tmp_path / "release" / "b" / "s1" / "b-paper.pdf")) == new.pages


def test_every_part_has_a_result_box_and_a_name_stays_text(tmp_path):
    install(tmp_path, PYTHON.replace("double", "größe"), TEXT.replace("double", "größe"))
    sheet = 'exam = true\npaper = { spares = 0 }\n[[exercise]]\nuse = "quiz"\nexplain = true'
    school, name = School(tmp_path, sheet, language="en"), "Ünal O'Brien_#&%$ ]<b>\\"
    school.write("roster.csv", f"id,name\ns1,{name}\n")
    school.generate(print_file=True)
    paper = next(iter(read_printed(tmp_path, "b").values()))
    assert paper.variables == ["cover", *school.parts("s1")]
    assert [box.letter for box in paper.boxes_of("q1_primes", "tick")] == [*"ABCD"]
    for file in ("b-print.pdf", "b-invigilators.pdf"):
        assert name.replace(" ", "") in texts(tmp_path / "release" / file)[0].replace(" ", "")


def test_printing_an_exam_names_what_needs_a_computer_and_asks_for_no_upload(tmp_path):
    install(tmp_path, PYTHON.replace("@exercise.text(", "@exercise.file("), TEXT)
    entries = (f'[[exercise]]\nuse = "{use}"\n' for use in ("simulation", "model_selection", "quiz"))
    sheet = "paper = { spares = 0, extra_sheets = 0 }\n" + "".join(entries) + "explain = true"
    school = School(tmp_path, f"exam = true\n{sheet}", students=1, language="en")
    notices = " ".join(school.generate(print_file=True).notices)
    assert "'simulation' asks for code" in notices
    assert re.search(r"'model_selection' needs \S+\.csv", notices)
    assert notices.count("Exercise ") == 3  # The quiz has code too.
    assert "Online" not in "".join(texts(tmp_path / "release" / "b-print.pdf"))
    school.set(sheet)
    assert not school.generate(["ipynb", "md"], print_file=True, boxes=True).notices
    assert "Online" in (tmp_path / "release" / "b" / "s1" / "b.md").read_text(encoding="utf-8")
