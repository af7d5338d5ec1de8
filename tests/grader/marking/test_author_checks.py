"""A part with `@part.check` has many right answers."""

from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest
from authored import authored, marks

from blattwerk.authoring.check_marks import check_marks
from blattwerk.errors import BlattwerkError
from blattwerk.grader.marking import author_checks

CODE = """
    import time

    @exercise.number()
    def total(a): return a + 1

    @exercise.vector()
    def pair(total): return Matrix([1, total - 1])

    @pair.check
    def adds_up(answer, total):
        if answer[0] == 77: time.sleep(30)
        while answer[0] == 78: pass
        if answer[0] == 79: return "1/2", "unwritten"
        if sum(answer) == -total: return Rational(1, 4), "sign"
        return Eq(sum(answer), total) & (1 / int(answer[0]) != 5)

    @exercise.number()
    def both(pair): return pair[0] * pair[1]

    @exercise.number()
    def root(): return sqrt(2)

    root.check(lambda answer: answer**2 == 2 or answer * 3 == 1)
"""
SECTIONS = {"total": [], "pair": ["sign"], "both": [], "root": []}


@pytest.fixture(scope="module")
def item(tmp_path_factory):
    return authored(tmp_path_factory.mktemp("course"), CODE, SECTIONS, '{"a": 9}')


@pytest.mark.parametrize(
    ("part", "typed", "verdict", "share"),
    [
        ("pair", "(1, 9)", "correct", 1),
        ("pair", "(2,5; 7,5)", "correct", 1),
        ("pair", "(0.3333333333333333 + 1, 8.666666666666666)", "correct", 1),
        ("pair", "(1, 8)", "wrong", 0),
        ("pair", "(1, 8, 1)", "wrong", 0),
        ("pair", "(-3, -7)", "mistake", Fraction(1, 4)),
        ("pair", "(0, 10)", "review", 0),
        ("pair", "(79, 1)", "review", 0),
        ("pair", "(10^40, 1)", "review", 0),
        ("root", "-sqrt(2)", "correct", 1),
        ("root", "1,41", "correct", 1),
        ("root", "0,33", "review", 0),
        ("root", "2", "wrong", 0),
    ],
)
def test_the_check_decides_and_a_failing_one_asks_a_person(item, part, typed, verdict, share):
    mark = marks(item, **{part: typed})[part]
    assert (mark.verdict, mark.share) == (verdict, share)


def test_feedback_never_compares_entries_with_the_example(item):
    assert marks(item, pair="(1, 8)")["pair"].note.key == "check"
    assert marks(item, pair="(-3, -7)")["pair"].mistake == "sign"


def test_a_check_follows_through_and_later_parts_go_on_from_the_own_example(item):
    assert marks(item, total="12", pair="(5, 7)")["pair"].verdict == "follow_through"
    assert marks(item, pair="(4, 6)", both="24")["both"].verdict == "correct"


@pytest.mark.parametrize(("typed", "in_thread"), [("(77, 1)", False), ("(78, 1)", False), ("(78, 1)", True)])
def test_a_slow_check_is_stopped_and_a_person_decides(item, monkeypatch, typed, in_thread):
    monkeypatch.setattr(author_checks, "MAX_SECONDS", 0.05)
    with ThreadPoolExecutor(1) as pool:
        found = pool.submit(marks, item, pair=typed).result() if in_thread else marks(item, pair=typed)
    assert (found["pair"].verdict, found["pair"].note.key) == ("review", "check_slow")


def test_verify_names_the_line_of_a_check_that_rejects_its_own_example(item, tmp_path):
    check_marks(item)
    code = "@exercise.number()\ndef n(): return 3\nn.check(lambda answer: answer > 3)"
    with pytest.raises(BlattwerkError, match=r"exercise\.py, line 5: this check does not accept"):
        check_marks(authored(tmp_path, code, {"n": []}))


SLIPPED = """
    @exercise.number()
    def area(side): return side * 113 / 7

    @exercise.vector()
    def split(side): return Matrix([side * 13 / 7, side * 100 / 7])

    split.check(lambda answer, side: sum(answer) == side * 113 / 7)
"""


@pytest.fixture
def slipped(tmp_path):
    return authored(tmp_path, SLIPPED, {"area": [], "split": []}, '{"side": 17}')


def test_a_misread_given_costs_once_where_a_check_passes_under_it(slipped):
    found = marks(slipped, area="71 * 113/7", split="(1, 71 * 113/7 - 1)")
    assert (found["area"].slip.kind, found["area"].share) == ("digits", 0)
    later = found["split"]
    assert (later.verdict, later.share, later.repeats) == ("follow_through", 1, "area")
    assert marks(slipped, area="71 * 113/7", split="(1, 71 * 113/7)")["split"].verdict == "wrong"


def test_a_new_slip_is_named_where_it_gives_the_example(slipped):
    mark = marks(slipped, split="(71 * 13/7, 71 * 100/7)")["split"]
    assert (mark.verdict, mark.slip.kind, mark.slip.given) == ("wrong", "digits", "side")
    assert marks(slipped, split="(1, 71 * 113/7 - 1)")["split"].slip is None
