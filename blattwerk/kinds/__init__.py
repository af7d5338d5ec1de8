"""The kinds of answer. `base` holds the interface; every other module or folder here is one kind."""

from blattwerk.kinds.base.answer_cell import answer_cell, cell_hint
from blattwerk.kinds.base.kind import Function, Kind, Samples, VariantSetting, same_answer
from blattwerk.kinds.base.lettered_options import lettered, ticked
from blattwerk.kinds.base.marks import Answer, Carried, Mark, Match, Reading, Slip, Target
from blattwerk.kinds.base.protocols import (
    Blank,
    HasOptions,
    Numeric,
    Runnable,
    grid_entries,
    model_answer,
    quiz_blanks,
)
from blattwerk.kinds.base.registry import (
    kind_named,
    kind_names,
    make_kind,
    option_names,
    public_options,
    restore,
)
from blattwerk.kinds.base.widgets import Editor, Grid, Line, Options, Order, Upload, Widget
from blattwerk.reader.errors import Unreadable
from blattwerk.verdicts import Note

__all__ = [
    "Answer",
    "Blank",
    "Carried",
    "Editor",
    "Function",
    "Grid",
    "HasOptions",
    "Kind",
    "Line",
    "Mark",
    "Match",
    "Note",
    "Numeric",
    "Options",
    "Order",
    "Reading",
    "Runnable",
    "Samples",
    "Slip",
    "Target",
    "Unreadable",
    "Upload",
    "VariantSetting",
    "Widget",
    "answer_cell",
    "cell_hint",
    "grid_entries",
    "kind_named",
    "kind_names",
    "lettered",
    "make_kind",
    "model_answer",
    "option_names",
    "public_options",
    "quiz_blanks",
    "restore",
    "same_answer",
    "ticked",
]
