"""Watch a student's kernel: show under each answer what arrived, and save it in that output for `grade`."""

from __future__ import annotations

import ast
import json
import re
import sys
import traceback
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from blattwerk.recorder.encoder import Unsupported, encode
from blattwerk.recorder.exercise_scope import ExerciseScope
from blattwerk.recorder.files import show_files
from blattwerk.recorder.habits import PRINTED, as_formula, make_symbols, printed, shown_result
from blattwerk.recorder.names import parse, stored_names
from blattwerk.recorder.report import Arrival, Checklist, describe
from blattwerk.recorder.rewriter import RECORDER, AnswerStatement, AskedPart, Rewriter
from blattwerk.recorder.statements import DATA_TAG, digest, split, unquoted
from blattwerk.recorder.typed_values import guess
from blattwerk.variables import VARIABLE, part_name, prefix_of

MIME = "application/vnd.blattwerk.saved+json"
SETUP_MARK = "BLATTWERK_SHEET"  # the name under which the first cell passes the sheet's description
MAX_SAVED_ITEMS = 10_000
MAX_UNNAMED_ITEMS = 200  # of a value that may or may not be an answer


class RunningCell(NamedTuple):
    source: str
    id: str | None
    answers: Sequence[AnswerStatement]
    statements: Sequence[ast.stmt]
    earlier_error: object


class Recorder:
    def __init__(self, shell: Any, sheet: Mapping[str, Any]) -> None:
        self.shell, self.sheet, self.names = shell, sheet, shell.user_ns
        self.parts = {name: AskedPart(*part) for name, part in sheet["parts"].items()}
        self.rewriter = Rewriter(self.parts, sheet["words"].split())
        self.scope = ExerciseScope(self.names)
        self.checklist = Checklist(self.parts, sheet["texts"])
        self._running: RunningCell | None = None
        self._typed: dict[str, Any] = {}
        self._printed: Any = None
        self._latest: dict[str, Arrival] = {}  # from the cell that ran last
        self._has_cell_ids = False  # Jupyter sends the notebook's own, VS Code a URI, and Colab none.

    # What cells call

    def typed(self, variable: str, source: str) -> Any:
        part, text = self.parts[variable], unquoted(source)
        value: Any = source if text is None else text
        if part.is_mathematical:
            symbols = make_symbols(part.symbols)
            for name in symbols:  # Use the student's own symbol, or their `diff` and `subs` would miss it.
                if getattr(self.names.get(name), "is_Symbol", False):
                    symbols[name] = self.names[name]
            value = guess(source, part.form == "scalar", symbols)
        elif text is None:
            with suppress(Exception):
                value = ast.literal_eval(source)
        self._typed[variable] = value
        return value

    def print(self, *arguments: Any, **options: Any) -> None:
        self._printed = printed(*arguments, **options)

    def check_form(self, variable: str) -> None:
        """A test cell. It says nothing where the cell above has just said it."""
        if "" in self._latest and not self._has_cell_ids and variable not in self.checklist.assigned():
            self.checklist.add(None, {variable: self._latest[""]})
        if variable not in self._latest or self.checklist.arrivals[variable].state == "no_answer":
            print(self.checklist.line(variable))

    # IPython's hooks. A fault in one must not stop a student's work: the cell then saves nothing, and is run.

    def transform(self, lines: list[str]) -> list[str]:
        with suppress(Exception):
            source = "".join(lines)
            return self.rewriter.rewritten(source, self._answers(source)).splitlines(keepends=True)
        return lines

    def pre_run_cell(self, info: Any) -> None:
        with suppress(Exception):
            if info.store_history and SETUP_MARK not in info.raw_cell:
                self._begin(info.raw_cell.replace("\r\n", "\n"), getattr(info, "cell_id", None))

    def post_run_cell(self, result: Any) -> None:
        with suppress(Exception):
            if self._running and result.info.store_history:
                cell, self._running = self._running, None
                try:
                    self._end(cell, result)
                finally:
                    self.scope.leave()

    def _answers(self, source: str) -> list[AnswerStatement]:
        ours = {"sqrt", "Rational", "Fraction"} - self.scope.owners.keys() | self.shell.user_ns_hidden.keys()
        return self.rewriter.answers(source, self.names.keys() - ours | {"_"}, self.checklist.assigned())

    def _begin(self, source: str, id: str | None) -> None:
        answers = self._answers(source)
        tree = parse(self.shell.transform_cell(re.sub(r"(?m)^%%(time|capture)\b.*|%time +", "", source)))
        statements = tree.body if tree else []
        self._typed, self._printed = {}, None
        computed = {each.variable for each in answers if each.how == "computed"}
        computed |= (stored_names(statements) & self.parts.keys()) - {each.variable for each in answers}
        if len(set(map(prefix_of, computed))) == 1:
            symbols = self.parts[min(computed)].symbols if len(computed) == 1 else {}
            self.scope.enter(prefix_of(min(computed)), make_symbols(symbols))
        self._running = RunningCell(source, id, answers, statements, getattr(sys, "last_value", None))

    def _end(self, cell: RunningCell, result: Any) -> None:
        error, done = _outcome(cell, result)
        names, lost = stored_names(cell.statements[:done]), stored_names(cell.statements[done:])
        data = DATA_TAG.search(cell.source)
        self.scope.note(data[2] if data and data[1] == self.sheet["name"] else "", names)
        owner = next((name for name, part in self.parts.items() if part.cell == cell.id), None)
        self._has_cell_ids |= bool(owner)
        arrivals = {
            name: self._arrival(name, cell, error if name in lost or not cell.statements else None)
            for name in self._answered(cell)
        }
        if not arrivals and not error:
            arrivals = self._shown(cell, result.result, owner)
        for name in names - lost - self.parts.keys():  # The grader decides whether it is a misspelt answer.
            if re.fullmatch(VARIABLE, name.lower()):
                arrivals[name] = Arrival("", "", _saved(self.names.get(name), MAX_UNNAMED_ITEMS))
        self._latest, text = arrivals, self.checklist.add(cell.id, arrivals)
        saved = {name: arrival.saved for name, arrival in arrivals.items() if arrival.saved}
        if saved or text:
            # As a string, since editors written in JavaScript would round long integers and drop inf.
            content = json.dumps({"code": digest(cell.source), "answers": saved}, separators=(",", ":"))
            record = {MIME: {"record": content}}
            self.shell.display_pub.publish({"text/plain": text, **record}, record)

    def _answered(self, cell: RunningCell) -> list[str]:
        """The variables that a cell answers, or was meant to if it does not parse."""
        names = stored_names(cell.statements) | {each.variable for each in cell.answers}
        broken = () if cell.statements else cell.source.split()
        return [
            name
            for name, part in self.parts.items()
            if name in names or (part.form == "function" and (part_name(name) in names or name in broken))
        ]

    def _arrival(self, variable: str, cell: RunningCell, error: Any) -> Arrival:
        part = self.parts[variable]
        last = {each.variable: each for each in cell.answers if each.how != "blank"}.get(variable)
        is_still_typed = variable in self._typed and self._typed[variable] is self.names.get(variable)
        if digest(cell.source) == part.starter:
            return Arrival("no_answer")
        if part.form == "file" and not error:
            return show_files(self.names.get(variable), self.shell.display_pub.publish)
        if last and last.how == "typed" and (error or is_still_typed):
            if error:
                self.names[variable] = self.typed(variable, last.value)
            saved = {**(_saved(self.names[variable], MAX_SAVED_ITEMS) or {}), "is_typed": True}
            arrival = Arrival("got", (unquoted(last.value) or last.value).strip(), saved)
        elif error:
            detail = f"{type(error).__name__}: {error}"[:300]
            return Arrival("failed", detail, {"error": detail})
        elif part.form == "function":
            return Arrival("function")
        elif self.names.get(variable, ...) is ...:
            return Arrival("no_answer")
        else:
            arrival = self._computed(variable, self.names[variable])
        return arrival._replace(is_assigned=not last or bool(last.statement.target))

    def _computed(self, variable: str, value: Any) -> Arrival:
        part = self.parts[variable]
        value = as_formula(value, part.symbols)
        return describe(value, part.form, _saved(value, MAX_SAVED_ITEMS))

    def _shown(self, cell: RunningCell, result: Any, owner: str | None) -> dict[str, Arrival]:
        """A result that a cell prints or leaves. It is saved under "" unless the cell's id names its part."""
        value = result if self._printed is None else self._printed
        if value is None or shown_result(split(cell.source)) is None:
            return {}
        if owner and self.parts[owner].form not in ("prose", "function", "file"):
            return {owner: self._computed(owner, value)._replace(is_assigned=False)}
        saved = _saved(value, MAX_UNNAMED_ITEMS)
        return {"": describe(value, "", saved)._replace(is_assigned=False)} if saved else {}


