"""The kind `code`: marking a function or class by its cases."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

from blattwerk.errors import BlattwerkError
from blattwerk.kinds.base.kind import Function, Kind, KindOptions, PublicOption, Samples, VariantSetting
from blattwerk.kinds.base.marks import Answer, Carried, Failed, Mark, Match, Probe
from blattwerk.kinds.base.protocols import HasOwnCell, Runnable
from blattwerk.kinds.base.widgets import Editor
from blattwerk.kinds.code.author_comparison import agrees
from blattwerk.kinds.code.cases import AuthorTrial, Case, explain
from blattwerk.kinds.code.compare_results import Mismatch, difference
from blattwerk.kinds.code.forbidden_names import forbidden_use
from blattwerk.maths.computed import Data
from blattwerk.maths.values import Value
from blattwerk.reader.errors import BaseReading, Unreadable
from blattwerk.variables import PREFIX
from blattwerk.verdicts import Note, Verdict

Result = Any  # plain data, or Failed
Mismatches = Sequence[Mismatch | None]  # one for each case


_NOT_COMPARED = Match("review", note=Note("marking", "not_compared"))


class _Undecided(Exception):
    """The author's comparison failed on a result that has the right shape."""


@dataclass(frozen=True)
class Outputs(BaseReading):
    """What a function returned for each case."""

    value: tuple[Result, ...]

    def text(self, language: str) -> str:
        return ""

    def latex(self, language: str) -> str:
        return ""


@dataclass(frozen=True, kw_only=True)
class CodeOptions(KindOptions):
    public = (
        PublicOption("function", lambda kind: kind.function, lambda name: {"function": str(name)}),
        PublicOption("stub", lambda kind: kind.stub, lambda source: {"stub": str(source)}),
    )

    function: str
    arguments: tuple[str, ...]
    stub: str
    inputs: Function | None = None
    forbid: tuple[str, ...] = ()
    comparison: Function | None = None

    def build(self) -> "Code":
        return Code(helpers=(self.inputs,) if self.inputs else (), **vars(self))


@dataclass(frozen=True, kw_only=True)
class Code(Kind, Runnable, HasOwnCell):
    """A programming task. Its values are the author's functions or classes: reference and mistakes."""

    name = "code"
    options = CodeOptions
    is_function = True
    box_height = 55

    function: str = ""
    arguments: tuple[str, ...] = ()
    stub: str = ""  # the source that students start from
    inputs: Function | None = None
    input_points: Fraction = Fraction(1)  # the weight of the cases from `inputs`, beside the trials' points
    trials: tuple[AuthorTrial, ...] = ()
    forbid: tuple[str, ...] = ()
    comparison: Function | None = None
    setting: VariantSetting | None = field(default=None, compare=False)

    def for_variant(self, setting: VariantSetting) -> Self:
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
        """A mistaken function's result for each case. Errors become `Failed`, as a student's do."""
        return tuple(_attempt(case, function) for case in self.cases)

    def read(self, answer: Answer) -> Outputs | None:
        if not answer.outputs and not answer.text.strip():
            return None
        handed_in = re.findall(rf"\b{PREFIX}_{self.function}\b", answer.source)
        cells = answer.program or (answer.source,)
        if forbidden := forbidden_use(cells, handed_in or [self.function], self.forbid):
            raise Unreadable(
                Note("marking", "forbidden", detail=forbidden), ()
            )  # With a forbidden name, no result counts.
        return Outputs(answer.outputs)

    def looks_typed(self, source: str) -> bool:
        return False

    def compare(self, reading: Outputs, value: Function) -> Match:
        """Compare the outputs with a function's.

        Partial credit needs the reference; a mistake must match fully.
        """
        if doubt := next((r for r in reading.value if isinstance(r, Failed) and r.is_open), None):
            return Match("review", note=doubt.note)
        if len(reading.value) != len(self.cases):
            return _NOT_COMPARED
        if self.setting and value is not self.setting.truth:
            return Match("correct" if self._behaves_like(reading, value) else "wrong")
        try:
            return self._against_reference(reading, self._expected(value))
        except _Undecided:
            return _NOT_COMPARED

    def _against_reference(self, reading: Outputs, expected: Sequence[Data]) -> Match:
        rows = list(zip(self.cases, reading.value, expected, strict=True))
        found = [self._difference(*row) for row in rows]
        failed = [(*row, each) for row, each in zip(rows, found, strict=True) if each]
        if not failed:
            return Match("correct", Fraction(1))
        described = [(case.describe(self.function), got, want, each) for case, got, want, each in failed]
        note = explain(*min(described, key=lambda row: (row[3].cause == "imprecise", len(row[0]))))
        causes = {each.cause for *_, each in failed}
        if causes == {"other"}:  # such as the right numbers in a dict, which a person may accept
            return Match("unreadable", note=note, is_guess=True, locates=True)
        right, near = self._share(found, Fraction(0)), self._share(found, Fraction(1))
        verdict: Verdict = "imprecise" if causes == {"imprecise"} else "partial" if near else "wrong"
        return Match(verdict, right, note, close=near - right, locates=True)

    def _share(self, found: Mismatches, imprecise: Fraction) -> Fraction:
        """The share of the points. Each trial, and `inputs` as a whole, earns as much as its worst case."""
        earned: dict[AuthorTrial | None, Fraction] = {}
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

    def _difference(self, case: Case, got: Result, want: Result) -> Mismatch | None:
        if isinstance(got, Failed) or isinstance(want, Failed):
            return None if isinstance(got, Failed) and isinstance(want, Failed) else Mismatch("wrong")
        usual = difference(got, want)
        if self.comparison is None or (usual and usual.cause == "nothing"):
            return usual
        try:
            is_right = agrees(self.comparison, got, want, case.inputs)
        except (BlattwerkError, ValueError, TypeError) as error:
            if usual and usual.cause in ("shape", "keys", "other"):
                return usual
            raise _Undecided from error
        return None if is_right else usual or Mismatch("wrong", got, want)

    def summary(self, reading: Outputs) -> str:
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

    def to_text(self, value: Function) -> str:
        return value.source(self.function)

    def run(self, value: Function) -> Answer:
        # Run the source that students are shown, with only the names that their notebook has.
        return Answer(source=self.to_text(value), outputs=self._attempted(value.as_shown(self.function)))

    def to_markdown(self, value: Function, language: str) -> str:
        return ""

    def cell(self, variable: str, value: Function | None) -> str:
        source = self.stub if value is None else self.to_text(value)
        return f"{source}\n\n\n{variable} = {self.function}"

    def instructions(self) -> tuple[Note, ...]:
        names = ", ".join(f"`{name}`" for name in self.forbid)
        return (Note("marking", "do_not_use", detail=names),) if names else ()

    def samples(self, value: Function) -> Samples:
        return Samples([self.run(value)])


def _attempt(case: Case, function: Function) -> Result:
    try:
        return case.result(function)
    except BlattwerkError as error:
        return Failed(Note("running", "error", detail=str(error)))
