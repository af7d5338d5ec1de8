import pytest
import quiz
from visitors import DUE, OPEN, configure, previews_of, words

from blattwerk.portal import practice_attempts
from blattwerk.portal.practice_attempts import PracticeAttempt

FEW = """\
from blattwerk import Exercise

exercise = Exercise()

@exercise.draw
def draw(rng):
    return {"n": rng.integer(11, 14)}

@exercise.number()
def double(n):
    return 2 * n

@double.mistake
def square(n):
    return n * n
"""
TEXT = "# Few\nTake <<n>>.\n\n## double\nDouble it.\n"
TEXT += "### solution\nTwice is <<double>>.\n\n### square\nYou squared.\n"


@pytest.fixture
def few(school):
    """An exercise with four variants, three of which are on a sheet that is not open."""
    school.write("exercises/few/exercise.py", FEW)
    school.write("exercises/few/en.md", TEXT)
    school.set('[[exercise]]\nuse = "few"\n')
    school.generate()
    configure(school, 'practice = ["few"]\n')
    (left,) = {11, 12, 13, 14} - {int(items[0]["given"]["n"]) for items in school.key().values()}
    return left


def test_practice_marks_at_once_names_the_mistake_and_shows_the_solution_on_request(few, visit):
    student = visit("s1")
    assert "Few" in words(student.get("/practice/"))
    page = student.open("/practice/few")
    path = page.request.path
    assert "Twice" not in page.text
    assert "Correct" in words(student.post(path, q1_double=str(2 * few)))
    assert "You squared." in words(slip := student.post(path, q1_double=str(few * few)))
    assert "Twice" not in slip.text
    assert f"Twice is {2 * few}." in words(student.post(path, action="solution"))
    assert "<mfrac>" in previews_of(student.post(f"{path}/preview", q1_double="1/2"))["q1_double"]


def test_practice_never_shows_an_issued_variant(school, few, visit):
    student = visit("s1")
    assert all(f"Take {few}." in words(student.get("/practice/few")) for _ in range(12))
    school.enrol(["s1", "s2", "s3", "s4"])
    school.generate()
    assert "no numbers left" in words(student.get("/practice/few"))


def test_only_listed_exercises_can_be_practised(few, visit):
    assert visit("s1").get("/practice/three_datasets").status_code == 404


def test_code_is_run_in_isolation(school, isolation):
    quiz.install(school.root)
    school.set(OPEN)
    attempt, proof = PracticeAttempt(school.root, "quiz", "0" * 12, "en"), school.root / "escaped"
    right = "def spread(values):\n    return np.var(values)\n"
    try:
        assert "Correct" in practice_attempts.marks(attempt, {"q1_spread": right})["q1_spread"]
        practice_attempts.marks(attempt, {"q1_spread": f"open({str(proof)!r}, 'w')\n{right}"})
    finally:
        practice_attempts.isolated_runner().close()
    assert not proof.exists()


def test_while_an_exercise_is_on_an_open_sheet_practice_gives_none_of_its_answers_away(
    school, few, visit, clock
):
    school.write("exercises/few/exercise.py", f"{FEW}\n@exercise.number()\ndef always():\n    return 7\n")
    school.write("exercises/few/en.md", f"{TEXT}\n## always\nA week's days?\n")
    school.set(f'{DUE}late = {{ per_day = 0.5 }}\n[[exercise]]\nuse = "few"\n')
    school.generate()
    student = visit("s1")
    path = student.open("/practice/few").request.path
    for time, marked, is_solved in (("2040-01-16T23:59", 1, False), ("2040-01-17T00:00", 2, True)):
        clock(time)
        page = words(student.post(path, q1_double=str(2 * few), q1_always="7", action="solution"))
        assert (page.count("Correct"), "Twice is" in page) == (marked, is_solved)
        assert ("still earns points" in page) != is_solved


@pytest.mark.parametrize(
    ("settings", "formats"),
    [
        ("opens = 2040-01-15\nduration = 60", ["ipynb"]),
        ("opens = 2040-01-15\nexam = true", ["ipynb"]),
        ("exam = true", ["pdf"]),
    ],
)
def test_practice_does_not_tell_what_a_coming_test_or_exam_asks(school, few, visit, settings, formats):
    school.set(f'{settings}\npaper.spares = 0\n[[exercise]]\nuse = "few"\n')
    school.generate(formats)
    student = visit("s1")
    assert "/practice/few" in student.get("/practice/").text
    page = words(student.post(student.open("/practice/few").request.path, action="solution"))
    assert "Twice is" in page and "still earns points" not in page
