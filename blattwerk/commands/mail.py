"""The command that emails students their sheets or their feedback."""

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from blattwerk.commands import options
from blattwerk.commands.exports import course_exports, say_exported
from blattwerk.commands.terminal import say, showing_progress

if TYPE_CHECKING:
    from blattwerk.generator.course.course import Course
    from blattwerk.generator.course.settings import MailSettings
    from blattwerk.grader.platforms.mail import Mailing
    from blattwerk.grader.platforms.mail.sender import Plan

PASSWORD = "BLATTWERK_SMTP_PASSWORD"
MAX_LISTED = 20


@click.command()
@click.argument("sheet", default="")
@click.option("--feedback", is_flag=True, help="Send the feedback, not the sheet.")
@click.option("--links", is_flag=True, help="Send the sign-in link for the course site.")
@options.early
@click.option("--yes", is_flag=True, help="Send without asking.")
@click.option("--again", multiple=True, metavar="ID", help="Send this student's letter even if it was sent.")
def mail(sheet: str, feedback: bool, links: bool, early: bool, yes: bool, again: tuple[str, ...]) -> None:
    """Email each student their sheet, feedback or link. It shows what it would send, and asks."""
    from blattwerk.generator.course.course import Course
    from blattwerk.grader.grading.current import require_not_secret
    from blattwerk.grader.platforms.mail.sheet_letters import feedback_letters, sheet_letters
    from blattwerk.portal.link_delivery import link_letters

    if (links and feedback) or not (links or sheet):
        raise click.BadParameter("give SHEET, SHEET --feedback, or --links.")
    course = Course.here()
    if links:
        send(course, link_letters(course), yes=yes, again=again)
        return
    exports = course_exports(course)
    settings = exports.sheet(sheet)
    if feedback:
        mailing = feedback_letters(course, exports.release(settings, exports.results(settings), early))
    else:
        require_not_secret(course, settings)
        mailing = sheet_letters(course, settings)
    send(course, mailing, yes=yes, again=again)


def send(course: "Course", mailing: "Mailing", *, yes: bool, again: Sequence[str] = ()) -> None:
    """Show the letters that are still to be sent, ask, and send them."""
    from blattwerk.grader.platforms.mail.log import mail_log
    from blattwerk.grader.platforms.mail.sender import Sender, plan
    from blattwerk.grader.platforms.mail.smtp import TOKEN, Server

    settings = _settings(course)
    with mail_log(course.root) as log:
        planned = plan(mailing, log, again)
        _preview(planned, settings)
        say_exported(mailing.report)
        if not planned.letters or not (yes or _is_confirmed()):
            say("Nothing was sent." + " To send without being asked: --yes" * bool(planned.letters))
            return
        token = os.environ.get(TOKEN, "").strip()
        sender = Sender(
            Server(settings, "" if token else _password(settings), token), log, settings.per_minute
        )
        try:
            with showing_progress() as progress:
                sender.send(mailing, planned.letters, progress)
        finally:
            say_exported(sender.report)
            say(f"Sent: {sender.sent} of {len(planned.letters)}.")


def _settings(course: "Course") -> "MailSettings":
    from blattwerk.errors import BlattwerkError

    if course.settings.mail is None:
        raise BlattwerkError(
            'course.toml names no mail server. Add at its end:\n[mail]\nhost = "smtp.example.org"\n'
            'sender = "Your Name <you@example.org>"\nuser = "your login there"'
        )
    return course.settings.mail


def _preview(plan: "Plan", settings: "MailSettings") -> None:
    from blattwerk.grader.platforms.mail.smtp import security, sender_of

    if plan.letters:
        first = plan.letters[0]
        say(f"The first letter:\n\n  From: {sender_of(settings)}\n  To: {first.student.email}")
        for line in f"Subject: {first.subject}\n\n{first.body}".splitlines():
            say(f"  {line}".rstrip())
        say()
        how = "without TLS" if security(settings) == "none" else "with TLS"
        say(f"To send through {settings.host}:{settings.port}, {how}: {len(plan.letters)}")
    for letter in plan.letters[:MAX_LISTED]:
        say(f"  {letter.student.id}  {letter.student.email}  {', '.join(letter.attachments)}".rstrip())
    if len(plan.letters) > MAX_LISTED:
        say(f"  … and {len(plan.letters) - MAX_LISTED} more")
    if plan.changed:
        say(f"Of these, changed since they were sent: {plan.changed}")
    if plan.sent_before:
        say(f"Sent before, and not again: {plan.sent_before}")


def _is_confirmed() -> bool:
    try:
        return input("Send them? [y/N] ").strip().casefold() in ("y", "yes", "j", "ja")
    except EOFError:
        say()
        return False


def _password(settings: "MailSettings") -> str:
    from getpass import getpass

    from blattwerk.errors import BlattwerkError

    if not settings.user or PASSWORD in os.environ:
        return os.environ.get(PASSWORD, "")
    if not sys.stdin.isatty():
        raise BlattwerkError(f"There is no terminal to ask for the mail password in. Set {PASSWORD}.")
    return getpass(f"Password of {settings.user} at {settings.host}: ")
