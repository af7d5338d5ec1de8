"""Finding exercises: a course's own first, then the built-in ones."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from blattwerk.errors import BlattwerkError, suggest
from blattwerk.files.storage import fingerprint
from blattwerk.generator.model.source_notebook import SourceFolder, is_notebook

if TYPE_CHECKING:
    from blattwerk.generator.model.exercise_loader import LoadedExercise


def code_folders(*packages: str) -> list[Path]:
    """Find the folders of these packages of Blattwerk, without importing them."""
    specs = (find_spec(f"blattwerk.{name}") for name in packages)
    return [Path(spec.origin).parent for spec in specs if spec and spec.origin]


(BUILT_IN,) = code_folders("exercises")


class Library:
    """`own` is a course's exercises/, and `shared` its lib/. `notebooks` opens its source notebooks."""

    def __init__(
        self, own: Path | None = None, shared: Path | None = None, notebooks: SourceFolder | None = None
    ) -> None:
        self.own, self.shared, self.notebooks = own, shared, notebooks
        self.folders = dict(sorted((_find(BUILT_IN) | (_find(own) if own else {})).items()))
        self.load = cache(self._load)

    def subjects(self) -> dict[str, list[str]]:
        """Group the names by their subject's folder. Those directly in exercises/ have the subject ""."""
        subjects: dict[str, list[str]] = {}
        for name, folder in self.folders.items():
            subjects.setdefault("" if folder.parent == self.own else folder.parent.name, []).append(name)
        return dict(sorted(subjects.items()))

    def fingerprint(self, name: str) -> str:
        """Changes with any file of the exercise. It is known without loading that, and so without SymPy."""
        if self.notebooks and is_notebook(name):
            return self.notebooks.fingerprint(name)
        return fingerprint(*filter(None, self._sources(name)))

    def _sources(self, name: str) -> tuple[Path, Path | None]:
        """The exercise's folder, and the lib/ that it may import from."""
        if name not in self.folders:
            raise BlattwerkError(f"There is no exercise '{name}'. {suggest(name, self.folders)}")
        folder = self.folders[name]
        return folder, None if folder.is_relative_to(BUILT_IN) else self.shared

    def _load(self, name: str) -> "LoadedExercise":
        from blattwerk.generator.model import exercise_loader

        if self.notebooks and is_notebook(name):
            from blattwerk.generator.model.notebook_exercise import notebook_exercise

            return notebook_exercise(self.notebooks.read(name))
        folder, shared = self._sources(name)
        loaded = exercise_loader.load(folder, shared)
        # Checking takes longer than loading. The tests check the built-in ones, as `Library(BUILT_IN)`.
        if self.own and loaded.folder.is_relative_to(self.own):
            exercise_loader.check(loaded)
        return loaded


def _find(root: Path) -> dict[str, Path]:
    """The exercises in `root` and in its folders of subjects, by name."""
    direct = {path.parent.name: path.parent for path in root.glob("*/exercise.py")}
    found = dict(direct)
    for folder in (path.parent for path in sorted(root.glob("*/*/exercise.py"))):
        is_grouped = folder.parent.name not in direct and not folder.parent.name.startswith(".")
        if is_grouped and found.setdefault(folder.name, folder) != folder:
            raise BlattwerkError(f"Two exercises have the same name: {found[folder.name]} and {folder}.")
    return found
