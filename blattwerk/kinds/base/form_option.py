"""The option `form`: the right value earns its points only when it is written as asked."""

from collections.abc import Callable
from functools import lru_cache
from typing import get_args

import sympy

from blattwerk.errors import suggest
from blattwerk.kinds.base.marks import Match
from blattwerk.reader.errors import Unreadable
from blattwerk.reader.expression import ScalarReading, read_expression
from blattwerk.reader.forms import MAX_COEFFICIENT, Form, has_form
from blattwerk.reader.normalise import normalised
from blattwerk.verdicts import Note

_REWRITES: dict[Form, Callable[[sympy.Expr], sympy.Expr]] = {
    "factored": sympy.factor,
    "expanded": sympy.expand,
    "single_fraction": sympy.together,
    "lowest_terms": sympy.factor,
    "cartesian": sympy.expand_complex,
}


def check_form(form: str | None) -> None:
    if form is not None and form not in get_args(Form):
        raise ValueError(f"there is no form '{form}'. {suggest(str(form), get_args(Form)).rstrip('.')}")


def demanded(form: Form | None) -> tuple[Note, ...]:
    """Return the instruction that the sheet prints for this form, if there is one."""
    return (Note("forms", f"ask_{form}"),) if form else ()


def form_flaw(form: Form, reading: ScalarReading, value: sympy.Expr) -> Match | None:
    """Return the verdict for a right value that is not written in `form`. None if it is."""
    # In (x + 3)(x - 2) = x² + x - 6, the second member only checks the first.
    found = [has_form(each.tree, form, value) for each in (reading.meaning, *reading.chain[:1])]
    if any(found):
        return None
    if None in found:
        return Match("review", note=Note("forms", "too_large"))
    return Match("wrong_form", note=Note("forms", form))


@lru_cache(maxsize=2048, typed=True)
def in_form(form: Form | None, value: sympy.Expr) -> sympy.Expr:
    """An author's value, rewritten where SymPy would not print it in the form."""
    if form == "factored" and value.is_Integer and 1 < value <= MAX_COEFFICIENT and not value.is_prime:
        return sympy.factorint(value, visual=True)
    if form not in _REWRITES or value.is_Rational:
        return value
    try:
        printed = read_expression(normalised(str(value)), value.free_symbols)
    except Unreadable:
        return value
    return value if has_form(printed.meaning.tree, form, value) else _REWRITES[form](value)
