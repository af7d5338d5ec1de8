"""Marking one exercise: the truth first, then follow-through, the named mistakes, and unnamed slips."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, cached_property, partial

from blattwerk.generator.course.settings import Credit
from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.exercise import Mistake, Part
from blattwerk.grader.marking.author_checks import Checking, carry_own
from blattwerk.grader.marking.diagnosis import UNEXPLAINED, Diagnoser, Diagnosis
from blattwerk.grader.marking.follow_through import Worked, worked
from blattwerk.grader.marking.invented_answers import is_constant, takes_work
from blattwerk.grader.marking.judge import best_match, judge, rounded_from
from blattwerk.grader.marking.near_misses import describe_miss
from blattwerk.grader.overrides.override import Override
from blattwerk.kinds import (
    Answer,
    Carried,
    Kind,
    Mark,
    Note,
    Numeric,
    Reading,
    Target,
    same_answer,
)
from blattwerk.maths.values import Value
from blattwerk.verdicts import NEEDS_A_PERSON, hundredths

FULL = Fraction(1)


def mark_item(
    item: Item,
    answers: Mapping[str, Sequence[Answer]],
    credit: Credit,
    language: str,
    overrides: Mapping[str, Override] = {},
) -> dict[str, Mark]:
    """Mark each part of one exercise, and return the marks by variable.

    `answers` holds every copy of each answer, since a notebook may assign a variable twice. Overrides do not
    change the marks here, but their `meant` value is used for follow-through in later parts.
    """
    work, marks = ExerciseWork(item, credit, language), {}
    for part in item.parts:
        variable = item.variables[part.name]
        copies = [work.mark(part, answer) for answer in answers.get(variable, ())]
        marks[variable] = mark = _agree(part.kind, [copy for copy in copies if copy.verdict != "blank"])
        if (override := overrides.get(variable)) and override.meant and override.is_about(mark.answer.text):
            mark = work.mark(part, Answer(override.meant))
        if mark.slip and mark.repeats:
            first = item.variables[mark.repeats]
            marks[first] = _confirmed(marks[first], mark)
        work.add(part, mark)
    return marks


def targets_of(
    item: Item, part: Part, earlier: Mapping[str, Sequence[Answer]], credit: Credit, language: str
) -> list[Target]:
    """List the values that an answer to this part will be compared with, given the earlier answers."""
    work = ExerciseWork(item, credit, language)
    for before in item.parts[: item.parts.index(part)]:
        for answer in earlier.get(item.variables[before.name], ())[-1:]:
            work.add(before, work.mark(before, answer))
    return list(_Attempt(work, part, Answer()).targets())


def points(item: Item, part: Part, mark: Mark) -> Fraction:
    """A right answer earns the maximum, even if that is 1/3. A share of it is rounded to hundredths."""
    most = item.points[part.name]
    return most if mark.share == 1 else min(most, hundredths(most * mark.share))


def _agree(kind: Kind, copies: list[Mark]) -> Mark:
    """One mark for an answer that was handed in several times. If the copies differ, a person decides."""
    if not copies:
        return Mark("blank")
    last = copies[-1]
    if all(_same(kind, copy, last) for copy in copies[:-1]):
        return last
    texts, sources = zip(*((copy.answer.text, copy.answer.source) for copy in copies), strict=True)
    answer = Answer(" | ".join(texts), "\n\n".join(sources))
    return Mark("review", answer=answer, note=Note("marking", "copies"))


def _same(kind: Kind, a: Mark, b: Mark) -> bool:
    if (a.verdict, a.mistake, a.share) != (b.verdict, b.mistake, b.share):
        return False
    if a.answer.text == b.answer.text or a.verdict in ("correct", "follow_through", "mistake"):
        return True
    return a.reading is not None and b.reading is not None and same_answer(kind, a.reading, b.reading)


def _confirmed(first: Mark, later: Mark) -> Mark:
    """Add a slip to the earlier part's mark, now that a later part has confirmed it."""
    if first.verdict not in UNEXPLAINED:
        return first
    is_vague = first.note is not None and first.note.topic == "misses"
    return replace(first, slip=later.slip, note=None if is_vague else first.note)


def _explained(checked: Mark) -> Mark:
    """Add a general note to an answer that failed an author's check without any reason given."""
    is_bare = checked.verdict in UNEXPLAINED and checked.note is None
    return replace(checked, note=Note("misses", "check")) if is_bare else checked


@cache
def _share(setting: float) -> Fraction:
    return Fraction(str(setting))


