"""The term's rules from the hand-in to the table: pages, results and exports must agree."""

import re
from functools import partial
from random import Random

import pytest
from school import LECTURE, blattwerk
from source_notebooks import WRITING, NotebookSchool
from term_course import RIGHT, ROSTER, TermCourse, sheet
from visitors import DUE, Visitor, configure, links, words

from blattwerk.commands.exports import course_exports
from blattwerk.errors import BlattwerkError
from blattwerk.files import dates
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.events import Excused, Extension, record_events
from blattwerk.grader.grading.current import current
from blattwerk.portal.app import application
from blattwerk.portal.site import Site

pytestmark = pytest.mark.slow

LATE = "[late]\nper_day = 0.25"
ONE = {"q1_mean_prediction": "4"}


@pytest.fixture
def course(tmp_path, monkeypatch, in_process):
    return partial(TermCourse, tmp_path, monkeypatch)


def start(term, who="s1"):
    return words(term.visit(who).get("/sheets/"))


def cells(term, *names, **options):
    return {id: tuple(row[name] for name in names) for id, row in term.table(**options).items()}


def test_the_start_page_shows_points_total_need_and_whom_to_ask(course):
    rules = 'contact = "Prof. Invented"\n[groups]\nA = ["Anna <anna@example.org>"]'
    term = course(rules, a=sheet(10), b=sheet(20))
    term.send("s1", "a")
    term.send("s1", "b")
    term.settle()
    term.at("01-11")
    said = start(term)
    assert "4 of 6 points so far (66.6 %)" in said and "at least 2 points (it takes 50 %, which is 6)" in said
    assert "Your tutorial group: A . With questions, turn to Anna ( anna@example.org )" in said
    assert "turn to Prof. Invented" in start(term, "s3") and "0 of 6 points" in start(term, "s3")
    term.at("01-21")
    assert "8 of 12 points so far" in start(term) and "you meet the conditions" in start(term)
    assert "are not enough" in start(term, "s2")


def test_the_start_page_tells_nothing_of_a_mark_while_the_sheet_is_open(course):
    term = course("drop_lowest = 1\nmin_sheets = 1\nmin_sheet_share = 0.5", a=sheet(10), b=sheet(20))
    term.send("s1", "a")
    term.send("s2", "a", {"q1_mean_prediction": "77"})
    term.settle()
    assert start(term).replace("Invented One", "Invented Two") == start(term, "s2")


def test_nobody_fails_while_a_sheet_is_open_ungraded_or_planned(course):
    term = course("", a=sheet(10), b=sheet(20))
    term.send("s1", "a", ONE)
    term.at("01-11")
    assert cells(term, "max_points", "result", "reason")["s1"] == (6, "open", "can still hand in: b")
    assert cells(term, "result", so_far=True)["s1"] == ("failed",)
    term.at("01-21")
    assert cells(term, "result", "reason")["s1"] == ("open", "not graded yet: b")
    term.at("01-20")
    term.send("s2", "b")
    term.at("01-21")
    assert cells(term, "result", "reason")["s1"] == ("failed", "too few points: 1, needs 6")
    term.put("c", f"due = 2040-02-01\n{LECTURE}points = 20")
    assert cells(term, "result")["s1"] == ("open",) and "at least 15 points" in start(term)
    term.put("c", 'due = 2040-02-01\n[[exercise]]\nuse = "not_written_yet"')
    assert "at least 5 points" in start(term) and cells(term, "result")["s1"] == ("open",)
    (term.root / "sheets/c.toml").unlink()
    term.rules("sheet_count = 3")
    assert cells(term, "result")["s1"] == ("open",) and "More sheets will follow" in start(term)


def test_excuses_and_exams_stay_out_of_the_sum(course):
    term = course("", a=sheet(10, 'excused = ["s1", "s2"]'), b=sheet(10), e=sheet(10, "exam = true"))
    for name in "abe":
        term.send("s1", name, ONE if name == "a" else RIGHT)
    term.at("01-11")
    record_events(term.root, "a", Excused(time=dates.now(), by="ta", students=("s2",), is_excused=False))
    record_events(term.root, "b", Excused(time=dates.now(), by="ta", students=("s3",)))
    assert cells(term, "points", "max_points", "excused", "e", "group") == {
        "s1": (4, 6, "a", 4, "A"),
        "s2": (0, 12, None, None, "A"),
        "s3": (0, 6, "b", None, "B"),
    }
    assert [(row["status"], row["group"]) for row in term.csv("results/b/grades.csv").values()] == [
        ("graded", "A"),
        ("missing", "A"),
        ("excused", "B"),
    ]
    opened = Course(term.root)
    course_exports(opened).handout(opened.sheet("b"), None, "")
    assert [row["status"] for row in term.csv("exports/b/handout.csv").values()][::2] == ["graded", "excused"]
    assert [term.csv(f"exports/{name}.csv")["s3"]["group"] for name in ("links", "b/handout")] == ["B", "B"]
    assert "4 of 6 points so far" in start(term) and "does not count for you" in start(term)


