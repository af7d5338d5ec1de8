"""The peak memory of `generate` for 10,000 students on the whole chapter, in one process.

    python benchmarks/generate_memory.py [--written 256]

Everyone's variants are drawn and recorded. All files would take 11 GB and most of an hour, so only the first
and the last students' are written, and the others' are only listed. Run it on Linux.
"""

import argparse
import resource
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from harness import machine, make_course

from blattwerk.workers import tune_process

STUDENTS, MAX_MEGABYTES = 10_000, 500


def peak() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--written", type=int, default=256, help="how many students get their files")
    at_each_end = parser.parse_args().written / 2
    tune_process()
    from blattwerk.generator.course.course import Course
    from blattwerk.generator.release.generate import generate
    from blattwerk.generator.release.manifest import FileSizes
    from blattwerk.generator.release.sheet_writer import SheetFiles, SheetJob, SheetWriter

    write, count, example = SheetWriter.__call__, 0, dict[str, FileSizes]()

    def write_some(writer: SheetWriter, jobs: Sequence[SheetJob]) -> Iterator[SheetFiles]:
        nonlocal count
        first, count = count, count + len(jobs)
        if first < at_each_end or count > STUDENTS - at_each_end:
            done = list(write(writer, jobs))
            example.update(done[0][0])
            print(f"After {count:,} students: {peak()} MB", flush=True)
            return iter(done)
        listed = example.items()
        return (({f: {p + s.id: n for p, n in each.items()} for f, each in listed}, []) for s, *_ in jobs)

    with TemporaryDirectory() as name, patch.object(SheetWriter, "__call__", write_some):
        course = Course(make_course(Path(name), STUDENTS))
        generate(course, course.sheet("kapitel"), workers=1)
    print(f"{machine()}\nPeak: {peak()} MB, of at most {MAX_MEGABYTES}.")
    return peak() > MAX_MEGABYTES


if __name__ == "__main__":
    sys.exit(main())
