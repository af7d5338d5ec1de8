"""Load-time checks: every name an author uses exists, and every part and mistake has its text."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

import msgspec

from blattwerk.errors import suggest
from blattwerk.generator.model import attachments, graph
from blattwerk.generator.model.definition import Definition
from blattwerk.generator.model.exercise import CodePart, Exercise, Part
from blattwerk.generator.model.exercise_text import HINT, INTRO, OPTION, TITLE, Key, Section, is_hint
from blattwerk.generator.model.pictures import PICTURE
from blattwerk.kinds import Function

SHARED = ("options", "mistakes")  # sections that serve every part


def check_definitions(model: Exercise, drawing: Definition, givens: Collection[str]) -> None:
    options = drawing.defaults
    _check_arguments(drawing, drawing.arguments[:1])
    for name, default in options.items():
        if not _is_storable(default):
            raise drawing.error(
                f"the option '{name}' needs a default that a sheet could write, such as 3, 0.5, \"1/2\" or "
                f"[1, 2], not {default!r}."
            )
    if undrawn := sorted(model.hidden - set(givens)):
        raise drawing.error(f"the hidden given '{undrawn[0]}' is never drawn. {suggest(undrawn[0], givens)}")
    if unknown := sorted(model.choices.keys() - options.keys()):
        raise drawing.error(f"draw has no option '{unknown[0]}'. {suggest(unknown[0], options)}")
    known = {*givens, *options}
    for name, definition in model.definitions.items():
        if name in known or name in SHARED:
            raise definition.error(f"the name '{name}' is taken. Choose another for this function.")
        if part := model.parts.get(name):
            _check_part(part, options, known)
            if isinstance(part, CodePart):
                _check_code_part(part, known, {*givens, *options} - model.hidden)
        else:
            _check_arguments(definition, known)
        known.add(name)
    for figure in model.figures.values():
        _check_arguments(figure, {*figure.arguments[:1], "language", *known})


def _is_storable(default: object) -> bool:
    try:
        msgspec.json.encode(default)
    except TypeError:
        return False
    return True


def _check_part(part: Part, options: Collection[str], known: Collection[str]) -> None:
    if part.when and part.when not in options:
        raise part.definition.error(f"draw has no option '{part.when}'. {suggest(part.when, options)}")
    is_function = part.kind.is_function
    for way in () if is_function or part.kind.is_drawing else part.ways:
        _check_arguments(way, known)
    for helper in part.kind.helpers:
        _check_arguments(helper, {"rng", *known} if is_function else known)
    if isinstance(part.around, Definition):
        _check_arguments(part.around, known)
    if part.computed and isinstance(part.computed.distractors, Definition):
        _check_arguments(part.computed.distractors, {part.name, *known})
    if part.checker:
        _check_arguments(part.checker, {"answer", part.name, *known})
    for mistake in part.known_mistakes.values():
        _check_arguments(mistake, part.definition.arguments if is_function else {part.name, *known})


def _check_code_part(part: CodePart, known: Collection[str], visible: Collection[str]) -> None:
    reference = part.definition
    if reference.is_class and (part.kind.helpers or not part.trials):
        raise reference.error(f"a class is tried by @{part.name}.trial, and takes no `inputs`.")
    if not part.kind.helpers and not part.trials:
        raise reference.error(f"give '{part.name}' `inputs`, or a @{part.name}.trial.")
    for trial in part.trials:
        trial.check(known, visible)
        if trial.inputs:
            _check_arguments(trial.inputs, {"rng", *known})


def _check_arguments(definition: Function, known: Collection[str]) -> None:
    for name in definition.arguments:
        if name not in known and name not in definition.defaults:
            raise definition.error(f"'{name}' is neither a given nor defined earlier. {suggest(name, known)}")


def check_wording(model: Exercise, wording: Mapping[Key, Section], givens: set[str]) -> None:
    everything = givens | set(model.definitions)
    for key, section in wording.items():
        if key not in (TITLE, INTRO):
            _check_heading(model, key, section)
        _check_names(model, key, section, everything)
        _check_files(model, key, section)
    _check_complete(model, wording)


def _check_complete(model: Exercise, wording: Mapping[Key, Section]) -> None:
    for name, part in model.parts.items():
        if (name,) not in wording:
            raise wording[TITLE].error(f"the section '## {name}' is missing.")
        options = part.kind.keys
        if (name, OPTION) in wording or not any(
            (under, k) in wording for under in (name, "options") for k in options
        ):
            options = ()  # One section words them all, or they are printed as they are.
        for shared, headings in (("mistakes", part.known_mistakes), ("options", options)):
            for heading in headings:
                if (name, heading) not in wording and (shared, heading) not in wording:
                    raise wording[name,].error(f"the section '### {heading}' is missing under '## {name}'.")


def _check_names(model: Exercise, key: Key, section: Section, everything: set[str]) -> None:
    if key[1:] == ("solution",):
        section.check_names(everything, withheld=everything)
        return
    allowed = everything - graph.answers(model) | ({OPTION} if key[1:] == (OPTION,) else set())
    section.check_names(allowed, withheld=everything)
    if model.hidden & section.names():
        # A hidden given may choose a picture, since students never see the picture's name.
        words = replace(section, source=PICTURE.sub(r"\1", section.source))
        words.check_names(allowed - model.hidden, withheld=everything)


def _check_files(model: Exercise, key: Key, section: Section) -> None:
    """Check the pictures and linked files. Those with a value in their name are checked in each variant."""
    for _, name, _ in PICTURE.findall(attachments.name_files(section.source)):
        if "<" not in name:
            check_picture(model, key, section, name)
    for name in attachments.linked_files(section.source):
        if problem := attachments.file_problem(Path(section.file).parent, name):
            raise section.error(problem, f"({name})")


def check_picture(model: Exercise, key: Key, section: Section, name: str) -> None:
    """Refuse a name that is no figure and no file in the exercise's folder, or that gives a plot away."""
    problem = None
    if "." in name:
        problem = attachments.file_problem(Path(section.file).parent, name)
    elif name not in model.figures:
        problem = f"there is no figure '{name}'. {suggest(name, model.figures)}"
    elif name in model.parts and model.parts[name].kind.is_drawing and key[1:] != ("solution",):
        problem = f"'{name}' is the figure that students are to draw. Only solutions may show it."
    if problem:
        raise section.error(problem, f"({name})")


def _check_heading(model: Exercise, key: Key, section: Section) -> None:
    valid: Collection[str]
    if key == (HINT,) and HINT not in model.parts:
        raise section.error("a hint belongs to one part. Put `### hint` below that part's question.")
    if is_hint(key) and key[0] in model.parts and key[1] not in model.parts[key[0]].kind.keys:
        if PICTURE.search(section.source) or attachments.linked_files(section.source):
            raise section.error("a hint can hold no picture and no file.")
        return
    if len(key) == 1:
        valid = [*model.parts, *SHARED]
    elif len(key) == 3:
        valid = ["reason"]
    elif key[0] == "mistakes":
        if any(part.checker for part in model.parts.values()):
            return
        valid = {name for part in model.parts.values() for name in part.known_mistakes}
    elif (
        key[0] == "options" or (part := model.parts[key[0]]).kind.draws_keys or part.checker or part.computed
    ):
        return  # Drawn options, and the sections that a check names, are only known later.
    else:
        valid = ["solution", HINT, *part.known_mistakes, *part.kind.keys]
        valid += [OPTION] if part.kind.keys else []
    if key[-1] not in valid:
        raise section.error(f"the heading '{key[-1]}' names nothing here. {suggest(key[-1], valid)}")
