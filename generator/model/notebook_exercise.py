"""A source notebook as an exercise: a part for each graded cell, and givens if one of its cells draws any."""

import ast
import io
import random
from collections.abc import Mapping
from contextlib import chdir, redirect_stdout
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np
import sympy

from blattwerk.errors import BlattwerkError
from blattwerk.generator.model.definition import Definition, blame
from blattwerk.generator.model.exercise import Exercise, Part
from blattwerk.generator.model.exercise_loader import LoadedExercise
from blattwerk.generator.model.exercise_text import INTRO, TITLE, Key, Section
from blattwerk.generator.model.rng import Rng
from blattwerk.generator.model.source_notebook import SourceCell, SourceNotebook
from blattwerk.kinds import text
from blattwerk.languages import LANGUAGES
from blattwerk.maths.values import Value

MAX_GIVEN_CHARACTERS = 1_000_000
_TOOLS = (ModuleType, random.Random, np.random.Generator, np.random.RandomState)


@dataclass(frozen=True, eq=False, kw_only=True)
class NotebookExercise(LoadedExercise):
    """Its parts have no truth. Their marks come from the notebook's tests, or from a person."""

    notebook: SourceNotebook = field()

    @property
    def name(self) -> str:
        return self.notebook.path.name

    @cached_property
    def wordings(self) -> Mapping[str, Mapping[Key, Section]]:
        """Only names, for tables and reports. The notebook's own Markdown may be beyond our renderer."""
        names = {TITLE: self.name} | {(part,): cell.grade_id for part, cell in self.notebook.graded.items()}
        texts = {key: f"`{name.translate(dict.fromkeys(b'`<['))}`" for key, name in names.items()}
        texts |= {INTRO: ""} | {(part, "solution"): "" for part in self.notebook.graded}
        return {
            language: {key: Section(self.name, 1, source, language) for key, source in texts.items()}
            for language in LANGUAGES
        }

    def draw(self, rng: Rng, options: Mapping[str, Any]) -> dict[str, Value]:
        """Run the cell that draws givens. A whole number is kept as one, and all else as Python source."""
        cell = next((cell for cell in self.notebook.cells if cell.role == "givens"), None)
        if cell is None:
            return {}
        place = f"{self.name}, the cell that draws givens"
        with blame(place), chdir(self.folder), redirect_stdout(io.StringIO()):
            names = _run_seeded(cell.solved, place, rng)
        drawn = {
            name: sympy.Integer(value) if type(value) is int else _source(value, f"{place}: '{name}'")
            for name, value in names.items()
            if not name.startswith("_") and not callable(value) and not isinstance(value, _TOOLS)
        }
        if sum(len(str(value)) for value in drawn.values()) > MAX_GIVEN_CHARACTERS:
            raise BlattwerkError(f"{place}: the givens take over 1 MB. Draw a seed, and the data from that.")
        return drawn


def notebook_exercise(notebook: SourceNotebook) -> NotebookExercise:
    model = Exercise()
    for name, cell in notebook.graded.items():
        model.definitions[name] = definition = Definition(lambda: None, name)
        model.parts[name] = Part(definition, text.Text(), cell.points)
    return NotebookExercise(notebook.path.parent, model, Definition(lambda rng: {}), (), notebook=notebook)


def givens_source(cell: SourceCell, givens: Mapping[str, Value]) -> str:
    """What a student gets in place of the cell that draws: its imports, and their own values."""
    imports = [
        ast.unparse(s) for s in ast.parse(cell.solved).body if isinstance(s, ast.Import | ast.ImportFrom)
    ]
    values = [f"{name} = {value}" for name, value in givens.items()]
    needed = {"np.array(": "import numpy as np", "Fraction(": "from fractions import Fraction"}
    imports += [line for use, line in needed.items() if any(use in value for value in values)]
    return "\n".join([*dict.fromkeys(imports), *([""] if imports else []), *values])


def _run_seeded(source: str, place: str, rng: Rng) -> dict[str, Any]:
    """Run code with `random`, `np.random` and `default_rng()` all seeded from `rng`."""
    from unittest.mock import patch

    names: dict[str, Any] = {}
    seed, unseeded = int(rng.numpy.integers(2**32)), np.random.default_rng
    random.seed(seed)
    np.random.seed(seed)
    with patch.object(
        np.random, "default_rng", lambda seed=None: rng.numpy if seed is None else unseeded(seed)
    ):
        exec(compile(source, place, "exec"), names)
    return names


def _source(value: Any, what: str) -> str:
    """Python source that gives this value back exactly."""
    if isinstance(value, np.ndarray):
        return f"np.array({_source(value.tolist(), what)}, dtype={str(value.dtype)!r})"
    if isinstance(value, np.generic):
        return _source(value.item(), what)
    if type(value) is float and not np.isfinite(value):
        return f"float('{value}')"
    if value is None or type(value) in (bool, int, float, complex, str, bytes, range, Fraction):
        return repr(value)
    if type(value) is dict:
        return "{" + ", ".join(f"{_source(k, what)}: {_source(v, what)}" for k, v in value.items()) + "}"
    if type(value) not in (list, tuple, set):
        raise BlattwerkError(
            f"{what} is a {type(value).__name__}. Givens are numbers, texts, lists, dictionaries or arrays. "
            "Build the rest in the next cell, or start a helper's name with _."
        )
    items = [_source(item, what) for item in value]
    if type(value) is tuple:
        return f"({', '.join(items)}{',' * (len(items) == 1)})"
    return f"[{', '.join(items)}]" if type(value) is list else f"set([{', '.join(sorted(items))}])"
