"""The option `free`: answers with arbitrary constants, such as C1·eˣ + C2, are compared as families."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

import sympy

from blattwerk.kinds.base.compare_numbers import judge_decimals
from blattwerk.kinds.base.marks import Match
from blattwerk.kinds.base.rounded_decimals import Formulas, unknown, unrounded
from blattwerk.maths.families import compare_families, constants_in
from blattwerk.maths.fit_unknowns import Pair
from blattwerk.maths.rounding import Precision
from blattwerk.maths.safe_simplify import evaluated, substitute
from blattwerk.reader.errors import Unreadable
from blattwerk.reader.expression import ScalarReading
from blattwerk.reader.free_constants import MAX_CONSTANTS
from blattwerk.verdicts import Note

Symbols = tuple[sympy.Symbol, ...]

UNDECIDED = Match("review", note=Note("families", "undecided"), is_guess=True)


def checked_constants(free: Iterable[sympy.Symbol] | sympy.Symbol) -> Symbols:
    found = (free,) if isinstance(free, sympy.Symbol) else tuple(free)
    if not all(isinstance(each, sympy.Symbol) for each in found):
        raise TypeError('`free` takes Symbol("C1"), not the name alone')
    if len(found) > MAX_CONSTANTS:
        raise ValueError(f"`free` takes at most {MAX_CONSTANTS} constants")
    if any(each.is_integer for each in found):
        raise ValueError("a constant in `free` ranges over all numbers, so it cannot be an integer")
    return found


def compare_family(
    entries: Sequence[ScalarReading], wanted: Formulas, symbols: Symbols, precision: Precision
) -> Match:
    """Compare the entries of an answer, or its one formula, with a family."""
    given = tuple(each.meaning.expression for each in entries)
    outcome = compare_families(given, wanted, symbols)
    if _is_doubtful(given, wanted, symbols, outcome):
        return UNDECIDED
    if outcome == "same":
        return Match("correct", Fraction(1))
    trees = [each.meaning.tree for each in entries]
    try:
        exact = unrounded(trees, lambda formulas: _as_members(formulas, wanted, symbols), precision)
    except Unreadable:
        return UNDECIDED
    verdict = judge_decimals(exact, precision) if exact else "wrong"
    if exact and verdict != "wrong" and compare_families(exact.formulas, wanted, symbols) == "same":
        return Match(verdict, Fraction(verdict == "correct"), unrounded=exact.formulas)
    for at, entry in enumerate(entries):
        for reason, rival in entry.rivals:
            if compare_families((*given[:at], rival.expression, *given[at + 1 :]), wanted, symbols) == "same":
                return Match("unreadable", note=Note("unreadable", reason))
    return UNDECIDED if outcome == "undecided" else Match("wrong", note=Note("families", outcome))


def _is_doubtful(given: Formulas, wanted: Formulas, symbols: Symbols, outcome: str) -> bool:
    """Whether a real family was written with i, or a spare letter may be a given or the variable."""
    if outcome == "same":
        return any(each.has(sympy.I) for each in given) and not any(each.has(sympy.I) for each in wanted)
    lacks = any(any(f.has(s) for f in wanted) and not any(f.has(s) for f in given) for s in symbols)
    needed = len(constants_in(wanted, symbols))
    return len(constants_in(given, symbols)) > needed and (lacks or (outcome == "other" and needed > 0))


def _as_members(given: Formulas, wanted: Formulas, symbols: Symbols) -> list[Pair]:
    """Build equations that set each of the truth's constants to a linear combination of the student's."""
    ours = [each for each in constants_in(given, symbols) if not each.name.startswith("?")]
    # A student's C1 is not the author's.
    renamed = {each: sympy.Symbol(f"{each.name}'", real=True) for each in ours}
    terms = [sympy.S.One, *renamed.values()]
    if any(each.has(sympy.I) for each in wanted):
        terms += [sympy.I * each for each in terms]
    mixtures = {
        constant: sympy.Add(*(unknown(f"{constant} {at}") * term for at, term in enumerate(terms)))
        for constant in constants_in(wanted, symbols)
    }
    return [(substitute(a, renamed), substitute(b, mixtures)) for a, b in zip(given, wanted, strict=True)]


def are_distinct(a: Formulas, b: Formulas, symbols: Symbols) -> bool:
    return compare_families(a, b, symbols) != "same"


def with_constants(formulas: Formulas, symbols: Symbols, free: Symbols) -> Formulas | None:
    """Rename a student's constants to the author's, by name or else in alphabetical order.

    None if the student has more constants than the author.
    """
    own = constants_in(formulas, symbols)
    if len(own) > len(free):
        return None
    by_name = {each.name: each for each in free}
    is_named_alike = all(each.name in by_name for each in own)
    renamed = (
        {each: by_name[each.name] for each in own} if is_named_alike else dict(zip(own, free, strict=False))
    )
    return tuple(evaluated(substitute(each, renamed)) for each in formulas)
