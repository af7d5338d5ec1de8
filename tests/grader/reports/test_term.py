import csv
from fractions import Fraction

import openpyxl
import pytest
from msgspec.structs import replace
from school import LECTURE, School, blattwerk

from blattwerk.errors import BlattwerkError
from blattwerk.grader.reports.admission import Score, TermRules, standing
from blattwerk.grader.reports.term import parse_threshold, score
from blattwerk.grader.results import PartResult, StudentResult


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    school = School(tmp_path_factory.mktemp("term"), LECTURE)
    school.write("roster.csv", "id,name\n001,=1+1\n002,B\n003,C\n004,D\n005,E\n006,F\n")
    school.generate()
    hedge = '"4 oder 5"'
    work = {
        "001": {"q1_mean_prediction": 4, "q1_variance": "8/3"},
        "002": {"q1_mean_prediction": 4, "q1_variance": 4},
        "003": {"q1_mean_prediction": 4, "q1_variance": hedge},
        "004": {"q1_bias2": 1, "q1_variance": "8/3", "q1_mse": '"11/3 oder 5"'},
        "005": {"q1_variance": hedge},
    }
    for id, answers in work.items():
        school.hand_in(school.notebook(id, **answers), f"{id}.ipynb")
    school.grade()
    school.write("sheets/c.toml", f'title = "Next week"\n{LECTURE}')
    return school


def table(school, *options):
    done = blattwerk("grades", *options, cwd=school.root)
    assert done.returncode == 0, done.stderr
    with (school.root / "results/grades.csv").open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file)), done.stdout


@pytest.mark.slow
def test_a_student_under_review_passes_or_fails_only_when_no_decision_could_change_it(term):
    rows, said = table(term)
    assert [(row["b"], row["points"], row["at_least"], row["at_most"], row["result"]) for row in rows] == [
        ("3", "3", "", "", "passed"),
        ("2", "2", "", "", "failed"),
        ("", "", "1", "3", "open"),
        ("", "", "3", "4", "passed"),
        ("", "", "0", "2", "failed"),
        ("", "0", "", "", "failed"),
    ]
    assert (rows[2]["review"], rows[5]["missing"], rows[0]["name"]) == ("b", "b", "'=1+1")
    assert "Not graded yet, so not counted: c" in said


@pytest.mark.slow
def test_the_threshold_can_be_set_and_the_workbook_keeps_ids_and_names_as_text(term):
    rows, _ = table(term, "--threshold", "1/3")
    assert [row["result"] for row in rows] == ["passed", "passed", "open", "passed", "open", "failed"]
    cells = openpyxl.load_workbook(term.root / "results/grades.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in (*cells[:2], cells[3])] == [
        ("001", "s"),
        ("=1+1", "s"),
        (3, "n"),
    ]


def test_lateness_narrows_what_a_review_can_bring_and_a_doubt_about_the_file_opens_everything(tmp_path):
    _, sheet = School(tmp_path, f"due = 2025-12-01\n[late]\nper_day = 0.25\n{LECTURE}").open()
    parts = {"a": PartResult("correct", None, 2, 2, ""), "b": PartResult("review", None, 0, 4, "")}
    assert score(sheet, StudentResult("review", 1, 6, parts, days_late=2)) == Score("review", 1, 3, 6)
    assert score(sheet, StudentResult("review", 2, 6, parts, reason="?")) == Score(
        "review", 0, 6, 6, is_time_in_doubt=True
    )


def test_sheets_add_up_exactly(tmp_path):
    course, sheet = School(tmp_path, LECTURE).open()
    sheets = {0.1: sheet, 0.7: replace(sheet, name="c")}
    scores = {s.name: score(s, StudentResult("graded", points, 1, {})) for points, s in sheets.items()}
    assert 0.1 + 0.7 < 0.8
    assert (
        standing(TermRules.of(course.settings, [*sheets.values()], Fraction(2, 5)), scores).outcome
        == "passed"
    )


@pytest.mark.parametrize("text", ["0.5", "0,5", ".5", "50%", "50 %", "50,0%", "1/2"])
def test_a_threshold_is_read_in_every_usual_spelling(text):
    assert parse_threshold(text) == Fraction(1, 2)


@pytest.mark.parametrize("text", ["50", "150%", "-1", "half", "", "1/0"])
def test_a_threshold_that_is_no_share_is_refused(text):
    with pytest.raises(BlattwerkError, match=r"0\.5 or 50%"):
        parse_threshold(text)


def test_points_that_late_days_saved_admit_nobody_while_another_sheet_may_take_those_days(tmp_path):
    course, sheet = School(tmp_path, f"due = 2025-12-01\n[late]\nper_day = 0.25\n{LECTURE}").open()
    rules = TermRules.of(course.settings, [sheet, replace(sheet, name="c")])
    later = score(sheet, StudentResult("graded", 6, 6, {}, days_late=2, late_days_used=2))

    def outcome(earlier):
        return standing(rules, {"b": score(sheet, earlier), "c": later}).outcome

    assert outcome(StudentResult("missing", 0, 6, {})) == "passed"
    assert outcome(StudentResult("review", 0, 6, {}, reason="It may be late.")) == "open"
