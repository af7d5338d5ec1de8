"""The term's rules against a brute force that tries every way to drop sheets and every end of open ones."""

import random
from fractions import Fraction
from itertools import combinations, product

import pytest

from blattwerk.generator.course.settings import Category, CourseSettings, Sheet
from blattwerk.grader.reports.admission import Score, TermRules, standing

SHARES = (0, 0.25, 0.4, 0.5, 0.6, 0.75)


def random_rules(rng):
    count = rng.choice([0, 0, 1, 2])
    return {
        "pass_share": rng.choice(SHARES),
        "drop_lowest": rng.choice([0, 1, 1, 2]),
        "min_sheets": count,
        "min_sheet_share": rng.choice(SHARES[1:]) if count else 0,
    }


def random_score(rng):
    out_of = rng.choice([0, 2, 3, 3, 4, 10, 10, 25])
    least = Fraction(rng.randint(0, 2 * out_of + 1), 2)
    state = rng.choice(["graded"] * 6 + ["missing", "excused", "review", "coming"])
    if state == "excused":
        return Score(state, *[Fraction(0)] * 3)
    least = Fraction(0) if state in ("missing", "coming") else least
    most = {"coming": out_of, "review": least + rng.randint(0, 3)}.get(state, least)
    return Score(state, least, Fraction(most), Fraction(out_of))


def random_term(seed):
    rng = random.Random(seed)
    categories = {name: Category(**random_rules(rng)) for name in "xy"[: rng.choice([0, 0, 1, 2])]}
    settings = CourseSettings(title="", categories=categories, **random_rules(rng))
    sheets = [
        Sheet(
            name=f"b{n}",
            title="",
            entries=(),
            category=rng.choice(["", *categories]),
            exam=rng.random() < 0.1,
        )
        for n in range(rng.randint(1, 8))
    ]
    return settings, sheets, {sheet.name: random_score(rng) for sheet in sheets}


def ways(settings, sheets, scores, points):
    """For each way to drop sheets: whether all rules are met, the points and the maximum."""
    homework = [sheet for sheet in sheets if not sheet.exam]
    counted = [sheet for sheet in homework if scores[sheet.name].state != "excused"]
    rules = {"": settings, **settings.categories}
    options = []
    for category, rule in rules.items():
        own = [s.name for s in counted if s.category == category and scores[s.name].out_of]
        counts = range(max(0, min(rule.drop_lowest, len(own) - 1)) + 1)
        options.append([each for count in counts for each in combinations(own, count)])
    for dropped in (sum(each, ()) for each in product(*options)):
        is_met, sums = True, {}
        for category, rule in rules.items():
            own = [s.name for s in counted if category in ("", s.category)]
            excused = sum(category in ("", s.category) for s in homework) - len(own)
            got = sum(points[name] for name in own if name not in dropped)
            most = sum(scores[name].out_of for name in own if name not in dropped)
            reached = sum(points[n] >= Fraction(str(rule.min_sheet_share)) * scores[n].out_of for n in own)
            is_met &= got >= Fraction(str(rule.pass_share)) * most and reached + excused >= rule.min_sheets
            sums[category] = got, most
        yield is_met, *sums[""], dropped


def ends(scores):
    steps = [{s.least, (s.least + s.most) / 2, s.most} for s in scores.values()]
    return [dict(zip(scores, end, strict=True)) for end in product(*steps)]


@pytest.mark.parametrize("block", range(4))
def test_the_outcome_and_the_total_are_those_of_trying_everything(block):
    seen = set()
    for seed in range(200 * block, 200 * block + 200):
        settings, sheets, scores = random_term(seed)
        rules = TermRules.of(settings, sheets)
        found = standing(rules, scores)
        passes = {any(way[0] for way in ways(settings, sheets, scores, end)) for end in ends(scores)}
        expected = (
            "open" if len(passes) > 1 or rules.lacking_sheets else "passed" if True in passes else "failed"
        )
        assert found.outcome == expected, seed
        seen.add(expected)

        least = list(ways(settings, sheets, scores, {name: score.least for name, score in scores.items()}))
        total = found.worst
        assert (total.points, total.out_of, {*total.dropped}) in [(p, m, {*d}) for _, p, m, d in least], seed
        if rivals := [way for way in least if way[0] or not settings.categories]:
            assert total.share == max(Fraction(p) / m if m else 0 for _, p, m, _ in rivals), seed
    assert seen == {"passed", "failed", "open"}


def test_the_points_needed_are_the_fewest_that_admit():
    checked = 0
    for seed in range(300):
        rng = random.Random(seed)
        settings = CourseSettings(title="", pass_share=0.5, drop_lowest=rng.randint(0, 2))
        sheets = [Sheet(name=f"b{n}", title="", entries=()) for n in range(rng.randint(2, 5))]
        maxima = [2 * rng.randint(1, 4) for _ in sheets]
        scores = {
            sheet.name: Score("coming", 0, most, most) if n < 2 else Score("graded", got, got, most)
            for n, (sheet, most) in enumerate(zip(sheets, maxima, strict=True))
            for got in [rng.randint(0, most)]
        }
        known = {name: score.least for name, score in scores.items()}
        enough = [
            a + b
            for a, b in product(range(maxima[0] + 1), range(maxima[1] + 1))
            if any(way[0] for way in ways(settings, sheets, scores, known | {"b0": a, "b1": b}))
        ]
        found = standing(TermRules.of(settings, sheets), scores)
        if enough:
            assert sum(each.lacking for each in found.needs) == min(enough), seed
            checked += bool(found.needs)
    assert checked > 100


def test_the_sheet_that_is_dropped_is_not_always_that_with_the_lowest_share():
    sheets = [Sheet(name=name, title="", entries=()) for name in "abc"]
    scores = {
        n: Score("graded", p, p, m) for n, (p, m) in zip("abc", [(0, 2), (8, 20), (9, 10)], strict=True)
    }
    total = standing(TermRules.of(CourseSettings(title="", drop_lowest=1), sheets), scores).so_far
    assert (total.dropped, total.points, total.out_of) == (("b",), 9, 12)


def test_no_sheet_is_dropped_where_that_would_harm_and_one_is_where_it_makes_no_difference():
    settings = CourseSettings(title="", drop_lowest=1, categories={"x": Category()})
    sheets = [Sheet(name=name, title="", entries=(), category="x" * (name == "c")) for name in "abc"]

    def total(*points):
        scores = {name: Score("graded", each, each, 10) for name, each in zip("abc", points, strict=True)}
        found = standing(TermRules.of(settings, sheets), scores).so_far
        return found.points, found.out_of

    assert (total(7, 9, 0), total(10, 10, 10)) == ((16, 30), (20, 20))
