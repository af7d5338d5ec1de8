import pytest
from school import LECTURE, School, tree
from visitors import DUE, configure, words

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.events import HintShown, read_events
from blattwerk.generator.model.library import BUILT_IN, Library

FIRST, SECOND = "plays no part in it", "Square each prediction"
pytestmark = pytest.mark.slow


@pytest.fixture
def school(tmp_path):
    sheet = f"{DUE}hint_cost = 0.25\n[late]\nper_day = 0.5\n{LECTURE}points = 10\n"
    school = School(tmp_path / "course", sheet, students=2, language="en")
    school.generate()
    return school


def reveal(visitor, number):
    return visitor.type(hint=f"q1_variance {number} 0.25")


def edit(school, old, new):
    school.write("sheets/b.toml", (school.root / "sheets/b.toml").read_text().replace(old, new))


def test_hints_come_one_at_a_time_and_a_second_tap_reveals_no_other(school, visit):
    ada = visit("s1")
    assert FIRST not in ada.open().text
    for _ in range(2):
        shown = reveal(ada, 1).json["help"]["q1_variance"]
        assert FIRST in shown and SECOND not in shown
    assert SECOND in ada.post("/sheets/b", hint="q1_variance 2 0.25").text
    reveal(ada, 3)
    assert len(read_events(school.root, "b").of_kind(HintShown)) == 2
    assert FIRST not in visit("s2").open().text


def test_no_file_holds_a_hint(school):
    school.generate(("ipynb", "md", "tex", "html"))
    assert not any(FIRST.encode() in data for data in tree(school.root / "release").values())


@pytest.mark.parametrize("setting", ["", "hint_cost = 0.5"])
def test_none_is_revealed_without_a_cost_or_at_another_than_the_page_named(school, visit, setting):
    visit("s1").open()
    edit(school, "hint_cost = 0.25", setting)
    assert FIRST not in reveal(visit("s1"), 1).text


def test_none_is_revealed_once_the_sheet_is_closed(visit, clock):
    visit("s1").open()
    clock("2040-02-01T12:00")
    assert reveal(visit("s1"), 1).status_code == 409


def test_the_cost_holds_for_a_file_an_override_and_late_work(school, visit, clock):
    ada = visit("s1")
    ada.open()
    reveal(ada, 1)
    part = school.result(school.notebook(q1_variance='"8/3"')).parts["q1_variance"]
    most = part.max_points
    assert (part.points, part.deduction) == pytest.approx((0.75 * most, 0.25 * most), abs=0.006)
    assert school.result(school.notebook(q1_variance="77")).points == 0

    clock("2040-01-16T12:00")
    ada.hand_in(q1_variance="77")
    school.write("overrides/b.csv", "student,variable,points\ns1,q1_variance,2\n")
    assert school.grade().results.students["s1"].points == pytest.approx((2 - part.cost) / 2, abs=0.006)
    assert f"Hints revealed: 1. Points deducted for that: {part.cost:g}." in school.feedback()
    edit(school, "hint_cost = 0.25", "hint_cost = 0.9")
    assert school.grade().results.students["s1"].parts["q1_variance"].cost == part.cost
    edit(school, "hint_cost = 0.9", "hint_cost = 0")
    assert school.grade().results.students["s1"].points == 1


def test_practice_reveals_hints_only_once_the_sheet_is_over(school, visit, clock):
    configure(school, 'practice = ["three_datasets"]\n')
    ada, address = visit("s1"), "/practice/three_datasets/000000000000"
    ada.open(address)
    assert FIRST not in ada.post(address, hint="q1_variance").text
    clock("2040-02-01T12:00")
    assert FIRST not in ada.open(address).text
    page = ada.post(address, hint="q1_variance", q1_bias2="4711")
    assert FIRST in words(page) and SECOND not in page.text and "4711" in page.text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (FIRST, "<<variance>>", "would give an answer away"),
        (FIRST, "![A plot](plot)", "a hint can hold no picture"),
        ("## mean_prediction", "### hint\nThink.\n## mean_prediction", "a hint belongs to one part"),
    ],
)
def test_a_faulty_hint_is_refused(school, old, new, message):
    folder = BUILT_IN / "bias_variance" / "three_datasets"
    school.write("exercises/own/exercise.py", (folder / "exercise.py").read_bytes())
    school.write("exercises/own/en.md", (folder / "en.md").read_text(encoding="utf-8").replace(old, new, 1))
    with pytest.raises(BlattwerkError, match=message):
        Library(school.root / "exercises").load("own")
