"""An exercise of a course's own, with every kind of part, hidden givens and a figure."""

PYTHON = """\
import numpy as np

from blattwerk import Exercise, Rational

exercise = Exercise(hidden=["parity"])


@exercise.draw(size=("small", "large"))
def draw(rng, size="small", explain=False):
    n = rng.integer(3, 40 if size == "small" else 4000)
    return {"n": n, "share": Rational(1, 3), "parity": "odd" if n % 2 else "even"}


@exercise.number(points=1)
def double(n):
    return 2 * n


@exercise.choice(options=["even", "odd"])
def kind(parity):
    return parity


@exercise.choice(options=["below", "above"])
def side(double):
    return "below" if double < 1000 else "above"


@exercise.choice(points=2, options=["two", "three", "four", "nine"], several=True)
def primes():
    return ["two", "three"]


@primes.mistake
def odd_means_prime(primes):
    return primes | {"nine"}


def inputs(rng):
    return [(rng.numpy.normal(size=size),) for size in (4, 7)]


@exercise.code(points=2, inputs=inputs)
def spread(values):
    return np.var(values)


@spread.mistake(credit="1/2")
def sample_variance(values):
    return np.var(values, ddof=1)


@exercise.text(when="explain")
def why():
    pass


@exercise.figure
def line(figure, n):
    figure.subplots().plot([0, 1], [0, int(n)])
"""

TEXT = """\
# Quiz
Let $n = <<n>>$.

![A rising line](line)

## double
Double it.
### solution
$2 \\cdot <<n>> = <<double>>$

## kind
Which is it?
### even
Even
### odd
Odd
### solution
It is <<parity>>.

## side
Where is your result?
### below
Below 1000
### above
Not below 1000
### solution
Compare.

## primes
Which are prime?
### two
2
### three
3
### four
4
### nine
9
#### reason
Nine is three times three.
### odd_means_prime
Not every odd number is prime.
### solution
Try dividing.

## spread
Write `spread(values)`.
### solution
Use NumPy.
### sample_variance
Divide by the count.

## why
Explain.
### solution
Because.
"""


def install(root, python=PYTHON, text=TEXT, name="quiz"):
    (folder := root / "exercises" / name).mkdir(parents=True, exist_ok=True)
    (folder / "exercise.py").write_text(python, encoding="utf-8")
    (folder / "en.md").write_text(text, encoding="utf-8")
    return folder
