"""The commands of the course site."""

import sys

import click

from blattwerk.commands import options
from blattwerk.commands.exports import course_exports, say_exported
from blattwerk.commands.terminal import say, shown
from blattwerk.files import paths


@click.command()
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, help="The port on 127.0.0.1; 0 takes a free one."
)
def serve(port: int) -> None:
    """Run the course site, where students answer and hand in.

    A sheet is shown from its `opens` on. `blattwerk export links --url BASE` writes everyone's sign-in link.
    In course.toml, `practice = ["EXERCISE"]` lists exercises for practice, `staff = ["NAME"]` who may review,
    and [lti] a learning platform. docs/site.md has the steps for TLS.
    """
    import logging
    import signal

    _require_extra()
    from blattwerk.background import keep_pauses_short, keep_threads_on_one_core
    from blattwerk.generator.course.course import Course
    from blattwerk.portal.pages.public import check_own_frame
    from blattwerk.portal.server import check_settings, serving

    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    logging.getLogger("blattwerk").setLevel(logging.INFO)
    course = Course.here()
    check_own_frame(course.templates)
    notices = check_settings(course)
    keep_threads_on_one_core()
    keep_pauses_short()
    with serving(course.root, port) as site:
        say(f"The site is at: {site.address}")
        for notice in notices:
            say(f"Note: {notice}")
        if not paths.links_table(course.root).exists():
            say(f"To write everyone's sign-in link: blattwerk export links --url {site.address}")
        say("Stop with Ctrl-C.")
        sys.stdout.flush()
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        site.server.run()
    say("Stopped.")


@click.command()
@click.option("--url", metavar="BASE", help="Where students reach the site. [default: as last time]")
@click.option(
    "--replace",
    multiple=True,
    metavar="ID",
    help="Withdraw this student's or staff member's link, and make a new one.",
)
def links(url: str | None, replace: tuple[str, ...]) -> None:
    """Write everyone's sign-in link for the course site."""
    from blattwerk.generator.course.course import Course
    from blattwerk.portal.link_delivery import export_links
    from blattwerk.portal.links import is_unprotected

    course = Course.here()
    made = export_links(course, url or "", replace)
    if is_unprotected(made.url):
        say("Note: Without https, links and answers cross the network in the clear. See docs/site.md.")
    for name in replace:
        say(f"The earlier link of {name} no longer works, and whoever used it is signed out.")
    say(f"Wrote {shown(paths.links_table(course.root))}: one link per student. Do not publish it")
    staff = ", ".join(course.settings.staff) or "nobody"
    say(f"Wrote {shown(paths.links_table(course.root, staff=True))}: for {staff} (`staff` in course.toml)")
    say("To send the students theirs: blattwerk mail --links")


@click.command()
@options.sheet
def lti(sheet: str) -> None:
    """Post the settled grades to the learning platform."""
    _require_extra()
    from blattwerk.errors import BlattwerkError

    exports = course_exports()
    posted, results = exports.lti(exports.sheet(sheet))
    say_exported(posted.report)
    say(f"Posted: {posted.count} of {len(results.students)} grades.")
    if posted.failures:
        raise BlattwerkError(f"Settled grades that the platform did not take: {posted.failures}.")


def _require_extra() -> None:
    from importlib.util import find_spec

    from blattwerk.errors import BlattwerkError

    if not find_spec("pylti1p3"):
        raise BlattwerkError("This needs the extra [serve]. In a clone: pipx install --force '.[serve]'")
