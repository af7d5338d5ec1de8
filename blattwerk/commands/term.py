"""The command that writes the term's table."""

from collections import Counter
from typing import TYPE_CHECKING

import click

from blattwerk.commands.exports import current_results, say_exported
from blattwerk.commands.grading import sheet_with_drafts
from blattwerk.commands.terminal import say
from blattwerk.files import paths

if TYPE_CHECKING:
    from collections.abc import Iterator
    from fractions import Fraction

    from blattwerk.generator.course.course import Course
    from blattwerk.generator.course.settings import Sheet
    from blattwerk.grader.platforms.student_zips import Exported
    from blattwerk.grader.reports.term import TermTable


@click.command()
@click.option(
    "--threshold",
    metavar="SHARE",
    help="Of all points, to pass: 0.5 or 50%. [default: pass_share in course.toml]",
)
@click.option("--so-far", is_flag=True, help="Decide as if the term ended now, with the graded sheets.")
def grades(threshold: str | None, so_far: bool) -> None:
    """Write the term's table over all sheets, and say who has passed."""
    from blattwerk.errors import BlattwerkError
    from blattwerk.files.storage import write_file
    from blattwerk.files.tables import csv_bytes, xlsx_bytes
    from blattwerk.generator.course.course import Course
    from blattwerk.grader.platforms.student_zips import Exported
    from blattwerk.grader.reports.term import parse_threshold
    from blattwerk.grader.reports.term_rows import idle_rules, term_rows

    course, report = Course.here(), Exported()
    share = None if threshold is None else parse_threshold(threshold)
    table = current_table(course, report, share, so_far=so_far)
    if not table.graded:
        raise BlattwerkError("No sheet is graded yet. Run: blattwerk grade SHEET PATH")
    report.notices.extend(idle_rules(course, table))
    for id, standing in table.standings.items():
        if standing.outcome == "open":
            is_ahead = table.rules.lacking_sheets or any(s.is_ahead for s in standing.scores.values())
            report.name(_AHEAD if is_ahead else "Open until their review is settled", id)
    if ahead := report.listed.pop(_AHEAD, None):
        report.notices.append(f"{_AHEAD}: {len(ahead)}. To decide with the graded sheets alone: --so-far")
    rows = list(term_rows(course, table))
    for suffix, data in (("csv", csv_bytes(rows)), ("xlsx", xlsx_bytes(rows))):
        write_file(path := paths.results_root(course.root) / f"grades.{suffix}", data)
        report.written[path] = f"the term's table over {', '.join(table.graded)}"
    counts = Counter(standing.outcome for standing in table.standings.values())
    say(
        f"With {float(table.rules.requirements[0].share * 100):g} % to pass: "
        + ", ".join(f"{counts[o]} {o}" for o in ("passed", "failed", "open"))
        + "."
    )
    say_exported(report)


_AHEAD = "Open, since sheets are still open or to come"


def current_table(
    course: "Course", report: "Exported", share: "Fraction | None" = None, *, so_far: bool = False
) -> "TermTable":
    """The table, once each sheet's results are up to date. What is left out or may change is in `report`."""
    from blattwerk.files import dates
    from blattwerk.grader.grading.current import is_graded
    from blattwerk.grader.reports.term import SheetScores, term_table
    from blattwerk.grader.status import SheetRecords

    columns, now = [], dates.now()
    for sheet in _sheets(course, report):
        results = (
            current_results(course, sheet, update_earlier=False) if is_graded(course, sheet.name) else None
        )
        scores = SheetScores(SheetRecords(course, sheet, results=results))
        if results is None and not sheet.exam:
            report.name("Not graded yet, so not counted", sheet.name)
        if results and any(file.state == "problem" and not file.student for file in results.files):
            report.name("With files that are nobody's yet, which may change an outcome", sheet.name)
        if results or (scores.is_in_term(now) and not so_far):
            columns.append(scores.of_current_results(now, so_far=so_far))
    order = course.sheet_names()
    columns.sort(key=lambda column: order.index(column.sheet.name))
    return term_table(course, columns, share, so_far=so_far)


def _sheets(course: "Course", report: "Exported") -> "Iterator[Sheet]":
    """In the order in which they spend late days. A faulty sheet that was never issued is passed over."""
    from blattwerk.errors import BlattwerkError

    sheets = []
    for name in course.sheet_names():
        try:
            sheets.append(course.sheet(name))
        except BlattwerkError as error:
            if paths.issued_file(course.root, name).exists():
                raise
            report.notices.append(f"Not counted: {error}")
    for sheet in sorted(sheets, key=lambda sheet: sheet.due.timestamp() if sheet.due else 0):
        yield sheet_with_drafts(course, sheet.name)
