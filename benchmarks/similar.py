"""How often honest students are listed under `similar`, how often copiers are, and what publishing costs.

    python benchmarks/similar.py [--sizes 5 20 40 300 2000] [--population 4000] [EXERCISE ...]
    python benchmarks/similar.py --speed

Invented students get real variants, work them with errors, and are marked by the real marker.
Classes are drawn from that population, so they overlap; a larger one makes them more independent.
"""

import argparse
import random
import statistics
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import sympy

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.course import Course
from blattwerk.generator.issue.assign_variants import issue
from blattwerk.generator.issue.item import Item
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.model.exercise import Part
from blattwerk.generator.model.variant import Variant
from blattwerk.grader.grading.cases import GradingCase
from blattwerk.grader.grading.totals import student_result
from blattwerk.grader.marking.mark_exercise import mark_item
from blattwerk.grader.marking.marked_work import MarkedWork
from blattwerk.grader.reports import answer_overlap, float_values
from blattwerk.grader.reports.cohort import Cohort, Topic, topics
from blattwerk.grader.reports.patterns import find_patterns
from blattwerk.grader.reports.publish import publish
from blattwerk.grader.reports.similar import LISTED, find_similar
from blattwerk.grader.results import PartResult, Results, StudentResult
from blattwerk.kinds import Answer
from blattwerk.maths.rounding import rounded
from blattwerk.maths.values import Value

FIRST_SHEET = ("three_datasets", "knn_bias_variance", "knn_formula")
WAYS = ("key", "typed", "rounded", "weak")


class Population:
    def __init__(self, root: Path, exercises: Sequence[str], size: int, seed: int = 0) -> None:
        (root / "sheets").mkdir(parents=True)
        files = {
            "course.toml": f'title = "Invented"\nsecret = "calibration {seed}"\n',
            "roster.csv": "id,name\n" + "".join(f"s{n},Invented\n" for n in range(size)),
            "sheets/b.toml": 'title = "b"\n' + "".join(f'[[exercise]]\nuse = "{e}"\n' for e in exercises),
        }
        for name, text in files.items():
            (root / name).write_text(text, encoding="utf-8")
        self.course, self.rng = Course(root), random.Random(seed)
        self.sheet = self.course.sheet("b")
        self.issued, _ = issue(self.course, self.sheet, workers=1)
        self.layout = SheetLayout(self.course.library, self.sheet, self.issued.entries)
        self.honest = {}
        for id, record in self.issued.students.items():
            items, skill = self.layout.items(record), self.rng.betavariate(5, 2)
            self.honest[id] = self.mark(items, dict(a for i in items for a in _work(i, self.rng, skill)))
        self.topics = topics(self.layout, Results(sheet="b", students=self.honest))

    def mark(self, items: Sequence[Item], typed: Mapping[str, str]) -> StudentResult:
        answers = {variable: [Answer(text)] for variable, text in typed.items()}
        marks = {v: m for item in items for v, m in mark_item(item, answers, self.sheet.credit, "en").items()}
        result = student_result(GradingCase({}), MarkedWork(items, marks), self.course.templates)
        result.status = "graded"
        return result

    def draw(self, size: int) -> dict[str, StudentResult]:
        return {id: self.honest[id] for id in self.rng.sample(list(self.honest), size)}

    def smallest_chance(self, size: int) -> float:
        """In an honest class."""
        return min(
            (each["chance"] for each in find_similar(Cohort(self.draw(size)), self.topics, 0.5)), default=1
        )

    def finds_copier(self, size: int, way: str) -> bool:
        """One student copies two whole numeric exercises: from a key, as typed, or as rounded decimals.

        The source has earned at least half of their points; a `weak` one has only answered most of them.
        """
        numeric = [
            t for t in self.topics if sum(part.kind.name == "number" for part in t.parts.values()) >= 3
        ]
        copied = self.rng.sample(numeric, 2)
        while True:
            students = self.draw(size)
            copier, source = list(students)[:2]
            theirs = students[source]
            if way == "key" or min(_worth_copying(theirs, topic, way) for topic in copied) >= 0.5:
                break
        typed = {variable: part.answer for variable, part in students[copier].parts.items()}
        for variable, part in (each for topic in copied for each in topic.parts.items()):
            typed[variable] = _copy(theirs.parts[variable], part, way)
        students[copier] = self.mark(self.layout.items(self.issued.students[copier]), typed)
        shuffled = dict(self.rng.sample(list(students.items()), size))
        return (copier, source) in {
            (e["student"], e["source"]) for e in find_similar(Cohort(shuffled), self.topics)
        }


def _worth_copying(source: StudentResult, topic: Topic, way: str) -> float:
    """The share of an exercise's points that the source earned or, if `weak`, attempted."""
    parts = [source.parts[variable] for variable in topic.parts]
    points = sum(part.max_points * bool(part.answer) if way == "weak" else part.points for part in parts)
    return points / sum(part.max_points for part in parts)


def _copy(theirs: PartResult, part: Part, way: str) -> str:
    if way == "rounded" and part.kind.name == "number" and theirs.value:
        return str(rounded(sympy.Rational(theirs.value)))
    return theirs.truth if way == "key" else theirs.answer


