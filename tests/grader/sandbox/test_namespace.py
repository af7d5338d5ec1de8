import numpy as np
import pytest

from blattwerk.generator.course.settings import Limits
from blattwerk.grader.sandbox import Call, Failure, Run, StepValue, Take

DIVISION = "ZeroDivisionError: division by zero"


def test_an_error_costs_only_what_depends_on_it_and_names_the_first_cause(isolated):
    cells = "a = 1", "b = 1 / 0", "def f(): return b\nc = f()", "d = c + 1", "e = a + 1"
    cause = Failure("error", 2, DIVISION)
    assert isolated(*cells, take="a b c d e") == [StepValue(1), cause, cause, cause, StepValue(2)]


def test_a_name_that_nothing_binds_is_undefined(isolated):
    assert isolated("y = 1 / 0") == Failure("undefined", None, "x")
    assert isolated("x = np") == Failure("error", 1, "NameError: name 'np' is not defined")


@pytest.mark.parametrize(
    "cell",
    [
        "x = 1 / 0",
        "1 / 0\nx = 2",
        "x = 2\nx /= 0",
        "for n in (1, 0):\n    x = 1 / n",
        "for n in (1, 0):\n    x.append(1 / n)",
        "x[0] = 1 / 0",
        "x = (2",
        "y, x = 1 2",
        "def x(:\n    pass",
        "%%time\nx = 1 / 0",
        "%%capture\nx = 1 / 0",
        "%time x = 1 / 0",
    ],
)
def test_a_value_that_a_failed_cell_would_have_replaced_is_not_taken(isolated, cell):
    outcome = isolated("x = [1]", cell)
    assert (outcome.kind, outcome.cell) == ("error", 2)


@pytest.mark.parametrize(
    "cells",
    [
        ("x = 1\nprint(x / 0)",),
        ("x = 1", "x = 1 / 0", "x = 1"),
        ("x = 1", "1 / 0\ndef f():\n    x = 2\n[x for x in ()]"),
        ("x = 1", "def f(:\n    x = 2"),
        ("data = [1]", "data = lsit(data)", "x = data[0]"),
        ("from math import floor", "import absent\nfrom math import floor", "x = floor(1.5)"),
    ],
)
def test_a_value_that_the_failure_did_not_touch_is_kept(isolated, cells):
    assert isolated(*cells) == StepValue(1)


def test_nothing_is_built_on_an_old_value_where_the_student_saw_no_error(isolated):
    outcome = isolated("data = 1", "data = open('mine.csv').read()", "x = data")
    assert outcome == Failure(
        "error", 2, "FileNotFoundError: [Errno 2] No such file or directory: 'mine.csv'"
    )


@pytest.mark.parametrize("line", ["import absent as f", "from absent import f", "from absent import *"])
def test_a_failed_import_is_the_cause_of_the_names_it_would_have_brought(isolated, line):
    assert isolated(line, "x = f()") == Failure("error", 1, "ModuleNotFoundError: No module named 'absent'")


def test_a_name_is_taken_as_it_is_at_that_step(runner):
    steps = [Run(1, "x = [1]"), Take("first", "x"), Run(1, "x.append(2)"), Take("second", "x")]
    assert runner.run(steps, Limits()) == {"first": StepValue([1]), "second": StepValue([1, 2])}


def test_each_call_gets_fresh_arguments_and_its_error_names_the_defining_cell(runner):
    array = np.array([[1.0, 2.0]])
    steps = [
        Run(3, "def f(a, n, s):\n    a += 1 / n\n    return a.sum(), s"),
        Run(4, "pass"),
        Call("a", "f", (array, 1, "s")),
        Call("b", "f", (array, 0, "s")),
        Call("c", "f", (array, 0.5, "t")),
        Call("d", "g", ()),
    ]
    assert runner.run(steps, Limits()) == {
        "a": StepValue([5.0, "s"]),
        "b": Failure("error", 3, DIVISION),
        "c": StepValue([7.0, "t"]),
        "d": Failure("undefined", None, "g"),
    }


def test_an_error_reads_the_same_in_every_run(isolated):
    outcome = isolated("import os\nraise ValueError(object(), os.getcwd())\nx = 1")
    assert outcome.detail == "ValueError: (<object object>, '.')"
