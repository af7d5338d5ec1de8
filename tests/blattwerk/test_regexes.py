import gc
from importlib import import_module
from pkgutil import walk_packages

import pytest

from blattwerk.regexes import LazyPattern

ENGINE = ("blattwerk.files", "blattwerk.generator", "blattwerk.grader", "blattwerk.kinds", "blattwerk.maths")


@pytest.mark.slow
def test_every_pattern_that_waits_for_its_first_use_compiles():
    gc.unfreeze()  # A command that ran in this process may have hidden them from the search below.
    for package in (import_module(name) for name in ENGINE):
        for module in walk_packages(package.__path__, f"{package.__name__}."):
            if not module.name.startswith("blattwerk.grader.sandbox."):
                import_module(module.name)
    patterns = [each for each in gc.get_objects() if type(each) is LazyPattern]
    assert len(patterns) > 200
    assert all(each.groups >= 0 for each in patterns)
