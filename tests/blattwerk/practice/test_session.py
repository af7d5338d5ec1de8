import nbformat
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell
from school import School, blattwerk, tree

from blattwerk.practice.notebook import practice_notebook


def shown(cell, kind):
    return "".join(output.data.get(kind, "") for output in cell.outputs if "data" in output)


@pytest.mark.slow
def test_answers_are_marked_at_once_and_solutions_and_new_numbers_come_on_request():
    data = practice_notebook(["three_datasets", "knn_formula", "simulation"], "de")
    notebook = nbformat.reads(data.decode(), as_version=4)
    nbformat.validate(notebook)
    first_statement = shown(notebook.cells[2], "text/markdown")
    sources = [
        "q1_variance = np.var(predictions, ddof=1)",
        "q1_mean_prediction = 0,5",
        "q1_bias2 = (q1_mean_prediction - f0)**2",
        "q2_variance = sigma^2/k",
        "q2_weighted_variance = sigma**2 * (weight**2 + k - 1) / (weight + k - 1)**2",
        "def decompose(p, t):\n    return ((p.mean(0) - t)**2).mean(), p.var(0).mean()\n"
        "q3_decompose = decompose",
        "q1_variance = np.var(predictions)",
        "q1.solution()",
        "q1.new_numbers()",
        "q1_mse = np.mean([(p - f0)**2 for p in predictions])",
        'q1.hint("c")',
        'q1.hint("c")',
    ]
    notebook.cells += map(new_code_cell, sources)
    NotebookClient(notebook, timeout=120).execute()
    blank, added = notebook.cells[: -len(sources)], notebook.cells[-len(sources) :]
    assert not any(shown(cell, "text/html") for cell in blank if cell.cell_type == "code")
    verdicts = [shown(cell, "text/plain").partition(": ")[2] for cell in added]
    assert verdicts == [
        "Falsch, Ursache erkannt",
        "Falsch",
        "Folgerichtig",
        "Richtig",
        "Richtig",
        "Richtig",
        "Richtig",
        "",
        "",
        "Richtig",
        "",
        "",
    ]
    assert ["Hinweis 2 von 2" in shown(cell, "text/markdown") for cell in added[-2:]] == [False, True]
    assert "wie bei einer Stichprobe" in shown(added[0], "text/html")
    assert "Lösung" in shown(added[7], "text/markdown")
    assert "Lösung" not in first_statement
    assert first_statement != shown(notebook.cells[2], "text/markdown")


def test_each_question_stands_above_its_own_answer_cell():
    cells = nbformat.reads(practice_notebook(["three_datasets"], "de").decode(), as_version=4).cells
    answers = [at for at, cell in enumerate(cells) if cell.source.endswith(" = ...")]
    assert [shown(cells[at - 1], "text/markdown")[:6] for at in answers] == [f"**{x})**" for x in "abcde"]
    assert "**a)**" not in shown(cells[2], "text/markdown")


@pytest.mark.slow
def test_it_overwrites_nothing_and_never_reads_the_course_it_is_run_in(tmp_path):
    School(tmp_path).write("course.toml", "not even TOML")
    before = tree(tmp_path)
    for _ in range(2):
        assert blattwerk("practice", "knn_bias_variance", "--language", "en", cwd=tmp_path).returncode == 0
    after = tree(tmp_path)
    assert after.pop("practice.ipynb") != after.pop("practice-2.ipynb")
    assert after == before
