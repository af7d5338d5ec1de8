"""The peak memory of `generate` for 10,000 students on the whole chapter, in one process.

The real command would take most of an hour. So this keeps every record and list at its full size, but cuts
two steps that keep nothing: it draws 100 variants of each exercise and repeats them, and it writes the
files of only the first and the last students. Run `python benchmarks/generate_memory.py` on Linux.
"""

import resource
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from harness import machine, make_course

from blattwerk.generator.course.course import Course
from blattwerk.generator.model.drawing import Draw, Drawer
from blattwerk.generator.release.generating import generate
from blattwerk.generator.release.writing import Done, Job, Writer
from blattwerk.workers import tune_process

STUDENTS, DRAWN, WRITTEN, MAX_MEGABYTES = 10_000, 100, 32, 500


def peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def main() -> int:
    tune_process()
    write, seen = Writer.__call__, list[Done]()
    draw, drawn = Drawer.draw, dict[str, deque[Draw]]()

    def draw_some(drawer: Drawer, *arguments: Any) -> Draw:
        own = drawn.setdefault(drawer.exercise.name, deque())
        own.append(draw(drawer, *arguments) if len(own) < DRAWN else own.popleft())
        return own[-1]

    def write_some(writer: Writer, jobs: Sequence[Job]) -> Iterator[Done]:
        if len(seen) < WRITTEN or len(seen) + len(jobs) > STUDENTS - WRITTEN:
            done = list(write(writer, jobs))
            print(f"After {len(seen) + len(jobs):,} students: {peak()} MB", flush=True)
        else:
            listed = seen[0][0].items()
            done = [({f: {p + s.id: n for p, n in each.items()} for f, each in listed}, []) for s, *_ in jobs]
        seen.extend(done)
        return iter(done)

    with (
        TemporaryDirectory() as name,
        patch.object(Drawer, "draw", draw_some),
        patch.object(Writer, "__call__", write_some),
    ):
        course = Course(make_course(Path(name), STUDENTS))
        generate(course, course.sheet("kapitel"), workers=1)
    print(f"{machine()}\nPeak: {peak()} MB, of at most {MAX_MEGABYTES}.")
    return peak() > MAX_MEGABYTES


if __name__ == "__main__":
    sys.exit(main())
