import json
import re

import pytest
from school import cell_of

from blattwerk.portal.staff import frame


def test_search_ignores_case_order_and_how_umlauts_are_typed(school, visitor):
    school.write("roster.csv", "id,name\ns1,Jörg Müller\ns2,Jana Müller\n")
    school.grade()
    for query in ("mueller JORG", "s1", "jö"):
        assert visitor.open("/students", query_string={"q": query}).location == "/staff/sheets/b/students/s1"
    assert visitor.get("/students?q=muller").count('class="row"') == 2


def test_long_lists_are_cut_into_pages(visitor, monkeypatch):
    monkeypatch.setattr(frame, "PAGE_SIZE", 3)
    assert [visitor.get(f"/students?page={n}").count('class="row"') for n in (1, 2, 3, 99)] == [3, 3, 1, 1]


def test_every_part_of_every_student_can_be_opened(school, visitor):
    for id, student in school.results()["students"].items():
        assert visitor.get(f"/students/{id}").count("/answers/student/") == len(student["parts"])
        assert "Compute twice" in visitor.get(f"/answers/student/q2_double?at={id}")


@pytest.mark.slow
def test_an_answer_is_shown_with_the_numbers_that_its_notebook_carries(school, visitor):
    old = school.parts("s3")["q2_double"]["truth"]
    school.generate(reissue=True)
    school.grade()
    assert f"<mn>{old}</mn>" in visitor.get("/answers/queue/q2_double?at=s3")


def test_similar_answers_are_listed_with_their_chance(school, visitor):
    answers = [
        {
            "variable": "q2_double",
            "answer": "1234",
            "own_truth": "88",
            "source_truth": "1234",
            "source_answer": "",
        }
    ]
    entry = {
        "student": "s3",
        "source": "s4",
        "variables": ["q2_double"],
        "answers": answers,
        "chance": 0.0004,
    }
    school.write("results/b/results.json", json.dumps(school.results() | {"similar": [entry]}))
    page = visitor.get("/similar")
    assert all(
        words in page
        for words in ("Invented s3", "Invented s4", "1234", "fewer than 1 in 1,000", "look into")
    )


def test_a_damaged_table_is_named_on_the_page(school, visitor):
    school.write("overrides/b.csv", "student,variable,points\ns1,q2_why,many\n")
    assert "overrides/b.csv" in visitor.open("").text


def test_search_finds_any_alphabet_and_email_addresses(school, visitor):
    rows = "s1,Łukasz Søren,l.s@example.org\ns2,Ирина Işık,al.s@example.org\n"
    school.write("roster.csv", f"id,name,email\n{rows}")
    school.grade()
    for query, id in {
        "lukasz soren": "s1",
        "L.S@example.org": "s1",
        "irina isik": "s2",
        "al.s": "s2",
    }.items():
        assert (
            visitor.open("/students", query_string={"q": query}).location == f"/staff/sheets/b/students/{id}"
        )


@pytest.mark.slow
def test_a_free_text_is_shown_with_the_statements_that_the_student_saw_and_chose(school, visitor):
    school.set('[[exercise]]\nuse = "misconceptions"\nexplain = true\n')
    school.generate()
    notebook = school.notebook("s7", q3_true_statements='"B"', q3_explanation='"A is false."')
    school.hand_in(notebook, "s7.ipynb")
    school.grade()
    page = visitor.get("/answers/student/q3_explanation?at=s7")
    first = page.partition('id="earlier"')[2].partition("</tbody>")[0]
    rows = re.findall(
        r'class="lettered"><td.*?>\((\w)\) .{20,}?</td><td>(\w*)</td><td>(\w*)</td>', first, re.S
    )
    key = school.parts("s7")["q3_true_statements"]
    assert [letter for letter, _, _ in rows] == list(key["options"])
    assert [letter for letter, chosen, _ in rows if chosen] == ["B"]
    assert [letter for letter, _, right in rows if right] == re.findall("[A-Z]", key["truth"])


@pytest.mark.slow
def test_a_plotted_figure_stands_beside_the_reference(school, visitor):
    plot = "@exercise.draw\ndef draw(rng):\n    return {'n': 1}\n"
    plot += "@exercise.plot()\ndef line(figure):\n    figure.subplots().plot([0, 1])\n"
    school.write(
        "exercises/draw/exercise.py", f"from blattwerk import Exercise\nexercise = Exercise()\n{plot}"
    )
    school.write("exercises/draw/en.md", "# Draw\nGo.\n## line\nDraw a line.\n### solution\nIt rises.\n")
    school.set('[[exercise]]\nuse = "draw"\n')
    school.generate()
    notebook = school.notebook("s7", {"q3_line": "plt.plot([0, 2])"})
    picture = {"output_type": "display_data", "data": {"image/png": "iVBORw0KGgo="}}
    cell_of(notebook, "q3_line")["outputs"] = [picture]
    school.hand_in(notebook, "s7.ipynb")
    school.grade()
    own, reference = re.findall(r"<figure>(.*?)</figure>", visitor.get("/answers/queue/q3_line?at=s7"), re.S)[
        :2
    ]
    assert "data:image/png;base64,iVBORw0KGgo=" in own
    assert "data:image/svg+xml" in reference
