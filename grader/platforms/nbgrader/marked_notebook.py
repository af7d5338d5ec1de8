"""Each student's marked sheet, as nbgrader sees it.

It is built anew from the issued one, so no damage to a submission can reach nbgrader.
What a student wrote stands only in code cells and escaped HTML: nbgrader's pages would run Markdown's tags.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from blattwerk.generator.course.templates import Templates
from blattwerk.generator.render.build_document import Heading, compose
from blattwerk.generator.render.document import Question
from blattwerk.generator.render.markup import HTML_FILTERS, escape_markdown
from blattwerk.generator.render.notebook import NotebookWriter
from blattwerk.generator.render.notebook_cells import JsonCell, cell, cell_id, dump
from blattwerk.grader.marking.feedback import Remarks, remarks
from blattwerk.grader.marking.marked_work import MarkedWork
from blattwerk.grader.notebooks.notebook_file import Notebook, read_notebook
from blattwerk.grader.platforms.nbgrader.master import answer_cell, graded_cell
from blattwerk.grader.platforms.nbgrader.slots import Slot
from blattwerk.grader.results import StudentResult

PROVISIONAL = "provisional"
MAX_CELLS = 200
MAX_CHARACTERS = 20_000


def marked(
    templates: Templates,
    heading: Heading,
    slots: Sequence[Slot],
    work: MarkedWork,
    result: StudentResult,
    submitted: Notebook | None,
) -> bytes:
    language, sheet = heading.language, heading.sheet
    templates.add_filters(HTML_FILTERS)
    texts = {
        k: v
        for topic in ("sheet", "feedback", "exports")
        for k, v in templates.texts(topic, language).items()
    }
    document = compose(heading, work.items)
    blank = json.loads(NotebookWriter(templates, document).write(work.items))["cells"]
    issued = {each["id"]: each for each in blank}
    questions = {question.variable: question for task in document.tasks for question in task.questions}

    def output(said: Remarks, question: Question) -> dict[str, Any]:
        html = templates.render("exports/nbgrader_remarks.html.j2", said=said, question=question, texts=texts)
        lines = (texts[said.verdict], said.note, said.diagnosis, said.comment)
        data = {"text/html": html, "text/plain": "\n".join(filter(None, lines))}
        return {"output_type": "display_data", "data": data, "metadata": {}}

    def slot_cells(slot: Slot) -> Iterator[JsonCell]:
        sources, outputs = [], {}
        for item, part in slot.parts(work.items):
            variable = item.variables[part.name]
            if part is item.parts[0]:
                yield issued[cell_id(sheet, f"task-{item.number}")]
            yield issued[cell_id(sheet, f"question-{variable}")]
            sources.append(work.marks[variable].answer.source[:MAX_CHARACTERS] or f"{variable} = ...")
            outputs[variable] = output(remarks(templates, work, item, part, language), questions[variable])
        yield answer_cell(sheet, slot, "\n\n".join(sources))
        test: JsonCell = graded_cell(sheet, slot) | {"outputs": list(outputs.values())}
        # These outputs replace the others once a person has graded this cell in the formgrader.
        settled = [each for variable, each in outputs.items() if not work.needs_a_person(variable)]
        notice = {"output_type": "stream", "name": "stdout", "text": texts["decided"]}
        test["metadata"]["blattwerk"] = {
            "is_open": len(settled) < len(outputs),
            "by_hand": [*(settled if len(outputs) > 1 else ()), notice],
        }
        yield test

    title = templates.render(
        "exports/nbgrader_heading.html.j2", document=document, result=result, texts=texts
    )
    # On one line, all of it is one HTML block, in which Markdown reads nothing.
    cells = [cell(sheet, "heading", "markdown", " ".join(title.split()))]
    if result.status == "review":
        cells.append(cell(sheet, PROVISIONAL, "markdown", f"**{escape_markdown(texts['by_hand'])}**"))
    cells += [each for slot in slots for each in slot_cells(slot)]
    if others := _other_cells(submitted, blank, work):
        cells.append(cell(sheet, "others", "markdown", f"## {escape_markdown(texts['other_cells'])}"))
        cells += [cell(sheet, f"other-{at}", "code", source) for at, source in enumerate(others)]
    return dump(cells)


def _other_cells(submitted: Notebook | None, blank: Sequence[JsonCell], work: MarkedWork) -> list[str]:
    """The cells that the student added or edited outside the answers, for the formgrader."""
    shown = {each.source for each in read_notebook(dump(blank), "The sheet").cells} | {
        m.answer.source.strip() for m in work.marks.values()
    }
    sources = [each.source.strip() for each in submitted.cells] if submitted else []
    return [source[:MAX_CHARACTERS] for source in sources if source and source not in shown][:MAX_CELLS]
