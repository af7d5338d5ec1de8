from blattwerk.grader.platforms import match_accounts
from blattwerk.grader.platforms.accounts import Uploads
from blattwerk.grader.platforms.moodle.download import feedback_folder
from blattwerk.grader.platforms.worksheets import participants, read_worksheet

ROWS = [
    (101, "Erika Müller", "", "-"),
    (104, "Kim Lee", "", "-"),
    (105, "Kim Lee", "", "-"),
    (9, "Otto", "", "-"),
]


def link_rows(table, students, chosen):
    rows = participants(table)
    linked = match_accounts.link_rows(rows.values(), students, Uploads(chosen=chosen))
    return {at: linked[row.key] for at, row in rows.items() if row.key in linked}


def test_namesakes_rows_are_linked_only_once_a_notebook_tells_them_apart(desk):
    table = read_worksheet(desk.worksheet(*ROWS))
    assert link_rows(table, desk.students, {}) == {1: "s001"}
    result = desk.grade(desk.put("a.zip", {"Kim Lee_104_assignsubmission_file/a": desk.notebook("s005")}))
    assert link_rows(table, desk.students, result.chosen) == {1: "s001", 2: "s005", 3: "s004"}


def test_a_namesake_outside_the_roster_gets_nobodys_mark(desk):
    table = read_worksheet(desk.worksheet((1, "Ana Díaz", "", "-"), (2, "Ana Diaz", "", "-")))
    assert link_rows(table, desk.students, {}) == {}
    rows = (1, "Ana Díaz", "other@example.org", "-"), (2, "Ana Díaz", "ana@example.org", "-")
    assert link_rows(read_worksheet(desk.worksheet(*rows)), desk.students, {}) == {2: "s003"}


def test_a_canvas_gradebook_is_linked_by_user_id_student_number_or_name(desk):
    gradebook = (
        "Student,ID,SIS User ID,SIS Login ID,Section,Blatt 1 (123)\n"
        "    Points Possible,,,,,12\n"
        '"Married, Erika",4711,,,A,\n"Lee, Kim",5,s005,,A,EX\n'
        '"Groß, Max",6,,,A,\n"Student, Test",7,,ab12,A,\n'
    )
    table = read_worksheet(desk.put("grades.csv", gradebook.encode()))
    assert link_rows(table, desk.students, {}) == {2: "s001", 3: "s005", 4: "s002"}


def test_a_feedback_folders_name_holds_no_underscore_or_slash():
    assert feedback_folder("../a_b", "7") == "a b_7_assignsubmission_file"
