import json
import runpy
from pathlib import Path

import pytest
import sympy
from school import LECTURE, THREE, School

from blattwerk.grader.reports.cohort import Cohort
from blattwerk.grader.reports.similar import LISTED, find_similar

pytestmark = pytest.mark.slow

CALIBRATION = runpy.run_path(str(Path(__file__).parents[3] / "benchmarks" / "similar.py"))


@pytest.fixture(scope="module")
def population(tmp_path_factory):
    return CALIBRATION["Population"](tmp_path_factory.mktemp("course"), CALIBRATION["FIRST_SHEET"], 700)


def copy(population, students, id, typed):
    students[id] = population.mark(population.layout.items(population.issued.students[id]), typed)


def pairs(population, students):
    return {(each["student"], each["source"]) for each in find_similar(Cohort(students), population.topics)}


def first(population, size):
    population.rng.seed(size)
    return population.draw(size)


@pytest.mark.parametrize("size", [20, 300])
def test_at_most_one_honest_class_in_twenty_has_anyone_listed(population, size):
    population.rng.seed(1)
    assert sum(population.smallest_chance(size) <= LISTED for _ in range(40)) <= 2


@pytest.mark.parametrize("way", ["key", "typed", "rounded"])
def test_nine_in_ten_who_copy_two_exercises_are_found_with_their_source(population, way):
    population.rng.seed(2)
    assert sum(population.finds_copier(300, way) for _ in range(30)) >= 27


def test_many_who_copy_one_student_all_point_to_that_student(population):
    students = first(population, 100)
    source = next(id for id, student in students.items() if 0.7 < student.points / student.max_points < 0.9)
    copiers = [id for id in students if id != source][:12]
    for id in copiers:
        copy(population, students, id, {v: part.answer for v, part in students[source].parts.items()})
    assert pairs(population, students) == {(id, source) for id in copiers}


@pytest.mark.parametrize("filler", ["0", "1", "2", "0.5"])
def test_students_who_type_the_same_filler_everywhere_are_not_listed(population, filler):
    students = first(population, 60)
    for id in list(students)[:3]:
        copy(population, students, id, dict.fromkeys(students[id].parts, filler))
    assert pairs(population, students) == set()


def test_a_formula_counts_in_the_spelling_that_its_source_typed(population):
    students = first(population, 30)
    copier, source = list(students)[:2]
    typed = {variable: part.truth for variable, part in students[source].parts.items()}
    typed["q3_weighted_variance"] = str(sympy.expand(typed["q3_weighted_variance"]))
    for id in (copier, source):
        copy(population, students, id, typed)
    [entry] = find_similar(Cohort(students), population.topics)
    assert "q3_weighted_variance" in entry["variables"]


def test_a_copier_is_listed_with_the_answers_but_keeps_the_points_and_is_told_nothing(tmp_path):
    school = School(tmp_path, students=12)
    school.generate()
    school.hand_in(school.notebook("s2", school.truths("s7")))
    listed = school.grade(dry_run=True).results.similar
    assert not (tmp_path / "results").exists()
    marked = school.grade().results.students["s2"]
    [entry] = json.loads((tmp_path / "results/b/results.json").read_bytes())["similar"]
    assert [entry] == listed
    assert (entry["student"], entry["source"]) == ("s2", "s7")
    assert 0 < entry["chance"] < 0.01
    own, theirs = school.parts("s2"), school.parts("s7")
    assert entry["variables"] == [name for name in own if own[name]["truth"] != theirs[name]["truth"]]
    for name, each in zip(entry["variables"], entry["answers"], strict=True):
        assert (each["variable"], each["own_truth"]) == (name, own[name]["truth"])
        assert each["answer"] == each["source_truth"] == theirs[name]["truth"]
    feedback = school.feedback("s2")
    school.enrol(["s2"])
    alone = school.grade().results
    assert (alone.similar, alone.students["s2"], school.feedback("s2")) == ([], marked, feedback)


def test_the_same_wrong_answers_to_pinned_givens_are_no_evidence(tmp_path):
    school = School(tmp_path, LECTURE, students=12)
    school.generate()
    for id in ("s1", "s2"):
        answers = {"q1_mean_prediction": "4.37", "q1_bias2": "0.3969", "q1_variance": "2.8036"}
        school.hand_in(school.notebook(id, **answers, q1_mse="9.13"), f"{id}.ipynb")
    assert school.grade().results.similar == []


def test_a_team_that_copies_another_is_listed_once_and_teammates_never(tmp_path):
    school = School(tmp_path, f"teams = true\n{THREE}")
    school.write("roster.csv", "id,name,team\n" + "".join(f"s{n},Invented,t{n // 2}\n" for n in range(20)))
    school.generate()
    school.hand_in(school.notebook("s1", school.truths("s5")))
    assert [(each["student"], each["source"]) for each in school.grade().results.similar] == [("s0", "s4")]
