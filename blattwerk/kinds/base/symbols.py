"""The option `symbols`, which several kinds take."""

from collections.abc import Collection, Iterable
from typing import Any, TypeAlias

import sympy

from blattwerk.kinds.base.kind import PublicOption
from blattwerk.maths.values import from_json, to_json

SymbolsOption: TypeAlias = Iterable[sympy.Symbol] | sympy.Symbol


def declared(symbols: SymbolsOption) -> tuple[sympy.Symbol, ...]:
    found = (symbols,) if isinstance(symbols, sympy.Symbol) else tuple(symbols)
    if not all(isinstance(symbol, sympy.Symbol) for symbol in found):
        raise TypeError('`symbols` takes Symbol("k", positive=True), not the name alone')
    return found


def stray_symbols(value: sympy.Basic, symbols: Collection[sympy.Symbol]) -> str | None:
    """Return an error message if the value has a symbol that students may not use, and else None."""
    stray = ", ".join(sorted(map(str, value.free_symbols - set(symbols))))
    return f"holds {stray}, which the part does not list in `symbols`." if stray else None


def listed(symbols: Iterable[sympy.Symbol]) -> str:
    """As Markdown, for a hint."""
    return ", ".join(f"`{symbol.name}`" for symbol in symbols)


def _restored(stored: Any) -> dict[str, Any]:
    return {"symbols": tuple(from_json({"symbol": each["symbol"], "is": each["is"]}) for each in stored)}


SYMBOLS = PublicOption("symbols", lambda kind: to_json(kind.symbols), _restored)
