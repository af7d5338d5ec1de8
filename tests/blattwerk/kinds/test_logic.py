"""Logical formulas, their normal forms, and grids of truth values."""

from itertools import combinations, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Equivalent, Implies, Matrix, SOPform, Xor, symbols, true

from blattwerk import BlattwerkError, Exercise, check
from blattwerk.generator.course.settings import Credit
from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.exercise_loader import LoadedExercise
from blattwerk.generator.model.variant import Variant
from blattwerk.grader.marking.check import prepared
from blattwerk.grader.marking.mark_exercise import mark_item
from blattwerk.kinds import Answer
from blattwerk.maths import printing
from blattwerk.maths.boolean import count_literals, shortest_cover

A, B, C = symbols("a b c")
TRUTH = ~A | (B & ~C)


def rows(table):
    return [row for line in table.strip().splitlines() for row in line.split(" ¦ ")]


@pytest.mark.parametrize(
    "text",
    rows(r"""
¬a ∨ (b ∧ ¬c) ¦ a → (b ∧ ¬c) ¦ not a or b and not c ¦ Ich glaube nicht a oder b und nicht c ¦ ~a | b & ~c
!a || (b && !c) ¦ a' + bc' ¦ \bar a + b\overline{c} ¦ \overline{a\overline{b\bar{c}}} ¦ ā + bc̄ ¦ -a v (b ^ -c)
$\neg a \lor (b \land \lnot c)$ ¦ f(a,b,c) = A' + BC' ¦ f = a' + b·c' ¦ wenn a, dann b und nicht c
Antwort: ~a|b&~c
a → b∧¬c ⇔ ¬a ∨ b∧¬c ¦ a → b∧¬c ≡ ¬a ∨ b∧¬c ¦ Or(Not(a), And(b, Not(c))) ¦ DNF: ¬a ∨ b¬c ¦ ~a \/ (b /\ ~c)
a nand (b nand not c) ¦ \text{nicht } a \text{ oder } (b \text{ und nicht } c)
(a ⊕ 1) ∨ ((b ↓ b) ↓ c)
"""),
)
def test_a_formula_is_read_in_signs_in_words_and_as_in_electronics(text):
    assert check(text, TRUTH).verdict == "correct"
    assert check(text, A & B & C).share == 0


@pytest.mark.parametrize("text", ["¬a ∨ b", "~a", "a or b and not c", "wahr", "0", "a <-> b", "a'b + c"])
def test_another_truth_table_is_wrong(text):
    assert check(text, TRUTH).verdict == "wrong"


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("a ^ b", Xor(A, B)),
        ("a → b → c", Implies(Implies(A, B), C)),
        ("a ∧ b (falsch)", A & B),
        ("a ∧ d", A & B),
        ("a\nb", A | B),
        ("a = b", Equivalent(A, B)),
        ("a ∧ b oder a ∨ b", A & B),
        ("(" * 50 + "a" + ")" * 50, A & B),
        ("¬" * 300 + "a", A & B),
    ],
)
def test_a_doubtful_spelling_goes_to_a_person(text, truth):
    assert check(text, truth).verdict == "unreadable"


def test_computed_formulas_constants_and_symbols_named_like_truth_values():
    for truth in (TRUTH, Xor(A, B) & C, Equivalent(A, B), Implies(A | B, C)):
        assert check(truth, truth).verdict == "correct"
    assert check("a ∨ ¬a", true, symbols=[A]).verdict == check("w", True).verdict == "correct"
    assert check("w v f", symbols("w") | symbols("f")).verdict == "correct"
    assert check("w", symbols("w") | symbols("f")).verdict == "wrong"


@pytest.mark.parametrize(
    ("text", "forms"),
    [
        ("a' + bc'", "dnf minimal minimal_dnf"),
        ("a' + abc'", "dnf"),
        ("a' + bc' + bc'", "dnf"),
        ("(a' + b)(a' + c')", "cnf minimal minimal_cnf"),
        ("a → bc'", "minimal"),
        ("¬¬¬a ∨ bc'", ""),
        ("a'b'c' + a'b'c + a'bc' + a'bc + abc'", "dnf canonical_dnf"),
        ("(a'+b+c)(a'+b+c')(a'+b'+c')", "cnf canonical_cnf"),
    ],
)
def test_an_equivalent_formula_needs_the_form_that_is_asked_for(text, forms):
    for form in ("dnf", "cnf", "minimal", "minimal_dnf", "minimal_cnf", "canonical_dnf", "canonical_cnf"):
        assert check(text, TRUTH, form=form).verdict == ("correct" if form in forms.split() else "wrong_form")


def test_a_formula_in_a_question_is_printed_with_the_brackets_that_its_meaning_needs():
    for truth in (
        Equivalent(A, B) | (Xor(B, C) & A),
        ~(A | B) & C,
        Implies(Implies(A, B), C),
        ~Xor(A, B & C),
    ):
        assert check(printing.latex(truth), truth).verdict == "correct"


