"""What holds for each built-in exercise, and for a sheet that sets them all."""

from collections import Counter
from itertools import chain
from math import exp, lgamma, log

import nbformat
import pytest
from nbclient import NotebookClient

from blattwerk.authoring.samples import option_sets
from blattwerk.authoring.verify import verify
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.scaffold import new_course
from blattwerk.generator.course.templates import Templates
from blattwerk.generator.model.draw import Drawer, identity, store
from blattwerk.generator.model.library import BUILT_IN, Library
from blattwerk.generator.model.rng import Rng
from blattwerk.generator.release.generate import generate
from blattwerk.generator.release.manifest import FORMATS
from blattwerk.generator.render.formats import Renderer
from blattwerk.grader.grading.options import GradeOptions
from blattwerk.grader.grading.pipeline import grade

LIBRARY = Library(BUILT_IN)  # as if they were a course's own, which are checked as they load


@pytest.mark.slow
@pytest.mark.parametrize("name", LIBRARY.folders)
def test_it_passes_verify_in_both_languages_with_every_option(name):
    exercise, renderer = LIBRARY.load(name), Renderer(Templates())
    found = [verify(exercise, options, 3 if options else 12, renderer) for options in option_sets(exercise)]
    assert set.intersection(*(set(each.idle_mistakes) for each in found)) == set()
    assert [warning for each in found for warning in each.warnings.values()] == []
    assert list(exercise.wordings) == ["de", "en"]


@pytest.mark.slow
@pytest.mark.parametrize("name", LIBRARY.folders)
def test_it_has_a_thousand_variants(name):
    """Draw until a thousand differ, or until so few repeat that a thousand variants would not explain it."""
    drawer, seen = Drawer(LIBRARY.load(name), {}, {}), set()
    for draws in range(1, 5000):
        seen.add(identity(store(drawer.draw(Rng(draws)).variant.givens)))
        expected = draws - 1000 * (1 - 0.999**draws)
        chance = sum(
            exp(k * log(expected + 1e-9) - expected - lgamma(k + 1)) for k in range(draws - len(seen) + 1)
        )
        if len(seen) == 1000 or chance < 0.01:
            return
    pytest.fail(f"only {len(seen)} variants")


@pytest.mark.parametrize("language", ["de", "en"])
def test_a_new_courses_term_sets_each_exercise_of_the_subject_once(tmp_path, language):
    names, subjects = new_course(tmp_path, language), LIBRARY.subjects()
    uses = {name: [entry.use for entry in Course(tmp_path).sheet(name).entries] for name in names}
    assert sorted(uses.pop("kapitel")) == sorted(subjects["bias_variance"])
    assert set(uses.pop("klausur")) < set(chain(*uses.values()))
    assert uses["blatt1"] == ["three_datasets", "knn_bias_variance", "knn_formula"]
    assert sorted(chain(*uses.values())) == sorted(
        [*subjects["bias_variance"], *subjects["machine_learning"]]
    )


@pytest.mark.parametrize("language", ["de", "en"])
def test_the_term_of_mathematics_sets_each_of_its_exercises_once(tmp_path, language):
    names, subjects = new_course(tmp_path, language, subject="mathematics"), LIBRARY.subjects()
    sheets = [Course(tmp_path).sheet(name) for name in names]
    assert [sheet.name for sheet in sheets if sheet.exam] == ["klausur"]
    uses = [entry.use for sheet in sheets if not sheet.exam for entry in sheet.entries]
    folders = ["mathematics", "logic", "linear_algebra", "analysis", "probability", "engineering"]
    assert sorted(uses) == sorted(chain(*(subjects[folder] for folder in folders)))


@pytest.fixture(scope="module", params=["de", "en"])
def everything(request, tmp_path_factory):
    """A course whose sheet `all` sets every exercise."""
    new_course(root := tmp_path_factory.mktemp("all"), request.param, students=1, secret=request.param)
    entries = "".join(f'[[exercise]]\nuse = "{name}"\n' for name in LIBRARY.folders)
    (root / "sheets" / "all.toml").write_text(f'title = "All"\n{entries}')
    course = Course(root)
    generate(course, course.sheet("all"), FORMATS)
    return root


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["release", "solutions"])
def test_the_tex_compiles_and_fits_the_page(everything, pdflatex, folder):
    pdf = pdflatex(everything / folder / "all" / "s001" / "all.tex")
    assert b"Overfull \\hbox" not in pdf.with_suffix(".log").read_bytes()


@pytest.mark.slow
@pytest.mark.usefixtures("isolation")
def test_the_solution_notebook_earns_full_marks_and_every_page_fits_a_phone(everything, browser):
    solved = (everything / "solutions" / "all" / "s001" / "all.ipynb").read_bytes()
    (work := everything / "work.ipynb").write_bytes(solved)
    course = Course(everything)
    result = grade(course, course.sheet("all"), [work], GradeOptions(solutions=True)).results.students["s001"]
    missed = {name: part.verdict for name, part in result.parts.items() if part.verdict != "correct"}
    # A plot is for a person to mark, so the solution shows it as a picture and not as an answer.
    assert [name.partition("_")[2] for name in missed] == ["learning_curve"], missed
    page = browser.new_page(viewport={"width": 360, "height": 700})
    for path in ("release/all/s001/all.html", "results/all/feedback/s001.html"):
        page.goto((everything / path).as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert set(page.evaluate("[...document.images].map(image => image.naturalWidth > 0)")) == {True}
        assert page.evaluate("document.fonts.ready.then(fonts => [...fonts].map(font => font.status))") == [
            "loaded"
        ]
        figures = sum(page.evaluate("[...document.images].map(image => image.src.length)"))
        assert (everything / path).stat().st_size - figures < 20_000 * len(LIBRARY.folders)


@pytest.mark.slow
@pytest.mark.parametrize("everything", ["de"], indirect=True)
def test_the_notebook_runs_when_blank(everything):
    notebook = nbformat.read(everything / "release" / "all" / "s001" / "all.ipynb", as_version=4)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": everything}}).execute()
    tests = [cell for cell in notebook.cells if cell.metadata.get("nbgrader", {}).get("grade")]
    assert tests
    assert {output.name for cell in tests for output in cell.outputs} == {"stdout"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "answer", "count"),
    [
        ("knn_bias_variance", lambda values: values["best_k"], 5),
        ("simulation", lambda values: values["degrees"].index(values["best_degree"]), 4),
        ("knn_formula", lambda values: values["weighted_variance"], 12),
        ("derivation", lambda values: values["cross2"], 30),
        ("derivation", lambda values: values["assumption2"], 5),
    ],
)
def test_no_answer_is_a_good_guess(variants, name, answer, count):
    found = Counter(answer(variant.values) for variant in variants(name, 100))
    assert len(found) >= count
    assert max(found.values()) <= 35
