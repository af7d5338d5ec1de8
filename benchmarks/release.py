"""Whole commands beside an older commit, in processor time on one core, in one run.

    python benchmarks/release.py [JOB ...] [--students 100] [--rounds 3]
        [--commit e12dcf4] [--exercises NAME ...]

Run it on Linux, in a clone that has the commit. Each version makes its own course from the same sheet and
roster, and its students answer by the same rule. The versions take turns, and each command counts with its
quickest round, since other load on a machine only ever adds time.
"""

import argparse
import json
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import CHAPTER, SHEET, Cost, answer_all, course_of, machine, measure, override_one, row

REPOSITORY = Path(__file__).parents[1]


@dataclass
class Version:
    """One version of Blattwerk with a course of its own. `source` is None for the installed one."""

    source: Path | None
    folder: Path
    students: int
    exercises: Sequence[str]

    def command(self, *arguments: str) -> list[str]:
        path = ["env", f"PYTHONPATH={self.source}"] if self.source else []
        return [*path, sys.executable, "-m", "blattwerk", *arguments]

    def run(self, root: Path, *arguments: str) -> Cost:
        return measure(self.command(*arguments), root, "one")

    def course(self, name: str, students: int | None = None) -> Path:
        """A course in which nothing has been generated yet."""
        shutil.rmtree(root := self.folder / name, ignore_errors=True)
        return course_of(root, students or self.students, self.exercises)

    @cached_property
    def answered(self) -> Path:
        """A course with everyone's notebook in inbox/ or late/."""
        root = self.course("answered")
        measure(self.command("generate", SHEET, "--format", "ipynb"), root, "all")
        key = subprocess.run(self.command("key", SHEET), cwd=root, capture_output=True, check=True).stdout
        answer_all(root, json.loads(key)["students"].items())
        return root


Timed = Iterator[tuple[str, Cost, float]]
"""What was run, its cost, and how many times faster than the older commit it should be."""


def starting(version: Version) -> Timed:
    root = version.course("start", students=1)
    yield "`generate` for one student", version.run(root, "generate", SHEET, "--format", "ipynb"), 0
    yield "`generate` with nothing to do", version.run(root, "generate", SHEET, "--format", "ipynb"), 2
    yield "`key` for one student", version.run(root, "key", SHEET), 2
    yield "`validate`", version.run(root, "validate", f"release/{SHEET}/s001/{SHEET}.ipynb"), 2
    yield "`list`, which today has more exercises", version.run(root, "list"), 0
    yield "`export handout` for one student", version.run(root, "export", "handout", SHEET), 2


def exporting(version: Version) -> Timed:
    for students in (10, version.students):
        version.run(root := version.course("export", students), "generate", SHEET, "--format", "md")
        cost = version.run(root, "export", "nbgrader", SHEET, "nbgrader")
        yield f"`export nbgrader` for {students} students", cost, 2


def generating(version: Version) -> Timed:
    yield "`generate` in the default formats", version.run(version.course("generate"), "generate", SHEET), 2.5


def grading(version: Version) -> Timed:
    root = version.answered
    for name in ("submissions", "overrides", "results"):
        shutil.rmtree(root / name, ignore_errors=True)
    yield "`grade`", version.run(root, "grade", SHEET, "inbox"), 2
    yield "`grade` with one new file", version.run(root, "grade", SHEET, "late"), 6
    override_one(root)
    yield "`grades` after one override", version.run(root, "grades"), 6


JOBS: dict[str, Callable[[Version], Timed]] = {
    "start": starting,
    "generate": generating,
    "export": exporting,
    "grade": grading,
}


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
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(JOBS)}")
    parser.add_argument("--students", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--commit", default="e12dcf4")
    parser.add_argument("--exercises", nargs="+", default=CHAPTER)
    chosen, missed = parser.parse_args(), []
    print(f"{machine()}; {chosen.students} students, {len(chosen.exercises)} exercises\n")
    row("Command", chosen.commit, "Today", "Faster", "Target", "Peak")
    print("|---|--:|--:|--:|--:|--:|")
    with TemporaryDirectory() as name:
        sources = {"old": check_out(chosen.commit, Path(name, "source")), "new": None}
        versions = [Version(s, Path(name, n), chosen.students, chosen.exercises) for n, s in sources.items()]
        for job in chosen.jobs or JOBS:
            for (what, target), (old, new) in quickest(JOBS[job], versions, chosen.rounds).items():
                faster = old.processor / new.processor
                times = f"{old.processor:.2f} s", f"{new.processor:.2f} s"
                row(what, *times, f"{faster:.1f}×", f"{target}×" if target else "", f"{new.megabytes:.0f} MB")
                missed += [what] if faster < target else []
    print("\nMissed:", "; ".join(missed) or "no target")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
