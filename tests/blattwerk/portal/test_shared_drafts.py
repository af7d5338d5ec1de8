"""One draft, changed by team mates, by two devices and by an uploaded notebook."""

import json
import re

import pytest
from every_kind import install, items
from school import LECTURE, insert, new_cell
from visitors import DUE, Visitor, links, previews_of, words

from blattwerk.files import dates
from blattwerk.grader.intake.hand_ins import store


def answers(school, student="s1"):
    parts = school.grade().results.students[student].parts
    return {variable: part.answer for variable, part in parts.items() if part.answer}


def choices(page):
    return re.findall(r'name="choose" value="([^"]*)"', page.text)


def test_text_from_an_old_page_becomes_a_rival_and_is_handed_in_only_when_chosen(school, app, clock):
    phone, laptop = (Visitor(app, links(school)["s1"]) for _ in range(2))
    phone.open(), laptop.open()
    laptop.save(q1_variance="8/3")
    clock("2020-06-01T00:00")
    assert "another version, which is not handed in: 1 c)" in words(phone.post("/sheets/b", q1_variance="8"))
    assert answers(school) == {"q1_variance": "8/3"}
    keep, take = choices(laptop.open())
    assert not choices(laptop.post("/sheets/b", choose=take))
    assert "Changes saved, but not handed in" in words(phone.post("/sheets/b", choose=keep, q1_variance=""))
    phone.hand_in()
    assert answers(school) == {"q1_variance": "8"}
    assert "All in this page is handed in" in words(phone.open())


def test_a_change_that_is_taken_back_leaves_nothing_to_hand_in(visit):
    (student := visit("s1")).hand_in(q1_variance="1")
    assert student.type(q1_variance="2").json["state"] == "Changes saved, but not handed in."
    assert student.type(q1_variance="1 ").json["state"] == "All in this page is handed in."


def test_a_student_who_changes_teams_works_on_the_new_teams_draft_and_numbers(school, visit):
    school.set(f'{DUE}teams = true\n[[exercise]]\nuse = "three_datasets"\nid = "own"\n')
    school.write("roster.csv", "id,name,team\ns1,Ann,A\ns2,Ben,A\ns3,Cem,B\n")
    school.generate()
    truths = {who: school.parts(who)["q2_variance"]["truth"] for who in ("s2", "s3")}
    assert truths["s2"] != truths["s3"]
    for who in ("s3", "s2"):
        visit(who).open()
        visit(who).save(q2_variance=truths[who])
    school.write("roster.csv", "id,name,team\ns1,Ann,A\ns2,Ben,B\ns3,Cem,B\n")
    school.generate()
    visit("s1").hand_in(), visit("s2").hand_in()
    results = school.grade().results.students
    assert [results[who].parts["q2_variance"].verdict for who in ("s1", "s2", "s3")] == ["correct"] * 3


def test_the_page_shows_an_upload_and_only_the_changed_part_changes(school, visit, isolation):
    notebook = school.notebook(q1_mean_prediction="4", q1_bias2="2", q1_variance="helper(predictions)")
    (student := visit("s1")).upload(insert(notebook, "q1_variance", new_cell("helper = np.var")))
    assert "The uploaded notebook has: helper(predictions)" in words(student.open())
    assert (student.form["q1_bias2"], student.form["q1_variance"]) == (["2"], [""])
    student.type(q1_variance="7"), student.type(q1_variance="")
    student.hand_in(q1_bias2="1")
    parts = school.grade().results.students["s1"].parts
    assert [part.verdict for part in parts.values()] == ["correct"] * 3 + ["blank"] * 2


def test_an_unreadable_answer_of_an_upload_can_be_mended_in_its_field(school, visit):
    (student := visit("s1")).upload(school.notebook(q1_variance='"8/3 oder 3"'))
    assert "Cannot be read" in words(student.open())
    assert student.form["q1_variance"] == ["8/3 oder 3"]


def test_an_upload_drops_nothing_that_was_typed_before(school, visit):
    (student := visit("s1")).open()
    student.save(q1_bias2="1", q1_variance="4711")
    assert "only a draft" in words(student.upload(school.notebook(q1_variance="8/3")))
    assert answers(school) == {"q1_variance": "8/3"}
    assert "Entered independently: 4711" in words(student.open())
    student.hand_in()
    assert answers(school) == {"q1_bias2": "1", "q1_variance": "8/3"}


def test_a_page_from_before_an_upload_overwrites_no_answer_that_it_never_showed(school, visit):
    (student := visit("s1")).open()
    student.upload(school.notebook(q1_variance="np.var(predictions)"))
    assert len(choices(student.save(q1_variance="1"))) == 2


@pytest.mark.parametrize("is_opened", [True, False])
def test_an_upload_to_0_2_0_is_kept_when_the_draft_is_handed_in(school, visit, clock, is_opened):
    data = json.dumps(school.notebook(q1_variance="8/3")).encode()
    store(school.root, "b", "s1", dates.now(), "upload", data)
    if is_opened:
        visit("s1").hand_in(q1_bias2="1")
    else:
        entry = {"values": ["1"], "text": "1", "stamps": "", "time": dates.now().isoformat(), "student": "s1"}
        school.write("site/drafts/b/s1.jsonl", json.dumps({"format": 1, "entries": {"q1_bias2": entry}}))
        clock("2040-01-16T08:00")
        visit("staff").open("/staff/sheets/b/students/s1")
        visit("staff").post("/staff/sheets/b/students/s1/draft")
    assert answers(school) == {"q1_bias2": "1", "q1_variance": "8/3"}


def test_after_a_reissue_an_upload_is_corrected_on_its_own_numbers(school, visit):
    (student := visit("s1")).upload(school.notebook(q1_bias2="1"))
    before = student.open().text
    school.set(DUE + LECTURE.replace("[2, 4, 6]", "[1, 2, 9]"))
    school.generate(reissue=True)
    assert re.findall(r"<mn>\d+", student.open().text) == re.findall(r"<mn>\d+", before)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["matrix", "vector", "table", "order", "choice", "set", "working"])
def test_uploaded_answers_fill_the_fields_of_every_widget(school, visit, name):
    install(school, [name])
    (item,), student = items(school), visit("s1")
    student.upload(school.notebook(cells={item.variables[p.name]: item.filled(p) for p in item.parts}))
    assert words(student.open()).count("Read as") == len(item.parts)


def test_a_missing_colon_is_named_in_the_page_and_on_the_receipt(school, visit):
    install(school, ["code"])
    (item,), student = items(school), visit("s1")
    part = item.parts[0]
    broken = {item.variables[part.name]: f"def {part.name}(values)\n    return 1"}
    student.open()
    assert "line 1 (expected" in next(iter(previews_of(student.type(**broken)).values()))
    assert re.search(r"look again at: 1 a\).*line 1 \(expected", words(student.hand_in()))


def test_a_page_says_why_there_is_no_mark_and_shows_solutions_to_who_missed_the_sheet(school, visit, clock):
    visit("s1").hand_in(q1_variance="8/3 oder 3")
    clock("2040-01-16T08:00")
    assert "no mark yet: marking is not finished" in words(visit("s1").open())
    school.grade(solutions=True)
    assert "no mark yet: a person has to check" in words(visit("s1").open())
    assert "See the solutions" in words(visit("s2").open())
