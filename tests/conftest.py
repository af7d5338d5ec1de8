"""The real browser, TeX and isolation, for tests that skip where one is missing."""

import shutil
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, settings

from blattwerk.generator.course.settings import Limits
from blattwerk.grader.sandbox import Take, Unavailable
from blattwerk.grader.sandbox.runner import Runner

# Properties are seeded, and the machine's speed decides nothing.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "pdflatex", "isolation"}.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="module")
def browser():
    """Closed after each module: Playwright runs an event loop that notebook kernels cannot share."""
    path = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if path is None:
        pytest.skip("needs a browser: neither chromium nor google-chrome is on PATH")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path)
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def pdflatex():
    """A function that compiles a .tex file in its folder and returns the PDF's path."""
    program = shutil.which("pdflatex")
    if program is None:
        pytest.skip("needs TeX: pdflatex is not on PATH")

    def compile_tex(path):
        options = ["-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape"]
        run = subprocess.run(
            [program, *options, path.name], cwd=path.parent, capture_output=True, timeout=120
        )
        log = run.stdout.decode(errors="replace")
        assert run.returncode == 0, log[-2000:]
        return path.with_suffix(".pdf")

    return compile_tex


@pytest.fixture(scope="session")
def isolation():
    with Runner() as runner:
        try:
            runner.run([Take("x", "x")], Limits())
        except Unavailable as error:
            if sys.platform == "linux" and "Landlock" not in error.reason:
                raise
            pytest.skip(error.reason)
