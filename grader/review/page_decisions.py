"""What a person decides about scanned pages and papers. Each decision is an event, and can be taken back."""

from collections.abc import Iterable

from blattwerk.files import dates
from blattwerk.generator.course.events import PageMissing, PagePlaced, PaperGiven
from blattwerk.grader.intake.papers import ATTACHED, COPY_SIGN, ClassPapers, PageProblem, StackPage
from blattwerk.grader.review.refusals import Outdated, Refused
from blattwerk.grader.status import SheetRecords


def place_page(records: SheetRecords, scan: str, label: str, number: int, by: str) -> None:
    """Make a scan page `number` of the paper with this label or owner. ATTACHED makes it a loose page."""
    papers = records.papers
    _known(papers, scan)
    id = _paper_named(papers, label.strip())
    if not ATTACHED <= number <= (pages := papers.printed[id.rstrip(COPY_SIGN)].pages):
        raise Refused("scan_no_such_page", pages=pages)
    records.record(PagePlaced(time=dates.now(), by=by, scan=scan, paper=id, page=number))


def set_aside(records: SheetRecords, scans: Iterable[str], by: str) -> None:
    """Let these pages count for nobody. They stay stored."""
    pages = [_known(records.papers, scan) for scan in scans]
    records.record(*(PagePlaced(time=dates.now(), by=by, scan=page.id, paper="") for page in pages))


def settle_doubled(records: SheetRecords, scan: str, others: str, by: str) -> None:
    """Keep one copy of a page. The `others` are set "aside", "attached", or part of a second "copy"."""
    doubled = (problem for problem in records.papers.problems if problem.kind == "doubled")
    problem = next((each for each in doubled if any(page.id == scan for page in each.pages)), None)
    if problem is None or problem.paper is None:
        raise Outdated("scan_outdated")
    places = {
        "attached": (problem.paper.id, ATTACHED),
        "copy": (problem.paper.id + COPY_SIGN, problem.number),
    }
    paper, number = places.get(others, ("", ATTACHED))
    rest = (page for page in problem.pages if page.id != scan)
    records.record(
        *(PagePlaced(time=dates.now(), by=by, scan=page.id, paper=paper, page=number) for page in rest)
    )


def take_back_page(records: SheetRecords, scan: str, by: str) -> None:
    records.record(PagePlaced(time=dates.now(), by=by, scan=_known(records.papers, scan).id, paper=None))


def count_as_empty(
    records: SheetRecords, pages: Iterable[tuple[str, int]], by: str, *, is_empty: bool
) -> None:
    now = dates.now()
    records.record(*(PageMissing(time=now, by=by, paper=id, page=n, is_empty=is_empty) for id, n in pages))


def give_paper(records: SheetRecords, id: str, student: str | None, by: str) -> None:
    """`student` is empty for an unused paper, and None to take the decision back."""
    if id not in records.papers.scanned:
        raise Outdated("scan_outdated")
    records.record(PaperGiven(time=dates.now(), by=by, paper=id, to=student))


def likely_place(papers: ClassPapers, page: StackPage) -> PageProblem | None:
    """The missing page that an unread one probably is, by the pages beside it in its stack."""
    beside = page.file.content.pages[max(0, page.position - 2) : page.position + 1]
    for problem in papers.problems:
        is_near = (
            problem.paper and s.paper == problem.paper.id and abs(s.page - problem.number) == 1
            for s in beside
        )
        if problem.kind == "missing" and any(is_near):
            return problem
    return None


def _known(papers: ClassPapers, scan: str) -> StackPage:
    if scan not in papers.pages:
        raise Outdated("scan_outdated")
    return papers.pages[scan]


def _paper_named(papers: ClassPapers, label: str) -> str:
    """The scanned paper of this student or with this label, or else the one that was last printed with it."""
    own = [paper for paper in papers.papers.values() if paper.printed.kind != "extra"]
    found = [paper.id for paper in own if label and paper.owner == label]
    found = found or [p.id for p in papers.papers.values() if p.label.casefold() == label.casefold()]
    found = found or [id for id, p in papers.printed.items() if p.label.casefold() == label.casefold()][-1:]
    if len(found) != 1:
        raise Refused("scan_no_paper", label=label[:100])
    return found[0]
