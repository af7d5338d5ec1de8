"""One course that the real nbgrader has handed out and marked, imported and marked again."""

import json
import os
import sys
from contextlib import chdir
from datetime import datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

import pytest
from school import blattwerk, tree
from source_notebooks import answer, check, code, essay, filled, hidden, locked, markdown, notebook, task

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.scaffold import new_course
from blattwerk.generator.release.generate import generate
from blattwerk.grader.grading.pipeline import grade
from blattwerk.grader.platforms.nbgrader.course_import import import_course

pytest.importorskip("nbgrader", reason="needs the extra [nbgrader]")
pytestmark = pytest.mark.filterwarnings("ignore")  # nbgrader's own

CONFIG = """
c = get_config()
c.CourseDirectory.course_id = "Course 101"
c.CourseDirectory.ignore = [".ipynb_checkpoints", "__pycache__", "notes"]
c.IncludeHeaderFooter.header = "source/header.ipynb"
c.ClearSolutions.code_stub = {"python": "raise NotImplementedError  # Hier"}
c.ClearSolutions.begin_solution_delimeter = "ANFANG"
c.ClearSolutions.end_solution_delimeter = "ENDE"
c.IgnorePattern.enabled, c.IgnorePattern.pattern = True, "harmless"
c.ExecutePreprocessor.timeout = 45
c.LateSubmissionPlugin.penalty_method = "zero"
c.LimitOutput.max_lines = 500
"""
TESTS = {
    "plain": "assert f(2) == 4",
    "hidden": hidden("assert f(3) == 6"),
    "library": "import numpy as np\nnp.testing.assert_allclose(f(2), 4)",
    "partial": "f(2) / 8",
    "silenced": "f(2) / 8;",
    "negative": "-f(2)",
    "text": "str(f(2))",
    "truth": "f(2) == 5",
    "warning": "import warnings\nif f(2) != 4: warnings.warn('off')",
    "logged": "import logging\nif f(2) != 4: logging.error('off')",
    "ignored": "import sys\nprint('harmless', file=sys.stderr)",
    "magic": "%%time\nassert f(2) == 4",
    "exit": "import sys\nif f(2) != 4: sys.exit(1)",
    "threads": "from multiprocessing.dummy import Pool\nwith Pool(2) as pool: assert pool.map(f, [2]) == [4]",
    "module": "import tests\nassert f(tests.TWO) == 4",
    "setting": "import os\nassert os.environ['NBGRADER_EXECUTION'] == 'autograde' and start == 1",
    "removed": "kept = f\ndel f\ntry: g(1)\nexcept NameError: pass\nelse: assert False\nfinally: f = kept",
}
FIRST = notebook(
    locked("start", "start = 1"),
    answer("f", "def f(x):\n    # ANFANG\n    return 2 * x\n    # ENDE\ndef g(x): return f(x)"),
    *(check(id, source, 2) for id, source in TESTS.items()),
    code("print('done')"),
)
SECOND = notebook(markdown("Why?"), essay("why", "Because."), task("plot", "Plot it."))
WORK = {
    "ada": {"f": "def f(x): return 2 * x\ndef g(x): return f(x)", "why": "So.", "start": "start = 2"},
    "ben": {"f": "def f(x): return 3\ndef g(x): return 2", "plain": "pass"},
    "cem": {},
}
AUTOTESTS = """
python3:
  {dispatch: "type({{snippet}})", normalize: "str({{snippet}})", check: 'assert {{snippet}} == "{{value}}"',
   templates: {default: [{test: "{{snippet}}", fail: "wrong"}]}}
"""


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root


def sources(path):
    return ["".join(cell["source"]) for cell in filled(path, {})["cells"]]


def mark_with_nbgrader(old):
    from nbgrader.apps import NbGraderAPI
    from nbgrader.coursedir import CourseDirectory
    from traitlets.config.loader import PyFileConfigLoader

    config = PyFileConfigLoader("nbgrader_config.py", str(old)).load_config()
    api = NbGraderAPI(CourseDirectory(root=str(old), config=config), config=config)
    assert api.generate_assignment("Set 1")["success"]
    with api.gradebook as book:
        book.update_or_create_assignment("Set 1", duedate=datetime(2020, 1, 1, 12))
        book.add_student("ada", first_name="Invented", last_name="Ada", email="ada@example.org")
    for student, answers in WORK.items():
        names = ("one.ipynb", "part 2.ipynb")
        files = {name: json.dumps(filled(old / "release" / "Set 1" / name, answers)) for name in names}
        files |= {"tests.py": "TWO = 3", "timestamp.txt": "2020-01-01 11:00:00.000000 UTC"}
        write(old / "submitted" / student / "Set 1", files)
        assert api.autograde("Set 1", student)["success"]
    with api.gradebook as book:
        book.find_submission("Set 1", "ben").extension = timedelta(days=2)
        book.find_grade("why", "part 2", "Set 1", "ada").manual_score = 1.5
        book.find_comment("why", "part 2", "Set 1", "ada").manual_comment = "Short."
        book.db.commit()
        grades = {id: book.find_submission_notebook("one", "Set 1", id).grades for id in WORK}
        return {id: {f"q1_{each.name}": each.auto_score for each in own} for id, own in grades.items()}


