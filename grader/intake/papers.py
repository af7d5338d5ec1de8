"""Sorting scanned pages into papers, and papers to their students.

A page goes where its code says, unless a person has said otherwise. Whatever does not fit becomes a
`PageProblem`: no page is dropped, and none replaces another by itself.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from msgspec import structs

from blattwerk.files.storage import digest
from blattwerk.generator.course.events import (
    BoxRead,
    Events,
    FeedbackSent,
    GaveUp,
    PageMissing,
    PagePlaced,
    PaperGiven,
)
from blattwerk.generator.issue.printed import COVER, PrintedPaper
from blattwerk.grader.intake.file_owners import Claim, Ids
from blattwerk.grader.intake.submission_index import Content, ScannedPage, Submission

COPY_SIGN = "+"  # After a code, it names a further copy of a paper that was printed twice.
ATTACHED = 0  # the page number of a loose page that a person has put with a paper

ProblemKind = Literal[
    "unreadable", "blank", "foreign", "not_own", "late", "doubled", "missing", "no_owner", "two_papers"
]

_SENTENCES: dict[ProblemKind, str] = {
    "unreadable": "{pages} cannot be read. {fault}",
    "blank": "{pages} has no code and looks blank.",
    "foreign": "{pages} has a code that was not printed for this sheet.",
    "not_own": "{pages} is from paper {paper}, but {student} handed it in.",
    "late": "{pages} came after the feedback went out.",
    "doubled": "Page {number} of paper {paper} was scanned more than once: {pages}.",
    "missing": "Page {number} of paper {paper} is missing.",
    "no_owner": "Nobody is known to have written on {paper}: {pages}.",
    "two_papers": "Paper {paper} is one of several that {student} has.",
}


@dataclass(frozen=True)
class StackPage:
    """One page of a stack."""

    file: Submission
    position: int  # in the stack, from 1
    scan: ScannedPage
    uploaders: Ids = ()  # empty if staff scanned it

    @property
    def id(self) -> str:
        return self.scan.id

    def __str__(self) -> str:
        return (
            f"{self.file.file}, page {self.position}" if len(self.file.content.pages) > 1 else self.file.file
        )


@dataclass(eq=False)
class ScannedPaper:
    """A printed paper with what was scanned of it, and what people have read in its boxes."""

    id: str  # its code, and for a further copy COPY_SIGN
    printed: PrintedPaper
    owner: str = ""
    is_confirmed: bool = False  # a person has said whose it is
    copies: dict[int, list[StackPage]] = field(default_factory=dict)  # by page number
    attached: list[StackPage] = field(default_factory=list)  # extra sheets and loose pages
    empty: set[int] = field(default_factory=set)  # missing pages that count as empty
    readings: dict[str, BoxRead] = field(default_factory=dict)  # the last of each variable

    @property
    def label(self) -> str:
        return self.printed.label + COPY_SIGN * self.id.count(COPY_SIGN)

    @property
    def pages(self) -> list[StackPage]:
        """All that was scanned of it, in the order of reading."""
        return [*(page for _, copies in sorted(self.copies.items()) for page in copies), *self.attached]

    def as_file(self, scan: Submission) -> Submission:
        """Represent the paper as a `Submission`, with the time of the given scan."""
        content = Content("scan", stamps=self.printed.stamps)
        return structs.replace(scan, file=f"paper {self.label}", hash=digest(self.id), content=content)

    def page_of(self, variable: str) -> StackPage | None:
        """The page with this part's result box, unless it is missing or doubled."""
        copies = self.copies.get(self._page_numbers.get(variable, -1), ())
        return copies[0] if len(copies) == 1 else None

    def is_left_out(self, variable: str) -> bool:
        """Whether the part's page is missing, and a person has said that it counts as empty."""
        return (number := self._page_numbers.get(variable, -1)) in self.empty and number not in self.copies

    def pictures_of(self, variable: str) -> str:
        """A digest of the pages that may hold the answer. Empty while its own page is missing or doubled."""
        if not self.has_pictures(variable):
            return ""
        page = self.page_of(variable)
        return digest(page and page.id, sorted(each.id for each in self.attached))[:12]

    def reading(self, variable: str) -> BoxRead | None:
        """What a person read in the box, unless its page was replaced or an extra sheet has come since."""
        read = self.readings.get(variable)
        return (
            read if read and read.text is not None and read.pictures == self.pictures_of(variable) else None
        )

    def has_pictures(self, variable: str) -> bool:
        return self.page_of(variable) is not None or (self.is_left_out(variable) and bool(self.attached))

    @cached_property
    def _page_numbers(self) -> dict[str, int]:
        return {box.variable: box.page for box in self.printed.boxes if box.role == "result"}


