"""A beam on two supports under a point load and a line load, from the support forces to the stress."""

from typing import Any

from blattwerk import Exercise, Number, Rational, Rng, Symbol, require

exercise = Exercise()
x = Symbol("x", positive=True)


@exercise.draw
def draw(rng: Rng) -> dict[str, object]:
    """Lengths along the beam are in m, those of its cross-section in mm, and the loads in kN and kN/m."""
    span = rng.integer(4, 8)
    position = Rational(rng.integer(3, 2 * span - 3), 2)
    require(2 * position != span, "at midspan, the two lever arms could be confused unnoticed")
    loads = {"force": rng.integer(6, 24), "line_load": rng.integer(2, 5)}
    section = {"width": 20 * rng.integer(6, 10), "height": 40 * rng.integer(9, 14)}
    return {"span": span, "position": position, **loads, **section}


@exercise.step
def resultant(span: Number, position: Number, force: Number, line_load: Number) -> Number:
    require(0 < position < span, "the point load must stand between the supports")
    shear = force * (span - position) / span + line_load * (span / 2 - position)
    require(0 < shear < force, "the shear force must change its sign under the point load")
    return line_load * span


@exercise.step
def section_modulus(width: Number, height: Number) -> Number:
    return width * height**2 / 6


@exercise.figure
def system(figure: Any, span: Number, position: Number) -> None:
    figure.set_size_inches(5.2, 2.1)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(-1, 11), ylim=(-2.3, 2.5), aspect="equal")
    axes.set_axis_off()
    axes.set_prop_cycle(linestyle=["-"])
    at = 10 * float(position / span)

    def arrow(
        start: tuple[float, float], end: tuple[float, float], style: str = "-|>", width: float = 0.7
    ) -> None:
        look = {"arrowstyle": style, "color": "k", "linewidth": width, "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", end, start, arrowprops=look)

    axes.plot([0, 10], [0, 0], color="k", linewidth=4, solid_capstyle="butt")
    axes.plot([0, 10], [0.8, 0.8], color="k", linewidth=0.7)
    for place in (each * 10 / 16 for each in range(17)):
        if abs(place - at) > 0.25:
            arrow((place, 0.8), (place, 0.06))
    arrow((at, 2.2), (at, 0.06), width=2)
    for place, ground in ((0, -0.55), (10, -0.72)):  # The gap under B marks a roller.
        axes.fill([place, place - 0.35, place + 0.35], [-0.05, -0.55, -0.55], facecolor="w", edgecolor="k")
        for start in (place - 0.45 + 0.2 * each for each in range(6)):
            axes.plot([start, start - 0.15], [ground, ground - 0.2], color="k", linewidth=0.6)
        axes.plot([place - 0.55, place + 0.55], [ground, ground], color="k", linewidth=1)
    for end, level, name in ((at, -1.35, "$a$"), (10, -2.0, "$L$")):
        arrow((0, level), (end, level), "<|-|>")
        axes.plot([end, end], [level - 0.15, level + 0.25], color="k", linewidth=0.5)
        axes.text(end / 2, level + 0.1, name, horizontalalignment="center")
    axes.plot([0, 0], [-2.15, -1.1], color="k", linewidth=0.5)
    arrow((0, 1.5), (1.1, 1.5))
    axes.plot([0, 0], [1.3, 1.7], color="k", linewidth=0.7)
    labels = {"$A$": (-0.8, -0.4), "$B$": (10.5, -0.4), "$F$": (at + 0.15, 1.9), "$q$": (10.2, 0.6)}
    for name, spot in {**labels, "$x$": (0.45, 1.65)}.items():
        axes.text(*spot, name)


@exercise.number(points=2, unit="kN")
def right_support(span: Number, position: Number, force: Number, resultant: Number) -> Number:
    return force * position / span + resultant / 2


@exercise.number(points=1, unit="kN")
def left_support(force: Number, resultant: Number, right_support: Number) -> Number:
    return force + resultant - right_support


@exercise.formula(points=2, symbols=[x], unit="kN*m", symbol_units={x: "m"})
def moment(left_support: Number, line_load: Number) -> Any:
    return left_support * x - line_load * x**2 / 2


@exercise.number(points=1, unit="kN*m")
def largest_moment(moment: Any, position: Number) -> Number:
    return moment.subs(x, position)


@largest_moment.route
def from_the_left(left_support: Number, line_load: Number, position: Number) -> Number:
    return largest_moment(moment(left_support, line_load), position)


@largest_moment.route
def from_the_right(right_support: Number, line_load: Number, span: Number, position: Number) -> Number:
    return from_the_left(right_support, line_load, span - position)


@exercise.number(points=2, unit="N/mm^2", significant=3, show="decimal")
def stress(largest_moment: Number, section_modulus: Number) -> Number:
    return 10**6 * abs(largest_moment) / section_modulus


right_support.mistakes(
    other_arm=lambda span, position, force, resultant: right_support(span, span - position, force, resultant),
    no_resultant=lambda span, position, force, line_load: right_support(span, position, force, line_load),
    resultant_at_the_end=lambda right_support, resultant: right_support + resultant / 2,
    line_load_forgotten=lambda span, position, force: force * position / span,
)
left_support.mistakes(
    no_resultant=lambda force, line_load, right_support: force + line_load - right_support,
    line_load_forgotten=lambda force, right_support: force - right_support,
)
moment.mistakes(credit="1/2", opposite_sign=lambda moment: -moment)
moment.mistakes(
    whole_arm=lambda left_support, line_load: moment(left_support, 2 * line_load),
    line_load_forgotten=lambda left_support: left_support * x,
    shear_force=lambda moment: moment.diff(x),
)
largest_moment.mistakes(
    at_midspan=lambda moment, span: moment.subs(x, span / 2),
    maxima_added=lambda span, position, force, line_load: (
        force * position * (span - position) / span + line_load * span**2 / 8
    ),
)
stress.mistakes(credit="1/2", units_mixed=lambda stress: stress / 1000)
stress.mistakes(
    lying_flat=lambda largest_moment, width, height: stress(largest_moment, section_modulus(height, width)),
    second_moment=lambda largest_moment, width, height: stress(largest_moment, width * height**3 / 12),
)
