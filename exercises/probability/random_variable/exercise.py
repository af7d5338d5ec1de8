"""A density in cases: its constant, its distribution function, a probability, the mean and the variance."""

from sympy import Piecewise, Poly

from blattwerk import Exercise, Number, Rational, Rng, Symbol, require

exercise = Exercise()
x = Symbol("x", real=True)


@exercise.draw
def draw(rng: Rng) -> dict[str, object]:
    power, bend = rng.integer(1, 2), rng.integer(2, 6)
    end = bend + rng.integer(1, 5)
    low = Rational(rng.integer(1, 2 * bend - 1), 2)
    high = Rational(rng.integer(2 * bend + 1, 2 * end - 1), 2)
    return {"power": power, "bend": bend, "end": end, "low": low, "high": high}


@exercise.step
def pieces(power: Number, bend: Number, end: Number) -> list[Number]:
    """The density without its constant: up to the bend, and from there to the end."""
    require(0 < bend < end, "the bend must lie between 0 and the end")
    return [x**power, bend**power]


def integral(polynomial: Number, start: Number, stop: Number) -> Number:
    primitive = Poly(polynomial, x).integrate().as_expr()
    return primitive.subs(x, stop) - primitive.subs(x, start)


@exercise.step
def areas(pieces: list[Number], bend: Number, end: Number) -> list[list[Number]]:
    """The integrals of each piece times 1, x and x²."""
    rising, level = pieces
    return [[integral(x**k * rising, 0, bend), integral(x**k * level, bend, end)] for k in range(3)]


@exercise.number(points=1, minimum=0)
def constant(areas: list[list[Number]]) -> Number:
    return 1 / sum(areas[0])


def accumulated(constant: Number, pieces: list[Number], bend: Number, end: Number, carry: Number) -> Number:
    """The distribution function, where `carry` is the first piece's area."""
    rising, level = integral(pieces[0], 0, x), integral(pieces[1], bend, x) + carry
    return Piecewise((0, x < 0), (constant * rising, x < bend), (constant * level, x <= end), (1, True))


@exercise.formula(points=3, symbols=[x])
def distribution(
    constant: Number, pieces: list[Number], areas: list[list[Number]], bend: Number, end: Number
) -> Number:
    return accumulated(constant, pieces, bend, end, carry=areas[0][0])


@exercise.step
def at_the_limits(distribution: Number, low: Number, high: Number) -> list[Number]:
    return [distribution.subs(x, low), distribution.subs(x, high)]


@exercise.number(points=1, minimum=0, maximum=1)
def probability(at_the_limits: list[Number]) -> Number:
    return at_the_limits[1] - at_the_limits[0]


@probability.route
def from_the_density(
    constant: Number, pieces: list[Number], bend: Number, low: Number, high: Number
) -> Number:
    require(0 <= low <= bend <= high, "the interval must hold the bend")
    return constant * (integral(pieces[0], low, bend) + integral(pieces[1], bend, high))


@exercise.number(points=2)
def expectation(constant: Number, areas: list[list[Number]]) -> Number:
    return constant * sum(areas[1])


@exercise.step
def second_moment(constant: Number, areas: list[list[Number]]) -> Number:
    return constant * sum(areas[2])


@exercise.number(points=2, minimum=0)
def variance(second_moment: Number, expectation: Number) -> Number:
    return second_moment - expectation**2


constant.mistakes(not_inverted=lambda areas: sum(areas[0]), one_piece=lambda areas: 1 / areas[0][0])
distribution.mistakes(
    credit="1/2",
    not_carried=lambda constant, pieces, bend, end: accumulated(constant, pieces, bend, end, carry=0),
)
probability.mistakes(lower_limit_dropped=lambda at_the_limits: at_the_limits[1])
expectation.mistakes(midpoint=lambda end: end / 2, one_piece=lambda constant, areas: constant * areas[1][0])
variance.mistakes(
    credit="1/2",
    mean_dropped=lambda second_moment: second_moment,
    mean_not_squared=lambda second_moment, expectation: second_moment - expectation,
)