@dataclass(frozen=True, eq=False)
class PageProblem:
    """Something about the scans that waits for a person. It holds up the mark of `student`, if any."""

    kind: ProblemKind
    pages: Sequence[StackPage] = ()
    paper: ScannedPaper | None = None
    number: int = 0  # of the paper's page
    student: str = ""

    @property
    def fields(self) -> dict[str, object]:
        return {
            "pages": " and ".join(map(str, self.pages)),
            "fault": self.pages[0].scan.fault if self.pages else "",
            "paper": self.paper.label if self.paper else "",
            "number": self.number,
            "student": self.student,
        }

    def __str__(self) -> str:
        return _SENTENCES[self.kind].format_map(self.fields).strip()


@dataclass(frozen=True)
class TeamPapers:
    """What a student or team has on paper. It is marked only if there is exactly one paper."""

    papers: Sequence[ScannedPaper] = ()
    problems: Sequence[PageProblem] = ()

    @property
    def paper(self) -> ScannedPaper | None:
        return self.papers[0] if len(self.papers) == 1 else None

    @cached_property
    def waits(self) -> str:
        """Describe the open problems, apart from boxes still to be read. Empty if there are none."""
        sentences = [str(problem) for problem in self.problems[:3]]
        if len(self.problems) > len(sentences):
            sentences.append(f"There are {len(self.problems) - len(sentences)} more problems with pages.")
        if (paper := self.paper) and not paper.is_confirmed and COVER in paper.printed.variables:
            sentences.append("Nobody has checked the name on the cover yet.")
        return " ".join(sentences)

    @cached_property
    def basis(self) -> str:
        """A digest of the pages, readings and problems. When it changes, the team must be marked again."""
        facts = [(p.id, [page.id for page in p.pages], sorted(p.empty), p.readings) for p in self.papers]
        return digest(facts, self.waits)


