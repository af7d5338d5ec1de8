"""The kind `set`."""

import re
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import sympy

from blattwerk.kinds import Answer, Carried, Kind, Line, Mark, Match, Note, Samples, Unreadable
from blattwerk.kinds.base.kind import Hint, KindOptions
from blattwerk.kinds.base.scalar import Scalar
from blattwerk.kinds.base.symbols import SYMBOLS, SymbolsOption, declared
from blattwerk.kinds.formula import Formula
from blattwerk.kinds.number import Number, NumberOptions
from blattwerk.kinds.set.compare_sets import match_set, members
from blattwerk.maths import printing
from blattwerk.maths.computed import Data, Exact, Tupled, spelt
from blattwerk.maths.values import Value, exact
from blattwerk.reader.errors import MAX_LISTED, BaseReading, first_doubt
from blattwerk.reader.language import pattern
from blattwerk.reader.shapes import set_pieces
from blattwerk.reader.shapes.set_working import without_working
from blattwerk.reader.shapes.sets import SetMeaning, read_set
from blattwerk.reader.surrounding_words import Expected, is_blank, understand, unsure


@dataclass(frozen=True)
class TypedSet(BaseReading):
    meanings: tuple[SetMeaning, ...]  # the likeliest first

    @cached_property
    def value(self) -> sympy.Set:
        return set_pieces.to_sympy(self.meanings[0].pieces)

    def text(self, language: str) -> str:
        return set_pieces.show_pieces(self.meanings[0].pieces, language, tex=False)

    def latex(self, language: str) -> str:
        return set_pieces.show_pieces(self.meanings[0].pieces, language, tex=True)


@dataclass(frozen=True, kw_only=True)
class SetOptions(KindOptions):
    public = (SYMBOLS,)

    symbols: SymbolsOption = ()
    places: int | None = None
    significant: int | None = None
    absolute: Fraction | float | str | None = None

    def build(self) -> "Set":
        number = NumberOptions(places=self.places, significant=self.significant, absolute=self.absolute)
        return Set(symbols=declared(self.symbols), number=number.build())


@dataclass(frozen=True, kw_only=True)
class Set(Kind):
    name = "set"
    options = SetOptions
    is_mathematical = True
    hint = Hint("sets", "hint", with_symbols="hint_symbols")

    number: Number = field(default_factory=Number)  # what compares values if there are no symbols

    @cached_property
    def element(self) -> Scalar:
        """What reads and compares each value and each end of an interval."""
        return Formula(symbols=self.symbols) if self.symbols else self.number

    def to_value(self, raw: Any) -> Value:
        value = exact(raw)
        return sympy.FiniteSet(*value) if isinstance(value, tuple) else value

    def validate(self, value: Value) -> str | None:
        try:
            found = _values(value)
        except TypeError as error:
            return str(error)
        if len(found) > MAX_LISTED:
            return f"has more than {MAX_LISTED} values."
        return next(filter(None, map(self.element.validate, found)), None)

    def distinct(self, a: Value, b: Value) -> bool:
        def is_covered(ours: Value, theirs: Value) -> bool:
            return all(any(self._is_alike(x, y) for y in members(theirs)) for x in members(ours))

        return not (is_covered(a, b) and is_covered(b, a))

    def _is_alike(self, a: Value, b: Value) -> bool:
        if isinstance(a, sympy.Interval | sympy.Tuple) or isinstance(b, sympy.Interval | sympy.Tuple):
            is_shaped = a.func is b.func and len(a.args) == len(b.args)
            return bool(a == b) or (is_shaped and all(map(self._is_alike, a.args, b.args)))
        is_finite = all(isinstance(each, sympy.Expr) and not each.is_infinite for each in (a, b))
        return bool(a == b) or (is_finite and not self.element.distinct(a, b))

    def read(self, answer: Answer) -> TypedSet | None:
        return understand(answer.text, self._read_set, Expected(is_open_list=True), _empty_set)

    def _read_set(self, text: str) -> TypedSet:
        result, is_sure = without_working(text)
        try:
            meanings = read_set(result, self.element.read_member)
        except Unreadable as error:
            raise error if is_sure else Unreadable(error.note) from None
        reading = TypedSet(tuple(meanings), unsure=first_doubt(set_pieces.ends(meanings[0].pieces)))
        # In {1; 2} → 2 Lösungen, the answer stands before the arrow.
        return reading if is_sure and not re.search(r"[}\]] ?→", text) else unsure(reading)

    def looks_typed(self, source: str) -> bool:
        names = set(re.findall(r"[A-Za-z_][\w.]*", source)) - {symbol.name for symbol in self.symbols}
        is_program = any(
            not re.fullmatch(r"(\w+\.)?(sqrt|pi|log|ln|exp|inf|oo|Fraction|Rational)|.|..?\d", n)
            for n in names
        )
        if re.search("[\"']", source) or (is_program and not pattern("<or>|<and>").search(source)):
            return False
        try:
            return self.read(Answer(source)) is not None
        except Unreadable:
            return False

    def data_to_text(self, data: Data) -> str:
        """A list, array or Python set holds the values; `solve` may wrap each in a dict.

        `roots` and `eigenvals` give a dict of the values and how often each occurs.
        """
        if isinstance(data, dict) and data and all(map(_is_counted, data.items())):
            data = list(data)
        if not isinstance(data, list):
            return super().data_to_text(data)
        if len(data) > MAX_LISTED:
            raise Unreadable("over_limit")
        listing = "; ".join(map(_spelt_member, data))
        # A pair may be the ends of an interval too.
        return f"({listing})" if isinstance(data, Tupled) and len(data) == 2 else f"{{{listing}}}"

    def compare(self, reading: TypedSet, value: Value) -> Match:
        meaning, match = self._choose(reading, value)
        return replace(match, shown=replace(reading, meanings=(meaning,)))

    def _choose(self, reading: TypedSet, value: Value) -> tuple[SetMeaning, Match]:
        """Choose the reading that earns most, such as {1; 5} or {1,5} for `{1,5}`."""
        matches = [(each, match_set(self.element, each.pieces, value)) for each in reading.meanings]
        for meaning, match in matches:
            if match.verdict in ("correct", "imprecise"):
                return meaning, Match("review", note=Note("sets", "and_or")) if meaning.doubtful else match
        alike = [pair for pair in matches if _has_spans(pair[0]) == value.has(sympy.Interval)]
        return max(
            (pair for pair in alike if not pair[0].doubtful), key=lambda p: p[1].share, default=matches[0]
        )

    def carry(self, mark: Mark, truth: Value) -> Carried | None:
        """Rounded values are carried too, so that right work from them stays right."""
        return self._carried(mark.verdict, truth, mark.reading.value, mark.matched) if mark.reading else None

    def is_plausible(self, value: Value, truth: Value) -> bool:
        if self.validate(value) or value.has(sympy.Interval) != truth.has(sympy.Interval):
            return False
        largest = max((each for each in _values(truth) if each.is_number), key=abs, default=sympy.S.One)
        return all(
            self.element.is_plausible(each, largest) for each in _values(value) if not each.has(sympy.I)
        )

    def widget(self) -> Line:
        return Line()

    def to_text(self, value: Value) -> str:
        found = members(value)
        blocks = [_spelt_interval(each) for each in found if isinstance(each, sympy.Interval)]
        points = [each for each in found if not isinstance(each, sympy.Interval)]
        if points:
            spellings = (
                f"({'; '.join(map(str, p))})" if isinstance(p, sympy.Tuple) else str(p) for p in points
            )
            blocks.append(f"{{{'; '.join(spellings)}}}")
        return " ∪ ".join(blocks) or "∅"

    def to_markdown(self, value: Value, language: str) -> str:
        return f"${printing.latex(value, language)}$"

    def instructions(self) -> tuple[Note, ...]:
        return self.element.instructions()

    def samples(self, value: Value) -> Samples:
        others = (_shifted(value, sympy.Integer(step)) for step in (1, -2, 3))
        wrong = (other for other in others if self.distinct(other, value))
        right = [Answer(self.to_text(value)), Answer(printing.latex(value))]
        return Samples(right, wrong, [Answer(f"{self.to_text(value)} +* (")])


