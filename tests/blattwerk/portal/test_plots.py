"""A plot that is answered in the page reaches its author and the TA as a picture."""

import base64
import io
import re

import pytest
from every_kind import install, items
from PIL import Image

from blattwerk.grader.review.cards import card
from blattwerk.grader.review.records import ReviewRecords
from blattwerk.grader.status import SheetRecords
from blattwerk.portal.practice_attempts import isolated_runner

RED = "import matplotlib.pyplot as plt\nplt.fill([0, 1, 1], [0, 0, 1], color='#ff0000')\n"


@pytest.fixture
def variable(school, isolation):
    install(school, ["plot"])
    yield next(iter(items(school)[0].variables.values()))
    isolated_runner().close()


def is_red(png):
    return (255, 0, 0) in {
        colour for _, colour in Image.open(io.BytesIO(png)).convert("RGB").getcolors(2**24)
    }


def test_the_student_sees_the_figure_and_the_error_and_the_code_is_isolated(school, visit, variable):
    (student := visit("s1")).open()
    proof = school.root / "escaped"
    student.type(**{variable: f"{RED}plt.show()\nopen({str(proof)!r}, 'w')\n1 / 0"})
    html = student.post("/sheets/b/plot", plot=variable).json["html"]
    assert is_red(base64.b64decode(re.search(r'base64,([^"]*)', html)[1]))
    assert "ZeroDivisionError" in html and not proof.exists()


def test_the_ta_sees_the_figure(school, visit, variable):
    visit("s1").hand_in(**{variable: RED})
    school.grade()
    records = ReviewRecords(SheetRecords(*school.open()))
    ((cell,),) = card(records, [records.state.slot("s1", variable)]).cells
    assert is_red(cell.pictures[0].content)
