"""The `blattwerk` command. Bad input ends in one message and status 2."""

import io
import sys

import click

from blattwerk.commands import (
    authoring,
    exports,
    grade,
    imports,
    mail,
    review,
    serve,
    sheets,
    students,
    term,
)


class _InOrder(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_InOrder,
    commands=[
        exports.moodle,
        exports.ilias,
        exports.canvas,
        exports.handout,
        exports.nbgrader,
        exports.office,
        exports.archive,
        serve.links,
        serve.lti,
    ],
)
def export() -> None:
    """Results and sheets for other systems."""


@click.group(
    cls=_InOrder,
    commands=[
        *(sheets.demo, sheets.init, imports.import_, sheets.generate, sheets.key),
        *(grade.grade, review.review, mail.mail, term.grades, export),
        serve.serve,
        *(students.validate, students.practice),
        *(authoring.new, authoring.preview, authoring.verify, authoring.list_exercises),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="blattwerk", message="blattwerk %(version)s", help="Show the version.")
def app() -> None:
    """Personal exercise sheets with exact answers, marked as a good human marker would.

    A SHEET is a file in sheets/, without .toml.
    """


def main() -> None:
    from blattwerk.errors import BlattwerkError
    from blattwerk.workers import tune_process

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # A Windows pipe cannot take every name.
    tune_process()
    try:
        app(standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except BlattwerkError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
    except click.Abort:  # Ctrl-C
        print("Interrupted. Nothing stored is damaged; run the command again to finish.", file=sys.stderr)
        sys.exit(130)


def _fail(message: str) -> None:
    from blattwerk.commands.terminal import printable

    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(2)
