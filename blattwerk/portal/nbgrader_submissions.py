"""Hand-ins for an exported nbgrader course, which starts only on notebooks in its own submitted/."""

from pathlib import Path

from blattwerk.files import dates
from blattwerk.files.storage import write_file
from blattwerk.generator.course.course import Course
from blattwerk.grader.platforms.nbgrader.download import TIMESTAMP
from blattwerk.portal.records import Records


def copy_hand_ins(course: Course, sheet: str, hub: Path) -> int:
    """Copy those that count, with their times, unless nbgrader already has work for the sheet.

    `autograde` marks all that the course holds, so later hand-ins and collected drafts need no copy.
    """
    assignment = Records(course.root).assignment(course, sheet)
    if assignment is None or any(hub.glob(f"submitted/*/{sheet}/*.ipynb")):
        return 0
    counted = {status.counted for status in assignment.records.statuses(dates.now()).values()}
    wanted = [
        each for each in counted if each and each.how != "draft" and each.student in assignment.students
    ]
    for hand_in in wanted:
        folder = hub / "submitted" / hand_in.student / sheet
        write_file(folder / TIMESTAMP, f"{hand_in.time:%Y-%m-%d %H:%M:%S.%f} UTC".encode())
        write_file(folder / f"{sheet}.ipynb", hand_in.path.read_bytes())
    return len(wanted)
