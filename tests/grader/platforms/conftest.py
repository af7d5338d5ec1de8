import os
from contextlib import chdir

import pytest
from click.testing import CliRunner
from school import LECTURE, School

from blattwerk.commands.app import app


@pytest.fixture
def school(tmp_path):
    """Out of 6 points: s1 has 6, s2 has 1, s3 waits for a person, and s4 handed in nothing."""
    school = School(tmp_path, LECTURE, students=4)
    school.generate()
    school.work = {
        "s1": school.notebook("s1", school.truths("s1")),
        "s2": school.notebook("s2", q1_variance=4),
        "s3": school.notebook("s3", q1_mean_prediction=4, q1_variance='"4 oder 5"'),
    }
    return school


@pytest.fixture
def graded(school):
    for id, notebook in school.work.items():
        school.hand_in(notebook, f"Invented {id}_10{id[1]}_assignsubmission_file/b.ipynb")
    school.grade()
    return school


@pytest.fixture
def run(tmp_path):
    """What a command prints in the course. Bad input raises."""

    def run(*arguments):
        with chdir(tmp_path):
            result = CliRunner().invoke(app, list(map(os.fspath, arguments)), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    return run
