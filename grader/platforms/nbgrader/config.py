"""Reading the nbgrader_config.py of a course that is imported."""

import ast
import re
from contextlib import chdir
from pathlib import Path
from typing import Any

import msgspec
from traitlets.config import Config
from traitlets.config.loader import LazyConfigValue

from blattwerk.errors import BlattwerkError
from blattwerk.files.storage import read_text
from blattwerk.generator.model.source_notebook import NbgraderSettings

CONFIG = "nbgrader_config.py"

# nbgrader's names for the keys of [nbgrader] in course.toml.
_SETTINGS = {
    "header": "IncludeHeaderFooter.header",
    "footer": "IncludeHeaderFooter.footer",
    "code_stub": "ClearSolutions.code_stub",
    "text_stub": "ClearSolutions.text_stub",
    "begin_solution": "ClearSolutions.begin_solution_delimeter",
    "end_solution": "ClearSolutions.end_solution_delimeter",
    "begin_hidden_tests": "ClearHiddenTests.begin_test_delimeter",
    "end_hidden_tests": "ClearHiddenTests.end_test_delimeter",
    "begin_mark_scheme": "ClearMarkScheme.begin_mark_scheme_delimeter",
    "end_mark_scheme": "ClearMarkScheme.end_mark_scheme_delimeter",
    "autotest": "InstantiateTests.autotest_delimiter",
    "ignore": "CourseDirectory.ignore",
    "include": "CourseDirectory.include",
    "ignore_stderr": "IgnorePattern.pattern",
}
_OLDER_SECTIONS = {"NbGrader": "CourseDirectory", "ExecutePreprocessor": "Execute"}
# These say where nbgrader keeps things or what it logs, and change no notebook and no mark.
_WITHOUT_EFFECT = re.compile(
    r"Exchange\w*\..*|\w+\.(root|log_?\w+|(release|autograded|feedback|solution|source_with_tests)_directory)"
)


class NbgraderConfig:
    """nbgrader's settings by `Section.name`.

    It tracks which were read, so that `left_over` can list the rest.
    """

    def __init__(self, root: Path) -> None:
        self.traits, self._failed, self._used = Config(), list[str](), set[str]()
        if (root / CONFIG).is_file():
            self._run(root / CONFIG)
        self._values = {
            f"{_OLDER_SECTIONS.get(section, section)}.{name}": value
            for section in sorted(self.traits, key=lambda section: section not in _OLDER_SECTIONS)
            if isinstance(self.traits[section], Config)
            for name, value in self.traits[section].items()
        }

    def _run(self, path: Path) -> None:
        """Run the file as nbgrader does, but go on after a statement that fails, such as an import."""
        try:
            statements = ast.parse(read_text(path)).body
        except SyntaxError as error:
            raise BlattwerkError(f"{path}, line {error.lineno}: {error.msg}.") from error
        names = {"c": self.traits, "get_config": lambda: self.traits, "__file__": str(path)}
        with chdir(path.parent):
            for statement in statements:
                try:
                    exec(compile(ast.Module([statement], []), path, "exec"), names)
                except Exception as error:
                    self._failed.append(f"{CONFIG}, line {statement.lineno}: {type(error).__name__}: {error}")

    def get(self, name: str, default: Any) -> Any:
        self._used.add(name)
        value = self._values.get(name, default)
        if isinstance(value, LazyConfigValue):  # as after c.CourseDirectory.ignore.append(…)
            return value.get_value(list(default) if isinstance(default, tuple) else default)
        return value

    def settings(self) -> NbgraderSettings:
        defaults = msgspec.structs.asdict(NbgraderSettings())
        stubs = defaults | {"code_stub": {"python": defaults["code_stub"]}}
        found = {key: self.get(name, stubs[key]) for key, name in _SETTINGS.items()}
        if isinstance(found["code_stub"], dict):
            found["code_stub"] = found["code_stub"].get("python", defaults["code_stub"])
        if not self.get("IgnorePattern.enabled", False):
            found["ignore_stderr"] = ""
        sections = ("ClearSolutions", "ClearHiddenTests", "ClearMarkScheme")
        enforced = [self.get(f"{section}.enforce_metadata", True) for section in sections]
        try:
            return msgspec.convert(found | {"enforce_metadata": all(enforced)}, NbgraderSettings)
        except msgspec.ValidationError as error:
            raise BlattwerkError(f"{CONFIG}: {str(error).replace('$.', '')}.") from error

    def left_over(self) -> list[str]:
        """The statements that failed, and the settings that nobody has asked for."""
        names = (
            name for name in self._values if name not in self._used and not _WITHOUT_EFFECT.fullmatch(name)
        )
        return [*self._failed, *(f"{CONFIG}: c.{name}" for name in names)]
