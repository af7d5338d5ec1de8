"""Random classes from the hand-in to the term's table, against a plain calculation by the manual."""

import random
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from itertools import combinations

import pytest
from school import LECTURE, School

from blattwerk.demo.simulation import fill_in
from blattwerk.generator.course.course import Course
from blattwerk.generator.release.generate import generate
from blattwerk.grader.grading.pipeline import grade
from blattwerk.grader.intake.hand_ins import store
from blattwerk.grader.platforms.student_zips import Exported
from blattwerk.grader.reports.term_rows import term_rows
from blattwerk.portal.exports import Exports

ANSWERS = {"q1_mean_prediction": ("4", 1), "q1_bias2": ("1", 1), "q1_variance": ("8/3", 2)}  # of 6 points
TEAMS = [("s1", "s2"), ("s3", "s4"), ("s5", "s6")]
IDS = [id for team in TEAMS for id in team]
GROUP = {id: "AB"[number % 2] for number, id in enumerate(IDS)}
BUDGET = 3


def invent_sheet(rng, name, due):
    teams = TEAMS if rng.random() < 0.5 else [(id,) for id in IDS]
    return {
        "name": name,
        "due": due,
        "teams": teams,
        "weight": rng.choice([1, 2, 4]),
        "per_day": rng.choice([0.25, 0.5, 1]),
        "void": rng.random() < 0.3,
        "excused": rng.sample(IDS, rng.randint(0, 2)),
        "extended": rng.choice(IDS),  # by two days
        "group": rng.choice("AB"),  # by one
        "work": {
            team: (rng.choice([0, 0, 1, 2, 3, 5]), rng.sample([*ANSWERS], rng.randint(1, 3)))
            for team in teams
            if rng.random() < 0.9
        },
    }


def play(school, sheet):
    name, due = sheet["name"], sheet["due"]
    school.write(
        f"sheets/{name}.toml",
        f'title = "{name}"\ndue = {due.isoformat()}\nteams = {str(sheet["teams"] is TEAMS).lower()}\n'
        f"excused = {sheet['excused']}\n[late]\nper_day = {sheet['per_day']}\n"
        f"[extensions]\n{sheet['extended']} = {(due + timedelta(2)).isoformat()}\n"
        f"[group_extensions]\n{sheet['group']} = {(due + timedelta(1)).isoformat()}\n"
        f"{LECTURE}points = {6 * sheet['weight']}\nvoid = {['variance'] if sheet['void'] else []}",
    )
    generate(course := Course(school.root), course.sheet(name), ("ipynb",))
    for team, (days, parts) in sheet["work"].items():
        blank = (school.root / "release" / name / team[0] / f"{name}.ipynb").read_bytes()
        notebook = fill_in(blank, {part: f"{part} = {ANSWERS[part][0]}" for part in parts})
        store(school.root, name, team[0], due + timedelta(days, hours=-1), "upload", notebook)
    grade(course, course.sheet(name))


def by_the_manual(sheets):
    """Each student's points and maximum by sheet, and the late days that they have left."""
    left, marks = dict.fromkeys(IDS, BUDGET), {id: {} for id in IDS}
    for sheet in sorted(sheets, key=lambda sheet: sheet["due"]):
        for team in sheet["teams"]:
            days, parts = sheet["work"].get(team, (0, []))
            extra = max(2 if id == sheet["extended"] else GROUP[id] == sheet["group"] for id in team)
            late, paying = max(0, days - extra), [id for id in team if id not in sheet["excused"]]
            free = min([late, *(left[id] for id in paying)])
            kept = max(0, 1 - (late - free) * Fraction(sheet["per_day"]))
            for id in paying:
                left[id] -= free if kept else 0
                earned, most = sum(ANSWERS[part][1] for part in parts), 4 if sheet["void"] else 6
                marks[id][sheet["name"]] = earned * sheet["weight"] * kept, most * sheet["weight"]
    return marks, left


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_the_table_is_what_the_manual_says(tmp_path, seed):
    rng, school = random.Random(seed), School(tmp_path)
    rules = f"pass_share = 0.4\ndrop_lowest = 1\nmin_sheets = 3\nmin_sheet_share = 0.25\nlate_days = {BUDGET}"
    school.write("course.toml", f'title = "Kurs"\nsecret = "for tests"\n{rules}')
    school.write(
        "roster.csv", "id,team,group\n" + "".join(f"{id},{t[0]},{GROUP[id]}\n" for t in TEAMS for id in t)
    )
    dues = rng.sample([datetime(2025, 1, day, 12, tzinfo=UTC) for day in (6, 8, 13, 20)], 4)
    sheets = [invent_sheet(rng, f"c{number}", due) for number, due in enumerate(dues)]
    for sheet in sheets:
        play(school, sheet)

    course = Course(tmp_path)
    header, *rows = term_rows(course, Exports(course).term(Exported()))
    marks, left = by_the_manual(sheets)
    assert [row[0] for row in rows] == IDS
    for row in (dict(zip(header, row, strict=True)) for row in rows):
        own = marks[row["id"]]
        assert {name: row[name] or 0 for name in own} == {name: points for name, (points, _) in own.items()}
        assert row["late_days"] == BUDGET - left[row["id"]]
        kept = combinations(own.values(), max(1, len(own) - 1))
        sums = [tuple(map(sum, zip(*each, strict=True))) for each in kept]
        best = max(Fraction(points) / most for points, most in sums)
        assert (row["points"], row["max_points"]) in sums and row["points"] / row["max_points"] == best
        reached = sum(4 * points >= most for points, most in own.values()) + len(sheets) - len(own)
        assert row["result"] == ("passed" if best >= Fraction(2, 5) and reached >= 3 else "failed")