def _empty_set(text: str) -> TypedSet | None:
    """Read `{}`, `[]` or `None` as the empty set. For other kinds, these are blank answers."""
    empty = TypedSet((SetMeaning(()),))
    if text == "-":  # A dash may also say that there is no solution.
        raise Unreadable("prose", [empty])
    return (
        empty if re.fullmatch(r"(?:.* ?[=:)] ?)?(?:\{ ?\}|\[ ?\])\.?|None", text) and is_blank(text) else None
    )


def _values(value: sympy.Set) -> list[sympy.Expr]:
    """Each finite number or formula that is written in a set."""
    nested = (
        m.args[:2] if isinstance(m, sympy.Interval) else m if isinstance(m, sympy.Tuple) else [m]
        for m in members(value)
    )
    found = [each for group in nested for each in group]
    if odd := [each for each in found if not isinstance(each, sympy.Expr)]:
        raise TypeError(f"holds {odd[0]}, which is neither a number nor a formula.")
    return [each for each in found if not each.is_infinite]


def _has_spans(meaning: SetMeaning) -> bool:
    return any(isinstance(piece, set_pieces.TypedInterval) for piece in meaning.pieces)


def _is_counted(entry: tuple[Data, Data]) -> bool:
    """Whether a dict's entry is a number with its multiplicity, and not a symbol with its value."""
    key, count = entry
    name = key.text if isinstance(key, Exact) else key
    is_symbol = isinstance(name, str) and name.isidentifier() and name != "I"
    return type(count) is int and count > 0 and not is_symbol


def _spelt_member(data: Data) -> str:
    if isinstance(data, dict):
        data = list(data.values())
    if not isinstance(data, list):
        return spelt(data)
    return _spelt_member(data[0]) if len(data) == 1 else f"({'; '.join(map(spelt, data))})"


def _spelt_interval(interval: sympy.Interval) -> str:
    ends = "; ".join(
        str(end).replace("oo", "∞") if end.is_infinite else str(end) for end in interval.args[:2]
    )
    return f"{'(' if interval.left_open else '['}{ends}{')' if interval.right_open else ']'}"


def _shifted(value: Value, step: sympy.Integer) -> Value:
    """Another set of the same shape."""
    if value is sympy.S.EmptySet or value == sympy.S.Reals:
        return sympy.FiniteSet(step)
    if isinstance(value, sympy.Interval):
        return sympy.Interval(value.start + step, value.end + step, value.left_open, value.right_open)
    if isinstance(value, sympy.Expr):
        return value + step
    return value.func(*(_shifted(each, step) for each in value.args))
