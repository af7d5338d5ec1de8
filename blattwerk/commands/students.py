"""The student's commands. They need no course."""

from pathlib import Path

import click

from blattwerk.commands import options
from blattwerk.commands.terminal import say, say_table
from blattwerk.languages import Language


@click.command()
@click.argument("path", metavar="NOTEBOOK", type=options.PATH)
def validate(path: Path) -> None:
    """Show how each answer in a notebook will be read."""
    from blattwerk.errors import BlattwerkError
    from blattwerk.generator.course.templates import Templates
    from blattwerk.grader.notebooks import asked_parts, validation
    from blattwerk.grader.notebooks.notebook_file import read_notebook

    notebook, templates = read_notebook(path.read_bytes(), str(path)), Templates()
    language = asked_parts.language_of(notebook)
    lines, texts = validation.validate(notebook, templates, language), templates.texts("validate", language)
    if not lines and any(cell.grade_id for cell in notebook.cells):
        raise BlattwerkError(
            f"{path} has tests of its own. To check it, restart its kernel and run all cells."
        )
    if not lines:
        raise BlattwerkError(f"{path} has no answer cells. Is it the notebook that you were given?")
    say(
        texts["owner" if notebook.student else "no_owner"].format(
            sheet=notebook.sheet, student=notebook.student
        )
    )
    say_table(texts["headers"], [(line.variable, line.typed, line.reading) for line in lines])
    say(texts["summary"].format(fine=sum(line.is_fine for line in lines), count=len(lines)))


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@options.language
@click.option("--output", type=options.PATH, help="[default: practice.ipynb, or the next free name]")
def practice(names: tuple[str, ...], language: Language, output: Path | None) -> None:
    """Write a notebook for self-study, with instant marking.

    Without a NAME, it has all exercises.
    """
    import os
    import sys
    from importlib.util import find_spec
    from itertools import count

    from blattwerk.errors import BlattwerkError
    from blattwerk.files.storage import write_file
    from blattwerk.generator.course.templates import Templates
    from blattwerk.practice.notebook import practice_notebook

    usual = (Path(f"practice{f'-{number}' if number > 1 else ''}.ipynb") for number in count(1))
    path = output or next(path for path in usual if not path.exists())
    if path.exists():
        raise BlattwerkError(f"{path} is already there. Choose another name.")
    write_file(path, practice_notebook(names, language))
    texts = Templates().texts("practice", language)
    say(texts["written"].format(path=path))
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    say(f"  {python} -m jupyterlab {os.fspath(path)}" if find_spec("jupyterlab") else texts["install"])
