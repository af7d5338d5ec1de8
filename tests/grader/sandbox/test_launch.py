"""A grader of its own for each test, with its own environment, user and temporary folder."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from blattwerk.grader.sandbox import StepValue

GRADER = """
import json, sys
from blattwerk.generator.course.settings import Limits
from blattwerk.grader.sandbox import Run, StepValue, Take
from blattwerk.grader.sandbox.runner import Runner
with Runner() as runner:
    for cell in sys.argv[1:]:
        outcome = runner.run([Run(1, cell), Take("x", "x")], Limits(cell_seconds=1000))["x"]
        print(json.dumps(outcome.data if isinstance(outcome, StepValue) else outcome.detail or outcome.kind))
"""
pytestmark = pytest.mark.usefixtures("runner")


def start(folder, *cells, wrapper=()):
    (folder / "temp").mkdir()
    environment = os.environ | {"TMPDIR": str(folder / "temp"), "HOME": str(folder), "TOKEN": "hunter2"}
    command = [*wrapper, sys.executable, "-c", GRADER, *cells]
    return subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE)


def eventually(condition):
    for _ in range(6000):
        if result := condition():
            return result
        time.sleep(0.01)
    pytest.fail("waited a minute in vain")


def gone(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    return True


def test_secrets_stay_out_and_nothing_stays_behind_without_roots_privileges(tmp_path):
    if os.getuid() == 0 and not shutil.which("setpriv"):
        pytest.skip("setpriv is missing")
    wrapper = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.getuid() == 0 else []
    (secret := tmp_path / "course.toml").write_text("secret")
    cells = (
        "import os; x = 'hunter2' in str(os.environ)",
        f"x = open({str(secret)!r}).read()",
        "import os; os.mkdir('a', 0o300); open('a/b', 'w'); x = 1",
        "import os; x = os.listdir()",
    )
    with start(tmp_path, *cells, wrapper=wrapper) as grader:
        outcomes = [json.loads(line) for line in grader.stdout]
    assert outcomes == [False, f"PermissionError: [Errno 13] Permission denied: '{secret}'", "output", []]
    assert not list((tmp_path / "temp").iterdir())


def test_killing_the_grader_ends_the_server_and_the_students_process(tmp_path):
    cell = "import os\nopen(f'{os.getpid()} {os.getppid()}', 'w')\nsum(iter(int, 1))"
    with start(tmp_path, cell) as grader:
        try:
            (note,) = eventually(lambda: list(tmp_path.glob("temp/*/scratch/* *")))
            assert not any(gone(pid) for pid in note.name.split())
        finally:
            grader.kill()
    assert eventually(lambda: all(gone(pid) for pid in note.name.split()))
    assert not list((tmp_path / "temp").iterdir())


def test_a_server_that_has_died_is_replaced(isolated):
    server = isolated("import os; x = os.getppid()").data
    os.kill(server, signal.SIGTERM)
    eventually(lambda: gone(server))
    assert isolated("x = 1") == StepValue(1)
