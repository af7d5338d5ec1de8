"""Printing matrices, tuples, sets and relations. The caller says how to print the numbers in them."""

from collections.abc import Callable, Iterable

import sympy
from sympy.core.relational import Relational
from sympy.core.singleton import Singleton

from blattwerk.maths.values import Value

Show = Callable[[Value], str]

_RELATIONS = {"==": "=", "!=": r"\neq", "<": "<", "<=": r"\leq", ">": ">", ">=": r"\geq"}
_JOINTS = {
    sympy.Union: r" \cup ",
    sympy.Intersection: r" \cap ",
    sympy.Complement: r" \setminus ",
    sympy.And: r" \land ",
    sympy.Or: r" \lor ",
    sympy.Xor: r" \oplus ",
    sympy.Implies: r" \rightarrow ",
    sympy.Equivalent: r" \leftrightarrow ",
}


def latex(value: Value, show: Show, separator: str = r",\ ") -> str:
    """Write a structure as LaTeX, with `show` for each of its members."""
    match value:
        case sympy.MatrixBase():
            return pmatrix([map(show, row) for row in value.tolist()])
        case sympy.Tuple():
            return rf"\left({separator.join(map(show, value))}\right)"
        case sympy.FiniteSet():
            return rf"\left\{{{separator.join(map(show, _ascending(value)))}\right\}}"
        case sympy.Interval() if value != sympy.S.Reals:
            left, right = "(" if value.left_open else "[", ")" if value.right_open else "]"
            return rf"\left{left}{show(value.start)}{separator}{show(value.end)}\right{right}"
        case Relational():
            return f"{show(value.lhs)} {_RELATIONS[value.rel_op]} {show(value.rhs)}"
    if value.func not in (*_JOINTS, sympy.Not):
        return str(sympy.latex(value))
    members = _ascending(value.args) if value.func is sympy.Union else value.args
    shown = (rf"\left({show(each)}\right)" if each.func in _JOINTS else show(each) for each in members)
    return rf"\lnot {next(shown)}" if value.func is sympy.Not else _JOINTS[value.func].join(shown)


def pmatrix(rows: Iterable[Iterable[str]]) -> str:
    lines = [" & ".join(row) for row in rows]
    # TeX would let the fractions of two rows touch.
    body = (r" \\[3pt] " if any(r"\frac" in line for line in lines) else r" \\ ").join(lines)
    return rf"\begin{{pmatrix}} {body} \end{{pmatrix}}"


def cases(value: sympy.Piecewise, show: Show, language: str | None) -> str:
    """Write a function that is defined by cases."""
    when, otherwise = ("für", "sonst") if language == "de" else ("for", "otherwise")
    lines = (
        rf"{show(piece)} & \text{{{otherwise}}}"
        if condition is sympy.true
        else rf"{show(piece)} & \text{{{when} }} {show(condition)}"
        for piece, condition in value.args
    )
    return r"\begin{cases} " + r" \\ ".join(lines) + r" \end{cases}"


def python(value: Value, show: Show) -> str:
    """Write the source that makes a structure where `sp` is SymPy, with `show` for its members."""
    if isinstance(value, sympy.MatrixBase):
        rows = list(value) if value.cols == 1 else [tuple(row) for row in value.tolist()]
        return f"sp.Matrix({show(tuple(rows))})"
    if isinstance(type(value), Singleton):
        return f"sp.S.{type(value).__name__}"
    arguments = [show(each) for each in value.args]
    if isinstance(value, Relational):
        arguments.append("evaluate=False")
    if isinstance(value, sympy.Piecewise):
        arguments = [f"({show(piece)}, {show(condition)})" for piece, condition in value.args]
    return f"sp.{type(value).__name__}({', '.join(arguments)})"


def _ascending(members: Iterable[Value]) -> list[Value]:
    """Sort numbers, or sets by their lower end, where they are all real."""
    members = list(members)
    try:
        return sorted(members, key=lambda each: float(each.inf if isinstance(each, sympy.Set) else each))
    except (TypeError, NotImplementedError):
        return members
