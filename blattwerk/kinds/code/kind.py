"""The kind `code`: marking a function or class by its cases."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

from blattwerk.errors import BlattwerkError
from blattwerk.kinds.base.kind import Function, Kind, Samples, Setting
from blattwerk.kinds.base.marks import Answer, Carried, Failed, Mark, Match, Note, Probe, Target
from blattwerk.kinds.base.widgets import Editor
from blattwerk.kinds.code.cases import Case, Trial, explain
from blattwerk.kinds.code.comparing import Difference, difference
from blattwerk.kinds.code.custom import agrees
from blattwerk.kinds.code.forbidding import forbidden_use
from blattwerk.maths.computed import Data
from blattwerk.maths.values import Value
from blattwerk.variables import PREFIX

Result = Any  # plain data, or Failed
Differences = Sequence[Difference | None]  # one for each case


class _Undecided(Exception):
    """The author's comparison failed on a result that has the right shape."""


@dataclass(frozen=True)
class Outputs:
    """What a function returned for each case, and the forbidden thing that it uses, if any."""

    value: tuple[Result, ...]
    forbidden: str | None = None

    def text(self, language: str) -> str:
        return ""

    def latex(self, language: str) -> str:
        return ""


@dataclass(frozen=True, kw_only=True)
class Code(Kind):
    """Its values are the author's functions or classes: the reference and each mistake."""

    name = "code"
    is_function = True
    box_height = 55

    function: str = ""
    arguments: tuple[str, ...] = ()
    stub: str = ""  # the source that students start from
    inputs: Function | None = None
    input_points: Fraction = Fraction(1)  # what `inputs` weighs beside the trials' points
    trials: tuple[Trial, ...] = ()
    forbid: tuple[str, ...] = ()
    comparison: Function | None = None
    setting: Setting | None = field(default=None, compare=False)

    @property
    def helpers(self) -> tuple[Function, ...]:
        return (self.inputs,) if self.inputs else ()

    def bind(self, setting: Setting) -> Self:
        return replace(self, setting=setting)

    @cached_property
    def cases(self) -> list[Case]:
        assert self.setting
        values = {**self.setting.values(), "rng": self.setting.rng()}
        cases = [Case(self.arguments, call) for call in self.inputs.calls(values)] if self.inputs else []
        return cases + [Case(t.parameters, call, t) for t in self.trials for call in t.calls(values)]

    def probes(self) -> list[Probe]:
        return [case.probe() for case in self.cases]

    @cached_property
    def _results(self) -> dict[Function, tuple[Result, ...]]:
        return {}

    def _expected(self, reference: Function) -> tuple[Result, ...]:
        """The reference's result for each case. An error in it is the author's, and is raised."""
        if reference not in self._results:
            self._results[reference] = tuple(case.result(reference) for case in self.cases)
        return self._results[reference]

    def _attempted(self, function: Function) -> tuple[Result, ...]:
        """The same for a mistaken function, which may fail as a student's does."""
        return tuple(_attempt(case, function) for case in self.cases)

    def read(self, answer: Answer) -> Outputs | None:
        if not answer.outputs and not answer.text.strip():
            return None
        handed_in = re.findall(rf"\b{PREFIX}_{self.function}\b", answer.source)
        cells = answer.program or (answer.source,)
        return Outputs(answer.outputs, forbidden_use(cells, handed_in or [self.function], self.forbid))

    def looks_typed(self, source: str) -> bool:
        return False

    def public(self) -> dict[str, Any]:
        return super().public() | {"function": self.function, "stub": self.stub}

    @classmethod
    def from_public(cls, public: Mapping[str, Any]) -> Self:
        return cls(function=str(public.get("function", "")), stub=str(public.get("stub", "")))

    def compare(self, reading: Outputs, value: Function) -> Match:
        mark = self.judge(reading, value, (), Fraction(0))
        return Match(mark.verdict, mark.share, mark.note)

    def judge(
        self, reading: Outputs, truth: Function, targets: Iterable[Target], imprecise: Fraction
    ) -> Mark:
        """What the trials that pass earn is a floor under the credit of a named mistake."""
        if reading.forbidden:
            return Mark("wrong", note=Note("marking", "forbidden", detail=reading.forbidden))
        if doubt := next((r for r in reading.value if isinstance(r, Failed) and r.is_open), None):
            return Mark("review", reading=reading, note=doubt.note)
        if len(reading.value) != len(self.cases):
            return Mark("review", reading=reading, note=Note("marking", "not_compared"))
        try:
            mark = self._against_reference(reading, self._expected(truth), imprecise)
        except _Undecided:
            return Mark("review", reading=reading, note=Note("marking", "not_compared"))
        for target in () if mark.verdict == "correct" else targets:
            if target.value is not truth and self._behaves_like(reading, target.value):
                note = mark.note if target.mistake else None
                share = max(target.share, mark.share)
                return Mark(target.verdict, share, reading=reading, mistake=target.mistake, note=note)
        return mark

    def _against_reference(self, reading: Outputs, expected: Sequence[Data], imprecise: Fraction) -> Mark:
        rows = list(zip(self.cases, reading.value, expected, strict=True))
        found = [self._difference(*row) for row in rows]
        failed = [(*row, each) for row, each in zip(rows, found, strict=True) if each]
        if not failed:
            return Mark("correct", Fraction(1), reading=reading)
        described = [(case.describe(self.function), got, want, each) for case, got, want, each in failed]
        note = explain(*min(described, key=lambda row: (row[3].cause == "imprecise", len(row[0]))))
        share, causes = self._share(found, imprecise), {each.cause for *_, each in failed}
        if causes == {"imprecise"}:
            return Mark("imprecise", share, reading=reading, note=note)
        if causes == {"other"}:  # such as the right numbers in a dict, which a person may accept
            return Mark("unreadable", note=note)
        return Mark("partial" if share else "wrong", share, reading=reading, note=note)

    def _share(self, found: Differences, imprecise: Fraction) -> Fraction:
        """A trial earns its points if all its cases pass, and so do the inputs."""
        earned: dict[Trial | None, Fraction] = {}
        for case, each in zip(self.cases, found, strict=True):
            share = Fraction(1) if each is None else imprecise if each.cause == "imprecise" else Fraction(0)
            earned[case.trial] = min(share, earned.get(case.trial, share))
        weights = {trial: trial.points if trial else self.input_points for trial in earned}
        return Fraction(sum(earned[trial] * weights[trial] for trial in earned)) / sum(weights.values())

    def _behaves_like(self, reading: Outputs, function: Function) -> bool:
        if function not in self._results:
            self._results[function] = self._attempted(function)
        results = self._results[function]
        if all(isinstance(result, Failed) for result in results):
            return False
        try:
            return not any(
                self._difference(*row) for row in zip(self.cases, reading.value, results, strict=True)
            )
        except _Undecided:
            return False

    def _difference(self, case: Case, got: Result, want: Result) -> Difference | None:
        if isinstance(got, Failed) or isinstance(want, Failed):
            return None if isinstance(got, Failed) and isinstance(want, Failed) else Difference("wrong")
        usual = difference(got, want)
        if self.comparison is None or (usual and usual.cause == "nothing"):
            return usual
        try:
            is_right = agrees(self.comparison, got, want, case.inputs)
        except (BlattwerkError, ValueError, TypeError) as error:
            if usual and usual.cause in ("shape", "keys", "other"):
                return usual
            raise _Undecided from error
        return None if is_right else usual or Difference("wrong", got, want)

    def same(self, a: Outputs, b: Outputs) -> bool:
        return False

    def plain(self, reading: Outputs) -> str:
        return ""

    def carry(self, mark: Mark, truth: Value) -> Carried | None:
        """Later parts get the name of the mistake that the student's function makes."""
        if mark.verdict not in ("correct", "imprecise", "mistake", "wrong", "partial", "follow_through"):
            return None
        outputs = mark.reading.value if mark.reading else ()
        if outputs and all(isinstance(result, Failed) for result in outputs):
            return None
        verdict = "wrong" if mark.verdict in ("partial", "follow_through") else mark.verdict
        return Carried(verdict, (mark.mistake,) if mark.mistake else ())

    def widget(self) -> Editor:
        return Editor("python")

    def spell(self, value: Function) -> str:
        return value.source(self.function)

    def answer(self, value: Function) -> Answer:
        # The source that students are shown, with no more around it than their notebook has.
        return Answer(source=self.spell(value), outputs=self._attempted(value.as_shown(self.function)))

    def result(self, value: Function, language: str) -> str:
        return ""

    def listing(self, value: Function) -> str:
        return f"```python\n{self.spell(value)}\n```"

    def starter(self, variable: str) -> str:
        return self._handing_in(variable, self.stub)

    def cell(self, variable: str, value: Function) -> str:
        return self._handing_in(variable, self.spell(value))

    def _handing_in(self, variable: str, source: str) -> str:
        return f"{source}\n\n\n{variable} = {self.function}"

    def instructions(self) -> tuple[Note, ...]:
        names = ", ".join(f"`{name}`" for name in self.forbid)
        return (Note("marking", "do_not_use", detail=names),) if names else ()

    def samples(self, value: Function) -> Samples:
        return Samples([self.answer(value)])


def _attempt(case: Case, function: Function) -> Result:
    try:
        return case.result(function)
    except BlattwerkError as error:
        return Failed(Note("running", "error", detail=str(error)))
