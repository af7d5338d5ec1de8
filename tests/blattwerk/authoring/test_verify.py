import pytest
import quiz

from blattwerk.authoring.samples import option_sets
from blattwerk.authoring.verify import verify
from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.templates import Templates
from blattwerk.generator.model.library import Library
from blattwerk.generator.render.formats import Renderer


def verified(tmp_path, python=quiz.PYTHON, text=quiz.TEXT, german=None, seeds=60):
    folder = quiz.install(tmp_path, python, text)
    if german:
        (folder / "de.md").write_text(german, encoding="utf-8")
    return verify(Library(tmp_path / "exercises").load("quiz"), {}, seeds, Renderer(Templates()))


@pytest.mark.slow
def test_it_estimates_the_variants_the_redraws_and_a_guess(tmp_path):
    python = quiz.PYTHON.replace("    return {", "    require(n % 2)\n    return {").replace(
        "Rational\n", "Rational, require\n"
    )
    found = verified(tmp_path, python, seeds=150)
    assert (found.distinct, round(found.redraw_rate, 1)) == (19, 0.5)
    assert 19 <= found.variants <= 23
    assert 1 / 7 < found.guess < 3 / 7  # about half of each of two single choices, and a little more


def test_it_tries_the_extremes_of_the_options():
    assert option_sets(Library().load("three_datasets")) == [
        {},
        {"weighted": True},
        {"datasets": 6},
        {"datasets": 6, "weighted": True},
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("return 2 * n", "return 2 * n if n != 17 else 34.0", r"seed \d+: .*exercise.py, line 14: .*float"),
        (
            "n = rng.integer(3,",
            "n = int(np.random.randint(10**6)) + rng.integer(3,",
            "same seed drew other givens",
        ),
        (
            '"share": Rational(1, 3)',
            '"hint": "odd" if n % 2 else "even"',
            "hidden given 'parity' shows in the notebook",
        ),
        (
            "(figure, n):",
            "(figure, n, parity):\n    figure.suptitle(parity)",
            "hidden given 'parity' shows in q1-line.svg",
        ),
        ("figure.subplots().plot([0, 1], [0, int(n)])", "pass", "the figure is empty"),
        ("ddof=1", "ddof=0", "'sample_variance' is marked as correct"),
        ("    return np.var(values)\n", "    return np.var(values) + np.random.rand()\n", "against itself"),
        ("    return np.var(values)\n", "    np.var(values)\n", "any code would pass"),
        ("    return np.var(values)\n", "    return iter(values)\n", "no plain data"),
        ("inputs=inputs", "inputs=inputs, forbid=['np.var']", "against itself.*uses np.var"),
        ("inputs=inputs", "inputs=inputs, compare=lambda a, b: a < b", "against itself"),
        ("return 2 * n", "return n", "given 'n' earns full marks for 'double' in every variant"),
        (
            "def inputs",
            "@side.route\ndef other(n):\n    return 'above'\n\n\ndef inputs",
            "does not lead to the truth",
        ),
    ],
)
def test_it_finds_a_fault_in_the_code(tmp_path, old, new, message):
    with pytest.raises(BlattwerkError, match=message):
        verified(tmp_path, quiz.PYTHON.replace(old, new))


@pytest.mark.parametrize(
    ("german", "message"),
    [
        (quiz.TEXT.replace("<<n>>$.", "7$."), "en.md shows n here"),
        (quiz.TEXT.replace("#### reason\nNine is three times three.\n", ""), "de.md lacks this section"),
        (quiz.TEXT.replace("A rising line", ""), "needs alt text"),
    ],
)
def test_it_finds_where_the_languages_differ(tmp_path, german, message):
    with pytest.raises(BlattwerkError, match=message):
        verified(tmp_path, german=german)


@pytest.mark.slow
def test_the_questions_own_expression_may_only_be_the_answer_where_that_is_meant(tmp_path):
    python = "from sympy.abc import x\n" + quiz.PYTHON.replace(
        "@exercise.figure",
        "@exercise.formula(symbols=[x])\ndef factors(n):\n    return x * (x + n)\n@exercise.figure",
    )
    text = quiz.TEXT + "## factors\nFactorise $f(x) = x^2 + <<n>> x$.\n### solution\nTake $x$ out.\n"
    with pytest.raises(BlattwerkError, match=r"own expression, such as .*x\^2 \+ \d+ x, earns full marks"):
        verified(tmp_path, python, text, seeds=1)
    assert verified(tmp_path, python + "factors.may_be_copied()\n", text, seeds=1).seeds == 1


@pytest.mark.slow
def test_a_character_that_one_format_lacks_and_a_double_sign_are_warnings(tmp_path):
    text = quiz.TEXT.replace("Double it.", "Double Ж, not $1 + <<-n>>$.")
    tex, sign = sorted(verified(tmp_path, text=text, seeds=2).warnings.values())
    assert ("pdflatex cannot set" in tex, "a formula reads `+ -" in sign) == (True, True)


@pytest.mark.slow
def test_a_step_in_the_question_must_not_be_the_answer_and_options_must_differ(tmp_path):
    step = "@exercise.step\ndef twice(n):\n    return 2 * n\n@exercise.number("
    python = quiz.PYTHON.replace("@exercise.number(", step)
    with pytest.raises(BlattwerkError, match="the step 'twice' earns full marks"):
        verified(tmp_path, python, quiz.TEXT.replace("Double it.", "Is it <<twice>>?"), seeds=1)
    with pytest.raises(BlattwerkError, match="two options of 'kind' read the same: Odd"):
        verified(tmp_path, text=quiz.TEXT.replace("Even", "Odd"), seeds=1)
