"""An invented class that fills in its notebooks, for the demo and the benchmarks."""

import json
import random
import re
from collections.abc import Iterator, Mapping
from typing import Any

from blattwerk.errors import BlattwerkError
from blattwerk.files import paths
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.item import Item
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.record import require_issued
from blattwerk.generator.model.exercise import Part
from blattwerk.kinds import Line, answer_cell
from blattwerk.maths.values import Value


def simulate_class(course: Course, sheet: Sheet, *, mishaps: bool = False) -> Iterator[tuple[str, bytes]]:
    """Yield each student's filled-in notebook with its file name.

    `mishaps` adds what a real week brings: gaps, damage, code, copying, and a slip that nobody foresaw.
    """
    issued = require_issued(course.root, sheet.name)
    layout = SheetLayout(course.library, sheet, issued.entries)
    previous: list[Item] = []
    for position, student in enumerate(course.roster):
        rng, items = random.Random(student.id), layout.items(issued.students[student.id])
        mishap = _MISHAPS.get(position, "") if mishaps else ""
        skill, sums = rng.uniform(0.4, 0.99), mishaps and position % 3 == 1
        cells = dict(cell for item in items for cell in _work(item, rng, skill, sums))
        first = next(iter(items[0].variables.values()))
        if mishap == "copies":
            cells = {item.variables[p.name]: item.filled(p) for item in previous for p in item.parts}
        elif mishap == "computes":
            cells[first] = f"results = [{items[0].truth(items[0].parts[0])}]\n{first} = np.mean(results)"
        elif mishap == "hedges":
            cells[first] = f'{first} = "{items[0].truth(items[0].parts[0])} oder 0"'
        handed_out = paths.release_folder(course.root, sheet.name) / student.id / f"{sheet.name}.ipynb"
        data = fill_in(handed_out.read_bytes(), cells)
        if mishap != "absent":
            yield f"abgabe-{position + 1:03}.ipynb", data[: len(data) // 2] if mishap == "truncated" else data
        previous = items


_MISHAPS = {3: "computes", 5: "hedges", 8: "absent", 11: "truncated", 14: "copies", 17: "hedges"}


def fill_in(notebook: bytes, cells: Mapping[str, str]) -> bytes:
    """The notebook with these sources in its answer cells, by variable."""
    content = json.loads(notebook)
    for cell in content["cells"]:
        if (variable := cell["metadata"].get("nbgrader", {}).get("grade_id")) in cells:
            cell["source"] = cells[variable].splitlines(keepends=True)
    return json.dumps(content, ensure_ascii=False).encode()


def _work(item: Item, rng: random.Random, skill: float, sums: bool) -> Iterator[tuple[str, str]]:
    for part, value in worked_values(item, rng, skill, sums):
        variable = item.variables[part.name]
        is_typed = part.kind.has_value
        yield variable, f"{variable} = {_spelling(item, part, value, rng)}" if is_typed else item.filled(part)


def worked_values(
    item: Item, rng: random.Random, skill: float, sums: bool = False
) -> Iterator[tuple[Part, Value]]:
    """Yield the parts that a student answers, each with a value computed from their own earlier results."""
    own: dict[str, Value] = {}
    for part in item.parts:
        if not part.kind.has_value:
            yield part, None
        elif rng.random() > (1 - skill) / 4 and (value := _result(item, part, own, rng, skill)) is not None:
            if sums and part is _part_with_common_slip(item):
                value = item.variant.truth(part) * _longest_list(item)  # added up, but not averaged
            own[part.name] = value
            yield part, value


def _part_with_common_slip(item: Item) -> Part | None:
    """Pick the part in which a third of the class makes one unnamed slip: exercise 1's last number."""
    numbers = [part for part in item.parts if part.kind.widget() == Line(numeric=True)]
    return numbers[-1] if numbers and item.number == 1 else None


def _longest_list(item: Item) -> int:
    return max([2, *(len(given) for given in item.variant.givens.values() if isinstance(given, tuple))])


def _result(item: Item, part: Part, own: Mapping[str, Value], rng: random.Random, skill: float) -> Value:
    variant, slips = item.variant, rng.random() > skill
    mistakes = [part.known_mistakes[name] for name in variant.mistakes(part)]
    way: Any = rng.choice(mistakes) if slips and mistakes and rng.random() < 0.7 else part.definition
    try:
        value = variant.work(part, way, own)
    except BlattwerkError:
        return None
    if slips and way is part.definition and value is not None:
        return rng.choice(list(variant.kind(part).samples(value).wrong) or [value])
    return value


def _spelling(item: Item, part: Part, value: Value, rng: random.Random) -> str:
    """The right-hand side of the answer cell."""
    kind = item.variant.kind(part)
    spellings = [answer_cell(kind, "_", value).removeprefix("_ = ")] * 2
    spellings += [
        f'r"""{answer.text}"""' if "\n" in answer.text else f'r"{answer.text}"'
        for answer in kind.samples(value).right
    ]
    if kind.widget() == Line(numeric=True) and not value.is_Integer and rng.random() < 0.3:
        spellings.append(f"{float(value):.1f}")
    return _plain(rng.choice(spellings))


def _plain(literal: str) -> str:
    """Drop a string's `r` prefix unless it holds LaTeX, as students do."""
    return literal if "\\" in literal else re.sub('^r"', '"', literal)
