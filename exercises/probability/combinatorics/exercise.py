"""Choosing from a group with and without order, the hypergeometric probability, and sharing out."""

from sympy import binomial, ff

from blattwerk import Exercise, Number, Rng, require

exercise = Exercise()


@exercise.draw
def draw(rng: Rng) -> dict[str, object]:
    first, older, size = rng.integer(4, 9), rng.integer(6, 12), rng.integer(4, 6)
    require(first != older)
    wanted, vouchers = rng.integer(2, size - 2), rng.integer(3, 8)
    return {"first": first, "older": older, "size": size, "wanted": wanted, "vouchers": vouchers}


@exercise.step
def total(first: Number, older: Number) -> Number:
    return first + older


@exercise.number(points=1, count=True, minimum=1)
def offices(total: Number) -> Number:
    return ff(total, 3)


@exercise.number(points=1, count=True, minimum=1)
def committees(total: Number, size: Number) -> Number:
    return binomial(total, size)


@exercise.number(points=2, count=True, minimum=1)
def exactly(first: Number, older: Number, size: Number, wanted: Number) -> Number:
    return binomial(first, wanted) * binomial(older, size - wanted)


@exercise.number(points=1, minimum=0, maximum=1)
def probability(exactly: Number, committees: Number) -> Number:
    return exactly / committees


@exercise.number(points=2, count=True, minimum=1)
def at_least_one(committees: Number, older: Number, size: Number) -> Number:
    return committees - binomial(older, size)


@exercise.number(points=2, count=True, minimum=1)
def shares(size: Number, vouchers: Number) -> Number:
    return binomial(vouchers + size - 1, vouchers)


offices.mistakes(unordered=lambda total: binomial(total, 3), repeated=lambda total: total**3)
committees.mistakes(ordered=lambda total, size: ff(total, size))
exactly.mistakes(
    added=lambda first, older, size, wanted: binomial(first, wanted) + binomial(older, size - wanted),
    rest_forgotten=lambda first, wanted: binomial(first, wanted),
)
at_least_one.mistakes(counted_twice=lambda first, total, size: first * binomial(total - 1, size - 1))
at_least_one.mistakes(credit="1/2", complement=lambda older, size: binomial(older, size))
shares.mistakes(told_apart=lambda size, vouchers: size**vouchers)
