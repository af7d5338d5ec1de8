"""Whole commands beside an older commit, in processor time on one core, in one run.

    python benchmarks/release.py [JOB ...] [--students 100] [--rounds 3]
        [--commit 855a06b] [--python PATH] [--exercises NAME ...]

Run it on Linux, in a clone that has the commit. `--python` names an interpreter with that commit's libraries.
Both versions grade the same notebooks, from the older one's demo students, who get a quarter of the answers
wrong. The versions take turns, and each command counts with its quickest round, since other load on a machine
only ever adds time.
"""

import argparse
import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import LONG_SHEET, SHEET, Cost, course_of, machine, measure, override_one, row

REPOSITORY = Path(__file__).parents[1]
_ANSWER = f"""
from pathlib import Path
from blattwerk.demo.simulation import simulate_class
from blattwerk.generator.course.course import Course
course = Course(Path.cwd())
Path("inbox").mkdir()
for name, notebook in simulate_class(course, course.sheet("{SHEET}")):
    Path("inbox", name).write_bytes(notebook)
"""


@dataclass(frozen=True)
class Version:
    """One version of Blattwerk with a course of its own."""

    python: tuple[str, ...]  # the command that starts a Python in which it is installed
    root: Path
    students: int
    exercises: Sequence[str]

    def run(self, *arguments: str) -> Cost:
        return measure([*self.python, "-m", "blattwerk", *arguments], self.root, "one")

    def start_course(self) -> None:
        shutil.rmtree(self.root, ignore_errors=True)
        course_of(self.root, self.students, self.exercises)

    def points(self) -> dict[tuple[str, str], float]:
        students = json.loads((self.root / "results" / SHEET / "results.json").read_bytes())["students"]
        return {(id, v): part["points"] for id, each in students.items() for v, part in each["parts"].items()}


Timed = Iterator[tuple[str, Cost, float]]
"""What was run, its cost, and how many times faster than the older commit it should be."""


def generating(version: Version) -> Timed:
    version.start_course()
    yield "`generate`", version.run("generate", SHEET), 1
    yield "`generate --print` after that", version.run("generate", SHEET, "--print"), 2


def verifying(version: Version) -> Timed:
    version.start_course()
    yield f"`verify {version.exercises[0]}`", version.run("verify", version.exercises[0]), 2


@cache
def answered(version: Version) -> Path:
    """A course of this version's, with everyone's notebook in inbox/."""
    version.start_course()
    version.run("generate", SHEET, "--format", "ipynb")
    measure([*version.python, "-c", _ANSWER], version.root, "all")
    return version.root.rename(version.root.with_name("answered"))


def grading(old: Version, version: Version) -> Timed:
    course = answered(old)
    shutil.rmtree(version.root, ignore_errors=True)
    shutil.copytree(course, version.root)
    yield "`grade`", version.run("grade", SHEET, "inbox"), 2
    override_one(version.root)
    yield "`grades` after one override", version.run("grades"), 0


def quickest(
    job: Callable[[Version], Timed], versions: Sequence[Version], rounds: int
) -> dict[tuple[str, float], list[Cost]]:
    """Each version's least cost, by what was run and its target."""
    best: dict[tuple[str, float], list[Cost]] = {}
    for _round in range(rounds):
        for runs in zip(*map(job, versions), strict=True):
            (what, _, target), costs = runs[0], [cost for _, cost, _ in runs]
            pairs = zip(costs, best.get((what, target), costs), strict=True)
            best[what, target] = [min(pair, key=lambda cost: cost.processor) for pair in pairs]
    return best


def check_out(commit: str, folder: Path) -> Path:
    """The commit's packages, laid out as installed and compiled, so that none is taken from today's."""
    folder.mkdir()
    archive = subprocess.run(["git", "archive", commit], cwd=REPOSITORY, capture_output=True, check=True)
    subprocess.run(["tar", "x"], cwd=folder, input=archive.stdout, check=True)
    for name in ("exercises", "templates"):
        (folder / name).rename(folder / "blattwerk" / name)
    today = [REPOSITORY / name for name in ("blattwerk", "generator", "grader")]
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder, *today], check=True)
    return folder


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help="any of generate, verify, grade")
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--commit", default="855a06b")
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--exercises", nargs="+", default=LONG_SHEET)
    chosen, missed = parser.parse_args(), []
    print(f"{machine()}; {chosen.students} students, {len(chosen.exercises)} exercises\n")
    row("Command", chosen.commit, "Today", "Faster", "Target", "Peak")
    print("|---|--:|--:|--:|--:|--:|")
    with TemporaryDirectory() as name:
        source, sheet = (
            check_out(chosen.commit, Path(name, "source")),
            (chosen.students, (*chosen.exercises,)),
        )
        old = Version(("env", f"PYTHONPATH={source}", chosen.python), Path(name, "old"), *sheet)
        new = Version((sys.executable,), Path(name, "new"), *sheet)
        jobs: dict[str, Callable[[Version], Timed]]
        jobs = {"generate": generating, "verify": verifying, "grade": partial(grading, old)}
        for job in chosen.jobs or jobs:
            for (what, target), (before, now) in quickest(jobs[job], (old, new), chosen.rounds).items():
                faster = before.processor / now.processor
                times = f"{before.processor:.2f} s", f"{now.processor:.2f} s"
                row(what, *times, f"{faster:.2f}×", f"{target}×" if target else "", f"{now.megabytes:.0f} MB")
                missed += [what] if faster < target else []
        if job == "grade":
            points = new.points()
            print(f"\nThe same points: {len(old.points().items() & points.items())} of {len(points)} answers")
    print("\nMissed:", "; ".join(missed) or "no target")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
