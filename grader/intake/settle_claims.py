"""Decide from all claims of one student or team whether their notebook is marked, or a person is needed."""

from dataclasses import replace
from datetime import datetime

from msgspec import structs

from blattwerk.grader.intake.choice import REPLACED, ChosenWork, Team
from blattwerk.grader.intake.claims import Claim
from blattwerk.grader.intake.submission_index import Submission
from blattwerk.grader.marking.lateness import Lateness


def settle(team: Team, claims: list[Claim], returned: datetime | None) -> ChosenWork:
    """Choose among the notebooks, and weigh the other files. `returned` is when the feedback went out."""
    notebooks = [claim for claim in claims if claim.is_notebook]
    choice = _after_feedback(team, team.choose(notebooks), claims, returned)
    conflict = choice.held
    for claim in claims:
        if claim.fault and not claim.is_discarded and not _yields(team, claim, choice.winner, notebooks):
            choice = ChosenWork(held=choice.held or f"{claim.file.file}: {claim.fault}")
    for claim in notebooks:
        if choice.held and claim.state == "graded":
            claim.end("problem", conflict or f"It is held back because of {choice.held}")
    return choice


def chosen_earlier(team: Team, claims: list[Claim]) -> Submission | None:
    """The file that counted while only these claims were there."""
    winner = team.choose([replace(claim, state="graded") for claim in claims if claim.is_notebook]).winner
    return winner.file if winner else None


def _after_feedback(
    team: Team, choice: ChosenWork, claims: list[Claim], returned: datetime | None
) -> ChosenWork:
    """Feedback gives answers away, so work that comes after it replaces none without a person."""
    if not returned or not (winner := choice.winner) or winner.row:
        return choice
    own = [claim for claim in claims if claim.is_notebook or (claim.is_sure and not claim.is_discarded)]
    before = [claim for claim in own if (claim.file.taken or returned) <= returned]
    earlier = chosen_earlier(team, before) if 0 < len(before) < len(own) else winner.file
    if earlier and earlier.content.cells == winner.file.content.cells:
        return choice
    return ChosenWork(
        held=f"{winner.file.file} came after the feedback went out. Give it to {winner.students[0]} "
        "on the review page, or discard it to keep the earlier work."
    )


def _yields(team: Team, claim: Claim, winner: Claim | None, notebooks: list[Claim]) -> bool:
    """Whether a notebook counts despite a file that cannot be marked.

    Only the student's own file can stop it: as their last upload, or beside a blank sheet.
    """
    if not winner or not claim.is_sure:
        return bool(winner)
    file, others = claim.file, [notebook.file for notebook in notebooks]
    if not winner.row and (_is_last(team, file, others) or team.answered(winner.file) == set()):
        return False
    if file.content.is_attachment:
        claim.end("ignored", claim.fault)
    elif file.draft or team.is_later(winner.file, file):
        claim.end("superseded", "It is a draft." if file.draft else f"{REPLACED} {claim.fault}")
    return True


def _is_last(team: Team, file: Submission, others: list[Submission]) -> bool:
    """Whether it was handed in after all `others`, not beside one, and in time to earn something."""
    is_beside = file.content.kind != "damaged" and any(
        other.time == file.time if other.time and file.time else other.seen >= file.run for other in others
    )
    is_later = not is_beside and not file.draft and all(team.is_later(file, other) for other in others)
    return is_later and bool(team.late(file).kept)


def timed_by_hand(team: Team, claims: list[Claim], winner: Claim | None, mistaken: set[int]) -> Submission:
    """The file whose time counts for points that a person gives, so that late penalties apply.

    Files that a `mistaken` row discards came with another sheet's, so the points may be for none of them.
    """
    own = [claim for claim in claims if claim.row not in mistaken]
    if winner:
        # Discarding a damaged upload that was marked by hand brings an earlier notebook back.
        lates = {claim: team.late(claim.file) for claim in own if claim.is_discarded and claim.fault}
        claims = [c for c, late in lates.items() if late.undecided or late.kept < team.late(winner.file).kept]
        claims.append(winner)
    if (len(claims) == 1 and own) or any(claim.time_row for claim in claims):
        return max(claims, key=lambda claim: claim.time_row).file
    return _agreed_time(team, [claim.file for claim in claims], may_be_none=not own)


def _agreed_time(team: Team, files: list[Submission], *, may_be_none: bool) -> Submission:
    """Any of the files if all cost the same, and else one whose time is in doubt."""
    shares = {Lateness().kept} if may_be_none else set()
    for file in files:
        if (late := team.late(file)).undecided:
            return file
        shares.add(late.kept)
    names = ", ".join(dict.fromkeys(file.file for file in files[-5:]))
    doubt = f"Nothing says which time counts for points given by hand. The files are: {names}."
    return structs.replace(files[-1], time_doubt=doubt) if len(shares) > 1 else files[-1]
