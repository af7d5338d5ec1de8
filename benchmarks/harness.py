"""What the whole-command benchmarks share: an invented course, and timing a command."""

import json
import os
import platform
import random
import re
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from blattwerk.demo.simulation import fill_in
from blattwerk.files.storage import write_file
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.scaffold import new_course
from blattwerk.generator.issue.answer_key import answer_key
from blattwerk.grader.results import Results, read_results

SHEET = "blatt1"  # three_datasets, knn_bias_variance and knn_formula: 13 answers
CHAPTER = (
    *("three_datasets", "knn_bias_variance", "knn_formula", "averaged_error", "bagging", "dartboard"),
    *("derivation", "knn_cross_validation", "line_vs_polynomial", "misconceptions", "shrinkage_estimator"),
    *("tradeoff_curve", "simulation"),
)
LONG_SHEET = (  # every answer is typed
    *(
        "backpropagation",
        "decision_tree",
        "gradient_descent",
        "k_means",
        "logistic_regression",
        "naive_bayes",
    ),
    *(
        "pca",
        "ridge_regression",
        "roc_curve",
        "induction",
        "integration",
        "quadratic",
        "projectile",
        "t_test",
    ),
)
BIN = Path(sys.executable).parent

# A process inherits its parent's peak memory, so commands are started from this small one.
_MEASURE = """
import json, os, resource, subprocess, sys, time
if sys.argv[1] == "one":
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
start = time.perf_counter()
subprocess.run(sys.argv[2:], check=True, stdout=sys.stderr)
seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
print(json.dumps([seconds, used.ru_maxrss / 1024, used.ru_utime + used.ru_stime]))
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float  # the peak of the largest process
    processor: float  # seconds, with every process that the command waited for

    def __add__(self, other: "Cost") -> "Cost":
        peak = max(self.megabytes, other.megabytes)
        return Cost(self.seconds + other.seconds, peak, self.processor + other.processor)


def measure(command: Sequence[str], folder: Path, cores: str) -> Cost:
    """`cores` is "one" or "all"."""
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
    line = [sys.executable, "-S", "-c", _MEASURE, cores, *command]
    os.sync()  # An earlier command's writes must not be charged to this one.
    run = subprocess.run(line, cwd=folder, env=environment, input="", capture_output=True, text=True)
    if run.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{run.stderr[-3000:]}")
    return Cost(*json.loads(run.stdout))


def machine() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    model = next((line.partition(": ")[2] for line in lines if "model name" in line), platform.machine())
    return f"{model}, {len(os.sched_getaffinity(0))} cores, Python {platform.python_version()}"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def make_course(folder: Path, students: int) -> Path:
    new_course(folder, "de", students=students, secret="benchmark")
    return folder


def course_of(root: Path, students: int, exercises: Sequence[str]) -> Path:
    """A course with one sheet of these exercises, in files that every version reads."""
    write_file(root / "course.toml", b'title = "Benchmark"\nlanguage = "de"\nsecret = "benchmark"\n')
    people = (f"s{n:03},Invented Student {n},s{n:03}@example.org\n" for n in range(1, students + 1))
    write_file(root / "roster.csv", f"id,name,email\n{''.join(people)}".encode())
    entries = "".join(f'[[exercise]]\nuse = "{name}"\nid = "e{n}"\n' for n, name in enumerate(exercises, 1))
    write_file(root / "sheets" / f"{SHEET}.toml", f'title = "Blatt 1"\n{entries}'.encode())
    return root


def answer_all(root: Path, key: Iterable[tuple[str, Sequence[Any]]]) -> None:
    """Put everyone's notebook into inbox/, but the first student's into late/."""
    for place, (student, items) in enumerate(key):
        released = (root / "release" / SHEET / student / f"{SHEET}.ipynb").read_bytes()
        path = root / ("inbox" if place else "late") / f"{student}.ipynb"
        write_file(path, fill_in(released, answer_cells(student, items)))


def results_of(root: Path, sheet: str) -> Results:
    results = read_results(root, sheet)
    assert results, f"{sheet} is not graded."
    return results


def override_one(root: Path, student: str = "s002") -> None:
    entry = next(iter(json.loads((root / "issued" / f"{SHEET}.json").read_bytes())["entries"].values()))
    variable = next(iter(entry["editions"][0]["variables"].values()))
    write_file(
        root / "overrides" / f"{SHEET}.csv", f"student,variable,points\n{student},{variable},0\n".encode()
    )


def answer_cells(student: str, items: Sequence[Any], *, computed: bool = False) -> dict[str, str]:
    """One student's cells by variable, from their entry in the answer key.

    Of the numbers, 45 % are exact, 30 % rounded, 15 % a named mistake or wrong, and 10 % blank.
    Numbers and formulas are valid Python, so that nbgrader can mark them too.
    """
    rng, cells = random.Random(student), {}
    for part in (part for item in items for part in item["parts"]):
        chance, value, kind = rng.random(), part["truth"], part["kind"]
        is_scalar = kind in ("number", "formula")
        if chance < 0.1 or not value:
            continue
        if chance < 0.25:
            value = rng.choice([*part["mistakes"].values(), f"{value} + 7" if is_scalar else value])
        elif chance < 0.55 and kind == "number" and re.fullmatch(r"-?\d+/\d+", value):
            value = f"{float(Fraction(value)):.3f}"
        if computed and is_scalar:
            value = f"np.mean([{value}])" if kind == "number" else f"sp.expand_mul({value})"
        elif not is_scalar and kind != "code":
            value = f'r"""{value}"""' if "\n" in value or '"' in value else f'"{value}"'
        cells[part["variable"]] = value if kind == "code" else f"{part['variable']} = {value}"
    return cells


def hand_in(root: Path, *, computed: bool = False, saved: bool = False) -> Path:
    """Notebooks in nbgrader's submitted/ tree, which both programs read. `saved` ones hold their outputs."""
    course, inbox = (
        Course(root),
        root / ("saved" if saved else "computed" if computed else "typed") / "submitted",
    )
    for student, items in answer_key(course, course.sheet(SHEET)):
        released = (root / "release" / SHEET / student / f"{SHEET}.ipynb").read_bytes()
        filled = fill_in(released, answer_cells(student, items, computed=computed or saved))
        write_file(inbox / student / SHEET / f"{SHEET}.ipynb", with_outputs(filled) if saved else filled)
    return inbox


def with_outputs(data: bytes) -> bytes:
    """Run a notebook from the top, in an IPython of this process, which is far quicker than a kernel."""
    from IPython.core.interactiveshell import InteractiveShell
    from IPython.utils.capture import capture_output
    from traitlets.config import Config

    shell: Any = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    shell.reset()
    notebook = json.loads(data)
    for cell in (cell for cell in notebook["cells"] if cell["cell_type"] == "code"):
        if not (source := "".join(cell["source"])).startswith("check_"):
            with capture_output() as shown:
                cell["execution_count"] = shell.run_cell(source, store_history=True).execution_count
            cell["outputs"] = [
                {"output_type": "display_data", "data": each.data, "metadata": each.metadata or {}}
                for each in shown.outputs
            ]
    return json.dumps(notebook, ensure_ascii=False).encode()
