import random
from fractions import Fraction

import pytest
from exam_hall import EXAM, Hall
from PIL import Image, ImageDraw
from scanner import saved
from school import THIRDS, tree

from blattwerk.commands.grade_summary import summarise
from blattwerk.demo.exam import scanned
from blattwerk.files import dates
from blattwerk.generator.course.events import BoxRead, PageMissing, PagePlaced, PaperGiven, ShowExams
from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.record import require_issued
from blattwerk.grader.exam.pictures import page_picture
from blattwerk.grader.intake import folders

pytestmark = pytest.mark.slow


def states(results):
    return {id: student.status for id, student in results.students.items()}


def kinds(hall):
    return sorted(problem.kind for problem in hall.records().papers.problems)


def test_shuffled_pages_find_their_papers_and_nothing_counts_until_a_person_has_seen_it(hall):
    pages = hall.pages("s1") + hall.pages("s2")
    random.Random(1).shuffle(pages)
    hall.write("inbox/a.tif", saved([page.rotate(90, expand=True) for page in pages[:2]], "TIFF"))
    hall.write("inbox/b.png", saved(pages[2:3], "PNG"))
    results = hall.scan(pages[3:])
    assert (states(results), results.problems) == ({"s1": "review", "s2": "review"}, [])
    assert {part.verdict for part in results.students["s1"].parts.values()} == {"review"}
    results = hall.read("s1", hall.right("s1"))
    assert states(results) == {"s1": "graded", "s2": "review"}
    assert results.students["s1"].points == results.students["s1"].max_points == 6
    assert "cover" in hall.decide(PaperGiven, paper=hall.codes["s1"], to=None).students["s1"].reason


def test_a_paper_gets_the_marks_of_a_notebook_with_the_same_answers(tmp_path):
    hall = Hall(tmp_path, THIRDS, students=1)
    answers = {
        "q1_mean_prediction": "13/3",
        "q1_bias2": "4/9",
        "q1_variance": "19/3",
        "q1_mse": "",
        "q1_expected_error": "79/9",
    }
    typed = hall.result(hall.notebook(**{name: repr(text) for name, text in answers.items()})).parts
    hall.scan(hall.pages("s1"))
    on_paper = hall.read("s1", answers).students["s1"].parts
    assert on_paper == typed
    assert [part.verdict for part in on_paper.values()] == [
        "correct",
        "correct",
        "mistake",
        "blank",
        "follow_through",
    ]


def test_a_result_that_was_picked_by_a_key_may_have_been_carried_on_rounded(tmp_path):
    hall = Hall(tmp_path, THIRDS, students=1)
    hall.scan(hall.pages("s1"))
    answers = hall.right("s1") | {"q1_bias2": "0,45"}  # (5 - 4,33)²
    assert hall.read("s1", answers).students["s1"].parts["q1_bias2"].verdict != "correct"
    box = {"paper": hall.codes["s1"], "variable": "q1_mean_prediction"}
    pictures = hall.paper("s1").pictures_of(box["variable"])
    results = hall.decide(BoxRead, **box, text="13/3", pictures=pictures, is_picked=True)
    assert results.students["s1"].parts["q1_bias2"].verdict == "correct"


OFF_BY_ONE = """
from blattwerk import Exercise, Rational

exercise = Exercise()

@exercise.draw
def draw(rng):
    return {"size": 300}

@exercise.number()
def share():
    return Rational(1, 3)

@exercise.number()
def count(share, size):
    return share * size

count.mistakes(one_short=lambda count: count - 1)
"""


def test_a_mistake_that_an_unseen_rounding_gives_too_goes_to_a_person(tmp_path):
    folder = tmp_path / "exercises" / "thirds"
    folder.mkdir(parents=True)
    (folder / "exercise.py").write_text(OFF_BY_ONE)
    (folder / "de.md").write_text(
        "# Drittel\n<<size>>\n## share\nAnteil?\n## count\nAnzahl?\n### one_short\nEins fehlt.\n"
    )
    hall = Hall(tmp_path, 'exam = true\n[[exercise]]\nuse = "thirds"\n', students=1)
    hall.scan(hall.pages("s1"))

    def verdict(results):
        return results.students["s1"].parts["q1_count"].verdict

    assert verdict(hall.read("s1", {"q1_share": "1/3", "q1_count": "99"})) == "mistake"
    box = {"paper": hall.codes["s1"], "variable": "q1_share"}
    pictures = hall.paper("s1").pictures_of("q1_share")
    assert verdict(hall.decide(BoxRead, **box, text="1/3", pictures=pictures, is_picked=True)) == "review"
    assert verdict(hall.read("s1", {"q1_share": "0,33", "q1_count": "99"})) == "correct"


