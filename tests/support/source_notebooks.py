"""Source notebooks as nbgrader's toolbar saves them, and a course that sets them."""

import json

from school import School


def code(source, **nbgrader):
    metadata = {
        "nbgrader": {"schema_version": 3, "grade": False, "solution": False, "locked": False} | nbgrader
    }
    cell = {"cell_type": "code", "source": source, "metadata": metadata if nbgrader else {}}
    return cell | {"outputs": [], "execution_count": None}


def markdown(source, **nbgrader):
    return {"cell_type": "markdown", "source": source, "metadata": code("", **nbgrader)["metadata"]}


def answer(id, source):
    return code(source, grade_id=id, solution=True)


def check(id, source, points=1):
    return code(source, grade_id=id, grade=True, locked=True, points=points)


def locked(id, source):
    return code(source, grade_id=id, locked=True)


def essay(id, source, points=2):
    return markdown(source, grade_id=id, grade=True, solution=True, points=points)


def task(id, source, points=3):
    return markdown(source, grade_id=id, task=True, locked=True, points=points)


def solution(lines):
    return f"### BEGIN SOLUTION\n{lines}\n### END SOLUTION"


def hidden(lines):
    return f"### BEGIN HIDDEN TESTS\n{lines}\n### END HIDDEN TESTS"


def notebook(*cells):
    kernel = {"name": "python3", "language": "python", "display_name": "Python 3"}
    return json.dumps(
        {"cells": cells, "metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}
    )


def filled(path, answers):
    """A notebook with new text in the cells of these ids. None deletes a cell; a list adds cells."""
    content, cells = json.loads(path.read_bytes()), []
    for cell in content["cells"]:
        new = answers.get(cell["metadata"].get("nbgrader", {}).get("grade_id"), "".join(cell["source"]))
        first, *added = new if isinstance(new, list) else [new]
        cells += [*([] if first is None else [cell | {"source": first}]), *added]
    return content | {"cells": cells}


DOUBLE = "def double(x):\n    return 2 * x"
DOUBLING = notebook(
    markdown("# Doubling\n![a picture](data/picture.png) $\\cfrac{1}{2}$ costs 5 $ <<x>>"),
    locked("setup", "import numpy as np\nfactor = int(open('data/factor.txt').read())"),
    answer(
        "double", "def double(x):\n    ### BEGIN SOLUTION\n    return x + x  # MODEL\n    ### END SOLUTION"
    ),
    check("small", "np.testing.assert_allclose(double(1), factor)"),
    check("large", "assert double(3) == 6\n" + hidden("assert double(4711) == 9422, 'SECRET'"), points=2),
)
WRITING = notebook(
    markdown("Why is doubling *linear*?"),
    essay("why", "MODEL answer"),
    answer("half", "half = 21  # MODEL"),
    check("half-test", "assert half * 2 == 42"),
)


class NotebookSchool(School):
    """The sheet `b` sets these notebooks, which lie in source/b/ with one data file."""

    def __init__(self, root, rules="", students=2, language="en", **notebooks):
        entries = "".join(f'[[exercise]]\nnotebook = "source/b/{name}.ipynb"\n' for name in notebooks)
        super().__init__(root, f"{rules}\n{entries}", students, language)
        self.write("source/b/data/factor.txt", "2")
        for name, content in notebooks.items():
            self.write(f"source/b/{name}.ipynb", content)

    def work(self, student, name, **answers):
        return filled(self.root / "release" / "b" / student / f"{name}.ipynb", answers)

    def submit(self, student, name, content, time="2020-01-01 12:00:00", folder="submitted"):
        """As nbgrader collects it."""
        self.write(f"inbox/{folder}/{student}/b/timestamp.txt", f"{time} UTC")
        self.hand_in(content, f"{folder}/{student}/b/{name}")
