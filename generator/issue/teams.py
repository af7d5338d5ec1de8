"""Who works with whom on a sheet. Teams change during a term, so each sheet remembers its own."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from blattwerk.errors import BlattwerkError
from blattwerk.files import dates, paths
from blattwerk.generator.course.course import Course
from blattwerk.generator.course.events import LeftTeam, record_events
from blattwerk.generator.course.roster import Student
from blattwerk.generator.course.settings import Sheet
from blattwerk.generator.issue.record import Issued, Member


def record_teams(course: Course, sheet: Sheet, issued: Issued, *, reissue: bool) -> None:
    """Record the roster's teams. Once a file has been handed in, only newcomers are added."""
    if not sheet.teams:
        return
    is_settled = not reissue and course.has_submissions(sheet.name)
    for student in course.roster:
        if not (is_settled and student.id in issued.teams):
            issued.teams[student.id] = Member(student.team, student.name)
    if not any(member.team for member in issued.teams.values()):
        raise BlattwerkError(
            f"{paths.label(paths.sheet_file, sheet.name)} is a team sheet, but the roster has no team "
            'column. If it has another name, say so in course.toml: [roster] team = "Gruppen"'
        )


def record_moves(
    course: Course, sheet: Sheet, before: Mapping[str, Member], after: Mapping[str, Member]
) -> None:
    """If Ada moves to another team and Ben stays, record that her work so far counts for Ben's team."""
    enrolled = (student.id for student in course.roster if student.id in before)
    stayed = {before[id].team: id for id in enrolled if before[id].team == after[id].team != ""}
    for id, member in before.items():
        if member.team != after[id].team and member.team in stayed:
            folder = paths.hand_ins_folder(course.root, sheet.name) / id
            move = LeftTeam(
                time=dates.now(),
                by="generate",
                students=(id,),
                team=member.team,
                mate=stayed[member.team],
                hand_ins=tuple(sorted(path.name for path in folder.glob("*.ipynb"))),
            )
            record_events(course.root, sheet.name, move)


def as_issued(course: Course, sheet: Sheet, issued: Issued) -> tuple[Student, ...]:
    """The roster, with everyone in the team that they have on this sheet."""
    found = issued.teams if sheet.teams else {}
    teams = ((student, found[student.id].team if student.id in found else "") for student in course.roster)
    return tuple(student if student.team == team else replace(student, team=team) for student, team in teams)


def spare_holders(course: Course, sheet: Sheet) -> tuple[Student, ...]:
    """Stand-ins who are issued the numbers of the spare papers. No real id holds a space."""
    usual = max(2, len(course.roster) // 20) if sheet.exam else 0
    count = usual if sheet.paper.spares is None else sheet.paper.spares
    return tuple(Student(f"spare {number}", "") for number in range(1, count + 1))


def departed(students: Sequence[Student], issued: Issued) -> tuple[Student, ...]:
    """Those who left the roster while their team is still in it. What they handed in counts for the team."""
    ids, names = {student.id for student in students}, {student.team for student in students} - {""}
    left = ((id, member) for id, member in issued.teams.items() if id not in ids and member.team in names)
    return tuple(Student(id, member.name, team=member.team) for id, member in left)


def changed_teams(course: Course, sheet: Sheet, students: Sequence[Student]) -> list[str]:
    """A notice, if the roster now has other teams than these."""
    moved = [then.id for then, now in zip(students, course.roster, strict=True) if then.team != now.team]
    if not moved or not sheet.teams:
        return []
    return [
        f"The roster has another team for {', '.join(moved[:10])}{' …' * (len(moved) > 10)}. This sheet "
        f"keeps the teams it was issued to. To change that: blattwerk generate {sheet.name} --reissue"
    ]


def teams(students: Sequence[Student]) -> dict[str, tuple[Student, ...]]:
    """Group the students who share a variant and a mark. On most sheets everyone is a team of one."""
    found: dict[str, tuple[Student, ...]] = {}
    for student in students:
        # No id holds a space, so a team's key cannot be a student's.
        key = f"team {student.team}" if student.team else student.id
        found[key] = (*found.get(key, ()), student)
    return found
