"""The arguments and options that several commands share."""

from pathlib import Path

import click

from blattwerk.languages import LANGUAGES

PATH = click.Path(path_type=Path)
LANGUAGE = click.Choice(LANGUAGES)

sheet = click.argument("sheet")
workers = click.option(
    "--workers", type=click.IntRange(1), help="Processes to use. [default: all cores, for long work]"
)
early = click.option(
    "--early", is_flag=True, help="Release feedback or solutions although someone may still hand in."
)
unisolated = click.option(
    "--unisolated", is_flag=True, help="Run students' code with your own rights, where it cannot be isolated."
)
language = click.option("--language", type=LANGUAGE, default="de", help="The language that students read.")
