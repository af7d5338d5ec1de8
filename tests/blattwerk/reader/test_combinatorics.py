"""Combinations, permutations, divisors and roots."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import FiniteSet, Rational, Tuple, binomial, exp, symbols

from blattwerk import check
from blattwerk.reader.python_source import is_mathematics

N, K = symbols("n k", integer=True, positive=True)
TEN = r"""
C(5,2) ¦ C(5, 2) ¦ C(5;2) ¦ 5C2 ¦ 5 nCr 2 ¦ ⁵C₂ ¦ {}_{5}C_{2} ¦ C_5^2 ¦ C^{2}_{5} ¦ binom(5,2) ¦ (5 über 2)
Es gibt C(5,2) = 10 Möglichkeiten ¦ 5P2/2! ¦ P(5,2)/2 ¦ 2C(5,1) ¦ C(5,1)C(2,1) ¦ (5C1)(2C1) ¦ C(3+2,2)
perm(5,2)/2 ¦ ggT(20,30) ¦ kgV(2; 5) ¦ \gcd(20, 30, 50) ¦ root(1000,3) ¦ -root(-1000, 3) ¦ P(2,1) = 10
"""


@pytest.mark.parametrize("text", [row for line in TEN.strip().splitlines() for row in line.split(" ¦ ")])
def test_counting_notation_has_its_value(text):
    assert (check(text, 10).verdict, check(text, 11).verdict) == ("correct", "wrong")


@pytest.mark.parametrize("text", ["C(2,5)", "root(3,1000)", "gcd(1/2, 10)", "C(99999,500)", "C(5,2) = 20"])
def test_a_doubtful_count_goes_to_a_person(text):
    assert check(text, 10).verdict == "unreadable"


def test_symbols_count_too_and_keep_their_own_letters():
    for text in ("C(n+1,k)", "(n+1 über k)", "(n+1)Ck", "P(n+1,k)/k!"):
        assert check(text, binomial(N + 1, K)).verdict == "correct"
    assert check("P(1,5)", Rational(3, 2) * symbols("P")).verdict == "correct"
    assert check("{P(3,2), P(4,1)}", FiniteSet(Tuple(3, 2), Tuple(4, 1))).verdict == "correct"
    assert is_mathematics("C(5,2) * 3", ())


def test_the_remainder_of_a_series_is_no_part_of_its_polynomial():
    x = symbols("x", real=True)
    for text in ("1 + x + x^2/2 + O(x^3)", r"e^x = 1 + x + x²/2 + \mathcal{O}(x^3)", "1 + x + x^2/2"):
        assert check(text, exp(x).series(x, 0, 3)).verdict == "correct"
    assert check("1 + x + O(x^2)", exp(x).series(x, 0, 3)).verdict == "wrong"


@given(st.integers(1, 6), st.integers(0, 6))
def test_counts_agree_with_listing_the_selections(n, k):
    k %= n + 1
    for letter, selections in (("C", itertools.combinations), ("P", itertools.permutations)):
        count = len(list(selections(range(n), k)))
        assert (
            check(f"{letter}({n},{k})", count).verdict == check(f"{n}{letter}{k}", count).verdict == "correct"
        )
