"""Source notebooks beside the real nbgrader: the same handout, the same points, and the processor time.

    python benchmarks/source_notebooks.py WORK SOURCE.ipynb ...

Each notebook becomes an assignment in WORK, with the files beside it and four invented submissions.
nbgrader's results stay in WORK, so a second run times only Blattwerk.
"""

import json
import os
import random
import re
import shutil
import statistics
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import chdir
from pathlib import Path
from typing import Any

from harness import machine, row

STUDENTS = ("right", "blank", "wrong", "broken")
SLIPS = [(r"(?<![\w.])(\d+)(?![\w.])", r"1\1"), (r" \+ ", " - "), (" == ", " != "), (r"\bTrue\b", "False")]
FAULTS = ["1 +* 2", "undefined_name", "import sys; print('x', file=sys.stderr)", "[][0]", "x = None"]


def processor_time(work: Callable[[], object]) -> float:
    """Of this process and of all that it has waited for, which includes kernels and sandboxes."""
    before = sum(os.times()[:4])
    work()
    return sum(os.times()[:4]) - before


def answer(student: str, solution: str, rng: random.Random) -> str:
    """A solution cell's code. `wrong` changes it in places, and `broken` puts a fault into every other."""
    if student == "wrong":
        for pattern, replacement in rng.sample(SLIPS, 2):
            solution = re.sub(pattern, replacement, solution, count=1)
    if student == "broken" and rng.random() < 0.5:
        return f"{rng.choice(FAULTS)}\n{solution}"
    return solution


def copy_source(source: Path, root: Path) -> Path:
    """Copy a notebook and its files. A test without points gets one, or every result would be the same."""
    shutil.rmtree(root, ignore_errors=True)
    folder = shutil.copytree(source.parent, root / "source" / "ps", ignore=shutil.ignore_patterns("*.ipynb"))
    notebook = json.loads(source.read_bytes())
    for marks in (cell["metadata"].get("nbgrader", {}) for cell in notebook["cells"]):
        if marks.get("grade") and not marks.get("points"):
            marks["points"] = 1
    (folder / source.name).write_text(json.dumps(notebook))
    return Path(folder, source.name)


def submit(root: Path, student: str, name: str) -> None:
    folder = shutil.copytree(root / "release" / "ps", root / "submitted" / student / "ps")
    notebook, source = (json.loads((each / name).read_bytes()) for each in (folder, root / "source" / "ps"))
    rng = random.Random(name + student)
    for cell, solved in zip(notebook["cells"], source["cells"], strict=True):
        if student != "blank" and cell["metadata"].get("nbgrader", {}).get("solution"):
            cell["source"] = answer(student, "".join(solved["source"]), rng)
    (folder / name).write_text(json.dumps(notebook))
    (folder / "timestamp.txt").write_text("2027-01-10 12:00:00.000000 UTC")


def with_nbgrader(source: Path, root: Path) -> dict[str, Any]:
    """The points by student and cell, and the seconds for each submission."""
    import nbformat
    from nbgrader.apps import NbGraderAPI
    from nbgrader.coursedir import CourseDirectory
    from nbgrader.nbgraderformat import MetadataValidator

    copy = copy_source(source, root)
    notebook = nbformat.read(copy, 4)  # type: ignore[no-untyped-call]
    upgraded = MetadataValidator().upgrade_notebook_metadata(notebook)  # as `nbgrader update` does
    nbformat.write(upgraded, copy)  # type: ignore[no-untyped-call]
    with chdir(root):
        api = NbGraderAPI(CourseDirectory(root=str(root), course_id="course"))
        if not (made := api.generate_assignment("ps"))["success"]:
            sys.exit(f"nbgrader refuses {source}:\n{made['log']}")
        seconds, points = [], {}
        for student in STUDENTS:
            submit(root, student, source.name)
            seconds.append(processor_time(lambda: api.autograde("ps", student)))  # noqa: B023
            with api.gradebook as book:
                grades = book.find_submission_notebook(source.stem, "ps", student).grades
                cells = book.find_notebook(source.stem, "ps").source_cells
                tests = {cell.name for cell in cells if cell.locked and cell.cell_type == "code"}
                points[student] = {g.name: g.auto_score for g in grades if g.name in tests}
    return {"points": points, "seconds": seconds}


