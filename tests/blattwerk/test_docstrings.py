"""The examples in docstrings hold."""

import doctest
from importlib import import_module
from pathlib import Path

import pytest

import blattwerk

PACKAGE = Path(blattwerk.__file__).parent
MODULES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    for folder in ("reader", "kinds", "maths")
    for path in sorted((PACKAGE / folder).rglob("*.py"))
    if "    >>> " in path.read_text(encoding="utf-8")
]


@pytest.mark.parametrize("name", MODULES)
def test_the_examples_in_a_modules_docstrings_hold(name):
    result = doctest.testmod(import_module(name))
    assert result.attempted
    assert not result.failed
