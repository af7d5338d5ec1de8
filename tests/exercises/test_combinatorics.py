from collections import Counter
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, permutations


def test_the_truths_agree_with_listing_every_case(variants):
    for variant in variants("combinatorics", 6):
        found = variant.values
        first, size, members = int(found["first"]), int(found["size"]), range(found["total"])
        freshers = Counter(sum(each < first for each in chosen) for chosen in combinations(members, size))
        assert found["offices"] == len(list(permutations(members, 3)))
        assert (found["committees"], found["exactly"]) == (freshers.total(), freshers[found["wanted"]])
        assert found["probability"] == Fraction(freshers[found["wanted"]], freshers.total())
        assert found["at_least_one"] == freshers.total() - freshers[0]
        assert found["shares"] == len(list(combinations_with_replacement(range(size), found["vouchers"])))


def test_counting_notation_is_read(pinned, marked):
    variant = pinned("combinatorics", first=5, older=7, size=4, wanted=2, vouchers=6)
    typed = {"offices": "P(12,3)", "committees": "12 über 4", "exactly": "C(5,2) * C(7,2)", "shares": "9C3"}
    assert marked(variant, **typed) == ["correct"] * 4
