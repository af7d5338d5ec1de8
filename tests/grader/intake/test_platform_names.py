"""The names and notes in downloads from Canvas, ILIAS, Stud.IP and nbgrader."""

import pytest


@pytest.mark.parametrize(
    ("name", "is_late"),
    [
        ("gruppe2_LATE_4713_99003_blatt1.ipynb", True),
        ("team_2_LATE_4713_99003_blatt_1_2_3.ipynb", True),
        ("team_2_4713_99003_blatt1.ipynb", False),
        ("muellererika_4711_99003_x_LATE_1_2_a.ipynb", False),
        ("LATE_anon_4713_99003_blatt1.ipynb", True),
        ("LATE_anon_x7Kq2_99003_blatt1.ipynb", True),
        ("anon_4713_99003_blatt1.ipynb", False),
        ("Abgaben/Mueller_Erika_e_muel2s_99/Verspaetete Abgabe - blatt1.ipynb", True),
        ("Submissions/Mueller_Erika_e_muel2s_99/En retard - blatt1.ipynb", True),
        ("Abgaben/Mueller_Erika_e_muel2s_99/Blatt 1 - Loesung.ipynb", False),
        ("Abgaben/Mueller_Erika_e_muel2s_99/Loesung - Kopie.ipynb", False),
        ("Submissions/Mueller_Erika_e_muel2s_99/Erika - blatt1.ipynb", False),
        ("Abgaben/Mueller_Erika_e_muel2s_99/Erika Mueller - blatt1.ipynb", False),
    ],
)
def test_a_late_file_is_known_by_its_name(desk, name, is_late):
    result = desk.grade(desk.put("a.zip", {name: desk.notebook("s001")}))
    assert result.chosen["s001"].is_flagged_late == is_late


@pytest.mark.parametrize(
    "header",
    [
        "Name;Größe;Vorname;Nachname;Downloads;Datum;Pfad",
        "Name;Size;First name;Last name;Downloads;Date;Path",
    ],
)
@pytest.mark.parametrize("second", ["blatt1.ipynb", "blatt1[2].ipynb"])
@pytest.mark.parametrize("name", ["a.zip", "unpacked"])
def test_stud_ips_list_gives_uploaders_and_times(desk, header, second, name):
    rows = [
        header,
        "blatt1.ipynb;1;Erika;Müller;0;16.01.2027 08:00;Abgabe/blatt1.ipynb",
        f"{second};1;Erika;Müller;0;15.01.2027 08:00;Abgabe/{second}",
        "scan.pdf;1;Max;Groß;0;15.01.2027 08:00;Abgabe/scan.pdf",
    ]
    files = {
        "Abgabe/blatt1.ipynb": desk.notebook("s001", "new"),
        "Abgabe/blatt1[2].ipynb": desk.notebook("s001", "old"),
        "Abgabe/scan.pdf": b"%PDF",
        "archive_filelist.csv": "\n".join(rows).encode("utf-8-sig"),
    }
    result = desk.grade(desk.put(name, files))
    assert (desk.answers(result), list(result.held)) == ({"s001": "new"}, ["s002"])
    assert result.chosen["s001"].time.isoformat() == "2027-01-16T08:00:00+01:00"


@pytest.mark.parametrize(("zone", "hour"), [("EST", 16), ("BST", 10), ("UTC", 11)])
def test_nbgraders_timestamp_may_name_another_zone(desk, zone, hour):
    files = {
        "s001/blatt1/a": desk.notebook("s001"),
        "s001/blatt1/timestamp.txt": f"2027-01-15 10:00:00.000000 {zone}".encode(),
    }
    assert desk.grade(desk.put("submitted", files)).chosen["s001"].time.hour == hour
