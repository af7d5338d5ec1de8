"""Exercises as authors really write them, from `generate` to the mark."""

import pytest
from school import School

from blattwerk import BlattwerkError

OPENING = "from sympy import *\nfrom blattwerk import Exercise\nexercise = Exercise()\n"
DRAW = "exercise.draw(lambda rng: {'n': 7})\n"
PART = "@exercise.number()\ndef a(n): return n\n"


def issued(root, code, text="## a\nFrage.\n", settings="", encoding="utf-8"):
    school = School(root, f'[[exercise]]\nuse = "own"\n{settings}', students=1)
    school.write("exercises/own/exercise.py", (OPENING + code).encode(encoding))
    school.write("exercises/own/de.md", f"# Titel\n{text}")
    school.generate()
    return school


def test_parts_that_differ_only_in_letter_case_are_each_marked(tmp_path):
    code = f"{DRAW}{PART}@exercise.number()\ndef A(n): return n**2"
    school = issued(tmp_path, code, "## a\nSeite?\n## A\nFläche?\n")
    assert school.result(school.notebook(cells=school.truths("s1"))).points == 2


@pytest.mark.slow
@pytest.mark.usefixtures("isolation")
def test_a_symbol_called_lambda_can_be_computed_with(tmp_path):
    code = (
        "rate = Symbol('lambda')\nexercise.draw(lambda rng: {'p': rate**2 + rate})\n"
        "@exercise.formula(symbols=[rate])\ndef a(p): return p.diff(rate)"
    )
    school = issued(tmp_path, code)
    assert school.result(school.notebook(q1_a="sp.diff(p, lambda_)")).points == 1


def test_an_option_whose_default_cannot_be_stored_is_named(tmp_path):
    with pytest.raises(BlattwerkError, match=r"exercise\.py, line 4: the option 'p' needs a default"):
        issued(tmp_path, "exercise.draw(lambda rng, p=Rational(1, 2): {'n': 7})\n" + PART)


def test_a_sheet_sets_an_option_whose_default_is_a_tuple_by_a_list(tmp_path):
    draw = "exercise.draw(lambda rng, ends=(1, 2): {'n': rng.integer(*ends)})\n"
    assert issued(tmp_path, draw + PART, settings="ends = [9, 9]").parts("s1")["q1_a"]["truth"] == "9"


def test_a_code_part_may_be_saved_in_the_encoding_of_windows(tmp_path):
    code = f"{DRAW}# für alle\n@exercise.code(inputs=lambda rng: [(1,)])\ndef a(x): return x + 1"
    assert "return x + 1" in issued(tmp_path, code, encoding="cp1252").parts("s1")["q1_a"]["truth"]


def test_a_comment_in_code_between_tildes_is_no_heading(tmp_path):
    school = issued(tmp_path, DRAW + PART, "~~~python\n# Kommentar\n~~~\n## a\nFrage.\n")
    assert "# Kommentar" in (school.root / "release/b/s1/b.ipynb").read_text(encoding="utf-8")
