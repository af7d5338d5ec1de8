"""Loading one exercise: its code and its texts."""

import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from blattwerk.errors import BlattwerkError, suggest
from blattwerk.files.storage import fingerprint, read_text
from blattwerk.generator.model import shared_code
from blattwerk.generator.model.attachments import linked_files
from blattwerk.generator.model.definition import Definition, Unsuitable, blame
from blattwerk.generator.model.exercise import REVISION, Exercise, Part
from blattwerk.generator.model.exercise_text import Key, Section, read_wording
from blattwerk.generator.model.load_checks import check_definitions, check_wording
from blattwerk.generator.model.rng import Rng
from blattwerk.generator.model.source_notebook import SourceNotebook
from blattwerk.languages import LANGUAGES
from blattwerk.maths.values import Value, exact

MAX_DRAWS = 2000


@dataclass(frozen=True, eq=False)
class LoadedExercise:
    """An exercise's code together with its texts."""

    folder: Path
    model: Exercise
    drawing: Definition
    texts: tuple[Path, ...]  # one file for each language
    shared: Path | None = None  # the lib/ that it may import from
    notebook: SourceNotebook | None = None  # for an nbgrader source notebook, which has no exercise.py

    @property
    def name(self) -> str:
        return self.folder.name

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.folder, *([self.shared] if self.shared else []))

    @cached_property
    def wordings(self) -> Mapping[str, Mapping[Key, Section]]:
        return {path.stem: read_wording(path) for path in self.texts}

    @cached_property
    def optional(self) -> dict[str, Value]:
        """Givens that a draw may leave out, because a definition has a default for them."""
        definitions = self.model.definitions
        return {
            name: default
            for definition in definitions.values()
            for name, default in definition.defaults.items()
            if name not in definitions and name not in self.drawing.defaults
            if definition.name not in definition.code_parts
        }

    @cached_property
    def links(self) -> list[tuple[Key, str]]:
        """Each file that a section of the text hands out, in any language."""
        sections = (each for wording in self.wordings.values() for each in wording.items())
        return [(key, name) for key, section in sections for name in linked_files(section.source)]

    def language(self, wanted: str) -> str:
        """Choose the wanted language, or the only one that the exercise is written in."""
        return wanted if wanted in self.wordings else next(iter(self.wordings))

    def options(self, chosen: Mapping[str, Any]) -> dict[str, Any]:
        """Check the options that a sheet sets, and add the defaults of the others."""
        defaults = self.drawing.defaults
        for name, value in chosen.items():
            if name not in defaults:
                known = [*defaults, "id", "given", "points", "bonus", "void"]
                raise BlattwerkError(f"'{self.name}' has no option '{name}'. {suggest(name, known)}")
            allowed = self.model.choices.get(name)
            usual = (
                list(defaults[name]) if isinstance(defaults[name], tuple) else defaults[name]
            )  # as in TOML
            if usual is not None and type(value) not in (type(usual), type(defaults[name])):
                example = repr(usual).replace("True", "true").replace("False", "false")
                raise BlattwerkError(f"the option '{name}' takes a value like {example}, not {value!r}.")
            if allowed is not None and value not in allowed:
                listed = ", ".join(map(repr, allowed))
                raise BlattwerkError(f"the option '{name}' must be one of {listed}, not {value!r}.")
        return {**defaults, **chosen}

    def with_defaults(self, stored: Mapping[str, Any]) -> dict[str, Any]:
        """Add the defaults to issued options, since the exercise may have gained options since then."""
        defaults = self.drawing.defaults
        return {**defaults, **({REVISION: 1} if REVISION in defaults else {}), **stored}

    def parts(self, options: Mapping[str, Any]) -> tuple[Part, ...]:
        return tuple(part for part in self.model.parts.values() if not part.when or options[part.when])

    def draw(self, rng: Rng, options: Mapping[str, Any]) -> dict[str, Value]:
        """Call the author's draw once. Raises Unsuitable if one of its requirements fails."""
        givens: dict[str, Value] = self.drawing.apply({self.drawing.arguments[0]: rng, **options}, _givens)
        return givens

    def example(self, options: Mapping[str, Any]) -> dict[str, Value]:
        """Draw givens from a fixed seed, to learn their names and shapes."""
        rng = Rng("example")
        for _ in range(MAX_DRAWS):
            try:
                return self.draw(rng, options)
            except Unsuitable as error:
                reason = error
        raise self.drawing.error(f"none of {MAX_DRAWS} draws was usable. The last one: {reason}")


def _givens(drawn: Any) -> dict[str, Value]:
    if not isinstance(drawn, dict) or not all(isinstance(n, str) and n.isidentifier() for n in drawn):
        raise TypeError('draw must return the givens by name, as in {"n": n}')
    return {name: exact(value) for name, value in drawn.items()}


def load(folder: Path, shared: Path | None) -> LoadedExercise:
    """Run an exercise's exercise.py and find its texts. `shared` is the lib/ that it may import from."""
    if shared:
        shared_code.use(shared, fingerprint(shared))
    model = _run(folder / "exercise.py")
    if model.drawing is None or not model.drawing.arguments or not model.parts:
        raise BlattwerkError(f"{folder / 'exercise.py'} needs @exercise.draw on draw(rng), and a part.")
    paths = [path for language in LANGUAGES if (path := folder / f"{language}.md").is_file()]
    if not paths:
        raise BlattwerkError(f"{folder} needs its text in de.md or en.md.")
    return LoadedExercise(folder, model, model.drawing, tuple(paths), shared)


def check(loaded: LoadedExercise) -> None:
    """Refuse definitions and texts that name what the exercise does not have."""
    names = {*loaded.example(loaded.options({})), *loaded.optional}
    check_definitions(loaded.model, loaded.drawing, names)
    for wording in loaded.wordings.values():
        check_wording(loaded.model, wording, names | set(loaded.drawing.defaults))


def _run(path: Path) -> Exercise:
    # Not imported: two courses may both have an exercise "mean", the file may be in any encoding, and no
    # __pycache__ is to be left in the course.
    module = ModuleType("exercise_" + re.sub(r"\W", "_", str(path.parent)))
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    with blame(str(path)):
        exec(compile(read_text(path), str(path), "exec"), module.__dict__)
    model = getattr(module, "exercise", None)
    if not isinstance(model, Exercise):
        raise BlattwerkError(f"{path} needs the line `exercise = Exercise()`.")
    return model