def _work(item: Item, rng: random.Random, skill: float) -> Iterator[tuple[str, str]]:
    """An honest student's answers. Every slip and every rounding is carried on."""
    mood, places = rng.random() / (1 - skill), rng.choice([None, None, None, 1, 2, 2, 2, 3])
    if mood < 0.1:
        return
    is_guessing = mood < 0.25
    variant = _misread(item.variant, rng) if 0.25 <= mood < 0.65 else item.variant
    own: dict[str, Value] = {}
    for part in (part for part in item.parts if part.kind.has_value):
        value = None
        with suppress(BlattwerkError):
            value = _guess(item, part, rng) if is_guessing else _result(item, variant, part, own, rng, skill)
        if value is None:
            continue
        text = item.variant.kind(part).to_text(value)
        if part.kind.name == "number" and places and value.is_real and not value.is_Integer:
            text = f"{float(value):.{places}f}"
            value = rng.choice([value, sympy.Rational(text)])
        own[part.name] = value
        yield item.variables[part.name], text


def _result(
    item: Item, variant: Variant, part: Part, own: dict[str, Value], rng: random.Random, skill: float
) -> Value:
    slip, mistakes = rng.random() / (1 - skill), list(item.variant.mistakes(part))
    if slip < 0.08:
        return None
    if slip < 0.18 or (slip < 0.4 and part.kind.name == "choice"):
        return _guess(item, part, rng)
    way = part.known_mistakes[rng.choice(mistakes)] if mistakes and 0.4 <= slip < 0.8 else part.definition
    value = variant.work(part, way, own)
    if slip >= 0.4 or value is None:
        return value
    step = sympy.Rational(rng.choice([-3, -2, -1, 1, 2, 3]), value.q if value.is_Rational else 1)
    return (
        value + step
        if part.kind.is_guessable
        else rng.choice([value + step] * 4 + [value * 2, value / 2, -value])
    )


def _guess(item: Item, part: Part, rng: random.Random) -> Value:
    if part.kind.name == "choice":
        key = rng.choice(item.variant.kind(part).keys)
        return frozenset([key]) if isinstance(item.variant.truth(part), frozenset) else key
    return sympy.Integer(rng.choice([0, 0, 1, 1, 1, 2, 2, 3, 4, 5]))


def _misread(variant: Variant, rng: random.Random) -> Variant:
    """With one given a little off, which often is exactly another student's variant."""

    def off(value: Any) -> Any:
        if isinstance(value, tuple) and value:
            at = rng.randrange(len(value))
            return (*value[:at], off(value[at]), *value[at + 1 :])
        return value + rng.choice([-2, -1, 1, 2]) if isinstance(value, sympy.Expr) else value

    name = rng.choice(sorted(variant.givens.keys() & variant.visible.keys()) or sorted(variant.givens))
    misread = replace(variant, givens={**variant.givens, name: off(variant.givens[name])})
    with suppress(BlattwerkError):
        return misread if misread.values else variant
    return variant


def calibrate(population: Population, sizes: Sequence[int], classes: int) -> None:
    parts = [part for student in population.honest.values() for part in student.parts.values()]
    print(f"Correct answers: {statistics.fmean(part.verdict == 'correct' for part in parts):.0%}")
    print("size classes | honest: listed, chance<=0.5, pattern | found:", ", ".join(WAYS))
    records = population.issued.students
    for size in sizes:
        runs = range(min(classes, classes * 400 // size))
        chances = [population.smallest_chance(size) for _ in runs]
        drawn = (population.draw(size) for _ in runs)
        shares = [
            *(statistics.fmean(chance <= level for chance in chances) for level in (LISTED, 0.5)),
            statistics.fmean(
                any(any(find_patterns(Cohort(d), t, records)) for t in population.topics) for d in drawn
            ),
            *(statistics.fmean(population.finds_copier(size, way) for _ in runs) for way in WAYS),
        ]
        print(f"{size:5} {len(runs):5}", *(f"{share:7.1%}" for share in shares), flush=True)


def speed(population: Population) -> None:
    for size in (1000, 10_000):
        results, times = Results(sheet="b", students=population.draw(size)), []
        for dry_run in (True, False) * 5:
            float_values.float_value.cache_clear()
            answer_overlap.key.cache_clear()
            start = time.process_time()
            publish(population.course, population.sheet, population.issued, results, dry_run=dry_run)
            times.append(time.process_time() - start)
        alone, whole = statistics.median(times[::2]), statistics.median(times[1::2])
        print(f"{size:6} students: similar {alone:.2f} s, with the report and results {whole:.2f} s of CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("exercises", nargs="*", default=FIRST_SHEET)
    parser.add_argument("--sizes", nargs="+", type=int, default=[5, 20, 40, 300, 2000])
    parser.add_argument("--population", type=int, default=4000)
    parser.add_argument("--classes", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--speed", action="store_true")
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        everyone = Population(
            Path(folder), chosen.exercises, 10_000 if chosen.speed else chosen.population, chosen.seed
        )
        speed(everyone) if chosen.speed else calibrate(everyone, chosen.sizes, chosen.classes)
