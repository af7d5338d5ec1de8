"""Work out the unit of a tree: from 100 m / 8 s to the number 100/8, and its conversion to the part's."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice, pairwise, product

import sympy

from blattwerk.reader.errors import Unreadable, within
from blattwerk.reader.meaning import Meaning, Measure, Scale
from blattwerk.reader.tree import (
    Name,
    Node,
    Numeral,
    Operation,
    integer,
    leaves,
    numbers,
    operands,
    operation,
    ungrouped,
)
from blattwerk.reader.units.conversion import (
    SAME,
    Conversion,
    Powers,
    angle_units,
    conversion,
    dimension,
    is_temperature,
    merged,
    raised,
)
from blattwerk.reader.units.spellings import UnitMeaning
from blattwerk.reader.units.tokens import Unit, WantedUnit, units_in, wanted_by

_MAX_UNITS = 24  # in one term
_MAX_CHOICES = 48  # of senses for its units, and of units for its symbols
_MAX_EXPONENT = 12
_MAX_RIVALS = 4
_SECOND, _METRE, _RADIAN = ((("second", 1),), (("meter", 1),), (("radian", 1),))
_ARITHMETIC = ("group", "neg", "add", "mul", "div", "pow", "sqrt", "abs")


class _MismatchError(Exception):
    """Units do not go together, as in 3 m + 2 s or sin(5 kg)."""


@dataclass(frozen=True)
class _Quantity:
    number: Node | None  # None for a unit alone
    powers: Powers = ()

    @property
    def node(self) -> Node:
        return self.number or integer(1)


@dataclass(frozen=True)
class _Choice:
    """One sense for each unit in a tree, and one unit for each symbol."""

    senses: Mapping[Unit, UnitMeaning]
    of_symbols: Mapping[sympy.Expr, Powers]
    is_doubtful: bool


def measured(tree: Node, wanted: WantedUnit) -> list[Meaning]:
    """Read a tree as a quantity. Returns its likeliest meaning, then the others. Raises Unreadable."""
    if not (units := list(dict.fromkeys(units_in(tree)))):
        return [replace(Meaning.of(tree), measure=_without_unit(tree, wanted))]
    within(len(units), _MAX_UNITS)
    if all(isinstance(leaf, Unit) for leaf in leaves(tree)):
        raise Unreadable("unknown_symbol")
    found: list[tuple[_Choice, _Quantity]] = []
    choices = list(islice(_choices(tree, units, wanted), _MAX_CHOICES))
    for choice in choices:
        with suppress(_MismatchError):
            found.append((choice, _split(tree, choice)))
    fitting = [(choice, each.node, m) for choice, each in found if (m := _measure(tree, each, wanted))]
    sure = [(node, measure) for choice, node, measure in fitting if not choice.is_doubtful]
    doubtful = [(node, measure) for choice, node, measure in fitting if choice.is_doubtful]
    if not sure and len(choices) == _MAX_CHOICES:
        raise Unreadable("unknown_unit")  # A choice that was not tried may fit.
    first = sure[0] if sure else _misfit(tree, found, wanted)
    # Two senses of a unit may differ in dimension and still both fit, but the first settles it.
    rivals = [*(sure if _symbols(tree) else ()), *doubtful]
    meanings = islice(dict.fromkeys([first, *rivals]), _MAX_RIVALS + 1)
    return [replace(Meaning.of(node), measure=measure) for node, measure in meanings]


def in_one_unit(cases: list[Meaning]) -> tuple[list[Node], tuple[Scale, ...] | None]:
    """The cases of one function in the part's unit, and the scales of the whole. A zero needs no unit."""
    measures = [each.measure for each in cases if each.measure and (each.measure.fits or each.number != 0)]
    if len({(each.fits, each.lacks_unit) for each in measures}) > 1:
        raise Unreadable("ambiguous")
    if not measures or not measures[0].fits:
        return [each.tree for each in cases], measures[0].scales if measures else None
    return [_converted(each.tree, each.conversion) for each in cases], (Scale(SAME),)


