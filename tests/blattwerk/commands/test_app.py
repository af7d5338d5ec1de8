"""The installed command, as its users run it."""

import json
import subprocess
import sys
from collections import Counter
from importlib.metadata import version

import pytest
import quiz
from school import LECTURE, School, blattwerk, messages, strip

pytestmark = pytest.mark.slow


def works(*arguments, cwd):
    run = blattwerk(*arguments, cwd=cwd)
    assert run.returncode == 0, run.stderr
    return run.stdout


def refused(*arguments, cwd):
    run = blattwerk(*arguments, cwd=cwd)
    assert (run.returncode, len(messages(run.stderr)), run.stdout) == (2, 1, ""), run.stderr
    return run.stderr


def test_from_init_to_full_marks_with_the_lectures_own_spellings(tmp_path):
    works("init", "kurs", cwd=tmp_path)
    root = tmp_path / "kurs"
    (root / "sheets" / "b.toml").write_text('title = "Blatt"' + LECTURE)
    works("generate", "sheets/b.toml", cwd=root)
    assert {path.suffix for path in (root / "release" / "b" / "s001").iterdir()} == {
        ".ipynb",
        ".md",
        ".tex",
        ".pdf",
    }
    (item,) = json.loads(works("key", "b", cwd=root))["students"]["s001"]
    assert item["given"] == {"f0": "5", "sigma2": "1", "predictions": ["2", "4", "6"]}
    assert item["parts"][2]["mistakes"]["divides_by_n_minus_1"] == "4"

    school = School.__new__(School)
    school.root = root
    spellings = ["4", "1", "2,67", "11/3", "1 + 8/3 + 1"]
    answers = dict(zip((part["variable"] for part in item["parts"]), spellings, strict=True))
    school.hand_in(school.notebook("s001", **answers))
    assert "1 graded, 0 review, 4 missing" in works("grade", "b", "inbox", cwd=root)
    result = json.loads((root / "results" / "b" / "results.json").read_bytes())["students"]["s001"]
    assert (result["status"], result["points"], result["max_points"]) == ("graded", 6, 6)
    assert "No mark changed" in works("grade", "b", "--dry-run", cwd=root / "sheets")


def test_the_demo_shows_every_kind_of_answer_and_replaces_only_itself(tmp_path):
    works("demo", cwd=tmp_path)
    results = json.loads((tmp_path / "demo" / "results" / "blatt1" / "results.json").read_bytes())
    parts = [
        part
        for student in results["students"].values()
        if "file" in student
        for part in student["parts"].values()
    ]
    verdicts = Counter(part["verdict"] for part in parts)
    assert {
        "correct",
        "mistake",
        "follow_through",
        "imprecise",
        "wrong",
        "blank",
        "unreadable",
    } <= verdicts.keys()
    assert any(part["verdict"] == "correct" and "," in part["answer"] for part in parts)
    assert [case["student"] for case in results["similar"]] == ["s015"]
    assert len(list((tmp_path / "demo" / "results" / "blatt1" / "feedback").iterdir())) == 40
    exam = json.loads((tmp_path / "demo" / "results" / "klausur" / "results.json").read_bytes())
    assert Counter(each["status"] for each in exam["students"].values())["graded"] == 28
    assert len(exam["problems"]) == 3
    (tmp_path / "demo" / "notes.txt").write_text("mine")
    assert "did not make" in refused("demo", cwd=tmp_path)


@pytest.mark.parametrize(
    ("arguments", "files", "message"),
    [
        (["generate", "c"], {}, "no sheet 'c'"),
        (["generate", "../course"], {}, "no sheet"),
        (["generate", "b", "--format", "docx"], {}, "no format 'docx'"),
        (["generate", "b"], {"course.toml": "title = "}, "course.toml is not valid TOML"),
        (["generate", "b"], {"roster.csv": "id,name\n../x,A\n"}, "../x"),
        (["generate", "b"], {"roster.csv": "id,name\ns1,A\ns1,B\n"}, "s1"),
        (["generate", "b", "--format", "md"], {"release": "a file in the way"}, "release"),
        (["grade", "b"], {}, "blattwerk generate b"),
        (["validate", "nothing.ipynb"], {}, "nothing.ipynb: No such file"),
        (["validate", "roster.csv"], {}, "not a notebook"),
        (["init", "."], {}, "already is a course"),
        (["new", "../x"], {}, "no name for an exercise"),
        (["new", "bagging"], {}, "an exercise 'bagging' already"),
        (["verify", "three"], {}, "no exercise 'three'"),
    ],
)
def test_bad_input_gets_one_message(tmp_path, arguments, files, message):
    school = School(tmp_path)
    for name, text in files.items():
        school.write(name, text)
    assert message in refused(*arguments, cwd=tmp_path)


