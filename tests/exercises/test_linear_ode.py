import pytest
from scipy.integrate import solve_ivp
from sympy import lambdify


@pytest.mark.parametrize("case", ["distinct", "double", "complex"])
def test_the_solution_agrees_with_numerical_integration(variants, case):
    for variant in variants("linear_ode", 3, case=case):
        found, (x,) = variant.values, variant.values["forcing"].free_symbols
        p, q, y0, v0 = (float(found[name]) for name in ("p", "q", "y0", "v0"))
        forcing = lambdify(x, found["forcing"])

        def slopes(at, y, p=p, q=q, forcing=forcing):
            return y[1], forcing(at) - p * y[1] - q * y[0]

        end = solve_ivp(slopes, (0, 0.7), [y0, v0], rtol=1e-10, atol=1e-10).y[0, -1]
        assert float(found["initial"].subs(x, 0.7)) == pytest.approx(end)


def test_a_slip_in_the_roots_costs_once(variants, marked):
    (variant,) = variants("linear_ode", 1)
    a, b = variant.values["exponents"]
    assert marked(variant, homogeneous=f"y = A e^({b}x) + B e^({a}x)") == ["correct"]
    slipped = {"exponents": f"{-a}; {-b}", "homogeneous": f"c1 e^({-a}x) + c2 e^({-b}x)"}
    assert marked(variant, **slipped) == ["root_signs", "follow_through"]
