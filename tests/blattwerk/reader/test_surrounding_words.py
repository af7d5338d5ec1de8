"""The same words around an answer have the same effect on every kind. All answers are invented."""

import json
import subprocess
import sys
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sympy import Abs, Eq, FiniteSet, Interval, Matrix, Rational, Symbol

from blattwerk import check
from blattwerk.grader.marking.check import prepared
from blattwerk.grader.marking.judge import judge_by_truth
from blattwerk.kinds import Answer, kind_named, kind_names, make_kind, restore
from blattwerk.reader.language import LANGUAGES
from blattwerk.reader.normalise import normalised
from blattwerk.reader.surrounding_words import (
    ONLY_NUMBERS,
    BareAnswer,
    Expected,
    bare_answer,
    is_blank,
)
from blattwerk.reader.unlisted_words import shortened
from blattwerk.verdicts import NEEDS_A_PERSON

x, y = Symbol("x", real=True), Symbol("y", real=True)
REGIMES = {"under": "zu starr", "over": "zu flexibel", "fine": "passend", "odd": "verzerrt"}
LABELS = {"rows": ["a", "b"], "columns": ["TPR", "FPR"]}
# The truth, the options, a right answer, and one that earns nothing.
KINDS = {
    "number": (Rational(8, 3), {}, "8/3", "7/2"),
    "decimal": (Rational(-8, 3), {}, "-2,67", "-4,5"),
    "quantity": (10, {"unit": "m/s"}, "36 km/h", "50 km/h"),
    "percent": (Rational(1, 4), {"percent": True}, "25 %", "40 %"),
    "formula": (x**2 + 1, {}, "x^2 + 1", "x^2 - 3"),
    "vector": (Matrix([1, 2]), {}, "(1; 2)", "(5; 7)"),
    "general": (y * x + 1, {"free": [y]}, "C x + 1", "C x + 2"),
    "line": (Matrix([1 + y, 2]), {"free": [y]}, "(0; 2) + t (2; 0)", "(0; 2) + t (2; 1)"),
    "basis": (Matrix([[1, 0], [0, 1], [0, 0]]), {"up_to": "span"}, "(1; 1; 0), (0; 1; 0)", "(1; 1; 1)"),
    "matrix": (Matrix([[1, 2], [3, 4]]), {}, "[[1, 2], [3, 4]]", "[[5, 6], [7, 8]]"),
    "table": ([[1, 2], [3, 4]], LABELS, "[1 2; 3 4]", "[5 6; 7 8]"),
    "set": (FiniteSet(1, 2), {}, "{1; 2}", "{5; 7}"),
    "roots": (FiniteSet(-7, 6), {}, "x = 6 oder x = -7", "x = 1 oder x = 2"),
    "interval": (Interval.open(0, 1), {}, "]0; 1[", "]3; 4["),
    "relation": (Eq(y, 3 - 2 * x), {}, "y = 3 - 2x", "y = 5x + 1"),
    "working": ((Eq(3 * x + 4, x + 10), Eq(x, 3)), {}, "2x = 6 ⇔ x = 3", "x = 4"),
    "logic": (Symbol("p") & ~Symbol("q"), {}, "y = p ∧ ¬q", "y = p ∧ q"),
    "choice": ("over", {"several": False}, "B", "C"),
    "several": (frozenset(["under", "fine"]), {"several": True}, "A, C", "B, D"),
    "order": (list("BAC"), {}, "B, A, C", "C, A, B"),
    "groups": ([{"A", "C"}, {"B", "D"}], {}, "{A, C}, {B, D}", "{A, B}, {C, D}"),
    "word": ("Overfitting", {}, "Overfitting", "Regression"),
}
HARMLESS = r"""
@ ¦ @. ¦ @; ¦ $@$ ¦ $$@$$ ¦ \(@\) ¦ \[ @ \] ¦ **@** ¦ *@* ¦ __@__ ¦ `@` ¦ "@" ¦ „@“ ¦ '@' ¦ <b>@</b>
\mathbf{@} ¦ \text{@} ¦ \boxed{@} ¦ $\boxed{@}$. ¦ \underline{\underline{@}} ¦ \textbf{@}
\textcolor{red}{@} ¦ \displaystyle @ ¦ a) @ ¦ (b) @ ¦ 1) @ ¦ 2a) @ ¦ zu a) @ ¦ Aufgabe 3: @ ¦ Teil b: @
Part c) @ ¦ Question 2: @ ¦ **a)** @ ¦ Antwort: @ ¦ Lösung: @ ¦ Ergebnis = @ ¦ Answer: @ ¦ Final answer: @
Meine Antwort: @ ¦ **Antwort:** @ ¦ Lsg.: @ ¦ Die Antwort ist @. ¦ Die Lösung lautet: @ ¦ The answer is @.
The correct answer is **@** ¦ Das Ergebnis ist $@$ ¦ Ich glaube @ ¦ ich denke, @ ¦ Ich glaube, es ist @
Ich denke, dass @ richtig ist ¦ Ich würde sagen @ ¦ Ich komme auf @ ¦ I think @ ¦ I think it's @
I believe the answer is @ ¦ I guess @ ¦ I get @ ¦ It is @ ¦ It should be @ ¦ I'd say @ ¦ wahrscheinlich @
vermutlich @ ¦ probably @ ¦ Meiner Meinung nach @ ¦ Es gilt @ ¦ Daraus folgt: @ ¦ Man erhält @ ¦ also @
Somit @ ¦ Also ist es @ ¦ Therefore, @ ¦ So @ ¦ => @ ¦ ⇒ @ ¦ -> @ ¦ \Rightarrow @ ¦ Richtig ist @
@, glaube ich ¦ @ I think ¦ @ (glaube ich) ¦ @ oder so ¦ @ :) ¦ @ ✓ ¦ @ (siehe oben) ¦ @ (see above)
@ ist richtig ¦ @ is correct ¦ @ ist die Lösung ¦ @, bin mir aber nicht sicher ¦ @, hoffe das stimmt
@ q.e.d. ¦ @ (geraten) ¦ @, weil es so im Skript steht ¦ @ weil das nicht anders geht
@, da die Summe 12 ist ¦ @ (weil es passt) ¦ @ because it is symmetric
@, since nothing else fits, as we saw ¦ @ # nachgerechnet ¦ @. Begründung: siehe Skript
Da alles linear ist, gilt @ ¦ Since it is linear, we get @
a) Ich glaube, die Antwort ist **@**, weil es passt. ¦ Der gesuchte Wert ist @ ¦ The value we want is @
~~alt~~ @ ¦ a: @ ¦ Lösung a): @ ¦ ### @ ¦ \large @ ¦ a)@ ¦ Ich bin sicher, dass @ ¦ @ - weil es passt
@ ⏎ weil es passt ¦ Ok, @
"""
NAMING = """
Einsetzen liefert @ ¦ Nach Umformen bleibt @ ¦ Substituting yields @ ¦ @ Punkte ¦ @ als Lösung
@ laut Tabelle ¦ @ in total ¦ Der Taschenrechner sagt @ ¦ @ kommt heraus ¦ Unser Modell liefert @ als Ausgabe
"""
UNKNOWN = "@ blorp ¦ @ (blorp) ¦ Blorp, @ ¦ @, blorp"
DOUBTING = (
    "vielleicht @ ¦ Maybe @ ¦ @? ¦ @ (?) ¦ @ ?? ¦ evtl. @ ¦ @, vielleicht ¦ a) perhaps **@** ¦ Ist es @?"
)
DENYING = """
niemals @ ¦ never @ ¦ auf keinen Fall @ ¦ @ ist falsch ¦ @ is wrong ¦ Es ist nicht @ ¦ It isn't @
@ stimmt nicht ¦ Ich glaube nicht, dass es @ ist ¦ Die Antwort ist nicht @ ¦ Falsch ist @ ¦ alles außer @
das Gegenteil von @ ¦ anything except @ ¦ the opposite of @ ¦ @ oder etwas anderes
@, weil es passt, oder doch nicht ¦ weder @ ¦ nicht @ ¦ @ (falsch) ¦ statt @ ¦ @ ist Quatsch ¦ I doubt @
nicht: @ ¦ @, nicht ¦ umgekehrt @ ¦ das Gegenteil von y = @
@ halbiert ¦ @ rückwärts ¦ das Doppelte von @ ¦ anything but @
"""


