"""Self-study in a notebook: fresh variants of the built-in exercises, marked as an answer cell is run."""

import base64
import json
import re
import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from blattwerk.generator.course.settings import Credit
from blattwerk.generator.course.templates import Templates
from blattwerk.generator.issue.item import Item
from blattwerk.generator.model.draw import Drawer, identity, store
from blattwerk.generator.model.library import Library
from blattwerk.generator.model.rng import Rng
from blattwerk.generator.render.build_document import Heading, compose
from blattwerk.generator.render.document import Task
from blattwerk.generator.render.markup import HTML_FILTERS, svg_to_png
from blattwerk.generator.render.notebook import NotebookWriter
from blattwerk.generator.render.notebook_data import bindings, unpacking
from blattwerk.grader.marking.feedback import remarks
from blattwerk.grader.marking.mark_exercise import mark_item
from blattwerk.grader.marking.marked_work import MarkedWork
from blattwerk.grader.notebooks.answer_finder import Finder
from blattwerk.grader.notebooks.notebook_file import Cell, Notebook
from blattwerk.grader.notebooks.notebook_source import givens, kinds, read_answers
from blattwerk.grader.notebooks.run_steps import borrowed_names, runs
from blattwerk.grader.notebooks.scope import assigned
from blattwerk.grader.sandbox import Call, Failure, Step, StepOutcome, StepValue, Take
from blattwerk.grader.sandbox.function_calls import result_of
from blattwerk.kinds import Answer
from blattwerk.languages import Language
from blattwerk.maths.computed import decode
from blattwerk.recorder import encoder
from blattwerk.recorder.habits import PRINTED, as_formula, printed
from blattwerk.variables import VARIABLE, prefix, prefix_of

SHEET = "practice"
ANSWER_CELL = 3  # its number in `Practice.notebook`
_open: dict[int, "Practice"] = {}
_own_names: set[str] = set()  # those that the student's cells have set so far


class Practice:
    """One exercise in a practice notebook. `start` shows it, and from then on its answers are marked."""

    def __init__(
        self, name: str, number: int = 1, language: Language = "de", seed: int | None = None
    ) -> None:
        self.number, self.language, self.templates = number, language, Templates()
        self.templates.add_filters(HTML_FILTERS)
        self.drawer = Drawer(Library().load(name), {}, {})
        self._seen: set[bytes] = set()
        self._draw(secrets.randbits(48) if seed is None else seed)

    def _draw(self, seed: int) -> None:
        variant = self.drawer.draw(Rng(SHEET, seed), self._seen).variant
        self._seen.add(identity(store(variant.givens)))
        self.item = Item.alone(variant, self.number)
        self._answers: dict[str, list[Answer]] = {}
        self._revealed = Counter[str]()  # hints, by part

    def statement(self) -> str:
        """The exercise's text and data, as Markdown."""
        writer, task = self._composed()
        blocks = [writer.fill("task.md", task=replace(task, number=self.number))]
        if data := bindings(self.item):
            blocks.append("\n".join(["```python", *(f"{name} = {source}" for name, source in data), "```"]))
        return _with_figures("\n\n".join(blocks), writer)

    def questions(self, *, solved: bool = False) -> dict[str, str]:
        """Each part's question as Markdown, by the part's name."""
        writer, task = self._composed(solved)
        texts = {}
        for part, question in zip(self.item.parts, task.questions, strict=True):
            hint = "" if solved else writer.hint(self.item, part)
            blocks = [writer.fill("question.md", question=question, hint=hint)]
            blocks += [writer.fill("solution.md", question=question)] if solved else []
            texts[part.name] = _with_figures("\n\n".join(blocks), writer)
        return texts

    def _composed(self, solved: bool = False) -> tuple[NotebookWriter, Task]:
        document = compose(Heading(self.language, ""), [self.item], solved=solved)
        return NotebookWriter(self.templates, document), document.tasks[0]

    def start(self) -> "Practice":
        shell = _shell()
        if not _open:
            shell.input_transformers_cleanup.append(_prepare)
            shell.events.register("post_run_cell", _mark)
        shell.user_ns[PRINTED] = printed
        _open[self.number] = self
        self._reset()
        self._displays = {"": _show("text/markdown", self.statement(), display_id=True)}
        return self

    def ask(self, part: str) -> None:
        """Show one question. `new_numbers` renews it in place."""
        self._displays[part] = _show("text/markdown", self.questions().get(part, ""), display_id=True)

    def hint(self, letter: str) -> None:
        """Show one more hint for the part with this letter, as in q1.hint("b")."""
        texts, labels = self.templates.texts("practice", self.language), self._composed()[1].questions
        parts = {question.label: part for question, part in zip(labels, self.item.parts, strict=True)}
        if (part := parts.get(str(letter).lower().strip(" )"))) is None:
            _show("text/markdown", texts["no_part"].format(letters=", ".join(parts)))
            return
        hints = self.item.hints(self.language, part)
        self._revealed[part.name] += 1
        shown = enumerate(hints[: self._revealed[part.name]], 1)
        blocks = [
            f"**{texts['hint_heading'].format(number=n, count=len(hints))}**\n\n{text}" for n, text in shown
        ]
        _show("text/markdown", "\n\n".join(blocks) or texts["no_hint"])

    def solution(self) -> None:
        _show("text/markdown", "\n\n".join(self.questions(solved=True).values()))

    def new_numbers(self) -> None:
        self._draw(secrets.randbits(48))
        self._reset()
        texts = {"": self.statement(), **self.questions()}
        for part, display in self._displays.items():
            display.update({"text/markdown": texts.get(part, "")}, raw=True)
        _show("text/markdown", self.templates.texts("practice", self.language)["renewed"])

    def _reset(self) -> None:
        for variable in self.item.variables.values():
            _shell().user_ns.pop(variable, None)
        self.bind()

    def bind(self) -> None:
        global _bound
        _bound = self
        exec(unpacking([self.item]), _shell().user_ns)
        _set(dict(bindings(self.item)))

    def notebook(self, source: str) -> Notebook:
        """Put one cell below the data and the student's variables, as a notebook that `grade` can read."""
        tag = f"# blattwerk: {SHEET} / - / {prefix(self.number)}-"
        data = "\n".join([tag, *(f"{name} = {text}" for name, text in bindings(self.item))])
        # Binds names without assigning an answer.
        own = "\n".join(f"for {name} in (): pass" for name in sorted(_own_names))
        return Notebook(
            tuple(Cell(number, "code", text) for number, text in enumerate((data, own, source), 1))
        )

    def prepare(self, source: str) -> str:
        """Set the names that a cell needs, and replace its typed answers by their values, as `grade` does."""
        global _bound
        if self is not _bound:
            self.bind()
        finder = Finder(self.notebook(source), SHEET, kinds([self.item], self.language))
        copies = {variable: finder.copies(variable) for variable in finder.parts}
        computed = [name for name, found in copies.items() if any(each.kind == "computed" for each in found)]
        origins = dict.fromkeys(dict(bindings(self.item)), prefix(self.number))
        if symbols := borrowed_names(finder, computed, givens([self.item]), origins):
            _set(symbols)
            _bound = None
        return next(runs(finder, finder.cells[-1], copies)).source

    def mark(self, source: str, has_failed: bool) -> None:
        found = read_answers(self.notebook(source), SHEET, [self.item], _from_kernel)
        if self is not _bound:
            self.bind()
        # Jupyter has already shown why a cell failed, and the variable still has its old value.
        found = {
            v: copies for v, copies in found.items() if copies and not (has_failed and copies[-1].is_computed)
        }
        self._answers |= found
        paper = MarkedWork([self.item], mark_item(self.item, self._answers, Credit(), self.language))
        texts = self.templates.texts("feedback", self.language)
        (task,) = compose(Heading(self.language, ""), [self.item]).tasks
        for part, question in zip(self.item.parts, task.questions, strict=True):
            if question.variable in found:
                said = remarks(self.templates, paper, self.item, part, self.language)
                shown = texts | {verdict: texts[f"{verdict}_now"] for verdict in ("unreadable", "review")}
                page = self.templates.render(
                    "notebook/practice.html.j2", said=said, question=question, texts=shown
                )
                _show("text/html", page, f"{question.variable}: {shown[said.verdict]}")


