"""The manual's examples, run as they stand."""

import json
import re
import statistics
from pathlib import Path

import pytest
from school import THIRDS, School, blattwerk
from sklearn.metrics import precision_recall_fscore_support
from source_notebooks import NotebookSchool, answer, check, code, notebook

from blattwerk.commands.app import app
from blattwerk.generator.model.library import Library

PROJECT = Path(__file__).parents[2]
PAGES = [*sorted(PROJECT.glob("*.md")), *sorted((PROJECT / "docs").glob("*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(PROJECT).as_posix())
OTHER_PROGRAMS_OPTIONS = {"--editable"}


def blocks(page, language):
    return re.findall(
        rf"(?ms)^```{language}\n(.*?)^```", (PROJECT / "docs" / page).read_text(encoding="utf-8")
    )


@pytest.mark.slow
def test_the_tutorial_makes_a_right_exercise(tmp_path):
    (python,), (text,), (entry,) = (blocks("tutorial.md", kind) for kind in ("python", "markdown", "toml"))
    (new,), checks = (block.splitlines() for block in blocks("tutorial.md", "sh"))
    school = School(tmp_path, entry, students=20)
    assert blattwerk(*new.split()[1:], cwd=tmp_path).returncode == 0
    (tmp_path / "exercises" / "precision_recall" / "de.md").unlink()
    school.write("exercises/precision_recall/exercise.py", python)
    school.write("exercises/precision_recall/en.md", text)
    assert [blattwerk(*line.split()[1:], cwd=tmp_path).returncode for line in checks] == [0, 0]
    school.generate()
    for student, (item,) in school.key().items():
        counts = [int(item["given"][name]) for name in ("tp", "fp", "fn", "tn")]
        scores = precision_recall_fscore_support(
            [1, 0, 1, 0], [1, 1, 0, 0], average="binary", sample_weight=counts
        )
        answers = {
            part["variable"]: repr(float(score)) for part, score in zip(item["parts"], scores, strict=False)
        }
        assert school.result(school.notebook(student, **answers), student).points == 4


@pytest.mark.parametrize(("page", "points"), [("instructors.md", 6), ("course.md", 12 + 6 + 2 * 5)])
def test_the_instructors_example_sheets_work(tmp_path, page, points):
    school = School(tmp_path, students=1)
    school.write("sheets/b.toml", *blocks(page, "toml"))
    school.generate()
    assert school.result(school.notebook("s1", school.truths("s1"))).points == points


def test_the_example_of_marking_gets_its_verdicts_and_points(tmp_path):
    text = (PROJECT / "docs" / "marking.md").read_text(encoding="utf-8")
    rows = re.findall(r"(?m)^\| `(\w+)` \| (\S+) \| `(.+)` \| `(\w+)` \| (\S+) of (\S+) \|$", text)
    school = School(tmp_path, THIRDS, students=1)
    school.generate()
    parts = school.result(school.notebook(**{f"q1_{row[0]}": row[2] for row in rows})).parts
    assert rows == [
        (name[3:], part.truth, part.answer, part.verdict, f"{part.points:g}", f"{part.max_points:g}")
        for name, part in parts.items()
    ]


@pytest.mark.slow
@pytest.mark.usefixtures("isolation")
def test_the_answers_in_the_readme_get_their_marks(tmp_path):
    text = (PROJECT / "README.md").read_text(encoding="utf-8")
    rows = dict(reversed(row) for row in re.findall(r"(?m)^\| (`.*`) \| (Full|Half|A TA)", text))
    school = School(tmp_path, THIRDS, students=1)
    school.generate()
    for mark, expected in {"Full": ("correct", 2), "Half": ("mistake", 1), "A TA": ("unreadable", 0)}.items():
        for typed in re.findall(r"`(.*?)`", rows[mark]):
            part = school.result(school.notebook(q1_variance=typed)).parts["q1_variance"]
            assert (part.verdict, part.points) == expected, typed


@pytest.mark.parametrize(("time", "points"), [("00:05", 12), ("12:00", 9)])
def test_the_example_of_lateness_costs_what_it_says(tmp_path, time, points):
    school = School(tmp_path, f"{blocks('lateness.md', 'toml')[0]}{THIRDS}points = 12\n")
    school.enrol(["s1", "s007"])
    school.generate()
    school.hand_in(school.notebook("s1", school.truths("s1")))
    school.write("overrides/b.owners.csv", f"file,student,time\nwork.ipynb,,2027-01-16 {time}\n")
    assert school.grade().results.students["s1"].points == points


@pytest.mark.usefixtures("isolation")
def test_the_example_of_a_personal_nbgrader_notebook_tests_each_students_own_numbers(tmp_path):
    drawing, solved, tests = blocks("nbgrader.md", "python")
    school = NotebookSchool(tmp_path, p=notebook(code(drawing), answer("a", solved), check("t", tests)))
    school.generate()
    median = statistics.median(json.loads(school.key()["s1"][0]["given"]["data"]))
    for student in ("s1", "s2"):
        school.hand_in(school.work(student, "p", a=f"median = {median}"), f"{student}.ipynb")
    assert [each.points for each in school.grade().results.students.values()] == [1, 0]


def test_the_gallery_shows_every_exercise():
    gallery = (PROJECT / "docs" / "gallery.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"(?m)^## `(\w+)`", gallery)) == list(Library().folders)


@every_page
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"(?ms)^```.*?^```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8"))
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


@pytest.mark.parametrize("index", ["README.md", "docs/README.md"])
def test_the_index_names_every_page(index):
    linked = set(re.findall(r"(\w+\.md)[#)]", (PROJECT / index).read_text(encoding="utf-8")))
    assert {page.name for page in PAGES} - linked <= {"README.md"}


def options_below(command):
    own = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
    return own.union(["--help"], *map(options_below, getattr(command, "commands", {}).values()))


def unknown_words(source):
    """The subcommands and options that `blattwerk` lacks. A source may leave out the program's name."""
    command, words = app, source.split()
    is_named = words[0] == "blattwerk"
    is_command = words[0] in command.commands and (
        words[0] != "import" or words[1:2] == ["nbgrader"]
    )  # or Python
    if not (is_named or is_command or words[0].startswith("--")):
        return set()
    words = words[is_named:]
    while words and hasattr(command, "commands") and re.fullmatch(r"[a-z]+", words[0]):
        if words[0] not in command.commands:
            return {words[0]}
        command = command.commands[words.pop(0)]
    return {word for word in words if re.fullmatch(r"--[\w-]+", word)} - options_below(command)


def test_a_wrong_command_or_option_is_noticed():
    assert unknown_words("blattwerk export blackboard blatt1") == {"blackboard"}
    assert unknown_words("generate SHEET --print --solutions") == {"--solutions"}


@pytest.mark.slow
@every_page
def test_every_command_and_option_exists(page):
    text = page.read_text(encoding="utf-8")
    scripts = "".join(re.findall(r"(?ms)^```sh\n(.*?)^```", text))
    sources = re.split(r"\n|&&", re.sub(r"#.*", "", scripts))
    sources += re.findall(r"`([^`\n]+)`", re.sub(r"(?ms)^```.*?^```", "", text))
    unknown = set().union(*(unknown_words(source) for source in sources if source.strip()))
    assert unknown <= OTHER_PROGRAMS_OPTIONS


@pytest.mark.slow
@pytest.mark.usefixtures("isolation")
def test_the_solution_of_the_example_with_data_and_programs_earns_its_points(tmp_path):
    school = School(tmp_path, '[[exercise]]\nuse = "people"\n', students=1)
    school.write("exercises/people/exercise.py", *blocks("programs.md", "python"))
    parts = "".join(
        f"## {part}\n?\n### solution\n!\n" for part in ("correlation", "centre", "Baseline", "scatter")
    )
    school.write("exercises/people/en.md", f"# People\n{parts}")
    school.generate()
    result = school.result((tmp_path / "solutions" / "b" / "s1" / "b.ipynb").read_bytes())
    assert (result.points, result.max_points) == (4, 5)
