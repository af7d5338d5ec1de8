import pytest
from school import School

from blattwerk.errors import BlattwerkError
from blattwerk.generator.issue.renames import parse_renames

pytestmark = pytest.mark.slow
EXERCISE = """
from blattwerk import Exercise

exercise = Exercise()

@exercise.draw
def draw(rng, factor=2):
    return {"count": rng.integer(10, 9999)}

@exercise.number(points=3)
def product(count, factor):
    return factor * count

@exercise.choice(options=("even", "odd", "neither"))
def parity(count):
    return "odd" if count % 2 else "even"
"""
WORDING = """# Multiples
Let $n = <<count>>$.
## product
Multiply it by <<factor>>.
### solution
So.
## parity
What is it?
### solution
So.
### even
Even
### odd
Odd
### neither
Neither
"""
SHEET = '[[exercise]]\nuse = "own"\nfactor = 7\n'


def edit(school, old="", new=""):
    school.write("exercises/own/exercise.py", EXERCISE.replace(old, new))
    school.write("exercises/own/en.md", WORDING.replace(old, new))
    school.set(SHEET.replace(old, new))


@pytest.fixture
def school(tmp_path):
    edit(school := School(tmp_path, language="en"))
    school.generate()
    school.hand_in(school.notebook("s1", school.truths("s1")))
    return school


def mark(school):
    result = school.grade().results.students["s1"]
    return result.points, result.max_points, list(result.parts)


@pytest.mark.parametrize("old", ["product", "parity", "count", "factor"])
def test_a_rename_is_refused_until_it_is_declared_and_then_changes_no_mark(school, old):
    edit(school, old, "other")
    for command in (school.generate, school.grade):
        with pytest.raises(BlattwerkError, match=f"generate b --rename {old}=other"):
            command()
    for _ in range(2):
        school.generate(renames={old: "other"})
    assert mark(school) == (4, 4, ["q1_product", "q1_parity"])


def test_reissuing_does_not_let_a_rename_cost_an_old_notebook_its_answer(school):
    edit(school, "product", "other")
    school.generate(reissue=True)
    assert list(school.parts("s1")) == ["q1_other", "q1_parity"]
    with pytest.raises(BlattwerkError, match="--rename product=other"):
        school.grade()
    school.generate(renames={"product": "other"})
    assert mark(school)[:2] == (4, 4)


def test_a_part_can_be_declared_removed(school):
    edit(school, "product", "other")
    school.generate(renames={"product": ""})
    assert school.grade().results.students["s1"].parts.keys() == {"q1_parity", "q1_other"}


def test_a_new_part_under_a_former_name_gets_a_variable_of_its_own(school):
    edit(school, "product", "other")
    school.generate(renames={"product": "other"})
    added = "\n@exercise.number()\ndef product(count):\n    return count\n"
    school.write("exercises/own/exercise.py", EXERCISE.replace("product", "other") + added)
    school.write(
        "exercises/own/en.md", WORDING.replace("product", "other") + "## product\nSay it.\n### solution\nSo."
    )
    school.generate()
    assert list(school.parts("s1")) == ["q1_product", "q1_parity", "q1_product_new"]


@pytest.mark.parametrize("text", ["product", "product=typo", "absent=other", "a b=c"])
def test_a_rename_that_fits_nothing_changes_nothing(school, text):
    edit(school, "product", "other")
    before = (school.root / "issued/b.json").read_bytes()
    with pytest.raises(BlattwerkError, match="--rename"):
        school.generate(renames=parse_renames([text]))
    assert (school.root / "issued/b.json").read_bytes() == before


def test_a_rename_that_version_0_1_took_in_gives_no_zero_to_a_notebook_with_the_old_name(school):
    edit(school, "product", "other")
    record = school.root / "issued/b.json"
    record.write_text(record.read_text().replace('"product":', '"other": "q1_other", "product":'))
    school.generate()
    school.hand_in(school.notebook("s2"), "blank.ipynb")
    students = school.grade().results.students
    assert (students["s1"].status, students["s1"].parts["q1_other"].verdict) == ("review", "review")
    assert (students["s2"].status, students["s2"].points) == ("graded", 0)


def test_a_part_that_came_after_a_notebook_was_handed_out_is_no_zero_in_it(school):
    folder = school.root / "exercises" / "own"
    with (folder / "exercise.py").open("a") as code, (folder / "en.md").open("a") as text:
        code.write("\n@exercise.number()\ndef half(count):\n    return count / 2\n")
        text.write("## half\nHalve it.\n### solution\nSo.\n")
    school.generate()
    school.hand_in(school.notebook("s2"), "blank.ipynb")
    students = school.grade().results.students
    assert (students["s1"].status, students["s1"].parts["q1_half"].verdict) == ("review", "review")
    assert (students["s2"].status, students["s2"].parts["q1_half"].verdict) == ("graded", "blank")
