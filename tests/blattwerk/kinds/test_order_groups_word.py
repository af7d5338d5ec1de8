"""The kinds whose answers are names: an order, a partition and a word."""

import json
from fractions import Fraction
from itertools import combinations, permutations

import numpy as np
import pytest
from authored import authored, marks

from blattwerk import check
from blattwerk.grader.marking.check import prepared
from blattwerk.kinds import Order, public_options
from blattwerk.maths.computed import decode
from blattwerk.recorder.encoder import encode

ORDER = ["D", "A", "C", "B"]
GROUPS = [{"A", "C"}, {"B", "D", "E", "F"}]
POINTS = [["P1", "P3"], ["P2", "P10"]]
WORD = ["Überanpassung", "k-Means", "Maß"]
RIGHT = [
    (
        ORDER,
        [
            "D, A, C, B",
            "DACB",
            "dacb",
            "d a c b",
            "D → A → C → B",
            "D-A-C-B",
            "D < A < C < B",
            "(D)(A)(C)(B)",
        ],
    ),
    (ORDER, ["1. D 2. A 3. C 4. B", "Erst D, dann A, dann C und zuletzt B.", "Reihenfolge: D; A; C; B"]),
    (
        ORDER,
        ["Die richtige Reihenfolge ist D, A, C, B", "['D', 'A', 'C', 'B']", Order().text([*"DA", "", *"CB"])],
    ),
    (GROUPS, ["{A, C}, {B, D, E, F}", "{{f,e,d,b},{c,a}}", "AC, BDEF", "A C | B D E F", "A, C; B, D, E, F"]),
    (
        GROUPS,
        ["C1 = {A, C} und C2 = {B, D, E, F}", "Cluster 1: A, C Cluster 2: B, D, E und F", "1 2 1 2 2 2"],
    ),
    (GROUPS, ["[7, 3, 7, 3, 3, 3]", "A: 1, C: 1, B: 0, D: 0, E: 0, F: 0", r"$\{A, C\}, \{B, D, E, F\}$"]),
    (GROUPS, ["array([0., 1., 0., 1., 1., 1.])", "Die Cluster sind {A; C} und {B; D; E; F}.", "AC BDEF"]),
    (POINTS, ["{P_1, P_3}, {P_{2}, P_{10}}", "p1 p3 / p2 p10", "{P₁, P₃}, {P₂, P₁₀}", "[0, 1, 0, 1]"]),
    (WORD, ["überanpassung", "UEBERANPASSUNG", "Uberanpassung", "U\u0308ber-Anpassung", r"\"Uberanpassung"]),
    (
        WORD,
        ["die Überanpassung.", "Antwort: „Überanpassung“", "K means", "kmeans", "MASS", "Das ist k–Means"],
    ),
]


@pytest.mark.parametrize(("truth", "text"), [pytest.param(t, e, id=e) for t, each in RIGHT for e in each])
def test_ordinary_spellings_are_correct(truth, text):
    assert check(text, truth).verdict == "correct"


@pytest.mark.parametrize(
    ("truth", "text", "verdict", "share", "note"),
    [
        (ORDER, "D, C, A, B", "partial", Fraction(1, 2), "order_early"),
        (ORDER, "D, A, C", "partial", Fraction(3, 4), "order_short"),
        (ORDER, "D, A, C, B, A", "partial", Fraction(3, 4), "order_twice"),
        (ORDER, "B, C, A, D", "wrong", 0, "order_early"),
        (ORDER, "B > C > A > D", "review", 0, "order_reversed"),
        (ORDER, "A nach D, C, B", "unreadable", 0, "order_letters"),
        (ORDER, "2. D 1. A 3. C 4. B", "unreadable", 0, "order_letters"),
        (ORDER, "DACB oder DCAB", "unreadable", 0, "hedge"),
        (GROUPS, "{A, C, B}, {D, E, F}", "partial", Fraction(2, 3), "groups_misplaced"),
        (GROUPS, "{A, C}, {B, D, E}", "partial", Fraction(2, 3), "groups_missing"),
        (GROUPS, "{A, B, C, D, E, F}", "wrong", 0, "groups_misplaced"),
        (GROUPS, "{A, C}, {A, B, D, E, F}", "wrong", 0, "groups_twice"),
        (GROUPS, "[0, 1, 0, 1, 1]", "unreadable", 0, "groups_form"),
        (WORD, "Unteranpassung", "wrong", 0, "word_other"),
        (WORD, "keine Überanpassung", "review", 0, "word_near"),
        (WORD, "Überanpasung", "review", 0, "word_near"),
        (WORD, "Überanpassung oder Unteranpassung", "review", 0, "word_near"),
        ("konvex", "konkav", "wrong", 0, "word_other"),
        ("linear", "nichtlinear", "wrong", 0, "word_other"),
        ("abhängig", "unabhängig", "wrong", 0, "word_other"),
        ("C++", "C", "wrong", 0, "word_other"),
        ("nicht konvex", "Nicht-konvex", "correct", 1, None),
        (WORD, "keine Ahnung", "blank", 0, None),
    ],
)
def test_near_misses_earn_their_share_and_say_why(truth, text, verdict, share, note):
    found = check(text, truth)
    assert (found.verdict, found.share, found.note and found.note.key) == (verdict, share, note)