def test_outside_a_course_the_message_says_how_to_make_one(tmp_path):
    assert "blattwerk init" in refused("generate", "b", cwd=tmp_path)


def test_a_new_exercise_is_listed_previewed_verified_and_set(tmp_path):
    school = School(tmp_path, '[[exercise]]\nuse = "mine"\ncount = 5')
    works("new", "mine", cwd=tmp_path)
    assert "option  count = 4" in works("list", cwd=tmp_path)
    assert works("preview", "mine", "--option", "count=6", cwd=tmp_path).count("\n# Mittelwert") == 2
    assert "redraw rate" in works("verify", "mine", "--seeds", "20", cwd=tmp_path)
    school.generate()
    assert school.result(school.notebook("s1", school.truths("s1"))).points == 2


def test_verify_exits_with_1_and_a_seed_that_preview_reproduces(tmp_path):
    School(tmp_path)
    quiz.install(tmp_path, quiz.PYTHON.replace("return 2 * n", "return 2 * n if n % 7 else [][0]"))
    run = blattwerk("verify", "quiz", cwd=tmp_path)
    assert (run.returncode, "Traceback" in run.stderr) == (1, False)
    seed = run.stdout.partition("seed ")[2].partition(":")[0]
    assert "exercise.py, line 16: IndexError" in refused(
        "preview", "quiz", "--seed", seed, "--count", "1", cwd=tmp_path
    )


def test_validate_needs_no_course_and_shows_the_graders_reading(tmp_path):
    school = School(
        tmp_path / "course", LECTURE + '[[exercise]]\nuse = "knn_formula"\n[[exercise]]\nuse = "quiz"'
    )
    quiz.install(school.root)
    school.generate()
    answers = {
        "q1_bias2": "2^2",
        "q1_variance": "2,67",
        "q1_mse": "np.var(predictions)",
        "q2_variance": "σ²/k",
    }
    notebook = school.notebook(**answers, q1_expected_error='"4 oder 5"', q3_primes="d, b", q3_kind='"E"')
    (tmp_path / "mine.ipynb").write_text(json.dumps(strip(notebook)))
    shown = works("validate", "mine.ipynb", cwd=tmp_path)
    lines = {line.split()[0]: line.strip() for line in shown.splitlines() if line.strip()}
    assert lines["q1_bias2"].endswith("= 4")
    assert lines["q1_variance"].endswith("2,67")
    assert lines["q1_mse"].endswith("berechnet")
    assert lines["q1_mean_prediction"].endswith("noch keine Antwort")
    assert lines["q3_primes"].endswith("B, D")
    assert "nicht zu erkennen" in lines["q3_kind"]
    assert "5 von 13 Antworten" in shown


def test_help_loads_no_heavy_library():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "blattwerk", "--help"], capture_output=True, text=True
    )
    assert "generate" in run.stdout
    assert works("--version", cwd=None) == f"blattwerk {version('blattwerk')}\n"
    assert not {line.split()[-1] for line in run.stderr.splitlines()} & {
        "sympy",
        "numpy",
        "jinja2",
        "rich",
        "flask",
    }


def test_grading_needs_nothing_that_only_unix_has(tmp_path):
    school = School(tmp_path, LECTURE)
    school.generate()
    school.hand_in(school.notebook(q1_variance="8/3", q1_mean_prediction="np.mean(predictions)"))
    # The standard library and filelock have chosen their own system's parts by the time the others vanish.
    script = """if True:
        import asyncio, ctypes, multiprocessing, subprocess, sys, uuid, zoneinfo
        import click, filelock, numpy, sympy
        sys.modules.update(dict.fromkeys(["resource", "fcntl", "pwd", "grp", "landlockpy", "seccompy"]))
        sys.platform = "darwin"
        from blattwerk.commands.app import main
        main()"""
    run = subprocess.run(
        [sys.executable, "-c", script, "grade", "b", "inbox"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "--unisolated" in run.stdout, run.stderr
    parts = json.loads((tmp_path / "results" / "b" / "results.json").read_bytes())["students"]["s1"]["parts"]
    assert (parts["q1_variance"]["verdict"], parts["q1_mean_prediction"]["verdict"]) == ("correct", "review")
    assert "1 graded" in works("grade", "b", "--unisolated", cwd=tmp_path).splitlines()[-2]


@pytest.mark.parametrize("arguments", [["grades"], ["export", "handout", "b"]])
def test_current_results_are_exported_without_loading_sympy(tmp_path, arguments):
    school = School(tmp_path)
    school.generate()
    school.hand_in(school.notebook())
    works("grade", "b", "inbox", cwd=school.root)
    command = [sys.executable, "-X", "importtime", "-m", "blattwerk", *arguments]
    imports = subprocess.run(command, cwd=school.root, capture_output=True, text=True, check=True).stderr
    assert "msgspec" in imports and "sympy" not in imports