def as_bound(side: Meaning, symbols: frozenset[sympy.Symbol]) -> Node:
    """One side of a condition such as t < 20 ms, in the unit of the symbol. Raises Unreadable."""
    wanted = wanted_by(symbols)
    if not wanted or not any(units_in(side.written)):
        return side.tree
    for powers in (*(each for _, each in wanted.of_symbols), _SECOND, _METRE):
        found = measured(side.written, replace(wanted, powers=powers))[0]
        if found.measure and found.measure.fits:
            return _converted(found.tree, found.conversion)
    raise Unreadable("unknown_unit")


def _without_unit(tree: Node, wanted: WantedUnit) -> Measure:
    """A bare number lacks its unit. But 0,55 is 55 %, and an angle may be in radians."""
    lacking = Scale(SAME, lacks_unit=True)
    if wanted.powers is None or dimension(wanted.powers):
        return Measure(tree, (lacking,))
    is_angle = bool(angle_units(wanted.powers))
    if not (scale := conversion(_RADIAN if is_angle else (), wanted.powers)):
        return Measure(tree, (lacking,))
    if is_angle and (_is_in_radians(tree) or wanted.powers == _RADIAN):
        return Measure(tree, (Scale(scale), lacking))
    return Measure(tree, (lacking, Scale(scale, lacks_unit=is_angle)))


def _measure(tree: Node, quantity: _Quantity, wanted: WantedUnit) -> Measure | None:
    """None if the quantity has another dimension than the part's."""
    if wanted.powers is None:
        return Measure(tree, (Scale(SAME, lacks_unit=not quantity.powers),))
    if not quantity.powers and angle_units(wanted.powers) and not dimension(wanted.powers):
        return replace(_without_unit(quantity.node, wanted), written=tree)
    if not (scale := conversion(quantity.powers, wanted.powers, is_difference=wanted.is_difference)):
        return None
    angles = angle_units(quantity.powers), angle_units(wanted.powers)
    # In 2π · 50 Hz the student has made radians of the turns already.
    for side, (ours, theirs) in ((1, ("turn", "radian")), (-1, ("radian", "turn"))):
        if angles == ({ours}, {theirs}) and side in _sides_of_two_pi(quantity.node):
            scale = Conversion(scale.factor / (2 * sympy.pi) ** side)
    if scale.offset and operands(ungrouped(tree), "add"):  # 30 °C - 10 °C may be 20 K.
        return Measure(tree, (Scale(scale), Scale(Conversion(scale.factor))))
    return Measure(tree, (Scale(scale),))


def _misfit(tree: Node, found: list[tuple[_Choice, _Quantity]], wanted: WantedUnit) -> tuple[Node, Measure]:
    """Return the meaning of a tree with the wrong dimension. Raises Unreadable if that is not certain."""
    if not found:
        raise Unreadable("ambiguous")
    if bare := next((each for _, each in found if not each.powers), None):  # 1 - e^(-t/2 s)
        return bare.node, replace(_without_unit(bare.node, wanted), written=tree)
    is_common = any(all(sense.is_common for sense in choice.senses.values()) for choice, _ in found)
    # In 2 Ω · I, the symbol may be a current.
    if not is_common or (_has_symbol_as_factor(tree) and not _ends_in_its_only_unit(tree)):
        raise Unreadable("unknown_unit")
    return found[0][1].node, Measure(tree, ())


def _choices(tree: Node, units: list[Unit], wanted: WantedUnit) -> Iterator[_Choice]:
    """Yield each way to read the units and symbols, likeliest first. A symbol may or may not carry a unit."""
    symbols, declared = _symbols(tree), dict(wanted.of_symbols)
    # An undeclared symbol is in seconds or metres, but might be in the ms or km that stand beside it.
    beside = (((name, 1),) for each in units for name, _ in each.senses[0].powers)
    rare = [each for each in dict.fromkeys(beside) if dimension(each) in (_SECOND, _METRE)]
    usual: list[Powers] = [(), _SECOND, _METRE]
    options = [[declared[e], ()] if e in declared else list(dict.fromkeys(usual + rare)) for e in symbols]
    for senses in product(*(_senses(each, wanted) for each in units)):
        for chosen in product(*options):
            of_symbols = dict(zip(symbols, chosen, strict=True))
            is_rare = any(each not in (*usual, declared.get(symbol)) for symbol, each in of_symbols.items())
            is_doubtful = is_rare or any(sense.is_doubtful for sense in senses)
            yield _Choice(dict(zip(units, senses, strict=True)), of_symbols, is_doubtful)


