"""The points and notes of single notebooks, run in the real sandbox."""

import json
from functools import partial

import pytest
from source_notebooks import (
    DOUBLE,
    DOUBLING,
    NotebookSchool,
    answer,
    check,
    code,
    essay,
    hidden,
    locked,
    markdown,
    notebook,
    task,
)

from blattwerk.generator.course.settings import Limits
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.record import require_issued
from blattwerk.grader.notebooks.notebook_file import read_notebook
from blattwerk.grader.sandbox import Unavailable
from blattwerk.grader.sandbox.runner import Runner
from blattwerk.grader.source_notebooks.check_solutions import check_solutions
from blattwerk.grader.source_notebooks.marks import mark_cells


@pytest.fixture(scope="module")
def runner(isolation):
    with Runner() as runner:
        yield runner


class Marking:
    def __init__(self, root, runner, source):
        self.school = NotebookSchool(root, p=source)
        self.school.generate()
        self.course, sheet = self.school.open()
        issued = require_issued(root, "b")
        (self.item,) = SheetLayout(self.course.library, sheet, issued.entries).items(issued.students["s1"])
        self.run = partial(runner.run_cells, limits=Limits(cell_seconds=1))

    def __call__(self, work=None, files=(), **answers):
        """The points of each part, or "?" where a person decides."""
        data = json.dumps(work or self.school.work("s1", "p", **answers)).encode()
        self.paper = paper = mark_cells(self.item, read_notebook(data, "p"), dict(files), self.run)
        parts = zip(self.item.parts, paper.marks, strict=True)
        return ["?" if paper.needs_a_person(v) else paper.points(self.item, part) for part, v in parts]

    def note(self, part):
        return self.course.templates.explain(self.paper.marks[f"q1_{part}"].note, "en")


@pytest.fixture
def marking(tmp_path, runner):
    return lambda *cells: Marking(tmp_path, runner, notebook(*cells) if cells else DOUBLING)


def test_right_wrong_and_blank_work(marking):
    mark = marking()
    assert mark(double=DOUBLE) == [1, 2]
    assert mark(double="def double(x):\n    return x + 3") == [0, 0]
    assert "Not equal to tolerance" in mark.note("small")
    assert mark() == [0, 0]
    assert {each.verdict for each in mark.paper.marks.values()} == {"blank"}


def test_locked_cells_and_the_sources_files_are_restored(marking):
    mark, wrong = marking(), "def double(x):\n    return 5"
    assert mark(double=wrong, small="pass", large="pass", setup="factor = 5") == [0, 0]
    assert mark(double=wrong, files={"data/factor.txt": b"5", "data": b"", "../x": b""}) == [0, 0]


def test_a_students_own_module_is_found(marking):
    assert marking()(double="from mine import double", files={"mine.py": DOUBLE.encode()}) == [1, 2]


def test_a_deleted_test_goes_to_a_person_and_a_copied_one_counts_once(marking):
    mark = marking()
    assert mark(double=DOUBLE, small=None) == ["?", 2]
    assert mark(double=DOUBLE, small=["1 / 0", check("small", "", 50)]) == [1, 2]


def test_cells_are_found_after_an_editor_dropped_their_metadata(marking):
    mark = marking()
    work = mark.school.work("s1", "p", double=DOUBLE)
    assert mark(work | {"cells": [cell | {"metadata": {}} for cell in work["cells"]]}) == [1, 2]
    assert mark(work | {"cells": [code(cell["source"]) for cell in work["cells"][2:]]}) == [1, 2]


@pytest.mark.parametrize(
    "trouble",
    [
        "import not_installed",
        "while True: pass",
        "bytearray(2**31)",
        "import os; os._exit(0)",
        "open('missing.csv')",
        "import subprocess; subprocess.run(['true'])",
        "lines = !echo 1\nint(lines[0])",
    ],
)
def test_a_limit_or_guard_goes_to_a_person_and_touches_no_other_test(marking, trouble):
    mark = marking(
        *(answer("a", "a = 1"), check("ta", "assert a == 1"), code("later = a + 1")),
        *(
            answer("b", "b = 1"),
            check("tb", "assert b == 1"),
            answer("c", "c = 1"),
            check("tc", "assert c == 1"),
        ),
        *(
            answer("d", "d = later"),
            check("td", "assert d == 2"),
            answer("e", "e = 1"),
            check("te", "assert e"),
        ),
    )
    assert mark(a=f"{trouble}\na = 1", b="b = 1", c="c = 2", d="d = later") == ["?", 1, 0, "?", 0]


def test_what_a_cell_defined_above_an_endless_loop_survives_as_in_nbgrader(marking):
    assert marking()(double=f"{DOUBLE}\nwhile True: pass") == [1, 2]


def test_a_test_earns_nothing_by_a_skipped_command_or_an_error_in_showing_its_value(marking):
    shell = check("shell", "lines = !python -m pytest\nassert 'FAILED' not in lines")
    mark = marking(
        answer("a", "class A: ..."), shell, check("shown", "A()"), check("displayed", "display(A())")
    )
    assert mark(a="class A:\n    def __repr__(self): return 1 / 0") == ["?", 0, 0]


