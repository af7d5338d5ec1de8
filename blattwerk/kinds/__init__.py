"""The kinds of answer. `base` holds the interface; every other module or folder here is one kind."""

from blattwerk.kinds.base.blanks import Blank
from blattwerk.kinds.base.kind import Function, Kind, Reading, Samples, Setting, Unclear
from blattwerk.kinds.base.marks import Answer, Carried, Mark, Match, Note, Slip, Target
from blattwerk.kinds.base.offering import lettered
from blattwerk.kinds.base.registry import kind_named, kind_names, restore
from blattwerk.kinds.base.widgets import Editor, Grid, Line, Options, Order, Widget

__all__ = [
    "Answer",
    "Blank",
    "Carried",
    "Editor",
    "Function",
    "Grid",
    "Kind",
    "Line",
    "Mark",
    "Match",
    "Note",
    "Options",
    "Order",
    "Reading",
    "Samples",
    "Setting",
    "Slip",
    "Target",
    "Unclear",
    "Widget",
    "kind_named",
    "kind_names",
    "lettered",
    "restore",
]