def test_a_bad_form_or_too_many_symbols_are_the_authors_error():
    with pytest.raises(BlattwerkError, match="dnf"):
        check("a", TRUTH, form="DNF")
    with pytest.raises(BlattwerkError, match="at most 5"):
        check("a", Xor(*symbols("a:f")), form="minimal")


@pytest.mark.slow
def test_no_shorter_cover_exists_for_any_function_of_three_variables():
    points = [tuple(bool(row >> i & 1) for i in range(3)) for row in range(8)]
    terms = list(product((True, False, None), repeat=3))
    covers = {
        term: sum(
            1 << row
            for row, p in enumerate(points)
            if all(t in (None, v) for t, v in zip(term, p, strict=True))
        )
        for term in terms
    }
    best = {}
    for chosen in (each for count in range(5) for each in combinations(terms, count)):
        table = sum(1 << row for row in range(8) if any(covers[term] >> row & 1 for term in chosen))
        cost = (len(chosen), sum(3 - term.count(None) for term in chosen))
        best[table] = min(best.get(table, cost), cost)
    found = {table: shortest_cover(table, 3) for table in range(256)}
    assert {table: (len(cover), count_literals(cover)) for table, cover in found.items()} == best


FORMULAS = st.recursive(
    st.sampled_from("abc"),
    lambda inner: (
        st.builds("(not {})".format, inner)
        | st.builds("({} {} {})".format, inner, st.sampled_from(["and", "or"]), inner)
    ),
    max_leaves=8,
)


@pytest.mark.slow
@settings(max_examples=150)
@given(FORMULAS, FORMULAS, st.sampled_from(["dnf", "cnf", "minimal", "minimal_cnf", "canonical_cnf"]))
def test_the_verdict_agrees_with_pythons_own_logic(text, other, form):
    def ones(source):
        return [row for row in product((0, 1), repeat=3) if eval(source, dict(zip("abc", row, strict=True)))]

    truth, options = SOPform([A, B, C], ones(other)), {"kind": "logic", "symbols": [A, B, C]}
    in_signs = text.replace("not ", "¬").replace(" and ", "·").replace(" or ", "+")
    for spelling in (text, in_signs):
        assert check(spelling, truth, **options).verdict == (
            "correct" if ones(text) == ones(other) else "wrong"
        )
    kind, value = prepared(truth, "logic", {"symbols": [A, B, C], "form": form})
    assert check(kind.to_text(value), truth, form=form, **options).verdict == "correct"


@pytest.mark.parametrize(
    "text",
    rows(r"""
w w f f ¦ T, T, F, F ¦ wwff ¦ 1100 ¦ (w; w; f; f)^T ¦ wahr, wahr, falsch, falsch ¦ [True, True, False, False]
f = (w,w,f,f) ¦ Ich glaube w w f f ¦ \top, \top, \bot, \bot
"""),
)
def test_truth_values_in_a_grid_are_ones_and_zeros(text):
    assert check(text, [True, True, False, False]).verdict == "correct"
    assert check(text, Matrix([0, 1, 0, 0])).verdict == "partial"
    assert check(text, Matrix([3, 3, 5, 5])).verdict == "unreadable"


def test_a_table_takes_truth_values():
    labels = {"rows": ["p", "q"], "columns": ["x", "y"]}
    assert check("w f\nf w", [[True, False], [False, True]], **labels).verdict == "correct"


def test_a_letter_in_a_calculation_or_a_family_is_no_truth_value():
    t = symbols("t")
    assert check("(t, t - 1, t)", Matrix([t, t - 1, t]), free=[t]).verdict == "correct"
    assert check("(t, t, t)", Matrix([t, t, t]), free=[t]).verdict == "correct"
    assert check("t (1, 1, 0)", Matrix([1, 1, 0])).verdict == "unreadable"


@pytest.mark.parametrize(
    ("formula", "column", "verdicts"),
    [
        ("a → b ∧ c", "f f w w", ("wrong", "follow_through")),
        ("a ∧ (b' + c)", "f w f f", ("mistake", "follow_through")),
        ("a", "w w f f", ("wrong", "partial")),
    ],
)
def test_a_truth_table_follows_from_a_wrong_formula_unless_that_is_made_up(
    tmp_path, formula, column, verdicts
):
    exercise = Exercise()
    exercise.draw(lambda rng: {})

    @exercise.logic(symbols=[A, B, C])
    def rule():
        return TRUTH

    @exercise.vector()
    def table(rule):
        return [rule.subs({A: a, B: b, C: False}) for a, b in product((True, False), repeat=2)]

    rule.mistakes(negated=lambda rule: ~rule)
    variant = Variant(LoadedExercise(tmp_path, exercise, exercise.drawing, ()), {}, {})
    item = Item("logic", 1, variant, {name: name for name in exercise.parts})
    marks = mark_item(item, {"rule": [Answer(formula)], "table": [Answer(column)]}, Credit(), "en")
    assert (marks["rule"].verdict, marks["table"].verdict) == verdicts
