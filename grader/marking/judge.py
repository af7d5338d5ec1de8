"""Judge an answer of any kind. It is `wrong` or `blank` only if that is proved, else a person decides."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from fractions import Fraction

from blattwerk.grader.marking.unknown_symbols import with_symbols_named
from blattwerk.kinds import Answer, HasOptions, Kind, Mark, Match, Target, Unreadable
from blattwerk.kinds.base.marks import Reading
from blattwerk.maths.values import Value
from blattwerk.reader.errors import first_doubt
from blattwerk.reader.expression import ScalarReading
from blattwerk.reader.surrounding_words import is_blank
from blattwerk.verdicts import NEEDS_A_PERSON, Note

HALF = Fraction(1, 2)
_PASSED_OVER = Note("kinds", "words")


def judge(
    kind: Kind,
    answer: Answer,
    mark_reading: Callable[[Reading], Mark],
    explain: Callable[[Mark], Mark] = lambda mark: mark,
    known: Callable[[], Iterable[Value]] = tuple,
) -> Mark:
    """Read an answer and mark it. What is not proved to be blank or wrong goes to a person.

    `mark_reading` marks one reading, as `best_match` does. `explain` may name a slip behind that mark.
    `known` gives the values of the sheet, for which a student may have written a letter.
    """
    try:
        reading = kind.read(answer)
    except Unreadable as error:
        return _judge_unreadable(with_symbols_named(kind, answer.text, error, known()), mark_reading)
    if reading is None:
        return Mark("blank") if is_blank(answer.text) else Mark("unreadable", note=_PASSED_OVER)
    mark = mark_reading(reading)
    if reading.unsure and mark.verdict in ("wrong", "partial", "mistake"):
        why = _PASSED_OVER if reading.unsure == "prose" else Note("unreadable", reading.unsure)
        return Mark("unreadable", note=why)
    return explain(mark)


def _judge_unreadable(error: Unreadable, mark_reading: Callable[[Reading], Mark]) -> Mark:
    """Mark an ambiguous answer `wrong` only if all its possible readings are known and none earns points."""
    marks = map(mark_reading, error.readings or ())
    if (
        error.readings is None
        or first_doubt(error.readings)
        or any(mark.share or mark.verdict in NEEDS_A_PERSON for mark in marks)
    ):
        return Mark("unreadable", note=error.note)
    return Mark("wrong", reading=error.likely, note=error.note)


def best_match(kind: Kind, reading: Reading, targets: Iterable[Target], imprecise: Fraction = HALF) -> Mark:
    """Mark a reading by the first target that it equals, or else by its best near miss.

    The first target is the truth. Never award less than the partial credit, even for a named mistake.
    """
    misses: list[tuple[Target, Match]] = []
    for target in targets:
        match = kind.compare(reading, target.value)
        if match.verdict == "correct":
            return _hit(reading, target, match, misses, imprecise)
        if match.verdict in NEEDS_A_PERSON and target.share and not match.is_guess:
            return Mark(match.verdict, note=match.note)
        misses.append((target, match))
    if guess := next((match for target, match in misses if match.is_guess and target.share), None):
        return Mark(guess.verdict, note=guess.note)
    near = _nearest(reading, misses, imprecise)
    mistake = _mistake_shown(kind, reading, [target for target, _ in misses])
    return replace(near, verdict="mistake", mistake=mistake) if mistake else near


def _hit(
    reading: Reading, target: Target, match: Match, misses: list[tuple[Target, Match]], imprecise: Fraction
) -> Mark:
    matched = target.value if match.value is None else match.value
    mark = Mark(target.verdict, target.share, reading=match.shown or reading, matched=matched)
    partial = [(each, miss) for each, miss in misses if miss.share or miss.close or miss.shown]
    if partial:
        near = _nearest(reading, partial, imprecise)
        shown = near.reading if target.mistake and not match.shown else mark.reading
        mark = replace(mark, share=max(mark.share, near.share), reading=shown)
    if not target.mistake:
        return _flawed(mark, match)
    where = next((miss.note for _, miss in misses[:1] if miss.locates), None)
    return replace(mark, mistake=target.mistake, note=where)


def _nearest(reading: Reading, misses: list[tuple[Target, Match]], imprecise: Fraction) -> Mark:
    """Mark by the near miss that earns most. Being close to a named mistake earns nothing."""
    near = [(t, match) for t, match in misses if not t.mistake and match.verdict not in NEEDS_A_PERSON]
    if not near:
        return Mark("wrong", reading=reading)
    target, match = max(
        near, key=lambda each: (each[1].earned(imprecise) * each[0].share, each[1].verdict != "wrong")
    )
    matched = target.value if match.verdict == "imprecise" and match.value is None else match.value
    share = match.earned(imprecise) * target.share
    mark = Mark(match.verdict, share, reading=match.shown or reading, matched=matched, note=match.note)
    return _flawed(mark, match)


def _flawed(mark: Mark, match: Match) -> Mark:
    """Remove the credit if the value is right but not written in the form that the part asks for."""
    if match.flaw is None or not mark.share:
        return mark
    return replace(mark, verdict=match.flaw.verdict, share=Fraction(0), note=match.flaw.note)


def _mistake_shown(kind: Kind, reading: Reading, targets: list[Target]) -> str | None:
    if not isinstance(kind, HasOptions):
        return None
    mistakes = (each for each in targets if each.mistake)
    return next((e.mistake for e in mistakes if kind.shows_mistake(reading, targets[0].value, e.value)), None)


def judge_by_truth(kind: Kind, answer: Answer, truth: Value) -> Mark:
    """Mark an answer by one value alone, with half the points for too few digits."""
    targets = [Target(truth, "correct", Fraction(1))]
    return judge(kind, answer, lambda reading: best_match(kind, reading, targets))


def rounded_from(kind: Kind, reading: Reading, targets: Iterable[Target]) -> Target | None:
    """Return the first target that rounds to this decimal answer.

    None for a count, which is never rounded.
    """
    if not isinstance(reading, ScalarReading) or reading.meaning.places is None or kind.is_guessable:
        return None
    return next((each for each in targets if kind.compare(reading, each.value).verdict == "correct"), None)
