"""The command that writes the term's table."""

from collections import Counter

import click

from blattwerk.commands.exports import course_exports, say_exported
from blattwerk.commands.terminal import say
from blattwerk.files import paths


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
    table = course_exports(course).term(report, share, so_far=so_far)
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
