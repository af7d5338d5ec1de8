"""A package that only arrives through another one can vanish with that one's next release."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
pytestmark = pytest.mark.slow


def normalised(requirement):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", requirement)[0]).lower()


@pytest.fixture(scope="module")
def imports():
    """The dotted name of everything that the source imports from a library."""
    found = set()
    for folder in ("blattwerk", "generator", "grader", "exercises"):
        for path in (ROOT / folder).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Import):
                    found.update(alias.name for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    found.update(f"{node.module}.{alias.name}" for alias in node.names)
    return {name for name in found if name.partition(".")[0] not in {*sys.stdlib_module_names, "blattwerk"}}


def test_every_imported_package_is_declared(imports):
    extras = PROJECT["optional-dependencies"]
    for_users = (each for extra in extras.keys() - {"test", "lint"} for each in extras[extra])
    declared = set(map(normalised, (*PROJECT["dependencies"], *for_users)))
    providers = packages_distributions()
    modules = {name.partition(".")[0] for name in imports}
    assert "sympy" in modules
    assert {m for m in modules if declared.isdisjoint(map(normalised, providers.get(m, [m])))} == set()


def test_no_private_name_is_imported_from_a_library(imports):
    assert {name for name in imports if re.search(r"(^|\.)_(?!_)", name)} == set()


def test_every_dependency_names_its_lowest_version():
    assert [each for each in PROJECT["dependencies"] if not re.search("[>=]=", each)] == []
