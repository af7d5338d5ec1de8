import pytest
import sympy

from blattwerk.reader.python_source import is_mathematics

SYMBOLS = sympy.symbols("sigma k m s", positive=True)


@pytest.mark.parametrize(
    "source",
    [
        *(
            "2,67",
            "8/3",
            "2^2",
            "-1",
            "1e-5",
            "67%",
            "4 1/3",
            "8/3 = 2,67",
            "8/3 = 4",
            "1 + 2,67 + 1",
            "(2,67)",
        ),
        *("sigma**2/k", "σ²/k", "2k", "sigma^2/2k", r"\frac{8}{3}", "[(2-4)**2 + 4]/3", "1 - 1/e", "~2.67"),
        *("Fraction(8,3)", "sp.Rational(8, 3)", "np.sqrt(2)", "math.pi", "np.exp(-1)", "abs(-2)", "..."),
        *("2j", "15 - 16i", "113 Modelle", "keine Ahnung", "TODO", "Grad 7", "2 oder 3"),
        *("None", "9**9**9", "8/0", "8/", "2 3", "1+" * 2000 + "1", "(1 +\n 2)", "1.250,5", "2.666..."),
    ],
)
def test_mathematics_is_read_and_never_run(source):
    assert is_mathematics(source, SYMBOLS)


@pytest.mark.parametrize(
    "source",
    [
        *(
            "x",
            "q1_mean**2",
            "np.var(x)",
            "round(8/3, 2)",
            "max(1,2)",
            "np.max(1,2)",
            "pow(2,3)",
            "sum([1,2])",
        ),
        *("[2,67]", "[1]", "{2,67}", "(1, 2)", "8//3", "8 % 3", "8%3", "8 % (3)", "k % 2", "1 == 1", "k < 2"),
        *("mse", "ks", "E", "e", "sigma.evalf()", "(8/3).real", "Fraction('8/3')", "math.log(8,2)", "True"),
        *("1 if k else 2", "lambda: 1", "0x10", "np.sigma", "k[0]", "x+" * 2000 + "1", "8 % -3"),
    ],
)
def test_a_program_needs_running(source):
    assert not is_mathematics(source, SYMBOLS)