def test_grade_prints_the_pages_that_are_nobodys(hall, capsys):
    hall.write("inbox/a.pdf", scanned([*hall.pages("R1"), Image.new("L", (1240, 1754), 255)], ""))
    summarise(hall.grade())
    said = capsys.readouterr().out
    assert "Nobody is known to have written on R1" in said and "looks blank" in said


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_page_that_cannot_be_flattened_is_still_shown_upright(hall, turn):
    page = hall.pages("s1")[0]
    ImageDraw.Draw(page).rectangle((0, 1500, *page.size), 0)
    hall.write("inbox/a.png", saved([page.rotate(turn, expand=True)], "PNG"))
    hall.grade()
    (stored,) = hall.paper("s1").pages
    shown = page_picture(hall.root, "b", stored)
    assert not stored.scan.transform
    assert [shown.getpixel((30, y)) > 128 for y in (200, 1700)] == [True, False]


def test_a_missing_page_is_named_and_waits_until_it_comes_or_counts_as_empty(hall):
    cover, second = hall.pages("s1")
    (problem,) = hall.scan([cover]).problems
    assert problem.reason == "Page 2 of paper s1 is missing."
    assert states(hall.read("s1", {}))["s1"] == "review"
    student = hall.decide(PageMissing, paper=hall.codes["s1"], page=2, is_empty=True).students["s1"]
    assert (student.status, student.points) == ("graded", 0)
    results = hall.scan([second], "found.pdf")
    assert (states(results)["s1"], results.problems) == ("review", [])


def test_a_page_scanned_again_replaces_nothing_and_the_same_file_is_nothing_new(hall):
    hall.scan(hall.pages("s1"))
    hall.read("s1", hall.right("s1"))
    hall.write("inbox/copy.pdf", (hall.root / "inbox" / "stack.pdf").read_bytes())
    assert states(hall.grade().results)["s1"] == "graded"
    results = hall.scan(hall.pages("s1")[1:], "again.pdf")
    assert "stack.pdf, page 2 and inbox/again.pdf" in results.students["s1"].reason
    old, new = hall.paper("s1").copies[2]
    assert hall.decide(PagePlaced, scan=new.id, paper="").students["s1"].points == 6
    hall.decide(PagePlaced, scan=new.id, paper=None)
    assert (
        states(hall.decide(PagePlaced, scan=old.id, paper=""))["s1"] == "review"
    )  # Nobody has seen the new one.


def test_pages_that_fit_no_paper_are_named_and_can_be_placed(hall, tmp_path):
    foreign = Hall(tmp_path / "other", THIRDS, students=1).pages("s1")[0]
    cover, smudged = hall.pages("s1")
    for top in (0, 1600):
        ImageDraw.Draw(smudged).rectangle((0, top, 1240, top + 150), 90)
    hall.write("inbox/cut.pdf", scanned([cover], "")[:300])
    results = hall.scan([cover, smudged, foreign, Image.new("L", cover.size, 255)])
    assert kinds(hall) == ["blank", "foreign", "missing", "unreadable"]
    reasons = " ".join(problem.reason for problem in results.problems)
    assert all(f"stack.pdf, page {n} " in reasons for n in (2, 3, 4))
    assert "The scan is refused. It is damaged" in reasons
    (page,) = next(each.pages for each in hall.records().papers.problems if each.kind == "unreadable")
    hall.decide(PagePlaced, scan=page.id, paper=hall.codes["s1"], page=2)
    assert hall.read("s1", hall.right("s1")).students["s1"].points == 6


def test_a_spare_or_swapped_paper_is_marked_against_its_own_numbers(hall):
    course, sheet = hall.open()
    issued = require_issued(hall.root, "b")
    (item,) = SheetLayout(course.library, sheet, issued.entries).items(issued.students["spare 1"])
    spare = {item.variables[part.name]: item.truth(part) for part in item.parts}
    assert spare != hall.right("s1") != hall.right("s2")
    assert states(hall.scan(hall.pages("s1") + hall.pages("R1"))) == {"s1": "review", "s2": "missing"}
    assert kinds(hall) == ["no_owner"]
    assert "one of several" in hall.give("R1", "s1").students["s1"].reason
    hall.give("s1", "s2")
    hall.read("R1", spare)
    results = hall.read("s1", hall.right("s1"))
    assert [(s.status, s.points, s.file) for s in results.students.values()] == [
        ("graded", 6, "paper R1"),
        ("graded", 6, "paper s1"),
    ]


def test_a_paper_that_was_printed_twice_can_be_given_to_two_people(hall):
    hall.scan(hall.pages("s1") * 2)
    for number, (_, second) in hall.paper("s1").copies.items():
        hall.decide(PagePlaced, scan=second.id, paper=hall.codes["s1"] + "+", page=number)
    results = hall.decide(PaperGiven, paper=hall.codes["s1"] + "+", to="s2")
    assert ([s.file for s in results.students.values()], results.problems) == (["paper s1", "paper s1+"], [])


