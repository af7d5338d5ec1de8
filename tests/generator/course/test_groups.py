import pytest

from blattwerk.errors import BlattwerkError
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.groups import Contact, members_of, staff_names, students_of_ta, whom_to_ask


def course(root, roster, settings=""):
    (root / "course.toml").write_text(f'title = "Kurs"\n{settings}', encoding="utf-8")
    (root / "roster.csv").write_text(roster, encoding="utf-8")
    return Course(root)


def groups(*arguments):
    return [student.group for student in course(*arguments).roster]


@pytest.mark.parametrize("header", ["group", "GRUPPE", "Übungsgruppe", "Tutorium", "Groups", "Gruppen-Nr."])
def test_the_column_is_found_under_its_usual_headers_and_makes_no_team(tmp_path, header):
    roster = course(tmp_path, f"Liste;;\n\nMatrikelnummer;Name;{header}\n1;E;Di 10\n2;F;-\n").roster
    assert [(student.group, student.team) for student in roster] == [("Di 10", ""), ("", "")]


def test_a_column_that_holds_the_teams_holds_no_groups(tmp_path):
    assert groups(tmp_path, "id,Gruppen\ns1,Rot\n", '[roster]\nteam = "Gruppen"') == [""]
    assert groups(tmp_path, "id,Gruppen,Tutorium\ns1,Rot,Di\n", '[roster]\nteam = "Gruppen"') == ["Di"]


def test_two_columns_that_fit_never_stop_a_roster(tmp_path):
    roster = "id,Gruppen,Übungsgruppe,Slot\ns1,Rot,Di,3\n"
    assert groups(tmp_path, roster) == ["Di"]
    assert groups(tmp_path, roster, '[roster]\ngroup = "slot"') == ["3"]
    assert groups(tmp_path, roster, '[roster]\ngroup = ""') == [""]


def test_spellings_of_one_group_are_one_and_others_stay_apart(tmp_path):
    cells = ["Gruppe 03", "3", "3.0", "gruppe  3", "30", "1.1", "11", "Di 10:00", "Di 10:0"]
    roster = "id,group\n" + "".join(f"s{n},{cell}\n" for n, cell in enumerate(cells))
    assert groups(tmp_path, roster) == ["Gruppe 03"] * 4 + cells[4:]


def test_of_a_platforms_list_of_groups_the_one_with_tas_counts(tmp_path):
    roster = 'id,Groups\ns1,"Di 10, Team 4"\ns2,"Team 5, Mi 12"\ns3,"Do, 14 Uhr"\ns4,Lecture and Di 10\n'
    found = course(tmp_path, roster, '[groups]\n"di 10" = "Anna"\n"Do, 14 Uhr" = ["Ben", "anna"]')
    assert [student.group for student in found.roster] == ["Di 10", "Team 5, Mi 12", "Do, 14 Uhr", "Di 10"]
    assert [student.id for student in members_of(found.roster, "Mi 12")] == ["s2"]
    assert [student.id for student in students_of_ta(found.settings, found.roster, "Anna")] == [
        "s1",
        "s3",
        "s4",
    ]
    assert staff_names(found.settings) == ["staff", "Anna", "Ben"]


def test_a_student_asks_their_ta_or_else_the_contact_or_the_staff(tmp_path):
    def asked(settings):
        found = course(tmp_path, "id,group\ns1,A\ns2,\n", f'{settings}\n[groups]\nA = "Anna <a@example.org>"')
        return [whom_to_ask(found.settings, student) for student in found.roster]

    assert asked("") == [[Contact("Anna", "a@example.org")], []]
    assert asked('staff = ["Ben"]')[1] == [Contact("Ben")]
    assert asked('staff = ["Ben"]\ncontact = "Cleo"')[1] == [Contact("Cleo")]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("min_sheets = 8", "go together"),
        ("drop_lowest = -1", "drop_lowest"),
        ("[categories.code]\ndrop_lowst = 1", "drop_lowest"),
    ],
)
def test_a_faulty_rule_is_refused(tmp_path, settings, message):
    with pytest.raises(BlattwerkError, match=message):
        course(tmp_path, "id\ns1\n", settings)