def test_every_order_earns_what_a_search_over_all_right_orders_says():
    after = {"C": ["A"], "D": ["B", "C"]}
    rights = ["ABCD", "ACBD", "BACD"]
    for typed in map("".join, permutations("ABCDE", 4)):
        common = (set(combinations(typed, n)) & set(combinations(r, n)) for r in rights for n in range(5))
        kept = max(len(each) for found in common for each in found)
        share = check(typed, list("ABCD"), options=list("ABCDE"), after=after).share
        assert share == max(0, 1 - Fraction(2 * (4 - kept), 4)), typed


def test_computed_groups_may_be_labels_sets_or_dicts():
    kind, _ = prepared(GROUPS, None, {})
    labels = np.array([1, 0, 1, 0, 0, 0])
    for value in (labels, labels == 1, labels[:, None], GROUPS, dict(enumerate(GROUPS))):
        assert check(kind.data_to_text(decode(json.loads(encode(value)))), GROUPS).verdict == "correct"


CODE = """
    @exercise.order(options=["1", "2", "3", "decoy"])
    def steps(): return ["1", "2", "3"]
    steps.mistakes(fooled=lambda: ["1", "decoy", "3"])

    @exercise.groups(items=["left1", "left2", "right1", "right2"], shuffle=True)
    def sides(): return [["left1", "left2"], ["right1", "right2"]]

    @exercise.groups(items=lambda points: range(len(points)))
    def near(points): return [int(bool(p > 5)) for p in points]

    @exercise.vector()
    def centres(near, points): return [sum(points[i] for i in group) / len(group) for group in near]

    @exercise.word()
    def term(): return "Kovarianz"
    term.mistakes(other=lambda: "Kovarianzen")
"""
SECTIONS = {
    "steps": ["1", "2", "3", "decoy", "fooled"],
    "sides": ["left1", "left2", "right1", "right2"],
    "near": [],
    "centres": [],
    "term": ["other"],
}


def item_for(root, seed="seed"):
    return authored(root, CODE, SECTIONS, '{"points": [1, 2, 6, 9, 12]}', seed)


def test_neither_the_keys_nor_the_order_of_the_options_give_the_answer_away(tmp_path):
    items = [item_for(tmp_path, str(seed)) for seed in range(6)]
    for item in items:
        steps, sides = (public_options(item.kind(part, "de")) for part in item.parts[:2])
        assert [key for key, _ in steps["options"]] == [key for key, _ in sides["options"]] == list("ABCD")
        assert "left" not in json.dumps(sides)
        assert marks(item, steps="A, B, C, D")["steps"].share < Fraction(1, 2)
    assert len({item.truth(item.parts[1]) for item in items}) > 1


def test_mistakes_are_named_and_own_groups_are_followed_through(tmp_path):
    item = item_for(tmp_path)
    found = marks(
        item,
        steps=item.mistakes(item.parts[0])["fooled"],
        near="{3, 4}, {0, 1, 2}",
        centres="(3; 10,5)",
        term="kovarianzen",
    )
    assert [mark.verdict for mark in found.values()] == ["mistake", "partial", "follow_through", "mistake"]