def listed(table):
    return [
        wrapper.replace(" ⏎ ", "\n") for line in table.strip().splitlines() for wrapper in line.split(" ¦ ")
    ]


@cache
def kind_and_truth(name):
    truth, options = KINDS[name][:2]
    if "several" in options:
        return replace(make_kind("choice", options=REGIMES, **options), wording=REGIMES.get), truth
    return prepared(truth, None, options)


def outcome(name, text):
    kind, truth = kind_and_truth(name)
    verdict = judge_by_truth(kind, Answer(text), truth).verdict
    return "person" if verdict in NEEDS_A_PERSON else verdict


def others(wrapper, column, expected, but=()):
    """The kinds on which the wrapper has another outcome."""
    found = {name: outcome(name, wrapper.replace("@", row[column])) for name, row in KINDS.items()}
    return {name: each for name, each in found.items() if each != expected and name not in but}


def test_the_table_has_every_kind_that_reads_a_typed_value():
    typed = {
        name for name in kind_names() if kind_named(name).is_automatic and not kind_named(name).is_function
    }
    assert {kind_and_truth(name)[0].name for name in KINDS} == typed


@pytest.mark.parametrize("wrapper", listed(HARMLESS))
def test_harmless_words_change_no_verdict_of_any_kind(wrapper):
    assert (others(wrapper, 2, "correct"), others(wrapper, 3, "wrong")) == ({}, {})


