"""Complex numbers: a product and a quotient, the polar form, a power and the cube roots."""

from typing import Any

from sympy import FiniteSet, I, arg, atan, conjugate, cos, expand, im, pi, re, sin, sqrt

from blattwerk import Exercise, Number, Rational, Rng, require

exercise = Exercise()


def polar(size: Number, angle: Number) -> Number:
    return expand(size * (cos(angle) + I * sin(angle)))


@exercise.draw
def draw(rng: Rng) -> dict[str, object]:
    a, b, c, d = (rng.choice([-1, 1]) * each for each in rng.sample(range(1, 7), 4))
    # Left of the imaginary axis, the arctangent alone gives the wrong angle.
    twelfths = rng.choice([-10, -9, -8, 8, 9, 10])
    size = rng.integer(1, 2) * (sqrt(2) if twelfths % 2 else 2)
    return {
        "z": a + b * I,
        "w": c + d * I,
        "u": polar(size, twelfths * pi / 12),
        "n": rng.integer(4, 7),
        "radicand": rng.choice([-1, I, -I]) * rng.integer(2, 4) ** 3,
    }


@exercise.step
def norm(w: Number) -> Number:
    require(w != 0, "w must not be zero")
    return expand(w * conjugate(w))


@exercise.step
def numerator(z: Number, w: Number) -> Number:
    return expand(z * conjugate(w))


@exercise.step
def w_conjugate(w: Number) -> Number:
    return conjugate(w)


@exercise.step
def radicand_polar(radicand: Number) -> tuple[Number, Number]:
    require(radicand != 0, "the radicand must not be zero")
    return abs(radicand), arg(radicand)


@exercise.number(points=1, form="cartesian")
def product(z: Number, w: Number) -> Number:
    return expand(z * w)


@exercise.number(points=2, form="cartesian")
def quotient(numerator: Number, norm: Number) -> Number:
    return expand(numerator / norm)


@exercise.number(points=1, minimum=0)
def modulus(u: Number) -> Number:
    return abs(u)


@exercise.number(points=1, unit="rad")
def argument(u: Number) -> Number:
    require(re(u) != 0, "u must not lie on the imaginary axis")
    return arg(u)


@exercise.number(points=2, form="cartesian")
def power(modulus: Number, argument: Number, n: int) -> Number:
    return polar(modulus**n, n * argument)


def roots_of(size: Number, angle: Number) -> Any:
    return FiniteSet(*(polar(size, (angle + 2 * pi * k) / 3) for k in range(3)))


@exercise.set(points=3)
def roots(radicand_polar: tuple[Number, Number]) -> Any:
    size, angle = radicand_polar
    return roots_of(size ** Rational(1, 3), angle)


product.mistakes(
    i_squared=lambda product, z, w: product + 2 * im(z) * im(w),
    part_by_part=lambda z, w: re(z) * re(w) + I * im(z) * im(w),
)
quotient.mistakes(
    part_by_part=lambda z, w: re(z) / re(w) + I * im(z) / im(w) if re(w) * im(w) else None,
    i_squared=lambda numerator, w: quotient(numerator, below) if (below := re(w * w)) else None,
    not_conjugated=lambda product, norm: quotient(product, norm),
)
modulus.mistakes(root_forgotten=lambda modulus: modulus**2)
argument.mistakes(
    wrong_quadrant=lambda u: atan(im(u) / re(u)),
    mirrored=lambda argument: -argument,
)
argument.mistakes(credit="1/2", other_turn=lambda argument: argument + 2 * pi if argument < 0 else None)
power.mistakes(
    modulus_multiplied=lambda modulus, argument, n: polar(n * modulus, n * argument),
    modulus_kept=lambda modulus, argument, n: polar(modulus, n * argument),
)
roots.mistakes(
    modulus_kept=lambda radicand_polar: roots_of(*radicand_polar),
    angle_forgotten=lambda radicand_polar: roots((radicand_polar[0], 0)),
)
roots.mistakes(
    credit="1/3",
    one_root=lambda radicand: FiniteSet(polar(abs(radicand) ** Rational(1, 3), arg(radicand) / 3)),
)
