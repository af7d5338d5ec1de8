"""Decide from all claims of one student or team whether their notebook is marked, or a person is needed."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime

from msgspec import structs

from blattwerk.grader.intake.choice import REPLACED, Choice, Team
from blattwerk.grader.intake.claims import Claim
from blattwerk.grader.intake.holdings import Submission
from blattwerk.grader.marking.lateness import Lateness


def settle(team: Team, claims: list[Claim], returned: datetime | None) -> Choice:
    """Choose among the notebooks, and weigh the other files. `returned` is when the feedback went out."""
    notebooks = [claim for claim in claims if claim.is_notebook]
    choice = team.choose(notebooks)
    if (winner := choice.winner) and returned and _follows_feedback(team, winner, claims, returned):
        choice = Choice(
            held=f"{winner.file.file} came after the feedback went out. Give it to {winner.students[0]} "
            "on the review page, or discard it to keep the earlier work."
        )
    reason = choice.held
    for claim in (claim for claim in claims if claim.fault and not claim.is_discarded):
        file, winner = claim.file, choice.winner
        if not winner or (
            claim.is_sure and not winner.row and _outweighs(team, file, winner.file, notebooks)
        ):
            choice = Choice(held=choice.held or f"{file.file}: {claim.fault}")
        elif claim.is_sure and file.content.is_attachment:
            claim.end("ignored", claim.fault)
        elif claim.is_sure and (file.draft or team.is_later(winner.file, file)):
            claim.end("superseded", claim.fault if file.draft else f"{REPLACED} {claim.fault}")
    for claim in (claim for claim in notebooks if choice.held and claim.state == "graded"):
        claim.end("problem", reason or f"It is held back because of {choice.held}")
    return choice


def chosen_earlier(team: Team, claims: list[Claim]) -> Submission | None:
    """The file that counted while only these claims were there."""
    winner = team.choose([replace(claim, state="graded") for claim in claims if claim.is_notebook]).winner
    return winner.file if winner else None


def _follows_feedback(team: Team, winner: Claim, claims: list[Claim], returned: datetime) -> bool:
    """Feedback gives answers away, so work that comes after it replaces none without a person."""
    own = [claim for claim in claims if claim.is_notebook or (claim.is_sure and not claim.is_discarded)]
    before = [claim for claim in own if not claim.file.taken or claim.file.taken <= returned]
    if winner.row or len(before) in (0, len(own)):
        return False
    earlier = chosen_earlier(team, before)
    return not earlier or earlier.content.cells != winner.file.content.cells


def _outweighs(team: Team, file: Submission, chosen: Submission, notebooks: list[Claim]) -> bool:
    """Whether a file that cannot be marked may be the work: as the last upload, or beside a blank sheet."""
    others = [claim.file for claim in notebooks]
    is_beside = file.content.kind != "damaged" and any(
        other.time == file.time if other.time and file.time else other.seen >= file.run for other in others
    )
    is_last = not is_beside and not file.draft and all(team.is_later(file, other) for other in others)
    return bool(is_last and team.late(file).kept) or team.answered(chosen) == set()


def timed_by_hand(
    team: Team, claims: list[Claim], winner: Claim | None, mistaken: Collection[int]
) -> Submission:
    """The file whose time counts for points that a person gives, so that late penalties apply.

    Files that a `mistaken` row discards came with another sheet's, so the points may be for none of them.
    """
    own = [claim for claim in claims if claim.row not in mistaken]
    if winner:
        # Discarding a damaged upload that was marked by hand brings an earlier notebook back.
        marked = [(claim, team.late(claim.file)) for claim in own if claim.is_discarded and claim.fault]
        claims = [
            *(c for c, late in marked if late.undecided or late.kept < team.late(winner.file).kept),
            winner,
        ]
    if (len(claims) == 1 and own) or any(claim.time_row for claim in claims):
        return max(claims, key=lambda claim: claim.time_row).file
    lates = {claim: team.late(claim.file) for claim in claims}
    if undecided := [claim for claim in claims if lates[claim].undecided]:
        return undecided[0].file
    shares = {late.kept for late in (*lates.values(), *([] if own else [Lateness()]))}
    names = ", ".join(dict.fromkeys(claim.file.file for claim in claims[-5:]))
    doubt = f"Nothing says which time counts for points given by hand. The files are: {names}."
    return structs.replace(claims[-1].file, time_doubt=doubt) if len(shares) > 1 else claims[-1].file
