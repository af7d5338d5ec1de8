import json
import subprocess
import sys

import pytest
from school import LECTURE, had_feedback

pytest.importorskip("nbgrader", reason="needs the extra [nbgrader]")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_nbgraders_feedback_waits_for_each_students_deadline_and_is_recorded(school, run):
    def nbgrader(command):
        line = [sys.executable, "-m", "nbgrader", command, "b"]
        return subprocess.run(line, cwd=hub, capture_output=True, encoding="utf-8", timeout=600)

    def returned():
        pages = sorted(page.parts[-3] for page in hub.glob("feedback/*/b/b.html"))
        assert had_feedback(school) == pages
        return pages

    hub = school.root / "hub"
    school.set(f"due = 2001-01-15\n[extensions]\ns2 = 2999-01-20\n{LECTURE}")
    run("export", "nbgrader", "b", hub)
    for id in ("s1", "s2"):
        school.write(f"hub/submitted/{id}/b/b.ipynb", json.dumps(school.work[id]))
    assert nbgrader("autograde").returncode == 0
    assert "s2 may still hand in" in nbgrader("generate_feedback").stderr
    assert returned() == ["s1"]
    run("export", "nbgrader", "b", hub, "--early")
    assert nbgrader("generate_feedback").returncode == 0
    assert returned() == ["s1", "s2"]