# The exercise whose givens are now set in the kernel; `k` differs between exercises.
_bound: Practice | None = None


def _with_figures(text: str, writer: NotebookWriter) -> str:
    for file, svg in writer.document.figures.items():
        if f"]({file})" in text:
            picture = base64.b64encode(svg_to_png(svg)).decode()
            text = text.replace(f"]({file})", f"](data:image/png;base64,{picture})")
    return text


def _shell() -> Any:
    from IPython.core.getipython import get_ipython

    return get_ipython()


def _set(names: Mapping[str, str]) -> None:
    exec("\n".join(f"{name} = {source}" for name, source in names.items()), _shell().user_ns)


def _show(kind: str, content: str, text: str = "", **options: Any) -> Any:
    from IPython import display

    show: Any = display.display
    return show({kind: content} | ({"text/plain": text} if text else {}), raw=True, **options)


def _concerned(source: str) -> list[Practice]:
    prefixes = {prefix_of(name) for name in re.findall(rf"\b({VARIABLE})\s*=(?!=)", source)}
    return [practice for number, practice in _open.items() if prefix(number) in prefixes]


def _prepare(lines: list[str]) -> list[str]:
    source = "".join(lines)
    for practice in _concerned(source):
        source = practice.prepare(source)
    return source.splitlines(keepends=True)


def _mark(result: Any) -> None:
    source = result.info.raw_cell if result and result.info else ""
    for practice in _concerned(source):
        practice.mark(source, not result.success)
    _own_names.update(name for name in assigned(source) if not re.fullmatch(VARIABLE, name))


def _from_kernel(steps: Sequence[Step]) -> Mapping[str, StepOutcome]:
    """The cell has just run in the student's own kernel, so only its values are left to fetch."""
    return {step.key: _fetch(step) for step in steps if isinstance(step, Take | Call)}


def _fetch(step: Take | Call) -> StepOutcome:
    names = _shell().user_ns
    try:
        if isinstance(step, Call):
            value, is_printed = result_of(names[step.name], step.arguments, step.source, names)
        else:
            value, is_printed = as_formula(names[step.name], step.symbols), False
        return StepValue(decode(json.loads(encoder.encode(value))), is_printed)
    except encoder.Unsupported as error:
        return Failure("unsupported", None, str(error))
    except Exception as error:
        return Failure("error", ANSWER_CELL, f"{type(error).__name__}: {error}")
