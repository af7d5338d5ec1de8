import base64
import json

import pytest

from blattwerk.grader.notebooks.notebook_file import read_notebook
from blattwerk.grader.notebooks.outputs import (
    MAX_CHARACTERS,
    MAX_PICTURES,
    OutputPicture,
    TextOutput,
    saved_outputs,
)

PNG = b"\x89PNG\r\n\x1a\nrest"


def shown(outputs):
    notebook = {"cells": [{"cell_type": "code", "source": "x", "outputs": outputs}]}
    return saved_outputs(read_notebook(json.dumps(notebook).encode(), "a.ipynb").cells[0])


def display(**data):
    return {"output_type": "display_data", "data": {k.replace("_", "/"): v for k, v in data.items()}}


def test_text_and_pictures_come_in_order_and_html_as_its_plain_form():
    assert shown(
        [
            {"output_type": "stream", "text": ["10%\r100%\r\n", "\x1b[31mred\x1b[0m\n"]},
            display(image_png=base64.encodebytes(PNG).decode(), text_plain="<Figure>"),
            display(text_html="<script>alert(1)</script>", text_plain=["a\n", "b"]),
            display(application_javascript="alert(1)"),
            display(image_png=base64.b64encode(b"<script>").decode()),
            {"output_type": "error", "ename": "NameError", "evalue": "x", "traceback": []},
        ]
    ) == [
        TextOutput("100%\nred"),
        OutputPicture("image/png", PNG),
        TextOutput("a\nb"),
        TextOutput("NameError: x", is_error=True),
    ]


@pytest.mark.parametrize("outputs", [None, 3, [3], [{"data": []}], [{"text": {}}], [display(image_png="ä")]])
def test_malformed_outputs_show_nothing(outputs):
    assert shown(outputs) == []


def test_the_amount_is_bounded():
    picture = display(image_png=base64.b64encode(PNG).decode())
    outputs = shown([{"output_type": "stream", "text": "x" * 7000}, picture] * 3000)
    assert sum(len(each.text) for each in outputs if isinstance(each, TextOutput)) == MAX_CHARACTERS + 1
    assert sum(isinstance(each, OutputPicture) for each in outputs) == MAX_PICTURES