class ClassPapers:
    """Sorts all scanned pages of a sheet into papers, and collects the problems.

    `stacks` are the claims of the scanned files, and `teams` gives each student's team.
    """

    def __init__(
        self,
        printed: Mapping[str, PrintedPaper],
        stacks: Sequence[Claim],
        events: Events,
        teams: Mapping[str, Ids],
    ) -> None:
        self.printed, self._events, self._teams = printed, events, teams
        self.pages = _distinct_pages(stacks)
        self.placed = {e.scan: e for e in events.of_kind(PagePlaced)}
        self.placed = {id: e for id, e in self.placed.items() if e.paper is not None and id in self.pages}
        self.given = {event.paper: event.to for event in events.of_kind(PaperGiven)}
        self.problems: list[PageProblem] = []
        self.scanned: dict[str, ScannedPaper] = {}  # by id
        for page in self.pages.values():
            self._sort(page)
        # A paper that a person has called unused is set aside, with all its pages.
        self.unused = [paper for id, paper in self.scanned.items() if self.given.get(id) == ""]
        self.papers = {id: paper for id, paper in self.scanned.items() if self.given.get(id) != ""}
        self._add_decisions()
        self._by_team = self._gather()

    def of_team(self, team: Ids) -> TeamPapers | None:
        return self._by_team.get(team)

    def _sort(self, page: StackPage) -> None:
        scan, placed = page.scan, self.placed.get(page.id)
        id, number = (placed.paper or "", placed.page) if placed else (scan.paper, scan.page)
        if placed and not id:
            return  # A person has set it aside.
        uploader = page.uploaders[0] if page.uploaders else ""
        printed = self.printed.get(id.rstrip(COPY_SIGN))
        if printed is None or number > printed.pages:
            kind: ProblemKind = "foreign" if id else "blank" if scan.is_blank else "unreadable"
            self.problems.append(PageProblem(kind, [page], student=uploader))
            return
        paper = self.scanned.get(id) or self._new_paper(id, printed)
        if not placed and (doubt := self._doubt(page, paper)):
            self.problems.append(PageProblem(doubt, [page], paper, number, uploader))
            return
        self.scanned[id] = paper
        (paper.attached if number == ATTACHED else paper.copies.setdefault(number, [])).append(page)

    def _new_paper(self, id: str, printed: PrintedPaper) -> ScannedPaper:
        given = self.given.get(id)
        owner = given or (printed.holder if id in self.printed else "")
        return ScannedPaper(id, printed, owner if owner in self._teams else "", is_confirmed=bool(given))

    def _doubt(self, page: StackPage, paper: ScannedPaper) -> ProblemKind | None:
        """Name the problem if a student uploaded someone else's paper, or uploaded after the feedback."""
        if not page.uploaders:
            return None
        if paper.owner and set(self._teams[paper.owner]).isdisjoint(page.uploaders):
            return "not_own"
        told = (e.time for e in self._events.about(page.uploaders) if isinstance(e, FeedbackSent | GaveUp))
        return "late" if (arrived := page.file.arrived) and any(time < arrived for time in told) else None

    def _add_decisions(self) -> None:
        for missing in self._events.of_kind(PageMissing):
            if paper := self.papers.get(missing.paper):
                (paper.empty.add if missing.is_empty else paper.empty.discard)(missing.page)
        for read in self._events.of_kind(BoxRead):
            if paper := self.papers.get(read.paper):
                paper.readings[read.variable] = read

    def _gather(self) -> dict[Ids, TeamPapers]:
        own = defaultdict[Ids, list[ScannedPaper]](list)
        for paper in self.papers.values():
            if paper.owner and paper.printed.kind != "extra":
                own[self._teams[paper.owner]].append(paper)
        for paper in self.papers.values():
            others = own.get(self._teams.get(paper.owner, ()), [])
            self.problems += self._problems_of(paper, others)
            if paper.printed.kind == "extra" and others:
                others[0].attached += paper.pages
        held = defaultdict[Ids, list[PageProblem]](list)
        for problem in (problem for problem in self.problems if problem.student in self._teams):
            held[self._teams[problem.student]].append(problem)
        return {team: TeamPapers(own.get(team, ()), held.get(team, ())) for team in {*own, *held}}

    def _problems_of(
        self, paper: ScannedPaper, owners_papers: Sequence[ScannedPaper]
    ) -> Iterator[PageProblem]:
        if not owners_papers:
            yield PageProblem(
                "no_owner", paper.pages[:1], paper, student=paper.owner or self._neighbour(paper)
            )
            return
        if len(owners_papers) > 1 and paper in owners_papers:
            yield PageProblem("two_papers", paper.pages[:1], paper, student=paper.owner)
        for number in range(1, paper.printed.pages + 1):
            copies = paper.copies.get(number, [])
            if len(copies) > 1:
                yield PageProblem("doubled", copies, paper, number, paper.owner)
            elif not copies and number not in paper.empty and _is_needed(paper, number):
                yield PageProblem("missing", (), paper, number, paper.owner)

    def _neighbour(self, paper: ScannedPaper) -> str:
        """Whose an extra sheet probably is: its uploader's, or that of the paper before it in the stack."""
        first = paper.pages[0]
        if first.uploaders or paper.printed.kind != "extra":
            return first.uploaders[0] if first.uploaders else ""
        before = (
            self.papers.get(scan.paper) for scan in reversed(first.file.content.pages[: first.position])
        )
        return next((each.owner for each in before if each and each.printed.kind != "extra"), "")


def _is_needed(paper: ScannedPaper, number: int) -> bool:
    """Whether the page must be present. Staff scan every page, but students may skip one without boxes."""
    has_boxes = any(box.page == number for box in paper.printed.boxes)
    return has_boxes or not all(page.uploaders for page in paper.pages)


def _distinct_pages(stacks: Sequence[Claim]) -> dict[str, StackPage]:
    """Return all scanned pages by id. Of a file that was given twice, the first copy counts."""
    pages: dict[str, StackPage] = {}
    for stack in stacks:
        for position, scan in enumerate(stack.file.content.pages, 1):
            pages.setdefault(scan.id, StackPage(stack.file, position, scan, stack.others))
    return pages