def sources(notebook: Path) -> list[str]:
    return ["".join(cell["source"]) for cell in json.loads(notebook.read_bytes())["cells"]]


def with_blattwerk(source: Path, theirs: Path, root: Path, copies: int) -> dict[str, Any]:
    """The same, with None for a test that waits for a person. The seconds are for the whole of `grade`."""
    from blattwerk.generator.course.course import Course
    from blattwerk.generator.release.generate import generate
    from blattwerk.grader.grading.pipeline import grade

    copy_source(source, root)
    ids = [*STUDENTS, *(f"{student}{copy}" for copy in range(copies) for student in STUDENTS)]
    (root / "course.toml").write_text('title = "Benchmark"\nlanguage = "en"\nsecret = "benchmark"\n')
    (root / "roster.csv").write_text("id,name\n" + "".join(f"{id},Invented {id}\n" for id in ids))
    (root / "sheets").mkdir()
    entry = f"[[exercise]]\nnotebook = {json.dumps(f'source/ps/{source.name}')}\n"
    (root / "sheets" / "ps.toml").write_text(f'title = "Benchmark"\n{entry}')
    course = Course(root)
    sheet = course.sheet("ps")
    generate(course, sheet, workers=1)
    for id in ids:
        folder = root / "inbox" / "submitted" / id
        shutil.copytree(theirs / "submitted" / id.rstrip("0123456789"), folder)
        with (folder / "ps" / source.name).open("a") as file:
            file.write(" " * ids.index(id))  # No two files are the same, as in a real class.

    def graded(students: list[str]) -> float:
        for name in ("submissions", "results"):
            shutil.rmtree(root / name, ignore_errors=True)
        folders = [root / "inbox" / "submitted" / id for id in students]
        return processor_time(lambda: grade(Course(root), sheet, folders, workers=1))

    graded(ids[:1])  # This one pays for the imports.
    few, many = graded(ids[: len(STUDENTS)]), graded(ids)
    results = json.loads((root / "results" / "ps" / "results.json").read_bytes())["students"]
    graded_cells = course.notebooks.read(sheet.entries[0].use).graded
    points = {
        student: {
            cell.grade_id: None if part["verdict"] == "review" else part["points"]
            for name, cell in graded_cells.items()
            if (part := results[student]["parts"][f"q1_{name}"])
        }
        for student in STUDENTS
    }
    handouts = root / "release" / "ps" / "right", theirs / "release" / "ps"
    ours, nbgraders = (sources(folder / source.name) for folder in handouts)
    seconds = (many - few) / (len(ids) - len(STUDENTS))
    return {"points": points, "seconds": seconds, "same_handout": ours[1:] == nbgraders}


def outcome(theirs: float | None, ours: float | None) -> str:
    if theirs == ours:
        return "same"
    return "to a person" if ours is None else "more" if ours > (theirs or 0) else "fewer"


def main(work: Path, notebooks: list[Path]) -> None:
    print(machine())
    row("Notebook", "Same handout", "Tests", "nbgrader", "Blattwerk", "Ratio")
    total, ratios = Counter[str](), []
    for source in notebooks:
        folder = work / re.sub(r"\W+", "-", f"{source.parent.name}-{source.stem}")
        if not (stored := folder / "nbgrader.json").exists():
            stored.write_text(json.dumps(with_nbgrader(source, folder / "nbgrader")))
        theirs = json.loads(stored.read_bytes())
        seconds = statistics.mean(theirs["seconds"])
        copies = 8 if seconds < 5 else 1  # of each submission, to be timed
        ours = with_blattwerk(source, folder / "nbgrader", folder / "blattwerk", copies)
        outcomes = Counter(
            outcome(points, ours["points"][student][cell])
            for student, cells in theirs["points"].items()
            for cell, points in cells.items()
        )
        total += outcomes
        ratio = seconds / ours["seconds"]
        ratios += [ratio] if outcomes else []  # A notebook without tests is not run at all.
        times = f"{seconds:.2f} s", f"{ours['seconds'] * 1000:.0f} ms", f"{ratio:.0f}"
        row(source.stem, ours["same_handout"], dict(outcomes), *times)
    print(f"Tests: {dict(total)}. The same points on {total['same'] / total.total():.1%}.")
    print(f"Median ratio of processor time per further submission: {statistics.median(ratios):.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), [Path(each).resolve() for each in sys.argv[2:]])