class ExerciseWork:
    """What is known of a student's work on one exercise from the parts that are marked so far."""

    def __init__(self, item: Item, credit: Credit, language: str, *, finds_slips: bool = True) -> None:
        self.item, self.variant, self.credit, self.language = item, item.variant, credit, language
        self.marks: dict[str, Mark] = {}
        self.earlier: dict[str, Carried] = {}
        self._diagnoser = Diagnoser(item.variant, self.marks, self.earlier) if finds_slips else None
        self.follow, self.imprecise = _share(credit.follow_through), _share(credit.imprecise)

    def mark(self, part: Part, answer: Answer) -> Mark:
        """Mark an answer to the next part. Later parts build on it only once it is added."""
        return _Attempt(self, part, answer).mark()

    def diagnose(self, part: Part, mark: Mark) -> Diagnosis | None:
        return self._diagnoser.diagnose(part, mark) if self._diagnoser else None

    def add(self, part: Part, mark: Mark) -> None:
        self.marks[part.name] = mark
        # For follow-through, treat an answer with a diagnosed slip like a named mistake.
        explained = replace(mark, verdict="mistake") if mark.slip and mark.verdict == "wrong" else mark
        kind, truth = self.variant.kind(part), self.variant.truth(part)
        if usable := carry_own(kind, mark, truth) if part.checker else kind.carry(explained, truth):
            self.earlier[part.name] = usable

    def first_made(self, mistake: str) -> str:
        """The first part that shows a named mistake, if any does."""
        return next((name for name, mark in self.marks.items() if mark.mistake == mistake), "")


