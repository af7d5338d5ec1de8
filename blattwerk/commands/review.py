"""The command that serves the review page."""

import sys

import click

from blattwerk.commands import options
from blattwerk.commands.grading import sheet_with_drafts
from blattwerk.commands.terminal import say


@click.command()
@options.sheet
@click.option("--port", type=click.IntRange(0, 65535), help="The port. [default: a free one]")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--name", help="Who decides, for the record. [default: your login]")
@options.unisolated
def review(sheet: str, port: int | None, no_browser: bool, name: str | None, unisolated: bool) -> None:
    """Settle what needs a person, on a local web page."""
    import webbrowser
    from contextlib import suppress
    from threading import Thread

    from blattwerk.generator.course.course import Course
    from blattwerk.grader.review.server import serving

    course = Course.here()
    with course.lock():
        pass  # A course that cannot be written to is refused now, and not at the first decision.
    with serving(
        course.root,
        sheet_with_drafts(course, sheet).name,
        port or 0,
        unisolated=unisolated,
        name=name or _login(),
    ) as site:
        say(f"The review page is at: {site.address}")
        say("Each decision is saved at once. Stop with Ctrl-C.")
        sys.stdout.flush()
        if not no_browser:
            Thread(target=webbrowser.open, args=[site.first_visit], daemon=True).start()
        with suppress(KeyboardInterrupt):
            site.server.serve_forever()
        say("Bringing the results up to date …")
    say("Done.")


def _login() -> str:
    from getpass import getuser

    try:
        return getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        return ""
