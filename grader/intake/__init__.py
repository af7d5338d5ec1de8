"""From the files that a TA was given to each team's claims.

`take_in` records each file as a `Submission`: what it holds, and who handed it in when. `ClassClaims` makes a
`Claim` of each, which says whose it is. Which of a team's claims counts is a matter of its status.
"""

from blattwerk.grader.intake.add_files import take_in
from blattwerk.grader.intake.submission_index import Holdings, Submission

__all__ = ["Holdings", "Submission", "take_in"]