def _senses(unit: Unit, wanted: WantedUnit) -> list[UnitMeaning]:
    """Where a part asks for °F, that is what "degrees" are. Where it asks for m/s, so is m/S."""
    sure = [each for each in unit.senses if not each.is_doubtful]
    is_same_word = "/" in unit.text and unit.text.casefold() == wanted.text.casefold()
    if wanted.powers and is_same_word and all(dimension(e.powers) != dimension(wanted.powers) for e in sure):
        return [UnitMeaning(wanted.powers)]
    if wanted.powers == (("degree_Fahrenheit", 1),) and unit.senses[0].powers == (("degree", 1),):
        return [UnitMeaning(wanted.powers)]
    return list(unit.senses)


def _split(node: Node, choice: _Choice) -> _Quantity:
    """The node as a number times a unit."""
    if isinstance(node, Unit):
        return _Quantity(None, choice.senses[node].powers)
    if not isinstance(node, Operation):
        return _Quantity(node, choice.of_symbols.get(node.value, ()) if isinstance(node, Name) else ())
    parts = [_split(operand, choice) for operand in node.operands]
    first, last = parts[0], parts[-1]
    match node.name:
        case "group" | "abs" | "neg":
            is_unit = node.name == "group" and first.number is None
            return first if is_unit else _Quantity(operation(node.name, first.node), first.powers)
        case "mul":
            factors = [each.number for each in parts if each.number and not _is_one(each)]
            number = operation("mul", *factors) if len(factors) > 1 else next(iter(factors), first.number)
            return _Quantity(number, merged(power for each in parts for power in each.powers))
        case "div":
            number = operation("div", first.node, last.number) if last.number else first.number
            return _Quantity(number, merged((*first.powers, *raised(last.powers, -1))))
        case "pow" | "sqrt":
            return _power(node.name, parts)
        case "mixed":
            return _mixed(parts)
        case "add" | "max" | "min":
            return _alike(node, parts)
    if node.name == "atan2":
        return _Quantity(_alike(node, parts).number)
    return _Quantity(operation(node.name, *(_in_unit(each, ()) for each in parts)))


def _is_one(factor: _Quantity) -> bool:
    """The 1 of a unit such as (1/s) is no factor of the number."""
    return bool(factor.powers) and ungrouped(factor.node) == integer(1)


def _power(name: str, parts: list[_Quantity]) -> _Quantity:
    base, *others = parts
    exponent = [_in_unit(each, ()) for each in others]
    with suppress(_MismatchError):
        return _Quantity(operation(name, _in_unit(base, ()), *exponent))
    size = Meaning.of(exponent[0]).number if exponent else Fraction(1, 2)
    if size is None or max(abs(size.numerator), size.denominator) > _MAX_EXPONENT:
        raise _MismatchError
    powers = raised(base.powers, size)
    within(max(max(abs(each.numerator), each.denominator) for _, each in powers), _MAX_EXPONENT**2)
    return _Quantity(base.number and operation(name, base.number, *exponent), powers)


def _alike(node: Operation, terms: list[_Quantity]) -> _Quantity:
    """Bring a sum's terms to one unit. A unit after only the last term, as in 3 + 4j Ω, applies to all."""
    temperatures = (each.powers for each in terms if is_temperature(each.powers))  # 20 °C + 5 K
    powers = next(temperatures, None) or next((each.powers for each in reversed(terms) if each.powers), ())
    if not dimension(powers) and angle_units(powers) == {"turn"} and not all(each.powers for each in terms):
        powers = ()  # In 2π · 50 Hz · t + φ, the turns are a plain number.
    try:
        return _Quantity(operation(node.name, *(_in_unit(each, powers) for each in terms)), powers)
    except _MismatchError:
        if any(each.powers for each in terms[:-1]) or not _ends_in_a_unit(node):
            raise
    return _Quantity(operation(node.name, *(each.node for each in terms)), powers)


