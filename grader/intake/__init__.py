"""Store the files that a TA was given, and work out which student or team each belongs to.

`take_in` records each file as a `Submission`: what it contains, who handed it in, and when. `ClassClaims`
turns each into a `Claim`, which names its student. `grader.status` then chooses which of a team's files
counts.
"""

from blattwerk.grader.intake.add_files import take_in
from blattwerk.grader.intake.submission_index import Holdings, Submission

__all__ = ["Holdings", "Submission", "take_in"]
