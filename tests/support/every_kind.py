"""A sheet made of the kinds' own examples, and what a student enters into its fields for full marks."""

import runpy
from pathlib import Path

from visitors import DUE

from blattwerk.generator.issue.layout import SheetLayout
from blattwerk.generator.issue.record import require_issued
from blattwerk.generator.model.exercise_loader import LoadedExercise
from blattwerk.generator.model.variant import Variant
from blattwerk.kinds import Editor, Grid, Options, Order, Upload

EXAMPLES = Path(__file__).parents[1] / "blattwerk" / "kinds" / "examples"


def install(school, names, teams=False):
    for name in names:
        source = (EXAMPLES / f"{name}.py").read_text(encoding="utf-8")
        path = school.write(f"exercises/{name}/exercise.py", f"{source}\nexercise.draw(lambda rng: {{}})\n")
        text = f"# {name}\nExamples.\n"
        model = runpy.run_path(str(path))["exercise"]
        variant = Variant(LoadedExercise(path.parent, model, model.drawing, ()), {}, {})
        for part in variant.parts:
            text += f"\n## {part.name}\nGive it.\n"
            text += "".join(
                f"### {key}\nText of {key}\n"
                for key in ("solution", *part.known_mistakes, *variant.kind(part).keys)
            )
        school.write(f"exercises/{name}/en.md", text)
    school.set(DUE + "teams = true\n" * teams + "".join(f'[[exercise]]\nuse = "{name}"\n' for name in names))
    school.generate()


def items(school, student="s1"):
    (course, sheet), issued = school.open(), require_issued(school.root, "b")
    return SheetLayout(course.library, sheet, issued.entries).items(issued.students[student])


def entries(item, part):
    kind, truth = item.kind(part, "en"), item.variant.truth(part)
    match kind.widget():
        case Grid() if kind.element.unit:
            return [element.to_text(entry) for element, entry in kind.entries(truth)]
        case Grid():
            rows = truth.tolist() if hasattr(truth, "tolist") else truth
            return [str(entry) for row in rows for entry in (row if isinstance(row, list | tuple) else [row])]
        case Options() | Order():
            return kind.to_text(truth).split(", ")
        case Editor("python"):
            return [
                item.filled(part)
                if kind.is_automatic
                else item.starter(part, "de").replace("...", "plt.plot([0])")
            ]
        case Upload():
            return []
        case Editor("prose"):
            return ['It is "so".\nAnd so.']
    return [kind.to_text(truth)]
