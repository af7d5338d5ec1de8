from collections import Counter
from itertools import permutations
from xml.etree import ElementTree

import pytest
import quiz
import sympy.abc
from authored import marks, written
from school import School

from blattwerk import BlattwerkError
from blattwerk.generator.model.computed_options import value_of
from blattwerk.generator.model.draw import Drawer
from blattwerk.generator.model.rng import Rng
from blattwerk.generator.release.manifest import FORMATS
from blattwerk.grader.platforms.moodle.questions import export_questions
from blattwerk.kinds import lettered

AREA = """
    @exercise.choice()
    def area(a, b): return a * b
    area.mistakes(credit="1/2", added=lambda a, b: a + b)
    @exercise.number()
    def price(area): return 7 * area + 3
"""
TEXT = "## area\nWhich?\n### added\nMultiply.\n## price\nHow much?\n"
SIDES = "{'a': rng.integer(3, 30), 'b': rng.integer(3, 30)}"


def options(item):
    """The first part's wordings, by letter."""
    part = item.parts[0]
    return {letter: item.option("de", part, key) for letter, key in lettered(item.variant.kind(part).keys)}


def letter_of(item, wording):
    return next(letter for letter, text in options(item).items() if text == wording)


def one_choice(root, arguments, result, text="", givens="{}"):
    code = f"x = Symbol('x')\n@exercise.choice({arguments})\ndef pick(): return {result}\n"
    return written(root, code, f"## pick\nWhich?\n{text}", givens)


def test_the_options_are_the_truth_the_mistakes_and_invented_values(tmp_path):
    item = written(tmp_path, AREA, TEXT, "{'a': 6, 'b': 9}")
    found = {text: marks(item, area=letter)["area"] for letter, text in options(item).items()}
    assert Counter(mark.verdict for mark in found.values()) == {"correct": 1, "mistake": 1, "wrong": 3}
    assert (found["$54$"].share, found["$15$"].mistake, found["$15$"].share) == (1, "added", 0.5)


def test_a_later_part_follows_through_from_the_ticked_value(tmp_path):
    item = written(tmp_path, AREA, TEXT, "{'a': 6, 'b': 9}")
    assert marks(item, area=letter_of(item, "$54$"), price="381")["price"].verdict == "correct"
    assert marks(item, area=letter_of(item, "$15$"), price="108")["price"].verdict == "follow_through"


@pytest.mark.slow
def test_the_truth_has_no_usual_rank(tmp_path):
    code = "@exercise.choice()\ndef area(a, b): return a * b"
    drawer = Drawer(written(tmp_path, code, "## area\nWhich?", SIDES).variant.exercise, {}, {})
    ranks = Counter()
    for seed in range(300):
        variant = drawer.draw(Rng(seed)).variant
        values = sorted(map(value_of, variant.orders["area"]))
        assert len(set(values)) == 5
        assert values[0] > 0
        ranks[values.index(variant.givens["a"] * variant.givens["b"])] += 1
    assert 35 < min(ranks.values()) <= max(ranks.values()) < 85


@pytest.mark.parametrize(
    ("result", "holds"),
    [
        ("Rational(1, 2)", lambda value: 0 < value < 1),
        ("Rational(22, 7)", lambda value: value.q == 7),
        ("3**60", lambda value: value > 0),
        ("0", lambda value: value.is_Integer),
        ("-300", lambda value: value < 0 and value % 100 == 0),
        ("2 * sqrt(3)", lambda value: value > 0),
        ("x**2 / 2 + 1", lambda value: value.diff() != sympy.abc.x or value == sympy.abc.x**2 / 2 + 1),
        ("Matrix([1, 0])", lambda value: value[1] != 0 or value[0] == 1),
        ("(2, 3)", lambda value: len(value) == 2),
    ],
)
def test_invented_values_look_like_the_truth_and_differ(tmp_path, result, holds):
    item = one_choice(tmp_path, "count=6", result)
    values = [value_of(key) for key in item.variant.orders["pick"]]
    assert len(set(map(sympy.simplify, values))) == len(set(options(item).values())) == 6
    assert all(map(holds, values))


def test_an_equal_value_in_another_form_is_no_distractor(tmp_path):
    item = one_choice(tmp_path, "distractors=[x**2 + 2*x + 1, x**2 + 1, 1 + x*x, nan]", "(x + 1)**2")
    assert sorted(options(item).values()) == [r"$\left(x + 1\right)^{2}$", "$x^{2} + 1$"]


def test_places_round_the_options_but_not_what_later_parts_get(tmp_path):
    code = """
        @exercise.choice(places=2, distractors=[2.5, 2.671], shuffle=False)
        def third(): return Rational(8, 3)
        @exercise.number()
        def whole(third): return 3000 * third
    """
    item = written(tmp_path, code, "## third\nWhich?\n### option\n<<option>> m\n## whole\nAnd?")
    assert options(item) == {"A": "$2{,}50$ m", "B": "$2{,}67$ m"}
    assert marks(item, third="B", whole="8000")["whole"].verdict == "correct"


