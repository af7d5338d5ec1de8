"""The commands for those who write exercises."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from blattwerk.commands.options import LANGUAGE, PATH
from blattwerk.commands.terminal import say, say_table, showing_progress, shown
from blattwerk.languages import Language

if TYPE_CHECKING:
    from blattwerk.authoring.statistics import Statistics
    from blattwerk.generator.course.templates import Templates
    from blattwerk.generator.issue.item import Item
    from blattwerk.generator.model.exercise_loader import LoadedExercise
    from blattwerk.generator.model.library import Library
    from blattwerk.generator.render.document import Task


def _course_or_defaults() -> tuple["Library", "Templates", Language]:
    """Return the course's exercises, templates and language. Outside a course, the built-in ones."""
    from blattwerk.generator.course.course import Course
    from blattwerk.generator.course.templates import Templates
    from blattwerk.generator.model.library import Library

    course = Course.find()
    return (
        (course.library, course.templates, course.settings.language)
        if course
        else (Library(), Templates(), "de")
    )


@click.command("list")
def list_exercises() -> None:
    """Show the exercises, with their parts, points and options."""
    from blattwerk.errors import BlattwerkError

    library, _, language = _course_or_defaults()
    for subject, names in library.subjects().items():
        say(f"# {subject.replace('_', ' ').capitalize() or 'This course'}\n")
        for name in names:
            try:
                _say_exercise(library.load(name), language)
            except BlattwerkError as error:
                say(f"{name}: cannot be loaded. {error}\n")


def _say_exercise(exercise: "LoadedExercise", language: str) -> None:
    from blattwerk.generator.model.exercise_text import TITLE

    options = exercise.options({})
    total = sum(part.points for part in exercise.parts(options))
    title = exercise.wordings[exercise.language(language)][TITLE].source.strip()
    say(f"{exercise.name}: {title} ({float(total):g} points; {', '.join(exercise.wordings)})")
    for part in exercise.model.parts.values():
        condition = f", with {part.when}" if part.when else ""
        say(f"  part    {part.name} ({part.kind.name}, {float(part.points):g}{condition})")
    for option, default in exercise.drawing.defaults.items():
        choices = ", ".join(map(_toml, exercise.model.choices.get(option, ())))
        say(f"  option  {option} = {_toml(default)}" + (f" (one of {choices})" if choices else ""))
    say(f"  givens  {', '.join({**exercise.example(options), **exercise.optional})}\n")


def _toml(value: Any) -> str:
    import json

    return json.dumps(value, default=str)


@click.command()
@click.argument("name")
def new(name: str) -> None:
    """Add a small working exercise to the course, to be rewritten."""
    from blattwerk.generator.course.course import Course
    from blattwerk.generator.course.scaffold import new_exercise

    folder = new_exercise(Course.here().root, name)
    say(f"Made {shown(folder)}. Edit exercise.py and the texts; one language is enough.")
    say(f"Then run: blattwerk preview {name}, and: blattwerk verify {name}")


@click.command()
@click.argument("name")
@click.option("--count", type=click.IntRange(1, 100), default=3, help="How many variants.")
@click.option(
    "--seed", type=click.IntRange(0), default=0, help="The first one's seed, as `verify` counts them."
)
@click.option("--language", type=LANGUAGE, help="[default: the course's]")
@click.option("--option", multiple=True, help="As in a sheet: datasets=4. Repeatable.")
@click.option("--output", type=PATH, help="Write a .pdf, .html, .md, .tex or .ipynb file.")
def preview(
    name: str, count: int, seed: int, language: Language | None, option: tuple[str, ...], output: Path | None
) -> None:
    """Show a few variants of an exercise with their solutions."""
    from dataclasses import replace

    from blattwerk.authoring.samples import sample
    from blattwerk.files.storage import write_file
    from blattwerk.generator.issue.item import Item
    from blattwerk.generator.model.draw import Drawer
    from blattwerk.generator.release.generate import parse_formats
    from blattwerk.generator.release.sheet_writer import render
    from blattwerk.generator.render.build_document import Heading, check_markup, compose
    from blattwerk.generator.render.formats import Renderer

    library, templates, usual = _course_or_defaults()
    drawer = Drawer(library.load(name), _options(option), {})
    items = [Item.alone(sample(drawer, seed + index)[0].variant, index + 1) for index in range(count)]
    heading = Heading(language or usual, name)
    for item in items:
        check_markup(item, heading.language)
    if output:
        format = parse_formats(output.suffix)[-1]
        document = compose(replace(heading, sheet=output.stem), items, solved=True)
        for file, data in render(Renderer(templates), document, items, format).items():
            write_file(output.with_name(file), data)
        say(f"Wrote {output}.")
        return
    document = compose(heading, items, solved=True)
    for index, (item, task) in enumerate(zip(items, document.tasks, strict=True)):
        say(f"# {task.title} (seed {seed + index})\n\n{task.text}\n")
        _say_questions(item, task)
    say(f"To see it typeset, with figures: blattwerk preview {name} --output preview.pdf")