def _saved(value: Any, most_items: int) -> dict[str, Any] | None:
    with suppress(Unsupported):
        return {"value": json.loads(encode(value, most_items))}
    return None


def _outcome(cell: RunningCell, result: Any) -> tuple[Any, int]:
    """A cell's error, and how many of its statements ran to their end."""
    error = result.error_before_exec or result.error_in_exec
    if error is None:
        # `%time` and `%%capture` show an error without passing it on.
        shown = getattr(sys, "last_value", None)
        is_swallowed = shown is not cell.earlier_error and re.search(r"%(time|capture)", cell.source)
        return (shown, 0) if is_swallowed else (None, len(cell.statements))
    frames = traceback.extract_tb(error.__traceback__)
    line = next((each.lineno for each in frames if each.name.startswith(("<module>", "<cell line"))), 0)
    if cell.source.lstrip().startswith("%%"):
        return error, 0
    return error, sum((each.end_lineno or 0) < (line or 0) for each in cell.statements)


def install(shell: Any, sheet: Mapping[str, Any]) -> None:
    """Start recording. Running the first cell again keeps what is known, and a new sheet starts afresh."""
    recorder = getattr(shell, RECORDER, None)
    if recorder and (recorder.sheet != sheet or shell.user_ns.get(RECORDER) is not recorder):
        shell.input_transformers_cleanup.remove(recorder.transform)
        for event in ("pre_run_cell", "post_run_cell"):
            shell.events.unregister(event, getattr(recorder, event))
        recorder = None
    if not recorder:
        recorder = Recorder(shell, sheet)
        setattr(shell, RECORDER, recorder)
        shell.input_transformers_cleanup.append(recorder.transform)
        for event in ("pre_run_cell", "post_run_cell"):
            shell.events.register(event, getattr(recorder, event))
    checks = {"check_form": recorder.check_form, "check_all": recorder.checklist.check_all}
    shell.user_ns.update({RECORDER: recorder, PRINTED: printed, **checks})
