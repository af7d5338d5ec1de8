"""Change single answers of an uploaded notebook, as a student does on the course site.

No cell is edited, since the values that other answers saved rest on the cells as they were run. The new
answer gets a cell of its own, whose last line names the cells that no longer count for it. If the student
edits one of those later, it counts again, and a person decides between the two.
"""

import json
from collections.abc import Mapping, Sequence

from blattwerk.grader.notebooks.answer_finder import Finder, fingerprint
from blattwerk.grader.notebooks.embedded_files import EmbeddedFile, attachment_cell
from blattwerk.grader.notebooks.notebook_file import Cell, read_notebook, strict_json
from blattwerk.kinds import Kind

MAX_REPLACED = 100


def corrected(
    data: bytes, sheet: str, kinds: Mapping[str, Kind], answers: Mapping[str, str | Sequence[EmbeddedFile]]
) -> bytes:
    """The notebook with these as the only answers to their variables: each a cell's source, or files.

    An empty one leaves its part blank.
    """
    finder = Finder(read_notebook(data, "The upload"), sheet, kinds)
    content = json.loads(strict_json(data, "The upload"))
    added: dict[int, list[dict[str, object]]] = {}
    for variable, answer in answers.items():
        replaced = _answering_cells(finder, variable)
        marks = "".join(f" {fingerprint(cell)}" for cell in replaced)
        cell = _cell(answer, f"# blattwerk replaces {variable}:{marks}")
        if any("id" in each for each in content["cells"]):
            cell["id"] = fingerprint(Cell(0, "code", f"{len(finder.cells)} {cell['source']}"))
        # Below all that it replaces, and so above the answers that build on it.
        places = [each.number for each in (*replaced, *finder.answer_cells.get(variable, ()))]
        added.setdefault(max(places, default=len(finder.cells)), []).append(cell)
    for place in sorted(added, reverse=True):
        content["cells"][place:place] = added[place]
    return json.dumps(content, ensure_ascii=False).encode("utf-8", "replace")


def _cell(answer: str | Sequence[EmbeddedFile], last_line: str) -> dict[str, object]:
    if answer and not isinstance(answer, str):
        links, attachments = attachment_cell(answer)
        source = f"{links}\n\n{last_line}"
        return {"cell_type": "markdown", "metadata": {}, "source": source, "attachments": attachments}
    source = f"{answer}\n{last_line}" if answer else last_line
    return {"cell_type": "code", "metadata": {}, "source": source, "outputs": [], "execution_count": None}


def _answering_cells(finder: Finder, variable: str) -> list[Cell]:
    """The cells that must go for the part to be blank. One answer may hide another, so it asks again."""
    cells: list[Cell] = []
    while len(cells) < MAX_REPLACED and (copies := finder.without(cells).copies(variable)):
        cells += [each.cell for each in copies]
    return cells