@pytest.mark.parametrize(
    ("arguments", "result", "right", "count"),
    [
        ("options=lambda: [4, 5, 6]", "5", ["$5$"], 3),
        ("options=[Rational(1, 2), 1]", "Rational(2, 4)", [r"$\frac{1}{2}$"], 2),
        ("options=lambda: ['Bern', 'Rom']", "'Rom'", ["Rom"], 2),
        ("distractors=['Bern', 'Rom', 'Wien', 'Oslo'], count=3", "'Rom'", ["Rom"], 3),
        ("several=True, distractors=[4, 6, 8, 9]", "[2, 3]", ["$2$", "$3$"], 5),
    ],
)
def test_options_need_no_sections(tmp_path, arguments, result, right, count):
    item = one_choice(tmp_path, arguments, result)
    assert len(options(item)) == count
    assert marks(item, pick=", ".join(letter_of(item, text) for text in right))["pick"].verdict == "correct"


@pytest.mark.parametrize(
    ("arguments", "result", "message"),
    [
        ("", "'Rom'", "has only 1 of its options. Give it more `distractors`"),
        ("options=[1, 2]", "3", "none of the options"),
        ("count=30", "3", "from 2 to 26"),
        ("", "0.5", "is a float"),
    ],
)
def test_options_that_cannot_be_made_are_refused(tmp_path, arguments, result, message):
    with pytest.raises(BlattwerkError, match=message):
        one_choice(tmp_path, arguments, result)


@pytest.mark.slow
def test_issued_options_stay_when_the_exercise_is_fixed_and_reach_a_question_bank(tmp_path):
    python = (
        "from blattwerk import Exercise\nexercise = Exercise()\n"
        f"exercise.draw(lambda rng: {SIDES})\n"
        "@exercise.choice()\ndef area(a, b): return a + b\narea.mistakes(added=lambda a, b: a * b)\n"
    )
    text = "# Area\n<<a>> by <<b>>\n## area\nWhich?\n### added\nMultiply.\n"
    school = School(tmp_path, '[[exercise]]\nuse = "quiz"\n', language="en")
    quiz.install(tmp_path, python, text)
    school.generate(FORMATS)
    sheet = tmp_path / "release" / "b" / "s1" / "b.md"
    before, givens = sheet.read_text(), school.key()["s1"][0]["given"]
    assert "value:" not in (sheet.parent / "b.ipynb").read_text()

    quiz.install(tmp_path, python.replace("b: a * b", "b: a - b").replace("a + b", "a * b"), text)
    school.generate(FORMATS)
    assert sheet.read_text() == before
    letter = before.partition(f")** ${int(givens['a']) * int(givens['b'])}$")[0][-1]
    assert school.result(school.notebook(q1_area=letter)).points == 1

    (file,) = export_questions(*school.open(), 2).written
    bank = "".join(ElementTree.parse(file).getroot().itertext())
    assert bank.count("MULTICHOICE_V") == bank.count("Multiply.") == 2

    quiz.install(tmp_path, python.replace("a + b", "a * b + 10**6"), text)
    with pytest.raises(BlattwerkError, match="none of the options that were issued"):
        school.generate()


@pytest.mark.parametrize(
    ("listed", "result", "verdicts"),
    [
        (
            "Rational(8, 3), Rational(3, 8), -3, 3, 8",
            "Rational(8, 3)",
            {"8/3": "correct", "16/6": "correct", "3/8": "wrong", "3": "wrong", "nicht 8/3": "unreadable"},
        ),
        ("2, -3, 3", "-3", {"−3": "correct", "-3,0": "correct", "2": "wrong", "1": "unreadable"}),
        (
            "x**2, x + 2, x - 2",
            "x - 2",
            {"x-2": "correct", "-2+x": "correct", "x*x": "wrong", "c": "correct"},
        ),
        ("'o', 'e', 'a'", "'a'", {"C": "correct", "A": "wrong", "a": "unreadable", "e": "wrong"}),
    ],
)
def test_a_typed_value_ticks_the_option_that_equals_it(tmp_path, listed, result, verdicts):
    item = one_choice(tmp_path, f"options=[{listed}], shuffle=False", result)
    assert {text: marks(item, pick=text)["pick"].verdict for text in verdicts} == verdicts


def test_steps_with_the_same_computed_text_are_interchangeable_in_every_right_order(tmp_path):
    code = """
        @exercise.order(options=["a", "x1", "b", "x2"], after={"x1": "a", "x2": "b"}, shuffle=False)
        def steps(): return ["a", "x1", "b", "x2"]
    """
    item = written(tmp_path, code, "## steps\nSort.\n### option\nDo <<option[0]>>.")
    for order in map("".join, permutations("ABCD")):
        words = "".join("axbx"[ord(letter) - ord("A")] for letter in order)
        is_right = words in ("axbx", "bxax", "abxx", "baxx")
        assert (marks(item, steps=order)["steps"].verdict == "correct") == is_right, order
