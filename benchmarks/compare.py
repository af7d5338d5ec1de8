"""Blattwerk beside stock nbgrader and pdflatex, on the same submissions and sheets, in one run.

    python benchmarks/compare.py [JOB ...] [--ours 100 1100] [--theirs 2 14] [--rounds 1]

Run it on Linux, with the extra [nbgrader] and pdflatex installed. Each command runs on one core, on a small
and a large class. The difference gives the cost of a further student. The targets are for the time that
passes, which includes nbgrader's waiting for its kernels, so run it on a quiet machine. With several
rounds, each command counts with its quickest.
"""

import argparse
import json
import shutil
import sqlite3
import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from harness import SHEET, Cost, hand_in, machine, make_course, measure, row

THEIR_NOTEBOOKS = (2, 100)  # with fewer, the cost of a notebook drowns in that of starting nbgrader

# What an nbgrader user would write as hidden tests: each truth, from the givens of the student's data cell.
_NEAREST = "[f for _, f in sorted(zip(xs, fs), key=lambda p: abs(p[0] - x0))]"
_ERROR = f"(lambda k: (np.mean({_NEAREST}[:k]) - f0)**2 + sigma2 / k + sigma2)"
_WEIGHTED = "(weight**2 + k - 1) / (weight + k - 1)**2"
TRUTHS = {
    "q1_mean_prediction": "np.mean(predictions)",
    "q1_bias2": "(np.mean(predictions) - f0)**2",
    "q1_variance": "np.var(predictions)",
    "q1_mse": "np.mean((np.array(predictions) - f0)**2)",
    "q1_expected_error": "np.mean((np.array(predictions) - f0)**2) + sigma2",
    "q2_mean_prediction": f"np.mean({_NEAREST}[:k])",
    "q2_bias": f"np.mean({_NEAREST}[:k]) - f0",
    "q2_variance": "sigma2 / k",
    "q2_expected_error": f"{_ERROR}(k)",
    "q2_best_k": f"min(range(1, 6), key={_ERROR})",
    "q3_variance": "sigma**2 / k",
    "q3_weighted_variance": f"sigma**2 * {_WEIGHTED}",
    "q3_smallest_k": f"next(k for k in range(1, 256) if noise * {_WEIGHTED} <= bound + 1e-12)",
}


def source_notebook(released: Path) -> str:
    notebook = json.loads(released.read_bytes())
    for cell in notebook["cells"]:
        grade_id = cell["metadata"].get("nbgrader", {}).get("grade_id", "")
        if truth := TRUTHS.get(variable := grade_id.removeprefix("test-")):
            is_formula = variable in ("q3_variance", "q3_weighted_variance")
            test = (
                f"sp.cancel({variable} - {truth}) == 0"
                if is_formula
                else f"abs({variable} - ({truth})) < 0.005"
            )
            hidden = f"### BEGIN HIDDEN TESTS\nassert {test}\n### END HIDDEN TESTS"
            solution = f"### BEGIN SOLUTION\n{variable} = {truth}\n### END SOLUTION"
            cell["source"] = solution if grade_id == variable else f"{''.join(cell['source'])}\n{hidden}"
    return json.dumps(notebook)


