"""What counts for a student or team, what waits for a person, and what they may see.

`team_status` is a pure function of a sheet's `Rules`, a team's `History` and the time. `SheetRecords` reads
both from the course folder. Pages, `grade`, `grades` and the exports only present the result.
"""

from blattwerk.grader.status.deadlines import Deadline, Lateness
from blattwerk.grader.status.records import SheetRecords
from blattwerk.grader.status.rules import Rules, Window
from blattwerk.grader.status.team import History, TeamStatus, team_status

__all__ = ["Deadline", "History", "Lateness", "Rules", "SheetRecords", "TeamStatus", "Window", "team_status"]
