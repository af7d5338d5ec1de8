import shutil

import pytest
from school import School

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.course import Course
from blattwerk.generator.issue.assign_variants import issue
from blattwerk.generator.issue.record import write_issued
from blattwerk.generator.model.library import BUILT_IN

POOL = '[[exercise]]\npool = "own"\npoints = 4\n'


def add_exercise(school, place):
    shutil.copytree(BUILT_IN / "bias_variance" / "three_datasets", school.root / "exercises" / place)


@pytest.fixture
def school(tmp_path):
    school = School(tmp_path, POOL, students=4)
    for name in "xyz":
        add_exercise(school, f"own/{name}")
    return school


def issued(school, name, text=POOL):
    school.write(f"sheets/{name}.toml", f'title = "T"\n{text}')
    course = Course(school.root)
    record, _ = issue(course, course.sheet(name), workers=1)
    write_issued(school.root, name, record)
    return record.students


@pytest.mark.slow
def test_nobody_gets_an_exercise_again_while_others_remain(school):
    sheets = [issued(school, "b", '[[exercise]]\nuse = "y"\nid = "first"\n')]
    sheets += [issued(school, name) for name in "cde"]
    for student in sheets[0]:
        assert sorted([*sheets[1][student], *sheets[2][student]]) == ["x", "z"]
        assert len(sheets[3][student]) == 1


@pytest.mark.slow
def test_an_issued_sheet_keeps_its_exercises_whatever_happens_to_the_folder(school):
    before = issued(school, "b")
    issued(school, "a")
    add_exercise(school, "own/new")
    (school.root / "exercises/own/x").rename(school.root / "exercises/x")
    assert issued(school, "b") == before
    assert [entry.id for entry in school.open()[1].entries] == ["x", "y", "z"]


def test_the_pool_leaves_out_what_the_sheet_names_elsewhere(school):
    school.set(POOL + '[[exercise]]\nuse = "x"\n')
    assert [(e.id, bool(e.pool)) for e in school.open()[1].entries] == [
        ("y", True),
        ("z", True),
        ("x", False),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (POOL.replace("own", "bias_varience"), "no subject 'bias_varience'.*bias_variance"),
        (POOL.replace("own", "bagging"), "an exercise, not a subject"),
        (POOL + "draw = 4\n", "cannot draw 4 exercises from 3"),
        (POOL + POOL, "two pools draw from 'own'"),
    ],
)
def test_a_faulty_pool_is_explained(school, text, message):
    school.set(text)
    with pytest.raises(BlattwerkError, match=message):
        school.open()
