"""Random formulas, each with a typed answer that is known to be equal to it or known to differ.

Equal answers come from textbook identities. That a changed answer differs is shown by mpmath's plain
floats at 150 digits, which share no code with the grader's parser or its intervals.
"""

import random
import re
from dataclasses import dataclass

import mpmath
import sympy

SYMBOLS = {
    "x": sympy.Symbol("x", real=True),
    "s": sympy.Symbol("s", positive=True),
    "k": sympy.Symbol("k", positive=True, integer=True),
}
LEAVES = ("x", "x", "s", "k", "2", "3", "(x-1)", "(x/2)")
# Both sides are defined and equal for all real A and B.
IDENTITIES = (
    ("A+B", "B+A"),
    ("A*B", "((A+B)**2-(A-B)**2)/4"),
    ("(A-B)**2", "A**2-2*A*B+B**2"),
    ("A/(B**2+1)", "A-A*B**2/(B**2+1)"),
    ("1/cosh(A)**2", "1-tanh(A)**2"),
    ("exp(-A)/(1+exp(-A))**2", "1/(1+exp(-A))*(1-1/(1+exp(-A)))"),
    ("2**(-k)*A", "(1-(1-2**(-k)))*A"),
    ("sin(A+B)", "sin(A)*cos(B)+cos(A)*sin(B)"),
    ("cos(2*A)", "1-2*sin(A)**2"),
    ("1+tan(s)**2+A", "sec(s)**2+A"),
    ("A*cot(x)", "A*cos(x)*csc(x)"),
    ("log(1+exp(A))", "A+log(1+exp(-A))"),
    ("log((A**2+1)*s)", "log(A**2+1)+log(s)"),
    ("A*log(x**2)", "2*A*log(abs(x))"),
    ("asinh(A)", "log(A+sqrt(A**2+1))"),
    ("atan(A)", "atan2(A, 1)"),
    ("abs(A)", "sqrt(A**2)"),
    ("abs(A)", "A*sign(A)"),
    ("max(A, B)", "(A+B+abs(A-B))/2"),
    ("sqrt(A**2+1)", "(A**2+1)/sqrt(A**2+1)"),
    ("A*(x+1)", "A*(x**2-1)/(x-1)"),
    ("A*(k+1)", "A*(k**2-1)/(k-1)"),
    ("A*binomial(k+2, 2)", "A*factorial(k+2)/(2*factorial(k))"),
    ("A+ceiling(k/3)", "A+floor((k+2)/3)"),
)
# These live only far from the origin, or on a short stretch.
DOMAINS = (
    ("A+log(x-C)", "A+log(2*x-2*C)-log(2)"),
    ("A+sqrt(1-(x-C)**2)", "A+sqrt((1-x+C)*(1+x-C))"),
    ("A+acos(s-C)", "A+pi/2-asin(s-C)"),
)
SLIPS = (
    (r"\+", "-"),
    ("-", "+"),
    (r"(?<![\w.])\d+", r"(\g<0>+1)"),
    (r"\b[xsk]\b", r"(1000001/1000000*\g<0>)"),
    (r"\b[xsk]\b", r"(\g<0>+1/10**12)"),
    (r"\bsin\b", "cos"),
    (r"\babs\b", ""),
    (r"\bs\b", "k"),
)
# These differ from any A, but only on a region that few random points hit.
REGIONAL_SLIPS = (
    "A+(A**2+1)*max(x-C, 0)",
    "A+(A**2+1)*max(1-(x+C)**2, 0)",
    "A+log(x+C)-log(x+C)",
    "A+(A**2+1)*(abs(k-C)+k-C)",
)
_POINTS = ((0.7, 1.3, 2), (-1.9, 0.4, 5), (2.3, 2.9, 3))


@dataclass(frozen=True)
class Case:
    answer: str
    truth: sympy.Expr
    is_equal: bool


def case(seed):
    """Even seeds give an equal answer, odd ones one that differs."""
    rng = random.Random(seed)
    while True:
        truth, answer = _pair(rng, rng.choice((1, 2, 2, 3)))
        far = str(rng.choice((40, 75, 300)))
        if seed % 2:
            answer = _changed(rng, truth, answer, far)
        elif rng.random() < 0.15:
            left, right = rng.choice(DOMAINS)
            truth, answer = _filled(left, A=truth, C=far), _filled(right, A=answer, C=far)
        if answer and len(answer) < 400:
            names = SYMBOLS | {"max": sympy.Max, "abs": sympy.Abs}
            return Case(answer, sympy.sympify(truth, names), is_equal=not seed % 2)


def _pair(rng, depth):
    if not depth:
        return (rng.choice(LEAVES),) * 2
    left, right = rng.choice(IDENTITIES)
    a, b = _pair(rng, depth - 1), _pair(rng, rng.randrange(depth))
    return _filled(left, A=a[0], B=b[0]), _filled(right, A=a[1], B=b[1])


def _filled(template, **parts):
    return re.sub("[ABC]", lambda name: f"({parts[name[0]]})", template)


def _changed(rng, truth, answer, far):
    if rng.random() < 0.2:
        return _filled(rng.choice(REGIONAL_SLIPS), A=answer, C=far)
    pattern, replacement = rng.choice(SLIPS)
    if not (places := list(re.finditer(pattern, answer))):
        return None
    place = rng.choice(places)
    changed = answer[: place.start()] + place.expand(replacement) + answer[place.end() :]
    return changed if any(_differ(truth, changed, point) for point in _POINTS) else None


def _differ(truth, answer, point):
    with mpmath.workdps(150):
        names = vars(mpmath) | dict(zip("xsk", map(mpmath.mpf, point), strict=True))
        names |= {"ceiling": mpmath.ceil, "N": mpmath.mpf}
        sources = (re.sub(r"(?<![\w.])[\d.]+", r"N('\g<0>')", text) for text in (truth, answer))
        try:
            a, b = (eval(source, names) for source in sources)
            return bool(mpmath.mpf("1e-30") * max(1, abs(a)) < abs(a - b) < mpmath.mpf("1e30"))
        except (ArithmeticError, TypeError, AttributeError):
            return False
