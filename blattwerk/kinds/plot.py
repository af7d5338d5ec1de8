"""A figure that the student draws, and a person marks beside the reference figure."""

from dataclasses import dataclass

from blattwerk.kinds.base.kind import Hint
from blattwerk.kinds.base.marks import Match
from blattwerk.kinds.base.protocols import HasOwnCell
from blattwerk.kinds.base.widgets import Editor
from blattwerk.kinds.text import Prose, Text, TextOptions
from blattwerk.maths.values import Value
from blattwerk.verdicts import Note


@dataclass(frozen=True, kw_only=True)
class PlotOptions(TextOptions):
    def build(self) -> "Plot":
        return Plot()


@dataclass(frozen=True, kw_only=True)
class Plot(Text, HasOwnCell):
    """The answer is the code that draws. The person sees the pictures that the notebook saved with it."""

    name = "plot"
    options = PlotOptions
    is_drawing = True
    box_height = 70
    hint = Hint("marking", "hint_plot")

    def compare(self, reading: Prose, value: Value) -> Match:
        return Match("review", note=Note("marking", "plot"))

    def widget(self) -> Editor:
        return Editor("python")

    def cell(self, variable: str, value: Value) -> str:
        return f"import matplotlib.pyplot as plt\n\n{variable} = plt.figure()\n..."
