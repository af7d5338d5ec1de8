from dataclasses import replace
from fractions import Fraction

import pytest
import quiz
from school import School

from blattwerk.kinds import Answer, Unreadable, make_kind

WORDINGS = {"true": "Wahr", "false": "Falsch", "open": "Nicht zu entscheiden"}


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    school = School(
        tmp_path_factory.mktemp("course"), '[[exercise]]\nuse = "quiz"\nexplain = true', students=12
    )
    quiz.install(school.root)
    school.generate()
    return school


def ticked(text, keys, wording):
    try:
        return replace(make_kind("choice", options=keys), wording=wording).read(Answer(text)).keys
    except Unreadable:
        return None


def ticking(school, variable, *keys, **others):
    letters = {key: letter for letter, key in school.parts("s1")[variable]["options"].items()}
    answer = '"' + ", ".join(letters[key] for key in keys) + '"'
    return school.result(school.notebook(**{variable: answer}, **others)).parts[variable]


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        *((text, {"true"}) for text in ("A", "a", "(A)", "A)", "Antwort A", "wahr", "A: Wahr", "True")),
        *(
            (text, {"true", "open"})
            for text in ("A, C", "AC", "ac", "ca", "C und A", "['A', 'C']", "A;C", "A + C")
        ),
        ("nicht zu entscheiden.", {"open"}),
        *((text, None) for text in ("D", "A oder B", "nicht A", "A?", "1", "Bach", "A: Falsch", "A-C")),
    ],
)
def test_options_are_named_by_letter_or_wording(text, keys):
    assert ticked(text, list(WORDINGS), WORDINGS.get) == keys


@pytest.mark.parametrize(
    ("text", "keys"),
    [("3", {"3"}), ("[1, 3]", {"1", "3"}), ("Kurven 1 und 3", {"1", "3"}), ("1 oder 3", None), ("4", None)],
)
def test_options_that_stand_for_numbers_are_named_by_them_too(text, keys):
    assert ticked(text, ["1", "2", "3"], "Kurve {}".format) == keys


@pytest.mark.slow
def test_options_are_shuffled_per_student(school):
    assert len({parts["q1_primes"]["truth"] for parts in map(school.parts, school.key())}) > 2


@pytest.mark.parametrize(
    ("keys", "verdict", "share"),
    [
        (("two", "three"), "correct", 1),
        (("two",), "partial", Fraction(1, 2)),
        (("two", "three", "four"), "partial", Fraction(1, 2)),
        (("two", "four"), "wrong", 0),
        (("two", "three", "nine"), "mistake", Fraction(1, 2)),
        (("two", "nine"), "mistake", 0),
        (("two", "three", "four", "nine"), "wrong", 0),
    ],
)
def test_wrong_ticks_cost_and_ticking_everything_earns_nothing(school, keys, verdict, share):
    part = ticking(school, "q1_primes", *keys)
    assert (part.verdict, part.points) == (verdict, 2 * share)


def test_two_letters_for_a_single_choice_earn_nothing(school):
    assert ticking(school, "q1_kind", "even", "odd").points == 0


def test_a_choice_follows_through_from_a_number(school):
    assert ticking(school, "q1_side", "above", q1_double="2000").verdict == "follow_through"
    assert ticking(school, "q1_side", "above").verdict == "wrong"


@pytest.mark.parametrize("written", ["A (Even)", "A/B"])
def test_unquoted_letters_with_more_are_never_run(school, written):
    assert school.result(school.notebook(q1_kind=written)).parts["q1_kind"].reason.count("Error") == 0


def test_unquoted_letters_count(school):
    truth = school.parts("s1")["q1_primes"]["truth"]
    assert school.result(school.notebook(q1_primes=truth)).parts["q1_primes"].verdict == "correct"


@pytest.mark.parametrize("written", ['"""Weil es\nso ist."""', "Weil es so ist.", '"Weil es so ist."'])
def test_free_text_goes_to_a_person(school, written):
    result = school.result(school.notebook(q1_why=written))
    assert (result.status, result.parts["q1_why"].answer.split()) == ("review", ["Weil", "es", "so", "ist."])


@pytest.mark.usefixtures("isolation")
@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (None, "correct"),
        ("def spread(v):\n    return ((v - v.mean())**2).mean()", "correct"),
        ("def q1_spread(v): return round(float(np.var(v)), 3)", "correct"),
        ("q1_spread = lambda v: np.var(v)", "correct"),
        ("def spread(values):\n    return values.var(ddof=1)\nq1_spread = spread", "sample_variance"),
        ("def spread(values):\n    return 1.0", "wrong"),
        ("def spread(values):\n    np.var(values)", "wrong"),
        ("def spread(values)\n    return np.var(values)", "wrong"),
        ("def spread(values):\n    return {'variance': np.var(values)}", "unreadable"),
        ('def spread(values):\n    """Later."""\n    pass\n\nq1_spread = spread', "blank"),
    ],
)
def test_a_function_is_compared_with_the_reference_and_its_mistakes(school, source, expected):
    source = source or school.parts("s1")["q1_spread"]["truth"]
    part = school.result(school.notebook(cells={"q1_spread": source})).parts["q1_spread"]
    assert (part.mistake or part.verdict) == expected
