"""A part's answer cell in a notebook, and the hint that says how to fill it in."""

import json
import re
from collections.abc import Collection

import sympy

from blattwerk.kinds.base.kind import Kind
from blattwerk.kinds.base.protocols import HasOwnCell, Numeric
from blattwerk.kinds.base.symbols import listed
from blattwerk.kinds.base.widgets import Options
from blattwerk.maths.values import Value
from blattwerk.verdicts import Note


def answer_cell(kind: Kind, variable: str, value: Value = None) -> str:
    """Return the source of an answer cell with this value, or without a value the blank cell."""
    if isinstance(kind, HasOwnCell) and (own := kind.cell(variable, value)):
        return own
    if value is None or not kind.is_automatic:
        return f"{variable} = ..."
    text = kind.to_text(value)
    is_number = isinstance(value, sympy.Rational) and re.fullmatch(r"[-+\d./e]+", text)
    return f"{variable} = {text if is_number else json.dumps(text, ensure_ascii=False)}"


def cell_hint(kind: Kind, givens: Collection[str]) -> Note | None:
    """Tell the student how to write the answer, in a notebook whose variables are `givens`."""
    if kind.unit:
        return Note("number", "hint_unit" if isinstance(kind, Numeric) else "hint_units")
    if isinstance(widget := kind.widget(), Options):
        return Note("notebook", "hint_several" if widget.several else "hint_one")
    if (hint := kind.hint) is None:
        return None
    is_given = any(symbol.name in givens for symbol in kind.symbols)
    key = (is_given and hint.quoted) or (kind.symbols and hint.with_symbols) or hint.key
    return Note(hint.topic, key, fields={"symbols": listed(kind.symbols)})
