"""A TA starts with their own groups."""

import re

import pytest
from visitors import configure

pytestmark = pytest.mark.slow


@pytest.fixture
def ta(school, assistant):
    """Ada has s1 and s3 of group A, and Ben has the others."""
    configure(school, 'staff = ["Lecturer"]\n[groups]\nA = "Ada"\nB = "Ben"\n')
    rows = "".join(f"s{n},Invented s{n},{'A' if n in (1, 3) else 'B'}\n" for n in range(1, 8))
    school.write("roster.csv", f"id,name,group\n{rows}")
    school.grade(solutions=True, early=True)
    return assistant("Ada")


def listed(page):
    return re.findall(r'class="row" href="[^"]*/students/(\w+)', page)


def test_lists_and_the_report_start_with_the_own_groups_and_show_others_on_request(ta, assistant):
    for address in ("/students", "/staff/students"):
        assert listed(ta.get(address)) == ["s1", "s3"]
        assert len(listed(ta.get(f"{address}?group=B"))) == 5
        assert (
            len(listed(ta.get(f"{address}?group=*"))) == len(listed(assistant("Lecturer").get(address))) == 7
        )
    assert "Students: 2 " in ta.words("/report")
    assert "Students: 7 " in ta.words("/report?group=*")
    assert "broken.ipynb" not in ta.get("/files") and "broken.ipynb" in ta.get("/files?group=B")
    assert ta.open("/students?q=s2").location.endswith("/students/s2")


def test_a_decision_for_equal_answers_reaches_only_the_groups_that_are_shown(school, ta):
    ta.form("/answers/queue/q1_variance?at=s1")(points="1")
    assert school.points() == {("s1", "q1_variance"): "1"}
    sent = ta.form("/answers/queue/q1_variance?at=s2&group=B")(points="0")
    assert "group=B" in sent.location


def test_a_ta_who_is_done_is_not_told_that_everything_is_settled(school, ta):
    while "/answers/" in (address := ta.open("/next").location):
        ta.form(address)(points="0")
    assert {student for student, _ in school.points()} == {"s1", "s3"}
    school.caught_up()
    while ta.app.extensions["staff"].site.grader.step():
        pass
    assert "Nothing waits in these groups. Other groups have open work." in ta.words("")


def test_a_group_is_extended_and_taken_back_without_touching_a_personal_extension(school, ta):
    def deadlines():
        rules = ta.records.sheet_records.rules
        return [rules.deadline((id,)).due.day for id in ("s1", "s2", "s3")]

    send = ta.form("/extensions")
    send(action="extend", student="s3", until="20.01.2999")
    send(action="extend", tutorial="A", until="18.01.2999", reason="Room closed")
    assert deadlines() == [18, 15, 20]
    assert re.search(r"Group: A 2999-01-18, 23:59 Ada , \S+ \S+ Room closed", ta.words("/extensions"))
    send(action="take_back", tutorial="A")
    assert deadlines() == [15, 15, 20]
