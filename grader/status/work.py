"""Decide from all files of one student or team which is marked, or that a person is needed."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from msgspec import structs

from blattwerk.grader.intake.file_owners import Claim, Ids
from blattwerk.grader.intake.papers import TeamPapers
from blattwerk.grader.intake.sheet_notebooks import OWN
from blattwerk.grader.intake.submission_index import Submission
from blattwerk.grader.intake.team_claims import TeamClaims
from blattwerk.grader.status.choice import REPLACED, Choice, Chooser
from blattwerk.grader.status.deadlines import Deadline, Lateness


@dataclass(frozen=True)
class Work:
    """The `file` that counts, or why the team is `held` for a person, or neither if nothing was handed in."""

    file: Submission | None = None
    held: str = ""
    claims: Sequence[Claim] = ()  # with what became of each
    by_hand: Submission | None = None  # the file whose time counts for points that a person gives
    is_after_feedback: bool = False  # that is why it is held
    is_resaved: bool = False
    # A sheet with source notebooks has a file for each. `file` is then the one whose time costs the most.
    notebooks: Mapping[str, Submission] = field(default_factory=dict)
    beside: Sequence[Submission] = ()  # the student's own modules and data, oldest first


def choose_work(deadline: Deadline, team: Ids, files: TeamClaims, returned: datetime | None) -> Work:
    """Choose a file for each of the sheet's notebooks. `returned` is when the feedback went out."""
    if not files.claims:
        return Work(held=files.namesake)
    chooser = Chooser(deadline, team)
    works = {
        notebook: _choose_version(chooser, files, [replace(claim) for claim in claims], returned)
        for notebook, claims in _by_notebook(files.claims).items()
    }
    return works[OWN] if works.keys() == {OWN} else _combined(chooser, works, returned)


def _by_notebook(claims: Sequence[Claim]) -> dict[str, list[Claim]]:
    found: dict[str, list[Claim]] = {}
    for claim in claims:
        found.setdefault(claim.notebook or OWN, []).append(claim)
    return found


def _combined(chooser: Chooser, works: Mapping[str, Work], returned: datetime | None) -> Work:
    """Join a sheet's notebooks. The latest with answers gives the time, unless it is too late for points."""

    def cost(file: Submission) -> tuple[object, ...]:
        late = chooser.late(file)
        return bool(late.undecided), -late.kept, bool(file.time), file.time

    claims = [claim for work in works.values() for claim in work.claims]
    by_hand = max(filter(None, (work.by_hand for work in works.values())), key=cost)
    held = next((work for work in works.values() if work.held), Work())
    counted = {notebook: work.file for notebook, work in works.items() if work.file}
    if held.held or not counted:
        return replace(held, claims=claims, by_hand=by_hand)
    winners = {claim.notebook: claim for claim in claims if claim.state == "graded"}
    filled = [file for notebook, file in counted.items() if not winners[notebook].is_blank]
    if earning := [file for file in filled if chooser.late(file).kept or chooser.late(file).undecided]:
        for notebook in [
            notebook for notebook, file in counted.items() if file in filled and file not in earning
        ]:
            winners[notebook].end(
                "superseded", "It came too late to earn points, so the other notebooks count alone."
            )
            del counted[notebook]
    file = max(earning or filled or counted.values(), key=cost)
    # A file that was marked by hand and then discarded may have come later still.
    by_hand = max([file, *(w.by_hand for w in works.values() if w.by_hand and w.by_hand != w.file)], key=cost)
    beside = (
        each
        for each in (claim.file for claim in claims if claim.is_sure and not claim.is_discarded)
        if each.content.kind == "other"
        and not each.draft
        and chooser.late(each).kept >= chooser.late(file).kept
        if not (returned and each.arrived and each.arrived > returned)
    )
    return Work(
        file=file,
        claims=claims,
        by_hand=by_hand,
        is_resaved=any(work.is_resaved for work in works.values()),
        notebooks=counted,
        beside=sorted(beside, key=lambda each: (bool(each.time), each.time, each.seen)),
    )


def _choose_version(
    chooser: Chooser, files: TeamClaims, claims: list[Claim], returned: datetime | None
) -> Work:
    """Choose among the versions of one notebook, and weigh the other files."""
    notebooks = [claim for claim in claims if claim.is_notebook]
    choice = chooser.choose(notebooks)
    if late_comer := _after_feedback(chooser, choice.winner, claims, returned):
        choice = Choice(held=late_comer)
    conflict = choice.held
    for claim in claims:
        if claim.fault and not claim.is_discarded and not _yields(chooser, claim, choice.winner, notebooks):
            choice = Choice(held=choice.held or f"{claim.file.file}: {claim.fault}")
    for claim in notebooks:
        if choice.held and claim.state == "graded":
            claim.end("problem", conflict or f"It is held back because of {choice.held}")
    return Work(
        file=choice.winner.file if choice.winner else None,
        held="" if choice.winner else choice.held or files.namesake,
        claims=claims,
        by_hand=_timed_by_hand(chooser, claims, choice.winner, files.mistaken),
        is_after_feedback=bool(late_comer),
        is_resaved=choice.is_resaved,
        notebooks={choice.winner.notebook or OWN: choice.winner.file} if choice.winner else {},
    )


