"""From the files a TA was given to one notebook per student.

`take_in` records each file as a `Submission`: what it holds, and who handed it in when. `assign` makes a
`Claim` of each, which says whose it is, and lets the claims of each student compete.
"""

from blattwerk.grader.intake.add_files import take_in
from blattwerk.grader.intake.arrival_times import with_extensions
from blattwerk.grader.intake.assignment import Assignment, assign
from blattwerk.grader.intake.submission_index import Holdings, Submission

__all__ = ["Assignment", "Holdings", "Submission", "assign", "take_in", "with_extensions"]
