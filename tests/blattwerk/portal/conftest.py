from datetime import datetime
from functools import cache, partial

import jinja2
import pytest
from school import School
from visitors import SHEET, Visitor, links

from blattwerk.background import Worker
from blattwerk.files import dates
from blattwerk.generator.course import templates
from blattwerk.portal.app import application
from blattwerk.portal.site import Site


class Compiled(jinja2.BytecodeCache):
    """Each test has a course of its own, and would otherwise compile the same templates again."""

    def __init__(self):
        self.codes = {}

    def load_bytecode(self, bucket):
        bucket.code = self.codes.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket):
        self.codes[bucket.key, bucket.checksum] = bucket.code


COMPILED = Compiled()


@pytest.fixture(autouse=True)
def compiled_once(monkeypatch):
    monkeypatch.setattr(templates, "environment", partial(templates.environment, bytecode_cache=COMPILED))


@pytest.fixture
def school(tmp_path):
    school = School(tmp_path / "course", SHEET, students=3, language="en")
    school.generate()
    return school


@pytest.fixture
def in_process(monkeypatch):
    """The workers' functions are called in this process."""
    monkeypatch.setattr(Worker, "call", lambda _, function, *arguments: function(*arguments))


@pytest.fixture
def app(school, in_process):
    links(school)
    return application(Site(school.root))


@pytest.fixture
def visit(school, app):
    """Gives each person's one browser."""
    return cache(lambda who: Visitor(app, links(school)[who]))


@pytest.fixture
def clock(monkeypatch):
    """Sets the time, in the course's zone in winter."""
    return lambda time: monkeypatch.setattr(dates, "now", lambda: datetime.fromisoformat(f"{time}+01:00"))