@pytest.mark.parametrize("wrapper", listed(NAMING))
def test_unlisted_words_that_name_the_answer_change_no_verdict(wrapper):
    """Beside a word they may be part of the term, as in "lokales Minimum"."""
    assert others(wrapper, 2, "correct") == {"word": "person"}
    assert others(wrapper, 3, "wrong", but=["word"]) == {}


@pytest.mark.parametrize("wrapper", listed(UNKNOWN))
def test_words_of_unknown_effect_ask_a_person_only_about_an_answer_that_would_lose_points(wrapper):
    assert others(wrapper, 2, "correct") == {"word": "person"}
    assert others(wrapper, 3, "person", but=["word"]) == {}


@pytest.mark.parametrize("wrapper", listed(DOUBTING))
def test_doubt_asks_a_person_only_about_an_answer_that_would_earn_points(wrapper):
    assert (others(wrapper, 2, "person"), others(wrapper, 3, "wrong")) == ({}, {})


@pytest.mark.parametrize("wrapper", listed(DENYING))
def test_a_right_answer_that_is_denied_or_changed_goes_to_a_person(wrapper):
    assert others(wrapper, 2, "person") == {}


NONSENSE = st.sampled_from(["blorp", "Quuxung", "zwo", "wxyz", "Frobnitz mal", "de facto", "§", "Σ-Trick"])


@pytest.mark.slow
@settings(max_examples=400)
@given(
    st.sampled_from(list(KINDS)), NONSENSE, st.sampled_from(["@ #", "# @", "#, @", "@, #", "#: @", "@ (#)"])
)
def test_unknown_words_never_turn_a_right_answer_into_a_zero(name, words, place):
    assert outcome(name, place.replace("#", words).replace("@", KINDS[name][2])) in ("correct", "person")


@pytest.mark.slow
@settings(max_examples=400)
@given(
    st.sampled_from(list(KINDS)),
    st.lists(st.sampled_from([*"wfTxq17(),;?-|=", " ", "zwo", "und"]), max_size=9),
)
def test_an_answer_with_a_letter_or_a_digit_of_its_own_is_never_blank(name, pieces):
    text = "".join(pieces)
    if outcome(name, text) == "blank":
        unlabelled = text.partition("=")[2] if "=" in text else text.rpartition(")")[2]
        assert not any(map(str.isalnum, unlabelled)) or "xxx" in text


@pytest.mark.parametrize("name", [name for name in KINDS if name != "word"])
def test_words_that_are_not_understood_are_neither_wrong_nor_blank(name):
    assert {outcome(name, text) for text in ("zwo", "wie oben", "siehe Foto", "la moitié")} == {"person"}


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("w w x f", Matrix([1, 1, 0, 0])),
        ("x für x >= 0", Abs(x)),
        ("x für positive x, -x für negative", Abs(x)),
        ("Summe von 2 und 3", 5),
        ("Ableitung von x^2", 2 * x),
        ("{1; 2} -> 2", FiniteSet(1, 2)),
        ("Das Modell lernt das Rauschen der Daten auswendig", "Overfitting"),
    ],
)
def test_text_that_was_passed_over_goes_to_a_person(text, truth):
    assert check(text, truth).verdict in NEEDS_A_PERSON


def test_options_with_the_same_text_are_interchangeable_in_an_order():
    texts = {"a": "erst", "b": "mitte", "c": "erst", "d": "ende"}
    kind = replace(make_kind("order", options=list(texts)), wording=texts.get)
    assert judge_by_truth(kind, Answer("C, B, A, D"), tuple(texts)).verdict == "correct"


def test_a_number_means_the_option_that_reads_so():
    texts = {"1": "$2$", "2": "$3$", "3": "$7$"}
    assert replace(make_kind("choice", options=texts), wording=texts.get).read(Answer("3")).keys == {"2"}