class Bench:
    def __init__(self, scratch: Path, sizes: Sequence[int]) -> None:
        self.scratch = scratch
        self.large = make_course(scratch / "large", sizes[1])
        measure(["blattwerk", "generate", SHEET, "--format", "ipynb"], self.large, "all")
        self.marks: dict[str, Any] = {}  # Blattwerk's, from its last run
        self.agreement: dict[str, str] = {}

    def submitted(self, kind: str, size: int, into: Path) -> None:
        """Copy the notebooks of the first students. A smaller class is the start of the large one."""
        if not (inbox := self.large / kind / "submitted").exists():
            hand_in(self.large, computed=kind == "computed", saved=kind == "saved")
        for student in (f"s{number:03}" for number in range(1, size + 1)):
            shutil.copytree(inbox / student, into / "submitted" / student)

    def fresh(self) -> Path:
        shutil.rmtree(folder := self.scratch / "run", ignore_errors=True)
        folder.mkdir()
        return folder

    def released(self, number: int) -> Path:
        return self.large / "release" / SHEET / f"s{number:03}" / f"{SHEET}.ipynb"

    def generate(self, formats: str, size: int) -> Cost:
        command = ["blattwerk", "generate", SHEET, "--format", formats]
        return measure(command, make_course(self.fresh(), size), "one")

    def grade(self, kind: str, size: int) -> Cost:
        root = make_course(self.fresh(), size)
        shutil.copytree(self.large / "issued", root / "issued")
        self.submitted(kind, size, root)
        cost = measure(["blattwerk", "grade", SHEET, "submitted"], root, "one")
        self.marks = json.loads((root / "results" / SHEET / "results.json").read_bytes())["students"]
        return cost

    def nbgrader_course(self, names: list[str]) -> Path:
        source = (folder := self.fresh()) / "source" / SHEET
        source.mkdir(parents=True)
        (folder / "nbgrader_config.py").write_text("c = get_config()\n")
        for number, name in enumerate(names, 1):
            (source / f"{name}.ipynb").write_text(source_notebook(self.released(number)))
        return folder

    def generate_assignment(self, size: int) -> Cost:
        """One call on one personal notebook for each student, which spares nbgrader its start-up."""
        folder = self.nbgrader_course([f"student{number}" for number in range(size)])
        return measure(["nbgrader", "generate_assignment", SHEET], folder, "one")

    def autograde(self, kind: str, size: int) -> Cost:
        folder = self.nbgrader_course([SHEET])
        measure(["nbgrader", "generate_assignment", SHEET], folder, "all")
        self.submitted(kind, size, folder)
        cost = measure(["nbgrader", "autograde", SHEET], folder, "one")
        cost += measure(["nbgrader", "generate_feedback", SHEET], folder, "one")
        self.agreement[kind] = self.compare_marks(folder / "gradebook.db")
        return cost

    def compare_marks(self, gradebook: Path) -> str:
        """Both must have done the same job: nbgrader passes the answers that Blattwerk calls correct."""
        query = """SELECT student_id, base_cell.name, auto_score FROM grade
            JOIN base_cell ON base_cell.id = grade.cell_id
            JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
            JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id"""
        with closing(sqlite3.connect(gradebook)) as database:
            rows = database.execute(query).fetchall()
        same = sum(
            (self.marks[s]["parts"][cell[5:]]["verdict"] == "correct") == bool(score)
            for s, cell, score in rows
        )
        return f"{same} of {len(rows)}"

    def pdflatex(self, size: int) -> Cost:
        """One pass over each student's sheet and solution, which is what `--format pdf` writes too."""
        root, folder = make_course(self.fresh(), size), self.scratch / "run"
        measure(["blattwerk", "generate", SHEET, "--format", "tex"], root, "all")
        for number in range(1, size + 1):
            for kind in ("release", "solutions"):
                shutil.copy(
                    root / kind / SHEET / f"s{number:03}" / f"{SHEET}.tex", folder / f"{kind}{number}.tex"
                )
        script = "ls *.tex | xargs -n 1 pdflatex -interaction=batchmode -halt-on-error"
        return measure(["sh", "-c", script], folder, "one")


Run = Callable[[int], Cost]
TARGETS = {"typed": 400, "saved": 300, "computed": 40, "ipynb": 50, "pdf": 0}  # how many times faster


def further(run: Run, sizes: Sequence[int], rounds: int) -> tuple[float, float]:
    """Milliseconds for a further student: those that pass, and those of the processor."""
    small, large = (min(map(run, [size] * rounds), key=lambda cost: cost.seconds) for size in sizes)
    each = 1000 / (sizes[1] - sizes[0])
    return each * (large.seconds - small.seconds), each * (large.processor - small.processor)


def both(bench: Bench, job: str) -> tuple[Run, Run]:
    """Blattwerk's way to do a job, and the other program's."""
    if others := {"ipynb": bench.generate_assignment, "pdf": bench.pdflatex}.get(job):
        return partial(bench.generate, job), others
    return partial(bench.grade, job), partial(bench.autograde, job)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=f"any of {', '.join(TARGETS)}")
    parser.add_argument("--ours", nargs=2, type=int, default=(100, 1100), metavar="STUDENTS")
    parser.add_argument("--theirs", nargs=2, type=int, default=(2, 14), metavar="STUDENTS")
    parser.add_argument("--rounds", type=int, default=1)
    chosen, missed = parser.parse_args(), []
    print(f"{machine()}\n")
    row("Job", "Blattwerk", "The other", "Faster", "Target", "In processor time")
    print("|---|--:|--:|--:|--:|--:|")
    with TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), chosen.ours)
        for job in chosen.jobs or TARGETS:
            ours, theirs = both(bench, job)
            own, own_busy = further(ours, chosen.ours, chosen.rounds)
            sizes = THEIR_NOTEBOOKS if job == "ipynb" else chosen.theirs
            other, other_busy = further(theirs, sizes, chosen.rounds)
            times = f"{own:.1f} ms", f"{other:,.0f} ms"
            row(job, *times, f"{other / own:.0f}×", TARGETS[job] or "", f"{other_busy / own_busy:.0f}×")
            missed += [job] if other / own < TARGETS[job] else []
    print("\nAnswers that both pass or both fail:", bench.agreement)
    print("Missed:", "; ".join(missed) or "no target")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