def test_a_test_without_points_asks_no_person(marking):
    assert marking(answer("a", "a = 1"), check("t", "assert a", 0))(a="import not_installed") == [0]


def test_without_isolation_every_test_waits(marking):
    def refuse(*_):
        raise Unavailable("No Landlock.")

    mark = marking()
    mark.run = refuse
    assert mark(double=DOUBLE) == ["?", "?"]
    assert mark.paper.marks["q1_small"].note.is_refusal


def test_an_unclear_last_value_goes_to_a_person(marking):
    mark = marking(answer("a", "a = 1"), check("t", "import numpy\na", 2))
    assert [mark(a=f"import numpy\na = {value}")[0] for value in ("3", "numpy.float64(0)")] == ["?", "?"]


def test_manual_cells_and_tasks_go_to_a_person_unless_untouched(marking):
    mark = marking(
        essay("why", "Because."), markdown("Next"), task("draw", "Draw it."), essay("free", "x", 0)
    )
    assert mark() == [0, 0]
    assert mark(why="So.") == ["?", "?"]
    assert mark(why=["YOUR ANSWER HERE", markdown("Below.")]) == ["?", "?"]
    assert mark.paper.marks["q1_why"].answer.text.endswith("Below.")
    assert mark(draw=["Draw it.", code("plot()")]) == [0, "?"]
    assert mark.paper.marks["q1_draw"].answer.text == "plot()"


def test_a_hidden_failure_is_told_only_in_the_hidden_note(marking):
    mark = marking()
    assert mark(double="def double(x):\n    if x > 9: raise ValueError(x)\n    return 2 * x") == [1, 0]
    assert mark.note("large") == "A hidden test fails. You will see it with the solutions."
    assert "4711" in mark.paper.hidden_notes["q1_large"].detail
    assert mark(double="def double(x):\n    return 2") == [1, 0]
    assert mark.note("large") == "The test fails: AssertionError\nassert double(3) == 6"


@pytest.mark.parametrize(
    "tell", ["raise ValueError(seen)", "print(seen, file=sys.stderr)", "open(str(seen))"]
)
def test_a_later_visible_test_does_not_repeat_what_a_hidden_one_asked(marking, tell):
    mark = marking(answer("a", "f = abs"), check("first", hidden("f(4711)")), check("second", "f(0)"))
    mark(a=f"import sys\nseen = []\ndef f(x):\n    seen.append(x)\n    if not x: {tell}")
    assert "4711" not in mark.note("second")
    assert "4711" in mark.paper.hidden_notes["q1_second"].detail


def test_a_visible_failure_below_a_hidden_one_is_shown(marking):
    mark = marking(
        answer("a", "a = 1"), check("t", hidden("assert a == 1") + "\nassert a < 2, f'{a} is much'")
    )
    assert mark(a="a = 7") == [0]
    assert "7 is much" in mark.note("t")


def test_the_error_in_the_students_own_cell_is_named(marking):
    mark = marking()
    mark(double="def double(x)\n    return 2 * x")
    assert "SyntaxError" in mark.note("small")
    assert "SyntaxError" in mark.note("large")


def test_tests_read_the_issued_givens_whatever_the_student_assigns(marking):
    mark = marking(
        code("### DRAW GIVENS\nimport random\ndata = [random.randint(1, 99) for _ in range(9)]"),
        answer("a", "def total(): return sum(data)"),
        check("t", "assert total() == sum(data)"),
    )
    assert mark(a="import numpy\ndata = numpy.array(data)\ndef total(): return data.sum()") == [1]
    assert mark(a="data = [0]\ndef total(): return 0") == [0]
    assert mark(**{"blattwerk-givens": None, "a": "def total(): return sum(data)"}) == [1]


def test_generate_names_the_tests_that_the_solution_fails(tmp_path, isolation):
    cells = [
        locked("l", "x = 1"),
        check("fine", "assert x"),
        check("wrong", "assert x == 2"),
        check("half", "0.5"),
    ]
    school = NotebookSchool(tmp_path, p=notebook(*cells, check("lib", "import not_installed")))
    school.write("source/b/p.py", "### BEGIN SOLUTION")
    withheld, wrong, half, library = check_solutions(*school.open())
    assert withheld == "source/b/p.py holds solutions or hidden tests, so students do not get it."
    assert "fails its own test 'wrong'. The test fails: AssertionError | assert x == 2" in wrong
    assert "'half'. The test ends with the value 0.5" in half
    assert "not_installed" in library


@pytest.mark.parametrize("points", [0.125, 1 / 3, 0.004])
def test_a_right_answer_earns_its_maximum_even_if_that_is_no_hundredth(marking, points):
    mark = marking(
        answer("a", "x = 1"), check("t", "assert x", points), check("most", f"{points * 0.999}", points)
    )
    whole, most = mark(a="x = 1")
    assert float(whole) == points
    assert most <= whole
