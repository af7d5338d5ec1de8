import pytest

from blattwerk.grader.review.records import ReviewRecords
from blattwerk.grader.status import SheetRecords


def groups(school, variable, everyone=False):
    found = ReviewRecords(SheetRecords(*school.open())).groups(variable, everyone=everyone)
    return sorted([slot.student for slot in group.slots] for group in found)


def test_equal_answers_to_equal_numbers_are_one_group_unless_earlier_slips_differ(school):
    assert groups(school, "q1_variance") == [["s1", "s2"], ["s3"]]


def test_with_personal_numbers_nothing_is_grouped_and_giving_up_needs_nobody(school):
    assert groups(school, "q2_double") == [["s3"], ["s4"]]
    for student, words in (("s1", '"keine Ahnung"'), ("s2", '"Weiß ich nicht!"')):
        school.hand_in(school.notebook(student, q2_why=words), f"{student}.ipynb")
    school.grade()
    assert groups(school, "q2_why") == [["s4"]]


def test_equal_free_text_about_other_numbers_is_not_grouped(school):
    assert groups(school, "q2_why") == [["s1"], ["s2"], ["s4"]]


def test_a_decision_about_one_member_takes_it_out_of_its_group(school):
    school.write("overrides/b.csv", "student,variable,points\ns2,q1_variance,1\n")
    assert groups(school, "q1_variance") == [["s1"], ["s2"], ["s3"]]


@pytest.mark.slow
def test_equal_code_is_not_grouped_where_it_rests_on_other_cells(school):
    for student in ("s1", "s2"):
        cell = f"import absent_{student} as m\nq1_variance = m.result"
        school.hand_in(school.notebook(student, {"q1_variance": cell}), f"{student}.ipynb")
    school.grade()
    assert all(len(group) == 1 for group in groups(school, "q1_variance", everyone=True))


@pytest.mark.slow
def test_a_letter_is_grouped_only_where_it_names_the_same_option(school):
    school.write(
        "exercises/pick/exercise.py",
        "from blattwerk import Exercise\nexercise = Exercise()\n"
        "@exercise.draw\ndef draw(rng):\n    return {'n': 1}\n"
        "@exercise.choice(options=('x', 'y', 'z'))\ndef which(n):\n    return 'x'\n",
    )
    school.write(
        "exercises/pick/en.md",
        "# Pick\nGo.\n## which\nWhich?\n### solution\nEx.\n### x\nex\n### y\nwhy\n### z\nzed\n",
    )
    school.set('[[exercise]]\nuse = "pick"\n')
    school.generate()
    students = ["s1", "s2", "s3", "s4", "s5", "s7"]
    for student in students:
        school.hand_in(school.notebook(student, q3_which='"A oder B?"'), f"{student}.ipynb")
    school.grade()
    by_order = {}
    for student in students:
        cells = school.notebook(student)["cells"]
        question = next(text for cell in cells if "zed" in (text := "".join(cell["source"])))
        by_order.setdefault(tuple(sorted(["ex", "why", "zed"], key=question.rindex)), []).append(student)
    assert 1 < len(by_order) < len(students)
    assert groups(school, "q3_which", everyone=True) == sorted([*by_order.values(), ["s6"]])


def test_groups_do_not_depend_on_how_a_reason_is_worded(school):
    path = school.root / "results/b/results.json"
    path.write_bytes(path.read_bytes().replace(b'"reason": "', b'"reason": "Reworded. '))
    assert groups(school, "q1_variance") == [["s1", "s2"], ["s3"]]