def test_an_extra_sheet_holds_up_its_neighbour_and_has_the_boxes_looked_at_again(hall):
    hall.scan(hall.pages("s1") + hall.pages("Z1"))
    assert "Z1" in hall.read("s1", hall.right("s1")).students["s1"].reason
    student = hall.give("Z1", "s1").students["s1"]
    assert (student.status, student.reason, len(hall.paper("s1").attached)) == ("review", "", 2)
    assert hall.give("Z1", "").students["s1"].points == 6


def test_a_scan_is_read_after_the_numbers_and_the_layout_have_changed(hall):
    right = hall.right("s1")
    hall.set(EXAM.replace("room_mm = 0", "room_mm = 60") + "given = { f0 = 9 }")
    hall.generate(reissue=True)
    assert hall.right("s1") != right
    assert hall.scan(hall.pages("s1")).problems == []
    assert hall.read("s1", right).students["s1"].points == 6


def test_points_count_for_a_part_that_the_paper_has_and_a_reissue_dropped(tmp_path):
    sheet = EXAM.replace("three_datasets", "misconceptions")
    hall = Hall(tmp_path, sheet + "explain = true", students=1)
    hall.scan(hall.pages("s1"))
    hall.read("s1", {})
    hall.write("overrides/b.csv", "student,variable,points\ns1,q1_explanation,1.5\n")
    hall.set(sheet + "explain = false")
    hall.generate(reissue=True)
    result = hall.grade().results.students["s1"]
    assert (result.status, result.points, result.max_points) == ("graded", 1.5, 9)


def test_points_for_an_answer_that_nobody_typed_cost_no_follow_through(hall):
    hall.scan(hall.pages("s1"))
    hall.read("s1", hall.right("s1") | {"q1_bias2": "987"})
    hall.decide(BoxRead, paper=hall.codes["s1"], variable="q1_mean_prediction", text=None, pictures="")
    hall.write("overrides/b.csv", "student,variable,points\ns1,q1_mean_prediction,0.5\n")
    parts = hall.grade().results.students["s1"].parts
    assert (parts["q1_mean_prediction"].points, parts["q1_bias2"].verdict) == (Fraction(1, 2), "review")


def test_nothing_of_an_exam_goes_out_until_staff_open_it(hall):
    hall.scan(hall.pages("s1"))
    hall.read("s1", hall.right("s1"))
    for is_open, why in ((None, "exam"), (True, ""), (False, "exam")):
        if is_open is not None:
            hall.decide(ShowExams, is_open=is_open)
        assert hall.records().status("s1", dates.now()).no_feedback == why
        assert bool(hall.records().rules.solutions_wait(dates.now())) == bool(why)


def test_a_large_stack_is_streamed_a_larger_one_refused_and_a_dry_run_writes_nothing(hall, monkeypatch):
    monkeypatch.setattr(folders, "MAX_MB", 0)
    stack = hall.write("inbox/stack.pdf", scanned(hall.pages("s1"), ""))
    before = tree(hall.root)
    assert states(hall.grade(dry_run=True).results)["s1"] == "review"
    assert tree(hall.root).keys() - before.keys() <= {".lock"}
    hall.grade()
    assert [path.read_bytes() for path in hall.root.glob("submissions/b/files/*")] == [stack.read_bytes()]
    monkeypatch.setattr(folders, "MAX_STACK_MB", 0)
    assert "is larger than 0 MB. Split it" in hall.grade().results.problems[0].reason


def test_on_homework_a_pdf_without_codes_stays_an_attachment(tmp_path):
    hall = Hall(tmp_path, THIRDS, students=1)
    hall.hand_in(hall.notebook(cells=hall.truths("s1")), "Invented s1_7_assignsubmission_file/b.ipynb")
    results = hall.scan([Image.new("L", (99, 99))], "Invented s1_7_assignsubmission_file/sketch.pdf")
    assert (states(results), results.problems) == ({"s1": "graded"}, [])
    assert not list(hall.root.glob("submissions/b/scans/*"))
    assert "Discard one" in hall.scan(hall.pages("s1")).students["s1"].reason


def test_whoever_uploads_a_classmates_page_holds_up_only_themselves(tmp_path):
    hall = Hall(tmp_path, THIRDS)
    hall.scan(hall.pages("s1"), "Invented s1_7_assignsubmission_file/own.pdf")
    hall.read("s1", hall.right("s1"))
    results = hall.scan(hall.pages("s1")[:1], "Invented s2_8_assignsubmission_file/copy.pdf")
    assert (states(results), kinds(hall)) == ({"s1": "graded", "s2": "review"}, ["not_own"])


def test_scans_that_came_without_the_record_of_the_print_are_read_once_it_is_back(hall):
    record = hall.root / "issued" / "printed" / "b.json"
    kept = record.rename(hall.root / "kept")
    hall.scan(hall.pages("s1"))
    assert any("issued/printed/b.json is missing" in notice for notice in hall.grade().notices)
    kept.rename(record)
    results = hall.grade().results
    assert (states(results)["s1"], results.problems) == ("review", [])
