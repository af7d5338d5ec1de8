"""The option `form`: the right value earns its points only when it is written as asked."""

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import get_args

import sympy

from blattwerk.errors import suggest
from blattwerk.kinds.base.marks import Mark, Note
from blattwerk.maths import typed
from blattwerk.maths.forms import MAX_COEFFICIENT, Form, has_form

_REWRITES: dict[Form, Callable[[sympy.Expr], sympy.Expr]] = {
    "factored": sympy.factor,
    "expanded": sympy.expand,
    "single_fraction": sympy.together,
    "lowest_terms": sympy.factor,
}


def check_form(form: str | None) -> None:
    if form is not None and form not in get_args(Form):
        raise ValueError(f"there is no form '{form}'. {suggest(str(form), get_args(Form)).rstrip('.')}")


def demanded(form: Form | None) -> tuple[Note, ...]:
    """The sentence that the sheet prints."""
    return (Note("forms", f"ask_{form}"),) if form else ()


def held_to(form: Form | None, mark: Mark) -> Mark:
    """Turn a mark for the right value into `wrong_form` if it is written otherwise."""
    if not form or mark.mistake or not mark.share or not isinstance(mark.reading, typed.Reading):
        return mark
    # In (x + 3)(x - 2) = x² + x - 6, the second member only checks the first.
    found = [
        has_form(each.tree, form, mark.matched) for each in (mark.reading.meaning, *mark.reading.chain[:1])
    ]
    if any(found):
        return mark
    if None in found:
        return replace(mark, verdict="review", share=Fraction(0), note=Note("forms", "too_large"))
    return replace(mark, verdict="wrong_form", share=Fraction(0), note=Note("forms", form))


def in_form(form: Form | None, value: sympy.Expr) -> sympy.Expr:
    """An author's value, rewritten where SymPy would not print it in the form."""
    if form == "factored" and value.is_Integer and 1 < value <= MAX_COEFFICIENT and not value.is_prime:
        return sympy.factorint(value, visual=True)
    if not form or value.is_Rational:
        return value
    try:
        printed = typed.read_expression(str(value), value.free_symbols)
    except typed.Unreadable:
        return value
    return value if has_form(printed.meaning.tree, form, value) else _REWRITES[form](value)
