"""Blattwerk beside stock nbgrader and pdflatex, on the same submissions and sheets, in one run.

Run `python benchmarks/compare.py` on Linux, with the extra [nbgrader] and pdflatex installed.
Each command runs on a small and a large class. The difference gives the cost of a further student.
"""

import json
import shutil
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import SHEET, Cost, hand_in, machine, make_course, measure, row

OURS, THEIRS = (100, 1100), (2, 14)  # class sizes; their students are the first of ours
THEIR_NOTEBOOKS = (2, 100)  # with fewer, the cost of a notebook drowns in that of starting nbgrader
CORES = ("one", "all")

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
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.courses = {size: make_course(scratch / f"course-{size}", size) for size in OURS}
        for root in self.courses.values():
            measure(["blattwerk", "generate", SHEET, "--format", "ipynb,tex"], root, "all")
            hand_in(root), hand_in(root, computed=True)
        self.agreement: dict[str, str] = {}

    def fresh(self) -> Path:
        shutil.rmtree(folder := self.scratch / "run", ignore_errors=True)
        folder.mkdir()
        return folder

    def released(self, number: int) -> Path:
        return self.courses[OURS[0]] / "release" / SHEET / f"s{number:03}" / f"{SHEET}.ipynb"

    def generate(self, formats: str, size: int, cores: str) -> Cost:
        command = ["blattwerk", "generate", SHEET, "--format", formats]
        return measure(command, make_course(self.fresh(), size), cores)

    def grade(self, kind: str, size: int, cores: str) -> Cost:
        root = self.courses[size]
        for made in ("results", "submissions"):
            shutil.rmtree(root / made, ignore_errors=True)
        return measure(["blattwerk", "grade", SHEET, f"{kind}/submitted"], root, cores)

    def nbgrader_course(self, names: list[str]) -> Path:
        source = (folder := self.fresh()) / "source" / SHEET
        source.mkdir(parents=True)
        (folder / "nbgrader_config.py").write_text("c = get_config()\n")
        for number, name in enumerate(names, 1):
            (source / f"{name}.ipynb").write_text(source_notebook(self.released(number)))
        return folder

    def generate_assignment(self, size: int, cores: str) -> Cost:
        """One call on one personal notebook for each student, which spares nbgrader its start-up."""
        folder = self.nbgrader_course([f"student{number}" for number in range(size)])
        return measure(["nbgrader", "generate_assignment", SHEET], folder, cores)

    def autograde(self, kind: str, size: int, cores: str) -> Cost:
        folder = self.nbgrader_course([SHEET])
        measure(["nbgrader", "generate_assignment", SHEET], folder, "all")
        for student in (f"s{number:03}" for number in range(1, size + 1)):
            shutil.copytree(
                self.courses[OURS[0]] / kind / "submitted" / student, folder / "submitted" / student
            )
        cost = measure(["nbgrader", "autograde", SHEET], folder, cores)
        cost += measure(["nbgrader", "generate_feedback", SHEET], folder, cores)
        self.agreement[kind] = self.compare_marks(folder / "gradebook.db")
        return cost

    def compare_marks(self, gradebook: Path) -> str:
        """Both must have done the same job: nbgrader passes the answers that Blattwerk calls correct."""
        ours = json.loads((self.courses[OURS[0]] / "results" / SHEET / "results.json").read_bytes())[
            "students"
        ]
        query = """SELECT student_id, base_cell.name, auto_score FROM grade
            JOIN base_cell ON base_cell.id = grade.cell_id
            JOIN submitted_notebook ON submitted_notebook.id = grade.notebook_id
            JOIN submitted_assignment ON submitted_assignment.id = submitted_notebook.assignment_id"""
        with closing(sqlite3.connect(gradebook)) as database:
            rows = database.execute(query).fetchall()
        same = sum(
            (ours[s]["parts"][cell[5:]]["verdict"] == "correct") == bool(score) for s, cell, score in rows
        )
        return f"{same} of {len(rows)}"

    def pdflatex(self, size: int, cores: str) -> Cost:
        """One pass over each student's sheet and solution, which is what `--format pdf` writes too."""
        root, folder = self.courses[OURS[0]], self.fresh()
        for number in range(1, size + 1):
            for kind in ("release", "solutions"):
                shutil.copy(
                    root / kind / SHEET / f"s{number:03}" / f"{SHEET}.tex", folder / f"{kind}{number}.tex"
                )
        script = "ls *.tex | xargs -n 1 -P $(nproc) pdflatex -interaction=batchmode -halt-on-error"
        return measure(["sh", "-c", script], folder, cores)


Run = Callable[[int, str], Cost]


def further(run: Run, sizes: tuple[int, int], cores: str) -> tuple[float, list[str]]:
    """Milliseconds for a further student, and the table's cells."""
    small, large = (run(size, cores) for size in sizes)
    each = 1000 * (large.seconds - small.seconds) / (sizes[1] - sizes[0])
    return each, [f"{each:,.1f} ms", f"{large.seconds:.1f} s", f"{large.megabytes:.0f} MB"]


def jobs(bench: Bench) -> Iterator[tuple[str, float, int]]:
    """Prints the table, and yields each target's name, the measured factor and the wanted one."""
    pairs: dict[str, tuple[Run, Run, int]] = {
        "Typed answers": (partial(bench.grade, "typed"), partial(bench.autograde, "typed"), 200),
        "Computed answers": (partial(bench.grade, "computed"), partial(bench.autograde, "computed"), 40),
        "Notebooks": (partial(bench.generate, "ipynb"), bench.generate_assignment, 50),
        "PDFs of sheet and solution": (partial(bench.generate, "pdf"), bench.pdflatex, 0),
    }
    for (job, (ours, theirs, target)), cores in product(pairs.items(), CORES):
        own, own_cells = further(ours, OURS, cores)
        other, other_cells = further(theirs, THEIR_NOTEBOOKS if job == "Notebooks" else THEIRS, cores)
        row(job, cores, *own_cells, *other_cells, f"{other / own:.0f}×")
        if cores == "one":
            yield job, other / own, target
    for cores in CORES:
        _, cells = further(partial(bench.generate, "ipynb,md,tex"), OURS, cores)
        row("Notebook, Markdown, LaTeX", cores, *cells, *[""] * 4)
    programs = ("blattwerk", "nbgrader")
    runs = [[measure([name, "--help"], bench.scratch, "one") for name in programs] for _ in range(7)]
    a, b = (sorted(costs, key=lambda cost: cost.seconds)[3] for costs in zip(*runs, strict=True))
    cells = [cell for cost in (a, b) for cell in ("", f"{cost.seconds:.2f} s", f"{cost.megabytes:.0f} MB")]
    row("`--help`", "one", *cells, f"{b.seconds / a.seconds:.0f}×")
    yield "--help", b.seconds / a.seconds, 20


def main() -> int:
    print(f"{machine()}\n")
    ours = ("Blattwerk: a further student", f"{OURS[1]:,} students", "Peak")
    row("Job", "Cores", *ours, "Other: a further student", "Its large class", "Peak", "Faster")
    print("|---|---|--:|--:|--:|--:|--:|--:|--:|")
    with TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch))
        missed = [f"{job}: {got:.0f}× of {target}×" for job, got, target in jobs(bench) if got < target]
    print("\nAnswers that both pass or both fail:", bench.agreement)
    print("Missed:", "; ".join(missed) or "no target")
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
