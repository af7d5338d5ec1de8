"""Time and memory for a class of 10,000, with everyone really marked.

    python benchmarks/scale.py [--students 10000] [--exercises NAME ...]

Run it on Linux, with some gigabytes of disk. Memory grows with the answers on a sheet, and time with what
they ask, so the sheet has 65 cheap ones: `three_datasets` thirteen times. Each command runs on one core, so
that one process holds all that it needs. The last two count with the quickest of three rounds, since other
load on a machine only ever adds time.
"""

import argparse
import sys
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import SHEET, answer_all, course_of, machine, measure, override_one, row

from blattwerk.generator.course.course import Course
from blattwerk.generator.issue.answer_key import answer_key

MAX_SECONDS, MAX_MEGABYTES = 5, 500


def steps(root: Path) -> Iterator[tuple[str, list[str], bool]]:
    """What to run next, and whether it is held to MAX_SECONDS."""
    generate = ["generate", SHEET, "--format", "ipynb"]
    yield "`generate` notebooks", generate, False
    yield "`generate` with nothing to do", generate, False
    course = Course(root)
    answer_all(root, answer_key(course, course.sheet(SHEET)))
    late = ("s002", "s003", "s004")
    for student in late:
        (root / "inbox" / f"{student}.ipynb").rename(root / f"{student}.ipynb")
    yield "`grade`", ["grade", SHEET, "inbox", "late"], False
    for student in late:
        yield "`grade` with one new file", ["grade", SHEET, f"{student}.ipynb"], True
    for student in late:
        override_one(root, student)
        yield "`grades` after one override", ["grades"], True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--students", type=int, default=10_000)
    parser.add_argument("--exercises", nargs="+", default=["three_datasets"] * 13)
    chosen, missed = parser.parse_args(), []
    print(f"{machine()}; {chosen.students:,} students\n")
    row("Command", "Processor time", "Memory")
    print("|---|--:|--:|")
    with TemporaryDirectory() as scratch:
        root = course_of(Path(scratch), chosen.students, chosen.exercises)
        for (what, is_timed), rounds in groupby(steps(root), lambda step: (step[0], step[2])):
            costs = [measure(["blattwerk", *arguments], root, "one") for _, arguments, _ in rounds]
            seconds, megabytes = [cost.processor for cost in costs], max(cost.megabytes for cost in costs)
            row(what, ", ".join(f"{each:,.1f} s" for each in sorted(seconds)), f"{megabytes:.0f} MB")
            if megabytes > MAX_MEGABYTES or (is_timed and min(seconds) > MAX_SECONDS):
                missed.append(what)
    print("\nMissed:", "; ".join(missed) or "no target")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
