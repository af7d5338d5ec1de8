import io

import pytest
from pypdf import PdfReader, PdfWriter
from school import School

from blattwerk.generator.issue.printed import read_printed

EXAM = """exam = true
paper = { spares = 0, extra_sheets = 0 }
[[exercise]]
use = "three_datasets"
[[exercise]]
use = "misconceptions"
"""


@pytest.fixture(scope="session")
def printed_exam(tmp_path_factory):
    """A real paper: its code, its record, and a function that gives one of its pages as a PDF."""
    school = School(tmp_path_factory.mktemp("exam"), EXAM, students=1)
    school.generate(print_file=True)
    ((code, paper),) = read_printed(school.root, "b").items()

    def page(number):
        writer = PdfWriter()
        writer.add_page(PdfReader(school.root / "release" / "b-print.pdf").pages[number - 1])
        writer.write(file := io.BytesIO())
        return file.getvalue()

    return code, paper, page