def _mixed(parts: list[_Quantity]) -> _Quantity:
    """1 h 30 min is 90 min. Each number must be less than one of the unit before it."""
    powers = parts[-1].powers
    sizes = [Meaning.of(_in_unit(_Quantity(None, each.powers), powers)).number or 0 for each in parts]
    amounts = [(Meaning.of(each.node).number or 0) * size for each, size in zip(parts, sizes, strict=True)]
    if any(
        max(amount, size) >= room for room, size, amount in zip(sizes, sizes[1:], amounts[1:], strict=False)
    ):
        raise Unreadable("hedge")
    if all(Meaning.of(each.node).is_integer for each in parts) and (total := sum(amounts)).denominator == 1:
        return _Quantity(integer(int(total)), powers)
    return _Quantity(operation("add", *(_in_unit(each, powers) for each in parts)), powers)


def _in_unit(quantity: _Quantity, powers: Powers) -> Node:
    """The quantity's number in another unit."""
    is_radians = not quantity.powers and angle_units(powers) and _is_in_radians(quantity.node)  # π/2 + 30°
    scale = conversion(_RADIAN if is_radians else quantity.powers, powers, is_difference=True)
    if scale is None:
        raise _MismatchError
    return _converted(quantity.node, scale)


def _converted(node: Node, scale: Conversion) -> Node:
    node = node if scale.factor == 1 else operation("mul", node, _exact(scale.factor))
    return operation("add", node, _exact(scale.offset)) if scale.offset else node


def _exact(value: sympy.Expr) -> Node:
    text = str(value)
    return Numeral(Fraction(value.p, value.q), text, text) if value.is_Rational else Name(value, text)


def _symbols(node: Node) -> list[sympy.Symbol]:
    names = (leaf.value for leaf in leaves(node) if isinstance(leaf, Name))
    return list(dict.fromkeys(each for each in names if each.is_Symbol))


def _has_pi(node: Node) -> bool:
    return any(leaf.value is sympy.pi for leaf in leaves(node))


def _is_in_radians(node: Node) -> bool:
    return _has_pi(node) or bool(operands(ungrouped(node), "asin", "acos", "atan", "atan2"))


def _sides_of_two_pi(node: Node, side: int = 1) -> Iterator[int]:
    """1 for each factor 2π above the fraction line, and -1 for each below it."""
    factors = operands(node, "group", "neg", "mul", "div")
    flat = [each for factor in factors for each in operands(factor, "mul") or [factor]]
    for two, pi in pairwise(flat if operands(node, "mul") else ()):
        is_pi = _has_pi(pi) or any(each.text.startswith("3.14") for each in numbers(pi))
        if two == integer(2) and is_pi:
            yield side
    for at, factor in enumerate(factors):
        yield from _sides_of_two_pi(factor, -side if at and operands(node, "div") else side)


def _has_symbol_as_factor(node: Node) -> bool:
    """Whether a symbol stands outside all functions and exponents, so that its unit adds to the result's."""
    inner = operands(node, *_ARITHMETIC)[: 1 if operands(node, "pow") else None]
    return any(map(_has_symbol_as_factor, inner)) or (isinstance(node, Name) and bool(node.value.is_Symbol))


def _ends_in_a_unit(node: Node) -> bool:
    inner = operands(node, "add", "neg", "mul", "div")
    is_unit = all(isinstance(leaf, Unit) or leaf == integer(1) for leaf in leaves(node))
    return _ends_in_a_unit(inner[-1]) if inner else is_unit


def _ends_in_its_only_unit(node: Node) -> bool:
    return _ends_in_a_unit(node) and len(list(units_in(node))) == 1
