"""Importing from a course's lib/: as `from lib import helpers`, or as `import helpers`."""

import sys
from collections.abc import Sequence
from importlib.machinery import FileFinder, ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType


class _Loader(SourceFileLoader):
    def get_code(self, fullname: str) -> CodeType:
        # Cached bytecode would miss an edit that keeps a file's size within one second.
        return compile(self.get_data(self.path), self.path, "exec", dont_inherit=True)


class _Finder:
    """Finds modules in lib/. It is not put on `sys.path`, because students' processes inherit that."""

    def __init__(self) -> None:
        self.folder, self.version = Path(), ""
        self.imported: set[str] = set()

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if path is not None and name.partition(".")[0] not in self.imported:
            return None
        is_package = name == self.folder.name
        folder = next(iter(path)) if path else str(self.folder.parent if is_package else self.folder)
        spec = FileFinder(folder, (_Loader, [".py"])).find_spec(name)
        if spec is None or (path is None and not is_package and _is_installed(name)):
            return None
        self.imported.add(name)
        return spec


def _is_installed(name: str) -> bool:
    """Whether Python has a module of this name already. It wins, or lib/random.py would break others."""
    return name in sys.stdlib_module_names or PathFinder.find_spec(name) is not None


_FINDER = _Finder()


def use(folder: Path, version: str) -> None:
    """Make `folder` importable, and forget what was imported from another folder or version."""
    if (_FINDER.folder, _FINDER.version) != (folder.resolve(), version):
        while _FINDER.imported:
            sys.modules.pop(_FINDER.imported.pop(), None)
        _FINDER.folder, _FINDER.version = folder.resolve(), version
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)


def is_shared(module: str) -> bool:
    """Whether the module of this name was imported from lib/."""
    return module in _FINDER.imported