FRENCH = """
decimal_mark = ","
separator = ";"
case_words = ["si", "sinon"]
[words]
and = ["et"]
from = ["de"]
to = ["à"]
without = ["sauf"]
in_case = ["si"]
otherwise = ["sinon"]
then = ["puis"]
per = ["par"]
sum = ["somme"]
not = ["non"]
opening = ["je pense(?: que)?"]
reason = ["parce que"]
doubt = ["peut-être"]
negation = ["jamais"]
or = ["ou"]
giving_up = ["je ne sais pas"]
nothing = ["aucune solution"]
[numbers]
trois = 3
[names]
racine = "sqrt"
[units]
heure = "hour"
"""
WITH_FRENCH = """
import json, sys, tomllib
from blattwerk.reader import language
language.LANGUAGES["fr"] = tomllib.loads(sys.argv[1])
from sympy import Abs, FiniteSet, Interval, Matrix, S, symbols
from blattwerk import check
cases = [("3", 3), ("(1; 2)", Matrix([1, 2])), ("x = 1 ou x = 2", FiniteSet(1, 2)), ("B, A", ["B", "A"])]
wrappers = ["Je pense que @, parce que 7 est impair", "peut-être @", "jamais @", "Je ne sais pas"]
found = [sorted({check(w.replace("@", text), truth).verdict for text, truth in cases}) for w in wrappers]
x, (p, q) = symbols("x", real=True), symbols("p q")
own = [
    ("trois", 3), ("racine(9)", 3), ("somme_{k=1}^{2} k", 3), ("aucune solution", FiniteSet()),
    ("de 0 à 1", Interval(0, 1)), ("R sauf 1", S.Reals - FiniteSet(1)), ("x si x > 0; -x sinon", Abs(x)),
    ("B puis A", ["B", "A"]), ("p et non q", p & ~q), ("x > 0 et x < 1", (x > 0) & (x < 1)),
]
found.append([text for text, truth in own if check(text, truth).verdict != "correct"])
found.append(check("36 km par heure", 10, unit="m/s").verdict)
print(json.dumps([*found, check("[0.5; 2]", Matrix([1, 2])).reading.text("fr")]))
"""


@pytest.mark.slow
def test_a_third_language_needs_only_its_file():
    done = subprocess.run(
        [sys.executable, "-c", WITH_FRENCH, FRENCH], capture_output=True, text=True, check=True
    )
    verdicts = [["correct"], ["unreadable"], ["unreadable"], ["blank"], [], "correct"]
    assert json.loads(done.stdout) == [*verdicts, "(0,5; 2)"]


def test_every_list_of_a_language_is_described_in_the_german_file():
    assert all(each["words"].keys() <= LANGUAGES["de"]["words"].keys() for each in LANGUAGES.values())


X = [{"symbol": "x", "is": ["real"]}]
AB = [["A", "starr"], ["B", "flexibel"]]


@pytest.mark.parametrize(
    ("public", "text", "shown"),
    [
        ({"kind": "number", "unit": True}, "72 km/h", "72 km/h"),
        ({"kind": "formula", "symbols": X, "antiderivative": "x"}, "x + C", "x + C"),
        ({"kind": "choice", "options": AB, "several": False}, "flexibel", "B"),
        ({"kind": "order", "options": AB}, "BA", "B, A"),
        ({"kind": "groups", "options": [], "items": ["P", "Q"]}, "P | Q", "{P}, {Q}"),
        (
            {"kind": "vector", "shape": [2, 1], "entry": {"kind": "number"}, "up_to": "sign"},
            "±(1,2)",
            "(1; 2)",
        ),
        ({"kind": "working", "symbols": X, "equations": True}, "x = 3", "x = 3"),
    ],
)
def test_the_public_options_in_released_notebooks_are_still_read(public, text, shown):
    assert restore(public).read(Answer(text)).text("de") == shown


@settings(max_examples=300)
@given(st.from_regex(ONLY_NUMBERS, fullmatch=True), st.booleans())
def test_no_rule_finds_words_or_markup_around_bare_numbers(text, is_open_list):
    assert normalised(text) == text
    expected = Expected(is_open_list=is_open_list)
    assert not is_blank(text)
    assert bare_answer(text, expected) == BareAnswer(text)
    assert not shortened(text)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("several", "sowohl A als auch C", "correct"),
        ("several", "+ A\n- B\n+ C\n- D", "correct"),
        ("several", "- A\n- C", "correct"),
        ("several", "- A\n+ C", "partial"),
        ("several", "A, (B), C", "person"),
        ("choice", "- [ ] A\n- [x] B", "correct"),
        ("choice", "☐A ☑B ☐C ☐D", "correct"),
        ("choice", "B (zuerst A)", "person"),
        ("choice", "sowohl A als auch B", "person"),
    ],
)
def test_signs_before_letters_tick_them_and_no_letter_is_taken_for_a_word(name, text, expected):
    assert outcome(name, text) == expected