def with_paper(work: Work, deadline: Deadline, papers: TeamPapers) -> Work:
    """Let a scanned paper count, unless there is other work too. Its costliest scan gives the time."""
    paper = papers.paper
    if paper is None:  # A photo without codes beside a notebook is only an attachment.
        return (
            work
            if work.file and not papers.papers
            else replace(work, file=None, notebooks={}, held=papers.waits)
        )
    if work.file or work.held:
        both = f"There is a scanned paper, and {work.file.file if work.file else work.held}. Discard one."
        return replace(work, file=None, notebooks={}, held=both)

    def cost(file: Submission) -> tuple[object, ...]:
        late = deadline.cost_of(file)
        return bool(late.undecided), -late.kept, late.days

    file = paper.as_file(max((page.file for page in paper.pages), key=cost))
    if deadline.sheet.exam:  # It is not late for being scanned later.
        file = structs.replace(file, time=None, taken=None)
    return replace(work, file=file, notebooks={OWN: file}, by_hand=file)


def chosen_before(deadline: Deadline, team: Ids, claims: Sequence[Claim], run: int) -> dict[str, Submission]:
    """By notebook, what counted until this run of `grade` brought new files. Empty if it brought none."""
    old = [claim for claim in claims if not claim.is_notebook or claim.file.run != run]
    versions = _by_notebook(old) if len(old) < len(claims) else {}
    winners = {notebook: _chosen_among(Chooser(deadline, team), own) for notebook, own in versions.items()}
    return {notebook: winner.file for notebook, winner in winners.items() if winner}


def _chosen_among(chooser: Chooser, claims: Sequence[Claim]) -> Claim | None:
    return chooser.choose([replace(claim, state="graded") for claim in claims if claim.is_notebook]).winner


def _after_feedback(
    chooser: Chooser, winner: Claim | None, claims: list[Claim], returned: datetime | None
) -> str:
    """The question for a person if the chosen work came after the feedback, which gives answers away."""
    if not returned or not winner or winner.row:
        return ""
    own = [claim for claim in claims if claim.is_notebook or (claim.is_sure and not claim.is_discarded)]
    before = [claim for claim in own if (claim.file.arrived or returned) <= returned]
    earlier = _chosen_among(chooser, before) if len(before) < len(own) else winner
    if earlier and earlier.version == winner.version:
        return ""
    return (
        f"{winner.file.file} came after the feedback went out. Give it to {winner.students[0]} "
        "on the review page, or discard it to keep the earlier work."
    )


def _yields(chooser: Chooser, claim: Claim, winner: Claim | None, notebooks: list[Claim]) -> bool:
    """Whether a notebook counts despite a file that cannot be marked.

    Only the student's own file can stop it: as their last upload, or beside a blank sheet.
    """
    if not winner or not claim.is_sure:
        return bool(winner)
    file, others = claim.file, [notebook.file for notebook in notebooks]
    if not winner.row and (_is_last(chooser, file, others) or winner.is_blank):
        return False
    if file.content.is_attachment:
        claim.end("ignored", claim.fault)
    elif file.draft or chooser.is_later(winner.file, file):
        claim.end("superseded", "It is a draft." if file.draft else f"{REPLACED} {claim.fault}")
    return True


def _is_last(chooser: Chooser, file: Submission, others: list[Submission]) -> bool:
    """Whether it was handed in after all `others`, not beside one, and in time to earn something."""
    is_beside = file.content.kind != "damaged" and any(
        other.time == file.time if other.time and file.time else other.seen >= file.run for other in others
    )
    is_later = not is_beside and not file.draft and all(chooser.is_later(file, other) for other in others)
    return is_later and bool(chooser.late(file).kept)


def _timed_by_hand(
    chooser: Chooser, claims: list[Claim], winner: Claim | None, mistaken: Collection[int]
) -> Submission:
    """The file whose time counts for points that a person gives, so that late penalties apply.

    Files that a `mistaken` row discards came with another sheet's, so the points may be for none of them.
    """
    own = [claim for claim in claims if claim.row not in mistaken]
    if winner:
        # Discarding a damaged upload that was marked by hand brings an earlier notebook back.
        lates = {claim: chooser.late(claim.file) for claim in own if claim.is_discarded and claim.fault}
        claims = [
            claim
            for claim, late in lates.items()
            if late.undecided or late.kept < chooser.late(winner.file).kept
        ]
        claims.append(winner)
    if (len(claims) == 1 and own) or any(claim.time_row for claim in claims):
        return max(claims, key=lambda claim: claim.time_row).file
    return _agreed_time(chooser, [claim.file for claim in claims], may_be_none=not own)


def _agreed_time(chooser: Chooser, files: list[Submission], *, may_be_none: bool) -> Submission:
    """Any of the files if all cost the same, and else one whose time is in doubt."""
    shares = {Lateness().kept} if may_be_none else set()
    for file in files:
        if (late := chooser.late(file)).undecided:
            return file
        shares.add(late.kept)
    names = ", ".join(dict.fromkeys(file.file for file in files[-5:]))
    doubt = f"Nothing says which time counts for points given by hand. The files are: {names}."
    return structs.replace(files[-1], time_doubt=doubt) if len(shares) > 1 else files[-1]