def test_a_late_enrolment_needs_no_sheet_to_be_excused_from_it(course):
    term = course("", a=sheet(10), b=sheet(20))
    term.send("s1", "a")
    term.write("roster.csv", ROSTER + "s4,Invented Four,B,\n")
    term.at("01-11")
    assert cells(term, "max_points")["s4"] == (6,)
    term.put("a", sheet(10, 'excused = ["s4"]'))
    assert cells(term, "max_points", "result")["s4"] == (0, "open")
    term.put("a", sheet(10, 'excused = ["s44"]'))
    with pytest.raises(BlattwerkError, match="excuses 's44', who is not in the roster"):
        term.table()


def test_late_days_are_spent_in_order_and_every_page_and_result_agrees(course):
    term = course("late_days = 3", z=sheet(5, "", LATE), a=sheet(15, "teams = true", LATE))
    term.at("01-07")
    assert "Handing in now uses late days: 2" in words(term.visit("s1").open("/sheets/z"))
    assert "costs no points. Late days used: 2" in words(term.send("s1", "z"))
    term.settle()
    term.at("01-17")
    assert "costs 25 % of the points earned (days started: 2). Late days used: 1" in words(
        term.send("s3", "a")
    )
    term.send("s2", "a")
    term.at("02-01")
    term.settle()
    assert cells(term, "z", "a", "late_days") == {"s1": (4, 3, 3), "s2": (None, 4, 2), "s3": (None, 3, 1)}
    assert "Points deducted: 1. Late days used: 1." in words(term.visit("s3").get("/sheets/a/feedback"))
    assert "Late days left: 2 of 3" in start(term, "s3")

    # An extension gives the days back, and the later sheet follows by itself.
    term.put("z", sheet(5, "", f"{LATE}\n[extensions]\ns1 = 2040-01-06"))
    term.settle()
    assert term.csv("results/a/grades.csv")["s3"]["points"] == "4"
    # So it does for an export, with no server running.
    term.put("z", sheet(5, "", LATE))
    opened = Course(term.root)
    assert current(opened, opened.sheet("a"))[0].results.students["s3"].points == 3
    term.put("z", sheet(5, 'excused = ["s1"]', LATE))
    assert cells(term, "a", "late_days")["s1"] == (4, 2)


def test_an_earlier_sheet_takes_no_late_day_that_a_receipt_has_counted_as_free(course):
    term = course("late_days = 3", a=sheet(5, "", LATE), b=sheet(6, "", LATE))
    term.at("01-08")
    assert "costs no points. Late days used: 2" in words(term.send("s1", "b"))
    assert "costs 50 % of the points earned (days started: 3). Late days used: 1" in words(
        term.send("s1", "a")
    )
    term.at("02-01")
    assert cells(term, "a", "b", "late_days")["s1"] == (2, 4, 3)
    term.put("b", sheet(6, "", f"{LATE}\n[extensions]\ns1 = 2040-01-07"))
    assert cells(term, "a", "b", "late_days")["s1"] == (3, 4, 3)


def test_a_later_sheet_takes_no_late_day_of_a_hand_in_that_is_not_marked_yet(course):
    term = course("late_days = 3", a=sheet(5, "", LATE), b=sheet(6, "", LATE))
    term.at("01-08")
    assert "uses late days: 2" in words((left_open := Visitor(term.app, term.links["s1"])).open())
    assert "costs no points. Late days used: 3" in words(term.send("s1", "a"))
    assert "costs more than the page said" in words(left_open.post("/sheets/b", action="hand-in", **RIGHT))
    assert "costs 50 % of the points earned (days started: 2)" in words(term.send("s1", "b"))
    term.at("02-01")
    assert cells(term, "a", "b", "late_days")["s1"] == (4, 2, 3)


