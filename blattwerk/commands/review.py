"""The command that serves the staff's pages on one's own computer."""

import sys
from typing import TYPE_CHECKING

import click

from blattwerk.commands import options
from blattwerk.commands.exports import course_exports
from blattwerk.commands.terminal import say

if TYPE_CHECKING:
    from blattwerk.generator.course.course import Course


@click.command()
@click.argument("sheet", default="")
@click.option("--port", type=click.IntRange(0, 65535), help="The port. [default: a free one]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--name", help="Who decides, for the record and for their groups. [default: your login]")
@options.unisolated
def review(sheet: str, port: int | None, no_browser: bool, name: str | None, unisolated: bool) -> None:
    """Mark, extend, upload and export in the browser.

    It opens at SHEET, or else at the term.
    """
    import signal
    import webbrowser
    from threading import Thread
    from urllib.parse import urlencode

    from blattwerk.generator.course.course import Course
    from blattwerk.grader.grading.live import LiveGrader
    from blattwerk.portal.links import LocalUser
    from blattwerk.portal.server import serving

    course, user = Course.here(), LocalUser(name or _login())
    with course.lock():
        pass  # A course that cannot be written to is refused now, and not at the first decision.
    if unisolated and not sheet:
        raise click.BadParameter("--unisolated holds for one sheet, so name that.")
    sheet = sheet and _checked(course, sheet, unisolated)
    grader = LiveGrader(course.root, unisolated=[sheet] * unisolated, report=say)
    if sheet:
        grader.wake(sheet)
    with serving(course.root, port or 0, user, grader) as site:
        start = f"?{urlencode({'sheet': sheet})}" if sheet else ""
        say(f"The review page is at: {site.address}/enter/{user.links.token(user.person)}{start}")
        say("Each decision is saved at once. Stop with Ctrl-C.")
        sys.stdout.flush()
        if not no_browser:
            Thread(
                target=webbrowser.open, args=[f"{site.address}/enter/{user.ticket}{start}"], daemon=True
            ).start()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        site.server.run()
        say("Bringing the results up to date …")
        grader.finish()
    say("Done.")


def _checked(course: "Course", sheet: str, unisolated: bool) -> str:
    """Return the sheet's name.

    Raises if it was not issued, or was graded --unisolated and this run is not.
    """
    from blattwerk.errors import BlattwerkError
    from blattwerk.generator.issue.record import require_issued
    from blattwerk.grader.results import read_making

    name = course_exports(course).sheet(sheet).name
    require_issued(course.root, name)
    if (made := read_making(course.root, name)) and made.unisolated and not unisolated:
        raise BlattwerkError(
            f"'{name}' was graded with --unisolated, and each decision marks a notebook again. "
            f"Run blattwerk review {name} --unisolated, or grade it again without that option."
        )
    return name


def _login() -> str:
    from getpass import getuser

    try:
        return getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return ""
