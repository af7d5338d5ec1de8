import json

import pytest
from school import LECTURE, School

from blattwerk import BlattwerkError
from blattwerk.generator.issue.layout import entry_points

SHEET = f"""\
title = {{ de = "Blatt eins", en = "Sheet one" }}
intro = {{ de = "Lesen Sie **Kapitel** $5$.", en = "Read **chapter** $5$." }}
{LECTURE}
[[exercise]]
use = "knn_formula"
bonus = true
"""


def test_each_student_reads_the_title_the_intro_and_the_bonus_in_their_language(tmp_path):
    school = School(tmp_path)
    school.write("roster.csv", "id,name,language\ns1,Invented,de\ns2,Invented,en\n")
    school.write("sheets/b.toml", SHEET)
    school.generate(("ipynb", "md", "tex", "html", "pdf"))
    wanted = {"s1": ("Blatt eins", "Kapitel", "Bonuspunkte"), "s2": ("Sheet one", "chapter", "Bonus points")}
    for student, words in wanted.items():
        for suffix in ("md", "tex", "html", "ipynb"):
            text = (tmp_path / "release" / "b" / student / f"b.{suffix}").read_text(encoding="utf-8")
            assert all(word in text for word in words), (student, suffix)
    heading = "".join(json.loads(text)["cells"][0]["source"])
    assert "**Points:** 6 · **Bonus points:** 4" in heading
    assert school.open()[1].title == "Blatt eins"


def test_a_changed_intro_is_written_again(tmp_path):
    school = School(tmp_path, 'intro = "First"' + LECTURE)
    school.generate()
    school.set('intro = "Second"' + LECTURE)
    assert school.generate().written == 2


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ('intro = { fr = "Lisez" }' + LECTURE, "`intro` has a text for 'fr'"),
        ("intro = '$\\nonsense$'" + LECTURE, "b.toml, `intro`.*nonsense"),
        ("intro = '![a](a.svg)'" + LECTURE, "`intro`: a picture"),
        ("grades.bonus = [{ shar = 1 }]" + LECTURE, "Did you mean 'share'"),
        ("late = { per_dya = 1 }" + LECTURE, "Did you mean 'per_day'"),
        (LECTURE + "bonus = true", "every exercise is a bonus"),
        ('[[exercise]]\npool = [{ use = "bagging", bonus = true }]', "set `bonus` on the pool"),
    ],
)
def test_a_slip_is_named(tmp_path, sheet, message):
    with pytest.raises(BlattwerkError, match=message):
        School(tmp_path, sheet).generate()


def test_a_misspelt_key_of_an_exercise_stops_grading_too(tmp_path):
    school = School(tmp_path, LECTURE)
    school.generate()
    school.hand_in(school.notebook())
    school.set(LECTURE + 'viod = "variance"')
    with pytest.raises(BlattwerkError, match=r"b\.toml.*no option 'viod'\. Did you mean 'void'"):
        school.grade()


@pytest.mark.parametrize("line", ["due = 2030-01-15", "shuffle = true"])
def test_a_setting_of_the_sheet_below_an_exercise_is_refused(tmp_path, line):
    with pytest.raises(BlattwerkError, match="is a setting of the sheet"):
        School(tmp_path, LECTURE + line).open()


def own_exercise(school, code, parts):
    opening = "from blattwerk import Exercise\nexercise = Exercise()\n"
    school.write("exercises/own/exercise.py", opening + code)
    school.write("exercises/own/de.md", "# Titel\n" + "".join(f"## {part}\nFrage.\n" for part in parts))


def test_an_option_may_have_the_name_of_a_setting(tmp_path):
    school = School(tmp_path, '[[exercise]]\nuse = "own"\nduration = 7')
    part = "@exercise.number()\ndef way(duration): return 2 * duration"
    own_exercise(school, "exercise.draw(lambda rng, duration=1: {})\n" + part, ["way"])
    school.generate()
    assert school.parts("s1")["q1_way"]["truth"] == "14"


@pytest.mark.parametrize(("points", "total"), [("1/3", 1), ("2/3", 2)])
def test_right_answers_earn_the_whole_sheet_where_parts_are_worth_thirds(tmp_path, points, total):
    school = School(tmp_path, '[[exercise]]\nuse = "own"')
    parts = "".join(f'@exercise.number(points="{points}")\ndef {name}(): return 5\n' for name in "abc")
    own_exercise(school, f"exercise.draw(lambda rng: {{}})\n{parts}", "abc")
    school.generate()
    result = school.result(school.notebook(cells=school.truths("s1")))
    assert (result.points, result.max_points) == (total, total)


def test_a_sheet_is_planned_with_the_points_that_it_was_issued_with(tmp_path):
    pool = '[[exercise]]\npool = ["own", { use = "own", id = "twin", points = 1 }]'
    school, part = School(tmp_path, pool), "@exercise.number(points={})\ndef a(): return 5\n"
    own_exercise(school, "exercise.draw(lambda rng: {})\n" + part.format(1), "a")
    school.generate()
    revised = "exercise.draw(lambda rng, revision=2: {})\n" + part.format(3) + "a.was_worth(1, revision=1)"
    own_exercise(school, revised, "a")
    assert entry_points(*school.open())["own"] == (1, 1)
    school.generate()


def test_a_hidden_file_of_macos_is_no_sheet(tmp_path):
    school = School(tmp_path)
    school.write("sheets/._b.toml", b"\0\5\26\7")
    assert school.open()[0].sheet_names() == ["b"]


def test_the_last_day_of_the_calendar_is_a_deadline_that_never_comes(tmp_path):
    school = School(tmp_path, "due = 9999-12-31\nlate.per_day = 0.1" + LECTURE)
    school.generate()
    assert school.result(school.notebook(q1_mean_prediction=4)).points == 1
