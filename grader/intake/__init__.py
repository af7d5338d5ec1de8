"""From the files a TA was given to one notebook per student.

`take_in` records each file as a `Submission`: what it holds, and who handed it in when. `assign` makes a
`Claim` of each, which says whose it is, and lets the claims of each student compete.
"""

from blattwerk.grader.intake.assignment import Assignment, assign
from blattwerk.grader.intake.dating import with_extensions
from blattwerk.grader.intake.holdings import Holdings, Submission
from blattwerk.grader.intake.taking import take_in

__all__ = ["Assignment", "Holdings", "Submission", "assign", "take_in", "with_extensions"]