def _say_questions(item: "Item", task: "Task") -> None:
    for part, question in zip(item.parts, task.questions, strict=True):
        say(f"{question.label}) [{part.name}, {question.points}] {question.text}")
        for letter, wording in question.options:
            say(f"   ({letter}) {wording}")
        say(f"\n{question.solution}\n")
        if part.kind.has_value:
            mistakes = (f"{mistake}: {value}" for mistake, value in item.mistakes(part).items())
            say("   " + "\n   ".join([f"truth: {item.truth(part)}", *mistakes]) + "\n")


def _options(pairs: tuple[str, ...]) -> dict[str, Any]:
    import tomllib

    options: dict[str, Any] = {}
    for name, _, value in (pair.partition("=") for pair in pairs):
        try:
            options[name.strip()] = tomllib.loads(f"value = {value}")["value"]
        except tomllib.TOMLDecodeError:
            options[name.strip()] = value  # The shell took its quotes.
    return options


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option(
    "--seeds", type=click.IntRange(1), default=200, help="Variants to try; a fifth as many for other options."
)
def verify(names: tuple[str, ...], seeds: int) -> None:
    """Stress-test exercises.

    Without a NAME, all are tried. Exits with 1, naming the seed, if one fails.
    """
    from blattwerk.authoring import verify
    from blattwerk.authoring.samples import option_sets
    from blattwerk.errors import BlattwerkError
    from blattwerk.generator.model.library import BUILT_IN, Library
    from blattwerk.generator.render.formats import Renderer

    library, templates, _ = _course_or_defaults()
    library = library if library.own else Library(BUILT_IN)  # so that they are checked like a course's own
    for name in set(names) - library.folders.keys():
        library.load(name)  # An unknown name is bad input, not a failed exercise.
    renderer, rows, remarks, failures = Renderer(templates), [], [], []
    with showing_progress() as progress:
        for name in names or library.folders:
            label, passed = name, {}
            try:
                exercise = library.load(name)
                for options in option_sets(exercise):
                    label, count = _label(name, options), max(1, seeds // 5) if options else seeds
                    passed[label] = verify.verify(exercise, options, count, renderer, progress)
                    rows.append(_row(label, passed[label]))
            except BlattwerkError as error:
                failures.append(f"FAILED {label}: {error}")
            else:
                remarks += _remarks(name, passed)
    if rows:
        say_table(["passed", "seeds", "distinct", "variants", "redraw rate", "a fixed guess earns"], rows)
    for line in (*remarks, *failures):
        say(line)
    if failures:
        sys.exit(1)


def _label(name: str, options: dict[str, Any]) -> str:
    return " ".join([name, *(f"{key}={_toml(value)}" for key, value in options.items())])


def _row(label: str, found: "Statistics") -> tuple[object, ...]:
    variants = f"about {found.variants:,}" if found.variants else "no repeat"
    return label, found.seeds, found.distinct, variants, f"{found.redraw_rate:.0%}", f"{found.guess:.0%}"


def _remarks(name: str, passed: dict[str, "Statistics"]) -> list[str]:
    """Collect an exercise's warnings and notes.

    `passed` holds the result for each set of options, by label.
    """
    idle = set.intersection(*(set(found.idle_mistakes) for found in passed.values()))
    warnings: dict[str, str] = {}
    for label, found in reversed(passed.items()):
        warnings |= {cause: f"Warning: {label}: {text}" for cause, text in found.warnings.items()}
    notes = (f"Note: {name}: the mistake '{each}' applied to no variant." for each in sorted(idle))
    return [*warnings.values(), *notes]
