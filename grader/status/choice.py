"""Choose which of the notebooks of one student or team is marked."""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import product, starmap
from pathlib import PurePosixPath

from msgspec import structs

from blattwerk.files import paths
from blattwerk.grader.intake.file_owners import Claim, Evidence, FileState, Ids
from blattwerk.grader.intake.submission_index import Submission
from blattwerk.grader.status.deadlines import Deadline, Lateness

MAX_CLAIMS = 500
REPLACED = "A later file replaces it."
_UNDATED = "It has no time, so it does not replace the dated file. Give its worksheet, date or discard it."
_NOT_RUN = "It has the same cells as another file, but no saved values."


@dataclass(frozen=True)
class Choice:
    """The notebook that is marked, with the time that counts, or why the student is `held` for a person."""

    winner: Claim | None = None
    held: str = ""
    is_resaved: bool = False  # it came again at a time that would cost more


@dataclass(frozen=True)
class Chooser:
    """Chooses for one student, or for the students who share a mark."""

    deadline: Deadline
    ids: Ids

    def choose(self, claims: list[Claim]) -> Choice:
        """End the claims that lose. Each rule keeps those that it prefers, or all if it prefers none."""
        if len(claims) < 2:
            return Choice(claims[0] if claims else None)
        table, row = (
            paths.label(paths.owners_file, self.deadline.sheet.name),
            max(claim.row for claim in claims),
        )
        if row:
            claims = _keep(claims, [c for c in claims if c.row == row], f"{table} chooses another file.")
        elif len(claims) > MAX_CLAIMS:
            return Choice(held=f"More than {MAX_CLAIMS} notebooks claim {self}.")
        else:
            claims = _keep(claims, [c for c in claims if not self._is_draft(c.file)], "It is a draft.")
        versions = self._versions(claims)
        left = self._latest(self._worthwhile([*versions]), versions) if len(versions) > 1 else [*versions]
        for first, copies in versions.items():
            for claim in copies:
                claim.end(first.state, first.reason)
        if len(left) == 1:
            return self._among_copies(versions[left[0]])
        files = ", ".join(sorted(claim.file.file for claim in left)[:5])
        return Choice(
            held=f"{len(left)} different notebooks claim {self}, and nothing says which is theirs or "
            f"later: {files}. Choose one on the review page or in {table}."
        )

    def _is_draft(self, file: Submission) -> bool:
        """Whether a file is only a draft. One that the end of a timed test collected counts as a hand-in."""
        return file.draft and not (self.deadline.sheet.duration and file.is_from_site)

    def late(self, file: Submission) -> Lateness:
        return self.deadline.cost_of(file)

    def is_later(self, a: Submission, b: Submission) -> bool:
        """Whether `a` is known to come from the same hand as `b`, and after it."""
        first, second = a.uploader, b.uploader
        if first and second and first.system == second.system:
            if first.key != second.key and len(self.ids) == 1 and not a.is_from_site:
                return False
            if first.upload != second.upload:
                # Canvas counts uploads, but within one download they are files of the same submission.
                apart = (a.run, first.late, _folder(a)) != (b.run, second.late, _folder(b))
                return apart and first.upload > second.upload
        is_same_hand = a.time != b.time or first or (not second and self._name(a) == self._name(b))
        return bool(is_same_hand) and _came_after(a, b)

    def __str__(self) -> str:
        return self.ids[0] if len(self.ids) == 1 else f"the team of {self.ids[0]}"

    def _name(self, file: Submission) -> str:
        """The name by which a file's versions match. The sheet's own name counts only with its folders."""
        path = PurePosixPath(file.file.casefold())
        return str(path).split("/", 1)[-1] if path.stem == self.deadline.sheet.name.casefold() else path.name

    def _versions(self, claims: list[Claim]) -> dict[Claim, list[Claim]]:
        """Group the copies of the same work, each under the one with the best evidence and cheapest time."""

        def precedence(claim: Claim) -> tuple[object, ...]:
            file, late = claim.file, self.late(claim.file)
            cost = bool(late.undecided), -late.kept, not file.time, file.time, file.is_flagged_late
            return -claim.evidence, cost, file.run, file.file, file.hash

        copies = defaultdict[object, list[Claim]](list)
        for claim in sorted(claims, key=precedence):
            copies[claim.version].append(claim)
        return {same[0]: same for same in copies.values()}

    def _worthwhile(self, claims: list[Claim]) -> list[Claim]:
        """Drop blank and too-late notebooks, unless there are no others."""
        filled = [claim for claim in claims if not claim.is_blank]
        claims = _keep(claims, filled or claims[:1], "It is an untouched copy of the sheet.")
        earning = [claim for claim in claims if self.late(claim.file).kept]
        if earning and earning[0].evidence < claims[0].evidence:
            return claims
        return _keep(claims, earning, "It came too late to earn points, so an earlier file counts.")

    def _latest(self, claims: list[Claim], versions: dict[Claim, list[Claim]]) -> list[Claim]:
        """Keep the latest of the notebooks with the best evidence. A dated one beats an undated one."""
        uploads = {claim: _last_uploads(versions[claim]) for claim in claims}

        def replaces(a: Claim, b: Claim) -> bool:
            pairs = list(product(uploads[a], uploads[b]))
            return any(starmap(self.is_later, pairs)) and not any(self.is_later(y, x) for x, y in pairs)

        rivals = [claim for claim in claims if claim.evidence == claims[0].evidence]
        left = _keep(rivals, [b for b in rivals if not any(replaces(a, b) for a in rivals)], REPLACED)
        left = _keep(left, [claim for claim in left if uploads[claim][0].time], _UNDATED, "problem")
        if len({claim.file.content.cells for claim in left}) == 1:
            left = _keep(left, [claim for claim in left if claim.file.content.has_saved_values], _NOT_RUN)
        best = uploads[left[0]][0]
        return left + [c for c in claims[len(rivals) :] if self._may_correct(c, uploads[c][0], best)]

    def _may_correct(self, claim: Claim, file: Submission, best: Submission) -> bool:
        """A notebook with weaker evidence loses, unless it came later: it may be meant as a correction."""
        if claim.evidence >= Evidence.STAMP and (_came_after(file, best) or (file.time and not best.time)):
            return True
        if _came_after(best, file) or (not file.time and file.run < best.run):
            claim.end("superseded", REPLACED)
        else:
            claim.end("problem", f"It differs from {best.file}, which is more surely {self}'s own.")
        return False

    def _among_copies(self, copies: list[Claim]) -> Choice:
        """Mark the cheapest copy. If the site has given a receipt for a later one as cheap, mark that."""
        first, late = copies[0], self.late(copies[0].file)
        equal = (c for c in copies if c.evidence == first.evidence and self.late(c.file) == late)
        marked, kept = [first, *(c for c in equal if c.file.is_from_site)][-1], late.kept
        _keep(copies, [marked], f"It is the same work as {marked.file.file}.")
        others = [claim.file for claim in copies if self.late(claim.file).kept != kept]
        downloads = {each for claim in copies if claim.file not in others for each in claim.file.downloads}
        # An old zip that came with a fresh worksheet looks like work that was handed in again, and late.
        if any(downloads.intersection(file.downloads) or (file.time and file.time_doubt) for file in others):
            doubt = "Two worksheets give the same download different times."
            return Choice(replace(marked, file=structs.replace(marked.file, time_doubt=doubt)))
        return Choice(marked, is_resaved=any(self.late(file).kept < kept for file in others))


def _keep(
    claims: list[Claim], wanted: list[Claim], reason: str, state: FileState = "superseded"
) -> list[Claim]:
    """The `wanted` claims, or all if none is wanted. The others are ended."""
    for claim in set(claims).difference(wanted or claims):
        claim.end(state, reason)
    return wanted or claims


def _last_uploads(copies: list[Claim]) -> list[Submission]:
    """The copies with the best evidence. If any is dated, the last of those stands for all."""
    best = [claim.file for claim in copies if claim.evidence == copies[0].evidence]
    return sorted((file for file in best if file.time), key=lambda file: file.time or 0)[-1:] or best


def _came_after(a: Submission, b: Submission) -> bool:
    """Whether `a` surely came after `b`: by their times, or else by when `grade` took them in."""
    if a.time == b.time:
        # Two Moodle downloads with one time came with one worksheet, which may be either's.
        return a.run > b.run and not (a.is_from_moodle and (a.own_time or b.own_time))
    if a.time and b.time:
        return a.time > b.time
    return bool(a.time and (a.time >= b.taken if b.taken else a.run > b.run))


def _folder(file: Submission) -> str:
    return file.file.partition("/")[0] if "/" in file.file else ""