@pytest.mark.parametrize(("first", "second"), ["ab", "ba"])
def test_late_days_come_back_when_staff_let_the_punctual_file_count(course, first, second):
    term = course("late_days = 2", a=sheet(5, "", LATE), b=sheet(5, "", LATE))
    term.send("s1", first, ONE)
    term.at("01-07")
    term.send("s1", first)
    term.send("s1", second)
    assert cells(term, first, second, "late_days")["s1"] == (4, 2, 2)
    punctual = min(path.name for path in term.root.glob(f"submissions/{first}/site/s1/*.ipynb"))
    term.write(f"overrides/{first}.owners.csv", f"file,student\n{punctual},s1\n")
    assert cells(term, first, second, "late_days")["s1"] == (1, 4, 2)


@pytest.mark.parametrize("seed", range(3))
def test_no_order_of_late_hand_ins_overdraws_the_budget_or_undoes_a_receipt(course, seed):
    random, dues, teams = Random(seed), {"a": 5, "b": 6, "c": 6}, {"s1": ("s1", "s3"), "s3": ("s1", "s3")}
    sheets = {name: sheet(day, "teams = true" * (name == "b"), LATE) for name, day in dues.items()}
    term, receipts = course("late_days = 3", **sheets), {}
    for number, day in enumerate(sorted(random.choices(range(5, 12), k=14)), 1):
        term.at(f"01-{day:02}", f"12:{number:02}")
        who, name = random.choice(["s1", "s2", "s3"]), random.choice("abc")
        receipt = term.send(who, name, RIGHT | {"q1_variance": f"{8 * number}/{3 * number}"})
        if receipt.status_code == 200:
            cost = re.search(r"costs (\d+) %", words(receipt))
            for id in teams.get(who, [who]) if name == "b" else [who]:
                receipts[id, name] = 4 - (int(cost[1]) / 25 if cost else 0), max(0, day - dues[name])
        random.choice([term.settle, term.table, dict, dict])()
    term.at("02-01")
    for id, row in term.table().items():
        own = {name: receipts[id, name] for name in dues if (id, name) in receipts}
        assert {name: row[name] for name in own} == {name: points for name, (points, _) in own.items()}
        assert row["late_days"] == sum(days - (4 - points) for points, days in own.values()) <= 3


def test_whoever_types_late_is_told_that_the_draft_will_spend_late_days_unless_it_is_emptied(course):
    term = course("late_days = 2", b=sheet(5, "", "[late]"))
    term.at("01-06")
    for who in ("s1", "s2"):
        term.visit(who).open()
        said = words(term.visit(who).save(**ONE))
        assert "before 2040-01-08, 00:00, it counts as a late hand-in" in said
    term.visit("s2").type(q1_mean_prediction="")
    term.at("01-08")
    assert cells(term, "b", "late_days") == {"s1": (1, 1), "s2": (None, 0), "s3": (None, 0)}


def test_late_days_keep_a_sheet_open_and_its_solutions_back(course):
    term = course("late_days = 2", a=sheet(5, "", "[late]"))
    term.at("01-07", "23:59")
    assert "Late days used: 2" in words(term.send("s1", "a"))
    assert term.site.records.assignment(term.site.records.course, "a").records.rules.solutions_wait(
        dates.now()
    )
    term.at("01-08", "00:00")
    term.send("s2", "a")
    assert cells(term, "a", "late_days") == {"s1": (4, 2), "s2": (None, 0), "s3": (None, 0)}


def test_a_groups_extension_stays_with_who_was_in_it(course):
    term = course("", a=sheet(5, "", f'{LATE}\n[group_extensions]\n"gruppe a" = 2040-01-07'))
    term.at("01-07")
    for who in ("s1", "s2", "s3"):
        term.send(who, "a")
    assert cells(term, "a") == {"s1": (4,), "s2": (4,), "s3": (2,)}
    term.write("roster.csv", ROSTER.replace("One,A", "One,B"))
    assert cells(term, "a", "group")["s1"] == (4, "B")

    def extend(day, **fields):
        until = day and dates.now().replace(day=day)
        record_events(
            term.root, "a", Extension(time=dates.now(), by="ta", students=("s3",), until=until, **fields)
        )
        return cells(term, "a")["s3"]

    assert [extend(6, reason="own"), extend(8, group="B"), extend(None, group="b")] == [(3,), (4,), (3,)]
    term.put("a", sheet(5, "", "[group_extensions]\nC = 2040-01-07"))
    with pytest.raises(BlattwerkError, match="Its groups are: A, B"):
        term.table()


