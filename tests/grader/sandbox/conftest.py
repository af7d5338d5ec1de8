import pytest

from blattwerk.generator.course.settings import Limits
from blattwerk.grader.sandbox import Run, Take
from blattwerk.grader.sandbox.runner import Runner


def _marker(runner):
    def answers(*cells, take="x", **limits):
        """The outcomes for the names in `take` after cells 1, 2, ...: one alone, or else a list."""
        steps = [Run(number, source) for number, source in enumerate(cells, 1)]
        steps += [Take(name, name) for name in take.split()]
        outcomes = list(runner.run(steps, Limits(**limits)).values())
        return outcomes[0] if len(outcomes) == 1 else outcomes

    return answers


@pytest.fixture(scope="session")
def runner(isolation):
    with Runner() as runner:
        yield runner


@pytest.fixture(scope="session")
def isolated(runner):
    return _marker(runner)


@pytest.fixture(scope="session")
def unisolated():
    with Runner(isolated=False) as runner:
        yield _marker(runner)