@pytest.fixture(scope="module")
def moved(tmp_path_factory, isolation):
    files = {"one.ipynb": FIRST, "part 2.ipynb": SECOND, "tests.py": "TWO = 2", "notes": "private"}
    old = write(
        tmp_path_factory.mktemp("old"), {f"source/Set 1/{name}": text for name, text in files.items()}
    )
    write(old, {"nbgrader_config.py": CONFIG, "source/header.ipynb": notebook(markdown("Header"))})
    with chdir(old), pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
        points = mark_with_nbgrader(old)
    before, root = tree(old), tmp_path_factory.mktemp("new")
    run = blattwerk("import", "nbgrader", old, cwd=root)
    assert run.returncode == 0, run.stderr
    assert tree(old) == before
    course = Course(root)
    generate(course, course.sheet("Set_1"))
    return SimpleNamespace(old=old, course=course, points=points, said=run.stdout)


def test_the_roster_dates_and_settings_are_taken_over_and_the_rest_is_named(moved):
    sheet = moved.course.sheet("Set_1")
    assert [(each.id, each.name) for each in moved.course.roster][:2] == [
        ("ada", "Invented Ada"),
        ("ben", "ben"),
    ]
    assert (moved.course.settings.title, moved.course.sheet_names()) == ("Course 101", ["Set_1"])
    assert sheet.due == datetime.fromisoformat("2020-01-01T12:00Z")
    assert sheet.extensions == {"ben": sheet.due + timedelta(days=2)}
    assert (sheet.late.per_day, sheet.limits.cell_seconds) == (1, 45)
    assert "Not taken over:\n  nbgrader_config.py: c.LimitOutput.max_lines\nRun" in moved.said


def test_the_handout_is_nbgraders_with_a_first_cell_for_the_owner(moved):
    import nbformat
    from nbgrader.nbgraderformat import MetadataValidator

    ours, theirs = moved.course.root / "release" / "Set_1" / "ada", moved.old / "release" / "Set 1"
    assert tree(ours).keys() == tree(theirs).keys()
    for name in ("one.ipynb", "part 2.ipynb"):
        assert sources(ours / name)[1:] == sources(theirs / name)
        mine, other = (nbformat.read(folder / name, 4) for folder in (ours, theirs))
        nbformat.validate(mine)
        MetadataValidator().validate_nb(mine)
        sums = [
            [cell.metadata.get("nbgrader", {}).get("checksum") for cell in nb.cells] for nb in (mine, other)
        ]
        assert sums[0][1:] == sums[1]


def test_the_submitted_folder_gets_nbgraders_points(moved):
    results = grade(moved.course, moved.course.sheet("Set_1"), [moved.old / "submitted"]).results
    for id, points in moved.points.items():
        ours = {name: results.students[id].parts[name].points for name in points}
        assert ours == pytest.approx(points, abs=0.0051), id  # Blattwerk gives hundredths.
    assert (
        {0, 0.375, 0.5, 2} >= {each for points in moved.points.values() for each in points.values()} > {0, 2}
    )
    ada = results.students["ada"].parts
    assert (ada["q2_why"].points, ada["q2_why"].override.comment) == (1.5, "Short.")
    assert ada["q2_plot"].verdict == "review"
    assert (results.students["cem"].status, results.problems) == ("graded", [])


@pytest.mark.slow
def test_autotests_are_expanded_by_nbgrader_or_their_assignment_is_named(tmp_path):
    cells = notebook(answer("a", "x = 41 + 1"), check("t", "### AUTOTEST x"))
    files = {"source/a/p.ipynb": cells, "source/a/autotests.yml": AUTOTESTS, "source/b/p.ipynb": cells}
    done = import_course(write(tmp_path / "old", files), tmp_path / "new", "en")
    assert done.sheets == ["a"]
    assert 'assert str(x) == "42"' in Course(done.root).notebooks.read("source/a/p.ipynb").cells[1].restored
    assert any("The assignment b: nbgrader cannot expand" in each for each in done.left_over)
    assert not (done.root / "source" / "b").exists()


def test_an_older_course_goes_into_a_fresh_one_and_a_second_import_changes_nothing(tmp_path):
    config = (
        "import not_installed\nc.NbGrader.db_students = [dict(id='ada'), dict(id='a/b')]\n"
        "c.NbGrader.db_assignments = [dict(name='ps', duedate='2020-02-02 17:00:00 UTC')]\n"
        "c.CourseDirectory.source_directory = 'master'\nc.CourseDirectory.ignore.append('*.log')"
    )
    old = write(tmp_path / "old", {"nbgrader_config.py": config, "master/ps/p.ipynb": SECOND})
    new_course(root := tmp_path / "new", "de")
    done, course = import_course(old, root, "en"), Course(root)
    assert [each.id for each in course.roster] == ["ada"]
    assert course.sheet("ps").due == datetime.fromisoformat("2020-02-02T17:00Z")
    assert course.settings.nbgrader.ignore[-2:] == ("feedback", "*.log")
    assert ["a/b" in done.left_over[0], "not_installed" in done.left_over[1]] == [True, True]
    before = tree(root)
    assert "The assignment ps: this course already has 'ps'" in import_course(old, root, "en").left_over
    assert tree(root) == before


def test_a_folder_without_assignments_is_refused_and_nothing_is_made(tmp_path):
    with pytest.raises(BlattwerkError, match="holds no assignment"):
        import_course(tmp_path, tmp_path / "new", "en")
    assert not (tmp_path / "new").exists()
