import subprocess
import sys
from collections import defaultdict
from typing import get_args

import pytest

from blattwerk.generator.course.settings import Limits
from blattwerk.generator.course.templates import Templates
from blattwerk.grader.sandbox import Call, Failure, Run, StepValue, Take, Unavailable, launch
from blattwerk.grader.sandbox.runner import Runner
from blattwerk.grader.sandbox.steps import FailureKind
from blattwerk.languages import LANGUAGES

SMALL = {"cell_seconds": 0.4, "memory_mb": 100, "output_mb": 1, "file_mb": 1}
SWALLOWING = "while True:\n    try:\n        {}\n    except BaseException:\n        pass"
KILLERS = {
    "loop": ("timeout", SWALLOWING.format("while True: pass")),
    "loop in C": ("timeout", "sum(itertools.repeat(0))"),
    "sleep": ("timeout", "time.sleep(1000)"),
    "closed channel": ("crash", "os.closerange(0, 200), time.sleep(1000)"),
    "sys.exit": ("error", "sys.exit()"),
    "exit": ("error", "exit()"),
    "recursion": ("error", "(f := lambda: f())()"),
    "os._exit": ("crash", "os._exit(0)"),
    "segfault": ("crash", "ctypes.string_at(0)"),
    "abort": ("crash", "os.abort()"),
    "one big block": ("memory", "bytearray(10**9)"),
    "many blocks": ("memory", "while True: hog.append(bytes(10**5))"),
    "threads": ("memory", "while True: threading.Thread(target=time.sleep, args=[99]).start()"),
    "caught": ("memory", "try:\n    while True: hog.append(bytes(10**5))\nexcept MemoryError: pass"),
    "open files": ("memory", "while True: hog.append(open(os.devnull))"),
    "print": ("output", SWALLOWING.format("print('a' * 1000)")),
    "raw output": ("output", "while True: os.write(1, bytes(10**5))"),
    "huge file": ("output", SWALLOWING.format("open('a', 'ab').write(bytes(10**7))")),
    "large files": ("output", "for n in range(3): open(str(n), 'wb').write(bytes(10**6))"),
    "many files": ("output", "for n in itertools.count(): open(str(n), 'w').close()"),
    "deep folders": ("output", "for n in range(1500): os.mkdir('a'), os.chdir('a')"),
}


@pytest.mark.parametrize("statement", ["input()", "os.fork()"])
def test_what_cannot_be_done_here_costs_only_its_own_value(isolated, statement):
    lost, after = isolated(f"import os\nlost = {statement}\nafter = 1", take="lost after")
    assert (lost.kind, lost.is_local, after) == ("error", True, StepValue(1))


@pytest.mark.parametrize("killer", KILLERS)
def test_a_runaway_statement_costs_only_the_answers_that_depend_on_it(isolated, killer):
    kind, statement = KILLERS[killer]
    before, within, lost, dependent, after = isolated(
        "import ctypes, itertools, os, sys, threading, time\nthreading.stack_size(2**16)\n"
        "hog = []\nbefore = lost = 1",
        f"within = 2\n{statement}\nlost = 3",
        "dependent = lost + 1" if kind != "error" else "dependent = 1 / 0",
        "after = before + within + len(os.listdir())",
        take="before within lost dependent after",
        **SMALL | ({} if kind == "timeout" else {"cell_seconds": 10}),
    )
    assert [before, within, after] == [StepValue(1), StepValue(2), StepValue(3)]
    assert (lost.kind, lost.cell) == (kind, 2)
    assert dependent == lost or kind == "error"


def test_answers_after_the_notebooks_time_is_used_up_are_not_run(runner):
    steps = [Run(1, "x = 1"), Take("before", "x"), *[Run(2, "while True: pass")] * 3, Take("after", "x")]
    outcomes = runner.run(steps, Limits(cell_seconds=0.2, notebook_seconds=0.3))
    assert outcomes == {"before": StepValue(1), "after": Failure("not_run")}


def test_a_function_that_never_returns_uses_the_time_of_one_cell(runner):
    calls = [Call(str(n), "f", (n,)) for n in range(20)]
    steps = [Run(1, "def f(n):\n    while n: pass"), Run(2, "x = 1"), *calls, Take("x", "x")]
    outcomes = runner.run(steps, Limits(cell_seconds=0.2, notebook_seconds=1))
    assert list(outcomes.values()) == [StepValue(None), *[Failure("timeout", 1)] * 19, StepValue(1)]


def test_a_notebook_finds_nothing_of_the_one_before(isolated):
    assert isolated("import math\nmath.pi = 3\nopen('note', 'w').close()\nx = y = 1") == StepValue(1)
    after = isolated("import math, os\nx = [math.pi > 3, os.listdir(), 'y' in dir()]")
    assert after == StepValue([True, [], False])


def test_without_linux_isolation_is_unavailable(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    with Runner() as runner, pytest.raises(Unavailable, match="only on Linux"):
        runner.run([Run(1, "x = 1"), Take("x", "x")], Limits())


@pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
def test_without_a_guards_library_nothing_is_run(tmp_path, monkeypatch):
    (tmp_path / "seccompy.py").write_text("raise ModuleNotFoundError('seccompy')")
    monkeypatch.syspath_prepend(tmp_path)
    with Runner() as runner, pytest.raises(Unavailable, match="seccompy"):
        runner.run([Run(1, f"open({str(tmp_path / 'ran')!r}, 'w')"), Take("x", "x")], Limits())
    assert not (tmp_path / "ran").exists()


@pytest.mark.slow
def test_a_spawned_process_gives_the_same_outcomes(monkeypatch):
    monkeypatch.setattr(Runner, "_launcher", lambda self, preload: launch.Spawner(preload))
    steps = [Run(1, "print(1)\na = input()"), Run(2, "b = 2\nwhile True: pass\nc = 3")]
    with Runner(isolated=False) as runner:
        outcomes = runner.run([*steps, *(Take(name, name) for name in "abc")], Limits(cell_seconds=0.3))
    assert outcomes == {
        "a": Failure("error", 1, "StdinNotImplementedError: input() is not available"),
        "b": StepValue(2),
        "c": Failure("timeout", 2),
    }


def test_importing_loads_nothing_heavy_or_unix_only():
    code = "import sys, blattwerk.grader.sandbox; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numpy", "sympy", "IPython", "resource", "seccompy", "landlockpy"} & set(loaded.split())


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_kind_of_failure_has_a_sentence(language):
    texts = Templates().texts("running", language)
    assert set(texts) >= set(get_args(FailureKind))
    assert all("{" not in text.format_map(defaultdict(str)) for text in texts.values())