class _Attempt:
    """Marks one answer to one part."""

    def __init__(self, work: ExerciseWork, part: Part, answer: Answer) -> None:
        self.work, self.part, self.answer, self.variant = work, part, answer, work.variant
        self.kind, self.truth = work.item.kind(part, work.language), work.variant.truth(part)
        self.written = None if answer.hides_roundings else f"{answer.text} {answer.source}"
        self._checking = part.checker and Checking(
            work.variant, part, part.checker, work.earlier, work.follow
        )

    def mark(self) -> Mark:
        answer = self.answer
        if answer.verdict:
            return Mark(answer.verdict, answer=answer, note=answer.note)
        if checking := self._checking:
            mark = judge(self.kind, answer, checking.mark, partial(self._with_slip_in_check, checking))
        else:
            mark = judge(self.kind, answer, self._best_match, self._with_cause, self._known_values)
        if mark.verdict == "blank":
            return mark
        if self._may_deserve_more(mark) and (note := self._excuse()):
            return Mark("review", answer=answer, reading=mark.reading, note=note)
        if self._may_deserve_less(mark):
            why = Note("paper", "rounding_or_mistake")
            return Mark("review", answer=answer, reading=mark.reading, note=why)
        return replace(mark, answer=answer)

    def _with_slip_in_check(self, checking: Checking, mark: Mark) -> Mark:
        """Look for a slip behind an answer that failed an author's check.

        A slip from an earlier part is tested by running the check with it. A new slip must reproduce the
        author's example answer, since a lenient check would pass under many slips.
        """
        if mark.verdict not in UNEXPLAINED or (reading := mark.reading) is None:
            return mark
        for name, before in self.work.marks.items():
            if before.slip and checking.passes_under(before.slip, reading):
                return self._slipped(mark, Diagnosis(before.slip, reading.value, before.repeats or name))
        diagnosis = self.work.diagnose(self.part, mark)
        return self._slipped(mark, diagnosis) if diagnosis else _explained(mark)

    def _known_values(self) -> list[Value]:
        known = [*self.variant.visible.values(), *(self.variant.values[name] for name in self.work.marks)]
        return known + [value for carried in self.work.earlier.values() for value in carried.values]

    def _best_match(self, reading: Reading) -> Mark:
        mark = best_match(self.kind, reading, self.targets(), self.work.imprecise)
        if mark.verdict != "wrong_form":
            return mark
        against_truth = self.kind.compare(reading, self.truth)
        is_true = against_truth.flaw or against_truth.verdict == "wrong_form"
        share = _share(self.work.credit.wrong_form)
        return replace(mark, share=share if is_true else share * self.work.follow)

    def _with_cause(self, mark: Mark) -> Mark:
        """Look for the cause of a wrong answer: early rounding, a simulated estimate, or a slip."""
        if mark.verdict not in (*UNEXPLAINED, "mistake", "imprecise") or (reading := mark.reading) is None:
            return mark
        if mark.verdict == "wrong" and (early := rounded_from(self.kind, reading, self._rounded_unseen())):
            why = Note("marking", "rounded_early")
            return replace(mark, verdict="imprecise", share=self.work.imprecise * early.share, note=why)
        if mark.verdict == "wrong" and self._is_estimate(reading):
            why = Note("running", "simulated")
            return replace(mark, verdict="imprecise", share=self.work.imprecise, matched=self.truth, note=why)
        if mark.mistake:
            mark = self._in_context(mark, self.part.known_mistakes[mark.mistake])
        if not mark.repeats and (diagnosis := self.work.diagnose(self.part, mark)):
            return self._slipped(mark, diagnosis)
        if mark.verdict == "wrong" and mark.note is None:
            return replace(mark, note=self._why_wrong(reading))
        return mark

    def _is_estimate(self, reading: Reading) -> bool:
        kind = self.kind
        return self.answer.is_simulated and isinstance(kind, Numeric) and kind.estimates(reading, self.truth)

    def targets(self) -> Iterator[Target]:
        """The values that an answer is compared with, in order. Lazy, since most stop at the first."""
        yield Target(self.truth, "correct", FULL)
        yield from self._as_targets(self._followed)
        mistakes = {self.part.known_mistakes[n]: v for n, v in self.variant.mistakes(self.part).items()}
        for mistake, value in mistakes.items():
            yield self._mistaken(mistake, value, FULL)
        for mistake in mistakes:
            for each in worked(self.variant, self.part, mistake, self.work.earlier, self.written):
                if not each.is_trivial:
                    yield self._mistaken(mistake, each.value, FULL if each.is_sound else self.work.follow)

    @cached_property
    def _followed(self) -> list[Worked]:
        return self._follow(self.written)

    def _rounded_unseen(self) -> Iterator[Target]:
        """Yield the results of continuing with a rounded earlier value that the student never wrote down."""
        yield from self._as_targets(self._follow(None))

    def _follow(self, written: str | None) -> list[Worked]:
        part, earlier = self.part, self.work.earlier
        return [each for way in part.ways for each in worked(self.variant, part, way, earlier, written)]

    def _as_targets(self, results: list[Worked]) -> Iterator[Target]:
        earned = [each for each in results if not each.is_trivial]
        yield from (Target(each.value, "correct", FULL) for each in earned if each.is_sound)
        yield from (Target(e.value, "follow_through", self.work.follow) for e in earned if not e.is_sound)

    def _mistaken(self, mistake: Mistake, value: Value, scale: Fraction) -> Target:
        """Build a named mistake's target.

        If it repeats an earlier one, it earns the follow-through credit.
        """
        share = mistake.credit * scale
        if self._repeats(mistake, value):
            share = max(share, self.work.follow)
        return Target(value, "mistake", share, mistake.name)

    def _repeats(self, mistake: Mistake, value: Value) -> str:
        first = self.work.first_made(mistake.name)
        return (
            first if first and self.part.follow_through and takes_work(self.variant, mistake, value) else ""
        )

    def _in_context(self, mark: Mark, mistake: Mistake) -> Mark:
        """Record whether a named mistake was made before, and whether it rests on an own earlier answer."""
        on_truth = self.variant.mistakes(self.part)[mistake.name]
        is_on_own = self._builds_on_a_miss(self.variant.needs(self.part, mistake)) and (
            self.kind.compare(mark.reading, on_truth).verdict != "correct"
        )
        repeats = self._repeats(mistake, on_truth) if mark.share >= self.work.follow else ""
        return replace(mark, repeats=repeats, is_on_own=is_on_own)

    def _builds_on_a_miss(self, needs: tuple[str, ...]) -> bool:
        earlier = self.work.earlier
        return any(earlier[n].verdict != "correct" and earlier[n].values for n in needs if n in earlier)

    def _slipped(self, mark: Mark, diagnosis: Diagnosis) -> Mark:
        """Record a slip in the mark.

        It earns nothing the first time, and follow-through credit when repeated.
        """
        is_on_own = self._builds_on_a_miss(self.variant.needs(self.part, self.part.definition))
        if not (diagnosis.repeats and self.part.follow_through):
            if mark.verdict not in UNEXPLAINED:
                return mark
            return replace(mark, slip=diagnosis.slip, matched=diagnosis.value, is_on_own=is_on_own)
        return replace(
            mark,
            verdict="mistake" if mark.mistake else "follow_through",
            share=max(mark.share, self.work.follow),
            matched=diagnosis.value,
            note=None,
            slip=diagnosis.slip,
            repeats=diagnosis.repeats,
        )

    def _why_wrong(self, reading: Reading) -> Note | None:
        trivial = (each.value for each in self._followed if each.is_trivial)
        if any(self.kind.compare(reading, value).verdict == "correct" for value in trivial):
            return Note("misses", "trivial")
        if any(not each.is_sound and not each.is_trivial for each in self._followed):
            return Note("misses", "not_followed")
        return describe_miss(self.kind, reading.value, self.truth)

    def _may_deserve_more(self, mark: Mark) -> bool:
        """Whether the answer earns nothing or, as a function, lost trials for what it returned."""
        earns_nothing = not mark.share and mark.verdict in ("wrong", "mistake")
        if self.part.kind.is_function:
            return mark.reading is not None and (earns_nothing or mark.verdict == "partial")
        return earns_nothing

    def _may_deserve_less(self, mark: Mark) -> bool:
        """Whether the points rest on a rounding that nobody has seen, and a named mistake fits as well."""
        if not (self.answer.hides_roundings and mark.share) or mark.matched == self.truth:
            return False
        as_written = self.work.mark(self.part, replace(self.answer, hides_roundings=False))
        return as_written.verdict == "mistake" and as_written.share < mark.share

    def _excuse(self) -> Note | None:
        """Give a reason to ask a person before awarding zero, such as a faulty function that was used."""
        parts, marks = self.variant.exercise.model.parts, self.work.marks
        needs = self.variant.needs(self.part, self.part.definition)
        for function in (marks[name] for name in needs if name in marks and parts[name].kind.is_function):
            if function.verdict in NEEDS_A_PERSON:
                return Note("marking", "open_function")
            is_faulty = function.verdict in UNEXPLAINED and function.reading is not None
            if is_faulty and not is_constant(function.answer):
                return Note("marking", "wrong_function")
        return self.answer.excuse
