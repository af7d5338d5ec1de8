"""Python that gives a variable the value that its typed answer was read as, for later cells."""

import re

import sympy

from blattwerk.grader.notebooks.answer_finder import WrittenAnswer
from blattwerk.kinds import Answer, Kind, Unreadable
from blattwerk.maths import printing
from blattwerk.maths.values import Value
from blattwerk.recorder.names import parse
from blattwerk.recorder.statements import labels, unquoted

UNREAD = "pass"
_SYMPY = "__import__('sympy')"


def binding(variable: str, kind: Kind, written: WrittenAnswer) -> str:
    """An assignment, or UNREAD if the answer has no value to go on with."""
    typed = written.statement.value if written.statement else ""
    names = {variable, written.name}
    if not kind.is_mathematical:
        code = typed if _is_literal(typed) else repr(written.text)
    elif (value := _value(kind, written.text)) is None:
        return UNREAD
    elif isinstance(value, sympy.Expr) and not value.is_Matrix:
        names |= set(labels(typed)) - {symbol.name for symbol in kind.symbols}
        code = _scalar(value, written.text)
    else:
        code = _structure(value, written.text)
    return " = ".join([*sorted(names), code])


def symbol_source(symbol: sympy.Symbol) -> str:
    """Python for a symbol. It prefers the student's own of that name, or `diff` and `subs` would miss it."""
    made = f"(lambda sp: {printing.declaration(symbol)})({_SYMPY})"
    return f"({symbol.name} if getattr(globals().get({symbol.name!r}), 'is_Symbol', False) else {made})"


def _value(kind: Kind, text: str) -> Value:
    try:
        reading = kind.read(Answer(text))
    except Unreadable:
        return None
    return reading.value if reading else None


def _is_literal(source: str) -> bool:
    """Whether this is a number or a list of them, such as cluster labels."""
    return unquoted(source) is None and bool(re.fullmatch(r"[\d\s,\[\]()]+", source) and parse(source))


def _scalar(value: sympy.Expr, text: str) -> str:
    if value.free_symbols or re.search(r"Rational|\bS\(|\b(sp|sympy)\.", text):
        return _symbolic(value)
    if value.is_Rational and "Fraction" in text:
        return f"__import__('fractions').Fraction({value.p}, {value.q})"
    if value.is_Integer:
        return str(value.p)
    # Python would have made a float of 8/3 too, and all of NumPy takes floats.
    number = complex(value)
    return f"complex('{number!r}')" if number.imag else f"float('{number.real!r}')"


def _symbolic(value: sympy.Basic) -> str:
    symbols = ", ".join(f"{symbol.name}={symbol_source(symbol)}" for symbol in value.free_symbols)
    made = f"(lambda {symbols}: sp.S({printing.python(value)}))()"
    return f"(lambda sp, Fraction: {made})({_SYMPY}, {_SYMPY}.Rational)"


def _structure(value: Value, text: str) -> str:
    """A grid or a finite set as the container that it looks like. Anything else stays SymPy's."""
    if isinstance(value, sympy.FiniteSet):
        return f"{{{', '.join(_scalar(entry, text) for entry in value.args)}}}"
    if isinstance(value, sympy.MatrixBase):
        rows = value.tolist()
    elif isinstance(value, tuple | sympy.Tuple):
        rows = [row if isinstance(row, tuple) else [row] for row in value]
    else:
        return _symbolic(value)
    return _grid([[_scalar(entry, text) for entry in row] for row in rows], text)


def _grid(entries: list[list[str]], text: str) -> str:
    flat = ", ".join(entry for row in entries for entry in row)
    if re.match(r"\s*\[\s*\[[^\[]*\Z", text):  # one row, in two brackets
        return f"[[{flat}]]"
    is_line = 1 in (len(entries), len(entries[0])) and not re.match(r"\s*\[\s*\[", text)
    listed = f"[{flat}]" if is_line else f"[{', '.join('[' + ', '.join(row) + ']' for row in entries)}]"
    if re.match(r"[^\[(]+\*\s*[\[(]", text):  # with a factor in front, which no list takes
        return f"__import__('numpy').array({listed})"
    return f"({flat},)" if is_line and not text.startswith("[") else listed
