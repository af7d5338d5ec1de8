"""Turn what is written in a notebook into answers: from its text, its saved values, or else a run."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from blattwerk.grader.notebooks.answer_finder import Finder, WrittenAnswer
from blattwerk.grader.notebooks.failures import Blame
from blattwerk.grader.notebooks.needed_cells import Givens
from blattwerk.grader.notebooks.run_steps import declared, python_of, steps
from blattwerk.grader.notebooks.saved_values import SavedValues
from blattwerk.grader.sandbox import Call, Data, Failure, Step, StepOutcome, StepValue, Take, Unavailable
from blattwerk.kinds import Answer, Kind, Note, Runnable, Unreadable, Upload
from blattwerk.kinds.base.marks import Failed
from blattwerk.maths.computed import spelt, unwrapped
from blattwerk.recorder.names import parse
from blattwerk.recorder.statements import split, unquoted

MAX_SHOWN = 5000

Running = Callable[[Sequence[Step]], Mapping[str, StepOutcome]]
CopyKey = tuple[str, int]  # one copy of an answer: its variable and its cell's number


class AnswerReader:
    """Until `run` is called, an answer that needs a run has the verdict `review` and the note `not_run`."""

    def __init__(self, finder: Finder, always_run: bool = False) -> None:
        self.finder = finder
        self.copies = {variable: finder.copies(variable) for variable in finder.parts}
        self._saved, self._blame = SavedValues(finder, self.copies), Blame(finder, self.copies)
        self._settled: dict[CopyKey, StepOutcome] = {}
        self._results: dict[CopyKey, list[StepOutcome]] = {}
        self._refusal = ""
        self.pending: dict[CopyKey, WrittenAnswer] = {}
        for variable, found in self.copies.items():
            for written in found:
                key = variable, written.cell.number
                if not always_run and (saved := self._from_saved(variable, written)):
                    self._settled[key] = saved
                elif written.kind == "computed":
                    self.pending[key] = written

    def _from_saved(self, variable: str, written: WrittenAnswer) -> StepOutcome | None:
        if self.finder.parts[variable].is_function:
            return None
        if written.kind != "computed" and not _may_be_newer_python(written):
            return None
        saved = self._saved.current(variable, written)
        if isinstance(saved, Failure):
            return saved if written.kind == "computed" and self._blame.is_final(variable, saved) else None
        entry = self._saved.entry(variable, written)
        return saved if written.kind == "computed" or (entry and not entry.is_typed) else None

    def distrust(self, variables: Collection[str]) -> dict[str, bool]:
        """Leave these variables' saved values to the next run.

        Returns, for each variable that had one, whether its cell was run out of order.
        """
        found: dict[str, bool] = {}
        for variable in variables:
            for written in self.copies[variable]:
                key = variable, written.cell.number
                if written.kind == "computed" and key in self._settled:
                    del self._settled[key]
                    self.pending[key] = written
                    found[variable] = self._saved.ran_out_of_order(variable, written.cell)
        return found

    def run(self, run: Running, givens: Givens) -> None:
        requests = {key: self._requests(key[0], written) for key, written in self.pending.items()}
        try:
            outcomes = run([*steps(self.finder, self.copies, givens, requests)])
        except Unavailable as error:
            self._refusal = error.reason
        else:
            self._results |= {key: [outcomes[each.key] for each in asked] for key, asked in requests.items()}
        self.pending = {}

    def _requests(self, variable: str, written: WrittenAnswer) -> list[Take | Call]:
        kind, key = self.finder.parts[variable], f"{variable}/{written.cell.number}"
        if not isinstance(kind, Runnable):
            return [Take(key, variable, declared(kind))]
        probes = enumerate(kind.probes())
        return [
            Call(f"{key}/{index}", written.name, probe.arguments, probe.source) for index, probe in probes
        ]

    def answers(self) -> dict[str, list[Answer]]:
        return {name: [self._answer(name, each) for each in found] for name, found in self.copies.items()}

    def _answer(self, variable: str, written: WrittenAnswer) -> Answer:
        kind, key = self.finder.parts[variable], (variable, written.cell.number)
        answer = Answer(written.text[:MAX_SHOWN], written.cell.source.strip()[:MAX_SHOWN])
        if isinstance(kind.widget(), Upload):  # Its cell may hold a whole picture as text.
            return Answer(answer.text, answer.text)
        if written.kind == "unclear":
            return replace(answer, verdict="review", note=Note("marking", "unclear", detail=variable))
        if written.kind == "typed" and key not in self._settled:
            typed = answer if kind.is_automatic else replace(answer, text=written.text)
            return replace(typed, excuse=_doubt_of_intent(variable, written))
        answer = replace(answer, is_computed=True, is_simulated=self.finder.scope.is_random(written.cell))
        if key in self._settled:
            return self._outcome(variable, written, answer, self._settled[key])
        if key not in self._results:
            return replace(answer, verdict="review", note=Note("marking", "not_run", detail=self._refusal))
        if kind.is_function:
            return self._function(variable, written, answer, self._results[key])
        return self._outcome(variable, written, answer, self._results[key][0])

    def _outcome(self, variable: str, written: WrittenAnswer, answer: Answer, outcome: StepOutcome) -> Answer:
        kind = self.finder.parts[variable]
        if isinstance(outcome, StepValue):
            answer = _valued(kind, outcome.data, answer)
        else:
            is_final = (variable, written.cell.number) in self._settled or self._is_students(
                variable, written, outcome
            )
            answer = self._failed(answer, outcome, is_final)
        if written.habit == "shown" and answer.verdict and not isinstance(outcome, Failure):
            return replace(answer, verdict="review", note=Note("marking", "unclear", detail=variable))
        excuse = _doubt_of_intent(variable, written) or _doubt_of_code(kind, written, answer.text)
        if excuse and answer.verdict == "wrong":
            return replace(answer, verdict="review", note=excuse)
        return replace(answer, excuse=excuse)

    def _is_students(self, variable: str, written: WrittenAnswer, failure: Failure) -> bool:
        entry = self._saved.entry(variable, written)
        return not (entry and not entry.error) and self._blame.is_students(variable, written, failure)

    def _failed(self, answer: Answer, failure: Failure, is_final: bool) -> Answer:
        if failure.kind == "unsupported":
            return replace(answer, verdict="unreadable", note=self._blame.note(failure))
        return replace(answer, verdict="wrong" if is_final else "review", note=self._blame.note(failure))

    def _function(
        self, variable: str, written: WrittenAnswer, answer: Answer, results: Sequence[StepOutcome]
    ) -> Answer:
        outputs = tuple(self._output(variable, written, each) for each in results)
        failed = [each for each in outputs if isinstance(each, Failed)]
        doubt = next((each.note for each in failed if each.is_open), None)
        if doubt and len(failed) == len(outputs):
            return replace(answer, verdict="review", note=doubt)
        if any(isinstance(each, StepValue) and each.is_printed for each in results):
            doubt = Note("running", "printed")
        above = self.finder.cells[: written.cell.number - 1]
        program = (*(cell.source for cell in above if cell.kind == "code"), written.cell.source)
        return replace(answer, outputs=outputs, program=program, excuse=doubt)

    def _output(self, variable: str, written: WrittenAnswer, result: StepOutcome) -> "Data | Failed":
        if isinstance(result, StepValue):
            return result.data
        is_final = self._blame.is_students(variable, written, result, is_call=True)
        return Failed(self._blame.note(result), is_open=not is_final)


def _may_be_newer_python(written: WrittenAnswer) -> bool:
    """Whether text counts as typed only because our Python cannot parse it, as a nested f-string."""
    is_code = written.kind == "typed" and written.statement and unquoted(written.statement.value) is None
    return bool(is_code and re.search("[\"']", written.text) and parse(f"_ = {written.text}") is None)


def _valued(kind: Kind, data: Data, answer: Answer) -> Answer:
    if unwrapped(data) is None:
        return replace(answer, verdict="wrong", note=Note("marking", "no_value"))
    try:
        return replace(answer, text=kind.data_to_text(data)[:MAX_SHOWN])
    except Unreadable as unclear:
        return replace(answer, text=spelt(unwrapped(data))[:200], verdict="unreadable", note=unclear.note)


def _doubt_of_intent(variable: str, written: WrittenAnswer) -> Note | None:
    """A note if the answer was only shown after other work, and so may be an intermediate result."""
    others = [each for each in split(written.cell.source) if each.target not in (None, variable)]
    return Note("marking", "unclear", detail=variable) if written.habit == "shown" and others else None


def _doubt_of_code(kind: Kind, written: WrittenAnswer, value: str) -> Note | None:
    """Why Python may have computed something other than what the student meant."""
    if kind.is_mathematical and "^" in written.cell.source:
        rest = (each.text for each in split(written.cell.source) if each != written.statement)
        if "^" in "".join((python_of(kind, written.text), *rest)):
            return Note("marking", "caret")
    for symbol in kind.symbols:
        name = rf"(?<![\w.]){re.escape(symbol.name)}\b"
        if (
            re.search(name, written.text)
            and not re.search(name, value)
            and re.search(rf"{name}\s*=[^=]", written.cell.source)
        ):
            return Note("running", "symbol_is_number", detail=symbol.name)
    return None