def test_a_void_part_leaves_the_maximum_and_keeps_its_points_with_follow_through_and_lateness(course):
    term = course("", a=sheet(5, "", LATE))
    term.send("s1", "a")
    term.send("s2", "a", RIGHT | {"q1_variance": "4", "q1_mse": "5"})
    term.at("01-06")
    term.send("s3", "a")
    term.at("02-01")
    before = cells(term, "points")
    assert before == {"s1": (4,), "s2": (3,), "s3": (3,)}
    term.put("a", sheet(5, "", LATE, 'void = ["variance"]'))
    assert cells(term, "points", "max_points") == {id: (*points, 4) for id, points in before.items()}
    said = words(term.visit("s2").get("/sheets/a/feedback"))
    assert "3 of 4" in said and "Void: 1 c)." in said and "Bonus" not in said
    term.put("a", sheet(5, "", LATE, "void = true"))
    assert cells(term, "points", "max_points", "percent")["s1"] == (4, 0, None)
    assert "4 of 0" in start(term)
    term.put("a", sheet(5, "", LATE, 'void = ["varianz"]'))
    with pytest.raises(BlattwerkError, match=r"no part of 'three_datasets'\. Its parts are: .*variance"):
        term.table()


def test_a_void_member_of_a_pool_lowers_only_the_maximum_of_those_who_drew_it(course):
    pool = '[[exercise]]\npool = [{{ use = "bagging"{} }}, "knn_formula"]\npoints = 5\n'
    bonus = '[[exercise]]\nuse = "knn_bias_variance"\nbonus = true\nvoid = true\n'
    term = course("", a=sheet(5, entry=pool.format("") + bonus))
    drawn = term.site.records.assignment(term.site.records.course, "a").issued.students
    expected = {id: (6 if "bagging" in drawn[id] else 11,) for id in drawn}
    assert len(set(expected.values())) == 2
    term.put("a", sheet(5, entry=pool.format(", void = true") + bonus))
    planned = term.site.term.table(dates.now()).standings
    assert {id: (each.scores["a"].out_of,) for id, each in planned.items()} == expected
    term.send("s1", "a")
    assert cells(term, "max_points") == expected


def test_the_command_names_the_rule_that_is_not_met(course):
    rules = "[categories.code]\ntitle = 'Programming'\nmin_sheets = 1\nmin_sheet_share = 0.5\n"
    undated = {
        "a": f"opens = 2020-01-01\n{LECTURE}",
        "b": f'opens = 2020-01-01\ncategory = "code"\n{LECTURE}',
    }
    term = course(f"pass_share = 0.4\n{rules}", **undated)
    term.send("s1", "a")
    term.send("s1", "b", ONE)
    assert "0 failed, 3 open" in blattwerk("grades", cwd=term.root).stdout
    assert "3 failed" in blattwerk("grades", "--so-far", cwd=term.root).stdout
    row = term.csv("results/grades.csv")["s1"]
    assert row["reason"] == "Programming: too few sheets with at least 50 %: 0, needs 1"
    assert (row["points"], row["code_points"], row["code_max_points"]) == ("5", "1", "6")


@pytest.mark.usefixtures("isolation")
def test_a_source_notebooks_cell_can_be_void_and_objected_to(tmp_path, in_process, clock):
    school = NotebookSchool(tmp_path, DUE, q=WRITING)
    configure(school, "objection_days = 7\n")
    school.generate()
    site, link = Site(tmp_path), links(school)["s1"]
    parts = {name: part["points"] for name, part in school.parts("s1").items()}
    school.write("sheets/b.toml", (tmp_path / "sheets/b.toml").read_text() + f"\nvoid = {[*parts][:1]}\n")
    most = sum([*parts.values()][1:])
    assert site.term.table(dates.now()).standings["s1"].worst.out_of == most > 0
    school.write("overrides/b.csv", "student,variable,points\n" + "".join(f"s1,{v},0\n" for v in parts))
    assert school.grade().results.students["s1"].max_points == most
    clock("2040-01-16 12:00")
    visitor = Visitor(application(site), link)
    sent = visitor.post("/sheets/b/objections", variable=[*parts][-1], points="0", text="Look again")
    assert "Look again The objection has arrived" in words(sent) and "Void: 1 a)" in words(sent)
