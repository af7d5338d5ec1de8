import json
from collections import Counter

import pytest
import quiz
from school import LECTURE, THREE, School

from blattwerk.errors import BlattwerkError

ONE = '[[exercise]]\nuse = "three_datasets"\n'
POOL = '[[exercise]]\npool = ["three_datasets", "knn_formula", { use = "knn_bias_variance", id = "knn" }]\n'


def by_exercise(school):
    return {student: {item["exercise"]: item for item in items} for student, items in school.key().items()}


@pytest.mark.slow
def test_a_thousand_students_get_a_thousand_variants(tmp_path):
    school = School(tmp_path, students=1000)
    assert school.generate(formats=()).notices == []
    key = by_exercise(school).values()
    for name in ("three_datasets", "knn_bias_variance", "knn_formula"):
        assert len({json.dumps(items[name]["given"]) for items in key}) == 1000


def test_changing_the_roster_or_the_order_changes_nobodys_numbers_or_variables(tmp_path):
    school = School(tmp_path, students=6)
    school.generate()
    before = by_exercise(school)
    school.enrol(["a0", "s6", "s4", "s3", "s2", "s1"])
    school.set(
        LECTURE + 'id = "example"\n' + "".join(f"[[exercise]]{e}" for e in THREE.split("[[exercise]]")[:0:-1])
    )
    school.generate()
    school.enrol(["s5", *before.keys() - {"s5"}])
    school.generate()
    for student, items in by_exercise(school).items():
        assert items.pop("example")["parts"][0]["variable"] == "q4_mean_prediction"
        assert list(items) == list(before[student])[::-1]
        assert items == before[student]


def test_stored_variants_outlive_a_change_of_the_secret(tmp_path):
    school = School(tmp_path)
    school.generate()
    before = school.key()
    school.write("course.toml", 'title = "Kurs"\nsecret = "another"')
    school.generate()
    assert school.key() == before


@pytest.mark.parametrize("change", ["datasets = 4", "given = { sigma2 = 3 }"])
def test_a_changed_entry_is_refused_until_it_is_reissued_and_old_notebooks_still_count(tmp_path, change):
    school = School(tmp_path, ONE + '[[exercise]]\nuse = "knn_formula"')
    school.generate()
    before, record = school.key(), (tmp_path / "issued" / "b.json").read_bytes()
    old = school.notebook("s1", school.truths("s1"))
    school.set(ONE + change + '\n[[exercise]]\nuse = "knn_formula"')
    with pytest.raises(BlattwerkError, match="--reissue"):
        school.generate()
    assert (tmp_path / "issued" / "b.json").read_bytes() == record
    school.generate(reissue=True)
    assert school.key()["s1"][0] != before["s1"][0]
    assert school.key()["s1"][1] == before["s1"][1]
    assert school.result(old).points == school.result(school.notebook("s1", school.truths("s1"))).points == 10


def test_spelling_out_a_default_is_no_change(tmp_path):
    school = School(tmp_path, ONE)
    school.generate()
    school.set(ONE + "datasets = 3\npoints = 12")
    school.generate()
    assert [part["points"] for part in school.parts("s1").values()] == [2, 2, 4, 2, 2]


def test_running_out_of_variants_is_said_and_none_is_left_unused(tmp_path):
    school = School(tmp_path, '[[exercise]]\nuse = "quiz"', students=40)
    quiz.install(tmp_path)
    (notice,) = school.generate(formats=()).notices
    assert "2 students have the same givens" in notice
    assert len({items[0]["given"]["n"] for items in school.key().values()}) == 38


def test_some_givens_can_be_pinned_while_the_others_are_drawn(tmp_path):
    school = School(tmp_path, ONE + "given = { sigma2 = 1 }", students=5)
    school.generate()
    givens = [items[0]["given"] for items in school.key().values()]
    assert ({given["sigma2"] for given in givens}, len({str(given) for given in givens})) == ({"1"}, 5)


@pytest.mark.slow
def test_each_student_draws_from_a_pool_and_keeps_the_draw_when_it_grows(tmp_path):
    school = School(tmp_path, POOL + "draw = 2\npoints = 5", students=30)
    school.generate()
    before = by_exercise(school)
    assert {len(items) for items in before.values()} == {2}
    assert min(Counter(name for items in before.values() for name in items).values()) >= 12
    assert {sum(part["points"] for part in school.parts(student).values()) for student in before} == {10}
    school.set(
        POOL.replace('["three', '[{ use = "knn_formula", id = "new" }, "three') + "draw = 2\npoints = 5"
    )
    school.generate()
    assert by_exercise(school) == before


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("[[exercise]\n", "not valid TOML"),
        ('[[exercise]]\nuse = "three_dataset"', "Did you mean 'three_datasets'?"),
        (ONE + "dataset = 4", "Did you mean 'datasets'?"),
        (ONE + "datasets = 9", "one of 3, 4, 5, 6"),
        (ONE + 'weighted = "yes"', "a value like false"),
        (ONE + "given = { f = 1 }", "Did you mean 'f0'?"),
        (ONE + "given = { predictions = 1 }", "must be a list"),
        (ONE + 'given = { f0 = "x" }', "must be a number"),
        (LECTURE.replace("6]", "6], probabilities = [0.5, 0.5, 0.5]"), "must add up to 1"),
        (LECTURE.replace("[2, 4, 6]", "[]"), "pinned givens do not work"),
        (ONE + ONE, "two exercises have the id"),
        (ONE + 'id = "../x"', "../x"),
        (ONE + "points = -1", "points"),
        ("[credit]\nfolow_through = 1\n" + ONE, "Did you mean 'follow_through'?"),
        ('due = "01/02/2027"\n' + ONE, "01/02/2027"),
        (ONE + "due = 2027-01-15", "above the first [[exercise]]"),
        ("teams = true\n" + ONE, "no team column"),
        (POOL, "differ in points"),
        (POOL + "draw = 4", "cannot draw 4"),
        ("exercise = []", "no [[exercise]]"),
    ],
)
def test_a_bad_sheet_gets_a_message_and_stores_nothing(tmp_path, sheet, message):
    with pytest.raises(BlattwerkError) as caught:
        School(tmp_path, sheet).generate()
    assert message in str(caught.value)
    assert "b.toml" in str(caught.value)
    assert not (tmp_path / "issued").exists()


@pytest.mark.parametrize(
    ("record", "message"), [(b'{"format": 1, "entr', "damaged"), (b'{"format": 99}', "newer")]
)
def test_a_record_that_cannot_be_read_is_never_overwritten(tmp_path, record, message):
    path = (school := School(tmp_path)).write("issued/b.json", record)
    with pytest.raises(BlattwerkError, match=message):
        school.generate()
    assert path.read_bytes() == record


@pytest.mark.parametrize("orders", ["[]", '{"part": 3}'])
def test_damaged_orders_of_options_are_refused(tmp_path, orders):
    (school := School(tmp_path, ONE)).generate()
    path = tmp_path / "issued" / "b.json"
    path.write_text(path.read_text().replace('"stamp":', f'"orders":{orders},"stamp":'))
    with pytest.raises(BlattwerkError, match="damaged"):
        school.key()
